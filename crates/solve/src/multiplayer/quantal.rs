//! The principal logit branch as an answer: every point of it, and its limit, has passed the checker.
//!
//! A branch can stand still for many powers of ten, and move again once λ is large enough to feel a smaller payoff. So
//! standing still is not enough: a guess is the limit only if it is also an equilibrium, at the scale of what is at
//! stake in it.

use super::branch::{Branch, LogitEquations, unless_lost};
use super::indifference::{regret, sharpened};
use super::logit::{Logit, Values};
use selten_math::algebraic::rational_between;
use selten_math::{Control, Error, Result};
use selten_verify::Checked;
use selten_verify::logit::{Checker, Equilibrium, LogitPoint};

/// The limit is not believed before this λ, with values of at most 1 in size.
const SETTLING: f64 = 1e6;
/// Guesses that agree this well have converged.
const CONVERGED: f64 = 1e-8;
/// Where floats give out sooner, a limit is still known if its error is at most this.
const SETTLED: f64 = 1e-4;
/// A guess with a larger relative regret is not worth sharpening while the branch goes on.
const PROMISING: f64 = 1e-3;

/// Where the branch is lost, probabilities that fall this slowly are taken to vanish, in turn.
const SLOW_RATES: [f64; 3] = [0.15, 1e-2, 1e-4];

pub struct Trace {
    /// From λ = 0.
    pub points: Vec<Checked<LogitPoint>>,
    pub answer: Checked<Equilibrium>,
    pub end: End,
}

/// What the answer of a trace is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The logit equilibrium at the λ that was asked for.
    Goal,
    /// The Nash equilibrium at which the branch has settled.
    Limit,
    /// A Nash equilibrium for which the branch was heading when floats gave out.
    Heading,
    /// The last logit equilibrium that floats could reach.
    Lost,
}

/// A guess at the limit, and how far it is from the one before.
struct Guess {
    profile: Vec<f64>,
    change: f64,
}

/// Follows the branch until λ first reaches `goal`, which may be infinite.
pub fn trace(
    values: &dyn Values,
    checker: &mut Checker,
    goal: f64,
    control: &Control,
) -> Result<Trace> {
    let mut logit = Logit::new(values)?;
    let start = logit.start(0, control)?;
    let mut branch = Branch::new(&logit, start, control)?;
    let uniform = checker.logit_point(branch.probabilities(), 0.0, control)?;
    let mut points = vec![uniform.ok_or_else(no_point_passes)?];
    let mut guesses: Vec<Guess> = Vec::new();
    let mut limit = None;
    while branch.lambda() < goal {
        // A point that does not pass is left out.
        let Some(landed) = unless_lost(branch.advance(goal, control))? else {
            break;
        };
        let lambda = if landed.is_some() {
            goal
        } else {
            branch.lambda()
        };
        let profile = landed.unwrap_or_else(|| branch.probabilities());
        points.extend(checker.logit_point(profile, lambda, control)?);
        if lambda == goal {
            break;
        }

        // The limit is sought once the guesses at it agree.
        if limit.is_some() || !branch.is_due_a_guess() {
            continue;
        }
        let profile = branch.guess();
        let change = guesses
            .last()
            .map_or(1.0, |earlier| distance(&earlier.profile, &profile));
        let guess = Guess { profile, change };
        if branch.lambda() >= SETTLING
            && change <= CONVERGED
            && regret(values, &guess.profile).relative <= PROMISING
        {
            limit = guess.limit(values, checker, control)?;
        }
        if limit.is_some() && goal.is_infinite() {
            break;
        }
        guesses.push(guess);
    }

    // The answer is the point at the goal, or else the limit, or else the last point that will do.
    let mut found = None;
    if let Some(last) = points.pop_if(|last| last.scaled_lambda >= goal)
        && let Some(answer) = checker.logit_equilibrium(&last, control)?
    {
        points.push(last);
        found = Some((answer, End::Goal));
    }
    let found = match found.or(limit.map(|limit| (limit, End::Limit))) {
        None => salvage(values, checker, &branch, &guesses, control)?,
        found => found,
    };
    let (answer, end) = match found {
        Some(found) => found,
        None => (last_answer(checker, &mut points, control)?, End::Lost),
    };
    Ok(Trace {
        points,
        answer,
        end,
    })
}

