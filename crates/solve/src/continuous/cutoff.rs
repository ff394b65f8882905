//! Equilibria in cutoffs, where each player has a continuous type and two actions (Fudenberg and Tirole, Game Theory, 6.2).
//!
//! If one action gains on the other as the type rises, whatever the others do, a best response takes one below some
//! type and the other above it. The type at the cutoff is indifferent, unless it is at an end of its support.

use std::ops::{Add, Mul, Sub};

use indexmap::IndexSet;
use itertools::Itertools;

use super::curved::{self, Sets};
use super::lexicographic;
use super::quadratic::Corners;
use super::scope::Scope;
use crate::set::{Components, EquilibriumSet, ProfileSet};
use selten_game::auction::Distribution;
use selten_game::continuous::{Continuous, TwoActionGame};
use selten_math::numeric::{Accuracy, Curve};
use selten_math::polynomial::{Multivariate, Polynomial};
use selten_math::systems::is_ever_positive;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::cutoff::{Checker, CutoffEquilibrium, CutoffStrategy};

/// A game in which each player has a best response that is a cutoff.
pub struct CutoffGame {
    pub checker: Checker,
    /// By player: the action that low types take.
    pub low_actions: Vec<usize>,
    /// Against some actions a player's type does not matter, so that other best responses are no cutoffs.
    pub has_level_gain: bool,
}

impl CutoffGame {
    /// It is an error unless a higher type provably favours the same action, whatever the others do.
    pub fn new(game: &Continuous, control: &Control) -> Result<CutoffGame> {
        let game = TwoActionGame::new(game, control)?;
        let mut low_actions = Vec::new();
        let mut has_level_gain = false;
        for player in 0..game.players.len() {
            let slopes = slopes_of_advantage(&game, player);
            has_level_gain |= slopes.iter().any(Multivariate::is_zero);
            low_actions.push(low_action(&game, player, &slopes, control)?);
        }
        Ok(CutoffGame {
            checker: Checker::new(game, control)?,
            low_actions,
            has_level_gain,
        })
    }

    /// The strategies that switch at these types.
    pub fn strategies(&self, cutoffs: Vec<Real>) -> Vec<CutoffStrategy> {
        let players = cutoffs.into_iter().zip(&self.low_actions);
        players
            .map(|(cutoff, &low_action)| CutoffStrategy { cutoff, low_action })
            .collect()
    }

    pub fn equilibria(&self, control: &Control) -> Result<EquilibriumSet<CutoffEquilibrium>> {
        let equations = Indifference::new(self.checker.game(), &self.low_actions);
        let found = match equations.solve_exactly(control)? {
            Some(found) => found,
            None => equations.solve_numerically(control)?,
        };

        // Sets that share a corner are one component.
        let mut scope = Scope::new(0, control);
        let corners = Corners::of_sets(&mut scope, found.sets)?;
        let mut points = Vec::new();
        for (point, piece) in corners
            .points
            .iter()
            .zip(corners.components().by_corner().to_vec())
        {
            points.push((scope.reals(point)?, piece));
        }
        points.sort_by(|a, b| lexicographic(&a.0, &b.0));

        let components = Components::labelled(points.iter().map(|(_, piece)| piece));
        let mut set = ProfileSet::connected(points, components).with_completeness(found.doubt);
        set.hides_continuum = found.is_curved;
        set.try_map(|(mut cutoffs, _)| {
            let payoffs = cutoffs.split_off(self.low_actions.len());
            self.checker
                .check(self.strategies(cutoffs), &payoffs, control)
        })
    }
}

/// How fast the first action gains on the second as the player's type rises, against each profile of the others.
fn slopes_of_advantage(game: &TwoActionGame, player: usize) -> Vec<Multivariate> {
    let mut slopes = IndexSet::new();
    for profile in (0..game.payoffs.len()).filter(|profile| (profile >> player) & 1 == 0) {
        let first = &game.payoffs[profile][player];
        let second = &game.payoffs[profile | 1 << player][player];
        slopes.insert((first - second).derivative(player));
    }
    slopes.into_iter().collect()
}

