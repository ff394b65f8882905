//! Best-response dynamics: the players take turns, and each moves to a best response if that is a strict gain.
//!
//! It can rest only at a pure Nash equilibrium, and in a potential game it does (Monderer and Shapley, 1996).

use rustc_hash::FxHashMap;

use super::exact::{Visits, action_payoffs, check_actions, first_best};
use super::run::{Ending, PureObserver, Run};
use super::settings::{Length, MAX_ROUNDS};
use selten_game::Table;
use selten_math::{Control, Result};

/// A round is one move. The observer sees the start and the profile after each move, and the averages are over those.
///
/// A move must gain more than `length.until`. Without a number of rounds, a cycle is followed once.
pub fn best_response_dynamics(
    table: &Table,
    start: &[usize],
    length: Length,
    mut observer: PureObserver,
    control: &Control,
) -> Result<Run> {
    check_actions(table, start)?;
    let last_round = length.last_round(MAX_ROUNDS)?;
    let mut visits = Visits::new(table);
    let mut first_seen = FxHashMap::default();
    let mut cycle = None;
    let mut cell = table.cell(start);
    let mut turn = 0;
    let mut rounds = 0;
    let ending = loop {
        if let Some(observer) = &mut observer {
            observer(&table.actions_at(cell))?;
        }
        visits.add(cell);
        let Some((player, action)) = next_move(table, cell, turn, length.until) else {
            break Ending::Converged;
        };

        // A profile and its mover decide all that follows, so if they come again, the run is in a cycle.
        if cycle.is_none()
            && let Some(first) = first_seen.insert((cell, player), rounds)
        {
            let period = rounds - first;
            cycle = Some(Ending::Cycle { first, period });
        }
        if rounds == last_round || (cycle.is_some() && length.rounds.is_none()) {
            break cycle.unwrap_or(length.ending());
        }
        if rounds % 64 == 0 && control.report("moves", rounds, length.rounds).is_err() {
            break Ending::Stopped;
        }

        let stride = table.stride(player);
        cell = cell - table.action_at(cell, player) * stride + action * stride;
        turn = player + 1;
        rounds += 1;
    };
    visits.into_run(rounds, ending, control)
}

/// The first player from `turn` on who gains more than `until`, and their first best action.
fn next_move(
    table: &Table,
    cell: usize,
    turn: usize,
    until: Option<f64>,
) -> Option<(usize, usize)> {
    let players = table.players().len();
    for player in (turn..turn + players).map(|player| player % players) {
        let (action, payoff) = first_best(action_payoffs(table, player, cell));
        let gain = payoff - &table.payoffs(player)[cell];

        // A gain too small for a float is still more than 0.
        if gain.is_positive() && until.is_none_or(|until| until == 0.0 || gain.to_f64() > until) {
            return Some((player, action));
        }
    }
    None
}
