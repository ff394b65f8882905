//! Equilibria in cutoffs, where each player has a continuous type and two actions (Fudenberg and Tirole, Game Theory, 6.2).
//!
//! If one action gains on the other as the type rises, whatever the others do, a best response takes one below some
//! type and the other above it. The type at the cutoff is indifferent, unless it is at an end of its support.

use std::ops::{Add, Mul, Sub};

use itertools::Itertools;

use super::curved;
use super::quadratic::Corners;
use super::scope::Scope;
use selten_game::Label;
use selten_game::auction::Distribution;
use selten_game::continuous::{Continuous, Range, Seen, variable};
use selten_math::numeric::{Accuracy, Curve};
use selten_math::polynomial::{Monomial, Multivariate, Polynomial};
use selten_math::systems::is_ever_positive;
use selten_math::{Control, Error, Rational, Real, Result};

/// The most by which the type at a cutoff may prefer one action, as a share of what is at stake between them.
const NEGLIGIBLE: f64 = 1e-9;

pub struct Cutoffs {
    pub distributions: Vec<Distribution>,
    /// By player: their decision, and which of its actions low types take.
    pub decisions: Vec<(usize, usize)>,
    /// By profile, in which bit k is set if player k takes the action of high types; by player. Variable k is k's type.
    payoffs: Vec<Vec<Multivariate>>,
    /// By player, by exponent: the integral of that power of the type up to each value.
    moments: Vec<Vec<Curve>>,
    /// In the same form: what a player gains by the low action, at the profiles in which they take it, and 0 at the rest.
    advantages: Vec<Vec<Multivariate>>,
    /// Against some actions a player's type does not matter, so that a best response need not be a cutoff.
    pub has_level_gain: bool,
}

#[derive(Clone, Debug)]
pub struct CutoffEquilibrium {
    pub cutoffs: Vec<Real>,
    pub payoffs: Vec<Real>,
    pub component: usize,
}

/// The corners of the set of equilibria.
pub struct CutoffEquilibria {
    pub listed: Vec<CutoffEquilibrium>,
    /// Why some may be missing.
    pub doubt: Option<&'static str>,
    /// There is a continuum that the components do not show.
    pub has_continuum: bool,
}

/// What sums and products of moments need.
trait Number: Clone + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {}
impl Number for f64 {}
impl Number for Rational {}
impl Number for Multivariate {}

/// The integral of a power of a type against its cdf, up to each position.
fn moment((value, cdf): &(Polynomial, &Polynomial), power: usize) -> Polynomial {
    (value.pow(power) * cdf.derivative()).integral(&Rational::ZERO)
}

