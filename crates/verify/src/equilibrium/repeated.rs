//! Subgame-perfect equilibria of a repeated game with a last round or a discount.

use super::refuted;
use crate::Checked;
use crate::repeated::one_shot;
use selten_game::repeated::{Automaton, ProductAutomaton, Reach, Repeated};
use selten_math::{Control, Rational, Result};

/// The profile in which each player's automaton starts in this state, and what it pays.
#[derive(Clone, Debug)]
pub struct Start {
    pub state: usize,
    pub payoffs: Vec<Rational>,
}

/// Each of the automata's first `count` states, if nobody gains in any round that can follow one.
pub fn check_starts(
    game: &Repeated,
    automata: &[Automaton],
    count: usize,
    control: &Control,
) -> Result<Vec<Checked<Start>>> {
    let horizon = &game.horizon;
    let discount = horizon.discount().ok_or_else(refuted)?;
    let machine = ProductAutomaton::from_starts(
        &game.stage,
        automata,
        count,
        horizon.rounds(),
        Reach::All,
        control,
    )?;

    let mut payoffs = vec![Vec::new(); count];
    for player in 0..automata.len() {
        let values = machine.values(player, horizon, control)?;
        if one_shot(&machine, player, &values, discount, control)?.is_some() {
            return Err(refuted());
        }
        for (paid, value) in payoffs.iter_mut().zip(values) {
            paid.push(value);
        }
    }
    let starts = payoffs.into_iter().enumerate();
    Ok(starts
        .map(|(state, payoffs)| Checked::new(Start { state, payoffs }))
        .collect())
}
