//! When a contest with one winner has no other symmetric equilibrium, with or without atoms.
//!
//! Let u be the payoff, and let the support be from a to b. Suppose that every action outside it pays less than u whatever the
//! others do, and that in it losing pays L, winning pays W > L, and a tie for first place pays from L to less than W.
//!
//! The action at the losing end then secures u, so nobody plays outside the support. An atom in it loses to a slightly better
//! placed action, and at the winning end it pays less than W = u. Without atoms the worst placed action pays L ≤ u, so each
//! action that is played pays u, and fixes the cdf there. As that cdf rises strictly, there are no gaps.

use std::cmp::Ordering;

use super::Winner;
use selten_game::contest::{Actions, Contest, OWN, Part, Standing};
use selten_math::algebraic::{Stretch, value_at};
use selten_math::polynomial::Quotient;
use selten_math::{Control, Rational, Real, Result};

/// Some actions that are all in the support, or all outside it.
enum Span {
    Point(Real),
    Stretch(Stretch),
}

impl Span {
    /// Whether every sign of the function here passes the test.
    fn all(
        &self,
        function: &Quotient,
        test: fn(Ordering) -> bool,
        control: &Control,
    ) -> Result<bool> {
        Ok(match self {
            Span::Point(point) => value_at(function, point, control)?
                .is_some_and(|value| test(value.compare(&Rational::ZERO.into()))),
            Span::Stretch(stretch) => stretch.signs(function, control)?.into_iter().all(test),
        })
    }

    fn is_between(&self, [low, high]: &[Real; 2]) -> bool {
        let point = match self {
            Span::Point(point) => Some(point.clone()),
            Span::Stretch(stretch) => stretch.inner_point().map(Real::from),
        };
        point.is_some_and(|point| point.compare(low).is_ge() && point.compare(high).is_le())
    }
}

fn spans(part: &Part, ends: &[Real; 2]) -> Vec<Span> {
    match &part.actions {
        Actions::Point(point) => vec![Span::Point(point.clone().into())],
        Actions::Stretch(stretch) => {
            let points = ends.iter().filter(|end| stretch.contains(end)).cloned();
            let stretches = stretch.cut_at(ends).into_iter().map(Span::Stretch);
            stretches.chain(points.map(Span::Point)).collect()
        }
    }
}

/// For an equilibrium that pays `payoff`, and whose support has these ends.
pub(super) fn is_proved(
    contest: &Contest,
    winner: Winner,
    payoff: &Rational,
    ends: &[Real; 2],
    control: &Control,
) -> Result<bool> {
    let mut stretches = contest.stretches();
    let first =
        stretches.find(|(own, _)| own.contains(&ends[0]) || own.low.compare(&ends[0]).is_eq());
    let payoffs = winner.ranks(contest).map(|rank| first?.1.payoff(rank));
    let [Some(losing), Some(winning)] = payoffs else {
        return Ok(false);
    };
    let level = Quotient::from(payoff.clone());

    for part in &contest.parts {
        for span in spans(part, ends) {
            let is_inside = span.is_between(ends);
            if is_inside && !span.all(&(&winning - &losing), Ordering::is_gt, control)? {
                return Ok(false);
            }
            for standing in &part.standings {
                let Some(paid) = standing
                    .payoff
                    .as_ref()
                    .and_then(|own| own.as_quotient(OWN))
                else {
                    return Ok(false);
                };
                let over = |other: &Quotient, test| span.all(&(&paid - other), test, control);
                let fits = match place(contest, winner, standing) {
                    _ if !is_inside => over(&level, Ordering::is_lt)?,
                    Some(Ordering::Less) => over(&losing, Ordering::is_eq)?,
                    Some(Ordering::Greater) => over(&winning, Ordering::is_eq)?,
                    Some(Ordering::Equal) => {
                        over(&losing, Ordering::is_ge)? && over(&winning, Ordering::is_lt)?
                    }
                    None => false,
                };
                if !fits {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

/// Whether the player is known to lose, to tie for first place or to win.
fn place(contest: &Contest, winner: Winner, standing: &Standing) -> Option<Ordering> {
    let (behind, ahead) = match winner {
        Winner::Highest => (standing.lower, standing.higher),
        Winner::Lowest => (standing.higher, standing.lower),
    };
    if ahead > 0 {
        return Some(Ordering::Less);
    }
    let is_known = behind + standing.tied == contest.players - 1;
    is_known.then_some(match standing.tied {
        0 => Ordering::Greater,
        _ => Ordering::Equal,
    })
}
