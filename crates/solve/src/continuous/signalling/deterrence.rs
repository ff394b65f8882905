//! Whether the signals that nobody sends can be deterred, and by beliefs that a criterion allows (Cho and Kreps,
//! "Signaling games and stable equilibria", 1987).
//!
//! Only the types' payoffs in equilibrium matter to that. They are called `levels` here.

use std::cmp::Ordering::{Equal, Greater, Less};

use itertools::Itertools;

use super::model::{At, Axes, Model, belief_in};
use super::replies::Response;
use crate::continuous::solver::Solver;
use selten_game::continuous::Signs;
use selten_math::Result;
use selten_math::polynomial::Formula;
use selten_verify::beliefs::Criterion;

const NO_GAIN: Signs = Less..=Equal;
const NO_LOSS: Signs = Equal..=Greater;
const GAIN: Signs = Greater..=Greater;

/// One signal, as the types see it from an equilibrium.
#[derive(Clone, Copy)]
pub(super) struct Temptation<'t, 'a> {
    pub model: &'t Model<'a>,
    pub at: At<'t>,
    pub levels: &'t [Formula],
}

/// Types, each with the signs that its gain may have.
type Demands<'d> = &'d [(usize, Signs)];

/// Which mixed replies count.
#[derive(Clone, Copy, PartialEq)]
enum Mixing {
    /// Those that a listed strategy may use.
    Listed,
    All,
}

