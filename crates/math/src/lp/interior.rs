//! A guess at the optimal face, by an interior-point method (Mehrotra, 1992; Gondzio, 1996).
//!
//! It serves programs with many short rows, on which the simplex method crawls. Each step factors one dense matrix with
//! a row for each variable. Near the end, each variable or its reduced cost is tiny, and that says which is zero.

use itertools::Itertools;

use super::certificate::Basis;
use super::scaling::Scaling;
use super::standard::Standard;
use crate::linear::{Cholesky, Lu};
use crate::vector::{add_scaled, dot};
use crate::{Control, Result};

const MAX_STEPS: u64 = 80;
/// The search ends when the products of the pairs add up to less than this.
const GAP: f64 = 1e-11;
/// The most corrections of one step towards the central path.
const CORRECTIONS: usize = 3;
const MAX_EQUATIONS: usize = 8;
const VARIABLES: std::ops::RangeInclusive<usize> = 300..=12_000;

pub(super) fn suits(program: &Standard) -> bool {
    let rows = program.rows.len();
    let variables = program.free.len();
    VARIABLES.contains(&variables)
        && rows >= variables
        && program.terms() * 8 <= rows * variables
        && !program.free.contains(&true)
        && program.rows.iter().filter(|row| row.equation).count() <= MAX_EQUATIONS
}

/// The variables that seem positive and the rows that seem tight, with a price for each of those rows.
pub(super) fn guess(
    program: &Standard,
    scaling: &Scaling,
    control: &Control,
) -> Result<Option<(Basis, Vec<f64>)>> {
    let problem = Problem::new(program, scaling);
    let Some(point) = problem.follow_central_path(control)? else {
        return Ok(None);
    };

    // Every equation is tight, and so is each row whose slack seems to vanish.
    let count = program.free.len();
    let positive = problem.positive_pairs(&point);
    let mut slacks = count..;
    let mut equations = point.prices.iter();
    let mut rows = Vec::new();
    let mut prices = Vec::new();
    for (index, row) in program.rows.iter().enumerate() {
        let price = if row.equation {
            equations.next()
        } else {
            slacks
                .next()
                .filter(|&pair| !positive[pair])
                .map(|pair| &point.dual[pair])
        };
        if let Some(&price) = price {
            rows.push(index);
            prices.push(price);
        }
    }
    let columns = (0..count).filter(|&variable| positive[variable]).collect();
    Ok(Some((Basis { rows, columns }, prices)))
}

/// An iterate, or a direction from one. Each primal value and the dual one at its index make a *pair*.
#[derive(Clone)]
struct Point {
    /// The variables, and then the rows' slacks.
    primal: Vec<f64>,
    /// The reduced costs, and then the rows' prices.
    dual: Vec<f64>,
    /// Of the equations.
    prices: Vec<f64>,
}

