//! A game without tests or finite moves, as a few states: the ways in which its finite draws may fall.

use std::cmp::Ordering::{Greater, Less};

use itertools::Itertools;

use selten_game::continuous::{Continuous, Decision, Law, Node, branch, variable};
use selten_game::continuous_types::{Choice, Walk};
use selten_math::piecewise::no_polynomial;
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational, Result};

/// The most tests of which both sides are tried.
const MAX_TESTS: usize = 4;

pub struct State {
    /// The draws and the moves that are made.
    pub decisions: Vec<usize>,
    /// By player, and times the state's probability.
    pub payoffs: Vec<Formula>,
}

/// Whether no distribution depends on a player's move.
pub fn has_exogenous_draws(game: &Continuous) -> bool {
    let laws = game.decisions.iter().filter_map(Decision::law);
    let mut variables = laws.flat_map(Law::parameters).flat_map(Formula::variables);
    variables.all(|own| game.decisions[own - 1].law().is_some())
}

/// It is a limit if the game has a finite move, or a distribution that depends on a move.
pub fn states(game: &Continuous, control: &Control) -> Result<Vec<State>> {
    let is_plain = |own: &Decision| own.law().is_some() || own.constant_interval().is_some();
    if !(game.decisions.iter().all(is_plain) && has_exogenous_draws(game)) {
        return Err(no_polynomial());
    }
    let mut states: Vec<State> = Vec::new();
    for play in
        Walk::new(game, control).plays(&|own| Choice::Fixed(Formula::variable(variable(own))))?
    {
        let decisions = Vec::from_iter(play.moves.iter().map(|made| made.decision));
        let payoffs = play.payoffs.ok_or_else(no_polynomial)?;
        let payoffs = payoffs.into_iter().map(|own| own * &play.odds);
        match states.iter_mut().find(|own| own.decisions == decisions) {
            Some(state) => state
                .payoffs
                .iter_mut()
                .zip(payoffs)
                .for_each(|(sum, own)| *sum += &own),
            None => states.push(State {
                decisions,
                payoffs: payoffs.collect(),
            }),
        }
    }
    Ok(states)
}

/// The games in which each test always falls one way, as if play never came to the other side of it.
pub fn smooth_versions(game: &Continuous) -> Vec<Continuous> {
    let mut tests = Vec::new();
    let mut sides = Vec::new();
    for node in &game.nodes {
        if let Node::Test(test, children) = node
            && !tests.contains(&test)
        {
            let is_defined =
                |sign: &_| !matches!(game.nodes[branch(children, *sign)], Node::Undefined);
            tests.push(test);
            sides.push(Vec::from_iter(
                [Greater, Less].into_iter().filter(is_defined),
            ));
        }
    }
    if sides.iter().filter(|own| own.len() > 1).count() > MAX_TESTS {
        return Vec::new();
    }

    let mut versions = Vec::new();
    for signs in sides.into_iter().multi_cartesian_product() {
        let mut version = game.clone();
        for node in &mut version.nodes {
            if let Node::Test(test, children) = node
                && let Some(place) = tests.iter().position(|own| *own == test)
            {
                *node = Node::Chance(vec![(Rational::ONE.into(), branch(children, signs[place]))]);
            }
        }
        versions.push(version);
    }
    versions
}
