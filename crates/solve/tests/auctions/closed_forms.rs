//! Equal bidders, against the formulas of the textbooks.

use selten_game::auction::Format::{AllPay, FirstPrice, SecondPrice};
use selten_solve::auction::best_reserve;

use super::*;

fn text(number: &Real) -> String {
    match number {
        Real::Rational(x) => x.to_string(),
        Real::Algebraic(x) => x.text(),
        Real::Approximate(x) => format!("≈{x:.9}"),
    }
}

fn formula(auction: &Auction) -> String {
    solve(auction).bids.by_kind[0].formula().unwrap()
}

fn bid(auction: &Auction, value: &str) -> String {
    text(
        &solve(auction).bids.by_kind[0]
            .at(&real(value), &Control::default())
            .unwrap(),
    )
}

fn revenue(auction: &Auction) -> (String, String) {
    let revenue = solve(auction).revenue(&Control::default()).unwrap();
    (text(&revenue.revenue), text(&revenue.efficiency.unwrap()))
}

fn reserve(auction: &Auction) -> (String, String) {
    let best = best_reserve(auction, &Control::default()).unwrap();
    (text(&best.reserve), text(&best.revenue))
}

fn pair(a: &str, b: &str) -> (String, String) {
    (a.into(), b.into())
}

#[test]
fn polynomial_cdfs_give_formulas() {
    let unit = || uniform("0", "1");
    assert_eq!(formula(&sale(3, unit(), FirstPrice, "0")), "2v/3");
    assert_eq!(
        formula(&sale(2, unit(), FirstPrice, "1/2")),
        "(v^2 + 1/4)/(2v)"
    );
    assert_eq!(formula(&sale(3, unit(), AllPay, "0")), "2v^3/3");
    assert_eq!(formula(&sale(2, unit(), AllPay, "1/2")), "v^2/2 + 1/4");
    assert_eq!(
        formula(&sale(2, uniform("10", "20"), FirstPrice, "0")),
        "v/2 + 5"
    );
    assert_eq!(
        formula(&sale(1000, uniform("10", "20"), FirstPrice, "0")),
        "999v/1000 + 1/100"
    );
    assert_eq!(
        formula(&sale(2, uniform("-1", "1"), FirstPrice, "0")),
        "v^2/(2v + 2)"
    );
    assert_eq!(
        bid(
            &sale(2, cdf(polynomial(&["0", "1/2", "1/2"])), FirstPrice, "0"),
            "1"
        ),
        "7/12"
    );
    assert_eq!(bid(&sale(2, beta("2", "2"), FirstPrice, "0"), "1"), "1/2");
    assert_eq!(bid(&sale(2, unit(), FirstPrice, "1/2"), "1/4"), "0");
    // The cutoff is 1 + t where t(1 + t) = 1.
    assert_eq!(
        bid(&sale(2, uniform("1", "2"), AllPay, "1"), "2"),
        "(9 - sqrt(5))/4"
    );
}

#[test]
fn revenue_is_the_same_in_every_format() {
    for format in CLASSIC {
        assert_eq!(
            revenue(&sale(3, uniform("0", "1"), format, "0")),
            pair("1/2", "1")
        );
        assert_eq!(
            revenue(&among(&vec![uniform("0", "1"); 9], format, "0", 4)),
            pair("2", "1")
        );
        assert_eq!(
            revenue(&sale(1000, uniform("0", "1"), format, "0")),
            pair("999/1001", "1")
        );
        assert_eq!(
            revenue(&sale(4, exponential("2"), format, "0")),
            pair("≈0.541666667", "1")
        );
        assert_eq!(
            revenue(&sale(2, power("1/2"), format, "0")),
            pair("1/6", "1")
        );
        assert_eq!(
            revenue(&sale(2, uniform("0", "1"), format, "2")),
            pair("0", "0")
        );
        assert_eq!(
            revenue(&sale(3, uniform("0", "1"), format, "0").with_value(sum_of_signals(3))),
            pair("5/4", "1")
        );
    }
    assert_eq!(
        revenue(&sale(2, uniform("0", "1"), FirstPrice, "1/2")),
        pair("5/12", "7/8")
    );
}

#[test]
fn without_competition_everyone_pays_the_reserve() {
    for format in CLASSIC {
        assert_eq!(
            revenue(&among(&vec![uniform("0", "1"); 2], format, "1/4", 2)).0,
            "3/8"
        );
        assert_eq!(revenue(&sale(1, uniform("1", "2"), format, "0")).0, "0");
        assert_eq!(
            reserve(&sale(1, uniform("0", "1"), format, "0")),
            pair("1/2", "1/4")
        );
    }
}

