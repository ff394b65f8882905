//! Finding trembles whose limit beliefs make a profile sequentially rational.
//!
//! Each branch of probability 0 trembles as `c · ε^k`. The search picks the classes of nodes that each set believes in,
//! as far as a linear program finds orders `k` for them. The coefficients `c` must then give the classes shares that
//! suit the strategies. Both a yes and a no are proofs; past a limit the question is left open.

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;

use super::requirement::Requirement;
use super::{Implications, Inference, Verdict};
use crate::beliefs::region::{Region, certain, support};
use crate::beliefs::subsets::union;
use selten_math::linear::normalised;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Belief, Fault, Flaw};

/// The most supports and parts of polytopes that are tried for one group of sets.
const MAX_TRIALS: usize = 20_000;

/// `coefficient · ε^order`.
#[derive(Clone)]
struct Tremble {
    order: Rational,
    coefficient: Rational,
}

/// `fixed` are the beliefs, by set, that may not be chosen.
pub(super) fn consistent_beliefs(
    implied: &Implications,
    fixed: &[Option<Belief>],
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Verdict> {
    let inferences = implied.inferences.iter().flatten();
    let off_path = inferences.filter(|inference| !inference.on_path);
    let mut surprises = IndexSet::new();
    for inference in off_path.clone() {
        surprises.extend(inference.surprises.iter().flatten().flatten().copied());
    }

    // Sets with the same classes constrain the same shares.
    let mut requirements: IndexMap<Vec<Vec<usize>>, Requirement> = IndexMap::new();
    for inference in off_path {
        control.check()?;
        let fixed = fixed[inference.infoset].as_ref();
        let own = Requirement::new(implied, inference, &surprises, fixed, tolerance);
        if let Some(same) = requirements.get_mut(&own.classes) {
            same.limits.extend(own.limits);
        } else if !own.limits.is_empty() {
            requirements.insert(own.classes.clone(), own);
        }
    }

    // Groups that share no tremble are solved apart. A no in one outweighs an open question in another.
    let plain = Tremble {
        order: Rational::ONE,
        coefficient: Rational::ONE,
    };
    let mut trembles = vec![plain; surprises.len()];
    let mut undecided = None;
    for group in independent_groups(requirements.into_values().collect(), surprises.len()) {
        let infoset = group[group.len() - 1].infoset;
        let mut system = TrembleSystem::new(&group, control)?;
        if let Some(found) = system.choose_supports(&mut Vec::new())? {
            for (&number, tremble) in system.trembles.iter().zip(found) {
                trembles[number] = tremble;
            }
        } else if system.gave_up {
            undecided = Some(infoset);
        } else {
            let flaw = Flaw::Consistency;
            return Ok(Verdict::Fails(Fault { infoset, flaw }));
        }
    }
    if let Some(infoset) = undecided {
        return Ok(Verdict::Undecided(infoset));
    }

    let beliefs = implied.inferences.iter().map(|inference| match inference {
        Some(inference) => limit_belief(inference, &surprises, &trembles),
        None => certain(1, 0),
    });
    Ok(Verdict::Holds(beliefs.collect()))
}

fn independent_groups(requirements: Vec<Requirement>, trembles: usize) -> Vec<Vec<Requirement>> {
    let mut tied = UnionFind::new(requirements.len() + trembles);
    for (number, requirement) in requirements.iter().enumerate() {
        for tremble in requirement.classes.iter().flatten() {
            tied.union(number, requirements.len() + tremble);
        }
    }
    let mut groups: IndexMap<usize, Vec<Requirement>> = IndexMap::new();
    for (number, requirement) in requirements.into_iter().enumerate() {
        groups
            .entry(tied.find(number))
            .or_default()
            .push(requirement);
    }
    groups.into_values().collect()
}

/// The belief that the trembles give as ε vanishes.
fn limit_belief(
    inference: &Inference,
    surprises: &IndexSet<usize>,
    trembles: &[Tremble],
) -> Belief {
    if let Some(forced) = inference.forced() {
        return forced;
    }

    // Each node's probability is its weight times the trembles on the way.
    let mut terms = Vec::new();
    for (place, path) in inference.surprises.iter().enumerate() {
        let Some(path) = path else { continue };
        let mut term = Tremble {
            order: Rational::ZERO,
            coefficient: inference.weights[place].clone(),
        };
        for number in path.iter().filter_map(|s| surprises.get_index_of(s)) {
            term.order += &trembles[number].order;
            term.coefficient *= &trembles[number].coefficient;
        }
        terms.push((place, term));
    }

    // Only the terms of least order are left in the limit.
    let least = terms.iter().map(|(_, term)| &term.order).min();
    let mut weights = vec![Rational::ZERO; inference.weights.len()];
    for (place, term) in &terms {
        if Some(&term.order) == least {
            weights[*place] = term.coefficient.clone();
        }
    }
    normalised(&weights).expect("a node is of least order")
}

/// Requirements that share trembles, and the search for trembles that meet them all.
///
/// Its methods take `chosen`: for the first few requirements, the classes that are believed in.
pub(super) struct TrembleSystem<'a> {
    pub requirements: &'a [Requirement],
    /// The numbers of the trembles that occur.
    pub trembles: Vec<usize>,
    /// By requirement, by class: the power of each of `trembles`.
    pub powers: Vec<Vec<Vec<i64>>>,
    /// By requirement: the shares that meet it.
    pub shares: Vec<Region>,
    trials: usize,
    /// A part of the search was left out, so finding nothing proves nothing.
    pub gave_up: bool,
    pub control: &'a Control,
}

