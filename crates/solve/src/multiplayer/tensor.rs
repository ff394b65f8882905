//! A table in floats, laid out so that every action's value and its gradient take two passes over the payoffs.

use std::cell::RefCell;
use std::ops::Range;

use super::logit::{Values, better_base};
use super::ranges;
use selten_game::Table;
use selten_math::vector::{add_scaled, dot, vectorized};
use selten_math::{Control, Rational, Result};
use selten_verify::table::action_payoffs;

/// The most payoffs of a game whose values may be found exactly.
pub(super) const MAX_EXACT_PAYOFFS: usize = 100_000;

pub struct Tensors<'a> {
    table: &'a Table,
    sizes: Vec<usize>,
    /// By player: the payoff that counts as 1.
    scales: Vec<Rational>,
    /// By player.
    leads: RefCell<Vec<Leads>>,
}

/// By own action, by the others' actions: the payoff, less that of the base action, over the player's scale.
struct Leads {
    base: usize,
    floats: Vec<f64>,
}

impl Leads {
    fn new(table: &Table, player: usize, base: usize, scale: &Rational) -> Leads {
        let payoffs = table.payoffs(player);
        let stride = table.stride(player);
        let share = share_of(scale);
        let mut floats = Vec::with_capacity(payoffs.len());
        for action in 0..table.actions(player).len() {
            floats.extend(table.against(player).map(|cell| {
                share(&payoffs[cell + action * stride] - &payoffs[cell + base * stride])
            }));
        }
        Leads { base, floats }
    }
}

/// Division by a positive number, into floats.
pub(super) fn share_of(scale: &Rational) -> impl Fn(Rational) -> f64 {
    let divisor = Some(scale.to_f64()).filter(|own| (1e-20..1e300).contains(own));
    move |part| match divisor {
        Some(divisor) => part.to_f64() / divisor,
        None => (&part / scale).to_f64(),
    }
}

/// By player: the most that leaving the first action changes a payoff.
fn spreads(table: &Table, control: &Control) -> Result<Vec<Rational>> {
    let mut spreads = Vec::new();
    for (player, size) in table.sizes().into_iter().enumerate() {
        let payoffs = table.payoffs(player);
        let mut spread = Rational::ZERO;
        for action in 1..size {
            control.check()?;
            let row = &payoffs[action * table.stride(player)..];
            for cell in table.against(player) {
                spread = spread.max((&row[cell] - &payoffs[cell]).abs());
            }
        }
        spreads.push(spread);
    }
    Ok(spreads)
}