impl<'a> Temptation<'_, 'a> {
    fn meets(&self, solver: &mut Solver, response: &Response, demands: Demands) -> Result<bool> {
        for (sender, signs) in demands {
            let gain = solver
                .scope
                .compare(&response.worth[*sender], &self.levels[*sender])?;
            if !signs.contains(&gain) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn any_meets(
        &self,
        solver: &mut Solver,
        responses: &[Response],
        demands: Demands,
    ) -> Result<bool> {
        for response in responses {
            if self.meets(solver, response, demands)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn deterrence(&self) -> Vec<(usize, Signs)> {
        let senders = self.model.senders(self.at.message).into_iter();
        senders.map(|own| (own, NO_GAIN)).collect()
    }

    /// Whether no type gains by the signal if this follows.
    pub fn is_deterred_by(&self, solver: &mut Solver, response: &Response) -> Result<bool> {
        self.meets(solver, response, &self.deterrence())
    }

    /// Whether some belief in these types has an equilibrium that meets the demands.
    fn can_meet(
        &self,
        solver: &mut Solver<'a>,
        types: &[usize],
        demands: Demands,
        mixing: Mixing,
    ) -> Result<bool> {
        let model = self.model;
        let shape = model.shapes[self.at.message];
        let mut sure = Vec::new();
        for &own in types {
            let responses = model.sure_responses(solver, self.at, &[own])?;
            if self.any_meets(solver, &responses, demands)? {
                return Ok(true);
            }
            sure.extend(responses);
        }

        // What no sure belief gives one type, no belief does.
        for demand in demands.iter().filter(|_| shape.is_between) {
            if !self.any_meets(solver, &sure, std::slice::from_ref(demand))? {
                return Ok(false);
            }
        }
        if !shape.has_formulas {
            return Ok(false);
        }
        if shape.is_straight && mixing == Mixing::All {
            for [first, second] in sure.iter().array_combinations() {
                if self.meets_between(solver, [first, second], demands)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }

        let probe = &model.layout.probes[0];
        model.any(
            solver,
            Axes::Simplex(&probe.belief[..types.len() - 1]),
            &|solver, odds| {
                let responses =
                    model.responses(solver, self.at, &belief_in(model.game, types, odds))?;
                if self.any_meets(solver, &responses, demands)? {
                    return Ok(true);
                }
                let pairs = match mixing {
                    Mixing::All => responses.iter().array_combinations().collect(),
                    Mixing::Listed if model.may_mix => model.mixable(self.at.message, &responses),
                    Mixing::Listed => Vec::new(),
                };
                for [first, second] in pairs {
                    if self.meets_between(solver, [first, second], demands)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            },
        )
    }

    /// Whether some mixture of two equilibria meets the demands, of which none is strict unless it is the only one.
    fn meets_between(
        &self,
        solver: &mut Solver,
        ends: [&Response; 2],
        demands: Demands,
    ) -> Result<bool> {
        // Each demand that holds at one end alone holds up to some point of the way. Its slack at each end tells where.
        let mut by_end = [Vec::new(), Vec::new()];
        for demand @ (sender, signs) in demands {
            let mut holds = [false; 2];
            for (holds, end) in holds.iter_mut().zip(ends) {
                *holds = self.meets(solver, end, std::slice::from_ref(demand))?;
            }
            let slacks = ends.map(|end| match *signs == NO_GAIN {
                true => &self.levels[*sender] - &end.worth[*sender],
                false => &end.worth[*sender] - &self.levels[*sender],
            });
            match holds {
                [false, false] => return Ok(false),
                [true, false] => by_end[0].push(slacks),
                [false, true] => by_end[1].push(slacks),
                [true, true] => {}
            }
        }
        for (falling, rising) in by_end[0].iter().cartesian_product(&by_end[1]) {
            let order = solver
                .scope
                .compare(&(&rising[0] * &falling[1]), &(&falling[0] * &rising[1]))?;
            if order.is_gt() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the payoffs after the signal are defined.
    pub fn is_in_the_game(&self, solver: &mut Solver<'a>) -> Result<bool> {
        let senders = self.model.senders(self.at.message);
        Ok(!self
            .model
            .sure_responses(solver, self.at, &senders[..1])?
            .is_empty())
    }

    /// Whether some belief in these types keeps every type from the signal.
    pub fn can_be_deterred(&self, solver: &mut Solver<'a>, types: &[usize]) -> Result<bool> {
        self.can_meet(solver, types, &self.deterrence(), Mixing::Listed)
    }

    /// Whether a type gains by the signal under every belief in these types.
    pub fn is_sure_to_gain(
        &self,
        solver: &mut Solver<'a>,
        sender: usize,
        types: &[usize],
    ) -> Result<bool> {
        Ok(!self.can_meet(solver, types, &[(sender, NO_GAIN)], Mixing::All)?)
    }

    /// The types that a criterion lets the receivers believe in. Under the intuitive one there may be none.
    pub fn credible(&self, solver: &mut Solver<'a>, criterion: Criterion) -> Result<Vec<usize>> {
        let senders = self.model.senders(self.at.message);
        let mut credible = Vec::new();
        for &own in &senders {
            let is_credible = match criterion {
                Criterion::Intuitive => {
                    self.can_meet(solver, &senders, &[(own, NO_LOSS)], Mixing::All)?
                }
                Criterion::D1 => !self.is_outdone(solver, own, &senders)?,
            };
            credible.extend(is_credible.then_some(own));
        }
        Ok(credible)
    }

    /// Whether another type gains by some reply, and by each one at which this type does not lose.
    fn is_outdone(&self, solver: &mut Solver<'a>, own: usize, senders: &[usize]) -> Result<bool> {
        for &rival in senders.iter().filter(|&&rival| rival != own) {
            if self.can_meet(solver, senders, &[(rival, GAIN)], Mixing::All)?
                && !self.can_meet(
                    solver,
                    senders,
                    &[(own, NO_LOSS), (rival, NO_GAIN)],
                    Mixing::All,
                )?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The credible types, if the outcome fails the criterion at this signal.
    pub fn breaks(
        &self,
        solver: &mut Solver<'a>,
        criterion: Criterion,
    ) -> Result<Option<Vec<usize>>> {
        let credible = self.credible(solver, criterion)?;
        if credible.is_empty() {
            return Ok(None);
        }
        if criterion == Criterion::D1 {
            return Ok((!self.can_be_deterred(solver, &credible)?).then_some(credible));
        }
        for &own in &credible {
            if self.is_sure_to_gain(solver, own, &credible)? {
                return Ok(Some(credible));
            }
        }
        Ok(None)
    }
}

/// Whether a signal is one of these.
pub(super) fn is_among(solver: &mut Solver, at: At, sent: &[At]) -> Result<bool> {
    for other in sent.iter().filter(|own| own.message == at.message) {
        if solver.scope.are_equal(at.signal, other.signal)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What some work finds at one signal.
pub(super) type Trial<'w, 'a, T> =
    &'w dyn Fn(&mut Solver<'a>, Temptation<'_, 'a>) -> Result<Option<T>>;

impl<'a> Model<'a> {
    /// Whether the outcome is seen to fail a criterion just beside a signal that is sent. That is where most do, and it
    /// takes far simpler guards than a search of all signals.
    pub fn breaks_nearby(
        &self,
        solver: &mut Solver<'a>,
        (sent, levels): (&[At], &[Formula]),
        criterion: Criterion,
    ) -> Result<bool> {
        let distance = solver.spare(self.layout.level);
        let step = Formula::variable(distance);
        for at in sent.iter().rev() {
            for (coordinate, step) in (0..at.signal.len()).cartesian_product([step.clone(), -&step])
            {
                let mut signal = at.signal.to_vec();
                signal[coordinate] += &step;
                let own = Temptation {
                    model: self,
                    at: At {
                        signal: &signal,
                        ..*at
                    },
                    levels,
                };
                let breaks = |solver: &mut Solver<'a>| {
                    Ok(self.is_in_range(solver, own.at)?
                        && own.is_in_the_game(solver)?
                        && own.breaks(solver, criterion)?.is_some())
                };
                if solver.passes_near_zero(distance, &breaks)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn is_in_range(&self, solver: &mut Solver, at: At) -> Result<bool> {
        let history = self.history(at);
        for (&decision, value) in self.game.messages[at.message].signals.iter().zip(at.signal) {
            let range = solver.range(decision, &history)?;
            if solver.scope.compare(value, &range.low)?.is_lt()
                || solver.scope.compare_to_top(value, &range)?.is_gt()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What a trial finds at some signal of a message that is in the game and is not sent.
    pub fn at_unsent<T>(
        &self,
        solver: &mut Solver<'a>,
        message: usize,
        (sent, levels): (&[At], &[Formula]),
        trial: Trial<'_, 'a, T>,
    ) -> Result<Option<T>> {
        self.find(
            solver,
            Axes::Signal(message, &self.layout.probes[0]),
            &[],
            &|solver, signal| {
                let temptation = Temptation {
                    model: self,
                    at: At { message, signal },
                    levels,
                };
                if !temptation.is_in_the_game(solver)? {
                    return Ok(None);
                }
                match trial(solver, temptation)? {
                    Some(found) if !is_among(solver, temptation.at, sent)? => Ok(Some(found)),
                    _ => Ok(None),
                }
            },
        )
    }
}
