use selten_math::pivot::{
    BatchedTableau, LowestTerm, Ring, SparseLcp, Start, Tableau, lemke, pivot_floats,
};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Integer, Rational};

use crate::linear::{Dice, determinant, dot, times};

/// What one of these rows of a tableau leaves of its right-hand side, which comes last.
fn slack(row: &[Rational], values: &[Rational]) -> Rational {
    &row[values.len()] - dot(row, values)
}

#[test]
fn exact_pivots_keep_every_solution() {
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let rows = dice.between(1, 6);
        let columns = dice.between(1, 6);
        let matrix = dice.matrix(rows, columns + 1, [0, 1, 4][seed as usize % 3]);
        let mut values = dice.vector(columns, 1);
        values.extend(Vec::from_iter(matrix.iter().map(|row| slack(row, &values))));

        let integers = matrix
            .iter()
            .map(|row| row.iter().map(Rational::numerator).collect());
        let mut tableau = Tableau::new(integers.collect(), columns);
        for _ in 0..12 {
            let row = dice.between(0, rows - 1);
            let column = dice.between(0, columns - 1);
            if !tableau.entry(row, column).is_zero() {
                tableau.pivot(row, column, &Control::default()).unwrap();
            }
        }

        for (row, &basic) in tableau.basic().iter().enumerate() {
            assert!(*tableau.denominator(row) > Integer::ZERO);
            let mut sum = tableau.denominator(row) * values[basic].numerator();
            for (entry, &variable) in tableau.entries(row).iter().zip(tableau.nonbasic()) {
                sum += entry * values[variable].numerator();
            }
            assert_eq!(sum, *tableau.rhs(row), "seed {seed}");
        }
    }
}

/// Up to its sign. Each row ends in a right-hand side.
fn eliminated_determinant<R: Ring>(rows: Vec<Vec<R>>) -> R {
    let size = rows.len();
    let mut tableau = Tableau::new(rows, size);
    for column in (0..size).rev() {
        let Some(row) = (0..tableau.rows()).find(|&row| !tableau.entry(row, column).is_zero())
        else {
            return R::zero();
        };
        tableau.eliminate(row, column, &Control::default()).unwrap();
        tableau.remove_row(row);
    }
    tableau.determinant().clone()
}

#[test]
fn elimination_over_polynomials_ends_in_the_determinant() {
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let size = dice.between(1, 4);
        let mut rows = Vec::new();
        for _ in 0..size {
            let entries = dice
                .matrix(size + 1, 2, seed)
                .into_iter()
                .map(Polynomial::new);
            rows.push(Vec::from_iter(entries));
        }

        // Squares of this degree are equal if they agree at so many points.
        let found = eliminated_determinant(rows.clone());
        for x in (0..=2 * size).map(Rational::from) {
            let mut matrix = Vec::new();
            for row in &rows {
                matrix.push(row[..size].iter().map(|entry| entry.at(&x)).collect());
            }
            assert_eq!(
                found.at(&x).abs(),
                determinant(&matrix).abs(),
                "seed {seed}"
            );
        }
    }
}

fn floats(dice: &mut Dice, count: usize) -> Vec<f64> {
    (0..count)
        .map(|_| dice.number(1).to_f64() / 999.0)
        .collect()
}

fn float_dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn float_pivots_keep_every_solution() {
    let control = Control::default();
    for seed in 0..20 {
        let mut dice = Dice::new(seed);
        let rows = dice.between(1, 70);
        let columns = dice.between(3, 40);
        let stride = columns + dice.between(0, 2);
        let mut cells = floats(&mut dice, rows * stride);
        let mut batched = BatchedTableau::new(
            rows,
            columns,
            |row, line| line.copy_from_slice(&cells[row * stride..][..columns]),
            &control,
        )
        .unwrap();

        // The values of a solution whose right-hand side is zero follow their variables about.
        let mut nonbasic = floats(&mut dice, columns);
        let mut basic = Vec::from_iter(cells.chunks(stride).map(|row| -float_dot(row, &nonbasic)));
        for _ in 0..80 {
            let row = dice.between(0, rows - 1);
            let entries = batched.row(row);
            let column = (0..columns)
                .max_by(|&a, &b| entries[a].abs().total_cmp(&entries[b].abs()))
                .unwrap();
            pivot_floats(&mut cells, stride, columns, row, column);
            batched.pivot(row, column, &entries, &batched.column(column));
            if batched.is_due() {
                batched.apply(&control).unwrap();
            }
            std::mem::swap(&mut basic[row], &mut nonbasic[column]);
        }

        for (row, value) in basic.iter().enumerate() {
            assert!((value + float_dot(&cells[row * stride..], &nonbasic)).abs() < 1e-7);
            assert!((value + float_dot(&batched.row(row), &nonbasic)).abs() < 1e-7);
        }
    }
}

