//! Pure equilibria of a game with continuous actions.

use crate::Checked;
use crate::continuous::{Effort, Profile, Rule};
use selten_game::continuous::Continuous;

use selten_math::{Control, Error, Real, Result};

/// The path of play, and what it pays.
#[derive(Clone, Debug)]
pub struct ContinuousProfile {
    /// By decision, if it is reached or follows only finite moves. A finite action is its number.
    pub choices: Vec<Option<Real>>,
    pub payoffs: Vec<Real>,
}

impl ContinuousProfile {
    pub fn is_exact(&self) -> bool {
        self.choices
            .iter()
            .flatten()
            .chain(&self.payoffs)
            .all(Real::is_exact)
    }
}

/// Tries deviations along the path. `reply` gives the candidate's choice at a decision, after the moves that it has seen.
/// A move is held against all others where the `rules` give the replies to it, and otherwise against a grid.
pub fn check_path(
    game: &Continuous,
    candidate: ContinuousProfile,
    rules: &[Rule],
    reply: impl Fn(&ContinuousProfile, usize, &[Real]) -> Result<Real>,
    control: &Control,
) -> Result<Checked<ContinuousProfile>> {
    let strategy = |decision: usize, seen: &[Real]| reply(&candidate, decision, seen);
    let profile = Profile::new(game, &strategy, control).with_rules(rules);
    let found = profile.deviation(Effort::CoarsePath)?;
    match found.filter(|found| !found.is_rounding) {
        Some(found) => Err(Error::Failed(format!(
            "an answer did not pass the check: {} gains about {} by deviating",
            game.players[game.decisions[found.decision].player],
            found.gain.to_f64()
        ))),
        None => Ok(Checked::new(candidate)),
    }
}
