//! A function of a bidder's value as an exact formula.

use selten_math::algebraic::value_at;
use selten_math::polynomial::{Formula, Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};

/// A formula of higher degree is printed in the position along the support, where it has fewer terms.
const MAX_EXPANDED_DEGREE: usize = 6;
const MAX_READABLE_BITS: usize = 400;

/// `main(t) + multiple(t) · constant`, where t is the position along the support.
#[derive(Clone, Debug)]
pub struct ClosedForm {
    /// The value at each position.
    pub value: Polynomial,
    main: Quotient,
    /// The multiple and the constant, if that is irrational.
    irrational: Option<(Quotient, Real)>,
}

impl ClosedForm {
    pub fn new(value: &Polynomial, main: impl Into<Quotient>) -> ClosedForm {
        ClosedForm {
            value: value.clone(),
            main: main.into(),
            irrational: None,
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
        let multiple = Quotient::new(Polynomial::one(), denominator.clone());
        ClosedForm {
            value: value.clone(),
            main: Quotient::new(numerator.clone(), denominator.clone()),
            irrational: Some((multiple, constant.clone())),
        }
    }

    pub fn at(&self, value: &Rational, control: &Control) -> Result<Real> {
        let found = self.unless_pole(value, control)?;
        found.ok_or_else(|| Error::Failed(format!("the formula has no value at {value}")))
    }

    fn unless_pole(&self, value: &Rational, control: &Control) -> Result<Option<Real>> {
        let position = (value - self.value.coefficient(0)) / self.value.leading();
        let main = self.main.at(&position);
        let Some((multiple, constant)) = &self.irrational else {
            return Ok(main.map(Real::from));
        };
        let Some((main, multiple)) = main.zip(multiple.at(&position)) else {
            return Ok(None);
        };
        value_at(
            &Polynomial::new(vec![main, multiple]).into(),
            constant,
            control,
        )
    }

    /// Whether it has few enough terms and digits to be read.
    pub fn is_short(&self) -> bool {
        let mut bits = 0;
        for polynomial in [self.main.numerator(), self.main.denominator()] {
            let terms = polynomial.coefficients().iter().filter(|c| !c.is_zero());
            bits += terms.map(|c| 8 + c.bits()).sum::<usize>();
        }
        bits <= MAX_READABLE_BITS
    }

    /// In `v`, such as `2v/3`, with a clause for each other letter that it needs.
    pub fn text(&self) -> String {
        let offset = Polynomial::new(vec![-self.value.coefficient(0), Rational::ONE]);
        let position = offset.scaled(&self.value.leading().recip());
        let degree = self
            .main
            .numerator()
            .degree()
            .max(self.main.denominator().degree());
        let expansion = (degree <= MAX_EXPANDED_DEGREE).then_some(&position);

        let mut formula = written(&self.main, expansion);
        let mut variable = "v";
        let mut notes = Vec::new();
        if expansion.is_none() && position != Polynomial::variable() {
            variable = "t";
            notes.push(format!("t = {}", position.text("v")));
        }
        if let Some((multiple, Real::Algebraic(constant))) = &self.irrational {
            formula += &(written(multiple, expansion) * Formula::variable(1));
            notes.push(format!("k = {constant}"));
        }

        let text = formula.text(&[variable, "k"]);
        if notes.is_empty() {
            text
        } else {
            format!("{text}, where {}", notes.join(" and "))
        }
    }
}

/// With the `position` put in for its variable, if that is given.
fn written(quotient: &Quotient, position: Option<&Polynomial>) -> Formula {
    let Some(position) = position else {
        return Formula::from_quotient(quotient, 0);
    };
    let numerator = quotient.numerator().compose(position);
    let denominator = quotient.denominator().compose(position);
    Formula::from_quotient(&Quotient::from_coprime(numerator, denominator), 0)
}
