//! The statements of a script.

use super::Rule;
use super::ast::{Binding, Clause, Definition, Line, Statement};
use super::expression::{clauses, expression, named, names, pattern};
use super::margin::Margin;
use super::node::{Children, Node};
use super::step::block;
use crate::diagnostic::SourceResult;
use crate::source::Span;

/// The statements of one block.
pub fn statements(nodes: Children) -> impl Iterator<Item = SourceResult<Statement>> {
    let mut margin = Margin::default();
    nodes.map(move |node| margin.admit(&node).and_then(|()| statement(node)))
}

fn statement(node: Node) -> SourceResult<Statement> {
    if matches!(node.rule(), Rule::query | Rule::expression) {
        return Ok(Statement::Print(expression(node)?));
    }
    let rule = node.rule();
    let span = node.span();
    let mut parts = node.children();
    Ok(match rule {
        Rule::game => Statement::Game(definition(span, parts, |mut rest| block(rest.required()))?),
        Rule::strategy => {
            Statement::Strategy(definition(span, parts, |rest| rest.map(line).collect())?)
        }
        Rule::binding => Statement::Let(binding(parts)?),
        Rule::assertion => Statement::Assert(expression(parts.required())?),
        Rule::import => Statement::Import(parts.required().name()),
        _ => Statement::For {
            pattern: pattern(parts.required()),
            items: expression(parts.required())?,
            body: statements(parts).collect::<SourceResult<_>>()?,
        },
    })
}

pub fn binding(mut parts: Children) -> SourceResult<Binding> {
    Ok(Binding {
        pattern: pattern(parts.required()),
        parameters: parts.optional(Rule::names).map(names),
        value: expression(parts.required())?,
    })
}

/// The indexes of a family of states, if the next part is one.
pub fn indexes(parts: &mut Children) -> SourceResult<Vec<Clause>> {
    parts.optional(Rule::indexes).map_or(Ok(vec![]), clauses)
}

fn definition<Body>(
    span: Span,
    mut parts: Children,
    body: fn(Children) -> SourceResult<Body>,
) -> SourceResult<Definition<Body>> {
    let name = parts.required().name();
    let parameters = parts
        .optional(Rule::parameters)
        .into_iter()
        .flat_map(Node::children)
        .map(named);
    Ok(Definition {
        span,
        name,
        parameters: parameters.collect::<SourceResult<_>>()?,
        body: body(parts)?,
    })
}

fn line(node: Node) -> SourceResult<Line> {
    let mut parts = node.children();
    Ok(Line {
        state: parts.required().name(),
        indexes: indexes(&mut parts)?,
        action: expression(parts.required())?,
        next: expression(parts.required())?,
    })
}
