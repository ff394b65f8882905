//! What names mean: the top-level ones that last between texts, and the variables of the code being checked.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Type;
use crate::runtime::ir::{self, Slot};
use crate::source::Span;
use selten_game::Symbol;

/// Everything that a file or a REPL has defined so far. A clone is a point to go back to.
#[derive(Clone, Default)]
pub struct Scope {
    pub(super) globals: IndexMap<Symbol, Entry, FxBuildHasher>,
    pub(super) labels: IndexSet<Symbol, FxBuildHasher>,
    /// The labels that name families of states.
    pub(super) families: FxHashSet<Symbol>,
    pub(super) current: Option<Arc<ir::Candidate>>,
    /// The functions that close a cycle of calls, which an [`ir::Forward`] does not hold.
    pub(super) cycles: Arc<[Arc<ir::Global>]>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub global: Arc<ir::Global>,
    pub found: Type,
    /// Using it may ask a query.
    pub asks: bool,
}

impl Scope {
    /// Each top-level name with its type, and whether using it may ask a query.
    pub fn globals(&self) -> impl Iterator<Item = (&Arc<ir::Global>, &Type, bool)> {
        self.globals
            .values()
            .map(|entry| (&entry.global, &entry.found, entry.asks))
    }

    pub fn labels(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.labels.iter().cloned()
    }

    pub fn declare_label(&mut self, label: Symbol) {
        self.labels.insert(label);
    }

    /// The names that may hold the current game, the latest first.
    pub fn candidates(&self) -> Option<&Arc<ir::Candidate>> {
        self.current.as_ref()
    }

    /// Takes over another file's definitions and labels.
    pub(super) fn include(&mut self, other: &Scope) {
        self.globals.extend(other.globals.clone());
        self.labels.extend(other.labels.iter().cloned());
        self.families.extend(other.families.iter().cloned());
        for function in other.cycles.iter() {
            self.hold_cycle(function);
        }
    }

    pub(super) fn hold_cycle(&mut self, function: &Arc<ir::Global>) {
        if !self.cycles.iter().any(|held| Arc::ptr_eq(held, function)) {
            self.cycles = self.cycles.iter().chain([function]).cloned().collect();
        }
    }

    /// The same, and its last game becomes the current one.
    pub fn adopt(&mut self, other: &Scope) {
        self.include(other);
        self.current = other.current.clone().or(self.current.take());
    }

    pub(super) fn define(&mut self, entry: Entry) {
        let global = entry.global.clone();
        let earlier = self.current.clone();
        match entry.found {
            Type::Game(_) => self.current = Some(ir::Candidate::new(global, None)),
            Type::Dynamic => self.current = Some(ir::Candidate::new(global, earlier)),
            _ => {}
        }
        self.globals.insert(entry.global.name.clone(), entry);
    }
}

/// What a variable is to the game around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// `Firm`, the list of a family's members.
    Family,
    /// The `i` of `Firm[i]`, where it means every member.
    EveryIndex,
    /// The `q` of `chooses q[i]`.
    Moves,
    /// The `j` of `sum([… for j in 1..n])`, where that range numbers the family.
    RangeIndex,
    /// The `f` of `sum([… for f in Firm])`.
    EveryMember,
    /// A list that is made from every member's move or type, in their order.
    Unordered,
    /// `type`.
    Types,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: Symbol,
    pub slot: Slot,
    pub found: Type,
    pub role: Role,
    pub span: Span,
    /// It comes from a `let`, and a name from outside its block is hidden by it.
    pub hides: bool,
    pub is_read: bool,
}

/// The variables of one function, game or statement.
#[derive(Default)]
pub(super) struct Frame {
    /// Those in scope, the innermost last.
    pub variables: Vec<Variable>,
    /// How many of them stand outside the innermost block.
    pub block_start: usize,
    pub slots: usize,
    /// What it takes from the frame around it.
    pub captures: Vec<(Symbol, ir::Expr)>,
    /// The name by which the function calls itself.
    pub myself: Option<(Symbol, Type)>,
    /// Every slot that has been read, in the order of the text.
    pub reads: Vec<Slot>,
}

impl Frame {
    pub fn new_slot(&mut self) -> Slot {
        self.slots += 1;
        self.slots - 1
    }

    pub fn find(&self, name: &Symbol) -> Option<&Variable> {
        self.variables
            .iter()
            .rfind(|variable| variable.name == *name)
    }
}