impl Cutoffs {
    pub fn new(game: &Continuous, control: &Control) -> Result<Cutoffs> {
        let mut distributions = Vec::new();
        let mut decisions = Vec::new();
        let mut types = Vec::new();
        for (player, name) in game.players.iter().enumerate() {
            let drawn = game
                .decisions
                .iter()
                .enumerate()
                .find_map(|(k, own)| match &own.range {
                    Range::Type(distribution) if own.player == player => Some((k, distribution)),
                    _ => None,
                });
            let fits = |decision: &usize| {
                let own = &game.decisions[*decision];
                own.actions().is_some_and(|actions| actions.len() == 2)
                    && drawn.is_some_and(|drawn| own.seen == [Seen::Number(drawn.0)])
            };
            let Some((drawn, decision)) =
                drawn.zip(game.decisions_of(player).exactly_one().ok().filter(fits))
            else {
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
                    (profile >> game.decisions[decision].player & 1)
                        ^ decisions[game.decisions[decision].player].1
                };
                let rename = |k: usize| types.iter().position(|&own| own == k).unwrap_or(k);
                let payoffs = game
                    .expected(0, &action)
                    .into_iter()
                    .map(|payoff| Some(payoff.as_multivariate()?.renamed(&rename)));
                payoffs.collect::<Option<_>>().ok_or_else(|| {
                    Error::Invalid("the payoffs are not polynomials in the types".into())
                })
            };
            (0..1 << decisions.len()).map(of_profile).collect()
        };
        let mut cutoffs = Cutoffs {
            distributions,
            payoffs: table(&decisions)?,
            decisions,
            moments: Vec::new(),
            advantages: Vec::new(),
            has_level_gain: false,
        };
        cutoffs.find_advantages();
        for (player, name) in game.players.iter().enumerate() {
            cutoffs.decisions[player].1 = cutoffs.low_action(player, name, control)?;
        }
        cutoffs.payoffs = table(&cutoffs.decisions)?;
        cutoffs.find_advantages();
        for (player, distribution) in cutoffs.distributions.iter().enumerate() {
            let degree = cutoffs
                .payoffs
                .iter()
                .flatten()
                .map(|payoff| payoff.degree_in(player))
                .max()
                .unwrap_or(0);
            let (low, high) = distribution.range();
            let moment = |k: i32| {
                let accuracy = Accuracy {
                    tolerance: 1e-13 * (low.abs() + distribution.scale()).powi(k),
                    control,
                };
                Curve::integral(
                    &|x| Ok(x.powi(k)),
                    &|x| distribution.cdf(x),
                    &[low, high],
                    accuracy,
                )
            };
            cutoffs
                .moments
                .push((0..=degree as i32).map(moment).collect::<Result<_>>()?);
        }
        Ok(cutoffs)
    }

    fn find_advantages(&mut self) {
        let advantage = |profile: usize, player: usize| {
            &self.payoffs[profile][player] - &self.payoffs[profile | 1 << player][player]
        };
        let of_profile = |profile| {
            (0..self.decisions.len())
                .map(|player| advantage(profile, player))
                .collect()
        };
        self.advantages = (0..self.payoffs.len()).map(of_profile).collect();
    }

    /// The action that loses ground as the type rises, whatever the others' actions and types.
    fn low_action(&mut self, player: usize, name: &Label, control: &Control) -> Result<usize> {
        let profiles = (0..self.payoffs.len()).filter(|profile| profile >> player & 1 == 0);
        let slopes = profiles
            .map(|profile| self.advantages[profile][player].derivative(player))
            .unique()
            .collect_vec();
        self.has_level_gain |= slopes.iter().any(Multivariate::is_zero);
        let range = |k: usize| {
            (
                self.distributions[k].low().clone(),
                self.distributions[k].high().cloned(),
            )
        };
        let mut how = "does not always favour";
        for (action, sign) in [Rational::ONE, -Rational::ONE].iter().enumerate() {
            let gains = slopes
                .iter()
                .map(|slope| is_ever_positive(&slope.scaled(sign), &range, control));
            let gains = gains.collect::<Result<Vec<_>>>()?;
            if gains.contains(&Some(true)) || slopes.iter().all(Multivariate::is_zero) {
                continue;
            } else if !gains.contains(&None) {
                return Ok(action);
            }
            how = "could not be proved always to favour";
        }
        Err(Error::Invalid(format!(
            "{name}'s type {how} the same action, so a best response need not be a cutoff"
        )))
    }

    /// A player's mean of a table. `factor` gives, for a player, a side of the cutoff and an exponent, the mean on that side.
    fn mean<T: Number>(
        &self,
        table: &[Vec<Multivariate>],
        player: usize,
        number: &dyn Fn(&Rational) -> T,
        factor: &dyn Fn(usize, bool, usize) -> T,
    ) -> T {
        let terms = table
            .iter()
            .enumerate()
            .flat_map(|(profile, own)| own[player].terms().iter().map(move |term| (profile, term)));
        terms.fold(
            number(&Rational::ZERO),
            |sum, (profile, (monomial, coefficient))| {
                let factors = (0..self.decisions.len())
                    .map(|k| factor(k, profile >> k & 1 == 1, monomial.exponent(k)));
                sum + factors.fold(number(coefficient), T::mul)
            },
        )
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
            players
                .clone()
                .map(|k| Vec::from_iter((0..self.moments[k].len()).map(|power| below(k, power)))),
        );
        let side = |k: usize, is_high: bool, power: usize| {
            let (lower, all) = parts[k][power].clone();
            if is_high { all - lower } else { lower }
        };
        let marginal = |player: usize| {
            let factor = |k: usize, is_high: bool, power: usize| match k == player {
                true => at(k, power),
                false => side(k, is_high, power),
            };
            self.mean(&self.advantages, player, number, &factor)
        };
        [
            players.clone().map(marginal).collect(),
            players
                .map(|player| self.mean(&self.payoffs, player, number, &side))
                .collect(),
        ]
    }

    fn in_floats(&self, cutoffs: &[f64]) -> [Vec<f64>; 2] {
        let below = |k: usize, power: usize| {
            (
                self.moments[k][power].at(cutoffs[k]),
                self.moments[k][power].end(),
            )
        };
        self.marginals_and_payoffs(&Rational::to_f64, &below, &|k, power| {
            cutoffs[k].powi(power as i32)
        })
    }

    /// Whether no type gains by the other action: exactly, if the cutoffs are rational and the cdfs polynomials.
    pub fn holds(&self, cutoffs: &[Real]) -> bool {
        let (Some(polynomials), true) = (
            self.polynomials(),
            cutoffs.iter().all(|own| own.as_rational().is_some()),
        ) else {
            return self.holds_in_floats(cutoffs);
        };
        let position = |((value, _), cutoff): (&(Polynomial, _), &Rational)| {
            ((cutoff - value.coefficient(0)) / value.leading()).clamp(Rational::ZERO, Rational::ONE)
        };
        let positions = Vec::from_iter(
            polynomials
                .iter()
                .zip(cutoffs.iter().flat_map(Real::as_rational))
                .map(position),
        );
        let below = |k: usize, power: usize| {
            let sum = moment(&polynomials[k], power);
            (sum.at(&positions[k]), sum.at(&Rational::ONE))
        };
        let at = |k: usize, power: usize| polynomials[k].0.pow(power).at(&positions[k]);
        let [marginals, _] = self.marginals_and_payoffs(&Rational::clone, &below, &at);
        positions.iter().zip(marginals).all(|(position, marginal)| {
            (!marginal.is_positive() || position.is_one())
                && (!marginal.is_negative() || position.is_zero())
        })
    }

    /// The same, from integrals that algebra did not give.
    fn holds_in_floats(&self, cutoffs: &[Real]) -> bool {
        let ranges = Vec::from_iter(self.distributions.iter().map(Distribution::range));
        let within = |((own, &(low, high)), cutoff): ((&Distribution, &(f64, f64)), &Real)| {
            cutoff
                .to_f64()
                .clamp(low, if own.high().is_some() { high } else { f64::MAX })
        };
        let cutoffs = Vec::from_iter(
            self.distributions
                .iter()
                .zip(&ranges)
                .zip(cutoffs)
                .map(within),
        );
        let [marginals, _] = self.in_floats(&cutoffs);
        let sizes = Vec::from_iter(
            self.distributions
                .iter()
                .map(|own| own.range().0.abs() + own.scale()),
        );
        let size = |(monomial, coefficient): &(Monomial, Rational)| {
            coefficient.abs().to_f64()
                * monomial
                    .powers()
                    .map(|(k, power)| sizes[k].powi(power as i32))
                    .product::<f64>()
        };
        marginals.iter().enumerate().all(|(player, &marginal)| {
            let terms = self.advantages.iter().flat_map(|own| own[player].terms());
            let slack = NEGLIGIBLE * terms.map(size).fold(0.0, f64::max);
            let (low, high) = ranges[player];
            (marginal <= slack || cutoffs[player] >= high)
                && (marginal >= -slack || cutoffs[player] <= low)
        })
    }

    /// By player: the type and its cdf, in the position along the support.
    fn polynomials(&self) -> Option<Vec<(Polynomial, &Polynomial)>> {
        self.distributions
            .iter()
            .map(|own| own.value_by_position().zip(own.polynomial()))
            .collect()
    }

    fn exactly(&self, control: &Control) -> Result<Option<curved::Sets>> {
        let Some(polynomials) = self
            .polynomials()
            .filter(|all| all.len() <= curved::MAX_EXACT_UNKNOWNS)
        else {
            return Ok(None);
        };
        let below = |k: usize, power: usize| {
            let sum = moment(&polynomials[k], power);
            (
                Multivariate::from_polynomial(&sum, k),
                sum.at(&Rational::ONE).into(),
            )
        };
        let at =
            |k: usize, power: usize| Multivariate::from_polynomial(&polynomials[k].0.pow(power), k);
        let [marginals, payoffs] =
            self.marginals_and_payoffs(&|number| number.clone().into(), &below, &at);
        curved::exactly(
            &marginals,
            &Vec::from_iter((0..payoffs.len()).map(|k| at(k, 1)).chain(payoffs)),
            control,
        )
    }

    pub fn equilibria(&self, control: &Control) -> Result<CutoffEquilibria> {
        let size = self.decisions.len();
        let mut scope = Scope::new(0, control);
        let mut corners = Corners::default();
        let exact = self.exactly(control)?;
        let has_continuum = exact.as_ref().is_some_and(|found| found.is_curved);
        let (sets, doubt) = match exact {
            Some(found) => (found.sets, found.doubt),
            None => {
                // A support without end is spread out so that most starts fall where its types are.
                let value = |(own, &t): (&Distribution, &f64)| {
                    own.range().0
                        + (own.range().1 - own.range().0)
                            * if own.high().is_some() {
                                t
                            } else {
                                t * (0.05 + 0.95 * t.powi(4))
                            }
                };
                let values =
                    |point: &[f64]| Vec::from_iter(self.distributions.iter().zip(point).map(value));
                let points = curved::numerically(
                    size,
                    &|point| std::mem::take(&mut self.in_floats(&values(point))[0]),
                    control,
                )?;
                let outputs = |point: &Vec<f64>| {
                    [
                        values(point),
                        std::mem::take(&mut self.in_floats(&values(point))[1]),
                    ]
                    .concat()
                };
                (
                    points
                        .iter()
                        .map(|point| vec![outputs(point).into_iter().map(Real::from).collect()])
                        .collect(),
                    Some(curved::NUMERIC),
                )
            }
        };
        for set in sets {
            let set = set
                .into_iter()
                .map(|point| point.into_iter().map(|x| scope.constant(x)).collect())
                .collect();
            corners.add(&mut scope, set)?;
        }
        let mut listed = Vec::new();
        for (point, component) in corners.points.iter().zip(corners.pieces) {
            let mut cutoffs = point
                .iter()
                .map(|number| scope.real(number))
                .collect::<Result<Vec<_>>>()?;
            let payoffs = cutoffs.split_off(size);
            if !self.holds_in_floats(&cutoffs) {
                return Err(Error::Failed(
                    "a set of cutoffs did not pass the check".into(),
                ));
            }
            listed.push(CutoffEquilibrium {
                cutoffs,
                payoffs,
                component,
            });
        }
        listed.sort_by(|a, b| {
            a.cutoffs
                .iter()
                .zip(&b.cutoffs)
                .fold(std::cmp::Ordering::Equal, |order, (x, y)| {
                    order.then(x.compare(y))
                })
        });
        let pieces = Vec::from_iter(listed.iter().map(|found| found.component).unique());
        listed.iter_mut().for_each(|found| {
            found.component = pieces
                .iter()
                .position(|&piece| piece == found.component)
                .unwrap_or(0)
        });
        Ok(CutoffEquilibria {
            listed,
            doubt,
            has_continuum,
        })
    }
}
