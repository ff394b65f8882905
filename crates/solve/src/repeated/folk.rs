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
        for corner in cut
            .into_iter()
            .map(|corner| as_known(corner, &floors, &minmax))
        {
            // Corners that only the rounding of a floor keeps apart are one.
            let is_same =
                |other: &Vec<Real>| other.iter().zip(&corner).all(|(a, b)| a.compare(b).is_eq());
            if corner.iter().all(Real::is_exact) || !enforceable.iter().any(is_same) {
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
        let is_below = |player: usize, level: &Real| {
            Real::from(payoffs[player].clone()).compare(level).is_lt()
        };
        let players = || 0..payoffs.len();
        if let Some(player) =
            players().find(|&player| is_below(player, &self.minmax[player].lower_bound()))
        {
            return Verdict::Underpaid(player);
        }
        let undecided = players().find(|&player| is_below(player, &self.minmax[player].value));
        undecided.map_or(Verdict::Enforceable, Verdict::Undecided)
    }
}

/// A corner is approximate if it lies on a floor that is not exactly the minmax value.
fn as_known(corner: Vec<Rational>, floors: &[Rational], minmax: &[Minmax]) -> Vec<Real> {
    let is_rough =
        |player: usize| !minmax[player].is_exact() || minmax[player].value.as_rational().is_none();
    if !(0..corner.len()).any(|player| corner[player] == floors[player] && is_rough(player)) {
        return corner.into_iter().map(Real::from).collect();
    }
    let error = Rational::from(2).pow(-CORNER_BITS);
    let rounded = |payoff: Rational| {
        let simplest = rational_between(&(&payoff - &error).into(), &(&payoff + &error).into());
        simplest.unwrap_or(payoff).to_f64().into()
    };
    corner.into_iter().map(rounded).collect()
}

/// The corners of two players' feasible payoffs, and of those that are above the floors.
fn polygons(stage: &Table, floors: &[Rational]) -> [Vec<Vec<Rational>>; 2] {
    let feasible = hull(
        stage
            .payoffs(0)
            .iter()
            .zip(stage.payoffs(1))
            .map(|(a, b)| [a.clone(), b.clone()])
            .collect(),
    );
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
    for (player, floor) in floors.iter().enumerate() {
        let axis: Vec<Rational> = (0..players)
            .map(|other| u32::from(other == player).into())
            .collect();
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
    let pays_target = |&cell: &usize| {
        target
            .iter()
            .enumerate()
            .all(|(player, own)| stage.payoffs(player)[cell] == *own)
    };
    let cell = (0..stage.cells()).filter(pays_target).exactly_one().ok()?;
    let gains = |&player: &usize| {
        let stride = stage.stride(player);
        let line = stage.payoffs(player)[cell - stage.action_at(cell, player) * stride..]
            .iter()
            .step_by(stride);
        let best = line
            .take(stage.actions(player).len())
            .fold(&target[player], Ord::max);
        let secured = rational_below(&folk.minmax[player].lower_bound());
        (Rational::ONE - discount) * best + discount * secured > target[player]
    };
    (0..target.len())
        .find(gains)
        .map(|player| Undeterred { cell, player })
}

/// How many rounds each cell gets in a cycle whose average is the target, if it is feasible.
pub fn cycle(
    stage: &Table,
    target: &[Rational],
    control: &Control,
) -> Result<Option<Vec<(usize, Integer)>>> {
    let distinct = distinct_payoffs(stage);
    let cells: Vec<usize> = distinct.values().copied().collect();
    let equations = |cells: &[usize]| -> Vec<Vec<Rational>> {
        let paid = |player: usize| {
            cells
                .iter()
                .map(|&cell| stage.payoffs(player)[cell].clone())
                .collect()
        };
        (0..target.len())
            .map(paid)
            .chain([vec![Rational::ONE; cells.len()]])
            .collect()
    };
    let sums = [target, &[Rational::ONE]].concat();
    let mut program = Program::new();
    program.variables(cells.len());
    for (row, sum) in equations(&cells).into_iter().zip(&sums) {
        program.constrain(row.into_iter().enumerate(), Relation::Equal, sum.clone());
    }
    let Some(shares) = program.feasible_point(control)? else {
        return Ok(None);
    };
    let mut mixtures: Vec<Vec<(usize, Rational)>> =
        vec![cells.iter().copied().zip(shares).collect()];
    if target.len() == 2 && cells.len() <= MAX_TRIED_PAIRS {
        let triples = (0..cells.len())
            .flat_map(|c| (0..=c).flat_map(move |b| (0..=b).map(move |a| [a, b, c])));
        for triple in triples {
            let mut few: Vec<usize> = triple.map(|place| cells[place]).into();
            few.dedup();
            let shares = solve_unique(&equations(&few), &sums, control)?
                .filter(|shares| !shares.iter().any(Rational::is_negative));
            mixtures.extend(shares.map(|shares| few.into_iter().zip(shares).collect()));
        }
    }
    let length = |mixture: &Vec<(usize, Rational)>| {
        Rational::common_denominator(mixture.iter().map(|(_, share)| share))
    };
    let mut shortest = mixtures.into_iter().min_by_key(length).unwrap_or_default();
    shortest.retain(|(_, share)| !share.is_zero());
    if expected_from(stage, &shortest) != target {
        return Err(Error::Failed("the cycle did not pass the check".into()));
    }
    let rounds = Scaled::new(shortest.iter().map(|(_, share)| share)).numerators;
    Ok(Some(
        shortest.iter().map(|(cell, _)| *cell).zip(rounds).collect(),
    ))
}
