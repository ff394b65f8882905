//! A game's rules in motion. The [`Interpreter`] steps through them, and each view of a game is built by driving it.
//!
//! Nothing here solves a game.

mod assign;
pub mod auction;
pub mod congestion;
pub mod continuous;
pub mod counts;
mod declarations;
mod event;
mod interpreter;
mod joint;
pub mod letters;
mod moves;
mod opening;
mod payments;
mod play;
mod positions;
pub mod repeated;
mod replay;
mod size;
pub mod states;
mod table;
mod tree;
mod walk;

use std::sync::Arc;

pub use event::{
    Auction, Audience, Declaration, Edge, Event, Move, Moves, Options, Position, StateFamily,
};
pub use interpreter::{Interpreter, MAX_IDLE_STEPS};
pub use payments::cell_value;
pub use play::Play;
pub(super) use replay::variable;
pub(super) use table::is_anonymous_round;
pub use walk::{Visitor, describe_play, walk};

use crate::diagnostic::{Diagnostic, SourceResult, Status};
use selten_game::Table;
use selten_game::tree::{BuildError, MAX_NODES, Positions, Tree};

/// What finite rules unfold to.
#[derive(Clone)]
pub(super) enum Form {
    Table(Arc<Table>),
    Tree(Arc<Tree>),
    Positions(Arc<Positions>),
    Continuous,
}

pub(super) fn unfold(interpreter: &Interpreter) -> SourceResult<Form> {
    let outline = counts::outline(interpreter.cx, interpreter.game)?;
    if outline.is_some_and(|own| own.nodes > MAX_NODES) {
        return Err(Diagnostic::from(BuildError::TooLarge).help(
            "these players are interchangeable, so `bne symmetric`, `bne pure`, `bne one`, `verify bne` and `expected` need no tree",
        ));
    }
    match unfold_finite(interpreter) {
        Err(error) if error.status == Status::Continuous => Ok(Form::Continuous),
        result => result,
    }
}

fn unfold_finite(interpreter: &Interpreter) -> SourceResult<Form> {
    if let Some(table) = table::from_one_round(interpreter)? {
        return Ok(Form::Table(table.into()));
    }
    if !interpreter.game.traits().hides {
        return Ok(Form::Positions(positions::unfold(interpreter)?.into()));
    }

    // Moves that are made in turn, and not seen, may still amount to a table.
    let tree = tree::unfold(interpreter)?;
    Ok(match table::from_tree(&tree)? {
        Some(table) => Form::Table(table.into()),
        None => Form::Tree(tree.into()),
    })
}
