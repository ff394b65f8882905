//! A game as what each of its players may face, with the chances of that in floats.

use selten_game::Table;
use selten_game::counts::{Counts, ranges};
use selten_math::Rational;

/// For each player of the game: the share of its terms below which a sum has cancelled.
pub(super) const CANCELLED: f64 = 1e-14;

/// A game as what each player may face. A profile is flat, with a block of probabilities for each kind of player.
pub trait Situations {
    fn player_count(&self) -> usize;

    /// The number of actions in each block.
    fn block_sizes(&self) -> Vec<usize>;

    /// The logarithm of the probability of each thing that the others may do.
    fn log_chances(&self, block: usize, logs: &[f64]) -> Vec<f64>;

    /// The probabilities themselves, which may underflow.
    fn chances(&self, block: usize, profile: &[f64]) -> Vec<f64> {
        let logs: Vec<f64> = profile.iter().map(|own| own.ln()).collect();
        self.log_chances(block, &logs)
            .into_iter()
            .map(f64::exp)
            .collect()
    }

    /// What the action pays in each of those situations.
    fn payoffs_of(&self, block: usize, action: usize) -> Vec<&Rational>;

    /// Whether a block weighs its situations by Bayes' rule, so that even the least likely moves can matter.
    fn has_beliefs(&self) -> bool {
        false
    }

    fn expected_payoffs(&self, profile: &[f64]) -> Vec<f64> {
        (0..self.block_sizes().len())
            .map(|block| self.expected_payoff(block, profile))
            .collect()
    }

    /// What a player of the block expects. A sum that cancels to within rounding is 0.
    fn expected_payoff(&self, block: usize, profile: &[f64]) -> f64 {
        let chances = self.chances(block, profile);
        let mix = &profile[ranges(&self.block_sizes()).swap_remove(block)];
        let mut sum = 0.0;
        let mut size = 0.0;
        for (action, &own) in mix.iter().enumerate() {
            if own <= 0.0 {
                continue;
            }
            for (&chance, payoff) in chances.iter().zip(self.payoffs_of(block, action)) {
                // A payoff that is out of play may be too large for a float.
                if chance > 0.0 {
                    let term = own * chance * payoff.to_f64();
                    sum += term;
                    size += term.abs();
                }
            }
        }
        let is_noise = sum.abs() < CANCELLED * self.player_count() as f64 * size;
        if is_noise {
            0.0
        } else {
            sum / chances.iter().sum::<f64>()
        }
    }
}

impl Situations for Table {
    fn player_count(&self) -> usize {
        self.players().len()
    }

    fn block_sizes(&self) -> Vec<usize> {
        self.sizes()
    }

    fn log_chances(&self, block: usize, logs: &[f64]) -> Vec<f64> {
        over_profiles(self, block, logs, 0.0, |a, b| a + b)
    }

    fn chances(&self, block: usize, profile: &[f64]) -> Vec<f64> {
        over_profiles(self, block, profile, 1.0, |a, b| a * b)
    }

    fn payoffs_of(&self, block: usize, action: usize) -> Vec<&Rational> {
        let payoffs = self.payoffs(block).chunks_exact(self.stride(block));
        let mut own = Vec::with_capacity(self.cells() / self.actions(block).len());
        for run in payoffs.skip(action).step_by(self.actions(block).len()) {
            own.extend(run);
        }
        own
    }
}

/// For each profile of all but one player, in the order of the cells: the numbers of its actions, joined.
fn over_profiles(
    table: &Table,
    absent: usize,
    numbers: &[f64],
    none: f64,
    join: impl Fn(f64, f64) -> f64,
) -> Vec<f64> {
    let mut joined = vec![none];
    for (player, range) in ranges(&table.sizes()).into_iter().enumerate().rev() {
        if player != absent {
            let mut longer = Vec::with_capacity(joined.len() * range.len());
            for &own in &numbers[range] {
                longer.extend(joined.iter().map(|&later| join(own, later)));
            }
            joined = longer;
        }
    }
    joined
}

/// All play one mix.
impl Situations for Counts {
    fn player_count(&self) -> usize {
        self.others().players() + 1
    }

    fn block_sizes(&self) -> Vec<usize> {
        vec![self.actions().len()]
    }

    fn log_chances(&self, _: usize, logs: &[f64]) -> Vec<f64> {
        let others = self.others().players();
        // By action, by count: the logarithm of probability^count / count!.
        let mut terms = vec![vec![0.0]; logs.len()];
        let mut orders = 0.0;
        for count in 1..=others {
            orders += (count as f64).ln();
            for (own, log) in terms.iter_mut().zip(logs) {
                own.push(count as f64 * log - orders);
            }
        }
        // Each tally has its multinomial probability.
        let mut chances = Vec::with_capacity(self.others().count());
        for tally in self.others().iter() {
            let factors = tally.iter().zip(&terms).map(|(&count, own)| own[count]);
            chances.push(orders + factors.sum::<f64>());
        }
        chances
    }

    fn payoffs_of(&self, _: usize, action: usize) -> Vec<&Rational> {
        (0..self.others().count())
            .map(|rank| &self.against(rank)[action])
            .collect()
    }
}
