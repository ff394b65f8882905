//! All equilibria, by solving the polynomial system of each support that the sieve lets through.
//!
//! The supports of the player with the most actions grow one action at a time: actions that cannot all be best together
//! cannot be so with more (Porter, Nudelman and Shoham, *Games and Economic Behavior* 63, 2008). Of supports that differ
//! only by a swap of like players, one is solved.

use super::game::Support;
use super::joint::Program;
use super::logit::Values;
use super::sieve::Sieve;
use super::{PolynomialGame, union};
use crate::set::{Completeness, ProfileSet, Reason};
use rayon::prelude::*;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Continuum, Interval, Point, Solutions, System};
use selten_math::{Control, Error, Result};
use selten_verify::equilibrium::RealProfile;
use std::sync::atomic::{AtomicU64, Ordering};

/// A search that is expected to take longer is refused, unless work is unlimited.
pub const MAX_SEARCH_SECONDS: f64 = 600.0;
/// The most regions of one support that the sieve examines, and the most when like players make it degenerate.
const MAX_REGIONS: usize = 2_000_000;
const MAX_TWIN_REGIONS: usize = 300;
/// How many supports are handed to the threads at a time.
const BATCH: usize = 4096;

/// Whether equilibria that differ only by a swap of like players are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swaps {
    Distinct,
    Same,
}

/// Every equilibrium, for the caller to check against the game that the polynomials came from. A search that is stopped gives those it had found.
pub fn all(game: &PolynomialGame, control: &Control) -> Result<ProfileSet<RealProfile>> {
    all_up_to(game, Swaps::Distinct, control)
}

pub fn all_up_to(
    game: &PolynomialGame,
    swaps: Swaps,
    control: &Control,
) -> Result<ProfileSet<RealProfile>> {
    let sizes = game.sizes();
    refuse_if_long(sizes, &game.twins, control)?;
    let last = (0..sizes.len())
        .max_by_key(|&block| sizes[block])
        .unwrap_or(0);
    let enumeration = Enumeration {
        game,
        sieve: Sieve::new(game, control)?,
        last,
        control,
    };
    let mut starts = Starts {
        game,
        last,
        next: Some(vec![vec![0]; sizes.len()]),
    };
    let total = game.twins.iter().all(Option::is_none).then(|| {
        let others = (0..sizes.len()).filter(|&block| block != last);
        others
            .map(|block| 2f64.powi(sizes[block] as i32) - 1.0)
            .product::<f64>() as u64
    });

    // The threads take the others' supports in batches, and grow that of the last block from each.
    let mut found = Solutions::default();
    let mut solvable = Vec::new();
    let mut undecided = 0;
    let mut stopped = false;
    let done = AtomicU64::new(0);
    while starts.next.is_some() && !stopped {
        let batch: Vec<Vec<Vec<usize>>> = starts.by_ref().take(BATCH).collect();
        let results: Vec<_> = batch
            .into_par_iter()
            .with_max_len(1)
            .map_init(Program::default, |program, mut support| {
                let mut solved = Vec::new();
                support[last].clear();
                let outcome = control
                    .report("supports", done.fetch_add(1, Ordering::Relaxed), total)
                    .and_then(|()| enumeration.grow(&mut support, program, &mut solved));
                (outcome, solved)
            })
            .collect();

        // What was solved before a stop is kept, with its copies under swaps of like players.
        for (outcome, solved) in results {
            match outcome {
                Err(Error::Stopped) => stopped = true,
                other => other?,
            }
            for (support, solutions) in solved {
                undecided += usize::from(solutions.undecided);
                if swaps == Swaps::Distinct {
                    add_copies(&mut found, game, &support, &solutions);
                }
                found.points.extend(solutions.points);
                found.continua.extend(solutions.continua);
                solvable.push(support);
            }
        }
    }

    // The solutions on all supports are joined into one set.
    let is_open = undecided > 0 || found.continua.iter().any(|own| !own.convex);
    if is_open && !stopped && swaps == Swaps::Distinct {
        match union::by_conditions(game, &closed_conditions(game, &solvable), control) {
            Err(Error::Limit(_)) => {}
            Err(Error::Stopped) => stopped = true,
            proved => return proved,
        }
    }
    let mut completeness = Completeness::unless_stopped(stopped);
    if undecided > 0 {
        completeness.note(Reason::DegenerateSupports(undecided));
    }
    union::assemble(game, found, completeness, swaps, control)
}

