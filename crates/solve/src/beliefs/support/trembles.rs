//! Finding trembles whose limit beliefs make a profile sequentially rational.
//!
//! Each branch of probability 0 trembles as `c · ε^k`. Nodes with the same slips form a class, and the shares of the
//! classes that suit a set's strategy form a polytope. The search picks the classes that each set believes in, as far
//! as a linear program finds orders `k` for them. The coefficients `c` must then put the shares in the polytopes.
//! Bounds on the ratios of two shares decide that exactly where a set believes in two classes, and elsewhere the
//! polytopes are halved until they do. Both a yes and a no are proofs; past a limit the question is left open.

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;

use super::Verdict;
use super::products::{self, Bound, Solution, product};
use crate::beliefs::region::{Mix, Region, centre, certain, support};
use crate::beliefs::subsets::{is_subset, maximal, union};
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Arrival, Belief, Fault, Flaw, ProfileAnalysis, Slip, normalised};

/// The most supports and parts of polytopes that are tried for one group of sets.
const MAX_TRIALS: usize = 20_000;
/// The most times that the polytopes of one choice of supports are halved.
const MAX_HALVINGS: usize = 400;

/// What some sets with the same classes ask of the trembles.
struct Demand {
    infoset: usize,
    /// For each class, the numbers of its slips, without those that all have.
    classes: Vec<Vec<usize>>,
    /// Linear forms in the classes' shares that must not be positive.
    limits: Vec<Vec<Rational>>,
}

/// The order and the coefficient of each slip.
type Trembles = Vec<(Rational, Rational)>;

