//! Damped best responses.
//!
//! A strategy is held at the nodes of a quadrature rule, between the types at which it leaves the ends of its interval.
//! The damping is Aitken's (Irons and Tuck, 1969).

use itertools::Itertools;

use selten_game::continuous::variable;
use selten_game::continuous_types::tanh_sinh;
use selten_math::numeric::{max_norm, root};
use selten_math::{Error, Result};

use super::responses::{Agent, Node, Problem, Rivals, inside};

const MAX_ROUNDS: usize = 400;
/// The change at which the rounds stop, as a share of the largest action.
const TOLERANCE: f64 = 1e-12;

/// A monotone strategy: one action up to the first of two chances, another from the second on, and values between.
#[derive(Clone, Debug)]
pub struct Sketch {
    pub chances: [f64; 2],
    pub outer: [f64; 2],
    pub values: Vec<f64>,
}

impl Problem<'_> {
    /// Nothing unless the best responses settle.
    pub fn iterate(&self, start: f64) -> Result<Option<Vec<Sketch>>> {
        let flat = |own: &Agent| {
            let (low, high) = own.ends;
            let action = low + start * (high - low).min(100.0 * (1.0 + low.abs()));
            Sketch {
                chances: [0.0, 1.0],
                outer: [action; 2],
                values: vec![action; if own.draw.is_some() { self.nodes } else { 1 }],
            }
        };
        let mut sketches = Vec::from_iter(self.agents.iter().map(flat));
        let mut damping: f64 = 0.5;
        let mut last: Vec<f64> = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let rivals = self.rivals(&sketches)?;
            let replies =
                (0..self.agents.len()).map(|own| self.reply(own, &rivals, &sketches[own]));
            let replies: Vec<Sketch> = match replies.try_collect() {
                Err(Error::Failed(_)) => return Ok(None),
                replies => replies?,
            };

            // The change is weighted by the chances of the types, so that the far tails do not count.
            let [before, after] = [&sketches, &replies]
                .map(|own| Vec::from_iter(own.iter().flat_map(Sketch::weighted)));
            let change = Vec::from_iter(after.iter().zip(&before).map(|(a, b)| a - b));
            if max_norm(&change) <= TOLERANCE * max_norm(&after) {
                return Ok(Some(replies));
            }
            if !last.is_empty() {
                let along: f64 = last
                    .iter()
                    .zip(&change)
                    .map(|(old, new)| old * (new - old))
                    .sum();
                let length: f64 = last
                    .iter()
                    .zip(&change)
                    .map(|(old, new)| (new - old).powi(2))
                    .sum();
                let aitken = -damping * along / length;
                damping = if aitken > 0.0 {
                    aitken.clamp(0.02, 0.98)
                } else {
                    0.5
                };
            }
            last = change;
            for (sketch, reply) in sketches.iter_mut().zip(&replies) {
                sketch.move_towards(reply, damping);
            }
        }
        Ok(None)
    }

    pub fn rivals(&self, sketches: &[Sketch]) -> Result<Rivals> {
        let nodes = self
            .agents
            .iter()
            .zip(sketches)
            .map(|(agent, sketch)| self.nodes_of(agent, sketch));
        let nodes: Vec<Vec<Node>> = nodes.try_collect()?;
        let mut point = vec![0.0; self.game.spare_variable()];
        for moment in self.moments.iter().flat_map(|own| &own.moments) {
            let terms = nodes[moment.agent].iter().map(|[weight, own, action]| {
                weight * own.powi(moment.of_type as i32) * action.powi(moment.of_action as i32)
            });
            point.push(terms.sum());
        }
        Ok(Rivals { nodes, point })
    }

    fn nodes_of(&self, agent: &Agent, sketch: &Sketch) -> Result<Vec<Node>> {
        let Some((draw, _)) = agent.draw else {
            return Ok(vec![[1.0, 0.0, sketch.values[0]]]);
        };
        let mut marginals = self.agents.iter().flat_map(|own| &own.marginals);
        let is_other = |others: &[usize]| {
            others
                .iter()
                .any(|&k| self.agents[k].draw.is_some_and(|own| own.0 == draw))
        };
        let type_matters =
            marginals.any(|(own, others)| is_other(others) && own.depends_on(variable(draw)));

        let [first, second] = sketch.chances;
        let mut nodes = Vec::new();
        for ((chance, weight), action) in tanh_sinh(first, second, self.nodes)
            .into_iter()
            .zip(&sketch.values)
        {
            nodes.push([weight, agent.type_at(chance)?, *action]);
        }
        for ((from, to), action) in [(0.0, first), (second, 1.0)].into_iter().zip(sketch.outer) {
            let rule = match type_matters {
                true => tanh_sinh(from, to, self.nodes),
                false => vec![(from, to - from)],
            };
            for (chance, weight) in rule {
                nodes.push([weight, agent.type_at(chance)?, action]);
            }
        }
        nodes.retain(|node| node[0] > 1e-15);
        Ok(nodes)
    }

    fn reply(&self, agent: usize, rivals: &Rivals, old: &Sketch) -> Result<Sketch> {
        let own = &self.agents[agent];
        if own.decision.is_none() {
            return Ok(old.clone());
        }
        let best = |chance: f64, guess: f64| self.best(agent, own.type_at(chance)?, rivals, guess);
        let mut reply = old.clone();
        reply.outer = [best(0.0, old.outer[0])?, best(1.0, old.outer[1])?];
        reply.chances = [0.0, 1.0];
        if own.draw.is_none() || reply.outer[0] == reply.outer[1] {
            reply.values.fill(best(0.5, reply.outer[0])?);
            return Ok(reply);
        }

        // An end is left at the type whose slope is zero there.
        for (chance, action) in reply.chances.iter_mut().zip(reply.outer) {
            if action == own.ends.0 || action == own.ends.1 {
                let slope = |chance: f64| {
                    self.marginal(
                        agent,
                        own.type_at(chance)?,
                        inside(action, own.ends.0),
                        rivals,
                    )
                };
                *chance = root(&slope, 0.0, 1.0)?;
            }
        }
        let [first, second] = reply.chances;
        reply.chances[1] = second.max(first);
        for ((chance, _), value) in tanh_sinh(first, second.max(first), self.nodes)
            .into_iter()
            .zip(&mut reply.values)
        {
            *value = best(chance, *value)?;
        }
        Ok(reply)
    }
}

impl Sketch {
    /// Its actions, each times the root of its weight, and those of its tails times their chances.
    fn weighted(&self) -> Vec<f64> {
        let [first, second] = self.chances;
        if let [only] = self.values[..] {
            return vec![only];
        }
        let rule = tanh_sinh(0.0, 1.0, self.values.len());
        let inner = rule
            .iter()
            .zip(&self.values)
            .map(|(node, value)| node.1.sqrt() * (second - first) * value);
        inner
            .chain([first * self.outer[0], (1.0 - second) * self.outer[1]])
            .collect()
    }

    fn move_towards(&mut self, other: &Sketch, share: f64) {
        let own = self
            .chances
            .iter_mut()
            .chain(&mut self.outer)
            .chain(&mut self.values);
        for (own, other) in own.zip(
            other
                .chances
                .iter()
                .chain(&other.outer)
                .chain(&other.values),
        ) {
            *own += share * (other - *own);
        }
    }
}
