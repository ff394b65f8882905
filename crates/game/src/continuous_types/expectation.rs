//! Expectations over the draws of some plays.

use super::{Draw, Play, Profile, Walk};
use crate::continuous::Continuous;
use selten_math::elementary::Point;
use selten_math::piecewise::{Piecewise, Regions};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Rational, Real, Result};

fn no_density() -> Error {
    Error::Limit("a density has no formula that can be integrated".into())
}

/// The sum of some plays' values, times their odds and densities, integrated over the random variables that are not
/// `kept`. The densities of the draws that are `given` are left out.
pub fn expectation<'p>(
    valued: impl IntoIterator<Item = (&'p Play, Formula)>,
    kept: &[usize],
    given: &[Draw],
    regions: &Regions,
) -> Result<Piecewise> {
    // Plays with the same hidden variables are integrated together.
    let mut groups: Vec<(Vec<usize>, Piecewise)> = Vec::new();
    for (play, value) in valued {
        if value.is_zero() {
            continue;
        }
        let mut integrand = Piecewise::on(play.region.clone(), value.checked_mul(&play.odds)?);
        for draw in play.draws.iter().filter(|own| !given.contains(own)) {
            let density = draw.law.density(&draw.value, regions)?;
            integrand = regions.product(&integrand, &density.ok_or_else(no_density)?)?;
        }
        let mut hidden = play.random.clone();
        hidden.retain(|own| !kept.contains(own));
        match groups.iter_mut().find(|group| group.0 == hidden) {
            Some((_, sum)) => sum.add(integrand),
            None => groups.push((hidden, integrand)),
        }
    }

    let mut sum = Piecewise::default();
    for (hidden, integrand) in groups {
        sum.add(regions.integral(integrand, &hidden)?);
    }
    Ok(sum.gathered())
}

/// By player. Nothing if a payoff is undefined with a positive probability.
pub fn expected_payoffs(
    game: &Continuous,
    profile: &Profile,
    control: &Control,
) -> Result<Option<Vec<Real>>> {
    let is_exact = profile.constants.iter().all(Real::is_exact);
    let profile = match is_exact {
        true => profile.simplified()?,
        false => profile.rounded()?,
    };
    let mut walk = Walk::new(game, control);
    walk.start = profile.around_constants();
    walk.is_strict = profile
        .constants
        .iter()
        .all(|own| own.as_rational().is_some())
        && is_exact;
    let plays = walk.plays(&|decision| walk.following(&profile, decision))?;

    let constants = Point {
        values: &|own| profile.constant_or_zero(own),
        control,
    };
    let mean = |value: &dyn Fn(&Play) -> Formula| {
        let valued = plays.iter().map(|play| (play, value(play)));
        expectation(valued, &[], &[], &walk.regions)?.at(&constants)
    };
    let lost = mean(&|play| Rational::from(usize::from(play.payoffs.is_none())).into())?;
    if lost.is_none_or(|own| own.to_f64() > 0.0) {
        return Ok(None);
    }

    let is_exact = is_exact && game.has_exact_laws();
    let mut payoffs = Vec::new();
    for player in 0..game.players.len() {
        let Some(payoff) = mean(&|play| play.payoff(player))? else {
            return Ok(None);
        };
        payoffs.push(if is_exact {
            payoff
        } else {
            payoff.to_f64().into()
        });
    }
    Ok(Some(payoffs))
}

impl Play {
    /// Zero if it has none.
    pub fn payoff(&self, player: usize) -> Formula {
        match &self.payoffs {
            Some(payoffs) => payoffs[player].clone(),
            None => Rational::ZERO.into(),
        }
    }
}
