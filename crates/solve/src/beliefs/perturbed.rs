//! Probabilities that vanish with a tremble ε, and the distributions that their lowest terms leave in the limit.

use super::region::Mix;
use selten_math::Rational;
use selten_math::linear::normalised;
use selten_math::pivot::LowestTerm;

/// The lowest term of a probability.
#[derive(Clone)]
pub(super) struct Perturbed {
    /// The outcomes on the way that chance never draws. Each is less likely than any tremble.
    impossible_draws: usize,
    /// The power of ε.
    order: usize,
    coefficient: Rational,
}

impl Perturbed {
    pub const ONE: Perturbed = Perturbed {
        impossible_draws: 0,
        order: 0,
        coefficient: Rational::ONE,
    };

    /// `ε^floor`, plus an excess that is not negative.
    pub fn above(floor: usize, excess: Option<LowestTerm>) -> Perturbed {
        let mut sum = Perturbed {
            order: floor,
            ..Perturbed::ONE
        };
        match excess {
            Some(term) if term.order == floor => sum.coefficient += term.coefficient,
            Some(term) if term.order < floor => {
                sum.order = term.order;
                sum.coefficient = term.coefficient;
            }
            _ => {}
        }
        sum
    }

    pub fn multiply(&mut self, other: &Perturbed) {
        self.impossible_draws += other.impossible_draws;
        self.order += other.order;
        self.coefficient *= &other.coefficient;
    }

    /// Multiplies by the probability of an outcome of chance.
    pub fn draw(&mut self, odds: &Rational) {
        if odds.is_zero() {
            self.impossible_draws += 1;
        } else {
            self.coefficient *= odds;
        }
    }

    fn rarity(&self) -> (usize, usize) {
        (self.impossible_draws, self.order)
    }
}

/// The distribution that is proportional to these probabilities, as ε vanishes.
pub(super) fn limit(terms: &[Perturbed]) -> Mix {
    let least = terms.iter().map(Perturbed::rarity).min();
    let mut weights = vec![Rational::ZERO; terms.len()];
    for (weight, term) in weights.iter_mut().zip(terms) {
        if Some(term.rarity()) == least {
            *weight = term.coefficient.clone();
        }
    }
    normalised(&weights).expect("the lowest terms are positive")
}
