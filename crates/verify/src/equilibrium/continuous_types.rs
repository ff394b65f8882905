//! Equilibria of a game with continuous types or chance.

use crate::Checked;
use crate::continuous_types::{Concept, bid_payoff, examine, is_proved_by_mimicry, smooth_payoffs};
use selten_game::continuous::Continuous;
use selten_game::continuous_types::sealed_bid::{Layout, SealedBid};
use selten_game::continuous_types::{NumericalStrategy, Profile, expected_payoffs};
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

/// One whose strategies have no formulas, and from which none of the deviations that were tried gains.
#[derive(Clone, Debug)]
pub struct NumericalEquilibrium {
    /// By decision. The draws have none.
    pub strategies: Vec<Option<NumericalStrategy>>,
    pub payoffs: Vec<f64>,
}

/// For independent types and payoffs without jumps.
pub fn check_in_floats(
    game: &Continuous,
    strategies: Vec<Option<NumericalStrategy>>,
    control: &Control,
) -> Result<Option<Checked<NumericalEquilibrium>>> {
    let payoffs = smooth_payoffs(game, &strategies, control)?;
    Ok(payoffs.map(|payoffs| {
        Checked::new(NumericalEquilibrium {
            strategies,
            payoffs,
        })
    }))
}

/// For one monotone rule by which all bid.
pub fn check_bids_in_floats(
    view: &SealedBid,
    layout: &Layout,
    strategy: NumericalStrategy,
) -> Result<Option<Checked<NumericalEquilibrium>>> {
    let Some(payoff) = bid_payoff(view, layout, &strategy)? else {
        return Ok(None);
    };
    let mut strategies = vec![None; view.game.decisions.len()];
    for &decision in &view.decisions {
        strategies[decision] = Some(strategy.clone());
    }
    let payoffs = vec![payoff; view.players()];
    Ok(Some(Checked::new(NumericalEquilibrium {
        strategies,
        payoffs,
    })))
}
