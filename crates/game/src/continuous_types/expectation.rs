//! Expectations over the draws of some plays.

use super::gaussian::{Integrand, conditioned};
use super::moments::{Moments, by_moments};
use super::{Draw, Play};
use selten_math::piecewise::{Piecewise, Regions};
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Result};

fn no_density() -> Error {
    Error::Limit("a density has no formula that can be integrated".into())
}

/// The sum of some plays' values, times their odds and densities, integrated over the random variables that are not
/// `kept`. The densities of the draws that are `given` are left out: see [`common_draws`].
pub fn expectation<'p>(
    valued: impl IntoIterator<Item = (&'p Play, Formula)>,
    kept: &[usize],
    given: &[Draw],
    regions: &Regions,
) -> Result<Piecewise> {
    let mut sum = Piecewise::default();
    for (hidden, integrand) in integrands(valued, kept, given, regions)? {
        sum.add(regions.integral(integrand, &hidden)?);
    }
    Ok(sum.gathered())
}

/// The draws that all the plays have, and that involve nothing hidden, so that their densities are a common factor. A
/// normal draw around a hidden one counts with its marginal distribution.
pub fn common_draws(plays: &[Play], kept: &[usize]) -> Result<Vec<Draw>> {
    let mut common: Option<Vec<Draw>> = None;
    for play in plays {
        let hidden = play.hidden(kept);
        let mut draws = conditioned(&play.draws, &hidden)?;
        draws.retain(|draw| !hidden.iter().any(|&own| draw.depends_on(own)));
        draws.retain(|draw| common.as_ref().is_none_or(|common| common.contains(draw)));
        common = Some(draws);
    }
    Ok(common.unwrap_or_default())
}

/// What an [`expectation`] integrates, by the variables over which it does.
pub(super) fn integrands<'p>(
    valued: impl IntoIterator<Item = (&'p Play, Formula)>,
    kept: &[usize],
    given: &[Draw],
    regions: &Regions,
) -> Result<Vec<(Vec<usize>, Piecewise)>> {
    // The first group is integrated already.
    let mut groups = vec![(Vec::new(), Piecewise::default())];
    let mut moments = Moments::default();
    for (play, value) in valued.into_iter().filter(|own| !own.1.is_zero()) {
        let mut moment = |draw: &Draw, power| moments.get(draw, power, regions);
        if let Some(piece) = by_moments(play, &value, kept, given, &mut moment)? {
            groups[0].1.push(piece.region, piece.value);
            continue;
        }

        let hidden = play.hidden(kept);
        let mut draws = conditioned(&play.draws, &hidden)?;
        draws.retain(|own| !given.contains(own));
        let mut integrand = Integrand {
            region: play.region.clone(),
            value: value.checked_mul(&play.odds)?,
            draws,
            hidden,
        };
        integrand.take_normal_means()?;

        let mut product = Piecewise::on(integrand.region, integrand.value);
        for draw in &integrand.draws {
            let density = draw.law.density(&draw.value, regions)?;
            product = regions.product(&product, &density.ok_or_else(no_density)?)?;
        }
        match groups.iter_mut().find(|group| group.0 == integrand.hidden) {
            Some((_, sum)) => sum.add(product),
            None => groups.push((integrand.hidden, product)),
        }
    }
    Ok(groups)
}

impl Draw {
    pub(super) fn depends_on(&self, variable: usize) -> bool {
        let mut formulas = self.law.parameters().into_iter().chain([&self.value]);
        formulas.any(|own| own.depends_on(variable))
    }
}

impl Play {
    fn hidden(&self, kept: &[usize]) -> Vec<usize> {
        let mut hidden = self.random.clone();
        hidden.retain(|own| !kept.contains(own));
        hidden
    }

    /// Zero if it has none.
    pub fn payoff(&self, player: usize) -> Formula {
        match &self.payoffs {
            Some(payoffs) => payoffs[player].clone(),
            None => Rational::ZERO.into(),
        }
    }
}
