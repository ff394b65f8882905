//! A continuous game in letters. It opens with one move for each letter, which all see and which no solver is asked about.

use super::knowledge::Knowledge;
use super::{Unfolder, View, unfold};
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::rules::Interpreter;
use crate::runtime::rules::letters::Lettered;
use selten_game::continuous::{Decision, Node, Range, Seen};
use selten_math::Rational;

/// The game itself starts at the node whose number is that of the letters.
pub fn view(cx: &Context, lettered: &Lettered) -> SourceResult<View> {
    unfold(
        &Interpreter::new(cx, &lettered.game)?,
        lettered.signs.clone(),
    )
}

impl Unfolder<'_> {
    pub(super) fn choose_letters(&mut self, mut knowledge: Knowledge) -> Knowledge {
        for letter in 0..self.signs.letter_count() {
            self.decisions.push(Decision {
                player: 0,
                name: String::new(),
                range: Range::Interval(Rational::ZERO.into(), None),
                seen: (0..letter).map(Seen::Number).collect(),
                observed: Vec::new(),
                conditions: Vec::new(),
                also_seen: Vec::new(),
            });
            self.add(Node::Move(letter, vec![letter + 1]));
            for own in &mut knowledge.by_player {
                own.seen.push(Seen::Number(letter));
            }
        }
        knowledge
    }
}
