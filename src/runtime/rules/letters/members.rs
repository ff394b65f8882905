//! Expressions about a family whose size is a letter. Its members are a few groups, within which all act alike, and a sum
//! over the members is one over the groups, each times its size. The first group is the one member who is being paid.
//!
//! Whatever could tell two members of a group apart is refused, so the result holds for every size.

use rustc_hash::FxHashMap;

use super::ends;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::catalogue::{Arguments, Builtin};
use crate::runtime::eval::expression::{Frame, holds};
use crate::runtime::eval::{Context, arithmetic};
use crate::runtime::ir::{Clause, Comparison, Comprehension, Expr, ExprKind, Pattern, Slot};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_math::Rational;

/// A list with an item for each member of some groups. An item without a value is the member.
pub(super) type ByGroup = Vec<(usize, Option<Value>)>;

#[derive(Clone)]
pub(super) struct Members<'a> {
    pub cx: &'a Context,
    pub slots: Vec<Value>,
    /// The slot of the family's name, and the first and last of its indexes.
    pub family: (Slot, [Value; 2]),
    /// By group.
    pub sizes: Vec<Value>,
    /// The slot of the family's moves.
    pub moves: Option<Slot>,
    /// The variables that hold a list by group, and those that stand for a member of a group.
    pub lists: FxHashMap<Slot, ByGroup>,
    pub indexes: FxHashMap<Slot, usize>,
}

pub(super) fn not_for_any_size(span: Span) -> Diagnostic {
    Diagnostic::new("this cannot be worked out when the number of players is a letter")
        .at(span)
        .help("the players must be one family that moves once, and the others must enter through `sum`, `mean` or `count`")
}

