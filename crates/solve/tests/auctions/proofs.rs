//! The proofs by algebra accept the solver's formulas, and none that is near them.

use selten_game::auction::Format::{AllPay, Attrition, FirstPrice, Optimal, ThirdPrice};
use selten_verify::auction::{check_priorities, is_symmetric_equilibrium};

use super::*;

#[test]
fn a_formula_is_proved_only_as_it_stands() {
    let control = &Control::default();
    let hair = Formula::from(rational("1/1000000000000000000000"));
    let mut auctions = Vec::new();
    for format in [FirstPrice, AllPay, ThirdPrice, Attrition] {
        auctions.push(sale(3, uniform("0", "1"), format, "0"));
        auctions.push(sale(3, uniform("0", "1"), format, "1/8"));
        auctions.push(sale(3, uniform("1", "2"), format, "0").with_value(sum_of_signals(3)));
    }
    for auction in auctions {
        let found = solve(&auction);
        assert!(found.bids.largest_gain.is_none(), "{auction:?}");
        let cutoff = found.bid(0).cutoff.clone().unwrap();
        let form = found.bid(0).closed_form.clone().unwrap();
        assert!(is_symmetric_equilibrium(&auction, &cutoff, &form, control).unwrap());

        // The last change keeps the first-price equation, and so tests where the bids start.
        let position = Formula::variable(0);
        for change in [
            hair.clone(),
            &hair * &position,
            &hair / (&position * &position),
        ] {
            let mut changed = form.clone();
            changed.formulas[0] += &change;
            assert!(!is_symmetric_equilibrium(&auction, &cutoff, &changed, control).unwrap());
        }
        let later = Real::from(cutoff.as_rational().unwrap() + rational("1/1000000"));
        assert!(!is_symmetric_equilibrium(&auction, &later, &form, control).unwrap());
    }
}

#[test]
fn priorities_pass_only_with_the_right_reserve_and_pools() {
    let control = &Control::default();
    let humps = polynomial(&["-59/5", "122/5", "-81/5", "18/5"]);
    let values = Distribution::from_cdf(humps, &real("1"), &real("2"), control).unwrap();
    let found = solve(&sale(2, values, Optimal, "0"));
    let mechanism = found.mechanism().unwrap();
    assert!(mechanism.is_proved);

    let mut unironed = mechanism.by_kind.clone();
    assert!(unironed[0].pools.pop().is_some());
    assert!(check_priorities(unironed, control).is_err());
    for (change, is_refused) in [("1/10", true), ("1/1000000000000", false)] {
        let mut moved = mechanism.by_kind.clone();
        moved[0].reserve = (rational("1") + rational(change)).into();
        let checked = check_priorities(moved, control);
        assert_eq!(checked.is_err(), is_refused);
        assert!(!checked.is_ok_and(|own| own.is_proved));
    }
}
