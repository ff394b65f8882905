//! Expressions and queries, with the precedence of the operators.

use std::sync::LazyLock;

use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::Rule;
use super::ast::{Argument, Clause, Comparison, Expr, ExprKind, Name, Operator, Pattern, Query};
use super::margin::Margin;
use super::node::{Children, Node};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::source::Span;
use selten_math::{ParseNumberError, Rational};

/// How many operators may enclose one another in an expression. It bounds the depth of every later pass.
pub const MAX_OPERATORS: usize = 2_000;

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(left(Rule::or))
        .op(left(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(left(Rule::comparison))
        .op(left(Rule::range) | left(Rule::step_by))
        .op(left(Rule::add) | left(Rule::subtract))
        .op(left(Rule::multiply) | left(Rule::divide) | left(Rule::remainder))
        .op(Op::prefix(Rule::negate) | Op::prefix(Rule::affirm))
        .op(Op::infix(Rule::power, Assoc::Right))
        .op(Op::postfix(Rule::call) | Op::postfix(Rule::index) | Op::postfix(Rule::field))
});

/// An expression, a mover or a query.
pub fn expression(node: Node) -> SourceResult<Expr> {
    if node.rule() == Rule::query {
        return Ok(Expr {
            span: node.span(),
            kind: ExprKind::Query(Box::new(query(node.children())?)),
        });
    }
    let span = node.span();
    let mut origin = node.origin;
    let parts = node.pair.into_inner();
    origin.operators += parts.len().div_ceil(2);
    if origin.operators > MAX_OPERATORS {
        let message = format!(
            "this expression has more than {MAX_OPERATORS} operators in a chain, which is the limit"
        );
        return Err(Diagnostic::limit(message)
            .at(span)
            .help("put the terms in a list, and use `sum` or `product`"));
    }
    PRECEDENCE
        .map_primary(|pair| primary(Node { pair, origin }))
        .map_prefix(|pair, operand| Ok(prefix(Node { pair, origin }, operand?)))
        .map_postfix(|operand, pair| postfix(operand?, Node { pair, origin }))
        .map_infix(|left, pair, right| infix(left?, Node { pair, origin }, right?))
        .parse(parts)
}

pub fn expressions<'a>(nodes: impl Iterator<Item = Node<'a>>) -> SourceResult<Vec<Expr>> {
    nodes
        .filter(|node| node.rule() != Rule::comma)
        .map(expression)
        .collect()
}

/// One expression, or the tuple of several.
pub fn tuple(mut parts: Vec<Expr>) -> Option<Expr> {
    let span = parts.first()?.span.to(parts.last()?.span);
    if parts.len() == 1 {
        parts.pop()
    } else {
        Some(Expr {
            kind: ExprKind::Tuple(parts),
            span,
        })
    }
}

pub fn number(text: &str, span: Span) -> SourceResult<Rational> {
    text.parse().map_err(|error: ParseNumberError| match error {
        ParseNumberError::TooLong => Diagnostic::limit(error.to_string()).at(span),
        _ => Diagnostic::new(error.to_string()).at(span),
    })
}

/// Appends numbers that are separated by commas, or gives up if the text is anything else.
pub fn plain_numbers(text: &str, numbers: &mut Vec<Rational>) -> Option<()> {
    for part in text.as_bytes().split(|&byte| byte == b',') {
        numbers.push(plain_number(part.trim_ascii())?);
    }
    Some(())
}

#[inline]
fn plain_number(text: &[u8]) -> Option<Rational> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    if has_leading_zero(digits) {
        return None;
    }

    // Most are whole numbers that fit a word.
    if (1..=18).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit) {
        let mut size = 0;
        for digit in digits {
            size = size * 10 + i64::from(digit - b'0');
        }
        let is_negative = digits.len() < text.len();
        return Some(Rational::from(if is_negative { -size } else { size }));
    }

    // What the grammar would refuse is left to it.
    let mut parts = text.split(|byte| b"+/".contains(byte));
    if text.ends_with(b".") || parts.any(|part| has_leading_zero(part.trim_ascii())) {
        return None;
    }
    str::from_utf8(text).ok()?.parse().ok()
}

fn has_leading_zero(number: &[u8]) -> bool {
    matches!(number, [b'0', b'0'..=b'9' | b'_', ..])
}

