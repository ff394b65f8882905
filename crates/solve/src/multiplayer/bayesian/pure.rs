//! The pure equilibria, symmetric or not, by how many players take each pure strategy.
//!
//! The others are seated one at a time, in the order of their strategies, so that tallies which begin alike share the
//! work of finding how their categories are distributed. All of it is in whole numbers.

use std::ops::Range;

use itertools::Itertools;

use crate::set::{EquilibriumSet, ProfileSet, Reason};
use selten_game::counts::{BayesianCounts, State, Tallies, multinomial};
use selten_math::linear::{Scaled, sum_of_products};
use selten_math::{Control, Error, Integer, Rational, Result};
use selten_verify::equilibrium::bayesian_counts::{FamilyProfile, Strategy, check_family};

/// The most tallies of all players over the pure strategies, times the number of those.
const MAX_ENTRIES: usize = 20_000_000;
/// The most products of whole numbers, unless work is unlimited.
const MAX_WORK: f64 = 1e9;
/// Equilibria are listed with every order of the players if that takes no more strategies than this in all.
const MAX_LISTED_STRATEGIES: usize = 2_000_000;

/// Every one, unless `one` is enough.
pub fn pure_equilibria(
    game: &BayesianCounts,
    one: bool,
    control: &Control,
) -> Result<EquilibriumSet<FamilyProfile>> {
    let (everyone, others) = tallies(game, control)?;
    let plans = game.places().iter().map(Range::clone);
    let mut seating = Seating {
        game,
        plans: plans.multi_cartesian_product().collect(),
        states: whole_states(game, control)?,
        is_best: vec![Vec::new(); others.count()],
        others,
        control,
    };
    let nobody = vec![vec![Integer::ONE]; seating.states.len()];
    seating.seat(&mut vec![0; seating.plans.len()], 0, &nobody)?;

    let mut found = Vec::new();
    for tally in everyone.iter() {
        control.check()?;
        let mut taken = tally.iter().positions(|&count| count > 0);
        if taken.all(|plan| seating.is_best[seating.others.rank_without(&tally, plan)][plan]) {
            found.push(seating.profile(&tally));
        }
    }
    let mut found = ProfileSet::isolated(found);
    if one {
        found.keep_first();
    }
    let found = found.checked(control, |own, control| check_family(game, own, control))?;
    Ok(in_every_order(found, game.players().len()))
}

/// Those of all players and of all but one over the pure strategies, unless they are too many to go through.
fn tallies(game: &BayesianCounts, control: &Control) -> Result<(Tallies, Tallies)> {
    let too_many = || {
        Error::Limit(
            "there are too many ways to share the players among the pure strategies; ask for `pure symmetric`".into(),
        )
    };
    let players = game.players().len();
    let plans = game.sizes().into_iter().fold(1, usize::saturating_mul);
    if plans > MAX_ENTRIES.isqrt() {
        return Err(too_many());
    }
    let over_plans = |players| Tallies::new(players, plans, MAX_ENTRIES / plans);
    let everyone = over_plans(players).ok_or_else(too_many)?;
    let others = over_plans(players - 1).ok_or_else(too_many)?;

    // Each way to seat some of the others takes a step, for each category of each of their tallies.
    let steps = others.count() as f64 * (players - 1 + plans) as f64 / plans as f64;
    let states = game.states().iter();
    let entries = states.map(|state| state.others.count() * state.others.actions());
    if steps * entries.sum::<usize>() as f64 > MAX_WORK && control.limits_work() {
        return Err(too_many());
    }
    Ok((everyone, others))
}

fn in_every_order(
    found: EquilibriumSet<FamilyProfile>,
    players: usize,
) -> EquilibriumSet<FamilyProfile> {
    let corners = &found.corners;
    let total: Integer = corners.iter().map(|own| multinomial(&own.tally())).sum();
    if !found.is_complete() || total == corners.len().into() {
        return found;
    }
    if &total * players > MAX_LISTED_STRATEGIES.into() {
        return found.with_completeness(Reason::Arrangements(total));
    }
    ProfileSet::isolated(corners.iter().flat_map(|own| own.arrangements()).collect())
}

/// A state in whole numbers. Those of all states are over the same denominators.
struct WholeState<'a> {
    state: &'a State,
    /// By draw.
    chances: Vec<Integer>,
    /// Each place of each draw, with what it gains over the draw's first action against each tally, times their chance.
    leads: Vec<(usize, Vec<Integer>)>,
    /// By rank, by category: the rank of the tally if a player moves there from the first category.
    raised: Vec<Vec<usize>>,
}

impl WholeState<'_> {
    /// The weights of the tallies, once one more player has left the first category by this mix.
    fn convolved(&self, weights: &[Integer], mix: &[Integer]) -> Vec<Integer> {
        let mut next = Vec::new();
        for (weight, raised) in weights.iter().zip(&self.raised) {
            for (odds, &rank) in mix.iter().zip(raised) {
                if !weight.is_zero() && !odds.is_zero() {
                    next.resize(next.len().max(rank + 1), Integer::ZERO);
                    next[rank] += weight * odds;
                }
            }
        }
        next
    }
}

