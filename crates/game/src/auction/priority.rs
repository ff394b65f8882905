//! The rule of an optimal auction: the highest ironed virtual values win, unless they are negative, and a winner pays the
//! least value with which they would still have won (Myerson, "Optimal auction design", 1981).

use super::Distribution;
use selten_math::numeric::root;
use selten_math::{Real, Result};

/// No virtual value is taken to be lower than this many spreads of values.
const LOWEST: f64 = -1e9;

/// Values among which the seller draws lots, since their virtual values do not rise.
#[derive(Clone, Debug)]
pub struct Pool {
    pub low: Real,
    pub high: Real,
    /// The mean of their virtual values.
    pub level: f64,
}

/// The ironed virtual values of one kind of bidder.
#[derive(Clone, Debug)]
pub struct Priority {
    pub distribution: Distribution,
    /// In order.
    pub pools: Vec<Pool>,
    /// The least value that may win. If it is the top of the support, none does.
    pub reserve: Real,
}

impl Distribution {
    /// v − (1 − F(v))/f(v), which is the marginal revenue of a seller who posts the price v.
    pub fn virtual_value(&self, value: f64) -> Result<f64> {
        let survival = -self.ln_cdf(value)?.exp_m1();
        if survival <= 0.0 {
            return Ok(value);
        }
        let found = value - survival / self.density_inside(value)?.max(0.0);
        Ok(found.max(value + LOWEST * self.scale()))
    }
}

impl Priority {
    /// The pool that a value is in, if any.
    pub fn pool_of(&self, value: f64) -> Option<&Pool> {
        let mut pools = self.pools.iter();
        pools.find(|pool| (pool.low.to_f64()..=pool.high.to_f64()).contains(&value))
    }

    pub fn at(&self, value: f64) -> Result<f64> {
        match self.pool_of(value) {
            Some(pool) => Ok(pool.level),
            None => self.distribution.virtual_value(value),
        }
    }

    /// The least and the greatest value with this priority, or twice the one at which priorities pass it.
    pub fn values_with(&self, priority: f64) -> Result<[f64; 2]> {
        // The pools on either side bracket it.
        let (mut low, mut high) = self.distribution.range();
        for pool in &self.pools {
            if pool.level == priority {
                return Ok([pool.low.to_f64(), pool.high.to_f64()]);
            } else if pool.level < priority {
                low = pool.high.to_f64();
            } else {
                high = high.min(pool.low.to_f64());
            }
        }
        let value = if self.at(low)? >= priority {
            low
        } else if self.at(high)? <= priority {
            high
        } else {
            root(&|value| Ok(self.at(value)? - priority), low, high)?
        };
        Ok([value; 2])
    }
}
