//! Arithmetic modulo a prime and a polynomial, with the traces and the characteristic polynomial of an element.

use crate::modular::{Prime, wide_dot};
use crate::polynomial::Multivariate;

/// Polynomials in t modulo a prime and a monic polynomial, each with as many coefficients as that has degree.
pub struct Algebra {
    prime: Prime,
    /// What the power of t of that degree equals.
    overflow: Vec<u64>,
    /// By coefficient, what that power and each higher one equal.
    reductions: Vec<u64>,
    /// The sums of the roots' powers.
    traces: Vec<u64>,
    /// −1/k, from k = 1.
    shares: Vec<u64>,
}

impl Algebra {
    /// Nothing if the leading coefficient is zero.
    pub fn new(prime: Prime, modulus: &[u64]) -> Option<Algebra> {
        let (&leading, lower) = modulus.split_last().filter(|parts| *parts.0 != 0)?;
        let scale = prime.negate(prime.invert(leading));
        let degree = lower.len();
        let overflow: Vec<u64> = lower
            .iter()
            .map(|&own| prime.multiply(own, scale))
            .collect();

        // Each higher power is t times the one before, with its top term reduced.
        let mut reductions = vec![0; degree * degree];
        let mut power = overflow.clone();
        for excess in 0..degree {
            for k in 0..degree {
                reductions[k * degree + excess] = power[k];
            }
            let top = power.pop().unwrap_or(0);
            power.insert(0, 0);
            prime.add_scaled(&mut power, top, &overflow);
        }

        // Newton's identities give the traces, and each reciprocal follows from that of a smaller number.
        let mut traces = vec![degree as u64];
        let mut shares = vec![prime.negate(1)];
        for k in 1..degree {
            let own = prime.multiply(k as u64, overflow[degree - k]);
            let earlier = prime.dot(&overflow[degree + 1 - k..], &traces[1..]);
            traces.push(prime.add(own, earlier));

            let quotient = prime.modulus() / (k as u64 + 1);
            let remainder = prime.modulus() % (k as u64 + 1);
            let share = prime.multiply(quotient, shares[remainder as usize - 1]);
            shares.push(prime.negate(share));
        }
        Some(Algebra {
            prime,
            overflow,
            reductions,
            traces,
            shares,
        })
    }

    pub fn constant(&self, value: u64) -> Vec<u64> {
        (0..self.overflow.len())
            .map(|power| if power == 0 { value } else { 0 })
            .collect()
    }

    /// Neither factor is longer than the modulus's degree.
    pub fn multiply(&self, a: &[u64], b: &[u64]) -> Vec<u64> {
        let degree = self.overflow.len();
        let mut product = self.prime.convolve(a, b);
        product.resize(product.len().max(degree), 0);
        let (low, high) = product.split_at_mut(degree);
        for (own, column) in low.iter_mut().zip(self.reductions.chunks_exact(degree)) {
            *own = self.prime.reduce(u128::from(*own) + wide_dot(column, high));
        }
        product.truncate(degree);
        product
    }

    /// Monic, lowest coefficient first. The traces come by baby and giant steps (Shoup, 1994).
    pub fn characteristic(&self, value: &[u64]) -> Vec<u64> {
        let degree = self.overflow.len();
        let stride = degree.isqrt() + 1;
        let mut powers = vec![self.constant(1), value.to_vec()];
        for k in 2..=stride {
            powers.push(self.multiply(&powers[k - 1], value));
        }

        // `form` gives the trace of a product with the giant step reached so far.
        let mut sums = Vec::with_capacity(degree + stride);
        let mut form = self.traces.clone();
        loop {
            sums.extend(powers[1..].iter().map(|power| self.prime.dot(&form, power)));
            if sums.len() >= degree {
                break;
            }
            for k in 0..degree - 1 {
                form.push(self.prime.dot(&self.overflow, &form[k..]));
            }
            form = (0..degree)
                .map(|k| self.prime.dot(&powers[stride], &form[k..]))
                .collect();
        }

        // Newton's identities turn the traces of the powers into coefficients, from the top down.
        let mut coefficients = vec![1];
        for &share in &self.shares {
            let sum = self.prime.dot(&coefficients, &sums);
            coefficients.insert(0, self.prime.multiply(share, sum));
        }
        coefficients
    }

    /// By the theorem of Cayley and Hamilton.
    pub fn invert(&self, value: &[u64]) -> Option<Vec<u64>> {
        let characteristic = self.characteristic(value);
        if characteristic[0] == 0 {
            return None;
        }
        let mut sum = self.constant(0);
        for &coefficient in characteristic[1..].iter().rev() {
            sum = self.multiply(&sum, value);
            sum[0] = self.prime.add(sum[0], coefficient);
        }
        let scale = self.prime.negate(self.prime.invert(characteristic[0]));
        Some(self.multiply(&sum, &[scale]))
    }

    /// The value of a polynomial with whole coefficients at these elements.
    pub fn evaluate(&self, polynomial: &Multivariate, variables: &[Vec<u64>]) -> Vec<u64> {
        let mut sum = self.constant(0);
        for (monomial, coefficient) in polynomial.terms() {
            let mut factors = monomial.powers().flat_map(|(variable, exponent)| {
                std::iter::repeat_n(&variables[variable], exponent)
            });
            let mut product = factors.next().map_or_else(|| vec![1], Vec::clone);
            for factor in factors {
                // Zeros at the top would only cost time.
                let last = factor.iter().rposition(|&own| own != 0);
                product = self.multiply(&product, &factor[..last.map_or(0, |last| last + 1)]);
            }
            let weight = self.prime.integer(&coefficient.numerator());
            self.prime.add_scaled(&mut sum, weight, &product);
        }
        sum
    }
}
