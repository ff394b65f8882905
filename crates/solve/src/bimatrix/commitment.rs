//! The best mixed strategy to commit to, by one linear program for each reply (Conitzer and Sandholm, 2006).

use std::cmp::Reverse;

use super::polytope::Polytope;
use crate::table::solve_matrix_game;
use selten_game::Table;
use selten_math::linear::Scaled;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::commitment::{Commitment, check_commitment};

/// This many rival replies are added to a program at first, and twice as many each time after.
const FIRST_RIVALS: usize = 4;

/// The leader's best strategy, when the follower breaks ties in the leader's favour.
pub fn commit(table: &Table, leader: usize, control: &Control) -> Result<Checked<Commitment>> {
    super::require_two_players(table)?;
    let polytopes = Polytope::both(table);
    let game = Stackelberg {
        leading: polytopes[leader],
        following: polytopes[1 - leader],
    };
    let best = if table.constant_sum().is_some() {
        game.maxmin(control)?
    } else {
        game.best_inducement(control)?
    };
    check_commitment(table, leader, best.mix, best.reply, control)
}

/// A strategy of the leader, and a best response to it.
struct Inducement {
    mix: Vec<Rational>,
    reply: usize,
    /// The leader's payoff.
    value: Rational,
}

/// A table, seen from the leader's side.
struct Stackelberg<'a> {
    /// Holds the follower's payoffs.
    leading: Polytope<'a>,
    /// Holds the leader's.
    following: Polytope<'a>,
}

impl Stackelberg<'_> {
    /// What each of the leader's actions pays the leader against a reply.
    fn payoffs_against(&self, reply: usize) -> impl Iterator<Item = &Rational> {
        (0..self.leading.own).map(move |action| self.following.payoff(reply, action))
    }

    /// How much more than `reply` its `rival` pays the follower against an action.
    fn edge(&self, rival: usize, reply: usize, action: usize) -> Rational {
        self.leading.payoff(action, rival) - self.leading.payoff(action, reply)
    }

    /// With a constant sum, the follower's best response is the leader's worst case.
    fn maxmin(&self, control: &Control) -> Result<Inducement> {
        let replies = self.leading.other;
        let mut payoffs = Vec::with_capacity(self.leading.own * replies);
        for action in 0..self.leading.own {
            payoffs.extend((0..replies).map(|reply| self.following.payoff(reply, action).clone()));
        }
        let saddle = solve_matrix_game(&payoffs, replies, control)?;
        let reply = saddle.column.iter().position(Rational::is_positive);
        Ok(Inducement {
            mix: saddle.row,
            reply: reply.unwrap_or(0),
            value: saddle.value,
        })
    }

    fn best_inducement(&self, control: &Control) -> Result<Inducement> {
        // The replies that could pay the leader most come first, so that the rest need no program.
        let mut replies: Vec<usize> = (0..self.leading.other).collect();
        replies.sort_by_cached_key(|&reply| Reverse(self.payoffs_against(reply).max()));

        let mut best: Option<Inducement> = None;
        for (done, &reply) in replies.iter().enumerate() {
            control.report("replies", done as u64, Some(replies.len() as u64))?;
            let known = best.as_ref().map(|best| &best.value);
            if self.payoffs_against(reply).max() <= known {
                break;
            }
            if let Some(better) = self.induce(reply, known, control)? {
                best = Some(better);
            }
        }
        best.ok_or_else(|| Error::Failed("no reply could be induced".into()))
    }

    /// The leader's best strategy that induces the reply, if it beats `known`. Rival replies are added as they object.
    fn induce(
        &self,
        reply: usize,
        known: Option<&Rational>,
        control: &Control,
    ) -> Result<Option<Inducement>> {
        let mut program = Program::new();
        let actions = program.variables(self.leading.own);
        let total = actions.clone().map(|action| (action, Rational::ONE));
        program.constrain(total, Relation::Equal, Rational::ONE);

        let mut batch = FIRST_RIVALS;
        loop {
            // With only some rivals, the optimum is an upper bound.
            let objective = self.payoffs_against(reply).cloned().enumerate();
            let optimum = program.maximize(objective, control)?.optimum();
            let Some(optimum) = optimum.filter(|optimum| Some(&optimum.value) > known) else {
                return Ok(None);
            };
            let rivals = self.better_replies(reply, &optimum.primal);
            if rivals.is_empty() {
                return Ok(Some(Inducement {
                    mix: optimum.primal,
                    reply,
                    value: optimum.value,
                }));
            }

            // Rule out the rivals that gain most.
            for &(_, rival) in rivals.iter().rev().take(batch) {
                let edges = actions
                    .clone()
                    .map(|action| (action, self.edge(rival, reply, action)));
                program.constrain(edges, Relation::AtMost, Rational::ZERO);
            }
            batch *= 2;
        }
    }

    /// The replies that do better than this one against the mix, each after a multiple of its gain, in rising order.
    fn better_replies(&self, reply: usize, mix: &[Rational]) -> Vec<(Rational, usize)> {
        // Whole weights keep the sums cheap.
        let mut support = Vec::new();
        for (action, weight) in Scaled::new(mix).numerators.into_iter().enumerate() {
            if !weight.is_zero() {
                support.push((action, Rational::from(weight)));
            }
        }

        let mut better = Vec::new();
        for rival in 0..self.leading.other {
            let terms = support
                .iter()
                .map(|(action, weight)| self.edge(rival, reply, *action) * weight);
            let gain: Rational = terms.sum();
            if gain.is_positive() {
                better.push((gain, rival));
            }
        }
        better.sort();
        better
    }
}
