//! A strategy of any kind as the automaton of one player.

use std::cell::Cell;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{BuiltIn, Tabled};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, listed};
use crate::runtime::eval::{Context, LastMove, Line, MoveTest, Strategy, distribution};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_game::repeated::{Automaton, cell_label};
use selten_game::{Label, Table};
use selten_math::Rational;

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
            return self.written(written).map_err(|error| {
                error.note(format!(
                    "this is in {strategy}, as {} plays it",
                    self.name(self.player)
                ))
            });
        }
        if let Some(Tabled {
            stage,
            player,
            automaton,
        }) = strategy.downcast()
        {
            let fits = |seat: usize| stage.actions(seat) == self.stage.actions(seat);
            if *player != self.player
                || stage.sizes() != self.stage.sizes()
                || !(0..stage.players().len()).all(fits)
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

    fn name(&self, player: usize) -> &Label {
        &self.stage.players()[player]
    }

    fn action(&self, player: usize, action: &Value) -> SourceResult<usize> {
        action.position_in(
            self.stage.actions(player),
            &format!("an action of {}", self.name(player)),
        )
    }

    fn mix(&self, given: &Value) -> SourceResult<Vec<Rational>> {
        let actions = self.stage.actions(self.player);
        let mut mix = vec![Rational::ZERO; actions.len()];
        // An action may itself be a list or a whole plan.
        if let Some(action) = given
            .to_label()
            .ok()
            .and_then(|label| actions.iter().position(|action| *action == label))
        {
            mix[action] = Rational::ONE;
            return Ok(mix);
        }
        let weighted = distribution::read(self.cx, given)?;
        self.has_rounded.update(|before| {
            before
                || weighted
                    .values()
                    .any(|odds| !matches!(odds, Value::Number(_)))
        });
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
        let other = 1 - self.player.min(1);
        if stage.players().len() != 2 {
            bail!(
                "`tit_for_tat` copies the one other player, but this game has {} players",
                stage.players().len()
            );
        }
        if let Some(lacking) = stage
            .actions(other)
            .iter()
            .find(|action| !stage.actions(self.player).contains(action))
        {
            bail!(
                "`tit_for_tat` copies {}'s action, but {} cannot play {lacking}",
                self.name(other),
                self.name(self.player)
            );
        }
        let copies: Vec<Label> = (0..stage.cells())
            .map(|cell| stage.actions(other)[stage.action_at(cell, other)].clone())
            .collect();
        let opening = self.mix(first)?;
        let start = opening
            .iter()
            .position(Rational::is_one)
            .map_or(Label::Tuple([].into()), |k| {
                stage.actions(self.player)[k].clone()
            });
        Automaton::explore(stage, start.clone(), |state| {
            Ok((
                if *state == start {
                    opening.clone()
                } else {
                    self.mix(&state.into())?
                },
                copies.clone(),
            ))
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

    /// The state that follows a cell. With more than two players, it must not depend on who `other` is.
    fn follow(&self, line: &Line, players: &Arc<[Label]>, cell: usize) -> SourceResult<Value> {
        let action = |player: usize| {
            Value::from(&self.stage.actions(player)[self.stage.action_at(cell, player)])
        };
        let last = Value::by_player(players, (0..players.len()).map(action));
        let by = |other: usize| {
            self.cx.call(
                &line.next,
                &[action(self.player), action(other), last.clone()],
            )
        };
        let target = by(self.others().next().unwrap_or(self.player))?;
        for other in self.others().skip(1) {
            if by(other)? != target {
                let error = Diagnostic::new(format!(
                    "with {} players, `other` does not say whose move is meant",
                    players.len()
                ));
                return Err(error.help(format!(
                    "write `last[{}]`, or ask whether an action is `in last`",
                    players[other]
                )));
            }
        }
        Ok(target)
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
        let has = |player: usize, action: &Value| {
            self.stage
                .actions(player)
                .iter()
                .any(|own| Value::from(own) == *action)
        };

        // A list may serve several seats, and a range of numbers need not be a range of actions.
        let is_unknown = |action: &&Value| {
            action.is_label() && !everyone.clone().any(|player| has(player, action))
        };
        let can_hold = test
            .actions
            .iter()
            .any(|action| movers.iter().any(|&mover| has(mover, action)));
        let action = test
            .actions
            .iter()
            .find(is_unknown)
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

    fn written(&self, strategy: &Strategy) -> SourceResult<Automaton> {
        let lines = strategy.lines(self.cx)?;
        let players = self.stage.players().into();
        let names = lines
            .iter()
            .map(|line| line.state.to_label().at(line.span))
            .collect::<SourceResult<Vec<_>>>()?;
        let mut places = FxHashMap::default();
        for (name, line) in names.iter().zip(&lines) {
            if places.insert(name, line).is_some() {
                bail!(line.span => "the state {name} has two lines");
            }
        }
        self.require_possible_tests(&lines)?;
        let Some(start) = names.first() else {
            bail!("this strategy has no state to start in")
        };
        Automaton::explore(self.stage, start.clone(), |state| {
            let line = places[state];
            let next = |cell: usize| {
                self.cx.tick()?;
                let target = self.follow(line, &players, cell)?;
                if matches!(target, Value::Map(_)) {
                    let error = Diagnostic::new(
                        "the next state cannot be drawn at random, since the others would not know it",
                    );
                    return Err(
                        error.help("let the state mix its action, and go on by what was played")
                    );
                }
                target
                    .to_label()
                    .ok()
                    .filter(|label| places.contains_key(label))
                    .ok_or_else(|| {
                        let error = Diagnostic::new(format!(
                            "{} is not a state of this strategy",
                            target.brief()
                        ));
                        error
                            .note(format!(
                                "it would follow {state} when {} is played",
                                cell_label(self.stage, cell)
                            ))
                            .suggest(&target.to_string(), &names)
                    })
            };
            let targets = (0..self.stage.cells())
                .map(next)
                .collect::<SourceResult<_>>()
                .at(line.span)?;
            Ok((self.mix(&line.action).at(line.span)?, targets))
        })
    }
}
