//! A number that is a formula, and the signs that are assumed of such numbers while a game's rules are unfolded.
//!
//! A test whose sign is not known fails, and leaves a question. The unfolder then runs the same steps for each answer.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Value;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use selten_math::approximate::Operand;
use selten_math::local::{Conditions, Relation};
use selten_math::polynomial::{Formula, Function, Multivariate};
use selten_math::systems::{System, split};
use selten_math::{Control, Rational};

pub struct Symbolic {
    pub formula: Formula,
    /// Only what depends on a continuous action has them, and can be tested.
    pub signs: Option<Arc<Signs>>,
}

#[derive(Default)]
pub struct Signs(Mutex<Assumptions>);

#[derive(Default)]
struct Assumptions {
    known: Vec<(Multivariate, Ordering)>,
    /// Those signs, and the ends of the intervals.
    region: System,
    first_obstacle: Option<Obstacle>,
    /// A test of the letters alone is decided at their point, and becomes one of these.
    letters: Conditions,
    /// If a number without a formula may be rounded to a rational: whether one was.
    has_rounded: Option<bool>,
}

/// Why some steps could not be run.
pub enum Obstacle {
    /// The sign of this monic polynomial is not known.
    Question(Multivariate),
    /// They divide by zero, or take a root or a logarithm that does not exist.
    Undefined,
}

pub fn not_plain() -> Diagnostic {
    Diagnostic::new(
        "this needs a plain number, but it depends on a continuous action, a continuous type or a varied parameter",
    )
    .with_status(Status::Symbolic)
}

impl Signs {
    pub fn with_letters(letters: Conditions) -> Signs {
        Signs(Mutex::new(Assumptions {
            letters,
            ..Assumptions::default()
        }))
    }

    /// Beside a number that has these, one that has no formula is rounded to a rational.
    pub fn rounding() -> Signs {
        Signs(Mutex::new(Assumptions {
            has_rounded: Some(false),
            ..Assumptions::default()
        }))
    }

    pub fn has_rounded(&self) -> bool {
        self.assumptions().has_rounded == Some(true)
    }

    /// A number's formula, or else a rational near it if that is allowed.
    pub fn formula_of(&self, number: &Value) -> SourceResult<Formula> {
        number.exact_formula().or_else(|error| {
            let rounded = number.float().ok().and_then(Rational::from_f64);
            match (rounded, &mut self.assumptions().has_rounded) {
                (Some(rounded), Some(has_rounded)) => {
                    *has_rounded = true;
                    Ok(rounded.into())
                }
                _ => Err(error),
            }
        })
    }

    pub fn letter_count(&self) -> usize {
        self.assumptions().letters.point().len()
    }

    /// What the steps so far have relied on.
    pub fn letters(&self) -> Conditions {
        self.assumptions().letters.clone()
    }

    fn keeps_nonzero(&self, formula: &Formula) -> bool {
        let letters = &mut self.assumptions().letters;
        letters.require(formula, Relation::Nonzero)
    }

    /// Runs some steps, given the signs of some monic polynomials. Their result counts only if there is no obstacle.
    pub fn assuming<T>(
        &self,
        known: &[(Multivariate, Ordering)],
        steps: impl FnOnce() -> T,
    ) -> (T, Option<Obstacle>) {
        self.assumptions().known = known.to_vec();
        let result = steps();
        (result, self.assumptions().first_obstacle.take())
    }

    /// Notes conditions that hold in the steps to come, which may spare a question.
    pub fn confine(&self, region: &System) {
        self.assumptions().region.clone_from(region);
    }

    fn is_never_negative(&self, formula: &Formula) -> bool {
        formula.as_multivariate().is_some_and(|polynomial| {
            let mut region = self.assumptions().region.clone();
            region.require(polynomial, Ordering::Less);
            region.may_hold(&Control::default()) == Ok(false)
        })
    }

    fn assumptions(&self) -> MutexGuard<'_, Assumptions> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stop(&self, obstacle: Obstacle) -> Diagnostic {
        self.assumptions().first_obstacle.get_or_insert(obstacle);
        not_plain()
    }

    /// Factor by factor, which keeps the questions simple.
    fn of(&self, polynomial: &Multivariate) -> SourceResult<Ordering> {
        let leading = polynomial.leading().sign();
        if polynomial.degree() == 0 {
            return Ok(leading);
        }
        let of_letters = self
            .assumptions()
            .letters
            .keep_sign(&polynomial.clone().into());
        if let Some(sign) = of_letters {
            return Ok(sign);
        }
        let times = |a: Ordering, b: Ordering| (a as i8 * b as i8).cmp(&0);
        if let Some([first, second]) = split(polynomial) {
            let first = self.of(&first)?;
            return Ok(if first.is_eq() {
                first
            } else {
                times(first, self.of(&second)?)
            });
        }
        let monic = polynomial.monic();
        let known = self
            .assumptions()
            .known
            .iter()
            .find(|own| own.0 == monic)
            .map(|own| own.1);
        known
            .map(|sign| times(sign, leading))
            .ok_or_else(|| self.stop(Obstacle::Question(monic)))
    }
}

