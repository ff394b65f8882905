//! The fields of a play are the game's variables. They are found by playing it again, so no tree has to keep them.

use super::{Event, Interpreter};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::expression::is_unset;
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::value::Value;
use selten_game::Symbol;

/// `actions` are the moves in the order of the play; in a table, in the order of the players.
pub fn variable(cx: &Context, game: &Game, actions: &[Value], name: Symbol) -> SourceResult<Value> {
    if game.rules().is_none() || game.traits().has_congestion {
        return Err(
            Diagnostic::new(format!("{} keeps no variables in its plays", game.name()))
                .help("read a play's moves by position, as in `p[1]`"),
        );
    }
    let interpreter = Interpreter::new(cx, game)?;
    let is_by_player = game.kind(cx)? == Kind::Table;
    let mut play = interpreter.start();
    let mut made = 0;
    loop {
        match interpreter.advance(&mut play)? {
            Event::Moves(moves) => {
                let places = moves
                    .iter()
                    .zip(made..)
                    .map(|(one, order)| one.player.filter(|_| is_by_player).unwrap_or(order));
                let Some(values) = places
                    .map(|place| actions.get(place).cloned())
                    .collect::<Option<Vec<_>>>()
                else {
                    bail!("this is not a whole play of {}", game.name());
                };
                interpreter.choose_values(&mut play, &moves, &values)?;
                made += moves.len();
            }
            Event::End | Event::Transition { .. } => break,
            _ => {}
        }
    }
    let variables = interpreter
        .rules
        .variables
        .iter()
        .map(|(name, slot)| (name.clone(), &play.slots[*slot]));
    let types = (Symbol::new("type"), &play.slots[interpreter.rules.types]);
    let bound: Vec<_> = game
        .parameters()
        .chain([types])
        .chain(variables)
        .filter(|(_, value)| !is_unset(value))
        .collect();
    bound
        .iter()
        .rfind(|(known, _)| *known == name)
        .map(|(_, value)| (*value).clone())
        .ok_or_else(|| {
            let error = Diagnostic::new(format!(
                "the play {} has no variable `{name}`",
                Value::tuple(actions).brief()
            ));
            error.suggest(name.as_str(), bound.iter().map(|(known, _)| known))
        })
}
