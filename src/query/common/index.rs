//! The field `index` of a list of equilibria. It is read off `strategies`, so every list of a table or a tree has it.

use std::sync::Arc;

use itertools::Itertools;
use selten_solve::tree::index::{in_table, in_tree};

use super::listing::Listing;
use super::profile::{Choices, Profile};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::query::tree::profiles::{Need, behaviour};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::value::{Page, Record, Value};

/// `explain` works the indices out for a table of at most so many cells, and a tree of at most so many nodes.
const EXPLAINED_SIZE: usize = 64;

pub fn with_index<L: Listing>(call: &Call, list: Record, listing: Arc<L>) -> SourceResult<Record> {
    let game = call.game()?.clone();
    if call.players()?.len() != 2 || !matches!(game.kind(&call.cx)?, Kind::Table | Kind::Tree) {
        return Ok(list);
    }
    let list = list.lazy("index", move |cx| {
        let indices = indices(cx, &game, &*listing).map_err(|error| match error.status {
            Status::Limit => needs_all(error),
            _ => error,
        })?;
        Ok(Value::list(indices))
    });
    Ok(list.on_request("index"))
}

fn needs_all(error: Diagnostic) -> Diagnostic {
    error.note("unless the listed equilibria are regular, `index` has to find all Nash equilibria")
}

fn indices<L: Listing>(cx: &Context, game: &Game, listing: &L) -> SourceResult<Vec<i64>> {
    if game.kind(cx)? == Kind::Table {
        let table = game.table(cx)?;
        let mut profiles = Vec::new();
        for given in representatives(cx, &*table, listing)? {
            let mixes = (0..2).map(|player| given.require(&*table, player, 0));
            profiles.push(mixes.try_collect()?);
        }
        return Ok(in_table(&table, &profiles, &cx.control)?);
    }
    let tree = game.tree(cx)?;
    let mut profiles = Vec::new();
    for given in representatives(cx, &*tree, listing)? {
        profiles.push(behaviour(&tree, &given, Need::Deviations)?);
    }
    Ok(in_tree(&tree, &profiles, &cx.control)?)
}

/// By component: its first corner with rational probabilities.
fn representatives<L: Listing>(
    cx: &Context,
    choices: &dyn Choices,
    listing: &L,
) -> SourceResult<Vec<Profile>> {
    let set = listing.set();
    let mut firsts = vec![None; set.components.count()];
    for (corner, &component) in set.corners.iter().zip(set.components.by_corner()) {
        cx.tick()?;
        if firsts[component].is_none() {
            let profile = Profile::read(cx, choices, &listing.strategies(cx, corner)?)?;
            firsts[component] = Some(profile).filter(|own| !own.has_irrational());
        }
    }
    if let Some(component) = firsts.iter().position(Option::is_none) {
        bail!(
            "`index` needs a rational equilibrium in each component, and none is listed in component {}",
            component + 1
        );
    }
    Ok(firsts.into_iter().flatten().collect())
}

/// Adds the indices to the working of a list that has several components, if its game is small.
pub fn explain(cx: &Context, game: &Game, list: &Record, page: &mut Page) -> SourceResult<()> {
    let components = list.ready("components").map_or(Ok(0), Value::count)?;
    if !list.has("index") || components < 2 || !is_small(cx, game)? {
        return Ok(());
    }
    let indices = match list.get(cx, "index") {
        Ok(indices) => indices,
        Err(error) if error.status == Status::Stopped => return Err(error),
        // The rest of the working stands without them, and the field itself tells the reason.
        Err(_) => return Ok(()),
    };
    let is_finite = list.ready("finite") == Some(&Value::Truth(true));
    let each = if is_finite {
        "equilibrium"
    } else {
        "component"
    };
    page.gap()
        .line(format!(
            "The index of each {each} in turn is {}.",
            indices.items()?.iter().join(", ")
        ))
        .line("Those of all Nash components add up to 1, and one whose index is not 0 outlasts small changes of the payoffs.");
    Ok(())
}

fn is_small(cx: &Context, game: &Game) -> SourceResult<bool> {
    let size = if game.kind(cx)? == Kind::Table {
        game.table(cx)?.cells()
    } else if let Some(positions) = game.positions(cx)? {
        positions.node_count(&cx.control)?
    } else {
        game.tree(cx)?.node_count()
    };
    Ok(size <= EXPLAINED_SIZE)
}
