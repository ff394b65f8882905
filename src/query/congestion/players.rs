//! `equilibria` of a congestion game with players.

use super::show;
use crate::diagnostic::SourceResult;
use crate::query::multiplayer::equilibria::all_by_counts;
use crate::query::multiplayer::found::{mixed_record, pure_record};
use crate::query::multiplayer::layout::Layout;
use crate::query::multiplayer::strategic::StrategicGame;
use crate::runtime::call::Call;
use crate::runtime::rules::congestion::view;
use crate::runtime::value::Record;
use selten_game::counts::Anonymous;
use selten_solve::congestion::{by_dominance, one_tally, pure_equilibria, symmetric_equilibria};
use selten_solve::multiplayer::Swaps;
use selten_solve::set::EquilibriumSet;

pub fn equilibria(call: &Call) -> SourceResult<Record> {
    let record = listing(call)?;
    Ok(show::with_loads(record, view(&call.cx, call.game()?)?))
}

/// Takes the cheapest solver that answers the words.
fn listing(call: &Call) -> SourceResult<Record> {
    let form = StrategicGame::of(call)?;
    let StrategicGame::Congestion(game) = form.clone() else {
        unreachable!("this case is for congestion games with players")
    };
    let control = call.control();
    let is_strict = call.has("strict");
    let is_symmetric = call.has("symmetric");

    // Best responses lower the potential, so they end at a pure equilibrium.
    if call.has("one") && !is_strict && !is_symmetric {
        let set = EquilibriumSet::one(one_tally(&game, control)?);
        return pure_record(call, form, set, "best_response");
    }

    if is_strict || call.has("pure") {
        let mut set = pure_equilibria(&game, is_strict, control)?;
        if is_symmetric {
            // Each class must be all on one choice.
            let classes = game.population().classes().len();
            let is_kept = set
                .corners
                .iter()
                .map(|corner| choices_taken(&corner.tally) == classes);
            set.retain(&Vec::from_iter(is_kept));
        }
        return pure_record(call, form, set, "counts");
    }

    // Mixed equilibria need no search if dominance leaves one profile.
    if let Some(only) = by_dominance(&game, control)? {
        return pure_record(
            call,
            form,
            EquilibriumSet::isolated(vec![only]),
            "dominance",
        );
    }
    let (set, layout) = if is_symmetric {
        (
            symmetric_equilibria(&game, control)?,
            Layout::by_class(game.population()),
        )
    } else {
        let (set, _) = all_by_counts(&*game, Swaps::Same, control)?;
        (set, Layout::by_player(&form, |_, _| true))
    };
    mixed_record(call, form, set, layout, "supports")
}

fn choices_taken(tally: &[usize]) -> usize {
    tally.iter().filter(|&&count| count > 0).count()
}