/// Drops points from the end, until one passes the closer check of an answer.
fn last_answer(
    checker: &Checker,
    points: &mut Vec<Checked<LogitPoint>>,
    control: &Control,
) -> Result<Checked<Equilibrium>> {
    while let Some(last) = points.last() {
        if let Some(answer) = checker.logit_equilibrium(last, control)? {
            return Ok(answer);
        }
        points.pop();
    }
    Err(no_point_passes())
}

fn no_point_passes() -> Error {
    Error::Failed("the start of the logit branch did not pass the check".into())
}

/// The best that can be said of the limit when floats have given out.
fn salvage(
    values: &dyn Values,
    checker: &Checker,
    branch: &Branch,
    guesses: &[Guess],
    control: &Control,
) -> Result<Option<(Checked<Equilibrium>, End)>> {
    // Rounding grows with λ, so the best of the last guesses need not be the very last.
    let mut latest: Vec<&Guess> = guesses.iter().rev().take(3).collect();
    latest.sort_by(|a, b| a.change.total_cmp(&b.change));
    for guess in latest {
        if let Some(limit) = guess.limit(values, checker, control)? {
            let end = if guess.has_converged(branch) {
                End::Limit
            } else {
                End::Heading
            };
            return Ok(Some((limit, end)));
        }
    }

    // Failing those, ever slower falls are taken for probabilities that vanish.
    for rate in SLOW_RATES {
        let found = sharpened(values, &branch.guess_with(rate), control)?;
        if let Some(found) = checker.nash_equilibrium(found, control)? {
            let is_there = distance(&found.profile, &branch.probabilities()) <= SETTLED;
            let end = if is_there
                && guesses
                    .last()
                    .is_some_and(|last| last.has_converged(branch))
            {
                End::Limit
            } else {
                End::Heading
            };
            return Ok(Some((found, end)));
        }
    }
    Ok(None)
}

impl Guess {
    /// Guesses that near their limit as slowly as 1/ln λ are still ln λ times their change away from it.
    fn has_converged(&self, branch: &Branch) -> bool {
        self.change * branch.lambda().ln() <= SETTLED
    }

    /// A Nash equilibrium within the guess's error, if one is found.
    fn limit(
        &self,
        values: &dyn Values,
        checker: &Checker,
        control: &Control,
    ) -> Result<Option<Checked<Equilibrium>>> {
        // Along a continuum of equilibria, nothing but simple fractions can make a guess any sharper.
        if let Some(simple) = in_simple_fractions(&self.profile, 4.0 * self.change + 1e-12)
            && let Some(simple) = checker.nash_equilibrium(simple, control)?
        {
            return Ok(Some(simple));
        }
        let profile = sharpened(values, &self.profile, control)?;
        if distance(&profile, &self.profile) > SETTLED {
            return Ok(None);
        }
        checker.nash_equilibrium(profile, control)
    }
}

/// The profile, if each probability is within `error` of a fraction that is too simple for that to be chance.
fn in_simple_fractions(profile: &[f64], error: f64) -> Option<Vec<f64>> {
    let most = 0.1 / error.sqrt();
    let mut simple = Vec::with_capacity(profile.len());
    for &own in profile {
        let fraction = rational_between(&(own - error).into(), &(own + error).into())?;
        let (_, denominator) = fraction.as_small()?;
        if denominator as f64 > most {
            return None;
        }
        simple.push(fraction.to_f64());
    }
    Some(simple)
}

/// The largest difference of two probabilities.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f64::max)
}
