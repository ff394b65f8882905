//! Shrinks a program by its symmetries, such as the suits in a game of cards (Grohe, Kersting, Mladenov and Selman, 2014).
//!
//! Rows and variables are coloured, and colours are split by the coefficients that lead to each other colour until
//! none splits. Some optimum then gives all variables of one colour the same value, and all rows the same price.
//! Colours are hashes, so the unfolded answer must still be checked.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use itertools::izip;
use num_integer::Integer as _;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::certificate::Solutions;
use super::standard::{Row, Standard};
use crate::linear::Scaled;
use crate::{Control, Integer, Result};

/// Colours that still split after this many rounds are not worth waiting for.
const ROUNDS: usize = 100;

pub(super) struct Folding {
    rows: Classes,
    variables: Classes,
}

impl Folding {
    /// `None` unless the program shrinks by a tenth at least.
    pub fn new(program: &Standard, control: &Control) -> Result<Option<Folding>> {
        let lines = program.rows.len() + program.free.len();
        let mut colouring = Colouring::new(program);
        let mut before = 0;
        for _ in 0..ROUNDS {
            control.check()?;
            colouring.refine(program);

            // Colours only ever split, so too many stay too many, and an equal number means that none has.
            let colours = distinct(&colouring.rows) + distinct(&colouring.variables);
            if colours * 10 > lines * 9 {
                break;
            }
            if colours == before {
                return Ok(Some(Folding {
                    rows: Classes::new(&colouring.rows),
                    variables: Classes::new(&colouring.variables),
                }));
            }
            before = colours;
        }
        Ok(None)
    }

    /// The program with a row and a variable for each colour.
    pub fn fold(&self, program: &Standard) -> Standard {
        let free = self
            .variables
            .first
            .iter()
            .map(|&first| program.free[first]);
        let rows = self.rows.first.iter().map(|&first| &program.rows[first]);
        Standard {
            free: free.collect(),
            rows: rows.map(|row| self.fold_row(row)).collect(),
            objective: self.fold_row(&program.objective),
            is_loosened: program.is_loosened,
        }
    }

    fn fold_row(&self, row: &Row) -> Row {
        let mut sums: BTreeMap<usize, Integer> = BTreeMap::new();
        for (variable, entry) in row.terms() {
            *sums.entry(self.variables.of[variable]).or_default() += entry;
        }
        let (variables, coefficients) = sums.into_iter().filter(|(_, sum)| !sum.is_zero()).unzip();
        Row {
            variables,
            coefficients,
            rhs: row.rhs.clone(),
            equation: row.equation,
            scale: Integer::ONE,
        }
    }

    pub fn unfold(&self, Solutions { primal, dual }: Solutions) -> Solutions {
        let classes = self.variables.of.iter();
        let values = classes.map(|&class| primal.numerators[class].clone());

        // The rows of one colour share its price.
        let mut common = Integer::ONE;
        for &size in &self.rows.sizes {
            common = common.lcm(&size.into());
        }
        let classes = self.rows.of.iter();
        let prices =
            classes.map(|&class| &dual.numerators[class] * (&common / self.rows.sizes[class]));
        Solutions {
            primal: Scaled {
                numerators: values.collect(),
                denominator: primal.denominator,
            },
            dual: Scaled {
                numerators: prices.collect(),
                denominator: &dual.denominator * &common,
            },
        }
    }
}

struct Colouring {
    rows: Vec<u64>,
    variables: Vec<u64>,
    /// The hash of each coefficient of each row.
    entries: Vec<Vec<u64>>,
}

impl Colouring {
    /// Rows start out alike if their right-hand sides are, and variables if their bounds and costs are.
    fn new(program: &Standard) -> Colouring {
        let mut rows = Vec::with_capacity(program.rows.len());
        let mut entries = Vec::with_capacity(program.rows.len());
        for row in &program.rows {
            rows.push(hash((&row.rhs, row.equation)));
            entries.push(row.coefficients.iter().map(hash).collect());
        }
        let mut variables: Vec<u64> = program.free.iter().map(hash).collect();
        for (variable, cost) in program.objective.terms() {
            variables[variable] = hash((variables[variable], cost));
        }
        Colouring {
            rows,
            variables,
            entries,
        }
    }

    /// Mixes the colours of its neighbours into each colour, by a sum, so that their order does not count.
    fn refine(&mut self, program: &Standard) {
        let mut next: Vec<u64> = self.variables.iter().map(hash).collect();
        for (row, entries, colour) in izip!(&program.rows, &self.entries, &mut self.rows) {
            let mut sum = hash(*colour);
            for (&variable, entry) in row.variables.iter().zip(entries) {
                sum = sum.wrapping_add(hash((entry, self.variables[variable])));
            }
            for (&variable, entry) in row.variables.iter().zip(entries) {
                next[variable] = next[variable].wrapping_add(hash((entry, sum)));
            }
            *colour = sum;
        }
        self.variables = next;
    }
}

/// The items of each colour, numbered in the order of their first members.
#[derive(Default)]
struct Classes {
    /// By item.
    of: Vec<usize>,
    /// By class, its first member and its number of them.
    first: Vec<usize>,
    sizes: Vec<usize>,
}

impl Classes {
    fn new(colours: &[u64]) -> Classes {
        let mut classes = Classes::default();
        let mut numbers = FxHashMap::default();
        for (item, &colour) in colours.iter().enumerate() {
            let class = *numbers.entry(colour).or_insert(classes.first.len());
            if class == classes.first.len() {
                classes.first.push(item);
                classes.sizes.push(0);
            }
            classes.sizes[class] += 1;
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

fn distinct(colours: &[u64]) -> usize {
    colours.iter().collect::<FxHashSet<_>>().len()
}
