//! An upper bound on the objective of a face, from a linear program with an unknown for each monomial.
//!
//! A product lies within McCormick's envelopes (1976), and a convex power lies above its tangents.

use rustc_hash::FxHashMap;

use super::face::Face;
use selten_math::lp::{Outcome, Program, Relation};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::{Control, Rational, Real, Result};
use selten_verify::continuous::nearby;

/// A face with more terms in its objective is not bounded.
const MAX_TERMS: usize = 80;
/// A tangent touches at a multiple of the reciprocal of this.
const TANGENT_STEPS: i64 = 64;

/// How often a guess at a top is doubled.
const MAX_DOUBLINGS: i64 = 40;

/// Either end may be missing.
#[derive(Clone, Default)]
pub(super) struct Range {
    pub low: Option<Rational>,
    pub high: Option<Rational>,
}

impl Range {
    fn times(&self, other: &Range) -> Range {
        let (Some(a), Some(b)) = (&self.low, &other.low) else {
            return Range::default();
        };
        if let (Some(c), Some(d)) = (&self.high, &other.high) {
            let corners = [a * b, a * d, c * b, c * d];
            return Range {
                low: corners.iter().min().cloned(),
                high: corners.iter().max().cloned(),
            };
        }
        Range {
            low: (!a.is_negative() && !b.is_negative()).then(|| a * b),
            high: None,
        }
    }

    /// Each end, with the sign that makes the distance from it positive.
    fn ends(&self) -> impl Iterator<Item = (&Rational, Rational)> {
        let low = self.low.iter().map(|low| (low, Rational::ONE));
        low.chain(self.high.iter().map(|high| (high, -Rational::ONE)))
    }
}

struct Relaxation {
    program: Program,
    /// By variable.
    ranges: Vec<Range>,
    unknowns: FxHashMap<Monomial, (usize, Range)>,
}

impl Relaxation {
    fn new(face: &Face) -> Relaxation {
        let mut relaxation = Relaxation {
            program: Program::new(),
            ranges: face.ranges(),
            unknowns: FxHashMap::default(),
        };
        relaxation.linear(&face.objective);
        for side in &face.zero {
            relaxation.require(side, Relation::Equal);
        }
        for side in face.inequalities() {
            relaxation.require(side, Relation::AtLeast);
        }
        for (variable, value) in &face.tangents {
            for exponent in relaxation.convex_powers(*variable) {
                let power = Multivariate::variable(*variable).pow(exponent);
                relaxation.require(
                    &(power - tangent(*variable, exponent, value)),
                    Relation::AtLeast,
                );
            }
        }
        relaxation
    }

    /// The exponents of a variable's powers that occur, and are convex on its range.
    fn convex_powers(&self, variable: usize) -> Vec<usize> {
        let low = self.ranges[variable].low.as_ref();
        let has_one_sign = low.is_some_and(|low| !low.is_negative());
        let occurs = |&exponent: &usize| {
            self.unknowns
                .contains_key(&Monomial::power(variable, exponent))
        };
        let exponents = (2..).take_while(occurs);
        exponents
            .filter(|exponent| has_one_sign || exponent % 2 == 0)
            .collect()
    }

    /// That a polynomial is zero, or at least that.
    fn require(&mut self, side: &Multivariate, relation: Relation) {
        let terms = self.linear(side);
        let constant = side.coefficient(&Monomial::default());
        self.program.constrain(terms, relation, -constant);
    }

    /// Without the constant term.
    fn linear(&mut self, polynomial: &Multivariate) -> Vec<(usize, Rational)> {
        let terms = polynomial.terms().iter().filter(|term| term.0.degree() > 0);
        let terms = terms.map(|(monomial, factor)| (self.unknown(monomial).0, factor.clone()));
        terms.collect()
    }

    /// A monomial that is new gets its envelopes, as the product of its first variable and the rest.
    fn unknown(&mut self, monomial: &Monomial) -> (usize, Range) {
        if let Some(known) = self.unknowns.get(monomial) {
            return known.clone();
        }
        let variable = monomial.powers().next().map_or(0, |power| power.0);
        let rest = monomial
            .over(&Monomial::power(variable, 1))
            .unwrap_or_default();
        let first = self.ranges[variable].clone();
        let second = (rest.degree() > 0).then(|| self.unknown(&rest).1);
        let range = second
            .as_ref()
            .map_or(first.clone(), |second| first.times(second));
        let unknown = match &range.low {
            Some(low) if !low.is_negative() => self.program.variable(),
            _ => self.program.free_variable(),
        };
        self.unknowns
            .insert(monomial.clone(), (unknown, range.clone()));

        let is_square = rest == Monomial::power(variable, 1);
        let rest = Multivariate::new(vec![(rest, Rational::ONE)]);
        for (end, sign) in first.ends() {
            for (other_end, other_sign) in second.iter().flat_map(Range::ends) {
                if is_square && sign < other_sign {
                    continue;
                }
                let distance =
                    Multivariate::variable(variable) - Multivariate::constant(end.clone());
                let product = distance * (&rest - Multivariate::constant(other_end.clone()));
                self.require(&product.scaled(&(&sign * other_sign)), Relation::AtLeast);
            }
        }
        (unknown, range)
    }
}