#[test]
fn the_best_reserve_is_where_the_virtual_value_is_zero() {
    assert_eq!(
        reserve(&sale(2, uniform("0", "1"), FirstPrice, "0")),
        pair("1/2", "5/12")
    );
    assert_eq!(
        reserve(&sale(2, uniform("0", "1"), AllPay, "0")),
        pair("1/4", "5/12")
    );
    assert_eq!(
        reserve(&sale(2, uniform("10", "12"), SecondPrice, "0")),
        pair("10", "32/3")
    );
    assert_eq!(
        reserve(&sale(2, power("2"), FirstPrice, "0")).0,
        "sqrt(3)/3"
    );
    assert_eq!(
        reserve(&sale(1000, exponential("2"), FirstPrice, "0")).0,
        "≈0.500000000"
    );
    assert_eq!(
        reserve(&sale(3, cdf(rule(f64::sqrt)), SecondPrice, "0")).0,
        "≈0.444444444"
    );
    // The winner's virtual value is 3x/2 − (1 − x), so the cutoff is 2/5.
    assert_eq!(
        reserve(&sale(2, uniform("0", "1"), SecondPrice, "0").with_value(sum_of_signals(2))).0,
        "3/5"
    );
    let by_rule = Function::new(|signals| Ok(signals.iter().sum()));
    assert_eq!(
        reserve(&sale(2, uniform("0", "1"), FirstPrice, "0").with_value(by_rule)).0,
        "≈0.600000000"
    );
}

#[test]
fn other_distributions_are_integrated_within_their_stated_error() {
    let kinked = || {
        cdf(rule(|v| {
            if v < 0.3 {
                2.0 * v
            } else {
                0.6 + (v - 0.3) * 4.0 / 7.0
            }
        }))
    };
    let cases: [(Auction, &dyn Fn(f64) -> f64); 6] = [
        (sale(2, exponential("1"), FirstPrice, "0"), &|v| {
            1.0 - v / v.exp_m1()
        }),
        (sale(1000, power("1/2"), FirstPrice, "0"), &|v| {
            v * 499.5 / 500.5
        }),
        (sale(2, beta("1/10", "1"), FirstPrice, "0"), &|v| v / 11.0),
        (sale(3, power("5/2"), AllPay, "0"), &|v| {
            v.powi(6) * 5.0 / 6.0
        }),
        (sale(2, kinked(), AllPay, "0"), &|v| {
            v.min(0.3).powi(2) + (v * v - 0.09).max(0.0) * 2.0 / 7.0
        }),
        (
            sale(4, uniform("0", "1"), FirstPrice, "0")
                .with_utility(rule(f64::sqrt))
                .unwrap(),
            &|v| v * 6.0 / 7.0,
        ),
    ];
    for (auction, wanted) in cases {
        let found = solve(&auction);
        let bid = &found.bids.by_kind[0];
        assert!(
            bid.error < 1e-9 && found.bids.largest_gain < Some(1e-9),
            "{} {:?}",
            bid.error,
            found.bids.largest_gain
        );
        assert_eq!(bid.is_exact(), found.bids.largest_gain.is_none());
        for value in [1e-9, 0.01, 0.3, 0.77, 1.0] {
            assert_near(bid.at_f64(value).unwrap(), wanted(value), bid.error);
        }
    }
}

#[test]
fn a_utility_may_level_off_or_be_meant_only_for_gains() {
    // With constant absolute risk aversion 5, exp(5b) is the mean of exp(5y) over the rival's values y below v.
    let levelling =
        sale(2, exponential("1"), FirstPrice, "0").with_utility(rule(|x| 1.0 - (-5.0 * x).exp()));
    let found = solve(&levelling.unwrap());
    for value in [0.5f64, 3.0, 20.0] {
        let wanted = ((4.0 * value).exp_m1() / 4.0 / -(-value).exp_m1()).ln() / 5.0;
        assert_near(found.bids.by_kind[0].at_f64(value).unwrap(), wanted, 1e-7);
    }
    let daring = sale(2, uniform("0", "1"), FirstPrice, "0")
        .with_utility(rule(|x| x * x))
        .unwrap();
    assert_eq!(bid(&daring, "3/4"), "≈0.250000000");
}

#[test]
fn common_values_allow_for_the_winners_curse() {
    let unit = |bidders, format| sale(bidders, uniform("0", "1"), format, "0");
    assert_eq!(
        formula(&unit(2, SecondPrice).with_value(sum_of_signals(2))),
        "2v"
    );
    assert_eq!(
        formula(&unit(5, FirstPrice).with_value(sum_of_signals(5))),
        "14v/5"
    );
    let two_units = among(&vec![uniform("0", "1"); 4], SecondPrice, "0", 2);
    assert_eq!(
        formula(&two_units.clone().with_value(sum_of_signals(4))),
        "3v + 1/2"
    );
    assert_eq!(
        bid(
            &two_units.with_value(Function::new(|s| Ok(s.iter().sum()))),
            "1/2"
        ),
        "≈2.000000000"
    );
    let best_of_the_rest = Function::new(|s| Ok(s[0] + s[1..].iter().copied().fold(0.0, f64::max)));
    assert_eq!(
        bid(&unit(10, FirstPrice).with_value(best_of_the_rest), "1/2"),
        "≈0.900000000"
    );
}
