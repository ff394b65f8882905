//! The sequence form of a tree in which at most two players move, as two sparse matrices.

use std::ops::Range;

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
    let earned = |row: &Vec<(usize, Rational)>| {
        row.iter()
            .filter(|(other, _)| !plan[*other].is_zero())
            .map(|(other, payoff)| payoff * &plan[*other])
            .sum()
    };
    rows.iter().map(earned).collect()
}

#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub parent: usize,
    pub sequences: Range<usize>,
}

/// One player's sequences.
#[derive(Clone, Debug)]
pub(super) struct Side {
    pub count: usize,
    /// The information sets, earlier ones first.
    pub choices: Vec<Choice>,
}

impl Side {
    pub fn new(form: &SequenceForm, player: usize) -> Side {
        let choice = |&infoset: &usize| Choice {
            parent: form.parent(infoset),
            sequences: form.sequences(infoset),
        };
        Side {
            count: form.sequence_count(player),
            choices: form.infosets(player).iter().map(choice).collect(),
        }
    }

    /// Adds to each sequence's earnings the best that can follow it, and returns the first best sequence of each set.
    pub fn settle(&self, values: &mut [Rational], alive: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut best = vec![0; self.choices.len()];
        for (place, choice) in self.choices.iter().enumerate().rev() {
            let options = choice
                .sequences
                .clone()
                .rev()
                .filter(|&sequence| alive(sequence));
            best[place] = options
                .max_by_key(|&sequence| &values[sequence])
                .unwrap_or(choice.sequences.start);
            values[choice.parent] = &values[choice.parent] + &values[best[place]];
        }
        best
    }

    /// The sequences that some best plan uses.
    pub fn best_sequences(&self, mut values: Vec<Rational>, alive: &[bool]) -> Vec<bool> {
        let best = self.settle(&mut values, |sequence| alive[sequence]);
        let mut used = vec![true; self.count];
        for (choice, best) in self.choices.iter().zip(best) {
            for sequence in choice.sequences.clone() {
                used[sequence] =
                    used[choice.parent] && alive[sequence] && values[sequence] == values[best];
            }
        }
        used
    }

    /// The sequences of the pure plan that picks one at each set.
    pub fn followed(&self, picks: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut used = vec![false; self.count];
        used[0] = true;
        self.choices
            .iter()
            .zip(picks)
            .for_each(|(choice, pick)| used[pick] = used[choice.parent]);
        used
    }

    /// Whether no set follows each sequence.
    pub fn last_sequences(&self) -> Vec<bool> {
        let mut last = vec![true; self.count];
        self.choices
            .iter()
            .for_each(|choice| last[choice.parent] = false);
        last
    }

    /// The number of pure plans among the sequences that are alive, and the dimension of their hull.
    pub fn size(&self, alive: &[bool]) -> (f64, usize) {
        let mut plans = vec![1.0; self.count];
        let mut dimension = 0;
        for choice in self
            .choices
            .iter()
            .rev()
            .filter(|choice| alive[choice.parent])
        {
            let options = || choice.sequences.clone().filter(|&sequence| alive[sequence]);
            plans[choice.parent] *= options().map(|sequence| plans[sequence]).sum::<f64>();
            dimension += options().count().saturating_sub(1);
        }
        (plans[0], dimension)
    }
}

pub(super) struct Duel<'a> {
    pub tree: &'a Tree,
    pub form: SequenceForm,
    /// A side without a player has only the empty sequence.
    pub players: [Option<usize>; 2],
    pub sides: [Side; 2],
    pub rows: [Rows; 2],
}

