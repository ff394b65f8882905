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
use super::joint::{Constraint, Feasibility, Program};
use super::logit::Values;
use selten_math::systems::Interval;
use selten_math::{Control, Rational, Result};

/// The most differences between payoffs that are stored.
const MAX_ENTRIES: usize = 20_000_000;
/// What one weighted mean adds to the error of numbers that are at most 1 in size.
const ROUNDING: f64 = 2e-14;
/// A region this small is left to interval arithmetic, and so is one that is fairly small and does not shrink.
const SMALL: f64 = 1e-4;
const FAIRLY_SMALL: f64 = 2e-3;
/// More regions than this that did not shrink suggest a continuum or a multiple root.
const MAX_STUBBORN: usize = 12;
/// A region is examined again, and not split, if some simplex keeps less than this share of its width.
const SHRUNK: f64 = 0.8;

pub struct Sieve {
    sizes: Vec<usize>,
    /// By player, by pair of own actions, by the others' actions: what the first gains over the second, with its true sign.
    leads: Vec<Vec<Vec<f64>>>,
}

#[derive(Clone)]
struct Region {
    /// By player, by corner: the probabilities of the actions in the support.
    corners: Vec<Vec<f64>>,
    error: f64,
    /// Each condition's player, and its values on the cells of the corners' game.
    conditions: Vec<(usize, Constraint)>,
    entries: Vec<f64>,
}

/// How the cells of a support are numbered.
struct Layout {
    sizes: Vec<usize>,
    strides: Vec<usize>,
    cells: usize,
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
            let mut worth = vec![vec![Rational::ZERO; cells / size]; size];
            for (worth, value) in worth.iter_mut().zip(game.values(player)) {
                for (monomial, coefficient) in value.terms() {
                    control.check()?;
                    let mut allowed: Vec<Option<usize>> = vec![None; sizes.len()];
                    for (variable, exponent) in monomial.powers() {
                        let block = game.ranges().partition_point(|range| range.end <= variable);
                        if exponent > 1 || block == player || allowed[block].is_some() {
                            return Ok(None);
                        }
                        allowed[block] = Some(variable - game.ranges()[block].start);
                    }
                    let actions = |block: usize| {
                        allowed[block].map_or((0..sizes[block]).collect(), |own| vec![own])
                    };
                    let support: Vec<Vec<usize>> = (0..sizes.len()).map(actions).collect();
                    others_cells(&sizes, &support, player, false)
                        .into_iter()
                        .for_each(|cell| worth[cell] += coefficient);
                }
            }
            let pairs = (0..size * size).map(|pair| {
                control
                    .check()
                    .map(|()| lead(&worth[pair / size], &worth[pair % size]))
            });
            leads.push(pairs.collect::<Result<_>>()?);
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
            && (region.conditions.len() < 2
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
            if !self.add_conditions(
                &mut whole,
                player,
                own,
                &others_cells(&self.sizes, support, player, true),
            ) {
                return Ok(Vec::new());
            }
        }
        let freedom: usize = layout.sizes.iter().map(|size| size - 1).sum();
        if whole.conditions.iter().filter(|own| own.1.equation).count() < freedom {
            budget = budget.min(4 * freedom);
        }
        // Two players who mix have linear ties, which exact arithmetic solves at once.
        if layout.sizes.iter().filter(|&&size| size > 1).count() <= 2 {
            budget = 1;
        }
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
            let (length, player, ends) = region.longest_edge(&layout);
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
        let lead = |a: usize, b: usize| {
            cells
                .iter()
                .map(move |&cell| self.leads[player][a * size + b][cell])
        };
        let beaten = |a: usize, b: usize| {
            lead(a, b).all(|own| own <= 0.0) && lead(a, b).any(|own| own < 0.0)
        };
        if played
            .iter()
            .any(|&own| (0..size).any(|other| other != own && beaten(own, other)))
        {
            return false;
        }
        for other in (0..size).filter(|&other| lead(played[0], other).any(|own| own < 0.0)) {
            region.conditions.push((
                player,
                Constraint {
                    equation: played.contains(&other),
                    error: ROUNDING,
                },
            ));
            region.entries.extend(lead(played[0], other));
        }
        true
    }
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
    let scaled = |own: &Rational| match largest.as_small() {
        _ if own.is_zero() => 0.0,
        Some(_) if own.as_small().is_some() => own.to_f64() / largest.to_f64(),
        _ => (own / &largest).to_f64().abs().max(1e-100) * f64::from(own.sign() as i8),
    };
    differences.iter().map(scaled).collect()
}

/// For each cell of the support, its number among the profiles of the other players. The player's own choice counts
/// among the cells only if `repeat` is set.
fn others_cells(sizes: &[usize], support: &Support, player: usize, repeat: bool) -> Vec<usize> {
    let mut cells = vec![0];
    for (block, own) in support
        .iter()
        .enumerate()
        .filter(|own| repeat || own.0 != player)
    {
        let next = |cell: usize, action: usize| {
            if block == player {
                cell
            } else {
                cell * sizes[block] + action
            }
        };
        cells = cells
            .iter()
            .flat_map(|&cell| own.iter().map(move |&action| next(cell, action)))
            .collect();
    }
    cells
}

impl Layout {
    fn new(support: &Support) -> Layout {
        let sizes: Vec<usize> = support.iter().map(Vec::len).collect();
        let strides = (1..=sizes.len())
            .map(|next| sizes[next..].iter().product())
            .collect();
        Layout {
            cells: sizes.iter().product(),
            sizes,
            strides,
        }
    }
}

