//! A strategy of any kind as the automaton of one player.

use super::{BuiltIn, Tabled};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, listed};
use crate::runtime::eval::{Context, LastMove, Line, MoveTest, Strategy, distribution};
use crate::runtime::value::Value;
use crate::source::Span;
use indexmap::IndexMap;
use itertools::Itertools;
use selten_game::repeated::Automaton;
use selten_game::{Label, Table};
use selten_math::Rational;
use std::cell::Cell;
use std::sync::Arc;

/// The lines of a `strategy` block. There is at least one.
pub struct Lines {
    pub by_state: IndexMap<Label, Line>,
    players: Arc<[Label]>,
}

impl Lines {
    pub fn start(&self) -> &Label {
        self.by_state.keys().next().expect("a strategy has a line")
    }
}

/// One player of a stage game.
pub struct Seat<'a> {
    cx: &'a Context,
    stage: &'a Table,
    player: usize,
    has_rounded: Cell<bool>,
}

impl<'a> Seat<'a> {
    pub fn new(cx: &'a Context, stage: &'a Table, player: usize) -> Seat<'a> {
        Seat {
            cx,
            stage,
            player,
            has_rounded: Cell::new(false),
        }
    }

    /// Whether some probability was not rational.
    pub fn has_rounded(&self) -> bool {
        self.has_rounded.get()
    }

    /// An action or a distribution alone is played in every round.
    pub fn automaton(&self, strategy: &Value) -> SourceResult<Automaton> {
        if let Some(written) = strategy.downcast::<Strategy>() {
            return self
                .written(written)
                .map_err(|error| self.within(strategy, error));
        }
        if let Some(Tabled {
            stage,
            player,
            automaton,
        }) = strategy.downcast()
        {
            if *player != self.player
                || stage.sizes() != self.stage.sizes()
                || (0..stage.players().len())
                    .any(|seat| stage.actions(seat) != self.stage.actions(seat))
            {
                bail!(
                    "this automaton was found for {} in a game with other actions or seats",
                    stage.players()[*player]
                );
            }
            return Ok(automaton.clone());
        }
        match strategy.downcast::<BuiltIn>() {
            Some(BuiltIn::TitForTat(first)) => self.tit_for_tat(first),
            Some(BuiltIn::Grim {
                first,
                punishment,
                expect,
            }) => self.grim(first, punishment, expect.as_ref()),
            Some(BuiltIn::Always(action)) => Ok(Automaton::always(self.stage, self.mix(action)?)),
            None if matches!(
                strategy,
                Value::Function(_) | Value::Object(_) | Value::Game(_)
            ) =>
            {
                Err(strategy
                    .unexpected("a strategy")
                    .help("write a `strategy` block, or use `always`, `tit_for_tat` or `grim`"))
            }
            None => Ok(Automaton::always(self.stage, self.mix(strategy)?)),
        }
    }

    pub fn within(&self, strategy: &Value, error: Diagnostic) -> Diagnostic {
        error.note(format!(
            "this is in {strategy}, as {} plays it",
            self.name(self.player)
        ))
    }

    fn name(&self, player: usize) -> &Label {
        &self.stage.players()[player]
    }

    fn action(&self, player: usize, action: &Value) -> SourceResult<usize> {
        action.position_in(
            self.stage.actions(player),
            &format!("an action of {}", self.name(player)),
        )
    }

    pub fn mix(&self, given: &Value) -> SourceResult<Vec<Rational>> {
        let actions = self.stage.actions(self.player);
        let mut mix = vec![Rational::ZERO; actions.len()];
        // An action may itself be a list or a whole plan.
        if let Ok(label) = given.to_label()
            && let Some(action) = actions.iter().position(|action| *action == label)
        {
            mix[action] = Rational::ONE;
            return Ok(mix);
        }
        let weighted = distribution::read(self.cx, given)?;
        if weighted
            .values()
            .any(|odds| !matches!(odds, Value::Number(_)))
        {
            self.has_rounded.set(true);
        }
        for (action, odds) in weighted
            .keys()
            .zip(distribution::rounded(weighted.values())?)
        {
            mix[self.action(self.player, action)?] += odds;
        }
        Ok(mix)
    }

    fn others(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.stage.players().len()).filter(|&other| other != self.player)
    }

    fn tit_for_tat(&self, first: &Value) -> SourceResult<Automaton> {
        let stage = self.stage;
        let players = stage.players().len();
        if players != 2 {
            bail!("`tit_for_tat` copies the one other player, but this game has {players} players");
        }
        let other = 1 - self.player;
        let own_actions = stage.actions(self.player);
        let other_actions = stage.actions(other);
        if let Some(lacking) = other_actions
            .iter()
            .find(|action| !own_actions.contains(action))
        {
            bail!(
                "`tit_for_tat` copies {}'s action, but {} cannot play {lacking}",
                self.name(other),
                self.name(self.player)
            );
        }

        // A state is named after the action that it plays. A mixed opening has a state of its own.
        let copies: Vec<Label> = (0..stage.cells())
            .map(|cell| other_actions[stage.action_at(cell, other)].clone())
            .collect();
        let opening = self.mix(first)?;
        let start = match opening.iter().position(Rational::is_one) {
            Some(action) => own_actions[action].clone(),
            None => Label::Tuple([].into()),
        };
        Automaton::explore(stage, start.clone(), |state| {
            let mix = if *state == start {
                opening.clone()
            } else {
                self.mix(&state.into())?
            };
            Ok((mix, copies.clone()))
        })
    }

    fn grim(
        &self,
        first: &Value,
        punishment: &Value,
        expect: Option<&Value>,
    ) -> SourceResult<Automaton> {
        let mut agreed = vec![self.action(self.player, first)?; self.stage.players().len()];
        for other in self.others() {
            let wanted = expect.unwrap_or(first);
            agreed[other] = self.action(other, wanted).map_err(|_| {
                let who = self.name(self.player);
                let whom = self.name(other);
                let choices = self.stage.actions(other);
                Diagnostic::new(format!(
                    "{who}'s `grim` would expect {} of {whom}, who cannot play it",
                    wanted.brief()
                ))
                .help(format!(
                    "say what to expect, as in `grim({}, {}, expect = {})`; {whom} has {}",
                    first.brief(),
                    punishment.brief(),
                    Value::from(&choices[0]).brief(),
                    listed(&choices[..choices.len().min(12)], "and")
                ))
            })?;
        }
        let agreed = self.stage.cell(&agreed);
        let cells = 0..self.stage.cells();
        Ok(Automaton {
            states: ["Trusting", "Punishing"].map(Label::text).into(),
            mixes: [self.mix(first)?, self.mix(punishment)?].into(),
            next: [
                cells
                    .clone()
                    .map(|cell| u32::from(cell != agreed))
                    .collect(),
                cells.map(|_| 1).collect(),
            ]
            .into(),
        })
    }

    /// The state that follows a round's actions. With more than two players, it must not depend on who `other` is.
    fn follow(
        &self,
        line: &Line,
        players: &Arc<[Label]>,
        actions: &[Value],
    ) -> SourceResult<Value> {
        let last = Value::by_player(players, actions);
        let next_state = |other: usize| {
            let arguments = [
                actions[self.player].clone(),
                actions[other].clone(),
                last.clone(),
            ];
            self.cx.call(&line.next, &arguments)
        };
        let target = next_state(self.others().next().unwrap_or(self.player))?;
        for other in self.others().skip(1) {
            if next_state(other)? != target {
                let message = format!(
                    "with {} players, `other` does not say whose move is meant",
                    players.len()
                );
                let help = format!(
                    "write `last[{}]`, or ask whether an action is `in last`",
                    players[other]
                );
                return Err(Diagnostic::new(message).help(help));
            }
        }
        Ok(target)
    }

    fn can_play(&self, player: usize, action: &Value) -> bool {
        self.stage
            .actions(player)
            .iter()
            .any(|own| Value::from(own) == *action)
    }

    /// Refuses a test for an action that nobody in question has. In a family of states it need fit only one member.
    fn require_possible_tests(&self, lines: &[Line]) -> SourceResult<()> {
        let mut slips: IndexMap<Span, Option<Diagnostic>> = IndexMap::new();
        for line in lines {
            self.cx.tick()?;
            for test in line.move_tests(self.cx) {
                let slip = self.impossible_action(&test);
                let known = slips.entry(test.span).or_insert_with(|| slip.clone());
                known.take_if(|_| slip.is_none());
            }
        }
        slips.into_values().flatten().next().map_or(Ok(()), Err)
    }

    fn impossible_action(&self, test: &MoveTest) -> Option<Diagnostic> {
        let everyone = 0..self.stage.players().len();
        let movers: Vec<usize> = match test.of {
            LastMove::Own => vec![self.player],
            LastMove::Other if everyone.len() > 1 => self.others().collect(),
            _ => everyone.clone().collect(),
        };

        // A list may serve several seats, and a range of numbers need not be a range of actions.
        let mut actions = test.actions.iter();
        let can_hold = actions
            .clone()
            .any(|action| movers.iter().any(|&mover| self.can_play(mover, action)));
        let action = actions
            .find(|action| {
                action.is_label() && !everyone.clone().any(|player| self.can_play(player, action))
            })
            .or(test.actions.first().filter(|_| !can_hold))?;

        let names: Vec<&Label> = movers.iter().map(|&mover| self.name(mover)).collect();
        let message = format!(
            "this tests for {}, which is no action of {}",
            action.brief(),
            listed(&names, "or")
        );
        let choices = movers
            .iter()
            .flat_map(|&mover| self.stage.actions(mover))
            .unique();
        Some(
            Diagnostic::new(message)
                .at(test.span)
                .suggest(&action.to_string(), choices),
        )
    }

    /// The error for a `target` that would follow `state` when these actions are played.
    fn no_state(
        &self,
        target: &Value,
        state: &Label,
        actions: &[Value],
        states: impl Iterator<Item = Label>,
    ) -> Diagnostic {
        if matches!(target, Value::Map(_)) {
            let message =
                "the next state cannot be drawn at random, since the others would not know it";
            return Diagnostic::new(message)
                .help("let the state mix its action, and go on by what was played");
        }
        let played = Value::tuple(actions);
        Diagnostic::new(format!(
            "{} is not a state of this strategy",
            target.brief()
        ))
        .note(format!("it would follow {state} when {played} is played"))
        .suggest(&target.to_string(), states)
    }

    /// A strategy's lines by their states, once they are seen to make sense in this seat.
    pub fn by_state(&self, lines: Vec<Line>) -> SourceResult<Lines> {
        self.require_possible_tests(&lines)?;
        let mut by_state = IndexMap::new();
        for line in lines {
            let name = line.state.to_label().at(line.span)?;
            if by_state.contains_key(&name) {
                bail!(line.span => "the state {name} has two lines");
            }
            by_state.insert(name, line);
        }
        if by_state.is_empty() {
            bail!("this strategy has no state to start in");
        }
        Ok(Lines {
            by_state,
            players: self.stage.players().into(),
        })
    }

    /// The state that follows one of the strategy's own, after a round's actions.
    pub fn next_state(
        &self,
        lines: &Lines,
        state: &Label,
        actions: &[Value],
    ) -> SourceResult<Label> {
        let line = &lines.by_state[state];
        self.cx.tick().at(line.span)?;
        let target = self.follow(line, &lines.players, actions).at(line.span)?;
        match target.to_label() {
            Ok(label)
                if !matches!(target, Value::Map(_)) && lines.by_state.contains_key(&label) =>
            {
                Ok(label)
            }
            _ => Err(self
                .no_state(&target, state, actions, lines.by_state.keys().cloned())
                .at(line.span)),
        }
    }

    fn written(&self, strategy: &Strategy) -> SourceResult<Automaton> {
        let stage = self.stage;
        let lines = self.by_state(strategy.lines(self.cx)?)?;
        Automaton::explore(stage, lines.start().clone(), |state| {
            let mut targets = Vec::with_capacity(stage.cells());
            for cell in 0..stage.cells() {
                let actions = (0..stage.players().len()).map(|player| {
                    Value::from(&stage.actions(player)[stage.action_at(cell, player)])
                });
                targets.push(self.next_state(&lines, state, &actions.collect_vec())?);
            }
            let line = &lines.by_state[state];
            Ok((self.mix(&line.action).at(line.span)?, targets))
        })
    }
}
