//! A continuous stage game as the table that trigger strategies see.
//!
//! Automata that name a few actions and treat all others alike make those others one action, and it pays what the best
//! of them would. That is the most that a deviation can take, so the table has the same equilibria.

use selten_game::continuous::Continuous;
use selten_game::{Label, Table};
use selten_math::{Control, Rational, Real, Result};
use selten_verify::continuous::{Profile, nearby};

/// Each player has the `named` actions and then one more, `other`. Also says whether some payoff was rounded.
pub fn stage_table(
    game: &Continuous,
    named: &[Vec<Rational>],
    other: &[Rational],
    control: &Control,
) -> Result<(Table, bool)> {
    let actions =
        Vec::from_iter(named.iter().zip(other).map(|(own, other)| {
            Vec::from_iter(own.iter().chain([other]).cloned().map(Label::Number))
        }));
    let cells = Table::count_cells(actions.iter().map(Vec::len))?;
    let mut payoffs = vec![vec![Rational::ZERO; cells]; named.len()];
    let blank = Table::new(game.players.clone(), actions.clone(), payoffs.clone())?;
    let mut is_rounded = false;
    // Only a lone deviator's payoff is ever asked for.
    for cell in blank.cells_among(&Vec::from_iter(
        named.iter().map(|own| Vec::from_iter(0..own.len())),
    )) {
        let taken = blank.actions_at(cell);
        let strategy = |decision: usize, _: &[Real]| {
            let player = game.decisions[decision].player;
            Ok(named[player][taken[player]].clone().into())
        };
        let profile = Profile::new(game, &strategy, control);
        let expected = profile.payoffs()?.0;
        for (decision, player) in game
            .decisions
            .iter()
            .map(|decision| decision.player)
            .enumerate()
        {
            let best = profile.best_response(decision)?;
            is_rounded |= best.payoff.as_rational().is_none();
            let gain = (nearby(&best.payoff) - best.current) * best.reach;
            payoffs[player][cell] = expected[player].clone();
            payoffs[player][cell + (named[player].len() - taken[player]) * blank.stride(player)] =
                gain + &expected[player];
        }
    }
    Ok((
        Table::new(game.players.clone(), actions, payoffs)?,
        is_rounded,
    ))
}
