//! `verify` on bid functions: by algebra where that can decide, and otherwise by a search.

use super::exact_verdict::ExactProfile;
use super::pages::bound;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::phrase::Phrase;
use crate::query::common::profile::Profile;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::runtime::call::Call;
use crate::runtime::rules::auction::{function, view};
use crate::runtime::value::{Page, Record, Value};
use selten_game::auction::{Auction, Format, Function};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};
use selten_solve::auction::optimal_mechanism;
use selten_verify::auction::{
    BetterBid, Group, Mechanism, best_bid, best_bid_ex_post, best_report, unit_of_gain,
};
use selten_verify::{Rounded, Tolerance};

/// The most bidders whose values are listed.
const MOST_LISTED: usize = 6;

/// How a verdict was reached, for `explain`.
type Working = [&'static str; 2];

const INTERIM_SEARCH: Working = [
    "The rivals' bid functions are inverted to find what each bid wins. For some hundreds of each bidder's values,",
    "the bid is compared with a grid of others, and the best value and bid are then narrowed down.",
];

const EX_POST_SEARCH: Working = [
    "Against known bids, the best bid is the cheapest that wins, or none. Each bidder's is compared with it at",
    "thousands of profiles of values, among them those where a rival only just wins or loses.",
];

const DOMINANCE: Working = [
    "A bid does not set the price: it only says at which prices the bidder wins.",
    "Winning pays just when the price is below the value, so b(v) = v is best whatever the others do.",
];

const PROOF: Working = [
    "The bids rise, so a bidder in effect chooses the value z as which to bid. By algebra, the payoff's slope in z is zero at",
    "their own value, and rises with that value. The lowest bid is no higher than it need be, and those who stay out lose nothing.",
];

const EXACT_RESPONSE: Working = [
    "The rivals' bids rise, so a bidder in effect chooses the highest value z to beat. The payoff is a ratio of polynomials",
    "in z, whose peaks are found exactly and compared with bidding the reserve and with staying out.",
];

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let auction = &view.0;
    let is_ex_post = call.has("ex_post");
    let place = call.span_of("profile");
    let strategies = call.require("profile", |profile| read_strategies(call, auction, profile))?;
    let profile = ExactProfile {
        cx: &call.cx,
        auction,
        strategies: &strategies,
    };
    let mut mechanism = None;
    if auction.terms.format == Format::Optimal {
        mechanism = Some(optimal_mechanism(auction, call.control()).at(view.1)?);
    }

    // A proof needs no search.
    let is_dominant = profile.is_dominant().at(place)?;
    if is_dominant || (!is_ex_post && profile.is_equilibrium().at(place)?) {
        let mut verdict = verdict(call, auction, Rounded::Nothing)?;
        verdict.assurance = "No value gains by any other bid.".into();
        return Ok(record(verdict, if is_dominant { DOMINANCE } else { PROOF }));
    }
    let better = search(call, auction, &strategies, mechanism.as_deref()).at(place)?;

    // What the search found is worked out exactly, if it can be.
    let rounding = tolerance(auction, Rounded::Payoffs)?.rounding(0).to_f64();
    let allowed = Real::from(call.epsilon()?.unwrap_or_default());
    if !is_ex_post
        && let Some((value, exact)) = profile.refutation(&better, rounding).at(place)?
        && exact.gain.compare(&allowed).is_gt()
    {
        let mut verdict = verdict(call, auction, Rounded::Nothing)?;
        verdict.weigh(deviation(
            better.bidder,
            value.into(),
            exact.bid,
            exact.gain,
        ));
        return Ok(record(verdict, EXACT_RESPONSE));
    }

    let mut verdict = verdict(call, auction, Rounded::Payoffs)?;
    let rounding = bound(rounding);
    verdict.assurance =
        format!("A search of values and bids found no gain above {rounding}.").into();
    let bid = better.bid.map(Real::from);
    let mut found = deviation(better.bidder, better.value.into(), bid, better.gain.into());
    let BetterBid { values, .. } = better;
    if (1..=MOST_LISTED).contains(&values.len()) {
        found = found.at(Phrase::new(move |style| {
            format!("When the values are {}", style.numbers(&values))
        }));
    }
    verdict.weigh(found);
    Ok(record(
        verdict,
        if is_ex_post {
            EX_POST_SEARCH
        } else {
            INTERIM_SEARCH
        },
    ))
}

