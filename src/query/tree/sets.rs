//! A convex set of equilibria in words: "Entrant plays Out; Incumbent plays Fight with any probability from 1/2 to 1".

use super::profiles::name_text;
use crate::query::common::conditions::{Block, conditions_text};
use crate::query::common::mixtures::hull_text;
use crate::runtime::value::Style;
use itertools::Itertools;
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_math::systems::System;

/// In a game with more information sets, only those whose play varies are told.
const TOLD_SETS: usize = 5;

/// A piece by its conditions, which are on the probabilities of the moves.
pub fn by_conditions(tree: &Tree, conditions: &System, style: &Style) -> Option<String> {
    let infosets = (0..tree.players().len()).flat_map(|player| tree.infosets_of(player));
    let blocks = infosets.map(|infoset| Block {
        opening: opening(tree, infoset, style),
        actions: tree.actions(infoset),
        places: tree.moves(infoset).map(Some).collect(),
    });
    conditions_text(conditions, blocks, style)
}

/// `Ann plays`, or `at Start, Ann plays` if she has several sets.
fn opening(tree: &Tree, infoset: usize, style: &Style) -> String {
    let player = tree.mover(infoset);
    let name = &tree.players()[player];
    match tree.infosets_of(player).len() {
        1 => format!("{name} plays"),
        _ => format!("at {}, {name} plays", name_text(tree, infoset, style)),
    }
}

/// The corners of one piece.
pub struct Corners<'a> {
    pub tree: &'a Tree,
    pub profiles: Vec<&'a [Rational]>,
    /// By corner and information set: false where the play there makes no difference.
    pub counted: Vec<Vec<bool>>,
    /// Their rows in the list, as in `1 and 3`.
    pub numbers: String,
}

impl Corners<'_> {
    /// The distinct mixes at an information set.
    fn mixes(&self, infoset: usize) -> Vec<&[Rational]> {
        let corners = self.profiles.iter().zip(&self.counted);
        corners
            .filter(|(_, counted)| counted[infoset])
            .map(|(profile, _)| &profile[self.tree.moves(infoset)])
            .unique()
            .collect()
    }

    /// What each player does in their hull, if what is played at each information set varies independently.
    pub fn product_text(&self, style: &Style) -> Option<String> {
        let tree = self.tree;
        let mixes = Vec::from_iter((0..tree.infoset_count()).map(|infoset| self.mixes(infoset)));
        let combinations = mixes
            .iter()
            .map(|own| own.len().max(1))
            .try_fold(1, usize::checked_mul);
        if combinations != Some(self.profiles.len()) {
            return None;
        }

        let is_abridged = mixes.iter().filter(|own| !own.is_empty()).count() > TOLD_SETS;
        let least = if is_abridged { 2 } else { 1 };
        let mut parts = Vec::new();
        for player in 0..tree.players().len() {
            for infoset in tree
                .infosets_of(player)
                .filter(|&own| mixes[own].len() >= least)
            {
                let range = hull_text(style, tree.actions(infoset), &mixes[infoset]);
                parts.push(format!("{} {range}", opening(tree, infoset, style)));
            }
        }
        if is_abridged {
            parts.push(format!("the rest is as in {}", self.numbers));
        }
        Some(parts.join("; "))
    }

    /// Says in which sense all that lies between the corners is an equilibrium.
    ///
    /// The piece is convex in plans, or with `by_subgames` in those of each subgame. Between two profiles in that sense
    /// lies another than the one whose every probability is in between, once a player's earlier move varies along with
    /// a later.
    pub fn mixture_text(&self, by_subgames: bool) -> String {
        let roots = if by_subgames {
            self.tree.subgame_roots()
        } else {
            vec![0]
        };
        let mut infosets = 0..self.tree.infoset_count();
        let is_by_plans =
            infosets.any(|own| self.varies(own) && self.follows_varying_move(own, &roots));
        let what = if is_by_plans {
            "whole plans"
        } else {
            "strategies"
        };
        let within = if is_by_plans && roots.len() > 1 {
            " and in every subgame"
        } else {
            ""
        };
        format!(
            "any mixture of the {what} of {}, with the same weights for every player{within}",
            self.numbers
        )
    }

    fn varies(&self, infoset: usize) -> bool {
        self.mixes(infoset).len() > 1
    }

    /// Whether the mover's own play varies on the way to the information set, since the last of the `roots`.
    fn follows_varying_move(&self, infoset: usize, roots: &[usize]) -> bool {
        let tree = self.tree;
        let first = tree.first_member(infoset);
        let mut below = first;
        for (node, _) in tree.ancestors(first) {
            if roots.binary_search(&below).is_ok() {
                break;
            }
            if let Some(earlier) = tree.infoset_at(node)
                && tree.mover(earlier) == tree.mover(infoset)
                && self.varies(earlier)
            {
                return true;
            }
            below = node;
        }
        false
    }
}
