//! What a profile pays each player: in closed form, or else between proved bounds, or else as an estimate.

use super::expectation::integrands;
use super::{Effort, Play, Profile, Quadrature, Walk, sealed_bid};
use crate::continuous::Continuous;
use selten_math::elementary::Point;
use selten_math::piecewise::{Piecewise, Regions};
use selten_math::polynomial::Formula;
use selten_math::systems::{Interval, unless_too_hard};
use selten_math::{Control, Error, Rational, Real, Result};

/// Bounds that are further apart than this share of the payoffs give way to an estimate.
const MAX_PROVED_ERROR: f64 = 1e-5;
/// An estimate whose error is above this share of the payoffs' size is none.
const MAX_ESTIMATED_ERROR: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct Expected {
    /// By player.
    pub payoffs: Vec<Real>,
    /// How far any of them may be off. It is 0 if they are exact.
    pub error: f64,
    /// If not, the error is an estimate.
    pub is_proved: bool,
}

/// By player. Nothing if a payoff is undefined with a positive probability.
pub fn expected_payoffs(
    game: &Continuous,
    profile: &Profile,
    control: &Control,
) -> Result<Option<Vec<Real>>> {
    Ok(Expected::new(game, profile, Effort::FINE, control)?.map(|own| own.payoffs))
}

impl Expected {
    /// Nothing if a payoff is undefined with a positive probability. The effort is that of an estimate.
    pub fn new(
        game: &Continuous,
        profile: &Profile,
        effort: Effort,
        control: &Control,
    ) -> Result<Option<Expected>> {
        let is_exact = profile.constants.iter().all(Real::is_exact);
        let is_rational = profile
            .constants
            .iter()
            .all(|own| own.as_rational().is_some());
        let mut found = None;
        if is_exact {
            let exact = Expected::by_formulas(game, &profile.simplified()?, is_rational, control);
            found = unless_too_hard(exact)?;
        }
        let is_rounded = found.is_none() || !game.has_exact_laws();
        if found.is_none() && !is_rational {
            // Rounding may take a strategy just out of its interval, which only floats forgive.
            Quadrature {
                game,
                profile,
                control,
            }
            .payoffs(Effort::GLANCE)?;
            found = unless_too_hard(Expected::by_formulas(
                game,
                &profile.rounded()?,
                false,
                control,
            ))?;
        }
        match found {
            Some(found) if is_rounded => Ok(found.map(Expected::rounded)),
            Some(found) => Ok(found),
            None => Expected::estimated(game, profile, effort, control),
        }
    }

    fn estimated(
        game: &Continuous,
        profile: &Profile,
        effort: Effort,
        control: &Control,
    ) -> Result<Option<Expected>> {
        let quadrature = Quadrature {
            game,
            profile,
            control,
        };
        let Some(estimates) = quadrature.payoffs(effort)? else {
            return Ok(None);
        };
        if !estimates
            .iter()
            .all(|own| own.error <= MAX_ESTIMATED_ERROR * own.size)
        {
            return Err(Error::Failed(
                "the expected payoffs do not settle, and may have no finite value".into(),
            ));
        }
        Ok(Some(Expected {
            payoffs: estimates.iter().map(|own| own.value.into()).collect(),
            error: estimates.iter().map(|own| own.error).fold(0.0, f64::max),
            is_proved: false,
        }))
    }

    fn by_formulas(
        game: &Continuous,
        profile: &Profile,
        is_strict: bool,
        control: &Control,
    ) -> Result<Option<Expected>> {
        if let Some(found) = sealed_bid::expected(game, profile, control)? {
            return Ok(Some(found));
        }
        let mut walk = Walk::new(game, control);
        walk.start = profile.around_constants();
        walk.is_strict = is_strict;
        let plays = walk.plays(&|decision| walk.following(profile, decision))?;

        let constants = Point {
            values: &|own| profile.constant_or_zero(own),
            control,
        };
        let mean_of = |value: &dyn Fn(&Play) -> Formula| {
            let valued = plays.iter().map(|play| (play, value(play)));
            mean(
                integrands(valued, &[], &[], &walk.regions)?,
                &walk.regions,
                &constants,
            )
        };
        let lost = mean_of(&|play| Rational::from(usize::from(play.payoffs.is_none())).into())?;
        if lost.is_none_or(|(chance, error)| chance.to_f64() > error) {
            return Ok(None);
        }

        let mut expected = Expected {
            payoffs: Vec::new(),
            error: 0.0,
            is_proved: true,
        };
        for player in 0..game.players.len() {
            let Some((payoff, error)) = mean_of(&|play| play.payoff(player))? else {
                return Ok(None);
            };
            expected.payoffs.push(payoff);
            expected.error = expected.error.max(error);
        }
        match expected.error <= MAX_PROVED_ERROR * expected.size().max(1.0) {
            true => Ok(Some(expected)),
            false => Err(no_bounds()),
        }
    }

    fn size(&self) -> f64 {
        let sizes = self.payoffs.iter().map(|own| own.to_f64().abs());
        sizes.fold(0.0, f64::max)
    }

    /// For a profile or a game in which something was rounded, whose effect is not bounded.
    fn rounded(self) -> Expected {
        Expected {
            payoffs: self.payoffs.iter().map(|own| own.to_f64().into()).collect(),
            error: self.error + 16.0 * f64::EPSILON * self.size(),
            is_proved: false,
        }
    }
}

fn no_bounds() -> Error {
    Error::Limit("an integral has no closed form and no proved bounds".into())
}

/// The sum of some integrals, with a bound on its error. Nothing if it is undefined.
fn mean(
    integrands: Vec<(Vec<usize>, Piecewise)>,
    regions: &Regions,
    constants: &Point,
) -> Result<Option<(Real, f64)>> {
    let mut closed = Piecewise::default();
    let mut rest = Vec::new();
    for (hidden, integrand) in integrands {
        let (integral, unsolved) = regions.partial_integral(integrand, &hidden)?;
        closed.add(integral);
        for piece in unsolved {
            rest.push(regions.enclosure(&piece)?.ok_or_else(no_bounds)?);
        }
    }
    let closed = closed.gathered().formula_at(constants)?;
    let Some(value) = constants.value(&closed)? else {
        return Ok(None);
    };
    if value.is_exact() && rest.is_empty() {
        return Ok(Some((value, 0.0)));
    }
    let bounds = constants.enclosure(&closed) + rest.into_iter().sum::<Interval>();
    let error = (bounds - Interval::point(bounds.middle())).magnitude();
    match error.is_finite() {
        true => Ok(Some((bounds.middle().into(), error))),
        false => Err(no_bounds()),
    }
}
