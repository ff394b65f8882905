//! `info` of a tree.

use selten_game::tree::{Position, Positions, TreeSize};
use selten_math::Rational;

use super::equilibria::shared_positions;
use crate::diagnostic::SourceResult;
use crate::query::common::info::{Info, Size};
use crate::query::common::phrase::Details;
use crate::runtime::call::Call;
use crate::runtime::value::Record;

/// A game of perfect information with more nodes is not built to see whether it is symmetric.
const BUILT_NODES: usize = 100_000;

const KIND: &str = "a game in extensive form";

pub fn info(call: &Call) -> SourceResult<Record> {
    match shared_positions(call)? {
        Some((positions, nodes)) => of_positions(call, &positions, nodes)?,
        None => of_tree(call)?,
    }
    .into_record(call)
}

fn of_tree(call: &Call) -> SourceResult<Info> {
    let tree = call.game()?.tree(&call.cx)?;
    Ok(Info {
        kind: KIND.into(),
        size: Size::Tree(TreeSize {
            nodes: tree.node_count().into(),
            infosets: tree.infoset_count().into(),
            subgames: tree.subgame_roots().len().into(),
        }),
        is_zero_sum: tree.constant_sum() == Some(Rational::ZERO),
        is_symmetric: Some(tree.is_symmetric(call.control())?),
        has_perfect_recall: tree.has_perfect_recall(),
        has_perfect_information: tree.has_perfect_information(),
        details: Details::default(),
    })
}

fn of_positions(call: &Call, positions: &Positions, nodes: usize) -> SourceResult<Info> {
    let control = call.control();

    // Players who move in turn can change places only if chance decides who starts.
    let starts_by_chance = matches!(positions.position(positions.root()), Position::Chance(_));
    let is_symmetric = positions.players().len() == 1
        || (starts_by_chance
            && nodes <= BUILT_NODES
            && call.game()?.tree(&call.cx)?.is_symmetric(control)?);
    Ok(Info {
        kind: KIND.into(),
        size: Size::Tree(positions.tree_size(control)?),
        is_zero_sum: positions.constant_sum(control)? == Some(Rational::ZERO),
        is_symmetric: Some(is_symmetric),
        has_perfect_recall: true,
        has_perfect_information: true,
        details: Details::default(),
    })
}
