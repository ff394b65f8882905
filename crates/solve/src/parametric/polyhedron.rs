//! A best-response polyhedron whose coefficients depend on a parameter.
//!
//! Its points are one player's strategies, with a bound on what each of the other's sets can earn against them. The
//! vertices at one value are found exactly, and each is then solved once in polynomials. While every vertex keeps its
//! slacks positive, the edges between them stay too, so no other vertex can appear.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Sweep;
use selten_math::algebraic::sign_at;
use selten_math::pivot::Tableau;
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::polytope::{Bits, Polyhedron};
use selten_math::{Control, Error, Rational, Real, Result};

/// Labels are first the variables, for being 0, and then the rows, for being best in their group.
pub(super) struct ResponsePolyhedron {
    /// The variables of each block are a distribution.
    blocks: Vec<Range<usize>>,
    /// The rows of each group are the actions of one of the other's sets.
    groups: Vec<Range<usize>>,
    /// By row, by variable: what the action earns.
    rows: Vec<Vec<Polynomial>>,
    solved: FxHashMap<Bits, Arc<Vertex>>,
}

#[derive(Debug)]
pub(super) struct Vertex {
    pub labels: Bits,
    /// By label, over `denominator`. The first are the variables themselves.
    slacks: Vec<Polynomial>,
    denominator: Polynomial,
    pub events: Vec<Event>,
}

/// A value at which a vertex may stop being one.
#[derive(Debug)]
pub(super) struct Event {
    pub value: Real,
    /// The slack that is 0 there. Without one, it is the denominator.
    label: Option<usize>,
}

impl Vertex {
    pub fn variable(&self, variable: usize) -> Quotient {
        Quotient::new(self.slacks[variable].clone(), self.denominator.clone())
    }

    /// The labels of its limit at an end of a span in which it is a vertex.
    pub fn labels_at(&self, value: &Real) -> Bits {
        let events = self.events.iter();
        let events = Vec::from_iter(events.filter(|event| event.value.compare(value).is_eq()));
        let is_singular = events.iter().any(|event| event.label.is_none());
        let mut labels = self.labels.clone();
        for label in events.iter().filter_map(|event| event.label) {
            // Where the denominator is 0 too, the slack's limit is that of the fraction in lowest terms.
            if !is_singular || sign_at(self.variable(label).numerator(), value).is_eq() {
                labels.insert(label);
            }
        }
        labels
    }
}

impl ResponsePolyhedron {
    /// No row may have a pole in the sweep's range.
    pub fn new(
        blocks: Vec<Range<usize>>,
        groups: Vec<Range<usize>>,
        rows: &[Vec<Quotient>],
        sweep: &Sweep,
    ) -> ResponsePolyhedron {
        let mut cleared = Vec::new();
        for group in &groups {
            cleared.extend(clear_denominators(&rows[group.clone()], &sweep.from));
        }
        ResponsePolyhedron {
            blocks,
            groups,
            rows: cleared,
            solved: FxHashMap::default(),
        }
    }