impl Members<'_> {
    pub fn frame(&mut self) -> Frame<'_> {
        Frame::new(self.cx, &mut self.slots)
    }

    /// Whether it reads the family, a member, or a list by group.
    fn concerns(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(slot) => {
                *slot == self.family.0
                    || self.lists.contains_key(slot)
                    || self.indexes.contains_key(slot)
            }
            _ => expr.parts().into_iter().any(|part| self.concerns(part)),
        }
    }

    /// The group of the member that this names, as an index or as a player.
    pub fn member(&self, expr: &Expr) -> Option<usize> {
        match &expr.kind {
            ExprKind::Local(slot) => self.indexes.get(slot).copied(),
            ExprKind::Index(family, index) if is_local(family, Some(self.family.0)) => {
                self.member(index)
            }
            _ => None,
        }
    }

    pub fn test(&mut self, expr: &Expr) -> SourceResult<bool> {
        self.eval(expr)?.truth().at(expr.span)
    }

    pub fn eval(&mut self, expr: &Expr) -> SourceResult<Value> {
        crate::stack::with_room(|| self.compute(expr)).at(expr.span)
    }

    fn compute(&mut self, expr: &Expr) -> SourceResult<Value> {
        match &expr.kind {
            ExprKind::Arithmetic(operator, left, right) => {
                arithmetic::apply(*operator, &self.eval(left)?, &self.eval(right)?)
            }
            ExprKind::Negate(operand) => arithmetic::negate(&self.eval(operand)?),
            ExprKind::Not(operand) => Ok((!self.test(operand)?).into()),
            ExprKind::And(left, right) => Ok((self.test(left)? && self.test(right)?).into()),
            ExprKind::Or(left, right) => Ok((self.test(left)? || self.test(right)?).into()),
            ExprKind::If(parts) => {
                let branch = if self.test(&parts[0])? { 1 } else { 2 };
                self.eval(&parts[branch])
            }
            ExprKind::Compare(first, chain) => self.compare(first, chain).map(Value::from),
            ExprKind::Index(list, index) if is_local(list, self.moves) => {
                let group = self.member(index);
                let moves = self.list(list)?.unwrap_or_default();
                let own = moves.into_iter().find(|item| Some(item.0) == group);
                own.and_then(|item| item.1)
                    .ok_or_else(|| not_for_any_size(expr.span))
            }
            ExprKind::Index(base, index) => {
                crate::runtime::eval::access::index(&self.eval(base)?, &self.eval(index)?)
            }
            ExprKind::Call(call) if call.arguments.iter().all(|own| own.0.is_none()) => {
                let callee = self.eval(&call.callee)?;
                let arguments = call.arguments.iter().map(|own| self.eval(&own.1));
                let arguments = arguments.collect::<SourceResult<Vec<_>>>()?;
                self.cx.call(&callee, &arguments)
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin, arguments, expr.span),
            ExprKind::Quantified {
                comprehension,
                stop_at,
            } if let Some(list) = self.comprehension(comprehension)? => {
                let items = self.present(list, expr.span)?;
                Ok((items.contains(&(*stop_at).into()) == *stop_at).into())
            }
            _ if self.concerns(expr) => Err(not_for_any_size(expr.span)),
            _ => self.frame().eval(expr),
        }
    }

    fn compare(&mut self, first: &Expr, chain: &[(Comparison, Expr)]) -> SourceResult<bool> {
        // Two who stand for members of one large group may or may not be the same.
        if let [(comparison @ (Comparison::Equal | Comparison::Unequal), second)] = chain
            && let Some((a, b)) = self.member(first).zip(self.member(second))
            && (a != b || a == 0)
        {
            return Ok((a == b) == (*comparison == Comparison::Equal));
        }
        let mut left = self.eval(first)?;
        for (comparison, right) in chain {
            let right = self.eval(right)?;
            if !holds(self.cx, *comparison, &left, &right)? {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    /// Nothing unless it runs over the members.
    pub fn list(&mut self, expr: &Expr) -> SourceResult<Option<ByGroup>> {
        let everyone = Some((0..self.sizes.len()).map(|group| (group, None)).collect());
        Ok(match &expr.kind {
            ExprKind::Local(slot) if *slot == self.family.0 => everyone,
            ExprKind::Local(slot) => self.lists.get(slot).cloned(),
            ExprKind::Range { .. } if !self.concerns(expr) => {
                let ends = ends(&mut self.frame(), expr)?;
                everyone.filter(|_| ends.as_ref() == Some(&self.family.1))
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension)?,
            _ => None,
        })
    }

    fn comprehension(&mut self, comprehension: &Comprehension) -> SourceResult<Option<ByGroup>> {
        let Comprehension {
            key: None,
            item,
            clauses,
            ..
        } = comprehension
        else {
            return Ok(None);
        };
        let [Clause::For(Pattern::Slot(slot), source), filters @ ..] = &clauses[..] else {
            return Ok(None);
        };
        let Some(source) = self.list(source)? else {
            return Ok(None);
        };
        let mut list = Vec::new();
        'groups: for (group, value) in source {
            self.cx.tick()?;
            match value {
                Some(value) => self.slots[*slot] = value,
                None => self.indexes.extend([(*slot, group)]),
            }
            for filter in filters {
                match filter {
                    Clause::If(test) if self.test(test)? => {}
                    Clause::If(_) => continue 'groups,
                    Clause::For(_, inner) => return Err(not_for_any_size(inner.span)),
                }
            }
            list.push((group, Some(self.eval(item)?)));
        }
        self.indexes.remove(slot);
        Ok(Some(list))
    }

    /// The items of the groups that are not empty.
    fn present(&self, list: ByGroup, span: Span) -> SourceResult<Vec<Value>> {
        let mut items = Vec::new();
        for (group, item) in list {
            if arithmetic::sign(&self.sizes[group])?.is_gt() {
                items.push(item.ok_or_else(|| not_for_any_size(span))?);
            }
        }
        Ok(items)
    }

    /// The sum over the members of a number that `term` makes of each item.
    fn total(
        &self,
        list: &ByGroup,
        term: impl Fn(Option<&Value>) -> SourceResult<Value>,
    ) -> SourceResult<Value> {
        let mut total = Value::from(Rational::ZERO);
        for (group, item) in list {
            let part = arithmetic::multiply(&self.sizes[*group], &term(item.as_ref())?)?;
            total = arithmetic::add(&total, &part)?;
        }
        Ok(total)
    }

    fn builtin(
        &mut self,
        builtin: &Builtin,
        arguments: &[Option<Expr>],
        span: Span,
    ) -> SourceResult<Value> {
        let list = match arguments {
            [Some(first), ..] => self.list(first)?,
            _ => None,
        };
        let mut values = Vec::new();
        for argument in &arguments[usize::from(list.is_some())..] {
            values.push(argument.as_ref().map(|own| self.eval(own)).transpose()?);
        }
        let run = |values: &[Option<Value>]| {
            let span = Some(span);
            (builtin.run)(self.cx, &Arguments { values, span })
        };
        let Some(list) = list else {
            return run(&values);
        };

        let itself = |item: Option<&Value>| item.cloned().ok_or_else(|| not_for_any_size(span));
        let length = self.total(&list, |_| Ok(Rational::ONE.into()))?;
        match (builtin.name, &values[..]) {
            ("len", []) => Ok(length),
            ("sum", []) => self.total(&list, itself),
            ("mean", []) => arithmetic::divide(&self.total(&list, itself)?, &length),
            ("count", [Some(wanted)]) => self.total(&list, |item| {
                Ok(usize::from(itself(item)?.equals(wanted)?).into())
            }),
            ("min" | "max" | "any" | "all", []) => {
                run(&[Some(Value::list(self.present(list, span)?))])
            }
            _ => Err(not_for_any_size(span)),
        }
    }
}

fn is_local(expr: &Expr, wanted: Option<Slot>) -> bool {
    matches!(expr.kind, ExprKind::Local(slot) if Some(slot) == wanted)
}
