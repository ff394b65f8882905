//! One continuous move, which others may reply to. Its range is cut into segments on which all that follows keeps its
//! formulas and the mover's payoff only rises or only falls, so the best move is at one of their ends, or towards one.

use std::cmp::Ordering;

use super::scope::too_curved;
use super::solver::{History, Outcome, Solver, extended, is_undefined};
use super::stretches::Ends;
use crate::set::Reason;
use selten_game::continuous::variable;
use selten_math::Result;
use selten_math::polynomial::Formula;

/// It is empty if after some move there is no pure equilibrium, or if the payoff has no bound.
#[derive(Default)]
pub(super) struct BestMoves {
    /// What the move can lead to in equilibrium.
    pub outcomes: Vec<Outcome>,
    /// The payoff below which the mover cannot be held.
    pub security_level: Option<Formula>,
}

/// The move, in the stage at `root`, whose other moves are in the history.
#[derive(Clone, Copy)]
pub(super) struct Leader<'a> {
    root: usize,
    decision: usize,
    pub player: usize,
    history: &'a History,
}

/// What follows the moves around a trial value.
enum Sequel {
    NoEquilibrium,
    Undefined,
    Paying(Piece),
}

struct Piece {
    /// The mover's, in the variable of the move.
    payoff: Formula,
    /// The sign of its slope.
    direction: Ordering,
    /// Other outcomes may follow too.
    is_tied: bool,
}

struct Segment {
    ends: Ends,
    /// Those of the mover's payoff at the ends. Nothing where it falls without bound, or is undefined.
    limits: [Option<Formula>; 2],
    direction: Ordering,
}

/// All that the move can lead to.
#[derive(Default)]
struct Survey {
    segments: Vec<Segment>,
    /// The outcomes of the segments' ends that no move nearby beats.
    candidates: Vec<Outcome>,
    /// What each end secures, and the moves that come ever nearer to it.
    secured: Vec<Formula>,
    has_ties: bool,
}

