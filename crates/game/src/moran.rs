//! A finite population that plays a symmetric game, and reproduces by the Moran process (Nowak, Sasaki, Taylor and
//! Fudenberg, 2004). In each step one member is born, in proportion to fitness, and one dies, at random.

use crate::Table;
use selten_math::{Error, Integer, Rational, Result};

/// The most members of a population.
pub const MAX_POPULATION: usize = 5000;

/// Its types are the first player's actions.
#[derive(Clone, Debug)]
pub struct Population {
    pub size: usize,
    /// The weight of the payoff in the fitness, from 0 to 1.
    pub selection: Rational,
    /// By one's own type, by the one other type, by how many of the other players are of one's own.
    payoffs: Vec<Vec<Vec<Rational>>>,
}

impl Population {
    pub fn new(table: &Table, size: usize, selection: Rational) -> Result<Population> {
        let Some(matching) = table.symmetry() else {
            return Err(Error::Invalid(
                "one population needs a symmetric game".into(),
            ));
        };
        let least = matching.len().max(2);
        if size < least {
            return Err(Error::Invalid(format!(
                "the population needs at least {least} members, since nobody meets themselves"
            )));
        }
        if size > MAX_POPULATION {
            return Err(Error::Limit(format!(
                "the population has more than {MAX_POPULATION} members, which is the limit"
            )));
        }

        let types = 0..matching[0].len();
        let mut payoffs = Vec::new();
        for own in types.clone() {
            payoffs.push(
                types
                    .clone()
                    .map(|other| by_company(table, &matching, own, other))
                    .collect(),
            );
        }
        Ok(Population {
            size,
            selection,
            payoffs,
        })
    }

    pub fn types(&self) -> usize {
        self.payoffs.len()
    }

    /// What a member expects if `count` are of its type, itself included, and the rest are of the other.
    pub fn payoff(&self, own: usize, other: usize, count: usize) -> Rational {
        // The other players are drawn from the other members, without replacement.
        let payoffs = &self.payoffs[own][other];
        let company = payoffs.len() - 1;
        let mut total = Rational::ZERO;
        for (alike, payoff) in payoffs.iter().enumerate() {
            let ways = choose(count - 1, alike) * choose(self.size - count, company - alike);
            total += payoff * Rational::from(ways);
        }
        total / Rational::from(choose(self.size - 1, company))
    }

    pub fn fitness(&self, own: usize, other: usize, count: usize) -> Rational {
        Rational::ONE - &self.selection + &self.selection * self.payoff(own, other, count)
    }
}

/// The first player's payoff for `own`, by how many of the others take it too while the rest take `other`.
fn by_company(table: &Table, matching: &[Vec<usize>], own: usize, other: usize) -> Vec<Rational> {
    let mut actions = Vec::from_iter(matching.iter().map(|corresponding| corresponding[other]));
    let mut payoffs = Vec::new();
    for (player, corresponding) in matching.iter().enumerate() {
        actions[player] = corresponding[own];
        payoffs.push(table.payoffs(0)[table.cell(&actions)].clone());
    }
    payoffs
}

fn choose(n: usize, k: usize) -> Integer {
    let mut ways = Integer::ONE;
    for taken in 0..k {
        ways = ways * n.saturating_sub(taken) / (taken + 1);
    }
    ways
}
