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
}

impl Format {
    pub const ALL: [Format; 3] = [Format::FirstPrice, Format::SecondPrice, Format::AllPay];

    pub fn name(self) -> &'static str {
        match self {
            Format::FirstPrice => "first_price",
            Format::SecondPrice => "second_price",
            Format::AllPay => "all_pay",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name().replace('_', "-"))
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
        if self.format == Format::AllPay && self.reserve.is_negative() {
            return Err(Error::Invalid(
                "the reserve of an all-pay auction cannot be negative".into(),
            ));
        }
        Ok(())
    }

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
        let (paid_on_winning, paid_on_losing) = match self.format {
            Format::FirstPrice => (bid.clone(), Rational::ZERO),
            Format::SecondPrice => {
                let highest_losing = accepted.get(self.units).copied();
                (
                    highest_losing.unwrap_or(&self.reserve).clone(),
                    Rational::ZERO,
                )
            }
            Format::AllPay => (bid.clone(), bid.clone()),
        };
        Award {
            chance: Rational::new(self.units.saturating_sub(above).min(tied), tied),
            paid_on_winning,
            paid_on_losing,
        }
    }
}
