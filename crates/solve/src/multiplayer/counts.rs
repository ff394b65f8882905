//! Equilibria of a game stored by counts: the pure ones by a scan of the tallies, and the symmetric ones as those of one mix
//! against itself. A symmetric equilibrium always exists (Nash, 1951), and the logit branch leads to one.

use std::cmp::Ordering;
use std::f64::consts::FRAC_PI_2;

use rayon::prelude::*;

use super::one::{BranchEnd, follow_to_end, inexact, lost, rounded};
use super::series::{Size, mean};
use super::{Averages, PolynomialGame, all};
use crate::set::{EquilibriumSet, ProfileSet, Reason};
use selten_game::counts::{Anonymous, Counts};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::counts::{AnonymousGame, Group};
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::counts::{PureProfile, check_symmetric, check_tally};

/// The most terms in the payoff of one action against a common mix, if symmetric equilibria are to be exact.
const MAX_TERMS: usize = 2000;
/// The highest degree of that payoff, with two actions and with more.
const MAX_DEGREE: [usize; 2] = [200, 40];
/// How many points of the interval are tried for each root that there may be, when the degree is higher.
const SAMPLES: usize = 64;

/// The tallies from which no player gains by moving, or from which every move loses, in the order of their ranks.
pub fn pure_tallies(
    game: &Counts,
    strict: bool,
    control: &Control,
) -> Result<Vec<Checked<PureProfile>>> {
    let everyone = game.everyone();
    let found: Vec<Vec<usize>> = (0..everyone.count())
        .into_par_iter()
        .with_min_len(4096)
        .map(|rank| {
            if rank.is_multiple_of(1024) && control.is_stopped() {
                return None;
            }
            let tally = everyone.tally(rank);
            Some(is_equilibrium(game, &tally, strict).then_some(tally))
        })
        .while_some()
        .flatten()
        .collect();
    let mut checked = Vec::with_capacity(found.len());
    for tally in found {
        control.check()?;
        checked.push(check_tally(game, &tally, control)?);
    }
    control.check().map(|()| checked)
}

fn is_equilibrium(game: &Counts, tally: &[usize], strict: bool) -> bool {
    for action in (0..tally.len()).filter(|&action| tally[action] > 0) {
        let payoffs = game.against(game.others().rank_without(tally, action));
        for other in (0..payoffs.len()).filter(|&other| other != action) {
            match payoffs[other].cmp(&payoffs[action]) {
                Ordering::Greater => return false,
                Ordering::Equal if strict => return false,
                _ => {}
            }
        }
    }
    true
}

/// A tally with the greatest sum of payoffs.
pub fn best_tally(game: &Counts, control: &Control) -> Result<Vec<usize>> {
    let mut best: Option<(Rational, Vec<usize>)> = None;
    for tally in game.everyone().iter() {
        control.check()?;
        let welfare = game.welfare(&tally);
        if best.as_ref().is_none_or(|best| welfare > best.0) {
            best = Some((welfare, tally));
        }
    }
    Ok(best.map(|best| best.1).unwrap_or_default())
}

/// Every equilibrium in which all players take the same mix. Each has that one mix and its one payoff.
pub fn symmetric_equilibria(
    game: &Counts,
    control: &Control,
) -> Result<EquilibriumSet<RealProfile>> {
    let found = match polynomials(game, control)? {
        Some(polynomials) => all(&polynomials, control)?,
        None if game.actions().len() == 2 => by_bisection(game, control)?,
        None => {
            return Err(Error::Limit(
                "the equations of this game's symmetric equilibria are too large to solve completely; ask for `symmetric one`".into(),
            ));
        }
    };
    certified(game, found, control)
}

/// The end of the logit branch.
pub fn one_symmetric(game: &Counts, control: &Control) -> Result<Checked<RealProfile>> {
    let averages = Averages::new(game, control)?;
    let polynomials = polynomials(game, control)?;
    let found = match follow_to_end(&averages, &|_| Ok(polynomials.clone()), control)? {
        BranchEnd::Proved(found) => found,
        BranchEnd::Unproved(guess) => approximately(game, &guess.ok_or_else(lost)?, control)?,
    };
    check_symmetric(game, found, control)
}

