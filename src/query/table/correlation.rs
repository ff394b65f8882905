//! `correlated`: the best distribution, and the corners of them all.

use std::sync::Arc;

use super::objective::{self, Objective};
use super::{Subject, accuracy, solved};
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::query::common::profile::Profile;
use crate::query::common::records::{COSTS, PAYOFFS};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Query, Shape, Word};
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::Rational;
use selten_math::polytope::extreme_points;
use selten_solve::table::{Correlated, best_correlated, correlated_corners};
use selten_verify::table::disobediences;
use selten_verify::{Rounded, Tolerance};

/// A distribution of two players is printed as their table if that has at most this many rows and columns.
const GRID: usize = 8;

pub(super) const CORRELATED: Query = Query {
    name: "correlated",
    help: "The correlated equilibrium with the highest total payoff, or the corners of them all.",
    example: "correlated of bimatrix([[6, 2], [7, 0]], [[6, 7], [2, 0]])",
    words: &[
        Word::new(
            "coarse",
            "players may deviate only before they hear the advice",
        ),
        Word::new(
            "corners",
            "the corners of the whole set, and of the payoffs that it reaches",
        ),
    ],
    options: objective::OPTIONS,
    fields: &[
        Field::new(
            "distribution",
            Shape::Distribution,
            "the probability of each tuple of actions",
        ),
        PAYOFFS,
        COSTS,
        Field::new(
            "objective",
            Shape::Number,
            "the value of the function that was maximised or minimised",
        ),
        Field::new(
            "corners",
            Shape::List(&Shape::Distribution),
            "with `corners`: the distributions at the corners",
        ),
        Field::new(
            "region",
            Shape::List(&Shape::Numbers),
            "with `corners`: the corners of the set of payoffs",
        ),
        Field::new(
            "complete",
            Shape::Truth,
            "with `corners`: true only if none is missing",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

pub(super) fn noun(call: &Call) -> &'static str {
    if call.has("coarse") {
        "coarse correlated equilibrium"
    } else {
        "correlated equilibrium"
    }
}

/// Probabilities on cells, from a distribution over tuples of actions, a result that has one, or a mixed profile.
pub(super) fn read_distribution(
    call: &Call,
    subject: &Subject,
    value: &Value,
) -> SourceResult<Vec<(usize, Rational)>> {
    let (distribution, is_exact) = distribution_from(&call.cx, subject, value)?;
    if !is_exact {
        call.note_rounding();
    }
    Ok(distribution)
}

/// Also says whether nothing was rounded.
fn distribution_from(
    cx: &Context,
    subject: &Subject,
    value: &Value,
) -> SourceResult<(Vec<(usize, Rational)>, bool)> {
    let table = &*subject.table;
    let players = &subject.players;
    let is_profile = match value {
        Value::Record(record) => match ["distribution", "joint"]
            .into_iter()
            .find(|field| record.has(field))
        {
            Some(field) => return distribution_from(cx, subject, &record.get(cx, field)?),
            None => true,
        },
        Value::Map(map) => map
            .keys()
            .all(|key| key.position_in(players, "a player").is_ok()),
        _ => false,
    };
    if is_profile {
        let profile = Profile::read(cx, table, value)?;
        let mixes = (0..players.len())
            .map(|player| profile.require(table, player, 0))
            .collect::<SourceResult<Vec<_>>>()?;
        return Ok((
            table.product_distribution(&mixes).collect(),
            profile.is_rational(),
        ));
    }
    let cell = |key: &Value| {
        let lone = (players.len() == 1).then(|| std::slice::from_ref(key));
        let Some(actions) = key
            .items()
            .ok()
            .map(|items| &items[..])
            .or(lone)
            .filter(|actions| actions.len() == players.len())
        else {
            let error = Diagnostic::new(format!(
                "{} is not a tuple of {}",
                key.brief(),
                counted(players.len(), "action")
            ));
            return Err(error.help(format!(
                "the profile gives probabilities to tuples of actions: `{{{}: 1/2, …}}`",
                subject.cell_text(0)
            )));
        };
        let position = |(player, action): (usize, &Value)| {
            action.position_in(
                table.actions(player),
                &format!("an action of {}", players[player]),
            )
        };
        Ok(table.cell(
            &actions
                .iter()
                .enumerate()
                .map(position)
                .collect::<SourceResult<Vec<_>>>()?,
        ))
    };
    let given = distribution::read(cx, value)?;
    let cells = given.keys().map(cell).collect::<SourceResult<Vec<_>>>()?;
    let weighted = cells
        .into_iter()
        .zip(distribution::rounded(given.values())?)
        .filter(|(_, chance)| !chance.is_zero());
    Ok((
        weighted.collect(),
        given.values().all(|chance| chance.rational().is_ok()),
    ))
}

/// With a probability for every cell, zeros too.
fn distribution_value(subject: &Subject, found: &Correlated) -> Value {
    Value::map(
        (0..subject.table.cells()).map(|cell| (subject.cell_value(cell), chance(found, cell))),
    )
}

fn chance(found: &Correlated, cell: usize) -> Rational {
    let place = found
        .distribution
        .binary_search_by_key(&cell, |&(own, _)| own);
    place.map_or(Rational::ZERO, |place| found.distribution[place].1.clone())
}

pub(super) fn best(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let objective = Objective::of(call)?;
    let noun = noun(call);
    let found = Arc::new(best_correlated(
        &subject.table,
        call.has("coarse"),
        &objective.weights(),
        call.control(),
    )?);
    let record = Record::new()
        .lazy("distribution", {
            let subject = subject.clone();
            let found = found.clone();
            move |_| Ok(distribution_value(&subject, &found))
        })
        .with("payoffs", subject.by_player(&found.payoffs))
        .with("objective", objective.at(&found.payoffs));
    let coarse = call.has("coarse");
    let stated = objective.clone();
    let shown = found.clone();
    let payoffs = found.payoffs.clone();
    let record = subject.explained(record, move |working| {
        working.incentives(coarse, Some(&stated), Some(&shown.distribution));
        Ok(())
    });
    let record = subject.drawn(record, move |subject, style| {
        subject.region(style, None, std::slice::from_ref(&payoffs))
    });
    Ok(solved(record, "linear_program").printed(move |_, style| {
        let mut page = Page::new(format!(
            "A {noun} of {} with {} ({})",
            subject.name,
            objective.text(style),
            accuracy(style)
        ));
        tabulate(&mut page, &subject, &found, style);
        page.gap().line(format!(
            "The expected {}s are {}.",
            style.unit(),
            style.payoffs(&found.payoffs)
        ));
        Ok(page)
    }))
}

fn tabulate(page: &mut Page, subject: &Subject, found: &Correlated, style: &Style) {
    let table = &subject.table;
    if matches!(table.sizes()[..], [..=GRID, ..=GRID]) {
        return super::description::tabulate(page, subject, style, &|cell| {
            style.number(chance(found, cell))
        });
    }
    let header = subject
        .players
        .iter()
        .map(ToString::to_string)
        .chain(["probability".into()]);
    let row = |(cell, chance): &(usize, Rational)| {
        subject
            .actions_at(*cell)
            .map(ToString::to_string)
            .chain([style.number(chance)])
            .collect()
    };
    let shown = found.distribution.len().min(style.rows());
    page.table(
        header.collect(),
        found.distribution[..shown].iter().map(row),
    )
    .rest(shown, found.distribution.len(), "");
}

pub(super) fn corners(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let coarse = call.has("coarse");
    let corners = Arc::new(correlated_corners(&subject.table, coarse, call.control())?);
    let region = extreme_points(
        corners
            .iter()
            .map(|corner| corner.payoffs.clone())
            .collect(),
        call.control(),
    )?;
    let listed = (subject.clone(), corners.clone());
    let member = subject.clone();
    let noun = noun(call);
    let record = Record::new()
        .lazy("corners", move |cx| {
            let each = listed
                .1
                .iter()
                .map(|corner| cx.tick().map(|()| distribution_value(&listed.0, corner)));
            each.collect::<SourceResult<Vec<_>>>().map(Value::list)
        })
        .with(
            "region",
            Value::list(region.iter().map(|payoffs| subject.by_player(payoffs))),
        )
        .with("complete", true)
        .with_members(move |cx, value| {
            let (distribution, is_exact) = distribution_from(cx, &member, value)?;
            let tolerance =
                Tolerance::of_table(Rounded::Probabilities.unless(is_exact), &member.table);
            Ok(tolerance
                .worst(disobediences(
                    &member.table,
                    &distribution,
                    coarse,
                    &cx.control,
                )?)
                .is_none())
        });
    let record = subject.explained(record, move |working| {
        working.incentives(coarse, None, None);
        Ok(())
    });
    let points = region.clone();
    let name = noun.replace("equilibrium", "equilibria");
    let record = subject.drawn(record, move |subject, style| {
        subject.region(style, Some(&name), &points)
    });
    Ok(
        solved(record, "double_description").printed(move |_, style| {
            let name = &subject.name;
            let accuracy = accuracy(style);
            let unit = style.unit();
            let mut page = Page::new(match corners.len() {
                1 => format!("{name} has 1 {noun} (the only one, {accuracy})"),
                count => format!(
                    "The {} of {name} are the mixtures of {count} corners ({accuracy})",
                    noun.replace("equilibrium", "equilibria")
                ),
            });
            let row = |(number, corner): (usize, &Correlated)| {
                let cells: Vec<_> = corner
                    .distribution
                    .iter()
                    .map(|&(cell, _)| subject.cell_text(cell))
                    .collect();
                vec![
                    number.to_string(),
                    style.mix(&cells, corner.distribution.iter().map(|(_, chance)| chance)),
                    style.payoffs(&corner.payoffs),
                ]
            };
            let shown = corners.len().min(style.rows());
            page.table(
                vec![String::new(), "distribution".into(), format!("{unit}s")],
                (1..).zip(&corners[..shown]).map(row),
            );
            page.rest(shown, corners.len(), "");
            if corners.len() > 1 {
                let points = super::abridged(
                    style,
                    region
                        .iter()
                        .map(|payoffs| format!("({})", style.payoffs(payoffs))),
                );
                page.gap()
                    .line(format!("Their {unit}s are the mixtures of {points}."));
            }
            Ok(page)
        }),
    )
}
