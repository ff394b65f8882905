//! Regions that are cut by the signs of formulas, and kept small: a condition is factored, and left out if it is implied.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::conditions::{NONNEGATIVE, POSITIVE, Signs, ZERO, no_polynomial};
use super::{Piecewise, too_many_pieces};
use crate::elementary::Point;
use crate::polynomial::{Formula, Multivariate};
use crate::systems::{Existential, System, unless_too_hard};
use crate::{Control, Rational, Result};

/// The most signs that are asked for to find that of one formula.
const MAX_QUESTIONS: usize = 1_000;
/// Curved conditions on so many variables are decided, within so many cases. On more, they are only relaxed.
const MAX_DECIDED_VARIABLES: usize = 3;
const MAX_CASES: usize = 200;

/// Cuts regions, and leaves out the parts that are empty or have no probability.
#[derive(Clone)]
pub struct Regions<'a> {
    /// The variables that have a density, or of which only almost every value matters.
    pub generic: Vec<usize>,
    /// Those of them that will be integrated over, whatever the other variables are.
    pub integrated: Vec<usize>,
    pub control: &'a Control,
}

impl System {
    /// Each condition as a polynomial, and the signs that it may have.
    pub fn conditions(&self) -> impl Iterator<Item = (&Multivariate, Signs)> {
        let zero = self.zero.iter().map(|side| (side, ZERO));
        let weak = self.nonnegative.iter().map(|side| (side, NONNEGATIVE));
        let strict = self.positive.iter().map(|side| (side, POSITIVE));
        zero.chain(weak).chain(strict)
    }

    /// With the condition that a polynomial has one of these signs.
    pub fn with(mut self, test: &Multivariate, signs: &Signs) -> System {
        match (*signs.start(), *signs.end()) {
            (Less, Greater) => {}
            (Less, Equal) => self.nonnegative.push(-test),
            (Equal, Greater) => self.nonnegative.push(test.clone()),
            (sign, _) => self.require(test, sign),
        }
        self
    }

