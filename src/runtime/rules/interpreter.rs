//! Steps through a game's rules until something needs its driver: a move, a declaration, or the end of the play.

use std::sync::Arc;

use smallvec::SmallVec;

use super::opening::Opening;
use super::play::Caller;
use super::{Event, Play, Position, StateFamily};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::collection::iterable;
use crate::runtime::eval::expression::{Frame, is_unset};
use crate::runtime::eval::{Context, Game, MAX_CALL_DEPTH, distribution};
use crate::runtime::ir::{Expr, Op, Rules, Slot, Step, Who};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_game::Label;

/// How many steps may run between two moves.
pub const MAX_IDLE_STEPS: usize = 10_000_000;

/// Runs any number of plays of one game.
pub struct Interpreter<'a> {
    pub cx: &'a Context,
    pub game: &'a Game,
    pub(super) rules: &'a Rules,
    opening: Arc<Opening>,
    /// Whether to stop at each final `play`.
    pub reports_positions: bool,
    /// If set, `payoff Firm[i] = …` pays only these players, one for each action of an interchangeable family.
    pub only_paying: Option<Vec<usize>>,
}

impl<'a> Interpreter<'a> {
    pub fn new(cx: &'a Context, game: &'a Game) -> SourceResult<Interpreter<'a>> {
        let Some(instance) = game.rules() else {
            bail!("{} is not written as rules", game.name())
        };
        let rules = &instance.definition.body;
        let opening = game.view(cx, || Opening::new(cx, rules, instance.slots.clone()))?;
        Ok(Interpreter {
            cx,
            game,
            rules,
            opening,
            reports_positions: false,
            only_paying: None,
        })
    }

    pub fn players(&self) -> &Arc<[Label]> {
        &self.opening.players
    }

    /// The game's name where it is defined.
    pub fn span(&self) -> Span {
        self.rules.steps[self.rules.steps.len() - 1].span
    }

    pub fn start(&self) -> Play {
        self.opening.play.clone()
    }

    /// Makes `play` the start of one of a family's states.
    pub fn enter(&self, play: &mut Play, family: &StateFamily, member: usize) {
        play.clone_from(&family.opening);
        if let Ok(indexes) = family.members[member].items() {
            for (&slot, index) in family.indexes.iter().zip(indexes.iter()) {
                play.slots[slot] = index.clone();
            }
        }
    }

    /// The type that has been drawn for a player.
    pub fn type_of<'p>(&self, play: &'p Play, player: usize) -> Option<&'p Value> {
        let Value::Map(types) = &play.slots[self.rules.types] else {
            return None;
        };
        types.get(&Value::from(&self.players()[player]))
    }

    pub(super) fn frame<'p>(&'p self, play: &'p mut Play) -> Frame<'p> {
        Frame::new(self.cx, &mut play.slots)
    }

    pub(super) fn player(&self, play: &mut Play, expr: &Expr) -> SourceResult<usize> {
        let player = self.frame(play).eval(expr)?;
        self.number_of(&player).at(expr.span)
    }

    pub(super) fn number_of(&self, player: &Value) -> SourceResult<usize> {
        match self.opening.numbers.get(player) {
            Some(&number) => Ok(number),
            None => player.position_in(self.players(), "a player of this game"),
        }
    }

    /// Visits one player; or every member of a family, with their index bound.
    pub(super) fn each(
        &self,
        play: &mut Play,
        who: &Who,
        visit: &mut dyn FnMut(&mut Play, usize) -> SourceResult<()>,
    ) -> SourceResult<()> {
        match who {
            Who::One(expr) => {
                let player = self.player(play, expr)?;
                visit(play, player)
            }
            Who::Every { family, index } => {
                let members = play.slots[*family].items()?.clone();
                let Some(first) = members.first() else {
                    return Ok(());
                };
                let first = self.number_of(first)?;
                for position in 0..members.len() {
                    play.slots[*index] = (members.first_index() + position as i64).into();
                    self.cx.tick()?;
                    visit(play, first + position)?;
                }
                Ok(())
            }
        }
    }

    /// Runs steps up to the next event.
    pub fn advance(&self, play: &mut Play) -> SourceResult<Event> {
        for _ in 0..MAX_IDLE_STEPS {
            if let Some(event) = self.step(play)? {
                return Ok(event);
            }
        }
        let error = Diagnostic::limit(format!(
            "these rules run {MAX_IDLE_STEPS} steps without a move, which is the limit"
        ));
        Err(error
            .at(self.rules.steps[play.next].span)
            .help("does a stage play itself without end?"))
    }

    /// Runs one step.
    #[inline]
    pub(super) fn step(&self, play: &mut Play) -> SourceResult<Option<Event>> {
        let step = &self.rules.steps[play.next];
        play.next += 1;
        self.run(play, step).at(step.span)
    }

    #[inline]
    fn run(&self, play: &mut Play, step: &Step) -> SourceResult<Option<Event>> {
        let span = step.span;
        match &step.op {
            Op::Let(pattern, value) => {
                let mut frame = self.frame(play);
                let value = frame.eval(value)?;
                frame.bind(pattern, value)?;
            }
            Op::Jump(target) => play.next = *target,
            Op::JumpUnless(test, target) => {
                if !self.frame(play).test(test)? {
                    play.next = *target;
                }
            }
            Op::Next {
                pattern,
                items,
                exit,
            } => match self.next_item(play, *items)? {
                Some(item) => self.frame(play).bind(pattern, item)?,
                None => play.next = *exit,
            },
            Op::Moves(moves) => return self.moves(play, moves).map(Some),
            Op::TableMoves {
                movers,
                rows,
                columns,
            } => {
                return self
                    .table_moves(play, movers, [rows, columns], span)
                    .map(Some);
            }
            Op::Types {
                owners,
                distribution,
            } => return self.types(play, owners, distribution, span).map(Some),
            Op::Reveal { value, audience } => {
                let value = self.frame(play).eval(value)?;
                return Ok(Some(Event::Reveal {
                    value,
                    audience: self.audience(play, audience, None)?,
                    span,
                }));
            }
            Op::PayTable { is_cost, table } => self.pay_table(play, table, *is_cost)?,
            Op::Pay {
                is_cost,
                payee,
                amount,
            } => self.pay(play, payee.as_ref(), amount, *is_cost, span)?,
            Op::ZeroSum => self.zero_sum(play)?,
            Op::Continue => play.payments.carry_on(),
            Op::Play { stage, arguments } => return self.play_stage(play, *stage, arguments),
            Op::Return => match play.callers.take() {
                Some(caller) => self.resume(play, &caller),
                None => return self.run_out(play, span).map(Some),
            },
            Op::End => return self.end(play, span).map(Some),
            Op::Transition(next) => return self.transition(play, next).map(Some),
            Op::Transitions(table) => return self.table_transition(play, table, span).map(Some),
            Op::Declare(declaration) => return self.declare(play, declaration, span),
            Op::Players(_) => bail!("the players are named once, at the start of the game"),
        }
        Ok(None)
    }

    /// One turn of a loop, whose list is in this slot and whose position is in the next.
    fn next_item(&self, play: &mut Play, list: Slot) -> SourceResult<Option<Value>> {
        self.cx.tick()?;
        let position = play.slots[list + 1].count()?;
        if position == 0 {
            play.slots[list] = iterable(play.slots[list].clone())?;
        }
        play.slots[list + 1] = (position + 1).into();
        Ok(play.slots[list].items()?.get(position).cloned())
    }

    fn play_stage(
        &self,
        play: &mut Play,
        number: usize,
        arguments: &[Expr],
    ) -> SourceResult<Option<Event>> {
        self.cx.tick()?;
        let stage = &self.rules.stages[number];
        let mut frame = self.frame(play);
        let mut given = SmallVec::<[Value; 8]>::new();
        for argument in arguments {
            given.push(frame.eval(argument)?);
        }

        // A final `play` is a tail call: nothing waits for it, and all that follows depends on its position alone.
        if !self.returns_at(play.next) {
            push_caller(play)?;
        }
        let is_reported = self.reports_positions && play.callers.is_none();
        let event = is_reported.then(|| Event::Position(self.position(play, number, &given)));

        for (&slot, argument) in stage.parameters.iter().zip(given.drain(..)) {
            play.slots[slot] = argument;
        }
        play.next = stage.entry;
        Ok(event)
    }

    fn position(&self, play: &Play, number: usize, arguments: &[Value]) -> Position {
        let stage = &self.rules.stages[number];
        let arguments = arguments.iter().zip(&stage.is_unordered);
        let arguments = arguments.map(|(argument, &is_unordered)| {
            if is_unordered && let Some(sorted) = sorted(argument) {
                sorted
            } else {
                argument.clone()
            }
        });
        let captured = stage.captured.iter().map(|&slot| play.slots[slot].clone());
        Position {
            stage: number,
            values: arguments
                .chain(captured)
                .chain(play.payments.state())
                .collect(),
        }
    }

    /// Whether nothing is left to do from this step on.
    fn returns_at(&self, mut step: usize) -> bool {
        while let Op::Jump(target) = self.rules.steps[step].op {
            step = target;
        }
        matches!(self.rules.steps[step].op, Op::Return)
    }

    /// The caller gets its variables back. Those that only the stage bound stay, as fields of the play.
    fn resume(&self, play: &mut Play, caller: &Caller) {
        for (slot, value) in caller.slots.iter().enumerate() {
            if slot != self.rules.types && !is_unset(value) {
                play.slots[slot] = value.clone();
            }
        }
        play.next = caller.next;
        play.callers = caller.outer.clone();
    }

    /// The play has come to the end of the text.
    fn run_out(&self, play: &Play, span: Span) -> SourceResult<Event> {
        if !play.is_in_state {
            return self.end(play, span);
        }
        let error = Diagnostic::new("this way through the state ends without a `transition`");
        let last = play.payments.closed_at().or(play.last_move).unwrap_or(span);
        Err(error.at(last).help(
            "add `transition STATE` to say where play goes on, or `end` if the game stops here",
        ))
    }

    fn end(&self, play: &Play, span: Span) -> SourceResult<Event> {
        let traits = self.rules.traits;
        let may_pay_nothing = traits.has_states || traits.has_congestion || traits.has_auction;
        if play.payments.has_paid() || may_pay_nothing {
            return Ok(Event::End);
        }
        let error = Diagnostic::new("nothing is paid in this play")
            .help("every way through the rules needs a `payoff`, even if it is 0");
        Err(match play.last_move {
            Some(last) => error.at(last).label(last, "this is its last move"),
            None => error.at(span),
        })
    }

    pub(super) fn transition(&self, play: &mut Play, next: &Expr) -> SourceResult<Event> {
        if !play.is_in_state {
            bail!("a transition leads from one state to another, so it stands inside a `state`");
        }
        Ok(Event::Transition {
            next: distribution::read(self.cx, &self.frame(play).eval(next)?).at(next.span)?,
            span: next.span,
        })
    }
}

/// The list in a standard order, if it has one and no sum of its items would show the order that it had.
fn sorted(list: &Value) -> Option<Value> {
    let Value::List(items) = list else {
        return None;
    };
    let mut labelled = Vec::with_capacity(items.len());
    for item in items.iter() {
        if item.is_joined_by_sum() {
            return None;
        }
        labelled.push((item.to_label().ok()?, item));
    }
    labelled.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Some(Value::list(labelled.into_iter().map(|(_, item)| item)))
}

/// Keeps where the play goes on, and with which variables, once the next stage is over.
fn push_caller(play: &mut Play) -> SourceResult<()> {
    let depth = play.callers.as_ref().map_or(1, |caller| caller.depth + 1);
    if depth > MAX_CALL_DEPTH {
        let message = format!("stages nest more than {MAX_CALL_DEPTH} deep, which is the limit");
        return Err(Diagnostic::limit(message).help("does this stage have a way to end?"));
    }
    play.callers = Some(Arc::new(Caller {
        next: play.next,
        slots: play.slots.clone(),
        depth,
        outer: play.callers.take(),
    }));
    Ok(())
}
