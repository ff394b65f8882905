//! A game's rules in motion. The [`Machine`] steps through them, and each view of a game is built by driving it.
//!
//! Nothing here solves a game.

mod account;
pub mod auction;
pub mod congestion;
pub mod continuous;
pub mod counts;
mod declarations;
mod event;
mod machine;
mod moves;
mod positions;
pub mod repeated;
mod replay;
pub mod states;
mod table;
mod tree;
mod vastness;
mod walk;

use std::sync::Arc;

pub use account::cell_value;
pub use event::{
    Auction, Audience, Declaration, Edge, Event, Move, Moves, Options, Position, StateFamily,
};
pub use machine::{MAX_IDLE_STEPS, Machine, Play};
pub(super) use replay::variable;
pub(super) use table::is_anonymous_round;
pub use walk::{Visitor, describe_play, walk};

use crate::diagnostic::{SourceResult, Status};
use selten_game::Table;
use selten_game::tree::{Positions, Tree};

/// What finite rules unfold to.
#[derive(Clone)]
pub(super) enum Form {
    Table(Arc<Table>),
    Tree(Arc<Tree>),
    Positions(Arc<Positions>),
    Continuous,
}

pub(super) fn unfold(machine: &Machine) -> SourceResult<Form> {
    let finite = || {
        if let Some(table) = table::from_one_round(machine)? {
            return Ok(Form::Table(table.into()));
        }
        if !machine.game.traits().hides {
            return Ok(Form::Positions(positions::unfold(machine)?.into()));
        }
        let tree = tree::unfold(machine)?;
        Ok(table::from_tree(&tree)?.map_or_else(
            || Form::Tree(tree.into()),
            |table| Form::Table(table.into()),
        ))
    };
    finite().or_else(|error: crate::diagnostic::Diagnostic| {
        if error.status == Status::Continuous {
            Ok(Form::Continuous)
        } else {
            Err(error)
        }
    })
}
