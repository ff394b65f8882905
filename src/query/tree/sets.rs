//! A convex set of equilibria in words: "Entrant plays Out; Incumbent plays Fight with any probability from 1/2 to 1".

use indexmap::IndexSet;

use super::profiles::name_text;
use crate::diagnostic::listed;
use crate::game::tree::Tree;
use crate::math::Rational;
use crate::value::Style;

/// In a game with more sets, only those whose play varies are told.
const TOLD_SETS: usize = 5;

/// The most mixes that are written out for one set.
const TOLD_MIXES: usize = 6;

/// Everything between these mixes at one set.
pub fn range_text(tree: &Tree, infoset: usize, mixes: &[&[Rational]], style: &Style) -> String {
    let actions = tree.actions(infoset);
    let used: Vec<usize> =
        (0..actions.len()).filter(|&action| mixes.iter().any(|mix| !mix[action].is_zero())).collect();
    match (mixes, &used[..]) {
        ([mix], _) => style.mix(actions, *mix),
        _ if mixes.iter().all(|mix| mix.iter().all(Rational::is_integer)) && used.len() == actions.len() => {
            "anything".into()
        }
        ([a, b], &[first, second]) if !a[first].is_integer() || !b[first].is_integer() => {
            // The action that is always used makes the more natural subject.
            let (told, other) =
                if a[first].is_zero() || b[first].is_zero() { (second, first) } else { (first, second) };
            let (low, high) = (style.number((&a[told]).min(&b[told])), style.number((&a[told]).max(&b[told])));
            let otherwise =
                if actions.len() > 2 { format!(" and otherwise {}", actions[other]) } else { String::new() };
            format!("{} with any probability from {low} to {high}{otherwise}", actions[told])
        }
        _ if mixes.len() > TOLD_MIXES && !style.in_full => format!("any mixture of {} mixes", mixes.len()),
        _ => {
            let text = |mix: &&[Rational]| {
                Some(style.mix(actions, *mix)).map(|text| if text.contains(" + ") { format!("({text})") } else { text })
            };
            format!("any mixture of {}", listed(&mixes.iter().filter_map(text).collect::<Vec<_>>(), "and"))
        }
    }
}

/// The hull of these profiles, if what is played at each set varies independently. `counts(corner, infoset)` is false
/// where a corner's play at a set makes no difference.
pub fn set_text(
    tree: &Tree,
    corners: &[&[Rational]],
    counts: &dyn Fn(usize, usize) -> bool,
    style: &Style,
) -> Option<String> {
    let mixes = |infoset: usize| -> Vec<&[Rational]> {
        let counted = (0..corners.len()).filter(|&corner| counts(corner, infoset));
        counted.map(|corner| &corners[corner][tree.moves(infoset)]).collect::<IndexSet<_>>().into_iter().collect()
    };
    let all: Vec<Vec<&[Rational]>> = (0..tree.infoset_count()).map(mixes).collect();
    if all.iter().try_fold(1, |count: usize, mixes| count.checked_mul(mixes.len().max(1))) != Some(corners.len()) {
        return None;
    }
    let least = if all.iter().filter(|mixes| !mixes.is_empty()).count() <= TOLD_SETS { 1 } else { 2 };
    let strategy = |player: usize| {
        let part = |infoset: usize| match range_text(tree, infoset, &all[infoset], style) {
            range if tree.infosets_of(player).len() == 1 => range,
            range => format!("{range} at {}", name_text(tree, infoset, style)),
        };
        let parts: Vec<String> =
            tree.infosets_of(player).filter(|&infoset| all[infoset].len() >= least).map(part).collect();
        (!parts.is_empty()).then(|| format!("{} plays {}", tree.players()[player], parts.join(", ")))
    };
    let rest = (least > 1).then(|| "the rest is the same".into());
    Some((0..tree.players().len()).filter_map(strategy).chain(rest).collect::<Vec<_>>().join("; "))
}
