//! One player's payoffs, with an axis for that player's actions and then one for each punisher's.

use selten_game::Table;
use selten_math::{Control, Rational, Result};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Payoffs {
    pub sizes: Vec<usize>,
    /// The last axis varies fastest, so this is also a matrix of the victim's actions against the others' profiles.
    pub values: Vec<Rational>,
}

impl Payoffs {
    pub fn new(table: &Table, victim: usize) -> Payoffs {
        let mut sizes = table.sizes();
        sizes[..=victim].rotate_right(1);
        let mut values = Vec::with_capacity(table.cells());
        for action in 0..sizes[0] {
            let row = &table.payoffs(victim)[action * table.stride(victim)..];
            values.extend(table.against(victim).map(|cell| row[cell].clone()));
        }
        Payoffs { sizes, values }
    }

    /// The number of the others' profiles.
    pub fn columns(&self) -> usize {
        self.stride(0)
    }

    pub fn stride(&self, axis: usize) -> usize {
        self.sizes[axis + 1..].iter().product()
    }

    /// The payoffs when the actions along an axis are these mixtures of the present ones.
    pub fn mixed(
        &self,
        axis: usize,
        mixtures: &[Vec<Rational>],
        control: &Control,
    ) -> Result<Payoffs> {
        let stride = self.stride(axis);
        let mut sizes = self.sizes.clone();
        sizes[axis] = mixtures.len();
        let mut values = vec![Rational::ZERO; sizes.iter().product()];
        let blocks = self.values.chunks_exact(stride * self.sizes[axis]);
        for (block, mixed) in blocks.zip(values.chunks_exact_mut(stride * mixtures.len())) {
            control.check()?;
            for (mix, sums) in mixtures.iter().zip(mixed.chunks_exact_mut(stride)) {
                add_mixture(sums, mix, block);
            }
        }
        Ok(Payoffs { sizes, values })
    }

    /// Without the actions that another of the same player's always matches or beats, which leaves the value as it is.
    /// Those that are kept are given too, by axis.
    pub fn without_needless_actions(
        mut self,
        control: &Control,
    ) -> Result<(Payoffs, Vec<Vec<usize>>)> {
        let mut kept: Vec<Vec<usize>> =
            self.sizes.iter().map(|&size| (0..size).collect()).collect();

        // What one player drops may make an action of another needless.
        loop {
            let before = self.values.len();
            for (axis, kept) in kept.iter_mut().enumerate() {
                let needed = self.needed_actions(axis, control)?;
                if needed.len() < kept.len() {
                    self = self.restricted(axis, &needed, control)?;
                    *kept = needed.into_iter().map(|action| kept[action]).collect();
                }
            }
            if self.values.len() == before {
                return Ok((self, kept));
            }
        }
    }

    /// The payoffs when only these actions are left along an axis.
    pub fn restricted(&self, axis: usize, actions: &[usize], control: &Control) -> Result<Payoffs> {
        let size = self.sizes[axis];
        let mixtures: Vec<_> = actions.iter().map(|&action| pure(size, action)).collect();
        self.mixed(axis, &mixtures, control)
    }

    /// Of actions that are equally good, the first is kept.
    fn needed_actions(&self, axis: usize, control: &Control) -> Result<Vec<usize>> {
        let mut needed: Vec<usize> = (0..self.sizes[axis]).collect();
        for action in (0..self.sizes[axis]).rev() {
            control.check()?;
            let mut rivals = needed.iter().filter(|&&rival| rival != action);
            if rivals.any(|&rival| self.is_as_good(axis, rival, action)) {
                needed.retain(|&own| own != action);
            }
        }
        Ok(needed)
    }

    /// Whether the rival always serves its player as well as the action. A punisher wants the payoff low.
    fn is_as_good(&self, axis: usize, rival: usize, action: usize) -> bool {
        let stride = self.stride(axis);
        let (high, low) = if axis == 0 {
            (rival, action)
        } else {
            (action, rival)
        };
        let mut blocks = self.values.chunks_exact(stride * self.sizes[axis]);
        blocks.all(|block| (0..stride).all(|k| block[high * stride + k] >= block[low * stride + k]))
    }
}

/// Adds the mean of the block's slices, of which there is one for each action of the mix.
fn add_mixture(sums: &mut [Rational], mix: &[Rational], block: &[Rational]) {
    for (chance, slice) in mix.iter().zip(block.chunks_exact(sums.len())) {
        if chance.is_zero() {
            continue;
        }
        for (sum, payoff) in sums.iter_mut().zip(slice) {
            *sum += chance * payoff;
        }
    }
}

/// One of so many actions, as a mixture.
pub(super) fn pure(size: usize, action: usize) -> Vec<Rational> {
    (0..size)
        .map(|own| u32::from(own == action).into())
        .collect()
}
