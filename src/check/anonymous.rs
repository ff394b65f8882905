//! Proves that no step of a game tells the members of its family apart.
//!
//! A family is interchangeable until a step reads something that belongs to its members in a way that is not recognised
//! here: as each member's own, or as that of them all in a list whose order is not seen.

use std::sync::Arc;

use super::scope::Role;
use super::{Checker, Type, Typed};
use crate::runtime::ir::{self, Comparison, ExprKind, Op, Operator};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax};
use selten_game::Symbol;

/// How the variables of comprehensions have been read. Each is known by the place where it is bound.
#[derive(Default)]
pub(super) struct Readings {
    /// Those with [`Role::RangeIndex`] that were read as numbers.
    as_number: Vec<Span>,
    /// Those that stand for a member, or for something of a member's, once for each reading.
    as_member: Vec<Span>,
}

impl Checker<'_> {
    /// Notes that the rules treat the members of a family differently, or may.
    pub(super) fn tell_members_apart(&mut self) {
        if let Some(draft) = &mut self.game {
            draft.traits.is_interchangeable = false;
        }
    }

    /// Notes a name that is read in no special place.
    pub(super) fn note_plain_reading(&mut self, name: &Symbol) {
        match self.variable(name).map(|own| (own.role, own.span)) {
            None | Some((Role::Plain, _)) => {}
            Some((Role::RangeIndex, span)) => self.note_reading(span, false),
            Some(_) => self.tell_members_apart(),
        }
    }

    /// An index may run over numbers or over members, but not over both.
    fn note_reading(&mut self, variable: Span, is_member: bool) {
        let Some(draft) = &mut self.game else {
            return;
        };
        let Readings {
            as_number,
            as_member,
        } = &mut draft.readings;
        let (own, other) = if is_member {
            (as_member, as_number)
        } else {
            (as_number, as_member)
        };
        own.push(variable);
        draft.traits.is_interchangeable &= !other.contains(&variable);
    }

    /// Notes whose type `type(…)` reads.
    pub(super) fn note_type_read(&mut self, player: &ast::Expr) {
        let is_own = matches!(&player.kind, Syntax::Index(_, index) if self.role(index) == Some(Role::EveryIndex));
        if let Some(draft) = &mut self.game {
            draft.traits.reads_others_types |= !is_own;
        }
    }

    /// An expression in a place where a family's moves, or what stands for every member, keep it interchangeable.
    pub(super) fn symmetric(&mut self, expr: &ast::Expr) -> Typed {
        let Some(name) = expr.as_name() else {
            return self.expression(expr);
        };
        match self.variable(name).map(|own| (own.role, own.span)) {
            Some((Role::RangeIndex, span)) => self.note_reading(span, true),
            Some((Role::Moves | Role::Unordered | Role::EveryIndex | Role::EveryMember, _)) => {}
            _ => return self.expression(expr),
        }
        match self.lookup(name, expr.span) {
            Some(found) => found,
            None => self.expression(expr),
        }
    }

    /// Whether it is an index that runs over every member.
    pub(super) fn is_member_index(&self, expr: &ast::Expr) -> bool {
        matches!(self.role(expr), Some(Role::EveryIndex | Role::RangeIndex))
    }

    /// Whether it is a player that runs over every member.
    pub(super) fn is_any_member(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            Syntax::Index(family, index) => {
                self.role(family) == Some(Role::Family) && self.is_member_index(index)
            }
            _ => self.role(expr) == Some(Role::EveryMember),
        }
    }

    /// `j != i`, or `f == Firm[i]`: whether two who each run over every member are the same.
    pub(super) fn same_member(
        &mut self,
        first: &ast::Expr,
        chain: &[(Comparison, ast::Expr)],
    ) -> Option<ExprKind> {
        let [(comparison @ (Comparison::Equal | Comparison::Unequal), second)] = chain else {
            return None;
        };
        let sides = [first, second];
        let [first, second] = if sides.iter().all(|side| self.is_any_member(side)) {
            sides.map(|side| self.member_or_player(side))
        } else if sides.iter().all(|side| self.is_member_index(side))
            && sides
                .map(|side| self.role(side))
                .contains(&Some(Role::EveryIndex))
        {
            sides.map(|side| self.symmetric(side).0)
        } else {
            return None;
        };
        Some(ExprKind::Compare(first.into(), vec![(*comparison, second)]))
    }

    /// Whether it may be a list with an item for each member.
    pub(super) fn may_run_over_members(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            Syntax::Comprehension { key: None, .. } => self.game.is_some(),
            _ => matches!(self.role(expr), Some(Role::Moves | Role::Unordered)),
        }
    }

    /// Such a list, in a place that does not see its order. A sum does see that of lists, which it joins.
    pub(super) fn in_any_order(&mut self, expr: &ast::Expr, is_summed: bool) -> Typed {
        if self.role(expr) == Some(Role::Moves) {
            // What the moves hold is known only when the game is played.
            if let Some(draft) = &mut self.game {
                draft.traits.sums_moves |= is_summed;
            }
            return self.symmetric(expr);
        }
        let (list, is_by_member) = self.by_member(expr);
        if is_summed && is_by_member && !holds_numbers(&list) {
            self.tell_members_apart();
        }
        list
    }

    /// The value of a `let` among the steps, and the role of its variable.
    pub(super) fn value_in_rules(&mut self, binding: &ast::Binding) -> (Typed, Role) {
        let is_plain = matches!(binding.pattern, ast::Pattern::Name(_));
        if !is_plain || binding.parameters.is_some() || !self.may_run_over_members(&binding.value) {
            return (self.bound_value(binding), Role::Plain);
        }
        match self.by_member(&binding.value) {
            (list, true) => (list, Role::Unordered),
            (list, false) => (list, Role::Plain),
        }
    }

    /// A list that may run over the members, and whether it does.
    fn by_member(&mut self, expr: &ast::Expr) -> (Typed, bool) {
        let Syntax::Comprehension { item, clauses, .. } = &expr.kind else {
            return (self.symmetric(expr), true);
        };
        let earlier = self.draft().readings.as_member.len();
        let (comprehension, found) =
            self.comprehension_by(clauses, Self::member_clause, |checker| {
                (None, checker.phrase(item))
            });

        // The variables of a comprehension inside the item say nothing of this one's order.
        let mut read = self.draft().readings.as_member[earlier..].iter();
        let is_by_member = read.any(|span| clauses.iter().any(|clause| binds(clause, *span)));
        let list = ExprKind::Comprehension(Box::new(comprehension)).spanning(expr.span);
        ((list, found), is_by_member)
    }

    /// A clause of a comprehension whose order is not seen.
    fn member_clause(&mut self, clause: &ast::Clause) -> ir::Clause {
        let ast::Clause::For(ast::Pattern::Name(name), written) = clause else {
            return self.clause(clause);
        };
        let role = match self.role(written) {
            Some(Role::Family) => Role::EveryMember,
            Some(Role::Moves | Role::Unordered) => Role::Plain,
            _ => {
                let (items, item) = self.items(written);
                let role = if self.numbers_the_family(&items) {
                    Role::RangeIndex
                } else {
                    Role::Plain
                };
                return ir::Clause::For(ir::Pattern::Slot(self.declare(name, item, role)), items);
            }
        };
        let known = written.as_name();
        let Some((items, found)) = known.and_then(|own| self.lookup(own, written.span)) else {
            return self.clause(clause);
        };
        self.note_reading(name.span, true);
        ir::Clause::For(
            ir::Pattern::Slot(self.declare(name, found.item(), role)),
            items,
        )
    }

    /// Whether this is written as the range in `players` is, with the same variables.
    fn numbers_the_family(&mut self, range: &ir::Expr) -> bool {
        // A function inside the rules has slots of its own.
        let mut variables = self.frame().variables.iter();
        if !variables.any(|own| own.role == Role::Family) {
            return false;
        }
        self.draft().steps.iter().any(|step| match &step.op {
            Op::Players(names) => {
                matches!(&names[..], [(_, Some((_, own)))] if is_same(own, range))
            }
            _ => false,
        })
    }
}