impl Region {
    fn whole(layout: &Layout) -> Region {
        let identity = |&size: &usize| {
            (0..size * size)
                .map(|k| f64::from(k / size == k % size))
                .collect()
        };
        Region {
            corners: layout.sizes.iter().map(identity).collect(),
            error: ROUNDING,
            conditions: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Each condition holds given each of its player's corners.
    fn decide(&self, layout: &Layout, program: &mut Program) -> Feasibility {
        program.reset(layout.cells);
        for (&(player, constraint), entries) in self
            .conditions
            .iter()
            .zip(self.entries.chunks_exact(layout.cells))
        {
            let (low, high) = entries.iter().fold((0f64, 0f64), |range, &own| {
                (range.0.min(own), range.1.max(own))
            });
            if low == 0.0 && !constraint.equation {
                continue;
            }
            let scale = 1.0 / high.max(-low).max(constraint.error);
            let stride = layout.strides[player];
            for corner in 0..layout.sizes[player] {
                let row = program.constrain(Constraint {
                    error: constraint.error * scale,
                    ..constraint
                });
                for start in (corner * stride..layout.cells).step_by(stride * layout.sizes[player])
                {
                    (start..start + stride).for_each(|cell| row[cell] = entries[cell] * scale);
                }
            }
        }
        program.decide()
    }

    /// Moves each corner in as far as the least weights of the others allow, and says whether that did much.
    fn shrink(&mut self, layout: &Layout, program: &mut Program) -> bool {
        let mut shrunk = false;
        for (player, &size) in layout.sizes.iter().enumerate().filter(|own| *own.1 > 1) {
            let stride = layout.strides[player];
            let least = |corner: usize| program.least(&|cell| cell / stride % size == corner, 0.02);
            let mut least: Vec<f64> = (0..size).map(least).collect();
            // Bounds that add up to more than 1 would show the region empty, and so may be lowered.
            let excess = (least.iter().sum::<f64>() / (1.0 - 1e-3)).max(1.0);
            least.iter_mut().for_each(|own| *own /= excess);
            let left = 1.0 - least.iter().sum::<f64>();
            if left < 1.0 {
                let width = self.longest_edge_of(layout, player).0;
                shrunk |= left < SHRUNK && width > SMALL;
                if width > SMALL / 10.0 {
                    self.recombine(layout, player, &|values| {
                        let common: f64 = values
                            .iter()
                            .zip(&least)
                            .map(|(value, weight)| value * weight)
                            .sum();
                        values
                            .iter_mut()
                            .for_each(|value| *value = common + left * *value);
                    });
                }
            }
        }
        shrunk
    }

    /// Moves one end of an edge to its middle.
    fn halve(&mut self, layout: &Layout, player: usize, [moved, other]: [usize; 2]) {
        self.recombine(layout, player, &|values| {
            values[moved] = (values[moved] + values[other]) / 2.0
        });
    }

    /// Replaces a player's corners by means of them. `mean` does so for anything that is linear in the player's mix.
    fn recombine(&mut self, layout: &Layout, player: usize, mean: &dyn Fn(&mut [f64])) {
        let size = layout.sizes[player];
        let mut values = vec![0.0; size];
        let mut along = |entries: &mut [f64], stride: usize| {
            for block in entries.chunks_exact_mut(stride * size) {
                for offset in 0..stride {
                    (0..size).for_each(|corner| values[corner] = block[offset + corner * stride]);
                    mean(&mut values);
                    (0..size).for_each(|corner| block[offset + corner * stride] = values[corner]);
                }
            }
        };
        along(&mut self.corners[player], size);
        self.error += ROUNDING;
        for (condition, entries) in self
            .conditions
            .iter_mut()
            .zip(self.entries.chunks_exact_mut(layout.cells))
        {
            if condition.0 != player {
                along(entries, layout.strides[player]);
                condition.1.error += ROUNDING;
            }
        }
    }

    fn longest_edge_of(&self, layout: &Layout, player: usize) -> (f64, usize, [usize; 2]) {
        let size = layout.sizes[player];
        let corner = |index: usize| &self.corners[player][index * size..][..size];
        let edge = |[a, b]: [usize; 2]| {
            (
                corner(a)
                    .iter()
                    .zip(corner(b))
                    .map(|(a, b)| (a - b) * (a - b))
                    .sum::<f64>()
                    .sqrt(),
                player,
                [a, b],
            )
        };
        let edges = (0..size)
            .flat_map(|a| (0..a).map(move |b| [a, b]))
            .map(edge);
        edges
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or((0.0, player, [0, 0]))
    }

    /// Its length, its player and its ends.
    fn longest_edge(&self, layout: &Layout) -> (f64, usize, [usize; 2]) {
        let edges = (0..layout.sizes.len()).map(|player| self.longest_edge_of(layout, player));
        edges.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }

    fn bounds(&self, support: &Support, sizes: &[usize]) -> Vec<Interval> {
        let mut sides = Vec::new();
        for ((own, corners), &size) in support.iter().zip(&self.corners).zip(sizes) {
            sides.extend((0..size).map(|action| match own.binary_search(&action) {
                Ok(place) => {
                    let values = || corners[place..].iter().step_by(own.len());
                    let low = values().fold(1f64, |low, &own| low.min(own)) - self.error;
                    let high = values().fold(0f64, |high, &own| high.max(own)) + self.error;
                    Interval {
                        low: low.max(0.0),
                        high: high.min(1.0),
                    }
                }
                Err(_) => Interval::ZERO,
            }));
        }
        sides
    }
}
