//! A continuous move that others reply to. Its range is cut into segments on which the replies keep their formulas and
//! the mover's payoff only rises or only falls, so the best move is at one of their ends.

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::scope::too_curved;
use super::solver::{History, Outcome, Solver, extended};
use crate::set::Reason;
use selten_game::continuous::variable;
use selten_math::algebraic::rational_between;
use selten_math::numeric::maximum;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Real, Result};
use selten_verify::continuous::nearby;
use selten_verify::equilibrium::continuous::Reply;

/// The most pieces into which replies may cut a mover's interval.
const MAX_SEGMENTS: usize = 2_000;
const SEARCH_STEPS: usize = 32;

/// It is empty if after some move there is no pure equilibrium.
#[derive(Default)]
pub(super) struct BestMoves {
    /// What the move can lead to in equilibrium.
    pub outcomes: Vec<Outcome>,
    /// The payoff below which the mover cannot be held.
    pub security_level: Option<Formula>,
}

/// The move, in the stage at `root`, whose other moves are in the history.
#[derive(Clone, Copy)]
struct Leader<'a> {
    root: usize,
    decision: usize,
    player: usize,
    history: &'a History,
}

/// What follows the moves around a trial value.
struct Piece {
    /// In the variable of the move.
    outcome: Outcome,
    /// The sign of the slope of the mover's payoff.
    direction: Ordering,
    /// Other outcomes may follow too.
    is_tied: bool,
}

struct Segment {
    trial: Real,
    ends: [Formula; 2],
    /// The limits of the mover's payoff there.
    limits: [Formula; 2],
    piece: Piece,
}

