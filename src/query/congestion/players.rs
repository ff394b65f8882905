//! `equilibria` of a congestion game with players.

use super::show;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::multiplayer::arena::StrategicGame;
use crate::query::multiplayer::equilibria::all_of_crowd;
use crate::query::multiplayer::found::{Entries, Found, Mixed};
use crate::runtime::call::Call;
use crate::runtime::rules::congestion::view;
use crate::runtime::value::Record;
use selten_game::counts::Anonymous;
use selten_solve::congestion::wardrop::ONLY_ONE;
use selten_solve::congestion::{by_dominance, one_tally, pure_equilibria, symmetric_equilibria};
use selten_solve::multiplayer::Swaps;

pub fn equilibria(call: &Call) -> SourceResult<Record> {
    let arena = StrategicGame::of(call)?;
    let control = call.control();
    let StrategicGame::Congestion(game) = &arena else {
        bail!(
            "{} is not a congestion game with players",
            call.subject.brief()
        )
    };
    let strict = call.has("strict");
    let symmetric = call.has("symmetric");
    let (mut entries, mut missing, method) = if call.has("one") && !strict && !symmetric {
        (
            Entries::Tallies(vec![one_tally(game, control)?]),
            None,
            "best_response",
        )
    } else if strict || call.has("pure") {
        let mut found = pure_equilibria(game, strict, control)?;
        let classes = game.population().classes().len();
        found.tallies.retain(|tally| {
            !symmetric || tally.iter().filter(|&&count| count > 0).count() == classes
        });
        (
            Entries::Tallies(found.tallies),
            found.unfinished.map(|reason| reason.to_string()),
            "counts",
        )
    } else if let Some(tally) = by_dominance(game, control)? {
        (Entries::Tallies(vec![tally]), None, "dominance")
    } else if symmetric {
        (
            Entries::Mixed(Mixed::by_class(
                &arena,
                symmetric_equilibria(game, control)?,
            )),
            None,
            "supports",
        )
    } else {
        let found = all_of_crowd(&**game, Swaps::Same, control)?.0;
        (
            Entries::Mixed(Mixed::by_player(&arena, found, &|_, _| true)),
            None,
            "supports",
        )
    };
    if call.has("one") && entries.keep_first() {
        missing = Some(ONLY_ONE.into());
    }
    let record = Found::record(call, arena, entries, missing, method)?;
    Ok(show::with_loads(record, view(&call.cx, call.game()?)?))
}
