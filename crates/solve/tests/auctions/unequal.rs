//! Unequal bidders at the first price.

use selten_game::auction::Format::FirstPrice;

use super::*;

#[test]
fn two_uniform_bidders_follow_the_formula_of_griesmer_levitan_and_shubik() {
    for (top, other) in [("2", 2.0), ("101/100", 1.01), ("100", 100.0)] {
        let found = solve(&among(
            &[uniform("0", "1"), uniform("0", top)],
            FirstPrice,
            "0",
            1,
        ));
        for (schedule, (own, rival)) in found
            .bids
            .by_kind
            .iter()
            .zip([(1.0f64, other), (other, 1.0f64)])
        {
            let k = own.powi(-2) - rival.powi(-2);
            for value in [1e-8, 0.001, 0.3, 0.999, 1.0].map(|share| share * own) {
                let wanted = value / (1.0 + (1.0 - k * value * value).sqrt());
                assert_near(
                    schedule.at_f64(value).unwrap(),
                    wanted,
                    schedule.error.min(1e-7),
                );
            }
        }
    }
}

#[test]
fn the_unit_of_money_does_not_matter() {
    for unit in [1e-30, 1e30] {
        let values = [
            uniform("0", &format!("{unit:e}")),
            uniform("0", &format!("{:e}", 2.0 * unit)),
        ];
        let found = solve(&among(&values, FirstPrice, "0", 1));
        assert_near(
            found.bids.by_kind[0].at_f64(unit / 2.0).unwrap() / unit,
            0.262_965_816,
            1e-8,
        );
    }
}

#[test]
fn a_much_stronger_bidder_shuts_the_other_out() {
    let found = solve(&among(
        &[uniform("0", "1"), uniform("2", "3")],
        FirstPrice,
        "0",
        1,
    ));
    assert_near(found.bids.by_kind[1].at_f64(2.5).unwrap(), 1.0, 1e-12);
    assert_near(
        found.revenue(&Control::default()).unwrap().revenue.to_f64(),
        1.0,
        1e-12,
    );
}

/// Solving includes the search for a better bid, and fails if that finds one.
#[test]
fn awkward_supports_leave_nobody_a_better_bid() {
    let cases = [
        (
            vec![uniform("0", "1"), uniform("0", "4"), uniform("0", "4")],
            "0",
        ),
        (
            vec![uniform("0", "1"), uniform("0", "1"), uniform("1/2", "2")],
            "0",
        ),
        (vec![uniform("0", "1"), uniform("0", "2")], "1/2"),
        (vec![exponential("1"), uniform("0", "1")], "0"),
        (
            vec![uniform("0", "2"), uniform("3/8", "3/4"), exponential("1/2")],
            "1/4",
        ),
        (
            vec![cdf(rule(|v| (2.0 * v - 1.0).max(0.0))), uniform("0", "2")],
            "0",
        ),
        (
            [vec![uniform("0", "1"); 500], vec![power("2"); 500]].concat(),
            "0",
        ),
    ];
    for (distributions, reserve) in cases {
        let found = solve(&among(&distributions, FirstPrice, reserve, 1));
        assert!(found.bids.largest_gain < Some(1e-8) && found.bids.by_kind[0].error < 1e-7);
    }
}

/// Kaplan and Zamir, "Asymmetric first-price auctions with uniform distributions" (2012): here the least winning bid is
/// 1/4 and the highest 23/32, and with c the constant that puts the top there, each inverse bid has a closed form.
#[test]
fn different_lowest_values_follow_the_formula_of_kaplan_and_zamir() {
    let found = solve(&among(
        &[uniform("0", "1"), uniform("1/2", "3/2")],
        FirstPrice,
        "0",
        1,
    ));
    for (schedule, (own, other, top)) in found
        .bids
        .by_kind
        .iter()
        .zip([(0.0f64, 0.5f64, 1.0), (0.5, 0.0, 1.5)])
    {
        let gap = other - own;
        let growth = |bid: f64| (own + other - 2.0 * bid) * (gap / (own + other - 2.0 * bid)).exp();
        let highest = (1.5 - 0.25f64.powi(2)) / 2.0;
        let constant = (gap * gap / (top - own) - 4.0 * (other - highest)) / growth(highest);
        for bid in [0.27, 0.3, 0.5, 0.7] {
            let value = own + gap * gap / (constant * growth(bid) + 4.0 * (other - bid));
            assert_near(schedule.at_f64(value).unwrap(), bid, 1e-7);
        }
    }
}
