//! Bounds on the values of any play, from the most and the least that one state can pay.

use selten_game::continuous::{Continuous, Node, variable};
use selten_game::continuous_states::ContinuousStates;
use selten_math::Rational;
use selten_math::polynomial::Formula;
use selten_math::systems::upper_bound;

/// They hold in every state. A bound is missing where none was found.
pub(super) struct Bounds {
    /// By player, as is `highs`.
    pub lows: Vec<Option<Rational>>,
    pub highs: Vec<Option<Rational>>,
    /// Of all the players' values together.
    pub total: Option<Rational>,
}

impl Bounds {
    pub fn new(game: &ContinuousStates) -> Bounds {
        let mut lows = Vec::new();
        let mut highs = Vec::new();
        for (player, discount) in game.discounts.iter().enumerate() {
            let loss = most_in_all(game, &|paid| -&paid[player], discount, &Rational::ZERO);
            let gain = most_in_all(
                game,
                &|paid| paid[player].clone(),
                discount,
                &Rational::ZERO,
            );
            lows.push(loss.map(|loss| -loss));
            highs.push(gain);
        }
        let total = most_together(game, &lows);
        Bounds { lows, highs, total }
    }
}

/// The sum is discounted as the most patient player's value is, and the others make up the difference.
fn most_together(game: &ContinuousStates, lows: &[Option<Rational>]) -> Option<Rational> {
    let highest = game.discounts.iter().max()?;
    let mut difference = Rational::ZERO;
    for (discount, low) in game.discounts.iter().zip(lows) {
        if discount != highest {
            difference += (discount - highest) * low.as_ref()?;
        }
    }
    let sum = |paid: &[Formula]| {
        let zero = Formula::from(Rational::ZERO);
        paid.iter().fold(zero, |sum, payoff| sum + payoff)
    };
    most_in_all(game, &sum, highest, &difference)
}

/// A number M that at each leaf is at least its worth and, if play goes on, `extra` and the discounted M.
fn most_in_all(
    game: &ContinuousStates,
    worth: &dyn Fn(&[Formula]) -> Formula,
    discount: &Rational,
    extra: &Rational,
) -> Option<Rational> {
    let mut bounds = Vec::new();
    for (position, state) in game.states.iter().enumerate() {
        for (leaf, node) in state.moves.nodes.iter().enumerate() {
            let Node::Leaf(payoffs) = node else { continue };
            let most = most_of(&worth(payoffs), &state.moves)?;

            // A chance of going on that depends on the moves is taken at both its ends.
            let mut going_on = Formula::from(Rational::ZERO);
            for (_, probability) in game.after(position, leaf) {
                going_on += probability;
            }
            let chances = match going_on.as_constant() {
                Some(chance) => vec![chance],
                None => vec![Rational::ZERO, Rational::ONE],
            };
            for chance in chances {
                let paid = &most + &chance * extra;
                match paid.checked_div(&(Rational::ONE - chance * discount)) {
                    Some(bound) => bounds.push(bound),
                    None if paid.is_positive() => return None,
                    None => {}
                }
            }
        }
    }
    bounds.into_iter().max()
}

/// An upper bound on a formula, as the moves go through their intervals.
fn most_of(formula: &Formula, moves: &Continuous) -> Option<Rational> {
    // From the last move back, one that enters with a constant slope goes to an end, which may depend on earlier ones.
    let mut formula = formula.clone();
    for (decision, own) in moves.decisions.iter().enumerate().rev() {
        let slope = formula.derivative(variable(decision)).as_constant();
        if let Some((slope, (low, high))) = slope.zip(own.interval())
            && !slope.is_zero()
        {
            let end = if slope.is_positive() { high? } else { low };
            formula = formula.substitute(variable(decision), end).ok()?;
        }
    }

    let mut ranges = Vec::new();
    for wanted in formula.variables() {
        let decision = (0..moves.decisions.len()).find(|&own| variable(own) == wanted)?;
        let (low, high) = moves.decisions[decision].interval()?;
        let high = high.and_then(|high| most_of(high, moves));
        ranges.push((wanted, (-most_of(&-low, moves)?, high)));
    }
    upper_bound(formula.as_multivariate()?, &|wanted| {
        let range = ranges.iter().find(|own| own.0 == wanted);
        range.map(|own| own.1.clone()).unwrap_or_default()
    })
}
