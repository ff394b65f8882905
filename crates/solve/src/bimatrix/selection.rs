//! A good equilibrium of a game too large to enumerate, by a mixed-integer program (Sandholm, Gilpin and Conitzer, 2005).
//!
//! A binary variable for each action says whether it may be used or may be worse than the best. The search is in
//! floats, so it only proposes supports, on which the equilibrium is then solved exactly. It is proved to be the best
//! only if no correlated equilibrium is better.

use itertools::Itertools;

use super::one_equilibrium;
use super::polytope::Polytope;
use crate::table::{best_correlated, pure_equilibria};
use selten_game::Table;
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::table::{MixedProfile, check_mixed};

/// Unless work is unlimited, the search gives up after this many nodes, divided by the number of cells.
const NODE_BUDGET: u64 = 10_000_000;
/// The most cells that a game may have for this method.
pub const MAX_MILP_CELLS: usize = 40_000;
/// The bound from correlated equilibria is sought in games of at most this many cells.
const BOUNDED_CELLS: usize = 2_500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimality {
    Proved,
    /// The search in floats ended and found nothing better.
    Likely,
    /// The search was stopped, or gave up.
    Unknown,
}

/// An equilibrium that makes the sum of the payoffs, each times its weight, as large as the search can.
pub fn best_by_milp(
    table: &Table,
    weights: &[Rational],
    control: &Control,
) -> Result<(Checked<MixedProfile>, Optimality)> {
    if table.cells() > MAX_MILP_CELLS {
        let message = format!(
            "the best equilibrium is sought in games of at most {MAX_MILP_CELLS} cells; `pure` or `one` still works"
        );
        return Err(Error::Limit(message));
    }

    // Start from the best pure equilibrium, or else from any. No equilibrium is better than the best cell.
    let pure = pure_equilibria(table, control)?.into_iter().rev();
    let mut best = match pure.max_by_key(|&cell| dot(weights, &table.payoffs_at(cell))) {
        Some(cell) => check_mixed(table, table.pure_profile(cell), control)?,
        None => one_equilibrium(table, control)?,
    };
    let known = dot(weights, &best.payoffs);
    if (0..table.cells()).all(|cell| dot(weights, &table.payoffs_at(cell)) <= known) {
        return Ok((best, Optimality::Proved));
    }

    // What a stopped search had proposed is still worth solving.
    let mut optimality = Optimality::Unknown;
    if let Some(proposal) = propose(&Polytope::both(table), weights, &known, control)
        && let Ok(Some(found)) = solve_on(table, &proposal.supports, weights, &control.with_grace())
    {
        if proposal.seems_optimal {
            optimality = Optimality::Likely;
        }
        if dot(weights, &found.payoffs) > known {
            best = found;
        }
    }

    // Every Nash equilibrium is a correlated one, so the best of those is a bound.
    if table.cells() <= BOUNDED_CELLS
        && let Ok(bound) = best_correlated(table, false, weights, control)
        && dot(weights, &best.payoffs) >= dot(weights, &bound.payoffs)
    {
        optimality = Optimality::Proved;
    }
    Ok((best, optimality))
}

/// What the search in floats found.
struct Proposal {
    /// By player and action, whether it is to be a best response.
    supports: [Vec<bool>; 2],
    /// Whether the search ended.
    seems_optimal: bool,
}

