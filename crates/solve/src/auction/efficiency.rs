//! The worth of what is sold, as a share of the most that it could be: each unit with one of those who value it most, or
//! unsold if they do not want it.
//!
//! With private values those are the highest signals. With a common value they need not be. Where algebra shows that they
//! are the highest or the lowest, one integral gives the most. Otherwise `shortfall` measures what the highest lose.

use super::Equilibrium;
use super::polynomials::Polynomials;
use super::ranked::Ranked;
use super::shortfall::shortfall;
use super::solution::is_ranked;
use selten_game::auction::{Auction, EfficientWinners};
use selten_math::numeric::Scalar;
use selten_math::{Control, Error, Rational, Real, Result};

impl Equilibrium {
    /// With an estimate of the error of its sampling.
    pub(super) fn efficiency(&self, control: &Control) -> Result<(Real, f64)> {
        let ranked = self.solution.ranked.with_control(control);
        let winners = match &ranked.common {
            Some(common) => common.efficient_winners(control)?,
            None => EfficientWinners::HighestSignals,
        };
        match self.exact_efficiency(winners, control) {
            Ok(Some(efficiency)) => return Ok((efficiency, 0.0)),
            Ok(None) | Err(Error::Limit(_)) => {}
            Err(error) => return Err(error),
        }

        // The most that there could be.
        let (most, error) = match (winners, &self.auction().value) {
            (EfficientWinners::LowestSignals, _) => (self.surplus_of_lowest(&ranked)?, 0.0),
            (EfficientWinners::Unknown, Some(value)) => {
                let (lost, error) = shortfall(&ranked, value)?;
                (
                    lost + self.ranked_surplus(&ranked, &everyone(&ranked))?,
                    error,
                )
            }
            _ => match self.surplus_without_reserve(&ranked)? {
                Some(most) => (most, 0.0),
                None => return Ok((Rational::ONE.into(), 0.0)),
            },
        };

        // What there is.
        let mut actual = 0.0;
        for kind in 0..self.auction().kinds.len() {
            let win = self.win(kind);
            actual += self.surplus(&ranked.of_kind(kind), &win.cutoff, &*win.inside)?;
        }
        if most > 0.0 {
            Ok(((actual / most).min(1.0).into(), error / most))
        } else {
            Ok((f64::from(actual >= 0.0).into(), 0.0))
        }
    }

    fn exact_efficiency(
        &self,
        winners: EfficientWinners,
        control: &Control,
    ) -> Result<Option<Real>> {
        let Some(polynomials) = &self.totals.polynomials else {
            return Ok(self.totals.efficiency.clone());
        };
        let reserve = &self.auction().terms.reserve;
        match winners {
            EfficientWinners::HighestSignals => polynomials.efficiency(reserve, control),
            EfficientWinners::LowestSignals => {
                let sale = complementary_sale(self.auction(), control)?;
                let others = Polynomials::new(&sale.auction, sale.common.as_deref(), control)?;
                polynomials.surplus_as_share(reserve, &others.worth_to_losers(), control)
            }
            EfficientWinners::Unknown => Ok(None),
        }
    }

    /// What the good is worth to everyone, less its worth to all but the lowest signals.
    fn surplus_of_lowest(&self, ranked: &Ranked) -> Result<f64> {
        let others = complementary_sale(self.auction(), &ranked.control)?;
        let everyone = everyone(ranked);
        let (_, top) = ranked.distribution().range();
        let to_all = self.solution.total(
            0,
            &everyone,
            &|signal| ranked.worth_on_winning(signal, top),
            &ranked.control,
        )?;
        Ok(to_all.end() - self.ranked_surplus(&others, &everyone)?)
    }

    /// If the highest signals that want the good get it. Nothing if that is just what happens in this equilibrium.
    fn surplus_without_reserve(&self, ranked: &Ranked) -> Result<Option<f64>> {
        let mut is_efficient = is_ranked(self.auction());
        let mut cutoffs = Vec::new();
        for kind in 0..self.auction().kinds.len() {
            let ideal = ranked.of_kind(kind).cutoff(&Rational::ZERO)?;
            let actual = &self.win(kind).cutoff;
            is_efficient &= ideal.as_ref().map(Real::to_f64) == actual.as_ref().map(Real::to_f64);
            cutoffs.push(ideal);
        }
        if is_efficient {
            return Ok(None);
        }

        let mut surplus = 0.0;
        for (kind, cutoff) in cutoffs.iter().enumerate() {
            surplus += self.ranked_surplus(&ranked.of_kind(kind), cutoff)?;
        }
        Ok(Some(surplus))
    }

    /// The worth of what the bidders of one kind win with this `chance`, from the cutoff up.
    fn surplus(&self, ranked: &Ranked, cutoff: &Option<Real>, chance: Scalar) -> Result<f64> {
        let total = self.solution.total(
            ranked.kind,
            cutoff,
            &|signal| Ok(chance(signal)? * ranked.worth_on_winning(signal, signal)?),
            &ranked.control,
        )?;
        Ok(total.end())
    }

    /// The same, if the highest signals win.
    fn ranked_surplus(&self, ranked: &Ranked, cutoff: &Option<Real>) -> Result<f64> {
        self.surplus(ranked, cutoff, &|signal| ranked.chance(signal))
    }
}

/// The cutoff that keeps nobody out.
fn everyone(ranked: &Ranked) -> Option<Real> {
    Some(ranked.distribution().low().clone().into())
}

/// The sale in which all win but the lowest signals, of which there is one for each unit of this sale.
fn complementary_sale(auction: &Auction, control: &Control) -> Result<Ranked> {
    let mut sale = auction.clone();
    sale.terms.units = auction.bidders() - auction.terms.units;
    Ranked::new(sale, control)
}
