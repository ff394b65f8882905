//! All extreme equilibria of two players: which search a game gets, and what is kept when it is stopped.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::branching::branch;
use super::equilibria::{spanned_by, spanned_symmetrically};
use super::exact_face::Vertex;
use super::face::Constraints;
use super::polytope::Polytope;
use super::thin::{pair_vertices, thin_side};
use super::value::Optimum;
use crate::set::{Completeness, EquilibriumSet};
use crate::table::{Dominance, eliminate, pure_equilibria};
use selten_game::Table;
use selten_math::{Control, Error, Rational, Result, discard};
use selten_verify::Checked;
use selten_verify::equilibrium::table::{MixedProfile, check_mixed};

/// The most extreme equilibria that are listed.
pub const MAX_EQUILIBRIA: usize = 300_000;
/// From this many actions in all, a constant-sum game starts from its linear program.
const PROGRAMMED_FROM: usize = 11;
/// A stopped search lists pure equilibria with at most this many probabilities in all, and as many of mixed ones.
const SALVAGED: usize = 60_000;

/// The equilibria that are sought: those that use only some actions, and perhaps only the symmetric ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// By player. Each action that is left out must be weakly dominated.
    pub kept: Vec<Vec<usize>>,
    /// Whether both must play alike. The kept actions then correspond in their order.
    pub is_symmetric: bool,
}

impl Scope {
    pub fn whole(table: &Table) -> Scope {
        Scope {
            kept: table.all_actions(),
            is_symmetric: false,
        }
    }

    /// A strategy over the kept actions, with zeros for the rest.
    fn widened(&self, table: &Table, player: usize, strategy: &[Rational]) -> Vec<Rational> {
        let mut mix = vec![Rational::ZERO; table.actions(player).len()];
        for (&action, probability) in self.kept[player].iter().zip(strategy) {
            mix[action] = probability.clone();
        }
        mix
    }

    pub(super) fn certified(
        &self,
        table: &Table,
        profile: [&[Rational]; 2],
        control: &Control,
    ) -> Result<Checked<MixedProfile>> {
        check_mixed(
            table,
            (0..2)
                .map(|player| self.widened(table, player, profile[player]))
                .collect(),
            control,
        )
    }
}

/// Every extreme equilibrium of a two-player table. A search that is stopped gives what it had found.
pub fn all_equilibria(table: &Table, control: &Control) -> Result<EquilibriumSet<MixedProfile>> {
    equilibria_within(table, &Scope::whole(table), control)
}

pub fn equilibria_within(
    table: &Table,
    scope: &Scope,
    control: &Control,
) -> Result<EquilibriumSet<MixedProfile>> {
    super::require_two_players(table)?;
    let reduced = table.restricted(&scope.kept)?;
    // The pure equilibria are cheap: they may show at once that there are too many, and a stopped search lists them.
    let mut pure = pure_equilibria(&reduced, control)?;
    pure.retain(|&cell| {
        !scope.is_symmetric || reduced.action_at(cell, 0) == reduced.action_at(cell, 1)
    });
    if pure.len() > MAX_EQUILIBRIA {
        return Err(too_many());
    }

    let found = Mutex::default();
    let outcome = search(table, &reduced, scope, &found, control);
    let Found { mut corners, hulls } = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    let is_stopped = outcome == Err(Error::Stopped);
    if is_stopped {
        salvage(
            table,
            &reduced,
            scope,
            &pure,
            &mut corners,
            &control.with_grace(),
        )?;
    } else {
        outcome?;
    }

    // Join the extreme equilibria into convex pieces.
    let set = if scope.is_symmetric {
        spanned_symmetrically(corners, &hulls)
    } else if is_stopped {
        spanned_by(corners, &control.with_grace())?
    } else {
        spanned_by(corners, control)?
    };
    Ok(set.with_completeness(Completeness::unless_stopped(is_stopped)))
}

