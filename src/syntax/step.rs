//! The steps of a game's rules.

use super::ast::{Block, Branch, Edge, Expr, Head, Menu, Move, Step, StepKind};
use super::expression::{arguments, expression, expressions, index, named, names, number, pattern};
use super::node::{Children, Node, unquoted};
use super::statement::{binding, indexes};
use super::table::table;
use super::{MAX_OPERATORS, Rule};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::source::Span;
use selten_game::Label;

/// A block, or one step that stands for a block.
pub fn block(mut node: Node) -> SourceResult<Block> {
    // A chain of `else if` nests without brackets.
    node.origin.operators += 1;
    if node.origin.operators > MAX_OPERATORS {
        return Err(Diagnostic::limit(format!(
            "steps nest more than {MAX_OPERATORS} deep, which is the limit"
        ))
        .at(node.span()));
    }
    if node.rule() == Rule::block {
        node.children().map(step).collect()
    } else {
        Ok(vec![step(node)?])
    }
}

fn step(node: Node) -> SourceResult<Step> {
    let rule = node.rule();
    let span = node.span();
    let mut parts = node.children();
    let kind = match rule {
        Rule::players => StepKind::Players(parts.map(player).collect::<SourceResult<_>>()?),
        Rule::zero_sum => StepKind::ZeroSum,
        Rule::stop => StepKind::End,
        Rule::carry_on => StepKind::Continue,
        Rule::choice | Rule::chance => StepKind::Move(Box::new(any_move(parts, span)?)),
        Rule::simultaneously => StepKind::Simultaneously(block(parts.required())?),
        Rule::payment => payment(parts)?,
        Rule::payment_table => StepKind::PayTable {
            is_cost: parts.optional(Rule::costs_word).is_some(),
            movers: movers(&mut parts)?,
            table: table(parts.required())?,
        },
        Rule::reveal => StepKind::Reveal {
            value: expression(parts.required())?,
            audience: expressions(parts)?,
        },
        Rule::binding => StepKind::Let(binding(parts)?),
        Rule::fork => StepKind::If {
            test: expression(parts.required())?,
            yes: block(parts.required())?,
            no: parts.next().map_or(Ok(vec![]), block)?,
        },
        Rule::each => StepKind::For {
            pattern: pattern(parts.required()),
            items: expression(parts.required())?,
            body: block(parts.required())?,
        },
        Rule::stage => StepKind::Stage {
            name: parts.required().name(),
            parameters: parts.optional(Rule::names).map_or(vec![], names),
            body: block(parts.required())?,
        },
        Rule::play => StepKind::Play {
            name: parts.required().name(),
            arguments: parts.next().map_or(Ok(vec![]), arguments)?,
        },
        Rule::types => StepKind::Types {
            owners: movers(&mut parts)?,
            distribution: expression(parts.required())?,
        },
        Rule::prior => StepKind::Prior {
            owners: movers(&mut parts)?,
            table: table(parts.required())?,
        },
        _ => declaration(rule, parts)?,
    };
    Ok(Step { kind, span })
}

/// A step of a game with states, of a congestion game or of an auction.
fn declaration(rule: Rule, mut parts: Children) -> SourceResult<StepKind> {
    let mut next = || expression(parts.required());
    Ok(match rule {
        Rule::discount => StepKind::Discount(expressions(parts)?),
        Rule::horizon => StepKind::Horizon(next()?),
        Rule::start => StepKind::Start(next()?),
        Rule::state => StepKind::State {
            name: parts.required().name(),
            indexes: indexes(&mut parts)?,
            body: block(parts.required())?,
        },
        Rule::transition => StepKind::Transition(next()?),
        Rule::transition_table => StepKind::Transitions(table(parts.required())?),
        Rule::auction => StepKind::Auction {
            format: next()?,
            options: parts.map(named).collect::<SourceResult<_>>()?,
        },
        Rule::uses => StepKind::Uses {
            user: next()?,
            choices: next()?,
        },
        Rule::travels => StepKind::Travels {
            traveller: next()?,
            from: next()?,
            to: next()?,
        },
        Rule::flow => StepKind::Flow {
            amount: next()?,
            from: next()?,
            to: next()?,
        },
        Rule::resources => StepKind::Resources(parts.map(resource).collect::<SourceResult<_>>()?),
        _ => StepKind::Network(parts.map(edge).collect::<SourceResult<_>>()?),
    })
}

