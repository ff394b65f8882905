//! One continuous move, which others may reply to. Its range is cut into segments on which all that follows keeps its
//! formulas and the mover's payoff only rises or only falls, so the best move is at one of their ends, or towards one.
//!
//! Of several joint moves, the first is taken in this way, and the best of the others counts as what follows it.

use std::cmp::Ordering;

use super::cells::Moves;
use super::maximum::Ties;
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

impl BestMoves {
    /// For moves that are all out of the game.
    pub fn undefined() -> BestMoves {
        BestMoves {
            outcomes: vec![Outcome::default()],
            security_level: None,
        }
    }
}

/// The move, in the stage at `root`, whose other moves are in the history or joint with it.
#[derive(Clone, Copy)]
pub(super) struct Leader<'a> {
    root: usize,
    decision: usize,
    /// The joint moves that are still open.
    rest: &'a [usize],
    /// Of those only the security level is wanted.
    seeks_level: bool,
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
    common_payoffs: Option<Vec<Formula>>,
    /// Outcomes with other payoffs may follow too.
    is_tied: bool,
    /// Where the mover's payoff is flat: that of the player whom ties favour, and the sign of its slope.
    favoured: Option<(Formula, Ordering)>,
}

struct Segment {
    ends: Ends,
    /// Those of the mover's payoff at the ends. Nothing where it falls without bound, or is undefined.
    limits: [Option<Formula>; 2],
    direction: Ordering,
    /// If it is flat: the least upper bound of the payoff of the player whom ties favour.
    most_favoured: Option<Formula>,
    /// By player, if nobody's payoff depends on the move or on which outcome follows it.
    common_payoffs: Option<Vec<Formula>>,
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
    /// What moves ever nearer to the lowest pay, if that one is out of the game.
    near_undefined: Option<Formula>,
}

/// False of one that only stands for a payoff.
fn is_played(outcome: &Outcome) -> bool {
    !outcome.choices.is_empty()
}

