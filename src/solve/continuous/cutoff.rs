//! Equilibria in cutoffs, where each player has a continuous type and two actions (Fudenberg and Tirole, Game Theory, 6.2).
//!
//! If one action gains on the other as the type rises, whatever the others do, a best response takes one below some
//! type and the other above it. The type at the cutoff is indifferent, unless it is at an end of its support.

use std::ops::{Add, Mul, Sub};

use itertools::Itertools;

use super::curved;
use super::quadratic::Corners;
use super::scope::Scope;
use crate::game::auction::Distribution;
use crate::game::continuous::{Continuous, Range, Seen, variable};
use crate::math::numeric::{Accuracy, Curve};
use crate::math::polynomial::Multivariate;
use crate::math::{Control, Error, Rational, Real, Result};

/// The most by which the type at a cutoff may prefer one action, as a share of the payoffs' size.
const NEGLIGIBLE: f64 = 1e-9;

pub struct Cutoffs {
    pub distributions: Vec<Distribution>,
    /// By player: their decision, and which of its actions low types take.
    pub decisions: Vec<(usize, usize)>,
    /// By profile, in which bit k is set if player k takes the action of high types; by player. Variable k is k's type.
    payoffs: Vec<Vec<Multivariate>>,
    /// By player, by exponent: the integral of that power of the type up to each value.
    moments: Vec<Vec<Curve>>,
    is_monotone_by_proof: bool,
}

#[derive(Clone, Debug)]
pub struct CutoffEquilibrium {
    pub cutoffs: Vec<Real>,
    pub payoffs: Vec<Real>,
    pub component: usize,
}

/// What sums and products of moments need.
trait Number: Clone + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {}
impl Number for f64 {}
impl Number for Multivariate {}

