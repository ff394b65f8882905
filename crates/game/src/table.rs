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
        let mut cells = vec![0];
        for (own, stride) in kept.iter().zip(&self.strides) {
            let mut longer = Vec::with_capacity(cells.len() * own.len());
            for cell in cells {
                longer.extend(own.iter().map(|action| cell + action * stride));
            }
            cells = longer;
        }
        cells
    }

    /// The game in which each player has only their `kept` actions.
    pub fn restricted(&self, kept: &[Vec<usize>]) -> Result<Table> {
        let cells = self.cells_among(kept);
        let mut actions = Vec::new();
        for (own, names) in kept.iter().zip(&self.actions) {
            actions.push(own.iter().map(|&action| names[action].clone()).collect());
        }
        let mut payoffs = Vec::new();
        for own in &self.payoffs {
            payoffs.push(cells.iter().map(|&cell| own[cell].clone()).collect());
        }
        Table::new(self.players.clone(), actions, payoffs)
    }

    /// Each player's payoff in this cell.
    pub fn payoffs_at(&self, cell: usize) -> Vec<Rational> {
        self.payoffs.iter().map(|own| own[cell].clone()).collect()
    }

    /// The mixed profile in which everyone takes their action in this cell.
    pub fn pure_profile(&self, cell: usize) -> Vec<Vec<Rational>> {
        let mut profile = Vec::with_capacity(self.players.len());
        for (player, actions) in self.actions.iter().enumerate() {
            let mut mix = vec![Rational::ZERO; actions.len()];
            mix[self.action_at(cell, player)] = Rational::ONE;
            profile.push(mix);
        }
        profile
    }

    /// The cells that a mixed profile reaches, in order, with their probabilities.
    pub fn product_distribution<'a>(
        &'a self,
        profile: &'a [Vec<Rational>],
    ) -> impl ExactSizeIterator<Item = (usize, Rational)> + 'a {
        let mut supports = Vec::with_capacity(profile.len());
        for mix in profile {
            supports.push(
                (0..mix.len())
                    .filter(|&action| !mix[action].is_zero())
                    .collect(),
            );
        }
        self.cells_among(&supports).into_iter().map(move |cell| {
            let factors =
                (0..profile.len()).map(|player| &profile[player][self.action_at(cell, player)]);
            (cell, factors.product())
        })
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
        let size = self.actions[0].len();
        if self.actions.iter().any(|own| own.len() != size) {
            return None;
        }
        if let Some(by_name) = self.matching_by_name()
            && self.is_symmetric_under(&by_name)
        {
            return Some(by_name);
        }
        let by_position = self.all_actions();
        self.is_symmetric_under(&by_position).then_some(by_position)
    }

    /// By player, their action with the name of each of the first player's.
    fn matching_by_name(&self) -> Option<Vec<Vec<usize>>> {
        let mut matching = Vec::new();
        for own in &self.actions {
            let places: FxHashMap<&Label, usize> = own.iter().zip(0..).collect();
            let matched = self.actions[0].iter().map(|name| places.get(name).copied());
            matching.push(matched.collect::<Option<_>>()?);
        }
        Some(matching)
    }

    fn is_symmetric_under(&self, matching: &[Vec<usize>]) -> bool {
        // Exchanges with the first player generate all others.
        let cells = self.cells_among(matching);
        for other in 1..self.players.len() {
            let mut partners = Vec::from_iter(0..self.players.len());
            partners.swap(0, other);
            for place in 0..self.cells() {
                let a = self.action_at(place, 0);
                let b = self.action_at(place, other);
                let rest = place - a * self.strides[0] - b * self.strides[other];
                let swapped = rest + b * self.strides[0] + a * self.strides[other];
                let mut pairs = self.payoffs.iter().zip(&partners);
                if pairs.any(|(own, &partner)| {
                    own[cells[place]] != self.payoffs[partner][cells[swapped]]
                }) {
                    return false;
                }
            }
        }
        true
    }
}
