//! A stochastic game as bare numbers.

use std::ops::Range;

use selten_math::markov::Rows;
use selten_math::{Control, Error, Rational, Result};

/// The most payoffs and transition probabilities that a game may have in all, counting every round of a horizon.
pub const MAX_STAGE_ENTRIES: usize = 50_000_000;
/// Payoffs further from 1 than this factor are rescaled before they become floats.
const WIDEST_FLOAT: f64 = 1e60;

/// At each stage every player takes an action, which picks a *cell*; the cell pays, and draws the next stage or ends
/// the game. Entering a stage that begins a state is discounted, and entering any other is not.
///
/// Cells are numbered through the whole game, with the last player's action changing fastest. A player with nothing to
/// decide has one action. A *profile* has a probability for every action, by stage and then by player; *values* are
/// by stage and then by player too.
#[derive(Clone, Debug)]
pub struct Stages {
    discounts: Vec<Rational>,
    begins_state: Vec<bool>,
    first_moves: Vec<u32>,
    first_cells: Vec<u32>,
    /// By cell, by player.
    payoffs: Vec<Rational>,
    first_successors: Vec<u32>,
    successors: Vec<(u32, Rational)>,
    /// By player: the cells in floats, and the payoff that 1 stands for there.
    floats: Vec<(Rows, Rational)>,
}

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
        if let Some(discount) = discounts
            .iter()
            .find(|&discount| discount.is_negative() || *discount > Rational::ONE)
        {
            return Err(Error::Invalid(format!(
                "a discount lies from 0 to 1, and this one is {discount}"
            )));
        }
        if discounts.is_empty() {
            return Err(Error::Invalid("a game needs a player".into()));
        }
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
        let cells = sizes
            .iter()
            .fold(1usize, |cells, &size| cells.saturating_mul(size));
        check_size(
            cells
                .saturating_mul(sizes.len())
                .saturating_add(stages.entries()),
        )?;
        stages.begins_state.push(begins_state);
        stages.first_cells.push((self.endings.len() + cells) as u32);
        sizes.iter().for_each(|&size| {
            stages
                .first_moves
                .push(stages.move_count() as u32 + size as u32)
        });
        Ok(())
    }

    /// The game ends with whatever probability `successors` leaves. A stage that comes twice adds up.
    pub fn cell(
        &mut self,
        payoffs: &[Rational],
        successors: impl IntoIterator<Item = (u32, Rational)>,
    ) -> Result<()> {
        let stages = &mut self.stages;
        let mut ending = Rational::ONE;
        assert_eq!(payoffs.len(), stages.players(), "a cell pays each player");
        let mut successors: Vec<_> = successors
            .into_iter()
            .filter(|(_, odds)| !odds.is_zero())
            .collect();
        successors.iter().for_each(|(_, odds)| ending -= odds);
        if ending.is_negative() || successors.iter().any(|(_, odds)| odds.is_negative()) {
            return Err(Error::Invalid(
                "the probabilities of a transition are negative or add up to more than 1".into(),
            ));
        }
        successors.sort_by_key(|successor| successor.0);
        let merged = successors
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().map(|x| &x.1).sum()));
        stages.successors.extend(merged);
        stages.first_successors.push(stages.successors.len() as u32);
        stages.payoffs.extend_from_slice(payoffs);
        self.endings.push(ending.to_f64());
        check_size(stages.entries())
    }

    pub(super) fn renumber(&mut self, number: impl Fn(u32) -> u32) {
        self.stages
            .successors
            .iter_mut()
            .for_each(|successor| successor.0 = number(successor.0));
    }

    pub fn finish(mut self) -> Result<Stages> {
        let stages = &self.stages;
        let is_whole =
            stages.count() > 0 && stages.first_cells[stages.count()] as usize == self.endings.len();
        if !is_whole
            || stages
                .successors
                .iter()
                .any(|successor| successor.0 as usize >= stages.count())
        {
            return Err(Error::Invalid(
                "a game needs a state, all its cells, and transitions to its own states".into(),
            ));
        }
        self.stages.floats = (0..stages.players())
            .map(|player| self.floats(player))
            .collect();
        Ok(self.stages)
    }

    fn floats(&self, player: usize) -> (Rows, Rational) {
        let stages = &self.stages;
        let mut rows = Rows::default();
        let own = || stages.payoffs[player..].iter().step_by(stages.players());
        let largest = own()
            .map(Rational::abs)
            .max()
            .filter(|largest| !largest.is_zero());
        let unit = largest
            .filter(|x| !(1.0 / WIDEST_FLOAT..WIDEST_FLOAT).contains(&x.to_f64()))
            .unwrap_or(Rational::ONE);
        let discount = stages.discount(player).to_f64();
        let impatience = (Rational::ONE - stages.discount(player)).to_f64();
        for ((cell, payoff), ending) in own().enumerate().zip(&self.endings) {
            let successors = stages.successors(cell);
            let is_inner = |successor: &(u32, Rational)| !stages.begins_state(successor.0 as usize);
            let discounted = if *ending == 0.0 && !successors.iter().any(is_inner) {
                1.0
            } else {
                successors
                    .iter()
                    .filter(|next| !is_inner(next))
                    .map(|next| &next.1)
                    .sum::<Rational>()
                    .to_f64()
            };
            let weight = |next: &(u32, Rational)| {
                (
                    next.0,
                    next.1.to_f64() * if is_inner(next) { 1.0 } else { discount },
                )
            };
            let reward = if unit.is_one() {
                payoff.to_f64()
            } else {
                (payoff / &unit).to_f64()
            };
            rows.push(
                reward,
                ending + impatience * discounted,
                successors.iter().map(weight),
            );
        }
        (rows, unit)
    }
}

