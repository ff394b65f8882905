//! The plainest algorithms, on lists of coefficients, to compare the library's with.

use selten_math::Rational;
use selten_math::polynomial::Multivariate;

pub fn value(coefficients: &[Rational], x: &Rational) -> Rational {
    let terms = coefficients.iter().zip(0..);
    terms.map(|(own, power)| own * x.pow(power)).sum()
}

pub fn value_of(polynomial: &Multivariate, point: &[Rational]) -> Rational {
    let mut sum = Rational::ZERO;
    for (monomial, coefficient) in polynomial.terms() {
        let powers = monomial
            .powers()
            .map(|(k, power)| point[k].pow(power as i64));
        sum += coefficient * powers.product::<Rational>();
    }
    sum
}

fn remainder(mut rest: Vec<Rational>, divisor: &[Rational]) -> Vec<Rational> {
    while rest.len() >= divisor.len() {
        let factor = rest.last().unwrap() / divisor.last().unwrap();
        for (own, by) in rest.iter_mut().rev().zip(divisor.iter().rev()) {
            *own -= &factor * by;
        }
        while rest.last().is_some_and(Rational::is_zero) {
            rest.pop();
        }
    }
    rest
}

/// Euclid's remainders, each negated as Sturm's theorem asks. The last is a greatest common divisor.
pub fn remainders(a: &[Rational], b: &[Rational]) -> Vec<Vec<Rational>> {
    let mut all = vec![a.to_vec()];
    let mut next = b.to_vec();
    while !next.is_empty() {
        let rest = remainder(all.last().unwrap().clone(), &next);
        all.push(next);
        next = rest.into_iter().map(|own| -own).collect();
    }
    all
}

/// The number of distinct roots between two points that are not roots, by Sturm's theorem.
pub fn count_roots(coefficients: &[Rational], low: &Rational, high: &Rational) -> usize {
    let terms = coefficients.iter().enumerate().skip(1);
    let slope: Vec<_> = terms.map(|(k, own)| own * Rational::from(k)).collect();
    let sequence = remainders(coefficients, &slope);
    sign_changes(&sequence, low) - sign_changes(&sequence, high)
}

fn sign_changes(sequence: &[Vec<Rational>], x: &Rational) -> usize {
    let mut signs: Vec<_> = sequence.iter().map(|own| value(own, x).sign()).collect();
    signs.retain(|sign| sign.is_ne());
    signs.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

/// The determinant of Sylvester's matrix.
pub fn resultant(a: &[Rational], b: &[Rational]) -> Rational {
    let size = a.len() + b.len() - 2;
    let mut rows = Vec::new();
    for (own, other) in [(a, b), (b, a)] {
        for shift in 0..other.len() - 1 {
            let mut row = vec![Rational::ZERO; shift];
            row.extend(own.iter().rev().cloned());
            row.resize(size, Rational::ZERO);
            rows.push(row);
        }
    }
    determinant(&rows)
}

/// By Laplace's expansion along the first column.
fn determinant(rows: &[Vec<Rational>]) -> Rational {
    let mut sum = Rational::from(i64::from(rows.is_empty()));
    for (place, row) in rows.iter().enumerate().filter(|own| !own.1[0].is_zero()) {
        let mut minor: Vec<_> = rows.iter().map(|own| own[1..].to_vec()).collect();
        minor.remove(place);
        sum += &row[0] * determinant(&minor) * Rational::from(-1).pow(place as i64);
    }
    sum
}
