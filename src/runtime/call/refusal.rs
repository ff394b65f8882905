//! The wording of a refusal. It names the one thing in the way, and suggests only calls that dispatch accepts.

use super::Call;
use super::dispatch::Misfit;
use crate::diagnostic::{Diagnostic, listed};
use crate::runtime::catalogue::{Instead, Lack, Need, Query, Subject, Takes};
use crate::runtime::eval::Kind;
use crate::runtime::value::Value;
use itertools::Itertools;

/// A longer expression, such as a large matrix, is not repeated.
const LONGEST_EXCERPT: usize = 1_000;

pub fn no_game(query: &Query) -> Diagnostic {
    if query.subject == Subject::Data {
        let error = Diagnostic::new(format!("there is nothing for `{}` to be about", query.name));
        return error.help(format!("name its data, as in `{}`", query.example));
    }
    let error = Diagnostic::new(format!("there is no game for `{}` to be about", query.name));
    error.help(format!(
        "define one first with `game`, or name one: `{} of GAME`",
        query.name
    ))
}

impl Call {
    pub(super) fn refusal(&self, misfit: Misfit) -> Diagnostic {
        match misfit {
            Misfit::Lacks { word, need, lack } => self.for_lack(word, need, lack),
            Misfit::Clash { first, second, why } => self.for_clash(first, second).note(why),
            Misfit::Unasked(names) => self.for_missing_word(&names),
            Misfit::Ignores(names) => self.for_ignored(names[0]),
            Misfit::Elsewhere | Misfit::OtherKind => self.for_kind(),
        }
    }

    fn for_lack(&self, word: Option<&'static str>, need: &Need, lack: Lack) -> Diagnostic {
        // What a whole case needs is put down to the word, if any, without which another case would answer.
        let word = word.or_else(|| self.names().find(|&name| self.without(name).is_accepted()));
        let needy = word.map_or_else(
            || format!("`{}`", self.query.name),
            |word| self.quoted(word),
        );
        let mut error = Diagnostic::new(format!("{needy} needs {}, and {}", need.what, lack.fact));
        error.notes.extend(lack.note);

        let mut others = Vec::new();
        if let Some(word) = word {
            error = error.at(self.span_of(self.given_as(word)));
            others.push(self.without(word));
        }
        others.extend(
            need.instead
                .iter()
                .filter_map(|instead| self.instead(instead)),
        );
        self.suggesting(error, &others)
    }

    fn for_clash(&self, first: &'static str, second: &'static str) -> Diagnostic {
        let error = Diagnostic::new(format!(
            "{} does not go with {}",
            self.quoted(first),
            self.quoted(second)
        ));
        let error = error.at(self.span_of(self.given_as(second)));
        self.suggesting(error, &[self.without(second), self.without(first)])
    }

