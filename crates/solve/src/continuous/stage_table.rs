//! A continuous stage game as the table that trigger strategies see.
//!
//! Automata that name a few actions and treat all others alike make those others one action, and it pays what the best
//! of them would. That is the most that a deviation can take, so the table has the same equilibria.

use selten_game::continuous::Continuous;
use selten_game::{Label, Table};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::continuous::{Profile, nearby};

/// Each player has the `named` actions and then one more, `other`. Also says whether some payoff was rounded.
pub fn stage_table(
    game: &Continuous,
    named: &[Vec<Rational>],
    other: &[Rational],
    control: &Control,
) -> Result<(Table, bool)> {
    let mut actions: Vec<Vec<Label>> = Vec::new();
    for (named, other) in named.iter().zip(other) {
        actions.push(
            named
                .iter()
                .chain([other])
                .cloned()
                .map(Label::Number)
                .collect(),
        );
    }
    let cells = Table::count_cells(actions.iter().map(Vec::len))?;
    let mut payoffs = vec![vec![Rational::ZERO; cells]; named.len()];
    let blank = Table::new(game.players.clone(), actions.clone(), payoffs.clone())?;

    // Beside the cells of named actions, only a lone deviator's payoff is ever asked for.
    let mut is_rounded = false;
    let kept = Vec::from_iter(named.iter().map(|own| Vec::from_iter(0..own.len())));
    for cell in blank.cells_among(&kept) {
        let taken = blank.actions_at(cell);
        let strategy = |decision: usize, _: &[Real]| {
            let player = game.decisions[decision].player;
            Ok(named[player][taken[player]].clone().into())
        };
        let profile = Profile::new(game, &strategy, control);
        let expected = profile.payoffs()?.0;
        for (index, decision) in game.decisions.iter().enumerate() {
            let player = decision.player;
            let best = profile.best_response(index)?;
            let most = best
                .payoff_without(&named[player])
                .filter(|_| !best.is_unbounded);
            let Some(most) = most else {
                let who = &game.players[player];
                return Err(Error::Invalid(format!(
                    "what {who} gets by deviating has no bound, or is undefined"
                )));
            };
            is_rounded |= most.as_rational().is_none();
            let gain = (nearby(most) - &best.current) * &best.reach;
            let deviating = cell + (named[player].len() - taken[player]) * blank.stride(player);
            payoffs[player][cell] = expected[player].clone();
            payoffs[player][deviating] = gain + &expected[player];
        }
    }
    let table = Table::new(game.players.clone(), actions, payoffs)?;
    Ok((table, is_rounded))
}
