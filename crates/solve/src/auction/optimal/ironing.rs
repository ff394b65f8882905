//! Irons virtual values, in floats.
//!
//! A posted price earns a revenue that is a function of the chance to sell, and its slope is the virtual value. The ironed
//! one is the slope of its concave hull (Bulow and Roberts, 1989). The hull is found on a grid, and each of its bridges is then
//! moved until it touches at both ends.

use selten_game::auction::{Distribution, Pool, Priority};
use selten_math::numeric::root;
use selten_math::{Control, Real, Result};

const STEPS: u32 = 1_024;
/// Prices that fewer bidders than this tell apart are one.
const LEAST_MASS: f64 = 1e-9;
/// A bridge that lies less than this share of the spread of values above the revenue is rounding.
const LEAST_HEIGHT: f64 = 1e-11;
const REFINEMENTS: usize = 8;

/// A price, and the chance to sell at it.
#[derive(Clone, Copy)]
struct Offer {
    price: f64,
    chance: f64,
}

impl Offer {
    fn new(distribution: &Distribution, price: f64) -> Result<Offer> {
        let chance = -distribution.ln_cdf(price)?.exp_m1();
        Ok(Offer { price, chance })
    }

    fn profit(self, cost: f64) -> f64 {
        (self.price - cost) * self.chance
    }

    /// The cost at which this and a higher price earn the same: the mean of the virtual values between them.
    fn cost_level_with(self, higher: Offer) -> f64 {
        self.price - (higher.price - self.price) * higher.chance / (self.chance - higher.chance)
    }
}

pub(super) fn priority(distribution: &Distribution, control: &Control) -> Result<Priority> {
    let offers = grid(distribution, control)?;

    // The hull keeps the offers between which the level cost rises.
    let mut hull: Vec<usize> = Vec::new();
    for (next, &offer) in offers.iter().enumerate() {
        while let [.., first, second] = hull[..]
            && offers[first].cost_level_with(offers[second])
                >= offers[second].cost_level_with(offer)
        {
            hull.pop();
        }
        hull.push(next);
    }

    // A bridge passes over some offers, or over a gap in the values.
    let mut pools = Vec::new();
    for ends in hull.windows(2) {
        control.check()?;
        let [low, high] = [offers[ends[0]], offers[ends[1]]];
        let cost = low.cost_level_with(high);
        let enough = low.profit(cost) - LEAST_HEIGHT * distribution.scale();
        if offers[ends[0]..ends[1]]
            .iter()
            .any(|offer| offer.profit(cost) < enough)
        {
            pools.push(pool(distribution, &offers, [ends[0], ends[1]])?);
        }
    }

    let mut priority = Priority {
        distribution: distribution.clone(),
        pools,
        reserve: Real::from(0.0),
    };
    priority.reserve = priority.values_with(0.0)?[0].into();
    Ok(priority)
}

/// Prices that are evenly spread and at even quantiles, in order. Of those that sell alike, the highest is kept.
fn grid(distribution: &Distribution, control: &Control) -> Result<Vec<Offer>> {
    let (low, high) = distribution.range();
    let mut prices = vec![high];
    for step in 0..STEPS {
        control.check()?;
        let share = f64::from(step) / f64::from(STEPS);
        prices.extend([
            low + share * (high - low),
            distribution.quantile(share.ln())?,
        ]);
    }
    prices.sort_by(|a, b| b.total_cmp(a));

    let mut offers: Vec<Offer> = Vec::new();
    for price in prices {
        let offer = Offer::new(distribution, price)?;
        if offers
            .last()
            .is_none_or(|higher| offer.chance - higher.chance > LEAST_MASS)
        {
            offers.push(offer);
        }
    }
    offers.reverse();
    Ok(offers)
}

/// From the places on the grid of the ends of its bridge.
fn pool(distribution: &Distribution, offers: &[Offer], places: [usize; 2]) -> Result<Pool> {
    let mut ends = places.map(|place| offers[place]);
    let mut cost = ends[0].cost_level_with(ends[1]);
    for _ in 0..REFINEMENTS {
        for (end, place) in ends.iter_mut().zip(places) {
            let low = place
                .checked_sub(1)
                .map_or(distribution.floor(), |k| offers[k].price);
            let high = offers[(place + 1).min(offers.len() - 1)].price;
            *end = best_offer(distribution, cost, [low, offers[place].price, high])?;
        }
        cost = ends[0].cost_level_with(ends[1]);
    }
    Ok(Pool {
        low: ends[0].price.into(),
        high: ends[1].price.into(),
        level: cost,
    })
}

/// The price that earns most from the first of three to the last. It is the middle one, unless a peak does as well.
fn best_offer(distribution: &Distribution, cost: f64, prices: [f64; 3]) -> Result<Offer> {
    let excess = |price| Ok(distribution.virtual_value(price)? - cost);
    let mut best = Offer::new(distribution, prices[1])?;
    let rounding = 1e-13 * (distribution.scale() + cost.abs());
    let mut found = Vec::new();
    for ends in prices.windows(2) {
        if excess(ends[0])? < 0.0 && excess(ends[1])? >= 0.0 {
            found.push(root(&excess, ends[0], ends[1])?);
        }
    }
    for price in found {
        let peak = Offer::new(distribution, price)?;
        if peak.profit(cost) > best.profit(cost) - rounding {
            best = peak;
        }
    }
    Ok(best)
}
