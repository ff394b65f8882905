//! A set of equilibria, by its corners.

use super::region::support;
use crate::game::tree::Behaviour;
use crate::solve::bimatrix::number_distinct;
use crate::solve::check::beliefs::Belief;

/// Strategies, and beliefs that support them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    pub profile: Behaviour,
    /// By set.
    pub beliefs: Vec<Belief>,
}

/// Every isolated equilibrium and every corner of a set of them.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub equilibria: Vec<Assessment>,
    /// For each, its component, numbered from 0 in the order of their first members.
    pub component_of: Vec<usize>,
    /// Why some may be missing.
    pub doubt: Option<String>,
    pub stopped: bool,
}

impl Listing {
    /// Equilibria with equal `groups` are in one component.
    pub(super) fn new(equilibria: Vec<Assessment>, groups: Vec<usize>) -> Listing {
        Listing { equilibria, component_of: number_distinct(groups).1, ..Listing::default() }
    }

    pub(super) fn isolated(equilibria: Vec<Assessment>) -> Listing {
        Listing { component_of: (0..equilibria.len()).collect(), equilibria, ..Listing::default() }
    }

    pub(super) fn stopped() -> Listing {
        let mut listing = Listing::default();
        listing.stop();
        listing
    }

    pub(super) fn stop(&mut self) {
        (self.stopped, self.doubt) = (true, Some("the search was stopped".into()));
    }

    /// Adds components.
    pub(super) fn append(&mut self, more: Listing) {
        let before = self.components();
        self.component_of.extend(more.component_of.iter().map(|component| before + component));
        self.equilibria.extend(more.equilibria);
    }

    /// Pure ones first, and then those that use earlier actions.
    pub(super) fn sort(&mut self) {
        let mut all: Vec<_> =
            std::mem::take(&mut self.equilibria).into_iter().zip(self.component_of.drain(..)).collect();
        all.sort_by_cached_key(|(found, _)| {
            let used = support(&found.profile);
            (used.len(), used.iter().map(|&own| (own, -&found.profile[own])).collect::<Vec<_>>())
        });
        let groups: Vec<usize>;
        (self.equilibria, groups) = all.into_iter().unzip();
        self.component_of = number_distinct(groups).1;
    }

    pub fn components(&self) -> usize {
        self.component_of.iter().max().map_or(0, |last| last + 1)
    }

    pub fn is_finite(&self) -> bool {
        self.components() == self.equilibria.len()
    }

    pub fn is_complete(&self) -> bool {
        self.doubt.is_none()
    }
}