pub(super) fn consistent_beliefs(
    outlook: &ProfileAnalysis,
    fixed: &[Option<Belief>],
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Verdict> {
    let off_path = || {
        outlook
            .arrivals
            .iter()
            .flatten()
            .filter(|arrival| !arrival.on_path)
    };
    let slips: IndexSet<Slip> = off_path()
        .flat_map(|arrival| arrival.slips.iter().flatten().flatten())
        .copied()
        .collect();
    let mut demands: IndexMap<Vec<Vec<usize>>, Demand> = IndexMap::new();
    for arrival in off_path() {
        control.check()?;
        let demand = Demand::new(
            outlook,
            arrival,
            &slips,
            fixed[arrival.infoset].as_ref(),
            tolerance,
        );
        if !demand.limits.is_empty() {
            let merge = |same: &mut Demand| same.limits.extend_from_slice(&demand.limits);
            demands
                .entry(demand.classes.clone())
                .and_modify(merge)
                .or_insert(demand);
        }
    }
    let mut tied = UnionFind::new(demands.len() + slips.len());
    for (number, demand) in demands.values().enumerate() {
        for slip in demand.classes.iter().flatten() {
            tied.union(number, demands.len() + slip);
        }
    }
    let mut groups: IndexMap<usize, Vec<Demand>> = IndexMap::new();
    demands
        .into_values()
        .enumerate()
        .for_each(|(number, demand)| groups.entry(tied.find(number)).or_default().push(demand));

    let mut trembles = vec![(Rational::ONE, Rational::ONE); slips.len()];
    let mut open = None;
    for demands in groups.values() {
        let infoset = demands[demands.len() - 1].infoset;
        let mut puzzle = Puzzle::new(demands, control)?;
        match puzzle.choose_supports(&mut Vec::new())? {
            Some(found) => puzzle
                .slips
                .iter()
                .zip(found)
                .for_each(|(&slip, tremble)| trembles[slip] = tremble),
            None if puzzle.gave_up => open = Some(infoset),
            None => {
                return Ok(Verdict::Fails(Fault {
                    infoset,
                    flaw: Flaw::Consistency,
                }));
            }
        }
    }
    let belief = |arrival: &Option<Arrival>| {
        arrival
            .as_ref()
            .map_or_else(|| certain(1, 0), |a| limit(a, &slips, &trembles))
    };
    Ok(open.map_or_else(
        || Verdict::Holds(outlook.arrivals.iter().map(belief).collect()),
        Verdict::Undecided,
    ))
}

/// The belief that the trembles give as ε vanishes.
fn limit(arrival: &Arrival, slips: &IndexSet<Slip>, trembles: &Trembles) -> Belief {
    arrival.forced().unwrap_or_else(|| {
        let term = |way: &Vec<Slip>| {
            let own = way
                .iter()
                .filter_map(|slip| slips.get_index_of(slip))
                .map(|slip| &trembles[slip]);
            own.fold((Rational::ZERO, Rational::ONE), |(order, size), (k, c)| {
                (order + k, size * c)
            })
        };
        let terms: Vec<Option<(Rational, Rational)>> = arrival
            .slips
            .iter()
            .map(|way| way.as_ref().map(term))
            .collect();
        let least = terms.iter().flatten().map(|(order, _)| order).min();
        let leading = |(term, weight): (&Option<(Rational, Rational)>, &Rational)| {
            term.as_ref()
                .filter(|(order, _)| Some(order) == least)
                .map_or(Rational::ZERO, |(_, size)| size * weight)
        };
        normalised(
            &terms
                .iter()
                .zip(&arrival.weights)
                .map(leading)
                .collect::<Vec<_>>(),
        )
        .expect("a node is of least order")
    })
}

impl Demand {
    fn new(
        outlook: &ProfileAnalysis,
        arrival: &Arrival,
        slips: &IndexSet<Slip>,
        fixed: Option<&Belief>,
        tolerance: &Tolerance,
    ) -> Demand {
        let mut places: IndexMap<Vec<usize>, Vec<usize>> = IndexMap::new();
        for (place, way) in arrival.slips.iter().enumerate() {
            let Some(way) = way else { continue };
            let mut class: Vec<usize> = way
                .iter()
                .filter_map(|slip| slips.get_index_of(slip))
                .collect();
            class.sort_unstable();
            places.entry(class).or_default().push(place);
        }
        let mut classes = maximal(places.keys().cloned(), |a, b| is_subset(a, b));
        classes.sort();
        let images: Vec<Vec<Rational>> = classes
            .iter()
            .map(|class| arrival.weights_of(&places[class]))
            .collect();
        let mut common = classes[0].clone();
        common.retain(|slip| classes.iter().all(|class| class.contains(slip)));
        classes
            .iter_mut()
            .for_each(|class| class.retain(|slip| !common.contains(slip)));

        let forms: Vec<Vec<Rational>> = match fixed {
            // If no node has less than its share, none has more.
            Some(belief) => (0..belief.len())
                .map(|place| {
                    certain(belief.len(), place)
                        .iter()
                        .map(|own| &belief[place] - own)
                        .collect()
                })
                .collect(),
            None => {
                let changes = outlook.single_changes(arrival.infoset).into_iter();
                let allowed = tolerance.allowed(outlook.tree.mover(arrival.infoset));
                changes
                    .map(|change| change.gains.iter().map(|gain| gain - &allowed).collect())
                    .collect()
            }
        };
        let limits = forms.iter().map(|form| {
            images
                .iter()
                .map(|image| dot(image, form))
                .collect::<Vec<_>>()
        });
        let limits = limits
            .filter(|limit| limit.iter().any(Rational::is_positive))
            .collect();
        Demand {
            infoset: arrival.infoset,
            classes,
            limits,
        }
    }
}

/// Demands that share slips.
struct Puzzle<'a> {
    demands: &'a [Demand],
    slips: Vec<usize>,
    /// By demand, by class: the power of each of `slips`.
    powers: Vec<Vec<Vec<i64>>>,
    shares: Vec<Region>,
    trials: usize,
    gave_up: bool,
    control: &'a Control,
}

