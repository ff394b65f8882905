//! What a profile is worth, from every stage on.

use std::ops::Mul;

use smallvec::{SmallVec, smallvec};

use super::Stages;

use selten_math::markov::{ChainSolver, Rows, Values, communicating_classes};
use selten_math::vector::rounded_mix;
use selten_math::{Control, Error, Rational, Real, Result, linear};

/// The most states and moves in turn, counting each round of a horizon, whose values are found exactly.
pub const MAX_EXACT_STAGES: usize = 5000;
/// The most states and moves in turn that may lead back to each other under a profile, for its values to be exact.
pub const MAX_EXACT_CYCLE: usize = 500;
/// The most bits that the exact values of a game with states may take in all.
const MAX_EXACT_BITS: usize = 1 << 24;

/// A profile, or values: all exact, or all in floats.
#[derive(Clone, Debug, PartialEq)]
pub enum Numbers {
    Exact(Vec<Rational>),
    Approximate(Vec<f64>),
}

impl Numbers {
    pub fn is_exact(&self) -> bool {
        matches!(self, Numbers::Exact(_))
    }

    pub fn at(&self, index: usize) -> Real {
        match self {
            Numbers::Exact(numbers) => numbers[index].clone().into(),
            Numbers::Approximate(numbers) => numbers[index].into(),
        }
    }

    /// A float stands for the rational that it is.
    pub fn rational_at(&self, index: usize) -> Rational {
        match self {
            Numbers::Exact(numbers) => numbers[index].clone(),
            Numbers::Approximate(numbers) => {
                Rational::from_f64(numbers[index]).expect("the numbers are finite")
            }
        }
    }

    /// A number that was computed from these, and so is exact only if they are.
    pub fn derived(&self, number: Rational) -> Real {
        if self.is_exact() {
            number.into()
        } else {
            number.to_f64().into()
        }
    }

    pub fn to_floats(&self) -> Vec<f64> {
        match self {
            Numbers::Exact(numbers) => numbers.iter().map(Rational::to_f64).collect(),
            Numbers::Approximate(numbers) => numbers.clone(),
        }
    }
}

/// Cells with their probabilities.
type Played<T> = SmallVec<[(usize, T); 4]>;

fn too_large() -> Error {
    Error::Limit("the game is too large to solve exactly".into())
}

impl Stages {
    /// The cells that a profile plays at a stage, with their probabilities. The player who is `apart` takes the first action.
    pub fn played<T>(&self, stage: usize, profile: &[T], apart: Option<usize>) -> Played<T>
    where
        T: Clone + PartialEq + From<i32> + for<'a> Mul<&'a T, Output = T>,
    {
        let mut cells: Played<T> = smallvec![(self.cells(stage).start, T::from(1))];
        let zero = T::from(0);
        for player in (0..self.players()).filter(|&player| Some(player) != apart) {
            let mix = &profile[self.moves(stage, player)];
            let stride = self.stride(stage, player);
            for (cell, share) in std::mem::take(&mut cells) {
                let used = mix.iter().enumerate().filter(|(_, odds)| **odds != zero);
                cells.extend(
                    used.map(|(action, odds)| (cell + action * stride, share.clone() * odds)),
                );
            }
        }
        cells
    }

    /// The profile that plays one cell at each stage.
    pub fn pure_profile<T: Clone + From<i32>>(&self, cells: &[u32]) -> Vec<T> {
        let mut profile = vec![T::from(0); self.move_count()];
        for (stage, &cell) in cells.iter().enumerate() {
            // The actions are the digits of the cell's number within its stage.
            let mut rest = cell as usize - self.cells(stage).start;
            for player in (1..self.players()).rev() {
                let moves = self.moves(stage, player);
                profile[moves.start + rest % moves.len()] = T::from(1);
                rest /= moves.len();
            }
            profile[self.moves(stage, 0).start + rest] = T::from(1);
        }
        profile
    }

    /// The nearest profile of short rationals whose mixes add up to exactly 1.
    pub fn rounded_profile(&self, profile: &[f64]) -> Vec<Rational> {
        self.agents()
            .flat_map(|(stage, player)| rounded_mix(&profile[self.moves(stage, player)]))
            .collect()
    }

    /// What a cell pays a player now and, by these values, later.
    pub fn worth(&self, cell: usize, player: usize, value: impl Fn(usize) -> Rational) -> Rational {
        let later = self
            .weights(cell, player)
            .map(|(next, weight)| weight * value(next * self.players() + player));
        later.sum::<Rational>() + &self.payoffs(cell)[player]
    }

