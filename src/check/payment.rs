//! Payments, and the tables in which payoffs, priors and transitions are written.

use super::{Checker, Type};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, ExprKind, Op};
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::{self, Cells};

impl Checker<'_> {
    fn note_units(&mut self, is_cost: bool) {
        let traits = &mut self.draft().traits;
        traits.has_costs |= is_cost;
        traits.has_payoffs |= !is_cost;
    }

    pub(super) fn payment(
        &mut self,
        is_cost: bool,
        payee: Option<&ast::Expr>,
        amounts: &[ast::Expr],
    ) -> Op {
        self.note_units(is_cost);
        if payee.is_none() {
            self.tell_members_apart();
        }

        // The `i` of `payoff Firm[i]` ends with the step.
        self.in_block(|checker| {
            let payee = payee.map(|payee| checker.who(payee));
            let amount = match amounts {
                [lone] if payee.is_none() => checker.amounts(lone),
                [lone] => checker.expect(lone, &Type::Number),
                _ => checker.numbers(amounts, amounts[0].span.to(amounts[amounts.len() - 1].span)),
            };
            Op::Pay {
                is_cost,
                payee,
                amount,
            }
        })
    }

    /// A number, or one for each player.
    fn amounts(&mut self, expr: &ast::Expr) -> ir::Expr {
        if let ast::ExprKind::Tuple(parts) = &expr.kind {
            return self.numbers(parts, expr.span);
        }
        match self.expression(expr) {
            (amounts, Type::Tuple(_) | Type::List(_)) => amounts,
            typed => self.require(typed, &Type::Number),
        }
    }

    fn numbers(&mut self, parts: &[ast::Expr], span: Span) -> ir::Expr {
        let parts = parts.iter().map(|part| self.expect(part, &Type::Number));
        ExprKind::Tuple(parts.collect()).spanning(span)
    }

    /// Emits the two moves of the table, and returns the step that pays for them.
    pub(super) fn payment_table(
        &mut self,
        is_cost: bool,
        movers: &[ast::Expr],
        table: &ast::Table,
        span: Span,
    ) -> Op {
        self.note_units(is_cost);
        self.tell_members_apart();
        self.draft().traits.hides = true;
        let movers = match movers {
            [row, column] => Some([self.player(row), self.player(column)]),
            _ => None,
        };
        self.require_even_cells(table, span);
        let table = self.table(table, Self::amounts);
        let moves = Op::TableMoves {
            movers,
            rows: Value::list(&table.rows),
            columns: Value::list(&table.columns),
        };
        let keyword = if is_cost { "costs" } else { "payoffs" };
        self.emit(moves, span.of_first(keyword));
        Op::PayTable { is_cost, table }
    }

    /// With three players or more, a pair among longer cells has most likely lost a payoff.
    fn require_even_cells(&mut self, table: &ast::Table, span: Span) {
        let widths = table.rows.iter().flat_map(|(_, cells)| widths(cells, span));
        let mut tuples = widths.filter(|(width, _)| *width > 1);
        let Some((width, first)) = tuples.next() else {
            return;
        };
        if let Some((odd, span)) = tuples.find(|(other, _)| *other != width) {
            let message = format!("this cell has {odd} payoffs, but the first has {width}");
            let error = Diagnostic::new(message).at(span);
            self.report(error.label(first, format!("{width} payoffs")));
        }
    }

    pub(super) fn table(
        &mut self,
        table: &ast::Table,
        cell: fn(&mut Self, &ast::Expr) -> ir::Expr,
    ) -> ir::Table {
        let columns = self.headings(table.columns.iter(), "a column");
        let rows = self.headings(table.rows.iter().map(|(head, _)| head), "a row");
        let mut cells = Vec::new();
        for (_, row) in &table.rows {
            cells.push(match row {
                Cells::Numbers(numbers) => Cells::Numbers(numbers.clone()),
                Cells::Expressions(row) => {
                    Cells::Expressions(row.iter().map(|expr| cell(self, expr)).collect())
                }
            });
        }
        ir::Table {
            rows,
            columns,
            cells,
        }
    }

    /// Declares the labels of a table's rows or columns, or of a move's branches.
    pub(super) fn headings<'h>(
        &mut self,
        heads: impl Iterator<Item = &'h ast::Head> + Clone,
        what: &str,
    ) -> Vec<Value> {
        self.require_distinct_heads(heads.clone(), what);
        heads.map(|head| self.declare_head(head)).collect()
    }
}

/// How many payoffs each cell of a row has, and where it is. In a row of plain numbers the first stands for all.
fn widths(row: &Cells<ast::Expr>, table: Span) -> Vec<(usize, Span)> {
    match row {
        Cells::Numbers(row) => {
            let (start, end) = row.places[0];
            vec![(
                row.cell(0).len(),
                Span {
                    start,
                    end,
                    ..table
                },
            )]
        }
        Cells::Expressions(cells) => {
            let widths = cells.iter().map(|cell| match &cell.kind {
                ast::ExprKind::Tuple(parts) => (parts.len(), cell.span),
                _ => (1, cell.span),
            });
            widths.collect()
        }
    }
}
