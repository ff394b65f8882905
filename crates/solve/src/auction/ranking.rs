//! Chances, payments and revenue in algebra, where the highest scores win and it is best to bid one's value.
//!
//! A score is a linear function of the value: the value itself at the second price, and the virtual value in an optimal
//! auction. A value v that wins with the chance Q(v) pays v Q(v), less the integral of Q from the reserve up (Myerson, 1981).

use super::exact::{ClosedForms, Exact, Totals, inexact};
use selten_game::auction::{Auction, ClosedForm, Segment, exact_win_chance, too_high};
use selten_math::algebraic::Stretch;
use selten_math::elementary::Point;
use selten_math::polynomial::{Formula, Polynomial};
use selten_math::{Control, Rational, Real, Result};
use selten_verify::auction::Mechanism;

/// The highest degree of a chance to win, and the most that it may be times the numbers of kinds and of segments.
const MAX_DEGREE: usize = 200;
const MAX_WORK: usize = 4_000;

/// Variable 0 of every formula is a bidder's value, and the others are the `constants`.
struct Ranking<'a> {
    auction: &'a Auction,
    /// These three are by kind.
    segments: Vec<Vec<Segment>>,
    scores: Vec<Polynomial>,
    reserves: Vec<Real>,
    /// Those of equal bidders, among which lots are drawn.
    pools: Vec<Stretch>,
    /// The irrational numbers among the reserves and the ends of the pools.
    constants: Vec<Real>,
    control: &'a Control,
}

/// The bidders of one kind.
struct Outcome {
    forms: ClosedForms,
    revenue: Formula,
    surplus: Formula,
}

/// Nothing unless the cdfs are polynomials.
pub(super) fn second_price(auction: &Auction, control: &Control) -> Result<Option<Exact>> {
    let ranking = Ranking::by_value(auction, &auction.terms.reserve, control)?;
    ranking.map(|own| own.exact()).transpose()
}

pub(super) fn optimal(
    auction: &Auction,
    mechanism: &Mechanism,
    control: &Control,
) -> Result<Exact> {
    let Some(mut ranking) = Ranking::by_value(auction, &Rational::ZERO, control)? else {
        return Err(inexact(
            "the cdf is not a polynomial with rational coefficients",
        ));
    };
    if !mechanism.is_proved {
        return Err(inexact("the reserves and the ironing are beyond algebra"));
    }
    ranking.reserves = mechanism
        .by_kind
        .iter()
        .map(|own| own.reserve.clone())
        .collect();

    // Equal bidders are ranked by their values, except in a pool.
    if let [priority] = &mechanism.by_kind[..] {
        let pools = priority.pools.iter();
        for pool in pools.filter(|pool| pool.high.compare(&priority.reserve).is_gt()) {
            ranking.pools.push(Stretch {
                low: pool.low.clone(),
                high: Some(pool.high.clone()),
            });
        }
    } else {
        for (score, segments) in ranking.scores.iter_mut().zip(&ranking.segments) {
            let linear = segments[0].virtual_value().filter(|_| segments.len() == 1);
            match linear.as_ref().and_then(|own| own.as_polynomial()) {
                Some(line) if line.degree() == 1 => *score = line.clone(),
                _ => {
                    return Err(inexact(
                        "the bidders are unequal, and their virtual values are not linear",
                    ));
                }
            }
        }
    }

    let ends = ranking
        .pools
        .iter()
        .flat_map(|pool| [&pool.low].into_iter().chain(&pool.high));
    let numbers = ranking.reserves.iter().chain(ends);
    ranking.constants = numbers
        .filter(|own| own.as_rational().is_none())
        .cloned()
        .collect();
    ranking.exact()
}

