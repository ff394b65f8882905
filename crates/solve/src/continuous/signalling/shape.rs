//! How the types' payoffs after a signal vary with the belief. Most models are monotone, and once that is proved, only the
//! beliefs that are sure of a type need to be tried.

use std::cell::{Cell, RefCell};

use itertools::Itertools;

use super::deterrence::Temptation;
use super::model::{At, Axes, Layout, Model, belief_in};
use super::replies::Response;
use crate::continuous::scope::is_too_hard;
use crate::continuous::solver::Solver;
use crate::continuous::stretches::Ends;
use selten_game::signalling::Signalling;
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Result};
use selten_verify::continuous::nearby;

/// The most comparisons of one proof.
const MAX_COMPARISONS: usize = 100_000;

/// What holds at every signal of a message.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    /// The replies to every belief are known as formulas. If not, the next is only assumed.
    pub has_formulas: bool,
    /// A belief pays each type between the least and the most that a sure belief in one of its types does.
    pub is_between: bool,
    /// Besides, among any sure beliefs there is one that is worst for all the types.
    pub is_ordered: bool,
    /// The types' payoffs move along one line as the belief changes.
    pub is_straight: bool,
}

/// Does some work within so many comparisons, unless the limits on work are lifted. Nothing if it is past the solver.
pub(super) fn attempt<'a, T>(
    solver: &mut Solver<'a>,
    most: usize,
    work: impl FnOnce(&mut Solver<'a>) -> Result<T>,
) -> Result<Option<T>> {
    unless_too_hard(solver.within(budget(solver, most), work))
}

pub(super) fn budget(solver: &Solver, most: usize) -> usize {
    if solver.scope.control.limits_work() {
        most
    } else {
        usize::MAX
    }
}

/// Nothing if the work is past the solver's limits.
pub(super) fn unless_too_hard<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(error) if is_too_hard(&error) => Ok(None),
        found => found.map(Some),
    }
}

/// Whether a property fails at a signal, for an equilibrium under some belief, given those under the sure beliefs.
type Failure<'f, 'a> = &'f dyn Fn(&mut Solver<'a>, &Response, &[Response]) -> Result<bool>;

impl<'a> Model<'a> {
    pub fn new(
        solver: &mut Solver<'a>,
        game: &'a Signalling,
        layout: &'a Layout,
        may_mix: bool,
    ) -> Result<Model<'a>> {
        solver.tries_all_regimes = true;
        let mut model = Model {
            game,
            layout,
            may_mix,
            tables: RefCell::default(),
            has_other_ties: Cell::new(false),
            rounds_constants: false,
            shapes: Vec::new(),
            order: (0..game.types.len()).collect(),
        };
        model.order = model.by_reputation(solver)?;
        for message in 0..game.messages.len() {
            let shape = model.shape(solver, message)?;
            model.shapes.push(shape);
        }
        model.rounds_constants = true;
        Ok(model)
    }

    /// The types, by what the senders get in all from being taken for them, at a few signals.
    fn by_reputation(&self, solver: &mut Solver<'a>) -> Result<Vec<usize>> {
        let totals = RefCell::new(vec![0.0; self.game.types.len()]);
        let add = |solver: &mut Solver<'a>, at: At| {
            for believed in self.senders(at.message) {
                let responses = self.sure_responses(solver, at, &[believed])?;
                for worth in responses.iter().take(1).flat_map(|own| &own.worth) {
                    totals.borrow_mut()[believed] += solver.scope.real(worth)?.to_f64();
                }
            }
            Ok(false)
        };
        for message in 0..self.game.messages.len() {
            let probe = Axes::Signal(message, &self.layout.probes[0]);
            self.any(solver, probe, &|solver, signal| {
                add(solver, At { message, signal })
            })?;
        }
        let totals = totals.into_inner();
        Ok((0..totals.len())
            .sorted_by(|&a, &b| totals[a].total_cmp(&totals[b]))
            .collect())
    }

    fn shape(&self, solver: &mut Solver<'a>, message: usize) -> Result<Shape> {
        let senders = self.senders(message);
        let has_formulas = match self.table(solver, message, Vec::new()) {
            Err(Error::Stopped) => return Err(Error::Stopped),
            table => table.is_ok(),
        };
        let mut never = |failure: Failure<'_, 'a>| -> Result<bool> {
            let found = attempt(solver, MAX_COMPARISONS, |solver| {
                self.ever(solver, message, failure)
            });
            Ok(found? == Some(false))
        };
        let is_between =
            !has_formulas || never(&|solver, own, sure| is_outside(solver, own, sure, &senders))?;
        let is_straight = has_formulas
            && is_between
            && never(&|solver, own, sure| is_bent(solver, own, sure, &senders))?;

        let probe = Axes::Signal(message, &self.layout.probes[0]);
        let is_ordered = is_between
            && unless_too_hard(self.any(solver, probe, &|solver, signal| {
                let sure = self.sure_responses(solver, At { message, signal }, &senders)?;
                is_unordered(solver, &sure, &senders)
            }))? == Some(false);
        Ok(Shape {
            has_formulas,
            is_between,
            is_ordered,
            is_straight,
        })
    }

    /// Whether a property fails at some signal and belief.
    fn ever(
        &self,
        solver: &mut Solver<'a>,
        message: usize,
        failure: Failure<'_, 'a>,
    ) -> Result<bool> {
        let senders = self.senders(message);
        let probe = &self.layout.probes[0];
        let beliefs = Axes::Simplex(&probe.belief[..senders.len() - 1]);
        let fails = |solver: &mut Solver<'a>, at: At, odds: &[Formula], sure: &[Response]| {
            for own in self.responses(solver, at, &belief_in(self.game, &senders, odds))? {
                if failure(solver, &own, sure)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        self.any(solver, Axes::Signal(message, probe), &|solver, signal| {
            let at = At { message, signal };
            let sure = self.sure_responses(solver, at, &senders)?;
            self.any(solver, beliefs, &|solver, odds| {
                fails(solver, at, odds, &sure)
            })
        })
    }

    /// What a type can make sure of with one message, whatever is believed: the supremum of its worst payoffs.
    fn security_by(
        &self,
        solver: &mut Solver<'a>,
        sender: usize,
        message: usize,
    ) -> Result<Security> {
        let senders = self.senders(message);
        let probe = Axes::Signal(message, &self.layout.probes[0]);
        let least = self.find(solver, probe, &[], &|solver, signal| {
            let sure = self.sure_responses(solver, At { message, signal }, &senders)?;
            let payoffs = solver
                .scope
                .reals(sure.iter().map(|own| &own.worth[sender]))?;
            Ok(payoffs.iter().map(nearby).min())
        })?;
        let Some(least) = least else {
            return Ok(Security::Unknown);
        };

        // The levels that some signal is sure to exceed end at the supremum.
        let unknown = solver.spare(self.layout.level);
        let level = Formula::variable(unknown);
        let levels = Ends {
            low: (least.floor() - Rational::ONE).into(),
            high: None,
        };
        let by_type = vec![level; self.game.types.len()];
        let exceeds = |solver: &mut Solver<'a>, signal: &[Formula]| {
            let own = Temptation {
                model: self,
                at: At { message, signal },
                levels: &by_type,
            };
            Ok(own.is_in_the_game(solver)? && own.is_sure_to_gain(solver, sender, &senders)?)
        };
        let stretches =
            solver.stretches(unknown, &levels, |solver| self.any(solver, probe, &exceeds))?;
        Ok(match stretches.into_iter().find(|own| !own.found) {
            Some(first) if first.ends.low == levels.low => Security::Unknown,
            Some(first) => Security::Level(first.ends.low),
            None => Security::Unbounded,
        })
    }

    /// By type and message.
    pub fn securities(&self, solver: &mut Solver<'a>) -> Result<Vec<Vec<Security>>> {
        let mut all = vec![Vec::new(); self.game.types.len()];
        for (sender, by_message) in all.iter_mut().enumerate() {
            for message in 0..self.game.messages.len() {
                let mut found = None;
                if self.can_send(sender, message) {
                    let work = |solver: &mut Solver<'a>| self.security_by(solver, sender, message);
                    found = attempt(solver, MAX_COMPARISONS, work)?;
                }
                by_message.push(found.unwrap_or(Security::Unknown));
            }
        }
        Ok(all)
    }
}

