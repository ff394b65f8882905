use selten::math::lp::{Optimum, Outcome, Program, Relation};
use selten::math::polytope::Polyhedron;
use selten::math::{Control, Rational};

use crate::{Dice, dot, times, transposed};

struct Problem {
    free: Vec<bool>,
    rows: Vec<Vec<Rational>>,
    relations: Vec<Relation>,
    rhs: Vec<Rational>,
    costs: Vec<Rational>,
}

impl Problem {
    fn random(dice: &mut Dice, rows: usize, columns: usize, kind: u64) -> Problem {
        let relations = [Relation::Equal, Relation::AtLeast, Relation::AtMost, Relation::AtMost, Relation::AtMost];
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
        self.program().maximize(self.costs.iter().cloned().enumerate(), &Control::default()).unwrap()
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
        for (j, price) in times(&transposed(&self.rows, self.free.len()), &optimum.dual).into_iter().enumerate() {
            let signed = price >= self.costs[j] && !optimum.primal[j].is_negative();
            assert!(if self.free[j] { price == self.costs[j] } else { signed });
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
        let (rows, columns) = (dice.between(0, 6), dice.between(0, 5));
        let problem = Problem::random(&mut dice, rows, columns, seed);
        let corners = problem.polyhedron().corners(&Control::default()).unwrap();
        let endless = corners.rays.iter().any(|ray| dot(&problem.costs, &ray.point).is_positive())
            || corners.lines.iter().any(|line| !dot(&problem.costs, line).is_zero());
        let verdict = match problem.solve() {
            Outcome::Optimal(optimum) => {
                problem.assert_optimal(&optimum);
                0
            }
            Outcome::Infeasible => 1,
            Outcome::Unbounded => 2,
        };
        assert_eq!(verdict, if corners.vertices.is_empty() { 1 } else { 2 * usize::from(endless) }, "seed {seed}");
        verdicts[verdict] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 200));
}

#[test]
fn minimising_turns_the_duals_round() {
    let mut program = Program::new();
    let x = program.variable();
    program.constrain([(x, 1.into()), (x, 1.into())], Relation::AtLeast, 3.into());
    let optimum = program.minimize([(x, 5.into())], &Control::default()).unwrap().certain().unwrap();
    assert_eq!((optimum.value, optimum.dual), (Rational::new(15, 2), vec![Rational::new(5, 2)]));
}
