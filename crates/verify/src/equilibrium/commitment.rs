//! A leader's mixed strategy in a table of two players, with the follower's reply.

use super::refuted;
use crate::Checked;
use crate::table::{are_probabilities, best_responses, payoffs_to};
use selten_game::Table;
use selten_math::{Control, Rational, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commitment {
    /// By player, by action. The follower takes `reply`.
    pub profile: Vec<Vec<Rational>>,
    /// The follower's best response that the leader likes most.
    pub reply: usize,
    pub payoffs: Vec<Rational>,
}

/// The reply must be a best response to `mix`, and no other best response may pay the leader more.
///
/// That no other mix is better rests on the solver's exact linear programs.
pub fn check_commitment(
    table: &Table,
    leader: usize,
    mix: Vec<Rational>,
    reply: usize,
    control: &Control,
) -> Result<Checked<Commitment>> {
    if mix.len() != table.actions(leader).len() || !are_probabilities(mix.iter()) {
        return Err(refuted());
    }
    let follower = 1 - leader;
    let mut profile = table.pure_profile(reply * table.stride(follower));
    profile[leader] = mix;

    let (replies, to_follower) = best_responses(table, follower, &profile, control)?;
    let place = replies.binary_search(&reply).map_err(|_| refuted())?;
    let to_leader = payoffs_to(table, leader, follower, &replies, &profile, control)?;
    if to_leader.iter().any(|payoff| *payoff > to_leader[place]) {
        return Err(refuted());
    }

    let mut payoffs = vec![to_follower; 2];
    payoffs[leader] = to_leader[place].clone();
    Ok(Checked::new(Commitment {
        profile,
        reply,
        payoffs,
    }))
}
