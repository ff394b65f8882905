//! Where on one support its conditions can hold, by subdivision in the Bernstein basis.
//!
//! Inside a box every Bernstein polynomial is positive. So conditions that no positive numbers meet in their place have
//! no solution there, even if all of them vanish on its boundary, as they do where nobody is ever pivotal. In one
//! variable, one change of sign among the coefficients means exactly one root (Lane and Riesenfeld, *BIT* 21, 1981).

use itertools::Itertools;

use super::sieve::{Row, has_positive_solution};
use super::values::Unknowns;
use selten_math::linear::Scaled;
use selten_math::lp::Relation;
use selten_math::polynomial::{Multivariate, integer};
use selten_math::systems::System;
use selten_math::{Control, Integer, Rational, Result};

/// The most coefficients of one polynomial, and the most boxes that are examined.
const MAX_COEFFICIENTS: usize = 20_000;
const MAX_BOXES: usize = 400;
/// How often a lone variable's range is halved at most, and how often each of several's.
const MAX_DEPTH: [usize; 2] = [40, 6];

/// An open interval with exactly one solution, or a solution twice.
pub type Bracket = [Rational; 2];

/// One for each solution, if that is settled. With several unknowns it is settled only if there is none.
pub fn brackets(
    conditions: &System,
    unknowns: &Unknowns,
    control: &Control,
) -> Result<Option<Vec<Bracket>>> {
    let Some(whole) = Cell::whole(conditions, unknowns, control)? else {
        return Ok(None);
    };
    let variables = unknowns.free.len();
    let has_roots = variables == 1 && whole.ties().count() == 1;
    let max_depth = MAX_DEPTH[usize::from(!has_roots)] * variables;
    let mut pending = vec![whole];
    let mut found = Vec::new();
    for _ in 0..MAX_BOXES {
        let Some(cell) = pending.pop() else {
            return Ok(Some(found));
        };
        if cell.has_wrong_sign() {
            continue;
        }
        if has_roots && cell.has_one_solution() {
            found.push(cell.ranges[0].clone());
            continue;
        }
        let is_positive = vec![true; cell.lengths.iter().product()];
        if variables > 1 && !has_positive_solution(&cell.rows, &is_positive, control)? {
            continue;
        }

        // The axes take turns, except for those along which nothing varies.
        let axes = (0..variables).map(|turn| (cell.depth + turn) % variables);
        match axes.into_iter().find(|&axis| cell.lengths[axis] > 1) {
            Some(axis) if cell.depth < max_depth => pending.extend(cell.split(axis, control)?),
            _ => break,
        }
    }
    Ok(None)
}

/// An open box, with each condition's Bernstein coefficients there times their binomial ones. The first axis runs fastest.
#[derive(Clone)]
struct Cell {
    ranges: Vec<Bracket>,
    /// By axis: one more than the degree.
    lengths: Vec<usize>,
    rows: Vec<Row>,
    depth: usize,
}

impl Cell {
    /// The unit cube, unless the polynomials are too large.
    fn whole(conditions: &System, unknowns: &Unknowns, control: &Control) -> Result<Option<Cell>> {
        let free = &unknowns.free;
        let ties = conditions.zero.iter().map(|own| (own, Relation::Equal));
        let leads = conditions.nonnegative.iter();
        let mut sides = ties
            .chain(leads.map(|own| (own, Relation::AtLeast)))
            .collect_vec();

        // The equations that have other variables only say what the unknowns leave to those.
        sides.retain(|(own, _)| !own.is_zero() && own.variables().iter().all(|x| free.contains(x)));
        let degree = sides.iter().map(|(own, _)| own.degree()).max().unwrap_or(0);
        if (degree + 1).saturating_pow(free.len() as u32) > MAX_COEFFICIENTS {
            return Ok(None);
        }

        let mut cell = Cell {
            ranges: vec![[Rational::ZERO, Rational::ONE]; free.len()],
            lengths: vec![degree + 1; free.len()],
            rows: Vec::new(),
            depth: 0,
        };
        for (side, relation) in sides {
            control.check()?;
            let side = unknowns.on_unit_cube(side);
            cell.rows.push((dense(&side, free, degree + 1), relation));
        }
        for axis in 0..free.len() {
            cell = cell.along(axis, degree + 1, control, |line| {
                line.reverse();
                integer::shift(line, &Integer::ONE);
                line.reverse();
            })?;
        }
        Ok(Some(cell))
    }

