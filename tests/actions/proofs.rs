//! Proofs about replies, against grids on random games; and what `explain` and `draw` show.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::duel;
use crate::common::{output, refused};

const IN_TURN: &str = "A chooses x in interval(0, 2); B chooses y in interval(0, 2)";

/// The follower's payoff is −(y − target)², with a bonus on one side of a line. The reply ignores the bonus.
fn random_script(random: &mut Xoshiro256PlusPlus) -> String {
    let mut draw = |low: i64, high: i64| random.random_range(low..=high);
    let target = format!("({} * x + {}) / 4", draw(-4, 4), draw(0, 6));
    let line = format!(
        "{} * x + {} * y < {}",
        draw(-2, 2),
        draw(-2, 2),
        draw(-4, 4)
    );
    let bonus = draw(-1, 2);
    let leader = format!("{} * x * y + {} * y - (x - 1)^2", draw(-2, 2), draw(-2, 2));
    format!(
        "let a(x, y) = {leader}
         let b(x, y) = (if {line} then {bonus} / 4 else 0) - (y - {target})^2
         let reply(x) = max(0, min(2, {target}))
         game G {{ players A, B; {IN_TURN}; payoff a(x, y), b(x, y) }}
         let grid = 0..2 step 1/12
         let lead = best_response player=A profile={{B: reply}}
         assert lead.exact and lead.payoff == a(lead.actions[1], reply(lead.actions[1]))
         assert all([a(x, reply(x)) <= lead.payoff for x in grid])
         let found = verify spe profile={{A: lead.actions[1], B: reply}}
         let on_grid = max([max([b(x, y) for y in grid]) - b(x, reply(x)) for x in grid])
         assert found.exact and (not found.holds or on_grid <= 0)
         assert found.holds or found.player == B
         let seen = if found.holds then 0 else found.infoset
         let there = best_response player=B profile={{A: seen}}
         assert there.payoff - b(seen, reply(seen)) == found.gain"
    )
}

#[test]
fn a_proof_agrees_with_a_grid_and_a_counterexample_is_real() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for _ in 0..30 {
        output(&random_script(&mut random));
    }
}

#[test]
fn a_reply_that_leaves_its_interval_anywhere_is_an_error() {
    let profile = "profile={A: 1, B: x => if x == 1/7 then 3 else x}";
    for query in ["verify spe", "verify nash", "best_response player=A"] {
        let script = duel(
            IN_TURN,
            "-(x - 1)^2, -(y - x)^2",
            &format!("{query} {profile}"),
        );
        refused(&script, 6, &["cannot choose 3"]);
    }
}

#[test]
fn what_is_only_tried_is_said_to_be_unproved() {
    let profile = "{A: 1, B: x => x + floor(x) - floor(x)}";
    let with = |query: &str| duel(IN_TURN, "-(x - 1)^2, -(y - x)^2", query);
    let printed = output(&with(&format!("verify spe profile={profile}")));
    assert!(printed.contains("unproved"), "{printed}");
    refused(
        &with(&format!("{profile} in (spe)")),
        6,
        &["cannot prove", "B's strategy"],
    );
}

#[test]
fn the_leader_s_problem_has_the_reply_put_in() {
    let moves = "A chooses x in interval(0, 12); B chooses y in interval(0, 12)";
    let payoffs = "x * (12 - x - y), y * (10 - x - y)";
    let printed = output(&duel(moves, payoffs, "explain spe"));
    for wanted in [
        "so y = 5 - x/2",
        "x ≤ 10",
        "so x = 7",
        "so x = 6, which is out of range",
    ] {
        assert!(printed.contains(wanted), "{printed}");
    }
}