fn whole_states<'a>(game: &'a BayesianCounts, control: &Control) -> Result<Vec<WholeState<'a>>> {
    let draws = game.states().iter().flat_map(|state| &state.draws);
    let mut chances = Scaled::new(draws.map(|draw| &draw.probability))
        .numerators
        .into_iter();
    let mut leads = Vec::new();
    for state in game.states() {
        for draw in &state.draws {
            control.check()?;
            let chance = &state.probability * &draw.probability;
            for payoffs in &draw.payoffs[1..] {
                let pairs = payoffs.iter().zip(&draw.payoffs[0][..]);
                leads.extend(pairs.map(|(own, first)| (own - first) * &chance));
            }
        }
    }

    let mut leads = Scaled::new(&leads).numerators.into_iter();
    let mut states = Vec::new();
    for state in game.states() {
        let draws = state.draws.iter();
        let places = draws.flat_map(|draw| game.places()[draw.set].clone().skip(1));
        let count = state.others.count();
        states.push(WholeState {
            state,
            chances: chances.by_ref().take(state.draws.len()).collect(),
            leads: places
                .map(|place| (place, leads.by_ref().take(count).collect()))
                .collect(),
            raised: raised(&state.others),
        });
    }
    Ok(states)
}

/// For the tallies that have somebody in the first category, which come first.
fn raised(tallies: &Tallies) -> Vec<Vec<usize>> {
    let mut raised = Vec::new();
    for mut tally in tallies.iter().take_while(|tally| tally[0] > 0) {
        let mut ranks = Vec::new();
        for category in 0..tally.len() {
            tally[category] += 1;
            ranks.push(tallies.rank(&tally));
            tally[category] -= 1;
        }
        raised.push(ranks);
    }
    raised
}

/// By state, by the rank of a tally: in proportion to its probability. Those not yet seated are in the first category.
type Weights = [Vec<Integer>];

struct Seating<'a> {
    game: &'a BayesianCounts,
    /// The pure strategies, each as its place at every set.
    plans: Vec<Vec<usize>>,
    states: Vec<WholeState<'a>>,
    /// The tallies of all players but one over the pure strategies.
    others: Tallies,
    /// By the rank of such a tally, by pure strategy.
    is_best: Vec<Vec<bool>>,
    control: &'a Control,
}

impl Seating<'_> {
    /// Seats the rest of the others in every way on this strategy and the later ones.
    fn seat(&mut self, tally: &mut [usize], plan: usize, weights: &Weights) -> Result<()> {
        let mut weights = weights.to_vec();
        let is_last = plan + 1 == tally.len();
        for _ in tally.iter().sum()..self.others.players() {
            self.control.check()?;
            if !is_last {
                let later = || self.seat(tally, plan + 1, &weights);
                stacker::maybe_grow(64 << 10, 1 << 20, later)?;
            }
            weights = self.with_one_more(plan, &weights);
            tally[plan] += 1;
        }
        self.is_best[self.others.rank(tally)] = self.best_plans(&weights);
        tally[plan] = 0;
        Ok(())
    }

    fn with_one_more(&self, plan: usize, weights: &Weights) -> Vec<Vec<Integer>> {
        let mut all = Vec::new();
        for (whole, weights) in self.states.iter().zip(weights) {
            let mut mix = vec![Integer::ZERO; whole.state.others.actions()];
            for (draw, chance) in whole.state.draws.iter().zip(&whole.chances) {
                let action = self.plans[plan][draw.set] - self.game.places()[draw.set].start;
                mix[draw.categories[action]] += chance;
            }

            all.push(whole.convolved(weights, &mix));
        }
        all
    }

    /// By pure strategy: whether it is a best response.
    fn best_plans(&self, weights: &Weights) -> Vec<bool> {
        let mut values = vec![Integer::ZERO; self.game.place_count()];
        for (whole, weights) in self.states.iter().zip(weights) {
            for (place, leads) in &whole.leads {
                values[*place] += sum_of_products(leads.iter().zip(weights));
            }
        }
        let sets = self.game.places().iter();
        let best = Vec::from_iter(sets.filter_map(|places| values[places.clone()].iter().max()));
        let is_best = |plan: &Vec<usize>| {
            let mut taken = plan.iter().zip(&best);
            taken.all(|(&place, &best)| values[place] == *best)
        };
        self.plans.iter().map(is_best).collect()
    }

    fn profile(&self, tally: &[usize]) -> FamilyProfile {
        let taken = self.plans.iter().zip(tally).filter(|(_, size)| **size > 0);
        FamilyProfile::new(taken.map(|(plan, &size)| {
            let places = 0..self.game.place_count();
            let odds = places.map(|place| Rational::from(u32::from(plan.contains(&place))));
            (Strategy::rational(odds), size)
        }))
    }
}