    fn for_missing_word(&self, names: &[&'static str]) -> Diagnostic {
        let names: Vec<&str> = names.iter().copied().unique().collect();
        let choices: Vec<String> = names.iter().map(|name| self.quoted(name)).collect();
        let needy = self.names().find(|&name| self.without(name).is_accepted());
        let subject = needy.map_or_else(|| format!("`{}`", self.text()), |name| self.quoted(name));
        let error = Diagnostic::new(format!("{subject} needs {}", listed(&choices, "or")));

        let mut others: Vec<Call> = names.iter().filter_map(|name| self.adding(name)).collect();
        others.extend(needy.map(|name| self.without(name)));
        self.suggesting(error, &others)
    }

    fn for_ignored(&self, name: &'static str) -> Diagnostic {
        let cases = self.cases().unwrap_or_default();

        // A word that no case takes is the one to name, whichever case came nearest.
        let unknown = self
            .names()
            .find(|name| !cases.iter().any(|case| self.is_honoured(case, name)));
        if unknown == Some("method") {
            let given = self
                .option("method")
                .map(Value::to_string)
                .unwrap_or_default();
            let error = Diagnostic::new(format!(
                "`{}` has no method {given} for {}",
                self.text(),
                self.described()
            ));
            return error
                .at(self.span_of("method"))
                .suggest(&given, cases.iter().flat_map(|case| case.methods).unique());
        }

        // Otherwise it does not go with another of the call's words, or with this game of its kind.
        let mut honouring = cases;
        honouring.retain(|case| self.is_honoured(case, name));
        let mut others = self.names();
        if unknown.is_none()
            && let Some(other) =
                others.find(|other| !honouring.iter().any(|case| self.is_honoured(case, other)))
        {
            return self.for_clash(other, name);
        }
        let name = unknown.unwrap_or(name);
        let error = Diagnostic::new(format!(
            "`{}` cannot take {} for {}",
            self.query.name,
            self.quoted(name),
            self.described()
        ));
        self.suggesting(error.at(self.span_of(name)), &[self.without(name)])
    }

    fn for_kind(&self) -> Diagnostic {
        let error = Diagnostic::new(format!(
            "`{}` does not fit {}",
            self.text(),
            self.described()
        ));
        let mut error = self.suggesting(error, &[]);

        // The queries that can be asked with nothing more are named by themselves.
        let mut names = Vec::new();
        for query in self.cx.catalogue.queries() {
            let is_plain = !matches!(query.subject, Subject::Query { .. });
            let bare = Call {
                query,
                words: Vec::new(),
                options: Vec::new(),
                ..self.clone()
            };
            if is_plain && bare.can_be_suggested() {
                names.push(format!("`{}`", query.name));
            }
        }
        if !names.is_empty() {
            error = error.note(format!("these queries do: {}", listed(&names, "and")));
        }
        error
    }

    /// Adds those of the other calls that would be accepted, and this call of each game that this one converts to.
    fn suggesting(&self, error: Diagnostic, others: &[Call]) -> Diagnostic {
        let subject = self.subject_span.map(|span| self.excerpt(span));
        let accepted = others.iter().filter(|other| other.can_be_suggested());
        let mut texts: Vec<String> = accepted
            .map(|other| other.written(subject.as_deref()))
            .collect();
        let conversions = self.cx.catalogue.conversions();
        for conversion in conversions.filter(|_| !self.names_a_parameter()) {
            let Ok(Some(game)) = (conversion.convert)(self) else {
                continue;
            };
            if self.again(&self.cx, game, &[]).is_accepted() {
                let name = self.game().map_or("", |game| game.name());
                texts.push(self.written(Some(&conversion.text.replace("{}", name))));
            }
        }
        let texts: Vec<String> = texts
            .into_iter()
            .unique()
            .map(|text| format!("`{text}`"))
            .collect();
        if texts.is_empty() {
            error
        } else {
            error.help(format!("you can ask {}", listed(&texts, "or")))
        }
    }

    /// A converted game has none of the parameters of this one.
    fn names_a_parameter(&self) -> bool {
        let mut options = self.cx.catalogue.options(self.query);
        options.any(|option| {
            matches!(option.takes, Takes::Name | Takes::Names) && self.has(option.name)
        })
    }

    fn can_be_suggested(&self) -> bool {
        let mut required = self
            .query
            .options
            .iter()
            .filter(|option| option.is_required);
        required.all(|option| self.has(option.name)) && self.is_accepted()
    }

    /// The call as the user would write it.
    fn written(&self, subject: Option<&str>) -> String {
        let mut text = self.text();
        if let Some(subject) = subject {
            text += &format!(" of {subject}");
        }
        for (name, _, span) in &self.options {
            text += &format!(" {name}={}", self.excerpt(*span));
        }
        text
    }

    fn excerpt(&self, span: crate::source::Span) -> String {
        if span.range().len() > LONGEST_EXCERPT {
            return "…".into();
        }
        // The place of a query leaves out the parentheses that it needs here.
        let text = self.cx.sources.excerpt(span);
        let (opening, rest) = text.split_once(' ').unwrap_or_default();
        let is_query =
            self.cx.catalogue.query(opening).is_some() && rest.starts_with(char::is_alphabetic);
        if is_query { format!("({text})") } else { text }
    }

    /// `Entry, which is a game tree`.
    fn described(&self) -> String {
        let kind = self.kind().ok().flatten().map_or("data", Kind::name);
        format!("{}, which is {kind}", self.subject.brief())
    }

    /// The word or the option under which a name was given: `method` for `milp`.
    fn given_as(&self, name: &'static str) -> &'static str {
        if self.has(name) { name } else { "method" }
    }

    /// `` `pure` ``, `` `epsilon=` `` or `` `method=milp` ``.
    fn quoted(&self, name: &str) -> String {
        if self
            .cx
            .catalogue
            .words(self.query)
            .any(|word| word.name == name)
        {
            format!("`{name}`")
        } else if self.method() == Some(name) {
            format!("`method={name}`")
        } else {
            format!("`{name}=`")
        }
    }

    fn without(&self, name: &'static str) -> Call {
        let mut call = self.clone();
        call.words.retain(|(word, _)| *word != name);
        call.options
            .retain(|(option, ..)| *option != self.given_as(name));
        call
    }

    /// Nothing unless it is a word that the call does not have.
    fn adding(&self, name: &str) -> Option<Call> {
        let word = self
            .cx
            .catalogue
            .words(self.query)
            .find(|word| word.name == name && !self.has(name))?;
        let mut call = self.clone();
        call.words.push((word.name, self.span));
        Some(call)
    }

    fn instead(&self, instead: &Instead) -> Option<Call> {
        let text = match *instead {
            Instead::Adding(word) => return self.adding(word),
            Instead::Asking(text) => text,
        };
        let mut names = text.split(' ');
        let query = self.cx.catalogue.query(names.next()?)?;
        let mut call = Call {
            query,
            words: names.map(|word| (word, self.span)).collect(),
            ..self.clone()
        };
        call.options.retain(|(name, ..)| {
            self.cx
                .catalogue
                .options(query)
                .any(|option| option.name == *name)
        });
        Some(call)
    }
}
