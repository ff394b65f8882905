//! The strategies that need no `strategy` block.

use std::sync::Arc;

use crate::runtime::value::{Object, Value};
use selten_game::Table;
use selten_game::repeated::Automaton;

pub enum BuiltIn {
    Always(Value),
    TitForTat(Value),
    Grim {
        first: Value,
        punishment: Value,
        expect: Option<Value>,
    },
}

impl Object for BuiltIn {
    fn kind(&self) -> &'static str {
        "a strategy"
    }

    fn text(&self) -> String {
        match self {
            BuiltIn::Always(action) => format!("always({})", action.brief()),
            BuiltIn::TitForTat(first) => format!("tit_for_tat({})", first.brief()),
            BuiltIn::Grim {
                first,
                punishment,
                expect,
            } => {
                let expect = expect.as_ref().map_or(String::new(), |expect| {
                    format!(", expect = {}", expect.brief())
                });
                format!("grim({}, {}{expect})", first.brief(), punishment.brief())
            }
        }
    }
}

/// An automaton that a query found. It fits one player's seat in one stage game.
pub struct Tabled {
    pub stage: Arc<Table>,
    pub player: usize,
    pub automaton: Automaton,
}

impl Object for Tabled {
    fn kind(&self) -> &'static str {
        "a strategy"
    }

    fn text(&self) -> String {
        let states = crate::diagnostic::counted(self.automaton.states.len(), "state");
        format!(
            "<{}'s automaton of {states}>",
            self.stage.players()[self.player]
        )
    }
}
