//! A program in floats whose equations only divide its variables into groups, and give each group's sum.

use super::scaling::Scaling;
use super::standard::Standard;
use crate::vector::{add_scaled, vectorized};

/// With fewer groups than this, little is saved by setting their equations apart.
const FEWEST_GROUPS: usize = 8;

pub(super) struct Groups {
    /// By group: the program's row that gives its sum.
    pub equations: Vec<usize>,
    /// By group.
    pub members: Vec<Vec<usize>>,
    /// By group.
    pub sums: Vec<f64>,
    /// By variable.
    pub group_of: Vec<usize>,
    /// By variable.
    pub costs: Vec<f64>,
    /// The program's inequalities, which are called rows from here on.
    pub rows: Vec<usize>,
    /// By row.
    pub rhs: Vec<f64>,
    /// By row: each run of neighbouring variables, as its first and its entries.
    runs: Vec<Vec<(usize, Vec<f64>)>>,
    /// By variable: its rows and entries.
    columns: Vec<Vec<(usize, f64)>>,
}

impl Groups {
    /// If the program has this shape, and fewer inequalities than variables.
    pub fn new(program: &Standard) -> Option<Groups> {
        let (equations, rows): (Vec<usize>, Vec<usize>) =
            (0..program.rows.len()).partition(|&row| program.rows[row].equation);
        let variables = program.free.len();
        if equations.len() < FEWEST_GROUPS || rows.len() > variables || program.free.contains(&true)
        {
            return None;
        }

        let scaling = Scaling::of_rows(program);
        let rhs = scaling.rhs(program);
        let mut group_of = vec![None; variables];
        let mut sums = Vec::new();
        for (group, &equation) in equations.iter().enumerate() {
            let row = &program.rows[equation];
            let (_, weight) = scaling.terms(program, equation).next()?;
            for (variable, entry) in row.terms() {
                if *entry != row.coefficients[0] || group_of[variable].replace(group).is_some() {
                    return None;
                }
            }
            sums.push(Some(rhs[equation] / weight).filter(|&sum| sum >= 0.0)?);
        }

        let members = equations.iter().map(|&row| &program.rows[row].variables);
        let mut groups = Groups {
            members: members.cloned().collect(),
            equations,
            sums,
            group_of: group_of.into_iter().collect::<Option<_>>()?,
            costs: scaling.costs(program),
            rhs: rows.iter().map(|&row| rhs[row]).collect(),
            runs: Vec::new(),
            columns: vec![Vec::new(); variables],
            rows: Vec::new(),
        };
        for row in rows {
            groups.add_row(row, scaling.terms(program, row));
        }
        Some(groups)
    }

    fn add_row(&mut self, row: usize, terms: impl Iterator<Item = (usize, f64)>) {
        let mut runs: Vec<(usize, Vec<f64>)> = Vec::new();
        for (variable, entry) in terms {
            self.columns[variable].push((self.rows.len(), entry));
            match runs.last_mut() {
                Some((first, entries)) if *first + entries.len() == variable => entries.push(entry),
                _ => runs.push((variable, vec![entry])),
            }
        }
        self.runs.push(runs);
        self.rows.push(row);
    }

    /// Adds a multiple of a variable's entries to a vector by row.
    pub fn add_column(&self, target: &mut [f64], factor: f64, variable: usize) {
        for &(row, entry) in &self.columns[variable] {
            target[row] += factor * entry;
        }
    }

    /// By variable: minus what its entries cost at these prices.
    pub fn charges(&self, prices: &[f64]) -> Vec<f64> {
        let mut charges = vec![0.0; self.costs.len()];
        vectorized(
            #[inline(always)]
            || {
                for (runs, price) in self.runs.iter().zip(prices).filter(|row| *row.1 != 0.0) {
                    for (first, entries) in runs {
                        add_scaled(&mut charges[*first..][..entries.len()], -price, entries);
                    }
                }
            },
        );
        charges
    }
}
