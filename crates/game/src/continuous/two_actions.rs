//! A Bayesian game in which each player learns a continuous type, and then chooses between two actions.

use super::{Continuous, Range, Seen, variable};
use crate::Label;
use crate::auction::Distribution;
use selten_math::polynomial::Multivariate;
use selten_math::{Control, Error, Result};

#[derive(Clone, Debug)]
pub struct TwoActionGame {
    pub players: Vec<Label>,
    /// By player. The types are independent.
    pub distributions: Vec<Distribution>,
    /// By player.
    pub actions: Vec<[Label; 2]>,
    /// By profile, in which bit k is player k's action; by player. Variable k is player k's type.
    pub payoffs: Vec<Vec<Multivariate>>,
}

impl TwoActionGame {
    /// It is an error unless the game has this form.
    pub fn new(game: &Continuous, control: &Control) -> Result<TwoActionGame> {
        let mut distributions = Vec::new();
        let mut actions = Vec::new();
        let mut type_variables = Vec::new();
        for (player, name) in game.players.iter().enumerate() {
            let unfit = || {
                Error::Invalid(format!(
                    "cutoffs need each player to have a continuous type, to see nothing else, and to choose once between two actions, but {name} does not"
                ))
            };
            let (draw, distribution) = type_of(game, player).ok_or_else(unfit)?;
            actions.push(two_actions(game, player, draw).ok_or_else(unfit)?);
            distributions.push(distribution.clone());
            type_variables.push(variable(draw));
        }

        let mut payoffs = Vec::new();
        for profile in 0..1 << game.players.len() {
            control.check()?;
            let paid = payoffs_at(game, profile, &type_variables).ok_or_else(|| {
                Error::Invalid("the payoffs are not polynomials in the types".into())
            })?;
            payoffs.push(paid);
        }
        Ok(TwoActionGame {
            players: game.players.clone(),
            distributions,
            actions,
            payoffs,
        })
    }

    /// The highest power of a player's type in anybody's payoff.
    pub fn degree_in_type(&self, player: usize) -> usize {
        let payoffs = self.payoffs.iter().flatten();
        let degrees = payoffs.map(|payoff| payoff.degree_in(player));
        degrees.max().unwrap_or(0)
    }
}

/// The decision that draws a player's type, and what it is drawn from.
fn type_of(game: &Continuous, player: usize) -> Option<(usize, &Distribution)> {
    for (draw, decision) in game.decisions.iter().enumerate() {
        if let Range::Draw { law, is_type: true } = &decision.range
            && let Some(distribution) = law.as_fixed()
            && decision.player == player
        {
            return Some((draw, distribution));
        }
    }
    None
}

/// If the player chooses once, having seen just their type.
fn two_actions(game: &Continuous, player: usize, draw: usize) -> Option<[Label; 2]> {
    let [only] = Vec::from_iter(game.decisions_of(player))[..] else {
        return None;
    };
    let decision = &game.decisions[only];
    if decision.seen != [Seen::Number(draw)] {
        return None;
    }
    decision.actions()?.to_vec().try_into().ok()
}

fn payoffs_at(
    game: &Continuous,
    profile: usize,
    type_variables: &[usize],
) -> Option<Vec<Multivariate>> {
    let formulas = game.expected(0, &|decision| {
        (profile >> game.decisions[decision].player) & 1
    })?;
    let mut payoffs = Vec::new();
    for formula in formulas {
        payoffs.push(formula.as_multivariate()?.renamed(&|old| {
            let player = type_variables.iter().position(|&own| own == old);
            player.unwrap_or(old)
        }));
    }
    Some(payoffs)
}