impl<'a> Ranking<'a> {
    fn by_value(
        auction: &'a Auction,
        reserve: &Rational,
        control: &'a Control,
    ) -> Result<Option<Ranking<'a>>> {
        let mut segments = Vec::new();
        let mut degree = 0;
        for kind in &auction.kinds {
            let Some(own) = kind.distribution.segments() else {
                return Ok(None);
            };
            degree +=
                kind.members.len() * own.iter().map(|own| own.cdf.degree()).max().unwrap_or(0);
            segments.push(own);
        }
        let kinds = segments.len();
        let limit = MAX_DEGREE.min(MAX_WORK / (kinds * segments.concat().len()));
        if degree > limit {
            return Err(too_high("the chance to win", limit));
        }
        Ok(Some(Ranking {
            auction,
            segments,
            scores: vec![Polynomial::variable(); kinds],
            reserves: vec![reserve.clone().into(); kinds],
            pools: Vec::new(),
            constants: Vec::new(),
            control,
        }))
    }

    fn exact(&self) -> Result<Exact> {
        let mut by_kind = Vec::new();
        let mut revenue = Formula::from(Rational::ZERO);
        let mut surplus = revenue.clone();
        let mut most = revenue.clone();
        let ideal = Ranking::by_value(self.auction, &Rational::ZERO, self.control)?;
        for kind in 0..self.segments.len() {
            let outcome = self.outcome(kind)?;
            if let Some(outcome) = &outcome {
                revenue += &outcome.revenue;
                surplus += &outcome.surplus;
            }
            if let Some(ideal) = &ideal
                && let Some(outcome) = ideal.outcome(kind)?
            {
                most += &outcome.surplus;
            }
            by_kind.push(outcome.map(|own| own.forms));
        }

        let point = Point {
            values: &|variable| {
                self.constants
                    .get(variable.wrapping_sub(1))
                    .map_or(0.0.into(), Real::clone)
            },
            control: self.control,
        };
        let mut totals = Totals {
            revenue: point.value(&revenue)?.filter(Real::is_exact),
            ..Totals::default()
        };
        if let Ok(share) = surplus.checked_div(&most) {
            totals.efficiency = point.value(&share)?.filter(Real::is_exact);
        }
        Ok(Exact { by_kind, totals })
    }

    fn formula(&self, number: &Real) -> Formula {
        match number.as_rational() {
            Some(rational) => rational.clone().into(),
            None => {
                let earlier = self.constants.iter();
                Formula::variable(
                    1 + earlier
                        .take_while(|own| own.compare(number).is_ne())
                        .count(),
                )
            }
        }
    }

    /// Of a polynomial in the value: from the start of a stretch up to the value, and over all of it.
    fn integrals(&self, function: &Formula, stretch: &Stretch) -> Result<[Formula; 2]> {
        let primitive = function.antiderivative(0, &|_| Ok(None))?;
        let primitive = primitive.expect("a polynomial has an antiderivative");
        let running = &primitive - primitive.substitute(0, &self.formula(&stretch.low))?;
        let top = stretch.high.as_ref().unwrap_or(&stretch.low);
        let whole = running.substitute(0, &self.formula(top))?;
        Ok([running, whole])
    }

    /// The polynomial that a kind's cdf is around a value.
    fn cdf_near(&self, kind: usize, value: &Rational) -> Polynomial {
        match self.segments[kind].iter().find(|own| *value <= own.high) {
            Some(segment) if *value >= segment.low => segment.cdf.clone(),
            Some(_) => Polynomial::ZERO,
            None => Polynomial::one(),
        }
    }

    /// The value of the kind `to` that has the score of a value of the kind `from`.
    fn counterpart(&self, from: usize, to: usize) -> Polynomial {
        let score = &self.scores[to];
        (&self.scores[from] - Polynomial::from(score.coefficient(0)))
            .scaled(&score.leading().recip())
    }

    /// From the reserve up: the stretches on which a kind has one formula for its density and one for its chance to win.
    fn stretches(&self, own: usize) -> Result<Vec<(Stretch, [Formula; 2])>> {
        let mut cuts = Vec::new();
        for (kind, segments) in self.segments.iter().enumerate() {
            let counterpart = self.counterpart(kind, own);
            let ends = segments.iter().flat_map(|own| [&own.low, &own.high]);
            cuts.extend(ends.map(|end| Real::from(counterpart.at(end))));
        }
        for pool in &self.pools {
            cuts.extend([&pool.low].into_iter().chain(&pool.high).cloned());
        }
        cuts.sort_by(Real::compare);
        cuts.dedup_by(|a, b| a.compare(b).is_eq());

        let whole = Stretch {
            low: self.reserves[own].clone(),
            high: self.segments[own]
                .last()
                .map(|last| last.high.clone().into()),
        };
        let mut stretches = Vec::new();
        for stretch in whole.cut_at(&cuts) {
            self.control.check()?;
            let Some(inside) = stretch.inner_point() else {
                continue;
            };
            let mut rivals = Vec::new();
            for kind in 0..self.segments.len() {
                let counterpart = self.counterpart(own, kind);
                let beaten = self
                    .cdf_near(kind, &counterpart.at(&inside))
                    .compose(&counterpart);
                rivals.push((self.auction.rivals(own, kind), beaten));
            }
            let density = self.cdf_near(own, &inside).derivative();
            let chance = exact_win_chance(self.auction.terms.units, &rivals);
            let formulas = [density, chance].map(|own| Formula::from_quotient(&own.into(), 0));
            stretches.push((stretch, formulas));
        }

        // The lot gives each value in a pool the mean chance of them all.
        for pool in &self.pools {
            let is_in = |stretch: &Stretch| {
                stretch
                    .inner_point()
                    .is_some_and(|v| pool.contains(&v.into()))
            };
            let mut wins = Formula::from(Rational::ZERO);
            let mut mass = wins.clone();
            for (stretch, [density, chance]) in stretches.iter().filter(|own| is_in(&own.0)) {
                wins += &self.integrals(&(chance * density), stretch)?[1];
                mass += &self.integrals(density, stretch)?[1];
            }
            for (_, [_, chance]) in stretches.iter_mut().filter(|own| is_in(&own.0)) {
                *chance = wins.checked_div(&mass)?;
            }
        }
        Ok(stretches)
    }

    /// Nothing if the kind never wins.
    fn outcome(&self, own: usize) -> Result<Option<Outcome>> {
        let count = Formula::from(Rational::from(self.auction.kinds[own].members.len()));
        let low = Real::from(self.segments[own][0].low.clone());
        let value = Formula::variable(0);
        let mut rent = Formula::from(Rational::ZERO);
        let mut revenue = rent.clone();
        let mut surplus = rent.clone();
        let mut wins = Vec::new();
        let mut payments = Vec::new();
        for (stretch, [density, chance]) in self.stretches(own)? {
            let [running, whole] = self.integrals(&chance, &stretch)?;
            let worth = &value * &chance;
            let payment = &worth - &rent - running;
            rent += &whole;
            if stretch.low.compare(&low).is_ge() {
                let weight = &count * density;
                revenue += &self.integrals(&(&payment * &weight), &stretch)?[1];
                surplus += &self.integrals(&(worth * weight), &stretch)?[1];
                wins.push((stretch.low.clone(), chance));
                payments.push((stretch.low, payment));
            }
        }
        let Some((cutoff, _)) = wins.first().cloned() else {
            return Ok(None);
        };
        let forms = ClosedForms {
            cutoff,
            bid: None,
            win: ClosedForm::of_pieces(wins, &self.constants),
            payment: Some(ClosedForm::of_pieces(payments, &self.constants)),
        };
        Ok(Some(Outcome {
            forms,
            revenue,
            surplus,
        }))
    }
}
