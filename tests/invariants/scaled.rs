//! The kinds of game that are no table or tree, with every payoff times `s`.

use selten::Session;
use selten::math::Rational;

pub const SCRIPTS: &[&str] = &[
    "game Machine {
       players Owner
       discount 9/10
       state Good { payoff 10 * s; transition {Good: 0.7, Worn: 0.3} }
       state Worn { Owner chooses { Run -> { payoff 4 * s; transition Worn }; Repair -> { payoff -5 * s; transition Good } } }
     }
     [(policy).values[Good] / s, (policy).policy, (policy method=value_iteration).policy]",
    "game Duel {
       players Row, Col
       zero_sum
       discount 1/2
       state Only { payoffs { | L | R; T | 3 * s | 0; B | 0 | s }; transitions { | L | R; T | Only | end; B | end | end } }
     }
     [(value).value / s, (mpe).equilibria[1].strategies]",
    "game Sale(format = \"first_price\") { players Bidder[1..3]; types Bidder[i] ~ uniform(0, s); auction format reserve=s / 4 }
     game Unequal { players A, B; types A ~ uniform(0, s); types B ~ uniform(0, 2 * s); auction first_price }
     game Waiting { players Bidder[1..2]; types Bidder[i] ~ exponential(1 / s); auction all_pay }
     [(auction bid of Sale).bid(s / 2) / s, (auction revenue of Sale(format = \"all_pay\")).revenue / s, (auction reserve of Sale).reserve / s,
      (auction bid of Unequal).bids[A](s / 2) / s, (auction revenue).revenue / s]",
    "game Roads { players Driver[1..6]; network { S -> T: 5 * s; S -> T: load * s }; Driver[i] travels from S to T }
     game Pigou { network { S -> T: s; S -> T: s * load^2 }; flow 1 from S to T }
     [(anarchy pure of Roads).ratio, (equilibria pure of Roads).count, (anarchy).ratio]",
    "game Cournot { players Firm[1..2]; simultaneously { Firm[i] chooses q[i] in interval(0, 12) }; payoff Firm[i] = s * q[i] * (12 - sum(q) - i) }
     [(equilibria pure).payoffs[1] / s, (equilibria pure).equilibria[1].strategies]",
    "let g = bimatrix([[3 * s, 0], [5 * s, s]], [[3 * s, 5 * s], [0, s]])
     let both = {Row: grim(1, 2), Col: grim(1, 2)}
     let patient = repeated(g, discount = 9/10)
     [(patience of g profile=both).spe, (expected profile=both).payoffs / s, [v / s for v in sort((folk).spe)],
      [score / s for score in (tournament strategies=[tit_for_tat(1), always(2)]).scores]]",
    "let g = matrix([[3 * s, -s], [-2 * s, s]])
     [(regret T=200).average, (regret T=200 method=swap).swap / s, (dynamics fictitious T=50).average, (qre lambda=1 / s).strategies]",
    "let g = bimatrix([[5 * s, s], [3 * s, 3 * s]], [[5 * s, 3 * s], [s, 3 * s]])
     [(evolve population=6).stationary, (utility of preferences(better = [(s, 0)], same = [(s / 2, {s: 2/3, 0: 1/3})])).utility[s / 2]]",
    "game Hawks(harm = 8) { players Row, Col; payoffs { | H | D; H | s * (4 - harm) / 2, s * (4 - harm) / 2 | 4 * s, 0; D | 0, 4 * s | 2 * s, 2 * s } }
     (equilibria vary=harm from=1 to=20).breakpoints",
];

#[test]
fn a_change_of_units_changes_only_the_units() {
    for script in SCRIPTS {
        let answer = |scale| {
            Session::new()
                .eval(&format!("let s = {scale}\n{script}"))
                .unwrap_or_else(|error| panic!("with s = {scale}: {error}"))
        };
        for scale in ["1e30", "1e-30"] {
            let plain = answer("1");
            let scaled = answer(scale);
            assert!(
                plain.is_near(&scaled, &Rational::new(1, 1_000_000)),
                "with s = {scale}, {plain} became {scaled} in\n{script}"
            );
        }
    }
}
