//! Answers about auctions where the usual assumptions fail.

use crate::common::{output, refused};

fn sale(bidders: usize, types: &str, step: &str, rest: &str) -> String {
    format!("game Sale {{ players B[1..{bidders}]; types B[i] ~ {types}; auction {step} }}\n{rest}")
}

fn assert_efficiency(bidders: usize, step: &str, test: &str) {
    let rest = format!("let found = auction revenue\nlet share = found.efficiency\nassert {test}");
    output(&sale(bidders, "uniform(0, 1)", step, &rest));
}

/// With n uniform signals the k-th highest is (n + 1 − k)/(n + 1) on average, and here a value is twice the sum of all the
/// signals less the bidder's own.
#[test]
fn the_lowest_signals_may_value_the_good_most() {
    let value = "value=(own, others) => own + 2 * sum(others)";
    for format in ["first_price", "second_price", "all_pay"] {
        assert_efficiency(
            2,
            &format!("{format} {value}"),
            "found.exact and share == 4/5",
        );
        assert_efficiency(
            5,
            &format!("{format} {value}"),
            "share == (5 - 5/6) / (5 - 1/6)",
        );
        assert_efficiency(
            4,
            &format!("{format} units=2 {value}"),
            "share == (8 - 7/5) / (8 - 3/5)",
        );
    }
    // A signal x wins 2x on average, so a reserve of 1 keeps out those below 1/2.
    assert_efficiency(
        2,
        &format!("second_price reserve=1 {value}"),
        "share == (7/6) / (5/3)",
    );
    // Of two exponential signals the higher is 3/2 on average, and the lower 1/2.
    let test = "assert near((auction revenue).efficiency, (5/2) / (7/2), 1e-9)";
    output(&sale(
        2,
        "exponential(1)",
        &format!("second_price {value}"),
        test,
    ));
}

#[test]
fn the_highest_signal_is_efficient_where_it_values_the_good_most() {
    for value in [
        "own + sum(others)",
        "own + sum(others) / 2",
        "own * (1 + sum(others))",
        "own^2 - 1/4",
    ] {
        assert_efficiency(
            3,
            &format!("second_price value=(own, others) => {value}"),
            "share == 1",
        );
    }
    assert_efficiency(
        3,
        "second_price value=(own, others) => own + max(others) / 2",
        "near(share, 1, 1e-9)",
    );
}

/// The good is wanted if the signals add up to more than 1, which no bidder alone can tell.
#[test]
fn a_good_that_may_be_a_burden_is_sold_when_it_should_not_be() {
    // Signals from 2/3 up bid, and win 2·∫x(3x/2 − 1) = 4/27 of the possible 1/6.
    let step = "second_price value=(own, others) => own + sum(others) - 1";
    assert_efficiency(2, step, "near(share, 8/9, 1e-9)");
    // With three, signals from 1/2 up win 3·∫x²(2x − 1) = 17/32 of the possible 13/24.
    assert_efficiency(
        3,
        step,
        "found.error < 1e-3 and near(share, 51/52, found.error)",
    );
}

#[test]
fn a_value_that_is_no_polynomial_may_favour_the_second_highest_signal() {
    let step = "second_price value=(own, others) => own + 2 * max(others)";
    assert_efficiency(2, step, "near(share, 4/5, 1e-9)");
    assert_efficiency(
        3,
        step,
        "found.error < 1e-3 and near(share, (3/4 + 1) / (1/2 + 3/2), found.error)",
    );
}

#[test]
fn bids_are_exact_only_where_they_are_proved_to_be_an_equilibrium() {
    let with = |value: &str, rest: &str| {
        sale(
            2,
            "uniform(0, 1)",
            &format!("second_price value=(own, others) => {value}"),
            rest,
        )
    };
    output(&with(
        "own - sum(others) / 2",
        "assert (auction bid).bid(1/2) == 1/4 and (auction bid).exact",
    ));
    // The worth falls over the last millionth of the signals, which no search notices.
    output(&with(
        "own - own^2 * 0.5000005",
        "assert not (auction bid).exact",
    ));
    refused(&with("1 - own", "auction bid"), 1, &["monotone"]);
    refused(&with("max(own, 1/2)", "auction payment"), 2, &["tie"]);
}

#[test]
fn a_utility_must_rise_over_every_gain_and_loss_that_can_occur() {
    let script = "game Sale {
          players A, B
          types A ~ uniform(0, 1)
          types B ~ uniform(10, 11)
          auction second_price utility=x => x - x^2 / 4
        }
        auction revenue";
    refused(script, 5, &["must rise"]);
    refused(
        &sale(
            2,
            "uniform(0, 1)",
            "all_pay utility=x => x^2",
            "auction bid",
        ),
        1,
        &["must rise"],
    );
}

/// A rare rich bidder makes a second peak of the revenue.
#[test]
fn the_best_reserve_is_the_highest_of_several_peaks() {
    let script = "let rare = cdf(v => 0.9999 * min(v, 1) + 0.0001 * v / 1000, 0, 1000)
        game Sale(format = \"second_price\", u = x => x) { players B[1..2]; types B[i] ~ rare; auction format utility=u }
        assert near((auction reserve).reserve, 1/2, 1e-3)
        assert near((auction reserve of Sale(format = \"first_price\", u = x => x^0.9)).reserve, 1/2, 0.05)";
    output(script);
}

#[test]
fn a_cdf_that_cancels_near_its_lower_end_gives_the_bids_of_one_that_does_not() {
    output(
        "game Sale(values = power(3)) { players B[1..3]; types B[i] ~ values; auction first_price }
         let found = auction bid of Sale(values = cdf(v => exp(ln(1 + v^3)) - 1, 0, 1))
         for v in [1e-9, 1e-5, 1e-3, 0.02, 1/2] { assert near(found.bid(v), 6 * v / 7, 1e-9) }",
    );
}
