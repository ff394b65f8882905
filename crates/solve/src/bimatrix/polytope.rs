//! A player's best-response polytope `{x ≥ 0 : Bᵀ x ≤ 1}`, where `B` pays the other player (von Stengel, 2002).
//!
//! Its variables are the player's actions and then the slacks of the other's actions. Each variable is named by its
//! action's *label*: the first player's actions come first. Two points other than the origins are an equilibrium,
//! once scaled, exactly if every label is zero at one of them.
//!
//! Shifting or scaling the other's payoffs against one action changes no face, so each such line is brought to small
//! integers for exact work, and to `[1, 2]` for floats.

use selten_game::Table;
use selten_math::linear::{Scaled, make_primitive};
use selten_math::{Integer, Rational};

#[derive(Clone, Copy)]
pub(super) struct Polytope<'a> {
    table: &'a Table,
    player: usize,
    /// The player's number of actions.
    pub own: usize,
    /// The other player's.
    pub other: usize,
}

/// The other player's payoffs against one action, as positive integers.
pub(super) struct Line {
    pub entries: Vec<Integer>,
    /// The action's weight in a strategy is its variable times this.
    pub scale: Rational,
    /// Roughly the largest entry.
    pub top: f64,
}

impl<'a> Polytope<'a> {
    pub fn both(table: &'a Table) -> [Polytope<'a>; 2] {
        [0, 1].map(|player| Polytope {
            table,
            player,
            own: table.actions(player).len(),
            other: table.actions(1 - player).len(),
        })
    }

    pub fn labels(&self) -> usize {
        self.own + self.other
    }

    pub fn label(&self, variable: usize) -> usize {
        match self.player {
            0 => variable,
            _ if variable < self.own => variable + self.other,
            _ => variable - self.own,
        }
    }

    pub fn variable(&self, label: usize) -> usize {
        match self.player {
            0 => label,
            _ if label < self.other => label + self.own,
            _ => label - self.other,
        }
    }

    /// What the other player's `reply` pays them against the player's `action`.
    pub fn payoff(&self, action: usize, reply: usize) -> &'a Rational {
        let cell =
            action * self.table.stride(self.player) + reply * self.table.stride(1 - self.player);
        &self.table.payoffs(1 - self.player)[cell]
    }

    fn payoffs(&self, action: usize) -> impl Iterator<Item = &'a Rational> + Clone {
        (0..self.other).map(move |reply| self.payoff(action, reply))
    }

    pub fn exact_line(&self, action: usize) -> Line {
        let Scaled {
            numerators,
            denominator,
        } = Scaled::new(self.payoffs(action));
        let low = numerators.iter().min().cloned().unwrap_or_default();

        // Shift the least payoff to 0, and divide out the common factor.
        let mut entries: Vec<Integer> =
            numerators.into_iter().map(|payoff| payoff - &low).collect();
        let range = largest(&entries);
        make_primitive(&mut entries);
        let top = largest(&entries);

        // Adding 1 makes every entry positive, and so the polytope bounded.
        Line {
            top: top.to_f64().value(),
            scale: Rational::new(top * denominator, range),
            entries: entries
                .into_iter()
                .map(|entry| entry + Integer::ONE)
                .collect(),
        }
    }

    /// The matrix with a row for each reply. Each entry lies in `[1, 2]`, within `4 ε` of its true value.
    pub fn floats(&self) -> Vec<f64> {
        let mut matrix = vec![1.0; self.own * self.other];
        let mut line = Vec::new();
        for action in 0..self.own {
            self.float_line(action, &mut line);
            let mut low = f64::MAX;
            let mut high = f64::MIN;
            for &entry in &line {
                low = low.min(entry);
                high = high.max(entry);
            }

            // A constant line stays at 1.
            if low < high {
                let column = matrix[action..].iter_mut().step_by(self.own);
                for (entry, payoff) in column.zip(&line) {
                    *entry += (payoff - low) / (high - low);
                }
            }
        }
        matrix
    }

    /// Fills `line` with the payoffs against an action, up to a shift and a scale. It may be left empty if all are equal.
    fn float_line(&self, action: usize, line: &mut Vec<f64>) {
        // Floats hold small whole numbers exactly, and their differences too.
        line.clear();
        line.extend(
            self.payoffs(action)
                .map_while(small_whole)
                .map(|whole| whole as f64),
        );
        if line.len() == self.other {
            return;
        }

        // Other differences are taken exactly, and divided first only if floats could not hold them.
        line.clear();
        let low = self.payoffs(action).min();
        let high = self.payoffs(action).max();
        let Some((low, high)) = low.zip(high).filter(|(low, high)| low != high) else {
            return;
        };
        let range = high - low;
        let rises = self.payoffs(action).map(|payoff| payoff - low);
        if (1e-200..1e200).contains(&range.to_f64()) {
            line.extend(rises.map(|rise| rise.to_f64()));
        } else {
            line.extend(rises.map(|rise| (rise / &range).to_f64()));
        }
    }
}

fn small_whole(payoff: &Rational) -> Option<i64> {
    payoff
        .to_i64()
        .filter(|whole| whole.unsigned_abs() < 1 << 52)
}

/// At least 1.
fn largest(entries: &[Integer]) -> Integer {
    entries
        .iter()
        .max()
        .cloned()
        .unwrap_or_default()
        .max(Integer::ONE)
}

/// The strategy that gives the `used` actions probabilities in proportion to their weights.
pub(super) fn strategy(
    size: usize,
    used: impl IntoIterator<Item = (usize, Rational)>,
) -> Vec<Rational> {
    let mut weights = vec![Rational::ZERO; size];
    for (action, weight) in used {
        weights[action] = weight;
    }
    Scaled::shares(Scaled::new(&weights).numerators).to_rationals()
}