impl Solver<'_> {
    fn leader<'h>(&self, moves: Moves<'h>, seeks_level: bool) -> Leader<'h> {
        let decision = moves.decisions[0];
        Leader {
            root: moves.root,
            decision,
            rest: &moves.decisions[1..],
            seeks_level,
            player: self.game.decisions[decision].player,
            history: moves.history,
        }
    }

    /// What some joint moves can secure, or come ever nearer to, as an outcome that has no choices.
    ///
    /// There is none if the payoff has no bound, or if after some move there is no pure equilibrium.
    pub(super) fn security_level(&mut self, moves: Moves) -> Result<Vec<Outcome>> {
        let level = match self.by_programs(moves, Ties::One)? {
            Some(solved) if solved.is_proved => solved.best.security_level,
            _ => match self.survey(self.leader(moves, true))? {
                Some(survey) => {
                    self.has_ties |= survey.has_ties;
                    self.greatest(&survey.secured)?
                }
                None => return Ok(Vec::new()),
            },
        };
        Ok(vec![
            level.map_or_else(Outcome::default, |level| self.paying(level)),
        ])
    }

    /// An outcome that only stands for a payoff.
    fn paying(&self, payoff: Formula) -> Outcome {
        Outcome {
            payoffs: vec![payoff; self.game.players.len()],
            ..Outcome::default()
        }
    }

    /// The first of the moves is searched for, if what follows it has no formulas.
    pub(super) fn lead_alone(&mut self, moves: Moves) -> Result<BestMoves> {
        match self.lead_by_stretches(moves) {
            Err(error) if error == too_curved() && self.scope.free.is_empty() => {
                let range = self.range(moves.decisions[0], moves.history)?;
                self.lead_by_search(self.leader(moves, false), &range)
            }
            found => found,
        }
    }

    pub(super) fn lead_by_stretches(&mut self, moves: Moves) -> Result<BestMoves> {
        let leader = self.leader(moves, false);
        let Some(survey) = self.survey(leader)? else {
            return Ok(BestMoves::default());
        };
        self.has_ties |= survey.has_ties;
        let Some(level) = self.greatest(&survey.secured)? else {
            return Ok(BestMoves::undefined());
        };

        // Any outcome that pays as much as the mover can secure is part of an equilibrium.
        let mut outcomes = Vec::new();
        for outcome in survey.candidates.into_iter().filter(is_played) {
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
                if self.stand_for(segment, &mut outcomes) {
                    continue;
                }
                if outcomes.is_empty() || self.favoured.is_some() {
                    let inside = self.outcomes_of(leader, segment.ends.middle())?;
                    outcomes.extend(inside.into_iter().find(is_played));
                }
                if !self.has_most_favoured(segment, &outcomes)? {
                    self.doubt = Some(Reason::TiedMoves);
                    self.has_continuum = true;
                }
            }
        }

        // A reply that would be out of the game takes the moves before it along, as after no effort in a contest.
        if outcomes.is_empty()
            && self.follows_continuous_move(moves)
            && survey.near_undefined.as_ref() == Some(&level)
        {
            self.has_undefined_replies = true;
            return Ok(BestMoves::undefined());
        }
        Ok(BestMoves {
            outcomes,
            security_level: Some(level),
        })
    }

    /// Marks the outcomes that pay everybody what all of a flat segment does. Says whether there are any.
    fn stand_for(&mut self, segment: &Segment, outcomes: &mut [Outcome]) -> bool {
        let mut has_any = false;
        for outcome in outcomes.iter_mut().filter(|_| self.favoured.is_none()) {
            if Some(&outcome.payoffs) == segment.common_payoffs.as_ref() {
                outcome.is_sample = true;
                has_any = true;
            }
        }
        self.has_ties |= has_any;
        has_any
    }

    /// Whether it is a lone move, made after another player's.
    fn follows_continuous_move(&self, moves: Moves) -> bool {
        let [only] = moves.decisions else {
            return false;
        };
        let own = &self.game.decisions[*only];
        let is_alone = self.game.stages[moves.root]
            .as_ref()
            .is_some_and(|stage| stage.decisions.len() == 1 && !stage.depends_on.is_empty());
        is_alone
            && own
                .numbers_seen()
                .any(|earlier| self.game.decisions[earlier].player != own.player)
    }

    /// Whether ties favour a player, who gets no more in a flat segment than in one of these outcomes.
    fn has_most_favoured(&mut self, segment: &Segment, outcomes: &[Outcome]) -> Result<bool> {
        let Some((player, most)) = self.favoured.zip(segment.most_favoured.as_ref()) else {
            return Ok(false);
        };
        for outcome in outcomes {
            if self.scope.compare(&outcome.payoffs[player], most)?.is_ge() {
                return Ok(true);
            }
        }
        Ok(false)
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
                if point == 0 {
                    survey.near_undefined = after.and_then(|first| first.limits[0].clone());
                }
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
        let rest = Moves {
            root: leader.root,
            decisions: leader.rest,
            history: &history,
        };
        if leader.rest.is_empty() {
            return self.onward(leader.root, leader.root, &history);
        }
        if leader.seeks_level {
            return self.security_level(rest);
        }

        // The level counts for the first move even if the others only come near to it.
        let mut best = self.lead(rest)?;
        let mut payoffs = best
            .outcomes
            .iter()
            .map(|own| own.payoffs.get(leader.player));
        if let Some(level) = best.security_level
            && !payoffs.any(|payoff| payoff == Some(&level))
        {
            best.outcomes.push(self.paying(level));
        }
        Ok(best.outcomes)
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
                most_favoured: None,
                common_payoffs: None,
            };
            match stretch.found {
                Sequel::NoEquilibrium => return Ok(None),
                Sequel::Undefined => {}
                Sequel::Paying(Piece {
                    payoff,
                    direction,
                    is_tied,
                    favoured,
                    common_payoffs,
                }) => {
                    segment.common_payoffs = common_payoffs;
                    if let Some((payoff, direction)) = favoured {
                        let mut limits = self.limits(&payoff, own, &segment.ends, direction)?;
                        segment.most_favoured = limits[usize::from(direction.is_gt())].take();
                    }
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
        let had_undefined_replies = std::mem::take(&mut self.has_undefined_replies);
        let outcomes = self.outcomes_of(leader, Formula::variable(own))?;

        // Only single moves are left out for want of a best reply, and never a whole range.
        let lacks_reply = self.has_undefined_replies;
        self.has_undefined_replies |= had_undefined_replies;
        if is_undefined(&outcomes) {
            self.has_undefined_replies = had_undefined_replies;
            return Ok(if lacks_reply {
                Sequel::NoEquilibrium
            } else {
                Sequel::Undefined
            });
        }
        let Some(first) = outcomes.first() else {
            return Ok(Sequel::NoEquilibrium);
        };
        let payoff = first.payoffs[leader.player].clone();
        let direction = self.direction(&payoff, own)?;
        let mut favoured = None;
        if let Some(player) = self
            .favoured
            .filter(|_| direction.is_eq() && is_played(first))
        {
            let payoff = &first.payoffs[player];
            favoured = Some((payoff.clone(), self.direction(payoff, own)?));
        }
        self.has_ties |= outcomes.len() > 1;
        let is_tied = outcomes.iter().any(|other| other.payoffs != first.payoffs);
        let is_common = !is_tied && first.payoffs.iter().all(|each| !each.depends_on(own));
        Ok(Sequel::Paying(Piece {
            common_payoffs: (is_common && is_played(first)).then(|| first.payoffs.clone()),
            direction,
            favoured,
            payoff,
            is_tied,
        }))
    }
}
