//! When a case answers a call, as data from which a refusal and its advice are made.

use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Game;

/// Words, options, or names that `method=` takes.
pub type Names = &'static [&'static str];

/// A case's conditions are tested in order, so each may rely on those before it.
pub enum Condition {
    /// The call has one of these.
    Asks(Names),
    /// Where this is false, another case is in charge.
    When(fn(&Call) -> SourceResult<bool>),
    /// The game has this property.
    Needs(&'static Need),
    /// It has, if the call has one of these.
    WordsNeed(Names, &'static Need),
    /// The call does not have one of the first together with one of the second. The text says why.
    Apart(Names, Names, &'static str),
    /// The case passes the call on in this form, so some case must fit that.
    Delegates(fn(&Call) -> SourceResult<Call>),
}

/// A property of a game.
pub struct Need {
    /// It goes on from "needs": `"two players"`.
    pub what: &'static str,
    /// How the game falls short, if it does.
    pub lack: fn(&Call) -> SourceResult<Option<Lack>>,
    /// Only those that fit the game are suggested.
    pub instead: &'static [Instead],
}

pub struct Lack {
    /// A clause about the game, in the user's names: `"Trio has 3 players"`.
    pub fact: String,
    pub note: Option<String>,
}

impl Lack {
    pub fn new(fact: impl Into<String>) -> Lack {
        Lack {
            fact: fact.into(),
            note: None,
        }
    }

    /// `fact` goes on from the game's name.
    pub fn unless(holds: bool, call: &Call, fact: &str) -> SourceResult<Option<Lack>> {
        if holds {
            return Ok(None);
        }
        Ok(Some(Lack::new(format!("{} {fact}", call.game()?.name()))))
    }

    pub fn note(self, note: impl Into<String>) -> Lack {
        Lack {
            note: Some(note.into()),
            ..self
        }
    }
}

/// Another call that may serve the user.
pub enum Instead {
    /// The same with one more word.
    Adding(&'static str),
    /// A query with its words, such as `"verify spe"`. It keeps the options that it takes.
    Asking(&'static str),
}

/// A way to make a game of another kind, of which a refused query might be asked.
pub struct Conversion {
    /// As it is written, with `{}` for the game.
    pub text: &'static str,
    /// Nothing if it does not apply, or would take long.
    pub convert: fn(&Call) -> SourceResult<Option<Game>>,
}
