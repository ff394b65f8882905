//! Fictitious play (Brown, 1951): all at once, each player best responds to how often each other has played what.
//!
//! The averages converge in zero-sum games (Robinson, 1951) and in potential games, and not in general (Shapley, 1964).
//! Everything is exact, so a tie is a tie, and it goes to the first action.

use super::check::nash_gains;
use super::exact::{Visits, action_payoffs, check_actions, first_best, range};
use super::run::{Checkpoint, Ending, PureObserver, Run};
use super::settings::Length;
use selten_game::Table;
use selten_math::{Control, Error, Rational, Result};

/// The most rounds of a run that has no length.
const LIMIT: u64 = 1_000_000;
/// Averages have converged once nobody has gained their range divided by this by leaving them, for half of the run.
const PRECISION: i64 = 200;
/// Early on the averages pass through equilibria by accident.
const FEWEST_ROUNDS_TO_CONVERGE: u64 = 100;
/// Operations between two looks at the control.
const WORK_BETWEEN_CHECKS: usize = 1 << 16;

/// `counts[player][other][action]`: how often a player has seen another take an action. A player's own are unused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Beliefs {
    pub counts: Vec<Vec<Vec<Rational>>>,
}

impl Beliefs {
    pub fn none(table: &Table) -> Beliefs {
        let sizes = table.sizes();
        let zeros = sizes.iter().map(|&size| vec![Rational::ZERO; size]);
        Beliefs {
            counts: vec![zeros.collect(); sizes.len()],
        }
    }

    pub fn observe(&mut self, actions: &[usize]) {
        for seen in &mut self.counts {
            for (counts, &action) in seen.iter_mut().zip(actions) {
                counts[action] += Rational::ONE;
            }
        }
    }

    /// What each of a player's actions would have earned in all, against the counts.
    pub fn scores(&self, table: &Table, player: usize) -> Vec<Rational> {
        // A profile of the others weighs as much as the product of its actions' counts.
        let mut profiles = vec![(0, Rational::ONE)];
        for (other, counts) in self.counts[player].iter().enumerate() {
            if other != player {
                profiles = extended(&profiles, counts, table.stride(other));
            }
        }

        let mut scores = vec![Rational::ZERO; table.actions(player).len()];
        for (cell, weight) in profiles {
            add_scaled(&mut scores, &weight, action_payoffs(table, player, cell));
        }
        scores
    }

    fn check(&self, table: &Table) -> Result<()> {
        let sizes = table.sizes();
        let mut shapes = self.counts.iter().map(|seen| seen.iter().map(Vec::len));
        if self.counts.len() != sizes.len() || !shapes.all(|shape| shape.eq(sizes.clone())) {
            return Err(Error::Invalid(
                "each player needs a count for each action of each other player".into(),
            ));
        }
        let mut counts = self.counts.iter().flatten().flatten();
        if counts.any(Rational::is_negative) {
            return Err(Error::Invalid("a count cannot be negative".into()));
        }
        Ok(())
    }
}

/// Weighted cells, each followed by every action that one more player has been seen to take.
fn extended(
    cells: &[(usize, Rational)],
    counts: &[Rational],
    stride: usize,
) -> Vec<(usize, Rational)> {
    let mut extended = Vec::new();
    for (cell, weight) in cells {
        for (action, count) in counts.iter().enumerate() {
            if !count.is_zero() {
                extended.push((cell + action * stride, weight * count));
            }
        }
    }
    extended
}

fn add_scaled<'a>(
    scores: &mut [Rational],
    weight: &Rational,
    payoffs: impl Iterator<Item = &'a Rational>,
) {
    for (score, payoff) in scores.iter_mut().zip(payoffs) {
        *score += weight * payoff;
    }
}

/// `start` holds the first round's actions, for the players who are not to choose them from their counts.
pub fn fictitious_play(
    table: &Table,
    beliefs: Beliefs,
    start: &[Option<usize>],
    length: Length,
    mut observer: PureObserver,
    control: &Control,
) -> Result<Run> {
    beliefs.check(table)?;
    let last_round = length.last_round(LIMIT)?;
    let mut play = Play::new(table, beliefs, start)?;
    let between_checks = (WORK_BETWEEN_CHECKS / play.work()).max(1) as u64;
    let may_end_early = length.rounds.is_none() || length.until.is_some();
    let mut rounds = 0;
    let mut checkpoint = 1;
    let ending = loop {
        rounds += 1;
        play.record();
        if let Some(observer) = &mut observer {
            observer(&play.actions)?;
        }
        if rounds % between_checks == 0 && control.report("rounds", rounds, length.rounds).is_err()
        {
            break Ending::Stopped;
        }

        if rounds == checkpoint {
            checkpoint = Checkpoint::after(rounds).min(last_round);

            // Only the second half of a run decides whether it has converged.
            if may_end_early || 2 * checkpoint >= last_round {
                let Ok(has_converged) = play.has_converged(rounds, length.until, control) else {
                    break Ending::Stopped;
                };
                if has_converged && (may_end_early || rounds == last_round) {
                    break Ending::Converged;
                }
            }
            if rounds == last_round {
                break length.ending();
            }
        }
        play.best_respond();
    };
    play.visits.into_run(rounds, ending, control)
}

