//! The terms of a sale: who wins and who pays, given the bids.

use std::fmt;

use selten_math::{Error, Rational, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Winners pay their own bids.
    FirstPrice,
    /// Winners pay the highest losing bid, or the reserve if that is more.
    SecondPrice,
    /// Everyone pays their own bid.
    AllPay,
    /// Winners pay the second highest losing bid, or the reserve if there is none.
    ThirdPrice,
    /// Losers pay their own bids, and winners what they would at the second price.
    Attrition,
    /// Bids are reports of values, and the highest [`Priority`](super::Priority) wins (Myerson, 1981).
    Optimal,
}

impl Format {
    /// As users write them. Until a Dutch auction ends nobody learns anything, so it is one at the first price.
    pub const NAMES: [(&'static str, Format); 7] = [
        ("first_price", Format::FirstPrice),
        ("second_price", Format::SecondPrice),
        ("third_price", Format::ThirdPrice),
        ("dutch", Format::FirstPrice),
        ("all_pay", Format::AllPay),
        ("attrition", Format::Attrition),
        ("optimal", Format::Optimal),
    ];

    pub fn losers_pay(self) -> bool {
        matches!(self, Format::AllPay | Format::Attrition)
    }

    /// Whether a bid of any height may be worth making, so that bids may rise without bound toward the top value.
    pub fn may_be_unbounded(self) -> bool {
        matches!(self, Format::ThirdPrice | Format::Attrition)
    }

    /// The share of their own bid that a bidder expects to pay, who wins with the first chance and loses with the second.
    pub fn share_of_own_bid<T: Default + std::ops::Add<Output = T>>(self, win: T, lose: T) -> T {
        match self {
            Format::FirstPrice => win,
            Format::AllPay => win + lose,
            Format::Attrition => lose,
            Format::SecondPrice | Format::ThirdPrice | Format::Optimal => T::default(),
        }
    }

    /// How many places below the last winning bid is the one that winners pay, if they do not pay their own.
    pub fn price_setter(self) -> Option<usize> {
        match self {
            Format::SecondPrice | Format::Attrition => Some(1),
            Format::ThirdPrice => Some(2),
            Format::FirstPrice | Format::AllPay | Format::Optimal => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Format::FirstPrice => "first-price",
            Format::SecondPrice => "second-price",
            Format::AllPay => "all-pay",
            Format::ThirdPrice => "third-price",
            Format::Attrition => "war of attrition",
            Format::Optimal => "optimal",
        })
    }
}

/// The highest bids win one unit each. A bid below the reserve is not accepted: it neither wins nor pays.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub format: Format,
    pub reserve: Rational,
    pub units: usize,
}

/// What one bidder comes away with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Award {
    /// Of winning a unit; ties are split evenly.
    pub chance: Rational,
    pub paid_on_winning: Rational,
    pub paid_on_losing: Rational,
}

impl Terms {
    pub fn validate(&self) -> Result<()> {
        if self.units == 0 {
            return Err(Error::Invalid(
                "an auction needs at least one unit to sell".into(),
            ));
        }
        if self.format.losers_pay() && self.reserve.is_negative() {
            return Err(Error::Invalid(
                "the reserve of an all-pay auction or a war of attrition cannot be negative".into(),
            ));
        }
        Ok(())
    }

    /// In any format but the optimal one, whose rules depend on the distributions.
    pub fn awards(&self, bids: &[Rational]) -> Vec<Award> {
        let mut accepted: Vec<_> = bids.iter().filter(|&bid| *bid >= self.reserve).collect();
        accepted.sort_by(|a, b| b.cmp(a));
        bids.iter().map(|bid| self.award(bid, &accepted)).collect()
    }

    /// `accepted` are the bids that meet the reserve, highest first.
    fn award(&self, bid: &Rational, accepted: &[&Rational]) -> Award {
        if *bid < self.reserve {
            return Award::default();
        }
        let above = accepted.partition_point(|&other| other > bid);
        let tied = accepted.partition_point(|&other| other >= bid) - above;
        let price = match self.format.price_setter() {
            Some(places) => accepted.get((self.units - 1).saturating_add(places)),
            None => Some(&bid),
        };
        let paid_on_winning = price.copied().unwrap_or(&self.reserve).clone();
        let paid_on_losing = self.format.share_of_own_bid(Rational::ZERO, bid.clone());
        Award {
            chance: Rational::new(self.units.saturating_sub(above).min(tied), tied),
            paid_on_winning,
            paid_on_losing,
        }
    }
}
