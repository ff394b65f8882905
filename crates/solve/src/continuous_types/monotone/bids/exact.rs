//! Bids in closed form: from a linear equation by its integrating factor, and from any other if they are affine.

use std::cmp::Ordering::{Greater, Less};

use super::super::equations::{identically_zero, solutions};
use super::{BidEquation, Boundary, CHANCE, Condition, Entry, Problem};
use selten_game::continuous_types::sealed_bid::{Bidding, FREE, Layout, value_at};
use selten_game::continuous_types::{Profile, Strategy};
use selten_math::algebraic::{Stretch, real_roots};
use selten_math::elementary::Point;
use selten_math::piecewise::no_polynomial;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Error, Rational, Real, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::continuous_types::{TypesEquilibrium, check_bids};

type Found = Option<(Checked<TypesEquilibrium>, BidEquation)>;

/// All the solutions: `(integral + constant) / factor`.
struct General {
    factor: Formula,
    integral: Formula,
}

/// A division by zero on the way means that this boundary condition has no solution.
fn unless_unsolved<T>(attempt: Result<Option<T>>) -> Result<Option<T>> {
    match attempt {
        Err(Error::Invalid(_) | Error::Limit(_)) => Ok(None),
        attempt => attempt,
    }
}

impl Problem<'_> {
    pub(super) fn exactly(&self) -> Result<Found> {
        let Some(condition) = &self.condition else {
            return unless_unsolved(self.affine());
        };
        let Some(general) = unless_unsolved(self.general(condition))? else {
            return unless_unsolved(self.affine());
        };
        for boundary in self.boundaries(condition)? {
            if let Some(found) = unless_unsolved(self.without_pool(&general, boundary))? {
                return Ok(Some(found));
            }
        }
        for entry in self.entries()? {
            if let Some(found) = unless_unsolved(self.with_pool(condition, &general, &entry))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn own(&self) -> usize {
        self.view.types[0]
    }

    fn cdf(&self) -> Result<Formula> {
        let [low, _] = self.view.support();
        Ok(self
            .view
            .band(&low, &Some(Formula::variable(self.own())))?
            .chance)
    }

    fn types(&self) -> Stretch {
        self.view.distribution.support()
    }

    /// Nothing unless the equation is linear in the bid.
    fn general(&self, condition: &Condition) -> Result<Option<General>> {
        let bid = self.view.bid(0);
        let cdf = self.cdf()?;
        let Some(rate) = condition.rate() else {
            let [top, _] = condition.jump.parts();
            let factors = top.zero_factors(self.view.control)?.unwrap_or_default();
            let mut lines = factors
                .into_iter()
                .map(Formula::from)
                .chain([top])
                .filter_map(|own| own.as_linear(bid));
            let Some((slope, rest)) = lines.find(|own| !own.0.is_zero()) else {
                return Ok(None);
            };
            return Ok(Some(General {
                factor: Rational::ONE.into(),
                integral: (-rest / slope).substitute(CHANCE, &cdf)?,
            }));
        };
        let Some((slope, rest)) = rate.as_linear(bid) else {
            return Ok(None);
        };
        let Some(factor) = self.integrating_factor(&-slope, &cdf)? else {
            return Ok(None);
        };
        let source = rest.substitute(CHANCE, &cdf)? * self.view.density(self.own())?;
        let integral = self
            .view
            .antiderivative(&source.checked_mul(&factor)?, self.own())?;
        Ok(Some(General { factor, integral }))
    }

    /// The exponential of the integral of a function of the cdf, if that is a sum of simple poles.
    fn integrating_factor(&self, function: &Formula, cdf: &Formula) -> Result<Option<Formula>> {
        let Some(below) = function.denominator().as_polynomial(CHANCE) else {
            return Ok(None);
        };
        let mut factor = Formula::from(Rational::ONE);
        let mut rest = function.clone();
        for pole in real_roots(&below, self.view.control)?
            .iter()
            .filter_map(Real::as_rational)
        {
            let pole = Formula::from(pole.clone());
            let distance = Formula::variable(CHANCE) - &pole;
            let Some(residue) = (function * &distance)
                .substitute(CHANCE, &pole)?
                .as_constant()
            else {
                return Ok(None);
            };
            rest -= &(Formula::from(residue.clone()) / distance);
            factor *= &self.power(&(cdf - pole), &residue)?;
        }
        Ok(rest.is_zero().then_some(factor))
    }

    /// A multiple of a power, taken factor by factor so that the roots are simple.
    fn power(&self, base: &Formula, exponent: &Rational) -> Result<Formula> {
        let Some(polynomial) = base.as_multivariate().filter(|_| !exponent.is_integer()) else {
            return base.power(exponent);
        };
        let inner = self.types().inner_point().ok_or_else(no_polynomial)?;
        let mut power = Formula::from(Rational::ONE);
        for (factor, count) in polynomial.factorization().powers {
            let is_negative = factor.fix(&|_| Some(inner.clone())).leading().is_negative();
            let factor = Formula::from(if is_negative { -factor } else { factor });
            power *= &factor.power(&(exponent * Rational::from(count)))?;
        }
        Ok(power)
    }

    /// The types inside the support at which a formula in the type is zero.
    fn zeros(&self, formula: &Formula) -> Result<Vec<Real>> {
        let mut zeros = Vec::new();
        for factor in formula.zero_factors(self.view.control)?.unwrap_or_default() {
            if let Some(polynomial) = factor.as_polynomial(self.own()) {
                zeros.extend(self.types().roots(&polynomial, self.view.control)?);
            }
        }
        Ok(zeros)
    }

    /// The solution that makes a bid at a type, whose absence stands for infinity.
    fn through(
        &self,
        general: &General,
        at: Option<&Formula>,
        is_top: bool,
        bid: &Rational,
    ) -> Result<Formula> {
        let side = if is_top { Less } else { Greater };
        let constant = &general.factor * Formula::from(bid.clone()) - &general.integral;
        let constant = value_at(&constant, self.own(), (at, side), self.view.control)?;
        (&general.integral + constant.ok_or_else(no_polynomial)?).checked_div(&general.factor)
    }

    fn without_pool(&self, general: &General, boundary: Boundary) -> Result<Found> {
        let ends = self.view.support();
        let formula = match &boundary {
            Boundary::End { is_top, bid } => {
                self.through(general, ends[usize::from(*is_top)].as_ref(), *is_top, bid)?
            }
            Boundary::Singular(chance) if chance.is_integer() => {
                let end = ends[usize::from(chance.is_one())].as_ref();
                self.through(general, end, chance.is_one(), &Rational::ZERO)?
            }
            Boundary::Singular(chance) => {
                let zeros = self.zeros(&(self.cdf()? - Formula::from(chance.clone())))?;
                let at = zeros
                    .first()
                    .and_then(Real::as_rational)
                    .ok_or_else(no_polynomial)?;
                self.through(general, Some(&at.clone().into()), false, &Rational::ZERO)?
            }
            _ => general.integral.clone(),
        };
        self.checked(&self.layout, &formula, Vec::new(), boundary)
    }

    /// The cutoff is the profile's first constant, and the constant of integration its second.
    fn with_pool(&self, condition: &Condition, general: &General, entry: &Entry) -> Result<Found> {
        let has_derivative = !condition.weight.is_zero();
        let mark = Formula::from(entry.mark.clone());
        let first = if has_derivative {
            &mark
        } else {
            &general.integral
        };
        let gain = entry.gain.substitute(self.view.bid(0), first)?;
        for at in self.zeros(&gain.substitute(CHANCE, &self.cdf()?)?)? {
            let mut constants = vec![at.clone()];
            let mut formula = general.integral.clone();
            if has_derivative {
                let point = Point {
                    values: &|_| at.clone(),
                    control: self.view.control,
                };
                let constant = &general.factor * &mark - &general.integral;
                let constant = match at.as_rational() {
                    Some(at) => constant.substitute(self.own(), &at.clone().into())?,
                    None => {
                        constants.push(point.value(&constant)?.ok_or_else(no_polynomial)?);
                        Formula::variable(self.view.game.spare_variable() + 1)
                    }
                };
                formula = (formula + constant).checked_div(&general.factor)?;
            }
            let boundary = Boundary::Cutoff {
                at,
                bid: entry.mark.clone(),
            };
            if let Some(found) = self.checked(&entry.layout, &formula, constants, boundary)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// By undetermined coefficients in the whole first-order condition.
    fn affine(&self) -> Result<Found> {
        let own = Formula::variable(self.own());
        let unknowns = [0, 1].map(|place| self.view.game.spare_variable() + place);
        let bidding = Bidding {
            layout: self.layout.clone(),
            formula: Formula::variable(unknowns[0]) + Formula::variable(unknowns[1]) * &own,
            cutoff: None,
        };
        let slope = bidding
            .mimicking(self.view)?
            .derivative(FREE)
            .substitute(FREE, &own)?;
        let zero = identically_zero(&slope, &[self.own()]).ok_or_else(no_polynomial)?;
        let mut system = System {
            zero,
            ..System::default()
        };
        system.require(
            &Multivariate::variable(unknowns[1]),
            if self.layout.is_rising { Greater } else { Less },
        );
        for values in solutions(&system, &unknowns, self.view.control)?.points {
            if let Some(found) =
                self.checked(&self.layout, &bidding.formula, values, Boundary::Affine)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn checked(
        &self,
        layout: &Layout,
        formula: &Formula,
        constants: Vec<Real>,
        boundary: Boundary,
    ) -> Result<Found> {
        let game = self.view.game;
        let mut profile = Profile::blank(game);
        profile.constants = constants;
        for (&decision, &own) in self.view.decisions.iter().zip(&self.view.types) {
            let mut actions = vec![formula.substitute(self.own(), &Formula::variable(own))?];
            let mut cutoffs = Vec::new();
            if let Some(pool) = &layout.pool {
                actions.insert(usize::from(!pool.is_below), pool.bid.clone().into());
                cutoffs.push(Multivariate::variable(game.spare_variable()));
            }
            profile.strategies[decision] = Strategy::by_cutoffs(own, &cutoffs, &actions);
        }
        let found = unless_too_hard(check_bids(game, profile, self.view.control))?.flatten();
        Ok(found.map(|found| (found, self.equation(layout, boundary))))
    }
}
