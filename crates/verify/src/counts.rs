//! What a deviation gains among interchangeable players, in a congestion game, and in a continuum of traffic.
//!
//! A profile is a mix for each player. The result is exact if the profile is rational.

use std::ops::{AddAssign, Mul};

use num_traits::Zero;
use rustc_hash::FxHashMap;

use super::continuous::nearby;
use super::{Rounded, Tolerance};
use selten_game::congestion::{Congestion, Latency, Traffic};
use selten_game::counts::{Anonymous, Counts, Tallies, differences};
use selten_math::linear::Scaled;
use selten_math::{Control, Integer, Rational, Real, Result};

/// Players who take the same mix, and so can be dealt with together.
#[derive(Clone, Debug)]
pub struct Group {
    pub class: usize,
    pub size: usize,
    pub mix: Vec<Rational>,
}

/// How the members of one group fare.
#[derive(Clone, Debug)]
pub struct ActionValues {
    pub payoff: Rational,
    /// What each of their actions would pay one of them.
    pub values: Vec<Rational>,
}

impl ActionValues {
    pub fn new(values: Vec<Rational>, mix: &[Rational]) -> ActionValues {
        ActionValues {
            payoff: values
                .iter()
                .zip(mix)
                .map(|(value, odds)| value * odds)
                .sum(),
            values,
        }
    }

    /// The first best action, and what it gains.
    pub fn deviation(&self) -> (usize, Rational) {
        let best = (0..self.values.len())
            .rev()
            .max_by_key(|&action| &self.values[action])
            .unwrap_or(0);
        (best, &self.values[best] - &self.payoff)
    }
}

pub trait AnonymousGame: Anonymous {
    /// What each action pays a member of a class against these other players. Floats may be used unless it is to be `exact`.
    fn values(
        &self,
        class: usize,
        others: &[Group],
        exact: bool,
        control: &Control,
    ) -> Result<Vec<Rational>>;

    /// The groups of a profile, and each player's.
    fn groups(&self, profile: Vec<Vec<Rational>>) -> (Vec<Group>, Vec<usize>) {
        let mut groups = Vec::<Group>::new();
        let mut known = FxHashMap::default();
        let mut group_of = Vec::with_capacity(profile.len());
        for (player, mix) in profile.into_iter().enumerate() {
            let class = self.population().class_of(player);
            let group = *known.entry((class, mix.clone())).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Group {
                    class,
                    size: 0,
                    mix,
                });
            }
            groups[group].size += 1;
            group_of.push(group);
        }
        (groups, group_of)
    }

    fn action_values(
        &self,
        groups: &[Group],
        group: usize,
        exact: bool,
        control: &Control,
    ) -> Result<ActionValues> {
        let mut others = groups.to_vec();
        others[group].size -= 1;
        let values = self.values(groups[group].class, &others, exact, control)?;
        Ok(ActionValues::new(values, &groups[group].mix))
    }

    /// What is at stake is the same for all players. Their payoffs are summed in floats unless the profile is rational.
    fn tolerance(&self, rounded: Rounded, by_group: &[ActionValues]) -> Tolerance {
        if rounded == Rounded::Nothing {
            return Tolerance::EXACT;
        }
        let values = by_group.iter().flat_map(|group| &group.values);
        let largest = values.map(Rational::abs).fold(self.unit(), Rational::max);
        Tolerance::new(Rounded::Payoffs, self.population().players().len(), |_| {
            [&largest]
        })
    }

    /// The size of a payoff in this game.
    fn unit(&self) -> Rational;
}

impl AnonymousGame for Counts {
    fn values(
        &self,
        _: usize,
        others: &[Group],
        exact: bool,
        control: &Control,
    ) -> Result<Vec<Rational>> {
        let weights = tally_weights(self.others(), others, exact, control)?;
        let total: Rational = weights.iter().map(|(_, weight)| weight).sum();
        let mut sums = vec![Rational::ZERO; self.actions().len()];
        for (rank, weight) in &weights {
            control.check()?;
            for (sum, payoff) in sums.iter_mut().zip(self.against(*rank)) {
                *sum += payoff * weight;
            }
        }
        Ok(sums.into_iter().map(|sum| sum / &total).collect())
    }

    fn unit(&self) -> Rational {
        let ends = [0, self.others().count() - 1].map(|rank| self.against(rank));
        ends.concat()
            .iter()
            .map(Rational::abs)
            .max()
            .unwrap_or_default()
    }
}

