//! The payoffs and probabilities of a tree that depend on a parameter, as variables of its polynomials.
//!
//! After the variables of the moves comes the parameter, as a share of its range, and then one for each such number.

use indexmap::IndexSet;
use selten_game::tree::ParametricTree;
use selten_math::Rational;
use selten_math::polynomial::{Multivariate, Polynomial};
use selten_math::systems::System;

pub struct Symbols {
    /// By node, by payoff or outcome: its variable, unless it is fixed.
    by_node: Vec<Vec<Option<usize>>>,
    /// The parameter's variable, if there is a parameter.
    share: Option<usize>,
    /// By symbol: its numerator, and its denominator, which is positive inside the range.
    values: Vec<[Multivariate; 2]>,
}

pub(super) static NO_SYMBOLS: Symbols = Symbols {
    by_node: Vec::new(),
    share: None,
    values: Vec::new(),
};

impl Symbols {
    /// No number may have a pole inside the range.
    pub fn new(game: &ParametricTree, from: &Rational, to: &Rational) -> Symbols {
        let share = game.tree.move_count();
        let mut distinct = IndexSet::new();
        let mut by_node = Vec::new();
        for numbers in &game.numbers {
            let varying = numbers
                .iter()
                .map(|number| number.as_constant().is_none().then_some(number));
            by_node.push(
                varying
                    .map(|number| Some(share + 1 + distinct.insert_full(number?).0))
                    .collect(),
            );
        }

        let parameter = Polynomial::new(vec![from.clone(), to - from]);
        let mut values = Vec::new();
        for number in distinct {
            let sign = Rational::from(
                number
                    .denominator()
                    .sign_at(&parameter.at(&Rational::new(1, 2))) as i64,
            );
            let parts = [number.numerator(), number.denominator()];
            values.push(parts.map(|part| {
                Multivariate::from_polynomial(&part.compose(&parameter).scaled(&sign), share)
            }));
        }
        Symbols {
            by_node,
            share: Some(share),
            values,
        }
    }

    /// The variable of a leaf's payoff, or of the probability of an outcome of chance.
    pub(super) fn at(&self, node: usize, place: usize) -> Option<usize> {
        *self.by_node.get(node)?.get(place)?
    }

    pub(super) fn has_parameter(&self) -> bool {
        self.share.is_some()
    }

    /// How many variables they add to those of the moves.
    pub(super) fn count(&self) -> usize {
        usize::from(self.has_parameter()) + self.values.len()
    }

    /// The same conditions in the parameter, which is held to its range. The symbols' own variables are left at 0.
    pub(super) fn replaced(&self, mut system: System) -> System {
        let Some(share) = self.share else {
            return system;
        };
        for ([numerator, denominator], symbol) in self.values.iter().zip(share + 1..) {
            system = system.map(system.variables, &|side| {
                side.at_fraction(symbol, numerator, denominator)
            });
            system.zero.push(Multivariate::variable(symbol));
        }
        let share = Multivariate::variable(share);
        system
            .nonnegative
            .extend([Multivariate::one() - &share, share]);
        system
    }
}
