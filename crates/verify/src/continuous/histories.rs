//! The continuous moves that may come before a subgame.

use super::conditions::{confined, margins};
use super::{Profile, grid_point, nearby};
use selten_game::continuous::{Continuous, Node, Stage, branch, variable};
use selten_math::polynomial::Formula;
use selten_math::systems::{Existential, System, Witness};
use selten_math::{Rational, Real, Result};
use std::cmp::Ordering;
use std::collections::BTreeSet;

/// Into how many steps the interval of an earlier move is cut, at most.
const GRID_STEPS: usize = 12;
/// The most points of a grid. There are fewer where subgames follow, since each point then takes a search.
const MAX_GRID_POINTS: usize = 200;
const MAX_SEARCHED_POINTS: usize = 16;
/// The most moves that the points differ in.
const MAX_GRID_MOVES: usize = 4;

/// Some histories of one subgame. The moves that make no difference to it have one value.
pub(super) struct Histories {
    /// By decision: a number, or its variable.
    pub moves: Vec<Option<Formula>>,
    /// On those variables.
    pub conditions: System,
    /// The decisions that have them, in order.
    pub varied: Vec<usize>,
    /// One of the histories.
    pub sample: Vec<Option<Real>>,
}

impl Histories {
    /// Nothing unless its moves are rational.
    pub fn only(history: &[Option<Real>]) -> Option<Histories> {
        let mut moves = Vec::new();
        for action in history {
            moves.push(match action {
                Some(action) => Some(action.as_rational()?.clone().into()),
                None => None,
            });
        }
        Some(Histories {
            moves,
            conditions: System::default(),
            varied: Vec::new(),
            sample: history.to_vec(),
        })
    }

    /// The one in which the moves that vary are those of a witness.
    pub fn at(&self, witness: &Witness) -> Vec<Option<Real>> {
        let mut history = self.sample.clone();
        for &decision in &self.varied {
            history[decision] = Some(witness.get(variable(decision)));
        }
        history
    }
}

/// By node, the one above it.
pub(super) fn parents(game: &Continuous) -> Vec<Option<usize>> {
    let mut parents = vec![None; game.nodes.len()];
    for (place, node) in game.nodes.iter().enumerate() {
        for child in node.children() {
            parents[child] = Some(place);
        }
    }
    parents
}

impl Profile<'_> {
    /// All those of the subgame at `root`.
    pub(super) fn histories(
        &self,
        root: usize,
        parents: &[Option<usize>],
        search: &Existential,
    ) -> Result<Vec<Histories>> {
        let Some(stage) = &self.game.stages[root] else {
            return Ok(Vec::new());
        };
        let relevant = self.relevant_variables(root, stage);
        let mut all = Vec::new();
        for mut whole in self.ways_to(root, stage, parents)? {
            let Some(witness) = search.solution(&whole)? else {
                continue;
            };

            // A move is varied if it matters, if it bounds one that does, or if its sample is irrational.
            let value = |decision: usize| witness.get(variable(decision));
            let history = stage.history.iter().copied();
            let irrational = history.filter(|&own| value(own).as_rational().is_none());
            let matter = Vec::from_iter(relevant.iter().copied().chain(irrational.map(variable)));
            let conditions = whole.take_linked(&matter);
            let variables = conditions.occurring();

            let mut histories = Histories {
                moves: vec![None; self.game.decisions.len()],
                conditions,
                varied: Vec::new(),
                sample: vec![None; self.game.decisions.len()],
            };
            for &decision in &stage.history {
                histories.sample[decision] = Some(value(decision));
                histories.moves[decision] = Some(nearby(&value(decision)).into());
                if variables.contains(&variable(decision)) {
                    histories.varied.push(decision);
                    histories.moves[decision] = Some(Formula::variable(variable(decision)));
                }
            }
            all.push(histories);
        }
        Ok(all)
    }

    /// Those of the earlier moves on which the payoffs of a subgame or its strategies may depend.
    fn relevant_variables(&self, root: usize, stage: &Stage) -> BTreeSet<usize> {
        let mut decisions = BTreeSet::new();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if let Node::Move(decision, _) = self.game.nodes[node] {
                decisions.insert(decision);
            }
            pending.extend(self.game.nodes[node].children());
        }

        let earlier = BTreeSet::from_iter(stage.history.iter().copied().map(variable));
        let mut relevant = BTreeSet::from_iter(stage.depends_on.iter().copied());
        for decision in decisions {
            match self.rule(decision).variables() {
                Some(variables) => relevant.extend(variables),
                None => return earlier,
            }
        }
        &relevant & &earlier
    }

    /// The moves lie in their intervals, and the tests on the way lead to the subgame.
    fn ways_to(
        &self,
        root: usize,
        stage: &Stage,
        parents: &[Option<usize>],
    ) -> Result<Vec<System>> {
        let mut tests = System::default();
        let mut node = root;
        while let Some(parent) = parents[node] {
            if let Node::Test(test, children) = &self.game.nodes[parent] {
                let mut signs = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
                let sign = signs.find(|&sign| branch(children, sign) == node);
                tests.require(test, sign.unwrap_or(Ordering::Equal));
            }
            node = parent;
        }

        let mut all_margins = Vec::new();
        for &decision in &stage.history {
            if let Some(ends) = self.game.decisions[decision].interval() {
                all_margins.extend(margins(&Formula::variable(variable(decision)), ends));
            }
        }
        confined(tests, &all_margins, self.control)
    }

    /// The histories of a stage in which the last of the `varied` moves lie on a grid, and the others are as in `sample`.
    pub(super) fn grid(
        &self,
        stage: &Stage,
        varied: &[usize],
        sample: &[Option<Real>],
    ) -> Result<Vec<Vec<Option<Real>>>> {
        let varied = &varied[varied.len().saturating_sub(MAX_GRID_MOVES)..];
        let most = match stage.is_last {
            true => MAX_GRID_POINTS,
            false => MAX_SEARCHED_POINTS,
        };
        let fits = |steps: &usize| (steps + 1).pow(varied.len() as u32) <= most;
        let steps = (1..=GRID_STEPS).rfind(fits).unwrap_or(1);

        let taken = self.actions()?;
        let mut histories = vec![sample.to_vec()];
        for &decision in &stage.history {
            let last_step = match (varied.contains(&decision), &sample[decision]) {
                (true, _) => steps,
                (false, None) => 0,
                (false, Some(_)) => continue,
            };
            for history in std::mem::take(&mut histories) {
                let ends = self.window(decision, &history, taken[decision].as_ref())?;
                for step in 0..=last_step {
                    let mut longer = history.clone();
                    longer[decision] = Some(grid_point(&ends, step, steps).into());
                    histories.push(longer);
                }
            }
        }

        // The tests on the way to the subgame must have led there.
        histories.retain(|history| {
            let value = |k: usize| -> Option<Rational> { history[k - 1].as_ref().map(nearby) };
            let mut decisions = stage.decisions.iter();
            decisions.any(|&own| self.game.decisions[own].is_met_after(&value))
        });
        Ok(histories)
    }
}