/// Passes each of the candidates, which have one mix for each class, through the checker.
pub fn certified(
    game: &dyn AnonymousGame,
    found: ProfileSet<RealProfile>,
    control: &Control,
) -> Result<EquilibriumSet<RealProfile>> {
    // What a stopped search has found is still checked to the end.
    let checking = if found.completeness.is_stopped() {
        &Control::default()
    } else {
        control
    };
    found.try_map(|corner| check_symmetric(game, corner, checking))
}

fn approximately(game: &Counts, mix: &[f64], control: &Control) -> Result<RealProfile> {
    let point = rounded(mix);
    let everyone = [Group {
        class: 0,
        size: game.population().players().len(),
        mix: point.nearby(),
    }];
    let payoff = game.action_values(&everyone, 0, false, control)?.payoff;

    // A pure profile is exact.
    if point.nearby().iter().any(Rational::is_one) {
        return Ok(RealProfile {
            probabilities: point.coordinates(control)?,
            payoffs: vec![payoff.into()],
            point,
        });
    }
    Ok(RealProfile {
        probabilities: inexact(mix),
        payoffs: vec![payoff.to_f64().into()],
        point,
    })
}

/// Each action's payoff against a common mix, unless that is too large.
pub fn polynomials(game: &Counts, control: &Control) -> Result<Option<PolynomialGame>> {
    let actions = game.actions().len();
    let most = Size {
        degree: MAX_DEGREE[usize::from(actions > 2)],
        terms: MAX_TERMS,
    };
    let mut values = Vec::new();
    for action in 0..actions {
        let payoffs = (0..game.others().count()).map(|rank| game.against(rank)[action].clone());
        match mean(game.others(), payoffs.collect(), most, control)? {
            Some(value) => values.push(value),
            None => return Ok(None),
        }
    }
    Ok(Some(PolynomialGame::new(vec![actions], vec![values])))
}

/// With two actions, the lead of one over the other has no more roots than it has changes of sign over the tallies.
fn by_bisection(game: &Counts, control: &Control) -> Result<ProfileSet<RealProfile>> {
    let mut signs = Vec::new();
    for rank in 0..game.others().count() {
        let payoffs = game.against(rank);
        signs.push(payoffs[1].cmp(&payoffs[0]));
    }

    // All may take the same action.
    let mut mixes = Vec::new();
    if signs[0].is_le() {
        mixes.push([1.0, 0.0]);
    }
    if signs[signs.len() - 1].is_ge() {
        mixes.push([0.0, 1.0]);
    }
    let pure = mixes.len();
    signs.retain(|sign| sign.is_ne());
    signs.dedup();

    // The variable is the logarithm of the odds, which resolves both ends.
    let count = SAMPLES * signs.len();
    let mut grid = vec![-700.0];
    for step in 1..count {
        grid.push(2.0 * (FRAC_PI_2 * step as f64 / count as f64).tan().ln());
    }
    grid.push(700.0);
    let averages = Averages::new(game, control)?;
    for pair in grid.windows(2) {
        control.check()?;
        mixes.extend(bisect(&averages, pair[0], pair[1]).map(mix_at));
    }

    // The list is complete if each change of sign has its root.
    let has_every_root = mixes.len() - pure + 1 == signs.len();
    let corners = mixes.iter().map(|mix| approximately(game, mix, control));
    let found = ProfileSet::isolated(corners.collect::<Result<_>>()?);
    Ok(found.with_completeness((!has_every_root).then_some(Reason::DegenerateSupports(1))))
}

/// The log odds at which the better of two actions changes, if it differs between these two.
fn bisect(averages: &Averages, mut low: f64, mut high: f64) -> Option<f64> {
    let at_low = second_leads_at(averages, low);
    if at_low == second_leads_at(averages, high) {
        return None;
    }
    while high - low > 4.0 * f64::EPSILON * high.abs().max(1.0) {
        let middle = (low + high) / 2.0;
        if second_leads_at(averages, middle) == at_low {
            low = middle;
        } else {
            high = middle;
        }
    }
    Some(low)
}

fn second_leads_at(averages: &Averages, log_odds: f64) -> bool {
    averages.second_leads(&mix_at(log_odds).map(f64::ln))
}

/// The mix with these log odds on the second action.
fn mix_at(log_odds: f64) -> [f64; 2] {
    [
        1.0 / (1.0 + log_odds.exp()),
        1.0 / (1.0 + (-log_odds).exp()),
    ]
}
