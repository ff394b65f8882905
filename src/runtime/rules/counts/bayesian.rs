//! The payoffs of a Bayesian game among interchangeable players: the last member's, against each tally of the others.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::outline::{Outline, StateOutline, round};
use super::{CHUNK, MAX_MOVES, in_tally};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status};
use crate::runtime::eval::{Context, Game, deeper};
use crate::runtime::rules::{Event, Interpreter, Moves, Play};
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::counts::{BayesianCounts, Draw, MAX_PAYOFFS, State, Tallies};
use selten_math::Rational;

/// `outline` is the game's own.
pub fn bayesian_view(
    cx: &Context,
    game: &Game,
    outline: &Outline,
) -> SourceResult<Arc<BayesianCounts>> {
    game.view(cx, || {
        let interpreter = Interpreter::new(cx, game)?;
        let mut room = MAX_PAYOFFS.min(MAX_MOVES / interpreter.players().len());
        let mut rounds = Vec::new();
        for state in &outline.states {
            rounds.push(Round::new(&interpreter, outline, state, &mut room)?);
        }
        let states = rounds.into_iter().map(Round::into_state);
        Ok(BayesianCounts::new(
            interpreter.players().clone(),
            outline.types.clone(),
            outline.sets.clone(),
            states.collect::<SourceResult<_>>()?,
        )?)
    })
}

/// The players' move in one state.
struct Round<'a> {
    interpreter: &'a Interpreter<'a>,
    outline: &'a Outline,
    state: &'a StateOutline,
    /// For each category, a draw and an action that fall into it.
    examples: Vec<(usize, &'a Value)>,
    /// By draw, by action.
    categories: Vec<Vec<usize>>,
    others: Tallies,
}

impl<'a> Round<'a> {
    /// `room` is how many more payoffs may be stored.
    fn new(
        interpreter: &'a Interpreter,
        outline: &'a Outline,
        state: &'a StateOutline,
        room: &mut usize,
    ) -> SourceResult<Round<'a>> {
        // Unless the rules read the others' types, only their actions count.
        let types_count = interpreter.rules.traits.reads_others_types;
        let mut numbers = FxHashMap::default();
        let mut examples = Vec::new();
        let mut categories = Vec::new();
        for (number, draw) in state.draws.iter().enumerate() {
            let mut own = Vec::new();
            for action in &draw.actions {
                let key = (types_count.then_some(number), action.to_label()?);
                own.push(*numbers.entry(key).or_insert_with(|| {
                    examples.push((number, action));
                    examples.len() - 1
                }));
            }
            categories.push(own);
        }

