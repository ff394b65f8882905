//! Nash or subgame-perfect equilibrium throughout a span, in any small tree: no pure plan of one player pays more.

use super::signs::Signs;
use super::tree::{continuation_values, sum};
use super::{Candidate, CheckedRegime, Equilibrium, Regime, covered_range, failed};
use crate::Checked;
use itertools::Itertools;
use selten_game::tree::ParametricTree;
use selten_math::algebraic::RootCache;
use selten_math::polynomial::Quotient;
use selten_math::{Control, Rational, Result};

/// Checks each profile, by the tree's moves, at every value of its regime.
pub fn check_plans(
    game: &ParametricTree,
    regimes: Vec<Regime<Vec<Candidate<Vec<Quotient>>>>>,
    by_subgames: bool,
    control: &Control,
) -> Result<Vec<CheckedRegime<Vec<Quotient>>>> {
    let (from, to) = covered_range(&regimes)?;
    let mut cache = RootCache::new(from, to, control);
    let roots = if by_subgames {
        game.tree.subgame_roots()
    } else {
        vec![0]
    };

    let mut checked = Vec::new();
    for Regime { span, answer } in regimes {
        let mut signs = Signs::new(&span, &mut cache);
        let mut equilibria = Vec::new();
        for Candidate { profile, component } in answer {
            let mut values = continuation_values(game, &profile);
            let mut conditions = profile.clone();
            for infoset in 0..game.tree.infoset_count() {
                let excess =
                    sum(&profile[game.tree.moves(infoset)]) - Quotient::from(Rational::ONE);
                conditions.extend([-&excess, excess]);
            }
            for player in 0..game.tree.players().len() {
                for deviation in deviations(game, &profile, player, by_subgames, control)? {
                    control.check()?;
                    let changed = continuation_values(game, &deviation);
                    conditions.extend(
                        roots
                            .iter()
                            .map(|&root| &values[root][player] - &changed[root][player]),
                    );
                }
            }
            if !signs.are_nonnegative(&conditions.into_iter().unique().collect_vec())? {
                return Err(failed(&span));
            }
            equilibria.push(Equilibrium {
                profile,
                payoffs: values.swap_remove(0),
                component,
            });
        }
        checked.push(Checked::new(Regime {
            span,
            answer: equilibria,
        }));
    }
    Ok(checked)
}

/// The profiles in which the player follows a pure plan. For subgames, it is one that starts in some subgame.
fn deviations(
    game: &ParametricTree,
    profile: &[Quotient],
    player: usize,
    by_subgames: bool,
    control: &Control,
) -> Result<Vec<Vec<Quotient>>> {
    // A gain from a plan is a sum of gains, each from the plan after one of the player's sets.
    let tree = &*game.tree;
    let parents = tree.parent_moves();
    let mut all = Vec::new();
    for first in tree
        .infosets_of(player)
        .filter(|&infoset| by_subgames || parents[infoset].is_none())
    {
        let mut pending = vec![(profile.to_vec(), vec![first])];
        while let Some((deviation, mut open)) = pending.pop() {
            control.check()?;
            let Some(infoset) = open.pop() else {
                all.push(deviation);
                continue;
            };
            for taken in tree.moves(infoset) {
                let mut changed = deviation.clone();
                for own in tree.moves(infoset) {
                    changed[own] = Rational::from(usize::from(own == taken)).into();
                }
                let later = parents.iter().positions(|&parent| parent == Some(taken));
                pending.push((changed, open.iter().copied().chain(later).collect()));
            }
        }
    }
    Ok(all)
}
