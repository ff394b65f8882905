//! What a Markov profile is worth in a game with states and continuous moves, and what one changed move gains.
//!
//! By the one-shot deviation principle, a profile is subgame perfect if it is so in each state's own moves, with its
//! values standing for all that follows (Blackwell, "Discounted dynamic programming", 1965).

use crate::continuous::{Profile, nearby};
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_states::ContinuousStates;
use selten_math::linear::solve_unique;
use selten_math::markov::communicating_classes;
use selten_math::{Control, Error, Rational, Real, Result};

/// Where something was rounded, a gain below this share of the largest value is no gain.
const ROUNDING: f64 = 1e-8;

/// What is chosen at a position and one of its decisions, after the continuous moves that it has seen.
pub type MarkovStrategy<'a> = &'a dyn Fn(usize, usize, &[Real]) -> Result<Real>;

/// By position and player.
pub type Values = Vec<Vec<Rational>>;

/// What a profile does at one position.
pub struct Step {
    /// By player.
    pub payoffs: Vec<Rational>,
    /// With probabilities that are positive. A position may come twice.
    pub successors: Vec<(usize, Rational)>,
    /// Some action, payoff or probability was not rational.
    pub is_rounded: bool,
}

impl Step {
    pub fn new(
        game: &ContinuousStates,
        position: usize,
        strategy: MarkovStrategy,
        control: &Control,
    ) -> Result<Step> {
        let state = game.state(position);
        let here = |decision: usize, seen: &[Real]| strategy(position, decision, seen);
        let profile = Profile::new(&state.moves, &here, control);
        let (payoffs, mut is_rounded) = profile.payoffs()?;
        let actions = profile.actions()?;
        let action = |wanted: usize| {
            let decision = (0..actions.len()).find(|&own| variable(own) == wanted)?;
            actions[decision].as_ref().map(nearby)
        };

        let mut successors = Vec::new();
        for (leaf, reach) in profile.leaves()? {
            for (next, probability) in game.after(position, leaf) {
                let probability = probability.fix(&action).and_then(|own| {
                    is_rounded |= !own.is_rational();
                    own.as_constant()
                        .or_else(|| Rational::from_f64(own.at_f64(&[])))
                });
                let Some(probability) = probability.filter(|own| !own.is_negative()) else {
                    return Err(Error::Invalid(format!(
                        "at these actions in the state {}, a transition has no probability from 0 to 1",
                        state.name
                    )));
                };
                successors.extend(
                    probability
                        .is_positive()
                        .then(|| (next, probability * &reach)),
                );
            }
        }
        Ok(Step {
            payoffs,
            successors,
            is_rounded,
        })
    }

    /// What it is worth to a player, if the positions that follow have these values.
    pub fn worth(&self, game: &ContinuousStates, player: usize, values: &Values) -> Rational {
        let successors = self.successors.iter();
        let expected: Rational = successors
            .map(|(next, probability)| probability * &values[*next][player])
            .sum();
        &self.payoffs[player] + expected * &game.discounts[player]
    }
}

/// The sets of positions that the steps lead around in, each after those that it leads to.
fn classes(steps: &[Step]) -> Vec<Vec<usize>> {
    communicating_classes(steps.len(), |position| {
        let successors = steps[position].successors.iter();
        successors.map(|(next, _)| *next as u32)
    })
}

/// If somebody does not discount: a position from which these steps never end the game.
pub fn endless_position(game: &ContinuousStates, steps: &[Step]) -> Option<usize> {
    if !game.discounts.iter().any(Rational::is_one) {
        return None;
    }
    let is_closed = |class: &Vec<usize>| {
        class.iter().all(|&position| {
            let successors = steps[position].successors.iter();
            let inside = successors.filter(|(next, _)| class.binary_search(next).is_ok());
            inside.map(|(_, odds)| odds).sum::<Rational>().is_one()
        })
    };
    classes(steps)
        .into_iter()
        .find(is_closed)
        .map(|class| class[0])
}

/// What the steps, one for each position, are worth.
pub fn values(game: &ContinuousStates, steps: &[Step], control: &Control) -> Result<Values> {
    if let Some(position) = endless_position(game, steps) {
        return Err(Error::Invalid(format!(
            "from the state {} this play never ends, so without a discount its payoffs have no sum",
            game.state(position).name
        )));
    }

    // The values of a class are still zero when its right-hand sides are worked out.
    let mut values = vec![vec![Rational::ZERO; game.players.len()]; steps.len()];
    for class in classes(steps) {
        for (player, discount) in game.discounts.iter().enumerate() {
            let mut matrix = Vec::new();
            let mut known = Vec::new();
            for (place, &position) in class.iter().enumerate() {
                let mut row = vec![Rational::ZERO; class.len()];
                row[place] = Rational::ONE;
                let successors = steps[position].successors.iter();
                let inside = successors
                    .filter_map(|(next, odds)| Some((class.binary_search(next).ok()?, odds)));
                for (column, probability) in inside {
                    row[column] -= discount * probability;
                }
                matrix.push(row);
                known.push(steps[position].worth(game, player, &values));
            }
            let solution = solve_unique(&matrix, &known, control)?;
            let solution = solution
                .ok_or_else(|| Error::Invalid("the payoffs of this play have no sum".into()))?;
            for (&position, value) in class.iter().zip(solution) {
                values[position][player] = value;
            }
        }
    }
    Ok(values)
}

/// The most that rounding may make a player seem to gain.
pub fn rounding(values: &Values, is_rounded: bool) -> Rational {
    let largest = values.iter().flatten().map(Rational::abs).max();
    let largest = largest.filter(|_| is_rounded).unwrap_or_default();
    nearby(&(ROUNDING * largest.to_f64()).into())
}

/// The moves of one position, with these values for all that follows.
pub fn stage(game: &ContinuousStates, position: usize, values: &Values) -> Continuous {
    game.stage(position, &|next, player| values[next][player].clone())
}

/// Whether nobody can gain by changing infinitely many moves, given that nobody gains by changing one.
///
/// Without a discount, that takes an end that is sure, or else endless play that is worth no more than the values.
pub fn is_one_move_enough(game: &ContinuousStates, values: &Values) -> bool {
    if !game.may_be_endless() {
        return true;
    }
    game.discounts.iter().enumerate().all(|(player, discount)| {
        !discount.is_one()
            || values.iter().all(|own| !own[player].is_negative())
            || game.is_delay_costly(player)
    })
}
