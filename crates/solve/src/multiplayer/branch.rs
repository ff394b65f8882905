//! A branch of logit equilibria of any kind of game, and where it seems to end.
//!
//! Near its end a probability either settles, as a series in 1/λ, or falls at least like a power of λ. The tangent tells
//! which, and gives the first term of the series.

use super::logit::likeliest;
use super::ranges;
use selten_math::numeric::{Homotopy, Path};
use selten_math::vector::dot;
use selten_math::{Control, Error, Result};
use std::ops::Range;

/// The most steps along one branch.
const MAX_STEPS: usize = 100_000;
/// Past this λ, the probabilities that matter would leave the range of floats.
const FARTHEST: f64 = 1e280;
/// The limit is first guessed at this λ, and again each time that λ has grown by this factor.
const FIRST_GUESS: f64 = 20.0;
const BETWEEN_GUESSES: f64 = 3.0;
/// A probability that falls faster than λ to the minus this is taken to vanish.
const VANISHING_RATE: f64 = 0.15;
/// How many branches are followed in search of one equilibrium.
const MAX_BRANCHES: usize = 4;

/// Equations that hold at the logit equilibria of a game. The parameter is λ.
pub trait LogitEquations: Homotopy {
    /// The number of actions in each block.
    fn sizes(&self) -> &[usize];

    /// The point at λ = 0. Play starts in proportion to weights, which also multiply the exponentials. Each attempt
    /// has its own, and unequal ones undo bifurcations.
    fn start(&mut self, attempt: usize, control: &Control) -> Result<Vec<f64>>;

    /// The logarithms of the probabilities, but for a constant in each block. They are linear in the unknowns.
    fn scores(&self, unknowns: &[f64]) -> Vec<f64>;

    /// Turns to slower and more precise arithmetic, and says whether it did.
    fn raise_precision(&self) -> bool {
        false
    }
}

pub struct Branch<'a> {
    equations: &'a dyn LogitEquations,
    ranges: Vec<Range<usize>>,
    path: Path<'a>,
    steps: usize,
    next_guess: f64,
}

/// What to do after a guess at the limit.
pub enum Next<T> {
    Follow,
    /// Leave this branch for another.
    Restart,
    Finish(T),
}

/// Follows one branch after another, and shows `judge` the attempt's number and the branch whenever it is time for a
/// guess. There is no answer if the last branch is lost or left.
pub fn follow_branches<T>(
    equations: &mut dyn LogitEquations,
    mut judge: impl FnMut(usize, &Branch) -> Result<Next<T>>,
    control: &Control,
) -> Result<Option<T>> {
    for attempt in 0..MAX_BRANCHES {
        let start = equations.start(attempt, control)?;
        let Some(mut branch) = unless_lost(Branch::new(equations, start, control))? else {
            continue;
        };
        while unless_lost(branch.advance(f64::INFINITY, control))?.is_some() {
            if !branch.is_due_a_guess() {
                continue;
            }
            match judge(attempt, &branch)? {
                Next::Follow => {}
                Next::Restart => break,
                Next::Finish(answer) => return Ok(Some(answer)),
            }
        }
    }
    Ok(None)
}

/// Nothing if floats gave out.
pub(super) fn unless_lost<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Failed(_)) => Ok(None),
        other => other.map(Some),
    }
}

impl<'a> Branch<'a> {
    /// The branch through a point, in the direction in which λ grows.
    pub fn new(
        equations: &'a dyn LogitEquations,
        start: Vec<f64>,
        control: &Control,
    ) -> Result<Branch<'a>> {
        let path = Path::new(equations, start, control)?;
        Ok(Branch {
            equations,
            ranges: ranges(equations.sizes()),
            path,
            steps: 0,
            next_guess: FIRST_GUESS,
        })
    }

    pub fn lambda(&self) -> f64 {
        self.path.parameter()
    }

    /// The logarithms of the probabilities, but for a constant in each block.
    pub fn scores(&self) -> Vec<f64> {
        self.equations.scores(self.path.point())
    }

    /// The unknowns, and then λ.
    pub(super) fn point(&self) -> &[f64] {
        self.path.point()
    }

    pub(super) fn tangent(&self) -> &[f64] {
        self.path.tangent()
    }

    pub fn probabilities(&self) -> Vec<f64> {
        self.probabilities_at(self.path.point())
    }

    /// Takes one step. If λ rises to `goal` within it, returns the probabilities there.
    pub fn advance(&mut self, goal: f64, control: &Control) -> Result<Option<Vec<f64>>> {
        self.steps += 1;
        control.report("steps along the logit branch", self.steps as u64, None)?;
        if self.steps > MAX_STEPS || !(0.0..FARTHEST).contains(&self.lambda()) {
            return Err(Error::Failed(
                "the logit branch could not be followed to its end".into(),
            ));
        }
        let landed = match self.path.advance(goal, control) {
            Err(Error::Failed(_)) if self.equations.raise_precision() => {
                self.path.set_out_afresh(control)?;
                self.path.advance(goal, control)?
            }
            other => other?,
        };
        Ok(landed.map(|point| self.probabilities_at(&point)))
    }

    /// Whether λ has grown severalfold since this last said so.
    pub fn is_due_a_guess(&mut self) -> bool {
        let is_due = self.lambda() >= self.next_guess;
        if is_due {
            self.next_guess = BETWEEN_GUESSES * self.lambda();
        }
        is_due
    }

    /// Where the branch seems to be heading.
    pub fn guess(&self) -> Vec<f64> {
        self.guess_with(VANISHING_RATE)
    }

    /// The same, if a probability vanishes that falls faster than λ to the minus `rate`.
    pub fn guess_with(&self, rate: f64) -> Vec<f64> {
        let tangent = self.path.tangent();
        let pace = self.lambda() / tangent[tangent.len() - 1];
        let slopes = self.equations.scores(tangent);
        let mut weights = self.probabilities();
        for range in &self.ranges {
            let mix = &mut weights[range.clone()];
            let slopes = &slopes[range.clone()];
            let mean = dot(mix, slopes);
            let kept = likeliest(mix);
            for (action, (weight, slope)) in mix.iter_mut().zip(slopes).enumerate() {
                // The power of λ like which the probability grows here.
                let growth = (slope - mean) * pace;
                if growth < -rate && action != kept {
                    *weight = 0.0;
                } else if growth.abs() < rate {
                    *weight *= 1.0 + growth;
                }
            }
            normalize(mix);
        }
        weights
    }

    fn probabilities_at(&self, point: &[f64]) -> Vec<f64> {
        let mut weights = self.equations.scores(point);
        for range in &self.ranges {
            let mix = &mut weights[range.clone()];
            let highest = mix[likeliest(mix)];
            for weight in mix.iter_mut() {
                *weight = (*weight - highest).exp();
            }
            normalize(mix);
        }
        weights
    }
}

/// Scales weights to add up to 1.
pub(super) fn normalize(mix: &mut [f64]) {
    let total: f64 = mix.iter().sum();
    for weight in mix {
        *weight /= total;
    }
}