/// The constants are fitted to the times of random games.
pub(super) fn expected_seconds(sizes: &[usize], twins: &[Option<usize>]) -> f64 {
    const GROWTH: f64 = 2.6;
    const SECONDS: f64 = 2.5e-8;
    let freedom: usize = sizes.iter().map(|size| size - 1).sum();

    // With more than three who choose, the sieve's programs are larger and its bounds weaker.
    let choosers = sizes.iter().filter(|&&size| size > 1).count();
    let mut work = SECONDS;
    if choosers > 3 {
        work *= 2.5 * 2f64.powi(choosers as i32);
    }
    for (block, &size) in sizes.iter().enumerate() {
        // Unless payoffs tie, nobody mixes more actions than the others can make equally good.
        let mut supports = 1.0;
        let mut own = 0.0;
        for played in 1..=size.min(freedom + 3 - size) {
            supports *= (size + 1 - played) as f64 / played as f64;
            own += supports * GROWTH.powi(played.min(freedom + 2 - size) as i32 - 1);
        }

        // The supports of like players are taken in one order only.
        if twins[block].is_some() {
            own = own.max(4.0) * 0.75;
        }
        work *= own;
    }
    work
}

/// Fails with a limit if a full search would take too long. `twins` gives each block's last earlier equal, if it has one.
pub fn refuse_if_long(sizes: &[usize], twins: &[Option<usize>], control: &Control) -> Result<()> {
    let work = expected_seconds(sizes, twins);
    if work <= MAX_SEARCH_SECONDS || !control.limits_work() {
        return Ok(());
    }
    let time = if work < 7200.0 {
        format!("about {:.0} minutes", work / 60.0)
    } else {
        "hours or more".into()
    };
    Err(Error::Limit(format!(
        "finding all equilibria of this game would take {time}; ask for `one` or `pure`, or search on with `--unlimited`"
    )))
}

/// The supports of all blocks but the last, with those of like players in order.
struct Starts<'a> {
    game: &'a PolynomialGame,
    last: usize,
    next: Option<Vec<Vec<usize>>>,
}

/// Subsets go by size, and then in dictionary order.
fn rank(support: &[usize]) -> (usize, &[usize]) {
    (support.len(), support)
}

impl Iterator for Starts<'_> {
    type Item = Vec<Vec<usize>>;

    fn next(&mut self) -> Option<Vec<Vec<usize>>> {
        let current = self.next.take()?;
        let sizes = self.game.sizes();

        // As in counting, the last block that can go on does so, and those after it start again.
        let going_on = (0..sizes.len())
            .rfind(|&block| block != self.last && current[block].len() < sizes[block]);
        if let Some(block) = going_on {
            let mut next = current.clone();
            advance_subset(&mut next[block], sizes[block]);
            for later in block + 1..sizes.len() {
                next[later] = self.game.twins[later].map_or(vec![0], |twin| next[twin].clone());
            }
            self.next = Some(next);
        }
        Some(current)
    }
}

/// Turns a proper subset of so many actions into the next by rank.
fn advance_subset(subset: &mut Vec<usize>, size: usize) {
    let length = subset.len();
    match (0..length).rfind(|&place| subset[place] + length < size + place) {
        Some(place) => {
            let first = subset[place] + 1;
            subset.truncate(place);
            subset.extend(first..first + length - place);
        }
        None => *subset = (0..=length).collect(),
    }
}

/// Support enumeration.
struct Enumeration<'a> {
    game: &'a PolynomialGame,
    sieve: Option<Sieve>,
    /// The last of the largest blocks, which is therefore no block's earlier twin.
    last: usize,
    control: &'a Control,
}

