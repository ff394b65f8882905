//! Comparisons, and the slips that would make one always false.

use super::{Checker, Type, Typed};
use crate::diagnostic::{Diagnostic, listed, nearest};
use crate::runtime::ir::{self, Comparison, ExprKind};
use crate::runtime::value::Value;
use crate::syntax::ast;
use selten_game::Symbol;

/// One side of a comparison.
type Side<'a> = (&'a ir::Expr, &'a Type);

impl Checker<'_> {
    pub(super) fn comparison(
        &mut self,
        first: &ast::Expr,
        chain: &[(Comparison, ast::Expr)],
    ) -> ExprKind {
        if let Some(test) = self.same_member(first, chain) {
            return test;
        }
        let mut operands = vec![self.operand(first)];
        for (comparison, right) in chain {
            let is_membership = matches!(comparison, Comparison::In | Comparison::NotIn);

            // Whether a value is among a family's moves tells no member from another.
            let right = if is_membership && chain.len() == 1 && self.may_run_over_members(right) {
                self.in_any_order(right, false)
            } else {
                self.operand(right)
            };
            let left = &operands[operands.len() - 1];
            match comparison {
                Comparison::Equal | Comparison::Unequal => self.equality(left, &right),
                _ if is_membership => self.membership(left, &right),
                _ => self.order(left, &right),
            }
            operands.push(right);
        }
        let first = operands.remove(0).0;
        ExprKind::Compare(
            Box::new(first),
            chain
                .iter()
                .zip(operands)
                .map(|(link, (right, _))| (link.0, right))
                .collect(),
        )
    }

    fn equality(&mut self, (left, a): &Typed, (right, b): &Typed) {
        if !a.may_equal(b) {
            return self.mismatch((left, a), (right, b), "are never equal");
        }
        // Outside rules and functions, a script may well state a fact about two values that it has written out.
        if self.is_in_definition() || !(is_constant(left) && is_constant(right)) {
            self.require_possible_equality((left, a), (right, b));
        }
    }

    fn membership(&mut self, item: &Typed, collection: &Typed) {
        if !matches!(
            collection.1,
            Type::List(_) | Type::Tuple(_) | Type::Map(..) | Type::Record(_) | Type::Dynamic
        ) {
            let message = format!(
                "`in` needs a list, a map or a set of equilibria, but this is {}",
                collection.1.name()
            );
            return self.report(Diagnostic::new(message).at(collection.0.span));
        }
        self.require_possible_member((&item.0, &item.1), (&collection.0, &collection.1));
    }

    pub(super) fn require_possible_member(&mut self, item: Side, collection: Side) {
        // In a list that is written out, each label is one that the variable is expected to hold.
        if let ExprKind::Constant(Value::List(list) | Value::Tuple(list)) = &collection.0.kind
            && let Type::Label(_) = item.1
            && !is_constant(item.0)
            && !is_global(item.0)
        {
            for member in list.iter() {
                if let Value::Text(label) = member {
                    self.require_possible_equality(item, (collection.0, &Type::label(label)));
                }
            }
        }

        // A list of players may be a setting, which happens to leave this one out.
        let members = collection.1.item();
        let is_setting =
            is_constant(item.0) && self.are_players(item.1) && self.are_players(&members);
        if self.is_in_definition() && !is_setting {
            self.require_possible_equality(item, (collection.0, &members));
        }
    }

    fn require_possible_equality(&mut self, left: Side, right: Side) {
        let Some((a, b)) = left.1.never_equal(right.1) else {
            return;
        };
        // The side that is written out is the one to blame.
        let mut sides = [(left.0, a), (right.0, b)];
        if is_constant(left.0) && !is_constant(right.0) {
            sides.reverse();
        }
        let [(variable, held), (written, wanted)] = sides;
        let name = self.loader.sources.excerpt(variable.span);
        let (Type::Label(Some(labels)), Type::Label(Some(others))) = (held, wanted) else {
            let error = Diagnostic::new(format!(
                "{} and {} are never equal",
                held.name(),
                wanted.name()
            ));
            return self.report(
                error
                    .at(written.span)
                    .label(variable.span, held.name())
                    .label(written.span, wanted.name()),
            );
        };

        // A player is most often taken for their type or their move.
        if self.are_players(held) != self.are_players(wanted) {
            let error = if self.are_players(held) {
                self.never_a_player(variable, others)
            } else {
                self.never_a_player(written, labels)
            };
            return self.report(error);
        }

        let error = Diagnostic::new(format!("`{name}` never holds {}", listed(others, "or")))
            .at(written.span);
        let error = error.label(
            variable.span,
            format!("this holds {}", listed(labels, "or")),
        );
        let texts: Vec<String> = labels.iter().map(ToString::to_string).collect();
        self.report(match nearest(others[0].as_str(), &texts) {
            Some(close) => error.help(format!("did you mean `{close}`?")),
            None => error,
        });
    }

    fn never_a_player(&self, player: &ir::Expr, labels: &[Symbol]) -> Diagnostic {
        let name = self.loader.sources.excerpt(player.span);
        let message = format!(
            "`{name}` is a player, and so is never {}",
            listed(labels, "or")
        );
        let has_types = self
            .game
            .as_ref()
            .is_some_and(|draft| !draft.types.is_empty());
        let help = if has_types {
            format!("their type is `type({name})`, and their move is the variable after `chooses`")
        } else {
            "their move is the variable after `chooses`".into()
        };
        Diagnostic::new(message).at(player.span).help(help)
    }

    /// Inside a game, a strategy or a function.
    pub(super) fn is_in_definition(&self) -> bool {
        self.frames.len() > 1
    }

    fn are_players(&self, found: &Type) -> bool {
        let (Type::Label(Some(labels)), Some(draft)) = (found, &self.game) else {
            return false;
        };
        draft
            .players
            .as_ref()
            .is_some_and(|players| labels.iter().all(|label| players.contains(label)))
    }

    fn order(&mut self, (left, a): &Typed, (right, b): &Typed) {
        if !a.may_equal(b) || !has_order(a) || !has_order(b) {
            self.mismatch((left, a), (right, b), "cannot be put in order");
        }
    }

    fn mismatch(&mut self, (left, a): Side, (right, b): Side, complaint: &str) {
        let error = Diagnostic::new(format!("{} and {} {complaint}", a.name(), b.name()));
        self.report(
            error
                .at(left.span)
                .label(left.span, a.name())
                .label(right.span, b.name()),
        );
    }
}

fn has_order(found: &Type) -> bool {
    !matches!(
        found,
        Type::Map(..) | Type::Function(_) | Type::Game(_) | Type::Record(_)
    )
}

fn is_global(expr: &ir::Expr) -> bool {
    matches!(expr.kind, ExprKind::Global(_))
}

fn is_constant(expr: &ir::Expr) -> bool {
    matches!(expr.kind, ExprKind::Constant(_))
}