/// The least that a type gets in any equilibrium.
#[derive(Clone, PartialEq)]
pub(super) enum Security {
    Unknown,
    Level(Formula),
    Unbounded,
}

/// Whether some type gets more or less than under every sure belief in a type that is believed in.
fn is_outside(
    solver: &mut Solver,
    own: &Response,
    sure: &[Response],
    senders: &[usize],
) -> Result<bool> {
    let mut bounds = Vec::new();
    for other in sure {
        if let Some(believed) = other.belief.iter().position(|odds| !odds.is_zero())
            && solver.scope.sign(&own.belief[believed])?.is_gt()
        {
            bounds.push(other);
        }
    }
    for &sender in senders {
        let mut is_bounded = [false; 2];
        for bound in &bounds {
            let order = solver
                .scope
                .compare(&own.worth[sender], &bound.worth[sender])?;
            is_bounded[0] |= order.is_ge();
            is_bounded[1] |= order.is_le();
            if is_bounded == [true; 2] {
                break;
            }
        }
        if is_bounded != [true; 2] {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the payoffs lie off a line through those under two sure beliefs.
fn is_bent(
    solver: &mut Solver,
    own: &Response,
    sure: &[Response],
    senders: &[usize],
) -> Result<bool> {
    for [first, second] in sure.iter().array_combinations() {
        let step = |to: &Response, sender: usize| &to.worth[sender] - &first.worth[sender];
        for [&a, &b] in senders.iter().array_combinations() {
            let area = step(own, a) * step(second, b) - step(own, b) * step(second, a);
            if solver.scope.sign(&area)?.is_ne() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Whether two types disagree on which of two equilibria is the better.
fn is_unordered(solver: &mut Solver, responses: &[Response], senders: &[usize]) -> Result<bool> {
    for [first, second] in responses.iter().array_combinations() {
        let mut orders = Vec::new();
        for &sender in senders {
            orders.push(
                solver
                    .scope
                    .compare(&first.worth[sender], &second.worth[sender])?,
            );
        }
        if orders.iter().any(|own| own.is_lt()) && orders.iter().any(|own| own.is_gt()) {
            return Ok(true);
        }
    }
    Ok(false)
}
