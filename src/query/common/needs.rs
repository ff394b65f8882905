//! The properties that queries need of games of several kinds.

use selten_game::Table;
use selten_game::repeated::cell_label;
use selten_math::Rational;
use selten_solve::tree::movers;

use crate::diagnostic::{SourceResult, counted};
use crate::query::tree::equilibria::shared_positions;
use crate::query::tree::profiles::tree_of;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Instead::{Adding, Asking};
use crate::runtime::catalogue::{Lack, Need};
use crate::runtime::eval::Kind;

pub const ONE_PLAYER: Need = Need {
    what: "one player",
    lack: |call| lack_of_players(call, 1),
    instead: &[Asking("mpe")],
};

pub const TWO_PLAYERS: Need = Need {
    what: "two players",
    lack: |call| lack_of_players(call, 2),
    instead: &[],
};

pub const TWO_PLAYERS_WHO_MOVE: Need = Need {
    what: "two players",
    lack: lack_of_few_movers,
    instead: &[Adding("pure"), Adding("one")],
};

pub const CONSTANT_SUM: Need = Need {
    what: "a constant-sum game of two players",
    lack: lack_of_constant_sum,
    instead: &[Asking("maxmin"), Asking("equilibria"), Asking("spe")],
};

pub const SYMMETRIC_TABLE: Need = Need {
    what: "a symmetric game",
    lack: |call| lack_of_symmetry(call, call.game()?.table(&call.cx)?.is_symmetric()),
    instead: &[],
};

pub const SYMMETRIC_TREE: Need = Need {
    what: "a symmetric game",
    lack: lack_of_mirror,
    instead: &[],
};

pub const PERFECT_RECALL: Need = Need {
    what: "perfect recall",
    lack: lack_of_recall,
    instead: &[Adding("pure"), Asking("equilibria pure")],
};

pub fn lack_of_players(call: &Call, wanted: usize) -> SourceResult<Option<Lack>> {
    let players = call.players()?.len();
    Lack::unless(
        players == wanted,
        call,
        &format!("has {}", counted(players, "player")),
    )
}

pub fn lack_of_few_movers(call: &Call) -> SourceResult<Option<Lack>> {
    if call.players()?.len() <= 2 {
        return Ok(None);
    }
    let movers = movers(&*tree_of(&call.cx, call.game()?)?).len();
    Lack::unless(movers <= 2, call, &format!("has {movers} who move"))
}

fn lack_of_constant_sum(call: &Call) -> SourceResult<Option<Lack>> {
    if let Some(lack) = lack_of_players(call, 2)? {
        return Ok(Some(lack));
    }
    let game = call.game()?;
    let lack = Lack::new(format!(
        "the payoffs of {} do not always add up to the same",
        game.name()
    ));
    if game.kind(&call.cx)? == Kind::Tree {
        let sum = match shared_positions(call)? {
            Some((positions, _)) => positions.constant_sum(call.control())?,
            None => game.tree(&call.cx)?.constant_sum(),
        };
        return Ok(sum.is_none().then_some(lack));
    }

    // In a table, two cells show it.
    let table = game.base().unwrap_or(game).table(&call.cx)?;
    let first = total_at(&table, 0);
    let Some(other) = (1..table.cells()).find(|&cell| total_at(&table, cell) != first) else {
        return Ok(None);
    };
    let [here, there] = [0, other].map(|cell| cell_label(&table, cell));
    Ok(Some(lack.note(format!(
        "they add up to {first} at {here}, and to {} at {there}",
        total_at(&table, other)
    ))))
}

fn total_at(table: &Table, cell: usize) -> Rational {
    &table.payoffs(0)[cell] + &table.payoffs(1)[cell]
}

pub fn lack_of_symmetry(call: &Call, is_symmetric: bool) -> SourceResult<Option<Lack>> {
    let lack = Lack::unless(is_symmetric, call, "is not one")?;
    Ok(lack.map(|lack| {
        lack.note("in a symmetric game, players who exchange their actions exchange their payoffs")
    }))
}

fn lack_of_mirror(call: &Call) -> SourceResult<Option<Lack>> {
    if call.players()?.len() == 1 {
        return Lack::unless(call.has("pure"), call, "has 1 player");
    }
    let tree = tree_of(&call.cx, call.game()?)?;
    lack_of_symmetry(call, tree.is_symmetric(call.control())?)
}

pub fn lack_of_recall(call: &Call) -> SourceResult<Option<Lack>> {
    // Only a tree in which something is hidden can have a player who forgets.
    let game = call.game()?;
    if game.kind(&call.cx)? != Kind::Tree || game.positions(&call.cx)?.is_some() {
        return Ok(None);
    }
    let tree = game.tree(&call.cx)?;
    if tree.has_perfect_recall() {
        return Ok(None);
    }
    Ok(tree.forgetful_infoset(None).map(|infoset| {
        let who = &tree.players()[tree.mover(infoset)];
        Lack::new(format!(
            "at the information set {}, {who} has forgotten an earlier move",
            tree.infoset_name(infoset)
        ))
    }))
}
