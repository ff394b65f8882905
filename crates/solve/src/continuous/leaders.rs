//! Several continuous moves at once that others reply to.
//!
//! Each piece of the replies suggests equilibria, as if it held everywhere, and each of those is then proved against the
//! true replies. The pieces are met by starting from a few points, and going to what the piece there suggests.

use indexmap::IndexSet;
use itertools::Itertools;

use super::solver::{History, Outcome, Solver, extended, substitute};
use crate::set::Reason;
use selten_game::continuous::variable;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Real, Result};

/// How many pieces of the later replies are tried from each start.
const MAX_PIECES_TRIED: usize = 6;
/// The most moves at once whose box has its corners tried.
const MAX_CORNER_MOVES: usize = 6;

struct Leaders<'a> {
    root: usize,
    decisions: &'a [usize],
    history: &'a History,
    /// By leader.
    ranges: Vec<[Formula; 2]>,
    /// The moves that have been suggested so far.
    tried: Vec<Vec<Formula>>,
    found: Vec<Outcome>,
}

impl Solver<'_> {
    pub(super) fn lead_together(
        &mut self,
        root: usize,
        decisions: &[usize],
        history: &History,
    ) -> Result<Vec<Outcome>> {
        let mut ranges = Vec::new();
        for &decision in decisions {
            ranges.push(self.range(decision, history)?);
        }
        let mut leaders = Leaders {
            root,
            decisions,
            history,
            ranges,
            tried: Vec::new(),
            found: Vec::new(),
        };
        for start in 0..3 + 2 * decisions.len().min(4) {
            let start = starting_point(start, &leaders.ranges);
            if self.follow_pieces(&mut leaders, &start)? {
                return Ok(leaders.found);
            }
        }
        self.doubt = Some(Reason::UntriedReplies);
        Ok(leaders.found)
    }

    /// Goes from piece to piece of the replies. Says whether they have only one, so that nothing is left to find.
    fn follow_pieces(&mut self, leaders: &mut Leaders, start: &[Formula]) -> Result<bool> {
        let Leaders {
            root,
            decisions,
            history,
            ..
        } = *leaders;
        let variables = Vec::from_iter(
            decisions
                .iter()
                .map(|&own| Formula::variable(variable(own))),
        );
        let open = extended(history, decisions, &variables);
        let mut point = start.to_vec();
        for _ in 0..MAX_PIECES_TRIED {
            // The replies near the point suggest moves.
            let trials = self.trials_near(decisions, &point, start)?;
            let (mut pieces, guards) =
                self.on_trial(&trials, |solver| solver.onward(root, root, &open))?;
            let Some(piece) = pieces.pop() else { break };
            let suggested = match self.corners(decisions, &piece.payoffs, history) {
                Err(Error::Invalid(_)) => break,
                suggested => suggested?,
            };

            let mut fresh = suggested.points;
            fresh.retain(|point| !leaders.tried.contains(point));
            for moves in &fresh {
                let proved = self.proved(root, decisions, &extended(history, decisions, moves))?;
                leaders.found.extend(proved);
            }
            self.has_continuum |= suggested.is_continuum && leaders.found.len() > 1;

            let may_be_all =
                pieces.is_empty() && leaders.tried.is_empty() && !suggested.is_continuum;
            if may_be_all && self.hold_throughout(&guards, leaders)? {
                return Ok(true);
            }
            let Some(next) = fresh.first() else { break };
            point.clone_from(next);
            leaders.tried.extend(fresh);
        }
        Ok(false)
    }

    /// Values a little way from a point towards one `inside` the ranges, since pieces often meet at their ends.
    fn trials_near(
        &self,
        decisions: &[usize],
        point: &[Formula],
        inside: &[Formula],
    ) -> Result<Vec<(usize, Real)>> {
        let little = Formula::from(Rational::new(1, 1009));
        let mut trials = Vec::new();
        for (k, &decision) in decisions.iter().enumerate() {
            let moved = &point[k] + (&inside[k] - &point[k]) * &little;
            trials.push((variable(decision), self.scope.real(&moved)?));
        }
        Ok(trials)
    }

    /// Whether the guards are linear in the moves and keep their signs at every corner, so that there is one piece.
    fn hold_throughout(
        &mut self,
        guards: &IndexSet<Multivariate>,
        leaders: &Leaders,
    ) -> Result<bool> {
        let decisions = leaders.decisions;
        for guard in guards {
            let is_curved = decisions
                .iter()
                .any(|&own| guard.degree_in(variable(own)) > 1);
            if is_curved || decisions.len() > MAX_CORNER_MOVES {
                return Ok(false);
            }
            let guard = Formula::from(guard.clone());
            let mut signs = Vec::new();
            for corner in leaders.ranges.iter().cloned().multi_cartesian_product() {
                let value = substitute(&guard, &extended(leaders.history, decisions, &corner))?;
                signs.push(self.scope.sign(&value)?);
            }
            if !signs.iter().all_equal() || signs[0].is_eq() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The outcomes of these moves that no mover can improve on.
    fn proved(
        &mut self,
        root: usize,
        decisions: &[usize],
        history: &History,
    ) -> Result<Vec<Outcome>> {
        let mut outcomes = self.onward(root, root, history)?;
        for &decision in decisions {
            let player = self.game.decisions[decision].player;
            let Some(level) = self.lead(root, decision, history)?.security_level else {
                return Ok(Vec::new());
            };
            for outcome in std::mem::take(&mut outcomes) {
                if self
                    .scope
                    .compare(&outcome.payoffs[player], &level)?
                    .is_ge()
                {
                    outcomes.push(outcome);
                }
            }
            if outcomes.is_empty() {
                break;
            }
        }
        Ok(outcomes)
    }
}

/// The first three lie along the diagonal. In each later one, a single move is high or low against all the others.
fn starting_point(number: usize, ranges: &[[Formula; 2]]) -> Vec<Formula> {
    let mut point = Vec::new();
    for (k, [low, high]) in ranges.iter().enumerate() {
        let sixteenths = match number {
            0..3 => 1 + 7 * number,
            _ if (k == (number - 3) / 2) == number.is_multiple_of(2) => 1,
            _ => 13,
        };
        // The offset keeps the moves from being equal, where replies often tie.
        let share = Rational::new(sixteenths, 16) + Rational::new(k + 1, 100_003);
        point.push(low + (high - low) * Formula::from(share));
    }
    point
}
