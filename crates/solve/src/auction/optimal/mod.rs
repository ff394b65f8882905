//! The auction that earns most (Myerson, "Optimal auction design", 1981): its rule, and what each value wins and pays.

mod ironing;
mod recognition;

use std::sync::Arc;

use super::TOLERANCE;
use super::solution::Schedules;
use selten_game::auction::{Auction, Priority, Schedule, win_chance_by_lot};
use selten_math::numeric::{Accuracy, Curve};
use selten_math::{Control, Error, Result};
use selten_verify::Checked;
use selten_verify::auction::{Mechanism, check_priorities};

/// The priorities of an optimal auction, with exact reserves and pools where algebra finds them.
pub fn optimal_mechanism(auction: &Auction, control: &Control) -> Result<Checked<Mechanism>> {
    if !auction.is_independent_private() || auction.utility.is_some() {
        return Err(Error::Invalid(
            "the optimal auction is Myerson's, which is for independent private values and bidders who are neutral to risk".into(),
        ));
    }
    let mut by_kind = Vec::new();
    for kind in &auction.kinds {
        let priority = ironing::priority(&kind.distribution, control)?;
        by_kind.push(recognition::exact(&priority, control)?.unwrap_or(priority));
    }
    check_priorities(by_kind, control)
}

/// By kind of bidder.
pub(super) fn schedules(
    auction: &Auction,
    mechanism: &Mechanism,
    control: &Control,
) -> Result<Vec<Schedules>> {
    let shared = Arc::new((auction.clone(), mechanism.by_kind.clone()));
    let mut by_kind = Vec::new();
    for (own, priority) in mechanism.by_kind.iter().enumerate() {
        let distribution = &priority.distribution;
        let (_, high) = distribution.range();
        let reserve = priority.reserve.to_f64();
        let cutoff = (reserve < high).then(|| priority.reserve.clone());

        // The schedule outlives the query, and with it the query's deadline.
        let shared = shared.clone();
        let chance = move |value| chance(&shared.0, &shared.1, own, value, &Control::default());

        // A value keeps the integral of the chance to win, which jumps at the ends of a pool.
        let mut breaks = vec![reserve];
        for pool in &priority.pools {
            breaks.extend([&pool.low, &pool.high].map(|end| end.to_f64().max(reserve)));
        }
        breaks.push(high);
        let accuracy = Accuracy {
            tolerance: 10.0 * TOLERANCE * auction.scale(),
            control,
        };
        let rent = Curve::integral(&chance, &Ok, &breaks, accuracy)?;
        let error = 10.0 * rent.error();
        let win = Schedule::new(
            distribution,
            &cutoff,
            error / auction.scale(),
            chance.clone(),
        );
        let payment = Schedule::new(distribution, &cutoff, error, move |value| {
            let value = value.min(high);
            Ok(value * chance(value)? - rent.at(value))
        });
        by_kind.push(Schedules {
            bid: Schedule::truthful(distribution),
            win,
            payment,
        });
    }
    Ok(by_kind)
}

/// That a value of the kind `own` has one of the highest priorities.
fn chance(
    auction: &Auction,
    priorities: &[Priority],
    own: usize,
    value: f64,
    control: &Control,
) -> Result<f64> {
    let score = priorities[own].at(value)?;
    let mut rivals = Vec::with_capacity(priorities.len());
    for (kind, priority) in priorities.iter().enumerate() {
        let count = auction.rivals(own, kind);
        let level = match priority.pool_of(value) {
            _ if count == 0 => continue,
            _ if kind != own => priority.values_with(score)?,
            Some(pool) => [pool.low.to_f64(), pool.high.to_f64()],
            None => [value; 2],
        };
        let [lost, won] = level.map(|end| priority.distribution.ln_cdf(end));
        rivals.push((count, [lost?, won?]));
    }
    win_chance_by_lot(auction.terms.units, &rivals, control)
}
