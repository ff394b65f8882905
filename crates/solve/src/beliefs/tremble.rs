//! One sequential equilibrium of a two-player tree, by Lemke's algorithm with a symbolic tremble.
//!
//! Each sequence must be played with a weight of at least a power of ε that grows with its length. This changes only
//! the right-hand side of the complementarity problem, so one path serves every small ε, and the solution is a
//! polynomial in it. Its lowest terms give the strategies and the beliefs. Miltersen and Sørensen, "Computing a
//! quasi-perfect equilibrium of a two-player game", 2010.

use super::Assessment;
use super::perturbed::Perturbed;
use super::region::Mix;
use crate::tree::lcp;
use selten_game::tree::{Node, Tree};
use selten_math::linear::normalised;
use selten_math::pivot::{Ring, lemke};
use selten_math::{Control, Error, Integer, Rational, Result};

/// The lowest term of a probability.
#[derive(Clone)]
struct Leading {
    /// The outcomes on the way that chance never draws. Each is less likely than any tremble.
    impossible_draws: usize,
    /// The power of ε.
    order: usize,
    coefficient: Rational,
}

impl Leading {
    fn rarity(&self) -> (usize, usize) {
        (self.impossible_draws, self.order)
    }
}

/// Each move is made with at least `ε^order(move)` times the least weight of the sequence before it. Orders are from 1.
pub(super) fn equilibrium(
    tree: &Tree,
    order: impl Fn(usize) -> usize,
    control: &Control,
) -> Result<Assessment> {
    // The least weight of each sequence, by its last move.
    let mut orders = Vec::new();
    for (infoset, parent) in tree.parent_moves().iter().enumerate() {
        let before = parent.map_or(0, |parent| orders[parent]);
        orders.extend(tree.moves(infoset).map(|own| before + order(own)));
    }
    let floors: Vec<Perturbed> = orders.into_iter().map(Perturbed::epsilon).collect();

    // Strategies and beliefs are both ratios of the sequences' weights, as ε vanishes.
    let weights = perturbed_plans(tree, &floors, control)?;
    let mut profile = Vec::new();
    let mut beliefs = Vec::new();
    for infoset in 0..tree.infoset_count() {
        profile.extend_from_slice(&limit(&weights[tree.moves(infoset)]));
        let reaches = tree
            .members(infoset)
            .map(|node| reach(tree, &weights, node));
        beliefs.push(limit(&reaches.collect::<Vec<_>>()));
    }
    Ok(Assessment::new(profile, beliefs))
}

fn constants(row: Vec<Integer>) -> Vec<Perturbed> {
    row.into_iter().map(Perturbed::constant).collect()
}

fn is_first_action(tree: &Tree, own: usize) -> bool {
    tree.locate_move(own).1 == 0
}

/// By move: the weight of its sequence, in an equilibrium of the game in which none may be below its floor.
fn perturbed_plans(tree: &Tree, floors: &[Perturbed], control: &Control) -> Result<Vec<Leading>> {
    let problem = lcp(tree, control)?;
    let rows = problem.rows;
    let m: Vec<Vec<Perturbed>> = problem.m.into_iter().map(constants).collect();
    let mut q = constants(problem.q);

    // A first action's weight is the slack of its row, and any other's is a variable. Both are counted from the floor.
    for (own, floor) in floors.iter().enumerate() {
        control.check()?;
        let place = rows[own];
        if is_first_action(tree, own) {
            q[place] = q[place].plus(&Perturbed::one().negated(), floor);
            continue;
        }
        for (constant, row) in q.iter_mut().zip(&m) {
            if !row[place].is_zero() {
                *constant = constant.plus(&row[place], floor);
            }
        }
    }
    let Some(solution) = lemke(&m, &q, &constants(problem.covering), control)? else {
        let reason = "Lemke's path ended without an equilibrium";
        return Err(Error::Failed(reason.into()));
    };

    // Add the floors back.
    let mut weights = Vec::new();
    for (own, floor) in floors.iter().enumerate() {
        let excess = if is_first_action(tree, own) {
            &solution.w[rows[own]]
        } else {
            &solution.z[rows[own]]
        };
        let weight = excess.plus(&solution.denominator, floor);
        let (order, numerator) = weight.lowest().expect("every sequence has some weight");
        weights.push(Leading {
            impossible_draws: 0,
            order,
            coefficient: Rational::new(numerator.clone(), solution.denominator.constant.clone()),
        });
    }
    Ok(weights)
}

/// The probability of a node: chance's part, times the weight of each player's last sequence on the way.
fn reach(tree: &Tree, weights: &[Leading], node: usize) -> Leading {
    let mut reach = Leading {
        impossible_draws: 0,
        order: 0,
        coefficient: Rational::ONE,
    };
    let mut counted = Vec::new();
    for (above, branch) in tree.ancestors(node) {
        match tree.node(above) {
            Node::Chance(lottery) if lottery.probabilities[branch].is_zero() => {
                reach.impossible_draws += 1;
            }
            Node::Chance(lottery) => reach.coefficient *= &lottery.probabilities[branch],
            Node::Decision { player, infoset } if !counted.contains(&player) => {
                let weight = &weights[tree.moves(infoset).start + branch];
                reach.order += weight.order;
                reach.coefficient *= &weight.coefficient;
                counted.push(player);
            }
            _ => {}
        }
    }
    reach
}

/// The distribution that is proportional to these probabilities, as ε vanishes.
fn limit(terms: &[Leading]) -> Mix {
    let least = terms.iter().map(Leading::rarity).min();
    let mut weights = vec![Rational::ZERO; terms.len()];
    for (weight, term) in weights.iter_mut().zip(terms) {
        if Some(term.rarity()) == least {
            *weight = term.coefficient.clone();
        }
    }
    normalised(&weights).expect("the lowest terms are positive")
}