fn check_size(entries: usize) -> Result<()> {
    if entries <= MAX_STAGE_ENTRIES {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "this game has more than {MAX_STAGE_ENTRIES} payoffs and transitions, which is the limit"
    )))
}

impl Stages {
    #[inline]
    pub fn players(&self) -> usize {
        self.discounts.len()
    }

    pub fn count(&self) -> usize {
        self.begins_state.len()
    }

    /// The payoffs and the transition probabilities together.
    pub fn entries(&self) -> usize {
        self.payoffs.len() + self.successors.len()
    }

    pub fn discount(&self, player: usize) -> &Rational {
        &self.discounts[player]
    }

    #[inline]
    pub fn begins_state(&self, stage: usize) -> bool {
        self.begins_state[stage]
    }

    /// The length of a profile.
    pub fn move_count(&self) -> usize {
        self.first_moves[self.first_moves.len() - 1] as usize
    }

    /// Where a player's mix at a stage stands in a profile.
    #[inline]
    pub fn moves(&self, stage: usize, player: usize) -> Range<usize> {
        let at = stage * self.players() + player;
        self.first_moves[at] as usize..self.first_moves[at + 1] as usize
    }

    pub fn sizes(&self, stage: usize) -> Vec<usize> {
        (0..self.players())
            .map(|player| self.moves(stage, player).len())
            .collect()
    }

    #[inline]
    pub fn cells(&self, stage: usize) -> Range<usize> {
        self.first_cells[stage] as usize..self.first_cells[stage + 1] as usize
    }

    /// Each stage's first cell, and then the number of cells.
    pub fn first_cells(&self) -> &[u32] {
        &self.first_cells
    }

    /// How far apart two cells of a stage are that differ by one in this player's action.
    #[inline]
    pub fn stride(&self, stage: usize, player: usize) -> usize {
        (player + 1..self.players())
            .map(|later| self.moves(stage, later).len())
            .product()
    }

    #[inline]
    pub fn action_at(&self, stage: usize, cell: usize, player: usize) -> usize {
        (cell - self.cells(stage).start) / self.stride(stage, player)
            % self.moves(stage, player).len()
    }

    /// The cells that a player can reach by changing their own action in this one, by action.
    pub fn alternatives(
        &self,
        stage: usize,
        cell: usize,
        player: usize,
    ) -> impl Iterator<Item = usize> + Clone + use<> {
        let stride = self.stride(stage, player);
        let first = cell - self.action_at(stage, cell, player) * stride;
        (0..self.moves(stage, player).len()).map(move |action| first + action * stride)
    }

