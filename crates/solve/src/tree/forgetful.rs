//! The best behaviour of a lone player with imperfect recall, as planned at the start (Isbell, 1957; Piccione and
//! Rubinstein, 1997).
//!
//! The payoff is a polynomial in the probabilities of the moves. At its highest points, each set uses only the moves by
//! which it rises fastest: they are equilibria of a game among the sets. All of those are found, and the best are kept.

use crate::multiplayer::{PolynomialGame, all};
use crate::set::{EquilibriumSet, Reason};
use selten_game::tree::{Node, Tree};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::equilibrium::RealProfile;
use selten_verify::forgetful::check_stationary;

/// Nobody else moves. Each profile has a probability for every move, and a payoff for every player.
pub fn best_behaviours(
    tree: &Tree,
    player: usize,
    control: &Control,
) -> Result<EquilibriumSet<RealProfile>> {
    let payoffs = payoff_polynomials(tree, control)?;
    let sets = 0..tree.infoset_count();
    let sizes = sets
        .clone()
        .map(|infoset| tree.actions(infoset).len())
        .collect();
    let slopes = sets.map(|infoset| {
        tree.moves(infoset)
            .map(|own| payoffs[player].derivative(own))
            .collect()
    });
    let stationary = all(&PolynomialGame::new(sizes, slopes.collect()), control)?;

    // A search that is not complete may have missed the best, and what it found is then no answer at all.
    match stationary.completeness.reason() {
        None | Some(Reason::Curved) => {}
        Some(Reason::Stopped) => return Err(Error::Stopped),
        Some(_) => {
            return Err(Error::Limit(
                "the equations of the best behaviour in this game are too hard to solve completely"
                    .into(),
            ));
        }
    }

    // The payoff is the same throughout a connected set of such points.
    let mut found = stationary.try_map(|own| {
        Ok(RealProfile {
            payoffs: own.point.image(&payoffs).coordinates(control)?,
            ..own
        })
    })?;
    let paid = Vec::from_iter(found.corners.iter().map(|own| own.payoffs[player].clone()));
    let best = paid
        .iter()
        .max_by(|a, b| a.compare(b))
        .ok_or_else(|| Error::Failed("no best behaviour was found".into()))?;
    found.retain(&Vec::from_iter(paid.iter().map(|own| is_tied(own, best))));
    if found.pieces.iter().all(|piece| !piece.is_curved()) {
        found.completeness = Default::default();
    }
    if found.corners.len() > 1 && !best.is_exact() {
        found.completeness.note(Reason::ComparedInFloats);
    }
    found.try_map(|own| check_stationary(tree, player, own))
}

fn is_tied(payoff: &Real, best: &Real) -> bool {
    if payoff.is_exact() && best.is_exact() {
        return payoff.compare(best).is_eq();
    }
    (payoff.to_f64() - best.to_f64()).abs() <= 1e-12 * best.to_f64().abs()
}

/// By player. Variable k is the probability of move k.
fn payoff_polynomials(tree: &Tree, control: &Control) -> Result<Vec<Multivariate>> {
    let mut terms = vec![Vec::new(); tree.players().len()];
    let mut pending = vec![(0, Monomial::default(), Rational::ONE)];
    while let Some((node, moves, chance)) = pending.pop() {
        control.check()?;
        match tree.node(node) {
            Node::Leaf(payoffs) => {
                for (own, payoff) in terms.iter_mut().zip(payoffs) {
                    own.push((moves.clone(), payoff * &chance));
                }
            }
            Node::Chance(lottery) => {
                let outcomes = tree.children(node).zip(&lottery.probabilities);
                pending
                    .extend(outcomes.map(|(child, odds)| (child, moves.clone(), odds * &chance)));
            }
            Node::Decision { infoset, .. } => {
                let actions = tree.children(node).zip(tree.moves(infoset));
                pending.extend(actions.map(|(child, own)| {
                    (child, moves.times(&Monomial::power(own, 1)), chance.clone())
                }));
            }
        }
    }
    Ok(terms.into_iter().map(Multivariate::new).collect())
}
