//! The check that an auction's priorities are the ironed virtual values, and so that it earns most.
//!
//! They are just if each value outside a pool is the best price to post to that bidder, for a seller whose cost is its priority (Bulow and
//! Roberts, "The simple economics of optimal auctions", 1989).

use std::cmp::Ordering;

use super::proof::is_rising;
use crate::Checked;
use selten_game::auction::{Priority, Segment, short};
use selten_math::algebraic::Stretch;
use selten_math::elementary::Point;
use selten_math::polynomial::{Formula, Polynomial};
use selten_math::{Control, Error, Rational, Real, Result};

const PRICES: u32 = 150;
/// The most that another price may earn more, as a share of the spread of values.
const ACCEPTED: f64 = 1e-7;

/// An optimal auction.
#[derive(Clone, Debug)]
pub struct Mechanism {
    pub by_kind: Vec<Priority>,
    /// If not, only prices on a grid were tried.
    pub is_proved: bool,
}

/// Priorities whose numbers are all exact are proved if algebra can do that.
pub fn check_priorities(by_kind: Vec<Priority>, control: &Control) -> Result<Checked<Mechanism>> {
    let mut is_proved = true;
    for priority in &by_kind {
        require_best_prices(priority, control)?;
        is_proved = is_proved && is_ironed(priority, control)?;
    }
    Ok(Checked::new(Mechanism { by_kind, is_proved }))
}

fn require_best_prices(priority: &Priority, control: &Control) -> Result<()> {
    // Prices that are evenly spread, and those at even quantiles; each with the chance to sell at it.
    let distribution = &priority.distribution;
    let (low, high) = distribution.range();
    let reserve = priority.reserve.to_f64();
    let mut offers = Vec::new();
    for step in 0..=PRICES {
        let share = f64::from(step) / f64::from(PRICES);
        for price in [
            low + share * (high - low),
            distribution.quantile(share.ln())?,
        ] {
            offers.push((price, -distribution.ln_cdf(price)?.exp_m1()));
        }
    }

    // The reserve is the best price at no cost. Of a pool, only the two ends are best at its level.
    let mut claims = vec![(reserve, 0.0)];
    for pool in &priority.pools {
        claims.extend([&pool.low, &pool.high].map(|end| (end.to_f64(), pool.level)));
    }
    for &(price, _) in &offers {
        if price > reserve && priority.pool_of(price).is_none() {
            claims.push((price, priority.at(price)?));
        }
    }
    for (price, cost) in claims.into_iter().filter(|claim| claim.1 >= 0.0) {
        control.check()?;
        let chance = -distribution.ln_cdf(price)?.exp_m1();
        let enough = (price - cost) * chance + ACCEPTED * distribution.scale();
        if offers
            .iter()
            .any(|other| (other.0 - cost) * other.1 > enough)
        {
            let price = short(price);
            return Err(Error::Failed(format!(
                "the virtual values of {distribution} could not be ironed near {price}"
            )));
        }
    }
    Ok(())
}

/// By algebra, from the reserve up.
fn is_ironed(priority: &Priority, control: &Control) -> Result<bool> {
    let reserve = &priority.reserve;
    let Some(segments) = priority.distribution.segments() else {
        return Ok(false);
    };
    let demand = Demand {
        segments: &segments,
        control,
    };
    if !demand.is_best_price(reserve, None)? {
        return Ok(false);
    }

    // Both ends of a pool are best prices at one cost, and virtual values rise from one pool to the next.
    let mut from = reserve.clone();
    for pool in &priority.pools {
        if pool.high.compare(reserve).is_le() {
            continue;
        }
        if pool.low.compare(&from).is_lt()
            || !demand.is_best_price(&pool.low, Some(&pool.high))?
            || !demand.is_regular(&from, &pool.low)?
        {
            return Ok(false);
        }
        from = pool.high.clone();
    }
    let top = segments[segments.len() - 1].high.clone();
    demand.is_regular(&from, &top.into())
}

/// The chance to sell at each price.
struct Demand<'a> {
    segments: &'a [Segment],
    control: &'a Control,
}

impl Demand<'_> {
    /// On a segment, at the price that is this variable.
    fn chance(segment: &Segment, variable: usize) -> Formula {
        Formula::from_quotient(&(Polynomial::one() - &segment.cdf).into(), variable)
    }

    fn chance_at(&self, price: &Real, variable: usize) -> Formula {
        let below = |own: &Segment| price.compare(&own.high.clone().into()).is_gt();
        let place = self.segments.partition_point(below);
        Demand::chance(&self.segments[place.min(self.segments.len() - 1)], variable)
    }

    /// Whether no price earns more: at the cost at which a `rival` price earns the same, or without one at no cost.
    fn is_best_price(&self, price: &Real, rival: Option<&Real>) -> Result<bool> {
        let other = rival.unwrap_or(price);
        if !price.is_exact() || !other.is_exact() {
            return Ok(false);
        }
        let [tried, own, theirs] = [0, 1, 2].map(Formula::variable);
        let chance = self.chance_at(price, 1);
        let mut cost = Formula::from(Rational::ZERO);
        if let Some(rival) = rival {
            let fewer = self.chance_at(rival, 2);
            cost = (&own * &chance - theirs * &fewer).checked_div(&(&chance - fewer))?;
        }
        let profit = (own - &cost) * chance;

        // The excess of another price keeps its sign between its roots.
        for segment in self.segments {
            let excess = (&tried - &cost) * Demand::chance(segment, 0) - &profit;
            let numbers = |at: Real| move |k: usize| [&at, price, other][k].clone();
            let anywhere = numbers(Rational::ZERO.into());
            let point = Point {
                values: &anywhere,
                control: self.control,
            };
            if excess.is_zero() {
                continue;
            }
            let Some(roots) = point.roots(excess.numerator(), 0)? else {
                return Ok(false);
            };
            for part in segment.stretch().cut_at(&roots) {
                let Some(inside) = part.inner_point() else {
                    continue;
                };
                let values = &numbers(inside.into());
                let sign = Point { values, ..point }.sign(&excess)?;
                if sign.is_none_or(Ordering::is_gt) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether the virtual value rises between two values, and does not jump down.
    fn is_regular(&self, low: &Real, high: &Real) -> Result<bool> {
        let mut before = None;
        for segment in self.segments {
            let [start, end] = [&segment.low, &segment.high].map(|own| Real::from(own.clone()));
            let start = std::cmp::max_by(start, low.clone(), Real::compare);
            let end = std::cmp::min_by(end, high.clone(), Real::compare);
            if start.compare(&end).is_ge() {
                continue;
            }
            let Some(function) = segment.virtual_value() else {
                return Ok(false);
            };
            let stretch = Stretch {
                low: start,
                high: Some(end),
            };
            let drops = before.is_some_and(|left| function.at(&segment.low) < Some(left));
            if drops || !is_rising(&function, &stretch, self.control)? {
                return Ok(false);
            }
            before = function.at(&segment.high);
        }
        Ok(true)
    }
}
