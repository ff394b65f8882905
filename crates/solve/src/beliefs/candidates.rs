//! The assessments that a search has found, and how they become a set of equilibria.

use super::region::support;
use super::support::find_beliefs;
use super::{Request, Verdict};
use crate::set::{EquilibriumSet, ProfileSet, Reason};
use crate::tree::Admissibility;
use crate::tree::Found;
use rayon::prelude::*;
use selten_game::tree::{Behaviour, Tree};
use selten_math::{Control, Error, Result};
use selten_verify::beliefs::{Assessment, Checker, Concept, Criterion, Equilibrium};

/// Unchecked, and perhaps still without beliefs. A signalling game has its families in the place of pieces.
pub(super) type Candidates = ProfileSet<Assessment>;

impl Candidates {
    /// Nothing, for this reason.
    pub(super) fn none(reason: Reason) -> Candidates {
        Candidates::default().with_completeness(reason)
    }

    /// Profiles without beliefs.
    pub(super) fn of_profiles(found: Found) -> Candidates {
        found
            .into_set()
            .map(|profile| Assessment::new(profile, Vec::new()))
    }

    /// Whether the search ran to its end, and still may have missed some.
    pub(super) fn has_gaps(&self) -> bool {
        !self.is_complete() && !self.completeness.is_stopped()
    }

    /// Those without weakly dominated plans, if the request says so.
    pub(super) fn undominated_if(
        self,
        request: Request,
        tree: &Tree,
        control: &Control,
    ) -> Result<Candidates> {
        if !request.undominated {
            return Ok(self);
        }
        let mut admissibility = Admissibility::new(tree, control)?;
        let mut is_undominated =
            |profile: &Behaviour| Ok(admissibility.dominated_plan(profile, control)?.is_none());
        if !self.is_finite() {
            return Ok(Candidates::of_profiles(
                self.into_found().retaining(is_undominated)?,
            ));
        }
        let mut found = self;
        let is_kept = found.corners.iter().map(|one| is_undominated(&one.profile));
        found.retain(&is_kept.collect::<Result<Vec<_>>>()?);
        Ok(found)
    }

    /// The rational ones, and the pieces that are hulls.
    pub(super) fn into_found(mut self) -> Found {
        if self.pieces.iter().any(|piece| piece.conditions().is_some()) {
            self.completeness.note(Reason::SubgameContinuum);
            self.pieces.retain(|piece| piece.conditions().is_none());
        }
        let is_rational = Vec::from_iter(self.corners.iter().map(|one| one.irrational.is_none()));
        if is_rational.contains(&false) {
            self.completeness.note(Reason::IrrationalSubgame);
            self.retain(&is_rational);
        }
        Found {
            profiles: self.corners.into_iter().map(|one| one.profile).collect(),
            sets: self.pieces.into_iter().map(|piece| piece.corners).collect(),
            completeness: self.completeness,
        }
    }

    /// Pure ones first, and then those that use earlier actions.
    pub(super) fn sort(&mut self) {
        let mut order = Vec::from_iter(0..self.corners.len());
        order.sort_by_cached_key(|&place| {
            let profile = &self.corners[place].profile;
            let used = Vec::from_iter(
                support(profile)
                    .into_iter()
                    .map(|own| (own, -&profile[own])),
            );
            (used.len(), used)
        });
        self.select(&order);
    }

    /// Keeps one for each outcome, or only the first, if the request says so.
    pub(super) fn narrow(&mut self, tree: &Tree, request: Request) {
        if request.outcomes {
            self.merge_by(|one| tree.outcome(&one.profile));
        }
        if request.one && !self.corners.is_empty() {
            self.select(&[0]);
        }
    }

    /// Finds the beliefs that are missing, and passes everything through the checker.
    pub(super) fn certify(
        mut self,
        tree: &Tree,
        concept: Concept,
        criterion: Option<Criterion>,
        control: &Control,
    ) -> Result<EquilibriumSet<Equilibrium>> {
        let control = &control.with_grace();
        let checker = match Checker::new(tree, concept).refined(criterion, control) {
            Err(Error::Stopped) => {
                return Ok(EquilibriumSet::default().with_completeness(Reason::Stopped));
            }
            checker => checker?,
        };
        self.add_beliefs(tree, concept, control)?;
        self.checked(control, |one, control| checker.check(one, control))
    }

    /// Drops the profiles for which the search for beliefs gives up.
    fn add_beliefs(&mut self, tree: &Tree, concept: Concept, control: &Control) -> Result<()> {
        let attempts: Vec<Result<Option<Reason>>> = self
            .corners
            .par_iter_mut()
            .with_min_len(16)
            .map(|one| complete(one, tree, concept, control))
            .collect();
        let is_kept = Vec::from_iter(attempts.iter().map(|attempt| *attempt == Ok(None)));
        for attempt in attempts {
            match attempt {
                Err(Error::Stopped) => self.completeness.note(Reason::Stopped),
                reason => self.completeness.include(reason?.into()),
            }
        }
        self.retain(&is_kept);
        Ok(())
    }
}

/// Gives an assessment its beliefs if it has none, or says why they were not found.
fn complete(
    one: &mut Assessment,
    tree: &Tree,
    concept: Concept,
    control: &Control,
) -> Result<Option<Reason>> {
    if one.beliefs.len() == tree.infoset_count() {
        return Ok(None);
    }
    control.check()?;
    let given = vec![None; tree.infoset_count()];
    match find_beliefs(
        tree,
        &one.profile,
        given,
        concept,
        &one.tolerance(tree),
        control,
    )? {
        Verdict::Holds(beliefs) => {
            one.beliefs = beliefs;
            Ok(None)
        }
        Verdict::Undecided(infoset) => Ok(Some(super::undecided(tree, infoset))),
        Verdict::Fails(_) => Err(Error::Failed(
            "an equilibrium that was found did not pass the check".into(),
        )),
    }
}
