//! `expected` and `best_response` in a table.

use selten_math::Rational;
use selten_verify::Tolerance;
use selten_verify::table as check;

use super::Subject;
use crate::diagnostic::SourceResult;
use crate::query::common::best_response::{BestResponse, Comparison};
use crate::query::common::expected::Expectation;
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Record, Value};

/// An outcome with more plays than this is computed only when it is named.
const WRITTEN_PLAYS: usize = 10_000;

const METHOD: &str = "summation";

/// The distribution over plays.
pub(super) fn outcome(
    cx: &Context,
    game: &Game,
    subject: &Subject,
    profile: &[Vec<Rational>],
) -> SourceResult<Value> {
    let mut plays = Vec::new();
    for (cell, chance) in subject.table.product_distribution(profile) {
        cx.tick()?;
        plays.push((Value::play(game, subject.actions_at(cell)), chance));
    }
    Ok(Value::map(plays))
}

pub(super) fn expected(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let game = call.game()?.clone();
    let profile = subject.read_profile(call, None)?;
    let payoffs = check::expected(&subject.table, &profile, call.control())?;

    let mut expectation = Expectation::new(call, payoffs, METHOD)?;
    expectation.strategy_text = Some(Box::new({
        let subject = subject.clone();
        let profile = profile.clone();
        move |player, style| subject.mix_text(style, player, &profile[player])
    }));
    let mut record = expectation.into_record().lazy("outcome", {
        let subject = subject.clone();
        let profile = profile.clone();
        move |cx| outcome(cx, &game, &subject, &profile)
    });
    if subject.table.product_distribution(&profile).len() > WRITTEN_PLAYS {
        record = record.on_request("outcome");
    }
    Ok(subject.explained(record, move |working| {
        working.action_payoffs(0..profile.len(), &profile)
    }))
}

pub(super) fn best_response(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let table = &subject.table;
    let player = call.player()?;
    let is_alone = subject.players.len() == 1 && !call.has("profile");
    let profile = if is_alone {
        vec![Vec::new()]
    } else {
        subject.read_profile(call, Some(player))?
    };

    let payoffs = check::action_payoffs(table, player, &profile, call.control())?;
    let tolerance = call.tolerance(|rounded| Tolerance::of_table(rounded, table))?;
    let comparison = Comparison::new(player, table.actions(player), payoffs, &tolerance);

    let record = BestResponse::among(call, comparison, METHOD)?;
    let record = subject.explained(record, move |working| {
        working.action_payoffs(player..player + 1, &profile)
    });
    Ok(subject.drawn(record, |subject, style| {
        subject.responses(style, &[], std::iter::empty())
    }))
}
