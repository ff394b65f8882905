//! A formula as a product of its factors: `(a - c)^2/(9b)`.

use super::{Atom, FIRST_ATOM, Formula, Function, Multivariate};
use crate::{Integer, Rational};

impl Formula {
    /// `names[k]` is the name of variable `k`. A factor is turned round if it `is_negative`, and `more` are further factors
    /// above the line.
    pub fn factored_text(
        &self,
        names: &[&str],
        is_negative: &dyn Fn(&Formula) -> bool,
        more: &[String],
    ) -> String {
        if self.is_zero() {
            return "0".into();
        }

        // A number that has a root is taken out of one.
        let mut parts = [self.numerator().clone(), self.denominator().clone()];
        let mut atoms = Vec::new();
        for (stand_in, atom) in (FIRST_ATOM..).zip(self.atoms()) {
            let has_power = parts.iter().any(|own| own.degree_in(stand_in) > 1);
            let (multiple, text) = atom.factored_text(names, is_negative, has_power);
            let scaled = Multivariate::variable(stand_in).scaled(&multiple);
            parts = parts.map(|own| own.substitute(stand_in, &scaled));
            atoms.push((multiple, text));
        }
        let is_negative = |factor: &Multivariate| {
            let mut factor = factor.clone();
            for (stand_in, (multiple, _)) in (FIRST_ATOM..).zip(&atoms) {
                factor = factor.substitute(
                    stand_in,
                    &Multivariate::variable(stand_in).scaled(&multiple.recip()),
                );
            }
            is_negative(&self.of_polynomial(factor))
        };

        let [mut top, mut bottom] = parts.map(|own| own.factorization());
        let mut scale = &top.scale / &bottom.scale;
        for (factor, exponent) in top.powers.iter_mut().chain(&mut bottom.powers) {
            if is_difference(factor) && is_negative(factor) {
                *factor = -&*factor;
                scale = if *exponent % 2 == 1 { -scale } else { scale };
            }
        }

        // A minus sign goes into a difference above the line, if there is one.
        let mut odd = top.powers.iter_mut().filter(|own| own.1 % 2 == 1);
        if scale.is_negative()
            && let Some((factor, _)) = odd.find(|own| is_difference(&own.0))
        {
            *factor = -&*factor;
            scale = -scale;
        }

        // Each atom is printed as one more variable would be.
        for (factor, _) in top.powers.iter_mut().chain(&mut bottom.powers) {
            *factor =
                factor.renamed(&|k| k.checked_sub(FIRST_ATOM).map_or(k, |own| names.len() + own));
        }
        let names = &Vec::from_iter(
            names
                .iter()
                .copied()
                .chain(atoms.iter().map(|own| own.1.as_str())),
        );

        if let ([(only, 1)], [], []) = (&top.powers[..], &bottom.powers[..], more)
            && scale.is_one()
        {
            return only.text(names);
        }
        let sign = if scale.is_negative() { "-" } else { "" };
        let above = [power_texts(&top.powers, names), more.to_vec()].concat();
        let above = product_text(scale.abs().numerator(), &above);
        let below = power_texts(&bottom.powers, names);
        let count = below.len() + usize::from(!scale.is_integer());
        let below = product_text(scale.denominator(), &below);
        match count {
            0 => format!("{sign}{above}"),
            1 => format!("{sign}{above}/{below}"),
            _ => format!("{sign}{above}/({below})"),
        }
    }
}

impl Atom {
    /// The atom is this number times what the text says.
    fn factored_text(
        &self,
        names: &[&str],
        is_negative: &dyn Fn(&Formula) -> bool,
        has_power: bool,
    ) -> (Rational, String) {
        let text = |argument: &Formula| argument.factored_text(names, is_negative, &[]);
        let degree = match self.function {
            Function::Ln => return (Rational::ONE, format!("ln({})", text(&self.argument))),
            Function::Exp => return (Rational::ONE, format!("exp({})", text(&self.argument))),
            Function::NormalCdf => return (Rational::ONE, format!("Φ({})", text(&self.argument))),
            Function::NormalDensity => {
                return (Rational::ONE, format!("φ({})", text(&self.argument)));
            }
            Function::Root(degree) => degree,
        };
        let [top, bottom] = [self.argument.numerator(), self.argument.denominator()]
            .map(|own| own.factorization().scale);
        let multiple = (top / bottom).abs().root(degree).unwrap_or(Rational::ONE);
        let inside = text(&(&self.argument / Formula::from(multiple.pow(degree as i64))));
        let root = match degree {
            2 => return (multiple, format!("sqrt({inside})")),
            _ if names.contains(&inside.as_str()) => format!("{inside}^(1/{degree})"),
            _ => format!("({inside})^(1/{degree})"),
        };
        (multiple, if has_power { format!("({root})") } else { root })
    }
}

fn is_difference(polynomial: &Multivariate) -> bool {
    let mut terms = polynomial.terms().iter();
    terms.any(|term| term.1.sign() != polynomial.leading().sign())
}

fn power_texts(powers: &[(Multivariate, usize)], names: &[&str]) -> Vec<String> {
    let mut texts = Vec::new();
    for (factor, exponent) in powers {
        let base = match factor.terms().len() {
            1 => factor.text(names),
            _ => format!("({})", factor.text(names)),
        };
        texts.push(match exponent {
            1 => base,
            _ => format!("{base}^{exponent}"),
        });
    }
    texts
}

fn product_text(number: Integer, factors: &[String]) -> String {
    let product = factors.join("*");

    // Only a single letter can stand against a number and still be read.
    let first_name = product
        .chars()
        .take_while(|own| own.is_alphanumeric() || *own == '_');
    let is_letter = product.starts_with(char::is_alphabetic) && first_name.count() == 1;
    match factors {
        [] => number.to_string(),
        _ if number.is_one() => product,
        _ if is_letter => format!("{number}{product}"),
        _ => format!("{number}*{product}"),
    }
}