/// The action that loses ground as the type rises, whatever the others' actions and types.
fn low_action(
    game: &TwoActionGame,
    player: usize,
    slopes: &[Multivariate],
    control: &Control,
) -> Result<usize> {
    let support = |k: usize| {
        let distribution = &game.distributions[k];
        (distribution.low().clone(), distribution.high().cloned())
    };
    let mut how = "does not always favour";
    for (action, sign) in [Rational::ONE, -Rational::ONE].iter().enumerate() {
        // Against each profile: whether this action ever gains ground, if that is known.
        let mut gains = Vec::new();
        for slope in slopes {
            gains.push(is_ever_positive(&slope.scaled(sign), &support, control)?);
        }
        if gains.contains(&Some(true)) || slopes.iter().all(Multivariate::is_zero) {
            continue;
        }
        if !gains.contains(&None) {
            return Ok(action);
        }
        how = "could not be proved always to favour";
    }
    Err(Error::Invalid(format!(
        "{}'s type {how} the same action, so a best response need not be a cutoff",
        game.players[player]
    )))
}

/// What sums and products of moments need.
trait Number: Clone + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn of(number: &Rational) -> Self;
}

impl Number for f64 {
    fn of(number: &Rational) -> f64 {
        number.to_f64()
    }
}

impl Number for Multivariate {
    fn of(number: &Rational) -> Multivariate {
        number.clone().into()
    }
}

/// One power of a player's type.
struct Moment<T> {
    at_cutoff: T,
    /// Integrated over the types below the cutoff, and over those above it.
    sides: [T; 2],
}

/// The equations for the cutoffs. In its tables, bit k of a profile is set if player k acts as high types do.
struct Indifference<'a> {
    game: &'a TwoActionGame,
    /// By profile, by player.
    payoffs: Vec<&'a [Multivariate]>,
    /// What a player gains by the low action, at the profiles in which they take it, and 0 at the rest.
    advantages: Vec<Vec<Multivariate>>,
}

