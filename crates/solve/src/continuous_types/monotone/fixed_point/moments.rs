//! Where each marginal payoff is a polynomial in the others' types and actions, they enter only through a few moments.

use super::responses::Agent;
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Result};

/// The highest power in a moment.
const MAX_POWER: usize = 6;
/// The mean of a power of an agent's type times a power of its action.
#[derive(Clone, Copy, PartialEq)]
pub struct Moment {
    pub agent: usize,
    pub of_type: usize,
    pub of_action: usize,
}

pub struct Moments {
    /// They are the variables from the game's spare one on.
    pub moments: Vec<Moment>,
    /// By agent, the slope of the expected payoff.
    pub marginals: Vec<Formula>,
}

/// The coefficients of a formula that is a polynomial of low degree in a variable, lowest first.
fn coefficients(formula: &Formula, variable: Option<usize>) -> Option<Vec<Formula>> {
    match variable {
        Some(variable) => formula
            .coefficients_in(variable)
            .filter(|own| own.len() <= MAX_POWER + 1),
        None => Some(vec![formula.clone()]),
    }
}

impl Moments {
    /// Nothing if the others enter in any other way.
    pub fn new(game: &Continuous, agents: &[Agent]) -> Option<Moments> {
        let mut found = Moments {
            moments: Vec::new(),
            marginals: Vec::new(),
        };
        for agent in agents {
            let mut sum = Formula::from(Rational::ZERO);
            for (marginal, others) in &agent.marginals {
                let mut mean = marginal.clone();
                for &other in others {
                    mean = found.mean(&mean, other, &agents[other], game.spare_variable())?;
                }
                sum += &mean;
            }
            found.marginals.push(sum);
        }
        Some(found)
    }

    /// Over one agent's type.
    fn mean(
        &mut self,
        formula: &Formula,
        agent: usize,
        own: &Agent,
        spare: usize,
    ) -> Option<Formula> {
        let mut sum = Formula::from(Rational::ZERO);
        for (of_action, outer) in coefficients(formula, own.decision.map(variable))?
            .iter()
            .enumerate()
        {
            let draw = own.draw.map(|own| variable(own.0));
            for (of_type, mut term) in coefficients(outer, draw)?.into_iter().enumerate() {
                let moment = Moment {
                    agent,
                    of_type,
                    of_action,
                };
                if of_type + of_action > 0 && !term.is_zero() {
                    let known = self.moments.iter().position(|own| *own == moment);
                    term *= &Formula::variable(spare + known.unwrap_or(self.moments.len()));
                    self.moments.extend(known.is_none().then_some(moment));
                }
                sum += &term;
            }
        }
        Some(sum)
    }
}

impl Moment {
    pub fn product(&self, agent: &Agent, action: &Formula) -> Result<Formula> {
        let own = Formula::variable(agent.draw.map_or(0, |own| variable(own.0)));
        Ok(own.pow(self.of_type as i64)? * action.pow(self.of_action as i64)?)
    }
}
