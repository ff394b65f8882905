//! The payoffs that patient players can sustain (Aumann and Shapley, 1976; Rubinstein, 1979), and a cycle of actions
//! that earns one of them.
//!
//! All see each round's actions and nothing else, so punishers cannot correlate behind their victim's back. What counts
//! is the minmax value against independent mixtures.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::multiplayer::minmax::{Minmax, independent_minmax, rational_below};
use selten_game::Table;
use selten_math::algebraic::rational_between;
use selten_math::linear::{Scaled, solve_unique};
use selten_math::lp::{Program, Relation};
use selten_math::plane::{clip, hull};
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Error, Integer, Rational, Real, Result};
use selten_verify::table::expected_from;

/// Up to this many distinct payoff pairs, every triple of them is tried for the shortest cycle.
const MAX_TRIED_PAIRS: usize = 30;
/// A corner at an irrational minmax value is right to this many binary places, and what follows them is noise.
const CORNER_BITS: i64 = 120;

/// Payoffs are per round. With two players, corners run anticlockwise.
#[derive(Clone, Debug)]
pub struct Folk {
    /// By player: the minmax value, and the punishment that imposes it.
    pub minmax: Vec<Minmax>,
    pub feasible: Vec<Vec<Rational>>,
    /// The corners of the feasible payoffs that give each player at least what the punishment leaves them.
    pub enforceable: Vec<Vec<Real>>,
}

/// How feasible payoffs compare with the minmax values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Enforceable,
    /// This player gets less than the minmax value.
    Underpaid(usize),
    /// This player's payoff lies between the bounds on it.
    Undecided(usize),
}

/// Each distinct payoff vector, with its first cell.
fn distinct_payoffs(stage: &Table) -> IndexMap<Vec<Rational>, usize> {
    let mut distinct = IndexMap::new();
    for cell in 0..stage.cells() {
        distinct.entry(stage.payoffs_at(cell)).or_insert(cell);
    }
    distinct
}

impl Folk {
    pub fn new(stage: &Table, control: &Control) -> Result<Folk> {
        let minmax = independent_minmax(stage, control)?;
        let floors: Vec<Rational> = minmax
            .iter()
            .map(|own| rational_below(&own.value))
            .collect();
        let [feasible, cut] = if floors.len() == 2 {
            polygons(stage, &floors)
        } else {
            polytopes(stage, &floors, control)?
        };
        let mut enforceable: Vec<Vec<Real>> = Vec::new();
        for corner in cut {
            // Corners that only the rounding of a floor keeps apart are one.
            let corner = as_known(corner, &floors, &minmax);
            let is_exact = corner.iter().all(Real::is_exact);
            if is_exact || !enforceable.iter().any(|other| are_equal(other, &corner)) {
                enforceable.push(corner);
            }
        }
        Ok(Folk {
            minmax,
            feasible,
            enforceable,
        })
    }

    pub fn verdict(&self, payoffs: &[Rational]) -> Verdict {
        let mut verdict = Verdict::Enforceable;
        for (player, (payoff, minmax)) in payoffs.iter().zip(&self.minmax).enumerate() {
            let payoff = Real::from(payoff.clone());
            if payoff.compare(&minmax.lower_bound()).is_lt() {
                return Verdict::Underpaid(player);
            }
            if verdict == Verdict::Enforceable && payoff.compare(&minmax.value).is_lt() {
                verdict = Verdict::Undecided(player);
            }
        }
        verdict
    }
}

fn are_equal(first: &[Real], second: &[Real]) -> bool {
    first.iter().zip(second).all(|(a, b)| a.compare(b).is_eq())
}

/// A corner is approximate if it lies on a floor that is not exactly the minmax value.
fn as_known(corner: Vec<Rational>, floors: &[Rational], minmax: &[Minmax]) -> Vec<Real> {
    let is_rough = minmax.iter().enumerate().any(|(player, own)| {
        corner[player] == floors[player] && (!own.is_exact() || own.value.as_rational().is_none())
    });
    if !is_rough {
        return corner.into_iter().map(Real::from).collect();
    }

    // The simplest number within the error shows none of the floor's noise.
    let error = Rational::from(2).pow(-CORNER_BITS);
    let mut rounded = Vec::new();
    for payoff in corner {
        let simplest = rational_between(&(&payoff - &error).into(), &(&payoff + &error).into());
        rounded.push(simplest.unwrap_or(payoff).to_f64().into());
    }
    rounded
}

/// The corners of two players' feasible payoffs, and of those that are above the floors.
fn polygons(stage: &Table, floors: &[Rational]) -> [Vec<Vec<Rational>>; 2] {
    let pairs = stage.payoffs(0).iter().zip(stage.payoffs(1));
    let feasible = hull(pairs.map(|(a, b)| [a.clone(), b.clone()]).collect());
    let above = hull(clip(&clip(&feasible, 0, &floors[0]), 1, &floors[1]));
    [feasible, above].map(|corners| corners.into_iter().map(Vec::from).collect())
}

