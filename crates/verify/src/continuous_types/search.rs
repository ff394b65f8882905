//! Gains in floats, at some information sets of one decision. A gain that is found refutes; none proves nothing.

use super::Deviation;
use selten_game::continuous_types::{Aim, Effort, Estimate, Quadrature, Situation};
use selten_math::numeric::maximum;
use selten_math::{Real, Result};

/// How many sets are tried with finite actions. With an interval it is a third as many, and with several hidden draws half
/// of that.
const SETS: usize = 36;
/// The steps of the grid over an interval, and the number of ever nearer points on either side of the current action.
const STEPS: usize = 10;
const NEARER: i32 = 5;
/// The slope is measured over this share of the way to the nearer end.
const NUDGE: f64 = 0.02;
/// A gain counts if it is above this share of the payoffs' size, beside its error.
const NOISE: f64 = 1e-7;
/// Payoffs that are this near, for their size, are a tie.
const TIE: f64 = 1e-11;
/// How often the distance between two sets is halved, to find where the action changes.
const HALVINGS: usize = 36;

/// The greatest gain above `slack` that is found; with several hidden draws, the first.
pub(super) fn deviation(
    quadrature: &Quadrature,
    decision: usize,
    freed: &[usize],
    slack: f64,
) -> Result<Option<Deviation>> {
    // The middle types come first, since their gains say most.
    let mut situations = situations(quadrature, decision, freed)?;
    let middle = situations.len() / 2;
    situations.rotate_left(middle);

    let mut best: Option<Deviation> = None;
    for situation in situations {
        if best.is_some() && quadrature.hidden_draws(&situation) > 1 {
            break;
        }
        for action in candidates(quadrature, &situation)? {
            let Some(gain) = quadrature.interim(&situation, Aim::Gain(action), Effort::FAIR)?
            else {
                continue;
            };
            let counts = gain.value > slack + 2.0 * gain.error + NOISE * gain.size;
            if counts
                && best
                    .as_ref()
                    .is_none_or(|best| gain.value > best.gain.to_f64())
            {
                best = Some(Deviation {
                    decision,
                    after: situation.seen.iter().copied().map(Real::from).collect(),
                    action: action.into(),
                    gain: gain.value.into(),
                    is_limit: false,
                    is_off_path: false,
                });
            }
        }
    }
    Ok(best)
}

/// Some sets, and those on either side of each cutoff between them, where a small mistake shows.
fn situations(quadrature: &Quadrature, decision: usize, freed: &[usize]) -> Result<Vec<Situation>> {
    let Some(first) = quadrature.situations(decision, freed, 1)?.pop() else {
        return Ok(Vec::new());
    };
    let is_finite = quadrature.game.decisions[decision].actions().is_some();
    let mut count = if is_finite { SETS } else { SETS / 3 };
    if quadrature.hidden_draws(&first) > 1 {
        count /= 2;
    }
    let mut situations = quadrature.situations(decision, freed, count)?;
    if is_finite && first.seen.len() == 1 {
        let first_action = |own: &Situation| Ok(quadrature.moves(own)?[0].0);
        for pair in situations.clone().windows(2) {
            if first_action(&pair[0])? != first_action(&pair[1])? {
                situations.extend(change(&pair[0], &pair[1], &first_action)?);
            }
        }
    }
    Ok(situations)
}

/// Between two sets at which one number is seen, two that lie close together. The first is the last that was met with
/// the action of `low`.
pub(super) fn change(
    low: &Situation,
    high: &Situation,
    action: &dyn Fn(&Situation) -> Result<f64>,
) -> Result<[Situation; 2]> {
    let first = action(low)?;
    let mut ends = [low.clone(), high.clone()];
    for _ in 0..HALVINGS {
        let middle = low.at(ends[0].seen[0].midpoint(ends[1].seen[0]));
        let side = usize::from(action(&middle)? != first);
        ends[side] = middle;
    }
    Ok(ends)
}

