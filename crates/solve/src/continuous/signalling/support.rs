//! Beliefs and replies after every signal that support an outcome.

use super::deterrence::{Temptation, is_among};
use super::model::{At, Axes, Model, Work, belief_in};
use super::packing::Packer;
use super::schedule::{Fallbacks, Schedule};
use crate::continuous::cells::Cell;
use crate::continuous::scope::too_curved;
use crate::continuous::solver::Solver;
use crate::continuous::stretches::Ends;
use selten_game::signalling::{Outcome, Sent};
use selten_math::polynomial::Formula;
use selten_math::{Error, Real, Result};
use selten_verify::beliefs::Criterion;
use selten_verify::continuous::Rule;
use selten_verify::signalling::{Equilibrium, Signal, Strategies};

/// A cell whose values are a packed signal.
pub(super) fn cell_of(sent: &Sent<Formula>) -> Cell {
    let mut packer = Packer::default();
    packer.sent(sent);
    Cell {
        values: packer.0,
        spans: Vec::new(),
    }
}

/// A signal with a belief, and no reply.
pub(super) fn unanswered(at: At, belief: Vec<Formula>) -> Cell {
    cell_of(&Sent {
        message: at.message,
        signal: at.signal.to_vec(),
        odds: Vec::new(),
        belief,
        worth: Vec::new(),
        replies: Vec::new(),
    })
}

impl<'a> Model<'a> {
    /// One point of what the work gives under some belief in these types. The sure beliefs are tried first.
    pub fn under_some_belief(
        &self,
        solver: &mut Solver<'a>,
        types: &[usize],
        work: Work<'_, 'a, Vec<Cell>>,
    ) -> Result<Option<Cell>> {
        let mut cells = Vec::new();
        for &own in types {
            if cells.is_empty() {
                cells = work(solver, &belief_in(self.game, &[own], &[]))?;
            }
        }
        if cells.is_empty() && types.len() > 1 {
            let beliefs = Axes::Simplex(&self.layout.probes[0].belief[..types.len() - 1]);
            cells = self.sweep(solver, beliefs, &[], &|solver, odds| {
                work(solver, &belief_in(self.game, types, odds))
            })?;
        }

        let Some(mut cell) = cells.into_iter().next() else {
            return Ok(None);
        };
        while let Some(span) = cell.spans.first() {
            let ends = Ends {
                low: span.low.clone(),
                high: span.high.clone(),
            };
            let point = if span.includes[0] {
                ends.low
            } else {
                ends.middle()
            };
            cell = cell
                .slice(solver.spare(span.decision), &point)
                .ok_or_else(too_curved)?;
        }
        Ok(Some(cell))
    }

    /// A belief in these types and an equilibrium under it, by which no type gains.
    fn deterrent(
        &self,
        solver: &mut Solver<'a>,
        own: Temptation<'_, 'a>,
        types: &[usize],
    ) -> Result<Option<Cell>> {
        self.under_some_belief(solver, types, &|solver, belief| {
            let responses = self.responses(solver, own.at, belief)?;
            for response in &responses {
                if own.is_deterred_by(solver, response)? {
                    return Ok(vec![cell_of(&response.to(own.at, Vec::new())?)]);
                }
            }
            let mut cells = Vec::new();
            for [first, second] in self
                .mixable(own.at.message, &responses)
                .into_iter()
                .filter(|_| self.may_mix)
            {
                cells.extend(self.sweep_inside(
                    solver,
                    self.layout.probes[0].weight,
                    &|solver, weight| {
                        let mixed = first.mixed(weight, second);
                        match own.is_deterred_by(solver, &mixed)? {
                            true => Ok(vec![cell_of(&mixed.to(own.at, Vec::new())?)]),
                            false => Ok(Vec::new()),
                        }
                    },
                )?);
            }
            Ok(cells)
        })
    }

    /// What follows each signal of a message, if nobody is expected to send it.
    fn threats(
        &self,
        solver: &mut Solver<'a>,
        message: usize,
        (sent, levels): (&[At], &[Formula]),
        criterion: Option<Criterion>,
    ) -> Result<Vec<Cell>> {
        let mut senders = self.senders(message);
        if criterion.is_some() {
            senders.reverse();
        }
        self.sweep(
            solver,
            Axes::Signal(message, &self.layout.probes[0]),
            &[],
            &|solver, signal| {
                let at = At { message, signal };
                let own = Temptation {
                    model: self,
                    at,
                    levels,
                };
                if !own.is_in_the_game(solver)? {
                    return Ok(vec![unanswered(
                        at,
                        belief_in(self.game, &senders[..1], &[]),
                    )]);
                }

                // D1 restricts the beliefs. The intuitive criterion tests only the outcome, but its beliefs are tried
                // first. Of those that deter, the kindest is taken.
                let mut found = None;
                if let Some(criterion) = criterion {
                    let mut credible = own.credible(solver, criterion)?;
                    credible.reverse();
                    found = self.deterrent(solver, own, &credible)?;
                }
                if found.is_none()
                    && (criterion != Some(Criterion::D1) || is_among(solver, at, sent)?)
                {
                    found = self.deterrent(solver, own, &senders)?;
                }
                let found = found.ok_or_else(|| {
                    Error::Failed("no belief was found that deters a signal".into())
                })?;
                Ok(vec![found])
            },
        )
    }

    /// An equilibrium with this outcome; and by message, the cells of what follows the signals that are not sent.
    pub fn support(
        &self,
        solver: &mut Solver<'a>,
        outcome: Outcome<Real>,
        criterion: Option<Criterion>,
        fallbacks: &Fallbacks,
    ) -> Result<(Equilibrium, Vec<Cell>)> {
        let exact =
            outcome.try_map(&mut |own| Ok::<_, Error>(solver.scope.constant(own.clone())))?;
        let sent = Vec::from_iter(exact.sent.iter().map(|own| At {
            message: own.message,
            signal: &own.signal,
        }));
        let count = self.game.tree.decisions.len();
        let mut strategies = Strategies {
            sent: Vec::from_iter(outcome.sent.iter().map(|own| Signal {
                message: own.message,
                values: own.signal.clone(),
                odds: own.odds.clone(),
            })),
            rules: vec![Rule::Unknown; count],
            mixes: vec![Vec::new(); count],
        };

        let mut beliefs = Vec::new();
        let mut all_threats = Vec::new();
        for (message, own) in self.game.messages.iter().enumerate() {
            let on_the_path = exact.sent.iter().filter(|sent| sent.message == message);
            let mut cells = Vec::from_iter(on_the_path.map(cell_of));
            if cells.is_empty() || !own.signals.is_empty() {
                let threats = self.threats(solver, message, (&sent, &exact.interim), criterion)?;
                cells.extend_from_slice(&threats);
                all_threats.extend(threats);
            }
            let schedule = Schedule::new(self, solver, message, &cells)?;
            beliefs.push(schedule.beliefs()?);
            schedule.add_replies(&mut strategies, fallbacks)?;
        }
        let equilibrium = Equilibrium {
            outcome,
            strategies,
            beliefs,
        };
        Ok((equilibrium, all_threats))
    }
}
