//! A game's rules: its players, its payments and its control flow, lowered to a flat list of steps.

use super::scope::Role;
use super::stage::Stages;
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, ExprKind, Op, Slot};
use crate::source::Span;
use crate::syntax::ast::{self, Cells, Name, StepKind};
use selten_game::{Label, Symbol};

/// The game that is being checked.
#[derive(Default)]
pub(super) struct Draft {
    pub steps: Vec<ir::Step>,
    pub stages: Stages,
    pub traits: ir::Traits,
    pub variables: Vec<(Symbol, Slot)>,
    /// The names in `players`, once that step has been met.
    pub players: Option<Vec<Symbol>>,
    /// What has been drawn as the type of each player or family.
    pub types: Vec<(Option<Symbol>, Type)>,
    pub is_in_state: bool,
    /// How many blocks lie around the step.
    pub depth: usize,
}

impl Checker<'_> {
    pub(super) fn game(&mut self, game: &ast::Definition<ast::Block>) -> Typed {
        let span = game.name.span;
        let (definition, parameters) = self.definition(game, |checker| {
            checker.game = Some(Draft {
                traits: ir::Traits {
                    is_interchangeable: true,
                    ..Default::default()
                },
                ..Default::default()
            });
            let types = checker.declare(
                Name {
                    text: Symbol::new("type"),
                    span,
                },
                Type::Dynamic,
                Role::Types,
            );
            checker.require_players(game);
            checker.block(&game.body);
            checker.emit(Op::Return, span);
            let mut stages = checker.finish_stages();
            let Draft {
                steps,
                variables,
                traits,
                ..
            } = checker.game.take().unwrap_or_default();
            let frame = checker.frame();
            super::order::mark_unordered(&mut stages, &steps, &frame.reads, frame.slots);
            ir::Rules {
                steps,
                stages,
                variables,
                types,
                traits,
            }
        });
        (
            ir::Expr {
                kind: ExprKind::Game(definition),
                span,
            },
            Type::Game(Some(parameters)),
        )
    }

    fn require_players(&mut self, game: &ast::Definition<ast::Block>) {
        let first = game
            .body
            .iter()
            .find(|step| !matches!(step.kind, StepKind::Let(_)));
        let has = |test: fn(&StepKind) -> bool| game.body.iter().any(|step| test(&step.kind));
        let is_flow = has(|kind| matches!(kind, StepKind::Network(_) | StepKind::Flow { .. }))
            && !has(|kind| matches!(kind, StepKind::Players(_)));
        if !is_flow && !first.is_some_and(|step| matches!(step.kind, StepKind::Players(_))) {
            let error = Diagnostic::new("a game starts by naming its players")
                .help("write `players Ann, Bob` first");
            self.report(error.at(first.map_or(game.name.span, |step| step.span)));
        }
    }

    pub(super) fn draft(&mut self) -> &mut Draft {
        self.game.as_mut().expect("steps are checked inside a game")
    }

    /// Notes that the rules treat the members of a family differently, or may.
    pub(super) fn tell_members_apart(&mut self) {
        if let Some(draft) = &mut self.game {
            draft.traits.is_interchangeable = false;
        }
    }

    /// An expression in a place where a family's moves, or the index of its every member, keep it interchangeable.
    pub(super) fn symmetric(&mut self, expr: &ast::Expr) -> Typed {
        let found = match (&expr.kind, self.role(expr)) {
            (ast::ExprKind::Name(name), Some(Role::Moves | Role::EveryIndex)) => {
                self.lookup(name.clone(), expr.span)
            }
            _ => None,
        };
        found.unwrap_or_else(|| self.expression(expr))
    }

    /// Adds a step, and returns its position.
    pub(super) fn emit(&mut self, op: Op, span: Span) -> usize {
        self.draft().steps.push(ir::Step { op, span });
        self.here() - 1
    }

    /// The position of the next step.
    pub(super) fn here(&mut self) -> usize {
        self.draft().steps.len()
    }

    /// Makes the jump at `position` lead to the next step.
    pub(super) fn land(&mut self, position: usize) {
        let here = self.here();
        if let Op::Jump(target) | Op::JumpUnless(_, target) | Op::Next { exit: target, .. } =
            &mut self.draft().steps[position].op
        {
            *target = here;
        }
    }

    pub(super) fn block(&mut self, steps: &[ast::Step]) {
        let outer = self.announce_stages(steps);
        self.draft().depth += 1;
        self.in_block(|checker| steps.iter().for_each(|step| checker.step(step)));
        self.draft().depth -= 1;
        self.draft().stages.visible.truncate(outer);
    }

    /// Declares a variable that is also a field of a play.
    pub(super) fn declare_variable(&mut self, name: Name, found: Type, role: Role) -> Slot {
        let slot = self.declare(name.clone(), found, role);
        self.draft().variables.push((name.text, slot));
        slot
    }

    fn step(&mut self, step: &ast::Step) {
        let span = step.span;
        let op = match &step.kind {
            StepKind::Players(players) => self.players(players, span),
            StepKind::ZeroSum => {
                self.tell_members_apart();
                Op::ZeroSum
            }
            StepKind::Let(binding) => {
                let (value, found) = self.bound_value(binding);
                let outer = self.frame().variables.len();
                let pattern = self.bind_let(&binding.pattern, found);
                let bound: Vec<_> = self.frame().variables[outer..]
                    .iter()
                    .map(|new| (new.name.clone(), new.slot))
                    .collect();
                self.draft().variables.extend(bound);
                Op::Let(pattern, value)
            }
            StepKind::If { test, yes, no } => return self.fork(test, yes, no, span),
            StepKind::For {
                pattern,
                items,
                body,
            } => return self.repeat(pattern, items, body, span),
            StepKind::Move(lone) => return self.lone_move(lone),
            StepKind::Simultaneously(moves) => return self.simultaneously(moves, span),
            StepKind::Pay {
                is_cost,
                payee,
                amounts,
            } => self.payment(*is_cost, payee.as_ref(), amounts),
            StepKind::PayTable {
                is_cost,
                movers,
                table,
            } => self.payment_table(*is_cost, movers, table, span),
            StepKind::Stage {
                name,
                parameters,
                body,
            } => return self.stage(name.clone(), parameters, body),
            StepKind::Play { name, arguments } => return self.play(name.clone(), arguments, span),
            StepKind::End => Op::End,
            StepKind::Continue => Op::Continue,
            StepKind::Reveal { value, audience } => {
                self.draft().traits.hides = true;
                Op::Reveal {
                    value: self.expression(value).0,
                    audience: self.audience(Some(audience)),
                }
            }
            StepKind::Types {
                owners,
                distribution,
            } => self.types(owners, distribution),
            StepKind::Prior { owners, table } => self.prior(owners, table, span),
            _ => return self.declaration(step),
        };
        self.emit(op, span);
    }

    fn players(&mut self, players: &[(Name, Option<ast::Expr>)], span: Span) -> Op {
        if self
            .draft()
            .players
            .replace(players.iter().map(|(name, _)| name.text.clone()).collect())
            .is_some()
        {
            self.report(
                Diagnostic::new("the players are named once, at the start of the game").at(span),
            );
        }
        if !matches!(players, [(_, Some(_))]) {
            self.tell_members_apart();
        }
        self.require_distinct(
            players
                .iter()
                .map(|(name, _)| (Label::Text(name.text.clone()), name.span)),
            "a player",
        );
        let player = |(name, indexes): &(Name, Option<ast::Expr>)| {
            self.add_label(name.text.clone());
            let Some(indexes) = indexes else {
                if let Some(hidden) = self
                    .variable(name.text.clone())
                    .map(|variable| variable.span)
                {
                    let error =
                        Diagnostic::new(format!("`{}` is both a player and a variable", name.text));
                    self.report(
                        error
                            .at(name.span)
                            .label(hidden, "the variable is defined here"),
                    );
                }
                return (name.text.clone(), None);
            };
            let indexes = self.expect(indexes, &Type::list(Type::Number));
            let members = Type::list(Type::Label(Some([name.text.clone()].into())));
            (
                name.text.clone(),
                Some((self.declare(name.clone(), members, Role::Family), indexes)),
            )
        };
        Op::Players(players.iter().map(player).collect())
    }

    fn fork(&mut self, test: &ast::Expr, yes: &[ast::Step], no: &[ast::Step], span: Span) {
        let test = *self.test(test);
        let skip_yes = self.emit(Op::JumpUnless(test, 0), span);
        self.block(yes);
        let skip_no = self.emit(Op::Jump(0), span);
        self.land(skip_yes);
        self.block(no);
        self.land(skip_no);
    }

    fn repeat(
        &mut self,
        pattern: &ast::Pattern,
        items: &ast::Expr,
        body: &[ast::Step],
        span: Span,
    ) {
        self.announce_indexed_moves(body);
        let (list, item) = self.items(items);
        let slot = self.frame().new_slot();
        let counter = self.frame().new_slot();
        self.emit(Op::Let(ir::Pattern::Slot(slot), list), span);
        self.emit(
            Op::Let(ir::Pattern::Slot(counter), constant(0usize, span)),
            span,
        );
        self.in_block(|checker| {
            let pattern = checker.bind(pattern, item);
            let next = checker.emit(
                Op::Next {
                    pattern,
                    items: slot,
                    exit: 0,
                },
                items.span,
            );
            checker.block(body);
            checker.emit(Op::Jump(next), span);
            checker.land(next);
        });
    }

    fn note_units(&mut self, is_cost: bool) {
        let traits = &mut self.draft().traits;
        *(if is_cost {
            &mut traits.has_costs
        } else {
            &mut traits.has_payoffs
        }) = true;
    }

    fn payment(&mut self, is_cost: bool, payee: Option<&ast::Expr>, amounts: &[ast::Expr]) -> Op {
        self.note_units(is_cost);
        self.in_block(|checker| {
            let payee = payee.map(|payee| checker.who(payee));
            if payee.is_none() {
                checker.tell_members_apart();
            }
            let amount = match amounts {
                [lone] if payee.is_none() => checker.amounts(lone),
                [lone] => checker.expect(lone, &Type::Number),
                _ => {
                    let span = amounts[0].span.to(amounts[amounts.len() - 1].span);
                    let parts = amounts
                        .iter()
                        .map(|amount| checker.expect(amount, &Type::Number))
                        .collect();
                    ir::Expr {
                        kind: ExprKind::Tuple(parts),
                        span,
                    }
                }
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
            let parts = parts
                .iter()
                .map(|part| self.expect(part, &Type::Number))
                .collect();
            return ir::Expr {
                kind: ExprKind::Tuple(parts),
                span: expr.span,
            };
        }
        match self.expression(expr) {
            (amounts, Type::Tuple(_) | Type::List(_)) => amounts,
            typed => self.require(typed, &Type::Number),
        }
    }

    fn payment_table(
        &mut self,
        is_cost: bool,
        movers: &[ast::Expr],
        table: &ast::Table,
        span: Span,
    ) -> Op {
        self.note_units(is_cost);
        self.tell_members_apart();
        self.draft().traits.hides = true;
        let movers = if let [row, column] = movers {
            Some([self.player(row), self.player(column)])
        } else {
            None
        };
        self.require_even_cells(table, span);
        let table = self.table(table, Self::amounts);
        let rows = crate::runtime::value::Value::list(&table.rows);
        let columns = crate::runtime::value::Value::list(&table.columns);
        let keyword = Span {
            end: span.start
                + if is_cost {
                    "costs".len()
                } else {
                    "payoffs".len()
                } as u32,
            ..span
        };
        self.emit(
            Op::TableMoves {
                movers,
                rows,
                columns,
            },
            keyword,
        );
        Op::PayTable { is_cost, table }
    }

    /// With three players or more, a pair among longer cells has most likely lost a payoff.
    fn require_even_cells(&mut self, table: &ast::Table, span: Span) {
        let widths = table.rows.iter().flat_map(|(_, cells)| match cells {
            Cells::Numbers(row) => {
                vec![(
                    row.cell(0).len(),
                    Span {
                        start: row.places[0].0,
                        end: row.places[0].1,
                        ..span
                    },
                )]
            }
            Cells::Expressions(cells) => {
                let width = |cell: &ast::Expr| {
                    if let ast::ExprKind::Tuple(parts) = &cell.kind {
                        parts.len()
                    } else {
                        1
                    }
                };
                cells.iter().map(|cell| (width(cell), cell.span)).collect()
            }
        });
        let mut tuples = widths.filter(|(width, _)| *width > 1);
        let Some((width, first)) = tuples.next() else {
            return;
        };
        if let Some((odd, span)) = tuples.find(|(other, _)| *other != width) {
            let error = Diagnostic::new(format!(
                "this cell has {odd} payoffs, but the first has {width}"
            ));
            self.report(error.at(span).label(first, format!("{width} payoffs")));
        }
    }

    pub(super) fn table(
        &mut self,
        table: &ast::Table,
        cell: fn(&mut Self, &ast::Expr) -> ir::Expr,
    ) -> ir::Table {
        let mut heads = |heads: Vec<&ast::Head>, what| {
            self.require_distinct(
                heads.iter().map(|head| (head.label.clone(), head.span)),
                what,
            );
            heads
                .into_iter()
                .map(|head| self.declare_head(head))
                .collect()
        };
        let columns = heads(table.columns.iter().collect(), "a column");
        let rows = heads(table.rows.iter().map(|(head, _)| head).collect(), "a row");
        let cells = table.rows.iter().map(|(_, cells)| match cells {
            Cells::Numbers(numbers) => Cells::Numbers(numbers.clone()),
            Cells::Expressions(cells) => {
                Cells::Expressions(cells.iter().map(|expr| cell(self, expr)).collect())
            }
        });
        ir::Table {
            rows,
            columns,
            cells: cells.collect(),
        }
    }
}
