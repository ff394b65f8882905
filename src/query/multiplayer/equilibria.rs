//! `equilibria` for tables of other than two players, and for interchangeable families.

use std::sync::Arc;

use super::arena::StrategicGame;
use super::found::{Entries, Found, Mixed};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::rules::counts;
use crate::runtime::value::Record;
use selten_game::Table;
use selten_game::counts::{Anonymous, Counts, Population};
use selten_math::{Control, Error, Integer, Result};
use selten_solve::congestion::wardrop::ONLY_ONE;
use selten_solve::multiplayer::counts::{one_symmetric, pure_tallies, symmetric_equilibria};
use selten_solve::multiplayer::elimination::eliminate;
use selten_solve::multiplayer::{
    Equilibria, Equilibrium, Swaps, all_equilibria, one_equilibrium, refuse_if_long,
};
use selten_solve::table::{Dominance, dominant_actions, undominated_actions};

/// Pure equilibria are listed with every order of the players if that takes no more actions than this in all.
const MAX_LISTED_ACTIONS: usize = 2_000_000;

fn alone(found: Equilibrium) -> Equilibria {
    Equilibria {
        listed: vec![found],
        components: 1,
        ..Equilibria::default()
    }
}

fn only_one(call: &Call) -> Option<String> {
    call.has("one").then(|| ONLY_ONE.into())
}

fn symmetric(call: &Call, game: &Counts) -> Result<(Equilibria, &'static str)> {
    match call.has("one") {
        true => Ok((alone(one_symmetric(game, call.control())?), "logit")),
        false => Ok((symmetric_equilibria(game, call.control())?, "supports")),
    }
}

pub fn of_table(call: &Call) -> SourceResult<Record> {
    let whole = call.game()?.table(&call.cx)?;
    let control = call.control();
    let arena = StrategicGame::Table(whole.clone());
    // An equilibrium among the undominated actions is one of the whole game.
    let mut kept = whole.all_actions();
    let mut table = whole.clone();
    if call.has("undominated") {
        kept = undominated_actions(&whole, control)?;
        table = Arc::new(whole.restricted(&kept)?);
    }
    if call.has("symmetric") {
        let not_symmetric = || {
            let error =
                Diagnostic::new(format!("{} is not a symmetric game", call.subject.brief()))
                    .at(call.span_of("symmetric"));
            error.help("that needs the same actions for all, and payoffs that change places when two players do")
        };
        let matching = whole
            .symmetry()
            .and(table.symmetry())
            .ok_or_else(not_symmetric)?;
        let (found, method) = symmetric(call, &Counts::from_table(&table, &matching)?)?;
        let places = |(player, size): (usize, usize)| {
            (0..size)
                .map(|action| {
                    matching[player]
                        .iter()
                        .position(|&own| kept[player][own] == action)
                })
                .collect()
        };
        let mixed = Mixed {
            found,
            blocks: vec![0; kept.len()],
            places: whole.sizes().into_iter().enumerate().map(places).collect(),
        };
        return Found::record(call, arena, Entries::Mixed(mixed), only_one(call), method);
    }
    let (found, method) = match call.has("one") {
        true => (alone(one_equilibrium(&table, control)?), "logit"),
        false => (
            all_equilibria(&table, Swaps::Distinct, control)?,
            "supports",
        ),
    };
    let mixed = Mixed::by_player(&arena, found, &|player, action| {
        kept[player].binary_search(&action).is_ok()
    });
    Found::record(call, arena, Entries::Mixed(mixed), only_one(call), method)
}

