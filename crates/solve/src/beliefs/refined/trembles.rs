//! Perfect and quasi-perfect equilibria: the sequential ones that are best against completely mixed profiles as near to
//! them as one likes.
//!
//! What such a profile differs by is infinitesimal, and is held to the polynomial conditions of the equilibrium's face.
//! One test serves the whole inside of a polytope of equilibria, or says where to cut it.

use super::Refinement;
use crate::beliefs::conditions::{self, Decision, Face, Goal, MAX_CASES, decisions};
use crate::beliefs::nash::nobody_moves_twice;
use crate::beliefs::{Assessment, Candidates, Concept, Request, filtered, general, one, tremble};
use crate::set::{Completeness, Reason};
use crate::tree::movers;
use selten_game::tree::Tree;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Cell, Decider, Point, System, unless_too_hard};
use selten_math::{Control, Error, Result};

/// The most nodes of a tree whose trembles are examined, unless work is unlimited.
const MAX_NODES: usize = 5_000;

/// The most cases that the algebra examines for one cell.
const MAX_CASES_IN_A_CELL: usize = 2_000;

pub(super) struct Trembles<'a> {
    tree: &'a Tree,
    refinement: Refinement,
    decisions: Vec<Decision>,
    control: &'a Control,
}

impl<'a> Trembles<'a> {
    pub fn new(
        tree: &'a Tree,
        refinement: Refinement,
        control: &'a Control,
    ) -> Result<Trembles<'a>> {
        if tree.node_count() > MAX_NODES && control.limits_work() {
            return Err(Error::Limit(format!(
                "trembles are examined in trees of at most {MAX_NODES} nodes"
            )));
        }
        let decisions = decisions(
            &Face::whole(tree),
            Goal::Beliefs(Concept::Sequential),
            control,
        )?;
        Ok(Trembles {
            tree,
            refinement,
            decisions,
            control,
        })
    }

    pub fn allow(&self, profile: &Point) -> Result<bool> {
        unless_too_hard(self.allow_all(&Cell::at(profile, self.control)?))?.ok_or_else(|| {
            Error::Limit("the conditions on this profile's trembles are too hard to decide".into())
        })
    }

    fn allow_all(&self, cell: &Cell) -> Result<bool> {
        let tree = self.tree;
        let limit = &cell.coordinates[..tree.move_count()];
        let face = Face {
            is_made: limit.iter().map(|odds| !odds.is_zero()).collect(),
            ..Face::whole(tree)
        };

        // Each probability shifts by an unknown, and the first that is positive at each set makes up for the others.
        let mut near = limit.to_vec();
        let mut system = System {
            variables: cell.variables + limit.len(),
            ..System::default()
        };
        for infoset in 0..tree.infoset_count() {
            let first = face.support(infoset).next().expect("a mix has a support");
            for own in tree.moves(infoset).filter(|&own| own != first) {
                let shift = Multivariate::variable(cell.variables + own);
                near[own] += &shift;
                near[first] -= &shift;
                system
                    .positive
                    .extend((!face.is_made[own]).then_some(shift));
            }
        }

        // An action that is strictly worse in the limit stays so.
        for decision in &self.decisions {
            self.control.check()?;
            let foreseen = |own| {
                decision
                    .own_choice(&face, own)
                    .filter(|_| self.refinement == Refinement::QuasiPerfect)
            };
            let mut lags = decision.lags_given(&face, &decision.reaches, &foreseen);
            for lag in &mut lags {
                let at_limit = lag.compose(limit);
                let is_strict =
                    unless_too_hard(cell.sign(&at_limit))?.is_some_and(|sign| sign.is_gt());
                *lag = if is_strict {
                    Multivariate::ZERO
                } else {
                    lag.compose(&near)
                };
            }
            decision.constrain(&mut system, &face, lags);
        }
        Decider::new(MAX_CASES_IN_A_CELL, self.control).is_solvable_near(cell, &system)
    }

    /// Those of the corners that pass, each on its own.
    fn among_corners(
        &self,
        corners: Vec<Assessment>,
        completeness: &mut Completeness,
    ) -> Result<Vec<Assessment>> {
        let mut passed = Vec::new();
        for one in corners {
            let point = match &one.irrational {
                Some(irrational) => irrational.point.clone(),
                None => Some(Point::rational(one.profile.clone())),
            };
            match unless_too_hard(point.map(|point| self.allow(&point)).transpose()) {
                Ok(Some(Some(verdict))) => passed.extend(verdict.then_some(one)),
                Ok(_) => completeness.note(Reason::TremblesUndecided),
                Err(Error::Stopped) => completeness.note(Reason::Stopped),
                Err(error) => return Err(error),
            }
        }
        Ok(passed)
    }

    /// What passes of a set whose hulls are convex in the probabilities of the moves.
    fn among_pieces(
        &self,
        sequential: &Candidates,
        completeness: &mut Completeness,
    ) -> Result<Candidates> {
        let hull = |corners: &[usize]| {
            let profiles = corners
                .iter()
                .map(|&corner| &sequential.corners[corner].profile[..]);
            System::hull(&Vec::from_iter(profiles), self.control)
        };
        let mut systems = Vec::new();
        for piece in &sequential.pieces {
            systems.push(
                piece
                    .conditions()
                    .map_or_else(|| hull(&piece.corners), |own| Ok(own.clone()))?,
            );
        }
        let decider = Decider::new(MAX_CASES, self.control);
        let mut sifted = decider.sift(&systems, &|cell| self.allow_all(cell))?;
        if !sifted.is_whole {
            completeness.note(Reason::TremblesUndecided);
        }

        // The corners that lie in no piece are tested on their own.
        let others = sequential
            .lone_corners()
            .map(|corner| sequential.corners[corner].clone());
        let mut irrational = Vec::new();
        for one in self.among_corners(others.collect(), completeness)? {
            match one.irrational {
                Some(_) => irrational.push(one),
                None => sifted
                    .passed
                    .push(System::hull(&[&one.profile], self.control)?),
            }
        }
        let points = conditions::joined(self.tree, &sifted.passed, &decider)?;
        let mut found = points.try_map(|point| Assessment::at(self.tree, &point, self.control))?;
        found.append(Candidates::isolated(irrational));
        Ok(found)
    }
}

