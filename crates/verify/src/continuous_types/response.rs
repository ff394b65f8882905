//! A player's best strategy against the others', from the last decision back to the first.

use super::tabulated::best_in_floats;
use super::{Interim, Moment, Payoffs};
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{Case, Profile, Strategy};
use selten_math::piecewise::{Optimum, Regions, ZERO};
use selten_math::polynomial::Formula;
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Control, Error, Result};

impl Interim<'_> {
    /// The best action on each region.
    pub fn optima(&self, payoffs: &[Payoffs]) -> Result<Vec<Optimum>> {
        let mut candidates = Vec::new();
        for Payoffs { action, pieces } in payoffs {
            if action.as_constant().is_none() {
                return self.regions.maximum(pieces, variable(self.moment.decision));
            }
            candidates.extend(pieces.iter().map(|piece| Optimum {
                region: piece.region.clone(),
                choice: action.clone(),
                value: piece.value.clone(),
                is_attained: true,
                is_tied: false,
            }));
        }
        self.regions.envelope(candidates)
    }

    /// The parts of one of its regions as a strategy sees them, with an equation for each argument that is determined.
    pub(super) fn as_seen(&self, region: &System) -> Result<Vec<System>> {
        let mut parts = vec![region.clone()];
        for (own, value) in &self.arguments {
            let difference = Formula::variable(*own) - value;
            parts = self.regions.parts_of_all(parts, &difference, &ZERO)?;
        }
        Ok(parts)
    }

    /// How many of its arguments are determined by the rest.
    pub(super) fn determined(&self) -> usize {
        let arguments = self.arguments.iter();
        arguments
            .filter(|(own, value)| *value != Formula::variable(*own))
            .count()
    }
}

/// A best action wherever a decision is reached. Nothing if somewhere none is best.
pub fn best_strategy(moment: &Moment, profile: &Profile) -> Result<Option<Strategy>> {
    // A single value that has a probability goes before a range of values that has a density.
    let mut interims = moment.interims(profile, false)?;
    interims.sort_by_key(|own| std::cmp::Reverse(own.determined()));

    let mut cases: Vec<Case> = Vec::new();
    for interim in &interims {
        let mut own = Vec::new();
        for optimum in interim.optima(&interim.payoffs(profile, &interim.reached()?)?)? {
            if !optimum.is_attained {
                return Ok(None);
            }
            for part in interim.as_seen(&optimum.region)? {
                let taken = cases.iter().map(|case| &case.region);
                let parts = interim.regions.uncovered(&part, taken)?.into_iter();
                own.extend(parts.map(|part| Case::sure(part, optimum.choice.clone())));
            }
        }
        cases.append(&mut own);
    }
    Ok(Some(Strategy::new(cases)))
}

/// A profile with one player's strategies replaced by best ones. They say nothing of sets that cannot be reached.
pub struct Response {
    pub profile: Profile,
    /// Some of them were found by a search in floats.
    pub is_numerical: bool,
}

/// For a profile without constants.
pub fn best_response(
    game: &Continuous,
    profile: &Profile,
    player: usize,
    control: &Control,
) -> Result<Response> {
    let mut improved = profile.clone();
    let mut is_numerical = false;
    for decision in last_first(game, player) {
        let earlier = game.information(decision).own;
        let moment = Moment::new(game, decision, control).freeing(&earlier);
        let exact = match is_numerical {
            true => None,
            false => unless_too_hard(best_strategy(&moment, &improved))?,
        };
        is_numerical = exact.is_none();
        improved.strategies[decision] = match exact {
            Some(Some(best)) => without_far_tails(best, &moment)?,
            Some(None) => {
                return Err(Error::Invalid(format!(
                    "{} has no best response: at some information set the best payoff is only approached",
                    game.players[player]
                )));
            }
            None => best_in_floats(&moment, &mut improved)?,
        };
    }

    // Of moves that are made at once, each was found after any values of those before it.
    for decision in game.decisions_of(player) {
        for earlier in game.information(decision).joint {
            let first = improved.strategies[earlier].assignments(variable(earlier));
            let later = &mut improved.strategies[decision];
            *later = later.composed(&first, &Regions::new(control))?;
        }
    }
    Ok(Response {
        profile: improved,
        is_numerical,
    })
}

/// One formula, if only the far tails of the draws have others, as where an affine strategy meets the end of its interval.
fn without_far_tails(strategy: Strategy, moment: &Moment) -> Result<Strategy> {
    let likely = moment.game.likely_seen(moment.decision);
    let regions = Regions::new(moment.control);
    let mut actions = Vec::new();
    for case in &strategy.cases {
        actions.extend(regions.meet(&case.region, &likely)?.map(|_| &case.action));
    }
    Ok(match actions[..] {
        [only] if strategy.cases.len() > 1 => Strategy::always(only.clone()),
        _ => strategy,
    })
}

/// Each of a player's decisions comes before those that lead to it.
pub(super) fn last_first(game: &Continuous, player: usize) -> Vec<usize> {
    let mut decisions = Vec::from_iter(game.decisions_of(player));
    decisions.sort_by_cached_key(|&own| std::cmp::Reverse(game.information(own).own.len()));
    decisions
}
