//! Formulas in a parameter, against the ordinary solvers at single values.

use std::sync::Arc;

use rand::RngExt;
use selten_game::Table;
use selten_game::tree::{Node, ParametricTree, Tree};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Rational, Real};
use selten_solve::beliefs::signalling::Signalling;
use selten_solve::beliefs::{Request, solve};
use selten_solve::bimatrix::all_equilibria;
use selten_solve::parametric::{BilinearGame, Wanted, breakpoints, equilibria};
use selten_verify::parametric::{CheckedRegime, Equilibrium};

use crate::beliefs::games::{Random, Signals, q, seeded};

type Regimes = Vec<CheckedRegime<Vec<Quotient>>>;

/// Each matrix is by row, by column.
pub fn bimatrix(row: &[Vec<Quotient>], col: &[Vec<Quotient>]) -> ParametricTree {
    let blank = vec![vec![Rational::ZERO; row[0].len()]; row.len()];
    let table = Table::bimatrix(blank.clone(), blank).unwrap();
    let tree = Tree::from_table(&table, &Control::default()).unwrap();
    let cells = row.concat().into_iter().zip(col.concat());
    ParametricTree::with_payoffs(Arc::new(tree), cells.map(|(a, b)| vec![a, b]).collect())
}

/// `payoffs` has two for each leaf.
pub fn signalling(tree: Tree, priors: &[Quotient], payoffs: &[Quotient]) -> ParametricTree {
    let payoffs = payoffs.chunks(2).map(<[_]>::to_vec).collect();
    let mut game = ParametricTree::with_payoffs(Arc::new(tree), payoffs);
    assert!(matches!(game.tree.node(0), Node::Chance(_)));
    game.numbers[0] = priors.to_vec();
    game
}

fn vary(game: &BilinearGame, from: Rational, to: Rational) -> Regimes {
    equilibria(game, from, to, Wanted::default(), &Control::default()).unwrap()
}

pub fn polynomial(coefficients: &[i64]) -> Quotient {
    Polynomial::from_integers(coefficients).into()
}

fn random_entry(random: &mut Random) -> Quotient {
    let constant = random.random_range(0..4);
    let slope = random.random_range(-2..3);
    match random.random_range(0..8) {
        0 => &polynomial(&[constant, slope]) / &polynomial(&[3, 1]),
        1..4 => polynomial(&[constant, slope]),
        _ => polynomial(&[constant]),
    }
}

/// The rational breakpoints, the ends, and some values between.
fn samples(regimes: &Regimes, from: i64, to: i64) -> Vec<Rational> {
    let exact = breakpoints(regimes)
        .into_iter()
        .filter_map(|value| value.as_rational().cloned());
    exact
        .chain((0..=6).map(|step| q(from * 6 + (to - from) * step, 6)))
        .collect()
}

/// The sorted corners and the number of components.
fn predicted(regimes: &Regimes, x: &Rational) -> (Vec<Vec<Rational>>, usize) {
    let holding: Vec<_> = regimes
        .iter()
        .filter(|regime| regime.span.contains(&x.clone().into()))
        .collect();
    assert_eq!(holding.len(), 1, "one regime holds {x}");
    let at = |corner: &Equilibrium<Vec<Quotient>>| {
        corner
            .profile
            .iter()
            .map(|odds| odds.at(x).unwrap())
            .collect()
    };
    let mut corners: Vec<Vec<Rational>> = holding[0].answer.iter().map(at).collect();
    corners.sort();
    (
        corners,
        holding[0]
            .answer
            .iter()
            .map(|corner| corner.component + 1)
            .max()
            .unwrap(),
    )
}

#[test]
fn signalling_formulas_agree_with_the_solver() {
    for seed in 0..40 {
        let random = &mut seeded(seed);
        let signals = 2 + usize::from(seed % 5 == 0);
        let replies = 2 + usize::from(seed % 4 == 1);
        let entries: Vec<Quotient> = (0..4 * signals * replies)
            .map(|_| random_entry(random))
            .collect();
        let priors = if seed % 2 == 0 {
            [&[0, 1][..], &[1, -1]].map(polynomial)
        } else {
            [q(1, 3), q(2, 3)].map(Quotient::from)
        };
        let tree_at = |x: &Rational| {
            let mut next = entries.iter().map(|entry| entry.at(x).unwrap());
            let prior = priors.iter().map(|prior| prior.at(x).unwrap()).collect();
            Signals::new(prior, signals, replies, |_, _, _| {
                [(); 2].map(|()| next.next().unwrap())
            })
            .tree()
        };
        let game = signalling(tree_at(&q(1, 2)), &priors, &entries);
        let regimes = vary(
            &BilinearGame::signalling(&game, &Signalling::recognise(&game.tree).unwrap()),
            q(0, 1),
            q(1, 1),
        );
        for x in samples(&regimes, 0, 1) {
            let tree = &tree_at(&x);
            let listing = solve(tree, Request::default(), &Control::default())
                .unwrap()
                .0;

            let mut corners: Vec<Vec<Rational>> = listing
                .corners
                .iter()
                .map(|found| found.assessment.profile.to_vec())
                .collect();
            corners.sort();
            assert_eq!(
                predicted(&regimes, &x),
                (corners, listing.components.count()),
                "seed {seed} at {x}"
            );
        }
    }
}

#[test]
fn an_irrational_value_that_only_touches_a_tie_is_a_regime() {
    // The second row is worse by (x² − 2)², so it is played at √2 alone.
    let game = bimatrix(
        &[vec![polynomial(&[4, 0, -4, 0, 1])], vec![polynomial(&[])]],
        &vec![vec![polynomial(&[])]; 2],
    );
    let regimes = vary(&BilinearGame::table(&game), q(0, 1), q(2, 1));
    assert_eq!(
        Vec::from_iter(regimes.iter().map(|regime| regime.answer.len())),
        [1, 2, 1]
    );
    let [Real::Algebraic(root)] = &breakpoints(&regimes)[..] else {
        panic!("one irrational breakpoint")
    };
    assert_eq!(root.text(), "sqrt(2)");
}

#[test]
fn table_formulas_agree_with_the_solver() {
    for seed in 0..60 {
        let random = &mut seeded(seed);
        let rows = 1 + seed % 3;
        let columns = 2 + seed / 3 % 2;
        let [row, col] = [(); 2].map(|()| {
            Vec::from_iter(
                (0..rows).map(|_| Vec::from_iter((0..columns).map(|_| random_entry(random)))),
            )
        });
        let regimes = vary(
            &BilinearGame::table(&bimatrix(&row, &col)),
            q(-2, 1),
            q(3, 1),
        );
        for x in samples(&regimes, -2, 3) {
            let at = |matrix: &[Vec<Quotient>]| {
                matrix
                    .iter()
                    .map(|line| line.iter().map(|u| u.at(&x).unwrap()).collect())
                    .collect()
            };
            let found = all_equilibria(
                &Table::bimatrix(at(&row), at(&col)).unwrap(),
                &Control::default(),
            )
            .unwrap();
            let mut corners =
                Vec::from_iter(found.corners.iter().map(|corner| corner.profile.concat()));
            corners.sort();
            assert_eq!(
                predicted(&regimes, &x),
                (corners, found.components.count()),
                "seed {seed} at {x}"
            );
        }
    }
}
