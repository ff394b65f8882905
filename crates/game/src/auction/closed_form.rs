//! A function of a bidder's value as an exact formula.

use selten_math::elementary::Point;
use selten_math::polynomial::{Formula, Multivariate, Polynomial, Quotient};
use selten_math::{Control, Rational, Real, Result};

/// A formula of higher degree is printed in the position along the support, where it has fewer terms.
const MAX_EXPANDED_DEGREE: usize = 6;
const MAX_READABLE_BITS: usize = 400;

/// Formulas whose variable 0 is the position along the support, and whose others are irrational constants.
#[derive(Clone, Debug)]
pub struct ClosedForm {
    /// The value at each position.
    pub value: Polynomial,
    /// One for each stretch of values, from the lowest up.
    pub formulas: Vec<Formula>,
    /// The value from which each formula but the first holds.
    pub breaks: Vec<Real>,
    pub constants: Vec<Real>,
}

impl ClosedForm {
    pub fn new(value: &Polynomial, function: impl Into<Quotient>) -> ClosedForm {
        ClosedForm::of_formula(value, Formula::from_quotient(&function.into(), 0))
    }

    pub fn of_formula(value: &Polynomial, formula: Formula) -> ClosedForm {
        ClosedForm {
            value: value.clone(),
            formulas: vec![formula],
            breaks: Vec::new(),
            constants: Vec::new(),
        }
    }

    /// From formulas in the value itself, each with the value from which it holds. There is at least one.
    pub fn of_pieces(mut pieces: Vec<(Real, Formula)>, constants: &[Real]) -> ClosedForm {
        pieces.dedup_by(|next, kept| next.1 == kept.1);
        let (mut breaks, formulas): (Vec<_>, _) = pieces.into_iter().unzip();
        breaks.remove(0);
        ClosedForm {
            value: Polynomial::variable(),
            formulas,
            breaks,
            constants: constants.to_vec(),
        }
    }

    /// `(numerator + constant) / denominator`.
    pub fn shifted(
        value: &Polynomial,
        numerator: &Polynomial,
        constant: &Real,
        denominator: &Polynomial,
    ) -> ClosedForm {
        if let Real::Rational(constant) = constant {
            let numerator = numerator + Polynomial::from(constant.clone());
            return ClosedForm::new(value, Quotient::new(numerator, denominator.clone()));
        }
        let top = Multivariate::from_polynomial(numerator, 0) + Multivariate::variable(1);
        let bottom = Multivariate::from_polynomial(denominator, 0);
        ClosedForm {
            constants: vec![constant.clone()],
            ..ClosedForm::of_formula(value, Formula::new(&top, &bottom))
        }
    }

    /// The position of each value.
    pub fn position(&self) -> Polynomial {
        let offset = Polynomial::new(vec![-self.value.coefficient(0), Rational::ONE]);
        offset.scaled(&self.value.leading().recip())
    }

    /// The one that holds at a value.
    pub fn formula_around(&self, value: &Rational) -> &Formula {
        let here = Real::from(value.clone());
        &self.formulas[self
            .breaks
            .partition_point(|end| end.compare(&here).is_le())]
    }

    /// Nothing at a pole. It is a float if it takes a logarithm, or is of a high degree.
    pub fn at(&self, value: &Rational, control: &Control) -> Result<Option<Real>> {
        let formula = self.formula_around(value);
        let position = self.position().at(value);

        // Horner's rule is far quicker at a high degree.
        if let Some(function) = formula.as_quotient(0) {
            return Ok(function.at(&position).map(Real::from));
        }
        let values = |k: usize| match k {
            0 => position.clone().into(),
            _ => self.constants[k - 1].clone(),
        };
        let point = Point {
            values: &values,
            control,
        };
        point.value(formula)
    }

    fn polynomials(&self) -> impl Iterator<Item = &Multivariate> {
        let formulas = self.formulas.iter();
        formulas.flat_map(|own| [own.numerator(), own.denominator()])
    }

    /// Whether it has few enough terms and digits to be read.
    pub fn is_short(&self) -> bool {
        let terms = self.polynomials().flat_map(Multivariate::terms);
        terms.map(|term| 8 + term.1.bits()).sum::<usize>() <= MAX_READABLE_BITS
    }

    /// In `v`, such as `2v/3`, with a clause for each other letter that it needs.
    pub fn text(&self) -> String {
        let position = self.position();
        let mut formulas = self.formulas.clone();
        let mut names = vec!["v".to_string()];
        let mut notes = Vec::new();
        if position != Polynomial::variable() {
            match self.in_value() {
                Some(expanded) => formulas = expanded,
                None => {
                    names[0] = "t".into();
                    notes.push(format!("t = {}", position.text("v")));
                }
            }
        }
        for (variable, constant) in (1..).zip(&self.constants) {
            names.push(match self.constants.len() {
                1 => "k".into(),
                _ => format!("k{variable}"),
            });
            if formulas.iter().any(|own| own.depends_on(variable)) {
                notes.push(format!("{} = {}", names[variable], number_text(constant)));
            }
        }

        let names = Vec::from_iter(names.iter().map(String::as_str));
        let mut text = String::new();
        for (formula, end) in formulas.iter().zip(&self.breaks) {
            let end = number_text(end);
            text += &format!("if v < {end} then {} else ", formula.text(&names));
        }
        text += &formulas[self.breaks.len()].text(&names);
        if notes.is_empty() {
            text
        } else {
            format!("{text}, where {}", notes.join(" and "))
        }
    }

    /// With the value for variable 0, unless the degree is high.
    pub fn in_value(&self) -> Option<Vec<Formula>> {
        let mut polynomials = self.polynomials();
        if polynomials.any(|own| own.degree_in(0) > MAX_EXPANDED_DEGREE) {
            return None;
        }
        let position = Formula::from_quotient(&self.position().into(), 0);
        let formulas = self.formulas.iter();
        formulas
            .map(|own| own.substitute(0, &position).ok())
            .collect()
    }
}

fn number_text(number: &Real) -> String {
    match number {
        Real::Rational(number) => number.to_string(),
        Real::Algebraic(number) => number.to_string(),
        Real::Approximate(number) => super::short(*number),
    }
}
