//! `equilibria` for tables of other than two players, and for interchangeable families.

use std::sync::Arc;

use super::found::{mixed_record, pure_record};
use super::layout::Layout;
use super::strategic::StrategicGame;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::rules::counts;
use crate::runtime::value::Record;
use selten_game::Table;
use selten_game::counts::{Anonymous, Counts, Population};
use selten_math::{Control, Error, Integer, Result};
use selten_solve::multiplayer::counts::{one_symmetric, pure_tallies, symmetric_equilibria};
use selten_solve::multiplayer::elimination::eliminate;
use selten_solve::multiplayer::{Swaps, all_equilibria, one_equilibrium, refuse_if_long};
use selten_solve::set::{EquilibriumSet, Reason};
use selten_solve::table::{Dominance, dominant_actions, undominated_actions};
use selten_verify::Checked;
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::counts::{PureProfile, check_tally};

/// Pure equilibria are listed with every order of the players if that takes no more actions than this in all.
const MAX_LISTED_ACTIONS: usize = 2_000_000;
/// A table with no more cells than this is built even if its search looks too long, since dominance may shrink it.
const BUILT_ANYWAY: usize = 100_000;

fn symmetric(call: &Call, game: &Counts) -> Result<(EquilibriumSet<RealProfile>, &'static str)> {
    if call.has("one") {
        Ok((
            EquilibriumSet::one(one_symmetric(game, call.control())?),
            "logit",
        ))
    } else {
        Ok((symmetric_equilibria(game, call.control())?, "supports"))
    }
}

pub fn of_table(call: &Call) -> SourceResult<Record> {
    let whole = call.game()?.table(&call.cx)?;
    let control = call.control();
    let game = StrategicGame::Table(whole.clone());

    // An equilibrium among the undominated actions is one of the whole game.
    let mut kept = whole.all_actions();
    let mut table = whole.clone();
    if call.has("undominated") {
        kept = undominated_actions(&whole, control)?;
        table = Arc::new(whole.restricted(&kept)?);
    }

    if call.has("symmetric") {
        let matching = table
            .symmetry()
            .expect("a symmetric game stays so without its dominated actions");
        let (set, method) = symmetric(call, &Counts::from_table(&table, &matching)?)?;
        return mixed_record(
            call,
            game,
            set,
            shared_layout(&whole, &kept, &matching),
            method,
        );
    }

    let layout = Layout::by_player(&game, |player, action| {
        kept[player].binary_search(&action).is_ok()
    });
    if call.has("one") {
        let set = EquilibriumSet::one(one_equilibrium(&table, control)?);
        return mixed_record(call, game, set, layout, "logit");
    }
    let set = all_equilibria(&table, Swaps::Distinct, control)?;
    mixed_record(call, game, set, layout, "supports")
}

/// One block for all players. `matching` lists each player's `kept` actions in the order of that block.
fn shared_layout(table: &Table, kept: &[Vec<usize>], matching: &[Vec<usize>]) -> Layout {
    let mut layout = Layout::default();
    for (player, size) in table.sizes().into_iter().enumerate() {
        let mut places = vec![None; size];
        for (place, &own) in matching[player].iter().enumerate() {
            places[kept[player][own]] = Some(place);
        }
        layout.blocks.push(0);
        layout.places.push(places);
    }
    layout
}

