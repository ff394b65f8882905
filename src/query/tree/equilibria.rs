//! `equilibria`, `bne` and `spe`: which solver answers which words.

use super::asked::Asked;
use super::induced::Induced;
use super::listed::Listed;
use super::profiles::tree_of;
use super::working::{BACKWARD_INDUCTION, INCENTIVES, evidence, worked};
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::query::common::listing;
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::value::Record;
use selten_game::tree::{Positions, Tree};
use selten_math::{Control, Error, Result};
use selten_solve::set::{Components, EquilibriumSet, Reason};
use selten_solve::table::pure_equilibria;
use selten_solve::tree::{self, Found, Induction, Keep, MAX_LISTED, perfect};
use selten_verify::tree::{Concept, deviation};
use std::sync::Arc;

/// A game of perfect information with more nodes is solved on its shared positions, and its tree is left unbuilt.
const SMALL_TREE: usize = 2_000;

/// Up to this many nodes, its whole profiles go into `--json`, and every way of breaking its ties is tried.
const MEDIUM_TREE: usize = 50_000;

/// Whether the game's shared positions are at hand, or its tree shows that nothing is hidden.
fn hides_nothing(call: &Call) -> SourceResult<bool> {
    let game = call.game()?;
    Ok(game.kind(&call.cx)? == Kind::Tree
        && (game.positions(&call.cx)?.is_some() || game.tree(&call.cx)?.has_perfect_information()))
}

/// Mixed equilibria of three or more movers are another area's, unless backward induction finds the one asked for.
pub fn has_two_movers(call: &Call) -> SourceResult<bool> {
    Ok(call.players()?.len() <= 2
        || call.has("pure")
        || (Asked::new(call).keep() == Keep::One && !call.has("ex_post") && hides_nothing(call)?)
        || tree::movers(&*tree_of(&call.cx, call.game()?)?).len() <= 2)
}

pub fn has_small_pieces(call: &Call) -> SourceResult<bool> {
    Ok(call.players()?.len() <= 2
        || call.has("pure")
        || hides_nothing(call)?
        || perfect::most_movers(&*tree_of(&call.cx, call.game()?)?, call.control())? <= 2)
}

/// The game's positions and its number of nodes, or as many as a `usize` holds, if it is kept as positions.
pub fn shared_positions(call: &Call) -> SourceResult<Option<(Arc<Positions>, usize)>> {
    let game = call.game()?;
    if game.kind(&call.cx)? != Kind::Tree {
        return Ok(None);
    }
    let Some(positions) = game.positions(&call.cx)? else {
        return Ok(None);
    };
    let nodes = positions.node_count(call.control())?;
    Ok(Some((positions, nodes)))
}

pub fn induced(
    call: &Call,
    positions: Arc<Positions>,
    nodes: usize,
    every_tie: bool,
) -> SourceResult<Induced> {
    let induction = Induction::new(&positions, every_tie, call.control())?;
    Ok(Induced {
        game: call.game()?.clone(),
        positions,
        set: EquilibriumSet::isolated(induction.each_payoff()),
        induction,
        asked: Asked::new(call),
        is_large: nodes > MEDIUM_TREE,
    })
}

fn list_induced(call: &Call, mut induced: Induced) -> SourceResult<Record> {
    if induced.asked.one {
        induced.set.keep_first();
    }
    let induced = Arc::new(induced);
    let record = listing::record(
        call,
        induced.asked.noun(),
        "backward induction",
        induced.clone(),
    )?;
    Ok(induced.worked(record))
}

/// The answer from the positions alone, unless the tree can give a better one.
fn by_induction(
    call: &Call,
    asked: &Asked,
    positions: Arc<Positions>,
    nodes: usize,
) -> SourceResult<Option<Record>> {
    let mut found = match induced(call, positions.clone(), nodes, !asked.one) {
        Err(error) if error.status == Status::Limit => {
            let mut first = induced(call, positions, nodes, false)?;
            first.set.completeness.note(Reason::FirstActionAtTies);
            return list_induced(call, first).map(Some);
        }
        found => found?,
    };
    if !found.induction.has_ties() {
        return list_induced(call, found).map(Some);
    }

    // With ties, the paths of play are known if mixing at them is not asked for or changes no payoff.
    if asked.outcomes && (asked.pure || !found.induction.ties_matter()) {
        match found.induction.path_count() {
            Some(count) if count <= MAX_LISTED as u64 => {
                found.set = EquilibriumSet::isolated(found.induction.each_path());
            }
            count => found.set.completeness.note(Reason::TooManyPaths(count)),
        }
        if !asked.pure {
            // Mixing at the ties joins them all.
            found.set.components = Components::labelled(found.set.corners.iter().map(|_| 0));
        }
    } else if nodes > MEDIUM_TREE {
        found.set.completeness.note(Reason::TooManyTies);
    } else {
        return Ok(None);
    }
    list_induced(call, found).map(Some)
}