    /// By player.
    pub fn payoffs(&self, cell: usize) -> &[Rational] {
        &self.payoffs[cell * self.players()..][..self.players()]
    }

    /// Each stage that can come next, once, with its probability.
    pub fn successors(&self, cell: usize) -> &[(u32, Rational)] {
        &self.successors
            [self.first_successors[cell] as usize..self.first_successors[cell + 1] as usize]
    }

    /// The same, with each probability times the discount that this player applies on the way.
    pub fn weights(
        &self,
        cell: usize,
        player: usize,
    ) -> impl Iterator<Item = (usize, Rational)> + '_ {
        self.successors(cell).iter().map(move |(next, odds)| {
            (
                *next as usize,
                if self.begins_state(*next as usize) {
                    odds * self.discount(player)
                } else {
                    odds.clone()
                },
            )
        })
    }

    /// The cells in floats, as this player weighs them, in multiples of [`Stages::unit`].
    pub fn floats(&self, player: usize) -> &Rows {
        &self.floats[player].0
    }

    pub fn unit(&self, player: usize) -> &Rational {
        &self.floats[player].1
    }

    /// The game that ends after `rounds` states. Each round has a copy of every stage, in order.
    pub fn unrolled(&self, rounds: usize, control: &Control) -> Result<Stages> {
        check_size(self.entries().saturating_mul(rounds))?;
        let mut builder = StagesBuilder::new(self.discounts.clone())?;
        for round in 0..rounds {
            for stage in 0..self.count() {
                control.report("rounds", round as u64, Some(rounds as u64))?;
                builder.stage(self.begins_state(stage), &self.sizes(stage))?;
                for cell in self.cells(stage) {
                    let successors = self.successors(cell).iter().filter_map(|(next, odds)| {
                        let round = round + usize::from(self.begins_state(*next as usize));
                        (round < rounds)
                            .then(|| ((round * self.count()) as u32 + next, odds.clone()))
                    });
                    builder.cell(self.payoffs(cell), successors)?;
                }
            }
        }
        builder.finish()
    }

    /// The game on these stages, in increasing order, in which leaving them pays the given values and ends.
    pub fn restricted(&self, members: &[usize], values: &[Rational]) -> Result<Stages> {
        let mut builder = StagesBuilder::new(self.discounts.clone())?;
        let place = |stage: usize| members.binary_search(&stage).ok();
        for &stage in members {
            builder.stage(self.begins_state(stage), &self.sizes(stage))?;
            for cell in self.cells(stage) {
                let payoff = |player: usize| {
                    let leaving = self
                        .weights(cell, player)
                        .filter(|(next, _)| place(*next).is_none());
                    let later: Rational = leaving
                        .map(|(next, weight)| weight * &values[next * self.players() + player])
                        .sum();
                    later + &self.payoffs(cell)[player]
                };
                let staying = self.successors(cell).iter();
                let staying = staying
                    .filter_map(|(next, odds)| Some((place(*next as usize)? as u32, odds.clone())));
                builder.cell(
                    &(0..self.players()).map(payoff).collect::<Vec<_>>(),
                    staying,
                )?;
            }
        }
        builder.finish()
    }

    /// The decision process that one player faces while the others keep to a profile.
    pub fn against(
        &self,
        player: usize,
        profile: &[Rational],
        control: &Control,
    ) -> Result<Stages> {
        let mut builder = StagesBuilder::new(vec![self.discount(player).clone()])?;
        for stage in 0..self.count() {
            control.check()?;
            let mut actions = vec![(Rational::ZERO, Vec::new()); self.moves(stage, player).len()];
            for (cell, share) in self.played(stage, profile, Some(player)) {
                for ((payoff, successors), cell) in actions
                    .iter_mut()
                    .zip(self.alternatives(stage, cell, player))
                {
                    *payoff += &share * &self.payoffs(cell)[player];
                    successors.extend(
                        self.successors(cell)
                            .iter()
                            .map(|(next, odds)| (*next, odds * &share)),
                    );
                }
            }
            builder.stage(self.begins_state(stage), &[actions.len()])?;
            actions
                .into_iter()
                .try_for_each(|(payoff, successors)| builder.cell(&[payoff], successors))?;
        }
        builder.finish()
    }
}
