//! A strategy of any kind as one player's automaton in a game with states.
//!
//! Strategies are read against one table of all the actions that the players have anywhere, and each mix is then fitted
//! to the state in which it is played.

use crate::bail;
use crate::diagnostic::At;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::diagnostic::counted;
use crate::query::states::profiles::Given;
use crate::query::states::view::View;
use crate::runtime::eval::Context;
use crate::runtime::eval::Strategy;
use crate::runtime::rules::repeated::{BuiltIn, Lines, Seat};
use crate::runtime::value::Object;
use crate::runtime::value::Value;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use selten_game::repeated::Automaton;
use selten_game::states::{Infoset, Memory};
use selten_game::{Label, Table};
use selten_math::Rational;
use std::sync::Arc;

/// What `own`, `other` and `last` hold for a player who had no move.
pub const NO_MOVE: &str = "None";

/// An automaton that `best_response` found. It fits one player of one game.
pub struct Response {
    pub view: Arc<View>,
    pub player: usize,
    /// By memory and stage.
    pub actions: FxHashMap<(usize, usize), usize>,
    /// By memory and cell.
    pub next: FxHashMap<(usize, usize), usize>,
    pub memories: usize,
}

impl Object for Response {
    fn kind(&self) -> &'static str {
        "a strategy"
    }

    fn text(&self) -> String {
        format!(
            "<{}'s automaton of {}>",
            self.view.players[self.player],
            counted(self.memories, "state")
        )
    }
}

pub fn is_automaton(strategy: &Value) -> bool {
    strategy.downcast::<Strategy>().is_some()
        || strategy.downcast::<BuiltIn>().is_some()
        || strategy.downcast::<Response>().is_some()
}

/// A table without payoffs, in which each player has the actions of all the states.
pub fn all_actions(view: &View) -> SourceResult<Table> {
    let mut actions = vec![IndexSet::new(); view.players.len()];
    for set in view.sets() {
        actions[set.player].extend(set.actions.iter().cloned());
    }
    for own in actions.iter_mut().filter(|own| own.is_empty()) {
        own.insert(Label::text(NO_MOVE));
    }
    let cells = Table::count_cells(actions.iter().map(IndexSet::len))?;
    let payoffs = vec![vec![Rational::ZERO; cells]; actions.len()];
    let actions = actions.into_iter().map(Vec::from_iter).collect();
    Ok(Table::new(view.players.to_vec(), actions, payoffs)?)
}

/// A player's move at a stage of any round, if there is one.
pub fn move_at(view: &View, stage: usize, player: usize) -> Option<&Infoset> {
    let sets = &view.sets()[view.sets_at(stage % view.names().len())];
    sets.iter().find(|set| set.player == player)
}

/// Each player's action in a cell.
pub fn actions_in(view: &View, stage: usize, cell: usize) -> impl Iterator<Item = Option<&Label>> {
    (0..view.players.len()).map(move |player| {
        Some(&move_at(view, stage, player)?.actions[view.stages().action_at(stage, cell, player)])
    })
}

enum Source<'a> {
    /// It remembers nothing.
    Markov(&'a Given),
    BuiltIn(Automaton),
    /// With its lines in each state in which they were needed, and its own states as they were met.
    Written {
        strategy: &'a Strategy,
        lines: FxHashMap<usize, Lines>,
        states: IndexSet<Label>,
    },
    Found(&'a Response),
}

pub struct Player<'a> {
    cx: &'a Context,
    view: &'a View,
    table: &'a Table,
    number: usize,
    pub seat: Seat<'a>,
    written: Option<&'a Value>,
    source: Source<'a>,
    /// Whether what it plays is asked for. One whose best response is sought needs no strategy.
    pub is_needed: bool,
}

