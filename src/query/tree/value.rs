//! `value` and `commit`: one profile, and what it pays.

use std::sync::Arc;

use super::equilibria::{induced, method_of_one, shared_positions};
use super::profiles::{is_large, profile_table, strategies, tree_of};
use super::working::{Telling, worked_one};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::listing::Listing;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::tree::{Behaviour, Tree};
use selten_math::Rational;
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

/// The fields and the page of an answer that is one profile. `heading` gets the style.
fn with_profile(
    record: Record,
    tree: Arc<Tree>,
    profile: Behaviour,
    heading: impl Fn(&Style) -> String + Send + Sync + 'static,
) -> Record {
    let large = is_large(&tree);
    let read = Arc::new((tree, profile));
    let shown = read.clone();
    let record = record
        .lazy("strategies", move |_| strategies(&read.0, &read.1))
        .with("exact", true)
        .printed(move |_, style| {
            let mut page = Page::new(heading(style));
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
    let game = call.game()?;
    let players = call.players()?;
    let control = call.control();
    let require = |sum: Option<Rational>| {
        let problem = if players.len() == 2 {
            "its payoffs do not always add up to the same"
        } else {
            "it does not have two players"
        };
        let error = Diagnostic::new(format!("{} has no value, because {problem}", game.name()));
        let help = format!(
            "ask for `spe` or `equilibria`; `maxmin of strategic({})` gives what each player can secure",
            game.name()
        );
        sum.filter(|_| players.len() == 2).ok_or(error.help(help))
    };
    let name = game.name().to_string();
    let first = players[0].clone();
    let heading = move |value: Rational| {
        move |style: &Style| {
            format!(
                "{name} has the value {}, as a {} to {first} ({})",
                style.payoff(&value),
                style.unit(),
                accuracy(style)
            )
        }
    };
    if let Some((positions, nodes)) = shared_positions(call)? {
        require(positions.constant_sum(control)?)?;
        let read = Arc::new(induced(call, positions, nodes, false)?);
        let shown = read.clone();
        let value = read.first().payoffs[0].clone();
        let is_large = read.is_large;
        let heading = heading(value.clone());
        let record = read
            .worked(Record::new())
            .with("value", value)
            .lazy("strategies", move |cx| read.strategies(cx, read.first()));
        let record = record
            .with("exact", true)
            .with("method", "backward induction")
            .printed(move |cx, style| {
                let mut page = Page::new(heading(style));
                page.line(format!(
                    "One line of best play: {}",
                    shown.play_text(shown.first(), style)
                ))
                .gap();
                if !shown.is_large {
                    let (tree, profile) = shown.behaviour(cx, shown.first())?;
                    profile_table(&mut page, &tree, &[0, 1], &profile, style)?;
                }
                Ok(page)
            });
        return Ok(if is_large {
            record.on_request("strategies")
        } else {
            record
        });
    }
    let tree = tree_of(&call.cx, game)?;
    require(tree.constant_sum())?;
    let help = format!("`value of strategic({})` mixes whole plans", game.name());
    tree.require_perfect_recall()
        .map_err(|error| Diagnostic::from(error).help(help))?;
    let found = Found::isolated(vec![perfect::one(&tree, &one_equilibrium, control)?.0]).checked(
        &tree,
        Concept::Nash,
        control,
    )?;
    let mut saddle = found
        .corners
        .into_iter()
        .next()
        .ok_or(selten_math::Error::Stopped)?
        .into_inner();
    let value = saddle.payoffs.swap_remove(0);
    let method = method_of_one(&tree);
    let record = worked_one(
        Record::new(),
        (Telling::Incentives, SADDLE),
        &tree,
        &saddle.profile,
    );
    Ok(with_profile(
        record.with("value", &value),
        tree,
        saddle.profile,
        heading(value),
    )
    .with("method", method))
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
        (Telling::Incentives, COMMITMENT),
        &tree,
        &profile,
    )
    .with("payoffs", Value::by_player(&players, &payoffs));
    let heading = move |style: &Style| {
        let who = &players[leader];
        let paid = style.payoffs(&payoffs);
        format!(
            "{who}'s best commitment in {name} gives {}s {paid} ({}; ties go {who}'s way)",
            style.unit(),
            accuracy(style)
        )
    };
    Ok(with_profile(record, tree, profile, heading)
        .with("method", "branch and bound on linear programs"))
}