impl<'a> Puzzle<'a> {
    fn new(demands: &'a [Demand], control: &'a Control) -> Result<Puzzle<'a>> {
        let slips = demands
            .iter()
            .flat_map(|demand| &demand.classes)
            .fold(Vec::new(), |all, class| union(&all, class));
        let count = |class: &Vec<usize>| {
            slips
                .iter()
                .map(|slip| i64::from(class.contains(slip)))
                .collect()
        };
        let powers = demands
            .iter()
            .map(|demand| demand.classes.iter().map(count).collect())
            .collect();
        let suitable = |demand: &Demand| {
            let mut region = Region::origin().times(
                demand.classes.len(),
                &Vec::from_iter(0..demand.classes.len()),
            );
            demand
                .limits
                .iter()
                .try_for_each(|limit| region.cut(|point| -dot(&point[0], limit), control))?;
            Ok(region)
        };
        let shares = demands.iter().map(suitable).collect::<Result<_>>()?;
        Ok(Puzzle {
            demands,
            slips,
            powers,
            shares,
            trials: 0,
            gave_up: false,
            control,
        })
    }

    fn spend(&mut self) -> Result<bool> {
        self.trials += 1;
        self.gave_up |= self.trials > MAX_TRIALS;
        self.control.check().map(|()| self.trials <= MAX_TRIALS)
    }

    fn ratio(&self, demand: usize, above: usize, below: usize) -> Vec<i64> {
        self.powers[demand][above]
            .iter()
            .zip(&self.powers[demand][below])
            .map(|(a, b)| a - b)
            .collect()
    }

    fn choose_supports(&mut self, chosen: &mut Vec<Vec<usize>>) -> Result<Option<Trembles>> {
        let Some(orders) = self.orders(chosen)? else {
            return Ok(None);
        };
        let Some(region) = self.shares.get(chosen.len()) else {
            return Ok(self
                .coefficients(chosen)?
                .map(|found| orders.into_iter().zip(found).collect()));
        };
        let corners: IndexSet<Vec<usize>> =
            region.corners().map(|point| support(&point[0])).collect();
        let mut supports = corners.clone();
        let mut next = 0;
        while let Some(classes) = supports.get_index(next).cloned() {
            if !self.spend()? {
                break;
            }
            supports.extend(corners.iter().map(|corner| union(&classes, corner)));
            chosen.push(classes);
            if let Some(found) = self.choose_supports(chosen)? {
                return Ok(Some(found));
            }
            chosen.pop();
            next += 1;
        }
        Ok(None)
    }

    /// Orders at which just the chosen classes are the likeliest.
    fn orders(&self, chosen: &[Vec<usize>]) -> Result<Option<Vec<Rational>>> {
        let mut program = Program::new();
        program.variables(self.slips.len());
        for (demand, classes) in chosen.iter().enumerate() {
            for class in (0..self.powers[demand].len()).filter(|&class| class != classes[0]) {
                let (relation, gap) = if classes.contains(&class) {
                    (Relation::Equal, 0)
                } else {
                    (Relation::AtLeast, 1)
                };
                let powers = self.ratio(demand, class, classes[0]);
                let terms = powers
                    .iter()
                    .map(|&power| Rational::from(power))
                    .enumerate();
                program.constrain(
                    terms,
                    relation,
                    Rational::from(gap - powers.iter().sum::<i64>()),
                );
            }
        }
        Ok(program
            .feasible_point(self.control)?
            .map(|excess| excess.iter().map(|k| k + Rational::ONE).collect()))
    }

    fn coefficients(&mut self, chosen: &[Vec<usize>]) -> Result<Option<Vec<Rational>>> {
        let mut start = self.shares.clone();
        for (region, classes) in start.iter_mut().zip(chosen) {
            region.keep_face(|point| is_subset(&support(&point[0]), classes));
        }
        let mut pending = std::collections::VecDeque::from([start]);
        for _ in 0..MAX_HALVINGS {
            let Some(regions) = pending.pop_front() else {
                return Ok(None);
            };
            let corners: Vec<Vec<Mix>> = regions
                .iter()
                .map(|r| r.corners().map(|p| p[0].clone()).collect())
                .collect();
            let covers = |(corners, classes): (&Vec<Mix>, &Vec<usize>)| {
                classes
                    .iter()
                    .all(|&class| corners.iter().any(|corner| corner[class].is_positive()))
            };
            if !self.spend()? || !corners.iter().zip(chosen).all(covers) {
                continue;
            }
            let middles: Vec<Vec<Mix>> = corners
                .iter()
                .map(|own| vec![centre(own.iter().map(|c| &**c))])
                .collect();
            for (exhaustive, hulls) in [(false, &middles), (true, &corners)] {
                match products::solve(self.bounds(hulls, chosen), self.slips.len(), self.control)? {
                    Solution::Found(values) => {
                        if let Some(found) = self.adjusted(values, chosen) {
                            return Ok(Some(found));
                        }
                    }
                    Solution::Impossible if exhaustive => continue,
                    _ => {}
                }
                if exhaustive {
                    match self.halves(&regions, &corners, chosen)? {
                        Some(halves) => pending.extend(halves),
                        None => self.gave_up = true,
                    }
                }
            }
        }
        self.gave_up |= !pending.is_empty();
        Ok(None)
    }

    /// The greatest ratio of each two shares in each hull, with all the chosen shares positive.
    fn bounds(&self, hulls: &[Vec<Mix>], chosen: &[Vec<usize>]) -> Vec<Bound> {
        let mut bounds = Vec::new();
        for (demand, (corners, classes)) in hulls.iter().zip(chosen).enumerate() {
            for (&above, &below) in classes
                .iter()
                .flat_map(|a| classes.iter().map(move |b| (a, b)))
                .filter(|(a, b)| a != b)
            {
                let present = corners.iter().filter(|corner| corner[above].is_positive());
                let ratios: Option<Vec<Rational>> =
                    present.map(|c| c[above].checked_div(&c[below])).collect();
                let Some(limit) = ratios.and_then(|ratios| ratios.into_iter().max()) else {
                    continue;
                };
                let tight = corners
                    .iter()
                    .filter(|corner| corner[above] == &limit * &corner[below]);
                let strict =
                    tight.fold(Vec::new(), |all, corner| union(&all, &support(corner))) != *classes;
                bounds.push(Bound {
                    powers: self.ratio(demand, above, below),
                    limit,
                    strict,
                });
            }
        }
        bounds
    }

    /// Each limit, with the chosen shares as these coefficients make them.
    fn excesses(&self, values: &[Rational], chosen: &[Vec<usize>]) -> Vec<Rational> {
        let of_demand = |((demand, powers), classes): ((&Demand, &Vec<Vec<i64>>), &Vec<usize>)| {
            let excess = |limit: &Vec<Rational>| {
                classes
                    .iter()
                    .map(|&c| &limit[c] * product(values, &powers[c]))
                    .sum()
            };
            demand.limits.iter().map(excess).collect::<Vec<Rational>>()
        };
        self.demands
            .iter()
            .zip(&self.powers)
            .zip(chosen)
            .flat_map(of_demand)
            .collect()
    }

    /// The coefficients if they meet every limit, or do once one of them is changed; the limits are linear in each.
    fn adjusted(&self, values: Vec<Rational>, chosen: &[Vec<usize>]) -> Option<Vec<Rational>> {
        let now = self.excesses(&values, chosen);
        let Some(broken) = now.iter().position(Rational::is_positive) else {
            return Some(values);
        };
        (0..values.len()).find_map(|slip| {
            let mut changed = values.clone();
            changed[slip] = Rational::ZERO;
            let without = self.excesses(&changed, chosen).swap_remove(broken);
            changed[slip] = (&values[slip] * &without).checked_div(&(&without - &now[broken]))?;
            (changed[slip].is_positive()
                && !self
                    .excesses(&changed, chosen)
                    .iter()
                    .any(Rational::is_positive))
            .then_some(changed)
        })
    }

    /// Halves the polytope in which the ratio of two shares varies most.
    fn halves(
        &self,
        regions: &[Region],
        corners: &[Vec<Mix>],
        chosen: &[Vec<usize>],
    ) -> Result<Option<[Vec<Region>; 2]>> {
        let mut spreads = Vec::new();
        for (demand, classes) in chosen
            .iter()
            .enumerate()
            .filter(|(_, classes)| classes.len() > 2)
        {
            for (place, &a) in classes.iter().enumerate() {
                for &b in &classes[..place] {
                    let parts = corners[demand]
                        .iter()
                        .filter_map(|c| c[a].checked_div(&(&c[a] + &c[b])));
                    let low = parts.clone().min().unwrap_or_default();
                    let high = parts.max().unwrap_or_default();
                    spreads.push((&high - &low, (low + high) / Rational::from(2), demand, a, b));
                }
            }
        }
        let Some((_, middle, demand, a, b)) = spreads
            .into_iter()
            .max()
            .filter(|widest| widest.0.is_positive())
        else {
            return Ok(None);
        };
        let half = |sign: Rational| {
            let mut half = regions.to_vec();
            half[demand]
                .cut(
                    |p| &sign * (&p[0][a] - &middle * (&p[0][a] + &p[0][b])),
                    self.control,
                )
                .map(|()| half)
        };
        Ok(Some([half(Rational::ONE)?, half(-Rational::ONE)?]))
    }
}
