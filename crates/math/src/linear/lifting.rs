//! Large systems of integer equations, by p-adic lifting (Dixon, 1982).
//!
//! One factorisation modulo a prime yields the solution digit by digit, in machine words. From time to time the digits
//! are read as fractions (Wang, 1981), so the work grows with the length of the answer and not with a bound on it.

use dashu_int::ops::{BitTest, DivRem, RemEuclid, UnsignedAbs};

use super::Scaled;
use super::modular::{Factors, PRIME, Sparse};
use crate::{Control, Error, Integer, Result};

/// The most unknowns that a system may have, so that no sum of products overflows.
const MAX_UNKNOWNS: usize = 500_000;
/// Each digit holds more than this many bits.
const DIGIT_BITS: usize = 53;
/// A reading of the digits as a fraction is believed if it leaves this many bits to spare.
const SPARE_BITS: usize = 20;

/// `Σ coefficient · unknown = rhs`, with each unknown at most once.
#[derive(Clone, Debug)]
pub struct Equation {
    pub terms: Vec<(usize, Integer)>,
    pub rhs: Integer,
}

/// Solves as many equations as are found to be independent, for as many unknowns, with the other unknowns at zero.
///
/// Also gives that number, which is the rank unless the prime happens to divide a determinant.
pub fn solve_independent(
    equations: &[Equation],
    unknowns: usize,
    control: &Control,
) -> Result<(Scaled, usize)> {
    if unknowns > MAX_UNKNOWNS {
        return Err(Error::Limit(format!(
            "a linear system has more than {MAX_UNKNOWNS} unknowns, which is the limit"
        )));
    }
    let rows: Vec<Row> = equations.iter().map(Row::new).collect();
    let residues = |row: &Row| -> Sparse {
        let lowest = row
            .columns
            .iter()
            .zip(&row.digits[0])
            .filter(|(_, digit)| **digit != 0);
        lowest
            .map(|(&column, digit)| (column, digit.rem_euclid(PRIME as i64) as u64))
            .collect()
    };
    let factors = Factors::new(
        &rows.iter().map(residues).collect::<Vec<_>>(),
        unknowns,
        control,
    )?;
    let mut residuals: Vec<Vec<i128>> = factors
        .steps
        .iter()
        .map(|step| rows[step.row].rhs.clone())
        .collect();
    let numbers = equations.iter().flat_map(|equation| {
        equation
            .terms
            .iter()
            .map(|term| &term.1)
            .chain([&equation.rhs])
    });
    let row_bits = numbers.map(bits).max().unwrap_or(0) + (unknowns + 1).ilog2() as usize + 1;

    let mut digits: Vec<Vec<u64>> = Vec::new();
    let mut next_reading = 1;
    loop {
        control.report("digits", digits.len() as u64, None)?;
        let mut rhs: Vec<u64> = residuals
            .iter()
            .map(|residual| residual[0].rem_euclid(PRIME.into()) as u64)
            .collect();
        let mut digit = vec![0; unknowns];
        factors.solve(&mut rhs, &mut digit);
        factors
            .steps
            .iter()
            .zip(&mut residuals)
            .for_each(|(step, residual)| rows[step.row].advance(residual, &digit));
        digits.push(digit);
        if digits.len() == next_reading {
            if let Some(solution) = read(&digits, row_bits, control)? {
                return Ok((solution, factors.steps.len()));
            }
            next_reading += next_reading / 4 + 1;
        }
    }
}

fn bits(value: &Integer) -> usize {
    value.bit_len() + 1
}

/// An equation with its numbers written in base `PRIME`, lowest digit first.
struct Row {
    columns: Vec<u32>,
    /// By place, by term.
    digits: Vec<Vec<i64>>,
    /// With a place more than any coefficient has.
    rhs: Vec<i128>,
}

impl Row {
    fn new(equation: &Equation) -> Row {
        let length = equation.terms.len();
        let mut digits = vec![vec![0; length]];
        for (index, (_, coefficient)) in equation.terms.iter().enumerate() {
            split(coefficient, |place, digit| {
                if place == digits.len() {
                    digits.push(vec![0; length]);
                }
                digits[place][index] = digit;
            });
        }
        let mut rhs = Vec::new();
        split(&equation.rhs, |_, digit| rhs.push(i128::from(digit)));
        rhs.resize(rhs.len().max(digits.len()) + 1, 0);
        Row {
            columns: equation
                .terms
                .iter()
                .map(|&(column, _)| column as u32)
                .collect(),
            digits,
            rhs,
        }
    }