fn advised(error: Error, call: &Call) -> Diagnostic {
    let name = call.query.name;
    match error {
        Error::Limit(_) if !call.has("one") => Diagnostic::from(error).help(format!(
            "`{name} one` finds one, and `{name} pure outcomes` lists the pure paths of play"
        )),
        _ => error.into(),
    }
}

/// Keeps those that the words allow, where the solver has not seen to that.
fn filtered(asked: &Asked, tree: &Tree, found: Found, control: &Control) -> Result<Found> {
    let mut words = asked.filter(tree, control)?;
    Found::or_stopped(found.retaining(|profile| {
        if words.objection(profile)?.is_some() {
            return Ok(false);
        }
        Ok(asked.concept != Concept::ExPost
            || deviation(tree, profile, asked.concept, control)?.is_none())
    }))
}

/// Applies the words, checks what is left, and makes the result.
fn list(
    call: &Call,
    asked: Asked,
    tree: Arc<Tree>,
    found: Result<Found>,
    method: &'static str,
) -> SourceResult<Record> {
    let control = call.control();
    let mut found = Found::or_stopped(found).map_err(|error| advised(error, call))?;

    // Narrow what the solver found to what the words ask for.
    if asked.is_filtered() && !found.profiles.is_empty() {
        let has_continuum = found.sets.iter().any(|set| set.len() > 1);
        if asked.symmetric && method != SYMMETRIC_VERTICES && has_continuum {
            found.completeness.note(Reason::SymmetryAtCorners);
        }
        found = filtered(&asked, &tree, found, control)?;
    }
    if asked.one {
        found.profiles.truncate(1);
        found.sets.clear();
    }
    if asked.outcomes {
        found = found.by_outcome(&tree);
    }
    let mut set = found.checked(&tree, asked.concept, control)?;
    if asked.one {
        set.keep_first();
    }

    let listed = Arc::new(Listed {
        game: call.game()?.clone(),
        tree,
        set,
        asked,
        by_type: call.query.name == "bne",
    });
    let record = listing::record(call, asked.noun(), method, listed.clone())?;
    let how = if asked.concept == Concept::SubgamePerfect {
        BACKWARD_INDUCTION
    } else {
        INCENTIVES
    };
    Ok(worked(record, how, move |_| {
        let corners = &listed.set.corners;
        evidence(&listed.tree, corners.len(), |entry| {
            Ok(corners[entry].profile.clone())
        })
    }))
}

const SYMMETRIC_VERTICES: &str = "symmetric vertex enumeration in sequence form";

fn one_by_subgames(tree: &Tree, control: &Control) -> Result<Found> {
    Ok(Found::isolated(vec![
        perfect::one(tree, &tree::one_equilibrium, control)?.0,
    ]))
}

pub fn method_of_one(tree: &Tree) -> &'static str {
    match tree.constant_sum() {
        _ if tree.has_perfect_information() => "backward induction",
        Some(_) if tree.players().len() == 2 => "linear programming in sequence form",
        _ => "Lemke's algorithm in sequence form",
    }
}

/// A player who forgets still has whole plans, and a pure equilibrium among them is one in behaviour too.
fn pure_by_plans(tree: &Tree, control: &Control) -> Result<Found> {
    let (table, plans) = tree.strategic_form(true, control)?;
    let cells = pure_equilibria(&table, control)?;
    if cells.len() > MAX_LISTED {
        return Err(tree::too_many(MAX_LISTED));
    }
    let mut profiles = Vec::new();
    for cell in cells {
        let mut profile = tree.pure_behaviour(|_| 0);
        for (player, own) in plans.iter().enumerate() {
            tree.follow(player, &own[table.action_at(cell, player)], &mut profile);
        }
        profiles.push(profile);
    }
    Ok(Found::isolated(profiles))
}

