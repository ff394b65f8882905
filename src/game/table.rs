//! A game in strategic form, for any number of players.

use super::Label;
use crate::math::{Error, Rational, Result};

/// The most action profiles that a table may have.
pub const MAX_CELLS: usize = 20_000_000;

/// Cells are numbered with the last player's action changing fastest, so two players' cells run row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    players: Vec<Label>,
    actions: Vec<Vec<Label>>,
    strides: Vec<usize>,
    /// By player, by cell.
    payoffs: Vec<Vec<Rational>>,
}

impl Table {
    /// `payoffs[player][cell]`.
    pub fn new(players: Vec<Label>, actions: Vec<Vec<Label>>, payoffs: Vec<Vec<Rational>>) -> Result<Table> {
        if players.is_empty() || actions.len() != players.len() || actions.iter().any(Vec::is_empty) {
            return Err(Error::Invalid("a game needs a player, and each player needs an action".into()));
        }
        let cells = Table::count_cells(actions.iter().map(Vec::len))?;
        if payoffs.len() != players.len() || payoffs.iter().any(|own| own.len() != cells) {
            return Err(Error::Invalid(format!("each player needs a payoff in each of the {cells} cells")));
        }
        let mut strides = vec![1; players.len()];
        for player in (1..players.len()).rev() {
            strides[player - 1] = strides[player] * actions[player].len();
        }
        Ok(Table { players, actions, strides, payoffs })
    }

    /// The number of cells for these numbers of actions, if it is within [`MAX_CELLS`].
    pub fn count_cells(sizes: impl IntoIterator<Item = usize>) -> Result<usize> {
        let cells = sizes.into_iter().try_fold(1usize, |cells, size| cells.checked_mul(size));
        cells.filter(|&cells| cells <= MAX_CELLS).ok_or_else(|| {
            Error::Limit(format!("this game's table has more than {MAX_CELLS} cells, which is the limit"))
        })
    }

    /// The players are `Row` and `Col`, and the actions are 1, 2, ….
    pub fn bimatrix(row: Vec<Vec<Rational>>, col: Vec<Vec<Rational>>) -> Result<Table> {
        let (rows, cols) = (row.len(), row.first().map_or(0, Vec::len));
        if col.len() != rows || row.iter().chain(&col).any(|line| line.len() != cols) {
            return Err(Error::Invalid(format!("both matrices need {rows} rows of {cols} numbers")));
        }
        let payoffs = [row, col].map(|matrix| matrix.into_iter().flatten().collect()).into();
        Table::new(vec!["Row".into(), "Col".into()], vec![Label::numbered(rows), Label::numbered(cols)], payoffs)
    }

    /// The zero-sum game in which `Col` pays `Row`.
    pub fn matrix(row: Vec<Vec<Rational>>) -> Result<Table> {
        let col = row.iter().map(|line| line.iter().map(|payoff| -payoff).collect()).collect();
        Table::bimatrix(row, col)
    }

    pub fn players(&self) -> &[Label] {
        &self.players
    }

    pub fn actions(&self, player: usize) -> &[Label] {
        &self.actions[player]
    }

    /// Each player's number of actions.
    pub fn sizes(&self) -> Vec<usize> {
        self.actions.iter().map(Vec::len).collect()
    }

    pub fn cells(&self) -> usize {
        self.payoffs[0].len()
    }

    /// How far apart two cells are that differ by one in this player's action.
    pub fn stride(&self, player: usize) -> usize {
        self.strides[player]
    }

    /// The cell of one action for each player.
    pub fn cell(&self, actions: &[usize]) -> usize {
        actions.iter().zip(&self.strides).map(|(action, stride)| action * stride).sum()
    }

    /// The action that this player takes in this cell.
    pub fn action_at(&self, cell: usize, player: usize) -> usize {
        cell / self.strides[player] % self.actions[player].len()
    }

    pub fn actions_at(&self, cell: usize) -> Vec<usize> {
        (0..self.players.len()).map(|player| self.action_at(cell, player)).collect()
    }

    /// This player's payoff in every cell.
    pub fn payoffs(&self, player: usize) -> &[Rational] {
        &self.payoffs[player]
    }
}
