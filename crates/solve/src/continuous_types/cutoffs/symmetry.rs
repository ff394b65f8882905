//! Which decisions a symmetric profile makes alike. The game need not be symmetric, since the checker tries every player.

use super::model::Model;
use selten_math::{Error, Result};

/// The moves that a decision has seen: by how many moves of their own their movers had made, by mover, with the action.
type History = Vec<(usize, usize, usize)>;

/// By decision: that of the first player which it imitates, or itself.
pub fn mirrors(model: &Model, is_symmetric: bool) -> Result<Vec<usize>> {
    let game = model.game;
    let mut mirrors = Vec::from_iter(0..game.decisions.len());
    let shape = |own: usize| (&game.decisions[own].range, model.type_at(own).is_some());
    for player in (1..game.players.len()).filter(|_| is_symmetric) {
        let differ = || {
            Error::Invalid(format!(
                "a symmetric equilibrium needs players with the same choices, but those of {} and {} differ",
                game.players[0], game.players[player]
            ))
        };
        let mut unmatched =
            Vec::from_iter(game.decisions_of(0).map(|own| (own, history(model, own))));
        for decision in game.decisions_of(player) {
            let seen = history(model, decision);
            let mut others = unmatched.iter();
            let found = others.position(|own| own.1 == seen && shape(own.0) == shape(decision));
            mirrors[decision] = unmatched.remove(found.ok_or_else(differ)?).0;
        }
        if !unmatched.is_empty() {
            return Err(differ());
        }
    }
    Ok(mirrors)
}

/// The mover has changed places with the first player.
fn history(model: &Model, decision: usize) -> History {
    let game = model.game;
    let known = &model.information[decision];
    let seen = [&known.own[..], &known.public, &known.signals].concat();
    if seen.is_empty() {
        return Vec::new();
    }
    let mover = game.decisions[decision].player;
    let mut history = Vec::new();
    for (earlier, action) in game.paths_to(decision).swap_remove(0) {
        let player = match game.decisions[earlier].player {
            own if own == mover => 0,
            0 => mover,
            own => own,
        };
        if seen.contains(&earlier) && !known.joint.contains(&earlier) {
            history.push((model.information[earlier].own.len(), player, action));
        }
    }
    history.sort_unstable();
    history
}
