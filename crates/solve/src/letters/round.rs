//! Continuous actions in letters: each is where its first-order condition holds, at a kink of the payoffs, or at an end.

use selten_game::letters::Round;
use selten_math::local::{Conditions, branch_through, sign_at};
use selten_math::polynomial::Formula;
use selten_math::{Control, Real};
use selten_verify::letters::{Verdict, check_round};

/// The formulas through an equilibrium, whose actions are by mover.
pub fn actions(
    game: &Round,
    known: &[Real],
    conditions: &Conditions,
    control: &Control,
) -> Verdict<Vec<Formula>> {
    let variables = game.movers.iter().map(|own| own.range.variable);
    let unknowns = Vec::from_iter(variables.zip(known.iter().cloned()));
    let symbols = Vec::from_iter(unknowns.iter().map(|own| Formula::variable(own.0)));
    let sign_of = |formula: &Formula| {
        let formula = game.substitute(formula, &symbols, None).ok()?;
        sign_at(&formula, conditions.point(), &unknowns)
    };
    let is_zero = |formula: &Formula| sign_of(formula).is_some_and(|sign| sign.is_eq());
    let Some(piece) = game.pieces.iter().find(|piece| {
        let mut signs = piece.signs.iter();
        signs.all(|(test, sign)| sign_of(&test.clone().into()) == Some(*sign))
    }) else {
        return Ok(None);
    };

    // Where an action is both at an end and stationary, either equation may be the one that goes on.
    let mut binding = Vec::new();
    let mut slopes_at_ends = Vec::new();
    let mut slack_ends = Vec::new();
    for mover in &game.movers {
        let range = &mover.range;
        let slope = piece.payoffs[mover.player].derivative(range.variable);
        let ends = range.high.iter().chain([&range.low]);
        let mut distances = ends.map(|end| Formula::variable(range.variable) - end);
        match (distances.find(is_zero), is_zero(&slope)) {
            (Some(end), true) => {
                slopes_at_ends.push(slope);
                slack_ends.push(end);
            }
            (Some(end), false) => binding.push(end),
            (None, true) => binding.push(slope),
            (None, false) => {}
        }
    }
    let kinks = piece.signs.iter().filter(|(_, sign)| sign.is_eq());
    let kinks = Vec::from_iter(kinks.map(|(test, _)| Formula::from(test.clone())));

    let equations = [binding, slopes_at_ends, kinks, slack_ends];
    for order in [[0, 1, 2, 3], [0, 2, 3, 1]] {
        let mut ranks = Vec::new();
        for rank in order {
            let own = equations[rank].iter();
            ranks.push(Vec::from_iter(
                own.flat_map(|own| game.substitute(own, &symbols, None)),
            ));
        }
        if let Some(actions) = branch_through(&ranks, &unknowns, conditions.point(), control)?
            && let Some(checked) = check_round(game, actions, conditions.clone(), control)?
        {
            return Ok(Some(checked));
        }
    }
    Ok(None)
}
