//! Equilibria of a game with continuous types or chance.

use crate::Checked;
use crate::continuous_types::{Concept, bid_payoff, examine, is_proved_by_mimicry};
use selten_game::continuous::Continuous;
use selten_game::continuous_types::sealed_bid::{Layout, SealedBid};
use selten_game::continuous_types::{Profile, Strategy, expected_payoffs};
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
    with_payoffs(game, profile, finding.unproved.is_empty(), control)
}

/// Nothing unless it is a monotone rule of a sealed-bid game, and is proved to be an equilibrium.
pub fn check_bids(
    game: &Continuous,
    profile: Profile,
    control: &Control,
) -> Result<Option<Checked<TypesEquilibrium>>> {
    match is_proved_by_mimicry(game, &profile, control)? {
        true => with_payoffs(game, profile, true, control),
        false => Ok(None),
    }
}

fn with_payoffs(
    game: &Continuous,
    profile: Profile,
    is_proved: bool,
    control: &Control,
) -> Result<Option<Checked<TypesEquilibrium>>> {
    let payoffs = expected_payoffs(game, &profile, control)?;
    let profile = profile.simplified()?;
    Ok(payoffs.map(|payoffs| {
        Checked::new(TypesEquilibrium {
            profile,
            payoffs,
            is_proved,
        })
    }))
}

/// For one monotone rule without a formula, by which all bid. Nothing if one of the deviations that are tried gains.
pub fn check_bids_in_floats(
    view: &SealedBid,
    layout: &Layout,
    rule: Strategy,
) -> Result<Option<Checked<TypesEquilibrium>>> {
    let numerical = rule.numerical.as_ref().filter(|_| rule.cases.is_empty());
    let payoff = numerical.map_or(Ok(None), |own| bid_payoff(view, layout, own))?;
    let mut profile = Profile::blank(view.game);
    for &decision in &view.decisions {
        profile.strategies[decision] = rule.clone();
    }
    Ok(payoff.map(|payoff| {
        Checked::new(TypesEquilibrium {
            profile,
            payoffs: vec![payoff.into(); view.players()],
            is_proved: false,
        })
    }))
}
