//! What a Markov chain with payoffs is worth, exactly: as a discounted sum, as a formula in the discount, or on average.
//!
//! Puterman, "Markov Decision Processes" (1994), chapters 6 and 8.

use super::communicating_classes;
use super::elimination::{Elimination, Factors, Weight};
use crate::Error;
use crate::linear::solve_unique;
use crate::polynomial::Quotient;
use crate::{Control, Rational, Result};
use itertools::Itertools;
use std::ops::RangeInclusive;

/// A number, or a formula in the discount.
pub trait Exact: Weight + From<Rational> {}

macro_rules! exact {
    ($($number:ty),*) => {$(
        impl Exact for $number {}

        impl Weight for $number {
            const IS_EXACT: bool = true;

            fn plus(&self, other: &Self) -> Self {
                self + other
            }

            fn minus(&self, other: &Self) -> Self {
                self - other
            }

            fn times(&self, other: &Self) -> Self {
                self * other
            }

            fn over(&self, other: &Self) -> Self {
                if other.is_one() { self.clone() } else { self / other }
            }
        }
    )*};
}

exact!(Rational, Quotient);

/// One step of a chain. The probabilities add up to 1, or to less if the chain may end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub payoff: Rational,
    pub next: Vec<(usize, Rational)>,
}

impl Row {
    /// What is expected of the next state.
    pub fn mean<T: Exact>(&self, values: &[T]) -> T {
        self.next
            .iter()
            .map(|(state, odds)| weighted(&values[*state], odds))
            .reduce(|sum, term| sum.plus(&term))
            .unwrap_or_default()
    }

    /// The payoff now, and the discounted value of what follows.
    pub fn worth<T: Exact>(&self, values: &[T], discount: &T) -> T {
        let later = self.mean(values).times(discount);
        later.plus(&self.payoff.clone().into())
    }
}

fn weighted<T: Exact>(value: &T, odds: &Rational) -> T {
    if odds.is_one() {
        value.clone()
    } else {
        value.times(&odds.clone().into())
    }
}

/// Eliminates the chain that has these successors for each state.
fn factors<'a, T: Exact>(
    count: usize,
    successors: impl Fn(usize) -> &'a [(usize, Rational)],
    discount: &T,
    control: &Control,
) -> Result<Factors<T>> {
    let ones = vec![T::from(Rational::ONE); count];
    let exits = |state: usize| {
        let next = successors(state).iter();
        next.map(|(to, odds)| (*to as u32, weighted(discount, odds)))
    };
    Elimination::new(ones, exits, control)?.finish(control)
}

/// The discounted sum from each state. With a discount of 1, the chain must be sure to end.
pub fn discounted_values<T: Exact>(
    rows: &[&Row],
    discount: &T,
    control: &Control,
) -> Result<Vec<T>> {
    // A chain that only goes forward, as with a last round, needs nothing but backward induction.
    let mut states = rows.iter().enumerate();
    if states.all(|(state, row)| row.next.iter().all(|&(next, _)| next > state)) {
        let mut values = vec![T::default(); rows.len()];
        for (state, row) in rows.iter().enumerate().rev() {
            control.check()?;
            values[state] = row.worth(&values, discount);
        }
        return Ok(values);
    }

    let payoffs = rows.iter().map(|row| row.payoff.clone().into()).collect();
    factors(rows.len(), |state| &rows[state].next, discount, control)?.solve(payoffs, control)
}

/// By state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LongRun {
    /// The average payoff per round.
    pub gains: Vec<Rational>,
    /// What is earned above the average until the first state of a closed class is reached.
    pub biases: Vec<Rational>,
}

/// A random chain with so many states is solved as one dense system, since its fractions would grow long in elimination.
const LIFTED: RangeInclusive<usize> = 16..=1500;

/// With one closed class all states have one gain, which takes the place of the anchor's bias among the unknowns.
fn with_one_class(rows: &[&Row], anchor: usize, control: &Control) -> Result<LongRun> {
    let mut matrix = vec![vec![Rational::ZERO; rows.len()]; rows.len()];
    for (state, equation) in matrix.iter_mut().enumerate() {
        equation[state] = Rational::ONE;
        for (next, odds) in &rows[state].next {
            equation[*next] -= odds;
        }
        equation[anchor] = Rational::ONE;
    }
    let payoffs = Vec::from_iter(rows.iter().map(|row| row.payoff.clone()));
    let mut biases = solve_unique(&matrix, &payoffs, control)?
        .ok_or_else(|| Error::Invalid("a chain that may end has no average".into()))?;
    let gain = std::mem::take(&mut biases[anchor]);
    Ok(LongRun {
        gains: vec![gain; rows.len()],
        biases,
    })
}

/// For a chain that never ends.
pub fn long_run(rows: &[&Row], control: &Control) -> Result<LongRun> {
    // The first state of each closed class is an anchor, at which the chain is stopped.
    let count = rows.len();
    let successors = |state: usize| rows[state].next.iter().map(|&(next, _)| next as u32);
    let mut is_anchor = vec![false; count];
    for class in communicating_classes(count, successors) {
        let mut reached = class.iter().flat_map(|&state| &rows[state].next);
        is_anchor[class[0]] = reached.all(|(next, _)| class.binary_search(next).is_ok());
    }
    if let Ok(anchor) = is_anchor
        .iter()
        .positions(|&is_anchor| is_anchor)
        .exactly_one()
        && LIFTED.contains(&count)
        && rows.iter().any(|row| row.next.len() > 1)
    {
        return with_one_class(rows, anchor, control);
    }
    let stopped = factors(
        count,
        |state| {
            if is_anchor[state] {
                &[]
            } else {
                &rows[state].next
            }
        },
        &Rational::ONE,
        control,
    )?;

    // What is earned, and how long it takes, before an anchor is reached.
    let mut payoffs = vec![Rational::ZERO; count];
    let mut rounds = vec![Rational::ZERO; count];
    for state in (0..count).filter(|&state| !is_anchor[state]) {
        payoffs[state] = rows[state].payoff.clone();
        rounds[state] = Rational::ONE;
    }
    let earned = stopped.solve(payoffs, control)?;
    let time = stopped.solve(rounds, control)?;

    // An anchor gains the average of a trip back to it, and any other state that of the anchor that it reaches.
    let mut averages = vec![Rational::ZERO; count];
    for state in (0..count).filter(|&state| is_anchor[state]) {
        let row = rows[state];
        averages[state] = row.worth(&earned, &Rational::ONE) / (row.mean(&time) + Rational::ONE);
    }
    let gains = stopped.solve(averages, control)?;

    let mut excesses = vec![Rational::ZERO; count];
    for state in (0..count).filter(|&state| !is_anchor[state]) {
        excesses[state] = &rows[state].payoff - &gains[state];
    }
    let biases = stopped.solve(excesses, control)?;
    Ok(LongRun { gains, biases })
}
