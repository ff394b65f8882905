//! Top-level names. One that has been hidden is freed as soon as nothing can read it.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::{Expr, Origin, Referent};
use crate::runtime::value::Value;
use selten_game::Symbol;

/// A value with more items is worth freeing.
const LARGE: usize = 1_000;

/// A top-level name. Its value is computed on first use.
pub struct Global {
    pub name: Symbol,
    /// A function is named before it is checked, so that others can call it.
    code: Mutex<Option<Arc<Code>>>,
    pub value: OnceLock<Value>,
}

pub struct Code {
    pub value: Expr,
    pub slots: usize,
    pub origin: Origin,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Global {
    pub fn new(name: Symbol) -> Arc<Global> {
        Arc::new(Global {
            name,
            code: Mutex::default(),
            value: OnceLock::new(),
        })
    }

    pub fn set_code(&self, code: Code) {
        *locked(&self.code) = Some(Arc::new(code));
    }

    /// There is none for a value that came from outside a script, or once [`Global::keep`] has dropped it.
    pub fn code(&self) -> Option<Arc<Code>> {
        locked(&self.code).clone()
    }

    /// Takes the computed value. The code holds on to every name that it reads, hidden ones too, so where that may be
    /// much it is dropped, unless `save` could not write the value without it.
    pub fn keep(&self, value: Value) -> &Value {
        let value = self.value.get_or_init(|| value);
        if let Some(code) = self.code()
            && code
                .origin
                .mentions
                .iter()
                .any(|mention| may_hold_much(&mention.referent, value))
            && value.is_literal()
        {
            *locked(&self.code) = None;
        }
        value
    }
}

/// Whether code that mentions this, and has computed `value`, may keep something large alive.
fn may_hold_much(referent: &Referent, value: &Value) -> bool {
    match referent {
        Referent::Global(read) => {
            value.weight() > LARGE || read.value.get().is_some_and(|read| read.weight() > LARGE)
        }
        Referent::Query(_) => true,
        _ => false,
    }
}

/// A top-level name that may hold a game, and those before it. The current game is the first that does.
pub struct Candidate(Mutex<Link>);

#[derive(Clone)]
struct Link {
    /// None once it is known that no name so far holds a game.
    global: Option<Arc<Global>>,
    earlier: Option<Arc<Candidate>>,
}

impl Candidate {
    pub fn new(global: Arc<Global>, earlier: Option<Arc<Candidate>>) -> Arc<Candidate> {
        Arc::new(Candidate(Mutex::new(Link {
            global: Some(global),
            earlier,
        })))
    }

    /// The latest first.
    pub fn globals(&self) -> impl Iterator<Item = Arc<Global>> {
        let links = std::iter::successors(Some(self.link()), |link| {
            link.earlier.as_deref().map(Candidate::link)
        });
        links.filter_map(|link| link.global)
    }

    /// Once the name has its value, lets go of what can no longer be the subject of a query without `of`.
    pub fn prune(&self) {
        let mut link = locked(&self.0);
        match link.global.as_ref().and_then(|global| global.value.get()) {
            None => {}
            Some(Value::Game(_)) => link.earlier = None,
            Some(data) if data.is_subject() => {}
            Some(_) => {
                *link = link.earlier.as_deref().map_or(
                    Link {
                        global: None,
                        earlier: None,
                    },
                    Candidate::link,
                )
            }
        }
    }

    fn link(&self) -> Link {
        locked(&self.0).clone()
    }
}
