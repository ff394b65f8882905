//! Backward induction over the parts of a game: stages that can lead to each other are one part, and a part is solved
//! once all those that it leads to have their values. With a horizon, every part is a single stage.

use super::solution::Method;
use crate::bimatrix::one_equilibrium;
use crate::table::pure_equilibria;
use selten_game::states::{Numbers, Stages};
use selten_game::{Label, Table};
use selten_math::{Control, Rational, Result};
use selten_verify::states::assess;

/// Mixed play multiplies the length of the values at every stage. Past this many bits they are rounded.
const MAX_BITS: usize = 4096;

/// An equilibrium of the game in which a stage's cells pay `worth(cell, player)`, as a mix for each player in turn.
/// Nothing, if three or more players move and no pure one exists.
pub(super) fn stage_equilibrium(
    game: &Stages,
    stage: usize,
    worth: impl Fn(usize, usize) -> Rational,
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    let sizes = game.sizes(stage);
    let movers: Vec<_> = (0..sizes.len())
        .filter(|&player| sizes[player] > 1)
        .collect();
    let mut mixes = vec![vec![Rational::ONE]; sizes.len()];
    if movers.is_empty() {
        return Ok(Some(mixes.concat()));
    }

    // The table has only the players with a choice.
    let mut actions = Vec::new();
    let mut payoffs = Vec::new();
    for &player in &movers {
        actions.push(Label::numbered(sizes[player]));
        payoffs.push(game.cells(stage).map(|cell| worth(cell, player)).collect());
    }
    let table = Table::new(Label::numbered(movers.len()), actions, payoffs)?;
    let profile = match pure_equilibria(&table, control)?.first() {
        Some(&cell) => table.pure_profile(cell),
        None if movers.len() == 2 => one_equilibrium(&table, control)?.into_inner().profile,
        None => return Ok(None),
    };
    for (player, mix) in movers.into_iter().zip(profile) {
        mixes[player] = mix;
    }
    Ok(Some(mixes.concat()))
}

/// A part's profile and how it was found, or nothing to give up.
pub(super) type Found = Option<(Numbers, Method)>;

/// `solve` is given each part that is more than one stage's table, as a game of its own, with its stages.
/// If `must_be_exact`, the answer is nothing as soon as it would be rounded.
pub(super) fn by_parts(
    game: &Stages,
    must_be_exact: bool,
    solve: &dyn Fn(&Stages, &[usize]) -> Result<Found>,
    control: &Control,
) -> Result<Found> {
    let solve = |part: &Stages, members: &[usize]| {
        // A stage that does not lead back to itself is a table.
        if part.count() == 1
            && part.is_forward()
            && let Some(mixes) = stage_equilibrium(
                part,
                0,
                |cell, player| part.payoffs(cell)[player].clone(),
                control,
            )?
        {
            return Ok(Some((Numbers::Exact(mixes), Method::BackwardInduction)));
        }
        solve(part, members)
    };
    in_order(game, game.components(), must_be_exact, &solve, control)
}

/// The same for any `parts`, each of which comes after all that it leads to. `solve` is given every one.
pub(super) fn in_order(
    game: &Stages,
    parts: Vec<Vec<usize>>,
    must_be_exact: bool,
    solve: &dyn Fn(&Stages, &[usize]) -> Result<Found>,
    control: &Control,
) -> Result<Found> {
    let players = game.players();
    let mut values = vec![Rational::ZERO; game.count() * players];
    let mut profile = vec![Rational::ZERO; game.move_count()];
    let mut is_exact = true;
    let mut method = Method::BackwardInduction;
    let mut done = 0;
    for members in parts {
        control.report("stages", done as u64, Some(game.count() as u64))?;
        done += members.len();

        let part = game.restricted(&members, &values)?;
        let Some((mixes, needed)) = solve(&part, &members)? else {
            return Ok(None);
        };
        let mut own = assess(&part, &mixes, control)?.values;
        if is_too_long(&own) {
            own = Numbers::Approximate(own.to_floats());
        }
        is_exact = is_exact && own.is_exact();
        method = method.max(needed);
        if must_be_exact && !is_exact {
            return Ok(None);
        }

        // The part's numbers take their places in the whole game's.
        for (place, player) in part.agents() {
            let stage = members[place];
            values[stage * players + player] = own.rational_at(place * players + player);
            for (number, own) in game.moves(stage, player).zip(part.moves(place, player)) {
                profile[number] = mixes.rational_at(own);
            }
        }
    }
    let mut profile = Numbers::Exact(profile);
    if !is_exact {
        profile = Numbers::Approximate(profile.to_floats());
    }
    Ok(Some((profile, method)))
}

/// Whether some exact value is too long to keep, and would fit a float.
fn is_too_long(values: &Numbers) -> bool {
    let Numbers::Exact(values) = values else {
        return false;
    };
    values
        .iter()
        .any(|value| value.bits() > MAX_BITS && value.to_f64().is_finite())
}