impl Solver<'_> {
    pub(super) fn lead(
        &mut self,
        root: usize,
        decision: usize,
        history: &History,
    ) -> Result<BestMoves> {
        let player = self.game.decisions[decision].player;
        let leader = Leader {
            root,
            decision,
            player,
            history,
        };
        let range = self.range(decision, history)?;
        let segments = match self.segments(leader, range.clone()) {
            Err(error) if error == too_curved() && self.scope.free.is_empty() => {
                return self.lead_by_search(leader, &range);
            }
            segments => segments?,
        };
        let Some(segments) = segments else {
            return Ok(BestMoves::default());
        };

        // The mover can secure the best of what the ends of the segments secure.
        let mut secured = Vec::new();
        let mut candidates = Vec::new();
        for point in 0..=segments.len() {
            let before = point.checked_sub(1).map(|k| &segments[k]);
            let after = segments.get(point);
            let choice = after.map_or(&range[1], |segment| &segment.ends[0]);
            match self.try_end(leader, choice, [before, after], &mut secured)? {
                Some(outcomes) => candidates.extend(outcomes),
                None => return Ok(BestMoves::default()),
            }
        }
        let Some(level) = self.greatest(secured)? else {
            return Ok(BestMoves::default());
        };
        for segment in segments.iter().filter(|own| own.piece.direction.is_eq()) {
            if self.scope.compare(&segment.limits[0], &level)?.is_ge() {
                self.doubt = Some(Reason::TiedMoves);
                self.has_continuum = true;
            }
        }

        // Any outcome that pays as much is part of an equilibrium.
        let replies = self.replies(decision, &segments);
        let mut outcomes = Vec::new();
        for mut outcome in candidates {
            let order = self.scope.compare(&outcome.payoffs[player], &level)?;
            self.has_slack |= order.is_gt();
            if order.is_ge() {
                outcome.replies.splice(0..0, replies.iter().cloned());
                outcomes.push(outcome);
            }
        }
        Ok(BestMoves {
            outcomes,
            security_level: Some(level),
        })
    }

    /// The outcomes of a move between two segments that no move nearby beats; nothing if it has no outcome at all.
    ///
    /// What the move secures, or the moves that come ever nearer to it, is added to `secured`.
    fn try_end(
        &mut self,
        leader: Leader,
        choice: &Formula,
        [before, after]: [Option<&Segment>; 2],
        secured: &mut Vec<Formula>,
    ) -> Result<Option<Vec<Outcome>>> {
        let limits = [
            before.map(|own| &own.limits[1]),
            after.map(|own| &own.limits[0]),
        ];
        let is_continuous = match limits {
            [Some(left), Some(right)] => self.scope.compare(left, right)?.is_eq(),
            _ => true,
        };

        // A limit is a peak if the payoff falls, or stays, on leaving the point to its side, and does not go on rising
        // on the other side.
        let falls = [
            before.is_none_or(|own| own.piece.direction.is_ge()),
            after.is_none_or(|own| own.piece.direction.is_le()),
        ];
        let mut beaten = Vec::new();
        for (side, limit) in limits.into_iter().enumerate() {
            if falls[side] && (falls[1 - side] || !is_continuous) {
                secured.extend(limit.cloned());
            } else {
                beaten.extend(limit);
            }
        }

        let mut outcomes = self.outcomes_of(leader, choice.clone())?;
        self.has_ties |= outcomes.len() > 1;
        let Some(worst) = self.worst(&outcomes, leader.player)? else {
            return Ok(None);
        };
        let least = worst.payoffs[leader.player].clone();
        let count = outcomes.len();
        outcomes.retain(|outcome| !beaten.contains(&&outcome.payoffs[leader.player]));
        if outcomes.len() == count {
            secured.push(least);
        }
        Ok(Some(outcomes))
    }

    fn outcomes_of(&mut self, leader: Leader, choice: Formula) -> Result<Vec<Outcome>> {
        let history = extended(leader.history, &[leader.decision], &[choice]);
        self.onward(leader.root, leader.root, &history)
    }

    fn greatest(&mut self, payoffs: Vec<Formula>) -> Result<Option<Formula>> {
        let mut payoffs = payoffs.into_iter();
        let Some(mut greatest) = payoffs.next() else {
            return Ok(None);
        };
        for payoff in payoffs {
            if self.scope.compare(&payoff, &greatest)?.is_gt() {
                greatest = payoff;
            }
        }
        Ok(Some(greatest))
    }

    /// In order; nothing if somewhere what follows has no pure equilibrium.
    fn segments(&mut self, leader: Leader, range: [Formula; 2]) -> Result<Option<Vec<Segment>>> {
        let own = variable(leader.decision);
        let mut gaps = vec![range];
        let mut segments = Vec::<Segment>::new();
        for _ in 0..MAX_SEGMENTS {
            let Some([start, end]) = gaps.pop() else {
                segments.sort_by(|a, b| a.trial.compare(&b.trial));
                return Ok(Some(segments));
            };

            // The comparison records that the answer relies on whether the gap is empty.
            self.scope.compare(&start, &end)?;
            let Some(trial) = rational_between(&self.scope.real(&start)?, &self.scope.real(&end)?)
            else {
                continue;
            };
            let trial = Real::from(trial);
            let (piece, guards) =
                self.on_trial(&[(own, trial.clone())], |solver| solver.piece(leader))?;
            let ends = self.narrow([start.clone(), end.clone()], guards, own, &trial)?;
            gaps.extend([[start, ends[0].clone()], [ends[1].clone(), end]]);

            // If the trial was itself a root of a guard, it has only split the gap.
            if self.scope.compare(&ends[0], &ends[1])?.is_ge() {
                continue;
            }
            let Some(piece) = piece else { return Ok(None) };
            if piece.is_tied {
                self.doubt = Some(Reason::TiedReplies);
                self.has_continuum = true;
            }
            let payoff = &piece.outcome.payoffs[leader.player];
            let limits = [
                payoff.substitute(own, &ends[0])?,
                payoff.substitute(own, &ends[1])?,
            ];
            segments.push(Segment {
                trial,
                ends,
                limits,
                piece,
            });
        }
        Err(Error::Limit(format!(
            "the replies have more than {MAX_SEGMENTS} pieces, which is the limit"
        )))
    }

    /// At the trial value of the move.
    fn piece(&mut self, leader: Leader) -> Result<Option<Piece>> {
        let own = variable(leader.decision);
        let outcomes = self.outcomes_of(leader, Formula::variable(own))?;
        let is_tied = outcomes.len() > 1;
        let Some(outcome) = outcomes.into_iter().next() else {
            return Ok(None);
        };
        let direction = self
            .scope
            .sign(&outcome.payoffs[leader.player].derivative(own))?;
        Ok(Some(Piece {
            outcome,
            direction,
            is_tied,
        }))
    }

    /// Moves the ends in to the guards' nearest roots on either side of the trial value.
    fn narrow(
        &mut self,
        mut ends: [Formula; 2],
        guards: IndexSet<Multivariate>,
        variable: usize,
        trial: &Real,
    ) -> Result<[Formula; 2]> {
        for guard in guards {
            if guard.degree_in(variable) == 0 {
                // It is about earlier moves, and is handed on to them.
                self.scope.guard(&guard);
                continue;
            }
            for root in self.scope.roots(&guard, variable)? {
                let side = self.scope.real(&root)?.compare(trial);
                if side.is_le() && self.scope.compare(&root, &ends[0])?.is_gt() {
                    ends[0] = root.clone();
                }
                if side.is_ge() && self.scope.compare(&root, &ends[1])?.is_lt() {
                    ends[1] = root;
                }
            }
        }
        Ok(ends)
    }

    /// Where the replies have no formula, they are solved for at each move that a search tries.
    fn lead_by_search(&mut self, leader: Leader, range: &[Formula; 2]) -> Result<BestMoves> {
        // The best point of a grid is refined between its neighbours.
        let mut heights = Vec::new();
        for step in 0..=SEARCH_STEPS {
            heights.push(self.payoff_along(leader, range, grid_share(step))?);
        }
        let top = (0..=SEARCH_STEPS).max_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        let top = top.unwrap_or(0);
        let (peak, height) = maximum(
            &|share| self.payoff_along(leader, range, share),
            grid_share(top.saturating_sub(1)),
            grid_share(top + 1),
            1e-10,
        )?;
        let best = if height > heights[top] {
            peak
        } else {
            grid_share(top)
        };

        // Its numbers look exact, but are only as good as the search.
        let mut outcome = self.outcome_along(leader, range, best)?;
        for (&decision, choice) in &mut outcome.choices {
            if self.game.decisions[decision].interval().is_some() {
                *choice = self.scope.rounded(choice)?;
            }
        }
        for payoff in &mut outcome.payoffs {
            *payoff = self.scope.rounded(payoff)?;
        }
        outcome.replies.clear();
        self.doubt = Some(Reason::RepliesWithoutFormula);
        self.has_searched = true;
        Ok(BestMoves {
            security_level: Some(outcome.payoffs[leader.player].clone()),
            outcomes: vec![outcome],
        })
    }

    /// An outcome of the move that lies this share of the way along its range.
    fn outcome_along(
        &mut self,
        leader: Leader,
        range: &[Formula; 2],
        share: f64,
    ) -> Result<Outcome> {
        let low = nearby(&self.scope.real(&range[0])?);
        let high = nearby(&self.scope.real(&range[1])?);
        let choice = &low + (high - &low) * nearby(&share.clamp(0.0, 1.0).into());
        let outcome = self.outcomes_of(leader, choice.into())?.into_iter().next();
        outcome
            .ok_or_else(|| Error::Failed("after some moves no pure equilibrium was found".into()))
    }

    /// What that pays the mover. A solver of its own keeps the trial out of this one's records.
    fn payoff_along(&self, leader: Leader, range: &[Formula; 2], share: f64) -> Result<f64> {
        let mut solver = Solver::new(self.game, self.scope.control);
        solver.scope.values.clone_from(&self.scope.values);
        let outcome = solver.outcome_along(leader, range, share)?;
        Ok(solver.scope.real(&outcome.payoffs[leader.player])?.to_f64())
    }

    /// The pieces of the strategies of those who move next.
    fn replies(&self, leader: usize, segments: &[Segment]) -> Vec<Reply<Formula>> {
        let mut replies: Vec<Reply<Formula>> = Vec::new();
        for (decision, follower) in self.game.decisions.iter().enumerate() {
            if follower.numbers_seen().last() != Some(leader) {
                continue;
            }
            for Segment { ends, piece, .. } in segments {
                let Some(choice) = piece.outcome.choices.get(&decision) else {
                    continue;
                };
                // Neighbours with the same formula are one piece.
                if let Some(last) = replies.last_mut()
                    && last.decision == decision
                    && last.choice == *choice
                    && last.ends[1] == ends[0]
                {
                    last.ends[1] = ends[1].clone();
                    continue;
                }
                replies.push(Reply {
                    decision,
                    leader,
                    ends: ends.clone(),
                    choice: choice.clone(),
                });
            }
        }
        replies
    }
}

fn grid_share(step: usize) -> f64 {
    step.min(SEARCH_STEPS) as f64 / SEARCH_STEPS as f64
}
