//! Picks the one case that answers a call, or finds the one thing that keeps every case from it.

use super::Call;
use crate::diagnostic::{At, SourceResult};
use crate::runtime::catalogue::{Case, Condition, Lack, Names, Need, Subject};
use crate::runtime::eval::Kind;
use crate::runtime::value::{Record, Value};

/// Why a case does not fit a call. Of the reasons of all cases, the first in this list is the one to tell.
pub enum Misfit {
    /// With the word that has the need, unless the case itself has it.
    Lacks {
        word: Option<&'static str>,
        need: &'static Need,
        lack: Lack,
    },
    Clash {
        first: &'static str,
        second: &'static str,
        why: &'static str,
    },
    /// The call has none of these, one of which would do.
    Unasked(Vec<&'static str>),
    /// The case would ignore these words and options.
    Ignores(Vec<&'static str>),
    /// Another case is in charge of such calls.
    Elsewhere,
    /// The case is for other kinds of game.
    OtherKind,
}

impl Misfit {
    fn rank(&self) -> (usize, usize) {
        match self {
            Misfit::Lacks { .. } => (0, 0),
            Misfit::Clash { .. } => (1, 0),
            Misfit::Unasked(_) => (2, 0),
            Misfit::Ignores(names) => (3, names.len()),
            Misfit::Elsewhere => (4, 0),
            Misfit::OtherKind => (5, 0),
        }
    }

    /// The better reason of the two.
    fn or(self, other: Misfit) -> Misfit {
        match (self, other) {
            (Misfit::Unasked(mut names), Misfit::Unasked(more)) => {
                names.extend(more);
                Misfit::Unasked(names)
            }
            (first, second) => std::cmp::min_by_key(first, second, Misfit::rank),
        }
    }
}

impl Call {
    pub fn answer(&self) -> SourceResult<Record> {
        Ok(self.in_own_units(self.bare_answer()?))
    }

    /// The answer as its case gives it, for a case that passes the call on.
    pub fn bare_answer(&self) -> SourceResult<Record> {
        match self.dispatch().at(self.span)? {
            Ok(case) => (case.run)(self).at(self.span),
            Err(misfit) => Err(self.refusal(misfit).at(self.span)),
        }
    }

    /// Whether some case fits. A game that cannot be built fits none.
    pub fn is_accepted(&self) -> bool {
        matches!(self.dispatch(), Ok(Ok(_)))
    }

    /// The outer error is one in building the game.
    fn dispatch(&self) -> SourceResult<Result<&'static Case, Misfit>> {
        let mut reason = Misfit::OtherKind;
        let cases = self.cases()?;

        // A compact view is asked first, so that the plain one is not built in vain.
        for is_shortcut in [true, false] {
            let mut fitting = Vec::new();
            for &case in cases.iter().filter(|case| case.is_shortcut == is_shortcut) {
                match self.misfit(case)? {
                    Some(misfit) => reason = reason.or(misfit),
                    None => fitting.push(case),
                }
            }
            debug_assert!(
                fitting.len() < 2,
                "two cases fit `{}` of {}",
                self.text(),
                self.subject
            );
            if let Some(case) = fitting.pop() {
                return Ok(Ok(case));
            }
        }
        Ok(Err(reason))
    }

    /// The kind of the game; nothing if the query is about data.
    pub(super) fn kind(&self) -> SourceResult<Option<Kind>> {
        match &self.subject {
            Value::Object(_) if self.query.subject != Subject::Game => Ok(None),
            Value::Game(game) => game.kind(&self.cx).map(Some),
            _ if self.query.subject == Subject::Data => Ok(None),
            other => other.game()?.kind(&self.cx).map(Some),
        }
    }

    /// The query's cases for this kind of game.
    pub(super) fn cases(&self) -> SourceResult<Vec<&'static Case>> {
        let kind = self.kind()?;
        // A congestion game with players is a table too.
        let is_table_too = kind == Some(Kind::Congestion) && !self.players()?.is_empty();
        let cases = self.cx.catalogue.cases(self.query);
        let serving = cases
            .filter(|case| case.serves(kind) || (is_table_too && case.serves(Some(Kind::Table))));
        Ok(serving.collect())
    }

    fn misfit(&self, case: &Case) -> SourceResult<Option<Misfit>> {
        let ignored: Vec<_> = self
            .names()
            .filter(|name| !self.is_honoured(case, name))
            .collect();
        if !ignored.is_empty() {
            return Ok(Some(Misfit::Ignores(ignored)));
        }
        for condition in case.conditions {
            if let Some(misfit) = self.failure(condition)? {
                return Ok(Some(misfit));
            }
        }
        Ok(None)
    }

    pub(super) fn is_honoured(&self, case: &Case, name: &str) -> bool {
        let is_its_method = self
            .method()
            .is_some_and(|method| case.methods.contains(&method));
        case.takes(name) || (name == "method" && is_its_method)
    }

    fn failure(&self, condition: &Condition) -> SourceResult<Option<Misfit>> {
        Ok(match *condition {
            Condition::Asks(names) => self
                .first_of(names)
                .is_none()
                .then(|| Misfit::Unasked(names.to_vec())),
            Condition::When(is_in_charge) => (!is_in_charge(self)?).then_some(Misfit::Elsewhere),
            Condition::Needs(need) => self.lacking(None, need)?,
            Condition::WordsNeed(names, need) => match self.first_of(names) {
                Some(word) => self.lacking(Some(word), need)?,
                None => None,
            },
            Condition::Apart(firsts, seconds, why) => {
                let both = self.first_of(firsts).zip(self.first_of(seconds));
                both.map(|(first, second)| Misfit::Clash { first, second, why })
            }
            Condition::Delegates(passed_on) => passed_on(self)?.dispatch()?.err(),
        })
    }

    fn lacking(
        &self,
        word: Option<&'static str>,
        need: &'static Need,
    ) -> SourceResult<Option<Misfit>> {
        Ok((need.lack)(self)?.map(|lack| Misfit::Lacks { word, need, lack }))
    }

    fn first_of(&self, names: Names) -> Option<&'static str> {
        names
            .iter()
            .copied()
            .find(|&name| self.has(name) || self.method() == Some(name))
    }
}
