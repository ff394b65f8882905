//! For given strategies: beliefs under which the replies are best, and what a criterion has against them.

use super::deterrence::{Temptation, is_among};
use super::model::{At, Axes, Layout, Model, belief_in};
use super::packing::Unpacker;
use super::replies::{Chooser, Play};
use super::schedule::Schedule;
use super::support::unanswered;
use super::{members, require_formulas};
use crate::continuous::cells::Cell;
use crate::continuous::solver::{History, Solver, substitute};
use selten_game::signalling::Signalling;
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::beliefs::Criterion;
use selten_verify::continuous::Rule;
use selten_verify::signalling::{Beliefs, Strategies};

/// A signal at which something fails.
#[derive(Clone, Debug)]
pub struct Objection {
    pub message: usize,
    pub signal: Vec<Real>,
    /// The types that may be believed in after it.
    pub credible: Vec<usize>,
}

/// Answers questions about one profile.
pub struct Inquiry<'q, 'a> {
    model: &'q Model<'a>,
    solver: &'q mut Solver<'a>,
    strategies: &'q Strategies,
    /// By signal that is sent.
    signals: Vec<Vec<Formula>>,
}

/// Puts some questions about a profile.
pub fn inquire<T>(
    game: &Signalling,
    strategies: &Strategies,
    control: &Control,
    questions: impl FnOnce(&mut Inquiry) -> Result<T>,
) -> Result<T> {
    let layout = Layout::new(game);
    let mut solver = Solver::new(&layout.whole, control);
    let model = Model::new(&mut solver, game, &layout, true)?;
    let mut signals = Vec::new();
    for sent in &strategies.sent {
        signals.push(
            sent.values
                .iter()
                .map(|own| solver.scope.constant(own.clone()))
                .collect(),
        );
    }
    questions(&mut Inquiry {
        model: &model,
        solver: &mut solver,
        strategies,
        signals,
    })
}

/// What a rule gives after some moves.
fn apply(solver: &mut Solver, rule: &Rule, history: &History) -> Result<Formula> {
    let choice = rule.choice(|test| {
        solver
            .scope
            .sign(&substitute(&test.clone().into(), history)?)
    })?;
    let unknown = || {
        Error::Limit(
            "beliefs are found only for strategies that are made of formulas and tests".into(),
        )
    };
    substitute(choice.ok_or_else(unknown)?, history)
}

impl<'a> Model<'a> {
    /// The pure plays that the strategies give a chance after a signal, each with that chance.
    fn given_plays(
        &self,
        solver: &mut Solver<'a>,
        at: At,
        strategies: &Strategies,
    ) -> Result<Vec<(Formula, Play)>> {
        let history = self.history(at);
        let follow = |solver: &mut Solver<'a>, action: usize| {
            let chooser: Chooser =
                &|solver, decision, history| match strategies.mixes[decision].is_empty() {
                    true => apply(solver, &strategies.rules[decision], history),
                    false => Ok(Rational::from(action).into()),
                };
            self.play(solver, at.message, history.clone(), chooser)
        };
        let Some(first) = follow(solver, 0)? else {
            return Ok(Vec::new());
        };
        let Some(mixer) = first
            .choices
            .iter()
            .find(|own| !strategies.mixes[own.0].is_empty())
        else {
            return Ok(vec![(Rational::ONE.into(), first)]);
        };
        let mut plays = Vec::new();
        for (action, rule) in strategies.mixes[mixer.0].iter().enumerate() {
            let odds = apply(solver, rule, &history)?;
            if solver.scope.sign(&odds)?.is_gt() {
                plays.extend(follow(solver, action)?.map(|play| (odds, play)));
            }
        }
        Ok(plays)
    }

    /// A belief in these types under which each of some plays is an equilibrium.
    fn justification(
        &self,
        solver: &mut Solver<'a>,
        at: At,
        plays: &[(Formula, Play)],
        types: &[usize],
    ) -> Result<Option<Cell>> {
        self.under_some_belief(solver, types, &|solver, belief| {
            let mut best = Vec::new();
            for response in self.responses(solver, at, belief)? {
                best.push(response.to(at, Vec::new())?.replies.remove(0).choices);
            }
            for (_, play) in plays {
                let mut is_best = false;
                for choices in &best {
                    is_best = is_best || are_same_choices(solver, choices, &play.choices)?;
                }
                if !is_best {
                    return Ok(Vec::new());
                }
            }
            Ok(vec![unanswered(at, belief.to_vec())])
        })
    }
}

fn are_same_choices(
    solver: &mut Solver,
    first: &[(usize, Formula)],
    second: &[(usize, Formula)],
) -> Result<bool> {
    if !first
        .iter()
        .map(|own| own.0)
        .eq(second.iter().map(|own| own.0))
    {
        return Ok(false);
    }
    let [first, second] =
        [first, second].map(|all| Vec::from_iter(all.iter().map(|own| own.1.clone())));
    solver.scope.are_equal(&first, &second)
}

fn sent<'s>(strategies: &Strategies, signals: &'s [Vec<Formula>]) -> Vec<At<'s>> {
    let pairs = strategies.sent.iter().zip(signals);
    pairs
        .map(|(own, signal)| At {
            message: own.message,
            signal,
        })
        .collect()
}

impl Inquiry<'_, '_> {
    /// Whether every equilibrium after every signal and belief is known, so that a belief that is not found does not exist.
    pub fn is_exhaustive(&self) -> bool {
        self.solver.doubt().is_none()
    }