    /// A sign that only rounding could decide counts as zero.
    pub fn contains(&self, point: &Point) -> Result<bool> {
        for (side, signs) in self.conditions() {
            if !signs.contains(&point.sign(&side.clone().into())?.unwrap_or(Equal)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Scales and sorts its conditions, so that systems with the same ones are equal.
    pub(super) fn normalize(&mut self) {
        self.variables = 0;
        for side in &mut self.zero {
            *side = side.monic();
        }
        for side in self.nonnegative.iter_mut().chain(&mut self.positive) {
            if !side.is_zero() {
                *side = side.scaled(&side.leading().abs().recip());
            }
        }
        for sides in [&mut self.zero, &mut self.nonnegative, &mut self.positive] {
            sides.sort_by(|a, b| a.terms().cmp(b.terms()));
            sides.dedup();
        }
    }
}

/// The runs of signs that these leave out.
pub(super) fn complement(signs: &Signs) -> Vec<Signs> {
    let mut runs = Vec::new();
    match signs.start() {
        Less => {}
        Equal => runs.push(Less..=Less),
        Greater => runs.push(Less..=Equal),
    }
    match signs.end() {
        Less => runs.push(Equal..=Greater),
        Equal => runs.push(Greater..=Greater),
        Greater => {}
    }
    runs
}

impl<'a> Regions<'a> {
    /// In which every point counts.
    pub fn new(control: &'a Control) -> Regions<'a> {
        Regions {
            generic: Vec::new(),
            integrated: Vec::new(),
            control,
        }
    }

    /// Whether the zeros of a polynomial that is not constant may be left out.
    pub fn is_negligible(&self, test: &Multivariate) -> bool {
        let variables = test.variables();
        let is_random = |own: &usize| self.generic.contains(own) || self.integrated.contains(own);
        let never_vanishes = |own: &usize| {
            let mut coefficients = test.coefficients_in(*own).into_iter();
            coefficients.any(|own| own.as_constant().is_some_and(|own| !own.is_zero()))
        };
        let mut integrated = variables.iter().filter(|own| self.integrated.contains(own));
        variables.iter().all(is_random) || integrated.any(never_vanishes)
    }

    /// True only if it is.
    pub fn is_empty(&self, region: &System) -> Result<bool> {
        self.control.check()?;
        if region.is_linear() || region.occurring().len() > MAX_DECIDED_VARIABLES {
            return Ok(!region.may_hold(self.control)?);
        }
        let found = Existential::new(MAX_CASES, self.control).solution(region);
        Ok(matches!(unless_too_hard(found)?, Some(None)))
    }

    /// The part of a region where a polynomial that is not constant has one of these signs, unless that does not count.
    pub(super) fn cut(
        &self,
        region: &System,
        test: &Multivariate,
        signs: &Signs,
    ) -> Result<Option<System>> {
        let signs = match (*signs.start(), *signs.end()) {
            (Less, Greater) => return Ok(Some(region.clone())),
            _ if !self.is_negligible(test) => signs.clone(),
            (Equal, Equal) => return Ok(None),
            (Less, _) => Less..=Less,
            _ => Greater..=Greater,
        };
        let part = region.clone().with(test, &signs);
        let linked = part.clone().take_linked(&test.variables());
        Ok((!self.is_empty(&linked)?).then_some(part))
    }

    /// Whether all of a region that counts meets a condition.
    pub(super) fn implies(
        &self,
        region: &System,
        test: &Multivariate,
        signs: &Signs,
    ) -> Result<bool> {
        for other in complement(signs) {
            if self.cut(region, test, &other)?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The parts of a region in which a formula has one of these signs. It is defined on the whole region.
    pub fn parts(&self, region: &System, formula: &Formula, signs: &Signs) -> Result<Vec<System>> {
        if formula.variables().is_empty() {
            let sign = self.sign_of_constant(formula)?;
            return Ok(Vec::from_iter(
                signs.contains(&sign).then(|| region.clone()),
            ));
        }
        if let Some(test) = formula.as_multivariate().filter(|own| own.degree() == 1) {
            return Ok(Vec::from_iter(self.cut(region, test, signs)?));
        }
        let cases = self.cases(region, formula)?.into_iter();
        let kept = Vec::from_iter(cases.map(|(sign, part)| signs.contains(&sign).then_some(part)));
        if kept.len() > 1 && kept.iter().all(Option::is_some) {
            return Ok(vec![region.clone()]);
        }
        Ok(kept.into_iter().flatten().collect())
    }

    fn sign_of_constant(&self, formula: &Formula) -> Result<Ordering> {
        let point = Point {
            values: &|_| Rational::ZERO.into(),
            control: self.control,
        };
        point.sign(formula)?.ok_or_else(no_polynomial)
    }

    /// The parts of a region on each of which a formula has one sign, by the signs of irreducible polynomials.
    pub fn cases(&self, region: &System, formula: &Formula) -> Result<Vec<(Ordering, System)>> {
        if formula.variables().is_empty() {
            return Ok(vec![(self.sign_of_constant(formula)?, region.clone())]);
        }
        let mut cases = Vec::new();
        let mut pending = vec![(region.clone(), Vec::new())];
        for _ in 0..MAX_QUESTIONS {
            let Some((part, known)) = pending.pop() else {
                return Ok(cases);
            };
            let asked = match formula.sign_by_cases(&mut |test| self.by_factors(test, &known)) {
                Ok(sign) => {
                    cases.push((sign.ok_or_else(no_polynomial)?, part));
                    continue;
                }
                Err(asked) => asked,
            };

            // A sign that is the only possible one is not written down.
            let mut ways = Vec::new();
            for sign in [Greater, Equal, Less] {
                ways.extend(
                    self.cut(&part, &asked, &(sign..=sign))?
                        .map(|own| (sign, own)),
                );
            }
            if let [(_, only)] = &mut ways[..] {
                *only = part;
            }
            for (sign, narrow) in ways {
                pending.push((narrow, [&known[..], &[(asked.clone(), sign)]].concat()));
            }
        }
        Err(no_polynomial())
    }

    /// The sign of a polynomial, or else a factor whose sign is not known.
    fn by_factors(
        &self,
        test: &Multivariate,
        known: &[(Multivariate, Ordering)],
    ) -> std::result::Result<Ordering, Multivariate> {
        let factorization = test.factorization();
        let mut product = factorization.scale.sign();
        for (factor, exponent) in factorization.powers {
            let is_square = exponent % 2 == 0;
            if is_square && self.is_negligible(&factor) {
                continue;
            }
            match known.iter().find(|own| own.0 == factor).map(|own| own.1) {
                None => return Err(factor),
                Some(Equal) => return Ok(Equal),
                Some(Less) if !is_square => product = product.reverse(),
                Some(_) => {}
            }
        }
        Ok(product)
    }

    /// [`Regions::parts`] of each of several regions.
    pub fn parts_of_all(
        &self,
        regions: Vec<System>,
        formula: &Formula,
        signs: &Signs,
    ) -> Result<Vec<System>> {
        let mut parts = Vec::new();
        for region in regions {
            parts.extend(self.parts(&region, formula, signs)?);
        }
        Ok(parts)
    }

    /// Their common part, unless it does not count.
    pub fn meet(&self, first: &System, second: &System) -> Result<Option<System>> {
        let mut both = first.clone();
        for (side, signs) in second.conditions() {
            both = match (self.is_negligible(side), signs == ZERO) {
                (true, true) => return Ok(None),
                (true, false) => both.with(side, &POSITIVE),
                _ => both.with(side, &signs),
            };
        }
        both.normalize();
        Ok((!self.is_empty(&both)?).then_some(both))
    }

    /// What a second region leaves of the first, in parts that do not overlap.
    pub fn without(&self, region: &System, removed: &System) -> Result<Vec<System>> {
        let mut parts = Vec::new();
        let mut rest = region.clone();
        for (side, signs) in removed.conditions() {
            let before = parts.len();
            for other in complement(&signs) {
                parts.extend(self.cut(&rest, side, &other)?);
            }
            if parts.len() > before {
                match self.cut(&rest, side, &signs)? {
                    Some(inside) => rest = inside,
                    None => break,
                }
            }
        }
        Ok(parts)
    }

    /// Without the conditions that the others imply.
    pub fn reduced(&self, region: &System) -> Result<System> {
        self.shortened(region, &System::default())
    }

    /// Those of a region's conditions that another region does not imply.
    pub fn unimplied(&self, region: &System, known: &System) -> Result<System> {
        let mut kept = System::default();
        for (side, signs) in region.conditions() {
            if !self.implies(known, side, &signs)? {
                kept = kept.with(side, &signs);
            }
        }
        Ok(kept)
    }

    /// Those of a region's conditions that another region does not imply, even with their borders.
    pub fn beyond(&self, region: &System, known: &System) -> Result<System> {
        let mut kept = System::default();
        for (side, signs) in region.conditions() {
            let closed = match signs == POSITIVE {
                true => NONNEGATIVE,
                false => signs.clone(),
            };
            if !self.implies(known, side, &closed)? {
                kept = kept.with(side, &signs);
            }
        }
        Ok(kept)
    }

    /// The parts of a region in which some conditions hold, once formulas take the place of some of their variables.
    pub fn where_composed(
        &self,
        region: &System,
        conditions: &System,
        value: &dyn Fn(usize) -> Option<Formula>,
    ) -> Result<Vec<System>> {
        let mut parts = vec![region.clone()];
        for (side, signs) in conditions.conditions() {
            let test = Formula::from(side.clone()).compose(value)?;
            parts = self.parts_of_all(parts, &test, &signs)?;
        }
        Ok(parts)
    }

    /// A function on a region, with formulas in the place of some of its variables.
    pub fn composed(
        &self,
        region: &System,
        function: &Piecewise,
        value: &dyn Fn(usize) -> Option<Formula>,
    ) -> Result<Piecewise> {
        let mut composed = Piecewise::default();
        for piece in &function.pieces {
            for part in self.where_composed(region, &piece.region, value)? {
                composed.push(part, piece.value.compose(value)?);
            }
        }
        Ok(composed)
    }

    pub fn product(&self, first: &Piecewise, second: &Piecewise) -> Result<Piecewise> {
        let mut product = Piecewise::default();
        for a in &first.pieces {
            for b in &second.pieces {
                if let Some(both) = self.meet(&a.region, &b.region)? {
                    product.push(both, a.value.checked_mul(&b.value)?);
                }
            }
            if product.pieces.len() > super::MAX_PIECES {
                return Err(too_many_pieces());
            }
        }
        Ok(product)
    }
}