impl Solver<'_> {
    fn leader<'h>(&self, root: usize, decision: usize, history: &'h History) -> Leader<'h> {
        let player = self.game.decisions[decision].player;
        Leader {
            root,
            decision,
            player,
            history,
        }
    }

    /// The least upper bound of what a move that nobody replies to can pay, if there is one.
    pub(super) fn supremum(
        &mut self,
        root: usize,
        decision: usize,
        history: &History,
    ) -> Result<Option<Formula>> {
        match self.survey(self.leader(root, decision, history))? {
            Some(survey) => self.greatest(&survey.secured),
            None => Ok(None),
        }
    }

    pub(super) fn lead(
        &mut self,
        root: usize,
        decision: usize,
        history: &History,
    ) -> Result<BestMoves> {
        let leader = self.leader(root, decision, history);
        let survey = match self.survey(leader) {
            Err(error) if error == too_curved() && self.scope.free.is_empty() => {
                let range = self.range(decision, history)?;
                return self.lead_by_search(leader, &range);
            }
            survey => survey?,
        };
        let Some(survey) = survey else {
            return Ok(BestMoves::default());
        };
        self.has_ties |= survey.has_ties;
        let Some(level) = self.greatest(&survey.secured)? else {
            let outcomes = vec![Outcome::default()];
            return Ok(BestMoves {
                outcomes,
                security_level: None,
            });
        };

        // Any outcome that pays as much as the mover can secure is part of an equilibrium.
        let mut outcomes = Vec::new();
        for outcome in survey.candidates {
            let order = self
                .scope
                .compare(&outcome.payoffs[leader.player], &level)?;
            self.has_slack |= order.is_gt();
            outcomes.extend(order.is_ge().then_some(outcome));
        }
        for segment in survey.segments.iter().filter(|own| own.direction.is_eq()) {
            if let Some(payoff) = &segment.limits[0]
                && self.scope.compare(payoff, &level)?.is_ge()
            {
                self.doubt = Some(Reason::TiedMoves);
                self.has_continuum = true;
                if outcomes.is_empty() {
                    outcomes.extend(
                        self.outcomes_of(leader, segment.ends.middle())?
                            .into_iter()
                            .next(),
                    );
                }
            }
        }
        Ok(BestMoves {
            outcomes,
            security_level: Some(level),
        })
    }

    /// Nothing if after some move there is no pure equilibrium, or if the payoff has no bound.
    fn survey(&mut self, leader: Leader) -> Result<Option<Survey>> {
        let range = self.range(leader.decision, leader.history)?;
        let Some(segments) = self.segments(leader, &range)? else {
            return Ok(None);
        };
        let mut survey = Survey::default();
        for point in 0..=segments.len() {
            let before = point.checked_sub(1).map(|k| &segments[k]);
            let after = segments.get(point);
            let beaten = self.weigh_limits([before, after], &mut survey.secured)?;
            let Some(choice) = after.map(|own| &own.ends.low).or(range.high.as_ref()) else {
                continue;
            };

            let mut outcomes = self.outcomes_of(leader, choice.clone())?;
            if is_undefined(&outcomes) {
                continue;
            }
            survey.has_ties |= outcomes.len() > 1;
            let Some(worst) = self.worst(&outcomes, leader.player)? else {
                return Ok(None);
            };
            let least = worst.payoffs[leader.player].clone();
            let count = outcomes.len();
            outcomes.retain(|outcome| !beaten.contains(&&outcome.payoffs[leader.player]));
            survey
                .secured
                .extend((outcomes.len() == count).then_some(least));
            survey.candidates.extend(outcomes);
        }
        survey.segments = segments;
        Ok(Some(survey))
    }

    /// Of the limits of the payoff on either side of a point, the peaks are `secured`, and the others are returned.
    fn weigh_limits<'s>(
        &mut self,
        [before, after]: [Option<&'s Segment>; 2],
        secured: &mut Vec<Formula>,
    ) -> Result<Vec<&'s Formula>> {
        let limits = [
            before.and_then(|own| own.limits[1].as_ref()),
            after.and_then(|own| own.limits[0].as_ref()),
        ];
        let is_continuous = match limits {
            [Some(left), Some(right)] => self.scope.compare(left, right)?.is_eq(),
            _ => false,
        };

        // A limit is a peak if the payoff falls, or stays, on leaving the point to its side, and does not go on rising
        // on the other side.
        let falls = [
            before.is_none_or(|own| own.direction.is_ge()),
            after.is_none_or(|own| own.direction.is_le()),
        ];
        let mut beaten = Vec::new();
        for (side, limit) in limits.into_iter().enumerate() {
            if falls[side] && (falls[1 - side] || !is_continuous) {
                secured.extend(limit.cloned());
            } else {
                beaten.extend(limit);
            }
        }
        Ok(beaten)
    }

    pub(super) fn outcomes_of(&mut self, leader: Leader, choice: Formula) -> Result<Vec<Outcome>> {
        let history = extended(leader.history, &[leader.decision], &[choice]);
        self.onward(leader.root, leader.root, &history)
    }

    fn greatest(&mut self, payoffs: &[Formula]) -> Result<Option<Formula>> {
        let Some((mut greatest, others)) = payoffs.split_first() else {
            return Ok(None);
        };
        for payoff in others {
            if self.scope.compare(payoff, greatest)?.is_gt() {
                greatest = payoff;
            }
        }
        Ok(Some(greatest.clone()))
    }

    /// In order; nothing if somewhere what follows has no pure equilibrium, or the payoff has no bound.
    fn segments(&mut self, leader: Leader, range: &Ends) -> Result<Option<Vec<Segment>>> {
        let own = variable(leader.decision);
        let mut segments = Vec::new();
        for stretch in self.stretches(own, range, |solver| solver.sequel(leader))? {
            let mut segment = Segment {
                ends: stretch.ends,
                limits: [None, None],
                direction: Ordering::Equal,
            };
            match stretch.found {
                Sequel::NoEquilibrium => return Ok(None),
                Sequel::Undefined => {}
                Sequel::Paying(Piece {
                    payoff,
                    direction,
                    is_tied,
                }) => {
                    if is_tied {
                        self.doubt = Some(Reason::TiedReplies);
                        self.has_continuum = true;
                    }
                    segment.direction = direction;
                    segment.limits = self.limits(&payoff, own, &segment.ends, direction)?;
                    if segment.limits[usize::from(direction.is_gt())].is_none() {
                        return Ok(None);
                    }
                }
            }
            segments.push(segment);
        }
        Ok(Some(segments))
    }

    /// At the trial value of the move.
    fn sequel(&mut self, leader: Leader) -> Result<Sequel> {
        let own = variable(leader.decision);
        let outcomes = self.outcomes_of(leader, Formula::variable(own))?;
        if is_undefined(&outcomes) {
            return Ok(Sequel::Undefined);
        }
        let Some(first) = outcomes.first() else {
            return Ok(Sequel::NoEquilibrium);
        };
        let payoff = first.payoffs[leader.player].clone();
        Ok(Sequel::Paying(Piece {
            direction: self.scope.sign(&payoff.derivative(own))?,
            payoff,
            is_tied: outcomes.len() > 1,
        }))
    }
}
