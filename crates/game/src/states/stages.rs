//! A stochastic game as bare numbers.

use std::ops::Range;

use selten_math::Rational;
use selten_math::markov::Rows;

/// At each stage every player takes an action, which picks a *cell*; the cell pays, and draws the next stage or ends
/// the game. Entering a stage that begins a state is discounted, and entering any other is not.
///
/// Cells are numbered through the whole game, with the last player's action changing fastest. A player with nothing to
/// decide has one action. A *profile* has a probability for every action, by stage and then by player; *values* are
/// by stage and then by player too.
#[derive(Clone, Debug)]
pub struct Stages {
    pub(super) discounts: Vec<Rational>,
    pub(super) begins_state: Vec<bool>,
    pub(super) first_moves: Vec<u32>,
    pub(super) first_cells: Vec<u32>,
    /// By cell, by player.
    pub(super) payoffs: Vec<Rational>,
    pub(super) first_successors: Vec<u32>,
    pub(super) successors: Vec<(u32, Rational)>,
    /// By player: the cells in floats, and the payoff that 1 stands for there.
    pub(super) floats: Vec<(Rows, Rational)>,
}

impl Stages {
    #[inline]
    pub fn players(&self) -> usize {
        self.discounts.len()
    }

    pub fn count(&self) -> usize {
        self.begins_state.len()
    }

    pub fn cell_count(&self) -> usize {
        self.first_cells[self.count()] as usize
    }

    /// Each stage with each player, in the order of a profile.
    pub fn agents(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let players = self.players();
        (0..self.count()).flat_map(move |stage| (0..players).map(move |player| (stage, player)))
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
            let next = *next as usize;
            if self.begins_state(next) {
                (next, odds * self.discount(player))
            } else {
                (next, odds.clone())
            }
        })
    }

    /// The probability that the game goes on after a cell.
    pub fn survival(&self, cell: usize) -> Rational {
        self.successors(cell).iter().map(|(_, odds)| odds).sum()
    }

    /// The cells in floats, as this player weighs them, in multiples of [`Stages::unit`].
    pub fn floats(&self, player: usize) -> &Rows {
        &self.floats[player].0
    }

    pub fn unit(&self, player: usize) -> &Rational {
        &self.floats[player].1
    }
}
