//! A reply's regions as the tests that tell them apart, which is how the checker takes a strategy.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::set::Region;
use selten_game::continuous::{Continuous, variable};
use selten_math::algebraic::{Algebraic, rational_between, real_roots, value_at};
use selten_math::polynomial::{Formula, Multivariate, Polynomial};
use selten_math::{Control, Real, Result};
use selten_verify::continuous::{Rule, Step};

pub(super) fn rule_of(
    game: &Continuous,
    decision: usize,
    regions: &[Region],
    control: &Control,
) -> Result<Rule> {
    let trace = |known: &[(Multivariate, Ordering)]| {
        for region in regions {
            let reader = Reader {
                region,
                first_constant: variable(game.decisions.len()),
                known,
                control,
            };
            match reader.contains(Some(decision)) {
                Ok(false) => {}
                Ok(true) => return Ok(reader.choice(decision)),
                Err(step) => return Ok(step),
            }
        }
        Ok(Step::Unknown)
    };
    Rule::unfold(game, decision, &trace, control)
}

/// An answer, or else what stands in its way.
pub(super) type Asked<T> = std::result::Result<T, Step>;

/// The first of some regions that holds the moves, given the signs of some polynomials.
pub(super) fn locate(
    regions: &[Region],
    first_constant: usize,
    known: &[(Multivariate, Ordering)],
    control: &Control,
) -> Asked<usize> {
    for (place, region) in regions.iter().enumerate() {
        let reader = Reader {
            region,
            first_constant,
            known,
            control,
        };
        if reader.contains(None)? {
            return Ok(place);
        }
    }
    Err(Step::Unknown)
}

pub(super) fn known_sign(
    known: &[(Multivariate, Ordering)],
    polynomial: &Multivariate,
) -> Asked<Ordering> {
    let leading = polynomial.leading().sign();
    if polynomial.degree() == 0 {
        return Ok(leading);
    }
    let monic = polynomial.monic();
    match known.iter().find(|own| own.0 == monic) {
        Some((_, sign)) if leading.is_lt() => Ok(sign.reverse()),
        Some((_, sign)) => Ok(*sign),
        None => Err(Step::Question(monic)),
    }
}

/// Reads a region, given the signs of some polynomials.
struct Reader<'a> {
    region: &'a Region,
    /// The variable of the first of its constants.
    first_constant: usize,
    known: &'a [(Multivariate, Ordering)],
    control: &'a Control,
}

impl Reader<'_> {
    /// The earlier moves are asked about in order, since the later ones' bounds may be undefined outside theirs.
    fn contains(&self, reply: Option<usize>) -> Asked<bool> {
        let mut bounds = Vec::new();
        for (earlier, value) in self
            .region
            .choices
            .iter()
            .filter(|own| Some(own.0) != reply)
        {
            bounds.push((*earlier, value, Ordering::Equal, true));
        }
        for span in &self.region.spans {
            let [has_low, has_high] = span.includes;
            bounds.push((span.decision, &span.low, Ordering::Greater, has_low));
            let high = span.high.as_ref();
            bounds.extend(high.map(|high| (span.decision, high, Ordering::Less, has_high)));
        }
        bounds.sort_by_key(|own| own.0);

        for (earlier, bound, side, is_included) in bounds {
            let order = self.compare(variable(earlier), bound)?;
            if order != side && !(order.is_eq() && is_included) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// An irrational constant in it must be the value of an earlier move, which then takes its place.
    fn choice(&self, decision: usize) -> Step {
        let Some((_, choice)) = self.region.choices.iter().find(|own| own.0 == decision) else {
            return Step::Unknown;
        };
        let mut choice = choice.clone();
        for constant in choice.variables() {
            if constant < self.first_constant {
                continue;
            }
            let mut points = self.region.choices.iter().filter(|own| own.0 != decision);
            let point = points.find(|own| own.1 == Formula::variable(constant));
            let moved = point.map(|own| Formula::variable(variable(own.0)));
            match moved.and_then(|moved| choice.substitute(constant, &moved).ok()) {
                Some(without) => choice = without,
                None => return Step::Unknown,
            }
        }
        Step::Choice(choice)
    }

    fn compare(&self, variable: usize, bound: &Formula) -> Asked<Ordering> {
        let variables = bound.variables();
        if variables.iter().all(|&own| own < self.first_constant) {
            let difference = Formula::variable(variable) - bound;
            let sign = difference.sign_by_cases(&mut |polynomial| self.sign(polynomial))?;
            return sign.ok_or(Step::Unknown);
        }
        let function = bound.as_quotient(variables[0]).ok_or(Step::Unknown)?;
        let constant = &self.region.constants[variables[0] - self.first_constant];
        match value_at(&function, constant, self.control) {
            Ok(Some(Real::Rational(number))) => self.compare(variable, &number.into()),
            Ok(Some(Real::Algebraic(number))) => self.compare_to_root(variable, &number),
            _ => Err(Step::Unknown),
        }
    }

    /// Between two fractions that part it from the other roots, its polynomial changes sign at the number alone. They
    /// are short, so that a rounded move is not taken for one of them.
    fn compare_to_root(&self, variable: usize, number: &Arc<Algebraic>) -> Asked<Ordering> {
        let polynomial = Polynomial::from_integers(number.polynomial());
        let number = Real::Algebraic(number.clone());
        let roots = real_roots(&polynomial, self.control).map_err(|_| Step::Unknown)?;
        let below = roots.iter().rfind(|own| own.compare(&number).is_lt());
        let above = roots.iter().find(|own| own.compare(&number).is_gt());
        if let Some(low) = below.and_then(|below| rational_between(below, &number))
            && self.compare(variable, &low.into())?.is_le()
        {
            return Ok(Ordering::Less);
        }
        let high = above.and_then(|above| rational_between(&number, above));
        let rises = match &high {
            Some(high) => polynomial.sign_at(high).is_gt(),
            None => polynomial.leading().is_positive(),
        };
        if let Some(high) = high
            && self.compare(variable, &high.into())?.is_ge()
        {
            return Ok(Ordering::Greater);
        }
        let sign = self.sign(&Multivariate::from_polynomial(&polynomial, variable))?;
        Ok(if rises { sign } else { sign.reverse() })
    }

    fn sign(&self, polynomial: &Multivariate) -> Asked<Ordering> {
        known_sign(self.known, polynomial)
    }
}
