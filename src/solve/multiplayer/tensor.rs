//! A table in floats, laid out so that every action's value and its gradient take two passes over the payoffs.

use super::logit::Values;
use super::ranges;
use crate::game::Table;
use crate::math::vector::{add_scaled, dot, vectorized};
use crate::math::{Control, Rational, Result};

/// An action whose probability has a lower logarithm is left out of the sums.
const NEGLIGIBLE: f64 = -60.0;

pub struct Tensors {
    sizes: Vec<usize>,
    /// By player, by own action, by the others' actions: the payoff, less that of the first action, over the player's scale.
    payoffs: Vec<Vec<f64>>,
    /// By player: the most that changing one's action changes one's payoff.
    scales: Vec<Rational>,
}

impl Tensors {
    /// Each player's payoffs get a scale of their own, which changes the logit branch but not the Nash equilibria.
    pub fn scaled_apart(table: &Table, control: &Control) -> Result<Tensors> {
        let sizes = table.sizes();
        let (mut payoffs, mut scales) = (Vec::new(), Vec::new());
        for (player, &size) in sizes.iter().enumerate() {
            let (own, stride) = (table.payoffs(player), table.stride(player));
            let firsts = || (0..own.len()).step_by(stride * size).flat_map(move |start| start..start + stride);
            let leads = |action: usize| firsts().map(move |cell| &own[cell + action * stride] - &own[cell]);
            let mut scale = Rational::ZERO;
            for action in 1..size {
                control.check()?;
                scale = leads(action).map(|lead| lead.abs()).fold(scale, Rational::max);
            }
            let divisor = Some(scale.to_f64()).filter(|own| own.is_normal());
            let scaled = |lead: Rational| match divisor {
                Some(divisor) => lead.to_f64() / divisor,
                None => lead.checked_div(&scale).map_or(0.0, |share| share.to_f64()),
            };
            let mut floats = Vec::with_capacity(own.len());
            for action in 0..size {
                control.check()?;
                floats.extend(leads(action).map(scaled));
            }
            payoffs.push(floats);
            scales.push(scale);
        }
        Ok(Tensors { sizes, payoffs, scales })
    }

    /// All payoffs are divided by one number, which is returned. A λ of the table's is that many times larger here.
    pub fn scaled_together(table: &Table, control: &Control) -> Result<(Tensors, Rational)> {
        let mut tensors = Tensors::scaled_apart(table, control)?;
        let common = tensors.scales.iter().max().filter(|own| own.is_positive()).cloned().unwrap_or(Rational::ONE);
        for (payoffs, scale) in tensors.payoffs.iter_mut().zip(&tensors.scales) {
            let share = (scale / &common).to_f64();
            payoffs.iter_mut().for_each(|own| *own *= share);
        }
        Ok((tensors, common))
    }
}

impl Values for Tensors {
    fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn evaluate(&self, logs: &[f64], values: &mut [f64], jacobian: &mut [f64]) {
        let odds: Vec<f64> = logs.iter().map(|&log| if log < NEGLIGIBLE { 0.0 } else { log.exp() }).collect();
        let blocks = ranges(&self.sizes);
        for (player, (payoffs, own)) in self.payoffs.iter().zip(&blocks).enumerate() {
            let others: Vec<_> =
                blocks.iter().enumerate().filter(|block| block.0 != player).map(|block| block.1).collect();
            // For each other player, the probabilities of the profiles of those after.
            let mut tails = vec![vec![1.0]];
            for block in others.iter().skip(1).rev() {
                let tail =
                    odds[(*block).clone()].iter().flat_map(|own| tails[0].iter().map(move |rest| own * rest)).collect();
                tails.insert(0, tail);
            }
            let (mut averaged, mut next) = (Vec::new(), Vec::new());
            // The first action is the zero of the scale.
            for (place, slice) in own.clone().zip(payoffs.chunks_exact(payoffs.len() / own.len())).skip(1) {
                let row = &mut jacobian[place * logs.len()..][..logs.len()];
                for (level, (block, tail)) in others.iter().zip(&tails).enumerate() {
                    next.splice(.., std::iter::repeat_n(0.0, tail.len()));
                    let parts = if level == 0 { slice } else { &averaged[..] };
                    vectorized(
                        #[inline(always)]
                        || {
                            for (other, part) in (*block).clone().zip(parts.chunks_exact(tail.len())) {
                                if odds[other] > 0.0 {
                                    row[other] = odds[other] * dot(part, tail);
                                    add_scaled(&mut next, odds[other], part);
                                }
                            }
                        },
                    );
                    std::mem::swap(&mut averaged, &mut next);
                }
                values[place] = if others.is_empty() { slice[0] } else { averaged[0] };
            }
        }
    }
}
