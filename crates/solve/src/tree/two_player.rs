//! The sequence form of a tree in which at most two players move, as two sparse matrices.
//!
//! The two movers are *sides* 0 and 1, whatever their numbers as players.

use std::ops::Range;

use itertools::Itertools;

use super::treeplex::Treeplex;
use selten_game::tree::{Behaviour, SequenceForm, Tree};
use selten_game::{Label, Table};
use selten_math::{Control, Error, Rational, Result};

/// The players who have a move.
pub fn movers(tree: &Tree) -> Vec<usize> {
    (0..tree.players().len())
        .filter(|&player| tree.infosets_of(player).len() > 0)
        .collect()
}

/// By a player's sequence: the other's sequences that end a play with it, and the weighted payoffs.
pub(super) type Rows = Vec<Vec<(usize, Rational)>>;

/// What each sequence earns by itself against the other's plan.
pub(super) fn earnings(rows: &Rows, plan: &[Rational]) -> Vec<Rational> {
    let mut earnings = Vec::with_capacity(rows.len());
    for row in rows {
        let reached = row.iter().filter(|(other, _)| !plan[*other].is_zero());
        earnings.push(reached.map(|(other, payoff)| payoff * &plan[*other]).sum());
    }
    earnings
}

/// Something of one side and something of the other, in the order of the sides.
pub(super) fn by_side<T>(side: usize, own: T, other: T) -> [T; 2] {
    if side == 0 {
        [own, other]
    } else {
        [other, own]
    }
}

pub(super) struct TwoPlayerForm<'a> {
    pub tree: &'a Tree,
    pub form: SequenceForm,
    /// A side without a player has only the empty sequence.
    pub players: [Option<usize>; 2],
    pub sides: [Treeplex; 2],
    /// Each side's own payoffs.
    pub rows: [Rows; 2],
}

