//! Polynomials and formulas as a textbook prints them: `2v/3`, `4 - c/3`, `(v^2 + 1/4)/(2v)`.

use super::{Formula, Monomial, Multivariate, Polynomial, Quotient};
use crate::Rational;

fn term(monomial: &Monomial, size: &Rational, names: &[&str]) -> String {
    let top = size.numerator();
    let bottom = size.denominator();
    let mut text = if top.is_one() && monomial.degree() > 0 {
        String::new()
    } else {
        top.to_string()
    };
    for (place, (variable, exponent)) in monomial.powers().enumerate() {
        let name = names
            .get(variable)
            .map_or_else(|| format!("x{variable}"), |name| name.to_string());
        // Only a single letter can stand against a number and still be read.
        if !text.is_empty() && (place > 0 || name.chars().count() > 1) {
            text.push('*');
        }
        text += &if exponent == 1 {
            name
        } else {
            format!("{name}^{exponent}")
        };
    }
    if bottom.is_one() {
        text
    } else {
        format!("{text}/{bottom}")
    }
}

impl Multivariate {
    /// `names[k]` is the name of variable `k`.
    pub fn text(&self, names: &[&str]) -> String {
        let mut terms: Vec<_> = self.terms().iter().collect();
        if self.leading().is_negative() {
            terms.sort_by_key(|term| term.0.degree());
            let first_positive = terms.iter().position(|term| term.1.is_positive());
            terms[..=first_positive.unwrap_or(0)].rotate_right(1);
        }
        let mut text = String::new();
        for (monomial, coefficient) in terms {
            text += match (text.is_empty(), coefficient.is_negative()) {
                (true, true) => "-",
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            text += &term(monomial, &coefficient.abs(), names);
        }
        if text.is_empty() { "0".into() } else { text }
    }
}

impl Formula {
    /// `names[k]` is the name of variable `k`.
    pub fn text(&self, names: &[&str]) -> String {
        if let Some(polynomial) = self.as_multivariate() {
            return polynomial.text(names);
        }
        let top = self.numerator();
        let bottom = self.denominator();
        let mut scale = if bottom.terms().len() == 1 {
            top.leading().denominator().into()
        } else {
            let coefficients: Vec<_> = top
                .terms()
                .iter()
                .chain(bottom.terms())
                .map(|term| term.1.clone())
                .collect();
            let whole = Polynomial::new(coefficients).primitive();
            Rational::from(whole[top.terms().len()].clone()).abs()
        };
        let has_positive = |p: &Multivariate| p.terms().iter().any(|term| term.1.is_positive());
        if top.leading().is_negative() && has_positive(&-bottom) {
            scale = -scale;
        }
        let top = top.scaled(&scale);
        let bottom = bottom.scaled(&scale);
        let is_atom = matches!(bottom.terms(), [(monomial, c)] if c.is_one() && monomial.powers().count() == 1);
        let grouped = |p: &Multivariate, bare: bool| {
            if bare {
                p.text(names)
            } else {
                format!("({})", p.text(names))
            }
        };
        format!(
            "{}/{}",
            grouped(&top, top.terms().len() == 1),
            grouped(&bottom, is_atom)
        )
    }
}

impl Polynomial {
    pub fn text(&self, variable: &str) -> String {
        Multivariate::from_polynomial(self, 0).text(&[variable])
    }
}

impl Quotient {
    pub fn text(&self, variable: &str) -> String {
        Formula::from_quotient(self, 0).text(&[variable])
    }
}
