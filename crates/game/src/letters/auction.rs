//! An auction of one good among equal bidders, whose values have the cdf t^k in their position t from 0 to 1.

use super::{Powers, whole};
use crate::auction::Format;
use selten_math::polynomial::Formula;

#[derive(Clone, Debug)]
pub struct LetteredAuction {
    pub format: Format,
    pub bidders: Formula,
    pub low: Formula,
    pub high: Formula,
    /// The k of the cdf.
    pub shape: Formula,
    pub reserve: Formula,
    /// The utility of a gain is this power of it.
    pub elasticity: Formula,
}

/// The position s of the lowest value that takes part, as a power.
#[derive(Clone, Debug)]
pub struct Threshold {
    pub base: Formula,
    pub exponent: Formula,
}

/// A symmetric equilibrium. The functions of t are those of a bidder who takes part.
#[derive(Clone, Debug)]
pub struct Sale {
    /// Nothing if every value takes part.
    pub threshold: Option<Threshold>,
    /// Nothing in a war of attrition, where it is no sum of powers.
    pub bid: Option<Powers>,
    pub win: Powers,
    pub payment: Powers,
    pub revenue: Powers,
    pub efficiency: Powers,
}

impl LetteredAuction {
    pub fn width(&self) -> Formula {
        &self.high - &self.low
    }

    /// Whether the bids are those of bidders who are neutral to risk.
    pub fn is_neutral(&self) -> bool {
        self.elasticity == whole(1) || self.format == Format::SecondPrice
    }

    /// At the position t.
    pub fn value(&self) -> Powers {
        Powers::constant(self.low.clone()).plus(&Powers::term(self.width(), whole(1)))
    }

    pub fn cdf(&self) -> Powers {
        Powers::term(whole(1), self.shape.clone())
    }

    /// The chance that all the other bidders' positions are below t.
    pub fn highest_rival(&self) -> Powers {
        Powers::term(whole(1), &self.shape * (&self.bidders - whole(1)))
    }

    /// The sum over the bidders of the mean of a function of t, which counts as 0 below s.
    pub fn total(&self, function: &Powers) -> Powers {
        let weighted = function.times(&self.cdf().derivative());
        let bidders = Powers::constant(self.bidders.clone());
        weighted.integral().at_top().times(&bidders)
    }
}
