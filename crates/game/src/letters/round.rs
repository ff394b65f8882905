//! Continuous moves that are made at once, at most one by each player in any play.

use std::cmp::Ordering;

use selten_math::Result;
use selten_math::local::Stretch;
use selten_math::polynomial::{Formula, Multivariate};

#[derive(Clone, Debug)]
pub struct Mover {
    pub player: usize,
    /// The variable of the action, and the ends of its interval, which belong to it.
    pub range: Stretch,
}

/// The profiles at which some polynomials have these signs.
#[derive(Clone, Debug)]
pub struct PayoffPiece {
    pub signs: Vec<(Multivariate, Ordering)>,
    /// By player.
    pub payoffs: Vec<Formula>,
}

#[derive(Clone, Debug)]
pub struct Round {
    pub movers: Vec<Mover>,
    /// No two overlap. A profile that lies in none is out of the game.
    pub pieces: Vec<PayoffPiece>,
    /// If the one mover stands for each member of a family: the variable of the action that all the others take.
    pub others: Option<usize>,
}

impl Round {
    /// With these actions, by mover, in the place of their variables. That of a `deviator` is left as it is.
    pub fn substitute(
        &self,
        formula: &Formula,
        actions: &[Formula],
        deviator: Option<usize>,
    ) -> Result<Formula> {
        let movers = self.movers.iter().zip(actions).enumerate();
        let kept = movers.filter(|(place, _)| Some(*place) != deviator);
        let kept = kept.map(|(_, (mover, action))| (mover.range.variable, action));
        let mut result = formula.clone();
        for (variable, action) in kept.chain(self.others.zip(actions.first())) {
            if result.variables().contains(&variable) {
                result = result.substitute(variable, action)?;
            }
        }
        Ok(result)
    }
}
