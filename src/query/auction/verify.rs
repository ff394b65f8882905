//! `verify` on bid functions.

use super::pages::bound;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::phrase::Phrase;
use crate::query::common::profile::Profile;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::runtime::call::Call;
use crate::runtime::rules::auction::{function, view};
use crate::runtime::value::{Page, Record, Value};
use selten_game::auction::{Auction, Function};
use selten_math::Rational;
use selten_math::polynomial::Formula;
use selten_verify::auction::{BetterBid, Group, best_bid, best_bid_ex_post, unit_of_gain};
use selten_verify::{Rounded, Tolerance};

/// The most bidders whose values are listed.
const MOST_LISTED: usize = 6;

const INTERIM_METHOD: [&str; 2] = [
    "The rivals' bid functions are inverted to find what each bid wins. For some hundreds of each bidder's values,",
    "the bid is compared with a grid of others, and the best value and bid are then narrowed down.",
];

const EX_POST_METHOD: [&str; 2] = [
    "Against known bids, the best bid is the cheapest that wins, or none. Each bidder's is compared with it at",
    "thousands of profiles of values, among them those where a rival only just wins or loses.",
];

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let auction = &view.0;
    let control = call.control();
    let bids = call.require("profile", |profile| read_bids(call, auction, profile))?;

    let groups = Group::from_bids(auction, &bids, control).at(call.span_of("profile"))?;
    let (noun, method, better) = if call.has("ex_post") {
        let better = best_bid_ex_post(auction, &groups, control);
        ("ex post equilibrium", EX_POST_METHOD, better)
    } else {
        let better = best_bid(auction, &groups, control);
        ("Bayes–Nash equilibrium", INTERIM_METHOD, better)
    };
    let better = better.at(call.span_of("profile"))?;

    // The search is in floats, whatever the bids are.
    let stake = Rational::from_f64(unit_of_gain(auction)?).unwrap_or_default();
    let tolerance = Tolerance::new(Rounded::Payoffs, auction.bidders(), |_| [&stake]);
    let rounding = bound(tolerance.rounding(0).to_f64());

    let mut verdict = Verdict::new(call, noun, "search", &tolerance.allowing(call.epsilon()?))?;
    verdict.is_exact = false;
    verdict.assurance =
        format!("A search of values and bids found no gain above {rounding}.").into();
    verdict.weigh(deviation(better));
    Ok(verdict.into_record().explained(move |_, _| {
        let mut page = Page::default();
        for line in method {
            page.line(line);
        }
        Ok(page)
    }))
}

fn read_bids(call: &Call, auction: &Auction, profile: &Value) -> SourceResult<Vec<Function>> {
    let mut bids = vec![None; auction.bidders()];
    let mut last: Option<(Value, Function)> = None;
    for (bidder, strategy) in Profile::strategies(&call.cx, &auction.players, profile)? {
        let bid = match (&last, &strategy) {
            // Bidders with one strategy share one function, and so are searched once.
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
    if let Some(missing) = bids.iter().position(Option::is_none) {
        bail!(
            "the profile does not say what {} bids",
            auction.players[missing]
        );
    }
    Ok(bids.into_iter().flatten().collect())
}

fn deviation(better: BetterBid) -> Deviation {
    let BetterBid {
        bidder,
        value,
        bid,
        gain,
        values,
    } = better;
    let action = bid.map_or(Value::text("stay out"), Value::from);
    let how = Phrase::new(move |style| match bid {
        Some(bid) => format!("bidding {}", style.number(bid)),
        None => "staying out".into(),
    });
    let place = Phrase::new(move |style| match values.len() {
        1..=MOST_LISTED => format!("When the values are {}", style.numbers(&values)),
        _ => format!("With the value {}", style.number(value)),
    });
    Deviation::new(bidder, action, gain, how)
        .at(place)
        .with("value", value)
}