/// The rank of each tally that the groups may make, with a whole number in proportion to its probability.
pub(crate) fn tally_weights(
    tallies: &Tallies,
    groups: &[Group],
    exact: bool,
    control: &Control,
) -> Result<Vec<(usize, Rational)>> {
    // Those who do not mix only shift the tally.
    let mut certain = vec![0; tallies.actions()];
    let mut mixing = Vec::new();
    for group in groups {
        match group.mix.iter().position(Rational::is_one) {
            Some(action) => certain[action] += group.size,
            None => mixing.push(group),
        }
    }
    if mixing.is_empty() {
        return Ok(vec![(tallies.rank(&certain), Rational::ONE)]);
    }
    let weights = if exact {
        exact_weights(tallies, &certain, &mixing, control)?
    } else {
        rounded_weights(tallies, &certain, &mixing, control)?
    };
    let ranked = weights.into_iter().enumerate();
    Ok(ranked.filter(|(_, weight)| !weight.is_zero()).collect())
}

/// By tally of the others: a whole number in proportion to its probability.
fn exact_weights(
    tallies: &Tallies,
    certain: &[usize],
    mixing: &[&Group],
    control: &Control,
) -> Result<Vec<Rational>> {
    let mut mixes = Vec::new();
    for group in mixing {
        mixes.push((group.size, Scaled::new(&group.mix).numerators));
    }
    let weights = spread::<Integer>(tallies, certain, &mixes, control)?;
    Ok(weights.into_iter().map(Rational::from).collect())
}

/// The same from floats, to a hundred binary places.
fn rounded_weights(
    tallies: &Tallies,
    certain: &[usize],
    mixing: &[&Group],
    control: &Control,
) -> Result<Vec<Rational>> {
    let mut mixes = Vec::new();
    for group in mixing {
        mixes.push((group.size, group.mix.iter().map(Rational::to_f64).collect()));
    }
    let weights = spread::<f64>(tallies, certain, &mixes, control)?.into_iter();
    Ok(weights
        .map(|own| Rational::from((own * 2f64.powi(100)) as i128))
        .collect())
}

/// The weight of each tally of the others. Those who mix start on the first action, and leave it one at a time.
fn spread<T>(
    tallies: &Tallies,
    certain: &[usize],
    mixes: &[(usize, Vec<T>)],
    control: &Control,
) -> Result<Vec<T>>
where
    T: Clone + Zero + From<u8> + AddAssign,
    for<'a> &'a T: Mul<Output = T>,
{
    let actions = certain.len();
    let mut weights = vec![T::zero(); tallies.count()];
    let first = tallies.rank(certain);
    let mut reached = first;
    weights[first] = 1.into();

    // By rank from the first, by later action: the rank of the tally if one player moves to that action.
    let mut raised: Vec<Vec<usize>> = Vec::new();
    let players = mixes
        .iter()
        .flat_map(|(size, mix)| std::iter::repeat_n(mix, *size));
    for mix in players {
        for rank in first + raised.len()..=reached {
            let mut tally = tallies.tally(rank);
            let mut ranks = Vec::with_capacity(actions - 1);
            for action in 1..actions {
                tally[action] += 1;
                ranks.push(tallies.rank(&tally));
                tally[action] -= 1;
            }
            raised.push(ranks);
        }

        // A move only raises the rank, so going down from the top moves no weight twice.
        for rank in (first..=reached).rev() {
            if rank % 256 == 0 {
                control.check()?;
            }
            let weight = std::mem::replace(&mut weights[rank], T::zero());
            if !weight.is_zero() {
                for (&next, odds) in raised[rank - first].iter().zip(&mix[1..]) {
                    weights[next] += &weight * odds;
                    reached = reached.max(next);
                }
                weights[rank] = &weight * &mix[0];
            }
        }
    }
    Ok(weights)
}

impl AnonymousGame for Congestion {
    /// A resource's expected cost is its Newton series in the load, whose terms are symmetric sums of the users' odds.
    fn values(
        &self,
        class: usize,
        others: &[Group],
        _: bool,
        control: &Control,
    ) -> Result<Vec<Rational>> {
        let users = users_by_resource(self, others);
        let mut costs: Vec<Option<Rational>> = vec![None; users.len()];
        let mut values = Vec::new();
        for choice in &self.choices()[self.population().places()[class].clone()] {
            let mut value = Rational::ZERO;
            for &resource in choice {
                // Many choices share a resource.
                let cost = match costs[resource].take() {
                    Some(known) => known,
                    None => expected_cost(&self.costs()[resource], &users[resource], control)?,
                };
                value -= &cost;
                costs[resource] = Some(cost);
            }
            values.push(value);
        }
        control.check()?;
        Ok(values)
    }

    fn unit(&self) -> Rational {
        self.costs()
            .iter()
            .filter_map(|costs| costs.last())
            .map(Rational::abs)
            .max()
            .unwrap_or_default()
    }
}

