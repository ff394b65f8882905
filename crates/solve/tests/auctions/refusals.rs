//! Input that has no answer.

use selten_game::auction::Format::{AllPay, Attrition, FirstPrice, Optimal, ThirdPrice};

use super::*;

#[test]
fn a_function_that_is_no_cdf_is_refused() {
    let complaint = |f: Function| {
        Distribution::from_cdf(f, &real("0"), &real("1"), &Control::default())
            .unwrap_err()
            .to_string()
    };
    assert!(complaint(polynomial(&["0", "2"])).contains("is 2 at 1"));
    assert!(complaint(polynomial(&["0", "3", "-2"])).contains("falls"));
    assert!(complaint(rule(|v| v + (v * std::f64::consts::TAU).sin() / 2.0)).contains("falls"));
    assert!(
        complaint(rule(|v| if v < 0.3 { v * 0.99 } else { v * 0.99 + 0.01 }))
            .contains("jumps at 0.3")
    );
    assert!(complaint(rule(f64::ln)).contains("no value at 0"));
    assert!(
        Distribution::uniform(&real("1"), &real("1"))
            .unwrap_err()
            .to_string()
            .contains("empty support")
    );
    assert!(
        Distribution::exponential(&real("-1"))
            .unwrap_err()
            .to_string()
            .contains("positive")
    );
}

#[test]
fn combinations_without_a_monotone_solution_are_refused() {
    let complaint = |auction: Auction| {
        equilibrium(&auction, &Control::default())
            .err()
            .unwrap()
            .to_string()
    };
    let unequal = [uniform("0", "1"), uniform("0", "2"), uniform("0", "3")];
    assert!(complaint(among(&unequal, AllPay, "0", 2)).contains("several units"));
    assert!(complaint(among(&unequal, Attrition, "0", 1)).contains("unequal"));
    assert!(
        complaint(among(&unequal, Optimal, "0", 1).with_value(sum_of_signals(3)))
            .contains("private")
    );
    assert!(complaint(sale(2, power("1"), ThirdPrice, "0")).contains("two more bidders"));
    let two_humps = cdf(polynomial(&["0", "14/5", "-27/5", "18/5"]));
    assert!(complaint(sale(3, two_humps, ThirdPrice, "0")).contains("log-concave"));
    assert!(complaint(among(&unequal, FirstPrice, "0", 2)).contains("several units"));
    assert!(
        complaint(among(&unequal, FirstPrice, "0", 1).with_value(sum_of_signals(3)))
            .contains("unequal")
    );
    let equal = |bidders| sale(bidders, uniform("0", "1"), FirstPrice, "0");
    assert!(complaint(equal(3).with_value(sum_of_signals(2))).contains("alike"));
    assert!(
        complaint(equal(2).with_value(Function::new(|s| Ok(3.0 * s[1] - s[0]))))
            .contains("no monotone equilibrium")
    );
    assert!(
        equal(2)
            .with_utility(rule(|x| -x))
            .unwrap_err()
            .to_string()
            .contains("must rise")
    );
}
