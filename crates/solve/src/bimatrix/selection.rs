//! A good equilibrium of a game too large to enumerate, by a mixed-integer program (Sandholm, Gilpin and Conitzer, 2005).
//!
//! A binary variable for each action says whether it may be used or may be worse than the best. The search is in
//! floats, so it only proposes supports, on which the equilibrium is then solved exactly. It is proved to be the best
//! only if no correlated equilibrium is better.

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
    let worth = |cell: usize| dot(weights, &table.payoffs_at(cell));
    let mut best = match pure_equilibria(table, control)?
        .into_iter()
        .rev()
        .max_by_key(|&cell| worth(cell))
    {
        Some(cell) => check_mixed(table, table.pure_profile(cell), control)?,
        None => one_equilibrium(table, control)?,
    };
    let reaches = |best: &Checked<MixedProfile>, bound: Option<Rational>| {
        Some(dot(weights, &best.payoffs)) >= bound
    };
    if reaches(&best, (0..table.cells()).map(worth).max()) {
        return Ok((best, Optimality::Proved));
    }
    let polytopes = Polytope::both(table);
    let mut optimality = Optimality::Unknown;
    if let Some((supports, has_ended)) =
        propose(&polytopes, weights, &dot(weights, &best.payoffs), control)
    {
        // What a stopped search had found is still worth solving.
        let control = control.with_grace();
        let strategies = (0..2).map(|player| {
            best_on_supports(
                &polytopes[player],
                player,
                &supports,
                &weights[1 - player],
                &control,
            )
        });
        if let Ok(Some(profile)) = strategies.collect::<Result<Option<Vec<_>>>>()
            && let Ok(found) = check_mixed(table, profile, &control)
        {
            optimality = if has_ended {
                Optimality::Likely
            } else {
                Optimality::Unknown
            };
            best = std::cmp::max_by_key(found, best, |equilibrium| {
                dot(weights, &equilibrium.payoffs)
            });
        }
    }
    let bound = (table.cells() <= BOUNDED_CELLS)
        .then(|| best_correlated(table, false, weights, control).ok())
        .flatten();
    if bound.is_some_and(|bound| reaches(&best, Some(dot(weights, &bound.payoffs)))) {
        optimality = Optimality::Proved;
    }
    Ok((best, optimality))
}

/// By player and action, whether it is to be a best response; and whether the search ended.
fn propose(
    polytopes: &[Polytope; 2],
    weights: &[Rational],
    known: &Rational,
    control: &Control,
) -> Option<([Vec<bool>; 2], bool)> {
    let mut program = Program::new();
    let used = polytopes.map(|polytope| program.variables(polytope.own));
    let mut objective = Vec::new();
    let mut floor = known.clone();
    for (player, polytope) in polytopes.iter().enumerate() {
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
        // The other player's payoffs are brought to [0, 1], so that 1 bounds their regret.
        let all = || {
            (0..polytope.own).flat_map(|action| {
                (0..polytope.other).map(move |reply| polytope.payoff(action, reply))
            })
        };
        let low = all().min()?;
        let range = Some(all().max()? - low)
            .filter(Rational::is_positive)
            .unwrap_or(Rational::ONE);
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
    Some((
        used.map(|own| found.values[own].to_vec()),
        found.seems_optimal,
    ))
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
