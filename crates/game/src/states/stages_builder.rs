//! Builds the stages of a stochastic game one by one, and gives each player a copy of the cells in floats.

use super::Stages;
use selten_math::markov::Rows;
use selten_math::{Error, Rational, Result};

/// The most payoffs and transition probabilities that a game may have in all, counting every round of a horizon.
pub const MAX_STAGE_ENTRIES: usize = 50_000_000;
/// Payoffs further from 1 than this factor are rescaled before they become floats.
const WIDEST_FLOAT: f64 = 1e60;

/// Takes each stage, and then its cells in order.
#[derive(Clone, Debug)]
pub struct StagesBuilder {
    stages: Stages,
    /// By cell: the chance that the game ends.
    endings: Vec<f64>,
}

impl StagesBuilder {
    /// A discount for each player.
    pub fn new(discounts: Vec<Rational>) -> Result<StagesBuilder> {
        require_discounts(&discounts)?;
        let stages = Stages {
            discounts,
            begins_state: Vec::new(),
            first_moves: vec![0],
            first_cells: vec![0],
            payoffs: Vec::new(),
            first_successors: vec![0],
            successors: Vec::new(),
            floats: Vec::new(),
        };
        Ok(StagesBuilder {
            stages,
            endings: Vec::new(),
        })
    }

    pub fn count(&self) -> usize {
        self.stages.count()
    }

    /// `sizes` is each player's number of actions.
    pub fn stage(&mut self, begins_state: bool, sizes: &[usize]) -> Result<()> {
        let stages = &mut self.stages;
        assert!(
            sizes.len() == stages.players() && !sizes.contains(&0),
            "each player has an action"
        );
        let cells = sizes.iter().copied().fold(1, usize::saturating_mul);
        let payoffs = cells.saturating_mul(sizes.len());
        check_size(payoffs.saturating_add(stages.entries()))?;

        stages.begins_state.push(begins_state);
        stages.first_cells.push((self.endings.len() + cells) as u32);
        for size in sizes {
            stages.first_moves.push((stages.move_count() + size) as u32);
        }
        Ok(())
    }

    /// The game ends with whatever probability `successors` leaves. A stage that comes twice adds up.
    pub fn cell(
        &mut self,
        payoffs: &[Rational],
        successors: impl IntoIterator<Item = (u32, Rational)>,
    ) -> Result<()> {
        let stages = &mut self.stages;
        assert_eq!(payoffs.len(), stages.players(), "a cell pays each player");
        let mut successors = Vec::from_iter(successors);
        successors.retain(|(_, odds)| !odds.is_zero());
        let mut ending = Rational::ONE;
        for (_, odds) in &successors {
            ending -= odds;
        }
        if ending.is_negative() || successors.iter().any(|(_, odds)| odds.is_negative()) {
            return Err(Error::Invalid(
                "the probabilities of a transition are negative or add up to more than 1".into(),
            ));
        }

        // Sorted successors let two cells be compared term by term.
        successors.sort_by_key(|successor| successor.0);
        for same in successors.chunk_by(|a, b| a.0 == b.0) {
            let odds = same.iter().map(|(_, odds)| odds).sum();
            stages.successors.push((same[0].0, odds));
        }
        stages.first_successors.push(stages.successors.len() as u32);
        stages.payoffs.extend_from_slice(payoffs);
        self.endings.push(ending.to_f64());
        check_size(stages.entries())
    }

    /// Changes the number of every successor.
    pub(super) fn renumber(&mut self, number: impl Fn(u32) -> u32) {
        for (next, _) in &mut self.stages.successors {
            *next = number(*next);
        }
    }

    pub fn finish(mut self) -> Result<Stages> {
        let stages = &self.stages;
        let is_whole = stages.count() > 0 && stages.cell_count() == self.endings.len();
        let is_closed = stages
            .successors
            .iter()
            .all(|&(next, _)| (next as usize) < stages.count());
        if !is_whole || !is_closed {
            return Err(Error::Invalid(
                "a game needs a state, all its cells, and transitions to its own states".into(),
            ));
        }
        for player in 0..stages.players() {
            let unit = self.unit(player);
            let rows = self.floats(player, &unit);
            self.stages.floats.push((rows, unit));
        }
        Ok(self.stages)
    }

    /// The payoff that 1 stands for in floats: 1 itself, unless the player's payoffs are all tiny or some are huge.
    fn unit(&self, player: usize) -> Rational {
        let own = self.stages.payoffs[player..]
            .iter()
            .step_by(self.stages.players());
        let largest = own.map(Rational::abs).max().unwrap_or_default();
        let fits = (1.0 / WIDEST_FLOAT..WIDEST_FLOAT).contains(&largest.to_f64());
        if fits || largest.is_zero() {
            Rational::ONE
        } else {
            largest
        }
    }

    fn floats(&self, player: usize, unit: &Rational) -> Rows {
        let stages = &self.stages;
        let discount = stages.discount(player).to_f64();
        let impatience = (Rational::ONE - stages.discount(player)).to_f64();
        let mut rows = Rows::default();
        for (cell, &ending) in self.endings.iter().enumerate() {
            let payoff = &stages.payoffs(cell)[player];
            let reward = if unit.is_one() {
                payoff.to_f64()
            } else {
                (payoff / unit).to_f64()
            };

            // Weight leaks where the game ends, and by the discount where a new state begins.
            let successors = stages.successors(cell);
            let states = successors
                .iter()
                .filter(|(next, _)| stages.begins_state(*next as usize));
            let discounted = if ending == 0.0 && states.clone().count() == successors.len() {
                1.0
            } else {
                states.map(|(_, odds)| odds).sum::<Rational>().to_f64()
            };
            let weights = successors.iter().map(|(next, odds)| {
                let is_state = stages.begins_state(*next as usize);
                (*next, odds.to_f64() * if is_state { discount } else { 1.0 })
            });
            rows.push(reward, ending + impatience * discounted, weights);
        }
        rows
    }
}

pub(super) fn check_size(entries: usize) -> Result<()> {
    if entries <= MAX_STAGE_ENTRIES {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "this game has more than {MAX_STAGE_ENTRIES} payoffs and transitions, which is the limit"
    )))
}

/// There is one for each player.
pub fn require_discounts(discounts: &[Rational]) -> Result<()> {
    for discount in discounts {
        if discount.is_negative() || *discount > Rational::ONE {
            return Err(Error::Invalid(format!(
                "a discount lies from 0 to 1, and this one is {discount}"
            )));
        }
    }
    if discounts.is_empty() {
        return Err(Error::Invalid("a game needs a player".into()));
    }
    Ok(())
}