impl<'a> TwoPlayerForm<'a> {
    pub fn new(tree: &'a Tree, control: &Control) -> Result<TwoPlayerForm<'a>> {
        let movers = if tree.players().len() == 2 {
            vec![0, 1]
        } else {
            movers(tree)
        };
        if movers.len() > 2 {
            return Err(Error::Invalid(format!(
                "this is for two players, but {} move in this game",
                movers.len()
            )));
        }
        let form = SequenceForm::new(tree, control)?;
        let players = [movers.first().copied(), movers.get(1).copied()];
        let sides = players.map(|player| match player {
            Some(player) => Treeplex::new(&form, player),
            None => Treeplex::TRIVIAL,
        });
        let mut game = TwoPlayerForm {
            tree,
            form,
            players,
            sides,
            rows: Default::default(),
        };
        game.rows = [0, 1].map(|side| game.rows_of(&game.form, side, side));
        Ok(game)
    }

    /// The payoffs of the side `paid`, by the sequences of `side`.
    pub fn rows_of(&self, form: &SequenceForm, side: usize, paid: usize) -> Rows {
        let mut rows = vec![Vec::new(); self.sides[side].count];
        let Some(payee) = self.players[paid] else {
            return rows;
        };
        for (sequences, payoffs) in form.entries() {
            if !payoffs[payee].is_zero() {
                let ends = self
                    .players
                    .map(|own| own.map_or(0, |own| sequences[own] as usize));
                rows[ends[side]].push((ends[1 - side], payoffs[payee].clone()));
            }
        }
        rows
    }

    pub fn is_constant_sum(&self) -> bool {
        self.tree.players().len() == 2 && self.tree.constant_sum().is_some()
    }

    /// The game as a table, if each side has one set.
    pub fn table(&self) -> Option<Table> {
        if self.sides.iter().any(|side| side.choices.len() != 1) {
            return None;
        }
        let sizes = [0, 1].map(|side| self.sides[side].count - 1);
        Table::count_cells(sizes).ok()?;
        let actions = sizes.map(Label::numbered);
        let payoffs = [0, 1].map(|side| self.cells(side, sizes));
        Table::new(Label::numbered(2), actions.into(), payoffs.into()).ok()
    }

    /// One side's payoffs in a table of these sizes.
    fn cells(&self, side: usize, sizes: [usize; 2]) -> Vec<Rational> {
        let mut cells = vec![Rational::ZERO; sizes[0] * sizes[1]];
        for (own, entries) in self.rows[side].iter().enumerate() {
            for (other, payoff) in entries {
                let [first, second] = by_side(side, own, *other);
                let rows = actions_with(first, sizes[0]);
                for (row, column) in rows.cartesian_product(actions_with(second, sizes[1])) {
                    cells[row * sizes[1] + column] += payoff;
                }
            }
        }
        cells
    }

    /// The profile of two realization plans, which are by side.
    pub fn behaviour(&self, plans: [&[Rational]; 2]) -> Behaviour {
        let mut by_player: Vec<&[Rational]> = vec![&[]; self.tree.players().len()];
        for (player, plan) in self.players.into_iter().flatten().zip(plans) {
            by_player[player] = plan;
        }
        self.form.behaviour(self.tree, &by_player)
    }

    /// Whether one sequence earns more than another against every plan among the other's `allowed` sequences.
    fn dominates(&self, side: usize, better: usize, worse: usize, allowed: &[bool]) -> bool {
        // The other side picks the plan against which the worse sequence leads by most.
        let mut lead = vec![Rational::ZERO; allowed.len()];
        for (other, payoff) in &self.rows[side][worse] {
            if allowed[*other] {
                lead[*other] += payoff;
            }
        }
        for (other, payoff) in &self.rows[side][better] {
            if allowed[*other] {
                lead[*other] -= payoff;
            }
        }
        self.sides[1 - side].maximise(&mut lead, |other| allowed[other]);
        lead[0].is_negative()
    }

    /// Whether the plan ends with an action that another beats against all the other's `allowed` sequences.
    pub fn uses_dominated(&self, side: usize, plan: &[Rational], allowed: &[bool]) -> bool {
        let last = self.sides[side].last_sequences();
        for choice in &self.sides[side].choices {
            for worse in choice.among(&last).filter(|&own| !plan[own].is_zero()) {
                let mut rivals = choice.among(&last).filter(|&rival| rival != worse);
                if rivals.any(|better| self.dominates(side, better, worse, allowed)) {
                    return true;
                }
            }
        }
        false
    }

    /// The sequences that are left when a last action goes, again and again, if another is better against every plan.
    pub fn undominated(&self, control: &Control) -> Result<[Vec<bool>; 2]> {
        let mut alive = [0, 1].map(|side| vec![true; self.sides[side].count]);

        // The sides take turns, until neither has lost an action since the other's last turn.
        let mut side = 0;
        let mut up_to_date = 0;
        while up_to_date < 2 {
            let removed = self.remove_dominated(side, &mut alive, control)?;
            up_to_date = if removed { 1 } else { up_to_date + 1 };
            side = 1 - side;
        }
        Ok(alive)
    }

    /// Returns whether it removed any.
    fn remove_dominated(
        &self,
        side: usize,
        alive: &mut [Vec<bool>; 2],
        control: &Control,
    ) -> Result<bool> {
        // Most pairs fail against one sample plan of the other, which is far quicker to test.
        let other = &self.sides[1 - side];
        let used = other.followed(other.first_alive(&alive[1 - side]));
        let plan = Vec::from_iter(used.into_iter().map(|used| Rational::from(u32::from(used))));
        let sample = earnings(&self.rows[side], &plan);

        let last = self.sides[side].last_sequences();
        let mut removed = false;
        for choice in &self.sides[side].choices {
            for (worse, better) in choice.among(&last).cartesian_product(choice.among(&last)) {
                if !(alive[side][worse] && alive[side][better] && sample[better] > sample[worse]) {
                    continue;
                }
                control.check()?;
                if self.dominates(side, better, worse, &alive[1 - side]) {
                    alive[side][worse] = false;
                    removed = true;
                }
            }
        }
        Ok(removed)
    }
}

/// The actions of a side with one set that go with a sequence: all of them with the empty one.
fn actions_with(sequence: usize, actions: usize) -> Range<usize> {
    if sequence == 0 {
        0..actions
    } else {
        sequence - 1..sequence
    }
}
