//! Shrinks a program by its symmetries, such as the suits in a game of cards (Grohe, Kersting, Mladenov and Selman, 2014).
//!
//! Rows and variables are coloured, and colours are split by the coefficients that lead to each other colour until
//! none splits. Some optimum then gives all variables of one colour the same value, and all rows the same price.
//! Colours are hashes, so the unfolded answer must still be checked.

use std::hash::{BuildHasher, Hash};

use num_integer::Integer as _;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::certificate::Solutions;
use super::standard::{Row, Standard};
use crate::linear::Scaled;
use crate::{Control, Integer, Result};

/// Colours that still split after this many rounds are not worth waiting for.
const ROUNDS: usize = 100;

/// The class of each item, and the members of each class.
struct Classes {
    of: Vec<usize>,
    members: Vec<Vec<usize>>,
}

impl Classes {
    fn new(colours: &[u64]) -> Classes {
        let mut classes = Classes {
            of: Vec::new(),
            members: Vec::new(),
        };
        let mut numbers = FxHashMap::default();
        for (item, &colour) in colours.iter().enumerate() {
            let class = *numbers.entry(colour).or_insert(classes.members.len());
            classes.members.resize(numbers.len(), Vec::new());
            classes.members[class].push(item);
            classes.of.push(class);
        }
        classes
    }
}

fn hash(value: impl Hash) -> u64 {
    // Sums of these are compared, so they must not be linear in the value.
    let plain = FxBuildHasher.hash_one(value);
    let mixed = (plain ^ plain >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 29
}

fn count(colours: &[u64]) -> usize {
    colours.iter().collect::<rustc_hash::FxHashSet<_>>().len()
}

pub(super) struct Folding {
    rows: Classes,
    variables: Classes,
}

impl Folding {
    /// `None` unless the program shrinks by a tenth at least.
    pub fn new(program: &Standard, control: &Control) -> Result<Option<Folding>> {
        let mut rows: Vec<u64> = program
            .rows
            .iter()
            .map(|row| hash((&row.rhs, row.equation)))
            .collect();
        let mut variables: Vec<u64> = program.free.iter().map(hash).collect();
        program
            .objective
            .terms()
            .for_each(|(variable, cost)| variables[variable] = hash((variables[variable], cost)));
        let entries: Vec<Vec<u64>> = program
            .rows
            .iter()
            .map(|row| row.coefficients.iter().map(hash).collect())
            .collect();
        let mut colours = 0;
        for _ in 0..ROUNDS {
            control.check()?;
            let mut next: Vec<u64> = variables.iter().map(hash).collect();
            for ((row, entries), colour) in program.rows.iter().zip(&entries).zip(&mut rows) {
                let terms = || row.variables.iter().zip(entries);
                *colour = terms().fold(hash(*colour), |sum, (&variable, entry)| {
                    sum.wrapping_add(hash((entry, variables[variable])))
                });
                terms().for_each(|(&variable, entry)| {
                    next[variable] = next[variable].wrapping_add(hash((entry, *colour)))
                });
            }
            variables = next;
            let before = std::mem::replace(&mut colours, count(&rows) + count(&variables));
            if colours * 10 > (rows.len() + variables.len()) * 9 {
                break;
            }
            if colours == before {
                return Ok(Some(Folding {
                    rows: Classes::new(&rows),
                    variables: Classes::new(&variables),
                }));
            }
        }
        Ok(None)
    }

    /// The program with a row and a variable for each colour.
    pub fn fold(&self, program: &Standard) -> Standard {
        let fold = |row: &Row| {
            let mut sums = std::collections::BTreeMap::new();
            row.terms().for_each(|(variable, entry)| {
                *sums
                    .entry(self.variables.of[variable])
                    .or_insert(Integer::ZERO) += entry
            });
            let (variables, coefficients) =
                sums.into_iter().filter(|(_, sum)| !sum.is_zero()).unzip();
            Row {
                variables,
                coefficients,
                rhs: row.rhs.clone(),
                equation: row.equation,
                scale: Integer::ONE,
            }
        };
        Standard {
            free: self
                .variables
                .members
                .iter()
                .map(|members| program.free[members[0]])
                .collect(),
            rows: self
                .rows
                .members
                .iter()
                .map(|members| fold(&program.rows[members[0]]))
                .collect(),
            objective: fold(&program.objective),
            is_loosened: program.is_loosened,
        }
    }

    /// The rows of one colour share its price.
    pub fn unfold(&self, Solutions { primal, dual }: Solutions) -> Solutions {
        let common = self
            .rows
            .members
            .iter()
            .fold(Integer::ONE, |common, members| {
                common.lcm(&members.len().into())
            });
        let share =
            |&class: &usize| &dual.numerators[class] * (&common / self.rows.members[class].len());
        let values = self
            .variables
            .of
            .iter()
            .map(|&class| primal.numerators[class].clone())
            .collect();
        Solutions {
            primal: Scaled {
                numerators: values,
                denominator: primal.denominator,
            },
            dual: Scaled {
                numerators: self.rows.of.iter().map(share).collect(),
                denominator: &dual.denominator * &common,
            },
        }
    }
}
