//! A number that is a formula, and the signs that are assumed of such numbers while a game's rules are unfolded.
//!
//! A test whose sign is not known fails, and leaves a question. The unfolder then runs the same steps for each answer.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Value;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use selten_math::local::{Conditions, Relation};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::split;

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
    first_obstacle: Option<Obstacle>,
    /// A test of the letters alone is decided at their point, and becomes one of these.
    letters: Conditions,
}

/// Why some steps could not be run.
pub enum Obstacle {
    /// The sign of this monic polynomial is not known.
    Question(Multivariate),
    /// They divide by a formula that is assumed to be zero.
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
        let signs = self.signs.as_ref().ok_or_else(not_plain)?;
        self.formula.sign_by(|polynomial| signs.of(polynomial))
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

    /// The order of two numbers, of which one at least is a formula.
    pub(super) fn compare_by_signs(&self, other: &Value) -> SourceResult<Ordering> {
        let difference = self.formula()?.checked_sub(&other.formula()?)?;
        match &Value::derived(difference, [self, other]) {
            Value::Formula(symbolic) => symbolic.sign(),
            constant => Ok(constant.rational()?.sign()),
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