        let players = interpreter.players().len();
        let options: usize = categories.iter().map(Vec::len).sum();
        let most = *room / options;
        let others = Tallies::new(players - 1, examples.len(), most);
        let Some(others) = others.filter(|own| own.count() <= most) else {
            let what = if types_count {
                "pairs of a type and an action"
            } else {
                "actions"
            };
            let message = format!(
                "even by counts, {players} players with {} {what} need more than {MAX_PAYOFFS} payoffs or {MAX_MOVES} moves, which is the limit",
                examples.len()
            );
            return Err(Diagnostic::limit(message).at(interpreter.span()));
        };
        *room -= others.count() * options;
        Ok(Round {
            interpreter,
            outline,
            state,
            examples,
            categories,
            others,
        })
    }

    fn into_state(self) -> SourceResult<State> {
        let mut draws = Vec::new();
        for (number, draw) in self.state.draws.iter().enumerate() {
            draws.push(Draw {
                probability: draw.probability.clone(),
                set: draw.set,
                categories: self.categories[number].clone(),
                payoffs: self.payoffs(number)?,
            });
        }
        Ok(State {
            probability: self.state.probability.clone(),
            draws,
            others: self.others,
        })
    }

    /// By action, by rank.
    fn payoffs(&self, draw: usize) -> SourceResult<Vec<Arc<[Rational]>>> {
        let tallies = self.others.count();
        let step = CHUNK.div_ceil(self.others.players() + 32);
        let firsts: Vec<usize> = (0..tallies).step_by(step).collect();

        // In batches, so that an early error ends the work early and is the same on any number of threads.
        let mut payoffs = vec![Vec::with_capacity(tallies); self.categories[draw].len()];
        for batch in firsts.chunks(32) {
            let batch: Vec<_> = batch
                .par_iter()
                .map(|&first| self.pay(draw, first..tallies.min(first + step)))
                .collect();
            for paid in batch {
                for (all, more) in payoffs.iter_mut().zip(paid?) {
                    all.extend(more);
                }
            }
        }
        Ok(payoffs.into_iter().map(Arc::from).collect())
    }

    /// What each action of a draw pays against the tallies of these ranks.
    fn pay(&self, draw: usize, ranks: Range<usize>) -> SourceResult<Vec<Vec<Rational>>> {
        let Interpreter { cx, game, .. } = *self.interpreter;
        let mut interpreter = Interpreter::new(cx, game)?;
        interpreter.only_paying = Some(vec![self.others.players()]);
        let mut openings = FxHashMap::default();
        let mut payoffs = vec![Vec::new(); self.categories[draw].len()];
        for rank in ranks {
            let total = Some(self.others.count() as u64);
            cx.control.report("tallies", rank as u64, total)?;

            // One profile of types and actions stands for the tally.
            let tally = self.others.tally(rank);
            let mut types = Vec::new();
            let mut actions = Vec::new();
            for (&(own, action), &count) in self.examples.iter().zip(&tally) {
                types.resize(types.len() + count, own);
                actions.resize(actions.len() + count, action.clone());
            }
            types.push(draw);
            if !openings.contains_key(&types) {
                let opening = round(&interpreter, &self.state.path, &types);
                let opening = opening.map_err(|error| self.in_play(error, draw, &tally))?;
                openings.insert(types.clone(), opening);
            }

            let paid = self.against(&interpreter, draw, &openings[&types], &actions);
            let paid = paid.map_err(|error| self.in_play(error, draw, &tally))?;
            for (all, payoff) in payoffs.iter_mut().zip(paid) {
                all.push(payoff);
            }
        }
        Ok(payoffs)
    }

    /// What each action of the last member pays against these of the others.
    fn against(
        &self,
        interpreter: &Interpreter,
        draw: usize,
        (opening, moves): &(Play, Moves),
        others: &[Value],
    ) -> SourceResult<Vec<Rational>> {
        let actions = &self.state.draws[draw].actions;
        let own = &moves[others.len()..];
        if own[0].count()? != actions.len() {
            bail!(own[0].span => "what is offered here depends on the others' types, which the player has not seen");
        }
        let mut before = opening.clone();
        interpreter.choose_values(&mut before, moves, others)?;
        let mut payoffs = Vec::new();
        for action in actions.chunks(1) {
            let mut play = before.clone();
            interpreter.choose_values(&mut play, own, action)?;
            payoffs.push(expected_payoff(interpreter, play, others.len())?);
        }
        Ok(payoffs)
    }

    fn in_play(&self, error: Diagnostic, draw: usize, tally: &[usize]) -> Diagnostic {
        if error.status == Status::Stopped {
            return error;
        }
        let actions = self.examples.iter().map(|own| own.1.to_label());
        let actions: Vec<Label> = actions.filter_map(Result::ok).collect();
        let set = &self.outline.sets[self.state.draws[draw].set];
        let note = format!(
            "those are the others, and the last member is at {}",
            set.name
        );
        in_tally(error, tally, &actions).note(note)
    }
}

/// Over the moves of chance that are left.
fn expected_payoff(
    interpreter: &Interpreter,
    mut play: Play,
    player: usize,
) -> SourceResult<Rational> {
    let moves = loop {
        match interpreter.advance(&mut play)? {
            Event::Moves(moves) => break moves,
            Event::Reveal { .. } => {}
            _ => {
                let payoff = interpreter.game.to_rational(&play.payoffs()[player]);
                return payoff.at(interpreter.span());
            }
        }
    };
    moves[0].count()?;
    let Some(lottery) = interpreter.lottery(&moves[0])? else {
        bail!(
            "{} goes on after its family has moved",
            interpreter.game.name()
        )
    };
    let mut mean = Rational::ZERO;
    for (outcome, probability) in lottery.probabilities.iter().enumerate() {
        interpreter.cx.tick()?;
        let mut next = play.clone();
        interpreter.choose(&mut next, &moves, &[outcome])?;
        mean += deeper(|| expected_payoff(interpreter, next, player))? * probability;
    }
    Ok(mean)
}
