//! Rules out supports, and the parts of a support, that can hold no equilibrium. It uses floats, with bounds on their errors.
//!
//! A region gives each player a simplex of mixes. Its corners are the actions of a smaller game, and an equilibrium in the
//! region is a correlated equilibrium of that game in which every tie still holds. That is a linear program. If it has no
//! solution the region is empty; otherwise its least marginals shrink the simplices, quadratically near a regular
//! equilibrium. A region that does not shrink is split across its longest edge.
//!
//! The relaxation is that of Sherali and Tuncbilek, *Journal of Global Optimization* 2 (1992).

use super::PolynomialGame;
use super::game::Support;
use super::joint::{Feasibility, Program};
use super::logit::Values;
use super::region::{Edge, Layout, Region, SMALL};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::systems::Interval;
use selten_math::{Control, Rational, Result};

/// The most differences between payoffs that are stored.
const MAX_ENTRIES: usize = 20_000_000;
/// A region this small that does not shrink is left to interval arithmetic.
const FAIRLY_SMALL: f64 = 2e-3;
/// More regions than this that did not shrink suggest a continuum or a multiple root.
const MAX_STUBBORN: usize = 12;

pub struct Sieve {
    sizes: Vec<usize>,
    /// By player, by pair of own actions, by the others' actions: what the first gains over the second, with its true sign.
    leads: Vec<Vec<Vec<f64>>>,
}

impl Sieve {
    /// There is none unless each value is linear in every other block and free of its own.
    pub fn new(game: &PolynomialGame, control: &Control) -> Result<Option<Sieve>> {
        let sizes = game.sizes().to_vec();
        let cells = sizes
            .iter()
            .try_fold(1usize, |cells, &size| cells.checked_mul(size));
        let Some(cells) =
            cells.filter(|cells| cells.saturating_mul(sizes.iter().sum()) <= MAX_ENTRIES)
        else {
            return Ok(None);
        };
        let mut leads = Vec::new();
        for (player, &size) in sizes.iter().enumerate() {
            let mut payoffs = Vec::with_capacity(size);
            for value in game.values(player) {
                match tabulate(game, player, value, cells / size, control)? {
                    Some(row) => payoffs.push(row),
                    None => return Ok(None),
                }
            }
            let mut by_pair = Vec::with_capacity(size * size);
            for first in &payoffs {
                for second in &payoffs {
                    control.check()?;
                    by_pair.push(lead(first, second));
                }
            }
            leads.push(by_pair);
        }
        Ok(Some(Sieve { sizes, leads }))
    }

    /// Whether the player's actions in the support may all be best against some mixes with the others' supports.
    pub fn allows(&self, support: &Support, player: usize, program: &mut Program) -> bool {
        let mut alone = support.to_vec();
        alone[player].truncate(1);
        let layout = Layout::new(&alone);
        let mut region = Region::whole(&layout);
        let cells = others_cells(&self.sizes, &alone, player, false);
        self.add_conditions(&mut region, player, &support[player], &cells)
            && (region.condition_count() < 2
                || !matches!(region.decide(&layout, program), Feasibility::Refuted))
    }

    /// Boxes of flat profiles that hold every equilibrium with this support, after examining at most `budget` regions.
    pub fn regions(
        &self,
        support: &Support,
        mut budget: usize,
        program: &mut Program,
        control: &Control,
    ) -> Result<Vec<Vec<Interval>>> {
        let layout = Layout::new(support);
        let mut whole = Region::whole(&layout);
        for (player, own) in support.iter().enumerate() {
            let cells = others_cells(&self.sizes, support, player, true);
            if !self.add_conditions(&mut whole, player, own, &cells) {
                return Ok(Vec::new());
            }
        }

        // With fewer ties than unknowns, the solutions are a continuum that no splitting can isolate.
        let freedom: usize = layout.sizes.iter().map(|size| size - 1).sum();
        if whole.equation_count() < freedom {
            budget = budget.min(4 * freedom);
        }

        // Two players who mix have linear ties, which exact arithmetic solves at once.
        if layout.sizes.iter().filter(|&&size| size > 1).count() <= 2 {
            budget = 1;
        }

        // Each region is refuted, kept, shrunk or split.
        let mut pending = vec![whole];
        let mut kept = Vec::new();
        let mut stubborn = 0;
        while budget > 0 && stubborn <= MAX_STUBBORN {
            let Some(mut region) = pending.pop() else {
                break;
            };
            control.check()?;
            budget -= 1;
            let shrunk = match region.decide(&layout, program) {
                Feasibility::Refuted => continue,
                Feasibility::Feasible if budget > 0 => region.shrink(&layout, program),
                _ => false,
            };
            let Edge {
                length,
                player,
                ends,
            } = region.longest_edge(&layout);
            if length < SMALL || (!shrunk && length < FAIRLY_SMALL) || budget == 0 {
                stubborn += usize::from(!shrunk);
                kept.push(region);
            } else if shrunk {
                pending.push(region);
            } else {
                let mut other = region.clone();
                region.halve(&layout, player, ends);
                other.halve(&layout, player, [ends[1], ends[0]]);
                pending.extend([other, region]);
            }
        }

        // What the budget left unexamined may hold an equilibrium too.
        Ok(kept
            .iter()
            .chain(&pending)
            .map(|region| region.bounds(support, &self.sizes))
            .collect())
    }