#[test]
fn lemke_solves_every_problem_with_a_positive_matrix() {
    for seed in 0..600 {
        let mut dice = Dice::new(seed);
        let size = dice.between(1, 7);
        let spread = [1, 2, 1 << 40][seed as usize % 3];
        let mut draw = |shift: i64| -> Vec<Integer> {
            (0..size)
                .map(|_| Integer::from(dice.between(0, spread) as i64 + shift))
                .collect()
        };
        let m: Vec<_> = (0..size).map(|_| draw(1)).collect();
        let q = draw(-(spread as i64 + 1) / 2);
        let found = lemke(&m, &q, &vec![Integer::ONE; size], &Control::default())
            .unwrap()
            .unwrap();
        assert!(found.denominator > Integer::ZERO);
        for i in 0..size {
            let moved: Integer = m[i].iter().zip(&found.z).map(|(a, z)| a * z).sum();
            assert_eq!(found.w[i], &q[i] * &found.denominator + moved);
            assert_eq!((&found.w[i]).min(&found.z[i]), &Integer::ZERO);
        }
    }
}

/// `w − M z = q(ε)`, where `q` is by power.
fn sparse_problem(m: &[Vec<Rational>], q: &[Vec<Rational>]) -> SparseLcp {
    let mut pairs = Vec::new();
    for column in 0..m.len() {
        let z = m.iter().map(|row| -&row[column]).enumerate();
        pairs.push([z.collect(), vec![(column, Rational::ONE)]]);
    }
    let powers = q.iter().map(|power| power.iter().cloned().enumerate());
    SparseLcp {
        pairs,
        free: Vec::new(),
        rhs: powers.map(Vec::from_iter).collect(),
    }
}

#[test]
fn the_sparse_path_finds_the_solution_that_was_planted() {
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let size = dice.between(1, 9);

        // A positive definite matrix leaves just one solution.
        let root = dice.matrix(size, size, seed);
        let mut m = Vec::from_iter(root.iter().map(|row| times(&root, row)));
        for (place, row) in m.iter_mut().enumerate() {
            row[place] += Rational::from(10).pow(-20 * (seed as i64 % 2));
        }

        // In each pair one variable starts at some power of ε, or both are zero.
        let mut wanted = vec![[None, None]; size];
        let mut values = vec![[vec![Rational::ZERO; size], vec![Rational::ZERO; size]]; 3];
        for (pair, terms) in wanted.iter_mut().enumerate() {
            let member = dice.between(0, 1);
            for (order, power) in values.iter_mut().enumerate().skip(dice.between(0, 3)) {
                let mut coefficient = dice.number(seed);
                if terms[member].is_none() {
                    coefficient = coefficient.abs() + Rational::ONE;
                    let coefficient = coefficient.clone();
                    terms[member] = Some(LowestTerm { order, coefficient });
                }
                power[member][pair] = coefficient;
            }
        }
        let mut q = Vec::new();
        for [z, w] in &values {
            let moved = times(&m, z);
            q.push(Vec::from_iter(
                w.iter().zip(moved).map(|(w, moved)| w - moved),
            ));
        }

        let pairs = Vec::from_iter((0..size).map(|pair| (pair, Rational::ONE)));
        let start = |_| {
            let stages = pairs.chunks(dice.between(1, size)).map(Vec::from).collect();
            let shift = (0..size).map(|row| (row, dice.between(1, 1 << 30).into()));
            Ok(Start {
                basic: vec![1; size],
                stages,
                shift: shift.collect(),
            })
        };
        let found = sparse_problem(&m, &q).solve(start, &Control::default());
        assert_eq!(found, Ok(wanted), "seed {seed}");
    }
}

#[test]
fn the_sparse_path_gives_up_where_there_is_no_solution() {
    let problem = sparse_problem(&[vec![-Rational::ONE]], &[vec![-Rational::ONE]]);
    let start = Start {
        basic: vec![1],
        stages: vec![vec![(0, Rational::ONE)]],
        shift: vec![(0, Rational::ONE)],
    };
    let found = problem.solve(|_| Ok(start.clone()), &Control::default());
    assert!(found.is_err());
}

#[test]
fn lemke_ends_on_a_ray_where_there_is_no_solution() {
    let found = lemke(
        &[vec![Integer::NEG_ONE]],
        &[Integer::NEG_ONE],
        &[Integer::ONE],
        &Control::default(),
    );
    assert!(found.unwrap().is_none());
}
