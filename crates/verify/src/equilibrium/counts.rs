//! Nash equilibria among interchangeable players, in a family or a congestion game.

use std::sync::Arc;

use super::{RealProfile, refuted};
use crate::counts::{ActionValues, AnonymousGame, Group};
use crate::{Checked, Rounded};
use selten_game::counts::Population;
use selten_math::{Control, Rational, Result};

/// A pure profile, by how many take each action.
#[derive(Clone, Debug)]
pub struct PureProfile {
    pub tally: Arc<[usize]>,
    /// By place in the tally: what those get who take that action, or 0 if nobody does.
    pub payoffs: Arc<[Rational]>,
    /// By player. Without it, the earlier members of each class take the earlier actions.
    arrangement: Option<Vec<usize>>,
}

impl PureProfile {
    /// By player.
    pub fn actions(&self, population: &Population) -> Vec<usize> {
        match &self.arrangement {
            Some(actions) => actions.clone(),
            None => population.assign(&self.tally),
        }
    }

    /// The order of a list of [`Checked::arrangements`].
    pub fn arrangement(&self) -> Option<&[usize]> {
        self.arrangement.as_deref()
    }
}

impl Checked<PureProfile> {
    /// Every profile with the same tally, where the players are one class. They are equilibria by symmetry.
    pub fn arrangements(&self, population: &Population) -> Vec<Checked<PureProfile>> {
        let mut all = Vec::new();
        let mut actions = population.assign(&self.tally);
        loop {
            all.push(Checked::new(PureProfile {
                tally: self.tally.clone(),
                payoffs: self.payoffs.clone(),
                arrangement: Some(actions.clone()),
            }));
            if population.classes().len() > 1 || !Population::next_permutation(&mut actions) {
                return all;
            }
        }
    }
}

pub fn check_tally(
    game: &dyn AnonymousGame,
    tally: &[usize],
    control: &Control,
) -> Result<Checked<PureProfile>> {
    // Those who take one action are a group.
    let mut groups = Vec::new();
    for (class, places) in game.population().places().iter().enumerate() {
        for taken in places.clone().filter(|&place| tally[place] > 0) {
            let mix = places.clone().map(|place| u32::from(place == taken).into());
            groups.push(Group {
                class,
                size: tally[taken],
                mix: mix.collect(),
            });
        }
    }

    let mut payoffs = vec![Rational::ZERO; tally.len()];
    let taken = (0..tally.len()).filter(|&place| tally[place] > 0);
    for (place, values) in taken.zip(best_responding(game, &groups, true, control)?) {
        payoffs[place] = values.payoff;
    }
    Ok(Checked::new(PureProfile {
        tally: tally.into(),
        payoffs: payoffs.into(),
        arrangement: None,
    }))
}

/// Each class has a block, which all its members play. A rational profile must hold exactly, and any other within
/// rounding.
pub fn check_symmetric(
    game: &dyn AnonymousGame,
    candidate: RealProfile,
    control: &Control,
) -> Result<Checked<RealProfile>> {
    let rational = candidate.as_rational();
    let is_exact = rational.is_some();
    let flat = rational.unwrap_or_else(|| candidate.point.nearby());
    let population = game.population();
    let mut groups = Vec::new();
    for (class, places) in population.places().iter().enumerate() {
        groups.push(Group {
            class,
            size: population.classes()[class].members.len(),
            mix: flat[places.clone()].to_vec(),
        });
    }

    let found = best_responding(game, &groups, is_exact, control)?;
    if is_exact {
        return Ok(candidate.paying(found.into_iter().map(|own| own.payoff).collect()));
    }
    for (class, own) in found.iter().enumerate() {
        let scale = own
            .values
            .iter()
            .map(Rational::abs)
            .fold(game.unit(), Rational::max);
        candidate.require_payoff(class, &own.payoff, &scale)?;
    }
    Ok(Checked::new(candidate))
}

/// How each group fares, or an error if one of them gains by deviating.
fn best_responding(
    game: &dyn AnonymousGame,
    groups: &[Group],
    is_exact: bool,
    control: &Control,
) -> Result<Vec<ActionValues>> {
    let mut all = Vec::new();
    for group in 0..groups.len() {
        all.push(game.action_values(groups, group, is_exact, control)?);
    }
    let allowed = game
        .tolerance(Rounded::Payoffs.unless(is_exact), &all)
        .rounding(0);
    if all.iter().any(|own| own.deviation().1 > allowed) {
        return Err(refuted());
    }
    Ok(all)
}
