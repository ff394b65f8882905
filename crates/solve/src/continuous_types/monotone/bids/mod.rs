//! The symmetric, strictly monotone equilibrium of a sealed-bid game.
//!
//! A slightly higher bid changes what is paid in every rank, and passes the rivals whose types are the bidder's own.
//! That the two balance is a differential equation (Riley and Samuelson, "Optimal auctions", 1981). Each direction, zone
//! and boundary condition is tried, in formulas first and then in floats.

mod exact;
mod numerical;

use itertools::iproduct;

use super::{Solution, Working};
use selten_game::continuous_types::sealed_bid::{Band, FREE, Layout, Pool, SealedBid, Stand};
use selten_math::algebraic::real_roots;
use selten_math::polynomial::Formula;
use selten_math::systems::unless_too_hard;
use selten_math::{Rational, Real, Result};

/// The variable that stands for the cdf at the bidder's type.
const CHANCE: usize = FREE;

/// What pins down the solution.
#[derive(Clone, Debug)]
pub enum Boundary {
    /// The condition has no derivative in it.
    Needless,
    /// The derivative drops out at the type with this cdf, where only one solution stays finite.
    Singular(Rational),
    /// The highest type, or else the lowest, makes this bid.
    End { is_top: bool, bid: Rational },
    /// This type is indifferent to joining the pool, and bids the mark if the equation leaves that open.
    Cutoff { at: Real, bid: Rational },
    /// The equation was solved for the coefficients of an affine bid.
    Affine,
}

/// `weight · b′ + jump · f = 0`, in the first player's type and bid, and the cdf as the variable 0.
#[derive(Clone, Debug)]
pub struct Condition {
    pub weight: Formula,
    pub jump: Formula,
}

#[derive(Clone, Debug)]
pub struct BidEquation {
    /// The first player's decision.
    pub decision: usize,
    pub layout: Layout,
    /// Nothing if it holds integrals of the bids.
    pub condition: Option<Condition>,
    pub boundary: Boundary,
}

/// One direction and zone of the bids, with their condition.
struct Problem<'a> {
    view: &'a SealedBid<'a>,
    layout: Layout,
    condition: Option<Condition>,
}

/// Adds the first equilibrium that passes the check.
pub fn search(view: &SealedBid, may_round: bool, solution: &mut Solution) -> Result<()> {
    let mut problems = Vec::new();
    for (is_rising, zone) in iproduct!([true, false], view.zones()) {
        let layout = Layout {
            zone,
            is_rising,
            pool: None,
        };
        let condition = unless_too_hard(condition(view, &layout))?.flatten();
        if condition.as_ref().is_none_or(|own| !own.jump.is_zero()) {
            problems.push(Problem {
                view,
                layout,
                condition,
            });
        }
    }
    for problem in &problems {
        if let Some((found, equation)) = unless_too_hard(problem.exactly())?.flatten() {
            solution.found.push((found, Working::Bids(equation.into())));
            return Ok(());
        }
    }
    for (problem, margin) in iproduct!(&problems, numerical::MARGINS).filter(|_| may_round) {
        if let Some((found, equation)) = unless_too_hard(problem.in_floats(margin))?.flatten() {
            solution.found.push((found, Working::Bids(equation.into())));
            return Ok(());
        }
    }
    Ok(())
}

/// The mean of a formula when the first rivals' types lie below the bidder's, and those from `above` on lie above it.
/// Nothing if it depends on a rival's bid.
fn mean(
    view: &SealedBid,
    formula: &Formula,
    below: usize,
    above: usize,
) -> Result<Option<Formula>> {
    if (1..view.players()).any(|rival| formula.depends_on(view.bid(rival))) {
        return Ok(None);
    }
    let [low, high] = view.support();
    let own = Some(Formula::variable(view.types[0]));
    let chance = Formula::variable(CHANCE);
    let rest = Formula::from(Rational::ONE) - &chance;
    let lower = Band {
        from: low,
        to: own.clone(),
        chance,
    };
    let upper = Band {
        from: own,
        to: high,
        chance: rest,
    };
    let inner = view.ordered_integral(formula, 1..below + 1, &lower)?;
    let whole = view.ordered_integral(&inner, above..view.players(), &upper)?;
    Ok(Some(whole * Formula::from(view.orders())))
}

/// By the number of rivals whose types are lower.
fn payoffs_by_rank(view: &SealedBid, layout: &Layout, stand: &Stand) -> Result<Vec<Formula>> {
    let mut standings = view.standings(layout, stand)?;
    standings.sort_by_key(|own| own.0[0].len());
    Ok(standings.into_iter().map(|own| own.1).collect())
}

