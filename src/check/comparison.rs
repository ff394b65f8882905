//! Comparisons, and the slips that would make one always false.

use super::{Checker, Type, Typed};
use crate::diagnostic::{Diagnostic, listed, nearest};

use crate::runtime::ir::{self, Comparison, ExprKind};
use crate::syntax::ast;
/// One side of a comparison.
type Side<'a> = (&'a ir::Expr, &'a Type);

impl Checker<'_> {
    pub(super) fn comparison(
        &mut self,
        first: &ast::Expr,
        chain: &[(Comparison, ast::Expr)],
    ) -> ExprKind {
        let mut operands = vec![self.operand(first)];
        for (comparison, right) in chain {
            let is_membership = matches!(comparison, Comparison::In | Comparison::NotIn);

            let right = if is_membership && chain.len() == 1 {
                self.symmetric(right)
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

    fn equality(&mut self, left: &Typed, right: &Typed) {
        if !left.1.may_equal(&right.1) {
            return self.mismatch(left, right, "are never equal");
        }
        // Outside rules and functions, a script may well state a fact about two values that it has written out.
        if self.is_in_definition() || !(is_constant(&left.0) && is_constant(&right.0)) {
            self.require_possible_equality((&left.0, &left.1), (&right.0, &right.1));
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
        if let (ExprKind::Constant(list), false) =
            (&collection.0.kind, is_constant(item.0) || is_global(item.0))
        {
            let labels = list
                .items()
                .into_iter()
                .flat_map(|items| items.iter())
                .flat_map(|item| item.symbol());
            for label in labels.filter(|_| matches!(item.1, Type::Label(_))) {
                self.require_possible_equality(
                    item,
                    (collection.0, &Type::Label(Some([label.clone()].into()))),
                );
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
        let (variable, held, written, wanted) = if is_constant(left.0) && !is_constant(right.0) {
            (right.0, b, left.0, a)
        } else {
            (left.0, a, right.0, b)
        };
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
            let (player, others) = if self.are_players(held) {
                (variable, others)
            } else {
                (written, labels)
            };
            let name = self.loader.sources.excerpt(player.span);
            let error = Diagnostic::new(format!(
                "`{name}` is a player, and so is never {}",
                listed(others, "or")
            ));
            let has_types = self
                .game
                .as_ref()
                .is_some_and(|draft| !draft.types.is_empty());
            let help = match has_types {
                true => format!(
                    "their type is `type({name})`, and their move is the variable after `chooses`"
                ),
                false => "their move is the variable after `chooses`".into(),
            };
            return self.report(error.at(player.span).help(help));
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

    /// Inside a game, a strategy or a function.
    fn is_in_definition(&self) -> bool {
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

    fn order(&mut self, left: &Typed, right: &Typed) {
        let has_order = |found: &Type| {
            !matches!(
                found,
                Type::Map(..) | Type::Function(_) | Type::Game(_) | Type::Record(_)
            )
        };
        if !left.1.may_equal(&right.1) || !has_order(&left.1) || !has_order(&right.1) {
            self.mismatch(left, right, "cannot be put in order");
        }
    }

    fn mismatch(&mut self, left: &Typed, right: &Typed, complaint: &str) {
        let error = Diagnostic::new(format!(
            "{} and {} {complaint}",
            left.1.name(),
            right.1.name()
        ));
        self.report(
            error
                .at(left.0.span)
                .label(left.0.span, left.1.name())
                .label(right.0.span, right.1.name()),
        );
    }
}

fn is_global(expr: &ir::Expr) -> bool {
    matches!(expr.kind, ExprKind::Global(_))
}

fn is_constant(expr: &ir::Expr) -> bool {
    matches!(expr.kind, ExprKind::Constant(_))
}
