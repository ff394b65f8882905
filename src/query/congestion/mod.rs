//! The queries on congestion games, with players or with a continuum of traffic.
//!
//! Nothing here solves. A query that has no case here is asked of the game's table, if it has players and is small.

mod dynamics;
mod players;
mod show;
mod traffic;

use crate::diagnostic::SourceResult;
use crate::query::multiplayer::{anarchy, crowd, potential};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Area, Case};
use crate::runtime::eval::Kind;
use crate::runtime::rules::congestion::{Users, view};

const KIND: &[Kind] = &[Kind::Congestion];

fn has_players(call: &Call) -> SourceResult<bool> {
    Ok(matches!(
        view(&call.cx, call.game()?)?.users,
        Users::Players(_)
    ))
}

fn is_traffic(call: &Call) -> SourceResult<bool> {
    has_players(call).map(|has_players| !has_players)
}

pub static AREA: Area = Area {
    cases: &[
        Case::new("show", KIND, show::show),
        Case::new("info", KIND, crowd::info).when(has_players),
        Case::new("equilibria", KIND, players::equilibria)
            .honouring(&["one", "pure", "strict", "symmetric", "outcomes"])
            .when(has_players),
        Case::new("expected", KIND, crowd::expected)
            .honouring(&["profile"])
            .when(has_players),
        Case::new("best_response", KIND, crowd::best_response)
            .honouring(&["player", "profile"])
            .when(has_players),
        Case::new("verify", KIND, crowd::verify)
            .honouring(crowd::VERIFIED)
            .when(has_players),
        Case::new("anarchy", KIND, anarchy::answer)
            .honouring(&["pure"])
            .when(has_players),
        Case::new("potential", KIND, potential::answer).when(has_players),
        Case::new("dynamics", KIND, dynamics::best_response)
            .honouring(&["best_response", "T", "start", "until", "file"])
            .when(|call| Ok(call.has("best_response") && has_players(call)?)),
        Case::new("info", KIND, traffic::info).when(is_traffic),
        Case::new("equilibria", KIND, traffic::equilibria)
            .honouring(&["one", "pure", "outcomes"])
            .when(is_traffic),
        Case::new("expected", KIND, traffic::expected)
            .honouring(&["profile"])
            .when(is_traffic),
        Case::new("verify", KIND, traffic::verify)
            .honouring(&["nash", "equilibria", "profile", "epsilon"])
            .when(is_traffic),
        Case::new("anarchy", KIND, traffic::anarchy)
            .honouring(&["pure"])
            .when(is_traffic),
        Case::new("potential", KIND, traffic::potential).when(is_traffic),
    ],
    ..Area::EMPTY
};