impl<'a> Indifference<'a> {
    fn new(game: &'a TwoActionGame, low_actions: &[usize]) -> Indifference<'a> {
        let mut all_low = 0;
        for (player, action) in low_actions.iter().enumerate() {
            all_low |= action << player;
        }
        let profiles = 0..game.payoffs.len();
        let payoffs = Vec::from_iter(profiles.map(|profile| &game.payoffs[profile ^ all_low][..]));

        let mut advantages = Vec::new();
        for (profile, paid) in payoffs.iter().enumerate() {
            let mut by_player = Vec::new();
            for (player, payoff) in paid.iter().enumerate() {
                by_player.push(payoff - &payoffs[profile | 1 << player][player]);
            }
            advantages.push(by_player);
        }
        Indifference {
            game,
            payoffs,
            advantages,
        }
    }

    /// By player: what the type at the cutoff gains by the low action. `moments` are by player and exponent.
    fn marginals<T: Number>(&self, moments: &[Vec<Moment<T>>]) -> Vec<T> {
        let mut marginals = Vec::new();
        for player in 0..moments.len() {
            let table = self.advantages.iter().map(|own| &own[player]);
            marginals.push(mean(table, moments, Some(player)));
        }
        marginals
    }

    fn expected_payoffs<T: Number>(&self, moments: &[Vec<Moment<T>>]) -> Vec<T> {
        let mut expected = Vec::new();
        for player in 0..moments.len() {
            let table = self.payoffs.iter().map(|own| &own[player]);
            expected.push(mean(table, moments, None));
        }
        expected
    }

    /// Each point is the cutoffs and then the payoffs. Nothing unless there are few players, with polynomial cdfs.
    fn solve_exactly(&self, control: &Control) -> Result<Option<Sets>> {
        if self.game.players.len() > curved::MAX_EXACT_UNKNOWNS {
            return Ok(None);
        }

        // The unknowns are the positions of the cutoffs along their supports.
        let mut outputs = Vec::new();
        let mut moments = Vec::new();
        for (player, distribution) in self.game.distributions.iter().enumerate() {
            let (Some(value), Some(cdf)) =
                (distribution.value_by_position(), distribution.polynomial())
            else {
                return Ok(None);
            };
            let exponents = 0..=self.game.degree_in_type(player);
            let powers = exponents.map(|exponent| exact_moment(&value.pow(exponent), cdf, player));
            moments.push(powers.collect());
            outputs.push(Multivariate::from_polynomial(&value, player));
        }
        outputs.extend(self.expected_payoffs(&moments));
        curved::exactly(&self.marginals(&moments), &outputs, control)
    }

    /// Each point is the cutoffs and then the payoffs.
    fn solve_numerically(&self, control: &Control) -> Result<Sets> {
        let mut integrals = Vec::new();
        for (player, distribution) in self.game.distributions.iter().enumerate() {
            let exponents = 0..=self.game.degree_in_type(player);
            let curves = exponents.map(|exponent| integral(distribution, exponent as i32, control));
            integrals.push(curves.try_collect()?);
        }

        let points = curved::numerically(
            &vec![true; self.game.players.len()],
            &mut |point| Ok(self.marginals(&float_moments(&integrals, &self.cutoffs_at(point)))),
            control,
        )?;
        let mut outputs = Vec::new();
        for point in points {
            let cutoffs = self.cutoffs_at(&point);
            let payoffs = self.expected_payoffs(&float_moments(&integrals, &cutoffs));
            outputs.push([cutoffs, payoffs].concat());
        }
        Ok(Sets::approximate(outputs))
    }

    /// The types that a point of the unit cube stands for.
    fn cutoffs_at(&self, point: &[f64]) -> Vec<f64> {
        let mut cutoffs = Vec::new();
        for (distribution, &t) in self.game.distributions.iter().zip(point) {
            let (low, high) = distribution.range();
            // A support without end is spread out so that most starts fall where its types are.
            let position = match distribution.high() {
                Some(_) => t,
                None => t * (0.05 + 0.95 * t.powi(4)),
            };
            // The sum could miss the top by a rounding error, which would leave some types above the cutoff.
            cutoffs.push(if t < 1.0 {
                low + (high - low) * position
            } else {
                high
            });
        }
        cutoffs
    }
}

/// The mean of a table by profile, given that one player's type is at their cutoff, if one is named.
fn mean<'a, T: Number>(
    table: impl Iterator<Item = &'a Multivariate>,
    moments: &[Vec<Moment<T>>],
    at_cutoff: Option<usize>,
) -> T {
    let mut sum = T::of(&Rational::ZERO);
    for (profile, polynomial) in table.enumerate() {
        for (monomial, coefficient) in polynomial.terms() {
            // Types are independent, so the mean of a term is a product of moments.
            let mut term = T::of(coefficient);
            for (player, by_exponent) in moments.iter().enumerate() {
                let moment = &by_exponent[monomial.exponent(player)];
                let factor = if at_cutoff == Some(player) {
                    &moment.at_cutoff
                } else {
                    &moment.sides[(profile >> player) & 1]
                };
                term = term * factor.clone();
            }
            sum = sum + term;
        }
    }
    sum
}

/// The power of the type and the cdf are given in the position along the support, which becomes the player's variable.
fn exact_moment(power: &Polynomial, cdf: &Polynomial, player: usize) -> Moment<Multivariate> {
    let integral = (power * cdf.derivative()).integral(&Rational::ZERO);
    let below = Multivariate::from_polynomial(&integral, player);
    let above = Multivariate::from(integral.at(&Rational::ONE)) - &below;
    Moment {
        at_cutoff: Multivariate::from_polynomial(power, player),
        sides: [below, above],
    }
}

/// Of a power of the type against its cdf, up to each value.
fn integral(distribution: &Distribution, exponent: i32, control: &Control) -> Result<Curve> {
    let (low, high) = distribution.range();
    let tolerance = 1e-13 * (low.abs() + distribution.scale()).powi(exponent);
    Curve::integral(
        &|x| Ok(x.powi(exponent)),
        &|x| distribution.cdf(x),
        &[low, high],
        Accuracy { tolerance, control },
    )
}

/// By player, by exponent, as the integrals are.
fn float_moments(integrals: &[Vec<Curve>], cutoffs: &[f64]) -> Vec<Vec<Moment<f64>>> {
    let mut moments = Vec::new();
    for (curves, &cutoff) in integrals.iter().zip(cutoffs) {
        let mut by_exponent = Vec::with_capacity(curves.len());
        for (exponent, curve) in curves.iter().enumerate() {
            let below = curve.at(cutoff);
            by_exponent.push(Moment {
                at_cutoff: cutoff.powi(exponent as i32),
                sides: [below, curve.end() - below],
            });
        }
        moments.push(by_exponent);
    }
    moments
}
