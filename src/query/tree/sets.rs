//! A convex set of equilibria in words: "Entrant plays Out; Incumbent plays Fight with any probability from 1/2 to 1".

use indexmap::IndexSet;
use itertools::Itertools;

use super::profiles::name_text;

use crate::query::common::mixtures::hull_text;
use crate::runtime::value::Style;
use selten_game::tree::Tree;
use selten_math::Rational;

/// In a game with more sets, only those whose play varies are told.
const TOLD_SETS: usize = 5;

/// The hull of these profiles, if what is played at each set varies independently. `counts(corner, infoset)` is false
/// where a corner's play at a set makes no difference.
pub fn set_text(
    tree: &Tree,
    corners: &[&[Rational]],
    counts: &dyn Fn(usize, usize) -> bool,
    style: &Style,
) -> Option<String> {
    let mixes = |infoset: usize| -> Vec<&[Rational]> {
        let counted = (0..corners.len()).filter(|&corner| counts(corner, infoset));
        counted
            .map(|corner| &corners[corner][tree.moves(infoset)])
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect()
    };
    let all: Vec<Vec<&[Rational]>> = (0..tree.infoset_count()).map(mixes).collect();
    if all.iter().try_fold(1, |count: usize, mixes| {
        count.checked_mul(mixes.len().max(1))
    }) != Some(corners.len())
    {
        return None;
    }
    let least = if all.iter().filter(|mixes| !mixes.is_empty()).count() <= TOLD_SETS {
        1
    } else {
        2
    };
    let part = |infoset: usize| {
        let player = tree.mover(infoset);
        let range = hull_text(style, tree.actions(infoset), &all[infoset]);
        let at = if tree.infosets_of(player).len() == 1 {
            String::new()
        } else {
            format!("at {}, ", name_text(tree, infoset, style))
        };
        format!("{at}{} plays {range}", tree.players()[player])
    };
    let told = (0..tree.players().len())
        .flat_map(|player| tree.infosets_of(player))
        .filter(|&infoset| all[infoset].len() >= least);
    let rest = (least > 1).then(|| "the rest is the same".into());
    Some(told.map(part).chain(rest).collect::<Vec<_>>().join("; "))
}

/// Says in which sense all that lies between the corners is an equilibrium, where [`set_text`] has no words.
///
/// The set is convex in plans, or with `by_subgames` in those of each subgame. Between two profiles in that sense lies
/// another than the one whose every probability is in between, once a player's earlier move varies along with a later.
pub fn between_text(
    tree: &Tree,
    names: &str,
    corners: &[&[Rational]],
    counts: &dyn Fn(usize, usize) -> bool,
    by_subgames: bool,
) -> String {
    let varies = |infoset: usize| {
        let counted = (0..corners.len()).filter(|&corner| counts(corner, infoset));
        !counted
            .map(|corner| &corners[corner][tree.moves(infoset)])
            .all_equal()
    };
    let roots = if by_subgames {
        tree.subgame_roots()
    } else {
        vec![0]
    };
    let follows_varying_move = |infoset: usize| {
        let node = tree.first_member(infoset);
        let way = [node]
            .into_iter()
            .chain(tree.ancestors(node).map(|(above, _)| above));
        let earlier = way
            .take_while_inclusive(|node| roots.binary_search(node).is_err())
            .skip(1);
        earlier
            .filter_map(|node| tree.infoset_at(node))
            .any(|own| tree.mover(own) == tree.mover(infoset) && varies(own))
    };
    let is_by_moves =
        !(0..tree.infoset_count()).any(|infoset| varies(infoset) && follows_varying_move(infoset));

    let what = if is_by_moves {
        "strategies"
    } else {
        "whole plans"
    };

    let within = if by_subgames && !is_by_moves && roots.len() > 1 {
        " and in every subgame"
    } else {
        ""
    };
    format!(
        "Between {names}: any mixture of their {what}, with the same weights for every player{within}."
    )
}
