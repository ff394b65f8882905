//! The outcomes in which given sets of types share their signals, as nested ranges.
//!
//! The signals are placed one after another. Each is swept with the probabilities that its belief and its reply need, and
//! is held against the incentive constraints with those before it, so that most of the ranges end early.

use itertools::Itertools;

use super::deterrence::{Trial, is_among};
use super::model::{At, Axes, Model, belief_in, rest_of};
use super::packing::Packer;
use super::replies::Response;
use super::shape::{Security, unless_too_hard};
use crate::continuous::cells::Cell;
use crate::continuous::scope::too_curved;
use crate::continuous::solver::Solver;
use selten_game::signalling::Outcome;
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Real, Result};
use selten_verify::beliefs::Criterion;

/// The greatest sum of the squared degrees of the irrational numbers that are met in one search for hybrids.
const MAX_SQUARED_DEGREES: usize = 600;

/// For each signal, the types that send it. A type sends one signal or two.
pub(super) type Pools = Vec<Vec<usize>>;

/// The ways to split some types into pools, from the finest. Types and pools keep the order that is given.
pub(super) fn partitions(types: &[usize]) -> Vec<Pools> {
    let mut all = vec![Pools::new()];
    for &own in types {
        for pools in std::mem::take(&mut all) {
            all.push([pools.clone(), vec![vec![own]]].concat());
            for place in (0..pools.len()).rev() {
                let mut joined = pools.clone();
                joined[place].push(own);
                all.push(joined);
            }
        }
    }
    all
}

/// Those in which one type sends two signals, which come from different types. With two types, both may.
pub(super) fn hybrids(types: &[usize]) -> Vec<Pools> {
    let rank = |own: &usize| types.iter().position(|other| other == own);
    let mut all = Vec::new();
    for &mixer in types {
        // The type takes part twice.
        for mut pools in partitions(&[types, &[mixer]].concat()) {
            for pool in &mut pools {
                pool.sort_by_key(rank);
            }
            let needs_odds = |pool: &[usize]| pool.len() > 1 && pool.contains(&mixer);
            pools.sort_by_key(|pool| (needs_odds(pool), Vec::from_iter(pool.iter().map(rank))));
            if pools.iter().all_unique() && pools.iter().all(|pool| pool.iter().all_unique()) {
                all.push(pools);
            }
        }
    }
    if let &[first, second] = types {
        all.push(vec![vec![first], vec![second], vec![first, second]]);
    }
    all.into_iter().unique().collect()
}

pub(super) struct Search<'s, 'a> {
    pub model: &'s Model<'a>,
    /// By type and message.
    pub securities: &'s [Vec<Security>],
    pub criterion: Option<Criterion>,
    pub pools: &'s [Vec<usize>],
}

/// The signals that have been placed.
#[derive(Clone, Default)]
struct Placed {
    signals: Vec<(usize, Vec<Formula>)>,
    responses: Vec<Response>,
    /// By type: the probability of its first signal.
    shares: Vec<Option<Formula>>,
    /// By type: what it gets.
    levels: Vec<Option<Formula>>,
    /// Where the irrational numbers of this search start among the variables, if they count towards a limit.
    first_constant: Option<usize>,
}

impl Placed {
    /// Hybrids may call for many roots of a high degree, which take far longer than their comparisons tell.
    fn require_plain_numbers(&self, solver: &Solver) -> Result<()> {
        let values = &solver.scope.values;
        let mut weight = 0;
        for value in &values[self.first_constant.unwrap_or(values.len())..] {
            if let Some(Real::Algebraic(root)) = value {
                weight += (root.polynomial().len() - 1).pow(2);
            }
        }
        match weight > MAX_SQUARED_DEGREES {
            true => Err(Error::Limit(
                "the ranges take too many irrational numbers".into(),
            )),
            false => Ok(()),
        }
    }

    fn sent(&self) -> Vec<At<'_>> {
        let signals = self.signals.iter();
        signals
            .map(|(message, signal)| At {
                message: *message,
                signal,
            })
            .collect()
    }
}

