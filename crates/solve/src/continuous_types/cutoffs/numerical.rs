//! Some equilibria of a layout that algebra does not settle, by Newton's method from many starting points.
//!
//! Where the payoffs are polynomials around such a point, its equations are then solved exactly if they are small.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::cube::Cube;
use super::curves::Curves;
use super::face::Confinement;
use super::layout::Layout;
use super::model::{Role, Span};
use super::outcomes::Outcomes;
use super::values::{Appraiser, Belief};
use crate::continuous::curved;
use selten_game::continuous::variable;
use selten_math::piecewise::Piecewise;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{Interval, System, unless_too_hard};
use selten_math::{Rational, Real, Result};

/// A coordinate is moved inwards by a few times this much to find the pieces that it lies in.
const INWARDS: f64 = 1e-11;
/// Coordinates and values that differ by less are taken to be the same.
const CLOSE: f64 = 1e-7;

/// What the places of a pattern are worth under one belief, and the weight by which that is multiplied.
struct Worths {
    /// Each over the first. For a continuous move, they are the slope of its payoff and zero.
    leads: Vec<Piecewise>,
    weight: Piecewise,
}

/// What pushes one unknown up: the best of some places, less the best of some later ones.
struct Marginal {
    decision: usize,
    unknown: usize,
    /// The mover's type or continuous action, which is put at the unknown.
    along: Option<usize>,
    places: [Range<usize>; 2],
    /// By Bayes' rule, and then under the prior, for where nothing leads to the decision.
    beliefs: Rc<[Worths]>,
}

struct Marginals<'a> {
    layout: &'a Layout<'a>,
    /// By coordinate of the unit cube.
    all: Vec<Marginal>,
    curves: Curves,
}

/// Values of all the variables, and others near them that lie on no border.
pub struct Spot {
    pub values: Vec<f64>,
    pub inside: Vec<f64>,
}

impl Spot {
    /// With one variable at the value of another, and just below it for the choice of pieces.
    pub fn copy(&mut self, from: usize, to: usize, scale: f64) {
        self.values[to] = self.values[from];
        self.inside[to] = self.inside[from] - 0.3 * INWARDS * scale;
    }

    fn formulas<'p>(&self, function: &'p Piecewise) -> impl Iterator<Item = &'p Formula> {
        let pieces = function.pieces.iter().filter(|piece| {
            let mut sides = piece.region.inequalities();
            piece.region.zero.is_empty() && sides.all(|side| side.at_f64(&self.inside) > 0.0)
        });
        pieces.map(|piece| &piece.value)
    }

    pub fn value(&self, function: &Piecewise) -> f64 {
        let formulas = self.formulas(function);
        formulas.map(|own| own.at_f64(&self.values)).sum()
    }

    pub fn formula(&self, function: &Piecewise) -> Formula {
        let formulas = self.formulas(function);
        formulas.fold(Rational::ZERO.into(), |sum, own| sum + own)
    }
}

impl Span {
    /// The value that a share of the unit interval stands for. Without an end, most shares fall where the values are likely.
    pub fn at_share(&self, share: f64) -> f64 {
        let Interval { low, high } = self.bulk;
        match (&self.low, &self.high) {
            _ if high.is_infinite() => low + share / (1.0 - share),
            (Some(_), None) => low + (high - low) * share * (0.05 + 0.95 * share.powi(4)),
            (None, None) => {
                let aside = 2.0 * share - 1.0;
                self.bulk.middle() + (high - low) / 2.0 * aside * (0.15 + 0.85 * aside * aside)
            }
            _ => low + (high - low) * share,
        }
    }

    pub fn scale(&self) -> f64 {
        self.at_share(0.75) - self.at_share(0.25)
    }
}

pub fn search(appraiser: &mut Appraiser, is_pure: bool, outcomes: &mut Outcomes) -> Result<()> {
    let marginals = Marginals::new(appraiser)?;
    let layout = marginals.layout;
    let tops = marginals
        .all
        .iter()
        .map(|own| layout.spans[own.unknown].bulk.high.is_finite());
    let points = match marginals.all.is_empty() {
        true => vec![Vec::new()],
        false => curved::numerically(
            &Vec::from_iter(tops),
            &mut |point| Ok(marginals.at(point)),
            layout.model.control,
        )?,
    };
    for point in points {
        let mut values = marginals.rounded(&point);
        if let Some(Some(exact)) = unless_too_hard(marginals.exactly(&point, &values))? {
            values = exact;
        }
        if !is_pure
            || layout
                .profile_at(&values)
                .simplified()?
                .strategies
                .iter()
                .all(|own| own.is_pure())
        {
            outcomes.admit(layout, values)?;
        }
    }
    Ok(())
}