fn primary(node: Node) -> SourceResult<Expr> {
    let span = node.span();
    let kind = match node.rule() {
        Rule::number if has_leading_zero(node.text().as_bytes()) => {
            let error =
                Diagnostic::new(format!("the number {} starts with a zero", node.text())).at(span);
            return Err(
                error.help("a comma separates two values, so a thousand is `1000` or `1_000`, and a twentieth `0.05`")
            );
        }
        Rule::number => ExprKind::Number(number(node.text(), span)?),
        Rule::name => ExprKind::Name(node.name().text),
        Rule::text => ExprKind::Text(node.name().text),
        Rule::truth => ExprKind::Truth(node.text() == "true"),
        Rule::lambda => {
            let mut parts = node.children();
            ExprKind::Lambda(
                names(parts.required()),
                Box::new(expression(parts.required())?),
            )
        }
        Rule::conditional => {
            let mut parts = node.children();
            let mut next = || expression(parts.required());
            ExprKind::If(Box::new([next()?, next()?, next()?]))
        }
        Rule::parentheses => match node.children().collect::<Vec<_>>().as_slice() {
            [lone] => ExprKind::Parentheses(Box::new(expression(lone.clone())?)),
            parts => ExprKind::Tuple(expressions(parts.iter().cloned())?),
        },
        Rule::list => list(node.children())?,
        _ => braces(node.children())?,
    };
    Ok(Expr { kind, span })
}

fn list(mut parts: Children) -> SourceResult<ExprKind> {
    // What looks like plain numbers is one token, and is parsed again only if it is not.
    if let Some(token) = parts.optional(Rule::numbers) {
        let mut numbers = Vec::new();
        return match plain_numbers(token.text(), &mut numbers) {
            Some(()) => Ok(ExprKind::Numbers(numbers)),
            None => list(token.parse_again(Rule::only_items)?),
        };
    }
    let Some(first) = parts.next().map(expression).transpose()? else {
        return Ok(ExprKind::List(vec![]));
    };
    if let Some(node) = parts.optional(Rule::clauses) {
        return Ok(ExprKind::Comprehension {
            key: None,
            item: Box::new(first),
            clauses: clauses(node)?,
        });
    }
    let mut items = vec![first];
    for part in parts {
        items.push(expression(part)?);
    }
    Ok(ExprKind::List(items))
}

fn braces(mut parts: Children) -> SourceResult<ExprKind> {
    let mut entries: Vec<(Expr, Option<Expr>)> = Vec::new();
    let mut margin = Margin::default();
    while let Some(entry) = parts.optional(Rule::entry) {
        margin.admit(&entry)?;
        let span = entry.span();
        let mut sides = entry.children();
        let key = expression(sides.required())?;
        let value = sides.next().map(expression).transpose()?;
        if entries
            .first()
            .is_some_and(|first| first.1.is_some() != value.is_some())
        {
            let error =
                Diagnostic::new("between `{ }`, either every entry is `key: value` or none is")
                    .at(span);
            return Err(error.label(entries[0].0.span, "the first entry has the other form"));
        }
        entries.push((key, value));
    }
    // Clauses after the one entry make it a comprehension.
    if let Some(node) = parts.next() {
        let (key, item) = match entries.remove(0) {
            (key, Some(value)) => (Some(Box::new(key)), value),
            (item, None) => (None, item),
        };
        return Ok(ExprKind::Comprehension {
            key,
            item: Box::new(item),
            clauses: clauses(node)?,
        });
    }
    Ok(if entries.first().is_some_and(|first| first.1.is_none()) {
        ExprKind::Set(entries.into_iter().map(|(item, _)| item).collect())
    } else {
        ExprKind::Map(
            entries
                .into_iter()
                .filter_map(|(key, value)| Some((key, value?)))
                .collect(),
        )
    })
}

/// The clauses of a comprehension, or the indexes of a family of states.
pub fn clauses(mut node: Node) -> SourceResult<Vec<Clause>> {
    node.origin.operators += node.pair.clone().into_inner().len();
    node.children().map(clause).collect()
}

fn clause(node: Node) -> SourceResult<Clause> {
    let rule = node.rule();
    let mut parts = node.children();
    Ok(match rule {
        Rule::filter => Clause::If(expression(parts.required())?),
        _ => Clause::For(pattern(parts.required()), expression(parts.required())?),
    })
}

pub fn pattern(node: Node) -> Pattern {
    if node.rule() == Rule::name {
        return Pattern::Name(node.name());
    }
    let span = node.span();
    let mut parts: Vec<Pattern> = node.children().map(pattern).collect();
    if parts.len() == 1 {
        parts.remove(0)
    } else {
        Pattern::Tuple(parts, span)
    }
}