/// Searches for the supports of an equilibrium that is worth at least `known`.
fn propose(
    polytopes: &[Polytope; 2],
    weights: &[Rational],
    known: &Rational,
    control: &Control,
) -> Option<Proposal> {
    let mut program = Program::new();
    let used = polytopes.map(|polytope| program.variables(polytope.own));
    let mut objective = Vec::new();
    let mut floor = known.clone();
    for (player, polytope) in polytopes.iter().enumerate() {
        // The player mixes only actions that are marked as used.
        let mix = program.variables(polytope.own);
        let best = program.variable();
        program.constrain(
            mix.clone().map(|variable| (variable, Rational::ONE)),
            Relation::Equal,
            Rational::ONE,
        );
        for (probability, used) in mix.clone().zip(used[player].clone()) {
            program.constrain(
                [(probability, Rational::ONE), (used, -Rational::ONE)],
                Relation::AtMost,
                Rational::ZERO,
            );
        }

        // The other player's used actions have no regret. Their payoffs are brought to [0, 1], so that 1 bounds the rest.
        let (low, range) = least_and_range(polytope)?;
        for (reply, used) in used[1 - player].clone().enumerate() {
            let paid = mix.clone().enumerate().map(|(action, variable)| {
                (variable, (low - polytope.payoff(action, reply)) / &range)
            });
            let regret: Vec<_> = paid.chain([(best, Rational::ONE)]).collect();
            program.constrain(regret.clone(), Relation::AtLeast, Rational::ZERO);
            program.constrain(
                regret.into_iter().chain([(used, Rational::ONE)]),
                Relation::AtMost,
                Rational::ONE,
            );
        }
        objective.push((best, &weights[1 - player] * range));
        floor -= &weights[1 - player] * low;
    }
    program.constrain(objective.clone(), Relation::AtLeast, floor);

    let binaries: Vec<usize> = (0..polytopes[0].labels()).collect();
    let nodes = if control.limits_work() {
        NODE_BUDGET / (polytopes[0].own * polytopes[1].own) as u64
    } else {
        u64::MAX
    };
    let found = program.guess_binaries(objective, &binaries, nodes, control)?;
    Some(Proposal {
        supports: used.map(|own| found.values[own].to_vec()),
        seems_optimal: found.seems_optimal,
    })
}

/// The other player's least payoff, and how far the greatest is above it, or 1 if they are all the same.
fn least_and_range<'a>(polytope: &Polytope<'a>) -> Option<(&'a Rational, Rational)> {
    let pairs = (0..polytope.own).cartesian_product(0..polytope.other);
    let payoffs = pairs.map(|(action, reply)| polytope.payoff(action, reply));
    let (low, high) = payoffs.minmax().into_option()?;
    let range = if low == high {
        Rational::ONE
    } else {
        high - low
    };
    Some((low, range))
}

/// The best equilibrium on these supports, exactly, if they hold one.
fn solve_on(
    table: &Table,
    supports: &[Vec<bool>; 2],
    weights: &[Rational],
    control: &Control,
) -> Result<Option<Checked<MixedProfile>>> {
    let mut profile = Vec::new();
    for (player, polytope) in Polytope::both(table).iter().enumerate() {
        match best_on_supports(polytope, player, supports, &weights[1 - player], control)? {
            Some(mix) => profile.push(mix),
            None => return Ok(None),
        }
    }
    check_mixed(table, profile, control).map(Some)
}

/// The player's strategy on their support that makes the other's support best responses, and `weight` times the other's
/// payoff greatest.
fn best_on_supports(
    polytope: &Polytope,
    player: usize,
    supports: &[Vec<bool>; 2],
    weight: &Rational,
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    let mut program = Program::new();
    let mix = program.variables(polytope.own);
    let best = program.free_variable();
    let support = mix.filter(|&action| supports[player][action]);
    program.constrain(
        support.clone().map(|action| (action, Rational::ONE)),
        Relation::Equal,
        Rational::ONE,
    );
    for (reply, &is_best) in supports[1 - player].iter().enumerate() {
        let paid = support
            .clone()
            .map(|action| (action, polytope.payoff(action, reply).clone()));
        program.constrain(
            paid.chain([(best, -Rational::ONE)]),
            if is_best {
                Relation::Equal
            } else {
                Relation::AtMost
            },
            Rational::ZERO,
        );
    }
    Ok(program
        .maximize([(best, weight.clone())], control)?
        .optimum()
        .map(|optimum| optimum.primal[..best].to_vec()))
}