fn condition(view: &SealedBid, layout: &Layout) -> Result<Option<Condition>> {
    let payoffs = payoffs_by_rank(view, layout, &Stand::Among)?;
    let mut weight = Formula::from(Rational::ZERO);
    let mut jump = weight.clone();
    for (below, payoff) in payoffs.iter().enumerate() {
        let next = below + 1;
        let Some(slope) = mean(view, &payoff.derivative(view.bid(0)), below, next)? else {
            return Ok(None);
        };
        weight += &slope;

        // The rival who is passed has the same type and the same bid.
        let Some(higher) = payoffs.get(next) else {
            continue;
        };
        let same = |own: usize| match own {
            _ if own == view.types[next] => Some(Formula::variable(view.types[0])),
            _ => (own == view.bid(next)).then(|| Formula::variable(view.bid(0))),
        };
        let Ok(gain) = (higher - payoff).compose(&same) else {
            return Ok(None);
        };
        let Some(gain) = mean(view, &gain, below, next + 1)? else {
            return Ok(None);
        };
        jump += &gain;
    }
    Ok(Some(Condition { weight, jump }))
}

impl Condition {
    /// The derivative of the bid in the cdf. Nothing if the condition has no derivative.
    pub fn rate(&self) -> Option<Formula> {
        (-&self.jump).checked_div(&self.weight).ok()
    }
}

/// A pool, the mark beside it, and what the type at its border gains by bidding and not pooling.
struct Entry {
    layout: Layout,
    mark: Rational,
    gain: Formula,
}

impl Problem<'_> {
    fn equation(&self, layout: &Layout, boundary: Boundary) -> BidEquation {
        BidEquation {
            decision: self.view.decisions[0],
            layout: layout.clone(),
            condition: self.condition.clone(),
            boundary,
        }
    }

    /// The boundary conditions that may hold if no types pool.
    fn boundaries(&self, condition: &Condition) -> Result<Vec<Boundary>> {
        let Some(rate) = condition.rate() else {
            return Ok(vec![Boundary::Needless]);
        };
        let mut boundaries = Vec::new();
        for (factor, _) in rate.denominator().factorization().powers {
            let roots = factor
                .as_polynomial(CHANCE)
                .map(|own| real_roots(&own, self.view.control));
            let roots = roots.transpose()?.unwrap_or_default();
            let chances = roots.iter().filter_map(Real::as_rational);
            let chances = chances.filter(|&own| !own.is_negative() && *own <= Rational::ONE);
            boundaries.extend(chances.cloned().map(Boundary::Singular));
        }
        for is_top in [false, true] {
            let bid = self.mark(is_top);
            boundaries.extend(bid.map(|bid| Boundary::End { is_top, bid }));
        }
        Ok(boundaries)
    }

    /// The end of the zone that lies beside the bids of the highest types, or else of the lowest.
    fn mark(&self, is_top: bool) -> Option<Rational> {
        let zone = &self.layout.zone;
        match is_top == self.layout.is_rising {
            true => zone.high.clone(),
            false => Some(zone.low.clone()),
        }
    }

    /// The types at either end may stay out, by bidding the end of the interval.
    fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for is_below in [true, false] {
            entries.extend(unless_too_hard(self.entry(is_below))?.flatten());
        }
        Ok(entries)
    }

    fn entry(&self, is_below: bool) -> Result<Option<Entry>> {
        let view = self.view;
        let pools_low = is_below == self.layout.is_rising;
        let Some((bid, mark)) = view.extreme(!pools_low).zip(self.mark(!is_below)) else {
            return Ok(None);
        };
        let layout = Layout {
            pool: Some(Pool {
                is_below,
                bid: bid.clone(),
            }),
            ..self.layout.clone()
        };
        let nearest = layout.zone.place(if pools_low { 1 } else { 7 });
        let inside = payoffs_by_rank(view, &layout, &Stand::Apart(nearest))?;
        let outside = payoffs_by_rank(view, &layout, &Stand::Apart(bid.clone()))?;
        let mut gain = Formula::from(Rational::ZERO);
        for (below, (inside, outside)) in inside.iter().zip(&outside).enumerate() {
            match mean(view, &(inside - outside), below, below + 1)? {
                Some(lead) => gain += &lead,
                None => return Ok(None),
            }
        }
        Ok(Some(Entry { layout, mark, gain }))
    }
}