/// A name, or names in parentheses.
pub fn names(node: Node) -> Vec<Name> {
    if node.rule() == Rule::name {
        vec![node.name()]
    } else {
        node.children().map(|part| part.name()).collect()
    }
}

pub fn arguments(call: Node) -> SourceResult<Vec<Argument>> {
    call.children().map(argument).collect()
}

fn argument(node: Node) -> SourceResult<Argument> {
    let mut parts = node.children();
    Ok(Argument {
        name: parts.optional(Rule::name).map(|name| name.name()),
        value: expression(parts.required())?,
    })
}

/// `name = value`, as an option or a parameter.
pub fn named(node: Node) -> SourceResult<(Name, Expr)> {
    let mut parts = node.children();
    Ok((parts.required().name(), expression(parts.required())?))
}

pub fn index(node: Node) -> SourceResult<Expr> {
    Ok(tuple(expressions(node.children())?).expect("an index has a part"))
}

fn query(mut parts: Children) -> SourceResult<Query> {
    let mut query = Query {
        name: parts.required().name(),
        words: vec![],
        subject: None,
        options: vec![],
    };
    for part in parts {
        match part.rule() {
            Rule::name => query.words.push(part.name()),
            Rule::option => query.options.push(named(part)?),
            _ if query.subject.is_some() => {
                bail!(part.span() => "a query is about one game, and this is a second `of`")
            }
            _ => query.subject = Some(expression(part.children().required())?),
        }
    }
    Ok(query)
}

fn prefix(operator: Node, operand: Expr) -> Expr {
    let span = operator.span().to(operand.span);
    let kind = match operator.rule() {
        Rule::not => ExprKind::Not(Box::new(operand)),
        Rule::negate => ExprKind::Negate(Box::new(operand)),
        _ => ExprKind::Parentheses(Box::new(operand)),
    };
    Expr { kind, span }
}

fn postfix(operand: Expr, operator: Node) -> SourceResult<Expr> {
    let span = operand.span.to(operator.span());
    let operand = Box::new(operand);
    let kind = match operator.rule() {
        Rule::call => ExprKind::Call(operand, arguments(operator)?),
        Rule::index => ExprKind::Index(operand, Box::new(index(operator)?)),
        _ => ExprKind::Field(operand, operator.children().required().name()),
    };
    Ok(Expr { kind, span })
}

fn infix(mut left: Expr, operator: Node, right: Expr) -> SourceResult<Expr> {
    let span = left.span.to(right.span);
    // A comparison joins the chain to its left, and `step` the range.
    match (operator.rule(), &mut left.kind) {
        (Rule::comparison, ExprKind::Compare(_, chain)) => {
            chain.push((comparison(operator.text()), right))
        }
        (
            Rule::step_by,
            ExprKind::Range {
                step: step @ None, ..
            },
        ) => *step = Some(Box::new(right)),
        (Rule::step_by, _) => {
            bail!(operator.span() => "`step` follows a range, as in `0..1 step 1/4`")
        }
        _ => {
            return Ok(Expr {
                kind: binary(Box::new(left), &operator, Box::new(right)),
                span,
            });
        }
    }
    Ok(Expr { span, ..left })
}

fn binary(left: Box<Expr>, operator: &Node, right: Box<Expr>) -> ExprKind {
    let operator = match operator.rule() {
        Rule::and => return ExprKind::And(left, right),
        Rule::or => return ExprKind::Or(left, right),
        Rule::range => {
            return ExprKind::Range {
                first: left,
                last: right,
                step: None,
            };
        }
        Rule::comparison => {
            return ExprKind::Compare(left, vec![(comparison(operator.text()), *right)]);
        }
        Rule::add => Operator::Add,
        Rule::subtract => Operator::Subtract,
        Rule::multiply => Operator::Multiply,
        Rule::divide => Operator::Divide,
        Rule::remainder => Operator::Remainder,
        _ => Operator::Power,
    };
    ExprKind::Arithmetic(operator, left, right)
}

fn comparison(text: &str) -> Comparison {
    match text {
        "==" => Comparison::Equal,
        "!=" | "≠" => Comparison::Unequal,
        "<" => Comparison::Less,
        "<=" | "≤" => Comparison::AtMost,
        ">" => Comparison::Greater,
        ">=" | "≥" => Comparison::AtLeast,
        "in" => Comparison::In,
        _ => Comparison::NotIn,
    }
}