impl Enumeration<'_> {
    /// Solves every support that adds later actions to that of the last block.
    fn grow(
        &self,
        support: &mut Support,
        program: &mut Program,
        solved: &mut Vec<(Vec<Vec<usize>>, Solutions)>,
    ) -> Result<()> {
        let last = self.last;
        for action in support[last].last().map_or(0, |latest| latest + 1)..self.game.sizes()[last] {
            self.control.check()?;
            support[last].push(action);
            let sieve = self.sieve.as_ref();
            if sieve.is_none_or(|sieve| sieve.allows(support, last, program)) {
                // A support that is out of order is the copy of another, but may still grow into one that is not.
                let is_in_order = self.game.twins[last]
                    .is_none_or(|twin| rank(&support[twin]) <= rank(&support[last]));
                if is_in_order && let Some(solutions) = self.solve(support, program)? {
                    solved.push((support.to_vec(), solutions));
                }
                stacker::maybe_grow(256 << 10, 2 << 20, || self.grow(support, program, solved))?;
            }
            support[last].pop();
        }
        Ok(())
    }

    fn solve(&self, support: &Support, program: &mut Program) -> Result<Option<Solutions>> {
        // The sieve says where solutions may lie, and only there are they sought exactly.
        let regions = match &self.sieve {
            Some(sieve) => sieve.regions(support, self.budget(support), program, self.control)?,
            None => vec![vec![Interval::UNIT; self.game.sizes().iter().sum()]],
        };
        if regions.is_empty() {
            return Ok(None);
        }
        let solutions = self
            .game
            .conditions(support)
            .solve_within(regions, self.control)?;
        Ok((solutions.undecided || solutions.samples().next().is_some()).then_some(solutions))
    }

    /// The most regions to examine. The equations of like players who mix the same two actions have a common factor.
    fn budget(&self, support: &Support) -> usize {
        for (own, twin) in support.iter().zip(&self.game.twins) {
            if own.len() == 2 && twin.is_some_and(|twin| support[twin] == *own) {
                return MAX_TWIN_REGIONS;
            }
        }
        MAX_REGIONS
    }
}

/// For each distinct way to hand the supports round among like players, the place that each probability comes from.
/// The first way changes nothing.
fn rearrangements(game: &PolynomialGame, support: &Support) -> Vec<Vec<usize>> {
    let mut ways: Vec<Vec<usize>> = vec![Vec::new()];
    for block in 0..support.len() {
        let mut longer = Vec::new();
        for way in &ways {
            for source in 0..support.len() {
                if way.contains(&source) || first_twin(game, source) != first_twin(game, block) {
                    continue;
                }

                // Equal supports are handed out in their order, so that no way comes twice.
                let must_wait = game.twins[source]
                    .is_some_and(|twin| !way.contains(&twin) && support[twin] == support[source]);
                if !must_wait {
                    longer.push([&way[..], &[source]].concat());
                }
            }
        }
        ways = longer;
    }

    let mut places = Vec::new();
    for way in ways {
        let blocks = way.iter().map(|&source| game.ranges()[source].clone());
        places.push(blocks.flatten().collect());
    }
    places
}

/// The first block that can change places with this one, which may be itself.
fn first_twin(game: &PolynomialGame, mut block: usize) -> usize {
    while let Some(twin) = game.twins[block] {
        block = twin;
    }
    block
}

/// The conditions of these supports and of their copies under swaps, each with its boundary.
fn closed_conditions(game: &PolynomialGame, supports: &[Vec<Vec<usize>>]) -> Vec<System> {
    let mut systems = Vec::new();
    for support in supports {
        let mut system = game.conditions(support);
        system.nonnegative.append(&mut system.positive);
        for places in rearrangements(game, support) {
            systems.push(rearranged(&system, &places));
        }
    }
    systems
}

/// `places` gives the place that each probability comes from.
fn rearranged(system: &System, places: &[usize]) -> System {
    let mut targets = vec![0; places.len()];
    for (target, &source) in places.iter().enumerate() {
        targets[source] = target;
    }
    system.map(places.len(), &|polynomial| {
        polynomial.renamed(&|source| targets[source])
    })
}

/// Adds the solutions on the other supports that differ from this one only by a swap of like players.
fn add_copies(
    found: &mut Solutions,
    game: &PolynomialGame,
    support: &Support,
    solutions: &Solutions,
) {
    for places in rearrangements(game, support).iter().skip(1) {
        let sources: Vec<_> = places.iter().copied().map(Multivariate::variable).collect();
        found.points.extend(images(&solutions.points, &sources));
        for own in &solutions.continua {
            found.continua.push(Continuum {
                conditions: rearranged(&own.conditions, places),
                points: images(&own.points, &sources),
                convex: own.convex,
            });
        }
    }
}

fn images(points: &[Point], sources: &[Multivariate]) -> Vec<Point> {
    points.iter().map(|point| point.image(sources)).collect()
}
