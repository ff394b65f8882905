//! Queries, checked against their records in the catalogue.

use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::catalogue::{Query, Shape, Subject, Takes};
use crate::runtime::ir::{self, ExprKind};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax, Name};
use selten_game::Label;

type Options<'a> = Vec<&'a (Name, ast::Expr)>;

impl Checker<'_> {
    pub(super) fn query(&mut self, query: &ast::Query, span: Span) -> Typed {
        self.queries += 1;
        let given = query
            .words
            .iter()
            .chain(query.options.iter().map(|(name, _)| name));
        self.require_distinct(
            given.map(|name| (Label::Text(name.text.clone()), name.span)),
            "given",
        );
        let Some(lowered) = self.lower_query(
            query.name.clone(),
            &query.words,
            query.options.iter().collect(),
            query,
        ) else {
            return (constant(false, span), Type::Dynamic);
        };
        self.references.note_query(&lowered, span);
        let inner = lowered
            .inner
            .iter()
            .flat_map(|inner| self.loader.catalogue.fields(inner.record));
        let found = Type::Record(
            self.loader
                .catalogue
                .fields(lowered.record)
                .chain(inner)
                .copied()
                .collect(),
        );
        (
            ir::Expr {
                kind: ExprKind::Query(Box::new(lowered)),
                span,
            },
            found,
        )
    }

    fn lower_query(
        &mut self,
        name: Name,
        words: &[Name],
        options: Options,
        whole: &ast::Query,
    ) -> Option<ir::Query> {
        let Some(record) = self.loader.catalogue.query(name.text.as_str()) else {
            self.no_such_query(name);
            return None;
        };
        let (words, options, inner) = match (record.subject, words.split_first()) {
            (Subject::Query { .. }, Some((inner, rest))) => {
                let is_own = |option: &&(Name, _)| {
                    self.loader
                        .catalogue
                        .options(record)
                        .any(|own| own.name == option.0.text.as_str())
                };
                let (own, others) = options.into_iter().partition(is_own);
                (
                    &[][..],
                    own,
                    Some(Box::new(self.lower_query(
                        inner.clone(),
                        rest,
                        others,
                        whole,
                    )?)),
                )
            }
            (Subject::Query { is_optional: false }, None) => {
                let error = Diagnostic::new(format!("`{}` needs a query after it", record.name));
                self.report(
                    error
                        .at(name.span)
                        .help(format!("for instance `{} equilibria`", record.name)),
                );
                return None;
            }
            _ => (words, options, None),
        };
        for missing in record.options.iter().filter(|option| option.is_required) {
            if !options
                .iter()
                .any(|(given, _)| given.text.as_str() == missing.name)
            {
                let error = Diagnostic::new(format!("`{}` needs `{}=`", record.name, missing.name));
                self.report(
                    error
                        .at(name.span)
                        .help(format!("`{}=` is {}", missing.name, missing.help)),
                );
            }
        }
        Some(ir::Query {
            record,
            words: words
                .iter()
                .filter_map(|word| self.word(record, word.clone()))
                .collect(),
            options: options
                .into_iter()
                .filter_map(|(name, value)| self.option(record, name.clone(), value))
                .collect(),
            subject: if inner.is_some() {
                ir::Subject::Current(None)
            } else {
                self.subject(record, whole)
            },
            inner,
        })
    }

    fn no_such_query(&mut self, name: Name) {
        if self.is_variable(name.text.clone())
            || self.is_label(name.text.clone())
            || self
                .loader
                .catalogue
                .overloads(name.text.as_str())
                .next()
                .is_some()
        {
            let error = Diagnostic::new(format!(
                "`{}` is not a query, so nothing can follow it like this",
                name.text
            ));
            self.report(
                error
                    .at(name.span)
                    .help("is a comma, an operator or a pair of parentheses missing after it?"),
            );
        } else {
            self.unknown(name.text, name.span, "query");
        }
    }

    fn subject(&mut self, record: &Query, query: &ast::Query) -> ir::Subject {
        match &query.subject {
            Some(subject) if record.subject == Subject::GameOrData => {
                ir::Subject::Given(self.expression(subject).0)
            }
            Some(subject) => ir::Subject::Given(self.expect(subject, &Type::Game(None))),
            None => {
                if self.scope.current.is_none() {
                    self.report(crate::runtime::call::no_game(record).at(query.name.span));
                }
                ir::Subject::Current(self.scope.current.clone())
            }
        }
    }

    fn word(&mut self, record: &'static Query, word: Name) -> Option<(&'static str, Span)> {
        let text = word.text.as_str();
        if let Some(known) = self
            .loader
            .catalogue
            .words(record)
            .find(|known| known.name == text)
        {
            return Some((known.name, word.span));
        }
        let error =
            Diagnostic::new(format!("`{}` has no word `{text}`", record.name)).at(word.span);
        self.report(if self.is_variable(word.text.clone()) {
            error.help(format!("to name the game, write `of {text}`"))
        } else if self
            .loader
            .catalogue
            .options(record)
            .any(|option| option.name == text)
        {
            error.help(format!("it is an option: write `{text}=…`"))
        } else {
            error.suggest(
                text,
                self.loader.catalogue.words(record).map(|known| known.name),
            )
        });
        None
    }

    fn option(
        &mut self,
        record: &'static Query,
        name: Name,
        value: &ast::Expr,
    ) -> Option<(&'static str, ir::Expr)> {
        let text = name.text.as_str();
        let methods = self.loader.catalogue.methods(record);
        let (name, takes) = match self
            .loader
            .catalogue
            .options(record)
            .find(|option| option.name == text)
        {
            Some(option) => (option.name, option.takes),
            None if text == "method" && !methods.is_empty() => {
                return Some(("method", self.option_word(value, &methods)));
            }
            None => {
                let known = self
                    .loader
                    .catalogue
                    .options(record)
                    .map(|option| option.name)
                    .chain(methods.first().map(|_| "method"));
                let error = Diagnostic::new(format!("`{}` has no option `{text}`", record.name))
                    .suggest(text, known);
                self.report(error.at(name.span));
                return None;
            }
        };
        let value = match (takes, &value.kind) {
            (Takes::Value(Shape::Distribution), _) => self.distribution(value).0,
            (Takes::Value(shape), _) => self.expect(value, &shape.into()),
            (Takes::Words(words), _) => self.option_word(value, words),
            (Takes::Name, Syntax::Name(bare)) => constant(bare.clone(), value.span),
            (Takes::Name, _) => self.expect(value, &Type::Label(None)),
        };
        Some((name, value))
    }

    /// One of `words`, which no variable can hide; or else any expression.
    pub(super) fn option_word(&mut self, value: &ast::Expr, words: &[&str]) -> ir::Expr {
        match &value.kind {
            Syntax::Name(name) if words.contains(&name.as_str()) => constant(name, value.span),
            Syntax::Name(name)
                if !self.is_variable(name.clone()) && !self.is_label(name.clone()) =>
            {
                self.has_unknown_names = true;
                self.fail(
                    value.span,
                    Diagnostic::new(format!("`{name}` is not known here"))
                        .suggest(name.as_str(), words),
                )
                .0
            }
            _ => self.expression(value).0,
        }
    }
}
