//! From a guess at the end of the logit branch to an equilibrium: by rounding, by solving its equations, or roughly.
//!
//! The variables are the probabilities of the moves, followed by the sizes of the trembles that shape a belief.

use super::values::{AgentValues, Path};
use crate::beliefs::agents::Agents;
use crate::beliefs::{Assessment, Concept, Verdict, support};
use selten_math::algebraic::rational_between;
use selten_math::linear::normalised;
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::systems::System;
use selten_math::vector::{add_scaled, dot};
use selten_math::{Control, Rational, Real, Result};

/// How far a probability may move when a guess is rounded to simple fractions.
const ROUNDINGS: [f64; 2] = [1e-3, 1e-7];

/// A guess at the end of the branch.
pub(super) struct Limit<'a> {
    values: &'a AgentValues<'a>,
    profile: Vec<f64>,
    /// By set: the nodes that keep some weight.
    believed: Vec<Vec<&'a Path>>,
    trembles: Vec<Tremble>,
}

/// A move that is not made, but shapes a belief.
struct Tremble {
    own: usize,
    size: f64,
}

impl Tremble {
    /// A power of 2 near twice its size. Its variable is its share of that.
    fn unit(&self) -> Rational {
        Rational::from(2).pow(self.size.log2().round() as i64 + 1)
    }
}

/// The nodes that the profile reaches or, if there are none, those whose share of the belief is not vanishing.
fn believed_paths<'a>(
    values: &'a AgentValues,
    infoset: usize,
    profile: &[f64],
    logs: &[f64],
    lambda: f64,
) -> Vec<&'a Path> {
    let paths = values.paths[infoset].iter();
    let reached = paths
        .clone()
        .filter(|path| path.moves.iter().all(|&own| profile[own] > 0.0));
    let reached: Vec<&Path> = reached.collect();
    if !reached.is_empty() {
        return reached;
    }
    let belief = values.belief(infoset, logs);
    let least = belief.iter().copied().fold(0.0, f64::max) / lambda.powf(0.4);
    let kept = paths.zip(belief).filter(|&(_, share)| share > least);
    kept.map(|(path, _)| path).collect()
}

/// Only the ratios between believed nodes matter, so the logarithms are projected on those, which keeps them small.
fn trembles(believed: &[Vec<&Path>], profile: &[f64], logs: &[f64]) -> Vec<Tremble> {
    let mut basis = Vec::<Vec<f64>>::new();
    let mut projection = vec![0.0; logs.len()];
    for pair in believed.iter().flat_map(|paths| paths.windows(2)) {
        // The powers of the trembles in the ratio of two nodes.
        let mut ratio = vec![0.0; logs.len()];
        for (path, sign) in pair.iter().zip([1.0, -1.0]) {
            for &own in path.moves.iter().filter(|&&own| profile[own] == 0.0) {
                ratio[own] += sign;
            }
        }

        // Gram–Schmidt: what is new in it joins an orthonormal basis.
        for known in &basis {
            let along = dot(&ratio, known);
            add_scaled(&mut ratio, -along, known);
        }
        let length = dot(&ratio, &ratio).sqrt();
        if length > 1e-9 {
            for entry in &mut ratio {
                *entry /= length;
            }
            add_scaled(&mut projection, dot(&ratio, logs), &ratio);
            basis.push(ratio);
        }
    }

    let mut trembles = Vec::new();
    for (own, log) in projection.into_iter().enumerate() {
        if basis.iter().any(|ratio| ratio[own].abs() > 1e-9) {
            let size = log.clamp(-40.0, 40.0).exp();
            trembles.push(Tremble { own, size });
        }
    }
    trembles
}

/// The simplest fraction within a relative distance.
fn simplest_near(odds: f64, distance: f64) -> Rational {
    let low = odds * (1.0 - distance);
    let high = odds * (1.0 + distance);
    rational_between(&low.into(), &high.into()).unwrap_or_default()
}

