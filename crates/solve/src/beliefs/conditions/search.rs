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
use selten_math::systems::{Decider, System};
use selten_math::{Control, Error, Result};

/// The most information sets, moves and nodes of a tree whose conditions are tried, unless work is unlimited.
const MAX_SIZES: [usize; 3] = [14, 40, 1_000];

/// The most actions at one set.
const MAX_ACTIONS: usize = 16;

struct Search<'a> {
    goal: Goal,
    is_pure: bool,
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

/// Systems in the probabilities of the moves, and then in the parameter if there is one, whose solutions together are
/// the equilibria.
pub(super) fn solvable_faces(
    whole: Face,
    goal: Goal,
    request: Request,
    decider: &Decider,
    control: &Control,
) -> Result<Vec<System>> {
    let tree = whole.tree;
    let sizes = [tree.infoset_count(), tree.move_count(), tree.node_count()];
    let is_large = sizes.iter().zip(MAX_SIZES).any(|(&size, most)| size > most);
    let is_wide =
        (0..tree.infoset_count()).any(|infoset| tree.actions(infoset).len() > MAX_ACTIONS);
    if is_wide || (is_large && control.limits_work()) {
        return Err(Error::Limit(
            "a game of this shape and size is too large for the search through all its supports"
                .into(),
        ));
    }

    let mut search = Search {
        goal,
        is_pure: request.pure,
        decisions: decisions(&whole, goal, control)?,
        bounds: match goal {
            Goal::Beliefs(concept) if !whole.symbols.has_parameter() => {
                Some(PayoffBounds::new(tree, concept, control)?)
            }
            _ => None,
        },
        face: whole,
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
        let is_pure = self.is_pure;
        for subset in
            (1..1usize << moves.len()).filter(|subset| !is_pure || subset.is_power_of_two())
        {
            self.decider.count_case()?;
            self.control
                .report("sets of equilibria", self.found.len() as u64, None)?;
            for (action, own) in moves.clone().enumerate() {
                self.face.is_made[own] = subset >> action & 1 == 1;
            }
            self.choose_before(infoset)?;
        }
        self.face.is_made[moves].fill(true);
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
        let takes_any = !matches!(self.goal, Goal::Beliefs(_))
            && !self.is_pure
            && self.twins.is_none()
            && self.admissibility.is_none();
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
        let system = face.symbols.replaced(system);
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
        weights.require_steady_links(face, &system, self.decider)?;
        let kept = face.is_made.len() + usize::from(face.symbols.has_parameter());
        self.found
            .extend(self.decider.project(&face.symbols.replaced(system), kept)?);
        Ok(())
    }
}
