//! A symmetric contest: each player picks a number from one interval, and is paid by that number and by its rank.
//!
//! It is a view of a continuous game, which has it only if every piece of its payoffs agrees. With two players, a payoff may
//! also depend on the rival's number, as in a war of attrition.

mod ranking;
mod reading;
mod roots;

use crate::auction::implicit_cdf::{CDF, VALUE};
use selten_math::algebraic::Stretch;
use selten_math::polynomial::{Formula, Quotient};
use selten_math::{Rational, Real};

/// The variables of a payoff: the player's own action, and with two players the rival's.
pub const OWN: usize = VALUE;
pub const RIVAL: usize = 2;

#[derive(Clone, Debug)]
pub struct Contest {
    pub players: usize,
    /// The name of the action.
    pub name: String,
    /// The action is this power of the number that the parts and the payoffs are written in.
    pub exponent: usize,
    /// From the bottom up, points and open stretches take turns.
    pub parts: Vec<Part>,
}

/// Some actions that the rules do not tell apart.
#[derive(Clone, Debug)]
pub struct Part {
    pub actions: Actions,
    /// By the number of rivals whose actions are lower, if none ties or is at a point of the parts.
    /// Nothing where that cannot be, or the payoff is undefined, which is only at a point.
    pub payoffs: Vec<Option<Formula>>,
    /// Every way in which a player may be paid, whatever the rivals do.
    pub standings: Vec<Standing>,
}

#[derive(Clone, Debug)]
pub enum Actions {
    Point(Rational),
    Stretch(Stretch),
}

/// How many rivals are known to be lower, equal and higher in a piece of the payoffs, and what the player gets there.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub lower: usize,
    pub tied: usize,
    pub higher: usize,
    /// Nothing if it is undefined, or depends on more than it may.
    pub payoff: Option<Formula>,
}

impl Contest {
    pub fn stretches(&self) -> impl Iterator<Item = (&Stretch, &Part)> {
        self.parts.iter().filter_map(|part| match &part.actions {
            Actions::Stretch(stretch) => Some((stretch, part)),
            Actions::Point(_) => None,
        })
    }

    /// The part that holds an action, if it lies in the interval.
    pub fn part_at(&self, action: &Real) -> Option<&Part> {
        self.parts.iter().find(|part| match &part.actions {
            Actions::Point(point) => action.compare(&point.clone().into()).is_eq(),
            Actions::Stretch(stretch) => stretch.contains(action),
        })
    }

    /// The interval, without its ends.
    pub fn interval(&self) -> Stretch {
        let stretches = Vec::from_iter(self.stretches().map(|(stretch, _)| stretch));
        Stretch {
            low: stretches[0].low.clone(),
            high: stretches[stretches.len() - 1].high.clone(),
        }
    }

    /// Whether a payoff depends on the rival's action, and not only on the rank.
    pub fn pays_by_rival(&self) -> bool {
        let mut payoffs = self.parts.iter().flat_map(|part| &part.payoffs).flatten();
        payoffs.any(|payoff| payoff.variables().contains(&RIVAL))
    }
}

impl Part {
    /// What an action pays if so many rivals are lower, as a function of it alone.
    pub fn payoff(&self, lower: usize) -> Option<Quotient> {
        self.payoffs[lower].as_ref()?.as_quotient(OWN)
    }

    /// What an action pays if each rival is lower with the chance that is the variable `CDF`. A payoff that is missing counts as 0.
    pub fn expected(&self) -> Formula {
        let lower = Formula::variable(CDF);
        let higher = Formula::from(Rational::ONE) - &lower;
        let rivals = self.payoffs.len() - 1;

        // The number of lower rivals is binomial, and the sum is taken as by Horner's rule.
        let mut sum = Formula::from(Rational::ZERO);
        let mut weight = Formula::from(Rational::ONE);
        for (count, payoff) in self.payoffs.iter().enumerate() {
            sum *= &higher;
            if let Some(payoff) = payoff {
                sum += &(&weight * payoff);
            }
            weight = weight * &lower * Formula::from(Rational::new(rivals - count, count + 1));
        }
        sum
    }
}
