//! Profiles in a tree: from what the user wrote, and to values and text.

use std::sync::Arc;

use crate::diagnostic::SourceResult;
use crate::query::common::profile::{Choices, Profile, profile_value};
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::repeated::Repetition;
use crate::runtime::value::{Page, Style, Value};
use selten_game::Label;
use selten_game::tree::{Behaviour, Step, Tree};
use selten_math::Rational;

/// In a larger tree, whole profiles are left out of `--json` unless they are named.
const JSON_NODES: usize = 200_000;

/// The most moves of a play that are printed.
const SHOWN_MOVES: usize = 16;

/// The tree of a game, or of a finite repetition.
pub fn tree_of(cx: &Context, game: &Game) -> SourceResult<Arc<Tree>> {
    match game.derived::<Repetition>() {
        Some(repetition) => game.view(cx, || Ok(repetition.rules.to_tree(&cx.control)?)),
        None => game.tree(cx),
    }
}

pub fn is_large(tree: &Tree) -> bool {
    tree.node_count() > JSON_NODES || tree.total_name_length() > 10 * JSON_NODES
}

/// The sets at which a question needs to know what is done.
#[derive(Clone, Copy)]
pub enum Need<'a> {
    /// Those that play reaches, given some types.
    Path(&'a [Option<Label>]),
    /// The others' sets that this player can lead to.
    Against(usize),
    /// Those that one player alone can lead to.
    Deviations,
    Everywhere,
}

/// A set that is left out and not needed gets its first action.
pub fn behaviour(tree: &Tree, profile: &Profile, need: Need) -> SourceResult<Behaviour> {
    let mut behaviour = tree.pure_behaviour(|_| 0);
    let places = tree.places();
    let mut is_missing = vec![false; tree.infoset_count()];
    for (infoset, missing) in is_missing.iter_mut().enumerate() {
        match profile.rational(tree.mover(infoset), places[infoset]) {
            Some(mix) => behaviour[tree.moves(infoset)].clone_from_slice(&mix),
            None => *missing = tree.actions(infoset).len() > 1,
        }
    }
    let Some(first) = is_missing.iter().position(|&missing| missing) else {
        return Ok(behaviour);
    };

    // A set that is left out is an error only if the question depends on it.
    let needed = match need {
        Need::Path(types) => missing_in_reach(tree, &behaviour, &is_missing, None, types),
        Need::Against(player) => missing_in_reach(tree, &behaviour, &is_missing, Some(player), &[]),
        Need::Deviations => {
            let mut deviators = (0..tree.players().len()).map(Some).chain([None]);
            deviators.find_map(|who| missing_in_reach(tree, &behaviour, &is_missing, who, &[]))
        }
        Need::Everywhere => Some(first),
    };
    if let Some(infoset) = needed {
        profile.require(tree, tree.mover(infoset), places[infoset])?;
    }
    Ok(behaviour)
}

/// A missing set that play can reach, if the deviator may take any action and the others follow the behaviour.
fn missing_in_reach(
    tree: &Tree,
    behaviour: &[Rational],
    is_missing: &[bool],
    deviator: Option<usize>,
    types: &[Option<Label>],
) -> Option<usize> {
    let mut pending = vec![0];
    while let Some(node) = pending.pop() {
        match tree.infoset_at(node) {
            Some(infoset) if Some(tree.mover(infoset)) == deviator => {
                pending.extend(tree.children(node))
            }
            Some(infoset) if is_missing[infoset] => return Some(infoset),
            _ => {
                let taken = tree.branches_taken(behaviour, node, types);
                pending.extend(taken.map(|(child, _)| child));
            }
        }
    }
    None
}

/// The `strategies` of a flat profile, whose numbers may be of any kind.
pub fn strategies<T>(tree: &Tree, profile: &[T]) -> SourceResult<Value>
where
    for<'a> &'a T: Into<Value>,
{
    tree.require_names()?;
    Ok(profile_value(tree, &|player, set| {
        let infoset = tree.infosets_of(player).nth(set);
        let moves = infoset.map_or(0..0, |infoset| tree.moves(infoset));
        profile[moves].iter().map(Into::into).collect()
    }))
}

/// The `outcome`: a map from plays to their probabilities.
pub fn outcome<T: Into<Value>>(
    cx: &Context,
    game: &Game,
    plays: impl IntoIterator<Item = (Vec<Step>, T)>,
) -> SourceResult<Value> {
    let mut entries = Vec::new();
    for (steps, odds) in plays {
        cx.tick()?;
        let actions = steps.into_iter().map(|step| step.action);
        entries.push((Value::play(game, actions), odds));
    }
    Value::map(entries).within_limits()
}

pub fn plays(
    tree: &Tree,
    leaves: Vec<(usize, Rational)>,
) -> impl Iterator<Item = (Vec<Step>, Rational)> {
    leaves
        .into_iter()
        .map(|(leaf, odds)| (tree.play(leaf), odds))
}

/// By player who has types, by type: that player's payoff given it.
pub fn interim(tree: &Tree, profile: &[Rational]) -> Vec<(usize, Vec<(Label, Rational)>)> {
    let mut by_player = Vec::new();
    for player in 0..tree.players().len() {
        let mut by_type = Vec::new();
        for own in tree.types_of(player) {
            let mut types = vec![None; player];
            types.push(Some(own.clone()));
            let leaves = tree.outcome_given(profile, &types);
            if !leaves.is_empty() {
                by_type.push((own, tree.payoffs_of(leaves).swap_remove(player)));
            }
        }
        if !by_type.is_empty() {
            by_player.push((player, by_type));
        }
    }
    by_player
}

