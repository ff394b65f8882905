//! Sums of powers of two positions t and s, whose coefficients and exponents are formulas in the letters.

use super::whole;
use selten_math::polynomial::Formula;

#[derive(Clone, Debug, Default)]
pub struct Powers {
    /// Each coefficient with its exponents of t and of s. No coefficient is 0, and no two terms have the same exponents.
    terms: Vec<(Formula, [Formula; 2])>,
}

impl Powers {
    fn new(terms: impl IntoIterator<Item = (Formula, [Formula; 2])>) -> Powers {
        let mut merged: Vec<(Formula, [Formula; 2])> = Vec::new();
        for (coefficient, exponents) in terms {
            match merged.iter_mut().find(|known| known.1 == exponents) {
                Some(known) => known.0 += &coefficient,
                None => merged.push((coefficient, exponents)),
            }
        }
        merged.retain(|term| !term.0.is_zero());
        Powers { terms: merged }
    }

    /// A multiple of one power of t.
    pub fn term(coefficient: Formula, exponent: Formula) -> Powers {
        Powers::new([(coefficient, [exponent, whole(0)])])
    }

    pub fn constant(value: Formula) -> Powers {
        Powers::term(value, whole(0))
    }

    pub fn terms(&self) -> &[(Formula, [Formula; 2])] {
        &self.terms
    }

    pub fn plus(&self, other: &Powers) -> Powers {
        Powers::new(self.terms.iter().chain(&other.terms).cloned())
    }

    pub fn minus(&self, other: &Powers) -> Powers {
        self.plus(&other.times(&Powers::constant(whole(-1))))
    }

    pub fn equals(&self, other: &Powers) -> bool {
        self.minus(other).terms.is_empty()
    }

    pub fn times(&self, other: &Powers) -> Powers {
        let mut products = Vec::new();
        for (a, [t, s]) in &self.terms {
            for (b, [more_t, more_s]) in &other.terms {
                products.push((a * b, [t + more_t, s + more_s]));
            }
        }
        Powers::new(products)
    }

    /// In t.
    pub fn derivative(&self) -> Powers {
        let terms = self.terms.iter();
        Powers::new(terms.map(|(own, [t, s])| (own * t, [t - whole(1), s.clone()])))
    }

    /// From t = s up to t. Every exponent of t is above -1.
    pub fn integral(&self) -> Powers {
        let terms = self.terms.iter().filter_map(|(own, [t, s])| {
            let raised = t + whole(1);
            Some((own.checked_div(&raised).ok()?, [raised, s.clone()]))
        });
        let primitive = Powers::new(terms);
        primitive.minus(&primitive.at_threshold())
    }

    /// Where t = s.
    pub fn at_threshold(&self) -> Powers {
        let terms = self.terms.iter();
        Powers::new(terms.map(|(own, [t, s])| (own.clone(), [whole(0), t + s])))
    }

    /// Where t = 1.
    pub fn at_top(&self) -> Powers {
        let terms = self.terms.iter();
        Powers::new(terms.map(|(own, [_, s])| (own.clone(), [whole(0), s.clone()])))
    }

    /// Where s = 0, if every exponent of s is 0 or positive.
    pub fn without_threshold(&self) -> Powers {
        Powers::new(
            self.terms
                .iter()
                .filter(|term| term.1[1].is_zero())
                .cloned(),
        )
    }
}
