//! A bound on an integral over a box that has sides without a top.
//!
//! Each term is bounded by an exponential in the distances from the box's corner, and that is integrated.

use crate::polynomial::{Atom, FIRST_ATOM, Formula, Function};
use crate::systems::Interval;

use super::evaluate::Arithmetic;

/// `size · exp(Σ rate · distance)`, with a rate for each side without a top. The high ends are meant.
#[derive(Clone)]
struct Majorant {
    size: Interval,
    rates: Vec<Interval>,
}

impl Majorant {
    fn times(mut self, other: &Majorant) -> Majorant {
        self.size = self.size * other.size;
        for (rate, more) in self.rates.iter_mut().zip(&other.rates) {
            *rate = *rate + *more;
        }
        self
    }
}

struct Tail<'a> {
    /// By variable. None reaches below zero.
    sides: &'a [Interval],
    /// The variables that have no top.
    open: Vec<usize>,
}

impl Formula {
    /// On the integral of its size. The sides are by variable, and start at zero or above.
    pub(super) fn tail_bound(&self, sides: &[Interval]) -> Option<f64> {
        let tail = Tail {
            sides,
            open: Vec::from_iter((0..sides.len()).filter(|&own| sides[own].high.is_infinite())),
        };
        let mut sum = Interval::ZERO;
        for term in tail.of_terms(self)? {
            let mut area = term.size;
            for rate in term.rates {
                area = area.divided(Interval::point((-rate.high).max(0.0)))?;
            }
            sum = sum + area;
        }
        for side in sides.iter().filter(|side| side.high.is_finite()) {
            sum = sum * Interval::around(side.width());
        }
        Some(sum.high)
    }
}

impl Tail<'_> {
    fn bounded(&self, values: Interval) -> Majorant {
        Majorant {
            size: Interval::point(values.magnitude()),
            rates: vec![Interval::ZERO; self.open.len()],
        }
    }

    fn on_box(&self, formula: &Formula) -> Interval {
        formula.enclosure(&|own| self.sides[own])
    }

    fn at_corner(&self, formula: &Formula) -> Interval {
        formula.enclosure(&|own| match self.open.contains(&own) {
            true => Interval::point(self.sides[own].low),
            false => self.sides[own],
        })
    }

    /// Their sum bounds the formula's size.
    fn of_terms(&self, formula: &Formula) -> Option<Vec<Majorant>> {
        let atoms = formula.atoms().iter().map(|atom| self.of_atom(atom));
        let atoms = atoms.collect::<Option<Vec<_>>>()?;
        let divisor = self.on_box(&formula.of_polynomial(formula.denominator().clone()));
        let mut terms = Vec::new();
        for (monomial, coefficient) in formula.numerator().terms() {
            let mut term = self.bounded(Interval::enclosing(coefficient).divided(divisor)?);
            for (variable, exponent) in monomial.powers() {
                let factor = match variable.checked_sub(FIRST_ATOM) {
                    Some(place) => atoms[place].clone(),
                    None => self.of_variable(variable)?,
                };
                term = std::iter::repeat_n(&factor, exponent).fold(term, Majorant::times);
            }
            terms.push(term);
        }
        Some(terms)
    }

    /// `r + d` is at most `r · exp(d/r)`.
    fn of_variable(&self, variable: usize) -> Option<Majorant> {
        let side = self.sides[variable];
        let Some(place) = self.open.iter().position(|&own| own == variable) else {
            return Some(self.bounded(side));
        };
        let start = Interval::point(side.low.max(1.0));
        let mut majorant = self.bounded(start);
        majorant.rates[place] = Interval::point(1.0).divided(start)?;
        Some(majorant)
    }

    fn of_atom(&self, atom: &Atom) -> Option<Majorant> {
        let argument = &atom.argument;
        let values = self.on_box(argument).under(atom.function).ok()?;
        match atom.function {
            // Its logarithm is concave, and so lies below the tangent at the corner.
            Function::Exp | Function::NormalDensity => {
                let corner = self.at_corner(argument);
                let tangent = match atom.function {
                    Function::Exp => Interval::point(1.0),
                    _ => Interval::ZERO - corner,
                };
                let slopes = self
                    .open
                    .iter()
                    .map(|&own| self.on_box(&argument.derivative(own)));
                Some(Majorant {
                    size: corner.under(atom.function).ok()?,
                    rates: slopes.map(|slope| tangent * slope).collect(),
                })
            }
            _ if values.magnitude().is_finite() => Some(self.bounded(values)),

            // A root or a logarithm is below its argument plus 1.
            _ => {
                let mut sum = self.bounded(Interval::point(values.low.min(-1.0)));
                for term in self.of_terms(argument)? {
                    sum.size = sum.size + term.size;
                    for (rate, other) in sum.rates.iter_mut().zip(term.rates) {
                        *rate = Interval::point(rate.high.max(other.high));
                    }
                }
                Some(sum)
            }
        }
    }
}
