//! The solvers for large games with beliefs, against known answers and against brute force on small ones.

use rand::RngExt;
use selten_game::tree::Tree;
use selten_math::{Control, Rational};
use selten_solve::beliefs::signalling::Criterion;
use selten_solve::beliefs::{Concept, Request, one, solve, support};
use selten_solve::set::Reason;
use selten_verify::beliefs::Equilibrium;

use crate::beliefs::criteria::meets;
use crate::beliefs::games::{Random, Shape, Signals, build, grid, pay, q, random_shape, seeded};

fn sequential(tree: &Tree) -> Equilibrium {
    let found = one(tree, &Control::default()).unwrap().into_inner();
    assert!(found.assessment.irrational.is_none());
    found
}

/// The incumbent is player 0, and each town has an entrant of its own.
struct ChainStore {
    towns: usize,
    is_tough: bool,
}

impl ChainStore {
    fn tree(towns: usize, tough: Rational) -> Tree {
        let odds = vec![Rational::ONE - &tough, tough];
        let paid = vec![0; towns + 1];
        let types = [false, true].map(|is_tough| ChainStore { towns, is_tough }.town(1, 1, &paid));
        build(towns + 1, &Shape::Chance(odds, types.into()))
    }

    /// The entrant stays out or enters, and then the incumbent fights or shares.
    fn town(&self, town: usize, history: usize, paid: &[i64]) -> Shape {
        if town > self.towns {
            return pay(paid);
        }
        let after = |event: usize, incumbent: i64, entrant: i64| {
            let mut paid = paid.to_vec();
            paid[0] += incumbent;
            paid[town] = entrant;
            self.town(town + 1, 3 * history + event, &paid)
        };
        let mut replies = vec![after(1, -1, -1)];
        if !self.is_tough {
            replies.push(after(2, 0, 1));
        }
        let reply = Shape::Move(0, 2 * history + usize::from(self.is_tough), replies);
        Shape::Move(town, history, vec![after(0, 2, 0), reply])
    }
}

#[test]
fn the_chain_store_has_the_equilibrium_of_kreps_and_wilson() {
    let tree = &ChainStore::tree(8, q(1, 100));
    let profile = &sequential(tree).assessment.profile;
    let odds_after = |actions: &[usize]| {
        let child = |node, &action: &usize| tree.children(node).nth(action).unwrap();
        tree.odds(profile, actions.iter().fold(0, child))
    };

    // An entrant with `n` towns to go stays out if the incumbent is tough with more than 2^-n.
    assert_eq!(odds_after(&[0]), [q(1, 1), q(0, 1)]);
    assert_eq!(odds_after(&[0, 0]), [q(1, 1), q(0, 1)]);
    assert_eq!(odds_after(&[0, 0, 0]), [q(0, 1), q(1, 1)]);

    // A fight raises that to 1/32, and the next entrant then stays out just often enough to pay for it.
    assert_eq!(odds_after(&[0, 0, 0, 1]), [q(31, 99), q(68, 99)]);
    assert_eq!(odds_after(&[0, 0, 0, 1, 0]), [q(1, 2), q(1, 2)]);
}

/// A round of betting in Leduc poker, by ranks.
#[derive(Clone, Copy)]
struct Betting {
    hands: [usize; 2],
    board: Option<usize>,
    mover: usize,
    paid: i64,
    owed: i64,
    raises: usize,
    is_opening: bool,
    /// All that both players have seen.
    history: usize,
}

/// Draws one of three ranks from two cards of each, less those that are `gone`.
fn deal(gone: &[usize], after: impl Fn(usize) -> Shape) -> Shape {
    let left = |rank: usize| 2 - gone.iter().filter(|&&own| own == rank).count() as i64;
    let ranks = (0..3).filter(|&rank| left(rank) > 0);
    let odds = ranks
        .clone()
        .map(|rank| q(left(rank), 6 - gone.len() as i64));
    Shape::Chance(odds.collect(), ranks.map(after).collect())
}

impl Betting {
    fn opening(hands: [usize; 2], board: Option<usize>, paid: i64, history: usize) -> Shape {
        let first = Betting {
            hands,
            board,
            mover: 0,
            paid,
            owed: 0,
            raises: 0,
            is_opening: true,
            history,
        };
        first.shape()
    }

