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
    if !movers.is_empty() {
        let actions = movers
            .iter()
            .map(|&player| Label::numbered(sizes[player]))
            .collect();
        let payoffs = movers
            .iter()
            .map(|&player| game.cells(stage).map(|cell| worth(cell, player)).collect())
            .collect();
        let table = Table::new(Label::numbered(movers.len()), actions, payoffs)?;
        let profile = match pure_equilibria(&table, control)?.first() {
            Some(&cell) => table.pure_profile(cell),
            None if movers.len() == 2 => one_equilibrium(&table, control)?.into_inner().profile,
            None => return Ok(None),
        };
        movers
            .into_iter()
            .zip(profile)
            .for_each(|(player, mix)| mixes[player] = mix);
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
    let players = game.players();
    let mut values = vec![Rational::ZERO; game.count() * players];
    let mut profile = vec![Rational::ZERO; game.move_count()];
    let mut is_exact = true;
    let mut method = Method::BackwardInduction;
    let mut done = 0;
    for members in game.components() {
        control.report("stages", done as u64, Some(game.count() as u64))?;
        done += members.len();
        let part = game.restricted(&members, &values)?;
        let is_table = part.count() == 1 && part.is_forward();
        let paid = |cell: usize, player: usize| part.payoffs(cell)[player].clone();
        let found = match if is_table {
            stage_equilibrium(&part, 0, paid, control)?
        } else {
            None
        } {
            Some(mixes) => Some((Numbers::Exact(mixes), method)),
            None => solve(&part, &members)?,
        };
        let Some((mixes, needed)) = found else {
            return Ok(None);
        };
        let mut own = assess(&part, &mixes, control)?.values;
        if matches!(&own, Numbers::Exact(own) if own.iter().any(|value| value.bits() > MAX_BITS && value.to_f64().is_finite()))
        {
            own = Numbers::Approximate(own.to_floats());
        }
        is_exact = is_exact && own.is_exact();
        method = method.max(needed);
        if must_be_exact && !is_exact {
            return Ok(None);
        }
        for (place, &stage) in members.iter().enumerate() {
            for player in 0..players {
                values[stage * players + player] = own.rational_at(place * players + player);
                let moves = game.moves(stage, player).zip(part.moves(place, player));
                moves.for_each(|(number, own)| profile[number] = mixes.rational_at(own));
            }
        }
    }
    let profile = Numbers::Exact(profile);
    Ok(Some((
        if is_exact {
            profile
        } else {
            Numbers::Approximate(profile.to_floats())
        },
        method,
    )))
}
