//! The search for a better bid, on profiles whose best deviation is known.

use selten_game::auction::Format::{AllPay, FirstPrice, SecondPrice};
use selten_game::auction::{ClosedForm, Schedule};
use selten_verify::auction::{BetterBid, Group, best_bid, best_bid_ex_post, check_bids};

use super::*;

fn check(auction: &Auction, bids: &[Function]) -> (BetterBid, BetterBid) {
    let control = Control::default();
    let groups = Group::from_bids(auction, bids, &control).unwrap();
    (
        best_bid(auction, &groups, &control).unwrap(),
        best_bid_ex_post(auction, &groups, &control).unwrap(),
    )
}

fn gains(format: Format, bid: fn(f64) -> f64) -> (f64, f64) {
    let (interim, ex_post) = check(
        &sale(2, uniform("0", "1"), format, "0"),
        &[rule(bid), rule(bid)],
    );
    (interim.gain, ex_post.gain)
}

#[test]
fn the_truth_holds_ex_post_at_the_second_price_and_fails_at_the_first() {
    assert_eq!(gains(SecondPrice, |v| v), (0.0, 0.0));
    let (better, regret) = check(
        &sale(2, uniform("0", "1"), FirstPrice, "0"),
        &[rule(|v| v), rule(|v| v)],
    );
    assert_near(better.gain, 0.25, 1e-9);
    assert_near(better.bid.unwrap(), 0.5, 1e-6);
    assert_near(regret.gain, 1.0, 1e-9);
}

#[test]
fn gains_match_those_worked_by_hand() {
    let (interim, ex_post) = gains(FirstPrice, |v| v / 2.0);
    assert!(interim < 1e-12 && ex_post > 0.49);
    assert!(gains(AllPay, |v| v * v / 2.0).0 < 1e-12);
    // Everyone ties at zero, and a hair more wins outright.
    assert_near(gains(FirstPrice, |_| 0.0).0, 0.5, 1e-8);
    // The highest type bids nothing against bids that are uniform from 0 to 1.
    assert_near(gains(SecondPrice, |v| 1.0 - v).0, 0.5, 1e-9);
    assert_near(gains(SecondPrice, |v| v + 0.001).1, 0.001, 1e-9);
    assert_near(
        gains(FirstPrice, |v| 0.501 * v).0,
        0.25 / 0.501 - 0.499,
        1e-11,
    );
}

#[test]
fn the_wallet_game_has_lopsided_equilibria() {
    let wallet = sale(2, uniform("0", "1"), SecondPrice, "0").with_value(sum_of_signals(2));
    let (interim, ex_post) = check(&wallet, &[rule(|v| 3.0 * v), rule(|v| 1.5 * v)]);
    assert!(interim.gain < 1e-9 && ex_post.gain < 1e-9);
    // Against a rival who bids the signal, the signal x gains x with each win, and forgoes a share 1 − x of them.
    assert_near(
        check(&wallet, &[rule(|v| v), rule(|v| v)]).0.gain,
        0.25,
        1e-9,
    );
}

#[test]
fn only_an_equilibrium_and_its_own_formula_pass_the_check() {
    let control = &Control::default();
    let values = uniform("0", "1");
    let auction = &sale(2, values.clone(), FirstPrice, "0");
    let floats = |share: f64| Schedule::new(&values, &Some(real("0")), 0.0, move |v| Ok(share * v));
    let formula = |share: &str| {
        let value = Polynomial::variable();
        ClosedForm::new(&value, value.scaled(&rational(share)))
    };
    assert!(check_bids(auction, vec![floats(0.501)], control).is_err());

    let bids = check_bids(auction, vec![floats(0.5)], control).unwrap();
    assert!(bids.largest_gain.is_some());
    let with = |share| {
        let bid = floats(0.5).with_closed_form(&real("0"), formula(share));
        check_bids(auction, vec![bid], control)
    };
    assert!(with("1/2").unwrap().largest_gain.is_none());
    assert!(with("500000000000000001/1000000000000000000").is_err());
    assert_eq!(with("1/2").unwrap().by_kind[0].formula().unwrap(), "v/2");
    assert!(with("501/1000").is_err());

    // Wrong floats do not get in beside the right formula.
    let forged = floats(0.501).with_closed_form(&real("0"), formula("1/2"));
    assert!(check_bids(auction, vec![forged], control).is_err());
}
