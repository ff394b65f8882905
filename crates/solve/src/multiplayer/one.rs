//! One equilibrium of a large game: the logit branch suggests its support, and the system of that support proves it.

use super::game::Support;
use super::indifference::{regret, sharpened};
use super::logit::{Branch, Logit, Next, Values, follow_branches};
use super::supports::expected_seconds;
use super::{PolynomialGame, all, ranges};
use crate::set::ProfileSet;
use selten_math::systems::Point;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::equilibrium::RealProfile;

/// A guess is tried if its regret is no more than the first, and its relative regret no more than the second.
const PROMISING: f64 = 1e-5;
const PROMISING_SHARE: f64 = 1e-2;
/// One that cannot be proved is given if its regret is no more than this.
const CLOSE: f64 = 1e-11;
/// A branch that has reached such a guess is left at this λ.
const ENOUGH: f64 = 1e9;
/// How often one support is tried on each branch.
const MAX_TRIES: usize = 3;
/// If the branches fail, all equilibria are searched provided that is expected to take no longer than this.
const MAX_FALLBACK_SECONDS: f64 = 5.0;

/// The game as far as it matters when only this support is played. Nothing if that is too large to write down.
type Restrict<'a> = &'a dyn Fn(&Support) -> Result<Option<PolynomialGame>>;

/// `values` guides the search; it may be the game itself.
pub fn one(game: &PolynomialGame, values: &dyn Values, control: &Control) -> Result<RealProfile> {
    match follow_to_end(values, &|_| Ok(Some(game.clone())), control)? {
        BranchEnd::Proved(found) => Ok(found),
        BranchEnd::Unproved(guess) => match first_of_all(game.sizes(), &|| all(game, control))? {
            Some(first) => Ok(first),
            None => approximately(game, &guess.ok_or_else(lost)?, control),
        },
    }
}

/// Where the logit branches led.
pub(super) enum BranchEnd {
    Proved(RealProfile),
    /// A profile that is an equilibrium within the precision of floats, if there was any.
    Unproved(Option<Vec<f64>>),
}

/// The last resort, which only a small game can afford.
pub(super) fn first_of_all(
    sizes: &[usize],
    all: &dyn Fn() -> Result<ProfileSet<RealProfile>>,
) -> Result<Option<RealProfile>> {
    if expected_seconds(sizes, &vec![None; sizes.len()]) > MAX_FALLBACK_SECONDS {
        return Ok(None);
    }
    Ok(all()?.corners.into_iter().next())
}

pub(super) fn lost() -> Error {
    Error::Failed(
        "no equilibrium was found, since the logit branch could not be followed in floating point"
            .into(),
    )
}

fn approximately(game: &PolynomialGame, guess: &[f64], control: &Control) -> Result<RealProfile> {
    let found = game.equilibrium(rounded(guess), control)?;
    Ok(RealProfile {
        probabilities: inexact(guess),
        payoffs: found
            .payoffs
            .iter()
            .map(|own| own.to_f64().into())
            .collect(),
        ..found
    })
}

pub(super) fn rounded(guess: &[f64]) -> Point {
    Point::rational(
        guess
            .iter()
            .map(|&own| Rational::from_f64(own).unwrap_or_default())
            .collect(),
    )
}

/// Floats as approximate probabilities. What is never played is exactly 0.
pub fn inexact(guess: &[f64]) -> Vec<Real> {
    guess
        .iter()
        .map(|&own| {
            if own == 0.0 {
                Rational::ZERO.into()
            } else {
                own.into()
            }
        })
        .collect()
}

/// A proved equilibrium whose support is that of the guess, and which is close to it if there is one there.
pub fn one_near(
    game: &PolynomialGame,
    guess: &[f64],
    control: &Control,
) -> Result<Option<RealProfile>> {
    let point = game
        .conditions(&support_of(guess, game.sizes()))
        .solve_near(guess, control)?;
    point
        .map(|point| game.equilibrium(point, control))
        .transpose()
}

pub(super) fn support_of(profile: &[f64], sizes: &[usize]) -> Vec<Vec<usize>> {
    let mut support = Vec::new();
    for range in ranges(sizes) {
        let mix = &profile[range];
        support.push((0..mix.len()).filter(|&action| mix[action] > 0.0).collect());
    }
    support
}

/// Follows logit branches until a guess at the end of one is proved to be an equilibrium, or all are lost.
pub(super) fn follow_to_end(
    values: &dyn Values,
    restrict: Restrict,
    control: &Control,
) -> Result<BranchEnd> {
    let mut prover = Prover {
        values,
        restrict,
        tried: Vec::new(),
        best: None,
        control,
    };
    let end = follow_branches(
        &mut Logit::new(values)?,
        |attempt, branch| prover.judge(attempt, branch),
        control,
    )?;
    Ok(end.unwrap_or(BranchEnd::Unproved(prover.best.map(|(_, guess)| guess))))
}

/// Tries to prove the guesses along the branches.
struct Prover<'a> {
    values: &'a dyn Values,
    restrict: Restrict<'a>,
    /// The number of the branch and the support, for each proof that failed.
    tried: Vec<(usize, Vec<Vec<usize>>)>,
    /// The guess with the least relative regret, of those from which no deviation gains more than rounding.
    best: Option<(f64, Vec<f64>)>,
    control: &'a Control,
}

impl Prover<'_> {
    fn judge(&mut self, attempt: usize, branch: &Branch) -> Result<Next<BranchEnd>> {
        let mut guess = branch.guess();
        let mut left = regret(self.values, &guess);
        if left.gain <= PROMISING && left.relative <= PROMISING_SHARE {
            // The equations of the guess's support may prove it.
            let trial = (attempt, support_of(&guess, self.values.sizes()));
            let mut is_too_large = false;
            if self.tried.iter().filter(|&old| *old == trial).count() < MAX_TRIES {
                let game = (self.restrict)(&trial.1)?;
                is_too_large = game.is_none();
                if let Some(game) = game
                    && let Some(found) = one_near(&game, &guess, self.control)?
                {
                    return Ok(Next::Finish(BranchEnd::Proved(found)));
                }
                if !is_too_large {
                    self.tried.push(trial);
                }
            }

            // If they are too large to write down, a guess that is as sharp as floats allow must do.
            guess = sharpened(self.values, &guess, self.control)?;
            left = regret(self.values, &guess);
            if is_too_large && left.relative <= CLOSE {
                return Ok(Next::Finish(BranchEnd::Unproved(Some(guess))));
            }
        }

        // The best guess is kept in case no proof comes.
        let is_best = self
            .best
            .as_ref()
            .is_none_or(|(least, _)| left.relative <= *least);
        if left.gain <= CLOSE && is_best {
            self.best = Some((left.relative, guess));
        }
        if branch.lambda() > ENOUGH && left.relative <= CLOSE {
            Ok(Next::Restart)
        } else {
            Ok(Next::Follow)
        }
    }
}
