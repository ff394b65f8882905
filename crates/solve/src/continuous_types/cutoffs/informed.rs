//! A last move by somebody who has seen all that matters, as after a type is disclosed. Its best action depends on no
//! strategy, so it is found first.

use super::model::{nodes_of, subtree};
use selten_game::continuous::{Continuous, Node, variable};
use selten_game::continuous_types::{Case, Choice, Strategy, Walk};
use selten_math::piecewise::{Optimum, Piece, Regions};
use selten_math::{Control, Result};

/// Nothing unless the decision is of this kind, and always has a best action. A continuous one must be the only one.
pub fn reply(game: &Continuous, decision: usize, control: &Control) -> Result<Option<Strategy>> {
    let own = &game.decisions[decision];
    let [node] = Vec::from_iter(nodes_of(game, decision))[..] else {
        return Ok(None);
    };
    let later = subtree(game, node).split_off(1);
    if later
        .iter()
        .any(|own| matches!(own, Node::Move(..) | Node::Chance(_)))
    {
        return Ok(None);
    }

    // Each earlier move is left free, and the payoff must not depend on one that is hidden.
    let mut walk = Walk::new(game, control);
    walk.regions = Regions::new(control);
    walk.regions.generic = game.draws().map(variable).collect();
    walk.through = Some(decision);
    let chosen = variable(decision);
    let known = Vec::from_iter(own.numbers_seen().map(variable).chain([chosen]));
    let mut pieces = Vec::new();
    let mut by_action = Vec::new();
    for mut play in walk.plays(&|earlier| Choice::Free(variable(earlier)))? {
        let region = play.region.take_linked(&known);
        let value = play.payoff(own.player);
        let mut variables = value.variables().into_iter().chain(region.occurring());
        if variables.any(|own| !known.contains(&own)) {
            return Ok(None);
        }
        match play.value(chosen).filter(|_| play.payoffs.is_some()) {
            Some(choice) if own.actions().is_some() => {
                by_action.push((choice, vec![Piece { region, value }]))
            }
            Some(_) => pieces.push(Piece { region, value }),
            None => {}
        }
    }

    let optima = match own.actions() {
        Some(_) => walk.regions.envelope(Optimum::among(&by_action))?,
        None => walk.regions.maximum(&pieces, chosen)?,
    };
    let cases = optima.into_iter();
    let is_only = |own: &Optimum| own.is_attained && (!own.is_tied || pieces.is_empty());
    let cases = cases.map(|own| is_only(&own).then(|| Case::sure(own.region, own.choice)));
    Ok(cases.collect::<Option<_>>().map(Strategy::new))
}
