//! The supports that may hold a symmetric equilibrium.
//!
//! What one action gains over another is linear in the probabilities of the states and the others' tallies. Such a
//! probability is positive if all the tally's categories are played, and 0 if one is not. With nothing more asked of them,
//! the conditions for an equilibrium are a linear program, and it has no solution on most supports. It knows, for one,
//! that two types whose payoffs differ by a constant cannot both be indifferent.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use itertools::Itertools;

use crate::multiplayer::game::Support;
use selten_game::counts::{BayesianCounts, State};
use selten_math::linear::{Scaled, make_primitive};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Integer, Rational, Result};

/// The most entries of all the linear programs of one search, unless work is unlimited.
const MAX_WORK: usize = 200_000_000;
/// A program costs at least as much as one with so many entries.
const LEAST_WORK: usize = 2_000;

/// The tallies of one state that have the same categories, and make the same comparisons.
#[derive(PartialEq, Eq, Hash)]
struct Column {
    state: usize,
    categories: Vec<usize>,
    /// By place: in proportion to what the action gains over the first of its set.
    leads: Vec<Integer>,
}

/// Whether something is played, as far as the support is decided.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Played {
    No,
    Perhaps,
    Yes,
}

/// Is given each support that is not ruled out, and says whether to go on.
pub type Visit<'a> = &'a mut dyn FnMut(&Support) -> Result<ControlFlow<()>>;

pub struct Sieve<'a> {
    game: &'a BayesianCounts,
    columns: IndexSet<Column>,
    control: &'a Control,
}

/// A search that decides one place after another.
struct Descent<'a> {
    played: Vec<Played>,
    work: usize,
    visit: Visit<'a>,
}

