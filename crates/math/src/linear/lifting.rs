//! Large systems of integer equations, by p-adic lifting (Dixon, 1982).
//!
//! One factorisation modulo a prime yields the solution digit by digit, in machine words. From time to time the digits
//! are read as fractions (Wang, 1981), so the work grows with the length of the answer and not with a bound on it.

use dashu_int::ops::{BitTest, DivRem, RemEuclid};

use super::Scaled;
use super::modular_lu::{ModularLu, PRIME, Sparse};
use crate::modular::{Fraction, Prime, reconstruct};
use crate::{Control, Error, Integer, Result};

/// The base of the digits.
const BASE: u64 = PRIME.modulus();
/// The most unknowns that a system may have, so that no sum of products overflows.
const MAX_UNKNOWNS: usize = 500_000;
/// A reading of the digits as a fraction is believed if it leaves this many bits to spare.
const SPARE_BITS: usize = 20;

/// `Σ coefficient · unknown = rhs`, with each unknown at most once.
#[derive(Clone, Debug)]
pub struct Equation {
    pub terms: Vec<(usize, Integer)>,
    pub rhs: Integer,
}

impl Equation {
    /// The length of its longest number.
    fn bits(&self) -> usize {
        let coefficients = self.terms.iter().map(|(_, coefficient)| bits(coefficient));
        coefficients.fold(bits(&self.rhs), usize::max)
    }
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
    let longest = equations.iter().map(Equation::bits).max().unwrap_or(0);
    let row_bits = longest + (unknowns + 1).ilog2() as usize + 1;

    // Factor modulo the prime, and keep the rows that are independent there.
    let rows: Vec<Row> = equations.iter().map(Row::new).collect();
    let factors = ModularLu::new(
        &Vec::from_iter(rows.iter().map(Row::residues)),
        unknowns,
        control,
    )?;
    let rows: Vec<&Row> = factors.rows().map(|row| &rows[row]).collect();
    let mut residuals: Vec<Vec<i128>> = rows.iter().map(|row| row.rhs.clone()).collect();

    let mut digits: Vec<Vec<u64>> = Vec::new();
    let mut next_reading = 1;
    loop {
        control.report("digits", digits.len() as u64, None)?;

        // The next digit of the solution is the one that clears the lowest digit of the residuals.
        let mut lowest: Vec<u64> = residuals
            .iter()
            .map(|residual| residual[0].rem_euclid(BASE.into()) as u64)
            .collect();
        let mut digit = vec![0; unknowns];
        factors.solve(&mut lowest, &mut digit);
        for (row, residual) in rows.iter().zip(&mut residuals) {
            row.advance(residual, &digit);
        }
        digits.push(digit);

        if digits.len() == next_reading {
            if let Some(solution) = read(&digits, row_bits, control)? {
                return Ok((solution, rows.len()));
            }
            next_reading += next_reading / 4 + 1;
        }
    }
}

/// The length of a number with its sign.
fn bits(value: &Integer) -> usize {
    value.bit_len() + 1
}

/// An equation with its numbers written in digits, lowest first.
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
        let mut columns = Vec::with_capacity(length);
        let mut digits = vec![vec![0; length]];
        for (term, (column, coefficient)) in equation.terms.iter().enumerate() {
            columns.push(*column as u32);
            for_each_digit(coefficient, |place, digit| {
                if place == digits.len() {
                    digits.push(vec![0; length]);
                }
                digits[place][term] = digit;
            });
        }

        let mut rhs = Vec::new();
        for_each_digit(&equation.rhs, |_, digit| rhs.push(i128::from(digit)));
        rhs.resize(rhs.len().max(digits.len()) + 1, 0);
        Row {
            columns,
            digits,
            rhs,
        }
    }

    fn residues(&self) -> Sparse {
        let mut residues = Vec::with_capacity(self.columns.len());
        for (&column, &digit) in self.columns.iter().zip(&self.digits[0]) {
            if digit != 0 {
                residues.push((column, digit.rem_euclid(BASE as i64) as u64));
            }
        }
        residues
    }

    /// Takes the row times the new digit from the residual, and divides by the base.
    fn advance(&self, residual: &mut [i128], digit: &[u64]) {
        for (place, coefficients) in residual.iter_mut().zip(&self.digits) {
            let mut sum = 0;
            for (&coefficient, &column) in coefficients.iter().zip(&self.columns) {
                let value = digit[column as usize] as i64;
                sum += i128::from(coefficient) * i128::from(value);
            }
            *place -= sum;
        }

        // The lowest place is a multiple of the base, so all places move down by one.
        let base = i128::from(BASE);
        let mut carry = residual[0] / base;
        for place in 1..residual.len() {
            let sum = residual[place] + carry;
            carry = sum / base;
            residual[place - 1] = sum - carry * base;
        }
        residual[residual.len() - 1] = carry;
    }
}

