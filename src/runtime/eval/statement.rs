//! Statements, and what a failed `assert` shows.

use super::Context;
use super::collection::iterable;
use super::expression::{Frame, UNSET, force, holds};
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::ir::{Expr, ExprKind, Global, Statement, Unit};
use crate::runtime::value::Value;

type Print<'a> = dyn FnMut(Value) -> SourceResult<()> + 'a;

/// Runs a top-level statement, and hands each value that it prints to `print`.
pub fn run(cx: &Context, unit: &Unit, print: &mut Print) -> SourceResult<()> {
    let cx = if unit.asks { cx.clone() } else { cx.timed() };
    Frame::new(&cx, &mut vec![UNSET; unit.slots]).statement(&unit.statement, print)?;
    if let Some(current) = &unit.current {
        current.prune();
    }
    Ok(())
}

/// The value of a top-level name.
pub fn define(cx: &Context, global: &Global) -> SourceResult<Value> {
    force(cx, global)
}

impl Frame<'_> {
    fn statement(&mut self, statement: &Statement, print: &mut Print) -> SourceResult<()> {
        match statement {
            Statement::Define(global) => force(self.cx, global).map(|_| ()),
            Statement::Let(pattern, value) => {
                self.eval(value).and_then(|value| self.bind(pattern, value))
            }
            Statement::Assert(test) => self.assertion(test, true),
            Statement::Print(value) => print(self.eval(value)?).at(value.span),
            Statement::For {
                pattern,
                items,
                body,
            } => {
                for item in iterable(self.eval(items)?).at(items.span)?.items()?.iter() {
                    self.cx.tick().at(items.span)?;
                    self.bind(pattern, item.clone())?;
                    self.block(body, print).map_err(|error| {
                        error.label(items.span, format!("the loop had reached {}", item.brief()))
                    })?;
                }
                Ok(())
            }
        }
    }

    fn block(&mut self, statements: &[Statement], print: &mut Print) -> SourceResult<()> {
        for statement in statements {
            self.statement(statement, print)?;
        }
        Ok(())
    }

    /// Fails unless the test comes out as `wanted`, with the values that decided it.
    fn assertion(&mut self, test: &Expr, wanted: bool) -> SourceResult<()> {
        let mut sides: Vec<(&Expr, Value)> = Vec::new();
        let verdict = match (&test.kind, wanted) {
            (ExprKind::And(left, right), true) | (ExprKind::Or(left, right), false) => {
                self.assertion(left, wanted)?;
                return self.assertion(right, wanted);
            }
            (ExprKind::Not(inner), _) => return self.assertion(inner, !wanted),
            (ExprKind::Compare(first, chain), _) => {
                // The sides that stay are those of the first comparison that fails, or else of the last.
                let mut verdict = true;
                sides.push((first, self.eval(first)?));
                for (comparison, right) in chain {
                    sides = vec![sides.remove(sides.len() - 1), (right, self.eval(right)?)];
                    verdict = holds(self.cx, *comparison, &sides[0].1, &sides[1].1).at(test.span)?;
                    if !verdict {
                        break;
                    }
                }
                verdict
            }
            (ExprKind::Builtin(builtin, arguments), _) if builtin.name == "near" => {
                for argument in arguments.iter().flatten() {
                    sides.push((argument, self.eval(argument)?));
                }
                let tolerance = sides.remove(2).1.real().at(test.span)?;
                sides[0].1.is_near(&sides[1].1, &tolerance).at(test.span)?
            }
            _ => self.test(test)?,
        };
        if verdict == wanted {
            return Ok(());
        }
        let error = match &sides[..] {
            [(left, a), (right, b)] => Diagnostic::new(format!(
                "assertion failed: the two sides are {} and {}",
                a.brief(),
                b.brief()
            ))
            .label(left.span, format!("this is {}", a.brief()))
            .label(right.span, format!("this is {}", b.brief())),
            _ => Diagnostic::new("assertion failed").label(test.span, format!("this is {verdict}")),
        };
        Err(error.at(test.span))
    }
}
