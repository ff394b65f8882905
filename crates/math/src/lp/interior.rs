//! A guess at the optimal face, by an interior-point method (Mehrotra, 1992; Gondzio, 1996).
//!
//! It serves programs with many short rows, on which the simplex method crawls. Each step factors one dense matrix with
//! a row for each variable. Near the end, each variable or its reduced cost is tiny, and that says which is zero.

use itertools::Itertools;

use super::certificate::Basis;
use super::floats::Scaling;
use super::standard::Standard;
use crate::linear::{Cholesky, Lu};
use crate::vector::{add_scaled, dot};
use crate::{Control, Result};

const STEPS: u64 = 80;
/// The search ends when the products of the pairs add up to less than this.
const GAP: f64 = 1e-11;
/// The most corrections of one step towards the central path.
const CORRECTIONS: usize = 3;
const MOST_EQUATIONS: usize = 8;
const VARIABLES: std::ops::RangeInclusive<usize> = 300..=12_000;

pub(super) fn suits(program: &Standard) -> bool {
    let rows = program.rows.len();
    let variables = program.free.len();
    VARIABLES.contains(&variables)
        && rows >= variables
        && program.terms() * 8 <= rows * variables
        && !program.free.contains(&true)
        && program.rows.iter().filter(|row| row.equation).count() <= MOST_EQUATIONS
}

/// The variables and then the rows' slacks; their partners, the reduced costs and then the prices; and the prices of
/// the equations.
#[derive(Clone)]
struct Point {
    primal: Vec<f64>,
    dual: Vec<f64>,
    prices: Vec<f64>,
}

impl Point {
    /// How far the primal part and the dual part can follow a direction, up to 1.
    fn reach(&self, direction: &Point) -> [f64; 2] {
        let reach = |values: &[f64], steps: &[f64]| {
            values
                .iter()
                .zip(steps)
                .fold(1.0, |pace: f64, (value, step)| pace.max(-step / value))
                .recip()
        };
        [
            reach(&self.primal, &direction.primal),
            reach(&self.dual, &direction.dual),
        ]
    }

    fn moved(&self, direction: &Point, [primal, dual]: [f64; 2]) -> Point {
        let mut moved = self.clone();
        add_scaled(&mut moved.primal, primal, &direction.primal);
        add_scaled(&mut moved.dual, dual, &direction.dual);
        add_scaled(&mut moved.prices, dual, &direction.prices);
        moved
    }

    fn products(&self) -> impl Iterator<Item = f64> {
        self.primal.iter().zip(&self.dual).map(|(a, b)| a * b)
    }
}

/// `max costs · x` with `rows · x ≤ rhs`, `equations · x = totals` and `x ≥ 0`.
struct Problem {
    rows: Vec<Vec<(usize, f64)>>,
    /// By variable, each row that has it and its place there.
    places: Vec<Vec<(usize, usize)>>,
    rhs: Vec<f64>,
    equations: Vec<Vec<f64>>,
    totals: Vec<f64>,
    costs: Vec<f64>,
}

/// The linear system of one step, factored.
struct Newton<'a> {
    problem: &'a Problem,
    point: &'a Point,
    factors: &'a Cholesky,
    /// The solution for each equation's coefficients, and the factors of the equations' products with these.
    solved: Vec<Vec<f64>>,
    coupling: Lu,
    /// What the point misses of the rows, of the equations and of the dual constraints.
    residuals: [Vec<f64>; 3],
}

impl Problem {
    fn row_times(&self, row: usize, values: &[f64]) -> f64 {
        self.rows[row]
            .iter()
            .map(|&(variable, entry)| entry * values[variable])
            .sum()
    }

    /// Subtracts each row times its weight.
    fn subtract_rows(&self, sum: &mut [f64], weights: impl Iterator<Item = f64>) {
        for (row, weight) in self.rows.iter().zip(weights) {
            row.iter()
                .for_each(|&(variable, entry)| sum[variable] -= weight * entry);
        }
    }

