//! A continuous move that others reply to. Its range is cut into stretches on which the replies keep their formulas and
//! the mover's payoff only rises or only falls, so the best move is at one of their ends.

use std::cmp::Ordering;

use super::induction::{Bound, Outcome, Reply, Solver};
use super::scope::too_curved;
use selten_game::continuous::variable;
use selten_math::algebraic::rational_between;
use selten_math::numeric::maximum;
use selten_math::polynomial::Formula;
use selten_math::{Error, Real, Result};
use selten_verify::continuous::nearby;

/// The most pieces into which replies may cut a mover's interval.
const MAX_STRETCHES: usize = 2_000;
const SEARCH_STEPS: usize = 32;

struct Stretch {
    ends: [Formula; 2],
    /// The limits of the mover's payoff there.
    limits: [Formula; 2],
    direction: Ordering,
    outcome: Outcome,
}

impl Solver<'_> {
    /// In order; nothing if somewhere what follows has no pure equilibrium.
    fn stretches(
        &mut self,
        root: usize,
        decision: usize,
        bound: &Bound,
        range: [Formula; 2],
    ) -> Result<Option<Vec<Stretch>>> {
        let own = variable(decision);
        let player = self.game.decisions[decision].player;
        let mut bound = bound.clone();
        bound[decision] = Some(Formula::variable(own));
        let mut gaps = vec![range];
        let mut stretches = Vec::new();
        for _ in 0..MAX_STRETCHES {
            let Some([start, end]) = gaps.pop() else {
                stretches.sort_by(|a: &(Real, Stretch), b| a.0.compare(&b.0));
                return Ok(Some(
                    stretches.into_iter().map(|stretch| stretch.1).collect(),
                ));
            };
            self.scope.compare(&start, &end)?;
            let Some(trial) = rational_between(&self.scope.real(&start)?, &self.scope.real(&end)?)
                .map(Real::from)
            else {
                continue;
            };
            let (found, guards) = self.on_trial(&[(own, trial.clone())], |solver| {
                let mut outcomes = solver.onward(root, root, &bound)?;
                let is_tied = outcomes.len() > 1;
                outcomes.truncate(1);
                let Some(outcome) = outcomes.pop() else {
                    return Ok(None);
                };
                Ok(Some((
                    solver
                        .scope
                        .sign(&outcome.payoffs[player].derivative(own))?,
                    outcome,
                    is_tied,
                )))
            })?;
            let mut ends = [start.clone(), end.clone()];
            for guard in guards {
                if guard.degree_in(own) == 0 {
                    self.scope.guard(&guard);
                    continue;
                }
                for root in self.scope.roots(&guard, own)? {
                    let side = self.scope.real(&root)?.compare(&trial);
                    if side.is_le() && self.scope.compare(&root, &ends[0])?.is_gt() {
                        ends[0] = root.clone();
                    }
                    if side.is_ge() && self.scope.compare(&root, &ends[1])?.is_lt() {
                        ends[1] = root;
                    }
                }
            }
            gaps.extend([[start, ends[0].clone()], [ends[1].clone(), end]]);
            if self.scope.compare(&ends[0], &ends[1])?.is_lt() {
                let Some((direction, outcome, is_tied)) = found else {
                    return Ok(None);
                };
                if is_tied {
                    self.doubt = Some(
                        "after a whole range of moves there are several replies, and only one was followed",
                    );
                    self.has_continuum = true;
                }
                let limit = |end: &Formula| outcome.payoffs[player].substitute(own, end);
                stretches.push((
                    trial,
                    Stretch {
                        limits: [limit(&ends[0])?, limit(&ends[1])?],
                        ends,
                        direction,
                        outcome,
                    },
                ));
            }
        }
        Err(Error::Limit(format!(
            "the replies have more than {MAX_STRETCHES} pieces, which is the limit"
        )))
    }

    /// The outcomes that this move can lead to in equilibrium, the stage's other moves being bound; and the payoff
    /// below which the mover cannot be held.
    pub(super) fn lead(
        &mut self,
        root: usize,
        decision: usize,
        bound: &Bound,
    ) -> Result<(Vec<Outcome>, Option<Formula>)> {
        let player = self.game.decisions[decision].player;
        let range = self.range(decision, bound)?;
        let stretches = match self.stretches(root, decision, bound, range.clone()) {
            Err(error) if error == too_curved() && self.scope.free.is_empty() => {
                return self.lead_by_search(root, decision, bound, &range);
            }
            stretches => stretches?,
        };
        let Some(stretches) = stretches else {
            return Ok((Vec::new(), None));
        };
        let mut secured = Vec::new();
        let mut candidates = Vec::new();
        for point in 0..=stretches.len() {
            let before = point.checked_sub(1).map(|k| &stretches[k]);
            let after = stretches.get(point);
            let limits = [
                before.map(|stretch| &stretch.limits[1]),
                after.map(|stretch| &stretch.limits[0]),
            ];
            // Whether the payoff falls, or stays, on leaving the point to each side.
            let falls = [
                before.is_none_or(|s| s.direction.is_ge()),
                after.is_none_or(|s| s.direction.is_le()),
            ];
            let is_joined = match limits {
                [Some(left), Some(right)] => self.scope.compare(left, right)?.is_eq(),
                _ => true,
            };
            let is_peak = |side: usize| falls[side] && (falls[1 - side] || !is_joined);
            secured.extend(
                (0..2)
                    .filter(|&side| is_peak(side))
                    .filter_map(|side| limits[side].cloned()),
            );
            let mut bound = bound.clone();
            bound[decision] = Some(after.map_or(&range[1], |stretch| &stretch.ends[0]).clone());
            let outcomes = self.onward(root, root, &bound)?;
            self.has_ties |= outcomes.len() > 1;
            let is_beaten = |outcome: &Outcome| {
                (0..2).any(|side| !is_peak(side) && limits[side] == Some(&outcome.payoffs[player]))
            };
            let Some(worst) = self.worst(&outcomes, player)? else {
                return Ok((Vec::new(), None));
            };
            if !outcomes.iter().any(is_beaten) {
                secured.push(worst.payoffs[player].clone());
            }
            candidates.extend(outcomes.into_iter().filter(|outcome| !is_beaten(outcome)));
        }
        let mut level: Option<Formula> = None;
        for payoff in secured {
            if level.as_ref().map_or(Ok(true), |level| {
                self.scope.compare(&payoff, level).map(Ordering::is_gt)
            })? {
                level = Some(payoff);
            }
        }
        let Some(level) = level else {
            return Ok((Vec::new(), None));
        };
        for stretch in stretches.iter().filter(|stretch| stretch.direction.is_eq()) {
            if self.scope.compare(&stretch.limits[0], &level)?.is_ge() {
                self.doubt =
                    Some("a whole range of moves is equally good, and only its ends are listed");
                self.has_continuum = true;
            }
        }
        let replies = self.replies(decision, &stretches);
        let mut best = Vec::new();
        for mut outcome in candidates {
            let order = self.scope.compare(&outcome.payoffs[player], &level)?;
            self.has_slack |= order.is_gt();
            if order.is_ge() {
                outcome.replies.splice(0..0, replies.iter().cloned());
                best.push(outcome);
            }
        }
        Ok((best, Some(level)))
    }

    /// Where the replies have no formula, they are solved for at each move that a search tries.
    fn lead_by_search(
        &mut self,
        root: usize,
        decision: usize,
        bound: &Bound,
        range: &[Formula; 2],
    ) -> Result<(Vec<Outcome>, Option<Formula>)> {
        let game = self.game;
        let control = self.scope.control;
        let low = nearby(&self.scope.real(&range[0])?);
        let high = nearby(&self.scope.real(&range[1])?);
        let player = game.decisions[decision].player;
        let values = self.scope.values.clone();
        let follow = |solver: &mut Solver, share: f64| {
            let mut bound = bound.clone();
            let share = nearby(&share.clamp(0.0, 1.0).into());
            bound[decision] = Some((&low + (&high - &low) * share).into());
            let outcome = solver.onward(root, root, &bound)?.into_iter().next();
            outcome.ok_or_else(|| {
                Error::Failed("after some moves no pure equilibrium was found".into())
            })
        };
        let worth = |share: f64| {
            let mut solver = Solver::new(game, control);
            solver.scope.values.clone_from(&values);
            let outcome = follow(&mut solver, share)?;
            Ok(solver.scope.real(&outcome.payoffs[player])?.to_f64())
        };
        let share = |step: usize| step.min(SEARCH_STEPS) as f64 / SEARCH_STEPS as f64;
        let heights = (0..=SEARCH_STEPS)
            .map(|step| worth(share(step)))
            .collect::<Result<Vec<_>>>()?;
        let top = (0..=SEARCH_STEPS)
            .max_by(|&a, &b| heights[a].total_cmp(&heights[b]))
            .unwrap_or(0);
        let peak = maximum(&worth, share(top.saturating_sub(1)), share(top + 1), 1e-10)?;
        let mut outcome = follow(
            self,
            if peak.1 > heights[top] {
                peak.0
            } else {
                share(top)
            },
        )?;
        let continuous = outcome
            .choices
            .iter_mut()
            .filter(|choice| game.decisions[*choice.0].interval().is_some());
        for number in continuous
            .map(|choice| choice.1)
            .chain(&mut outcome.payoffs)
        {
            *number = self
                .scope
                .constant(self.scope.real(number)?.to_f64().into());
        }
        outcome.replies.clear();
        self.doubt = Some(
            "the replies have no formula, so the best move before them was searched for, and is not proved",
        );
        self.has_searched = true;
        let level = outcome.payoffs[player].clone();
        Ok((vec![outcome], Some(level)))
    }

    /// The pieces of the strategies of those who move next.
    fn replies(&self, leader: usize, stretches: &[Stretch]) -> Vec<Reply<Formula>> {
        let mut replies: Vec<Reply<Formula>> = Vec::new();
        for (decision, _) in self
            .game
            .decisions
            .iter()
            .enumerate()
            .filter(|(_, own)| own.numbers_seen().last() == Some(leader))
        {
            for Stretch { ends, outcome, .. } in stretches {
                let Some(choice) = outcome.choices.get(&decision) else {
                    continue;
                };
                match replies.last_mut() {
                    Some(last)
                        if last.decision == decision
                            && last.choice == *choice
                            && last.ends[1] == ends[0] =>
                    {
                        last.ends[1] = ends[1].clone();
                    }
                    _ => replies.push(Reply {
                        decision,
                        leader,
                        ends: ends.clone(),
                        choice: choice.clone(),
                    }),
                }
            }
        }
        replies
    }
}
