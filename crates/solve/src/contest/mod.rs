//! The symmetric equilibrium without atoms of a contest.
//!
//! The action at the losing end of the support is sure to lose, so it is the best for one who loses, and that fixes everybody's
//! payoff. Each action of the support pays as much, which is an equation for the cdf (Varian, "A model of sales", 1980; Baye,
//! Kovenock and de Vries, "The all-pay auction with complete information", 1996).

mod numerical;
mod uniqueness;

use crate::set::{EquilibriumSet, Reason};
use selten_game::auction::Distribution;
use selten_game::auction::implicit_cdf::{CDF, ImplicitCdf};
use selten_game::contest::{Contest, RIVAL};
use selten_math::algebraic::{Stretch, sign_at};
use selten_math::polynomial::{Formula, Quotient};
use selten_math::{Control, Rational, Real, Result};
use selten_verify::equilibrium::contest::{
    SymmetricMix, check_distribution, check_equation, check_nearly,
};

/// Which action is the best placed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Winner {
    Highest,
    Lowest,
}

impl Winner {
    /// How many rivals are lower than the worst placed, and than the best placed.
    fn ranks(self, contest: &Contest) -> [usize; 2] {
        match self {
            Winner::Highest => [0, contest.players - 1],
            Winner::Lowest => [contest.players - 1, 0],
        }
    }

    fn best_placed(self, actions: impl Iterator<Item = Real>) -> Option<Real> {
        match self {
            Winner::Highest => actions.max_by(Real::compare),
            Winner::Lowest => actions.min_by(Real::compare),
        }
    }
}

pub struct Atomless {
    /// It has one member, and is complete if no other symmetric equilibrium can exist.
    pub set: EquilibriumSet<SymmetricMix>,
    pub winner: Winner,
}

/// Nothing if none is found, as when the equilibrium has an atom or a gap.
pub fn atomless_equilibrium(contest: &Contest, control: &Control) -> Result<Option<Atomless>> {
    if contest.pays_by_rival() {
        return attrition(contest, control);
    }
    let in_roots = contest.in_a_root(control)?;
    if let Some(exact) = exactly(in_roots.as_ref().unwrap_or(contest), control)? {
        return Ok(Some(exact));
    }
    for winner in [Winner::Highest, Winner::Lowest] {
        if let Some(distribution) = numerical::indifference(contest, winner, control)?
            && let Some(mix) = check_nearly(contest, distribution, control)?
        {
            let set = EquilibriumSet::isolated(vec![mix]).with_completeness(Reason::AtomlessSought);
            return Ok(Some(Atomless { set, winner }));
        }
    }
    Ok(None)
}

/// For payoffs that are ratios of polynomials.
fn exactly(contest: &Contest, control: &Control) -> Result<Option<Atomless>> {
    for winner in [Winner::Highest, Winner::Lowest] {
        let Some((payoff, cdf)) = indifference(contest, winner, control)? else {
            continue;
        };
        let ends = [cdf.low.clone(), cdf.high.clone()];
        if let Some(mix) = check_equation(contest, cdf, control)? {
            let is_unique = uniqueness::is_proved(contest, winner, &payoff, &ends, control)?;
            let doubt = (!is_unique).then_some(Reason::AtomlessSought);
            let set = EquilibriumSet::isolated(vec![mix]).with_completeness(doubt);
            return Ok(Some(Atomless { set, winner }));
        }
    }
    Ok(None)
}

/// Everybody's payoff, and the equation that makes each action of the support pay that.
fn indifference(
    contest: &Contest,
    winner: Winner,
    control: &Control,
) -> Result<Option<(Rational, ImplicitCdf)>> {
    let [losing, winning] = winner.ranks(contest);
    let Some((payoff, losing_end)) = best_loss(contest, winner, losing, control)? else {
        return Ok(None);
    };

    // At the other end, winning for sure pays no more.
    let mut crossings = Vec::new();
    for (stretch, part) in contest.stretches() {
        let Some(paid) = part.payoff(winning) else {
            return Ok(None);
        };
        let excess = paid - Quotient::from(payoff.clone());
        let ends = stretch.high.iter().chain([&stretch.low]);
        let ends = ends.filter(|end| sign_at(excess.numerator(), end).is_eq());
        crossings.extend(ends.cloned());
        crossings.extend(stretch.roots(excess.numerator(), control)?);
    }
    let Some(winning_end) = winner.best_placed(crossings.into_iter()) else {
        return Ok(None);
    };
    let (low, high) = match winner {
        Winner::Highest => (losing_end, winning_end),
        Winner::Lowest => (winning_end, losing_end),
    };

    let support = Stretch {
        low: low.clone(),
        high: Some(high.clone()),
    };
    let mut parts = contest.stretches();
    let first = parts.find(|(own, _)| own.contains(&low) || own.low.compare(&low).is_eq());
    let Some((_, part)) = first.filter(|_| support.inner_point().is_some()) else {
        return Ok(None);
    };
    let excess = part.expected() - Formula::from(payoff.clone());
    if !excess.is_rational() {
        return Ok(None);
    }
    let side = excess.numerator();
    let equation = side.checked_div(&side.content_in(CDF));
    let cdf = equation.map(|equation| ImplicitCdf {
        equation,
        low,
        high,
    });
    Ok(cdf.map(|cdf| (payoff, cdf)))
}

/// The most that the worst placed can get, if it is rational, and the best placed action that gets it.
fn best_loss(
    contest: &Contest,
    winner: Winner,
    losing: usize,
    control: &Control,
) -> Result<Option<(Rational, Real)>> {
    let mut peaks = Vec::new();
    for (stretch, part) in contest.stretches() {
        let Some(payoff) = part.payoff(losing) else {
            return Ok(None);
        };
        let Some(own) = stretch.peaks(&payoff, control)? else {
            return Ok(None);
        };
        peaks.extend(own);
    }
    let values = peaks.iter().map(|peak| &peak.value);
    let Some(most) = values.max_by(|a, b| a.compare(b)) else {
        return Ok(None);
    };
    let best = peaks.iter().filter(|peak| peak.value.compare(most).is_eq());
    let action = winner.best_placed(best.filter_map(|peak| peak.at.clone()));
    Ok(most.as_rational().cloned().zip(action))
}

/// In a war of attrition, the rival quits at the rate that makes up for the cost of staying (Maynard Smith, 1974).
///
/// Only a constant rate has a distribution here.
fn attrition(contest: &Contest, control: &Control) -> Result<Option<Atomless>> {
    let interval = contest.interval();
    let is_half_line =
        interval.high.is_none() && interval.low.as_rational().is_some_and(Rational::is_zero);
    let rate = contest.stretches().next().and_then(|(_, part)| {
        let losing = part.payoff(0)?;
        let winning = part.payoffs[1].as_ref()?.as_quotient(RIVAL)?;
        losing
            .derivative()
            .checked_div(&(&losing - winning))?
            .as_constant()
    });
    let Some(rate) = rate.filter(|rate| is_half_line && rate.is_positive()) else {
        return Ok(None);
    };
    let distribution = Distribution::exponential(&rate.into())?;
    Ok(
        check_distribution(contest, distribution, control)?.map(|mix| Atomless {
            set: EquilibriumSet::isolated(vec![mix]).with_completeness(Reason::AtomlessSought),
            winner: Winner::Highest,
        }),
    )
}