    /// What each type gets.
    fn levels(&mut self) -> Result<Vec<Formula>> {
        let game = self.model.game;
        let mut levels = vec![Formula::from(Rational::ZERO); game.types.len()];
        for (at, signal) in sent(self.strategies, &self.signals)
            .into_iter()
            .zip(&self.strategies.sent)
        {
            for (weight, play) in self.model.given_plays(self.solver, at, self.strategies)? {
                for (own, level) in levels.iter_mut().enumerate() {
                    let odds = self.solver.scope.constant(signal.odds[own].clone());
                    let payoff = play.payoffs[own][game.sender].clone();
                    *level += &(odds * &weight * self.model.rounded(self.solver, payoff));
                }
            }
        }
        Ok(levels)
    }

    /// By type, beliefs after the signals of a message that make the replies best; or a signal after which none does.
    /// With `is_d1` they are ones that D1 allows.
    pub fn beliefs(
        &mut self,
        message: usize,
        is_d1: bool,
    ) -> Result<std::result::Result<Vec<Rule>, Objection>> {
        let model = self.model;
        let strategies = self.strategies;
        if is_d1 {
            require_formulas(model)?;
        }
        let levels = if is_d1 { self.levels()? } else { Vec::new() };
        let sent = sent(strategies, &self.signals);
        let senders = model.senders(message);
        let credible = |solver: &mut _, at: At| {
            let own = Temptation {
                model,
                at,
                levels: &levels,
            };
            match is_d1 && !is_among(solver, at, &sent)? {
                true => own.credible(solver, Criterion::D1),
                false => Ok(senders.clone()),
            }
        };
        let probe = Axes::Signal(message, &model.layout.probes[0]);
        let cells = model.sweep(self.solver, probe, &[], &|solver, signal| {
            let at = At { message, signal };
            let plays = model.given_plays(solver, at, strategies)?;
            if plays.is_empty() || is_among(solver, at, &sent)? {
                return Ok(vec![unanswered(at, Vec::new())]);
            }
            let types = credible(solver, at)?;
            let found = model.justification(solver, at, &plays, &types)?;
            Ok(vec![found.unwrap_or_else(|| {
                unanswered(at, vec![Rational::ZERO.into()])
            })])
        })?;

        // A belief that is left blank is Bayes' rule's, or of no account. One that is 0 was not found.
        let mut filled = Vec::new();
        for cell in cells {
            let own = Unpacker(&cell.values).sent();
            let at = At {
                message,
                signal: &own.signal,
            };
            match own.belief.len() {
                0 => filled.push(Cell {
                    spans: cell.spans,
                    ..unanswered(at, self.on_the_path(at)?)
                }),
                1 => {
                    let point = members::inner_point(self.solver, &cell)?;
                    let signal = &Unpacker(&point.values).sent().signal;
                    return Ok(Err(Objection {
                        message,
                        credible: credible(self.solver, At { message, signal })?,
                        signal: self.solver.scope.reals(signal)?,
                    }));
                }
                _ => filled.push(cell),
            }
        }
        Schedule::new(model, self.solver, message, &filled)?
            .beliefs()
            .map(Ok)
    }

    /// By Bayes' rule, if the signal is sent.
    fn on_the_path(&self, at: At) -> Result<Vec<Formula>> {
        let game = self.model.game;
        let is_number = |own: &Formula| {
            own.variables()
                .into_iter()
                .all(|k| self.solver.scope.is_constant(k))
        };
        if at.signal.iter().all(is_number) {
            let values = self.solver.scope.reals(at.signal)?;
            if let Some(signal) = self
                .strategies
                .sent
                .iter()
                .find(|own| own.is_at(at.message, &values))
            {
                return Ok(signal
                    .posterior(game)
                    .1
                    .into_iter()
                    .map(Formula::from)
                    .collect());
            }
        }
        Ok(belief_in(game, &self.model.senders(at.message)[..1], &[]))
    }

    /// An unsent signal at which the outcome fails a criterion, or after which given beliefs break D1.
    pub fn objection(
        &mut self,
        criterion: Criterion,
        beliefs: Option<&Beliefs>,
    ) -> Result<Option<Objection>> {
        require_formulas(self.model)?;
        let levels = self.levels()?;
        let sent = sent(self.strategies, &self.signals);
        for message in 0..self.model.game.messages.len() {
            let found =
                self.model
                    .at_unsent(self.solver, message, (&sent, &levels), &|solver, own| {
                        let credible = match beliefs {
                            Some(beliefs) => believes_too_much(solver, own, &beliefs[message])?,
                            None => own.breaks(solver, criterion)?,
                        };
                        let signal = solver.scope.reals(own.at.signal)?;
                        Ok(credible.map(|credible| Objection {
                            message,
                            signal,
                            credible,
                        }))
                    })?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

/// The types that D1 leaves, if a belief gives another a chance.
fn believes_too_much<'a>(
    solver: &mut Solver<'a>,
    own: Temptation<'_, 'a>,
    belief: &[Rule],
) -> Result<Option<Vec<usize>>> {
    let credible = own.credible(solver, Criterion::D1)?;
    let history = own.model.history(own.at);
    for (_, rule) in belief
        .iter()
        .enumerate()
        .filter(|own| !credible.contains(&own.0))
    {
        let odds = apply(solver, rule, &history)?;
        if solver.scope.sign(&odds)?.is_gt() {
            return Ok(Some(credible));
        }
    }
    Ok(None)
}
