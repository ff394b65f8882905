//! Whether every type's action is a best response, where players switch between two actions at a cutoff.
//!
//! Against the others' cutoffs, what a type gains by changing its action is a polynomial in that type. Its maximum is
//! found on each side of the player's own cutoff, so nothing is assumed about which types favour which action.

use crate::continuous::nearby;
use crate::tolerance::has_gain;
use crate::{Checked, Rounded, Tolerance};
use selten_game::auction::Distribution;
use selten_game::continuous::TwoActionGame;
use selten_math::algebraic::{roots_between, value_at};
use selten_math::numeric::{Accuracy, Curve};
use selten_math::polynomial::{Multivariate, Polynomial};
use selten_math::{Control, Error, Rational, Real, Result};

/// The error of a moment that is integrated in floats, as a share of its size.
const MOMENT_ERROR: f64 = 1e-13;

#[derive(Clone, Debug)]
pub struct CutoffStrategy {
    /// It may lie outside the support, and then all types act alike.
    pub cutoff: Real,
    /// Of the types below the cutoff. Those above it take the other.
    pub low_action: usize,
}

#[derive(Clone, Debug)]
pub struct CutoffEquilibrium {
    pub strategies: Vec<CutoffStrategy>,
    pub payoffs: Vec<Real>,
}

/// A type that gains by the other action. At a cutoff, it stands for the types just beside it.
#[derive(Clone, Debug)]
pub struct Deviation {
    pub player: usize,
    pub own_type: Real,
    pub action: usize,
    pub gain: Rational,
}

has_gain!(Deviation);

pub struct Checker {
    game: TwoActionGame,
    /// By player.
    moments: Vec<Moments>,
    /// By player, by profile: what their second action pays more than their first. It is 0 where they take the second.
    differences: Vec<Vec<Multivariate>>,
}

/// By exponent, from 1: the integral of that power of a type, up to each point.
enum Moments {
    /// In the position along the support.
    Polynomial(Vec<Polynomial>),
    Integrated(Vec<Curve>),
}

/// By action, by exponent: the integral of that power of a type over the types that take the action.
type PartialMoments = [Vec<Rational>; 2];

impl Checker {
    pub fn new(game: TwoActionGame, control: &Control) -> Result<Checker> {
        let mut moments = Vec::new();
        let mut differences = Vec::new();
        for (player, distribution) in game.distributions.iter().enumerate() {
            let degree = game.degree_in_type(player);
            moments.push(Moments::new(distribution, degree, control)?);

            // Payoffs are subtracted before anything is rounded, so that a large common part cannot hide a gain.
            let mut by_profile = Vec::new();
            for (profile, paid) in game.payoffs.iter().enumerate() {
                by_profile.push(&game.payoffs[profile | 1 << player][player] - &paid[player]);
            }
            differences.push(by_profile);
        }
        Ok(Checker {
            game,
            moments,
            differences,
        })
    }

    pub fn game(&self) -> &TwoActionGame {
        &self.game
    }

    /// It is an error if some type gains by the other action.
    ///
    /// Sums of different irrationals are not exact here. So exact payoffs at irrational cutoffs are taken from
    /// `claimed`, once they agree with the checker's own to within rounding.
    pub fn check(
        &self,
        strategies: Vec<CutoffStrategy>,
        claimed: &[Real],
        control: &Control,
    ) -> Result<Checked<CutoffEquilibrium>> {
        let failed = || Error::Failed("a set of cutoffs did not pass the check".into());
        if !self.is_equilibrium(&strategies, control)? {
            return Err(failed());
        }

        let moments = self.partial_moments(&strategies)?;
        let mut payoffs = Vec::new();
        for (player, claimed) in claimed.iter().enumerate() {
            let table = self.game.payoffs.iter().map(|paid| paid[player].clone());
            let table = Vec::from_iter(table);
            let stake = self.stake(&table);
            let payoff = average(table, &moments, None).as_constant();
            let payoff = payoff.ok_or_else(failed)?;
            if self.is_exact(&strategies) {
                payoffs.push(payoff.into());
            } else if claimed.is_exact() {
                let tolerance = Tolerance::new(Rounded::Payoffs, 1, |_| [&stake]);
                if (nearby(claimed) - payoff).abs() > tolerance.rounding(0) {
                    return Err(failed());
                }
                payoffs.push(claimed.clone());
            } else {
                payoffs.push(payoff.to_f64().into());
            }
        }
        Ok(Checked::new(CutoffEquilibrium {
            strategies,
            payoffs,
        }))
    }