pub fn of_family(call: &Call) -> SourceResult<Record> {
    let family = counts::view(&call.cx, call.game()?)?;
    let population = family.population();
    let control = call.control();
    let game = StrategicGame::Family(family.clone());

    // A pure one is the quickest answer to `one`, too.
    let is_pure = ["pure", "strict", "dominant"]
        .iter()
        .any(|word| call.has(word));
    if is_pure || call.has("one") {
        let tallies = pure_of_family(call, &family)?;
        if !call.has("one") {
            return pure_record(call, game, in_every_order(population, tallies), "counts");
        } else if is_pure || !tallies.is_empty() {
            return pure_record(call, game, EquilibriumSet::isolated(tallies), "counts");
        }
    }

    if call.has("symmetric") || call.has("one") {
        let (set, method) = symmetric(call, &family)?;
        return mixed_record(call, game, set, Layout::by_class(population), method);
    }

    let (kept, rest) = without_dominated(&family, control)?;
    if let [only] = kept[..] {
        let mut tally = vec![0; family.actions().len()];
        tally[only] = population.players().len();
        let set = EquilibriumSet::isolated(vec![check_tally(&*family, &tally, control)?]);
        return pure_record(call, game, set, "dominance");
    }
    let (set, _) = all_by_counts(&rest, Swaps::Distinct, control)?;
    let layout = Layout::by_player(&game, |_, action| kept.contains(&action));
    mixed_record(call, game, set, layout, "supports")
}

/// One for each tally that the words allow.
fn pure_of_family(call: &Call, family: &Counts) -> Result<Vec<Checked<PureProfile>>> {
    let mut found = pure_tallies(family, call.has("strict"), call.control())?;
    if call.has("dominant") {
        let dominant = dominant_actions(&family.against_all()?, 0, call.control())?.actions;
        found.retain(|own| {
            let mut taken = (0..own.tally.len()).filter(|&action| own.tally[action] > 0);
            taken.all(|action| dominant.contains(&action))
        });
    }
    if call.has("symmetric") {
        let everyone = family.population().players().len();
        found.retain(|own| own.tally.contains(&everyone));
    }
    Ok(found)
}

/// Every profile with one of these tallies, unless they are too many.
fn in_every_order(
    population: &Population,
    tallies: Vec<Checked<PureProfile>>,
) -> EquilibriumSet<PureProfile> {
    let counted = tallies.iter().take(MAX_LISTED_ACTIONS);
    let total: Integer = counted.map(|own| population.arrangements(&own.tally)).sum();
    if &total * population.players().len() > MAX_LISTED_ACTIONS.into()
        && total > tallies.len().into()
    {
        return EquilibriumSet::isolated(tallies).with_completeness(Reason::Arrangements(total));
    }
    let mut profiles = Vec::from_iter(tallies.iter().flat_map(|own| own.arrangements(population)));
    profiles.sort_by(|a, b| a.arrangement().cmp(&b.arrangement()));
    EquilibriumSet::isolated(profiles)
}

/// The actions that survive strict dominance, and the game of those.
pub fn without_dominated(game: &Counts, control: &Control) -> Result<(Vec<usize>, Counts)> {
    let kept = eliminate(game, Dominance::QUICK, usize::MAX, control)?.0;
    game.restricted(&kept, control).map(|rest| (kept, rest))
}

/// Every equilibrium, mixed ones too, and the table that they were found in.
pub fn all_by_counts(
    game: &dyn Anonymous,
    swaps: Swaps,
    control: &Control,
) -> SourceResult<(EquilibriumSet<RealProfile>, Table)> {
    through_table(game, swaps, control).map_err(|error| match error {
        Error::Limit(_) => Diagnostic::from(error)
            .help("among many players, `equilibria pure` and `equilibria symmetric` are quick"),
        other => other.into(),
    })
}

fn through_table(
    game: &dyn Anonymous,
    swaps: Swaps,
    control: &Control,
) -> Result<(EquilibriumSet<RealProfile>, Table)> {
    let population = game.population();
    let mut sizes = Vec::new();
    let mut twins = Vec::new();
    for player in 0..population.players().len() {
        let class = population.class_of(player);
        sizes.push(population.actions(player).len());
        twins.push(
            player
                .checked_sub(1)
                .filter(|&before| population.class_of(before) == class),
        );
    }
    if sizes.iter().copied().fold(1, usize::saturating_mul) > BUILT_ANYWAY {
        refuse_if_long(&sizes, &twins, control)?;
    }
    let table = game.table(control)?;
    Ok((all_equilibria(&table, swaps, control)?, table))
}