impl<'a> Marginals<'a> {
    fn new(appraiser: &mut Appraiser<'a>) -> Result<Marginals<'a>> {
        let layout = appraiser.layout;
        let mut all = Vec::new();
        for decision in layout.movers() {
            let model = layout.model;
            let pattern = &layout.patterns[decision];
            let has_signals = !model.information[decision].signals.is_empty();
            let mut beliefs = Vec::new();
            let mut along = None;
            for belief in [Belief::Bayes]
                .into_iter()
                .chain(has_signals.then_some(Belief::Prior))
            {
                let values = appraiser.values(decision, belief)?;
                let leads = match model.roles[decision] {
                    Role::Number(_) => vec![
                        values.by_action[0].derivative(variable(decision)),
                        Piecewise::default(),
                    ],
                    _ => pattern
                        .iter()
                        .map(|&own| values.lead(own, pattern[0]))
                        .collect(),
                };
                let weight = appraiser.weight(&values, decision)?;
                beliefs.push(Worths { leads, weight });
                along = values.along;
            }

            // A run may be empty, so all the actions below a cutoff are compared with all those above it (Athey, 2001).
            let beliefs: Rc<[Worths]> = beliefs.into();
            let runs = beliefs[0].leads.len();
            let is_ordered = model.talks[decision].is_none() && pattern.iter().all_unique();
            for (place, unknown) in layout.unknowns(decision).take(runs - 1).enumerate() {
                let first = if is_ordered && along.is_some() {
                    0
                } else {
                    place
                };
                let end = if is_ordered { runs } else { place + 2 };
                all.push(Marginal {
                    decision,
                    unknown,
                    along,
                    places: [first..place + 1, place + 1..end],
                    beliefs: beliefs.clone(),
                });
            }
        }
        Ok(Marginals {
            layout,
            all,
            curves: appraiser.curves.clone(),
        })
    }

    /// By variable. Each coordinate is a share of what its decision's earlier ones have left.
    fn floats(&self, point: &[f64]) -> Vec<f64> {
        let layout = self.layout;
        let mut floats = vec![0.0; layout.variable(layout.spans.len())];
        for decision in layout.movers() {
            let shares = self
                .all
                .iter()
                .zip(point)
                .filter(|own| own.0.decision == decision);
            let mut shares = shares.map(|own| *own.1);
            let mut left = 1.0;
            for unknown in layout.unknowns(decision) {
                let taken = left * shares.next().unwrap_or(1.0);
                left -= taken;
                floats[layout.variable(unknown)] = match layout.model.roles[decision] {
                    Role::Odds => taken,
                    _ => layout.spans[unknown].at_share(1.0 - left),
                };
            }
        }
        floats
    }

    fn spot(&self, point: &[f64]) -> Spot {
        let inwards = point.iter().enumerate().map(|(place, share)| {
            let step = INWARDS * (2.0 + place as f64).sqrt();
            share * (1.0 - 2.3 * step) + step
        });
        let mut values = self.floats(point);
        self.curves.extend(&mut values);
        Spot {
            values,
            inside: self.floats(&Vec::from_iter(inwards)),
        }
    }

    /// The two functions that a marginal compares, and their difference over their weight. The spot is moved to its unknown.
    fn compared<'m>(
        &self,
        marginal: &'m Marginal,
        spot: &mut Spot,
    ) -> Option<([&'m Piecewise; 2], f64)> {
        if let Some(along) = marginal.along {
            let scale = self.layout.spans[marginal.unknown].scale();
            spot.copy(self.layout.variable(marginal.unknown), along, scale);
        }
        let mut weighed = marginal
            .beliefs
            .iter()
            .map(|own| (own, spot.value(&own.weight)));
        let (worths, weight) = weighed.find(|own| own.1 > 0.0)?;
        let best = |places: &Range<usize>| {
            let valued = worths.leads[places.clone()]
                .iter()
                .map(|own| (own, spot.value(own)));
            valued.max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let below = best(&marginal.places[0])?;
        let above = best(&marginal.places[1])?;
        Some(([below.0, above.0], (below.1 - above.1) / weight)).filter(|own| own.1.is_finite())
    }

    fn at(&self, point: &[f64]) -> Vec<f64> {
        let mut spot = self.spot(point);
        let mut gains = Vec::new();
        for marginal in &self.all {
            // Where the density is zero, the gain is that a little way inside.
            let found = self.compared(marginal, &mut spot).or_else(|| {
                let inwards = Vec::from_iter(point.iter().map(|own| own.clamp(1e-4, 1.0 - 1e-4)));
                self.compared(marginal, &mut self.spot(&inwards))
            });
            gains.push(found.map_or(0.0, |own| own.1));
        }
        gains
    }

    /// By unknown. One that is at an end is exact, and those that are nearly the same are the same.
    fn rounded(&self, point: &[f64]) -> Vec<Real> {
        let layout = self.layout;
        let floats = self.floats(point).split_off(layout.variable(0));
        let mut values: Vec<Real> = Vec::new();
        for (unknown, span) in layout.spans.iter().enumerate() {
            let is_near =
                |own: &Real| (own.to_f64() - floats[unknown]).abs() <= 1e-12 * span.scale();
            let ends = [span.end(false), span.end(true)];
            let known = ends.iter().chain(&values).find(|own| is_near(own)).cloned();
            values.push(known.unwrap_or(floats[unknown].into()));
        }
        for &suspect in layout.suspects.iter().flatten() {
            values[suspect] = layout.spans[suspect].end(false);
        }
        values
    }

    /// The solution of the equations that hold at a point, if they are polynomials and it is proved to be near.
    fn exactly(&self, point: &[f64], values: &[Real]) -> Result<Option<Vec<Real>>> {
        let layout = self.layout;
        let cube = Cube::new(layout)?;
        let mut face = Confinement::new(layout, &vec![None; layout.patterns.len()], &[]);
        for (unknown, value) in values.iter().enumerate() {
            let first = values.iter().position(|own| own.compare(value).is_eq());
            face.values[unknown] = Some(match value.as_rational() {
                Some(end) => end.clone().into(),
                None => layout.unknown(first.unwrap_or(unknown)),
            });
        }

        let mut equations = Vec::new();
        let mut spot = self.spot(point);
        for marginal in self
            .all
            .iter()
            .filter(|own| !values[own.unknown].is_exact())
        {
            let Some(([below, above], _)) = self.compared(marginal, &mut spot) else {
                return Ok(None);
            };
            let gain = spot.formula(below) - spot.formula(above);
            if !gain.is_rational() || !self.curves.is_empty() {
                return Ok(None);
            }
            let mut gain = gain.numerator().clone();
            if let Some(along) = marginal.along {
                gain = gain.substitute(along, &layout.unknown(marginal.unknown));
            }
            equations.push(gain);
        }
        for decision in layout
            .movers()
            .filter(|&own| matches!(layout.model.roles[own], Role::Odds))
        {
            let odds = layout
                .unknowns(decision)
                .map(|unknown| layout.unknown(unknown));
            equations.push(odds.sum::<Multivariate>() - Multivariate::one());
        }

        // Of each equation, the factor that is nearest to zero is kept.
        let mut system = System::default();
        for equation in equations
            .iter()
            .map(|own| face.applied(own))
            .filter(|own| !own.is_zero())
        {
            let size =
                |own: &Multivariate| (own.at_f64(&spot.values) / own.leading().to_f64()).abs();
            let factors = equation.factorization().powers.into_iter().map(|own| own.0);
            system
                .zero
                .extend(factors.min_by(|a, b| size(a).total_cmp(&size(b))));
        }
        system.zero = system.zero.into_iter().unique().collect();
        for found in cube
            .system(&face, &system)?
            .solve(layout.model.control)?
            .points
        {
            let Some(found) = cube.values(&found)? else {
                continue;
            };
            let mut pairs = found.iter().zip(values).zip(&layout.spans);
            if pairs.all(|((a, b), span)| (a.to_f64() - b.to_f64()).abs() <= CLOSE * span.scale()) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