    fn shape(self) -> Shape {
        let next = |event: usize| Betting {
            mover: 1 - self.mover,
            paid: self.paid + self.owed,
            is_opening: false,
            history: 4 * self.history + event,
            ..self
        };
        let mut after = Vec::new();
        if self.owed > 0 {
            let lost = [-self.paid, self.paid][self.mover];
            after.push(pay(&[lost, -lost]));
        }
        after.push(if self.is_opening {
            next(0).shape()
        } else {
            next(0).end_of_round()
        });
        if self.raises < 2 {
            let mut raised = next(1);
            raised.owed = if self.board.is_some() { 4 } else { 2 };
            raised.raises += 1;
            after.push(raised.shape());
        }
        let known = 12 * self.history + 4 * self.hands[self.mover] + self.board.unwrap_or(3);
        Shape::Move(self.mover, known, after)
    }

    fn end_of_round(self) -> Shape {
        let Some(board) = self.board else {
            let history = 4 * self.history + 2;
            let second = |board| Betting::opening(self.hands, Some(board), self.paid, history);
            return deal(&self.hands, second);
        };
        let [first, second] = self.hands.map(|rank| (rank == board, rank));
        let won = self.paid * first.cmp(&second) as i64;
        pay(&[won, -won])
    }
}

#[test]
fn a_sequential_equilibrium_of_leduc_poker_pays_its_value() {
    let second = |first| deal(&[first], |own| Betting::opening([first, own], None, 1, 1));
    let tree = build(2, &deal(&[], second));
    assert_eq!(tree.infoset_count(), 288);
    let value = sequential(&tree).payoffs[0].to_f64();
    assert!((value + 0.085_606_424_078).abs() < 1e-11, "{value}");
}

/// Adds a few units to each payoff.
fn nudge(shape: &mut Shape, unit: &Rational, random: &mut Random) {
    match shape {
        Shape::Pay(payoffs) => {
            for payoff in payoffs {
                *payoff += unit * Rational::from(random.random_range(0..3_i64));
            }
        }
        Shape::Chance(_, after) | Shape::Move(_, _, after) => {
            for later in after {
                nudge(later, unit, random);
            }
        }
    }
}

#[test]
fn no_plan_gains_where_payoffs_tie_or_floats_cannot_tell_them_apart() {
    let control = &Control::default();
    let units = [q(0, 1), q(10, 1).pow(-30), q(10, 1).pow(-400)];
    for seed in 0..240 {
        let random = &mut seeded(seed);
        let mut shape = random_shape(random, 2, 5, 2 + seed as i64 % 4);
        nudge(&mut shape, &units[seed as usize % 3], random);
        let tree = &build(2, &shape);
        let found = sequential(tree);
        for player in 0..2 {
            for plan in tree.plans(player, true, control).unwrap() {
                let mut changed = found.assessment.profile.clone();
                tree.follow(player, &plan, &mut changed);
                let paid = tree.expected_payoffs(&changed, 0);
                assert!(paid[player] <= found.payoffs[player], "seed {seed}");
            }
        }
    }
}

#[test]
fn the_pure_equilibria_that_meet_a_criterion_are_those_of_brute_force() {
    let control = &Control::default();
    let mut removed = 0;
    for seed in 0..40 {
        let sizes = [[3, 3, 3], [5, 2, 3], [2, 4, 2]][seed as usize % 3];
        let tree = &Signals::random(&mut seeded(seed), sizes, 2 + seed as i64 % 5).tree();
        let mut all = grid(tree, 1);
        all.retain(|own| support(tree, own, Concept::Weak, control).unwrap().holds());
        for criterion in [None, Some(Criterion::Intuitive), Some(Criterion::D1)] {
            let mut wanted = all.clone();
            wanted.retain(|own| criterion.is_none_or(|criterion| meets(tree, own, criterion)));
            removed += all.len() - wanted.len();
            let request = Request {
                pure: true,
                criterion,
                ..Request::default()
            };
            let (listing, _) = solve(tree, request, control).unwrap();
            assert!(listing.is_complete());
            let found = listing.corners.iter().map(|own| &own.assessment.profile);
            assert!(found.eq(&wanted), "seed {seed}, {criterion:?}");
        }
    }
    assert!(removed > 10, "{removed} removed");
}

#[test]
fn a_list_of_pure_outcomes_that_is_cut_short_says_so() {
    // Nothing is at stake, so any two signals with any two replies make an outcome, and there are over 200,000.
    let prior = vec![q(1, 2), q(1, 2)];
    let tree = &Signals::new(prior, 12, 40, |_, _, _| [q(0, 1), q(0, 1)]).tree();
    let request = Request {
        pure: true,
        ..Request::default()
    };
    let (listing, _) = solve(tree, request, &Control::default()).unwrap();
    assert_eq!(listing.completeness, Reason::WorkLimit.into());
    assert!(!listing.corners.is_empty());
}