    pub fn is_equilibrium(&self, strategies: &[CutoffStrategy], control: &Control) -> Result<bool> {
        let deviations = self.deviations(strategies, control)?;
        Ok(self.tolerance(strategies).worst(deviations).is_none())
    }

    /// Whether the cutoffs are rational and the cdfs polynomials, so that nothing is rounded.
    pub fn is_exact(&self, strategies: &[CutoffStrategy]) -> bool {
        let mut players = strategies.iter().zip(&self.moments);
        players.all(|(strategy, moments)| {
            strategy.cutoff.as_rational().is_some() && matches!(moments, Moments::Polynomial(_))
        })
    }

    pub fn tolerance(&self, strategies: &[CutoffStrategy]) -> Tolerance {
        let stakes = Vec::from_iter(self.differences.iter().map(|table| self.stake(table)));
        let rounded = Rounded::Payoffs.unless(self.is_exact(strategies));
        Tolerance::new(rounded, stakes.len(), |player| [&stakes[player]])
    }

    /// Some types that gain by the other action, among them each player's that gains most.
    pub fn deviations(
        &self,
        strategies: &[CutoffStrategy],
        control: &Control,
    ) -> Result<Vec<Deviation>> {
        let moments = self.partial_moments(strategies)?;
        let mut deviations = Vec::new();
        for (player, strategy) in strategies.iter().enumerate() {
            control.check()?;
            let lead_of_second = average(self.differences[player].clone(), &moments, Some(player))
                .as_polynomial(player)
                .ok_or_else(|| Error::Failed("a payoff depends on more than the types".into()))?;

            let [low, cutoff, high] = split(&self.game.distributions[player], &strategy.cutoff);
            let sides = [
                (&low, &cutoff, 1 - strategy.low_action),
                (&cutoff, &high, strategy.low_action),
            ];
            for (from, to, action) in sides.into_iter().filter(|side| side.0 < side.1) {
                let gain = match action {
                    0 => -&lead_of_second,
                    _ => lead_of_second.clone(),
                };
                for (own_type, gain) in positive_peaks(gain, from, to, control)? {
                    deviations.push(Deviation {
                        player,
                        own_type,
                        action,
                        gain,
                    });
                }
            }
        }
        Ok(deviations)
    }

    /// By player.
    fn partial_moments(&self, strategies: &[CutoffStrategy]) -> Result<Vec<PartialMoments>> {
        let is_exact = self.is_exact(strategies);
        let mut by_player = Vec::new();
        for (player, strategy) in strategies.iter().enumerate() {
            let distribution = &self.game.distributions[player];
            let [_, cutoff, high] = split(distribution, &strategy.cutoff);
            let mut below = self.moments[player].up_to(distribution, &cutoff)?;
            let mut whole = self.moments[player].up_to(distribution, &high)?;
            if !is_exact {
                // The digits past those of a float mean nothing, and would only grow.
                for moment in below.iter_mut().chain(&mut whole) {
                    *moment = nearby(&moment.to_f64().into());
                }
            }
            let above = whole.iter().zip(&below).map(|(whole, below)| whole - below);
            let above = above.collect();
            by_player.push(match strategy.low_action {
                0 => [below, above],
                _ => [above, below],
            });
        }
        Ok(by_player)
    }

    /// The size of the largest term in a table, at types of the usual size.
    fn stake(&self, table: &[Multivariate]) -> Rational {
        let mut largest: f64 = 0.0;
        for (monomial, coefficient) in table.iter().flat_map(Multivariate::terms) {
            let mut size = coefficient.abs().to_f64();
            for (player, exponent) in monomial.powers() {
                size *= usual_size(&self.game.distributions[player]).powi(exponent as i32);
            }
            largest = largest.max(size);
        }
        nearby(&largest.into())
    }
}

