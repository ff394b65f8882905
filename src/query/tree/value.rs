//! `value` and `commit`: one profile, and what it pays.

use std::sync::Arc;

use super::equilibria::{induced, method_of_one, shared_positions};
use super::induced::Induced;
use super::profiles::{is_large, profile_table, strategies, tree_of};
use super::working::{Presentation, worked_one};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::Listing;
use crate::query::common::phrase::Phrase;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::tree::{Behaviour, Tree};
use selten_math::{Error, Rational};
use selten_solve::tree::{Found, commitment, one_equilibrium, perfect};
use selten_verify::tree::Concept;

const SADDLE: &str =
    "Each strategy is a best response to the other, as the table shows, so each secures the value.";
const COMMITMENT: &str =
    "Only the follower must respond best. The leader is bound, and may forgo a better action.";

fn accuracy(style: &Style) -> &'static str {
    if style.is_rounded {
        "approximate"
    } else {
        "exact"
    }
}

/// The fields and the page of an answer that is one profile.
fn with_profile(record: Record, tree: Arc<Tree>, profile: Behaviour, heading: Phrase) -> Record {
    let large = is_large(&tree);
    let read = Arc::new((tree, profile));
    let shown = read.clone();
    let record = record
        .lazy("strategies", move |_| strategies(&read.0, &read.1))
        .with("exact", true)
        .printed(move |_, style| {
            let mut page = Page::new(heading.text(style));
            profile_table(&mut page, &shown.0, &[0, 1], &shown.1, style)?;
            Ok(page)
        });
    if large {
        record.on_request("strategies")
    } else {
        record
    }
}

pub fn value(call: &Call) -> SourceResult<Record> {
    match shared_positions(call)? {
        Some((positions, nodes)) => {
            value_by_induction(call, induced(call, positions, nodes, false)?)
        }
        None => value_by_subgames(call),
    }
}

fn value_heading(call: &Call, value: Rational) -> SourceResult<Phrase> {
    let name = call.game()?.name().to_string();
    let first = call.players()?[0].clone();
    Ok(Phrase::new(move |style| {
        format!(
            "{name} has the value {}, as a {} to {first} ({})",
            style.payoff(&value),
            style.unit(),
            accuracy(style)
        )
    }))
}

/// With perfect information, the tree is built only if the strategies are shown or asked for.
fn value_by_induction(call: &Call, induced: Induced) -> SourceResult<Record> {
    let value = induced.first().payoffs[0].clone();
    let heading = value_heading(call, value.clone())?;
    let is_large = induced.is_large;
    let read = Arc::new(induced);
    let shown = read.clone();
    let record = read
        .worked(Record::new())
        .with("value", value)
        .lazy("strategies", move |cx| read.strategies(cx, read.first()))
        .with("exact", true)
        .with("method", "backward induction")
        .printed(move |cx, style| {
            let mut page = Page::new(heading.text(style));
            let play = shown.play_text(shown.first(), style);
            page.line(format!("One line of best play: {play}")).gap();
            if !is_large {
                let (tree, profile) = shown.behaviour(cx, shown.first())?;
                profile_table(&mut page, &tree, &[0, 1], &profile, style)?;
            }
            Ok(page)
        });
    if is_large {
        Ok(record.on_request("strategies"))
    } else {
        Ok(record)
    }
}

fn value_by_subgames(call: &Call) -> SourceResult<Record> {
    let control = call.control();
    let tree = tree_of(&call.cx, call.game()?)?;

    // In a constant-sum game, any equilibrium is a saddle point.
    let (profile, _) = perfect::one(&tree, &one_equilibrium, control)?;
    let found = Found::isolated(vec![profile]).checked(&tree, Concept::Nash, control)?;
    let checked = found.corners.into_iter().next().ok_or(Error::Stopped)?;
    let mut saddle = checked.into_inner();
    let value = saddle.payoffs.swap_remove(0);

    let method = method_of_one(&tree);
    let how = (Presentation::Incentives, SADDLE);
    let record = worked_one(Record::new(), how, &tree, &saddle.profile).with("value", &value);
    let heading = value_heading(call, value)?;
    Ok(with_profile(record, tree, saddle.profile, heading).with("method", method))
}

pub fn commit(call: &Call) -> SourceResult<Record> {
    let tree = tree_of(&call.cx, call.game()?)?;
    let leader = call.player()?;
    let players = call.players()?;
    let profile = commitment(&tree, leader, call.control())?;
    let payoffs = tree.expected_payoffs(&profile, 0);
    let name = call.game()?.name().to_string();
    let record = worked_one(
        Record::new(),
        (Presentation::Incentives, COMMITMENT),
        &tree,
        &profile,
    )
    .with("payoffs", Value::by_player(&players, &payoffs));
    let heading = Phrase::new(move |style| {
        let who = &players[leader];
        let paid = style.payoffs(&payoffs);
        format!(
            "{who}'s best commitment in {name} gives {}s {paid} ({}; ties go {who}'s way)",
            style.unit(),
            accuracy(style)
        )
    });
    Ok(with_profile(record, tree, profile, heading)
        .with("method", "branch and bound on linear programs"))
}