impl<'a> Sieve<'a> {
    pub fn new(game: &'a BayesianCounts, control: &'a Control) -> Result<Sieve<'a>> {
        let mut columns = IndexSet::new();
        for (number, state) in game.states().iter().enumerate() {
            for (rank, tally) in state.others.iter().enumerate() {
                control.check()?;
                let leads = leads(game, state, rank);
                if !leads.iter().all(Integer::is_zero) {
                    columns.insert(Column {
                        state: number,
                        categories: tally.iter().positions(|&count| count > 0).collect(),
                        leads,
                    });
                }
            }
        }
        Ok(Sieve {
            game,
            columns,
            control,
        })
    }

    /// Visits the supports that have at most `freedom` more actions than sets. Fails with a limit if that takes long.
    pub fn search(&self, freedom: usize, visit: Visit) -> Result<()> {
        let mut descent = Descent {
            played: vec![Played::Perhaps; self.game.place_count()],
            work: 0,
            visit,
        };
        self.descend(&mut descent, 0, freedom).map(drop)
    }

    fn descend(
        &self,
        descent: &mut Descent,
        place: usize,
        freedom: usize,
    ) -> Result<ControlFlow<()>> {
        let mut sets = self.game.places().iter();
        let Some(places) = sets.find(|places| places.contains(&place)) else {
            let sets = self.game.places().iter();
            let support = sets.map(|places| played_among(&descent.played[places.clone()]));
            return (descent.visit)(&support.collect_vec());
        };

        // A set's first action is free, and its last is forced if it has no other.
        let is_first = !descent.played[places.clone()].contains(&Played::Yes);
        let if_played = freedom.checked_sub(usize::from(!is_first));
        let if_not = (!is_first || place + 1 < places.end).then_some(freedom);
        for (choice, freedom) in [(Played::Yes, if_played), (Played::No, if_not)] {
            descent.played[place] = choice;
            if let Some(freedom) = freedom
                && self.allows(descent)?
            {
                let deeper = || self.descend(descent, place + 1, freedom);
                if stacker::maybe_grow(256 << 10, 2 << 20, deeper)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        descent.played[place] = Played::Perhaps;
        Ok(ControlFlow::Continue(()))
    }

    /// Whether some probabilities of the tallies make every action best that is played so far.
    fn allows(&self, descent: &mut Descent) -> Result<bool> {
        self.control.check()?;
        let played = &descent.played;
        let states = self.game.states().iter();
        let categories = Vec::from_iter(states.map(|state| self.categories(state, played)));
        let mut possible = Vec::new();
        for column in &self.columns {
            let each = column.categories.iter();
            match each.map(|&own| categories[column.state][own]).min() {
                Some(Played::No) => {}
                least => possible.push((&column.leads, least != Some(Played::Perhaps))),
            }
        }

        let mut rows = Vec::new();
        for (best, other, relation) in self.comparisons(played) {
            let leads = possible.iter().map(|(own, _)| &own[best] - &own[other]);
            rows.push((leads.collect(), relation));
        }
        descent.work += (rows.len() * possible.len()).max(LEAST_WORK);
        if descent.work > MAX_WORK && self.control.limits_work() {
            return Err(Error::Limit("too many supports are left to try".into()));
        }
        let is_positive = Vec::from_iter(possible.iter().map(|(_, own)| *own));
        has_positive_solution(&rows, &is_positive, self.control)
    }

    /// At each set, the first action that is played ties with the others that are, and is no worse than the rest.
    fn comparisons(&self, played: &[Played]) -> Vec<(usize, usize, Relation)> {
        let mut comparisons = Vec::new();
        for places in self.game.places() {
            let Some(best) = places.clone().find(|&place| played[place] == Played::Yes) else {
                continue;
            };
            for other in places.clone().filter(|&other| other != best) {
                let relation = match played[other] {
                    Played::Yes => Relation::Equal,
                    _ => Relation::AtLeast,
                };
                comparisons.push((best, other, relation));
            }
        }
        comparisons
    }

    /// By category of the state: whether some type that has a chance falls into it.
    fn categories(&self, state: &State, played: &[Played]) -> Vec<Played> {
        let mut categories = vec![Played::No; state.others.actions()];
        for draw in state.draws.iter().filter(|own| !own.probability.is_zero()) {
            let own = &played[self.game.places()[draw.set].clone()];
            for (&category, &played) in draw.categories.iter().zip(own) {
                categories[category] = categories[category].max(played);
            }
        }
        categories
    }
}

/// The coefficients of a linear form, and how it stands to zero.
pub type Row = (Vec<Integer>, Relation);

/// Whether the rows hold at a point whose marked coordinates are positive, and whose others are not negative.
pub fn has_positive_solution(
    rows: &[Row],
    is_positive: &[bool],
    control: &Control,
) -> Result<bool> {
    if rows.is_empty() || is_positive.is_empty() {
        return Ok(true);
    }

    // The rows are homogeneous, so what is positive can be 1 more than its variable.
    let mut program = Program::new();
    program.variables(is_positive.len());
    for (coefficients, relation) in rows {
        let marked = coefficients.iter().zip(is_positive).filter(|pair| *pair.1);
        let certain: Integer = marked.map(|(own, _)| own).sum();
        let terms = coefficients.iter().cloned().map(Rational::from).enumerate();
        program.constrain(terms, *relation, (-certain).into());
    }
    Ok(program.feasible_point(control)?.is_some())
}

fn played_among(actions: &[Played]) -> Vec<usize> {
    actions
        .iter()
        .positions(|&own| own == Played::Yes)
        .collect()
}

/// Those of a [`Column`], against the tally of this rank.
fn leads(game: &BayesianCounts, state: &State, rank: usize) -> Vec<Integer> {
    let mut leads = vec![Rational::ZERO; game.place_count()];
    for draw in &state.draws {
        let chance = &state.probability * &draw.probability;
        for (place, payoffs) in game.places()[draw.set].clone().zip(&draw.payoffs) {
            leads[place] += (&payoffs[rank] - &draw.payoffs[0][rank]) * &chance;
        }
    }
    let mut whole = Scaled::new(&leads).numerators;
    make_primitive(&mut whole);
    whole
}
