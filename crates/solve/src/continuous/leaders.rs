//! Several continuous moves at once that others reply to.
//!
//! In each regime of the replies, and on each border, the first-order conditions leave a few families of moves, whose
//! members are proved against the true replies. Where that has no formulas, each piece of the replies suggests
//! equilibria as if it held everywhere. The pieces are then met by starting from a few points, and going to what the piece
//! there suggests.

use std::cmp::Ordering;

use indexmap::IndexSet;
use itertools::Itertools;

use super::borders::Part;
use super::cells::{Cell, Moves};
use super::joint::unless_too_hard;
use super::maximum::Sense;
use super::regimes::Regime;
use super::scope::too_curved;
use super::solver::{Outcome, Solver, is_undefined, substitute};
use super::stretches::Ends;
use crate::set::Reason;
use selten_game::continuous::variable;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Real, Result};

/// How many pieces of the later replies are tried from each start.
const MAX_PIECES_TRIED: usize = 6;
/// The most moves at once whose box has its corners tried.
const MAX_CORNER_MOVES: usize = 6;

/// The most comparisons that listing the pieces may take.
const MAX_COMPARISONS: usize = 20_000;
/// The most that trying all the regimes may take, and the most parts of those.
const MAX_EXACT_COMPARISONS: usize = 100_000;
const MAX_PARTS: usize = 500;

struct Leaders<'a> {
    moves: Moves<'a>,
    /// By leader.
    ranges: Vec<Ends>,
    /// The moves that have been suggested so far.
    tried: Vec<Vec<Formula>>,
    found: Vec<Outcome>,
}

