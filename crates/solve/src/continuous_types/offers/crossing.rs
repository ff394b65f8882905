//! Single crossing, from the rules alone: whatever anybody does later, one action gains on the other as the type rises.

use selten_game::continuous::{Continuous, Node, variable};
use selten_game::continuous_types::{Choice, Play, Walk};
use selten_math::piecewise::{NEGATIVE, NONPOSITIVE, Regions, Signs};
use selten_math::polynomial::Formula;
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Control, Result};

pub struct Order {
    /// The actions that the higher types may take: one, unless nothing is proved.
    pub highs: Vec<usize>,
    /// It is proved that in every equilibrium the types split at a cutoff.
    pub is_strict: bool,
}

/// Of a choice between two actions. By the envelope theorem, the slope of a type's payoff is a mean of those of the
/// leaves, if nobody else's play depends on the type.
pub fn order(game: &Continuous, decision: usize, draw: usize, control: &Control) -> Result<Order> {
    let unproved = Order {
        highs: vec![0, 1],
        is_strict: false,
    };
    let own_type = variable(draw);
    let player = game.decisions[decision].player;
    let is_shared = game.decisions.iter().any(|own| {
        let mut parameters = own
            .law()
            .map_or(Vec::new(), |law| law.parameters())
            .into_iter();
        (own.player != player && own.ever_seen().any(|seen| seen == draw))
            || parameters.any(|formula| formula.depends_on(own_type))
    });
    let is_tested = game.nodes.iter().any(|node| match node {
        Node::Test(test, _) => test.degree_in(own_type) > 0,
        Node::Chance(children) => children.iter().any(|own| own.0.depends_on(own_type)),
        _ => false,
    });
    if is_shared || is_tested {
        return Ok(unproved);
    }

    // The moves after it differ between its actions, so those after the second get other variables.
    let mut walk = Walk::new(game, control);
    walk.through = Some(decision);
    let plays = walk.plays(&|own| Choice::Free(variable(own)))?;
    let before = game.paths_to(decision).concat();
    let mut slopes = [Vec::new(), Vec::new()];
    for play in &plays {
        let action = usize::from(
            play.value(variable(decision))
                .is_some_and(|own| !own.is_zero()),
        );
        let name = |k: usize| match action == 1 && !before.iter().any(|step| variable(step.0) == k)
        {
            true => k + game.spare_variable(),
            false => k,
        };
        let slope = play.payoff(player).derivative(own_type).renamed(&name);
        let region = play.region.map(0, &|side| side.renamed(&name));
        slopes[action].push((region, slope));
    }

    for (is_strict, failing) in [(true, NONPOSITIVE), (false, NEGATIVE)] {
        for high in 0..2 {
            if never(&slopes[high], &slopes[1 - high], &failing, &walk.regions)? {
                return Ok(Order {
                    highs: vec![high],
                    is_strict,
                });
            }
        }
    }
    Ok(unproved)
}

/// Whether no difference between one of the first formulas and one of the second ever has these signs.
fn never(
    first: &[(System, Formula)],
    second: &[(System, Formula)],
    signs: &Signs,
    regions: &Regions,
) -> Result<bool> {
    for (region, formula) in first {
        for (other_region, other) in second {
            let parts = regions.parts(&region.and(other_region), &(formula - other), signs);
            if unless_too_hard(parts)?.is_none_or(|parts| !parts.is_empty()) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The most plans of the later moves that are tried for one that secures a payoff.
const MAX_PLANS: usize = 64;

/// Whether a type that takes an action can then make sure of at least a payoff on a region, whatever the others do.
pub fn secures(
    game: &Continuous,
    (decision, action): (usize, usize),
    (draw, own_type): (usize, &Formula),
    (region, payoff): (&System, &Formula),
    control: &Control,
) -> Result<bool> {
    let player = game.decisions[decision].player;
    let mut walk = Walk::new(game, control);
    walk.through = Some(decision);
    walk.start = region.clone();
    let mut plays = walk.plays(&|own| match own {
        _ if own == draw => Choice::Fixed(own_type.clone()),
        _ if own == decision => Choice::Fixed(selten_math::Rational::from(action).into()),
        _ => Choice::Free(variable(own)),
    })?;
    plays.retain(|play| play.payoffs.is_some());

    // A plan is safe if it leads to none of the plays that may pay less.
    let mut unsafe_plays: Vec<&Play> = Vec::new();
    for play in &plays {
        let short = walk
            .regions
            .parts(&play.region, &(play.payoff(player) - payoff), &NEGATIVE);
        unsafe_plays.extend(
            unless_too_hard(short)?
                .is_none_or(|own| !own.is_empty())
                .then_some(play),
        );
    }
    let mut plans = vec![Vec::new()];
    for later in game
        .decisions_of(player)
        .filter(|&own| game.information(own).own.contains(&decision))
    {
        let values = game.decisions[later].values(later);
        if plans.len() * values.len() <= MAX_PLANS && game.decisions[later].actions().is_some() {
            let extend = |plan: &Vec<(usize, Formula)>, value: &Formula| {
                [&plan[..], &[(later, value.clone())]].concat()
            };
            plans = itertools::iproduct!(&plans, &values)
                .map(|(plan, value)| extend(plan, value))
                .collect();
        }
    }
    let avoids = |plan: &[(usize, Formula)], play: &Play| {
        plan.iter()
            .any(|(own, value)| play.made(*own).is_some_and(|made| made.value != *value))
    };
    Ok(plans
        .iter()
        .any(|plan| unsafe_plays.iter().all(|play| avoids(plan, play))))
}
