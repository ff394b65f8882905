//! Queries, checked against their records in the catalogue.

use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::catalogue::{Query, Shape, Subject, Takes};
use crate::runtime::ir::{self, ExprKind};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax, Name};
use selten_game::Symbol;

type Options<'a> = Vec<&'a (Name, ast::Expr)>;

impl Checker<'_> {
    pub(super) fn query(&mut self, query: &ast::Query, span: Span) -> Typed {
        self.queries += 1;
        let option_names = query.options.iter().map(|(name, _)| name);
        self.require_distinct_names(query.words.iter().chain(option_names), "given");
        let options = query.options.iter().collect();
        let Some(lowered) = self.lower_query(&query.name, &query.words, options, query) else {
            return (constant(false, span), Type::Dynamic);
        };
        self.references.note_query(&lowered, span);

        // `explain` and `draw` pass on the fields of the query that they are about.
        let mut fields: Vec<_> = self.catalogue.fields(lowered.record).copied().collect();
        if let Some(inner) = &lowered.inner {
            fields.extend(self.catalogue.fields(inner.record));
        }
        if self.is_in_letters(lowered.inner.as_deref().unwrap_or(&lowered)) {
            let numbers = fields
                .iter_mut()
                .filter(|own| matches!(own.shape, Shape::Number));
            numbers.for_each(|field| field.shape = Shape::Any);
        }
        (
            ExprKind::Query(Box::new(lowered)).spanning(span),
            Type::Record(fields.into()),
        )
    }

    fn is_in_letters(&self, query: &ir::Query) -> bool {
        let mut options = self.catalogue.options(query.record);
        options.any(|option| {
            matches!(option.takes, Takes::Names)
                && query.options.iter().any(|given| given.0 == option.name)
        })
    }

    fn lower_query(
        &mut self,
        name: &Name,
        mut words: &[Name],
        mut options: Options,
        whole: &ast::Query,
    ) -> Option<ir::Query> {
        let Some(record) = self.catalogue.query(name.text.as_str()) else {
            self.no_such_query(name);
            return None;
        };

        // A query about a query keeps its own options. The words and the other options are the inner one's.
        let mut inner = None;
        match (record.subject, words.split_first()) {
            (Subject::Query { .. }, Some((inner_name, rest))) => {
                let others = options
                    .extract_if(.., |(given, _)| !self.has_option(record, &given.text))
                    .collect();
                inner = Some(Box::new(self.lower_query(inner_name, rest, others, whole)?));
                words = &[];
            }
            (Subject::Query { is_optional: false }, None) => {
                let error = Diagnostic::new(format!("`{}` needs a query after it", record.name));
                let help = format!("for instance `{} equilibria`", record.name);
                self.report(error.at(name.span).help(help));
                return None;
            }
            _ => {}
        }

        self.require_options(record, &options, name.span);
        let words = words
            .iter()
            .filter_map(|word| self.word(record, word))
            .collect();
        let options = options
            .into_iter()
            .filter_map(|(name, value)| self.option(record, name, value))
            .collect();
        let subject = match inner {
            Some(_) => ir::Subject::Current(None),
            None => self.subject(record, whole),
        };
        Some(ir::Query {
            record,
            words,
            options,
            subject,
            inner,
        })
    }

    fn has_option(&self, record: &'static Query, name: &Symbol) -> bool {
        self.catalogue
            .options(record)
            .any(|option| name == option.name)
    }

    fn require_options(&mut self, record: &Query, given: &Options, span: Span) {
        for option in record.options {
            if option.is_required && !given.iter().any(|(name, _)| name.text == *option.name) {
                let error = Diagnostic::new(format!("`{}` needs `{}=`", record.name, option.name));
                let help = format!("`{}=` is {}", option.name, option.help);
                self.report(error.at(span).help(help));
            }
        }
    }

    fn no_such_query(&mut self, name: &Name) {
        let text = &name.text;
        if self.is_variable(text) || self.is_label(text) || self.is_builtin(text) {
            let message = format!("`{text}` is not a query, so nothing can follow it like this");
            let help = "is a comma, an operator or a pair of parentheses missing after it?";
            self.report(Diagnostic::new(message).at(name.span).help(help));
        } else {
            self.unknown(text, name.span, "query");
        }
    }

    fn subject(&mut self, record: &Query, query: &ast::Query) -> ir::Subject {
        match &query.subject {
            Some(subject) if matches!(record.subject, Subject::GameOrData | Subject::Data) => {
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

    fn word(&mut self, record: &'static Query, word: &Name) -> Option<(&'static str, Span)> {
        let text = word.text.as_str();
        let known: Vec<_> = self
            .catalogue
            .words(record)
            .map(|known| known.name)
            .collect();
        if let Some(known) = known.iter().find(|known| **known == text) {
            return Some((known, word.span));
        }
        let error = Diagnostic::new(format!("`{}` has no word `{text}`", record.name));
        let error = if self.is_variable(&word.text) {
            error.help(format!("to name the game, write `of {text}`"))
        } else if self.has_option(record, &word.text) {
            error.help(format!("it is an option: write `{text}=…`"))
        } else {
            error.suggest(text, known)
        };
        self.report(error.at(word.span));
        None
    }

    fn option(
        &mut self,
        record: &'static Query,
        name: &Name,
        value: &ast::Expr,
    ) -> Option<(&'static str, ir::Expr)> {
        let text = name.text.as_str();
        let methods = self.catalogue.methods(record);
        let (name, takes) = match self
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
            (Takes::Names, Syntax::Tuple(names) | Syntax::List(names)) => {
                let names = names.iter().map(|own| self.bare_name(own));
                ExprKind::Tuple(names.collect()).spanning(value.span)
            }
            (Takes::Name | Takes::Names, _) => self.bare_name(value),
        };
        Some((name, value))
    }

    /// A name, which no variable can hide; or else an expression that gives a label.
    fn bare_name(&mut self, value: &ast::Expr) -> ir::Expr {
        match &value.kind {
            Syntax::Name(bare) => constant(bare, value.span),
            _ => self.expect(value, &Type::Label(None)),
        }
    }

    /// One of `words`, which no variable can hide; or else any expression.
    pub(super) fn option_word(&mut self, value: &ast::Expr, words: &[&str]) -> ir::Expr {
        match &value.kind {
            Syntax::Name(name) if words.contains(&name.as_str()) => constant(name, value.span),
            Syntax::Name(name) if !self.is_variable(name) && !self.is_label(name) => {
                self.has_unknown_names = true;
                let error = Diagnostic::new(format!("`{name}` is not known here"));
                self.fail(value.span, error.suggest(name.as_str(), words)).0
            }
            _ => self.expression(value).0,
        }
    }
}
