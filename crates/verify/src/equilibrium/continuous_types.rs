//! Equilibria of a game with continuous types or chance.

use crate::Checked;
use crate::continuous_types::{Concept, examine};
use selten_game::continuous::Continuous;
use selten_game::continuous_types::{Profile, expected_payoffs};
use selten_math::{Control, Error, Rational, Real, Result};

#[derive(Clone, Debug)]
pub struct TypesEquilibrium {
    pub profile: Profile,
    /// By player, before anybody knows their type.
    pub payoffs: Vec<Real>,
    /// If not, only some types and actions were tried, in floats.
    pub is_proved: bool,
}

impl TypesEquilibrium {
    pub fn is_exact(&self) -> bool {
        let mut numbers = self.profile.constants.iter().chain(&self.payoffs);
        self.is_proved && numbers.all(Real::is_exact)
    }
}

/// Nothing if it is no equilibrium. It is a limit if not even a search in floats can judge all its sets.
pub fn check(
    game: &Continuous,
    profile: Profile,
    concept: Concept,
    control: &Control,
) -> Result<Option<Checked<TypesEquilibrium>>> {
    let finding = examine(game, &profile, concept, &Rational::ZERO, control)?;
    if finding.deviation.is_some() {
        return Ok(None);
    }
    if let Some(&decision) = finding.undecided.first() {
        return Err(Error::Limit(format!(
            "it could not be decided whether {} gains by deviating",
            game.players[game.decisions[decision].player]
        )));
    }
    let payoffs = expected_payoffs(game, &profile, control)?;
    let profile = profile.simplified()?;
    Ok(payoffs.map(|payoffs| {
        Checked::new(TypesEquilibrium {
            profile,
            payoffs,
            is_proved: finding.unproved.is_empty(),
        })
    }))
}