/// A set's name, or the end of a long one.
pub fn name_text(tree: &Tree, infoset: usize, style: &Style) -> String {
    if style.in_full
        || tree
            .latest_observations(infoset)
            .nth(SHOWN_MOVES / 2)
            .is_none()
    {
        return tree.infoset_name(infoset).to_string();
    }
    let seen = tree.observations(infoset);
    let [first, before, last] = [0, seen.len() - 2, seen.len() - 1].map(|place| &seen[place]);
    format!("({first}, … {} more …, {before}, {last})", seen.len() - 3)
}

/// `In, Fight`.
pub fn play_text(steps: &[Step], style: &Style) -> String {
    let shown = if style.in_full || steps.len() <= SHOWN_MOVES {
        steps.len()
    } else {
        SHOWN_MOVES - 4
    };
    let rest = (shown < steps.len()).then(|| format!("… ({} moves in all)", steps.len()));
    steps[..shown]
        .iter()
        .map(|step| step.action.to_string())
        .chain(rest)
        .collect::<Vec<_>>()
        .join(", ")
}

/// `1/2 (In, Fight) + 1/2 (Out)`.
pub fn outcome_text(
    plays: impl ExactSizeIterator<Item = (Vec<Step>, Rational)>,
    style: &Style,
) -> String {
    let count = plays.len();
    let shown = if style.in_full { usize::MAX } else { 4 };
    let mut terms = Vec::new();
    for (steps, odds) in plays.take(shown) {
        let play = play_text(&steps, style);
        terms.push(match count {
            1 => play,
            _ => format!("{} ({play})", style.number(odds)),
        });
    }
    if shown < count {
        terms.push(format!("… ({count} plays in all)"));
    }
    terms.join(" + ")
}

/// By set: whether the mover's own moves can lead there.
pub fn own_reach(tree: &Tree, profile: &[Rational]) -> Vec<bool> {
    let mut reached: Vec<bool> = Vec::with_capacity(tree.infoset_count());
    for parent in tree.parent_moves() {
        let is_led_to =
            parent.is_none_or(|last| !profile[last].is_zero() && reached[tree.locate_move(last).0]);
        reached.push(is_led_to || !tree.has_perfect_recall());
    }
    reached
}

/// A table with a row for each set of these players, and a column for each of `columns`. A set that is blank in all
/// of them is left out.
pub fn set_table(
    page: &mut Page,
    tree: &Tree,
    players: &[usize],
    columns: Vec<String>,
    style: &Style,
    cell: &dyn Fn(usize, usize) -> String,
) -> SourceResult<()> {
    if style.in_full {
        tree.require_names()?;
    }

    // The players share the rows equally, and each is named in the first of theirs.
    let room = style.rows() / players.len().max(1);
    let mut rows = Vec::new();
    let mut rest = 0;
    for &player in players {
        let mut infosets = tree.infosets_of(player);
        let first = rows.len();
        while rows.len() - first < room.max(1)
            && let Some(infoset) = infosets.next()
        {
            let cells: Vec<String> = (0..columns.len())
                .map(|column| cell(infoset, column))
                .collect();
            let who = if rows.len() == first {
                tree.players()[player].to_string()
            } else {
                String::new()
            };
            if cells.iter().any(|cell| !cell.is_empty()) {
                let mut row = vec![who, name_text(tree, infoset, style)];
                row.extend(cells);
                rows.push(row);
            }
        }
        rest += infosets.len();
    }
    let mut header = vec![String::new(), "at".into()];
    header.extend(columns);
    page.table(header, rows).rest(0, rest, "information sets");
    Ok(())
}

/// One profile, set by set, without the sets that a player's own moves rule out.
pub fn profile_table(
    page: &mut Page,
    tree: &Tree,
    players: &[usize],
    profile: &[Rational],
    style: &Style,
) -> SourceResult<()> {
    let reached = own_reach(tree, profile);
    let columns = vec!["plays".into()];
    set_table(page, tree, players, columns, style, &|infoset, _| {
        if reached[infoset] {
            style.mix(tree.actions(infoset), &profile[tree.moves(infoset)])
        } else {
            String::new()
        }
    })
}

/// `2/3 Opera + 1/3 Football`, or `Strong: Beer; Weak: Quiche`, with only the sets that are `counted`.
pub fn strategy_text(
    tree: &Tree,
    player: usize,
    counted: &[bool],
    style: &Style,
    mix: &dyn Fn(usize) -> Vec<Value>,
) -> String {
    const SHOWN: usize = 8;
    let sets: Vec<usize> = tree
        .infosets_of(player)
        .filter(|&infoset| counted[infoset])
        .collect();
    if tree.infosets_of(player).len() == 1 {
        return style.mix(tree.actions(sets[0]), mix(sets[0]));
    }
    let shown = if style.in_full || sets.len() <= SHOWN {
        sets.len()
    } else {
        SHOWN - 2
    };
    let mut parts = Vec::new();
    for &infoset in &sets[..shown] {
        let played = style.mix(tree.actions(infoset), mix(infoset));
        parts.push(format!("{}: {played}", tree.infoset_name(infoset)));
    }
    if shown < sets.len() {
        parts.push(format!("… ({} sets in all)", sets.len()));
    }
    parts.join("; ")
}
