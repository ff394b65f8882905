//! Pure Markov perfect equilibria of a game with states and continuous moves.

use super::continuous::ContinuousProfile;
use super::refuted;
use crate::Checked;
use crate::continuous::{Effort, Profile, nearby};
use crate::continuous_states::{self as check, Step, Values};
use selten_game::continuous::Continuous;
use selten_game::continuous_states::ContinuousStates;
use selten_math::{Control, Real, Result};

/// By position, the path of play through its moves. The payoffs of a path are the position's values.
#[derive(Clone, Debug)]
pub struct MarkovPaths(pub Vec<ContinuousProfile>);

/// A candidate's choice in a position's stage game: at a decision, after the moves that it has seen.
pub type Reply<'a> = &'a dyn Fn(&Continuous, &ContinuousProfile, usize, &[Real]) -> Result<Real>;

impl MarkovPaths {
    pub fn is_exact(&self) -> bool {
        self.0.iter().all(ContinuousProfile::is_exact)
    }

    /// Rounded, where they are not rational.
    pub fn values(&self) -> Values {
        let paths = self.0.iter();
        paths
            .map(|path| path.payoffs.iter().map(nearby).collect())
            .collect()
    }

    /// The game at a position, with these values for what follows.
    pub fn stage(&self, game: &ContinuousStates, position: usize) -> Continuous {
        game.stage(position, &|next, player| {
            nearby(&self.0[next].payoffs[player])
        })
    }

    fn is_rational(&self) -> bool {
        self.0.iter().all(|path| {
            let mut numbers = path.choices.iter().flatten().chain(&path.payoffs);
            numbers.all(|number| number.as_rational().is_some())
        })
    }
}

/// Checks that the values are those of the play, and tries deviations along each position's path.
///
/// Nothing if, for want of a discount, that does not prove it an equilibrium.
pub fn check_markov(
    game: &ContinuousStates,
    candidate: MarkovPaths,
    reply: Reply,
    control: &Control,
) -> Result<Option<Checked<MarkovPaths>>> {
    let values = candidate.values();
    let rounding = check::rounding(&values, !candidate.is_rational());
    let mut steps = Vec::new();
    for (position, path) in candidate.0.iter().enumerate() {
        let stage = candidate.stage(game, position);
        let strategy =
            |_: usize, decision: usize, seen: &[Real]| reply(&stage, path, decision, seen);

        // Each value is what is paid now, and the discounted values of what follows.
        let step = Step::new(game, position, &strategy, control)?;
        for (player, value) in values[position].iter().enumerate() {
            if (step.worth(game, player, &values) - value).abs() > rounding {
                return Err(refuted());
            }
        }
        steps.push(step);

        let here = |decision: usize, seen: &[Real]| strategy(position, decision, seen);
        let found = Profile::new(&stage, &here, control).deviation(Effort::CoarsePath)?;
        if found.is_some_and(|found| !found.is_rounding && nearby(&found.gain) > rounding) {
            return Err(refuted());
        }
    }

    // Those equations have no other solution, unless undiscounted play goes on for ever.
    let is_proved =
        check::endless_position(game, &steps).is_none() && check::is_one_move_enough(game, &values);
    Ok(is_proved.then(|| Checked::new(candidate)))
}