impl Symbolic {
    pub fn sign(&self) -> SourceResult<Ordering> {
        let signs = self.signs()?;
        let found = self.formula.sign_by_cases(&mut |own| signs.of(own))?;
        found.ok_or_else(|| {
            let message = "where this changes sign is not given by polynomials in the actions";
            Diagnostic::new(message).with_status(Status::Symbolic)
        })
    }

    fn signs(&self) -> SourceResult<&Arc<Signs>> {
        self.signs.as_ref().ok_or_else(not_plain)
    }

    pub fn exp(&self) -> SourceResult<Value> {
        let signs = self.signs()?;
        Ok(Value::symbolic(
            self.formula.apply(Function::Exp)?,
            Some(signs),
        ))
    }

    pub fn ln(&self) -> SourceResult<Value> {
        let signs = self.signs()?;
        if self.sign()?.is_le() {
            return Err(signs.stop(Obstacle::Undefined));
        }
        Ok(Value::symbolic(
            self.formula.apply(Function::Ln)?,
            Some(signs),
        ))
    }

    /// For an exponent that is not whole.
    pub fn power(&self, exponent: &Rational) -> SourceResult<Formula> {
        let signs = self.signs()?;
        if exponent.is_positive() && signs.is_never_negative(&self.formula) {
            return Ok(self.formula.power(exponent)?);
        }
        match self.sign()? {
            Ordering::Greater => Ok(self.formula.power(exponent)?),
            Ordering::Equal if exponent.is_positive() => Ok(Rational::ZERO.into()),
            Ordering::Less if exponent.denominator() % 2 != 0 => {
                let size = (-&self.formula).power(exponent)?;
                Ok(if exponent.numerator() % 2 == 0 {
                    size
                } else {
                    -size
                })
            }
            _ => Err(signs.stop(Obstacle::Undefined)),
        }
    }

    /// Fails where a continuous action makes it zero.
    pub fn require_nonzero(&self) -> SourceResult<()> {
        match &self.signs {
            Some(signs) if signs.keeps_nonzero(&self.formula) => Ok(()),
            Some(signs) if self.sign()?.is_eq() => Err(signs.stop(Obstacle::Undefined)),
            _ => Ok(()),
        }
    }
}

impl Value {
    /// A plain number if the formula is a constant.
    pub fn symbolic(formula: Formula, signs: Option<&Arc<Signs>>) -> Value {
        match formula.as_constant() {
            Some(number) => Value::Number(number),
            None if !formula.is_rational()
                && let Some(Operand::Approximate(number)) = formula.as_operand() =>
            {
                Value::Approximate(number)
            }
            None => Value::Formula(Arc::new(Symbolic {
                formula,
                signs: signs.cloned(),
            })),
        }
    }

    /// A formula that was worked out from these two numbers.
    pub fn derived(formula: Formula, operands: [&Value; 2]) -> Value {
        let signs = operands.into_iter().find_map(|operand| match operand {
            Value::Formula(symbolic) => symbolic.signs.as_ref(),
            _ => None,
        });
        Value::symbolic(formula, signs)
    }

    /// As a formula that is combined with another. Beside a continuous action, a number such as `ln(2)` is one too.
    pub fn formula_beside(&self, other: &Value) -> SourceResult<Formula> {
        if let Value::Formula(symbolic) = other
            && let Some(signs) = &symbolic.signs
        {
            return signs.formula_of(self);
        }
        self.formula()
    }

    /// As a formula, even if it is a number such as `sqrt(2)` that remembers how it came about.
    pub fn exact_formula(&self) -> SourceResult<Formula> {
        match self {
            Value::Approximate(_) => self.operand()?.formula().map_or_else(|| self.formula(), Ok),
            _ => self.formula(),
        }
    }

    /// The order of two numbers, of which one at least is a formula.
    pub(super) fn compare_by_signs(&self, other: &Value) -> SourceResult<Ordering> {
        let difference = self
            .formula_beside(other)?
            .checked_sub(&other.formula_beside(self)?)?;
        match &Value::derived(difference, [self, other]) {
            Value::Formula(symbolic) => symbolic.sign(),
            constant => crate::runtime::eval::arithmetic::sign(constant),
        }
    }

    /// Whether it is a formula, or a list or tuple with one inside.
    pub(super) fn has_formula(&self) -> bool {
        match self {
            Value::Formula(_) => true,
            Value::Tuple(items) | Value::List(items) => items.iter().any(Value::has_formula),
            _ => false,
        }
    }
}
