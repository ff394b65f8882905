//! Polynomials and formulas as a textbook prints them: `2v/3`, `4 - c/3`, `(v^2 + 1/4)/(2v)`.

use itertools::Itertools;

use super::{Atom, FIRST_ATOM, Formula, Function, Monomial, Multivariate, Polynomial, Quotient};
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
        let name = name_of(variable, names);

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
        if !self.is_rational() {
            return self.text_with_atoms(names);
        }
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

    /// Each power of an atom is printed as one more variable would be.
    fn text_with_atoms(&self, names: &[&str]) -> String {
        let first = self.variables().last().map_or(0, |last| last + 1);
        let parts = [self.numerator(), self.denominator()];
        let terms = parts.iter().flat_map(|part| part.terms());
        let powers = terms
            .flat_map(|term| term.0.powers())
            .filter(|power| power.0 >= FIRST_ATOM);
        let powers = Vec::from_iter(powers.sorted().dedup());
        let [top, bottom] = parts.map(|part| {
            let mut terms = Vec::new();
            for (monomial, coefficient) in part.terms() {
                let factors = monomial.powers().map(|power| {
                    let place = powers.binary_search(&power);
                    place.map_or(power, |place| (first + place, 1))
                });
                terms.push((Monomial::product(factors), coefficient.clone()));
            }
            Multivariate::new(terms)
        });

        let mut all = Vec::from_iter((0..first).map(|variable| name_of(variable, names)));
        for (stand_in, exponent) in powers {
            all.push(self.atoms()[stand_in - FIRST_ATOM].text(exponent, names));
        }
        Formula::from_coprime(top, bottom).text(&Vec::from_iter(all.iter().map(String::as_str)))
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

impl Atom {
    /// `sqrt(x)`, `x^(2/3)` or `ln(x)^2`.
    fn text(&self, exponent: usize, names: &[&str]) -> String {
        let argument = self.argument.text(names);
        let name = match self.function {
            Function::Root(degree) if degree == 2 * exponent => return format!("sqrt({argument})"),
            Function::Root(degree) => {
                let is_bare = argument.chars().all(char::is_alphabetic);
                let exponent = Rational::new(exponent, degree);
                return format!("{}^({exponent})", grouped(argument, is_bare));
            }
            Function::Ln => "ln",
            Function::Exp => "exp",
            Function::NormalCdf => "Φ",
            Function::NormalDensity => "φ",
        };
        match exponent {
            1 => format!("{name}({argument})"),
            _ => format!("{name}({argument})^{exponent}"),
        }
    }
}

fn name_of(variable: usize, names: &[&str]) -> String {
    let name = names.get(variable);
    name.map_or_else(|| format!("x{variable}"), |name| name.to_string())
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
