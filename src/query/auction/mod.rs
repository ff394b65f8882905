//! The `auction` query, `verify` on bid functions, and the continuous distributions.
//!
//! Nothing here integrates or searches.

mod answer;
mod distributions;
mod exact_verdict;
mod figures;
mod optimal;
mod pages;
mod reserve;
mod revenue;
mod schedules;
mod show;
mod verify;
mod virtual_values;
mod working;

use crate::diagnostic::counted;
use crate::runtime::catalogue::Condition::Asks;
use crate::runtime::catalogue::{Area, Case, Field, Query, Shape, Word};
use crate::runtime::eval::Kind;
use crate::runtime::value::Value;
use selten_game::auction::Auction;

const AUCTION: &[Kind] = &[Kind::Auction];
const BY_PLAYER: Shape = Shape::Map(&Shape::Function);

pub static AREA: Area = Area {
    queries: &[Query {
        name: "auction",
        help: "The equilibrium of an auction with continuous values: its bids, payments, revenue or best reserve.",
        example: "game Sale {\n  players Bidder[1..3]\n  types Bidder[i] ~ uniform(0, 1)\n  auction first_price\n}\nauction bid",
        words: &[
            Word::new("bid", "the bid as a function of the value; the default"),
            Word::new(
                "payment",
                "the expected payment and the chance to win, as functions of the value",
            ),
            Word::new(
                "revenue",
                "the seller's expected revenue, and the efficiency",
            ),
            Word::new("reserve", "the reserve that earns most, and its revenue"),
        ],
        fields: &[
            Field::new("bid", Shape::Function, "of the value, if all bid alike"),
            Field::new("bids", BY_PLAYER, "the same by player"),
            Field::new(
                "strategies",
                BY_PLAYER,
                "the bids as a profile, for `verify`",
            ),
            Field::new(
                "formula",
                Shape::Label,
                "the bid or the payment as text, if it has a closed form",
            ),
            Field::new(
                "payment",
                Shape::Function,
                "what a bidder with a value expects to pay, if the bidders are equal",
            ),
            Field::new("payments", BY_PLAYER, "the same by player"),
            Field::new(
                "win",
                Shape::Function,
                "the chance that a bidder with a value wins, if the bidders are equal",
            ),
            Field::new("wins", BY_PLAYER, "the same by player"),
            Field::new("revenue", Shape::Number, "the seller's, in expectation"),
            Field::new(
                "efficiency",
                Shape::Number,
                "the expected worth of what is sold, as a share of the most possible",
            ),
            Field::new(
                "difference",
                Shape::Number,
                "the revenue less that at the second price; at the second price, less that at the first",
            ),
            Field::new("reserve", Shape::Number, "the best one"),
            Field::new(
                "reserves",
                Shape::Map(&Shape::Number),
                "in an optimal auction, the least value with which each player may win",
            ),
            Field::new(
                "error",
                Shape::Number,
                "an estimate of the largest error; 0 if the answer is exact",
            ),
            Field::new(
                "gain",
                Shape::Number,
                "the most that any type was found to gain by another bid; exactly 0 if it is proved that none does",
            ),
            Field::EXACT,
            Field::METHOD,
        ],
        ..Query::BLANK
    }],
    cases: &[
        Case::new("auction", AUCTION, schedules::bid).honouring(&["bid"]),
        Case::new("auction", AUCTION, schedules::payment)
            .honouring(&["payment"])
            .provided(&[Asks(&["payment"])]),
        Case::new("auction", AUCTION, revenue::revenue)
            .honouring(&["revenue"])
            .provided(&[Asks(&["revenue"])]),
        Case::new("auction", AUCTION, reserve::reserve)
            .honouring(&["reserve"])
            .provided(&[Asks(&["reserve"])]),
        Case::new("verify", AUCTION, verify::run)
            .honouring(&["nash", "equilibria", "profile", "epsilon"])
            .words(&[
                Word::new("bne", "a Bayes–Nash equilibrium"),
                Word::new(
                    "ex_post",
                    "an equilibrium even when all the types are known",
                ),
            ])
            .fields(&[Field::new(
                "value",
                Shape::Number,
                "in an auction, the value at which the player deviates",
            )]),
        Case::new("show", AUCTION, show::show),
        Case::new("info", AUCTION, show::info),
    ],
    builtins: distributions::BUILTINS,
    ..Area::EMPTY
};

fn format_text(auction: &Auction) -> String {
    match auction.is_dutch {
        true => "Dutch".into(),
        false => auction.terms.format.to_string(),
    }
}

/// `first-price, 3 bidders, reserve 1/2`.
fn terms_text(auction: &Auction, with_reserve: bool) -> String {
    let terms = &auction.terms;
    let reserve = if auction.is_exact {
        Value::from(&terms.reserve)
    } else {
        terms.reserve.to_f64().into()
    };
    let parts = [
        Some(format_text(auction)),
        Some(counted(auction.bidders(), "bidder")),
        (terms.units > 1).then(|| counted(terms.units, "unit")),
        (with_reserve && !terms.reserve.is_zero()).then(|| format!("reserve {reserve}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `Small`, or `Bidder[1] and 2 more`.
fn kind_name(auction: &Auction, kind: usize) -> String {
    match auction.kinds[kind].members[..] {
        [first, second] => format!("{} and {}", auction.players[first], auction.players[second]),
        [first, _, ref rest @ ..] => {
            format!("{} and {} more", auction.players[first], rest.len() + 1)
        }
        ref alone => auction.players[alone[0]].to_string(),
    }
}