    /// The cell in which `change` has turned each line of coefficients along the axis into one of this length.
    fn along(
        &self,
        axis: usize,
        length: usize,
        control: &Control,
        change: impl Fn(&mut Vec<Integer>),
    ) -> Result<Cell> {
        let stride: usize = self.lengths[..axis].iter().product();
        let mut cell = self.clone();
        cell.lengths[axis] = length;
        let lines = self.lengths.iter().product::<usize>() / self.lengths[axis];
        for (coefficients, _) in &mut cell.rows {
            let mut changed = vec![Integer::ZERO; lines * length];
            for number in 0..lines {
                control.check()?;
                let start = |length| number / stride * stride * length + number % stride;
                let line = coefficients[start(self.lengths[axis])..]
                    .iter()
                    .step_by(stride);
                let mut line = line.take(self.lengths[axis]).cloned().collect();
                change(&mut line);
                for (place, own) in changed[start(length)..]
                    .iter_mut()
                    .step_by(stride)
                    .zip(line)
                {
                    *place = own;
                }
            }
            *coefficients = changed;
        }
        Ok(cell)
    }

    /// The upper half, the wall between the halves, and the lower half.
    fn split(&self, axis: usize, control: &Control) -> Result<[Cell; 3]> {
        let length = self.lengths[axis];
        let mut parts = [
            self.along(axis, length, control, |line| upper_half(line))?,
            self.along(axis, 1, control, |line| *line = vec![line.iter().sum()])?,
            self.along(axis, length, control, |line| {
                line.reverse();
                upper_half(line);
                line.reverse();
            })?,
        ];
        let [low, high] = &self.ranges[axis];
        let middle = &((low + high) / Rational::from(2));
        for (part, ends) in parts
            .iter_mut()
            .zip([[middle, high], [middle; 2], [low, middle]])
        {
            part.ranges[axis] = ends.map(Rational::clone);
            part.depth += 1;
        }
        Ok(parts)
    }

    fn ties(&self) -> impl Iterator<Item = &[Integer]> {
        let ties = self
            .rows
            .iter()
            .filter(|row| matches!(row.1, Relation::Equal));
        ties.map(|row| &row.0[..])
    }

    /// Whether some condition fails throughout.
    fn has_wrong_sign(&self) -> bool {
        let is_always = |row: &[Integer], is_positive| signs(row).eq([is_positive]);
        self.rows.iter().any(|row| is_always(&row.0, false))
            || self.ties().any(|tie| is_always(tie, true))
    }

    /// In one variable and with one tie: whether that has one root, and no inequality fails anywhere.
    fn has_one_solution(&self) -> bool {
        self.rows.iter().all(|(row, relation)| match relation {
            Relation::Equal => signs(row).count() == 2 || self.lengths == [1],
            _ => signs(row).all(|is_positive| is_positive),
        })
    }
}

/// Whether each run of coefficients of one sign is positive.
fn signs(coefficients: &[Integer]) -> impl Iterator<Item = bool> {
    let nonzero = coefficients.iter().filter(|own| !own.is_zero());
    nonzero.map(|own| *own > Integer::ZERO).dedup()
}

/// De Casteljau's step, in whole numbers.
fn upper_half(line: &mut [Integer]) {
    integer::shift(line, &Integer::ONE);
    for (power, coefficient) in line.iter_mut().enumerate() {
        *coefficient <<= power;
    }
}

/// A positive multiple's coefficients, with `length` of them along each variable.
fn dense(polynomial: &Multivariate, variables: &[usize], length: usize) -> Vec<Integer> {
    let mut coefficients = vec![Integer::ZERO; length.pow(variables.len() as u32)];
    let whole = Scaled::new(polynomial.terms().iter().map(|term| &term.1));
    for ((monomial, _), coefficient) in polynomial.terms().iter().zip(whole.numerators) {
        let exponents = variables.iter().rev().map(|&own| monomial.exponent(own));
        coefficients[exponents.fold(0, |position, own| position * length + own)] = coefficient;
    }
    coefficients
}