impl Solver<'_> {
    pub(super) fn lead_together(&mut self, moves: Moves) -> Result<Vec<Outcome>> {
        let decisions = moves.decisions;
        let mut ranges = Vec::new();
        for &decision in decisions {
            ranges.push(self.range(decision, moves.history)?);
        }
        let mut leaders = Leaders {
            moves,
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
        self.may_mix = true;
        let is_affordable = self.scope.free.is_empty() || self.tries_all_regimes;
        if is_affordable && self.doubt.is_none() && !self.keeps_plans {
            let all = self.within(MAX_EXACT_COMPARISONS, |solver| solver.in_each_regime(moves));
            match unless_too_hard(all)? {
                Some(all) if self.doubt.is_none() || all.len() >= leaders.found.len() => {
                    return Ok(all);
                }
                _ => {}
            }
        }
        if self.scope.free.is_empty() {
            for payoffs in self.all_pieces(moves)? {
                self.try_piece(&mut leaders, &payoffs)?;
            }
        }
        self.doubt = Some(Reason::UntriedReplies);
        Ok(leaders.found)
    }

    /// All the equilibrium outcomes, unless a doubt is noted.
    fn in_each_regime(&mut self, moves: Moves) -> Result<Vec<Outcome>> {
        let mut parts = Vec::new();
        for regime in self.ranges_and_regimes(moves)?.1 {
            self.add_parts(moves, &regime, &mut parts)?;
        }
        let mut points = IndexSet::new();
        for part in parts {
            for family in self.families_of(moves, part)? {
                if family.zero.len() >= family.free.len().max(1) {
                    points.extend(self.members(moves, &family)?);
                    continue;
                }
                for cell in self.equilibria_among(moves, &family)? {
                    points.extend(self.samples(cell));
                }
            }
        }
        let mut outcomes = Vec::new();
        for values in points {
            outcomes.extend(self.proved(moves, &values)?);
        }
        Ok(outcomes)
    }

    /// Each weak condition of a regime binds or does not. Where replies tie, a small step may be punished, so no
    /// first-order condition need hold.
    fn add_parts(&mut self, moves: Moves, regime: &Regime, parts: &mut Vec<Part>) -> Result<()> {
        let signs = |(_, sense): &(Formula, Sense)| match sense {
            Sense::Zero => vec![Ordering::Equal],
            Sense::Positive => vec![Ordering::Greater],
            Sense::Nonnegative | Sense::Preferred => vec![Ordering::Greater, Ordering::Equal],
        };
        for signs in regime
            .conditions
            .iter()
            .map(signs)
            .multi_cartesian_product()
        {
            let conditions = || regime.conditions.iter().zip(signs.iter().copied());
            let mut unknowns = self.unknowns(moves, &regime.outcome.payoffs)?;
            if regime.is_tied
                || conditions().any(|(own, sign)| own.1 == Sense::Preferred && sign.is_eq())
            {
                for unknown in &mut unknowns {
                    unknown.marginal = Rational::ZERO.into();
                }
            }
            let signs = conditions()
                .map(|(own, sign)| (own.0.clone(), sign))
                .collect();
            parts.push(Part { unknowns, signs });
            if parts.len() > MAX_PARTS {
                return Err(too_curved());
            }
        }
        Ok(())
    }

    /// A point itself, or the corners and the middle of a continuum.
    fn samples(&mut self, cell: Cell) -> Vec<Vec<Formula>> {
        let Some(span) = cell.spans.first() else {
            return vec![cell.values];
        };
        self.doubt = Some(Reason::EarlyContinuum);
        self.has_continuum = true;
        let ends = Ends {
            low: span.low.clone(),
            high: span.high.clone(),
        };
        let spare = self.spare(span.decision);
        let places = [ends.middle(), ends.low].into_iter().chain(ends.high);
        let slices = places.filter_map(|place| cell.slice(spare, &place));
        slices.flat_map(|slice| self.samples(slice)).collect()
    }

    /// The payoffs in each piece of the replies that has an inside. There are none if the pieces cannot be listed.
    fn all_pieces(&mut self, moves: Moves) -> Result<Vec<Vec<Formula>>> {
        let Moves {
            root, decisions, ..
        } = moves;
        let spares = Vec::from_iter(
            decisions
                .iter()
                .map(|&own| Formula::variable(self.spare(own))),
        );
        let payoffs = |solver: &mut Solver, values: &[Formula]| {
            let outcomes = solver.onward(root, root, &moves.at(values))?;
            Ok(outcomes
                .into_iter()
                .map(|outcome| outcome.payoffs)
                .filter(|own| !own.is_empty())
                .collect())
        };
        let cells = match self.within(MAX_COMPARISONS, |solver| {
            solver.cells(moves, &spares, decisions, &payoffs)
        }) {
            Err(Error::Invalid(_) | Error::Limit(_) | Error::Failed(_)) => Vec::new(),
            cells => cells?,
        };
        let open = cells
            .iter()
            .filter(|cell| cell.spans.len() == decisions.len());
        let pieces = open.map(|cell| {
            cell.values[decisions.len()..]
                .iter()
                .map(|own| self.in_own_variables(own))
                .collect()
        });
        Ok(pieces.unique().collect())
    }

    /// Tests what a piece with these payoffs suggests. Gives the suggestions that are new, and whether they span a continuum.
    fn try_piece(
        &mut self,
        leaders: &mut Leaders,
        payoffs: &[Formula],
    ) -> Result<Option<(Vec<Vec<Formula>>, bool)>> {
        let (mut fresh, is_continuum) = match self.suggestions(leaders.moves, payoffs) {
            Err(Error::Invalid(_) | Error::Limit(_)) => return Ok(None),
            suggested => suggested?,
        };
        fresh.retain(|point| !leaders.tried.contains(point));
        for values in &fresh {
            leaders.found.extend(self.proved(leaders.moves, values)?);
        }
        leaders.tried.extend_from_slice(&fresh);
        self.has_continuum |= is_continuum && leaders.found.len() > 1;
        Ok(Some((fresh, is_continuum)))
    }

    /// Goes from piece to piece of the replies. Says whether they have only one, so that nothing is left to find.
    fn follow_pieces(&mut self, leaders: &mut Leaders, start: &[Formula]) -> Result<bool> {
        let moves = leaders.moves;
        let Moves {
            root, decisions, ..
        } = moves;
        let open = moves.at(&moves.variables());
        let mut point = start.to_vec();
        for _ in 0..MAX_PIECES_TRIED {
            // The replies near the point suggest moves.
            let trials = self.trials_near(decisions, &point, start)?;
            let (mut pieces, guards) =
                self.on_trial(&trials, |solver| solver.onward(root, root, &open))?;
            let Some(piece) = pieces.pop().filter(|piece| !piece.payoffs.is_empty()) else {
                break;
            };
            let is_first = leaders.tried.is_empty();
            let Some((fresh, is_continuum)) = self.try_piece(leaders, &piece.payoffs)? else {
                break;
            };
            let may_be_all = pieces.is_empty() && is_first && !is_continuum;
            if may_be_all && self.hold_throughout(&guards, leaders)? {
                return Ok(true);
            }
            let Some(next) = fresh.first() else { break };
            point.clone_from(next);
        }
        Ok(false)
    }

    /// The moves that could be equilibria if these payoffs held everywhere, and whether they are a continuum's corners.
    fn suggestions(
        &mut self,
        moves: Moves,
        payoffs: &[Formula],
    ) -> Result<(Vec<Vec<Formula>>, bool)> {
        if let Some(corners) = self.concave_quadratic(moves, payoffs)? {
            return Ok((corners.points, corners.is_continuum));
        }
        self.may_mix = true;
        let points = self.stationary_points(moves, payoffs)?;
        Ok((points.into_iter().unique().collect(), false))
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
        let decisions = leaders.moves.decisions;
        let ends = leaders
            .ranges
            .iter()
            .map(|own| Vec::from_iter(own.high.iter().chain([&own.low]).cloned()));
        for guard in guards {
            // Without a top, the corners tell nothing of a move.
            let is_curved = decisions.iter().zip(&leaders.ranges).any(|(&own, ends)| {
                guard.degree_in(variable(own)) > usize::from(ends.high.is_some())
            });
            if is_curved || decisions.len() > MAX_CORNER_MOVES {
                return Ok(false);
            }
            let guard = Formula::from(guard.clone());
            let mut signs = Vec::new();
            for corner in ends.clone().multi_cartesian_product() {
                let value = substitute(&guard, &leaders.moves.at(&corner))?;
                signs.push(self.scope.sign(&value)?);
            }
            if !signs.iter().all_equal() || signs[0].is_eq() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The outcomes of these moves that no mover can improve on.
    pub(super) fn proved(&mut self, moves: Moves, values: &[Formula]) -> Result<Vec<Outcome>> {
        let Moves {
            root, decisions, ..
        } = moves;
        let history = &moves.at(values);
        let mut outcomes = self.onward(root, root, history)?;
        if is_undefined(&outcomes) {
            return Ok(Vec::new());
        }
        for group in self.game.joint_groups(decisions) {
            let player = self.game.decisions[group[0]].player;
            let own = Moves {
                root,
                decisions: &group,
                history,
            };
            let level = match self.security_level(own) {
                Err(error) if error == too_curved() && self.scope.free.is_empty() => {
                    self.lead(own)?.security_level
                }
                level => level?.pop().and_then(|mut level| level.payoffs.pop()),
            };
            let Some(level) = level else {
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
fn starting_point(number: usize, ranges: &[Ends]) -> Vec<Formula> {
    let mut point = Vec::new();
    for (k, ends) in ranges.iter().enumerate() {
        let sixteenths = match number {
            0..3 => 1 + 7 * number,
            _ if (k == (number - 3) / 2) == number.is_multiple_of(2) => 1,
            _ => 13,
        };
        // The offset keeps the moves from being equal, where replies often tie.
        let share = Rational::new(sixteenths, 16) + Rational::new(k + 1, 100_003);
        point.push(ends.along(&share.into()));
    }
    point
}