/// For each group that may use a resource: its size, and the chance that a member does.
fn users_by_resource(game: &Congestion, groups: &[Group]) -> Vec<Vec<(usize, Rational)>> {
    let places = game.population().places();
    let mut users = vec![Vec::new(); game.resources().len()];
    for group in groups.iter().filter(|group| group.size > 0) {
        let mut chances: FxHashMap<usize, Rational> = FxHashMap::default();
        let choices = &game.choices()[places[group.class].clone()];
        for (choice, probability) in choices.iter().zip(&group.mix) {
            if probability.is_zero() {
                continue;
            }
            for &resource in choice {
                *chances.entry(resource).or_default() += probability;
            }
        }
        for (resource, chance) in chances {
            users[resource].push((group.size, chance));
        }
    }
    users
}

/// For one more user, beside so many who each use it with such odds.
fn expected_cost(
    costs: &[Rational],
    users: &[(usize, Rational)],
    control: &Control,
) -> Result<Rational> {
    // The Newton series starts at the load that is certain.
    let mut certain = 0;
    let mut possible = 0;
    for (size, odds) in users {
        possible += size;
        if odds.is_one() {
            certain += size;
        }
    }
    let series =
        differences(costs[certain..=possible].to_vec(), usize::MAX, control)?.unwrap_or_default();

    // The symmetric sums are the coefficients of the product of all (1 + odds · x), up to the length of the series.
    let mut sums = vec![Rational::ONE];
    for (size, odds) in users.iter().filter(|own| !own.1.is_one()) {
        let earlier = std::mem::take(&mut sums);
        let mut term = Rational::ONE;
        sums.resize(series.len().min(earlier.len() + size), Rational::ZERO);
        for chosen in 0..sums.len().min(size + 1) {
            control.check()?;
            for (sum, own) in sums[chosen..].iter_mut().zip(&earlier) {
                *sum += own * &term;
            }
            term = term * odds * Rational::new(size - chosen, chosen + 1);
        }
    }
    Ok(series
        .iter()
        .zip(&sums)
        .map(|(difference, sum)| difference * sum)
        .sum())
}

/// What each path costs under these flows on the paths. It is exact if the latencies are polynomials.
pub fn path_costs(traffic: &Traffic, flows: &[Rational]) -> Result<Vec<Real>> {
    let mut loads = vec![Rational::ZERO; traffic.resources.len()];
    for ((_, path), flow) in traffic.paths().zip(flows) {
        for &resource in path {
            loads[resource] += flow;
        }
    }

    let mut latencies: Vec<Real> = Vec::new();
    for (latency, load) in traffic.latencies.iter().zip(&loads) {
        latencies.push(match latency {
            Latency::Polynomial(polynomial) => polynomial.at(load).into(),
            Latency::Function(function) => function(load.to_f64())?.into(),
        });
    }

    // The sums are exact even of floats, so that the order of a path's resources does not matter.
    let rationals = Vec::from_iter(latencies.iter().map(nearby));
    let mut costs = Vec::new();
    for (_, path) in traffic.paths() {
        let sum: Rational = path.iter().map(|&resource| &rationals[resource]).sum();
        let is_exact = path.iter().all(|&resource| latencies[resource].is_exact());
        costs.push(if is_exact {
            sum.into()
        } else {
            sum.to_f64().into()
        });
    }
    Ok(costs)
}

/// By demand: its first cheapest path, and what the average unit of its traffic would save there.
pub fn savings(traffic: &Traffic, flows: &[Rational]) -> Result<Vec<(usize, Rational)>> {
    let costs = Vec::from_iter(path_costs(traffic, flows)?.iter().map(nearby));
    let mut savings = Vec::new();
    for (paths, demand) in traffic.places().into_iter().zip(&traffic.demands) {
        let first = paths.start;
        let best = paths
            .clone()
            .min_by_key(|&path| &costs[path])
            .unwrap_or(first);
        let excess = paths.map(|path| (&costs[path] - &costs[best]) * &flows[path]);
        savings.push((best - first, excess.sum::<Rational>() / &demand.amount));
    }
    Ok(savings)
}

impl Tolerance {
    /// Each demand stands where a player would.
    pub fn of_flows(rounded: Rounded, traffic: &Traffic, flows: &[Rational]) -> Result<Tolerance> {
        if rounded == Rounded::Nothing {
            return Ok(Tolerance::EXACT);
        }
        let dearest = path_costs(traffic, flows)?
            .iter()
            .map(|cost| cost.to_f64().abs())
            .fold(0.0, f64::max);
        let dearest = Rational::from_f64(dearest).unwrap_or_default();
        Ok(Tolerance::new(
            Rounded::Payoffs,
            traffic.demands.len(),
            |_| [&dearest],
        ))
    }
}
