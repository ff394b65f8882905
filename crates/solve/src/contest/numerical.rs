//! The same indifference in floats, for payoffs with logarithms, exponentials or kinks, or an irrational payoff.

use super::Winner;
use selten_game::auction::{Distribution, Function};
use selten_game::contest::Contest;
use selten_math::numeric::{maximum, root};
use selten_math::{Control, Error, Real, Result};

/// Into how many steps the grid cuts each stretch.
const STEPS: usize = 512;
/// How far up a stretch without a top the grid goes, as a share.
const HIGHEST_SHARE: f64 = 1.0 - 1e-9;

/// A candidate, if the ends of a support and a cdf between them are found.
pub(super) fn indifference(
    contest: &Contest,
    winner: Winner,
    control: &Control,
) -> Result<Option<Distribution>> {
    let [losing, winning] = winner.ranks(contest);
    let paid = |action: f64, lower: usize| {
        let part = contest.part_at(&action.into());
        let payoff = part.and_then(|part| part.payoffs[lower].as_ref());
        let payoff = payoff.map(|payoff| payoff.at_f64(&[action]));
        payoff.filter(|own| own.is_finite()).unwrap_or(f64::MIN)
    };

    // The grid runs from the best placed action to the worst placed.
    let mut grid = grid(contest);
    if winner == Winner::Highest {
        grid.reverse();
    }
    let by_loss = |&a: &usize, &b: &usize| paid(grid[a], losing).total_cmp(&paid(grid[b], losing));
    let best = (0..grid.len()).rev().max_by(by_loss).unwrap_or(0);
    let mut losing_end = grid[best];
    let [before, after] = [best.saturating_sub(1), (best + 1).min(grid.len() - 1)].map(|k| grid[k]);
    let (peak, height) = maximum(
        &|action| Ok(paid(action, losing)),
        before.min(after),
        before.max(after),
        1e-12 * (before - after).abs(),
    )?;
    let mut payoff = paid(losing_end, losing);
    if height > payoff + 4.0 * f64::EPSILON * payoff.abs() {
        losing_end = peak;
        payoff = height;
    }

    // The other end is the first action at which winning pays as much.
    let first = grid
        .iter()
        .position(|&action| paid(action, winning) >= payoff);
    let Some(first) = first.filter(|&first| first <= best && payoff > f64::MIN) else {
        return Ok(None);
    };
    let excess = |action: f64| Ok(paid(action, winning) - payoff);
    let winning_end = root(&excess, grid[first.saturating_sub(1)], grid[first])?;
    let ends = [losing_end.min(winning_end), losing_end.max(winning_end)];

    // The cdf goes on through the stretches that the support meets.
    let stretches = contest.stretches();
    let pieces =
        Vec::from_iter(stretches.map(|(stretch, part)| (stretch.low.to_f64(), part.expected())));
    let cdf = Function::new(move |action| match action[0] {
        action if action <= ends[0] => Ok(0.0),
        action if action >= ends[1] => Ok(1.0),
        action => {
            let above = pieces.partition_point(|(low, _)| *low <= action);
            let (_, expected) = &pieces[above.saturating_sub(1)];
            root(
                &|cdf| Ok(expected.at_f64(&[action, cdf]) - payoff),
                0.0,
                1.0,
            )
        }
    });
    match Distribution::from_cdf(cdf, &ends[0].into(), &ends[1].into(), control) {
        Err(Error::Invalid(_) | Error::Limit(_) | Error::Failed(_)) => Ok(None),
        distribution => distribution.map(Some),
    }
}

/// From the bottom up, with the ends of every stretch.
fn grid(contest: &Contest) -> Vec<f64> {
    let mut grid = Vec::new();
    for (stretch, _) in contest.stretches() {
        let low = stretch.low.to_f64();
        for step in 0..=STEPS {
            let share = step as f64 / STEPS as f64;
            grid.push(match stretch.high.as_ref().map(Real::to_f64) {
                Some(high) => low * (1.0 - share) + high * share,
                None => low + share / (1.0 - share.min(HIGHEST_SHARE)),
            });
        }
    }
    grid.dedup();
    grid
}
