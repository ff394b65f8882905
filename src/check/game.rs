//! A game's rules: its blocks and its control flow, lowered to a flat list of steps.

use super::anonymous::Readings;
use super::scope::Role;
use super::stage::Stages;
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, ExprKind, Op, Slot};
use crate::source::Span;
use crate::syntax::ast::{self, Name, StepKind};
use selten_game::Symbol;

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
    pub readings: Readings,
    pub is_in_state: bool,
    /// How many blocks lie around the step.
    pub depth: usize,
}

impl Checker<'_> {
    pub(super) fn game(&mut self, game: &ast::Definition<ast::Block>) -> Typed {
        let (definition, parameters) = self.definition(game, |checker| checker.rules(game));
        (
            ExprKind::Game(definition).spanning(game.name.span),
            Type::Game(Some(parameters)),
        )
    }

    fn rules(&mut self, game: &ast::Definition<ast::Block>) -> ir::Rules {
        // A family is interchangeable until some step tells its members apart.
        self.game = Some(Draft::default());
        self.draft().traits.is_interchangeable = true;

        let span = game.name.span;
        let types = self.declare(&Name::new("type", span), Type::Dynamic, Role::Types);
        self.require_players(game);
        self.block(&game.body);
        self.emit(Op::Return, span);

        // What a stage reads, and how, is known only once all steps are there.
        let mut stages = self.finish_stages();
        let draft = self.game.take().unwrap_or_default();
        let frame = self.frame();
        super::order::mark_unordered(&mut stages, &draft.steps, &frame.reads, frame.slots);
        ir::Rules {
            steps: draft.steps,
            stages,
            variables: draft.variables,
            types,
            traits: draft.traits,
        }
    }

    /// Only `let`s may come before the players, and only a flow has none.
    fn require_players(&mut self, game: &ast::Definition<ast::Block>) {
        let mut kinds = game.body.iter().map(|step| &step.kind);
        let has_players = kinds
            .clone()
            .any(|kind| matches!(kind, StepKind::Players(_)));
        if !has_players
            && kinds.any(|kind| matches!(kind, StepKind::Network(_) | StepKind::Flow { .. }))
        {
            return;
        }
        let first = game
            .body
            .iter()
            .find(|step| !matches!(step.kind, StepKind::Let(_)));
        if !first.is_some_and(|step| matches!(step.kind, StepKind::Players(_))) {
            let error = Diagnostic::new("a game starts by naming its players")
                .help("write `players Ann, Bob` first");
            self.report(error.at(first.map_or(game.name.span, |step| step.span)));
        }
    }

    pub(super) fn draft(&mut self) -> &mut Draft {
        self.game.as_mut().expect("steps are checked inside a game")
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
        self.in_block(|checker| {
            for step in steps {
                checker.step(step);
            }
        });
        self.draft().depth -= 1;
        self.draft().stages.visible.truncate(outer);
    }

    /// Declares a variable that is also a field of a play.
    pub(super) fn declare_variable(&mut self, name: &Name, found: Type, role: Role) -> Slot {
        let slot = self.declare(name, found, role);
        self.draft().variables.push((name.text.clone(), slot));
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
            StepKind::Let(binding) => self.let_step(binding),
            StepKind::If { test, yes, no } => return self.if_step(test, yes, no, span),
            StepKind::For {
                pattern,
                items,
                body,
            } => return self.for_step(pattern, items, body, span),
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
            } => return self.stage(name, parameters, body),
            StepKind::Play { name, arguments } => return self.play(name, arguments, span),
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
            } => self.in_block(|checker| checker.types(owners, distribution)),
            StepKind::Prior { owners, table } => self.prior(owners, table, span),
            _ => return self.declaration(step),
        };
        self.emit(op, span);
    }

    fn let_step(&mut self, binding: &ast::Binding) -> Op {
        let ((value, found), role) = self.value_in_rules(binding);
        let outer = self.frame().variables.len();
        let pattern = self.bind_let(&binding.pattern, found);
        for variable in &mut self.frame().variables[outer..] {
            variable.role = role;
        }

        // Its variables are also fields of a play.
        let bound = self.frame().variables[outer..].iter();
        let bound: Vec<_> = bound.map(|new| (new.name.clone(), new.slot)).collect();
        self.draft().variables.extend(bound);
        Op::Let(pattern, value)
    }

    fn if_step(&mut self, test: &ast::Expr, yes: &[ast::Step], no: &[ast::Step], span: Span) {
        let test = *self.test(test);
        let skip_yes = self.emit(Op::JumpUnless(test, 0), span);
        self.block(yes);
        let skip_no = self.emit(Op::Jump(0), span);
        self.land(skip_yes);
        self.block(no);
        self.land(skip_no);
    }

    fn for_step(
        &mut self,
        pattern: &ast::Pattern,
        items: &ast::Expr,
        body: &[ast::Step],
        span: Span,
    ) {
        self.announce_indexed_moves(body);
        // The list and the position in it are kept in two slots that no name reads.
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
}