    fn variables(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.end)
    }

    /// Those at one value, in formulas.
    pub fn vertices(
        &mut self,
        sweep: &mut Sweep,
        value: &Rational,
        control: &Control,
    ) -> Result<Vec<Arc<Vertex>>> {
        let mut vertices = Vec::new();
        for corner in self.at(value).vertices(control)? {
            control.check()?;
            let vertex = match self.solved.get(&corner.tight) {
                Some(known) if !known.denominator.at(value).is_zero() => known.clone(),
                _ => Arc::new(self.solve(&corner.tight, sweep, value, control)?),
            };
            self.solved.insert(corner.tight, vertex.clone());
            vertices.push(vertex);
        }
        Ok(vertices)
    }

    /// The coordinates are the variables, and then a bound for each group.
    fn at(&self, value: &Rational) -> Polyhedron {
        let variables = self.variables();
        let size = variables + self.groups.len();
        let mut polyhedron = Polyhedron::new(size);
        for block in &self.blocks {
            let mut total = vec![Rational::ZERO; size];
            total[block.clone()].fill(Rational::ONE);
            polyhedron.equal(&total, &Rational::ONE);
        }

        // The inequalities come in the order of their labels.
        for variable in 0..variables {
            polyhedron.non_negative(variable);
        }
        for (number, group) in self.groups.iter().enumerate() {
            for row in &self.rows[group.clone()] {
                let mut excess = Vec::from_iter(row.iter().map(|entry| entry.at(value)));
                excess.resize(size, Rational::ZERO);
                excess[variables + number] = -Rational::ONE;
                polyhedron.at_most(&excess, &Rational::ZERO);
            }
        }
        polyhedron
    }

    /// The vertex with these labels at one value, as a function of the parameter.
    fn solve(
        &self,
        tight: &Bits,
        sweep: &mut Sweep,
        value: &Rational,
        control: &Control,
    ) -> Result<Vertex> {
        let variables = self.variables();
        let used = Vec::from_iter((0..variables).filter(|&variable| !tight.contains(variable)));
        let mut best_rows = Vec::new();
        for group in &self.groups {
            let best = group.clone().filter(|row| tight.contains(variables + row));
            best_rows.push(Vec::from_iter(best));
        }

        // The first slacks are the variables.
        let equations = self.equations(&used, &best_rows);
        let tableau = eliminate(equations, used.len(), value, control)?;
        let denominator = tableau.determinant().clone();
        let mut slacks = vec![Polynomial::ZERO; variables];
        for (unknown, &variable) in used.iter().enumerate() {
            slacks[variable] = tableau.numerator(unknown);
        }

        // The rest are what each row earns less than the best of its group.
        let mut earned = vec![Polynomial::ZERO; self.rows.len()];
        for (sum, row) in earned.iter_mut().zip(&self.rows) {
            for &variable in &used {
                *sum += &(&row[variable] * &slacks[variable]);
            }
        }
        for (group, best) in self.groups.iter().zip(&best_rows) {
            let top = &earned[best[0]];
            slacks.extend(earned[group.clone()].iter().map(|less| top - less));
        }

        let labels = (0..slacks.len()).filter(|&label| slacks[label].is_zero());
        Ok(Vertex {
            labels: labels.collect(),
            events: events(&slacks, &denominator, sweep)?,
            slacks,
            denominator,
        })
    }

    /// In the variables that are used, each ending in its right-hand side.
    fn equations(&self, used: &[usize], best_rows: &[Vec<usize>]) -> Vec<Vec<Polynomial>> {
        // Each block adds up to 1.
        let mut equations = Vec::new();
        for block in &self.blocks {
            let mut equation = vec![Polynomial::one(); used.len() + 1];
            for (coefficient, variable) in equation.iter_mut().zip(used) {
                if !block.contains(variable) {
                    *coefficient = Polynomial::ZERO;
                }
            }
            equations.push(equation);
        }

        // The best rows of a group earn the same.
        for tied in best_rows {
            let first = &self.rows[tied[0]];
            for &row in &tied[1..] {
                let gaps = used.iter().map(|&k| &self.rows[row][k] - &first[k]);
                equations.push(gaps.chain([Polynomial::ZERO]).collect());
            }
        }
        equations
    }
}

/// The rows times a common denominator that is positive at `inside`, which leaves the best of them the best.
fn clear_denominators(rows: &[Vec<Quotient>], inside: &Rational) -> Vec<Vec<Polynomial>> {
    let mut common = Polynomial::one();
    for denominator in rows.iter().flatten().map(Quotient::denominator) {
        common = &common * denominator.div_rem(&common.gcd(denominator)).0;
    }
    if common.sign_at(inside).is_lt() {
        common = -common;
    }

    let mut cleared = Vec::new();
    for row in rows {
        let mut entries = Vec::new();
        for entry in row {
            entries.push(entry.numerator() * common.div_rem(entry.denominator()).0);
        }
        cleared.push(entries);
    }
    cleared
}

fn events(
    slacks: &[Polynomial],
    denominator: &Polynomial,
    sweep: &mut Sweep,
) -> Result<Vec<Event>> {
    let labelled = (0..).map(Some).zip(slacks);
    let mut events = Vec::new();
    for (label, polynomial) in [(None, denominator)].into_iter().chain(labelled) {
        if polynomial.degree() == 0 {
            continue;
        }
        for root in sweep.roots(&polynomial.monic())? {
            let value = root.clone();
            events.push(Event { value, label });
        }
    }
    Ok(events)
}

/// Solves for every unknown, on pivots that are not 0 at one value. Each row ends in its right-hand side.
fn eliminate(
    rows: Vec<Vec<Polynomial>>,
    unknowns: usize,
    value: &Rational,
    control: &Control,
) -> Result<Tableau<Polynomial>> {
    let mut unused: Vec<usize> = (0..rows.len()).collect();
    let mut tableau = Tableau::new(rows, unknowns);

    // From the last column down, so that removing one moves no other.
    for column in (0..unknowns).rev() {
        let usable = unused
            .iter()
            .position(|&row| !tableau.entry(row, column).at(value).is_zero());
        let Some(place) = usable else {
            return Err(Error::Failed(
                "a corner's equations do not determine it".into(),
            ));
        };
        tableau.eliminate(unused.remove(place), column, control)?;
    }
    Ok(tableau)
}