impl Face {
    /// By variable, as far as the inequalities show them one at a time.
    pub(super) fn ranges(&self) -> Vec<Range> {
        let mut ranges = vec![Range::default(); self.values.len()];
        for side in self.inequalities().filter(|side| side.degree() > 1) {
            if let [variable] = side.variables()[..] {
                let high = &mut ranges[variable].high;
                *high = high.take().into_iter().chain(top_of(side)).min();
            }
        }
        let linear = Vec::from_iter(self.inequalities().filter(|side| side.degree() == 1));
        for is_first in [true, false, false] {
            for side in linear
                .iter()
                .filter(|side| (side.variables().len() == 1) == is_first)
            {
                for variable in side.variables() {
                    narrow(&mut ranges, side, variable);
                }
            }
        }
        ranges
    }

    /// Lowers the bound, and adds the tangents that would lower it further. False if the face is empty.
    pub(super) fn tighten(&mut self, control: &Control) -> Result<bool> {
        let rounds_left = std::mem::take(&mut self.rounds_left);
        if self.objective.terms().len() > MAX_TERMS {
            return Ok(true);
        }
        let mut relaxation = Relaxation::new(self);
        let objective = relaxation.linear(&self.objective);
        let best = match relaxation.program.maximize(objective, control)? {
            Outcome::Optimal(best) => best,
            Outcome::Infeasible => return Ok(false),
            Outcome::Unbounded => {
                self.rounds_left = if self.reach_further(&relaxation) {
                    rounds_left - 1
                } else {
                    0
                };
                return Ok(true);
            }
        };
        let bound = best.value + self.objective.coefficient(&Monomial::default());
        self.bound = self.bound.take().into_iter().chain([bound]).min();

        // A power that is taken for less than it is gets a tangent there.
        let steps = Rational::from(TANGENT_STEPS);
        let value = |variable: usize, exponent: usize| {
            &best.primal[relaxation.unknowns[&Monomial::power(variable, exponent)].0]
        };
        for &variable in &self.free {
            for exponent in relaxation.convex_powers(variable) {
                let root = value(variable, 1);
                let near = (root * &steps + Rational::new(1, 2)).floor() / &steps;
                let least = tangent(variable, exponent, &near).fix(&|_| Some(root.clone()));
                if *value(variable, exponent) < least.leading() {
                    self.tangents.push((variable, near));
                    self.rounds_left = rounds_left - 1;
                    break;
                }
            }
        }
        Ok(true)
    }

    /// Adds a far tangent to each square whose variable has no top. Says whether there was one.
    fn reach_further(&mut self, relaxation: &Relaxation) -> bool {
        let known = self.tangents.len();
        for &variable in &self.free {
            let is_squared = relaxation
                .unknowns
                .contains_key(&Monomial::power(variable, 2));
            let own = self.tangents.iter().filter(|own| own.0 == variable);
            let farthest = own
                .map(|own| own.1.clone())
                .fold(Rational::ONE, Rational::max);
            if is_squared && relaxation.ranges[variable].high.is_none() && farthest.bits() < 20 {
                self.tangents
                    .push((variable, farthest * Rational::from(16)));
            }
        }
        self.tangents.len() > known
    }

    /// A value that a variable does not pass where the objective reaches the level.
    pub(super) fn top_above(
        &self,
        variable: usize,
        level: Option<&Real>,
        control: &Control,
    ) -> Result<Option<Rational>> {
        let mut face = self.clone();
        while face.reach_further(&Relaxation::new(&face)) {}
        let mut relaxation = Relaxation::new(&face);
        if let Some(level) = level {
            let least = Multivariate::constant(nearby(level).floor() - Rational::ONE);
            relaxation.require(&(&self.objective - least), Relation::AtLeast);
        }
        let objective = relaxation.linear(&Multivariate::variable(variable));
        let best = relaxation.program.maximize(objective, control)?.optimum();
        Ok(best.map(|best| best.value.ceil() + Rational::ONE))
    }
}

/// To a power of a variable, at a value.
fn tangent(variable: usize, exponent: usize, value: &Rational) -> Multivariate {
    let slope = value.pow(exponent as i64 - 1) * Rational::from(exponent);
    let distance = Multivariate::variable(variable) - Multivariate::constant(value.clone());
    distance.scaled(&slope) + Multivariate::constant(value.pow(exponent as i64))
}

/// A number past which a polynomial in one variable is negative: its leading term outweighs all that are positive.
fn top_of(side: &Multivariate) -> Option<Rational> {
    let variable = side.variables()[0];
    let terms = side.terms().iter();
    let kept = terms
        .filter(|(monomial, factor)| factor.is_positive() || monomial.degree() == side.degree());
    let above = Multivariate::new(kept.cloned().collect()).as_polynomial(variable)?;
    let mut tops = (0..MAX_DOUBLINGS).map(|power| Rational::from(2).pow(power));
    tops.find(|top| above.at(top).is_negative())
}

/// Moves in the end of a variable's range that a linear inequality bounds, given the ranges of the others.
fn narrow(ranges: &mut [Range], side: &Multivariate, variable: usize) {
    let mut most = Rational::ZERO;
    for (monomial, factor) in side.terms() {
        let end = match monomial.powers().next() {
            None => Some(&Rational::ONE),
            Some((other, _)) if other == variable => continue,
            Some((other, _)) if factor.is_positive() => ranges[other].high.as_ref(),
            Some((other, _)) => ranges[other].low.as_ref(),
        };
        let Some(end) = end else { return };
        most += factor * end;
    }
    let slope = side.coefficient(&Monomial::power(variable, 1));
    let end = [-most / &slope];
    let range = &mut ranges[variable];
    if slope.is_positive() {
        range.low = range.low.take().into_iter().chain(end).max();
    } else {
        range.high = range.high.take().into_iter().chain(end).min();
    }
}