/// The actions whose gains are worth a closer look.
fn candidates(quadrature: &Quadrature, situation: &Situation) -> Result<Vec<f64>> {
    let Some(actions) = quadrature.game.decisions[situation.decision].actions() else {
        let payoff =
            |action: f64| quadrature.interim(situation, Aim::Action(action), Effort::GLANCE);
        let mut candidates = Vec::from_iter(best_action(quadrature, situation, &payoff)?);
        if quadrature.hidden_draws(situation) > 1 {
            candidates.extend(vertex(quadrature, situation)?);
        }
        return Ok(candidates);
    };
    let current = quadrature.moves(situation)?;
    let all = (0..actions.len()).map(|action| action as f64);
    Ok(all.filter(|&action| current != [(action, 1.0)]).collect())
}

/// The top of the parabola through the gains on either side of the current action, which a small sample is too coarse for.
fn vertex(quadrature: &Quadrature, situation: &Situation) -> Result<Option<f64>> {
    let current = quadrature.moves(situation)?[0].0;
    let (low, high) = quadrature.ends(situation).unwrap_or_default();
    let step = NUDGE
        * (current - low)
            .min(high - current)
            .min(current.abs().max(1.0));
    let gain = |action: f64| quadrature.interim(situation, Aim::Gain(action), Effort::ROUGH);
    let Some((below, above)) = gain(current - step)?.zip(gain(current + step)?) else {
        return Ok(None);
    };
    let bend = -(below.value + above.value);
    let steps = (above.value - below.value) / (2.0 * bend.max(f64::MIN_POSITIVE));
    Ok(Some(current + step * steps.clamp(-1.0, 1.0)))
}

/// Of those that tie, the first or the lowest. Nothing if no action has a payoff there.
pub(super) fn best_action(
    quadrature: &Quadrature,
    situation: &Situation,
    payoff: &dyn Fn(f64) -> Result<Option<Estimate>>,
) -> Result<Option<f64>> {
    let grid = grid(quadrature, situation)?;
    let mut best: Option<(usize, f64)> = None;
    for (place, &action) in grid.iter().enumerate() {
        if let Some(paid) = payoff(action)?
            && best.is_none_or(|best| paid.value > best.1)
        {
            best = Some((place, paid.value + TIE * paid.size));
        }
    }
    let Some((place, to_beat)) = best else {
        return Ok(None);
    };
    if quadrature.ends(situation).is_none() {
        return Ok(Some(grid[place]));
    }

    // The best of the grid is refined between its neighbours.
    let low = grid[place.saturating_sub(1)];
    let high = grid[(place + 1).min(grid.len() - 1)];
    let height = |action: f64| Ok(payoff(action)?.map_or(f64::MIN / 4.0, |own| own.value));
    let (action, paid) = maximum(&height, low, high, 1e-7 * (high - low))?;
    Ok(Some(if paid > to_beat { action } else { grid[place] }))
}

/// In order. Those of an interval are spread over it, and crowd around the current action.
fn grid(quadrature: &Quadrature, situation: &Situation) -> Result<Vec<f64>> {
    let Some((low, high)) = quadrature.ends(situation) else {
        let actions = quadrature.game.decisions[situation.decision].actions();
        return Ok((0..actions.map_or(0, <[_]>::len))
            .map(|own| own as f64)
            .collect());
    };
    let current = quadrature.moves(situation)?[0].0;
    let sizes = situation
        .seen
        .iter()
        .chain([&current, &low])
        .map(|own| own.abs());
    let width = (high - low).min(4.0 * sizes.fold(0.25, f64::max));
    let span = if high.is_finite() { high - low } else { width };

    let mut grid = Vec::from_iter((0..=STEPS).map(|step| low + span * step as f64 / STEPS as f64));
    for power in 1..=NEARER {
        let step = span * 0.2f64.powi(power);
        grid.extend([current - step, current + step]);
        grid.extend(high.is_infinite().then(|| low + span * 4f64.powi(power)));
    }
    grid.push(current);
    grid.retain(|own| (low..=high).contains(own));
    grid.sort_by(f64::total_cmp);
    grid.dedup();
    Ok(grid)
}
