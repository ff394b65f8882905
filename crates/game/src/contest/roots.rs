//! A contest whose payoffs hold roots of the action is one without them, in which the players choose a root of the action.

use super::{Actions, Contest, OWN, Part, Standing};
use selten_math::algebraic::{Stretch, real_roots};
use selten_math::polynomial::{Formula, Polynomial};
use selten_math::{Control, Rational, Real, Result};

/// The highest degree of that root.
const MAX_DEGREE: usize = 12;

impl Contest {
    /// Nothing if its payoffs are rational already, or do not become so.
    pub fn in_a_root(&self, control: &Control) -> Result<Option<Contest>> {
        let payoffs = self.stretches().flat_map(|(_, part)| &part.payoffs);
        let degree = Formula::common_root(payoffs.flatten(), OWN);
        let Some(degree) = degree.filter(|degree| (2..=MAX_DEGREE).contains(degree)) else {
            return Ok(None);
        };

        let mut parts = Vec::<Part>::new();
        for (place, part) in self.parts.iter().enumerate() {
            let Some(actions) = part.actions.roots(degree, control)? else {
                // A point whose root is irrational is left to the stretch below it, if it pays that one's limit.
                let Some(below) = parts
                    .last_mut()
                    .filter(|_| part.continues(&self.parts[place - 1]))
                else {
                    return Ok(None);
                };
                let unknown = part.standings.iter().map(|own| own.paying(None));
                below.standings.extend(unknown);
                continue;
            };
            let in_root = |payoff: &Option<Formula>| payoff.as_ref()?.in_root(OWN, degree);
            let payoffs = Vec::from_iter(part.payoffs.iter().map(in_root));
            if payoffs.iter().flatten().count() < part.payoffs.iter().flatten().count() {
                return Ok(None);
            }
            let standings = part.standings.iter();
            parts.push(Part {
                actions,
                payoffs,
                standings: standings
                    .map(|own| own.paying(in_root(&own.payoff)))
                    .collect(),
            });
        }
        Ok(Some(Contest {
            players: self.players,
            name: self.name.clone(),
            exponent: degree,
            parts,
        }))
    }
}

impl Standing {
    fn paying(&self, payoff: Option<Formula>) -> Standing {
        Standing { payoff, ..*self }
    }
}

impl Part {
    /// Whether this is a point that pays what a stretch's formulas do there.
    fn continues(&self, stretch: &Part) -> bool {
        let Actions::Point(point) = &self.actions else {
            return false;
        };
        let at_point = |formula: &Formula| formula.fix(&|own| (own == OWN).then(|| point.clone()));
        let mut pairs = self.payoffs.iter().zip(&stretch.payoffs);
        pairs.all(|(own, beside)| own.is_none() || *own == beside.as_ref().and_then(at_point))
    }
}

impl Actions {
    /// Nothing for a point whose root is not rational, or for negative numbers.
    fn roots(&self, degree: usize, control: &Control) -> Result<Option<Actions>> {
        let stretch = match self {
            Actions::Point(point) if point.is_negative() => return Ok(None),
            Actions::Point(point) => return Ok(point.root(degree).map(Actions::Point)),
            Actions::Stretch(stretch) => stretch,
        };
        let mut ends = Vec::new();
        for end in std::iter::once(&stretch.low).chain(&stretch.high) {
            let Some(root) = root_of(end, degree, control)? else {
                return Ok(None);
            };
            ends.push(root);
        }
        Ok(Some(Actions::Stretch(Stretch {
            low: ends.remove(0),
            high: ends.pop(),
        })))
    }
}

fn root_of(number: &Real, degree: usize, control: &Control) -> Result<Option<Real>> {
    let Some(number) = number
        .as_rational()
        .filter(|own| !Rational::is_negative(own))
    else {
        return Ok(None);
    };
    let equation = Polynomial::variable().pow(degree) - Polynomial::constant(number.clone());
    Ok(real_roots(&equation, control)?.pop())
}