/// The same for any number of players.
fn polytopes(
    stage: &Table,
    floors: &[Rational],
    control: &Control,
) -> Result<[Vec<Vec<Rational>>; 2]> {
    // The inequalities that all the payoff vectors meet form a cone, whose rays and lines describe their hull.
    let players = floors.len();
    let mut valid = Polyhedron::new(players + 1);
    for payoffs in distinct_payoffs(stage).keys() {
        valid.at_least(&[&payoffs[..], &[-Rational::ONE]].concat(), &Rational::ZERO);
    }
    let cone = valid.corners(control)?;
    let mut region = Polyhedron::new(players);
    for line in &cone.lines {
        region.equal(&line[..players], &line[players]);
    }
    for facet in &cone.rays {
        region.at_least(&facet.point[..players], &facet.point[players]);
    }
    let feasible = region.vertices(control)?;

    // The floors cut the rest off.
    for (player, floor) in floors.iter().enumerate() {
        let mut axis = vec![Rational::ZERO; players];
        axis[player] = Rational::ONE;
        region.at_least(&axis, floor);
    }
    let above = region.vertices(control)?;
    Ok([feasible, above].map(|corners| corners.into_iter().map(|corner| corner.point).collect()))
}

/// A deviation that no punishment can deter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undeterred {
    /// What would have to be played in every round.
    pub cell: usize,
    pub player: usize,
}

/// A proof that no equilibrium gives the target at this discount, even with mixed actions. There is one if only a single
/// cell, played for ever, averages the target, and some player would leave it even to get the minmax value ever after.
pub fn undeterred(
    stage: &Table,
    folk: &Folk,
    target: &[Rational],
    discount: &Rational,
) -> Option<Undeterred> {
    if !folk.feasible.iter().any(|corner| corner == target) {
        return None;
    }
    let paying = (0..stage.cells()).filter(|&cell| {
        let mut players = target.iter().enumerate();
        players.all(|(player, own)| stage.payoffs(player)[cell] == *own)
    });
    let cell = paying.exactly_one().ok()?;

    // A deviator takes the best action once, and can secure the minmax value from then on.
    for (player, owed) in target.iter().enumerate() {
        let stride = stage.stride(player);
        let first = cell - stage.action_at(cell, player) * stride;
        let line = stage.payoffs(player)[first..].iter().step_by(stride);
        let best = line.take(stage.actions(player).len()).fold(owed, Ord::max);
        let secured = rational_below(&folk.minmax[player].lower_bound());
        if (Rational::ONE - discount) * best + discount * secured > *owed {
            return Some(Undeterred { cell, player });
        }
    }
    None
}

/// How many rounds each cell gets in a cycle whose average is the target, if it is feasible.
pub fn cycle(
    stage: &Table,
    target: &[Rational],
    control: &Control,
) -> Result<Option<Vec<(usize, Integer)>>> {
    let distinct = distinct_payoffs(stage);
    let cells: Vec<usize> = distinct.values().copied().collect();
    // A linear program finds some shares of the cells, if there are any.
    let sums = [target, &[Rational::ONE]].concat();
    let mut program = Program::new();
    program.variables(cells.len());
    for (row, sum) in averaging_matrix(stage, &cells).into_iter().zip(&sums) {
        program.constrain(row.into_iter().enumerate(), Relation::Equal, sum.clone());
    }
    let Some(shares) = program.feasible_point(control)? else {
        return Ok(None);
    };
    let mut mixtures = vec![Vec::from_iter(cells.iter().copied().zip(shares))];

    // Others may have a smaller denominator, and so make a shorter cycle.
    if target.len() == 2 && cells.len() <= MAX_TRIED_PAIRS {
        for few in triples(&cells) {
            if let Some(shares) = solve_unique(&averaging_matrix(stage, &few), &sums, control)?
                && !shares.iter().any(Rational::is_negative)
            {
                mixtures.push(few.into_iter().zip(shares).collect());
            }
        }
    }
    let mut shortest = mixtures
        .into_iter()
        .min_by_key(|mixture| Rational::common_denominator(mixture.iter().map(|(_, share)| share)))
        .unwrap_or_default();
    shortest.retain(|(_, share)| !share.is_zero());
    if expected_from(stage, &shortest) != target {
        return Err(Error::Failed("the cycle did not pass the check".into()));
    }
    let rounds = Scaled::new(shortest.iter().map(|(_, share)| share)).numerators;
    Ok(Some(
        shortest.iter().map(|(cell, _)| *cell).zip(rounds).collect(),
    ))
}

/// Times the shares of these cells, it gives each player's payoff, and then the sum of the shares.
fn averaging_matrix(stage: &Table, cells: &[usize]) -> Vec<Vec<Rational>> {
    let mut rows = Vec::new();
    for player in 0..stage.players().len() {
        let payoffs = stage.payoffs(player);
        rows.push(cells.iter().map(|&cell| payoffs[cell].clone()).collect());
    }
    rows.push(vec![Rational::ONE; cells.len()]);
    rows
}

/// Each set of up to three cells, some more than once.
fn triples(cells: &[usize]) -> Vec<Vec<usize>> {
    let mut sets = Vec::new();
    for c in 0..cells.len() {
        for b in 0..=c {
            for a in 0..=b {
                sets.push([a, b, c].iter().dedup().map(|&k| cells[k]).collect());
            }
        }
    }
    sets
}
