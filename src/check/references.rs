//! Notes what a definition's text refers to, for its [`ir::Origin`].

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::name::label;
use super::{Checker, Typed};
use crate::runtime::catalogue::Builtin;
use crate::runtime::ir::{self, ExprKind, Mention, Referent, Subject};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_game::Symbol;

#[derive(Default)]
pub(super) struct References {
    /// In the order in which they were checked, so those of the text that has just been checked come last.
    mentions: Vec<Mention>,
    pub declared: IndexSet<Symbol, FxBuildHasher>,
}

impl References {
    pub fn mention(&mut self, span: Span, referent: Referent) {
        self.mentions.push(Mention { span, referent });
    }

    pub fn note_query(&mut self, query: &ir::Query, span: Span) {
        let candidates = match (&query.inner, &query.subject) {
            (Some(inner), _) => return self.note_query(inner, span),
            (None, Subject::Current(candidates)) => candidates.clone(),
            (None, Subject::Given(_)) => None,
        };
        self.mention(span, Referent::Query(candidates));
    }

    pub fn note_call(
        &mut self,
        builtin: &'static Builtin,
        arguments: &[Option<ir::Expr>],
        span: Span,
    ) {
        if builtin.reads_file() {
            self.mention(span, Referent::File(builtin, constants(arguments)));
        }
    }

    /// Where the mentions of the text that has just been checked begin.
    fn first_within(&self, span: Span) -> usize {
        self.mentions
            .iter()
            .rposition(|mention| !span.contains(mention.span))
            .map_or(0, |outside| outside + 1)
    }
}

fn constants(arguments: &[Option<ir::Expr>]) -> Option<Vec<Option<Value>>> {
    let mut values = Vec::new();
    for argument in arguments {
        values.push(match argument.as_ref().map(|argument| &argument.kind) {
            Some(ExprKind::Constant(value)) => Some(value.clone()),
            Some(_) => return None,
            None => None,
        });
    }
    Some(values)
}

impl Checker<'_> {
    /// That of the text at `span`, which has just been checked.
    pub(super) fn origin(&self, span: Span) -> ir::Origin {
        let references = &self.references;
        ir::Origin {
            source: self
                .loader
                .sources
                .get(span.source)
                .expect("a text is held while it is checked"),
            span,
            mentions: references.mentions[references.first_within(span)..].to_vec(),
            declared: Vec::new(),
            defaults: Vec::new(),
            cycles: self.scope.cycles.clone(),
        }
    }

    /// The same for a whole definition, with the labels that it declares.
    pub(super) fn whole_origin(&self, span: Span) -> ir::Origin {
        ir::Origin {
            declared: self.references.declared.iter().cloned().collect(),
            ..self.origin(span)
        }
    }

    pub(super) fn known_label(&mut self, name: &Symbol, span: Span) -> Typed {
        self.references.mention(span, Referent::Label(name.clone()));
        label(name, span)
    }

    /// Notes that the setting of this name, which has just been checked, stands in for the value at `replaced`.
    pub(super) fn note_setting(&mut self, name: &Symbol, replaced: Span) {
        let Some(setting) = self
            .loader
            .settings
            .iter()
            .rfind(|setting| setting.name == *name)
        else {
            return;
        };
        let origin = self.origin(setting.value.span);
        self.references
            .mentions
            .truncate(self.references.first_within(origin.span));
        self.references
            .mention(replaced, Referent::Setting(Box::new(origin)));
    }
}
