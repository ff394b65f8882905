//! A game in strategic form, for any number of players.

use rustc_hash::FxHashMap;

use super::Label;
use selten_math::{Error, Rational, Result};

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
    pub fn new(
        players: Vec<Label>,
        actions: Vec<Vec<Label>>,
        payoffs: Vec<Vec<Rational>>,
    ) -> Result<Table> {
        if players.is_empty() || actions.len() != players.len() || actions.iter().any(Vec::is_empty)
        {
            return Err(Error::Invalid(
                "a game needs a player, and each player needs an action".into(),
            ));
        }
        let cells = Table::count_cells(actions.iter().map(Vec::len))?;
        if payoffs.len() != players.len() || payoffs.iter().any(|own| own.len() != cells) {
            return Err(Error::Invalid(format!(
                "each player needs a payoff in each of the {cells} cells"
            )));
        }
        let mut strides = vec![1; players.len()];
        for player in (1..players.len()).rev() {
            strides[player - 1] = strides[player] * actions[player].len();
        }
        Ok(Table {
            players,
            actions,
            strides,
            payoffs,
        })
    }

    /// The number of cells for these numbers of actions, if it is within [`MAX_CELLS`].
    pub fn count_cells(sizes: impl IntoIterator<Item = usize>) -> Result<usize> {
        let cells = sizes
            .into_iter()
            .try_fold(1usize, |cells, size| cells.checked_mul(size));
        cells.filter(|&cells| cells <= MAX_CELLS).ok_or_else(|| {
            Error::Limit(format!(
                "this game's table has more than {MAX_CELLS} cells, which is the limit"
            ))
        })
    }

    /// The players are `Row` and `Col`, and the actions are 1, 2, ….
    pub fn bimatrix(row: Vec<Vec<Rational>>, col: Vec<Vec<Rational>>) -> Result<Table> {
        let rows = row.len();
        let cols = row.first().map_or(0, Vec::len);
        if col.len() != rows || row.iter().chain(&col).any(|line| line.len() != cols) {
            return Err(Error::Invalid(format!(
                "both matrices need {rows} rows of {cols} numbers"
            )));
        }
        let payoffs = [row, col]
            .map(|matrix| matrix.into_iter().flatten().collect())
            .into();
        Table::new(
            vec!["Row".into(), "Col".into()],
            vec![Label::numbered(rows), Label::numbered(cols)],
            payoffs,
        )
    }

    /// The zero-sum game in which `Col` pays `Row`.
    pub fn matrix(row: Vec<Vec<Rational>>) -> Result<Table> {
        let col = row
            .iter()
            .map(|line| line.iter().map(|payoff| -payoff).collect())
            .collect();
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

    /// By player, the numbers of all their actions.
    pub fn all_actions(&self) -> Vec<Vec<usize>> {
        self.actions
            .iter()
            .map(|own| (0..own.len()).collect())
            .collect()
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
        actions
            .iter()
            .zip(&self.strides)
            .map(|(action, stride)| action * stride)
            .sum()
    }

    /// The action that this player takes in this cell.
    pub fn action_at(&self, cell: usize, player: usize) -> usize {
        cell / self.strides[player] % self.actions[player].len()
    }

    pub fn actions_at(&self, cell: usize) -> Vec<usize> {
        (0..self.players.len())
            .map(|player| self.action_at(cell, player))
            .collect()
    }

    /// This player's payoff in every cell.
    pub fn payoffs(&self, player: usize) -> &[Rational] {
        &self.payoffs[player]
    }

    /// The cells in which this player takes the first action: one for each profile of the others.
    pub fn against(&self, player: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let stride = self.strides[player];
        let blocks = (0..self.cells()).step_by(stride * self.actions[player].len());
        blocks.flat_map(move |start| start..start + stride)
    }

    /// The cells, in order, in which each player takes one of their `kept` actions.
    pub fn cells_among(&self, kept: &[Vec<usize>]) -> Vec<usize> {
        kept.iter()
            .zip(&self.strides)
            .fold(vec![0], |cells, (own, stride)| {
                cells
                    .iter()
                    .flat_map(|cell| own.iter().map(move |action| cell + action * stride))
                    .collect()
            })
    }

    /// The game in which each player has only their `kept` actions.
    pub fn restricted(&self, kept: &[Vec<usize>]) -> Result<Table> {
        let cells = self.cells_among(kept);
        let names = |(own, names): (&Vec<usize>, &Vec<Label>)| {
            own.iter().map(|&a| names[a].clone()).collect()
        };
        let payoffs = self
            .payoffs
            .iter()
            .map(|own| cells.iter().map(|&cell| own[cell].clone()).collect());
        Table::new(
            self.players.clone(),
            kept.iter().zip(&self.actions).map(names).collect(),
            payoffs.collect(),
        )
    }

    /// Each player's payoff in this cell.
    pub fn payoffs_at(&self, cell: usize) -> Vec<Rational> {
        self.payoffs.iter().map(|own| own[cell].clone()).collect()
    }

    /// The mixed profile in which everyone takes their action in this cell.
    pub fn pure_profile(&self, cell: usize) -> Vec<Vec<Rational>> {
        let mix = |player: usize| {
            let taken = self.action_at(cell, player);
            (0..self.actions[player].len())
                .map(|action| u32::from(action == taken).into())
                .collect()
        };
        (0..self.players.len()).map(mix).collect()
    }

    /// The cells that a mixed profile reaches, in order, with their probabilities.
    pub fn product_distribution<'a>(
        &'a self,
        profile: &'a [Vec<Rational>],
    ) -> impl ExactSizeIterator<Item = (usize, Rational)> + 'a {
        let support = |mix: &Vec<Rational>| {
            (0..mix.len())
                .filter(|&action| !mix[action].is_zero())
                .collect()
        };
        let chance = |cell: usize| {
            (0..profile.len())
                .map(|player| &profile[player][self.action_at(cell, player)])
                .product()
        };
        self.cells_among(&profile.iter().map(support).collect::<Vec<_>>())
            .into_iter()
            .map(move |cell| (cell, chance(cell)))
    }

    /// What the payoffs add up to, if that is the same in every cell.
    pub fn constant_sum(&self) -> Option<Rational> {
        let total = |cell: usize| self.payoffs.iter().map(|own| &own[cell]).sum::<Rational>();
        let first = total(0);
        (1..self.cells())
            .all(|cell| total(cell) == first)
            .then_some(first)
    }

    /// Whether exchanging any two players' actions exchanges their payoffs and leaves the others' alone.
    ///
    /// Actions may correspond by name or by position.
    pub fn is_symmetric(&self) -> bool {
        self.symmetry().is_some()
    }

    /// If the game is symmetric: by player, the action that corresponds to each of the first player's.
    pub fn symmetry(&self) -> Option<Vec<Vec<usize>>> {
        let first = &self.actions[0];
        if self.actions.iter().any(|own| own.len() != first.len()) {
            return None;
        }
        let by_name = |own: &Vec<Label>| {
            let places: FxHashMap<&Label, usize> = own.iter().zip(0..).collect();
            first
                .iter()
                .map(|name| places.get(name).copied())
                .collect::<Option<Vec<usize>>>()
        };
        let by_position = vec![(0..first.len()).collect(); self.players.len()];
        let matchings = self
            .actions
            .iter()
            .map(by_name)
            .collect::<Option<Vec<_>>>()
            .into_iter()
            .chain([by_position]);
        matchings
            .into_iter()
            .find(|matching| self.is_symmetric_under(matching))
    }

    fn is_symmetric_under(&self, matching: &[Vec<usize>]) -> bool {
        // Exchanges with the first player generate all others.
        let cells = self.cells_among(matching);
        (1..self.players.len()).all(|other| {
            (0..self.cells()).all(|place| {
                let a = self.action_at(place, 0);
                let b = self.action_at(place, other);
                let swapped = place + b * self.strides[0] + a * self.strides[other]
                    - a * self.strides[0]
                    - b * self.strides[other];
                let partner = |player| {
                    [(0, other), (other, 0)]
                        .iter()
                        .find(|pair| pair.0 == player)
                        .map_or(player, |pair| pair.1)
                };
                (0..self.players.len()).all(|player| {
                    self.payoffs[player][cells[place]]
                        == self.payoffs[partner(player)][cells[swapped]]
                })
            })
        })
    }
}
