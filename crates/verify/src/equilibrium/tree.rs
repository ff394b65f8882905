//! Nash, Bayes–Nash and subgame-perfect equilibria of a tree.

use std::sync::Arc;

use super::refuted;
use crate::Checked;
use crate::beliefs::{Assessment, Equilibrium};
use crate::tree::{Concept, PositionStrategy, certify, deviation_beyond, perfect_payoffs};
use selten_game::tree::{Behaviour, Positions, Tree};
use selten_math::{Control, Rational, Result};

/// Behaviour strategies with rational probabilities, and what they pay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BehaviourProfile {
    pub profile: Behaviour,
    pub payoffs: Vec<Rational>,
}

pub fn check_behaviour(
    tree: &Tree,
    profile: Behaviour,
    concept: Concept,
    control: &Control,
) -> Result<Checked<BehaviourProfile>> {
    let payoffs = certify(tree, &profile, concept, control)?;
    Ok(Checked::new(BehaviourProfile { profile, payoffs }))
}

/// The same for a profile that may be irrational, and then must hold within rounding. Its beliefs are dropped.
pub fn check_without_beliefs(
    tree: &Tree,
    mut assessment: Assessment,
    concept: Concept,
    control: &Control,
) -> Result<Checked<Equilibrium>> {
    let tolerance = assessment.tolerance(tree);
    if deviation_beyond(tree, &assessment.profile, concept, &tolerance, control)?.is_some() {
        return Err(refuted());
    }
    assessment.beliefs.clear();
    Ok(Checked::new(Equilibrium {
        payoffs: tree.expected_payoffs(&assessment.profile, 0),
        assessment,
    }))
}

/// A pure subgame-perfect equilibrium on shared positions: one of the paths of play in a class of strategies that pay
/// the same.
#[derive(Clone, Debug)]
pub struct PerfectPath {
    pub class: usize,
    /// Which of the class's paths it is, from 0.
    pub rank: u64,
    pub payoffs: Arc<[Rational]>,
}

impl Checked<PerfectPath> {
    /// Another path of the same class, all of which were checked together.
    pub fn with_rank(&self, rank: u64) -> Checked<PerfectPath> {
        Checked::new(PerfectPath {
            rank,
            class: self.class,
            payoffs: self.payoffs.clone(),
        })
    }
}

/// The first path of each of the classes `roots`, if every strategy is subgame perfect and pays what the others of its
/// class do. Any of a class can then take another's place as a continuation.
pub fn check_position_strategies(
    positions: &Positions,
    strategies: &[PositionStrategy],
    class_of: &[usize],
    roots: &[usize],
    control: &Control,
) -> Result<Vec<Checked<PerfectPath>>> {
    let payoffs = perfect_payoffs(positions, strategies, control)?.ok_or_else(refuted)?;
    let mut by_class = vec![None; strategies.len()];
    for (paid, &class) in payoffs.iter().zip(class_of) {
        if by_class[class]
            .replace(paid)
            .is_some_and(|other| other != paid)
        {
            return Err(refuted());
        }
    }

    let mut paths = Vec::new();
    for &class in roots {
        let paid = by_class[class].ok_or_else(refuted)?;
        paths.push(Checked::new(PerfectPath {
            class,
            rank: 0,
            payoffs: paid[..].into(),
        }));
    }
    Ok(paths)
}