    /// Exactly; past the limits above, the error is [`Error::Limit`].
    pub fn exact_values(&self, profile: &[Rational], control: &Control) -> Result<Vec<Rational>> {
        if self.count() > MAX_EXACT_STAGES {
            return Err(too_large());
        }
        let played: Vec<_> = (0..self.count())
            .map(|stage| self.played(stage, profile, None))
            .collect();
        let parts = communicating_classes(self.count(), |stage| {
            let successors = played[stage]
                .iter()
                .flat_map(|(cell, _)| self.successors(*cell));
            successors.map(|&(next, _)| next)
        });
        if parts.iter().any(|members| members.len() > MAX_EXACT_CYCLE) {
            return Err(too_large());
        }

        // Each part is solved after those that it leads to.
        let players = self.players();
        let mut bits = 0;
        let mut values = vec![Rational::ZERO; self.count() * players];
        for members in &parts {
            for player in 0..players {
                control.check()?;
                let own = self.part_values(members, player, &played, &values, control)?;
                for (&stage, value) in members.iter().zip(own) {
                    bits += value.bits();
                    values[stage * players + player] = value;
                }
                if bits > MAX_EXACT_BITS {
                    return Err(too_large());
                }
            }
        }
        Ok(values)
    }

    /// A player's values at stages that lead to each other. Theirs are still zero in `values`, and later ones are known.
    fn part_values(
        &self,
        members: &[usize],
        player: usize,
        played: &[Played<Rational>],
        values: &[Rational],
        control: &Control,
    ) -> Result<Vec<Rational>> {
        let mut matrix = vec![vec![Rational::ZERO; members.len()]; members.len()];
        let mut rewards = vec![Rational::ZERO; members.len()];
        for (own, &stage) in members.iter().enumerate() {
            matrix[own][own] = Rational::ONE;
            for (cell, share) in &played[stage] {
                rewards[own] += share * self.worth(*cell, player, |at| values[at].clone());
                let staying = self.weights(*cell, player).filter_map(|(next, weight)| {
                    Some((members.binary_search(&next).ok()?, weight))
                });
                for (other, weight) in staying {
                    matrix[own][other] -= share * weight;
                }
            }
        }
        let solution = match members.len() {
            1 => rewards[0]
                .checked_div(&matrix[0][0])
                .map(|value| vec![value]),
            _ => linear::solve_unique(&matrix, &rewards, control)?,
        };
        solution
            .ok_or_else(|| Error::Invalid("with a discount of 1, play must be sure to end".into()))
    }

    /// The chain that a profile makes of the stages, as one player weighs it.
    pub fn chain(&self, player: usize, profile: &[f64]) -> Rows {
        let mut chain = Rows::default();
        for stage in 0..self.count() {
            chain.push_mixture(self.floats(player), self.played(stage, profile, None));
        }
        chain
    }

    /// By player, in multiples of each one's unit, as nearly as floats allow.
    pub fn float_values(&self, profile: &[f64], control: &Control) -> Result<Vec<Values>> {
        let mut all = Vec::new();
        for player in 0..self.players() {
            let chain = self.chain(player, profile);
            let mut values = Values::zeros(self.count());
            let goal = 2.0 * chain.precision(&values);
            let residual = ChainSolver::default().solve(&chain, &mut values, [goal; 2], control)?;
            if residual > 1e3 * chain.rounding(&values) {
                return Err(Error::Failed(
                    "floats are too coarse to find what this profile is worth".into(),
                ));
            }
            all.push(values);
        }
        Ok(all)
    }

    /// One player's exact values in floats, and a margin: a cell's worth by them is nearer than that to the truth.
    pub fn rounded_values(&self, player: usize, values: &[Rational]) -> (Values, f64) {
        let own = values[player..]
            .iter()
            .step_by(self.players())
            .map(|value| (value / self.unit(player)).to_f64());
        let values = Values {
            offset: 0.0,
            relative: own.collect(),
        };
        let margin = 2.0 * self.floats(player).rounding(&values);
        (values, margin)
    }

    /// Values in floats, by stage and then by player, in the game's own units.
    pub fn in_units(&self, values: &[Values]) -> Result<Numbers> {
        let units: Vec<_> = (0..self.players())
            .map(|player| self.unit(player).to_f64())
            .collect();
        let mut all = Vec::with_capacity(self.count() * units.len());
        for stage in 0..self.count() {
            for (own, unit) in values.iter().zip(&units) {
                all.push(own.at(stage) * unit);
            }
        }
        if all.iter().all(|value| value.is_finite()) {
            return Ok(Numbers::Approximate(all));
        }
        Err(Error::Limit(
            "this game is solved in floats, and its values are past 1e308".into(),
        ))
    }
}
