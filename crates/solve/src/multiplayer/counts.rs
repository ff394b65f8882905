//! Equilibria of a game stored by counts: the pure ones by a scan of the tallies, and the symmetric ones as those of one mix
//! against itself. A symmetric equilibrium always exists (Nash, 1951), and the logit branch leads to one.

use rayon::prelude::*;

use super::one::{Search, inexact, lost, rounded, search};
use super::{Averages, PolynomialGame, all};
use crate::set::{EquilibriumSet, ProfileSet, Reason};
use selten_game::counts::{Anonymous, Counts, differences};
use selten_math::polynomial::{Monomial, Multivariate};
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
    let stable = |rank: usize| {
        let tally = everyone.tally(rank);
        let content = |action: usize| {
            let payoffs = game.against(game.others().rank_without(&tally, action));
            let beats = |other: usize| {
                payoffs[action] > payoffs[other] || (!strict && payoffs[action] == payoffs[other])
            };
            (0..payoffs.len()).all(|other| other == action || beats(other))
        };
        let running = !rank.is_multiple_of(1024) || !control.is_stopped();
        let holds = (0..tally.len()).all(|action| tally[action] == 0 || content(action));
        running.then_some(holds.then_some(tally))
    };
    let found: Vec<Vec<usize>> = (0..everyone.count())
        .into_par_iter()
        .with_min_len(4096)
        .map(stable)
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
    let found = match search(&averages, &|_| Ok(polynomials.clone()), control)? {
        Search::Proved(found) => found,
        Search::Unproved(guess) => approximately(game, &guess.ok_or_else(lost)?, control)?,
    };
    check_symmetric(game, found, control)
}

/// Passes each of the candidates, which have one mix for each class, through the checker.
pub fn certified(
    game: &dyn AnonymousGame,
    found: ProfileSet<RealProfile>,
    control: &Control,
) -> Result<EquilibriumSet<RealProfile>> {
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
    Ok(match point.nearby().iter().any(Rational::is_one) {
        true => RealProfile {
            probabilities: point.coordinates(control)?,
            payoffs: vec![payoff.into()],
            point,
        },
        false => RealProfile {
            probabilities: inexact(mix),
            payoffs: vec![payoff.to_f64().into()],
            point,
        },
    })
}

/// Each action's payoff against a common mix, unless that is too large. It is Newton's series in the counts of all
/// actions but the first, so payoffs that are simple in the counts give a low degree however many play.
pub fn polynomials(game: &Counts, control: &Control) -> Result<Option<PolynomialGame>> {
    let tallies = game.others();
    let actions = game.actions().len();
    let max_degree = MAX_DEGREE[usize::from(actions > 2)];
    let mut series: Vec<Vec<Rational>> = (0..actions)
        .map(|action| {
            (0..tallies.count())
                .map(|rank| game.against(rank)[action].clone())
                .collect()
        })
        .collect();
    for axis in 1..actions {
        for start in tallies
            .iter()
            .filter(|tally| tally[axis] == 0 && tally[0] > 0)
        {
            control.check()?;
            let mut tally = start.clone();
            let step = |count: usize| {
                tally[axis] = count;
                tallies.rank(&tally)
            };
            let line: Vec<usize> = (0..=start[0]).map(step).collect();
            for own in &mut series {
                let values = line
                    .iter()
                    .map(|&rank| std::mem::take(&mut own[rank]))
                    .collect();
                let Some(terms) = differences(values, max_degree, control)? else {
                    return Ok(None);
                };
                line.iter()
                    .zip(terms)
                    .for_each(|(&rank, term)| own[rank] = term);
            }
        }
    }
    let mut values = Vec::new();
    for own in series {
        let present: Vec<_> = own
            .into_iter()
            .enumerate()
            .filter(|term| !term.1.is_zero())
            .take(MAX_TERMS + 1)
            .collect();
        if present.len() > MAX_TERMS {
            return Ok(None);
        }
        let term = |(rank, difference): (usize, Rational)| {
            let tally = tallies.tally(rank);
            let monomial = (1..actions).fold(Monomial::default(), |product, k| {
                product.times(&Monomial::power(k, tally[k]))
            });
            (
                monomial,
                difference * Rational::from(game.population().arrangements(&tally)),
            )
        };
        values.push(Multivariate::new(present.into_iter().map(term).collect()));
    }
    Ok(values
        .iter()
        .all(|value| value.degree() <= max_degree)
        .then(|| PolynomialGame::new(vec![actions], vec![values])))
}

/// With two actions, the lead of one over the other has no more roots than it has changes of sign over the tallies.
fn by_bisection(game: &Counts, control: &Control) -> Result<ProfileSet<RealProfile>> {
    let lead = |rank: usize| game.against(rank)[1].cmp(&game.against(rank)[0]);
    let mut signs: Vec<_> = (0..game.others().count())
        .map(lead)
        .filter(|sign| sign.is_ne())
        .collect();
    signs.dedup();
    let mut mixes: Vec<f64> = Vec::new();
    mixes.extend(lead(0).is_le().then_some(0.0));
    mixes.extend(lead(game.others().count() - 1).is_ge().then_some(1.0));
    let mut mixes: Vec<[f64; 2]> = mixes
        .into_iter()
        .map(|second| [1.0 - second, second])
        .collect();
    let averages = Averages::new(game, control)?;
    // The variable is the logarithm of the odds, which resolves both ends.
    let mix = |odds: f64| [1.0 / (1.0 + odds.exp()), 1.0 / (1.0 + (-odds).exp())];
    let ahead = |odds: f64| averages.second_leads(&mix(odds).map(f64::ln));
    let count = SAMPLES * signs.len();
    let inner = (1..count).map(|step| {
        2.0 * (std::f64::consts::FRAC_PI_2 * step as f64 / count as f64)
            .tan()
            .ln()
    });
    let grid: Vec<f64> = [-700.0].into_iter().chain(inner).chain([700.0]).collect();
    let pure = mixes.len();
    for pair in grid.windows(2) {
        control.check()?;
        let mut low = pair[0];
        let mut high = pair[1];
        let at_low = ahead(pair[0]);
        if at_low != ahead(high) {
            while high - low > 4.0 * f64::EPSILON * high.abs().max(1.0) {
                let middle = (low + high) / 2.0;
                *(if ahead(middle) == at_low {
                    &mut low
                } else {
                    &mut high
                }) = middle;
            }
            mixes.push(mix(low));
        }
    }
    let has_every_root = mixes.len() - pure + 1 == signs.len();
    let corners = mixes.iter().map(|mix| approximately(game, mix, control));
    let found = ProfileSet::isolated(corners.collect::<Result<_>>()?);
    Ok(found.with_completeness((!has_every_root).then_some(Reason::DegenerateSupports(1))))
}
