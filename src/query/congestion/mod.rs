//! The queries on congestion games, with players or with a continuum of traffic.
//!
//! Nothing here solves. A query that has no case here is asked of the game's table, if it has players and is small.

mod dynamics;
mod flows;
mod players;
mod show;
mod traffic;
mod trips;

use crate::diagnostic::SourceResult;
use crate::query::multiplayer::anonymous;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, When};
use crate::runtime::catalogue::{Area, Case, Condition};
use crate::runtime::eval::Kind;
use crate::runtime::rules::congestion::{Users, view};

const KIND: &[Kind] = &[Kind::Congestion];

fn has_players(call: &Call) -> SourceResult<bool> {
    Ok(matches!(
        view(&call.cx, call.game()?)?.users,
        Users::Players(_)
    ))
}

const PLAYERS: &[Condition] = &[When(has_players)];
const TRAFFIC: &[Condition] = &[When(|call| Ok(!has_players(call)?))];

pub static AREA: Area = Area {
    cases: &[
        Case::new("show", KIND, show::show).shortcut(),
        Case::new("info", KIND, anonymous::info)
            .provided(PLAYERS)
            .shortcut(),
        Case::new("equilibria", KIND, players::equilibria)
            .honouring(&["one", "pure", "strict", "symmetric", "outcomes"])
            .provided(PLAYERS)
            .shortcut(),
        Case::new("expected", KIND, anonymous::expected)
            .honouring(&["profile"])
            .provided(PLAYERS)
            .shortcut(),
        Case::new("best_response", KIND, anonymous::best_response)
            .honouring(&["player", "profile"])
            .provided(PLAYERS)
            .shortcut(),
        Case::new("verify", KIND, anonymous::verify)
            .honouring(anonymous::VERIFIED)
            .provided(PLAYERS)
            .shortcut(),
        Case::new("dynamics", KIND, dynamics::best_response)
            .honouring(&["best_response", "T", "start", "until", "file"])
            .provided(&[When(has_players), Asks(&["best_response"])])
            .shortcut(),
        Case::new("info", KIND, flows::info).provided(TRAFFIC),
        Case::new("equilibria", KIND, traffic::equilibria)
            .honouring(&["one", "pure", "outcomes"])
            .provided(TRAFFIC),
        Case::new("expected", KIND, flows::expected)
            .honouring(&["profile"])
            .provided(TRAFFIC),
        Case::new("verify", KIND, flows::verify)
            .honouring(&["nash", "equilibria", "profile", "epsilon"])
            .provided(TRAFFIC),
        Case::new("anarchy", KIND, traffic::anarchy)
            .honouring(&["pure"])
            .provided(TRAFFIC),
        Case::new("potential", KIND, traffic::potential).provided(TRAFFIC),
    ],
    ..Area::EMPTY
};
