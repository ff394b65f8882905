//! Continuous draws that nobody sees are integrated out, so that every query on continuous actions serves.

use rustc_hash::FxHashMap;

use super::Unfolder;
use crate::diagnostic::SourceResult;
use selten_game::continuous::{Continuous, Node};
use selten_math::systems::unless_too_hard;

impl Unfolder<'_> {
    /// False if there are none, if somebody sees one, or if the means have no closed form.
    pub(super) fn average(&mut self) -> SourceResult<bool> {
        let has = |kind: fn(&_) -> bool| self.decisions.iter().any(kind);
        let is_fit = has(|own| own.law().is_some())
            && has(|own| own.interval().is_some())
            && self.transitions.is_empty()
            && self.signs.letter_count() == 0;
        if !is_fit {
            return Ok(false);
        }
        let players = self.interpreter.players().to_vec();
        let game = Continuous::new(players, self.decisions.clone(), self.nodes.clone());
        let averaged = unless_too_hard(game.averaged(&self.interpreter.cx.control))?;
        let Some(averaged) = averaged.flatten().filter(|_| game.has_exact_laws()) else {
            return Ok(false);
        };

        // A play ends with its last move of a player. Its finite draws before that are kept, at their new places.
        let mut plays = FxHashMap::default();
        let mut secrets = FxHashMap::default();
        let leaves = averaged.nodes.iter().zip(&averaged.origins).enumerate();
        for (node, (_, origin)) in leaves.filter(|own| matches!(own.1.0, Node::Leaf(_))) {
            let moves = self.plays.get(origin).map_or(&[][..], Vec::as_slice);
            let place_of = |own: Option<usize>| own.and_then(|own| averaged.places[own]);
            let end = moves.iter().rposition(|made| place_of(made.1).is_some());
            let kept = (0..end.map_or(0, |last| last + 1))
                .filter(|&own| moves[own].1.is_none() || place_of(moves[own].1).is_some());
            let kept = Vec::from_iter(kept);
            let made = kept
                .iter()
                .map(|&own| (moves[own].0.clone(), place_of(moves[own].1)));
            plays.insert(node, made.collect());
            let hidden = self.secrets.get(origin).into_iter().flatten();
            let hidden =
                hidden.filter_map(|&(player, old)| Some((player, kept.binary_search(&old).ok()?)));
            secrets.insert(node, hidden.collect());
        }
        self.plays = plays;
        self.secrets = secrets;
        self.decisions = averaged.decisions;
        self.nodes = averaged.nodes;
        Ok(true)
    }
}
