//! The payoffs that patient players can sustain (Aumann and Shapley, 1976; Rubinstein, 1979), and a cycle of actions
//! that earns one of them.

use indexmap::IndexMap;

use crate::game::Table;
use crate::math::linear::{Scaled, solve_unique};
use crate::math::lp::{Program, Relation};
use crate::math::plane::{clip, hull};
use crate::math::polytope::Polyhedron;
use crate::math::{Control, Error, Integer, Rational, Result};
use crate::solve::check::table::expected_from;
use crate::solve::table::{Security, security};

/// Up to this many distinct payoff pairs, every triple of them is tried for the shortest cycle.
const MAX_TRIED_PAIRS: usize = 30;

/// Payoffs are per round. With two players, corners run anticlockwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folk {
    /// By player: the minmax value, and the punishment that imposes it.
    pub minmax: Vec<Security>,
    pub feasible: Vec<Vec<Rational>>,
    /// The corners of the feasible payoffs that give each player at least the minmax value.
    pub enforceable: Vec<Vec<Rational>>,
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
        let players = stage.players().len();
        let minmax = (0..players).map(|player| security(stage, player, control)).collect::<Result<Vec<_>>>()?;
        if players == 2 {
            let feasible =
                hull(stage.payoffs(0).iter().zip(stage.payoffs(1)).map(|(a, b)| [a.clone(), b.clone()]).collect());
            let enforceable = hull(clip(&clip(&feasible, 0, &minmax[0].value), 1, &minmax[1].value));
            let [feasible, enforceable] =
                [feasible, enforceable].map(|corners| corners.into_iter().map(Vec::from).collect());
            return Ok(Folk { minmax, feasible, enforceable });
        }
        // The inequalities that all the payoff vectors meet form a cone, whose rays and lines describe their hull.
        let mut valid = Polyhedron::new(players + 1);
        for payoffs in distinct_payoffs(stage).keys() {
            valid.at_least(&[&payoffs[..], &[-Rational::ONE]].concat(), &Rational::ZERO);
        }
        let (cone, mut region) = (valid.corners(control)?, Polyhedron::new(players));
        cone.lines.iter().for_each(|line| region.equal(&line[..players], &line[players]));
        for facet in &cone.rays {
            region.at_least(&facet.point[..players], &facet.point[players]);
        }
        let corners = |region: &Polyhedron| -> Result<_> {
            Ok(region.vertices(control)?.into_iter().map(|corner| corner.point).collect())
        };
        let feasible = corners(&region)?;
        for (player, level) in minmax.iter().enumerate() {
            region
                .at_least(&(0..players).map(|axis| u32::from(axis == player).into()).collect::<Vec<_>>(), &level.value);
        }
        Ok(Folk { feasible, enforceable: corners(&region)?, minmax })
    }
}

/// How many rounds each cell gets in a cycle whose average is the target, if it is feasible.
pub fn cycle(stage: &Table, target: &[Rational], control: &Control) -> Result<Option<Vec<(usize, Integer)>>> {
    let distinct = distinct_payoffs(stage);
    let cells: Vec<usize> = distinct.values().copied().collect();
    let equations = |cells: &[usize]| -> Vec<Vec<Rational>> {
        let paid = |player: usize| cells.iter().map(|&cell| stage.payoffs(player)[cell].clone()).collect();
        (0..target.len()).map(paid).chain([vec![Rational::ONE; cells.len()]]).collect()
    };
    let (sums, mut program) = ([target, &[Rational::ONE]].concat(), Program::new());
    program.variables(cells.len());
    for (row, sum) in equations(&cells).into_iter().zip(&sums) {
        program.constrain(row.into_iter().enumerate(), Relation::Equal, sum.clone());
    }
    let Some(shares) = program.feasible_point(control)? else { return Ok(None) };
    let mut mixtures: Vec<Vec<(usize, Rational)>> = vec![cells.iter().copied().zip(shares).collect()];
    if target.len() == 2 && cells.len() <= MAX_TRIED_PAIRS {
        let triples = (0..cells.len()).flat_map(|c| (0..=c).flat_map(move |b| (0..=b).map(move |a| [a, b, c])));
        for triple in triples {
            let mut few: Vec<usize> = triple.map(|place| cells[place]).into();
            few.dedup();
            let shares = solve_unique(&equations(&few), &sums, control)?
                .filter(|shares| !shares.iter().any(Rational::is_negative));
            mixtures.extend(shares.map(|shares| few.into_iter().zip(shares).collect()));
        }
    }
    let length =
        |mixture: &Vec<(usize, Rational)>| Rational::common_denominator(mixture.iter().map(|(_, share)| share));
    let mut shortest = mixtures.into_iter().min_by_key(length).unwrap_or_default();
    shortest.retain(|(_, share)| !share.is_zero());
    if expected_from(stage, &shortest) != target {
        return Err(Error::Failed("the cycle did not pass the check".into()));
    }
    let rounds = Scaled::new(shortest.iter().map(|(_, share)| share)).numerators;
    Ok(Some(shortest.iter().map(|(cell, _)| *cell).zip(rounds).collect()))
}