impl<'a> TrembleSystem<'a> {
    fn new(requirements: &'a [Requirement], control: &'a Control) -> Result<TrembleSystem<'a>> {
        let mut trembles = Vec::new();
        for class in requirements.iter().flat_map(|own| &own.classes) {
            trembles = union(&trembles, class);
        }
        let mut powers = Vec::new();
        let mut shares = Vec::new();
        for requirement in requirements {
            let mut by_class = Vec::new();
            for class in &requirement.classes {
                by_class.push(
                    trembles
                        .iter()
                        .map(|t| i64::from(class.contains(t)))
                        .collect(),
                );
            }
            powers.push(by_class);
            shares.push(requirement.shares(control)?);
        }
        Ok(TrembleSystem {
            requirements,
            trembles,
            powers,
            shares,
            trials: 0,
            gave_up: false,
            control,
        })
    }

    /// Counts a trial, and says whether it is within the limit.
    pub fn may_try(&mut self) -> Result<bool> {
        self.control.check()?;
        self.trials += 1;
        self.gave_up |= self.trials > MAX_TRIALS;
        Ok(self.trials <= MAX_TRIALS)
    }

    /// The powers of the trembles in the ratio of two classes' shares.
    pub fn ratio(&self, requirement: usize, above: usize, below: usize) -> Vec<i64> {
        let powers = &self.powers[requirement];
        let pairs = powers[above].iter().zip(&powers[below]);
        pairs.map(|(a, b)| a - b).collect()
    }

    fn choose_supports(&mut self, chosen: &mut Vec<Vec<usize>>) -> Result<Option<Vec<Tremble>>> {
        let Some(orders) = self.orders(chosen)? else {
            return Ok(None);
        };

        // Once every set has its classes, only the coefficients are left to find.
        let Some(region) = self.shares.get(chosen.len()) else {
            let Some(coefficients) = self.coefficients(chosen)? else {
                return Ok(None);
            };
            let pairs = orders.into_iter().zip(coefficients);
            let trembles = pairs.map(|(order, coefficient)| Tremble { order, coefficient });
            return Ok(Some(trembles.collect()));
        };

        // The support of a point of a polytope is a union of those of its corners. Small unions come first.
        let corners: IndexSet<Vec<usize>> =
            region.corners().map(|point| support(&point[0])).collect();
        let mut supports = corners.clone();
        let mut next = 0;
        while let Some(classes) = supports.get_index(next).cloned()
            && self.may_try()?
        {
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
        // Each variable is an order less 1.
        let mut program = Program::new();
        program.variables(self.trembles.len());
        for (requirement, classes) in chosen.iter().enumerate() {
            for class in (0..self.powers[requirement].len()).filter(|&class| class != classes[0]) {
                let (relation, gap) = if classes.contains(&class) {
                    (Relation::Equal, 0)
                } else {
                    (Relation::AtLeast, 1)
                };
                let powers = self.ratio(requirement, class, classes[0]);
                let terms = powers.iter().map(|&power| Rational::from(power));
                let constant = gap - powers.iter().sum::<i64>();
                program.constrain(terms.enumerate(), relation, Rational::from(constant));
            }
        }
        let excesses = program.feasible_point(self.control)?;
        Ok(excesses.map(|excesses| excesses.iter().map(|k| k + Rational::ONE).collect()))
    }
}
