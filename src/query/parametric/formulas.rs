//! The numbers of one regime: formulas in the parameter, or their values if the regime is a single one.

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::value::{Style, Value};
use selten_game::{Label, Symbol};
use selten_math::algebraic::value_at;
use selten_math::polynomial::Quotient;
use selten_math::{Control, Real};
use selten_verify::parametric::Span;

pub struct Formulas<'a> {
    pub parameter: Symbol,
    pub span: &'a Span,
}

impl Formulas<'_> {
    /// The number, if the formula has only one value in the regime.
    pub fn constant(&self, formula: &Quotient) -> Option<Value> {
        match formula.as_constant() {
            Some(number) => Some(number.into()),
            None if self.span.is_point() => evaluate(formula, &self.span.low).ok(),
            None => None,
        }
    }

    /// A number, or a function of the parameter that prints as its formula.
    pub fn value(&self, formula: &Quotient) -> Value {
        if let Some(number) = self.constant(formula) {
            return number;
        }
        let text = formula.text(self.parameter.as_str());
        let formula = formula.clone();
        Value::function(text, 1, move |_, arguments| {
            evaluate(&formula, &arguments[0].real()?)
        })
    }

    pub fn text(&self, formula: &Quotient, style: &Style) -> String {
        match self.constant(formula) {
            Some(number) => style.number(number),
            None => formula.text(self.parameter.as_str()),
        }
    }

    /// In the game's own units.
    pub fn payoffs(&self, payoffs: &[Quotient], style: &Style) -> String {
        let mut texts = payoffs.iter().map(|paid| match style.in_costs {
            true => self.text(&-paid, style),
            false => self.text(paid, style),
        });
        texts.join(", ")
    }

    /// `Hawk with probability 4/harm, else Dove`.
    pub fn mix(&self, actions: &[Label], odds: &[Quotient], style: &Style) -> String {
        let numbers = odds.iter().map(|odds| self.constant(odds));
        if let Some(numbers) = numbers.collect::<Option<Vec<Value>>>() {
            return style.mix(actions, numbers);
        }
        let used = Vec::from_iter(actions.iter().zip(odds).filter(|(_, odds)| !odds.is_zero()));
        let mut parts = Vec::new();
        for (place, (action, odds)) in used.iter().enumerate() {
            parts.push(if place + 1 < used.len() {
                format!("{action} with probability {}", self.text(odds, style))
            } else {
                format!("else {action}")
            });
        }
        parts.join(", ")
    }
}

fn evaluate(formula: &Quotient, value: &Real) -> SourceResult<Value> {
    match value_at(formula, value, &Control::default())? {
        Some(number) => Ok(number.into()),
        None => Err(Diagnostic::new("this formula divides by zero there")),
    }
}
