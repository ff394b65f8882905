//! The players' automata running together.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Automaton, Horizon, Repeated};
use crate::{MAX_CELLS, Table};
use selten_math::markov::exact::{Row, discounted_values, long_run};
use selten_math::{Control, Error, Rational, Result};

/// The most combinations of the automata's states, and of the round if the game is finite, that are followed.
pub const MAX_JOINT_STATES: usize = 1_000_000;

/// Which histories are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Those that the strategies lead to.
    Path,
    /// Those that this player can lead to alone.
    Deviations(usize),
    All,
}

/// Each automaton's state, and then the number of rounds that are left, or 0 if play never ends.
type Joint = SmallVec<[u32; 4]>;

/// Joint states are numbered by the length of the shortest history that leads to them.
#[derive(Clone, Debug)]
pub struct ProductAutomaton<'a> {
    pub stage: &'a Table,
    automata: &'a [Automaton],
    states: IndexSet<Joint, FxBuildHasher>,
    /// The state and the cell through which each state was first reached.
    origins: Vec<Option<(usize, usize)>>,
}

impl<'a> ProductAutomaton<'a> {
    pub fn new(
        stage: &'a Table,
        automata: &'a [Automaton],
        rounds: Option<usize>,
        reach: Reach,
        control: &Control,
    ) -> Result<ProductAutomaton<'a>> {
        ProductAutomaton::from_starts(stage, automata, 1, rounds, reach, control)
    }

    /// Its first states are those in which every automaton is in the same one of its first `starts` states.
    pub fn from_starts(
        stage: &'a Table,
        automata: &'a [Automaton],
        starts: usize,
        rounds: Option<usize>,
        reach: Reach,
        control: &Control,
    ) -> Result<ProductAutomaton<'a>> {
        let mut states = IndexSet::default();
        for start in 0..starts {
            let mut joint = Joint::from_elem(start as u32, automata.len());
            joint.push(rounds.unwrap_or(0) as u32);
            states.insert(joint);
        }
        let mut product = ProductAutomaton {
            stage,
            automata,
            origins: vec![None; states.len()],
            states,
        };
        // Breadth first: the states are their own queue.
        let mut followed = 0;
        for state in 0.. {
            if state == product.states.len() {
                break;
            }
            control.report("states", state as u64, None)?;
            for cell in product.cells_within(state, reach) {
                followed += 1;
                if product
                    .after(state, cell)
                    .is_some_and(|next| product.states.insert(next))
                {
                    product.origins.push(Some((state, cell)));
                }
            }
            if product.states.len() > MAX_JOINT_STATES || followed > MAX_CELLS {
                return Err(Error::Limit(format!(
                    "together the strategies have more than {MAX_JOINT_STATES} states or {MAX_CELLS} transitions, which is the limit"
                )));
            }
        }
        Ok(product)
    }

    /// The cells in which each player keeps to their mix, unless `reach` lets them deviate.
    fn cells_within(&self, state: usize, reach: Reach) -> Vec<usize> {
        let mut possible = Vec::with_capacity(self.automata.len());
        for player in 0..self.automata.len() {
            let is_free = reach == Reach::All || reach == Reach::Deviations(player);
            let mix = self.mix(state, player);
            possible.push(
                (0..mix.len())
                    .filter(|&action| is_free || !mix[action].is_zero())
                    .collect(),
            );
        }
        self.stage.cells_among(&possible)
    }

    /// None after the last round.
    fn after(&self, state: usize, cell: usize) -> Option<Joint> {
        let joint = &self.states[state];
        let moved = self
            .automata
            .iter()
            .zip(joint)
            .map(|(automaton, &own)| automaton.next[own as usize][cell]);
        let left = joint[self.automata.len()];
        (left != 1).then(|| moved.chain([left.saturating_sub(1)]).collect())
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The state of one player's automaton.
    pub fn own_state(&self, state: usize, player: usize) -> usize {
        self.states[state][player] as usize
    }

    pub fn mix(&self, state: usize, player: usize) -> &'a [Rational] {
        &self.automata[player].mixes[self.own_state(state, player)]
    }

    /// The cells of a shortest history that leads here.
    pub fn history(&self, state: usize) -> Vec<usize> {
        let steps =
            std::iter::successors(self.origins[state], |&(earlier, _)| self.origins[earlier]);
        let mut cells: Vec<usize> = steps.map(|(_, cell)| cell).collect();
        cells.reverse();
        cells
    }

    /// The cells that may be played here, with their probabilities, if one player is made to take an action.
    pub fn cells(&self, state: usize, forced: Option<(usize, usize)>) -> Vec<(usize, Rational)> {
        let mut cells = vec![(0, Rational::ONE)];
        for player in 0..self.automata.len() {
            let taken: Vec<(usize, &Rational)> = match forced {
                Some((deviator, action)) if deviator == player => vec![(action, &Rational::ONE)],
                _ => {
                    let mix = self.mix(state, player).iter().enumerate();
                    mix.filter(|(_, odds)| !odds.is_zero()).collect()
                }
            };

            // Each cell so far goes on with each of this player's actions.
            let stride = self.stage.stride(player);
            let mut longer = Vec::with_capacity(cells.len() * taken.len());
            for (cell, so_far) in &cells {
                for &(action, odds) in &taken {
                    longer.push((cell + action * stride, so_far * odds));
                }
            }
            cells = longer;
        }
        cells
    }

    /// The state that follows a cell within reach; none after the last round.
    pub fn next(&self, state: usize, cell: usize) -> Option<usize> {
        self.after(state, cell).map(|next| {
            self.states
                .get_index_of(&next)
                .expect("the cell is within reach")
        })
    }

    /// What one round pays this player and where it leads, if the player takes `action` or else follows the strategy.
    pub fn row(&self, state: usize, player: usize, action: Option<usize>) -> Row {
        let cells = self.cells(state, action.map(|action| (player, action)));
        let payoff = cells
            .iter()
            .map(|(cell, odds)| &self.stage.payoffs(player)[*cell] * odds)
            .sum();
        Row {
            payoff,
            next: cells
                .into_iter()
                .filter_map(|(cell, odds)| Some((self.next(state, cell)?, odds)))
                .collect(),
        }
    }

    /// By state: the round that the strategies play there.
    pub fn rows(&self, player: usize, control: &Control) -> Result<Vec<Row>> {
        (0..self.state_count())
            .map(|state| control.check().map(|()| self.row(state, player, None)))
            .collect()
    }

    /// By state, by action.
    pub fn options(&self, player: usize, control: &Control) -> Result<Vec<Vec<Row>>> {
        let mut options = Vec::with_capacity(self.state_count());
        for state in 0..self.state_count() {
            control.check()?;
            let actions = 0..self.stage.actions(player).len();
            options.push(
                actions
                    .map(|action| self.row(state, player, Some(action)))
                    .collect(),
            );
        }
        Ok(options)
    }

    /// By state: what the player gets from there on.
    pub fn values(
        &self,
        player: usize,
        horizon: &Horizon,
        control: &Control,
    ) -> Result<Vec<Rational>> {
        let rows = self.rows(player, control)?;
        let rows: Vec<&Row> = rows.iter().collect();
        match horizon.discount() {
            Some(discount) => discounted_values(&rows, discount, control),
            None => long_run(&rows, control).map(|found| found.gains),
        }
    }
}

impl Repeated {
    /// What each player gets when each follows an automaton.
    pub fn expected(&self, automata: &[Automaton], control: &Control) -> Result<Vec<Rational>> {
        let product = ProductAutomaton::new(
            &self.stage,
            automata,
            self.horizon.rounds(),
            Reach::Path,
            control,
        )?;
        (0..automata.len())
            .map(|player| {
                Ok(product
                    .values(player, &self.horizon, control)?
                    .swap_remove(0))
            })
            .collect()
    }
}