    /// Takes the row times the new digit from the residual, and divides by the prime.
    fn advance(&self, residual: &mut [i128], digit: &[u64]) {
        for (place, coefficients) in residual.iter_mut().zip(&self.digits) {
            let terms = coefficients.iter().zip(&self.columns);
            *place -= terms
                .map(|(&factor, &column)| {
                    i128::from(factor) * i128::from(digit[column as usize] as i64)
                })
                .sum::<i128>();
        }
        let prime = i128::from(PRIME);
        let mut carry = residual[0] / prime;
        for place in 1..residual.len() {
            let sum = residual[place] + carry;
            carry = sum / prime;
            residual[place - 1] = sum - carry * prime;
        }
        residual[residual.len() - 1] = carry;
    }
}

/// Gives each digit, which has the sign of the value, with its place.
fn split(value: &Integer, mut take: impl FnMut(usize, i64)) {
    let (mut rest, mut place) = (value.clone(), 0);
    loop {
        if let Some(digit) = i64::try_from(&rest)
            .ok()
            .filter(|digit| digit.unsigned_abs() < PRIME)
        {
            return take(place, digit);
        }
        let (quotient, digit) = rest.div_rem(PRIME as i64);
        take(place, digit);
        (rest, place) = (quotient, place + 1);
    }
}

fn join<T: Into<Integer>>(digits: impl DoubleEndedIterator<Item = T>) -> Integer {
    digits
        .rev()
        .fold(Integer::ZERO, |higher, digit| higher * PRIME + digit.into())
}

/// The fraction with short parts that equals `residue` modulo `modulus`, if there is one.
fn fraction(
    residue: &Integer,
    modulus: &Integer,
    control: &Control,
) -> Result<Option<(Integer, Integer)>> {
    let (mut remainders, mut factors) = (
        (modulus.clone(), residue.rem_euclid(modulus).into()),
        (Integer::ZERO, Integer::ONE),
    );
    for step in 1u64.. {
        if Integer::is_zero(&remainders.1) && step > 1 {
            break;
        }
        if bits(&remainders.1) + bits(&factors.1) + SPARE_BITS <= bits(modulus) {
            return Ok(Some((remainders.1, factors.1.unsigned_abs().into())));
        }
        if step % 1024 == 0 {
            control.check()?;
        }
        let (quotient, remainder) = remainders.0.div_rem(&remainders.1);
        remainders = (remainders.1, remainder);
        factors.0 -= quotient * &factors.1;
        factors = (factors.1, factors.0);
    }
    Ok(None)
}

/// The solution, if there are digits enough to prove it.
///
/// The equations hold modulo a power of the prime. If both their sides are shorter than that, they hold outright.
fn read(digits: &[Vec<u64>], row_bits: usize, control: &Control) -> Result<Option<Scaled>> {
    let power = |places: usize| Integer::from(PRIME).pow(places);
    let entry =
        |unknown: usize, places: usize| join(digits[..places].iter().map(|digit| digit[unknown]));
    // A mixture of all unknowns has nearly all of their common denominator.
    let mixed = |digit: &Vec<u64>| {
        digit
            .iter()
            .zip(0u64..)
            .map(|(&digit, index)| u128::from(digit) * u128::from(index * index % 1009 + 1))
            .sum::<u128>()
    };
    let modulus = power(digits.len());
    let Some((numerator, mut denominator)) =
        fraction(&join(digits.iter().map(mixed)), &modulus, control)?
    else {
        return Ok(None);
    };
    let mut longest = bits(&numerator).max(bits(&denominator)) + SPARE_BITS;
    let mut numerators: Vec<Integer> = Vec::new();
    let mut short = (0, Integer::ONE);
    while numerators.len() < digits[0].len() {
        control.check()?;
        let places = (longest + row_bits + SPARE_BITS) / DIGIT_BITS + 1;
        if places > digits.len() {
            return Ok(None);
        }
        if short.0 != places {
            short = (places, power(places));
        }
        let above: Integer = (entry(numerators.len(), places) * &denominator)
            .rem_euclid(&short.1)
            .into();
        let below = &above - &short.1;
        if let Some(numerator) = [above, below]
            .into_iter()
            .find(|candidate| bits(candidate) <= longest)
        {
            numerators.push(numerator);
            continue;
        }
        // Either the denominator lacks a factor, or the numerator is longer than the mixture's.
        let whole = entry(numerators.len(), digits.len()) * &denominator;
        let Some((numerator, factor)) = fraction(&whole, &modulus, control)? else {
            return Ok(None);
        };
        longest = (longest + bits(&factor)).max(bits(&numerator) + 1);
        numerators
            .iter_mut()
            .chain([&mut denominator])
            .for_each(|value| *value *= &factor);
    }
    Ok(Some(Scaled {
        numerators,
        denominator,
    }))
}
