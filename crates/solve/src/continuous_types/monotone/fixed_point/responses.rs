//! One type's best response in floats, to rivals who are given by the nodes of a quadrature rule.

use itertools::Itertools;

use selten_game::auction::Distribution;
use selten_game::continuous::{Continuous, variable};
use selten_math::numeric::root;
use selten_math::piecewise::no_polynomial;
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Result};

use super::super::states::states;
use super::moments::Moments;

/// The nodes of a strategy, by how many types are integrated over at once. There can be no more types than this says.
const NODES: [usize; 4] = [49, 37, 19, 11];
/// A slope is taken this far inside an end, where it may have no value.
const INSIDE: f64 = 1e-30;

/// A move in an interval, with the one draw that it sees; or a draw that nobody sees.
pub struct Agent<'a> {
    pub decision: Option<usize>,
    pub draw: Option<(usize, &'a Distribution)>,
    pub ends: (f64, f64),
    /// By state: the slope of the payoff in the action, and the other agents that it depends on.
    pub marginals: Vec<(Formula, Vec<usize>)>,
}

/// A weight, a type and an action.
pub type Node = [f64; 3];

pub struct Problem<'a> {
    pub game: &'a Continuous,
    pub agents: Vec<Agent<'a>>,
    pub moments: Option<Moments>,
    pub nodes: usize,
    pub control: &'a Control,
}

/// What the others do, as far as a best response needs it.
pub struct Rivals {
    pub nodes: Vec<Vec<Node>>,
    /// The values of the variables, of which only the moments are set.
    pub point: Vec<f64>,
}

impl Agent<'_> {
    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.decision
            .into_iter()
            .chain(self.draw.map(|own| own.0))
            .map(variable)
    }

    pub fn type_at(&self, chance: f64) -> Result<f64> {
        self.draw.map_or(Ok(0.0), |own| own.1.type_at(chance))
    }
}

impl<'a> Problem<'a> {
    /// It is a limit unless every type is independent and private. A version of a game must be curved in every action.
    pub fn new(
        game: &'a Continuous,
        is_version: bool,
        control: &'a Control,
    ) -> Result<Problem<'a>> {
        let mut agents = agents(game).ok_or_else(no_polynomial)?;
        for state in states(game, control)? {
            let takes_part =
                |own: &Agent| own.variables().all(|k| state.decisions.contains(&(k - 1)));
            let present = Vec::from_iter(agents.iter().positions(takes_part));
            let draws = present.iter().filter_map(|&own| Some(agents[own].draw?.0));
            if !draws.into_iter().all_unique() {
                return Err(no_polynomial());
            }
            for &own in &present {
                let Some(decision) = agents[own].decision else {
                    continue;
                };
                let marginal =
                    state.payoffs[game.decisions[decision].player].derivative(variable(decision));
                let matters =
                    |k: &usize| *k != own && agents[*k].variables().any(|k| marginal.depends_on(k));
                let others = present.iter().copied().filter(matters).collect();
                if is_version && !marginal.depends_on(variable(decision)) {
                    return Err(no_polynomial());
                }
                agents[own].marginals.push((marginal, others));
            }
        }

        let moments = Moments::new(game, &agents);
        let others = agents
            .iter()
            .flat_map(|own| &own.marginals)
            .map(|own| &own.1);
        let typed =
            others.map(|others| others.iter().filter(|&&k| agents[k].draw.is_some()).count());
        let depth = typed.max().filter(|_| moments.is_none()).unwrap_or(0);
        Ok(Problem {
            game,
            nodes: *NODES.get(depth).ok_or_else(no_polynomial)?,
            agents,
            moments,
            control,
        })
    }

    /// The slope of an agent's expected payoff.
    pub fn marginal(
        &self,
        agent: usize,
        own_type: f64,
        action: f64,
        rivals: &Rivals,
    ) -> Result<f64> {
        let own = &self.agents[agent];
        let mut point = rivals.point.clone();
        set(&mut point, own, own_type, action);
        let slope = match &self.moments {
            Some(moments) => moments.marginals[agent].at_f64(&point),
            None => own
                .marginals
                .iter()
                .map(|(formula, others)| self.mean(formula, others, rivals, &mut point))
                .sum(),
        };
        match slope.is_nan() {
            true => Err(Error::Failed("a payoff has no slope".into())),
            false => Ok(slope.clamp(-1e100, 1e100)),
        }
    }

    fn mean(&self, formula: &Formula, others: &[usize], rivals: &Rivals, point: &mut [f64]) -> f64 {
        let Some((&other, rest)) = others.split_first() else {
            return formula.at_f64(point);
        };
        let mut sum = 0.0;
        for &[weight, own_type, action] in &rivals.nodes[other] {
            set(point, &self.agents[other], own_type, action);
            sum += weight * self.mean(formula, rest, rivals, point);
        }
        sum
    }

    /// Where the slope, which is taken to fall, changes its sign. The search starts near a guess.
    pub fn best(&self, agent: usize, own_type: f64, rivals: &Rivals, guess: f64) -> Result<f64> {
        self.control.check()?;
        let (low, high) = self.agents[agent].ends;
        let slope = |action: f64| self.marginal(agent, own_type, inside(action, low), rivals);
        let rises = slope(guess)? > 0.0;
        let end = if rises { high } else { low };
        let mut near = guess;
        let mut step = 0.01 * (guess - low).max(1e-3 * (high - low).min(1.0));
        while near != end {
            let far = if rises {
                high.min(near + step)
            } else {
                low.max(near - step)
            };
            if far > 1e60 {
                return Err(Error::Failed("the payoff has no bound".into()));
            }
            if (slope(far)? > 0.0) != rises {
                return root(&slope, near, far);
            }
            near = far;
            step *= 16.0;
        }
        Ok(end)
    }
}

pub fn inside(action: f64, low: f64) -> f64 {
    action.max(low + INSIDE)
}

fn set(point: &mut [f64], agent: &Agent, own_type: f64, action: f64) {
    if let Some((draw, _)) = agent.draw {
        point[variable(draw)] = own_type;
    }
    if let Some(decision) = agent.decision {
        point[variable(decision)] = action;
    }
}

/// Nothing unless the draws are independent, and each move sees one at most.
fn agents(game: &Continuous) -> Option<Vec<Agent<'_>>> {
    let mut agents = Vec::new();
    for (decision, own) in game.decisions.iter().enumerate() {
        let mut agent = Agent {
            decision: None,
            draw: None,
            ends: (0.0, 0.0),
            marginals: Vec::new(),
        };
        if let Some(law) = own.law() {
            agent.draw = Some((decision, law.as_fixed()?));
            if game
                .decisions
                .iter()
                .any(|other| other.law().is_none() && other.ever_seen().contains(&decision))
            {
                continue;
            }
        } else {
            let (low, high) = own
                .constant_interval()
                .filter(|_| own.ever_seen().count() <= 1)?;
            agent.decision = Some(decision);
            agent.draw = game.private_draw(decision);
            agent.ends = (low.to_f64(), high.map_or(f64::INFINITY, |own| own.to_f64()));
        }
        agents.push(agent);
    }
    Some(agents)
}