fn payment(mut parts: Children) -> SourceResult<StepKind> {
    let is_cost = parts.optional(Rule::cost_word).is_some();
    let payee = match parts.optional(Rule::payee) {
        Some(payee) => Some(expression(payee.children().required())?),
        None => None,
    };
    Ok(StepKind::Pay {
        is_cost,
        payee,
        amounts: expressions(parts)?,
    })
}

fn movers(parts: &mut Children) -> SourceResult<Vec<Expr>> {
    expressions(std::iter::from_fn(|| parts.optional(Rule::mover)))
}

fn player(node: Node) -> SourceResult<(super::ast::Name, Option<Expr>)> {
    let mut parts = node.children();
    Ok((
        parts.required().name(),
        parts.next().map(expression).transpose()?,
    ))
}

fn any_move(mut parts: Children, mut span: Span) -> SourceResult<Move> {
    let mover = parts.optional(Rule::mover).map(expression).transpose()?;
    let mut menu = Menu::Branches(vec![]);
    let mut audience = None;
    let mut infoset = None;
    while let Some(part) = parts.next() {
        match part.rule() {
            Rule::seen if audience.is_none() => audience = Some(expressions(part.children())?),
            Rule::at if infoset.is_none() => {
                infoset = Some(expression(part.children().required())?)
            }
            Rule::seen | Rule::at => bail!(part.span() => "this move already says so"),
            Rule::variable => {
                let mut names = part.children();
                let variable = names.required().name();
                let indexes = names.map(index).collect::<SourceResult<_>>()?;
                menu = Menu::Kept {
                    variable,
                    indexes,
                    options: expression(parts.required())?,
                };
            }
            _ => {
                span.end = part.span().start + 1;
                menu = Menu::Branches(part.children().map(branch).collect::<SourceResult<_>>()?);
            }
        }
    }
    Ok(Move {
        mover,
        menu,
        audience,
        infoset,
        span,
    })
}

fn branch(node: Node) -> SourceResult<Branch> {
    let mut parts = node.children();
    Ok(Branch {
        head: head(parts.required())?,
        probability: parts
            .optional(Rule::expression)
            .map(expression)
            .transpose()?,
        body: block(parts.required())?,
    })
}

fn resource(node: Node) -> SourceResult<(Head, Expr)> {
    let mut parts = node.children();
    Ok((head(parts.required())?, expression(parts.required())?))
}

fn edge(node: Node) -> SourceResult<Edge> {
    let mut parts = node.children();
    let first = head(parts.required())?;
    let second = head(parts.required())?;
    let (name, from, to) = match parts.optional(Rule::head) {
        Some(third) => (Some(first), second, head(third)?),
        None => (None, first, second),
    };
    Ok(Edge {
        name,
        from,
        to,
        cost: expression(parts.required())?,
    })
}

/// The head of a branch, a row or a column. Whatever is not a number or a truth value is a label.
pub fn head(node: Node) -> SourceResult<Head> {
    let text = node.text();
    let span = node.span();
    // Markdown tables often have their headings in bold.
    let text = text
        .strip_prefix("**")
        .and_then(|rest| rest.strip_suffix("**"))
        .unwrap_or(text);
    let label = match text.parse() {
        _ if text == "true" || text == "false" => Label::Truth(text == "true"),
        Err(selten_math::ParseNumberError::Malformed) => Label::Text(unquoted(text)),
        Err(_) => Label::Number(number(text, span)?),
        Ok(number) => Label::Number(number),
    };
    Ok(Head { label, span })
}
