//! A smallest set of comparisons that no utility fits.
//!
//! A linear program finds one from which none can be dropped. Finding the smallest is NP-hard (Amaldi, Pfetsch and
//! Trotter, 2003), so smaller sets are searched, by size, until the work is spent.

use super::Difference;
use selten_game::preferences::Preferences;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use std::collections::BTreeMap;

/// The most sets that are tried.
const MAX_SETS: usize = 200_000;

/// Comparisons with their weights, as in [`selten_verify::preferences::Fit::Conflict`].
pub(super) type Weights = Vec<(usize, Rational)>;

struct Search<'a> {
    preferences: &'a Preferences,
    differences: &'a [Difference],
    /// By outcome: the comparisons in which its probabilities differ.
    mentions: Vec<Vec<usize>>,
    tried: usize,
    control: &'a Control,
}

/// Also says whether it is proved to be the smallest. The `known` one is kept unless another is smaller.
pub(super) fn smallest(
    preferences: &Preferences,
    differences: &[Difference],
    known: Option<Weights>,
    control: &Control,
) -> Result<(Weights, bool)> {
    let mut mentions = vec![Vec::new(); preferences.outcomes.len()];
    for (number, difference) in differences.iter().enumerate() {
        for (outcome, _) in difference {
            mentions[*outcome].push(number);
        }
    }
    let mut search = Search {
        preferences,
        differences,
        mentions,
        tried: 0,
        control,
    };

    let all = Vec::from_iter(0..differences.len());
    let candidates = known.into_iter().chain(search.weights(&all)?);
    let best = candidates
        .min_by_key(Vec::len)
        .ok_or_else(|| Error::Failed("neither a utility nor a conflict was found".into()))?;

    // A conflict is grown from its first strict comparison.
    for size in 2..best.len() {
        for first in (0..all.len())
            .filter(|&number| search.is_strict(number))
            .collect::<Vec<_>>()
        {
            if let Some(smaller) = search.grow(&mut vec![first], size)? {
                return Ok((smaller, true));
            }
        }
    }
    Ok((best, search.tried <= MAX_SETS))
}

impl Search<'_> {
    fn is_strict(&self, number: usize) -> bool {
        self.preferences.comparisons[number].is_strict
    }

    /// A conflict of this size that has the `chosen` comparisons.
    fn grow(&mut self, chosen: &mut Vec<usize>, size: usize) -> Result<Option<Weights>> {
        self.control.check()?;
        self.tried += 1;
        if self.tried > MAX_SETS {
            return Ok(None);
        }
        let uncancelled = self.uncancelled(chosen);
        if chosen.len() == size {
            return if uncancelled.is_none() {
                self.weights(chosen)
            } else {
                Ok(None)
            };
        }

        // The next one must cancel that outcome, or at least share one with those so far.
        let mut next: Vec<usize> = match uncancelled {
            Some(outcome) => self.mentions[outcome].clone(),
            None => self
                .signs(chosen)
                .keys()
                .flat_map(|&outcome| self.mentions[outcome].iter().copied())
                .collect(),
        };
        next.sort_unstable();
        next.dedup();
        next.retain(|number| {
            !chosen.contains(number) && (*number > chosen[0] || !self.is_strict(*number))
        });
        for number in next {
            chosen.push(number);
            let found = self.grow(chosen, size)?;
            chosen.pop();
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// By outcome: the sign with which each of the chosen comparisons has it, or 0 for an indifference, which has either.
    fn signs(&self, chosen: &[usize]) -> BTreeMap<usize, Vec<i8>> {
        let mut signs: BTreeMap<usize, Vec<i8>> = BTreeMap::new();
        for &number in chosen {
            for (outcome, odds) in &self.differences[number] {
                let sign = if self.is_strict(number) {
                    odds.sign() as i8
                } else {
                    0
                };
                signs.entry(*outcome).or_default().push(sign);
            }
        }
        signs
    }

    /// Of the outcomes that no weights on the chosen comparisons can cancel, the one that the fewest mention.
    fn uncancelled(&self, chosen: &[usize]) -> Option<usize> {
        let mut signs = self.signs(chosen);
        signs
            .retain(|_, own| own.len() == 1 || own.iter().all(|&sign| sign != 0 && sign == own[0]));
        signs
            .into_keys()
            .min_by_key(|&outcome| self.mentions[outcome].len())
    }

    /// Weights under which some of these comparisons cancel, if there are any.
    fn weights(&self, numbers: &[usize]) -> Result<Option<Weights>> {
        let mut program = Program::new();
        let mut by_outcome: BTreeMap<usize, Difference> = BTreeMap::new();
        let mut strict = Vec::new();
        for &number in numbers {
            let weight = if self.is_strict(number) {
                program.variable()
            } else {
                program.free_variable()
            };
            if self.is_strict(number) {
                strict.push((weight, Rational::ONE));
            }
            for (outcome, odds) in &self.differences[number] {
                by_outcome
                    .entry(*outcome)
                    .or_default()
                    .push((weight, odds.clone()));
            }
        }
        program.constrain(strict, Relation::Equal, Rational::ONE);
        for terms in by_outcome.into_values() {
            program.constrain(terms, Relation::Equal, Rational::ZERO);
        }

        let point = program.feasible_point(self.control)?;
        Ok(point.map(|weights| {
            let mut weights = Vec::from_iter(
                numbers
                    .iter()
                    .copied()
                    .zip(weights)
                    .filter(|(_, weight)| !weight.is_zero()),
            );
            weights.sort();
            weights
        }))
    }
}
