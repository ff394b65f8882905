//! Markov chains, against the equations that define their values.

use selten_math::markov::exact::{Row, discounted_values, long_run};
use selten_math::markov::{ChainSolver, Rows, Values, stationary};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Rational};

use crate::draw::{Draw, assert_near, cases};

/// A state may lead to itself, and to another by several ways.
fn chain(draw: &mut Draw, size: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    for _ in 0..size {
        let ways = 1 + draw.below(3);
        let next = (0..ways)
            .map(|_| (draw.below(size), Rational::new(1, ways as i64)))
            .collect();
        rows.push(Row {
            next,
            payoff: draw.rational(),
        });
    }
    rows
}

fn mean(row: &Row, values: &[Rational]) -> Rational {
    row.next.iter().map(|(to, odds)| odds * &values[*to]).sum()
}

#[test]
fn exact_values_solve_bellmans_equation() {
    let control = Control::default();
    for mut draw in cases(60) {
        let size = 1 + draw.below(7);
        let chain = chain(&mut draw, size);
        let rows: Vec<&Row> = chain.iter().collect();
        let discount = Rational::new(draw.whole(0, 9), 10);
        let values = discounted_values(&rows, &discount, &control).unwrap();
        let unknown = Quotient::from(Polynomial::variable());
        let formulas = discounted_values(&rows, &unknown, &control).unwrap();
        let average = long_run(&rows, &control).unwrap();
        for (state, row) in chain.iter().enumerate() {
            assert_eq!(values[state], &row.payoff + &discount * mean(row, &values));
            assert_eq!(formulas[state].at(&discount).as_ref(), Some(&values[state]));
            let gain = &average.gains[state];
            assert_eq!(*gain, mean(row, &average.gains));
            assert_eq!(
                gain + &average.biases[state],
                &row.payoff + mean(row, &average.biases)
            );
        }
    }
}

#[test]
fn a_chain_that_only_goes_forward_has_its_values_too() {
    for mut draw in cases(20) {
        let mut chain = chain(&mut draw, 6);
        for (state, row) in chain.iter_mut().enumerate() {
            row.next.retain(|&(next, _)| next > state);
        }
        let discount = Rational::new(draw.whole(0, 2), 2);
        let values =
            discounted_values(&Vec::from_iter(&chain), &discount, &Control::default()).unwrap();
        for (row, value) in chain.iter().zip(&values) {
            assert_eq!(*value, &row.payoff + &discount * mean(row, &values));
        }
    }
}

#[test]
fn planted_values_are_found_in_floats_however_small_the_leak() {
    for mut draw in cases(24) {
        // A ring that mixes slowly, with rare jumps that fill its factors in.
        let size = draw.one_of(&[1, 5, 40, 200]);
        let leak = draw.one_of(&[0.5, 1e-3, 1e-7]);
        let jumps = draw.one_of(&[0, 6]);
        let planted: Vec<f64> = (0..size).map(|_| draw.float(-1.0, 1.0)).collect();
        let mut rows = Rows::default();
        for state in 0..size {
            let mut terms = vec![((state + 1) % size, 1.0 - leak - f64::from(jumps) * 1e-4)];
            terms.extend((0..jumps).map(|_| (draw.below(size), 1e-4)));
            let later: f64 = terms.iter().map(|&(to, weight)| weight * planted[to]).sum();
            rows.push(
                planted[state] - later,
                leak,
                terms.iter().map(|&(to, weight)| (to as u32, weight)),
            );
        }
        let mut values = Values::zeros(size);
        let mut solver = ChainSolver::default();
        solver
            .solve(&rows, &mut values, [1e-15; 2], &Control::default())
            .unwrap();
        for (state, &wanted) in planted.iter().enumerate() {
            assert_near(values.at(state), wanted, 1e-14 / leak);
        }
    }
}

#[test]
fn a_reversible_chain_has_its_planted_distribution_even_if_it_almost_falls_apart() {
    for mut draw in cases(40) {
        // Symmetric flows between states leave each with a share of all flow.
        let size = draw.one_of(&[1, 2, 3, 4, 9, 30, 70]);
        let across = draw.one_of(&[1.0, 1e-9]);
        let mut chain = vec![0.0; size * size];
        for from in 0..size {
            for to in 0..=from {
                let flow = draw.float(0.1, 1.0) * if (from + to) % 2 == 1 { across } else { 1.0 };
                chain[from * size + to] = flow;
                chain[to * size + from] = flow;
            }
        }
        let all: f64 = chain.iter().sum();
        let flows: Vec<f64> = chain.chunks(size).map(|row| row.iter().sum()).collect();
        for (place, entry) in chain.iter_mut().enumerate() {
            *entry /= flows[place / size];
        }
        let mut found = vec![1.0 / size as f64; size];
        stationary(&mut chain, &mut found);
        for (share, flow) in found.into_iter().zip(flows) {
            assert_near(share, flow / all, 1e-14);
        }
    }
}
