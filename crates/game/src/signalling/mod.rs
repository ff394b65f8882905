//! A signalling game with continuous moves: chance draws one of finitely many types, the sender sends a signal, and the
//! others reply to the signal without knowing the type.
//!
//! A signal is a message, which is the sender's finite moves, with a number for each continuous move that goes with it.

mod draft;
mod outcome;
mod recognise;

pub use draft::Draft;
pub use outcome::{Outcome, Reply, Sent};
pub use recognise::Misfit;

use crate::Label;
use crate::continuous::Continuous;
use selten_math::Rational;

#[derive(Clone, Debug)]
pub struct Signalling {
    /// The same tree, in which all the types' signals go by the variables of [`Message::signals`].
    pub tree: Continuous,
    pub sender: usize,
    pub types: Vec<Type>,
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub prior: Rational,
    /// Its first, which has seen what the type is.
    pub decision: usize,
}

#[derive(Clone, Debug)]
pub struct Message {
    /// The sender's finite actions.
    pub actions: Vec<Label>,
    /// The continuous decisions that go with it, as the first type makes them.
    pub signals: Vec<usize>,
    /// By type, if it can send the message.
    pub routes: Vec<Option<Route>>,
    /// The decisions that follow it, in order.
    pub replies: Vec<usize>,
    /// Those of them that may be mixed: a finite reply that comes first and alone, and that all who move later see.
    pub mixers: Vec<usize>,
}

/// How one type sends a message.
#[derive(Clone, Debug)]
pub struct Route {
    /// The type's own decisions, each with its action if it is finite.
    pub moves: Vec<(usize, Option<usize>)>,
    /// Where play then stands, each with its chance given the type.
    pub nodes: Vec<(Rational, usize)>,
}

impl Message {
    /// The types that can send it.
    pub fn senders(&self) -> Vec<usize> {
        (0..self.routes.len())
            .filter(|&own| self.routes[own].is_some())
            .collect()
    }
}

impl Signalling {
    /// The message that a decision follows, unless it is part of one.
    pub fn message_before(&self, decision: usize) -> Option<usize> {
        let mut messages = self.messages.iter();
        messages.position(|own| own.replies.contains(&decision))
    }

    /// The players who reply, in order.
    pub fn receivers(&self) -> Vec<usize> {
        let mut players = Vec::from_iter(self.tree.decisions.iter().map(|own| own.player));
        players.retain(|&own| own != self.sender);
        players.sort_unstable();
        players.dedup();
        players
    }
}