    /// Which variables and slacks stay positive. Rounding can leave the last steps along an edge that is nearly level
    /// untaken. Then there are too few tight rows to fix a vertex, and the least convincing pairs make up for them.
    fn positive_pairs(&self, point: &Point) -> Vec<bool> {
        let count = self.costs.len();
        let lead = |pair: usize| point.primal[pair] * count as f64 / point.dual[pair];
        let mut positive: Vec<bool> = (0..point.primal.len())
            .map(|pair| lead(pair) > 1.0)
            .collect();
        let binds = |row: &usize| {
            !positive[count + row]
                && self.rows[*row]
                    .iter()
                    .any(|&(variable, _)| positive[variable])
        };
        let fixed = (0..self.rows.len()).filter(binds).count() + self.equations.len();
        let loose = positive[..count]
            .iter()
            .filter(|&&is| is)
            .count()
            .saturating_sub(fixed);
        let doubtful = positive
            .iter()
            .positions(|&is| is)
            .k_smallest_by(loose, |&a, &b| lead(a).total_cmp(&lead(b)));
        doubtful.for_each(|pair| positive[pair] = false);
        positive
    }

    fn newton<'a>(
        &'a self,
        point: &'a Point,
        factors: &'a mut Cholesky,
        control: &Control,
    ) -> Result<Option<Newton<'a>>> {
        let count = self.costs.len();
        let weights: Vec<f64> = point
            .dual
            .iter()
            .zip(&point.primal)
            .map(|(dual, primal)| dual / primal)
            .collect();
        let fill = |variable: usize, line: &mut [f64]| {
            for &(row, place) in &self.places[variable] {
                let terms = &self.rows[row][..=place];
                let weight = weights[count + row] * terms[place].1;
                terms
                    .iter()
                    .for_each(|&(other, entry)| line[other] += weight * entry);
            }
            line[variable] = line[variable] * (1.0 + 1e-14) + weights[variable];
        };
        factors.factor(fill, control)?;
        let mut solved = self.equations.clone();
        solved
            .iter_mut()
            .for_each(|equation| factors.solve(equation));
        let coupling = self
            .equations
            .iter()
            .flat_map(|equation| solved.iter().map(|other| dot(equation, other)));

        let rows = (0..self.rows.len()).map(|row| {
            self.rhs[row] - self.row_times(row, &point.primal) - point.primal[count + row]
        });
        let totals = self
            .equations
            .iter()
            .zip(&self.totals)
            .map(|(equation, total)| total - dot(equation, &point.primal[..count]));
        let mut costs: Vec<f64> = self
            .costs
            .iter()
            .zip(&point.dual)
            .map(|(cost, reduced)| cost + reduced)
            .collect();
        self.subtract_rows(&mut costs, point.dual[count..].iter().copied());
        self.equations
            .iter()
            .zip(&point.prices)
            .for_each(|(equation, price)| add_scaled(&mut costs, -price, equation));
        let residuals = [rows.collect(), totals.collect(), costs];
        let coupling = Lu::new(coupling.collect(), solved.len());
        Ok(coupling.map(|coupling| Newton {
            problem: self,
            point,
            factors,
            solved,
            coupling,
            residuals,
        }))
    }
}

