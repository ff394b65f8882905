use selten_math::lp::{Optimum, Outcome, Program, Relation};
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Rational};

use crate::linear::{Dice, dot, times, transposed};

struct Problem {
    free: Vec<bool>,
    rows: Vec<Vec<Rational>>,
    relations: Vec<Relation>,
    rhs: Vec<Rational>,
    costs: Vec<Rational>,
}

impl Problem {
    fn random(dice: &mut Dice, rows: usize, columns: usize, kind: u64) -> Problem {
        let relations = [
            Relation::Equal,
            Relation::AtLeast,
            Relation::AtMost,
            Relation::AtMost,
            Relation::AtMost,
        ];
        Problem {
            free: (0..columns).map(|_| dice.between(0, 4) == 0).collect(),
            rows: dice.matrix(rows, columns, kind),
            relations: (0..rows).map(|_| relations[dice.between(0, 4)]).collect(),
            rhs: dice.vector(rows, kind),
            costs: dice.vector(columns, kind),
        }
    }

    fn program(&self) -> Program {
        let mut program = Program::new();
        for &free in &self.free {
            if free {
                program.free_variable()
            } else {
                program.variable()
            };
        }
        for ((row, &relation), rhs) in self.rows.iter().zip(&self.relations).zip(&self.rhs) {
            program.constrain(row.iter().cloned().enumerate(), relation, rhs.clone());
        }
        program
    }

    fn solve(&self) -> Outcome {
        self.program()
            .maximize(self.costs.iter().cloned().enumerate(), &Control::default())
            .unwrap()
    }

    /// Both solutions are feasible and they have one value, which by weak duality is the optimum.
    fn assert_optimal(&self, optimum: &Optimum) {
        for (i, used) in times(&self.rows, &optimum.primal).into_iter().enumerate() {
            match self.relations[i] {
                Relation::AtMost => assert!(used <= self.rhs[i] && !optimum.dual[i].is_negative()),
                Relation::AtLeast => assert!(used >= self.rhs[i] && !optimum.dual[i].is_positive()),
                Relation::Equal => assert_eq!(used, self.rhs[i]),
            }
        }
        for (j, price) in times(&transposed(&self.rows, self.free.len()), &optimum.dual)
            .into_iter()
            .enumerate()
        {
            let signed = price >= self.costs[j] && !optimum.primal[j].is_negative();
            assert!(if self.free[j] {
                price == self.costs[j]
            } else {
                signed
            });
        }
        assert_eq!(dot(&self.costs, &optimum.primal), optimum.value);
        assert_eq!(dot(&self.rhs, &optimum.dual), optimum.value);
    }

    fn polyhedron(&self) -> Polyhedron {
        let mut polyhedron = Polyhedron::new(self.free.len());
        for ((row, relation), rhs) in self.rows.iter().zip(&self.relations).zip(&self.rhs) {
            if *relation != Relation::AtLeast {
                polyhedron.at_most(row, rhs);
            }
            if *relation != Relation::AtMost {
                polyhedron.at_least(row, rhs);
            }
        }
        for variable in (0..self.free.len()).filter(|&variable| !self.free[variable]) {
            polyhedron.non_negative(variable);
        }
        polyhedron
    }
}

#[test]
fn every_verdict_agrees_with_the_corners() {
    let mut verdicts = [0; 3];
    for seed in 0..1500 {
        let mut dice = Dice::new(seed);
        let rows = dice.between(0, 6);
        let columns = dice.between(0, 5);
        let problem = Problem::random(&mut dice, rows, columns, seed);
        let corners = problem.polyhedron().corners(&Control::default()).unwrap();
        let endless = corners
            .rays
            .iter()
            .any(|ray| dot(&problem.costs, &ray.point).is_positive())
            || corners
                .lines
                .iter()
                .any(|line| !dot(&problem.costs, line).is_zero());
        let verdict = match problem.solve() {
            Outcome::Optimal(optimum) => {
                problem.assert_optimal(&optimum);
                0
            }
            Outcome::Infeasible => 1,
            Outcome::Unbounded => 2,
        };
        assert_eq!(
            verdict,
            if corners.vertices.is_empty() {
                1
            } else {
                2 * usize::from(endless)
            },
            "seed {seed}"
        );
        verdicts[verdict] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 200));
}

#[test]
fn minimising_turns_the_duals_round() {
    let mut program = Program::new();
    let x = program.variable();
    program.constrain([(x, 1.into()), (x, 1.into())], Relation::AtLeast, 3.into());
    let optimum = program
        .minimize([(x, 5.into())], &Control::default())
        .unwrap()
        .certain()
        .unwrap();
    assert_eq!(
        (optimum.value, optimum.dual),
        (Rational::new(15, 2), vec![Rational::new(5, 2)])
    );
}

