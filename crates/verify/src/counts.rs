//! What a deviation gains among interchangeable players, in a congestion game, and in a continuum of traffic.
//!
//! A profile is a mix for each player. The result is exact if the profile is rational.

use std::ops::{AddAssign, Mul};

use num_traits::Zero;
use rustc_hash::FxHashMap;

use super::{Rounded, Tolerance};
use selten_game::congestion::{Congestion, Latency, Traffic};
use selten_game::counts::{Anonymous, Counts, differences};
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
        let join = |(player, mix): (usize, Vec<Rational>)| {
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
            group
        };
        let group_of = profile.into_iter().enumerate().map(join).collect();
        (groups, group_of)
    }

    fn standing(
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
    fn tolerance(&self, rounded: Rounded, standings: &[ActionValues]) -> Tolerance {
        if rounded == Rounded::Nothing {
            return Tolerance::EXACT;
        }
        let values = standings.iter().flat_map(|standing| &standing.values);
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
        let mut certain = vec![0; self.actions().len()];
        let mut mixing = Vec::new();
        for group in others {
            match group.mix.iter().position(Rational::is_one) {
                Some(action) => certain[action] += group.size,
                None => mixing.push(group),
            }
        }
        if mixing.is_empty() {
            return Ok(self.against(self.others().rank(&certain)).to_vec());
        }
        let (weights, total): (Vec<Rational>, Rational) = if exact {
            let mixes: Vec<_> = mixing
                .iter()
                .map(|group| (group.size, Scaled::new(&group.mix).numerators))
                .collect();
            let weights = spread::<Integer>(self, &certain, &mixes, control)?;
            let total: Integer = weights.iter().sum();
            (
                weights.into_iter().map(Rational::from).collect(),
                total.into(),
            )
        } else {
            let mixes: Vec<_> = mixing
                .iter()
                .map(|own| (own.size, own.mix.iter().map(Rational::to_f64).collect()))
                .collect();
            let whole = |weight: f64| Rational::from((weight * 2f64.powi(100)) as i128);
            let weights: Vec<Rational> = spread::<f64>(self, &certain, &mixes, control)?
                .into_iter()
                .map(whole)
                .collect();
            let total = weights.iter().sum();
            (weights, total)
        };
        let mut sums = vec![Rational::ZERO; certain.len()];
        for (rank, weight) in weights.iter().enumerate().filter(|own| !own.1.is_zero()) {
            control.check()?;
            sums.iter_mut()
                .zip(self.against(rank))
                .for_each(|(sum, payoff)| *sum += payoff * weight);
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

/// The weight of each tally of the others. Those who mix start on the first action, and leave it one at a time.
fn spread<T>(
    game: &Counts,
    certain: &[usize],
    mixes: &[(usize, Vec<T>)],
    control: &Control,
) -> Result<Vec<T>>
where
    T: Clone + Zero + From<u8> + AddAssign,
    for<'a> &'a T: Mul<Output = T>,
{
    let tallies = game.others();
    let actions = certain.len();
    let mut weights = vec![T::zero(); tallies.count()];
    let first = tallies.rank(certain);
    let mut reached = tallies.rank(certain);
    weights[first] = 1.into();
    let mut raised: Vec<Vec<usize>> = Vec::new();
    for mix in mixes
        .iter()
        .flat_map(|(size, mix)| std::iter::repeat_n(mix, *size))
    {
        for rank in first + raised.len()..=reached {
            let mut tally = tallies.tally(rank);
            let moved = |action: usize| {
                tally[action] += 1;
                let rank = tallies.rank(&tally);
                tally[action] -= 1;
                rank
            };
            raised.push((1..actions).map(moved).collect());
        }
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
        let places = self.population().places();
        let mut users: Vec<Vec<(usize, Rational)>> = vec![Vec::new(); self.resources().len()];
        for group in others.iter().filter(|group| group.size > 0) {
            let mut odds: FxHashMap<usize, Rational> = FxHashMap::default();
            for (choice, own) in self.choices()[places[group.class].clone()]
                .iter()
                .zip(&group.mix)
                .filter(|own| !own.1.is_zero())
            {
                choice
                    .iter()
                    .for_each(|&resource| *odds.entry(resource).or_default() += own);
            }
            odds.into_iter()
                .for_each(|(resource, odds)| users[resource].push((group.size, odds)));
        }
        let mut costs: Vec<Option<Rational>> = vec![None; users.len()];
        let mut values = Vec::new();
        for choice in &self.choices()[places[class].clone()] {
            let mut value = Rational::ZERO;
            for &resource in choice {
                let cost = costs[resource].take().map_or_else(
                    || expected_cost(&self.costs()[resource], &users[resource], control),
                    Ok,
                )?;
                value -= costs[resource].insert(cost).clone();
            }
            values.push(value);
        }
        control.check().map(|()| values)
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

/// For one more user, beside so many who each use it with such odds.
fn expected_cost(
    costs: &[Rational],
    users: &[(usize, Rational)],
    control: &Control,
) -> Result<Rational> {
    let number = |sure: bool| {
        users
            .iter()
            .filter(|own| own.1.is_one() == sure)
            .map(|own| own.0)
            .sum::<usize>()
    };
    let series = differences(
        costs[number(true)..=number(true) + number(false)].to_vec(),
        usize::MAX,
        control,
    )?
    .unwrap_or_default();
    let mut sums = vec![Rational::ONE];
    for (size, odds) in users.iter().filter(|own| !own.1.is_one()) {
        let earlier = std::mem::take(&mut sums);
        let mut term = Rational::ONE;
        sums.resize(series.len().min(earlier.len() + size), Rational::ZERO);
        for chosen in 0..sums.len().min(size + 1) {
            control.check()?;
            sums[chosen..]
                .iter_mut()
                .zip(&earlier)
                .for_each(|(sum, own)| *sum += own * &term);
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
        path.iter().for_each(|&resource| loads[resource] += flow);
    }
    let cost = |(latency, load): (&Latency, &Rational)| match latency {
        Latency::Polynomial(polynomial) => Ok((polynomial.at(load), true)),
        Latency::Function(function) => Ok((
            Rational::from_f64(function(load.to_f64())?).unwrap_or_default(),
            false,
        )),
    };
    let costs: Vec<(Rational, bool)> = traffic
        .latencies
        .iter()
        .zip(&loads)
        .map(cost)
        .collect::<Result<_>>()?;
    let along = |path: &[usize]| {
        let sum: Rational = path.iter().map(|&resource| &costs[resource].0).sum();
        if path.iter().all(|&resource| costs[resource].1) {
            sum.into()
        } else {
            sum.to_f64().into()
        }
    };
    Ok(traffic.paths().map(|(_, path)| along(path)).collect())
}

/// By demand: its first cheapest path, and what the average unit of its traffic would save there.
pub fn savings(traffic: &Traffic, flows: &[Rational]) -> Result<Vec<(usize, Rational)>> {
    let exactly = |cost: &Real| {
        cost.as_rational()
            .cloned()
            .or(Rational::from_f64(cost.to_f64()))
            .unwrap_or_default()
    };
    let costs: Vec<Rational> = path_costs(traffic, flows)?.iter().map(exactly).collect();
    let saving = |(places, amount): (std::ops::Range<usize>, &Rational)| {
        let best = places
            .clone()
            .min_by_key(|&path| &costs[path])
            .unwrap_or(places.start);
        (
            best - places.start,
            places
                .map(|path| (&costs[path] - &costs[best]) * &flows[path])
                .sum::<Rational>()
                / amount,
        )
    };
    Ok(traffic
        .places()
        .into_iter()
        .zip(traffic.demands.iter().map(|demand| &demand.amount))
        .map(saving)
        .collect())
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
