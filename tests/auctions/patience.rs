//! `patience` with continuous actions.

use crate::common::{output, refused};

#[test]
fn every_action_that_a_strategy_singles_out_is_seen() {
    let script = |test: &str| {
        format!(
            "game G {{ players F[1..2]; simultaneously {{ F[i] chooses q[i] in interval(0, 12) }}; payoff F[i] = q[i] * (12 - sum(q)) }}
             strategy S {{ Nice: 3 -> if {test} then Nice else War; War: 4 -> War }}
             (patience profile={{F[1]: S, F[2]: S}}).spe"
        )
    };
    assert_eq!(output(&script("own == 3 and other == 3")), "9/17\n");
    assert_eq!(output(&script("last == (3, 3)")), "9/17\n");
    // Selling 4.1 is never punished, so it always pays.
    assert_eq!(
        output(&script("own in [3, 4.1] and other in [3, 4 + 1/10]")),
        "Never\n"
    );
    assert_eq!(
        output(&script(
            "own == 3 and other == 3 or 4.1 < own < 4.2 or 4.1 < other < 4.2"
        )),
        "Never\n"
    );
    refused(&script("floor(other) == 3"), 2, &["grid"]);
}