/// Makes a known point feasible, with some rows tight at it, and a known price for each row feasible for the dual.
fn solvable(dice: &mut Dice, rows: usize, columns: usize, kind: u64, one_in: usize) -> Problem {
    let mut problem = Problem::random(dice, rows, columns, kind);
    for entry in problem.rows.iter_mut().flatten() {
        if dice.between(1, one_in) > 1 {
            *entry = Rational::ZERO;
        }
    }
    let mut small = |relation: Relation| {
        Rational::from(dice.between(0, 2)) * Rational::from(1 - relation as i32)
    };
    let point: Vec<_> = (0..columns).map(|_| small(Relation::AtMost)).collect();
    let prices: Vec<_> = problem
        .relations
        .iter()
        .map(|&relation| small(relation))
        .collect();
    problem.rhs = times(&problem.rows, &point);
    for (rhs, &relation) in problem.rhs.iter_mut().zip(&problem.relations) {
        *rhs += small(relation);
    }
    problem.costs = times(&transposed(&problem.rows, columns), &prices);
    let signed = problem
        .costs
        .iter_mut()
        .zip(&problem.free)
        .filter(|(_, free)| !**free);
    for (cost, _) in signed {
        *cost -= small(Relation::AtMost);
    }
    problem
}

#[test]
fn larger_programs_come_with_a_proof() {
    for seed in 0..62 {
        let mut dice = Dice::new(seed);
        let (low, high, one_in) = if seed < 60 {
            (11, 24, 1 + seed as usize % 3)
        } else {
            (145, 150, 70)
        };
        let rows = dice.between(low, high);
        let columns = dice.between(low, high);
        let mut problem = solvable(&mut dice, rows, columns, seed, one_in);
        problem.assert_optimal(&problem.solve().certain().unwrap());

        let mut endless = solvable(&mut dice, rows.min(30), columns.min(30), seed, one_in);
        for row in &mut endless.rows {
            row.push(Rational::ZERO);
        }
        endless.free.push(seed % 2 == 0);
        endless.costs.push(Rational::from(10).pow(-40));
        assert_eq!(endless.solve(), Outcome::Unbounded);

        problem.relations[0] = Relation::AtMost;
        problem.rows.push(problem.rows[0].clone());
        problem.relations.push(Relation::AtLeast);
        problem
            .rhs
            .push(&problem.rhs[0] + Rational::from(10).pow(-20 * (seed as i64 % 2)));
        assert_eq!(problem.solve(), Outcome::Infeasible);
    }
}

#[test]
fn a_program_with_many_short_rows_comes_with_a_proof() {
    let mut dice = Dice::new(0);
    let columns = 300;
    let mut rows = vec![vec![Rational::ZERO; columns]; 330];
    for row in &mut rows {
        for _ in 0..6 {
            row[dice.between(0, columns - 1)] = dice.between(1, 99).into();
        }
    }
    let mut problem = Problem {
        free: vec![false; columns],
        relations: vec![Relation::AtMost; rows.len()],
        rhs: vec![Rational::ONE; rows.len()],
        costs: (0..columns).map(|_| dice.between(1, 99).into()).collect(),
        rows,
    };
    problem.rows[100] = vec![Rational::ONE; columns];
    problem.relations[100] = Relation::Equal;
    problem.assert_optimal(&problem.solve().certain().unwrap());
}

/// Copies of one block, each tied to the next by a row. Each earns at most its `unit`, and can earn that.
fn ring(copies: usize, alike: bool) -> (Program, Vec<(usize, Rational)>) {
    let mut program = Program::new();
    let mut costs = Vec::new();
    program.variables(2 * copies);
    for copy in 0..copies {
        let x = 2 * copy;
        let y = 2 * copy + 1;
        let next = 2 * ((copy + 1) % copies);
        program.constrain([(x, 3.into()), (y, 1.into())], Relation::AtMost, 1.into());
        program.constrain(
            [(y, 2.into()), (next, 1.into())],
            Relation::AtMost,
            1.into(),
        );
        let unit = Rational::from(if alike { 1 } else { copy + 1 });
        costs.extend([(x, Rational::from(3) * &unit), (y, unit)]);
    }
    (program, costs)
}

#[test]
fn large_sparse_programs_are_solved_with_or_without_symmetry() {
    for (copies, alike, value) in [(5000, true, 5000), (1100, false, 1100 * 1101 / 2)] {
        let (program, costs) = ring(copies, alike);
        assert_eq!(
            program
                .maximize(costs, &Control::default())
                .unwrap()
                .certain()
                .unwrap()
                .value,
            value.into()
        );
    }
}
