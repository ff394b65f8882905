//! Whether formulas in some letters are a solution, and for which values of the letters.
//!
//! Each checker starts from conditions around one point, and adds what its proof needs. It gives nothing unless the
//! formulas are a solution at that point.

mod auction;
mod behaviour;
mod counted;
mod discounts;
mod round;
mod sampled;

pub use auction::check_sale;
pub use behaviour::check_behaviour;
pub use counted::check_counted;
pub use discounts::{Gains, check_discounts};
pub use round::{best_deviations, check_round};
pub use sampled::{Sample, check_samples};

use crate::Checked;
use selten_game::letters::whole;
use selten_math::local::{Conditions, Relation};
use selten_math::polynomial::Formula;

#[derive(Clone, Debug)]
pub struct Solution<T> {
    pub answer: T,
    /// By player, if it is a profile.
    pub payoffs: Vec<Formula>,
    /// It is a solution wherever these hold.
    pub conditions: Conditions,
}

pub type Verdict<T> = selten_math::Result<Option<Checked<Solution<T>>>>;

fn passed<T>(answer: T, payoffs: Vec<Formula>, conditions: Conditions) -> Verdict<T> {
    Ok(Some(Checked::new(Solution {
        answer,
        payoffs,
        conditions,
    })))
}

fn require_distribution(odds: &[Formula], conditions: &mut Conditions) -> bool {
    let total = odds.iter().fold(whole(0), |sum, own| sum + own);
    total == whole(1)
        && odds
            .iter()
            .all(|own| conditions.require(own, Relation::Nonnegative))
}
