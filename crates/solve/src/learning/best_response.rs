//! Best-response dynamics: the players take turns, and each moves to a best reply if that is a strict gain.
//!
//! It can rest only at a pure Nash equilibrium, and in a potential game it does (Monderer and Shapley, 1996).

use rustc_hash::FxHashMap;

use super::exact::{Visits, check_actions, first_best, replies};
use super::run::{Ending, Length, MAX_ROUNDS, PureObserver, Run};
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
    let players = start.len();
    let (mut cell, mut turn, mut rounds) = (table.cell(start), 0, 0);
    let (mut visits, mut first_seen, mut cycle) = (Visits::new(table), FxHashMap::default(), None);
    let ending = loop {
        if let Some(observer) = &mut observer {
            observer(&table.actions_at(cell))?;
        }
        let next_move = (turn..turn + players)
            .map(|player| player % players)
            .find_map(|player| {
                let (action, payoff) = first_best(replies(table, player, cell));
                let gain = payoff - &table.payoffs(player)[cell];
                let is_worth_it = gain.is_positive()
                    && length
                        .until
                        .is_none_or(|until| until == 0.0 || gain.to_f64() > until);
                is_worth_it.then_some((player, action))
            });
        if let (Some((player, _)), None) = (next_move, cycle)
            && let Some(first) = first_seen.insert((cell, player), rounds)
        {
            cycle = Some(Ending::Cycle {
                first,
                period: rounds - first,
            });
        }
        visits.add(cell);
        let Some((player, action)) = next_move else {
            break Ending::Converged;
        };
        if rounds == last_round || (cycle.is_some() && length.rounds.is_none()) {
            break cycle.unwrap_or(length.ending());
        }
        if rounds % 64 == 0 && control.report("moves", rounds, length.rounds).is_err() {
            break Ending::Stopped;
        }
        cell = cell - table.action_at(cell, player) * table.stride(player)
            + action * table.stride(player);
        (turn, rounds) = (player + 1, rounds + 1);
    };
    visits.into_run(rounds, ending, Vec::new(), control)
}
