//! One quasi-perfect equilibrium of a tree with two sides, by Lemke's algorithm with a symbolic tremble.
//!
//! Each sequence must be played with a weight of at least a power of ε that grows with its length. This changes only
//! the right-hand side of the complementarity problem, so one path serves every small ε, and the solution is a
//! polynomial in it. Its lowest terms give the strategies and the beliefs. Miltersen and Sørensen, "Computing a
//! quasi-perfect equilibrium of a two-player game", 2010.

use super::Assessment;
use super::perturbed::{Perturbed, limit};
use crate::tree::{Lcp, lcp};
use selten_game::tree::{Node, Tree};
use selten_math::{Control, Error, Result};

/// Each move is made with at least `ε^order(move)` times the least weight of the sequence before it. Orders are from 1.
pub(super) fn equilibrium(
    tree: &Tree,
    order: impl Fn(usize) -> usize,
    control: &Control,
) -> Result<Assessment> {
    match lcp(tree, control)? {
        Some(problem) => solve(tree, &problem, order, control),
        None => Err(Error::Invalid(
            "this is for two players, or for one against a line of short-run players".into(),
        )),
    }
}

/// The same, given the tree's complementarity problem.
pub(super) fn solve(
    tree: &Tree,
    problem: &Lcp,
    order: impl Fn(usize) -> usize,
    control: &Control,
) -> Result<Assessment> {
    // The least weight of each sequence, by its last move.
    let mut floors = Vec::new();
    for (infoset, parent) in problem.parents().enumerate() {
        let before = parent.map_or(0, |parent| floors[parent]);
        floors.extend(tree.moves(infoset).map(|own| before + order(own)));
    }
    let excesses = problem.solve(Some(&floors), control)?;
    let mut weights = Vec::new();
    for (floor, excess) in floors.into_iter().zip(excesses) {
        weights.push(Perturbed::above(floor, excess));
    }

    // Strategies and beliefs are both ratios of the sequences' weights, as ε vanishes.
    let mut profile = Vec::new();
    let mut beliefs = Vec::new();
    for infoset in 0..tree.infoset_count() {
        control.check()?;
        profile.extend_from_slice(&limit(&weights[tree.moves(infoset)]));
        let reaches = tree
            .members(infoset)
            .map(|node| reach(tree, problem, &weights, node));
        beliefs.push(limit(&reaches.collect::<Vec<_>>()));
    }
    Ok(Assessment::new(profile, beliefs))
}

/// The probability of a node: chance's part, times the weight of each side's last sequence on the way.
fn reach(tree: &Tree, problem: &Lcp, weights: &[Perturbed], node: usize) -> Perturbed {
    let mut reach = Perturbed::ONE;
    let mut is_counted = [false; 2];
    for (above, branch) in tree.ancestors(node) {
        match tree.node(above) {
            Node::Chance(lottery) => reach.draw(&lottery.probabilities[branch]),
            Node::Decision { infoset, .. } if !is_counted[problem.side(infoset)] => {
                reach.multiply(&weights[tree.moves(infoset).start + branch]);
                is_counted[problem.side(infoset)] = true;
            }
            _ => {}
        }
    }
    reach
}
