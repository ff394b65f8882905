//! Signals that are drawn around something that nobody sees, such as the oil in a field, and are independent given that
//! (Wilson, 1977; Milgrom and Weber, "A theory of auctions and competitive bidding", 1982).
//!
//! All that a bidder can expect is a mean over that draw. `weights` takes those means in floats, and `exact` in algebra.

mod conditional;
mod exact;
mod range;
mod weights;

pub use exact::ExactWeights;
pub use weights::Weights;

use super::Distribution;
use super::common_value::require_symmetry;
use crate::continuous::Law;
use selten_math::numeric::{Curve, ln_beta};
use selten_math::polynomial::Formula;
use selten_math::systems::{Interval, is_ever_positive};
use selten_math::{Control, Error, Rational, Result};

/// The most outcomes of a finite draw.
pub const MAX_STATES: usize = 200;
/// The most bidders, and the most units if the value depends on the others' signals.
const MAX_BIDDERS: usize = 200;
const MAX_UNITS: usize = 20;

/// The variables of a value once the rivals are ranked: the bidder's signal, the pivotal rival's, the mean signal of a rival
/// above that and below it, and the draw.
const OWN: usize = 0;
const PIVOTAL: usize = 1;
const ABOVE: usize = 2;
const BELOW: usize = 3;
const DRAW: usize = 4;

/// One outcome of a finite draw, or all those of a continuous one.
#[derive(Clone, Debug)]
pub struct State {
    /// It is 1 for a continuous draw.
    pub chance: Rational,
    /// Of each bidder's signal.
    pub signals: Law,
    /// The good's worth to a bidder. Its variables are their own signal, the others', and then a continuous draw.
    pub value: Formula,
}

/// The variable of a continuous draw is the number of bidders.
#[derive(Clone, Debug)]
pub struct Prior {
    /// Nothing for a finite draw.
    pub distribution: Option<Distribution>,
    pub states: Vec<State>,
    /// False if a chance was rounded.
    pub is_exact: bool,
}

/// A state, in the variables of ranked rivals.
#[derive(Clone, Debug)]
struct Ranked {
    chance: f64,
    signals: Law,
    /// The value on tying for the good.
    on_tie: Formula,
    /// The value on winning, by the number of rivals who are ahead. There is one if the others' signals do not matter.
    on_lead: Vec<Formula>,
    reads_others: bool,
    /// If they matter and their law is fixed: the mean of a signal below each other.
    mean_below: Option<Curve>,
}

#[derive(Debug)]
pub struct CommonDraw {
    pub prior: Prior,
    /// Its support is that of the signals. Where they have no bound, it ends far out in their tail.
    pub range: Distribution,
    /// The ends of the same without the tails that have no bound, of about one signal in 10,000.
    pub likely: [Rational; 2],
    /// Whether signals have an upper bound.
    pub has_top: bool,
    /// The size of differences in what the good is worth.
    pub spread: f64,
    bidders: usize,
    units: usize,
    /// Of the numbers of losers and of units. It normalises the density of the pivotal signal.
    ln_beta: f64,
    states: Vec<Ranked>,
}

impl Ranked {
    fn new(state: &State, bidders: usize, units: usize, control: &Control) -> Result<Ranked> {
        // Given the draw, the others' signals are independent, so each may be replaced by its mean.
        let value = &state.value;
        let reads_others = value.variables().iter().any(|k| (1..bidders).contains(k));
        require_symmetry(value, bidders - 1)?;
        if value.derivative(1).depends_on(1) {
            return Err(Error::Invalid(
                "with a common draw, the value must be linear in each of the others' signals, as their sum or their mean is".into(),
            ));
        }
        if reads_others && units > MAX_UNITS {
            return Err(Error::Limit(format!(
                "with a common draw, a value that depends on the others' signals allows at most {MAX_UNITS} units"
            )));
        }
        let ranked = |above: usize, pivotal: Option<usize>| {
            value.compose(&|k| {
                Some(Formula::variable(match k {
                    0 => OWN,
                    _ if k == bidders => DRAW,
                    _ if k <= above => ABOVE,
                    _ if Some(k) == pivotal => PIVOTAL,
                    _ => BELOW,
                }))
            })
        };

        let counts = 0..if reads_others { units } else { 1 };
        let mut mean_below = None;
        if let Some(distribution) = state.signals.as_fixed().filter(|_| reads_others) {
            mean_below = Some(conditional::mean_below(distribution, control)?);
        }
        Ok(Ranked {
            chance: state.chance.to_f64(),
            signals: state.signals.compose(&|_| Some(Formula::variable(DRAW)))?,
            on_tie: ranked(units - 1, Some(units))?,
            on_lead: counts
                .map(|above| ranked(above, None))
                .collect::<Result<_>>()?,
            reads_others,
            mean_below,
        })
    }
}

impl CommonDraw {
    pub(super) fn new(
        prior: Prior,
        bidders: usize,
        units: usize,
        control: &Control,
    ) -> Result<CommonDraw> {
        if units >= bidders {
            return Err(Error::Invalid(
                "with a common draw there must be more bidders than units".into(),
            ));
        }
        if bidders > MAX_BIDDERS {
            return Err(Error::Limit(format!(
                "with a common draw there may be at most {MAX_BIDDERS} bidders"
            )));
        }
        let mut states = Vec::new();
        for state in &prior.states {
            states.push(Ranked::new(state, bidders, units, control)?);
        }
        let extent = range::Extent::new(&prior, &states, control)?;
        let mut draw = CommonDraw {
            range: extent.range,
            likely: extent.likely,
            has_top: extent.has_top,
            spread: 0.0,
            ln_beta: ln_beta((bidders - units) as f64, units as f64),
            prior,
            bidders,
            units,
            states,
        };
        let [low, high] = draw
            .likely
            .each_ref()
            .map(|end| draw.diagonal(end.to_f64(), control));
        let [least, most] = [low?.margin(), high?.margin()];
        draw.spread = ((most - least).abs() + 1e-3 * most.abs()).max(1e-120);
        Ok(draw)
    }

    /// Whether the good is worth a bidder's own signal.
    pub fn is_private(&self) -> bool {
        let mut states = self.prior.states.iter();
        states.all(|state| state.value == Formula::variable(0))
    }

    /// Whether a formula in the variables of a value is shown never to be negative.
    pub fn is_never_negative(&self, formula: &Formula, control: &Control) -> Result<bool> {
        let range = |k: usize| match &self.prior.distribution {
            Some(distribution) if k == self.bidders => distribution,
            _ => &self.range,
        };
        if let Some(polynomial) = formula.as_multivariate() {
            let ends = |k: usize| (range(k).low().clone(), range(k).high().cloned());
            return Ok(is_ever_positive(&-polynomial, &ends, control)? == Some(false));
        }
        let bounds = formula.enclosure(&|k| {
            let (low, high) = range(k).range();
            Interval { low, high }
        });
        Ok(bounds.low >= 0.0)
    }

    /// Whether it is shown that everyone wants the good, and nobody more than those with the highest signals.
    pub fn is_best_with_highest(&self, control: &Control) -> Result<bool> {
        for State { value, .. } in &self.prior.states {
            let is_shared = value.renamed(&|k| if k < 2 { 1 - k } else { k }) == *value;
            let premium = value.derivative(0) - value.derivative(1);
            if !self.is_never_negative(value, control)?
                || !(is_shared || self.is_never_negative(&premium, control)?)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