impl<'a> Limit<'a> {
    pub fn new(values: &'a AgentValues, profile: Vec<f64>, logs: &[f64], lambda: f64) -> Limit<'a> {
        let believed: Vec<Vec<&Path>> = (0..values.paths.len())
            .map(|infoset| believed_paths(values, infoset, &profile, logs, lambda))
            .collect();
        Limit {
            values,
            trembles: trembles(&believed, &profile, logs),
            profile,
            believed,
        }
    }

    /// The profile in simple fractions, if some beliefs support that.
    pub fn rounded(&self, control: &Control) -> Result<Option<Assessment>> {
        let tree = self.values.tree;
        for distance in ROUNDINGS {
            let near = Vec::from_iter(
                self.profile
                    .iter()
                    .map(|&odds| simplest_near(odds, distance)),
            );
            let sets = 0..tree.infoset_count();
            let mixes = Vec::from_iter(sets.filter_map(|set| normalised(&near[tree.moves(set)])));
            let profile = mixes.concat();
            if let Verdict::Holds(beliefs) = support(tree, &profile, Concept::Sequential, control)?
            {
                return Ok(Some(Assessment::new(profile, beliefs)));
            }
        }
        Ok(None)
    }

    /// The exact solution of the equations near the guess, if there is one and it is an equilibrium.
    pub fn solved(&self, control: &Control) -> Result<Option<Assessment>> {
        let tree = self.values.tree;
        let guess = self.guess();
        let Some(point) = self.system(&guess, control)?.solve_near(&guess, control)? else {
            return Ok(None);
        };

        // A rational profile may have exact beliefs even if these trembles are irrational.
        let found = Assessment::at(tree, &point, control)?;
        if found.irrational.is_none()
            && let Verdict::Holds(beliefs) =
                support(tree, &found.profile, Concept::Sequential, control)?
        {
            return Ok(Some(Assessment::new(found.profile, beliefs)));
        }
        self.with_beliefs(found, &point.nearby(), control)
    }

    /// The guess as it is, if it is an equilibrium but for rounding.
    pub fn approximate(&self, control: &Control) -> Result<Option<Assessment>> {
        let guess = self.guess().into_iter();
        let near = Vec::from_iter(guess.map(|odds| Rational::from_f64(odds).unwrap_or_default()));

        // Only 0 and 1 count as exact.
        let mut profile = Vec::new();
        for (&odds, near) in self.profile.iter().zip(&near) {
            profile.push(if near.is_integer() {
                Real::from(near.clone())
            } else {
                Real::from(odds)
            });
        }
        let found = Assessment::of(self.values.tree, profile, None);
        let found = self.with_beliefs(found, &near, control)?;
        Ok(found.filter(|found| !found.is_exact()))
    }

    /// The value of each variable.
    fn guess(&self) -> Vec<f64> {
        let shares = self
            .trembles
            .iter()
            .map(|own| own.size / own.unit().to_f64());
        self.profile.iter().copied().chain(shares).collect()
    }

    /// By node: its weight, as a polynomial in the variables. Moves that all believed nodes share are left out.
    fn weights(&self, infoset: usize) -> Vec<Multivariate> {
        let believed = &self.believed[infoset];
        let mut weights = vec![Multivariate::default(); self.values.tree.members(infoset).len()];
        for path in believed {
            let mut monomial = Monomial::default();
            let mut factor = path.chance.clone();
            for &own in &path.moves {
                if believed.iter().all(|other| other.moves.contains(&own)) {
                    continue;
                }
                let mut variable = own;
                if let Some(place) = self.trembles.iter().position(|tremble| tremble.own == own) {
                    factor *= self.trembles[place].unit();
                    variable = self.profile.len() + place;
                }
                monomial = monomial.times(&Monomial::power(variable, 1));
            }
            weights[path.place] = Multivariate::new(vec![(monomial, factor)]);
        }
        weights
    }

    /// The conditions for an equilibrium with the guess's support and believed nodes.
    fn system(&self, guess: &[f64], control: &Control) -> Result<System> {
        let tree = self.values.tree;
        let mut system = System {
            variables: guess.len(),
            ..System::default()
        };

        // Each variable keeps its sign, and a tremble is at most its unit.
        for (variable, &value) in guess.iter().enumerate().rev() {
            if value > 0.0 {
                system.positive.push(Multivariate::variable(variable));
            } else {
                system.zero.push(Multivariate::variable(variable));
            }
        }
        for tremble in tree.move_count()..guess.len() {
            system
                .nonnegative
                .push(Multivariate::one() - Multivariate::variable(tremble));
        }

        // At each set the probabilities add up to 1, the moves that are made are worth the same, and none is worth more.
        let agents = Agents::making(tree, |own| guess[own] > 0.0);
        for infoset in 0..tree.infoset_count() {
            control.check()?;
            let moves = tree.moves(infoset);
            let total: Multivariate = moves.clone().map(Multivariate::variable).sum();
            system.zero.push(total - Multivariate::one());

            let values = agents.values(infoset, &self.weights(infoset));
            let made = &values[moves.clone().position(|own| guess[own] > 0.0).unwrap_or(0)];
            for (own, value) in moves.zip(&values).filter(|&(_, value)| value != made) {
                if guess[own] > 0.0 {
                    system.zero.push(made - value);
                } else {
                    system.nonnegative.push(made - value);
                }
            }
        }
        Ok(system)
    }

    /// Adds the beliefs that the trembles of a point give, and keeps the result if the checker passes it.
    fn with_beliefs(
        &self,
        mut found: Assessment,
        point: &[Rational],
        control: &Control,
    ) -> Result<Option<Assessment>> {
        let point = [&found.profile, &point[found.profile.len()..]].concat();
        for infoset in 0..self.believed.len() {
            let weights = Vec::from_iter(self.weights(infoset).iter().map(|own| own.at(&point)));
            let Some(belief) = normalised(&weights) else {
                return Ok(None);
            };
            found.beliefs.push(belief);
        }
        let passes = found.passes(self.values.tree, Concept::Sequential, control)?;
        Ok(passes.then_some(found))
    }
}
