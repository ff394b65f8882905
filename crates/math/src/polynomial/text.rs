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
            // The lowest degree then comes first, unless a positive term can.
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
        let scale = self.tidiest_scale();
        let top = self.numerator().scaled(&scale);
        let bottom = self.denominator().scaled(&scale);
        let is_atom = matches!(bottom.terms(), [(monomial, c)] if c.is_one() && monomial.powers().count() == 1);
        format!(
            "{}/{}",
            grouped(top.text(names), top.terms().len() == 1),
            grouped(bottom.text(names), is_atom)
        )
    }

    /// The number by which to multiply above and below the line.
    fn tidiest_scale(&self) -> Rational {
        let top = self.numerator();
        let bottom = self.denominator();

        // Over a single term only the leading coefficient is made whole, and otherwise all are.
        let scale = if bottom.terms().len() == 1 {
            top.leading().denominator().into()
        } else {
            let terms = top.terms().iter().chain(bottom.terms());
            let whole = Polynomial::new(terms.map(|term| term.1.clone()).collect()).primitive();
            Rational::from(whole[top.terms().len()].clone()).abs()
        };

        // A minus sign moves below the line if some term there becomes positive by it.
        let absorbs_sign = bottom.terms().iter().any(|term| term.1.is_negative());
        if top.leading().is_negative() && absorbs_sign {
            -scale
        } else {
            scale
        }
    }
}

fn grouped(text: String, is_bare: bool) -> String {
    if is_bare { text } else { format!("({text})") }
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