impl<'a> Tensors<'a> {
    /// Each player's payoffs get a scale of their own, which changes the logit branch but not the Nash equilibria.
    pub fn scaled_apart(table: &'a Table, control: &Control) -> Result<Tensors<'a>> {
        let scales = spreads(table, control)?
            .into_iter()
            .map(|own| if own.is_zero() { Rational::ONE } else { own });
        Tensors::new(table, scales.collect(), control)
    }

    /// All payoffs are divided by one number, which is returned. A λ of the table's is that many times larger here.
    pub fn scaled_together(table: &'a Table, control: &Control) -> Result<(Tensors<'a>, Rational)> {
        let common = spreads(table, control)?
            .into_iter()
            .max()
            .filter(Rational::is_positive)
            .unwrap_or(Rational::ONE);
        let tensors = Tensors::new(table, vec![common.clone(); table.players().len()], control)?;
        Ok((tensors, common))
    }

    fn new(table: &'a Table, scales: Vec<Rational>, control: &Control) -> Result<Tensors<'a>> {
        let mut leads = Vec::new();
        for (player, scale) in scales.iter().enumerate() {
            control.check()?;
            leads.push(Leads::new(table, player, 0, scale));
        }
        Ok(Tensors {
            table,
            sizes: table.sizes(),
            scales,
            leads: RefCell::new(leads),
        })
    }
}

impl Values for Tensors<'_> {
    fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn evaluate(&self, logs: &[f64], negligible: f64, values: &mut [f64], jacobian: &mut [f64]) {
        let odds: Vec<f64> = logs
            .iter()
            .map(|&log| if log < negligible { 0.0 } else { log.exp() })
            .collect();
        let blocks = ranges(&self.sizes);
        for (player, (leads, own)) in self.leads.borrow_mut().iter_mut().zip(&blocks).enumerate() {
            // Values are counted from an action that is in play, or they would lose their digits.
            if let Some(base) = better_base(&logs[own.clone()], leads.base) {
                *leads = Leads::new(self.table, player, base, &self.scales[player]);
            }

            // The base action is worth zero, and each other's slice is averaged over the others' mixes.
            let others: Vec<&Range<usize>> = blocks.iter().filter(|&block| block != own).collect();
            let mut contraction = Contraction::new(others, &odds);
            let slices = leads.floats.chunks_exact(leads.floats.len() / own.len());
            let base = own.start + leads.base;
            vectorized(
                #[inline(always)]
                || {
                    for (place, slice) in
                        own.clone().zip(slices.clone()).filter(|own| own.0 != base)
                    {
                        values[place] =
                            contraction.apply(slice, &mut jacobian[place * logs.len()..]);
                    }
                },
            );
        }
    }

    fn exact(&self, profile: &[Rational]) -> Option<Vec<Rational>> {
        if self.table.cells() * self.sizes.len() > MAX_EXACT_PAYOFFS {
            return None;
        }
        let mixes: Vec<Vec<Rational>> = ranges(&self.sizes)
            .into_iter()
            .map(|range| profile[range].to_vec())
            .collect();
        let mut values = Vec::new();
        for (player, scale) in self.scales.iter().enumerate() {
            let payoffs = action_payoffs(self.table, player, &mixes, &Control::default()).ok()?;
            values.extend(payoffs.into_iter().map(|payoff| payoff / scale));
        }
        Some(values)
    }
}

/// Averages payoffs over the other players' actions, one player at a time.
struct Contraction<'a> {
    others: Vec<&'a Range<usize>>,
    odds: &'a [f64],
    /// For each of the others but the last, the probabilities of the profiles of those after.
    tails: Vec<Vec<f64>>,
    /// The payoffs by those profiles, once that player is averaged out.
    averages: Vec<Vec<f64>>,
}

impl<'a> Contraction<'a> {
    fn new(others: Vec<&'a Range<usize>>, odds: &'a [f64]) -> Contraction<'a> {
        let mut tails: Vec<Vec<f64>> = Vec::new();
        for &block in others.iter().skip(1).rev() {
            let rest = tails.last().map_or(&[1.0][..], Vec::as_slice);
            let mut tail = Vec::with_capacity(block.len() * rest.len());
            for own in &odds[block.clone()] {
                tail.extend(rest.iter().map(|rest| own * rest));
            }
            tails.push(tail);
        }
        tails.reverse();
        Contraction {
            others,
            odds,
            averages: tails.clone(),
            tails,
        }
    }

    /// The expected payoff. Its derivatives by the logarithms of the probabilities are written to `slopes`.
    #[inline(always)]
    fn apply(&mut self, payoffs: &[f64], slopes: &mut [f64]) -> f64 {
        let Some(&last) = self.others.last() else {
            return payoffs[0];
        };

        // One player after another is averaged out. An action's slope is its own part of the mean.
        let mut parts = payoffs;
        for ((&block, tail), average) in self.others.iter().zip(&self.tails).zip(&mut self.averages)
        {
            average.fill(0.0);
            for (other, part) in block.clone().zip(parts.chunks_exact(tail.len())) {
                if self.odds[other] > 0.0 {
                    slopes[other] = self.odds[other] * dot(part, tail);
                    add_scaled(average, self.odds[other], part);
                }
            }
            parts = average;
        }

        // What is left is one payoff for each action of the last.
        let odds = &self.odds[last.clone()];
        for ((slope, odds), part) in slopes[last.clone()].iter_mut().zip(odds).zip(parts) {
            *slope = odds * part;
        }
        dot(odds, parts)
    }
}
