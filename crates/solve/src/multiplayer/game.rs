//! A game as polynomials, and the conditions for an equilibrium with a given support.

use std::ops::Range;

use super::logit::Values;
use super::ranges;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Point, System};
use selten_math::{Control, Result};
use selten_verify::equilibrium::RealProfile;

/// In equilibrium, each block puts probability only on its actions of greatest value.
#[derive(Clone, Debug)]
pub struct PolynomialGame {
    sizes: Vec<usize>,
    ranges: Vec<Range<usize>>,
    values: Vec<Multivariate>,
    /// For each block, the last one before it that can change places with it.
    pub(super) twins: Vec<Option<usize>>,
}

/// Each block's actions that are played, in order and counted from 0 within the block.
pub(super) type Support = [Vec<usize>];

impl PolynomialGame {
    /// `values[block][action]` is a polynomial in which variable `k` is the probability at place `k` of the flat profile.
    pub fn new(sizes: Vec<usize>, values: Vec<Vec<Multivariate>>) -> PolynomialGame {
        assert!(
            values.iter().map(Vec::len).eq(sizes.iter().copied()),
            "each action has a value"
        );
        PolynomialGame {
            ranges: ranges(&sizes),
            twins: vec![None; sizes.len()],
            sizes,
            values: values.concat(),
        }
    }

    pub fn ranges(&self) -> &[Range<usize>] {
        &self.ranges
    }

    pub fn values(&self, block: usize) -> &[Multivariate] {
        &self.values[self.ranges[block].clone()]
    }

    /// The conditions for an equilibrium with exactly this support.
    ///
    /// The variables are all the probabilities, so that solutions on different supports can be compared.
    pub(super) fn conditions(&self, support: &Support) -> System {
        let mut system = System {
            variables: self.values.len(),
            ..System::default()
        };
        let mut played = vec![false; system.variables];
        for (own, range) in support.iter().zip(&self.ranges) {
            for action in own {
                played[range.start + action] = true;
            }
        }

        // What is not played is zero. From the last variable down, which makes them quick to eliminate.
        system.zero.extend(
            (0..played.len())
                .rev()
                .filter(|&k| !played[k])
                .map(Multivariate::variable),
        );
        let mut ties: Vec<Vec<Multivariate>> = Vec::new();
        for (own, range) in support.iter().zip(&self.ranges) {
            // What is played is a distribution.
            let probabilities: Vec<_> = own
                .iter()
                .map(|action| Multivariate::variable(range.start + action))
                .collect();
            system
                .zero
                .push(probabilities.iter().cloned().sum::<Multivariate>() - Multivariate::one());
            system.positive.extend(probabilities);

            // Its actions tie, and no other does better.
            let best = restricted(&self.values[range.start + own[0]], &played);
            let mut own_ties = Vec::new();
            for place in range.clone().filter(|&place| place != range.start + own[0]) {
                let lead = &best - restricted(&self.values[place], &played);
                if played[place] {
                    own_ties.push(lead);
                } else {
                    system.nonnegative.push(lead);
                }
            }
            ties.push(own_ties);
        }

        for (block, own) in ties.iter().enumerate() {
            // The difference between the ties of two like players has that between their mixes as a factor.
            match self.twins[block].filter(|&twin| support[twin] == support[block]) {
                Some(twin) => system
                    .zero
                    .extend(own.iter().zip(&ties[twin]).map(|(own, other)| own - other)),
                None => system.zero.extend(own.iter().cloned()),
            }
        }
        system
    }

    /// The probabilities and payoffs at a solution.
    pub(super) fn equilibrium(&self, point: Point, control: &Control) -> Result<RealProfile> {
        let near = point.nearby();

        // A block's payoff is the value of its likeliest action, which is surely played.
        let mut wanted: Vec<_> = (0..near.len()).map(Multivariate::variable).collect();
        for range in &self.ranges {
            let likeliest = range.clone().max_by_key(|&place| &near[place]);
            wanted.push(self.values[likeliest.unwrap_or(range.start)].clone());
        }
        let mut probabilities = point.image(&wanted).coordinates(control)?;
        let payoffs = probabilities.split_off(near.len());
        Ok(RealProfile {
            probabilities,
            payoffs,
            point,
        })
    }
}

/// The polynomial when every variable that is not played is zero.
fn restricted(value: &Multivariate, played: &[bool]) -> Multivariate {
    let mut terms = Vec::new();
    for (monomial, coefficient) in value.terms() {
        if monomial.powers().all(|(variable, _)| played[variable]) {
            terms.push((monomial.clone(), coefficient.clone()));
        }
    }
    Multivariate::new(terms)
}

impl Values for PolynomialGame {
    fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn evaluate(&self, logs: &[f64], _: f64, values: &mut [f64], jacobian: &mut [f64]) {
        for ((polynomial, value), row) in self
            .values
            .iter()
            .zip(values)
            .zip(jacobian.chunks_exact_mut(logs.len()))
        {
            for (monomial, coefficient) in polynomial.terms() {
                let log: f64 = monomial
                    .powers()
                    .map(|(variable, exponent)| exponent as f64 * logs[variable])
                    .sum();
                let term = coefficient.to_f64() * log.exp();
                *value += term;
                for (variable, exponent) in monomial.powers() {
                    row[variable] += exponent as f64 * term;
                }
            }
        }
    }
}
