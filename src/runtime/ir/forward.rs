//! Functions that are called above their definition.
//!
//! Every other reference leads to something that was defined earlier, so only these can close a cycle, which counting
//! references would never free. One that does is weak, and its function is held from outside the cycle: by the scope,
//! and by all code that is checked afterwards.

use std::sync::{Arc, OnceLock, Weak};

use rustc_hash::FxHashSet;

use super::{ExprKind, Global, Origin, Referent};
use crate::bail;
use crate::diagnostic::SourceResult;
use selten_game::Symbol;

/// A reference to a top-level function that is defined further down.
pub struct Forward {
    pub name: Symbol,
    target: OnceLock<Target>,
}

enum Target {
    Held(Arc<Global>),
    InCycle(Weak<Global>),
}

impl Forward {
    pub fn new(name: Symbol) -> Arc<Forward> {
        Arc::new(Forward {
            name,
            target: OnceLock::new(),
        })
    }

    /// Points it at the function, which has its code. True if that closes a cycle, so that the caller must hold it.
    pub fn resolve(self: Arc<Forward>, function: &Arc<Global>) -> bool {
        let is_used = Arc::strong_count(&self) > 1;
        let is_cycle = is_used && self.is_reachable_from(function);
        self.target.get_or_init(|| {
            if is_cycle {
                Target::InCycle(Arc::downgrade(function))
            } else {
                Target::Held(function.clone())
            }
        });
        is_cycle
    }

    /// The function, if this holds it. That is quicker than [`Forward::global`].
    #[inline]
    pub fn held(&self) -> Option<&Arc<Global>> {
        match self.target.get()? {
            Target::Held(function) => Some(function),
            Target::InCycle(_) => None,
        }
    }

    pub fn global(&self) -> SourceResult<Arc<Global>> {
        match self.target.get() {
            Some(Target::Held(function)) => Ok(function.clone()),
            Some(Target::InCycle(function)) if let Some(function) = function.upgrade() => {
                Ok(function)
            }
            _ => bail!(
                "the function `{}` has ended with the session that defined it",
                self.name
            ),
        }
    }

    /// Whether the code of `start` holds this reference, directly or through other names.
    fn is_reachable_from(&self, start: &Arc<Global>) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![start.clone()];
        while let Some(global) = pending.pop() {
            if !seen.insert(Arc::as_ptr(&global)) {
                continue;
            }
            let Some(code) = global.code() else { continue };
            if self.is_mentioned(&code.origin, &mut pending) {
                return true;
            }

            // A name in `let (a, b) = pair` reads a nameless definition, which no text mentions.
            for part in code.value.parts() {
                if let ExprKind::Global(read) = &part.kind {
                    pending.push(read.clone());
                }
            }
        }
        false
    }

    /// Whether the text mentions this reference. The names that it holds are added to `held`.
    fn is_mentioned(&self, origin: &Origin, held: &mut Vec<Arc<Global>>) -> bool {
        held.extend_from_slice(&origin.cycles);
        for mention in &origin.mentions {
            match &mention.referent {
                Referent::Later(forward) if std::ptr::eq(&**forward, self) => return true,
                Referent::Later(forward) => held.extend(forward.held().cloned()),
                Referent::Global(global) => held.push(global.clone()),
                Referent::Query(Some(candidates)) => held.extend(candidates.globals()),
                Referent::Setting(setting) if self.is_mentioned(setting, held) => return true,
                _ => {}
            }
        }
        false
    }
}