impl<'a> Player<'a> {
    /// Without an `automaton`, the player's strategy is among the `markov` ones.
    pub fn new(
        cx: &'a Context,
        view: &'a View,
        table: &'a Table,
        number: usize,
        automaton: Option<&'a Value>,
        markov: &'a Given,
    ) -> SourceResult<Player<'a>> {
        let seat = Seat::new(cx, table, number);
        let mut source = Source::Markov(markov);
        if let Some(strategy) = automaton.and_then(Value::downcast::<Strategy>) {
            source = Source::Written {
                strategy,
                lines: FxHashMap::default(),
                states: IndexSet::new(),
            };
        } else if let Some(found) = automaton.and_then(Value::downcast::<Response>) {
            if found.player != number || !std::ptr::eq(&*found.view, view) {
                bail!(
                    "this automaton was found for {} in {}",
                    found.view.players[found.player],
                    found.view.name
                );
            }
            source = Source::Found(found);
        } else if let Some(built_in) = automaton {
            source = Source::BuiltIn(seat.automaton(built_in)?);
        }
        Ok(Player {
            cx,
            view,
            table,
            number,
            seat,
            written: automaton,
            source,
            is_needed: true,
        })
    }

    /// The names of its memories, if it has more than one that users can name.
    pub fn memories(&self) -> Vec<Label> {
        match &self.source {
            Source::BuiltIn(automaton) if automaton.states.len() > 1 => automaton.states.to_vec(),
            Source::Written { states, .. } if states.len() > 1 => states.iter().cloned().collect(),
            _ => Vec::new(),
        }
    }

    fn noted(&self, error: Diagnostic, stage: usize) -> Diagnostic {
        let state = &self.view.names()[stage % self.view.names().len()];
        let error = error.note(format!("the round is played in the state {state}"));
        match self.written {
            Some(strategy) => self.seat.within(strategy, error),
            None => error,
        }
    }

    /// Makes the lines of a written strategy for a stage's state, and returns their key.
    fn prepare(&mut self, stage: usize) -> SourceResult<usize> {
        let Source::Written {
            strategy,
            lines,
            states,
        } = &mut self.source
        else {
            return Ok(0);
        };
        let state = if strategy.reads_state() {
            stage % self.view.names().len()
        } else {
            0
        };
        if !lines.contains_key(&state) {
            let own = self
                .seat
                .by_state(strategy.lines_in(self.cx, &Value::from(&self.view.names()[state]))?)?;
            if states.is_empty() {
                states.insert(own.start().clone());
            }
            if lines
                .values()
                .next()
                .is_some_and(|other| !other.by_state.keys().eq(own.by_state.keys()))
            {
                bail!("a strategy's own states cannot depend on `now`");
            }
            lines.insert(state, own);
        }
        Ok(state)
    }

    fn mix_at(&mut self, memory: usize, stage: usize) -> SourceResult<Vec<Rational>> {
        let key = self.prepare(stage)?;
        let Some(set) = move_at(self.view, stage, self.number) else {
            return Ok(vec![Rational::ONE]);
        };
        match &self.source {
            Source::Markov(given) => {
                if self.is_needed {
                    given.require_choice(self.view, self.number, stage)?;
                }
                Ok(given.probabilities()[self.view.stages().moves(stage, self.number)].to_vec())
            }
            Source::BuiltIn(automaton) => self.fitted(&automaton.mixes[memory], set),
            Source::Written { lines, states, .. } => {
                let line = &lines[&key].by_state[&states[memory]];
                self.seat
                    .mix(&line.action)
                    .and_then(|mix| self.fitted(&mix, set))
                    .at(line.span)
            }
            Source::Found(found) => {
                let taken = found.actions[&(memory, stage)];
                Ok((0..set.actions.len())
                    .map(|action| usize::from(action == taken).into())
                    .collect())
            }
        }
    }

    /// From a mix over all the player's actions to one over those at a set.
    fn fitted(&self, mix: &[Rational], set: &Infoset) -> SourceResult<Vec<Rational>> {
        let mut fitted = vec![Rational::ZERO; set.actions.len()];
        for (action, odds) in self
            .table
            .actions(self.number)
            .iter()
            .zip(mix)
            .filter(|(_, odds)| !odds.is_zero())
        {
            let Some(place) = set.actions.iter().position(|own| own == action) else {
                bail!(
                    "{} cannot play {action} at {}",
                    self.view.players[self.number],
                    set.name
                );
            };
            fitted[place] = odds.clone();
        }
        Ok(fitted)
    }

    fn next_at(&mut self, memory: usize, stage: usize, cell: usize) -> SourceResult<usize> {
        let key = self.prepare(stage)?;
        let actions = actions_in(self.view, stage, cell);
        Ok(match &mut self.source {
            Source::Markov(_) => 0,
            Source::Found(found) => found.next[&(memory, cell)],
            Source::Written { lines, states, .. } => {
                let actions = Vec::from_iter(
                    actions.map(|action| action.map_or_else(|| Value::text(NO_MOVE), Value::from)),
                );
                let next = self
                    .seat
                    .next_state(&lines[&key], &states[memory], &actions)?;
                states.insert_full(next).0
            }
            Source::BuiltIn(automaton) => {
                // A player who has no move gives the automaton no cause to change its state.
                let mut possible = self.table.all_actions();
                for (player, action) in actions.enumerate() {
                    possible[player].retain(|&own| {
                        action.is_none_or(|action| *action == self.table.actions(player)[own])
                    });
                }
                let targets = self
                    .table
                    .cells_among(&possible)
                    .into_iter()
                    .map(|cell| automaton.next[memory][cell] as usize);
                targets
                    .min_by_key(|&target| target != memory)
                    .unwrap_or(memory)
            }
        })
    }
}

impl Memory for Player<'_> {
    type Error = Diagnostic;

    fn mix(&mut self, memory: usize, stage: usize) -> SourceResult<Vec<Rational>> {
        self.mix_at(memory, stage)
            .map_err(|error| self.noted(error, stage))
    }

    fn next(&mut self, memory: usize, stage: usize, cell: usize) -> SourceResult<usize> {
        self.next_at(memory, stage, cell)
            .map_err(|error| self.noted(error, stage))
    }
}
