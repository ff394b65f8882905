//! The one rule for when a gain counts: for `verify`, for `in`, and for the check of an approximate answer.
//!
//! Where all numbers are rational, every gain counts. Otherwise a player's gain is put down to rounding if it is at
//! most a billionth of that player's *stake*: the range of their payoffs, which takes in 0 if payoffs were rounded too.

use itertools::Itertools;

use selten_game::Table;
use selten_game::tree::Tree;
use selten_math::Rational;

/// What was rounded on the way to a gain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rounded {
    Nothing,
    Probabilities,
    /// Or their sums, and perhaps the probabilities too.
    Payoffs,
}

impl Rounded {
    pub fn unless(self, is_exact: bool) -> Rounded {
        if is_exact { Rounded::Nothing } else { self }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tolerance {
    /// The gain that the user allows on top of rounding.
    pub epsilon: Option<Rational>,
    /// By player. It is empty if nothing was rounded.
    rounding: Vec<Rational>,
}

impl Tolerance {
    pub const EXACT: Tolerance = Tolerance {
        epsilon: None,
        rounding: Vec::new(),
    };

    /// `payoffs` gives payoffs of a player, among them the least and the greatest that are at stake.
    pub fn new<'a, Payoffs: IntoIterator<Item = &'a Rational>>(
        rounded: Rounded,
        players: usize,
        payoffs: impl Fn(usize) -> Payoffs,
    ) -> Tolerance {
        if rounded == Rounded::Nothing {
            return Tolerance::EXACT;
        }
        // Probabilities keep twelve digits, and the errors of more than a hundred players add up to more than the share.
        let share = Rational::new(players.max(100), 100_000_000_000_i64);
        let rounding = (0..players)
            .map(|player| stake(rounded, payoffs(player)) * &share)
            .collect();
        Tolerance {
            epsilon: None,
            rounding,
        }
    }

    pub fn of_table(rounded: Rounded, table: &Table) -> Tolerance {
        Tolerance::new(rounded, table.players().len(), |player| {
            table.payoffs(player)
        })
    }

    pub fn of_tree(rounded: Rounded, tree: &Tree) -> Tolerance {
        Tolerance::new(rounded, tree.players().len(), |player| {
            tree.payoff_vectors().map(move |paid| &paid[player])
        })
    }

    /// For payoffs that are sums of up to this many of those that it was made for.
    pub fn summed_over(mut self, rounds: &Rational) -> Tolerance {
        for rounding in &mut self.rounding {
            *rounding *= rounds;
        }
        self
    }

    pub fn allowing(self, epsilon: Option<Rational>) -> Tolerance {
        Tolerance { epsilon, ..self }
    }

    /// The most that rounding may make the player seem to gain.
    pub fn rounding(&self, player: usize) -> Rational {
        self.rounding.get(player).cloned().unwrap_or_default()
    }

    /// The most that the player may gain.
    pub fn allowed(&self, player: usize) -> Rational {
        self.rounding(player) + self.epsilon.clone().unwrap_or_default()
    }

    pub fn allows(&self, deviation: &impl Gain) -> bool {
        deviation.gain() <= self.allowed(deviation.player())
    }

    /// The actions that pay the player most, as far as rounding lets one tell.
    pub fn best_actions(&self, player: usize, payoffs: &[Rational]) -> Vec<usize> {
        let Some(best) = payoffs.iter().max() else {
            return Vec::new();
        };
        let enough = best - self.rounding(player);
        (0..payoffs.len())
            .filter(|&action| payoffs[action] >= enough)
            .collect()
    }

    /// The first of the deviations that gain most, among those that gain more than rounding explains.
    pub fn worst<Deviation: Gain>(
        &self,
        deviations: impl IntoIterator<Item = Deviation>,
    ) -> Option<Deviation> {
        let real = deviations
            .into_iter()
            .filter(|deviation| deviation.gain() > self.rounding(deviation.player()));
        real.min_by_key(|deviation| (self.allows(deviation), -deviation.gain()))
    }
}

/// A deviation in any kind of game.
pub trait Gain {
    fn player(&self) -> usize;
    fn gain(&self) -> Rational;
}

/// Implements [`Gain`] for types with the fields `player` and `gain`.
macro_rules! has_gain {
    ($($Type:ty),*) => {$(
        impl $crate::Gain for $Type {
            fn player(&self) -> usize {
                self.player
            }

            fn gain(&self) -> Rational {
                self.gain.clone()
            }
        }
    )*};
}

pub(super) use has_gain;

fn stake<'a>(rounded: Rounded, payoffs: impl IntoIterator<Item = &'a Rational>) -> Rational {
    let zero = (rounded == Rounded::Payoffs).then_some(&Rational::ZERO);
    let range = payoffs.into_iter().chain(zero).minmax().into_option();
    range.map_or(Rational::ZERO, |(least, greatest)| greatest - least)
}
