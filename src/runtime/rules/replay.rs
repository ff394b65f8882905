//! The fields of a play are the game's variables. They are found by playing it again, so no tree has to keep them.

use super::{Event, Interpreter, Play};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::expression::is_unset;
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::value::Value;
use selten_game::Symbol;

/// `actions` are the moves in the order of the play; in a table, in the order of the players.
pub fn variable(
    cx: &Context,
    game: &Game,
    actions: &[Value],
    name: &Symbol,
) -> SourceResult<Value> {
    if game.rules().is_none() || game.traits().has_congestion {
        let error = Diagnostic::new(format!("{} keeps no variables in its plays", game.name()));
        return Err(error.help("read a play's moves by position, as in `p[1]`"));
    }
    let interpreter = Interpreter::new(cx, game)?;
    let play = replay(&interpreter, actions, game.kind(cx)? == Kind::Table)?;

    // Of several variables with one name, the last that this play has bound is meant.
    let rules = interpreter.rules;
    let types = Symbol::new("type");
    let mut bound: Vec<_> = game.parameters().collect();
    bound.push((&types, &play.slots[rules.types]));
    for (name, slot) in &rules.variables {
        bound.push((name, &play.slots[*slot]));
    }
    bound.retain(|(_, value)| !is_unset(value));
    if let Some(&(_, value)) = bound.iter().rfind(|(known, _)| *known == name) {
        return Ok(value.clone());
    }
    let play = Value::tuple(actions).brief();
    let error = Diagnostic::new(format!("the play {play} has no variable `{name}`"));
    Err(error.suggest(name.as_str(), bound.iter().map(|(known, _)| known)))
}

pub(super) fn replay(
    interpreter: &Interpreter,
    actions: &[Value],
    is_by_player: bool,
) -> SourceResult<Play> {
    let game = interpreter.game;
    let mut play = interpreter.start();
    let mut made = 0;
    loop {
        let moves = match interpreter.advance(&mut play)? {
            Event::Moves(moves) => moves,
            Event::End | Event::Transition { .. } => return Ok(play),
            _ => continue,
        };
        let mut values = Vec::with_capacity(moves.len());
        for one in &moves {
            let place = one.player.filter(|_| is_by_player).unwrap_or(made);
            let Some(action) = actions.get(place) else {
                bail!("this is not a whole play of {}", game.name());
            };
            values.push(action.clone());
            made += 1;
        }
        interpreter.choose_values(&mut play, &moves, &values)?;
    }
}