pub fn of_family(call: &Call) -> SourceResult<Record> {
    let game = counts::view(&call.cx, call.game()?)?;
    let control = call.control();
    let arena = StrategicGame::Family(game.clone());
    let is_pure = ["pure", "strict", "dominant"]
        .iter()
        .any(|word| call.has(word));
    if is_pure || call.has("one") {
        let mut tallies = pure_tallies(&game, call.has("strict"), control)?;
        if call.has("dominant") {
            let dominant = dominant_actions(&game.against_all()?, 0, control)?.actions;
            tallies.retain(|tally| {
                (0..tally.len()).all(|action| tally[action] == 0 || dominant.contains(&action))
            });
        }
        tallies.retain(|tally| !call.has("symmetric") || tally.contains(&arena.players().len()));
        if is_pure || !tallies.is_empty() {
            let (entries, missing) = match call.has("one") && !tallies.is_empty() {
                true => (Entries::Tallies(tallies[..1].to_vec()), only_one(call)),
                false => in_every_order(game.population(), tallies),
            };
            return Found::record(call, arena, entries, missing, "counts");
        }
    }
    if call.has("symmetric") || call.has("one") {
        let (found, method) = symmetric(call, &game)?;
        return Found::record(
            call,
            arena.clone(),
            Entries::Mixed(Mixed::by_class(&arena, found)),
            only_one(call),
            method,
        );
    }
    let (kept, rest) = without_dominated(&game, control)?;
    let mixed = match kept[..] {
        [only] => {
            let tally = (0..game.actions().len()).map(|action| {
                if action == only {
                    arena.players().len()
                } else {
                    0
                }
            });
            return Found::record(
                call,
                arena.clone(),
                Entries::Tallies(vec![tally.collect()]),
                None,
                "dominance",
            );
        }
        _ => all_of_crowd(&rest, Swaps::Distinct, control)?.0,
    };
    let mixed = Mixed::by_player(&arena, mixed, &|_, action| kept.contains(&action));
    Found::record(call, arena, Entries::Mixed(mixed), None, "supports")
}

/// The actions that survive strict dominance, and the game of those.
pub fn without_dominated(game: &Counts, control: &Control) -> Result<(Vec<usize>, Counts)> {
    let kept = eliminate(game, Dominance::QUICK, usize::MAX, control)?.0;
    game.restricted(&kept, control).map(|rest| (kept, rest))
}

/// Every equilibrium, mixed ones too, and the table that they were found in.
pub fn all_of_crowd(
    game: &dyn Anonymous,
    swaps: Swaps,
    control: &Control,
) -> SourceResult<(Equilibria, Table)> {
    const BUILT_ANYWAY: usize = 100_000;
    let population = game.population();
    let players = 0..population.players().len();
    let sizes: Vec<usize> = players
        .clone()
        .map(|player| population.actions(player).len())
        .collect();
    let solve = || {
        // A small table may yet shrink by dominance.
        if sizes
            .iter()
            .fold(1usize, |cells, &size| cells.saturating_mul(size))
            > BUILT_ANYWAY
        {
            let twin = |player: usize| {
                player
                    .checked_sub(1)
                    .filter(|&own| population.class_of(own) == population.class_of(player))
            };
            refuse_if_long(
                &sizes,
                &players.clone().map(twin).collect::<Vec<_>>(),
                control,
            )?;
        }
        let table = game.table(control)?;
        Ok((all_equilibria(&table, swaps, control)?, table))
    };
    solve().map_err(|error: Error| match error {
        Error::Limit(_) => Diagnostic::from(error)
            .help("among many players, `equilibria pure` and `equilibria symmetric` are quick"),
        other => other.into(),
    })
}

fn in_every_order(population: &Population, tallies: Vec<Vec<usize>>) -> (Entries, Option<String>) {
    let total: Integer = tallies
        .iter()
        .take(MAX_LISTED_ACTIONS)
        .map(|tally| population.arrangements(tally))
        .sum();
    if &total * population.players().len() > MAX_LISTED_ACTIONS.into()
        && total > tallies.len().into()
    {
        let digits = total.to_string();
        let total = if digits.len() > 15 {
            format!("over 10^{}", digits.len() - 1)
        } else {
            digits
        };
        return (
            Entries::Tallies(tallies),
            Some(format!(
                "the players can change places in each of these, which makes {total} in all"
            )),
        );
    }
    let mut profiles = Vec::new();
    for mut actions in tallies.iter().map(|tally| population.assign(tally)) {
        profiles.push(actions.clone());
        while Population::next_permutation(&mut actions) {
            profiles.push(actions.clone());
        }
    }
    profiles.sort();
    (Entries::Profiles(profiles), None)
}
