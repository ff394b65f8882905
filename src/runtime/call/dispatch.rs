//! Picks the case that answers a call, or says which queries would fit.

use itertools::Itertools;

use super::Call;
use crate::diagnostic::{At, Diagnostic, SourceResult, listed};
use crate::runtime::catalogue::{Case, Query, Subject};
use crate::runtime::eval::Kind;
use crate::runtime::value::{Record, Value};

pub fn no_game(query: &Query) -> Diagnostic {
    Diagnostic::new(format!("there is no game for `{}` to be about", query.name)).help(format!(
        "define one first with `game`, or name one: `{} of GAME`",
        query.name
    ))
}

/// Whether the case is for games of this kind; `None` is data.
fn serves(case: &Case, kind: Option<Kind>) -> bool {
    kind.map_or(case.kinds.is_empty(), |kind| case.kinds.contains(&kind))
}

impl Call {
    pub fn answer(&self) -> SourceResult<Record> {
        let case = self.case().at(self.span)?;
        let record = (case.run)(self).at(self.span)?;
        Ok(self.in_own_units(record))
    }

    fn case(&self) -> SourceResult<&'static Case> {
        let kind = match &self.subject {
            Value::Object(_) if self.query.subject != Subject::Game => None,
            other => Some(other.game()?.kind(&self.cx)?),
        };
        let mut fitting: Vec<&Case> = self
            .cx
            .catalogue
            .cases(self.query)
            .filter(|case| serves(case, kind))
            .collect();
        // What no case of its own answers, a congestion game can answer as a table.
        if kind == Some(Kind::Congestion) && !self.players()?.is_empty() {
            fitting.extend(
                self.cx
                    .catalogue
                    .cases(self.query)
                    .filter(|case| serves(case, Some(Kind::Table))),
            );
        }
        for case in fitting
            .iter()
            .filter(|case| self.refused_by(case).next().is_none())
        {
            if (case.applies)(self)? {
                return Ok(case);
            }
        }
        Err(self.misfit(kind, &fitting))
    }

    /// The words and options of this call that the case would ignore.
    fn refused_by(&self, case: &Case) -> impl Iterator<Item = &'static str> {
        let is_method = |name: &str| {
            name == "method"
                && self
                    .method()
                    .is_some_and(|method| case.methods.contains(&method))
        };
        let given = self
            .words()
            .chain(self.options.iter().map(|(name, ..)| *name));
        given.filter(move |name| !case.takes(name) && !is_method(name))
    }

    /// The same query, with its words and options, about the strategic form of its game.
    fn of_strategic_form(&self) -> String {
        let game = self.game().map_or("", |game| game.name());
        let mut text = format!("{} of strategic({game})", self.text());
        for (name, _, span) in &self.options {
            let value = self.cx.sources.excerpt(*span);
            // A query as an option's value stands in parentheses, which its place leaves out.
            let is_query = self
                .cx
                .catalogue
                .query(value.split(' ').next().unwrap_or_default())
                .is_some();
            text += &if is_query {
                format!(" {name}=({value})")
            } else {
                format!(" {name}={value}")
            };
        }
        text
    }

    fn misfit(&self, kind: Option<Kind>, fitting: &[&Case]) -> Diagnostic {
        let subject = format!(
            "{}, which is {}",
            self.subject.brief(),
            kind.map_or("data", Kind::name)
        );
        let name = self.query.name;
        let nearest = fitting
            .iter()
            .filter(|case| (case.applies)(self).unwrap_or(false))
            .min_by_key(|case| self.refused_by(case).count());
        let Some(refused) = nearest.and_then(|case| self.refused_by(case).next()) else {
            let is_served = |query: &&'static Query| {
                query.name != name
                    && self
                        .cx
                        .catalogue
                        .cases(query)
                        .any(|case| serves(case, kind))
            };
            let others: Vec<_> = self
                .cx
                .catalogue
                .queries()
                .filter(is_served)
                .map(|query| format!("`{}`", query.name))
                .collect();
            let wants_table = kind == Some(Kind::Tree)
                && self
                    .cx
                    .catalogue
                    .cases(self.query)
                    .any(|case| serves(case, Some(Kind::Table)));
            let error = Diagnostic::new(format!("`{}` does not fit {subject}", self.text()));
            let error = error.help(format!("these queries do: {}", listed(&others, "and")));
            return if wants_table {
                error.note(format!(
                    "`{}` asks it of the strategic form",
                    self.of_strategic_form()
                ))
            } else {
                error
            };
        };
        if refused == "method" {
            let methods: Vec<_> = fitting
                .iter()
                .flat_map(|case| case.methods)
                .unique()
                .collect();
            let given = self
                .option("method")
                .map(Value::to_string)
                .unwrap_or_default();
            let error = Diagnostic::new(format!(
                "`{}` has no method {given} for {subject}",
                self.text()
            ))
            .at(self.span_of(refused));
            return error.suggest(&given, methods);
        }
        let is_known_alone = fitting.iter().any(|case| case.takes(refused));
        let error = Diagnostic::new(format!("`{name}` cannot take `{refused}` for {subject}"));
        let words = self
            .cx
            .catalogue
            .words(self.query)
            .map(|word| word.name)
            .filter(|word| fitting.iter().any(|case| case.takes(word)));
        let words: Vec<_> = words.map(|word| format!("`{word}`")).collect();
        let help = match () {
            _ if is_known_alone => {
                format!(
                    "`{refused}` does not go with the rest of this call, or with this game's shape"
                )
            }
            _ if words.is_empty() => "leave it out".into(),
            _ => format!("here it takes {}", listed(&words, "and")),
        };
        error.at(self.span_of(refused)).help(help)
    }
}
