//! Lemke's path in floats. Only its last basis is kept, which is then solved and tested exactly.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Lcp;
use selten_math::linear::{Scaled, solve_unique};
use selten_math::vector::{add_scaled, scale, vectorized};
use selten_math::{Control, Integer, Rational, Result};

/// A random shift of about this size breaks ties, and smaller pivots than the second are taken for zeros.
const SHIFT: f64 = 1e-8;
const LEAST_PIVOT: f64 = 1e-9;

/// Paths differ widely in length, so a long one is given up for another, with twice the pivots each time.
const ATTEMPTS: u32 = 8;
const PIVOTS_PER_ROW: usize = 8;

/// `z` and `w`, unless no path in floats ends at a solution. `blocks` are the rows of each player.
pub(super) fn solve(
    lcp: &Lcp,
    blocks: [Range<usize>; 2],
    control: &Control,
) -> Result<Option<[Vec<Rational>; 2]>> {
    for attempt in 0..ATTEMPTS {
        let rows = blocks
            .iter()
            .flat_map(|block| float_rows(lcp, block.clone(), attempt))
            .collect();
        if let Some(basis) = follow(rows, (PIVOTS_PER_ROW * lcp.q.len()) << attempt, control)?
            && let Some(solution) = certify(lcp, &basis, control)?
        {
            return Ok(Some(solution));
        }
    }
    Ok(None)
}

/// Each row of `M`, with its covering entry and then its constant. Scaling one player's payoffs changes no basis.
fn float_rows(lcp: &Lcp, block: Range<usize>, attempt: u32) -> Vec<Vec<f64>> {
    let mut random =
        Xoshiro256PlusPlus::seed_from_u64(u64::from(attempt) << 32 | block.start as u64);
    let is_paid = |row: usize| !lcp.covering[row].is_zero();
    let payoffs = |row: usize| {
        (0..lcp.q.len())
            .filter(|column| !block.contains(column))
            .map(move |column| &lcp.m[row][column])
            .chain([&lcp.q[row]])
    };
    let entries = block.clone().filter(|&row| is_paid(row)).flat_map(payoffs);
    let largest = entries
        .map(|entry| entry.max(&-entry).clone())
        .max()
        .unwrap_or_default()
        .max(Integer::ONE);
    let float = |entry: &Integer, is_payoff: bool| match entry.is_zero() {
        true => 0.0,
        false => Rational::new(
            entry.clone(),
            if is_payoff {
                largest.clone()
            } else {
                Integer::ONE
            },
        )
        .to_f64(),
    };
    let row = |row: usize| {
        let entries = lcp.m[row]
            .iter()
            .enumerate()
            .map(|(column, entry)| float(entry, !block.contains(&column)));
        let covering = if is_paid(row) {
            random.random_range(0.5..1.5)
        } else {
            0.0
        };
        entries
            .chain([
                covering,
                float(&lcp.q[row], is_paid(row)) + SHIFT * random.random_range(0.5..1.5),
            ])
            .collect()
    };
    block.clone().map(row).collect()
}

/// The `z` that are basic at the end of the path. Each row gives a basic variable in terms of the others.
fn follow(mut rows: Vec<Vec<f64>>, most: usize, control: &Control) -> Result<Option<Vec<usize>>> {
    // The variables are `z`, the artificial one, and `w`.
    let size = rows.len();
    let constant = rows.len() + 1;
    let mut basic = Vec::from_iter(size + 1..2 * size + 1);
    let mut nonbasic = Vec::from_iter(0..=size);
    let least = |rows: &[Vec<f64>], column: usize, sign: f64| {
        let ratio = |row: usize| rows[row][constant] / (sign * rows[row][column]);
        (0..size)
            .filter(|&row| sign * rows[row][column] > LEAST_PIVOT)
            .min_by(|&a, &b| ratio(a).total_cmp(&ratio(b)))
    };
    let Some(first) = least(&rows, size, 1.0).filter(|&row| rows[row][constant] < 0.0) else {
        return Ok(Some(Vec::new()));
    };
    let mut row = first;
    let mut column = size;
    for pivots in 0..most {
        control.report("pivots", pivots as u64, None)?;
        let mut leading = std::mem::take(&mut rows[row]);
        let pivot = std::mem::replace(&mut leading[column], -1.0);
        scale(&mut leading, -1.0 / pivot);
        vectorized(
            #[inline(always)]
            || {
                for other in rows
                    .iter_mut()
                    .filter(|other| other.get(column).is_some_and(|&entry| entry != 0.0))
                {
                    let factor = std::mem::take(&mut other[column]);
                    add_scaled(other, factor, &leading);
                }
            },
        );
        rows[row] = leading;
        std::mem::swap(&mut basic[row], &mut nonbasic[column]);
        if nonbasic[column] == size {
            return Ok(Some(
                basic
                    .into_iter()
                    .filter(|&variable| variable < size)
                    .collect(),
            ));
        }
        let complement = (nonbasic[column] + size + 1) % (2 * size + 2);
        let entering = nonbasic.iter().position(|&variable| variable == complement);
        let Some(next) = entering.and_then(|column| Some((least(&rows, column, -1.0)?, column)))
        else {
            break;
        };
        (row, column) = next;
    }
    Ok(None)
}

fn certify(lcp: &Lcp, basis: &[usize], control: &Control) -> Result<Option<[Vec<Rational>; 2]>> {
    let row = |&row: &usize| {
        basis
            .iter()
            .map(|&column| lcp.m[row][column].clone().into())
            .collect()
    };
    let constants: Vec<Rational> = basis.iter().map(|&row| (-&lcp.q[row]).into()).collect();
    let Some(solved) = solve_unique(
        &basis.iter().map(row).collect::<Vec<_>>(),
        &constants,
        control,
    )?
    else {
        return Ok(None);
    };
    let whole = Scaled::new(&solved);
    let mut z = vec![Rational::ZERO; lcp.q.len()];
    basis
        .iter()
        .zip(solved)
        .for_each(|(&variable, value)| z[variable] = value);
    let slack = |(row, constant): (&Vec<Integer>, &Integer)| {
        let terms = basis
            .iter()
            .zip(&whole.numerators)
            .map(|(&column, value)| &row[column] * value);
        control.check().map(|()| {
            Rational::new(
                terms.sum::<Integer>() + constant * &whole.denominator,
                whole.denominator.clone(),
            )
        })
    };
    let w = lcp
        .m
        .iter()
        .zip(&lcp.q)
        .map(slack)
        .collect::<Result<Vec<_>>>()?;
    Ok((!z.iter().chain(&w).any(Rational::is_negative)).then_some([z, w]))
}
