//! All equilibria, by solving the polynomial system of each support that the sieve lets through.
//!
//! The supports of the player with the most actions grow one action at a time: actions that cannot all be best together
//! cannot be so with more (Porter, Nudelman and Shoham, *Games and Economic Behavior* 63, 2008). Of supports that differ
//! only by a swap of like players, one is solved.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::game::Support;
use super::joint::Program;
use super::logit::Values;
use super::sieve::Sieve;
use super::{PolynomialGame, union};
use crate::set::{Completeness, ProfileSet, Reason};
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Continuum, Interval, Point, Solutions};
use selten_math::{Control, Error, Result};
use selten_verify::equilibrium::RealProfile;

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
    let search = Search {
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
    let mut found = Solutions::default();
    let mut undecided = 0;
    let mut stopped = false;
    let done = AtomicU64::new(0);
    while starts.next.is_some() && !stopped {
        let batch: Vec<Vec<Vec<usize>>> = starts.by_ref().take(BATCH).collect();
        let solve = |program: &mut Program, mut support: Vec<Vec<usize>>| {
            let mut solved = Vec::new();
            support[last].clear();
            let outcome = control.report("supports", done.fetch_add(1, Ordering::Relaxed), total);
            (
                outcome.and_then(|()| search.grow(&mut support, program, &mut solved)),
                solved,
            )
        };
        let results: Vec<_> = batch
            .into_par_iter()
            .with_max_len(1)
            .map_init(Program::default, solve)
            .collect();
        for (outcome, solved) in results {
            match outcome {
                Err(Error::Stopped) => stopped = true,
                other => other?,
            }
            for (support, solutions) in solved {
                undecided += usize::from(solutions.undecided);
                let copies = if swaps == Swaps::Distinct {
                    rearrangements(game, &support)
                } else {
                    Vec::new()
                };
                copies
                    .iter()
                    .skip(1)
                    .for_each(|places| add_moved(&mut found, &solutions, places));
                found.points.extend(solutions.points);
                found.continua.extend(solutions.continua);
            }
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
    let mut work = SECONDS
        * if choosers > 3 {
            2.5 * 2f64.powi(choosers as i32)
        } else {
            1.0
        };
    for (block, &size) in sizes.iter().enumerate() {
        // Unless payoffs tie, nobody mixes more actions than the others can make equally good.
        let mut supports = 1.0;
        let mut own = 0.0;
        for played in 1..=size.min(freedom + 3 - size) {
            supports *= (size + 1 - played) as f64 / played as f64;
            own += supports * GROWTH.powi(played.min(freedom + 2 - size) as i32 - 1);
        }
        let earlier_twins = std::iter::successors(twins[block], |&twin| twins[twin]).count();
        work *= if earlier_twins > 0 {
            own.max(4.0) * 0.75
        } else {
            own
        };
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
        let block = (0..sizes.len())
            .rfind(|&block| block != self.last && current[block].len() < sizes[block]);
        self.next = block.map(|block| {
            let mut next = current.clone();
            let own = &mut next[block];
            let length = current[block].len();
            match (0..length).rfind(|&place| own[place] + length < sizes[block] + place) {
                Some(place) => (place..length)
                    .for_each(|later| own[later] = current[block][place] + 1 + later - place),
                None => *own = (0..=length).collect(),
            }
            for later in block + 1..sizes.len() {
                next[later] = self.game.twins[later].map_or(vec![0], |twin| next[twin].clone());
            }
            next
        });
        Some(current)
    }
}

struct Search<'a> {
    game: &'a PolynomialGame,
    sieve: Option<Sieve>,
    /// The last of the largest blocks, which is therefore no block's earlier twin.
    last: usize,
    control: &'a Control,
}

impl Search<'_> {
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
            if self
                .sieve
                .as_ref()
                .is_none_or(|sieve| sieve.allows(support, last, program))
            {
                if self.game.twins[last]
                    .is_none_or(|twin| rank(&support[twin]) <= rank(&support[last]))
                {
                    solved.extend(
                        self.solve(support, program)?
                            .map(|solutions| (support.to_vec(), solutions)),
                    );
                }
                stacker::maybe_grow(256 << 10, 2 << 20, || self.grow(support, program, solved))?;
            }
            support[last].pop();
        }
        Ok(())
    }

    fn solve(&self, support: &Support, program: &mut Program) -> Result<Option<Solutions>> {
        let alike = |block: usize| {
            self.game.twins[block].is_some_and(|twin| support[twin] == support[block])
        };
        let factors = (0..support.len()).any(|block| support[block].len() == 2 && alike(block));
        let regions = match &self.sieve {
            Some(sieve) => sieve.regions(
                support,
                if factors {
                    MAX_TWIN_REGIONS
                } else {
                    MAX_REGIONS
                },
                program,
                self.control,
            )?,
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
}

/// For each distinct way to hand the supports round among like players, the place that each probability comes from.
/// The first way changes nothing.
fn rearrangements(game: &PolynomialGame, support: &Support) -> Vec<Vec<usize>> {
    let first = |block: usize| std::iter::successors(Some(block), |&own| game.twins[own]).last();
    let mut ways: Vec<Vec<usize>> = vec![Vec::new()];
    for block in 0..support.len() {
        let extend = |way: &Vec<usize>| {
            let unused = |source: &usize| !way.contains(source);
            let waits = |source: usize| {
                game.twins[source]
                    .is_some_and(|twin| unused(&twin) && support[twin] == support[source])
            };
            let sources = (0..support.len())
                .filter(unused)
                .filter(|&source| first(source) == first(block) && !waits(source));
            sources
                .map(|source| [&way[..], &[source]].concat())
                .collect::<Vec<_>>()
        };
        ways = ways.iter().flat_map(extend).collect();
    }
    ways.iter()
        .map(|way| {
            way.iter()
                .flat_map(|&source| game.ranges()[source].clone())
                .collect()
        })
        .collect()
}

fn add_moved(found: &mut Solutions, solutions: &Solutions, places: &[usize]) {
    let sources: Vec<Multivariate> = places
        .iter()
        .map(|&place| Multivariate::variable(place))
        .collect();
    let moved = |points: &[Point]| {
        points
            .iter()
            .map(|point| point.image(&sources))
            .collect::<Vec<_>>()
    };
    let target = |source: usize| {
        places
            .iter()
            .position(|&place| place == source)
            .unwrap_or(source)
    };
    found.points.extend(moved(&solutions.points));
    found.continua.extend(solutions.continua.iter().map(|own| {
        Continuum {
            conditions: own
                .conditions
                .map(places.len(), &|polynomial| polynomial.renamed(&target)),
            points: moved(&own.points),
            convex: own.convex,
        }
    }));
}
