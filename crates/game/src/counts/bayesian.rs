//! Bayesian games among interchangeable players, stored by counts.
//!
//! Chance picks a *state*, and in it draws each player's type independently. All then move at once. What matters of
//! another player is their *category*: their action, or their type and action if payoffs depend on both. A strategy is
//! flat, with a *place* for each action of each information set.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::{Tallies, ranges};
use crate::Label;
use selten_math::{Error, Rational, Result};

/// Every player has the same ones.
#[derive(Clone, Debug)]
pub struct InformationSet {
    pub name: Label,
    /// Among the game's types, unless none is drawn.
    pub own_type: Option<usize>,
    pub actions: Vec<Label>,
}

/// One outcome of all the moves of chance that are common to the players.
#[derive(Clone, Debug)]
pub struct State {
    pub probability: Rational,
    pub draws: Vec<Draw>,
    /// The tallies of all players but one, over the categories.
    pub others: Tallies,
}

/// One type in one state.
#[derive(Clone, Debug)]
pub struct Draw {
    /// Given the state.
    pub probability: Rational,
    /// The information set at which it moves.
    pub set: usize,
    /// By action.
    pub categories: Vec<usize>,
    /// By action, by the rank of the others' tally.
    pub payoffs: Vec<Arc<[Rational]>>,
}

#[derive(Clone, Debug)]
pub struct BayesianCounts {
    players: Arc<[Label]>,
    types: Vec<Label>,
    sets: Vec<InformationSet>,
    states: Vec<State>,
    places: Vec<Range<usize>>,
}

impl BayesianCounts {
    pub fn new(
        players: Arc<[Label]>,
        types: Vec<Label>,
        sets: Vec<InformationSet>,
        states: Vec<State>,
    ) -> Result<BayesianCounts> {
        let is_set = |set: &InformationSet| {
            !set.actions.is_empty() && set.own_type.is_none_or(|own| own < types.len())
        };
        let is_state = |state: &State| {
            state.others.players() + 1 == players.len()
                && !state.draws.is_empty()
                && state.draws.iter().all(|own| own.fits(&sets, &state.others))
        };
        if states.is_empty() || !sets.iter().all(is_set) || !states.iter().all(is_state) {
            return Err(Error::Invalid(
                "in each state, each type needs an action, and a payoff for it against each tally of the others".into(),
            ));
        }
        Ok(BayesianCounts {
            places: ranges(&Vec::from_iter(sets.iter().map(|set| set.actions.len()))),
            players,
            types,
            sets,
            states,
        })
    }

    pub fn players(&self) -> &[Label] {
        &self.players
    }

    pub fn types(&self) -> &[Label] {
        &self.types
    }

    pub fn sets(&self) -> &[InformationSet] {
        &self.sets
    }

    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// By information set.
    pub fn places(&self) -> &[Range<usize>] {
        &self.places
    }

    /// The length of a strategy.
    pub fn place_count(&self) -> usize {
        self.places.last().map_or(0, |last| last.end)
    }

    /// By information set: its number of actions.
    pub fn sizes(&self) -> Vec<usize> {
        self.places.iter().map(Range::len).collect()
    }

    /// The information sets of a type; or all of them.
    pub fn sets_of(&self, own_type: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        (0..self.sets.len())
            .filter(move |&set| own_type.is_none() || self.sets[set].own_type == own_type)
    }

    /// By information set: the probability that a given player moves there.
    pub fn reach(&self) -> Vec<Rational> {
        let mut reach = vec![Rational::ZERO; self.sets.len()];
        for state in &self.states {
            for draw in &state.draws {
                reach[draw.set] += &state.probability * &draw.probability;
            }
        }
        reach
    }

    /// The types that have a chance, each with that chance.
    pub fn possible_types(&self) -> Vec<(usize, Rational)> {
        let reach = self.reach();
        let mut possible = Vec::new();
        for own in 0..self.types.len() {
            let chance: Rational = self.sets_of(Some(own)).map(|set| &reach[set]).sum();
            if chance.is_positive() {
                possible.push((own, chance));
            }
        }
        possible
    }

    /// The least payoff and the greatest.
    pub fn payoff_range(&self) -> [Rational; 2] {
        let draws = self.states.iter().flat_map(|state| &state.draws);
        let payoffs = draws
            .flat_map(|draw| &draw.payoffs)
            .flat_map(|own| &own[..]);
        let range = payoffs.minmax().into_option();
        let (least, greatest) = range.unwrap_or((&Rational::ZERO, &Rational::ZERO));
        [least.clone(), greatest.clone()]
    }

    /// The game at these information sets alone, which share no state with another. Its states keep their probabilities.
    pub fn restricted(&self, kept: &[usize]) -> Result<BayesianCounts> {
        let mut states = Vec::new();
        for state in &self.states {
            let renumbered = state.draws.iter().map(|draw| {
                let set = kept.iter().position(|&own| own == draw.set)?;
                Some(Draw {
                    set,
                    ..draw.clone()
                })
            });
            if let Some(draws) = renumbered.collect() {
                states.push(State {
                    probability: state.probability.clone(),
                    draws,
                    others: state.others.clone(),
                });
            }
        }
        let sets = kept.iter().map(|&set| self.sets[set].clone()).collect();
        BayesianCounts::new(self.players.clone(), self.types.clone(), sets, states)
    }

    /// Whether the payoffs of all players add up to 0, whatever is drawn and chosen.
    pub fn is_zero_sum(&self) -> bool {
        self.states.iter().all(State::is_zero_sum)
    }
}

impl Draw {
    fn fits(&self, sets: &[InformationSet], others: &Tallies) -> bool {
        let actions = sets.get(self.set).map(|set| set.actions.len());
        actions == Some(self.categories.len())
            && actions == Some(self.payoffs.len())
            && self.categories.iter().all(|&own| own < others.actions())
            && self.payoffs.iter().all(|own| own.len() == others.count())
    }
}

impl State {
    fn is_zero_sum(&self) -> bool {
        // Within a category, a change of type moves nobody else's payoff, so it must not move one's own.
        let mut by_category: Vec<Option<&[Rational]>> = vec![None; self.others.actions()];
        for draw in &self.draws {
            for (&category, payoffs) in draw.categories.iter().zip(&draw.payoffs) {
                if *by_category[category].get_or_insert(payoffs) != &payoffs[..] {
                    return false;
                }
            }
        }

        // Every tally of all players is one of the others' and one more.
        let categories = by_category.len();
        let mut joined = self.others.iter().cartesian_product(0..categories);
        joined.all(|(mut tally, own)| {
            tally[own] += 1;
            let taken = (0..categories).filter(|&category| tally[category] > 0);
            let paid = taken.filter_map(|category| {
                let rank = self.others.rank_without(&tally, category);
                Some(&by_category[category]?[rank] * Rational::from(tally[category]))
            });
            paid.sum::<Rational>().is_zero()
        })
    }
}