impl Moments {
    fn new(distribution: &Distribution, degree: usize, control: &Control) -> Result<Moments> {
        if let (Some(value), Some(cdf)) =
            (distribution.value_by_position(), distribution.polynomial())
        {
            let density = cdf.derivative();
            let integrands = (1..=degree).map(|exponent| value.pow(exponent) * &density);
            let integrals = integrands.map(|integrand| integrand.integral(&Rational::ZERO));
            return Ok(Moments::Polynomial(integrals.collect()));
        }

        let (low, high) = distribution.range();
        let mut curves = Vec::new();
        for exponent in 1..=degree as i32 {
            let tolerance = MOMENT_ERROR * usual_size(distribution).powi(exponent);
            curves.push(Curve::integral(
                &|x| Ok(x.powi(exponent)),
                &|x| distribution.cdf(x),
                &[low, high],
                Accuracy { tolerance, control },
            )?);
        }
        Ok(Moments::Integrated(curves))
    }

    /// By exponent, from 0. The type lies in the support.
    fn up_to(&self, distribution: &Distribution, own_type: &Rational) -> Result<Vec<Rational>> {
        let mut moments = Vec::new();
        match self {
            Moments::Polynomial(integrals) => {
                let low = distribution.low();
                let position = (own_type - low) / (top(distribution) - low);
                for integral in distribution.polynomial().into_iter().chain(integrals) {
                    moments.push(integral.at(&position));
                }
            }
            Moments::Integrated(curves) => {
                moments.push(nearby(&distribution.cdf(own_type.to_f64())?.into()));
                for curve in curves {
                    moments.push(nearby(&curve.at(own_type.to_f64()).into()));
                }
            }
        }
        Ok(moments)
    }
}

/// The mean of a table by profile, over the types and actions of all but the player who is `kept` to the first action.
fn average(
    mut table: Vec<Multivariate>,
    moments: &[PartialMoments],
    kept: Option<usize>,
) -> Multivariate {
    // The last player's action is the highest bit, so each player in turn halves the table.
    for (player, [of_first, of_second]) in moments.iter().enumerate().rev() {
        let second_half = table.split_off(1 << player);
        if kept == Some(player) {
            continue;
        }
        for (first, second) in table.iter_mut().zip(&second_half) {
            *first = integrate(first, player, of_first) + integrate(second, player, of_second);
        }
    }
    table.swap_remove(0)
}

/// With each power of a player's type replaced by its moment.
fn integrate(payoff: &Multivariate, player: usize, moments: &[Rational]) -> Multivariate {
    let coefficients = payoff.coefficients_in(player);
    let terms = coefficients.iter().zip(moments);
    terms.map(|(factor, moment)| factor.scaled(moment)).sum()
}

/// The positive values of a polynomial at the ends of an interval and where it turns, each after its place.
fn positive_peaks(
    polynomial: Polynomial,
    from: &Rational,
    to: &Rational,
    control: &Control,
) -> Result<Vec<(Real, Rational)>> {
    let mut places = roots_between(&polynomial.derivative(), from, to, control)?;
    places.extend([from.clone().into(), to.clone().into()]);
    let function = polynomial.into();
    let mut peaks = Vec::new();
    for place in places {
        if let Some(height) = value_at(&function, &place, control)?
            && height.compare(&Rational::ZERO.into()).is_gt()
        {
            peaks.push((place, nearby(&height)));
        }
    }
    Ok(peaks)
}

/// The lowest type, the cutoff within the support, and the highest type.
fn split(distribution: &Distribution, cutoff: &Real) -> [Rational; 3] {
    let low = distribution.low().clone();
    let high = top(distribution);
    // A float is at an end if it is the float of that end.
    let within = if cutoff.compare(&low.clone().into()).is_le() {
        low.clone()
    } else if cutoff.compare(&high.clone().into()).is_ge() {
        high.clone()
    } else {
        nearby(cutoff).clamp(low.clone(), high.clone())
    };
    [low, within, high]
}

/// A support without end is followed as far as [`Distribution::range`] goes.
fn top(distribution: &Distribution) -> Rational {
    match distribution.high() {
        Some(high) => high.clone(),
        None => nearby(&distribution.range().1.into()),
    }
}

fn usual_size(distribution: &Distribution) -> f64 {
    distribution.range().0.abs() + distribution.scale()
}