impl<'a> Search<'_, 'a> {
    /// Each cell's values are a packed [`Outcome`]. Ranges that have no formula may have one in the reverse order.
    pub fn run(&self, solver: &mut Solver<'a>) -> Result<Vec<Cell>> {
        match self.in_this_order(solver) {
            Err(error) if error == too_curved() && self.pools.len() > 1 => {
                let pools = &Vec::from_iter(self.pools.iter().rev().cloned());
                Search { pools, ..*self }.in_this_order(solver)
            }
            found => found,
        }
    }

    fn in_this_order(&self, solver: &mut Solver<'a>) -> Result<Vec<Cell>> {
        let types = 0..self.model.game.types.len();
        let is_pure =
            |own: usize| self.pools.iter().filter(|pool| pool.contains(&own)).count() == 1;
        let is_limited = solver.scope.control.limits_work() && !types.clone().all(is_pure);
        let placed = Placed {
            first_constant: is_limited.then_some(solver.scope.values.len()),
            signals: Vec::new(),
            responses: Vec::new(),
            shares: types
                .clone()
                .map(|own| is_pure(own).then(|| Rational::ONE.into()))
                .collect(),
            levels: types.map(|_| None).collect(),
        };
        self.place_signal(solver, &placed)
    }

    fn place_signal(&self, solver: &mut Solver<'a>, placed: &Placed) -> Result<Vec<Cell>> {
        let model = self.model;
        let turn = placed.signals.len();
        let Some(pool) = self.pools.get(turn) else {
            return self.finish(solver, placed);
        };
        let mut cells = Vec::new();
        for message in 0..model.game.messages.len() {
            if !pool.iter().all(|&own| model.can_send(own, message)) {
                continue;
            }
            let axes = Axes::Signal(message, &model.layout.sent[turn]);
            cells.extend(model.sweep(solver, axes, &[], &|solver, signal| {
                if is_among(solver, At { message, signal }, &placed.sent())? {
                    return Ok(Vec::new());
                }
                let mut placed = placed.clone();
                placed.signals.push((message, signal.to_vec()));
                self.place_reply(solver, &placed)
            })?);
        }
        Ok(cells)
    }

    /// The probability that a type sends the signal of some turn.
    fn odds(&self, placed: &Placed, sender: usize, turn: usize) -> Formula {
        let first = self.pools.iter().position(|pool| pool.contains(&sender));
        match &placed.shares[sender] {
            Some(share) if first == Some(turn) => share.clone(),
            Some(share) if self.pools[turn].contains(&sender) => {
                rest_of(std::slice::from_ref(share))
            }
            _ => Rational::ZERO.into(),
        }
    }

    /// To the last signal, with the probabilities that its belief needs.
    fn place_reply(&self, solver: &mut Solver<'a>, placed: &Placed) -> Result<Vec<Cell>> {
        let model = self.model;
        let turn = placed.responses.len();
        let pool = &self.pools[turn];
        if let Some(&mixer) = pool
            .iter()
            .find(|&&own| pool.len() > 1 && placed.shares[own].is_none())
        {
            return model.sweep_inside(solver, model.layout.shares[mixer], &|solver, share| {
                let mut placed = placed.clone();
                placed.shares[mixer] = Some(share.clone());
                self.place_reply(solver, &placed)
            });
        }

        // Bayes' rule.
        let weight = |&own: &usize| {
            self.odds(placed, own, turn) * Formula::from(model.game.types[own].prior.clone())
        };
        let total = pool
            .iter()
            .map(weight)
            .fold(Formula::from(Rational::ZERO), |sum, own| sum + own);
        let odds = Vec::from_iter(pool[1..].iter().map(|own| weight(own) / &total));
        let at = placed.sent()[turn];
        let responses = model.responses(solver, at, &belief_in(model.game, pool, &odds))?;

        let mut cells = Vec::new();
        for response in &responses {
            cells.extend(self.follow(solver, placed, response.clone())?);
        }
        for [first, second] in model
            .mixable(at.message, &responses)
            .into_iter()
            .filter(|_| model.may_mix)
        {
            cells.extend(model.sweep_inside(
                solver,
                model.layout.sent[turn].weight,
                &|solver, weight| self.follow(solver, placed, first.mixed(weight, second)),
            )?);
        }
        Ok(cells)
    }

    /// Goes on to the next signal, if the last one meets the incentive constraints with this response.
    fn follow(
        &self,
        solver: &mut Solver<'a>,
        placed: &Placed,
        response: Response,
    ) -> Result<Vec<Cell>> {
        let turn = placed.responses.len();
        placed.require_plain_numbers(solver)?;
        let mut levels = placed.levels.clone();
        for sender in self.model.senders(placed.signals[turn].0) {
            let worth = &response.worth[sender];
            let is_kept = match (&placed.levels[sender], self.pools[turn].contains(&sender)) {
                (Some(level), true) => solver.scope.compare(level, worth)?.is_eq(),
                (Some(level), false) => solver.scope.compare(level, worth)?.is_ge(),
                (None, true) => self.is_content(solver, placed, sender, worth)?,
                (None, false) => continue,
            };
            if !is_kept {
                return Ok(Vec::new());
            }
            levels[sender].get_or_insert_with(|| worth.clone());
        }
        if solver.scope.is_on_a_border() {
            return Ok(Vec::new());
        }
        let mut placed = placed.clone();
        placed.levels = levels;
        placed.responses.push(response);
        self.place_signal(solver, &placed)
    }

    /// Whether a payoff is at least what a type can make sure of, and what the earlier signals pay it.
    fn is_content(
        &self,
        solver: &mut Solver,
        placed: &Placed,
        sender: usize,
        payoff: &Formula,
    ) -> Result<bool> {
        let mut others = Vec::new();
        for security in &self.securities[sender] {
            match security {
                Security::Unknown => {}
                Security::Level(level) => others.push(level),
                Security::Unbounded => return Ok(false),
            }
        }
        for ((message, _), response) in placed.signals.iter().zip(&placed.responses) {
            others.extend(
                self.model
                    .can_send(sender, *message)
                    .then(|| &response.worth[sender]),
            );
        }
        for other in others {
            if solver.scope.compare(payoff, other)?.is_lt() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The outcome, if the signals that nobody sends can be deterred.
    fn finish(&self, solver: &mut Solver<'a>, placed: &Placed) -> Result<Vec<Cell>> {
        let model = self.model;
        let levels = Vec::from_iter(placed.levels.iter().flatten().cloned());
        let sent = placed.sent();
        if let Some(criterion) = self.criterion
            && unless_too_hard(model.breaks_nearby(solver, (&sent, &levels), criterion))?
                == Some(true)
        {
            return Ok(Vec::new());
        }
        for (message, shape) in model.shapes.iter().enumerate() {
            let senders = model.senders(message);
            let mut fails = |trial: Trial<'_, 'a, ()>| -> Result<bool> {
                Ok(model
                    .at_unsent(solver, message, (&sent, &levels), trial)?
                    .is_some())
            };

            // Where one belief is worst for all, it deters each type that gets what it can make sure of.
            let is_secured = |&own: &usize| self.securities[own][message] != Security::Unknown;
            let is_settled = shape.is_ordered && senders.iter().all(is_secured);
            if !is_settled
                && fails(
                    &|solver, own| Ok((!own.can_be_deterred(solver, &senders)?).then_some(())),
                )?
            {
                return Ok(Vec::new());
            }
            if let Some(criterion) = self.criterion
                && fails(&|solver, own| Ok(own.breaks(solver, criterion)?.map(drop)))?
            {
                return Ok(Vec::new());
            }
        }

        let mut packer = Packer::default();
        packer.outcome(&self.outcome(placed, levels)?);
        Ok(vec![Cell {
            values: packer.0,
            spans: Vec::new(),
        }])
    }

    fn outcome(&self, placed: &Placed, levels: Vec<Formula>) -> Result<Outcome<Formula>> {
        let game = self.model.game;
        let mut outcome = Outcome {
            sent: Vec::new(),
            interim: levels,
            payoffs: vec![Rational::ZERO.into(); game.tree.players.len()],
        };
        for (turn, (at, response)) in placed.sent().into_iter().zip(&placed.responses).enumerate() {
            let odds =
                Vec::from_iter((0..game.types.len()).map(|own| self.odds(placed, own, turn)));
            for &sender in &self.pools[turn] {
                let reach = &odds[sender] * Formula::from(game.types[sender].prior.clone());
                for (total, payoff) in outcome.payoffs.iter_mut().zip(response.payoffs(sender)?) {
                    *total += &(&reach * payoff);
                }
            }
            outcome.sent.push(response.to(at, odds)?);
        }
        Ok(outcome)
    }

    /// Whether these types might all mix between two signals that no other type sends. It is enough that they are
    /// indifferent, under any beliefs in them, at payoffs that they would accept.
    pub fn may_have_twins(&self, solver: &mut Solver<'a>, pool: &[usize]) -> Result<bool> {
        let nothing = Placed::default();
        self.any_response(solver, pool, 0, &|solver, first, response| {
            for &sender in pool {
                if !self.is_content(solver, &nothing, sender, &response.worth[sender])? {
                    return Ok(false);
                }
            }
            let of_pool =
                |own: &Response| Vec::from_iter(pool.iter().map(|&k| own.worth[k].clone()));
            self.any_response(solver, pool, 1, &|solver, second, other| {
                Ok(solver
                    .scope
                    .are_equal(&of_pool(response), &of_pool(other))?
                    && !is_among(solver, second, &[first])?)
            })
        })
    }

    /// Whether a test passes at some signal of these types, belief in them, and equilibrium after it.
    fn any_response(
        &self,
        solver: &mut Solver<'a>,
        pool: &[usize],
        probe: usize,
        test: &dyn Fn(&mut Solver<'a>, At, &Response) -> Result<bool>,
    ) -> Result<bool> {
        let model = self.model;
        let probe = &model.layout.probes[probe];
        let under = |solver: &mut Solver<'a>, at: At, odds: &[Formula]| {
            let responses = model.responses(solver, at, &belief_in(model.game, pool, odds))?;
            let mut is_found = false;
            for response in &responses {
                is_found = is_found || test(solver, at, response)?;
            }
            for [first, second] in model.mixable(at.message, &responses) {
                is_found = is_found
                    || model.any(solver, Axes::Simplex(&[probe.weight]), &|solver, weight| {
                        test(solver, at, &first.mixed(&weight[0], second))
                    })?;
            }
            Ok(is_found)
        };
        let beliefs = Axes::Simplex(&probe.belief[..pool.len() - 1]);
        for message in 0..model.game.messages.len() {
            if pool.iter().all(|&own| model.can_send(own, message))
                && model.any(solver, Axes::Signal(message, probe), &|solver, signal| {
                    model.any(solver, beliefs, &|solver, odds| {
                        under(solver, At { message, signal }, odds)
                    })
                })?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
