//! What a policy earns per round in the long run. Nothing is discounted, and nothing is earned once the game has ended.

use super::{MAX_EXACT_STAGES, Stages};
use selten_math::markov::exact::{LongRun, Row, long_run};
use selten_math::{Control, Error, Rational, Result};
use std::collections::BTreeMap;

impl Stages {
    /// By stage, in a decision process. A round is a whole state, with all its moves in turn.
    pub fn long_run(&self, policy: &[Rational], control: &Control) -> Result<LongRun> {
        if self.count() > MAX_EXACT_STAGES {
            return Err(Error::Limit(format!(
                "long-run averages are found for at most {MAX_EXACT_STAGES} states and moves in turn"
            )));
        }
        let roots = Vec::from_iter((0..self.count()).filter(|&stage| self.begins_state(stage)));
        let rounds = self.rest_of_rounds(policy, &roots);

        // The end of the game is one more state, which stays as it is.
        let end = Row {
            payoff: Rational::ZERO,
            next: vec![(roots.len(), Rational::ONE)],
        };
        let mut chain = Vec::from_iter(roots.iter().map(|&root| &rounds[root]));
        if chain
            .iter()
            .flat_map(|row| &row.next)
            .any(|(next, _)| *next == roots.len())
        {
            chain.push(&end);
        }
        let by_state = long_run(&chain, control)?;

        // A round's average is charged where it begins.
        let gains = Vec::from_iter(rounds.iter().map(|row| row.mean(&by_state.gains)));
        let mut biases = Vec::from_iter(
            rounds
                .iter()
                .map(|row| row.worth(&by_state.biases, &Rational::ONE)),
        );
        for root in roots {
            biases[root] -= &gains[root];
        }
        Ok(LongRun { gains, biases })
    }

    /// The gain that a cell leads to, and its payoff plus the bias that it leads to.
    pub fn prospect_on_average(&self, cell: usize, values: &LongRun) -> (Rational, Rational) {
        let next = self
            .successors(cell)
            .iter()
            .map(|(next, odds)| (*next as usize, odds.clone()));
        let row = Row {
            payoff: self.payoffs(cell)[0].clone(),
            next: next.collect(),
        };
        (
            row.mean(&values.gains),
            row.worth(&values.biases, &Rational::ONE),
        )
    }

    /// By stage: what is paid until its round is over, and which of the `roots` comes then.
    fn rest_of_rounds(&self, policy: &[Rational], roots: &[usize]) -> Vec<Row> {
        // Within a state, a stage leads only to later ones.
        let mut rows = vec![Row::default(); self.count()];
        for stage in (0..self.count()).rev() {
            let mut payoff = Rational::ZERO;
            let mut next = BTreeMap::<usize, Rational>::new();
            let mut onward = Vec::new();
            for (cell, share) in self.played(stage, policy, None) {
                payoff += &share * &self.payoffs(cell)[0];
                *next.entry(roots.len()).or_default() +=
                    &share * (Rational::ONE - self.survival(cell));
                let successors = self.successors(cell).iter();
                onward.extend(successors.map(|(to, odds)| (*to as usize, odds * &share)));
            }
            for (successor, odds) in onward {
                if let Ok(state) = roots.binary_search(&successor) {
                    *next.entry(state).or_default() += odds;
                    continue;
                }
                payoff += &odds * &rows[successor].payoff;
                for (state, chance) in &rows[successor].next {
                    *next.entry(*state).or_default() += chance * &odds;
                }
            }
            next.retain(|_, odds| !odds.is_zero());
            rows[stage] = Row {
                payoff,
                next: next.into_iter().collect(),
            };
        }
        rows
    }
}
