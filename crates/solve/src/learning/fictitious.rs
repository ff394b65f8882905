//! Fictitious play (Brown, 1951): all at once, each player best responds to how often each other has played what.
//!
//! The averages converge in zero-sum games (Robinson, 1951) and in potential games, and not in general (Shapley, 1964).
//! Everything is exact, so a tie is a tie, and it goes to the first action.

use super::exact::{Visits, check_actions, first_best, range, replies, weighted_gains};
use super::run::{Checkpoint, Ending, Length, PureObserver, Run};
use selten_game::Table;
use selten_math::{Control, Error, Rational, Result};

/// The most rounds of a run that has no length.
const LIMIT: u64 = 1_000_000;
/// Averages have converged once nobody has gained this share of their range by leaving them, for half of the run.
const TOLERANCE: (i64, i64) = (1, 200);
/// Early on the averages pass through equilibria by accident.
const FEWEST_ROUNDS_TO_CONVERGE: u64 = 100;

/// `counts[player][other][action]`: how often a player has seen another take an action. A player's own are unused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Beliefs {
    pub counts: Vec<Vec<Vec<Rational>>>,
}

impl Beliefs {
    pub fn none(table: &Table) -> Beliefs {
        let zeros: Vec<_> = table
            .sizes()
            .into_iter()
            .map(|size| vec![Rational::ZERO; size])
            .collect();
        Beliefs {
            counts: vec![zeros.clone(); zeros.len()],
        }
    }

    pub fn observe(&mut self, actions: &[usize]) {
        for seen in &mut self.counts {
            seen.iter_mut()
                .zip(actions)
                .for_each(|(counts, &action)| counts[action] += Rational::ONE);
        }
    }

    /// What each of a player's actions would have earned in all, against the counts.
    pub fn scores(&self, table: &Table, player: usize) -> Vec<Rational> {
        weighted_gains(table, player, &self.counts[player])
    }

    fn check(&self, table: &Table) -> Result<()> {
        let sizes = table.sizes();
        let fits = |seen: &Vec<Vec<Rational>>| seen.iter().map(Vec::len).eq(sizes.iter().copied());
        if self.counts.len() != sizes.len() || !self.counts.iter().all(fits) {
            return Err(Error::Invalid(
                "each player needs a count for each action of each other player".into(),
            ));
        }
        if self
            .counts
            .iter()
            .flatten()
            .flatten()
            .any(Rational::is_negative)
        {
            return Err(Error::Invalid("a count cannot be negative".into()));
        }
        Ok(())
    }
}

/// `start` holds the first round's actions, for the players who are not to choose them from their counts.
pub fn fictitious_play(
    table: &Table,
    mut beliefs: Beliefs,
    start: &[Option<usize>],
    length: Length,
    mut observer: PureObserver,
    control: &Control,
) -> Result<Run> {
    beliefs.check(table)?;
    let last_round = length.last_round(LIMIT)?;
    let players = 0..table.players().len();
    let mut scores: Vec<_> = players
        .clone()
        .map(|player| beliefs.scores(table, player))
        .collect();
    let opening = |player: usize| {
        start
            .get(player)
            .copied()
            .flatten()
            .unwrap_or(first_best(&scores[player]).0)
    };
    let mut actions: Vec<_> = players.clone().map(opening).collect();
    check_actions(table, &actions)?;
    let tolerance = Rational::new(TOLERANCE.0, TOLERANCE.1);
    let tolerances: Vec<_> = players
        .clone()
        .map(|player| range(table, player) * &tolerance)
        .collect();
    let work = if players.len() == 2 {
        table.sizes().iter().sum()
    } else {
        table.cells() * players.len()
    };
    let between_checks = ((1 << 16) / work).max(1) as u64;
    let (mut visits, mut rounds, mut checkpoint, mut close_since) =
        (Visits::new(table), 0, 1, None);
    let ending = loop {
        rounds += 1;
        let cell = table.cell(&actions);
        visits.add(cell);
        beliefs.observe(&actions);
        if let Some(observer) = &mut observer {
            observer(&actions)?;
        }
        for (player, scores) in scores.iter_mut().enumerate() {
            if players.len() == 2 {
                scores
                    .iter_mut()
                    .zip(replies(table, player, cell))
                    .for_each(|(score, payoff)| *score += payoff);
            } else {
                *scores = beliefs.scores(table, player);
            }
        }
        if rounds % between_checks == 0 && control.report("rounds", rounds, length.rounds).is_err()
        {
            break Ending::Stopped;
        }
        if rounds == checkpoint {
            // Only the second half of a run decides whether it has converged.
            checkpoint = Checkpoint::after(rounds).min(last_round);
            if length.rounds.is_none() || length.until.is_some() || 2 * checkpoint >= last_round {
                let Ok(gaps) = visits.nash_gaps(control) else {
                    break Ending::Stopped;
                };
                let is_close = gaps
                    .iter()
                    .zip(&tolerances)
                    .all(|(gap, tolerance)| gap <= tolerance);
                close_since = if is_close {
                    close_since.or(Some(rounds))
                } else {
                    None
                };
                let has_converged = match length.until {
                    Some(until) => gaps.iter().all(|gap| gap.to_f64() <= until),
                    None => {
                        close_since
                            .is_some_and(|since| rounds >= FEWEST_ROUNDS_TO_CONVERGE.max(2 * since))
                            || players
                                .clone()
                                .all(|player| stays_for_good(table, &beliefs, &actions, player))
                    }
                };
                if has_converged
                    && (length.rounds.is_none() || length.until.is_some() || rounds == last_round)
                {
                    break Ending::Converged;
                }
            }
            if rounds == last_round {
                break length.ending();
            }
        }
        actions
            .iter_mut()
            .zip(&scores)
            .for_each(|(action, scores)| *action = first_best(scores).0);
    };
    visits.into_run(rounds, ending, Vec::new(), control)
}

/// Whether a player would keep this action however many more rounds the others kept theirs.
///
/// After k more rounds each action's score is a polynomial in k. It is enough that the action leads in every term.
fn stays_for_good(table: &Table, beliefs: &Beliefs, actions: &[usize], player: usize) -> bool {
    let own = actions[player];
    if first_best(replies(table, player, table.cell(actions))).1
        > &table.payoffs(player)[table.cell(actions)]
    {
        return false;
    }
    let mut terms = vec![vec![Rational::ZERO; table.actions(player).len()]; actions.len()];
    for cell in (0..table.cells()).filter(|&cell| table.action_at(cell, player) == 0) {
        let mut weight = vec![Rational::ONE];
        for other in (0..actions.len()).filter(|&other| other != player) {
            let action = table.action_at(cell, other);
            let mut product: Vec<_> = weight
                .iter()
                .map(|term| term * &beliefs.counts[player][other][action])
                .collect();
            if action == actions[other] {
                product.push(Rational::ZERO);
                product[1..]
                    .iter_mut()
                    .zip(&weight)
                    .for_each(|(higher, term)| *higher += term);
            }
            weight = product;
        }
        for (scores, weight) in terms
            .iter_mut()
            .zip(&weight)
            .filter(|(_, weight)| !weight.is_zero())
        {
            scores
                .iter_mut()
                .zip(replies(table, player, cell))
                .for_each(|(score, payoff)| *score += weight * payoff);
        }
    }
    first_best(&terms[0]).0 == own
        && terms
            .iter()
            .all(|scores| first_best(scores).1 == &scores[own])
}