impl Cutoffs {
    pub fn new(game: &Continuous, control: &Control) -> Result<Cutoffs> {
        let (mut distributions, mut decisions, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for (player, name) in game.players.iter().enumerate() {
            let drawn = game.decisions.iter().enumerate().find_map(|(k, own)| match &own.range {
                Range::Type(distribution) if own.player == player => Some((k, distribution)),
                _ => None,
            });
            let fits = |decision: &usize| {
                let own = &game.decisions[*decision];
                own.actions().is_some_and(|actions| actions.len() == 2)
                    && drawn.is_some_and(|drawn| own.seen == [Seen::Number(drawn.0)])
            };
            let Some((drawn, decision)) = drawn.zip(game.decisions_of(player).exactly_one().ok().filter(fits)) else {
                return Err(Error::Invalid(format!(
                    "cutoffs need each player to have a continuous type, to see nothing else, and to choose once between two actions, but {name} does not"
                )));
            };
            distributions.push(drawn.1.clone());
            decisions.push((decision, 0));
            types.push(variable(drawn.0));
        }
        let table = |decisions: &[(usize, usize)]| -> Result<Vec<Vec<Multivariate>>> {
            let of_profile = |profile: usize| {
                control.check()?;
                let action = |decision: usize| {
                    (profile >> game.decisions[decision].player & 1) ^ decisions[game.decisions[decision].player].1
                };
                let rename = |k: usize| types.iter().position(|&own| own == k).unwrap_or(k);
                let payoffs = game
                    .expected(0, &action)
                    .into_iter()
                    .map(|payoff| Some(payoff.as_multivariate()?.renamed(&rename)));
                payoffs
                    .collect::<Option<_>>()
                    .ok_or_else(|| Error::Invalid("the payoffs are not polynomials in the types".into()))
            };
            (0..1 << decisions.len()).map(of_profile).collect()
        };
        let mut cutoffs = Cutoffs {
            distributions,
            payoffs: table(&decisions)?,
            decisions,
            moments: Vec::new(),
            is_monotone_by_proof: true,
        };
        for (player, name) in game.players.iter().enumerate() {
            cutoffs.decisions[player].1 = cutoffs.low_action(player).ok_or_else(|| {
                Error::Invalid(format!(
                    "{name}'s type does not always favour the same action, so a best response need not be a cutoff"
                ))
            })?;
        }
        cutoffs.payoffs = table(&cutoffs.decisions)?;
        for (player, distribution) in cutoffs.distributions.iter().enumerate() {
            let degree = cutoffs.payoffs.iter().flatten().map(|payoff| payoff.degree_in(player)).max().unwrap_or(0);
            let (low, high) = distribution.range();
            let moment = |k: i32| {
                let accuracy = Accuracy { tolerance: 1e-13 * (low.abs() + distribution.scale()).powi(k), control };
                Curve::integral(&|x| Ok(x.powi(k)), &|x| distribution.cdf(x), &[low, high], accuracy)
            };
            cutoffs.moments.push((0..=degree as i32).map(moment).collect::<Result<_>>()?);
        }
        Ok(cutoffs)
    }

    /// The action that loses ground as the type rises. A slope that is linear in each type is settled at the corners.
    fn low_action(&mut self, player: usize) -> Option<usize> {
        let profiles = (0..self.payoffs.len()).filter(|profile| profile >> player & 1 == 0);
        let slopes = profiles
            .map(|low| (&self.payoffs[low | 1 << player][player] - &self.payoffs[low][player]).derivative(player));
        let (mut rises, mut falls) = (false, false);
        for slope in slopes.unique().collect_vec() {
            let variables = slope.variables();
            let is_linear = variables.iter().all(|&k| slope.degree_in(k) == 1);
            self.is_monotone_by_proof &= is_linear;
            let steps: usize = if is_linear { 1 } else { (32 >> variables.len().min(4)).max(2) };
            for point in variables.iter().map(|_| 0..=steps).multi_cartesian_product() {
                let value = |k: usize| {
                    let (own, share) =
                        (&self.distributions[k], Rational::new(point[variables.binary_search(&k).ok()?], steps));
                    Some(own.low() + (own.high().cloned().or(Rational::from_f64(own.range().1))? - own.low()) * share)
                };
                let slope = slope.fix(&value).leading();
                (rises, falls) = (rises || slope.is_positive(), falls || slope.is_negative());
            }
        }
        (rises != falls).then_some(usize::from(falls))
    }

    /// A player's mean payoff. `factor` gives, for a player, a side of the cutoff and an exponent, the mean on that side.
    fn mean<T: Number>(
        &self,
        player: usize,
        number: &dyn Fn(&Rational) -> T,
        factor: &dyn Fn(usize, bool, usize) -> T,
    ) -> T {
        let terms = self
            .payoffs
            .iter()
            .enumerate()
            .flat_map(|(profile, own)| own[player].terms().iter().map(move |term| (profile, term)));
        terms.fold(number(&Rational::ZERO), |sum, (profile, (monomial, coefficient))| {
            let factors = (0..self.decisions.len()).map(|k| factor(k, profile >> k & 1 == 1, monomial.exponent(k)));
            sum + factors.fold(number(coefficient), T::mul)
        })
    }

    /// For each player, what the type at the cutoff gains by the low action, and then each one's expected payoff.
    /// `below` gives a power of a type summed up to the cutoff and over all, and `at` that power of the cutoff.
    fn marginals_and_payoffs<T: Number>(
        &self,
        number: &dyn Fn(&Rational) -> T,
        below: &dyn Fn(usize, usize) -> (T, T),
        at: &dyn Fn(usize, usize) -> T,
    ) -> [Vec<T>; 2] {
        let players = 0..self.decisions.len();
        let parts = Vec::from_iter(
            players.clone().map(|k| Vec::from_iter((0..self.moments[k].len()).map(|power| below(k, power)))),
        );
        let side = |k: usize, is_high: bool, power: usize| {
            let (lower, all) = parts[k][power].clone();
            if is_high { all - lower } else { lower }
        };
        let marginal = |player: usize| {
            let factor = |k: usize, is_high: bool, power: usize| match k == player {
                true => at(k, power) * number(&Rational::from(if is_high { -1 } else { 1 })),
                false => side(k, is_high, power),
            };
            self.mean(player, number, &factor)
        };
        [players.clone().map(marginal).collect(), players.map(|player| self.mean(player, number, &side)).collect()]
    }

    fn in_floats(&self, cutoffs: &[f64]) -> [Vec<f64>; 2] {
        let below = |k: usize, power: usize| (self.moments[k][power].at(cutoffs[k]), self.moments[k][power].end());
        self.marginals_and_payoffs(&Rational::to_f64, &below, &|k, power| cutoffs[k].powi(power as i32))
    }

    /// Whether no type gains by the other action. It is judged in floats, from integrals that algebra did not give.
    pub fn holds(&self, cutoffs: &[f64]) -> bool {
        let [marginals, _] = self.in_floats(cutoffs);
        let sizes = Vec::from_iter(self.distributions.iter().map(|own| own.range().0.abs() + own.scale()));
        let size = self.payoffs.iter().flatten().flat_map(Multivariate::terms).map(|(monomial, coefficient)| {
            coefficient.abs().to_f64()
                * monomial.powers().map(|(k, power)| sizes[k].powi(power as i32)).product::<f64>()
        });
        let slack = NEGLIGIBLE * size.fold(0.0, f64::max);
        self.distributions.iter().zip(cutoffs).zip(marginals).all(|((own, &cutoff), marginal)| {
            (marginal <= slack || cutoff >= own.range().1) && (marginal >= -slack || cutoff <= own.range().0)
        })
    }

    fn exactly(&self, control: &Control) -> Result<Option<curved::Sets>> {
        let polynomials = self.distributions.iter().map(|own| own.value_by_position().zip(own.polynomial()));
        let Some(polynomials) = polynomials.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let below = |k: usize, power: usize| {
            let sum = (polynomials[k].0.pow(power) * polynomials[k].1.derivative()).integral(&Rational::ZERO);
            (Multivariate::from_polynomial(&sum, k), sum.at(&Rational::ONE).into())
        };
        let at = |k: usize, power: usize| Multivariate::from_polynomial(&polynomials[k].0.pow(power), k);
        if polynomials.len() > curved::MAX_EXACT_UNKNOWNS {
            return Ok(None);
        }
        let [marginals, payoffs] = self.marginals_and_payoffs(&|number| number.clone().into(), &below, &at);
        curved::exactly(&marginals, &Vec::from_iter((0..payoffs.len()).map(|k| at(k, 1)).chain(payoffs)), control)
    }

    /// With the reason why some may be missing.
    pub fn equilibria(&self, control: &Control) -> Result<(Vec<CutoffEquilibrium>, Option<&'static str>)> {
        let (size, mut scope, mut corners) = (self.decisions.len(), Scope::new(0, control), Corners::default());
        let (sets, doubt) = match self.exactly(control)? {
            Some(found) if !found.is_complete => (found.sets, Some("some of the equations could not be settled")),
            Some(found) => {
                (found.sets, (!self.is_monotone_by_proof).then_some("that higher types lean one way was only tested"))
            }
            None => {
                // A support without end is spread out so that most starts fall where its types are.
                let value = |(own, &t): (&Distribution, &f64)| {
                    own.range().0
                        + (own.range().1 - own.range().0)
                            * if own.high().is_some() { t } else { t * (0.05 + 0.95 * t.powi(4)) }
                };
                let values = |point: &[f64]| Vec::from_iter(self.distributions.iter().zip(point).map(value));
                let points = curved::numerically(
                    size,
                    &|point| std::mem::take(&mut self.in_floats(&values(point))[0]),
                    control,
                )?;
                let outputs =
                    |point: &Vec<f64>| [values(point), std::mem::take(&mut self.in_floats(&values(point))[1])].concat();
                (
                    points.iter().map(|point| vec![outputs(point).into_iter().map(Real::from).collect()]).collect(),
                    Some(curved::NUMERIC),
                )
            }
        };
        for set in sets {
            let set = set.into_iter().map(|point| point.into_iter().map(|x| scope.constant(x)).collect()).collect();
            corners.add(&mut scope, set)?;
        }
        let mut listed = Vec::new();
        for (point, component) in corners.points.iter().zip(corners.pieces) {
            let mut cutoffs = point.iter().map(|number| scope.real(number)).collect::<Result<Vec<_>>>()?;
            let payoffs = cutoffs.split_off(size);
            if !self.holds(&Vec::from_iter(cutoffs.iter().map(Real::to_f64))) {
                return Err(Error::Failed("a set of cutoffs did not pass the check".into()));
            }
            listed.push(CutoffEquilibrium { cutoffs, payoffs, component });
        }
        listed.sort_by(|a, b| {
            a.cutoffs.iter().zip(&b.cutoffs).fold(std::cmp::Ordering::Equal, |order, (x, y)| order.then(x.compare(y)))
        });
        let pieces = Vec::from_iter(listed.iter().map(|found| found.component).unique());
        listed
            .iter_mut()
            .for_each(|found| found.component = pieces.iter().position(|&piece| piece == found.component).unwrap_or(0));
        Ok((listed, doubt))
    }
}
