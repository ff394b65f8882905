//! A profile in which all bid by one formula that is strictly monotone, but for the types at one end, which may pool.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::{FREE, Layout, SealedBid, Stand, value_at};
use crate::continuous::Continuous;
use crate::continuous_types::{Expected, Profile, Run};
use selten_math::algebraic::Stretch;
use selten_math::elementary::Point;
use selten_math::numeric::integral;
use selten_math::piecewise::{NEGATIVE, POSITIVE, Regions};
use selten_math::polynomial::Formula;
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Control, Error, Rational, Real, Result};

/// The error that is stated for a payoff in floats, as a share of it.
const ESTIMATED_ERROR: f64 = 1e-8;

/// The types on one side of a cutoff, which all bid a mark.
#[derive(Clone, Debug)]
pub struct Pool {
    pub is_below: bool,
    pub bid: Rational,
}

#[derive(Clone, Debug)]
pub struct Bidding {
    pub layout: Layout,
    /// In the first player's type.
    pub formula: Formula,
    /// There is one if there is a pool.
    pub cutoff: Option<Formula>,
}

impl Bidding {
    /// Nothing unless it is proved that the profile is of this kind. Its bids may leave their zone by `slack`.
    pub fn read(view: &SealedBid, profile: &Profile, slack: f64) -> Result<Option<Bidding>> {
        let constants = Point {
            values: &|own| profile.constant_or_zero(own),
            control: view.control,
        };
        let Some(runs) = common_runs(view, profile, &constants)? else {
            return Ok(None);
        };
        let action = |run: &Run| run.actions[0].0.clone();
        let pool = |run: &Run, is_below: bool| {
            let bid = action(run).as_constant();
            let bid = bid.filter(|bid| view.marks.contains(bid))?;
            Some(Pool { is_below, bid })
        };
        let (active, pool, cutoff) = match &runs[..] {
            [only] => (only, None, None),
            [low, high] => {
                let cutoff = low.high.as_ref().and_then(|own| as_formula(own, profile));
                match (pool(low, true), pool(high, false), cutoff) {
                    (Some(pool), None, Some(cutoff)) => (high, Some(pool), Some(cutoff)),
                    (None, Some(pool), Some(cutoff)) => (low, Some(pool), Some(cutoff)),
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };

        // One type tells the zone and the direction, which are then proved for all.
        let formula = action(active);
        let own = view.types[0];
        let high = active.high.clone();
        let inner = active
            .low
            .clone()
            .and_then(|low| Stretch { low, high }.inner_point());
        let Some(inner) = inner.map(Formula::from) else {
            return Ok(None);
        };
        let at_inner = |formula: &Formula| match formula.substitute(own, &inner) {
            Ok(there) => constants.value(&there),
            Err(_) => Ok(None),
        };
        let Some((bid, slope)) = at_inner(&formula)?.zip(at_inner(&formula.derivative(own))?)
        else {
            return Ok(None);
        };
        let mut zones = view.zones().into_iter();
        let Some(zone) = zones.rfind(|zone| bid.compare(&zone.low.clone().into()).is_gt()) else {
            return Ok(None);
        };
        let bidding = Bidding {
            layout: Layout {
                zone,
                is_rising: slope.to_f64() >= 0.0,
                pool,
            },
            formula,
            cutoff,
        };
        let is_proved = bidding.is_monotone(view, &profile.around_constants())?
            && bidding.stays_in_zone(view, &constants, slack)?;
        Ok(is_proved.then_some(bidding))
    }

    /// The ends of the types that pool, or else of those that do not.
    pub fn types(&self, view: &SealedBid, is_pooled: bool) -> [Option<Formula>; 2] {
        let mut ends = view.support();
        if let Some(pool) = &self.layout.pool {
            ends[usize::from(pool.is_below == is_pooled)] = self.cutoff.clone();
        }
        ends
    }

    /// The parts of a region in which a variable is such a type.
    pub fn among(
        &self,
        view: &SealedBid,
        region: &System,
        variable: usize,
        is_pooled: bool,
    ) -> Result<Vec<System>> {
        let regions = Regions::new(view.control);
        let mut parts = vec![region.clone()];
        for (end, signs) in self.types(view, is_pooled).iter().zip([POSITIVE, NEGATIVE]) {
            if let Some(end) = end {
                parts =
                    regions.parts_of_all(parts, &(Formula::variable(variable) - end), &signs)?;
            }
        }
        Ok(parts)
    }

    /// Whether it is smooth and strictly monotone, and the payoffs are defined for it.
    fn is_monotone(&self, view: &SealedBid, known: &System) -> Result<bool> {
        let own = view.types[0];
        let every = Regions::new(view.control);
        let mut most = every.clone();
        most.generic = vec![own];
        let direction = if self.layout.is_rising { Greater } else { Less };
        let is_defined = |region: &System, bid: &Formula| {
            for margin in view.margins(bid)? {
                if most.only_sign(region, &margin)? != Some(Greater) {
                    return Ok(false);
                }
            }
            Result::Ok(true)
        };
        for region in self.among(view, known, own, false)? {
            for singularity in self.formula.singularities() {
                if matches!(every.only_sign(&region, &singularity)?, None | Some(Equal)) {
                    return Ok(false);
                }
            }
            if most.only_sign(&region, &self.formula.derivative(own))? != Some(direction)
                || !is_defined(&region, &self.formula)?
            {
                return Ok(false);
            }
        }
        if let Some(pool) = &self.layout.pool {
            for region in self.among(view, known, own, true)? {
                if !is_defined(&region, &pool.bid.clone().into())? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The least and the greatest bid of the types that do not pool, as far as they are finite.
    pub fn range(&self, view: &SealedBid) -> Result<[Option<Formula>; 2]> {
        let [from, to] = self.types(view, false);
        let at = |end| value_at(&self.formula, view.types[0], end, view.control);
        let first = at((from.as_ref(), Greater))?;
        let last = at((to.as_ref(), Less))?;
        Ok(match self.layout.is_rising {
            true => [first, last],
            false => [last, first],
        })
    }

    fn stays_in_zone(&self, view: &SealedBid, constants: &Point, slack: f64) -> Result<bool> {
        let zone = &self.layout.zone;
        let [Some(least), greatest] = self.range(view)? else {
            return Ok(false);
        };
        let mut margins = vec![least - Formula::from(zone.low.clone())];
        match (greatest, &zone.high) {
            (Some(greatest), Some(top)) => margins.push(Formula::from(top.clone()) - greatest),
            (None, Some(_)) => return Ok(false),
            (_, None) => {}
        }
        for margin in margins {
            let margin = constants.value(&margin)?;
            if margin.is_none_or(|own| own.compare(&Real::from(-slack)).is_lt()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What the first player's type expects from bidding as the type [`FREE`] does.
    pub fn mimicking(&self, view: &SealedBid) -> Result<Formula> {
        let other = Formula::variable(FREE);
        let bid = self.formula.substitute(view.types[0], &other)?;
        self.expected(view, &Stand::Among, &bid)
    }

    /// What the first player's type expects from a bid.
    pub fn expected(&self, view: &SealedBid, stand: &Stand, bid: &Formula) -> Result<Formula> {
        let mimicked = matches!(stand, Stand::Among).then(|| Some(Formula::variable(FREE)));
        let ends = self
            .layout
            .ends(view.support(), self.cutoff.clone(), mimicked);
        let mut bands = Vec::new();
        for ((is_pooled, [mark, _]), ends) in self.layout.bands(stand).iter().zip(ends.windows(2)) {
            let rule = match is_pooled {
                true => mark.clone().into(),
                false => self.formula.clone(),
            };
            bands.push((view.band(&ends[0], &ends[1])?, rule));
        }

        let mut sum = Formula::from(Rational::ZERO);
        for (rivals, payoff) in view.standings(&self.layout, stand)? {
            let mut term = payoff.substitute(view.bid(0), bid)?;
            for (rivals, (band, rule)) in rivals.into_iter().zip(&bands) {
                for rival in rivals.clone() {
                    let theirs = Formula::variable(view.types[rival]);
                    let theirs = rule.substitute(view.types[0], &theirs)?;
                    term = term.substitute(view.bid(rival), &theirs)?;
                }
                term = view.ordered_integral(&term, rivals, band)?;
            }
            sum = sum.checked_add(&term)?;
        }
        Ok(sum * Formula::from(view.orders()))
    }

    /// What the first player's type expects from joining the pool, if there is one.
    pub fn pooling(&self, view: &SealedBid) -> Result<Option<Formula>> {
        let bid = self.layout.pool.as_ref().map(|pool| pool.bid.clone());
        let payoff = bid.map(|bid| self.expected(view, &Stand::Apart(bid.clone()), &bid.into()));
        payoff.transpose()
    }

    /// What each player expects before the types are drawn.
    pub fn payoff(&self, view: &SealedBid, constants: &Point) -> Result<Option<Real>> {
        let own = view.types[0];
        let truthful = self
            .mimicking(view)?
            .substitute(FREE, &Formula::variable(own))?;
        let mut parts = vec![(truthful, self.types(view, false))];
        parts.extend(self.pooling(view)?.map(|own| (own, self.types(view, true))));

        let mut sum = Formula::from(Rational::ZERO);
        let mut rest = None;
        for (payoff, [from, to]) in &parts {
            match unless_too_hard(view.integral(payoff, own, [from.as_ref(), to.as_ref()]))? {
                Some(part) => sum += &part,
                None => *rest.get_or_insert(0.0) += in_floats(view, payoff, [from, to], constants)?,
            }
        }
        Ok(constants.value(&sum)?.map(|sum| match rest {
            Some(rest) => (sum.to_f64() + rest).into(),
            None => sum,
        }))
    }
}

/// The integral of a formula in the first player's type, times the density.
fn in_floats(
    view: &SealedBid,
    formula: &Formula,
    [from, to]: [&Option<Formula>; 2],
    constants: &Point,
) -> Result<f64> {
    let own = view.types[0];
    let last = formula.variables().into_iter().fold(own, usize::max);
    let point = Vec::from_iter((0..=last).map(|k| (constants.values)(k).to_f64()));
    let weighted = |value: f64| {
        let mut point = point.clone();
        point[own] = value;
        Ok(formula.at_f64(&point) * view.distribution.density(value)?)
    };
    let end = |end: &Option<Formula>, otherwise: f64| match end {
        Some(end) => Result::Ok(constants.value(end)?.map_or(otherwise, |own| own.to_f64())),
        None => Ok(otherwise),
    };
    let (low, high) = view.distribution.range();
    integral(
        &weighted,
        (end(from, low)?, end(to, high)?),
        0.0,
        view.control,
    )
}

/// The first player's runs, if they cover the support, are pure, and are everybody's.
fn common_runs(view: &SealedBid, profile: &Profile, constants: &Point) -> Result<Option<Vec<Run>>> {
    let is_same = |a: &Option<Real>, b: &Option<Real>| match (a, b) {
        (Some(a), Some(b)) => a.compare(b).is_eq(),
        _ => a.is_none() && b.is_none(),
    };
    let mut common: Option<Vec<Run>> = None;
    for (&decision, &own) in view.decisions.iter().zip(&view.types) {
        let strategy = &profile.strategies[decision];
        let support = view.supporting(own)?;
        let mut runs = strategy.runs(own, std::slice::from_ref(&support), constants)?;
        for gap in &strategy.gaps {
            if Regions::new(view.control).meet(&support, gap)?.is_some() {
                return Ok(None);
            }
        }
        if !strategy.is_pure() || runs.iter().any(|run| run.actions.len() != 1) {
            return Ok(None);
        }
        for run in &mut runs {
            let first = Formula::variable(view.types[0]);
            run.actions[0].0 = run.actions[0].0.substitute(own, &first)?;
        }
        let first = common.get_or_insert_with(|| runs.clone());
        let is_alike = |(a, b): (&Run, &Run)| a.actions == b.actions && is_same(&a.high, &b.high);
        if first.len() != runs.len() || !first.iter().zip(&runs).all(is_alike) {
            return Ok(None);
        }
    }
    Ok(common)
}

/// A number that is rational, or is one of a profile's constants.
fn as_formula(number: &Real, profile: &Profile) -> Option<Formula> {
    if let Some(exact) = number.as_rational() {
        return Some(exact.clone().into());
    }
    let first = crate::continuous::variable(profile.strategies.len());
    let mut constants = profile.constants.iter();
    let place = constants.position(|own| own.compare(number).is_eq())?;
    Some(Formula::variable(first + place))
}

/// Nothing unless it is a sealed-bid game, all bid by one monotone rule, and that can be integrated.
pub(in crate::continuous_types) fn expected(
    game: &Continuous,
    profile: &Profile,
    control: &Control,
) -> Result<Option<Expected>> {
    let Some(view) = SealedBid::new(game, control) else {
        return Ok(None);
    };
    let constants = Point {
        values: &|own| profile.constant_or_zero(own),
        control,
    };
    let payoff = Bidding::read(&view, profile, 0.0).and_then(|bidding| match bidding {
        Some(bidding) => bidding.payoff(&view, &constants),
        None => Ok(None),
    });
    let payoff = match payoff {
        Err(Error::Stopped) => return Err(Error::Stopped),
        payoff => payoff.ok().flatten(),
    };
    Ok(payoff.map(|own| Expected {
        error: if own.is_exact() {
            0.0
        } else {
            ESTIMATED_ERROR * own.to_f64().abs()
        },
        is_proved: own.is_exact(),
        payoffs: vec![own; view.players()],
    }))
}
