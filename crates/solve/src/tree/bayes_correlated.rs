//! The best Bayes correlated equilibrium, as one linear program (Bergemann and Morris, 2016).
//!
//! The unknowns are the probabilities of the plays. Those of each state of the world add up to its prior, and nobody
//! gains by leaving the advice. With one mover this is Bayesian persuasion (Kamenica and Gentzkow, 2011).

use crate::table::MAX_INCENTIVE_TERMS;
use itertools::Itertools;
use selten_game::tree::{Tree, World};
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::mediated::{Mediated, check_bayes};

/// The one that maximises the sum of the payoffs, each times its player's weight.
pub fn best_bayes_correlated(
    tree: &Tree,
    worlds: &[World],
    weights: &[Rational],
    control: &Control,
) -> Result<Checked<Mediated>> {
    require_few_terms(tree, worlds)?;
    // The same play of every world comes together, so the unknowns of one condition are mostly neighbours.
    let mut unknowns = vec![Vec::new(); worlds.len()];
    let mut leaves = Vec::new();
    let mut unfinished = Vec::from_iter(0..worlds.len());
    while !unfinished.is_empty() {
        for &world in &unfinished {
            let own = &mut unknowns[world];
            leaves.push(worlds[world].leaves[own.len()]);
            own.push(leaves.len() - 1);
        }
        unfinished.retain(|&world| unknowns[world].len() < worlds[world].leaves.len());
    }
    let mut program = Program::new();
    program.variables(leaves.len());

    // By advised move, by the action that is taken in its place.
    let mut gains = vec![Vec::new(); tree.move_count()];
    for (world, unknowns) in worlds.iter().zip(&unknowns) {
        control.check()?;
        let total = unknowns.iter().map(|&unknown| (unknown, Rational::ONE));
        program.constrain(total, Relation::Equal, world.probability.clone());
        add_gains(tree, world, unknowns, &mut gains);
    }
    for terms in gains.into_iter().flatten() {
        // A deviation that never gains rules nothing out.
        if terms.iter().any(|(_, gain)| gain.is_positive()) {
            program.constrain(terms, Relation::AtMost, Rational::ZERO);
        }
    }

    let worth = leaves
        .iter()
        .map(|&leaf| dot(weights, tree.payoffs_at(leaf)));
    let optimum = program.maximize(worth.enumerate(), control)?.certain()?;
    let outcome = leaves
        .into_iter()
        .zip(optimum.primal)
        .filter(|(_, odds)| !odds.is_zero());
    check_bayes(tree, outcome.sorted().collect(), control)
}

fn require_few_terms(tree: &Tree, worlds: &[World]) -> Result<()> {
    let actions = |world: &World| {
        world
            .sets
            .iter()
            .map(|&infoset| tree.actions(infoset).len())
            .sum::<usize>()
    };
    if worlds
        .iter()
        .map(|world| world.leaves.len() * actions(world))
        .sum::<usize>()
        > MAX_INCENTIVE_TERMS
    {
        return Err(Error::Limit(format!(
            "the conditions for obedience in this game have more than {MAX_INCENTIVE_TERMS} terms, which is the limit"
        )));
    }
    Ok(())
}

/// What each deviation gains in each play of one world.
fn add_gains(
    tree: &Tree,
    world: &World,
    unknowns: &[usize],
    gains: &mut [Vec<Vec<(usize, Rational)>>],
) {
    let mut stride = world.leaves.len();
    for &infoset in &world.sets {
        let player = tree.mover(infoset);
        let moves = tree.moves(infoset);
        let paid = Vec::from_iter(
            world
                .leaves
                .iter()
                .map(|&leaf| &tree.payoffs_at(leaf)[player]),
        );
        stride /= moves.len();

        for (play, &obeying) in paid.iter().enumerate() {
            let advised = play / stride % moves.len();
            let by_action = &mut gains[moves.start + advised];
            by_action.resize(moves.len(), Vec::new());
            for (action, terms) in by_action
                .iter_mut()
                .enumerate()
                .filter(|(action, _)| *action != advised)
            {
                terms.push((
                    unknowns[play],
                    paid[play + action * stride - advised * stride] - obeying,
                ));
            }
        }
    }
}