/// Gives each place with its digit, which has the sign of the value.
fn for_each_digit(value: &Integer, mut take: impl FnMut(usize, i64)) {
    let mut rest = value.clone();
    for place in 0.. {
        if let Ok(digit) = i64::try_from(&rest)
            && digit.unsigned_abs() < BASE
        {
            return take(place, digit);
        }
        let (quotient, digit) = rest.div_rem(BASE as i64);
        take(place, digit);
        rest = quotient;
    }
}

fn from_digits<T: Into<Integer>>(digits: impl DoubleEndedIterator<Item = T>) -> Integer {
    digits
        .rev()
        .fold(Integer::ZERO, |higher, digit| higher * BASE + digit.into())
}

fn unknown_from_digits(digits: &[Vec<u64>], unknown: usize) -> Integer {
    from_digits(digits.iter().map(|digit| digit[unknown]))
}

/// A sum with weights that have no pattern.
fn mixture(values: &[u64]) -> u128 {
    let mut sum = 0;
    for (&value, index) in values.iter().zip(0u64..) {
        sum += u128::from(value) * u128::from(index * index % 1009 + 1);
    }
    sum
}

/// The solution, if there are digits enough to prove it.
///
/// The equations hold modulo a power of the base. If both their sides are shorter than that, they hold outright.
fn read(digits: &[Vec<u64>], row_bits: usize, control: &Control) -> Result<Option<Scaled>> {
    let modulus = Integer::from(BASE).pow(digits.len());
    let room = modulus.bit_len() - SPARE_BITS - 1;

    // A mixture of all unknowns has nearly all of their common denominator.
    let mixed = from_digits(digits.iter().map(|digit| mixture(digit)));
    let Some(Fraction {
        numerator,
        mut denominator,
    }) = reconstruct(&mixed, &modulus, room, control)?
    else {
        return Ok(None);
    };
    let mut longest = bits(&numerator).max(bits(&denominator)) + SPARE_BITS;

    let mut numerators: Vec<Integer> = Vec::new();
    let mut places = 0;
    let mut short_modulus = Integer::ONE;
    while numerators.len() < digits[0].len() {
        control.check()?;
        let unknown = numerators.len();

        // With the denominator known, a numerator needs only about half of the digits.
        let needed = (longest + row_bits + SPARE_BITS) / Prime::BITS + 1;
        if needed > digits.len() {
            return Ok(None);
        }
        if needed != places {
            places = needed;
            short_modulus = Integer::from(BASE).pow(places);
        }
        let scaled = unknown_from_digits(&digits[..places], unknown) * &denominator;
        if let Some(numerator) = short_residue(scaled, &short_modulus, longest) {
            numerators.push(numerator);
            continue;
        }

        // Either the denominator lacks a factor, or the numerator is longer than the mixture's.
        let scaled = unknown_from_digits(digits, unknown) * &denominator;
        let Some(fraction) = reconstruct(&scaled, &modulus, room, control)? else {
            return Ok(None);
        };
        longest += bits(&fraction.denominator);
        longest = longest.max(bits(&fraction.numerator) + 1);
        for value in numerators.iter_mut().chain([&mut denominator]) {
            *value *= &fraction.denominator;
        }
    }
    Ok(Some(Scaled {
        numerators,
        denominator,
    }))
}

/// The number of either sign that is congruent to `value` and has at most `longest` bits, if there is one.
fn short_residue(value: Integer, modulus: &Integer, longest: usize) -> Option<Integer> {
    let above: Integer = value.rem_euclid(modulus).into();
    let below = &above - modulus;
    [above, below]
        .into_iter()
        .find(|residue| bits(residue) <= longest)
}
