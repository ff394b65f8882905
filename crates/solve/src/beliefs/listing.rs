//! A set of equilibria, by its corners.

use std::hash::Hash;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::region::support;
use super::subsets::union;
use super::support::find_beliefs;
use super::{Concept, Request, Verdict};
use crate::set::{ProfileSet, Reason, number_distinct};
use crate::tree::Found;
use selten_game::tree::Tree;
use selten_math::{Control, Error, Result};
use selten_verify::beliefs::{Assessment, Checker, Criterion};
use selten_verify::tree::Concept::Nash;

/// A control that, once the search is stopped, leaves a little time to finish with what it had.
pub(super) struct Patience {
    pub control: Control,
    pub stopped: bool,
}

impl Patience {
    pub fn new(stopped: bool, control: &Control) -> Patience {
        Patience {
            control: if stopped {
                control.with_grace()
            } else {
                control.clone()
            },
            stopped,
        }
    }

    /// Nothing if the time ran out.
    pub fn attempt<T>(&mut self, step: impl FnOnce(&Control) -> Result<T>) -> Result<Option<T>> {
        match self.control.check().and_then(|()| step(&self.control)) {
            Err(Error::Stopped) => {
                self.stopped = true;
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

/// Every isolated equilibrium and every corner of a set of them.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub equilibria: Vec<Assessment>,
    /// For each, its component, numbered from 0 in the order of their first members.
    pub component_of: Vec<usize>,
    /// Convex sets, by their corners. A signalling game has its families instead.
    pub sets: Vec<Vec<usize>>,
    /// Why some may be missing.
    pub doubt: Option<Reason>,
    pub stopped: bool,
    /// There is a continuum that the list does not show.
    pub hides_continuum: bool,
}

impl Listing {
    /// Equilibria with equal `groups` are in one component.
    pub(super) fn new(equilibria: Vec<Assessment>, groups: Vec<usize>) -> Listing {
        Listing {
            equilibria,
            component_of: number_distinct(groups).1,
            ..Listing::default()
        }
    }

    pub fn isolated(equilibria: Vec<Assessment>) -> Listing {
        Listing {
            component_of: (0..equilibria.len()).collect(),
            equilibria,
            ..Listing::default()
        }
    }

    /// Checked Nash equilibria, without beliefs.
    pub(super) fn of_nash(tree: &Tree, found: Found, control: &Control) -> Result<Listing> {
        let checked = found.checked(tree, Nash, control)?;
        Ok(Listing::of_set(checked.map(|one| {
            Assessment::new(one.into_inner().profile, Vec::new())
        })))
    }

    /// A curved piece shows only in the components.
    pub(super) fn of_set(set: ProfileSet<Assessment>) -> Listing {
        let stopped = set.completeness.is_stopped();
        let convex = set
            .pieces
            .into_iter()
            .filter(|piece| piece.conditions().is_none());
        Listing {
            equilibria: set.corners,
            component_of: set.components.by_corner().to_vec(),
            sets: convex.map(|piece| piece.corners).collect(),
            doubt: set.completeness.reason().filter(|_| !stopped).cloned(),
            stopped,
            hides_continuum: false,
        }
    }

    /// The rational ones.
    pub(super) fn into_found(mut self) -> Found {
        let rational: Vec<bool> = self
            .equilibria
            .iter()
            .map(|one| one.irrational.is_none())
            .collect();
        if rational.contains(&false) {
            self.doubt.get_or_insert(Reason::IrrationalSubgame);
            self.retain(&rational);
        }
        let profiles = self.equilibria.into_iter().map(|one| one.profile).collect();
        Found {
            profiles,
            sets: self.sets,
            completeness: self
                .stopped
                .then_some(Reason::Stopped)
                .or(self.doubt)
                .into(),
        }
    }

    /// Adds components.
    pub(super) fn append(&mut self, more: Listing) {
        let components = self.components();
        let count = self.equilibria.len();
        self.component_of.extend(
            more.component_of
                .iter()
                .map(|component| components + component),
        );
        self.sets.extend(
            more.sets
                .iter()
                .map(|set| set.iter().map(|corner| count + corner).collect()),
        );
        self.equilibria.extend(more.equilibria);
    }

    /// Keeps these, in this order.
    pub(super) fn select(&mut self, order: &[usize]) {
        let mut places = vec![None; self.equilibria.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(place, &old)| places[old] = Some(place));
        let mut old: Vec<Option<Assessment>> = self.equilibria.drain(..).map(Some).collect();
        self.equilibria = order.iter().filter_map(|&from| old[from].take()).collect();
        self.component_of = number_distinct(order.iter().map(|&from| self.component_of[from])).1;
        for set in &mut self.sets {
            *set = set.iter().filter_map(|&corner| places[corner]).collect();
            set.sort_unstable();
        }
        self.sets.retain(|set| set.len() > 1);
        self.sets.sort();
    }

    pub(super) fn retain(&mut self, kept: &[bool]) {
        self.select(&Vec::from_iter(
            (0..kept.len()).filter(|&place| kept[place]),
        ));
    }

    /// Keeps the first of those with equal keys, in the place of them all.
    pub(super) fn merge_by<K: Hash + Eq>(&mut self, key: impl Fn(&Assessment) -> K) {
        let numbers = number_distinct(self.equilibria.iter().map(key)).1;
        let mut firsts = Vec::new();
        let mut joined = UnionFind::new(self.components());
        for (place, &number) in numbers.iter().enumerate() {
            firsts.extend((number == firsts.len()).then_some(place));
            joined.union(self.component_of[place], self.component_of[firsts[number]]);
        }
        self.component_of
            .iter_mut()
            .for_each(|component| *component = joined.find(*component));
        for set in &mut self.sets {
            *set = union(
                &Vec::from_iter(set.iter().map(|&corner| firsts[numbers[corner]])),
                &[],
            );
        }
        self.select(&firsts);
        self.sets.dedup();
    }

    /// Keeps one for each outcome, or only the first, if the request says so.
    pub fn narrow(&mut self, tree: &Tree, request: Request) {
        if request.outcomes {
            self.merge_by(|one| tree.outcome(&one.profile));
        }
        if request.one && !self.equilibria.is_empty() {
            self.select(&[0]);
        }
    }

    /// Pure ones first, and then those that use earlier actions.
    pub(super) fn sort(&mut self) {
        let mut order = Vec::from_iter(0..self.equilibria.len());
        order.sort_by_cached_key(|&place| {
            let profile = &self.equilibria[place].profile;
            let used = support(profile);
            (
                used.len(),
                used.iter()
                    .map(|&own| (own, -&profile[own]))
                    .collect::<Vec<_>>(),
            )
        });
        self.select(&order);
    }

    /// Finds the beliefs that are missing, and passes everything through the checker.
    pub(super) fn certify(
        &mut self,
        tree: &Tree,
        concept: Concept,
        criterion: Option<Criterion>,
        control: &Control,
    ) -> Result<()> {
        let control = &Patience::new(self.stopped, control).control;
        let checker = match Checker::new(tree, concept).refined(criterion, control) {
            Err(Error::Stopped) => {
                self.stopped = true;
                self.select(&[]);
                return Ok(());
            }
            other => other?,
        };
        let failed =
            || Error::Failed("an equilibrium that was found did not pass the check".into());
        let certify = |one: &mut Assessment| {
            control.check()?;
            if one.beliefs.len() < tree.infoset_count() {
                let tolerance = one.tolerance(tree);
                let given = vec![None; tree.infoset_count()];
                match find_beliefs(tree, &one.profile, given, concept, &tolerance, control)? {
                    Verdict::Holds(beliefs) => one.beliefs = beliefs,
                    Verdict::Undecided(infoset) => return Ok(Some(infoset)),
                    Verdict::Fails(_) => return Err(failed()),
                }
            }
            checker.check(one.clone(), control).map(|_| None)
        };
        let verdicts: Vec<Result<Option<usize>>> = self
            .equilibria
            .par_iter_mut()
            .with_min_len(16)
            .map(certify)
            .collect();
        let kept: Vec<bool> = verdicts
            .iter()
            .map(|verdict| *verdict == Ok(None))
            .collect();
        for verdict in verdicts {
            match verdict {
                Err(Error::Stopped) => self.stopped = true,
                other => {
                    self.doubt = self
                        .doubt
                        .take()
                        .or(other?.map(|infoset| super::undecided(tree, infoset)))
                }
            }
        }
        self.retain(&kept);
        Ok(())
    }

    pub fn components(&self) -> usize {
        self.component_of.iter().max().map_or(0, |last| last + 1)
    }

    pub fn is_finite(&self) -> bool {
        self.components() == self.equilibria.len() && !self.hides_continuum
    }

    pub fn is_complete(&self) -> bool {
        self.doubt.is_none() && !self.stopped
    }
}