impl<'a> Duel<'a> {
    pub fn new(tree: &'a Tree, control: &Control) -> Result<Duel<'a>> {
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
        let sides = players.map(|player| {
            player.map_or(
                Side {
                    count: 1,
                    choices: Vec::new(),
                },
                |p| Side::new(&form, p),
            )
        });
        let mut duel = Duel {
            tree,
            form,
            players,
            sides,
            rows: Default::default(),
        };
        duel.rows = [0, 1].map(|side| duel.rows_of(&duel.form, side, side));
        Ok(duel)
    }

    /// The payoffs of the side `paid`, by the sequences of `side`.
    pub fn rows_of(&self, form: &SequenceForm, side: usize, paid: usize) -> Rows {
        let mut rows = vec![Vec::new(); self.sides[side].count];
        for (sequences, payoffs) in form.entries() {
            let ends = self
                .players
                .map(|player| player.map_or(0, |player| sequences[player] as usize));
            let payoff = self.players[paid]
                .map(|player| &payoffs[player])
                .filter(|payoff| !payoff.is_zero());
            rows[ends[side]].extend(payoff.map(|payoff| (ends[1 - side], payoff.clone())));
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
        let actions = |side: usize, sequence: usize| {
            if sequence == 0 {
                0..sizes[side]
            } else {
                sequence - 1..sequence
            }
        };
        let payoffs = |side: usize| {
            let mut cells = vec![Rational::ZERO; sizes[0] * sizes[1]];
            for (own, (other, payoff)) in self.rows[side]
                .iter()
                .enumerate()
                .flat_map(|(own, row)| row.iter().map(move |entry| (own, entry)))
            {
                let (first, second) = if side == 0 {
                    (own, *other)
                } else {
                    (*other, own)
                };
                actions(0, first).for_each(|row| {
                    actions(1, second).for_each(|column| cells[row * sizes[1] + column] += payoff)
                });
            }
            cells
        };
        Table::count_cells(sizes).ok()?;
        Table::new(
            Label::numbered(2),
            sizes.map(Label::numbered).into(),
            [0, 1].map(payoffs).into(),
        )
        .ok()
    }

    pub fn behaviour(&self, plans: [&[Rational]; 2]) -> Behaviour {
        let side = |player| self.players.iter().position(|&mover| mover == Some(player));
        let by_player = (0..self.tree.players().len())
            .map(|player| side(player).map_or(&[][..], |side| plans[side]));
        self.form
            .behaviour(self.tree, &by_player.collect::<Vec<_>>())
    }

    /// Whether one sequence earns more than another against every plan among the other's `allowed` sequences.
    pub fn beats(&self, side: usize, (better, worse): (usize, usize), allowed: &[bool]) -> bool {
        let mut lead = vec![Rational::ZERO; allowed.len()];
        self.rows[side][worse]
            .iter()
            .filter(|(t, _)| allowed[*t])
            .for_each(|(t, payoff)| lead[*t] += payoff);
        self.rows[side][better]
            .iter()
            .filter(|(t, _)| allowed[*t])
            .for_each(|(t, payoff)| lead[*t] -= payoff);
        self.sides[1 - side].settle(&mut lead, |t| allowed[t]);
        lead[0].is_negative()
    }

    /// Whether the plan ends with an action that another beats against all the other's `allowed` sequences.
    pub fn is_beaten(&self, side: usize, plan: &[Rational], allowed: &[bool]) -> bool {
        let last = self.sides[side].last_sequences();
        self.sides[side].choices.iter().any(|choice| {
            let options = || choice.sequences.clone().filter(|&sequence| last[sequence]);
            let mut used = options().filter(|&sequence| !plan[sequence].is_zero());
            used.any(|worse| {
                options()
                    .any(|better| better != worse && self.beats(side, (better, worse), allowed))
            })
        })
    }

    /// The sequences that are left when a last action goes, again and again, if another is better against every plan.
    pub fn undominated(&self, control: &Control) -> Result<[Vec<bool>; 2]> {
        let mut alive = [0, 1].map(|side| vec![true; self.sides[side].count]);
        let mut side = 0;
        let mut quiet = 0;
        while quiet < 2 {
            let last = self.sides[side].last_sequences();
            let other = &self.sides[1 - side];
            let some = other.followed(other.settle(&mut vec![Rational::ZERO; other.count], |t| {
                alive[1 - side][t]
            }));
            let sample = earnings(
                &self.rows[side],
                &some
                    .into_iter()
                    .map(u32::from)
                    .map(Rational::from)
                    .collect::<Vec<_>>(),
            );
            quiet += 1;
            for choice in &self.sides[side].choices {
                let options = || choice.sequences.clone().filter(|&sequence| last[sequence]);
                for (worse, better) in
                    options().flat_map(|worse| options().map(move |better| (worse, better)))
                {
                    if alive[side][worse] && alive[side][better] && sample[better] > sample[worse] {
                        control.check()?;
                        if self.beats(side, (better, worse), &alive[1 - side]) {
                            alive[side][worse] = false;
                            quiet = 1;
                        }
                    }
                }
            }
            side = 1 - side;
        }
        Ok(alive)
    }
}
