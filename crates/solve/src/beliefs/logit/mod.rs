//! One sequential equilibrium for any number of players, from the end of the agent logit branch.
//!
//! Along the branch every move has a chance, so Bayes' rule gives every belief, and the limit is a sequential
//! equilibrium (McKelvey and Palfrey, 1998; Turocy, "Computing sequential equilibria using agent quantal response
//! equilibria", 2010). Floats only suggest which moves are made and which nodes are believed in. The probabilities,
//! and the sizes of the trembles that matter, are then solved for exactly.

mod limit;
mod values;

use super::Assessment;
use crate::multiplayer::logit::{Branch, Logit, Next, follow_branches};
use limit::Limit;
use selten_game::tree::Tree;
use selten_math::{Control, Error, Result};

pub use values::AgentValues;

/// A branch is left once λ is this large,
const ENOUGH_LAMBDA: f64 = 1e11;
/// and its product with the finest difference of payoffs is this large.
const ENOUGH_RESOLUTION: f64 = 1e7;

/// Exact if it can be proved. Otherwise it is approximate, and no deviation gains more than rounding would explain.
pub(super) fn equilibrium(tree: &Tree, control: &Control) -> Result<Assessment> {
    let values = AgentValues::new(tree);
    let mut approximate = None;
    let exact = follow_branches(
        &mut Logit::new(&values)?,
        |_, branch| try_limit(&values, branch, &mut approximate, control),
        control,
    )?;
    exact.or(approximate).ok_or_else(|| {
        Error::Failed(
            "no equilibrium was found, since the logit branch could not be followed".into(),
        )
    })
}

/// Tries to make an exact equilibrium of the branch's guess, and failing that keeps an approximate one.
fn try_limit(
    values: &AgentValues,
    branch: &Branch,
    approximate: &mut Option<Assessment>,
    control: &Control,
) -> Result<Next<Assessment>> {
    // Rounding is far cheaper than solving the equations.
    let lambda = branch.lambda();
    let limit = Limit::new(values, branch.guess(), &branch.scores(), lambda);
    if let Some(found) = limit.rounded(control)? {
        return Ok(Next::Finish(found));
    }
    if let Some(found) = limit.solved(control)? {
        return Ok(Next::Finish(found));
    }
    if let Some(found) = limit.approximate(control)? {
        *approximate = Some(found);
    }

    // Further along this branch the guess would not change.
    if lambda >= ENOUGH_LAMBDA && lambda * values.finest >= ENOUGH_RESOLUTION {
        return Ok(Next::Restart);
    }
    Ok(Next::Follow)
}
