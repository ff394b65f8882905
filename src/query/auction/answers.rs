//! The records that the four words of `auction` give.

use std::sync::Arc;

use super::pages::{self, Answer, Quantity};
use super::working;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::subtract;
use crate::runtime::rules::auction::view;
use crate::runtime::value::{Record, Value};
use selten_game::auction::{Auction, Format, Terms};
use selten_math::{Error, Rational};
use selten_solve::auction::{Method, Revenue, best_reserve, equilibrium};

fn solve(call: &Call) -> SourceResult<Arc<Answer>> {
    let game = call.game()?;
    let (auction, span) = &*view(&call.cx, game)?;
    Ok(Arc::new(Answer {
        game: game.name().into(),
        equilibrium: equilibrium(auction, call.control()).at(*span)?,
    }))
}

fn finish(record: Record, is_exact: bool, error: f64, gain: f64, method: Method) -> Record {
    let method = match method {
        _ if is_exact => "closed_form",
        Method::BoundaryValue => "boundary_value",
        _ => "integration",
    };
    let error = if is_exact {
        Value::from(Rational::ZERO)
    } else {
        error.into()
    };
    record
        .with("error", error)
        .with("gain", gain)
        .with("exact", is_exact)
        .with("method", method)
}

/// Adds the quantity as one function, if it is the same for everyone, and by player.
fn with_functions(
    record: Record,
    answer: &Arc<Answer>,
    quantity: Quantity,
    names: [&'static str; 2],
) -> Record {
    let schedules: Vec<_> = answer.schedules(quantity).collect();
    let function = |kinds: std::ops::Range<usize>| {
        let answer = answer.clone();
        let text = quantity.function_text(schedules[kinds.start]);
        Value::function(text, 1, move |cx, given| {
            let value = given[0].real()?;
            let mut found = answer
                .schedules(quantity)
                .take(kinds.end)
                .skip(kinds.start)
                .map(|s| s.at(&value, &cx.control));
            let first = found.next().expect("there is a kind of bidder");
            Ok(found.fold(first, Result::or)?.into())
        })
    };
    let by_kind: Vec<_> = (0..schedules.len())
        .map(|kind| function(kind..kind + 1))
        .collect();
    let auction = answer.equilibrium.auction();
    let by_player = auction
        .players
        .iter()
        .enumerate()
        .map(|(k, player)| (player, &by_kind[auction.kind_of(k)]));
    let record = if answer.is_shared(quantity) {
        record.with(names[0], function(0..schedules.len()))
    } else {
        record
    };
    record.with(names[1], Value::map(by_player))
}

fn of_schedules(
    mut record: Record,
    answer: Arc<Answer>,
    quantities: &'static [Quantity],
) -> Record {
    let found = &answer.equilibrium;
    if answer.is_shared(quantities[0])
        && answer.is_exact(quantities)
        && found.conduct[0].bid.cutoff.is_some()
    {
        let answer = answer.clone();
        let formula = move |_: &Context| {
            Ok(answer
                .schedules(quantities[0])
                .find_map(|s| s.formula())
                .unwrap_or("0".into())
                .into())
        };
        record = record.lazy("formula", formula);
    }
    let printed = answer.clone();
    let explained = answer.clone();
    let drawn = answer.clone();
    finish(
        record,
        answer.is_exact(quantities),
        answer.error(quantities),
        found.largest_gain,
        found.method,
    )
    .printed(move |cx, style| pages::schedules(cx, &printed, quantities, style))
    .explained(move |_, style| Ok(working::schedules(&explained, quantities, style)))
    .drawn(move |_, _| pages::schedules_figure(&drawn, quantities))
}

pub fn bid(call: &Call) -> SourceResult<Record> {
    let answer = solve(call)?;
    let record = with_functions(Record::new(), &answer, Quantity::Bid, ["bid", "bids"]);
    let profile = record.get(&call.cx, "bids")?;
    Ok(of_schedules(
        record.with("strategies", profile).on_request("strategies"),
        answer,
        &[Quantity::Bid],
    ))
}

pub fn payment(call: &Call) -> SourceResult<Record> {
    let answer = solve(call)?;
    if answer.equilibrium.has_ties()? {
        bail!(
            "a range of signals makes one bid here, and the chance to win is not worked out for bids that tie"
        );
    }
    let record = with_functions(
        Record::new(),
        &answer,
        Quantity::Payment,
        ["payment", "payments"],
    );
    let record = with_functions(record, &answer, Quantity::Win, ["win", "wins"]);
    Ok(of_schedules(
        record,
        answer,
        &[Quantity::Payment, Quantity::Win],
    ))
}

/// Why this format may earn more or less than the one that it is compared with.
pub fn inequivalence(auction: &Auction) -> Option<&'static str> {
    match auction.terms.format {
        _ if auction.terms.units >= auction.bidders() => None,
        _ if auction.kinds.len() > 1 => Some("the bidders are unequal"),
        _ if auction.utility.is_some() => Some("the bidders are not neutral to risk"),
        Format::AllPay if auction.terms.reserve.is_positive() => {
            Some("a reserve that losers pay too keeps more of them out")
        }
        _ => None,
    }
}

