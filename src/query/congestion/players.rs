//! `equilibria` of a congestion game with players.

use super::show;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::multiplayer::arena::StrategicGame;
use crate::query::multiplayer::equilibria::all_of_crowd;
use crate::query::multiplayer::found::{mixed_record, pure_record};
use crate::query::multiplayer::layout::Layout;
use crate::runtime::call::Call;
use crate::runtime::rules::congestion::view;
use crate::runtime::value::Record;
use selten_game::counts::Anonymous;
use selten_solve::congestion::{by_dominance, one_tally, pure_equilibria, symmetric_equilibria};
use selten_solve::multiplayer::Swaps;
use selten_solve::set::EquilibriumSet;

pub fn equilibria(call: &Call) -> SourceResult<Record> {
    let arena = StrategicGame::of(call)?;
    let control = call.control();
    let StrategicGame::Congestion(game) = &arena else {
        bail!(
            "{} is not a congestion game with players",
            call.subject.brief()
        )
    };
    let game = game.clone();
    let strict = call.has("strict");
    let symmetric = call.has("symmetric");
    let record = if call.has("one") && !strict && !symmetric {
        let set = EquilibriumSet::one(one_tally(&game, control)?);
        pure_record(call, arena, set, "best_response")?
    } else if strict || call.has("pure") {
        let mut set = pure_equilibria(&game, strict, control)?;
        if symmetric {
            // Each class must be all on one choice.
            let classes = game.population().classes().len();
            let taken = set
                .corners
                .iter()
                .map(|own| own.tally.iter().filter(|&&count| count > 0).count());
            set.retain(&Vec::from_iter(taken.map(|taken| taken == classes)));
        }
        pure_record(call, arena, set, "counts")?
    } else if let Some(only) = by_dominance(&game, control)? {
        pure_record(
            call,
            arena,
            EquilibriumSet::isolated(vec![only]),
            "dominance",
        )?
    } else if symmetric {
        let set = symmetric_equilibria(&game, control)?;
        mixed_record(
            call,
            arena,
            set,
            Layout::by_class(game.population()),
            "supports",
        )?
    } else {
        let (set, _) = all_of_crowd(&*game, Swaps::Same, control)?;
        let layout = Layout::by_player(&arena, |_, _| true);
        mixed_record(call, arena, set, layout, "supports")?
    };
    Ok(show::with_loads(record, view(&call.cx, call.game()?)?))
}