    /// Says whether they can hold when every cell has positive probability.
    fn add_conditions(
        &self,
        region: &mut Region,
        player: usize,
        played: &[usize],
        cells: &[usize],
    ) -> bool {
        let size = self.sizes[player];
        for &own in played {
            if (0..size).any(|other| other != own && self.is_dominated(player, own, other, cells)) {
                return false;
            }
        }

        // The first action that is played ties with the others that are, and is no worse than the rest.
        for other in 0..size {
            let leads = self.leads_on(player, played[0], other, cells);
            if leads.clone().any(|lead| lead < 0.0) {
                region.require(player, played.contains(&other), leads);
            }
        }
        true
    }

    /// Whether the action is weakly dominated by the rival on these cells.
    fn is_dominated(&self, player: usize, action: usize, rival: usize, cells: &[usize]) -> bool {
        let mut leads = self.leads_on(player, action, rival, cells);
        leads.clone().all(|lead| lead <= 0.0) && leads.any(|lead| lead < 0.0)
    }

    /// What the action gains over the rival on each of these cells.
    fn leads_on(
        &self,
        player: usize,
        action: usize,
        rival: usize,
        cells: &[usize],
    ) -> impl Iterator<Item = f64> + Clone {
        let leads = &self.leads[player][action * self.sizes[player] + rival];
        cells.iter().map(move |&cell| leads[cell])
    }
}

/// The value of an action against each of the others' pure profiles, unless it is not multilinear in their mixes.
fn tabulate(
    game: &PolynomialGame,
    player: usize,
    value: &Multivariate,
    profiles: usize,
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    let mut payoffs = vec![Rational::ZERO; profiles];
    for (monomial, coefficient) in value.terms() {
        control.check()?;
        let Some(actions) = actions_of_term(game, player, monomial) else {
            return Ok(None);
        };
        for cell in others_cells(game.sizes(), &actions, player, false) {
            payoffs[cell] += coefficient;
        }
    }
    Ok(Some(payoffs))
}

/// By block: the pure actions at which a multilinear monomial is not zero.
fn actions_of_term(
    game: &PolynomialGame,
    player: usize,
    monomial: &Monomial,
) -> Option<Vec<Vec<usize>>> {
    let mut actions = vec![Vec::new(); game.sizes().len()];
    for (variable, exponent) in monomial.powers() {
        let block = game.ranges().partition_point(|range| range.end <= variable);
        if exponent > 1 || block == player || !actions[block].is_empty() {
            return None;
        }
        actions[block].push(variable - game.ranges()[block].start);
    }

    // A block that the monomial does not mention may play anything.
    for (own, &size) in actions.iter_mut().zip(game.sizes()) {
        if own.is_empty() {
            own.extend(0..size);
        }
    }
    Some(actions)
}

/// The differences, scaled to at most 1 in size. None is rounded to zero.
fn lead(first: &[Rational], second: &[Rational]) -> Vec<f64> {
    let differences: Vec<Rational> = first.iter().zip(second).map(|(a, b)| a - b).collect();
    let largest = differences
        .iter()
        .map(Rational::abs)
        .max()
        .filter(Rational::is_positive)
        .unwrap_or(Rational::ONE);
    differences
        .iter()
        .map(|own| signed_ratio(own, &largest))
        .collect()
}

/// The ratio to a positive number, in a float that has its true sign.
fn signed_ratio(part: &Rational, whole: &Rational) -> f64 {
    if part.is_zero() {
        0.0
    } else if whole.as_small().is_some() && part.as_small().is_some() {
        part.to_f64() / whole.to_f64()
    } else {
        (part / whole).to_f64().abs().max(1e-100) * f64::from(part.sign() as i8)
    }
}

/// For each cell of the support, its number among the profiles of the other players. The player's own choice counts
/// among the cells only if `repeat` is set.
fn others_cells(sizes: &[usize], support: &Support, player: usize, repeat: bool) -> Vec<usize> {
    let mut cells = vec![0];
    for (block, own) in support.iter().enumerate() {
        if block == player && !repeat {
            continue;
        }
        let mut longer = Vec::with_capacity(cells.len() * own.len());
        for &cell in &cells {
            if block == player {
                longer.extend(std::iter::repeat_n(cell, own.len()));
            } else {
                longer.extend(own.iter().map(|action| cell * sizes[block] + action));
            }
        }
        cells = longer;
    }
    cells
}