/// The format that this one is compared with, and its revenue if it can be solved.
pub fn benchmark(cx: &Context, auction: &Auction) -> SourceResult<(Format, Option<Revenue>)> {
    let format = if auction.terms.format == Format::SecondPrice {
        Format::FirstPrice
    } else {
        Format::SecondPrice
    };
    let other = Auction {
        terms: Terms {
            format,
            ..auction.terms.clone()
        },
        ..auction.clone()
    };
    match equilibrium(&other, &cx.control).and_then(|found| found.revenue(&cx.control)) {
        Err(Error::Stopped) => Err(Error::Stopped.into()),
        found => Ok((format, found.ok())),
    }
}

pub fn revenue(call: &Call) -> SourceResult<Record> {
    let answer = solve(call)?;
    let found = &answer.equilibrium;
    let auction = answer.equilibrium.auction();
    let earned = found.revenue(call.control())?;
    let mut record = Record::new()
        .with("revenue", &earned.revenue)
        .with("efficiency", &earned.efficiency);
    let compared = inequivalence(auction)
        .map(|_| benchmark(&call.cx, auction))
        .transpose()?;
    if let Some((_, Some(other))) = &compared {
        record = record.with(
            "difference",
            subtract(&(&earned.revenue).into(), &(&other.revenue).into())?,
        );
    }
    let is_exact = earned.revenue.is_exact() && earned.efficiency.is_exact();
    let is_exact = is_exact
        && record
            .ready("difference")
            .is_none_or(|difference| difference.rational().is_ok());
    let explained = answer.clone();
    let drawn = answer.clone();
    Ok(finish(
        record,
        is_exact,
        earned.error.max(earned.sampling_error),
        found.largest_gain,
        found.method,
    )
    .explained(move |_, style| Ok(working::revenue(&explained, style)))
    .drawn(move |_, _| pages::schedules_figure(&drawn, &[Quantity::Payment]))
    .printed(move |_, style| pages::revenue(&answer, &earned, compared.as_ref(), style)))
}

pub fn reserve(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let name = call.game()?.name().to_string();
    let best = best_reserve(&view.0, call.control()).at(view.1)?;
    let record = Record::new()
        .with("reserve", &best.reserve)
        .with("revenue", &best.revenue);
    let explained = view.clone();
    let drawn = view.clone();
    let found = best.clone();
    let marked = best.clone();
    Ok(finish(
        record,
        best.revenue.is_exact(),
        best.reserve_error.max(best.revenue_error),
        best.largest_gain,
        best.method,
    )
    .explained(move |_, style| Ok(working::reserve(&explained.0, &found, style)))
    .drawn(move |cx, style| pages::reserve_figure(cx, &drawn.0, &marked, style))
    .printed(move |_, style| Ok(pages::reserve(&name, &view.0, &best, style))))
}