impl Point {
    /// How far the primal part and the dual part can follow a direction, up to 1.
    fn step_lengths(&self, direction: &Point) -> [f64; 2] {
        [
            step_length(&self.primal, &direction.primal),
            step_length(&self.dual, &direction.dual),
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

    fn gap(&self) -> f64 {
        self.products().sum()
    }
}

fn step_length(values: &[f64], direction: &[f64]) -> f64 {
    let mut pace: f64 = 1.0;
    for (value, change) in values.iter().zip(direction) {
        pace = pace.max(-change / value);
    }
    pace.recip()
}

/// `max costs · x` with `rows · x ≤ rhs`, `equations · x = totals` and `x ≥ 0`.
#[derive(Default)]
struct Problem {
    rows: Vec<Vec<(usize, f64)>>,
    /// By variable, each row that has it and its place there.
    places: Vec<Vec<(usize, usize)>>,
    rhs: Vec<f64>,
    equations: Vec<Vec<f64>>,
    totals: Vec<f64>,
    costs: Vec<f64>,
}

/// What a point misses of each kind of constraint.
struct Residuals {
    rows: Vec<f64>,
    equations: Vec<f64>,
    costs: Vec<f64>,
}

impl Problem {
    fn new(program: &Standard, scaling: &Scaling) -> Problem {
        let count = program.free.len();
        let mut problem = Problem {
            places: vec![Vec::new(); count],
            costs: scaling.costs(program),
            ..Problem::default()
        };
        for (row, rhs) in scaling.rhs(program).into_iter().enumerate() {
            if program.rows[row].equation {
                let mut line = vec![0.0; count];
                scaling.fill(program, row, &mut line);
                problem.equations.push(line);
                problem.totals.push(rhs);
                continue;
            }
            for (place, &variable) in program.rows[row].variables.iter().enumerate() {
                problem.places[variable].push((problem.rows.len(), place));
            }
            problem.rows.push(scaling.terms(program, row).collect());
            problem.rhs.push(rhs);
        }
        problem
    }

    /// A point that is nearly optimal, unless the steps break down.
    fn follow_central_path(&self, control: &Control) -> Result<Option<Point>> {
        let count = self.costs.len();
        let pairs = count + self.rows.len();
        let mut point = Point {
            primal: vec![1.0 / count as f64; pairs],
            dual: vec![0.1; pairs],
            prices: vec![0.0; self.equations.len()],
        };
        let mut factors = Cholesky::new(count);
        for step in 0..=MAX_STEPS {
            control.report("steps", step, None)?;
            let gap = point.gap();
            if gap < GAP {
                return Ok(Some(point));
            }
            if !gap.is_finite() {
                break;
            }
            self.factor_normal_matrix(&point, &mut factors, control)?;
            let Some(system) = NewtonSystem::new(self, &point, &factors) else {
                break;
            };
            point = system.step();
        }
        Ok(None)
    }

    /// The matrix that is left for the variables once the slacks and the dual values have been eliminated.
    fn factor_normal_matrix(
        &self,
        point: &Point,
        factors: &mut Cholesky,
        control: &Control,
    ) -> Result<()> {
        let pairs = point.dual.iter().zip(&point.primal);
        let weights: Vec<f64> = pairs.map(|(dual, primal)| dual / primal).collect();
        factors.factor(
            |variable, line| self.fill_normal_row(&weights, variable, line),
            control,
        )
    }

    fn fill_normal_row(&self, weights: &[f64], variable: usize, line: &mut [f64]) {
        for &(row, place) in &self.places[variable] {
            let terms = &self.rows[row][..=place];
            let weight = weights[self.costs.len() + row] * terms[place].1;
            for &(other, entry) in terms {
                line[other] += weight * entry;
            }
        }

        // A slightly heavier diagonal keeps rounding from making the matrix indefinite.
        line[variable] = line[variable] * (1.0 + 1e-14) + weights[variable];
    }

    fn residuals(&self, point: &Point) -> Residuals {
        let count = self.costs.len();
        let (values, slacks) = point.primal.split_at(count);
        let rows = (0..self.rows.len())
            .map(|row| self.rhs[row] - self.row_times(row, values) - slacks[row]);
        let equations = self.equations.iter().zip(&self.totals);
        let equations = equations.map(|(equation, total)| total - dot(equation, values));

        let mut costs = self.costs.clone();
        add_scaled(&mut costs, 1.0, &point.dual);
        self.subtract_rows(&mut costs, point.dual[count..].iter().copied());
        for (equation, price) in self.equations.iter().zip(&point.prices) {
            add_scaled(&mut costs, -price, equation);
        }
        Residuals {
            rows: rows.collect(),
            equations: equations.collect(),
            costs,
        }
    }

    fn row_times(&self, row: usize, values: &[f64]) -> f64 {
        let terms = self.rows[row].iter();
        terms
            .map(|&(variable, entry)| entry * values[variable])
            .sum()
    }

    /// Subtracts each row times its weight.
    fn subtract_rows(&self, sum: &mut [f64], weights: impl Iterator<Item = f64>) {
        for (row, weight) in self.rows.iter().zip(weights) {
            for &(variable, entry) in row {
                sum[variable] -= weight * entry;
            }
        }
    }

    /// Which variables and slacks stay positive.
    fn positive_pairs(&self, point: &Point) -> Vec<bool> {
        let count = self.costs.len();
        let pairs = point.primal.iter().zip(&point.dual);
        let leads: Vec<f64> = pairs
            .map(|(primal, dual)| primal * count as f64 / dual)
            .collect();
        let mut positive: Vec<bool> = leads.iter().map(|&lead| lead > 1.0).collect();

        // Rounding can leave the last steps along a nearly level edge untaken, and too few rows tight to fix a vertex.
        let mut tight = self.equations.len();
        for (row, &is_slack) in self.rows.iter().zip(&positive[count..]) {
            if !is_slack && row.iter().any(|&(variable, _)| positive[variable]) {
                tight += 1;
            }
        }
        let unknowns = (0..count).filter(|&variable| positive[variable]).count();
        let missing = unknowns.saturating_sub(tight);

        // The least convincing pairs make up for them.
        let candidates = positive.iter().positions(|&is_positive| is_positive);
        for pair in candidates.k_smallest_by(missing, |&a, &b| leads[a].total_cmp(&leads[b])) {
            positive[pair] = false;
        }
        positive
    }
}

/// The linear system of one step, factored.
struct NewtonSystem<'a> {
    problem: &'a Problem,
    point: &'a Point,
    factors: &'a Cholesky,
    /// The solution for each equation's coefficients, and the factors of the equations' products with these.
    solved: Vec<Vec<f64>>,
    coupling: Lu,
    residuals: Residuals,
}

impl<'a> NewtonSystem<'a> {
    /// The few equations are kept out of the large matrix, and meet in a Schur complement. `None` if that is singular.
    fn new(
        problem: &'a Problem,
        point: &'a Point,
        factors: &'a Cholesky,
    ) -> Option<NewtonSystem<'a>> {
        let mut solved = problem.equations.clone();
        for equation in &mut solved {
            factors.solve(equation);
        }
        let mut products = Vec::new();
        for equation in &problem.equations {
            products.extend(solved.iter().map(|other| dot(equation, other)));
        }
        let coupling = Lu::new(products, solved.len())?;
        Some(NewtonSystem {
            problem,
            point,
            factors,
            solved,
            coupling,
            residuals: problem.residuals(point),
        })
    }