fn search(
    call: &Call,
    auction: &Auction,
    strategies: &[Value],
    mechanism: Option<&Mechanism>,
) -> SourceResult<BetterBid> {
    let control = call.control();
    let is_ex_post = call.has("ex_post");
    let groups = Group::from_bids(auction, &functions(call, strategies)?, control)?;
    Ok(match mechanism {
        Some(mechanism) => best_report(auction, &mechanism.by_kind, &groups, is_ex_post, control)?,
        None if is_ex_post => best_bid_ex_post(auction, &groups, control)?,
        None => best_bid(auction, &groups, control)?,
    })
}

fn tolerance(auction: &Auction, rounded: Rounded) -> SourceResult<Tolerance> {
    let stake = Rational::from_f64(unit_of_gain(auction)?).unwrap_or_default();
    Ok(Tolerance::new(rounded, auction.bidders(), |_| [&stake]))
}

/// That of algebra if nothing was rounded, and otherwise that of a search.
fn verdict(call: &Call, auction: &Auction, rounded: Rounded) -> SourceResult<Verdict> {
    let noun = match call.has("ex_post") {
        true => "ex post equilibrium",
        false => "Bayes–Nash equilibrium",
    };
    let is_exact = matches!(rounded, Rounded::Nothing);
    let method = if is_exact { "algebra" } else { "search" };
    let tolerance = tolerance(auction, rounded)?.allowing(call.epsilon()?);
    let mut verdict = Verdict::new(call, noun, method, &tolerance)?;
    verdict.is_exact = is_exact;
    Ok(verdict)
}

fn record(verdict: Verdict, working: Working) -> Record {
    verdict.into_record().explained(move |_, _| {
        let mut page = Page::default();
        for line in working {
            page.line(line);
        }
        Ok(page)
    })
}

/// By bidder: a function or a number.
fn read_strategies(call: &Call, auction: &Auction, profile: &Value) -> SourceResult<Vec<Value>> {
    let mut strategies = vec![None; auction.bidders()];
    for (bidder, strategy) in Profile::strategies(&call.cx, &auction.players, profile)? {
        if !strategy.is_number() && !matches!(strategy, Value::Function(_)) {
            return Err(strategy.unexpected("a bid function, such as `v => v / 2`"));
        }
        strategies[bidder] = Some(strategy);
    }
    if let Some(missing) = strategies.iter().position(Option::is_none) {
        bail!(
            "the profile does not say what {} bids",
            auction.players[missing]
        );
    }
    Ok(strategies.into_iter().flatten().collect())
}

fn functions(call: &Call, strategies: &[Value]) -> SourceResult<Vec<Function>> {
    let mut bids: Vec<Function> = Vec::new();
    for (bidder, strategy) in strategies.iter().enumerate() {
        bids.push(match strategy {
            // Bidders with one strategy share one function.
            _ if bidder > 0 && strategies[bidder - 1] == *strategy => bids[bidder - 1].clone(),
            Value::Function(_) => function(&call.cx, strategy, 1, |value| value)?,
            _ => Function::from_formula(Formula::constant(strategy.rounded()?)),
        });
    }
    Ok(bids)
}

/// Without a bid, it is to stay out.
fn deviation(bidder: usize, value: Real, bid: Option<Real>, gain: Real) -> Deviation {
    let action = bid.as_ref().map_or(Value::text("stay out"), Value::from);
    let how = Phrase::new(move |style| match &bid {
        Some(bid) => format!("bidding {}", style.number(bid)),
        None => "staying out".into(),
    });
    let field = Value::from(&value);
    let place = Phrase::new(move |style| format!("With the value {}", style.number(&value)));
    Deviation::new(bidder, action, gain, how)
        .at(place)
        .with("value", field)
}
