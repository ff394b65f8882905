//! `correlated`: the best distribution, and the corners of them all.

use super::objective::{self, Objective};
use super::{Subject, abridged, accuracy, solved};
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::query::common::profile::Profile;
use crate::query::common::records::{COSTS, PAYOFFS};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Query, Shape, Word};
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::Rational;
use selten_math::polytope::extreme_points;
use selten_solve::table::{best_correlated, correlated_corners};
use selten_verify::equilibrium::correlated::Correlated;
use selten_verify::table::disobediences;
use selten_verify::{Checked, Rounded, Tolerance};
use std::sync::Arc;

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

/// The `profile=` as probabilities on cells: a distribution over tuples of actions, a result that has one, or a mixed profile.
pub fn distribution_over_cells(call: &Call) -> SourceResult<Vec<(usize, Rational)>> {
    let subject = Subject::of(call)?;
    let (distribution, is_exact) = call.require("profile", |value| {
        distribution_from(&call.cx, &subject, value)
    })?;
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

    // A result may hold a distribution. Any other, or a map from the players, is a mixed profile.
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

    let given = distribution::read(cx, value)?;
    let cells = given
        .keys()
        .map(|key| read_cell(subject, key))
        .collect::<SourceResult<Vec<_>>>()?;
    let weighted = cells
        .into_iter()
        .zip(distribution::rounded(given.values())?)
        .filter(|(_, chance)| !chance.is_zero());
    Ok((
        weighted.collect(),
        given.values().all(|chance| chance.rational().is_ok()),
    ))
}

/// The cell of a tuple of actions. A lone player's action needs no tuple.
fn read_cell(subject: &Subject, key: &Value) -> SourceResult<usize> {
    let Subject { table, players, .. } = subject;
    let actions = match key.items() {
        Ok(items) => &items[..],
        Err(_) => std::slice::from_ref(key),
    };
    if actions.len() != players.len() {
        let error = Diagnostic::new(format!(
            "{} is not a tuple of {}",
            key.brief(),
            counted(players.len(), "action")
        ));
        return Err(error.help(format!(
            "the profile gives probabilities to tuples of actions: `{{{}: 1/2, …}}`",
            subject.cell_text(0)
        )));
    }

    let mut positions = Vec::new();
    for (player, action) in actions.iter().enumerate() {
        let what = format!("an action of {}", players[player]);
        positions.push(action.position_in(table.actions(player), &what)?);
    }
    Ok(table.cell(&positions))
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

    // A larger table is listed by its cells of positive probability.
    let mut header = Vec::from_iter(subject.players.iter().map(ToString::to_string));
    header.push("probability".into());
    let mut rows = Vec::new();
    for (cell, chance) in found.distribution.iter().take(style.rows()) {
        let mut row = Vec::from_iter(subject.actions_at(*cell).map(ToString::to_string));
        row.push(style.number(chance));
        rows.push(row);
    }
    page.table(header, rows)
        .rest(style.rows(), found.distribution.len(), "");
}

/// The set of correlated equilibria.
struct Polytope {
    subject: Subject,
    noun: &'static str,
    is_coarse: bool,
    corners: Vec<Checked<Correlated>>,
    /// The corners of the set of payoffs.
    region: Vec<Vec<Rational>>,
}

pub(super) fn corners(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let is_coarse = call.has("coarse");
    let corners = correlated_corners(&subject.table, is_coarse, call.control())?;
    let payoffs = corners.iter().map(|corner| corner.payoffs.clone());
    let region = extreme_points(payoffs.collect(), call.control())?;
    let set = Arc::new(Polytope {
        subject: subject.clone(),
        noun: noun(call),
        is_coarse,
        corners,
        region,
    });

    let listed = set.clone();
    let tested = set.clone();
    let region = set.region.iter().map(|payoffs| subject.by_player(payoffs));
    let record = Record::new()
        .lazy("corners", move |cx| listed.distributions(cx))
        .with("region", Value::list(region))
        .with("complete", true)
        .with_members(move |cx, value| tested.contains(cx, value));
    let record = subject.explained(record, move |working| {
        working.incentives(is_coarse, None, None);
        Ok(())
    });
    let drawn = set.clone();
    let record = subject.drawn(record, move |subject, style| {
        subject.region(style, Some(&drawn.plural()), &drawn.region)
    });
    Ok(solved(record, "double_description").printed(move |_, style| Ok(set.page(style))))
}

impl Polytope {
    fn plural(&self) -> String {
        self.noun.replace("equilibrium", "equilibria")
    }

    fn distributions(&self, cx: &Context) -> SourceResult<Value> {
        let mut all = Vec::new();
        for corner in &self.corners {
            cx.tick()?;
            all.push(distribution_value(&self.subject, corner));
        }
        Ok(Value::list(all))
    }

    fn contains(&self, cx: &Context, value: &Value) -> SourceResult<bool> {
        let table = &self.subject.table;
        let (distribution, is_exact) = distribution_from(cx, &self.subject, value)?;
        let tolerance = Tolerance::of_table(Rounded::Probabilities.unless(is_exact), table);
        let rules = disobediences(table, &distribution, self.is_coarse, &cx.control)?;
        Ok(tolerance.worst(rules).is_none())
    }

    fn page(&self, style: &Style) -> Page {
        let name = &self.subject.name;
        let accuracy = accuracy(style);
        let unit = style.unit();
        let count = self.corners.len();
        let mut page = Page::new(match count {
            1 => format!("{name} has 1 {} (the only one, {accuracy})", self.noun),
            _ => format!(
                "The {} of {name} are the mixtures of {count} corners ({accuracy})",
                self.plural()
            ),
        });

        let mut rows = Vec::new();
        for (index, corner) in self.corners.iter().enumerate().take(style.rows()) {
            let support = corner.distribution.iter();
            let cells = Vec::from_iter(
                support
                    .clone()
                    .map(|&(cell, _)| self.subject.cell_text(cell)),
            );
            rows.push(vec![
                (index + 1).to_string(),
                style.mix(&cells, support.map(|(_, chance)| chance)),
                style.payoffs(&corner.payoffs),
            ]);
        }
        let header = vec![String::new(), "distribution".into(), format!("{unit}s")];
        page.table(header, rows).rest(style.rows(), count, "");

        if count > 1 {
            let points = self
                .region
                .iter()
                .map(|payoffs| format!("({})", style.payoffs(payoffs)));
            let points = abridged(style, points);
            page.gap()
                .line(format!("Their {unit}s are the mixtures of {points}."));
        }
        page
    }
}