    /// The direction that removes the residuals and changes each pair's product by this much.
    fn direction(&self, changes: &[f64]) -> Point {
        let NewtonSystem {
            problem,
            point,
            residuals,
            ..
        } = self;
        let count = problem.costs.len();

        // Solve for the variables as if there were no equations.
        let mut primal = residuals.costs.clone();
        for (variable, rhs) in primal.iter_mut().enumerate() {
            *rhs += changes[variable] / point.primal[variable];
        }
        let slacks = (count..).zip(&residuals.rows);
        let weights = slacks
            .map(|(pair, missed)| (changes[pair] - point.dual[pair] * missed) / point.primal[pair]);
        problem.subtract_rows(&mut primal, weights);
        self.factors.solve(&mut primal);

        // The equations' prices then change so as to meet them.
        let mut excess = Vec::new();
        for (equation, missed) in problem.equations.iter().zip(&residuals.equations) {
            excess.push(dot(equation, &primal) - missed);
        }
        let prices = self.coupling.solve(&excess);
        for (solved, price) in self.solved.iter().zip(&prices) {
            add_scaled(&mut primal, -price, solved);
        }

        // The slacks and the dual values follow.
        primal.reserve(residuals.rows.len());
        for (row, missed) in residuals.rows.iter().enumerate() {
            primal.push(missed - problem.row_times(row, &primal));
        }
        let pairs = 0..primal.len();
        let dual = pairs
            .map(|pair| (changes[pair] - point.dual[pair] * primal[pair]) / point.primal[pair]);
        Point {
            dual: dual.collect(),
            primal,
            prices,
        }
    }

    fn step(&self) -> Point {
        // The predictor aims straight at the optimum. The less it gains, the nearer the target is to the present gap.
        let point = self.point;
        let mut changes: Vec<f64> = point.products().map(|product| -product).collect();
        let predictor = self.direction(&changes);
        let gap = point.gap();
        let shrink = point
            .moved(&predictor, point.step_lengths(&predictor))
            .gap()
            / gap;
        let target = shrink.powi(3) * gap / changes.len() as f64;

        // The corrector aims at that target, and allows for the predictor's second-order terms.
        for (change, second_order) in changes.iter_mut().zip(predictor.products()) {
            *change += target - second_order;
        }
        let mut direction = self.direction(&changes);
        let mut lengths = point.step_lengths(&direction);

        // The products that a longer step would leave far from the target are drawn towards it, while that pays.
        for _ in 0..CORRECTIONS {
            let trial = point.moved(&direction, lengths.map(|length| (length + 0.2).min(1.0)));
            for (change, product) in changes.iter_mut().zip(trial.products()) {
                let nearest = product.max(0.1 * target).min(10.0 * target);
                *change += (nearest - product).max(-10.0 * target);
            }
            let corrected = self.direction(&changes);
            let longer = point.step_lengths(&corrected);
            if longer[0] + longer[1] < lengths[0] + lengths[1] + 0.01 {
                break;
            }
            direction = corrected;
            lengths = longer;
        }

        // Stop just short of the boundary.
        point.moved(&direction, lengths.map(|length| 0.995 * length))
    }
}
