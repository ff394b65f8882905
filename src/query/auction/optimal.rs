//! What every answer about an optimal auction has besides: its reserves, and the values among which it draws lots.

use std::sync::Arc;

use super::answer::{Answer, with_accuracy};
use super::{figures, kind_name, pages, terms_text, virtual_values};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::auction::{Auction, Priority};

/// Adds the field `reserves`, if the auction is an optimal one.
pub fn with_reserves(record: Record, answer: &Answer) -> Record {
    let Some(mechanism) = answer.equilibrium.mechanism() else {
        return record;
    };
    let auction = answer.auction();
    let reserve = |bidder| Value::from(&mechanism.by_kind[auction.kind_of(bidder)].reserve);
    let players = auction.players.iter().enumerate();
    record.with(
        "reserves",
        Value::map(players.map(|(bidder, name)| (name, reserve(bidder)))),
    )
}

/// The rule of the auction, with a row for each kind of bidder.
pub fn print_rule(page: &mut Page, auction: &Auction, priorities: &[Priority], style: &Style) {
    let mut rows = Vec::new();
    for (kind, priority) in priorities.iter().enumerate() {
        let mut row = vec![kind_name(auction, kind), style.number(&priority.reserve)];
        let mut pools = Vec::new();
        for pool in &priority.pools {
            if pool.high.compare(&priority.reserve).is_gt() {
                pools.push(format!(
                    "{} to {}",
                    style.number(&pool.low),
                    style.number(&pool.high)
                ));
            }
        }
        row.push(pools.join(", "));
        rows.push(row);
    }
    let mut header = Vec::from(["bidder", "reserve", "values that tie"].map(String::from));
    if rows.iter().all(|row| row[2].is_empty()) {
        for row in rows.iter_mut().chain([&mut header]) {
            row.pop();
        }
    }
    page.table(header, rows).gap();
    page.line("The highest virtual values win, and a winner pays the least value that would still have won.");
}

/// `auction reserve`.
pub fn reserves(call: &Call) -> SourceResult<Record> {
    let answer = Arc::new(Answer::new(call)?);
    let found = &answer.equilibrium;
    let earned = found.revenue(call.control())?;
    let priorities = Arc::new(
        found
            .mechanism()
            .map_or(Vec::new(), |own| own.by_kind.clone()),
    );

    let mut record = with_reserves(Record::new(), &answer).with("revenue", &earned.revenue);
    let first = &priorities[0].reserve;
    if priorities
        .iter()
        .all(|own| own.reserve.compare(first).is_eq())
    {
        record = record.with("reserve", first);
    }
    let is_exact = earned.revenue.is_exact();
    let error = (!is_exact).then_some(earned.error);
    let record = with_accuracy(record, &found.bids, found.method(), error);

    let explained = answer.clone();
    let drawn = (answer.clone(), priorities.clone());
    Ok(record
        .printed(move |_, style| {
            let terms = terms_text(answer.auction(), false);
            let accuracy = pages::accuracy(is_exact, earned.error);
            let mut page = Page::new(format!(
                "{}: the best reserves ({terms}; {accuracy})",
                answer.game
            ));
            print_rule(&mut page, answer.auction(), &priorities, style);
            page.line(format!(
                "The seller expects {}.",
                style.number(&earned.revenue)
            ));
            pages::print_answer_check(&mut page, &answer, is_exact);
            Ok(page)
        })
        .explained(move |_, style| Ok(virtual_values::optimal(&explained, style)))
        .drawn(move |_, style| figures::virtual_values(drawn.0.auction(), &drawn.1, style)))
}
