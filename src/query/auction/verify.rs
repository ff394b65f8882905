//! `verify` on bid functions.

use super::pages::bound;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::rules::auction::{function, view};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::auction::{Auction, Function};
use selten_math::Rational;
use selten_math::polynomial::Formula;
use selten_verify::auction::{BetterBid, Group, best_bid, best_bid_ex_post, unit_of_gain};
use selten_verify::{Rounded, Tolerance};

/// The most bidders whose values are listed.
const MOST_LISTED: usize = 6;

fn bids(call: &Call, auction: &Auction, profile: &Value) -> SourceResult<Vec<Function>> {
    let mut bids = vec![None; auction.bidders()];
    let mut last: Option<(Value, Function)> = None;
    for (bidder, strategy) in Profile::strategies(&call.cx, &auction.players, profile)? {
        let bid = match (&last, &strategy) {
            (Some((same, bid)), _) if *same == strategy => bid.clone(),
            (_, Value::Function(_)) => function(&call.cx, &strategy, 1, |value| value)?,
            _ if strategy.is_number() => {
                Function::from_formula(Formula::constant(strategy.rounded()?))
            }
            _ => return Err(strategy.unexpected("a bid function, such as `v => v / 2`")),
        };
        bids[bidder] = Some(bid.clone());
        last = Some((strategy, bid));
    }
    match bids.iter().position(Option::is_none) {
        Some(missing) => bail!(
            "the profile does not say what {} bids",
            auction.players[missing]
        ),
        None => Ok(bids.into_iter().flatten().collect()),
    }
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let is_ex_post = call.has("ex_post");
    let auction = &view.0;
    let bids = call.require("profile", |profile| bids(call, auction, profile))?;
    let search = if is_ex_post {
        best_bid_ex_post
    } else {
        best_bid
    };
    let better = Group::from_bids(auction, &bids, call.control())
        .and_then(|groups| search(auction, &groups, call.control()));
    let better = better.at(call.span_of("profile"))?;
    let stake = Rational::from_f64(unit_of_gain(auction)?).unwrap_or_default();
    let allowed = call
        .tolerance(|_| Tolerance::new(Rounded::Payoffs, 1, |_| [&stake]))?
        .allowed(0)
        .to_f64();
    let holds = better.gain <= allowed;
    let game = call.game()?.name().to_string();
    let mut record = Record::new().with("holds", holds);
    if !holds {
        let deviation = better.bid.map_or(Value::text("stay out"), Value::from);
        record = record
            .with("player", &auction.players[better.bidder])
            .with("value", better.value)
            .with("deviation", deviation);
    }
    let concept = if is_ex_post {
        "an ex post equilibrium"
    } else {
        "a Bayes–Nash equilibrium"
    };
    let working = move |_: &_, _: &_| {
        let mut page = Page::default();
        let text = match is_ex_post {
            true => {
                "Against known bids, the best bid is the cheapest that wins, or none. Each bidder's is compared with it at\nthousands of profiles of values, among them those where a rival only just wins or loses."
            }
            false => {
                "The rivals' bid functions are inverted to find what each bid wins. For some hundreds of each bidder's values,\nthe bid is compared with a grid of others, and the best value and bid are then narrowed down."
            }
        };
        text.lines().for_each(|line| _ = page.line(line));
        Ok(page)
    };
    Ok(record
        .with("gain", better.gain)
        .with("exact", false)
        .with("method", "search")
        .explained(working)
        .printed(move |_, style| {
            let mut page = Page::new(format!(
                "The profile is {}{concept} of {game} (approximate)",
                if holds { "" } else { "not " }
            ));
            page.line(match holds {
                true => format!(
                    "  A search of values and bids found no gain above {}.",
                    bound(allowed)
                ),
                false => format!("  {}", deviation_text(&view.0, &better, style)),
            });
            Ok(page)
        }))
}

fn deviation_text(auction: &Auction, better: &BetterBid, style: &Style) -> String {
    let action = better.bid.map_or("staying out".into(), |bid| {
        format!("bidding {}", style.number(bid))
    });
    let bidder = &auction.players[better.bidder];
    let gain = style.number(better.gain);
    match better.values.len() {
        1..=MOST_LISTED => {
            format!(
                "When the values are {}, {bidder} gains {gain} by {action}.",
                style.numbers(&better.values)
            )
        }
        _ => format!(
            "With the value {}, {bidder} gains {gain} by {action}.",
            style.number(better.value)
        ),
    }
}
