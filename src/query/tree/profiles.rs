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
    let met = |free: Option<usize>, types: &[Option<Label>]| {
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            match tree.infoset_at(node) {
                Some(infoset) if Some(tree.mover(infoset)) == free => {
                    pending.extend(tree.children(node))
                }
                Some(infoset) if is_missing[infoset] => return Some(infoset),
                _ => pending.extend(
                    tree.branches_taken(&behaviour, node, types)
                        .map(|(child, _)| child),
                ),
            }
        }
        None
    };
    let first = is_missing.iter().position(|&missing| missing);
    let needed = first.and_then(|first| match need {
        Need::Path(types) => met(None, types),
        Need::Against(player) => met(Some(player), &[]),
        Need::Deviations => (0..tree.players().len())
            .map(Some)
            .chain([None])
            .find_map(|free| met(free, &[])),
        Need::Everywhere => Some(first),
    });
    needed
        .map(|infoset| profile.require(tree, tree.mover(infoset), places[infoset]))
        .transpose()?;
    Ok(behaviour)
}

/// The `strategies` of a flat profile, whose numbers may be of any kind.
pub fn strategies<T>(tree: &Tree, profile: &[T]) -> SourceResult<Value>
where
    for<'a> &'a T: Into<Value>,
{
    tree.require_names()?;
    let moves = |player, set| {
        tree.infosets_of(player)
            .nth(set)
            .map(|infoset| tree.moves(infoset))
            .unwrap_or_default()
    };
    Ok(profile_value(tree, &|player, set| {
        profile[moves(player, set)].iter().map(Into::into).collect()
    }))
}

/// The `outcome`: a map from plays to their probabilities.
pub fn outcome<T: Into<Value>>(
    cx: &Context,
    game: &Game,
    plays: impl IntoIterator<Item = (Vec<Step>, T)>,
) -> SourceResult<Value> {
    let entry = |(steps, odds): (Vec<Step>, T)| {
        cx.tick().map(|()| {
            (
                Value::play(game, steps.into_iter().map(|step| step.action)),
                odds,
            )
        })
    };
    Value::map(
        plays
            .into_iter()
            .map(entry)
            .collect::<SourceResult<Vec<_>>>()?,
    )
    .within_limits()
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
    let by_type = |player: usize| {
        let given = |own: Label| {
            let mut types = vec![None; player];
            types.push(Some(own.clone()));
            let leaves =
                Some(tree.outcome_given(profile, &types)).filter(|leaves| !leaves.is_empty())?;
            Some((own, tree.payoffs_of(leaves).swap_remove(player)))
        };
        (
            player,
            tree.types_of(player)
                .into_iter()
                .filter_map(given)
                .collect::<Vec<_>>(),
        )
    };
    (0..tree.players().len())
        .map(by_type)
        .filter(|(_, payoffs)| !payoffs.is_empty())
        .collect()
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
    let term = |(steps, odds): (Vec<Step>, Rational)| match count {
        1 => play_text(&steps, style),
        _ => format!("{} ({})", style.number(odds), play_text(&steps, style)),
    };
    plays
        .take(shown)
        .map(term)
        .chain((shown < count).then(|| format!("… ({count} plays in all)")))
        .collect::<Vec<_>>()
        .join(" + ")
}

/// By set: whether the mover's own moves can lead there.
pub fn own_reach(tree: &Tree, profile: &[Rational]) -> Vec<bool> {
    let mut reached: Vec<bool> = Vec::with_capacity(tree.infoset_count());
    for parent in tree.parent_moves() {
        let leads =
            |number: usize| !profile[number].is_zero() && reached[tree.locate_move(number).0];
        reached.push(parent.is_none_or(leads) || !tree.has_perfect_recall());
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
                rows.push(
                    [who, name_text(tree, infoset, style)]
                        .into_iter()
                        .chain(cells)
                        .collect(),
                );
            }
        }
        rest += infosets.len();
    }
    page.table(
        [String::new(), "at".into()]
            .into_iter()
            .chain(columns)
            .collect(),
        rows,
    )
    .rest(0, rest, "information sets");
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
    let mix = |infoset: usize, _| match reached[infoset] {
        true => style.mix(tree.actions(infoset), &profile[tree.moves(infoset)]),
        false => String::new(),
    };
    set_table(page, tree, players, vec!["plays".into()], style, &mix)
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
    let at = |infoset: usize| style.mix(tree.actions(infoset), mix(infoset));
    if tree.infosets_of(player).len() == 1 {
        return at(sets[0]);
    }
    let shown = if style.in_full || sets.len() <= SHOWN {
        sets.len()
    } else {
        SHOWN - 2
    };
    let rest = (shown < sets.len()).then(|| format!("… ({} sets in all)", sets.len()));
    let parts = sets[..shown]
        .iter()
        .map(|&infoset| format!("{}: {}", tree.infoset_name(infoset), at(infoset)));
    parts.chain(rest).collect::<Vec<_>>().join("; ")
}
