//! The search through the faces: supports are chosen from the last set to the first, and a choice is dropped as soon as
//! the conditions so far have no solution.

use super::Goal;
use super::circuits::Circuits;
use super::face::Face;
use super::rationality::{Decision, decisions};
use super::weights::Weights;
use crate::beliefs::Request;
use crate::beliefs::bounds::PayoffBounds;
use crate::beliefs::nash::{alike, twin_moves};
use crate::tree::Admissibility;
use selten_game::tree::Tree;
use selten_math::systems::{Decider, System};
use selten_math::{Control, Result};

struct Search<'a> {
    goal: Goal,
    /// Every move is made at the sets that have no support yet.
    face: Face<'a>,
    decisions: Vec<Decision>,
    bounds: Option<PayoffBounds<'a>>,
    /// If all must play alike: by move, the first player's move that it mirrors.
    twins: Option<Vec<usize>>,
    admissibility: Option<Admissibility<'a>>,
    circuits: Circuits,
    found: Vec<System>,
    decider: &'a Decider<'a>,
    control: &'a Control,
}

/// Systems in the probabilities of the moves, whose solutions together are the equilibria.
pub(super) fn solvable_faces(
    tree: &Tree,
    goal: Goal,
    request: Request,
    decider: &Decider,
    control: &Control,
) -> Result<Vec<System>> {
    let mut search = Search {
        goal,
        face: Face::whole(tree),
        decisions: decisions(tree, goal, control)?,
        bounds: match goal {
            Goal::Beliefs(concept) => Some(PayoffBounds::new(tree, concept, control)?),
            Goal::Nash | Goal::SubgamePerfect => None,
        },
        twins: request
            .symmetric
            .then(|| twin_moves(tree, control))
            .transpose()?,
        admissibility: request
            .undominated
            .then(|| Admissibility::new(tree, control))
            .transpose()?,
        circuits: Circuits::default(),
        found: Vec::new(),
        decider,
        control,
    };
    search.choose_before(tree.infoset_count())?;
    Ok(search.found)
}

impl Search<'_> {
    /// The sets from `chosen` on have their supports.
    fn choose_before(&mut self, chosen: usize) -> Result<()> {
        let Some(necessary) = self.necessary(chosen)? else {
            return Ok(());
        };
        let Some(infoset) = chosen.checked_sub(1) else {
            return self.settle(necessary);
        };
        let moves = self.face.tree.moves(infoset);
        for subset in 1..1usize << moves.len() {
            self.decider.count_case()?;
            self.control
                .report("sets of equilibria", self.found.len() as u64, None)?;
            for (action, own) in moves.clone().enumerate() {
                self.face.is_made[own] = subset >> action & 1 == 1;
            }
            self.choose_before(infoset)?;
        }
        Ok(())
    }

    /// What every equilibrium with these supports satisfies, unless it is plain that none needs them.
    fn necessary(&mut self, chosen: usize) -> Result<Option<System>> {
        let face = &self.face;
        let first: usize = (0..chosen)
            .map(|infoset| face.tree.actions(infoset).len())
            .sum();
        if let Some(bounds) = &mut self.bounds {
            let mut open = face.is_made.clone();
            if !bounds.narrow(&mut open)? || open[first..] != face.is_made[first..] {
                return Ok(None);
            }
        }

        let mut system = self.on_face();
        let takes_any =
            self.bounds.is_none() && self.twins.is_none() && self.admissibility.is_none();
        for decision in self.decisions.iter().filter(|own| own.infoset >= chosen) {
            let reaches = decision
                .reaches
                .iter()
                .map(|reach| reach.fix(&|own| face.fixed(own)));
            let lags = decision.lags(face, &reaches.collect::<Vec<_>>());

            // Without beliefs, the conditions of a wider face hold on all of its boundary that they should.
            if takes_any && decision.can_widen(face, &lags) {
                return Ok(None);
            }
            decision.constrain(&mut system, face, lags);
        }
        Ok(self.decider.may_be_solvable(&system)?.then_some(system))
    }

    fn on_face(&self) -> System {
        let mut system = self.face.conditions();
        system
            .zero
            .extend(self.twins.iter().flat_map(|twins| alike(twins)));
        system
    }

    /// Adds the equilibria of a face whose every support is chosen.
    fn settle(&mut self, necessary: System) -> Result<()> {
        let face = &self.face;
        if let Some(admissibility) = &mut self.admissibility
            && admissibility
                .dominated_plan(&face.centre(), self.control)?
                .is_some()
        {
            return Ok(());
        }
        let Goal::Beliefs(concept) = self.goal else {
            self.found.push(necessary);
            return Ok(());
        };

        let mut system = self.on_face();
        let weights = Weights::new(face, concept, &mut system, &mut self.circuits, self.control)?;
        for decision in &self.decisions {
            let lags = decision.lags(face, &weights.by_set[decision.infoset]);
            decision.constrain(&mut system, face, lags);
        }
        weights.require_steady_links(&system, self.decider)?;
        self.found
            .extend(self.decider.project(&system, face.is_made.len())?);
        Ok(())
    }
}
