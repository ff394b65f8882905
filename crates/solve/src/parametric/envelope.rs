//! A best-response polyhedron whose coefficients depend on a parameter.
//!
//! Its points are one player's strategies, with a bound on what each of the other's sets can earn against them. The
//! corners at one value are found exactly, and each is then solved once in polynomials. While every corner keeps its
//! slacks positive, the edges between them stay too, so no other corner can appear.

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
pub(super) struct Envelope {
    blocks: Vec<Range<usize>>,
    groups: Vec<Range<usize>>,
    rows: Vec<Vec<Polynomial>>,
    solved: FxHashMap<Bits, Arc<Vertex>>,
}

#[derive(Debug)]
pub(super) struct Vertex {
    pub labels: Bits,
    /// By label, over `denominator`. The first are the variables themselves.
    slacks: Vec<Polynomial>,
    denominator: Polynomial,
    /// Where the denominator or a slack is 0, and which slack.
    pub events: Vec<(Real, Option<usize>)>,
}

/// Consecutive ranges of these lengths.
pub(super) fn ranges(sizes: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    sizes
        .into_iter()
        .scan(0, |end, size| {
            Some(std::mem::replace(end, *end + size)..*end)
        })
        .collect()
}

impl Vertex {
    pub fn variable(&self, variable: usize) -> Quotient {
        Quotient::new(self.slacks[variable].clone(), self.denominator.clone())
    }

    /// The labels of its limit at an end of a span in which it is a corner.
    pub fn labels_at(&self, value: &Real) -> Bits {
        let mut labels = self.labels.clone();
        let events = self
            .events
            .iter()
            .filter(|(root, _)| root.compare(value).is_eq());
        let events: Vec<Option<usize>> = events.map(|&(_, slack)| slack).collect();
        for &slack in events.iter().flatten() {
            if !events.contains(&None) || sign_at(self.variable(slack).numerator(), value).is_eq() {
                labels.insert(slack);
            }
        }
        labels
    }
}

impl Envelope {
    /// No row may have a pole in the sweep's range.
    pub fn new(
        blocks: Vec<Range<usize>>,
        groups: Vec<Range<usize>>,
        rows: &[Vec<Quotient>],
        sweep: &Sweep,
    ) -> Envelope {
        let mut cleared = Vec::new();
        for group in &groups {
            let denominators = rows[group.clone()]
                .iter()
                .flatten()
                .map(Quotient::denominator);
            let common = denominators.fold(Polynomial::one(), |all, next| {
                &all * &next.div_rem(&all.gcd(next)).0
            });
            let common = if common.sign_at(sweep.from()).is_lt() {
                -&common
            } else {
                common
            };
            let clear =
                |entry: &Quotient| entry.numerator() * &common.div_rem(entry.denominator()).0;
            cleared.extend(
                rows[group.clone()]
                    .iter()
                    .map(|row| row.iter().map(clear).collect::<Vec<_>>()),
            );
        }
        Envelope {
            blocks,
            groups,
            rows: cleared,
            solved: FxHashMap::default(),
        }
    }

    fn variables(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.end)
    }

    pub fn vertices(
        &mut self,
        sweep: &mut Sweep,
        value: &Rational,
        control: &Control,
    ) -> Result<Vec<Arc<Vertex>>> {
        let variables = self.variables();
        let size = self.variables() + self.groups.len();
        let mut polyhedron = Polyhedron::new(size);
        for block in &self.blocks {
            let total: Vec<Rational> = (0..size)
                .map(|variable| i64::from(block.contains(&variable)).into())
                .collect();
            polyhedron.equal(&total, &Rational::ONE);
        }
        for variable in 0..variables {
            polyhedron.non_negative(variable);
        }
        for (number, group) in self.groups.iter().enumerate() {
            for row in &self.rows[group.clone()] {
                let mut excess: Vec<Rational> = row.iter().map(|entry| entry.at(value)).collect();
                excess.resize(size, Rational::ZERO);
                excess[variables + number] = -Rational::ONE;
                polyhedron.at_most(&excess, &Rational::ZERO);
            }
        }
        let mut vertices = Vec::new();
        for corner in polyhedron.vertices(control)? {
            control.check()?;
            let known = self
                .solved
                .get(&corner.tight)
                .filter(|known| !known.denominator.at(value).is_zero());
            let vertex = known.cloned().map_or_else(
                || {
                    self.solve(&corner.tight, sweep, value, control)
                        .map(Arc::new)
                },
                Ok,
            )?;
            self.solved.insert(corner.tight, vertex.clone());
            vertices.push(vertex);
        }
        Ok(vertices)
    }

    /// The corner with these labels at one value, as a function of the parameter.
    fn solve(
        &self,
        tight: &Bits,
        sweep: &mut Sweep,
        value: &Rational,
        control: &Control,
    ) -> Result<Vertex> {
        let variables = self.variables();
        let used: Vec<usize> = (0..variables)
            .filter(|&variable| !tight.contains(variable))
            .collect();
        let best = |group: &Range<usize>| {
            group
                .clone()
                .filter(|row| tight.contains(variables + row))
                .collect::<Vec<_>>()
        };
        let indicator = |holds: bool| {
            if holds {
                Polynomial::one()
            } else {
                Polynomial::default()
            }
        };
        let total = |block: &Range<usize>| {
            used.iter()
                .map(|v| block.contains(v))
                .chain([true])
                .map(indicator)
                .collect()
        };
        let mut equations: Vec<Vec<Polynomial>> = self.blocks.iter().map(total).collect();
        for tied in self.groups.iter().map(best) {
            for &row in &tied[1..] {
                let gap = used
                    .iter()
                    .map(|&variable| &self.rows[row][variable] - &self.rows[tied[0]][variable]);
                equations.push(gap.chain([Polynomial::default()]).collect());
            }
        }
        let tableau = eliminate(equations, used.len(), value, control)?;
        let denominator = tableau.determinant().clone();
        let mut slacks = vec![Polynomial::default(); variables];
        for (unknown, &variable) in used.iter().enumerate() {
            slacks[variable] = tableau.numerator(unknown);
        }
        let earns = |row: &Vec<Polynomial>| {
            used.iter().fold(Polynomial::default(), |sum, &v| {
                &sum + &(&row[v] * &slacks[v])
            })
        };
        let earned: Vec<Polynomial> = self.rows.iter().map(earns).collect();
        for group in &self.groups {
            let top = &earned[best(group)[0]];
            slacks.extend(earned[group.clone()].iter().map(|less| top - less));
        }
        let mut events: Vec<_> = sweep
            .roots(&denominator.monic())?
            .iter()
            .map(|root| (root.clone(), None))
            .collect();
        for (label, slack) in slacks
            .iter()
            .enumerate()
            .filter(|(_, slack)| slack.degree() > 0)
        {
            events.extend(
                sweep
                    .roots(&slack.monic())?
                    .iter()
                    .map(|root| (root.clone(), Some(label))),
            );
        }
        let labels = (0..slacks.len())
            .filter(|&label| slacks[label].is_zero())
            .collect();
        Ok(Vertex {
            labels,
            slacks,
            denominator,
            events,
        })
    }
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