pub fn nash(call: &Call) -> SourceResult<Record> {
    let asked = Asked::new(call);
    let control = call.control();

    // With perfect information, backward induction gives one equilibrium without the tree.
    let wants_any = asked.keep() == Keep::One && asked.concept != Concept::ExPost;
    if wants_any
        && let Some((positions, nodes)) =
            shared_positions(call)?.filter(|(_, nodes)| *nodes > SMALL_TREE)
    {
        return list_induced(call, induced(call, positions, nodes, false)?);
    }
    let tree = tree_of(&call.cx, call.game()?)?;
    if asked.pure && asked.concept == Concept::Nash && !tree.has_perfect_recall() {
        let found = pure_by_plans(&tree, control);
        return list(call, asked, tree, found, "search of the strategic form");
    }
    let (found, method) = match asked.concept {
        _ if wants_any && (!asked.pure || tree.has_perfect_information()) => {
            (one_by_subgames(&tree, control), method_of_one(&tree))
        }
        _ if asked.pure => (
            tree::pure_equilibria(&tree, asked.keep(), control),
            "search of paths and threats",
        ),
        Concept::ExPost => (
            tree::ex_post_equilibria(&tree, control),
            "vertex enumeration in sequence form",
        ),
        _ if asked.symmetric => (
            tree::symmetric_equilibria(&tree, control),
            SYMMETRIC_VERTICES,
        ),
        _ => (
            tree::all_equilibria(&tree, control),
            "vertex enumeration in sequence form",
        ),
    };
    list(call, asked, tree, found, method)
}

pub fn subgame_perfect(call: &Call) -> SourceResult<Record> {
    let asked = Asked::new(call);
    let control = call.control();

    // With perfect information, positions serve for a large tree, and for the paths of play of any.
    let mut shared =
        shared_positions(call)?.filter(|(_, nodes)| asked.outcomes || *nodes > SMALL_TREE);
    if shared.is_none() && asked.outcomes && hides_nothing(call)? {
        let tree = call.game()?.tree(&call.cx)?;
        shared = Some((tree.to_positions(control)?.into(), tree.node_count()));
    }
    if let Some((positions, nodes)) = shared.filter(|_| !asked.is_filtered())
        && let Some(answer) = by_induction(call, &asked, positions, nodes)?
    {
        return Ok(answer);
    }

    // Otherwise solve the tree, subgame by subgame. Without ties, the first equilibrium is the only one.
    let tree = tree_of(&call.cx, call.game()?)?;
    let is_open = tree.has_perfect_information();
    let (found, method) = if asked.keep() == Keep::One && (is_open || !asked.pure) {
        (one_by_subgames(&tree, control), method_of_one(&tree))
    } else if is_open && let (only, true) = perfect::one(&tree, &tree::one_equilibrium, control)? {
        (Ok(Found::isolated(vec![only])), "backward induction")
    } else if asked.symmetric && !asked.pure && tree.subgame_roots().len() == 1 {
        (
            tree::symmetric_equilibria(&tree, control),
            SYMMETRIC_VERTICES,
        )
    } else {
        (
            all_by_subgames(&tree, &asked, control),
            "backward induction",
        )
    };
    let has_gaps = found
        .as_ref()
        .is_ok_and(|found| found.completeness.reason() == Some(&Reason::SubgameContinuum));
    if has_gaps || (asked.symmetric && !asked.pure && method != SYMMETRIC_VERTICES) {
        return crate::query::beliefs::many::run(call);
    }
    list(call, asked, tree, found, method)
}

/// All of them, or one for each payoff if all are too many.
fn all_by_subgames(tree: &Tree, asked: &Asked, control: &Control) -> Result<Found> {
    let keep = asked.keep();
    let all = if asked.pure {
        perfect::pure(tree, keep, control)
    } else {
        perfect::all(tree, keep == Keep::Outcomes, &tree::all_equilibria, control)
    };
    if matches!(all, Err(Error::Limit(_)))
        && keep != Keep::One
        && let Ok(mut some) = perfect::each_payoff(tree, control)
        && !some.profiles.is_empty()
    {
        some.completeness.note(Reason::TooManyTies);
        return Ok(some);
    }
    all
}
