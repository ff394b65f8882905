//! Global games (Carlsson and van Damme, 1993; Van Zandt and Vives, "Monotone equilibria in Bayesian games of strategic
//! complementarities", 2007).
//!
//! Let the signals be affiliated, and let the high action gain as the state, the signals and the others' actions rise.
//! Then every equilibrium lies between two that are in cutoffs. If there is just one of those, there is no other.

use super::model::Model;
use selten_game::continuous::{Law, variable};
use selten_game::continuous_types::{Choice, Walk};
use selten_math::piecewise::{Cell, NONNEGATIVE, POSITIVE, Piecewise};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Rational, Result};

const MAX_PLAYERS: usize = 4;

/// Whether that is proved. `leanings` give each decision's low action and its high one.
pub fn are_proved(model: &Model, leanings: &[Vec<usize>]) -> Result<bool> {
    let game = model.game;
    let moves = Vec::from_iter(model.moves());
    let movers = moves.iter().map(|&own| game.decisions[own].player);
    let is_plain = movers.eq(0..game.players.len())
        && moves.len() <= MAX_PLAYERS
        && moves.iter().all(|&own| leanings[own].len() == 2)
        && game.is_at_once();
    if !is_plain || !are_signals_affiliated(model) {
        return Ok(false);
    }

    // By profile, in which bit k is set if player k takes the high action; by player.
    let mut walk = Walk::new(game, model.control);
    walk.regions.generic = std::mem::take(&mut walk.regions.integrated);
    let mut payoffs = vec![vec![Piecewise::default(); moves.len()]; 1 << moves.len()];
    let plays = walk.plays(&|decision| Choice::Free(variable(decision)))?;
    for play in &plays {
        let mut profile = 0;
        for (player, &decision) in moves.iter().enumerate() {
            let high = Formula::from(Rational::from(leanings[decision][1]));
            profile |= usize::from(play.value(variable(decision)) == Some(high)) << player;
        }
        for (player, payoff) in payoffs[profile].iter_mut().enumerate() {
            payoff.push(play.region.clone(), play.payoff(player) * &play.odds);
        }
    }
    let mut supports = vec![Default::default()];
    for draw in plays.first().map_or(&[][..], |play| &play.draws) {
        for region in std::mem::take(&mut supports) {
            supports.extend(draw.law.supporting(&draw.value, &region, &walk.regions)?);
        }
    }

    // What the high action gains must not fall as the draws rise, alone or with one more high action.
    for player in 0..moves.len() {
        let gain = |profile: usize| {
            let mut gain = payoffs[profile][player]
                .clone()
                .times(&(-Rational::ONE).into());
            gain.add(payoffs[profile | 1 << player][player].clone());
            walk.regions.cells(&supports[0], &[&gain])
        };
        for profile in (0..payoffs.len()).filter(|own| own >> player & 1 == 0) {
            let lower = gain(profile)?;
            for other in (0..moves.len()).filter(|own| profile >> own & 1 == 0) {
                let upper = gain((profile | 1 << other) & !(1 << player))?;
                if may_fall(&walk, &lower, &upper)? {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

/// Whether one function is somewhere above what another is at higher draws.
fn may_fall(walk: &Walk, lower: &[Cell], upper: &[Cell]) -> Result<bool> {
    let shift = walk.game.spare_variable();
    let higher = |own: usize| own + shift;
    for low in lower {
        for high in upper {
            let mut region = low
                .region
                .and(&high.region.map(0, &|side| side.renamed(&higher)));
            for draw in walk.game.draws().map(variable) {
                let rise = Multivariate::variable(higher(draw)) - Multivariate::variable(draw);
                region = region.with(&rise, &NONNEGATIVE);
            }
            let fall = &low.values[0] - high.values[0].renamed(&higher);
            let Some(fall) = fall.as_multivariate() else {
                return Ok(true);
            };
            if !walk.regions.is_empty(&region.with(fall, &POSITIVE))? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// So they are if each player sees one state plus a noise of their own, which is uniform or normal.
fn are_signals_affiliated(model: &Model) -> bool {
    let game = model.game;
    let draws = Vec::from_iter(game.draws());
    let Some((&state, signals)) = draws.split_first() else {
        return false;
    };
    let is_shifted = |place: &Formula| {
        (place - Formula::variable(variable(state)))
            .as_constant()
            .is_some()
    };
    let has_noise = |&signal: &usize| match game.decisions[signal].law() {
        Some(Law::Uniform { low, high }) => is_shifted(low) && is_shifted(high),
        Some(Law::Normal { mean, variance }) => {
            is_shifted(mean) && variance.as_constant().is_some()
        }
        _ => false,
    };
    let seen = model
        .moves()
        .map(|own| model.type_at(own).map(|own| &own.draws[..]));
    signals.iter().all(has_noise) && seen.eq(signals.chunks(1).map(Some))
}