impl Newton<'_> {
    /// The direction that removes the residuals and changes each pair's product by this much.
    fn direction(&self, changes: &[f64]) -> Point {
        let Newton {
            problem,
            point,
            residuals: [rows, totals, costs],
            ..
        } = self;
        let count = self.problem.costs.len();
        let mut primal: Vec<f64> = (0..count)
            .map(|variable| costs[variable] + changes[variable] / point.primal[variable])
            .collect();
        let pull = |(row, missed): (usize, &f64)| {
            (changes[count + row] - point.dual[count + row] * missed) / point.primal[count + row]
        };
        problem.subtract_rows(&mut primal, rows.iter().enumerate().map(pull));
        self.factors.solve(&mut primal);
        let excess: Vec<f64> = problem
            .equations
            .iter()
            .zip(totals)
            .map(|(equation, total)| dot(equation, &primal) - total)
            .collect();
        let prices = self.coupling.solve(&excess);
        self.solved
            .iter()
            .zip(&prices)
            .for_each(|(solved, price)| add_scaled(&mut primal, -price, solved));
        let slacks: Vec<f64> = rows
            .iter()
            .enumerate()
            .map(|(row, missed)| missed - problem.row_times(row, &primal))
            .collect();
        primal.extend(slacks);
        let dual = (0..primal.len())
            .map(|pair| (changes[pair] - point.dual[pair] * primal[pair]) / point.primal[pair])
            .collect();
        Point {
            primal,
            dual,
            prices,
        }
    }

    fn step(&self) -> Point {
        let point = self.point;
        let mut changes: Vec<f64> = point.products().map(|product| -product).collect();
        let bold = self.direction(&changes);
        let gap = point.products().sum::<f64>();
        let shrink = point
            .moved(&bold, point.reach(&bold))
            .products()
            .sum::<f64>()
            / gap;
        let target = shrink.powi(3) * gap / changes.len() as f64;
        changes
            .iter_mut()
            .zip(bold.products())
            .for_each(|(change, second)| *change += target - second);
        let mut direction = self.direction(&changes);
        let mut reach = point.reach(&direction);
        for _ in 0..CORRECTIONS {
            // The products that a longer step would leave far from the target are drawn towards it.
            let trial = point.moved(&direction, reach.map(|reach| (reach + 0.2).min(1.0)));
            let pull = |product: f64| {
                (product.clamp(0.1 * target, 10.0 * target) - product).max(-10.0 * target)
            };
            changes
                .iter_mut()
                .zip(trial.products())
                .for_each(|(change, product)| *change += pull(product));
            let corrected = self.direction(&changes);
            let further = point.reach(&corrected);
            if further[0] + further[1] < reach[0] + reach[1] + 0.01 {
                break;
            }
            direction = corrected;
            reach = further;
        }
        point.moved(&direction, reach.map(|reach| 0.995 * reach))
    }
}

/// The variables that seem positive and the rows that seem tight, with a price for each of those rows.
pub(super) fn guess(
    program: &Standard,
    scaling: &Scaling,
    control: &Control,
) -> Result<Option<(Basis, Vec<f64>)>> {
    let count = program.free.len();
    let all = scaling.rhs(program);
    let (equations, rows): (Vec<usize>, Vec<usize>) =
        (0..all.len()).partition(|&row| program.rows[row].equation);
    let dense = |&row: &usize| {
        let mut line = vec![0.0; count];
        scaling
            .terms(program, row)
            .for_each(|(variable, entry)| line[variable] = entry);
        line
    };
    let mut problem = Problem {
        rows: rows
            .iter()
            .map(|&row| scaling.terms(program, row).collect())
            .collect(),
        places: vec![Vec::new(); count],
        rhs: rows.iter().map(|&row| all[row]).collect(),
        equations: equations.iter().map(dense).collect(),
        totals: equations.iter().map(|&row| all[row]).collect(),
        costs: scaling.costs(program),
    };
    for (row, terms) in problem.rows.iter().enumerate() {
        terms
            .iter()
            .enumerate()
            .for_each(|(place, &(variable, _))| problem.places[variable].push((row, place)));
    }

    let pairs = count + rows.len();
    let mut point = Point {
        primal: vec![1.0 / count as f64; pairs],
        dual: vec![0.1; pairs],
        prices: vec![0.0; equations.len()],
    };
    let mut factors = Cholesky::new(count);
    for step in 0.. {
        control.report("steps", step, None)?;
        let gap: f64 = point.products().sum();
        if gap < GAP {
            break;
        }
        match problem.newton(&point, &mut factors, control)? {
            Some(newton) if step < STEPS && gap.is_finite() => point = newton.step(),
            _ => return Ok(None),
        }
    }

    let positive = problem.positive_pairs(&point);
    let is_positive = |pair: usize| positive[pair];
    let tight = (count..pairs)
        .filter(|&pair| !is_positive(pair))
        .map(|pair| (rows[pair - count], point.dual[pair]));
    let mut tight: Vec<(usize, f64)> = tight
        .chain(equations.into_iter().zip(point.prices.iter().copied()))
        .collect();
    tight.sort_by_key(|&(row, _)| row);
    let (rows, prices) = tight.into_iter().unzip();
    Ok(Some((
        Basis {
            rows,
            columns: (0..count)
                .filter(|&variable| is_positive(variable))
                .collect(),
        },
        prices,
    )))
}