struct Play<'a> {
    table: &'a Table,
    beliefs: Beliefs,
    /// By player: [`Beliefs::scores`], kept up to date.
    scores: Vec<Vec<Rational>>,
    /// Those of the current round.
    actions: Vec<usize>,
    visits: Visits<'a>,
    /// By player: the gain up to which the averages count as close to an equilibrium.
    thresholds: Vec<Rational>,
    /// The round since which they have been close at every checkpoint.
    close_since: Option<u64>,
}

impl<'a> Play<'a> {
    fn new(table: &'a Table, beliefs: Beliefs, start: &[Option<usize>]) -> Result<Play<'a>> {
        let mut scores = Vec::new();
        let mut actions = Vec::new();
        let mut thresholds = Vec::new();
        for player in 0..table.players().len() {
            scores.push(beliefs.scores(table, player));
            let (best, _) = first_best(&scores[player]);
            actions.push(start.get(player).copied().flatten().unwrap_or(best));
            thresholds.push(range(table.payoffs(player)) / Rational::from(PRECISION));
        }
        check_actions(table, &actions)?;
        Ok(Play {
            table,
            beliefs,
            scores,
            actions,
            visits: Visits::new(table),
            thresholds,
            close_since: None,
        })
    }

    /// Operations in a round.
    fn work(&self) -> usize {
        match self.table.sizes()[..] {
            [rows, columns] => rows + columns,
            _ => self.table.cells() * self.actions.len(),
        }
    }

    /// Everybody sees the actions of the current round.
    fn record(&mut self) {
        let cell = self.table.cell(&self.actions);
        self.visits.add(cell);
        self.beliefs.observe(&self.actions);
        for (player, scores) in self.scores.iter_mut().enumerate() {
            if self.actions.len() == 2 {
                // Against one other player, the scores are linear in the counts.
                let payoffs = action_payoffs(self.table, player, cell);
                for (score, payoff) in scores.iter_mut().zip(payoffs) {
                    *score += payoff;
                }
            } else {
                *scores = self.beliefs.scores(self.table, player);
            }
        }
    }

    fn best_respond(&mut self) {
        for (action, scores) in self.actions.iter_mut().zip(&self.scores) {
            (*action, _) = first_best(scores);
        }
    }

    fn has_converged(
        &mut self,
        rounds: u64,
        until: Option<f64>,
        control: &Control,
    ) -> Result<bool> {
        let gains = nash_gains(self.table, &self.visits.average(), control)?;
        if let Some(until) = until {
            return Ok(gains.iter().all(|gain| gain.to_f64() <= until));
        }

        // The averages have been close for the second half of the run.
        let mut pairs = gains.iter().zip(&self.thresholds);
        if pairs.all(|(gain, threshold)| gain <= threshold) {
            let since = *self.close_since.get_or_insert(rounds);
            if rounds >= FEWEST_ROUNDS_TO_CONVERGE.max(2 * since) {
                return Ok(true);
            }
        } else {
            self.close_since = None;
        }

        // Or the profile is absorbing.
        Ok((0..self.actions.len()).all(|player| self.keeps_action(player)))
    }

    /// Whether a player would keep this action however many more rounds the others kept theirs.
    ///
    /// After k more rounds each action's score is a polynomial in k. It is enough that the action leads in every term.
    fn keeps_action(&self, player: usize) -> bool {
        // The highest term is the payoff against the current actions, which is quick to test.
        let table = self.table;
        let cell = table.cell(&self.actions);
        let (_, best) = first_best(action_payoffs(table, player, cell));
        if *best > table.payoffs(player)[cell] {
            return false;
        }

        // By power of k, by action.
        let zeros = vec![Rational::ZERO; table.actions(player).len()];
        let mut terms = vec![zeros; self.actions.len()];
        for cell in table.against(player) {
            for (scores, weight) in terms.iter_mut().zip(self.future_weight(player, cell)) {
                if !weight.is_zero() {
                    add_scaled(scores, &weight, action_payoffs(table, player, cell));
                }
            }
        }

        // A tie goes to the first action, so the constant term must put this one first.
        let action = self.actions[player];
        let mut all_terms = terms.iter();
        first_best(&terms[0]).0 == action
            && all_terms.all(|scores| *first_best(scores).1 == scores[action])
    }

    /// The weight that a player gives the others' actions in a cell after k more rounds, by power of k.
    fn future_weight(&self, player: usize, cell: usize) -> Vec<Rational> {
        let mut weight = vec![Rational::ONE];
        for other in (0..self.actions.len()).filter(|&other| other != player) {
            // Multiply by the count, which grows by k if this is the action that is kept.
            let action = self.table.action_at(cell, other);
            let count = &self.beliefs.counts[player][other][action];
            let mut product: Vec<_> = weight.iter().map(|term| term * count).collect();
            if action == self.actions[other] {
                product.push(Rational::ZERO);
                for (higher, term) in product[1..].iter_mut().zip(&weight) {
                    *higher += term;
                }
            }
            weight = product;
        }
        weight
    }
}
