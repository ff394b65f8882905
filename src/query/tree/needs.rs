//! What the queries on trees need of them.

use selten_game::tree::Tree;

use super::equilibria::{has_small_pieces, has_two_movers, shared_positions};
use super::profiles::tree_of;
use crate::diagnostic::SourceResult;
use crate::query::common::needs::{
    PERFECT_RECALL, TWO_PLAYERS_WHO_MOVE, lack_of_few_movers, lack_of_recall,
};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Conversion, Lack, Need};
use crate::runtime::eval::{Game, Kind};

/// A strategic form is built to see whether it can be suggested only if its cells times the tree's nodes are this few.
const MAX_SUGGESTED_WORK: usize = 20_000_000;

/// For mixed Nash equilibria in sequence form. Other cases take three movers, with fewer words.
pub const FEW_MOVERS: Need = Need {
    lack: |call| {
        if has_two_movers(call)? {
            Ok(None)
        } else {
            lack_of_few_movers(call)
        }
    },
    ..TWO_PLAYERS_WHO_MOVE
};

pub const FEW_MOVERS_IN_EACH_SUBGAME: Need = Need {
    lack: |call| {
        if has_small_pieces(call)? {
            Ok(None)
        } else {
            lack_of_few_movers(call)
        }
    },
    ..TWO_PLAYERS_WHO_MOVE
};

/// Pure Nash equilibria are found among whole plans, which a player who forgets has too.
pub const RECALL_UNLESS_PURE: Need = Need {
    lack: |call| {
        if call.has("pure") && !call.has("undominated") {
            Ok(None)
        } else {
            lack_of_recall(call)
        }
    },
    ..PERFECT_RECALL
};

/// Plans can be compared unless their player passes one set twice.
pub const NOBODY_ABSENT_MINDED: Need = Need {
    lack: lack_for_absent_mind,
    instead: &[],
    ..PERFECT_RECALL
};

fn lack_for_absent_mind(call: &Call) -> SourceResult<Option<Lack>> {
    if lack_of_recall(call)?.is_none() {
        return Ok(None);
    }
    let tree = call.game()?.tree(&call.cx)?;
    let infoset = (0..tree.players().len()).find_map(|player| tree.absent_minded_infoset(player));
    Ok(infoset.map(|infoset| {
        let who = &tree.players()[tree.mover(infoset)];
        let lack = Lack::new(format!(
            "{who} can pass the information set {} twice in one play",
            tree.infoset_name(infoset)
        ));
        lack.note("the best strategy may then be a mix that no comparison of actions finds")
    }))
}

pub const STRATEGIC_FORM: Conversion = Conversion {
    text: "strategic({})",
    convert: small_strategic_form,
};

fn small_strategic_form(call: &Call) -> SourceResult<Option<Game>> {
    let game = call.game()?;
    if game.kind(&call.cx)? != Kind::Tree
        || shared_positions(call)?.is_some_and(|(_, nodes)| nodes > MAX_SUGGESTED_WORK.isqrt())
    {
        return Ok(None);
    }
    let tree = tree_of(&call.cx, game)?;
    if cells(&tree) * tree.node_count() as f64 > MAX_SUGGESTED_WORK as f64 {
        return Ok(None);
    }
    let (table, _) = tree.strategic_form(false, call.control())?;
    Ok(Some(Game::from_table(game.name(), table, Some(game))))
}

fn cells(tree: &Tree) -> f64 {
    (0..tree.infoset_count())
        .map(|infoset| tree.actions(infoset).len() as f64)
        .product()
}
