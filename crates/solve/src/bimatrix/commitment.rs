//! The best mixed strategy to commit to, by one linear program for each reply (Conitzer and Sandholm, 2006).

use std::cmp::Reverse;

use super::polytope::Polytope;
use crate::table::solve_matrix_game;
use selten_game::Table;
use selten_math::linear::Scaled;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::table::{best_responses, expected};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commitment {
    /// The follower's strategy is the best response that the leader likes most.
    pub profile: Vec<Vec<Rational>>,
    pub payoffs: Vec<Rational>,
}

pub fn commit(table: &Table, leader: usize, control: &Control) -> Result<Commitment> {
    super::require_two_players(table)?;
    let polytopes = Polytope::both(table);
    let follower = 1 - leader;
    let (mix, reply) = best_inducement(table, &polytopes[leader], &polytopes[follower], control)?;
    let mut profile = table.pure_profile(reply * table.stride(follower));
    profile[leader] = mix;
    if !best_responses(table, follower, &profile, control)?
        .0
        .contains(&reply)
    {
        return Err(Error::Failed(
            "the commitment did not pass the check".into(),
        ));
    }
    Ok(Commitment {
        payoffs: expected(table, &profile, control)?,
        profile,
    })
}

/// `leading` holds the follower's payoffs, and `following` the leader's.
fn best_inducement(
    table: &Table,
    leading: &Polytope,
    following: &Polytope,
    control: &Control,
) -> Result<(Vec<Rational>, usize)> {
    let actions = 0..leading.own;
    if table.constant_sum().is_some() {
        let payoffs = actions.flat_map(|action| {
            (0..leading.other).map(move |reply| following.payoff(reply, action).clone())
        });
        let saddle = solve_matrix_game(&payoffs.collect::<Vec<_>>(), leading.other, control)?;
        return Ok((
            saddle.row,
            saddle
                .column
                .iter()
                .position(Rational::is_positive)
                .unwrap_or(0),
        ));
    }
    let hope = |reply: usize| {
        actions
            .clone()
            .map(|action| following.payoff(reply, action))
            .max()
    };
    let mut replies: Vec<usize> = (0..leading.other).collect();
    replies.sort_by_cached_key(|&reply| Reverse(hope(reply)));
    let mut best: Option<(Rational, Vec<Rational>, usize)> = None;
    for (done, &reply) in replies.iter().enumerate() {
        control.report("replies", done as u64, Some(replies.len() as u64))?;
        let known = best.as_ref().map(|(value, ..)| value);
        if hope(reply) <= known {
            break;
        }
        if let Some((value, mix)) = induce(leading, following, reply, known, control)? {
            best = Some((value, mix, reply));
        }
    }
    best.map(|(_, mix, reply)| (mix, reply))
        .ok_or_else(|| Error::Failed("no reply could be induced".into()))
}

/// The leader's best strategy that induces the reply, if it beats `known`. Rival replies are added as they object.
fn induce(
    leading: &Polytope,
    following: &Polytope,
    reply: usize,
    known: Option<&Rational>,
    control: &Control,
) -> Result<Option<(Rational, Vec<Rational>)>> {
    let mut program = Program::new();
    let actions = program.variables(leading.own);
    program.constrain(
        actions.clone().map(|action| (action, Rational::ONE)),
        Relation::Equal,
        Rational::ONE,
    );
    let edge =
        |rival: usize, action: usize| leading.payoff(action, rival) - leading.payoff(action, reply);
    let mut batch = 4;
    loop {
        let objective = actions
            .clone()
            .map(|action| (action, following.payoff(reply, action).clone()));
        let optimum = program.maximize(objective, control)?.optimum();
        let Some(optimum) = optimum.filter(|optimum| Some(&optimum.value) > known) else {
            return Ok(None);
        };
        let weights = Scaled::new(&optimum.primal)
            .numerators
            .into_iter()
            .map(Rational::from);
        let support: Vec<(usize, Rational)> = weights
            .enumerate()
            .filter(|(_, weight)| !weight.is_zero())
            .collect();
        let gain = |rival: usize| {
            (
                support
                    .iter()
                    .map(|(action, weight)| edge(rival, *action) * weight)
                    .sum(),
                rival,
            )
        };
        let mut objections: Vec<(Rational, usize)> = (0..leading.other).map(gain).collect();
        objections.retain(|(gain, _)| gain.is_positive());
        if objections.is_empty() {
            return Ok(Some((optimum.value, optimum.primal)));
        }
        objections.sort();
        for &(_, rival) in objections.iter().rev().take(batch) {
            program.constrain(
                actions.clone().map(|action| (action, edge(rival, action))),
                Relation::AtMost,
                Rational::ZERO,
            );
        }
        batch *= 2;
    }
}
