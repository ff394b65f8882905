//! Sums of powers whose exponents hold letters, such as `(n - 1)*v/n + r^n*v^(1 - n)/n`: their text and their values.

use super::Letters;
use super::formulas::evaluate;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::arithmetic::{add, apply, multiply, sign};
use crate::runtime::ir::Operator;
use crate::runtime::value::Value;
use selten_game::letters::{Powers, Threshold, whole};
use selten_math::Rational;
use selten_math::polynomial::Formula;

/// A coefficient, and the bases with their exponents.
type Term = (Formula, Vec<[Formula; 2]>);

#[derive(Clone)]
pub struct SumOfPowers(Vec<Term>);

fn as_whole(formula: &Formula) -> Option<i64> {
    formula.as_constant()?.to_i64()
}

impl SumOfPowers {
    /// With this position for t, and the threshold for s.
    pub fn new(
        powers: &Powers,
        position: &Formula,
        threshold: Option<&Threshold>,
    ) -> SourceResult<SumOfPowers> {
        let mut terms: Vec<Term> = Vec::new();
        for (coefficient, [of_t, of_s]) in powers.terms() {
            let mut term = (coefficient.clone(), Vec::new());
            let threshold = threshold.map(|own| [own.base.clone(), &own.exponent * of_s]);
            for [base, exponent] in threshold
                .into_iter()
                .chain([[position.clone(), of_t.clone()]])
            {
                match as_whole(&exponent) {
                    Some(power) if power >= 0 || !base.is_zero() => {
                        term.0 = term.0.checked_mul(&base.pow(power)?)?
                    }
                    _ if base == whole(1) => {}
                    _ => term.1.push([base, exponent]),
                }
            }
            let mut merged = None;
            for (place, known) in terms.iter().enumerate() {
                merged = merged.or(sum(known, &term)?.map(|own| (place, own)));
            }
            match merged {
                Some((place, sum)) => terms[place] = sum,
                None => terms.push(term),
            }
        }
        terms.retain(|term| !term.0.is_zero());
        terms.sort_by_key(|term| term.1.len());
        Ok(SumOfPowers(terms))
    }

    fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.0
            .iter()
            .flat_map(|term| term.1.iter().flatten().chain([&term.0]))
    }

    pub fn is_constant(&self) -> bool {
        self.formulas().all(|own| own.variables().is_empty())
    }

    /// The variable before the letters is the bidder's value.
    pub fn text(&self, letters: &Letters, value_name: &str) -> String {
        let names = letters.variable_names(value_name);
        let bare = |formula: &Formula| {
            let text = letters.text_with(formula, &names, &[]);
            let is_word = text.chars().all(|own| own.is_alphabetic() || own == '_');
            match is_word || names.contains(&text.as_str()) || text.parse::<u64>().is_ok() {
                true => text,
                false => format!("({text})"),
            }
        };
        let mut text = String::new();
        for (coefficient, powers) in &self.0 {
            let powers = powers
                .iter()
                .map(|[base, exponent]| format!("{}^{}", bare(base), bare(exponent)));
            let term = letters.text_with(coefficient, &names, &Vec::from_iter(powers));
            text += &match term.strip_prefix('-') {
                _ if text.is_empty() => term,
                Some(rest) => format!(" - {rest}"),
                None => format!(" + {term}"),
            };
        }
        if text.is_empty() { "0".into() } else { text }
    }

    /// A function of the letters.
    pub fn value(self, letters: &Letters) -> Value {
        Value::function(
            self.text(letters, ""),
            letters.names.len(),
            move |_, given| self.at(given),
        )
    }

    pub fn at(&self, letters: &[Value]) -> SourceResult<Value> {
        let mut total = Value::from(Rational::ZERO);
        for (coefficient, powers) in &self.0 {
            let mut term = evaluate(coefficient, letters)?;
            for [base, exponent] in powers {
                // A threshold of 0 comes first, and outweighs a negative power of the position.
                if sign(&term).is_ok_and(|own| own.is_eq()) {
                    break;
                }
                let power = apply(
                    Operator::Power,
                    &evaluate(base, letters)?,
                    &evaluate(exponent, letters)?,
                )?;
                term = multiply(&term, &power)?;
            }
            total = add(&total, &term)?;
        }
        Ok(total)
    }
}

/// As one term, if the two have the same bases and their exponents differ by whole numbers.
fn sum(first: &Term, second: &Term) -> SourceResult<Option<Term>> {
    if first.1.len() != second.1.len() {
        return Ok(None);
    }
    let mut coefficients = [first.0.clone(), second.0.clone()];
    let mut powers = Vec::new();
    for (own, other) in first.1.iter().zip(&second.1) {
        let Some(gap) = as_whole(&(&own[1] - &other[1])).filter(|_| own[0] == other[0]) else {
            return Ok(None);
        };
        let higher = &mut coefficients[usize::from(gap < 0)];
        *higher = higher.checked_mul(&own[0].pow(gap.abs())?)?;
        powers.push(if gap < 0 { own.clone() } else { other.clone() });
    }
    Ok(Some((&coefficients[0] + &coefficients[1], powers)))
}
