//! A play in progress: its place in the rules, its variables and its payments.

use std::sync::Arc;

use super::payments::Payments;
use crate::runtime::value::Value;
use crate::source::Span;

/// A play in progress. Clone it to try several actions.
#[derive(Default)]
pub struct Play {
    /// The step that runs next.
    pub(super) next: usize,
    pub(super) slots: Vec<Value>,
    pub(super) callers: Option<Arc<Caller>>,
    pub(super) payments: Payments,
    /// The step of the last table, and the row and the column that were chosen in it.
    pub(super) table: Option<usize>,
    pub(super) cell: [usize; 2],
    pub(super) last_move: Option<Span>,
    pub(super) bids: Vec<Value>,
    pub(super) is_in_state: bool,
}

/// A stage that is waiting for the one it plays.
pub(super) struct Caller {
    pub next: usize,
    pub slots: Vec<Value>,
    pub depth: usize,
    pub outer: Option<Arc<Caller>>,
}

impl Drop for Caller {
    /// Without recursion, since the chain may be very long.
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(mut caller) = outer.and_then(Arc::into_inner) {
            outer = caller.outer.take();
        }
    }
}

impl Clone for Play {
    fn clone(&self) -> Play {
        let mut play = Play::default();
        play.clone_from(self);
        play
    }

    /// Keeps its allocations, which matters once for every node.
    fn clone_from(&mut self, other: &Play) {
        self.slots.clone_from(&other.slots);
        self.callers.clone_from(&other.callers);
        self.payments.copy(&other.payments);
        self.bids.clone_from(&other.bids);
        self.next = other.next;
        self.table = other.table;
        self.cell = other.cell;
        self.last_move = other.last_move;
        self.is_in_state = other.is_in_state;
    }
}
