//! The kinds of game that are no table or tree, with players and actions in another order, or with an action twice.

use selten::Session;
use selten::math::Rational;

/// The parts of `«a¦b»` can change places. `Spare` does what the first action does, and `spare` lists it or nothing.
pub const SCRIPTS: &[&str] = &[
    "game Machine {
       players Owner
       discount 9/10
       state Wear(k in [«0¦1¦2»]) {
         Owner chooses act in {«Run¦Repair»} + spare
         if act == Repair { payoff -5; transition Wear(0) } else { payoff 9 - 4 * k; transition mix(1/3, Wear(min(k + 1, 2)), Wear(k)) }
       }
     }
     [[found.values[Wear(k)] for k in 0..2] for found in [(policy), (policy method=value_iteration)]]",
    "game Duel {
       players «Ann¦Bob»
       zero_sum
       discount 1/2
       state Round(k in 1..2) {
         simultaneously { Ann chooses a in {«Left¦Right»} + spare; Bob chooses b in {«Left¦Right»} }
         payoff Ann = if (a == Right) == (b == Right) then (if b == Right then 3 else k) else 0
         transition Round(if a == Right then 2 else 1)
       }
     }
     [(value).values[Round(1)][Ann], (mpe).equilibria[1].values[Round(2)][Bob]]",
    "game Sale { players «Weak¦Strong»; types Weak ~ uniform(0, 1); types Strong ~ uniform(0, 2); auction first_price }
     [(auction bid).bids[Weak](1/2), (auction payment).payments[Strong](1), (auction revenue).revenue]",
    "game Roads {
       players «Ann¦Bob¦Cy»
       resources { «Fast: 2 * load¦Slow: 3 + load» }
       for driver in [Ann, Bob, Cy] { driver uses {«Main: [Fast]¦Side: [Slow]»} }
     }
     game Pigou { network { «S -> T: 1¦S -> T: load» }; flow 1 from S to T }
     [(anarchy pure of Roads).ratio, (equilibria pure of Roads).count, (dynamics best_response of Roads).converged, (anarchy).ratio]",
    "game Rivals {
       players «Ann¦Bob»
       simultaneously { Ann chooses x in interval(0, 12); Bob chooses y in interval(0, 12) }
       payoff Ann = x * (12 - x - y)
       payoff Bob = y * (9 - x - y)
     }
     [(equilibria pure).payoffs[1][Ann], (best_response player=Bob profile={Ann: 3}).payoff]",
    "game Dilemma {
       players «Ann¦Bob»
       simultaneously { Ann chooses a in {«Take¦Give»} + spare; Bob chooses b in {«Take¦Give»} + spare }
       payoff Ann = (if b == Give then 4 else 1) - (if a == Give then 1 else 0)
       payoff Bob = (if a == Give then 4 else 1) - (if b == Give then 1 else 0)
     }
     let both = {Ann: grim(Give, Take), Bob: always(Give)}
     let patient = repeated(Dilemma, discount = 9/10)
     [(patience of Dilemma profile={Ann: grim(Give, Take), Bob: grim(Give, Take)}).spe, (verify nash profile=both).gain,
      (folk).minmax[Ann], (tournament strategies=[tit_for_tat(Give), always(Take)]).scores, (anarchy of Dilemma).ratio]",
    "game Hunt {
       players «Ann¦Bob»
       simultaneously { Ann chooses a in {«Stag¦Hare»}; Bob chooses b in {«Stag¦Hare»} }
       payoff Ann = if a == Hare then 3 else if b == Stag then 5 else 1
       payoff Bob = if b == Hare then 3 else if a == Stag then 5 else 1
     }
     [(evolve population=6).stationary[Stag], (utility of preferences(better = [«(9, 4)¦(4, 0)»], same = [(4, {«9: 1/3¦0: 2/3»})])).utility[4]]",
    "game Uneven(x = 3) {
       players «Ann¦Bob»
       simultaneously { Ann chooses a in {«Up¦Down»}; Bob chooses b in {«Up¦Down»} }
       payoff Ann = if a != b then 0 else if a == Up then x else 1
       payoff Bob = if a == b then 0 else if a == Up then 2 else 1
     }
     let start = {Ann: Up, Bob: Up}
     [(regret T=200 start=uniform).average[Ann][Up], (regret T=200 start=uniform method=swap).swap[Bob],
      (dynamics replicator T=50 start=uniform).average[Bob][Up], (qre lambda=1).strategies[Ann][Up],
      (equilibria vary=x from=-1 to=5).breakpoints]",
];

#[test]
fn order_and_spare_actions_change_nothing() {
    for script in SCRIPTS {
        let answer = |is_reversed: bool, spare: &str| {
            let arranged = |(place, part): (usize, &str)| match (place % 2, is_reversed) {
                (1, true) => part.rsplit('¦').collect::<Vec<_>>().join(", "),
                _ => part.replace('¦', ", "),
            };
            let text: String = script.split(['«', '»']).enumerate().map(arranged).collect();
            Session::new()
                .eval(&format!("let spare = {spare}\n{text}"))
                .unwrap_or_else(|error| panic!("{error}"))
        };
        let plain = answer(false, "[]");
        for changed in [answer(true, "[]"), answer(false, "{Spare}")] {
            let is_same = plain.is_near(&changed, &Rational::new(1, 1_000_000));
            assert!(is_same, "{plain} became {changed} in\n{script}");
        }
    }
}
