//! A set of equilibria of two players, held as its corners and the convex sets that they span.

use std::cmp::Reverse;

use super::{ConvexSet, Structure, number_distinct};
use crate::game::Table;
use crate::math::lp::{Program, Relation};
use crate::math::{Control, Rational, Result};
use crate::solve::check::table::certify;

/// A Nash equilibrium that has passed the checker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equilibrium {
    /// By player, by action.
    pub profile: Vec<Vec<Rational>>,
    pub payoffs: Vec<Rational>,
}

impl Equilibrium {
    pub fn certified(table: &Table, profile: Vec<Vec<Rational>>, control: &Control) -> Result<Equilibrium> {
        Ok(Equilibrium { payoffs: certify(table, &profile, control)?, profile })
    }

    /// The number of actions that are used, by all players together.
    pub fn support_size(&self) -> usize {
        self.profile.iter().flatten().filter(|probability| !probability.is_zero()).count()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equilibria {
    /// The extreme equilibria: those with fewer actions first, and then those with more weight on earlier actions.
    pub corners: Vec<Equilibrium>,
    /// By player, the distinct strategies of the corners. The convex sets refer to these.
    pub strategies: [Vec<Vec<Rational>>; 2],
    /// The two strategies of each corner.
    pub pairs: Vec<(usize, usize)>,
    pub structure: Structure,
    /// False if the search was stopped, or met a limit.
    pub complete: bool,
}

impl Equilibria {
    /// The set in which any mixtures of interchangeable `corners` are equilibria too.
    pub fn spanned_by(mut corners: Vec<Equilibrium>, complete: bool, control: &Control) -> Result<Equilibria> {
        corners.sort_by_cached_key(|corner| (corner.support_size(), Reverse(corner.profile.clone())));
        let [(left, lefts), (right, rights)] =
            [0, 1].map(|player| number_distinct(corners.iter().map(|corner| &corner.profile[player])));
        let pairs: Vec<_> = lefts.into_iter().zip(rights).collect();
        let strategies = [left, right].map(|own| own.into_iter().cloned().collect());
        Ok(Equilibria { structure: Structure::new(&pairs, control)?, corners, strategies, pairs, complete })
    }

    /// Whether the profile lies in one of the convex sets.
    pub fn contains(&self, profile: &[Vec<Rational>], control: &Control) -> Result<bool> {
        for set in &self.structure.sets {
            let [left, right] = self.sides(set);
            if in_hull(&profile[0], &left, control)? && in_hull(&profile[1], &right, control)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// By player, the strategies whose mixtures make up the set.
    pub fn sides(&self, set: &ConvexSet) -> [Vec<&[Rational]>; 2] {
        [(0, &set.left), (1, &set.right)]
            .map(|(player, own)| own.iter().map(|&index| &self.strategies[player][index][..]).collect())
    }
}

/// Whether `mix` is a mixture of the `corners`. All are distributions over the same actions.
pub fn in_hull(mix: &[Rational], corners: &[&[Rational]], control: &Control) -> Result<bool> {
    let within = |corner: &&[Rational]| corner.iter().zip(mix).all(|(theirs, own)| theirs.is_zero() || !own.is_zero());
    let usable: Vec<&[Rational]> = corners.iter().copied().filter(within).collect();
    if usable.len() < 2 {
        return Ok(usable.first() == Some(&mix));
    }
    let mut program = Program::new();
    let weights = program.variables(usable.len());
    for (action, probability) in mix.iter().enumerate() {
        let terms = weights.clone().map(|weight| (weight, usable[weight][action].clone()));
        program.constrain(terms, Relation::Equal, probability.clone());
    }
    Ok(program.feasible_point(control)?.is_some())
}
