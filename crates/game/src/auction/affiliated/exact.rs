//! The weights on the diagonal in algebra: for a finite draw whose signals have polynomial cdfs, and for uniform signals
//! whose ends are linear in a draw with a polynomial density.

use super::{ABOVE, BELOW, CommonDraw, DRAW, OWN, PIVOTAL, Ranked};
use crate::auction::{Distribution, MAX_EQUATION_DEGREE, exact_win_chance, too_high};
use crate::continuous::Law;
use selten_math::algebraic::Stretch;
use selten_math::elementary::Point;
use selten_math::piecewise::{Piecewise, Regions};
use selten_math::polynomial::{Formula, Multivariate, Polynomial};
use selten_math::systems::System;
use selten_math::{Control, Error, Rational, Real, Result};

/// Those of [`Weights`](super::Weights) on a stretch of signals, in the variable 0.
#[derive(Clone, Debug)]
pub struct ExactWeights {
    pub low: Rational,
    pub high: Rational,
    pub own: Formula,
    pub lead: Formula,
    pub tie: Formula,
    pub tie_worth: Formula,
    pub price: Formula,
}

impl ExactWeights {
    pub fn middle(&self) -> Rational {
        (&self.low + &self.high) / Rational::from(2)
    }
}

/// The signals in one state.
struct Signals {
    ends: [Formula; 2],
    cdf: Formula,
}

fn beyond_algebra() -> Error {
    Error::Limit(
        "algebra takes a common draw only with polynomial densities, and if it is continuous with uniform signals whose ends are linear in it".into(),
    )
}

impl Signals {
    fn new(law: &Law) -> Option<Signals> {
        let [Some(low), Some(high)] = law.ends() else {
            return None;
        };
        let is_linear = |end: &Formula| end.as_multivariate().is_some_and(|own| own.degree() <= 1);
        let cdf = match law {
            Law::Uniform { .. } if is_linear(&low) && is_linear(&high) => (Formula::variable(OWN)
                - &low)
                .checked_div(&(&high - &low))
                .ok()?,
            Law::Fixed(distribution) => match &distribution.segments()?[..] {
                [only] => Formula::from_quotient(&only.cdf.clone().into(), OWN),
                _ => return None,
            },
            _ => return None,
        };
        Some(Signals {
            ends: [low, high],
            cdf,
        })
    }

    /// The mean of a signal between one end and the variable.
    fn mean_from(&self, side: usize) -> Result<Formula> {
        let moment = Formula::variable(OWN) * self.cdf.derivative(OWN);
        let total = moment
            .antiderivative(OWN, &|_| Ok(None))?
            .ok_or_else(beyond_algebra)?;
        let mass = &self.cdf - Formula::from(Rational::from(side));
        (&total - total.substitute(OWN, &self.ends[side])?).checked_div(&mass)
    }
}

impl CommonDraw {
    /// In order. A `Limit` error says why there are none.
    pub fn exact_weights(&self, control: &Control) -> Result<Vec<ExactWeights>> {
        let mut sums = [(); 5].map(|_| Piecewise::default());
        let mut cuts = Vec::new();
        for (state, written) in self.states.iter().zip(&self.prior.states) {
            let signals = Signals::new(&state.signals).filter(|_| self.prior.is_exact);
            let signals = signals.ok_or_else(beyond_algebra)?;
            let terms = self.exact_terms(state, &signals)?;

            // A term counts where the draw lies in its stretch, and the signal in its support.
            for (ends, density) in
                draw_stretches(self.prior.distribution.as_ref(), &written.chance)?
            {
                let mut region = System::default();
                region.positive.extend(between(OWN, &signals.ends));
                region
                    .positive
                    .extend(between(DRAW, &ends.clone().map(Formula::from)));
                for end in ends {
                    let point = vec![end; DRAW + 1];
                    cuts.extend(
                        signals
                            .ends
                            .iter()
                            .filter_map(|own| own.at(&point))
                            .map(Real::from),
                    );
                }
                for (sum, term) in sums.iter_mut().zip(&terms) {
                    sum.push(region.clone(), term.checked_mul(&density)?);
                }
            }
        }
        let regions = Regions::new(control);
        for sum in &mut sums {
            *sum = regions.integral(std::mem::take(sum), &[DRAW])?;
        }

        cuts.sort_by(Real::compare);
        cuts.dedup_by(|a, b| a.compare(b).is_eq());
        let mut found = Vec::new();
        for stretch in self.range.support().cut_at(&cuts) {
            let Stretch {
                low: Real::Rational(low),
                high: Some(Real::Rational(high)),
            } = stretch
            else {
                return Err(beyond_algebra());
            };
            let middle = Real::from((&low + &high) / Rational::from(2));
            let values = &|_| middle.clone();
            let [own, lead, tie, tie_worth, price] = sums
                .each_ref()
                .map(|sum| sum.formula_at(&Point { values, control }));
            found.push(ExactWeights {
                low,
                high,
                own: own?,
                lead: lead?,
                tie: tie?,
                tie_worth: tie_worth?,
                price: price?,
            });
        }
        Ok(found)
    }

    /// At one draw, in the order of the fields.
    fn exact_terms(&self, state: &Ranked, signals: &Signals) -> Result<[Formula; 5]> {
        let rivals = self.bidders - 1;
        if rivals * signals.cdf.numerator().degree_in(OWN) > MAX_EQUATION_DEGREE {
            return Err(too_high("the chance to win", MAX_EQUATION_DEGREE));
        }
        if state.on_tie.as_multivariate().is_none() {
            return Err(Error::Limit(
                "the value is not a polynomial with rational coefficients".into(),
            ));
        }
        let by_cdf = exact_win_chance(self.units, &[(rivals, Polynomial::variable())]);
        let lead = Formula::from_quotient(&by_cdf.into(), OWN).substitute(OWN, &signals.cdf)?;
        let tie = lead.derivative(OWN);
        let density = signals.cdf.derivative(OWN);
        let [below, above] = [signals.mean_from(0)?, signals.mean_from(1)?];
        let value = state.on_tie.compose(&|k| match k {
            PIVOTAL => Some(Formula::variable(OWN)),
            ABOVE => Some(above.clone()),
            BELOW => Some(below.clone()),
            _ => None,
        })?;
        Ok([
            density.clone(),
            &density * lead,
            &density * &tie,
            value.checked_mul(&(density * &tie))?,
            (Formula::from(Rational::ONE) - &signals.cdf) * tie,
        ])
    }
}

/// What is positive where a variable lies between two linear formulas.
fn between(variable: usize, [low, high]: &[Formula; 2]) -> [Multivariate; 2] {
    let own = Formula::variable(variable);
    [&own - low, high - own].map(|margin| margin.numerator().clone())
}

/// The stretches of a continuous draw, each with its density. A state of a finite one is as a stretch of length 1.
fn draw_stretches(
    draws: Option<&Distribution>,
    chance: &Rational,
) -> Result<Vec<([Rational; 2], Formula)>> {
    let Some(draws) = draws else {
        return Ok(vec![(
            [Rational::ZERO, Rational::ONE],
            chance.clone().into(),
        )]);
    };
    let mut stretches = Vec::new();
    for segment in draws.segments().ok_or_else(beyond_algebra)? {
        if segment.cdf.degree() > MAX_EQUATION_DEGREE {
            return Err(too_high("the cdf of the common draw", MAX_EQUATION_DEGREE));
        }
        let density = Formula::from_quotient(&segment.cdf.derivative().into(), DRAW);
        stretches.push(([segment.low, segment.high], density));
    }
    Ok(stretches)
}