pub(super) fn equilibria(
    tree: &Tree,
    refinement: Refinement,
    request: Request,
    control: &Control,
) -> Result<Candidates> {
    let is_filtered = request.symmetric || request.undominated;
    let wants_any = request.one && !request.pure && !is_filtered;
    if wants_any
        && refinement == Refinement::QuasiPerfect
        && movers(tree).len() <= 2
        && tree.infoset_count() > 0
    {
        let found = tremble::equilibrium(tree, |_| 1, control)?;
        if found.passes(tree, Concept::Sequential, control)? {
            return Ok(Candidates::isolated(vec![found]));
        }
    }
    let trembles = Trembles::new(tree, refinement, control)?;
    if wants_any {
        let passed = trembles.among_corners(
            vec![one::candidate(tree, control)?],
            &mut Completeness::Complete,
        )?;
        if !passed.is_empty() {
            return Ok(Candidates::isolated(passed));
        }
    }

    // The sequential equilibria, with their continua as sets of behaviour where that can be had.
    let every = Request {
        one: false,
        outcomes: false,
        ..request
    };
    let mut sequential = if is_filtered {
        filtered(tree, every, control)?
    } else {
        general(tree, every, control)?
    };
    let mut has_pieces = !sequential.is_finite();
    if !nobody_moves_twice(tree)
        && sequential
            .pieces
            .iter()
            .any(|piece| piece.conditions().is_none())
    {
        let goal = Goal::of(tree, Concept::Sequential, control)?;
        match unless_too_hard(conditions::equilibria(tree, goal, every, control))? {
            Some(by_conditions) => sequential = by_conditions,
            None => has_pieces = false,
        }
    }

    let mut completeness = sequential.completeness.clone();
    if has_pieces
        && let Some(found) = unless_too_hard(trembles.among_pieces(&sequential, &mut completeness))?
    {
        return Ok(found.with_completeness(completeness));
    }
    if !sequential.is_finite() {
        completeness.note(Reason::TremblesUndecided);
    }
    let passed = trembles.among_corners(sequential.corners, &mut completeness)?;
    Ok(Candidates::isolated(passed).with_completeness(completeness))
}