/// Cuts what a stopped search had found down to size. It finds equilibria in no useful order, so the `pure` ones, which
/// are cells of the `scoped` table, are put in afresh.
fn salvage(
    table: &Table,
    scoped: &Table,
    scope: &Scope,
    pure: &[usize],
    corners: &mut Vec<Checked<MixedProfile>>,
    grace: &Control,
) -> Result<()> {
    let most = SALVAGED.div_ceil(table.sizes().iter().sum());
    corners.retain(|corner| corner.support_size() > 2);
    discard(corners.split_off(most.min(corners.len())));
    for &cell in pure.iter().take(most) {
        let profile = scoped.pure_profile(cell);
        match scope.certified(table, [&profile[0], &profile[1]], grace) {
            Err(Error::Stopped) => break,
            corner => corners.push(corner?),
        }
    }
    Ok(())
}

fn too_many() -> Error {
    Error::Limit(format!(
        "this game has more than {MAX_EQUILIBRIA} extreme equilibria, which is the limit; `one` or `pure` asks for fewer"
    ))
}

#[derive(Default)]
struct Found {
    corners: Vec<Checked<MixedProfile>>,
    /// In a symmetric search, the first player's strategies at the vertices of each leaf that has several.
    hulls: Vec<Vec<Vec<Rational>>>,
}

/// Checks and keeps what a search finds, on any of its threads.
pub(super) struct Collector<'a> {
    pub table: &'a Table,
    /// The actions that the search is among.
    pub scope: Scope,
    found: &'a Mutex<Found>,
    control: &'a Control,
}

impl Collector<'_> {
    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Any of the first player's vertices goes with any of the second's.
    pub fn record(&self, lefts: &[Vertex], rights: &[Vertex]) -> Result<()> {
        if lefts.len() * rights.len() > MAX_EQUILIBRIA {
            return Err(too_many());
        }
        for left in lefts {
            for right in rights {
                self.record_one([&left.strategy, &right.strategy])?;
            }
        }
        Ok(())
    }

    fn record_one(&self, profile: [&[Rational]; 2]) -> Result<()> {
        let corner = self.scope.certified(self.table, profile, self.control)?;
        let corners = &mut self.found().corners;
        corners.push(corner);
        if corners.len() > MAX_EQUILIBRIA {
            Err(too_many())
        } else {
            Ok(())
        }
    }

    /// Both players may use any one mixture of these.
    pub fn record_hull(&self, vertices: &[Vertex]) {
        let hull = vertices
            .iter()
            .map(|vertex| self.scope.widened(self.table, 0, &vertex.strategy))
            .collect();
        self.found().hulls.push(hull);
    }
}

/// `scoped` is the table with only the scope's actions.
fn search(
    table: &Table,
    scoped: &Table,
    scope: &Scope,
    found: &Mutex<Found>,
    control: &Control,
) -> Result<()> {
    // No equilibrium uses a strictly dominated action.
    let surviving = eliminate(scoped, Dominance::QUICK, control)?.surviving;
    let reduced = scoped.restricted(&surviving)?;
    let kept = surviving
        .iter()
        .zip(&scope.kept)
        .map(|(own, all)| own.iter().map(|&place| all[place]).collect());
    let collector = Collector {
        table,
        scope: Scope {
            kept: kept.collect(),
            is_symmetric: scope.is_symmetric,
        },
        found,
        control,
    };

    // In a constant-sum game one linear program gives the only equilibrium, or labels that are zero in all.
    if reduced.sizes().iter().sum::<usize>() >= PROGRAMMED_FROM && reduced.constant_sum().is_some()
    {
        let optimum = Optimum::new(&reduced, control)?;
        if optimum.is_unique {
            return collector.record_one([&optimum.profile[0], &optimum.profile[1]]);
        }
        let sides = Polytope::both(&reduced).map(Constraints::new);
        return branch(&sides, &optimum.forced, &collector, control);
    }

    let sides = Polytope::both(&reduced).map(Constraints::new);
    match thin_side(&sides) {
        Some(side) => pair_vertices(&sides, side, &collector, control),
        None => branch(&sides, &[], &collector, control),
    }
}