fn binds(clause: &ast::Clause, variable: Span) -> bool {
    matches!(clause, ast::Clause::For(ast::Pattern::Name(name), _) if name.span == variable)
}

/// Whether the items are sure to be numbers, or tuples of them.
fn holds_numbers((list, found): &Typed) -> bool {
    match &list.kind {
        _ if matches!(found.item(), Type::Number) => true,
        ExprKind::Comprehension(comprehension) => is_number(&comprehension.item),
        _ => false,
    }
}

fn is_number(expr: &ir::Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(value) => value.is_number(),
        ExprKind::Arithmetic(Operator::Add, a, b) => is_number(a) || is_number(b),
        ExprKind::Arithmetic(..) | ExprKind::Negate(_) => true,
        ExprKind::If(parts) => is_number(&parts[1]) && is_number(&parts[2]),
        _ => false,
    }
}

/// Whether two expressions of one frame evidently have the same value.
fn is_same(a: &ir::Expr, b: &ir::Expr) -> bool {
    let is_alike = match (&a.kind, &b.kind) {
        (ExprKind::Constant(a), ExprKind::Constant(b)) => a == b,
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Global(a), ExprKind::Global(b)) => Arc::ptr_eq(a, b),
        (ExprKind::Arithmetic(a, ..), ExprKind::Arithmetic(b, ..)) => a == b,
        (ExprKind::Range { .. }, ExprKind::Range { .. }) => true,
        _ => false,
    };
    let [a, b] = [a, b].map(ir::Expr::parts);
    is_alike && a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| is_same(a, b))
}
