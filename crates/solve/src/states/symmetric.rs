//! A Markov perfect equilibrium in which alike agents play alike, in the sense of [`Stages::symmetry`].
//!
//! Stages that mirror each other are solved as one part: as a table if play never comes back to them, and otherwise
//! by a logit homotopy that has one mix for each class.

use super::backward::{Found, in_order, stage_equilibrium};
use super::general_sum::{best_responses, by_homotopy};
use super::solution::{Method, Solution};
use crate::bimatrix::{Scope, one_within};
use crate::set::number_distinct;
use selten_game::states::{Numbers, Stages};
use selten_game::{Label, Table};
use selten_math::markov::communicating_classes;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::states::check_markov;

/// `classes` are by stage and then by player.
pub fn symmetric_equilibrium(
    game: &Stages,
    classes: &[usize],
    control: &Control,
) -> Result<Solution> {
    let players = game.players();
    let found = in_order(
        game,
        parts(game, classes),
        false,
        &|part, members| {
            let own = members
                .iter()
                .flat_map(|&stage| &classes[stage * players..][..players]);
            solve_part(part, &number_distinct(own).1, control)
        },
        control,
    )?;
    let (profile, method) = found.expect("the homotopy gives an answer or an error");
    if !game.is_symmetric_profile(&profile, control)? {
        return Err(Error::Failed(
            "the equilibrium that was found is not symmetric".into(),
        ));
    }
    Ok(Solution::new(check_markov(game, profile, control)?, method))
}

/// The sets of stages that lead to each other or mirror each other, each after those that it leads to.
fn parts(game: &Stages, classes: &[usize]) -> Vec<Vec<usize>> {
    // Stages that share one class share all, so the least names the kind of stage.
    let (kinds, kind_of) =
        number_distinct(classes.chunks(game.players()).map(|own| own.iter().min()));
    let mut members = vec![Vec::new(); kinds.len()];
    for (stage, &kind) in kind_of.iter().enumerate() {
        members[kind].push(stage);
    }

    let successors = |kind: usize| {
        game.next_stages(members[kind][0])
            .map(|next| kind_of[next as usize] as u32)
    };
    let mut parts = Vec::new();
    for joined in communicating_classes(kinds.len(), successors) {
        let mut stages = Vec::from_iter(
            joined
                .into_iter()
                .flat_map(|kind| members[kind].iter().copied()),
        );
        stages.sort_unstable();
        parts.push(stages);
    }
    parts
}

fn solve_part(part: &Stages, classes: &[usize], control: &Control) -> Result<Found> {
    let is_table = (0..part.count()).all(|stage| part.next_stages(stage).next().is_none());
    if is_table && let Some(mixes) = first_stage(part, classes, control)? {
        // Every other stage has the classes of the first, in some order.
        let mut profile = Vec::with_capacity(part.move_count());
        for class in classes {
            let player = classes
                .iter()
                .position(|own| own == class)
                .expect("the class is among them");
            profile.extend_from_slice(&mixes[part.moves(0, player)]);
        }
        return Ok(Some((Numbers::Exact(profile), Method::BackwardInduction)));
    }

    if let Some(Numbers::Exact(profile)) = best_responses(part, control)?
        && is_alike(part, classes, &profile)
    {
        return Ok(Some((Numbers::Exact(profile), Method::BestResponses)));
    }
    by_homotopy(part, Some(classes), control)
}

/// An exact equilibrium of the first stage's table in which alike players play alike, if one is at hand.
fn first_stage(
    part: &Stages,
    classes: &[usize],
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    if part.players() != 2 || classes[0] != classes[1] {
        let mixes = stage_equilibrium(
            part,
            0,
            |cell, player| part.payoffs(cell)[player].clone(),
            control,
        )?;
        return Ok(mixes.filter(|mixes| is_alike(part, &classes[..part.players()], mixes)));
    }

    let actions = part.sizes(0).into_iter().map(Label::numbered).collect();
    let payoffs = (0..2).map(|player| {
        part.cells(0)
            .map(|cell| part.payoffs(cell)[player].clone())
            .collect()
    });
    let table = Table::new(Label::numbered(2), actions, payoffs.collect())?;
    let scope = Scope {
        kept: table.all_actions(),
        is_symmetric: true,
    };
    Ok(Some(one_within(&table, &scope, control)?.profile.concat()))
}

/// Whether, among the first agents, all those of one class have one mix.
pub(super) fn is_alike(part: &Stages, classes: &[usize], profile: &[Rational]) -> bool {
    let mut mixes = vec![None; classes.len()];
    part.agents().zip(classes).all(|((stage, player), &class)| {
        let mix = &profile[part.moves(stage, player)];
        *mixes[class].get_or_insert(mix) == mix
    })
}
