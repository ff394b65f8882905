//! What a Markov chain with payoffs is worth, exactly: as a discounted sum, as a formula in the discount, or on average.
//!
//! States are eliminated from the last to the first, each one's equation going into those of the states that lead to
//! it. The chains of automata are sparse, and mostly stay so (Puterman, "Markov Decision Processes", 1994, chapters 6 and 8).

use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use selten_math::polynomial::Quotient;
use selten_math::{Control, Rational, Result};

/// A number, or a formula in the discount.
pub trait Scalar: Clone + From<Rational> {
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// `1 / (1 − self)`.
    fn series(&self) -> Self;
}

macro_rules! scalar {
    ($($number:ty),*) => {$(
        impl Scalar for $number {
            fn plus(&self, other: &Self) -> Self {
                self + other
            }

            fn times(&self, other: &Self) -> Self {
                self * other
            }

            fn series(&self) -> Self {
                let one = Self::from(Rational::ONE);
                &one / &(&one - self)
            }
        }
    )*};
}

scalar!(Rational, Quotient);

/// One step of a chain. The probabilities add up to 1, or to less if play may end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub payoff: Rational,
    pub next: Vec<(usize, Rational)>,
}

impl Row {
    /// What is expected of the next state.
    pub fn mean<T: Scalar>(&self, values: &[T]) -> T {
        let weighted = |(state, odds): &(usize, Rational)| {
            if odds.is_one() {
                values[*state].clone()
            } else {
                values[*state].times(&odds.clone().into())
            }
        };
        self.next
            .iter()
            .map(weighted)
            .reduce(|sum, term| sum.plus(&term))
            .unwrap_or_else(|| Rational::ZERO.into())
    }

    /// The payoff now, and the discounted value of what follows.
    pub fn worth<T: Scalar>(&self, values: &[T], discount: &T) -> T {
        self.mean(values)
            .times(discount)
            .plus(&self.payoff.clone().into())
    }
}

/// The discounted sum from each state. With a discount of 1, play must be sure to end.
pub fn discounted_values<T: Scalar>(
    rows: &[&Row],
    discount: &T,
    control: &Control,
) -> Result<Vec<T>> {
    let add = |terms: &mut BTreeMap<usize, T>, state: usize, term: T| match terms.get_mut(&state) {
        Some(sum) => *sum = sum.plus(&term),
        None => terms.extend([(state, term)]),
    };
    let mut values: Vec<T> = rows.iter().map(|row| row.payoff.clone().into()).collect();
    let mut equations = vec![BTreeMap::new(); rows.len()];
    let mut sources = vec![Vec::new(); rows.len()];
    for (state, row) in rows.iter().enumerate() {
        control.check()?;
        for (next, odds) in &row.next {
            add(
                &mut equations[state],
                *next,
                discount.times(&odds.clone().into()),
            );
            sources[*next].push(state);
        }
    }
    for state in (0..rows.len()).rev() {
        let mut own = std::mem::take(&mut equations[state]);
        if let Some(visits) = own.remove(&state).map(|stay| stay.series()) {
            own.values_mut()
                .chain([&mut values[state]])
                .for_each(|term| *term = term.times(&visits));
        }
        for source in std::mem::take(&mut sources[state])
            .into_iter()
            .filter(|&source| source < state)
        {
            control.check()?;
            let Some(weight) = equations[source].remove(&state) else {
                continue;
            };
            values[source] = values[source].plus(&values[state].times(&weight));
            for (&next, term) in &own {
                sources[next].extend((!equations[source].contains_key(&next)).then_some(source));
                add(&mut equations[source], next, term.times(&weight));
            }
        }
        equations[state] = own;
    }
    for (state, equation) in equations.iter().enumerate() {
        control.check()?;
        values[state] = equation
            .iter()
            .fold(values[state].clone(), |sum, (&earlier, term)| {
                sum.plus(&values[earlier].times(term))
            });
    }
    Ok(values)
}

/// By state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LongRun {
    /// The average payoff per round.
    pub gains: Vec<Rational>,
    /// What is earned above the average until the first state of a closed class is reached.
    pub biases: Vec<Rational>,
}

/// For a chain that never ends.
pub fn long_run(rows: &[&Row], control: &Control) -> Result<LongRun> {
    let edges = rows.iter().enumerate().flat_map(|(state, row)| {
        row.next
            .iter()
            .map(move |(next, _)| (state as u32, *next as u32))
    });
    let mut is_anchor = vec![false; rows.len()];
    for class in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)) {
        let mut class: Vec<usize> = class.into_iter().map(|state| state.index()).collect();
        class.sort_unstable();
        is_anchor[class[0]] = class
            .iter()
            .flat_map(|&state| &rows[state].next)
            .all(|(next, _)| class.binary_search(next).is_ok());
    }
    // The sum of some payoff by state, up to and including the first anchor.
    let until_anchor = |payoff: &dyn Fn(usize) -> Rational| {
        let stopped = |state: usize| Row {
            payoff: payoff(state),
            next: if is_anchor[state] {
                Vec::new()
            } else {
                rows[state].next.clone()
            },
        };
        let stopped: Vec<Row> = (0..rows.len()).map(stopped).collect();
        discounted_values(&stopped.iter().collect::<Vec<_>>(), &Rational::ONE, control)
    };
    let before_anchor = |payoff: &dyn Fn(usize) -> Rational| {
        until_anchor(&|state| {
            if is_anchor[state] {
                Rational::ZERO
            } else {
                payoff(state)
            }
        })
    };
    let earned = before_anchor(&|state| rows[state].payoff.clone())?;
    let time = before_anchor(&|_| Rational::ONE)?;
    let per_round = |state: usize| {
        rows[state].worth(&earned, &Rational::ONE) / (rows[state].mean(&time) + Rational::ONE)
    };
    let gains = until_anchor(&|state| {
        if is_anchor[state] {
            per_round(state)
        } else {
            Rational::ZERO
        }
    })?;
    Ok(LongRun {
        biases: before_anchor(&|state| &rows[state].payoff - &gains[state])?,
        gains,
    })
}
