//! Beliefs as users write and read them: distributions over the values that a player has not seen.

use itertools::Itertools;

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::{Map, Value};
use selten_game::Label;
use selten_game::tree::{Node, Tree};
use selten_math::Rational;
use selten_verify::beliefs::Belief;

/// A value on the way to a node, and who chose it. `None` is chance.
type Draw = (Option<usize>, Label);

/// Types that are drawn together count one by one, and the viewer's own is left out.
fn draws(tree: &Tree, node: usize, viewer: usize) -> Vec<Draw> {
    let mut draws = Vec::new();
    for (above, branch) in tree.ancestors(node) {
        match tree.node(above) {
            Node::Chance(lottery) if !lottery.types_of.is_empty() => {
                let others = lottery.types_of.iter().filter(|&&player| player != viewer);
                let types = others
                    .rev()
                    .filter_map(|&player| lottery.type_of(player, branch));
                draws.extend(types.map(|label| (None, label.clone())));
            }
            Node::Decision { player, .. } if player == viewer => {}
            _ => draws.push((
                tree.infoset_at(above).map(|set| tree.mover(set)),
                tree.branches(above)[branch].clone(),
            )),
        }
    }
    draws.reverse();
    draws
}

/// The name of each node of a set: the values on the way to it that its player does not know.
pub fn unseen(tree: &Tree, infoset: usize) -> Vec<Label> {
    let mover = tree.mover(infoset);
    let mut ways: Vec<Vec<Draw>> = tree
        .members(infoset)
        .map(|node| draws(tree, node, mover))
        .collect();
    let mut seen = tree.observations(infoset);
    if let [way] = &mut ways[..] {
        // With one node, only what chance drew out of sight is left to name.
        way.reverse();
        way.retain(|(player, label)| !remove_last(&mut seen, label) && player.is_none());
        way.reverse();
    } else {
        drop_common_draws(&mut ways, &mut seen);
    }

    // Take the shortest names that differ. A move may be seen on one way and only revealed on another, and where values
    // clash, their players tell them apart.
    distinct_names(&ways, |(player, label)| {
        (player.is_none() || !seen.contains(label)).then(|| label.clone())
    })
    .or_else(|| distinct_names(&ways, |(_, label)| Some(label.clone())))
    .or_else(|| distinct_names(&ways, |draw| Some(with_player(tree, draw))))
    .unwrap_or_else(|| Label::numbered(ways.len()))
}

/// Whether the label was there to remove.
fn remove_last(seen: &mut Vec<Label>, label: &Label) -> bool {
    let place = seen.iter().rposition(|known| known == label);
    place.map(|place| seen.remove(place)).is_some()
}

/// A draw that is on every way tells no nodes apart. It also accounts for one of the things that were seen.
fn drop_common_draws(ways: &mut [Vec<Draw>], seen: &mut Vec<Label>) {
    let is_aligned = ways.iter().map(Vec::len).all_equal();
    for (place, draw) in ways[0].clone().into_iter().enumerate().rev() {
        let places = ways.iter().map(|way| {
            if is_aligned {
                (way[place] == draw).then_some(place)
            } else {
                way.iter().rposition(|own| *own == draw)
            }
        });
        let Some(places) = places.collect::<Option<Vec<usize>>>() else {
            continue;
        };
        for (way, place) in ways.iter_mut().zip(places) {
            way.remove(place);
        }
        remove_last(seen, &draw.1);
    }
}

/// Each way named by those of its draws that have a name, unless two ways then get the same one.
fn distinct_names(ways: &[Vec<Draw>], name: impl Fn(&Draw) -> Option<Label>) -> Option<Vec<Label>> {
    let mut names = Vec::new();
    for way in ways {
        let parts = Vec::from_iter(way.iter().filter_map(&name));
        names.push(Label::sequence(&parts));
    }
    names.iter().all_unique().then_some(names)
}

fn with_player(tree: &Tree, (player, label): &Draw) -> Label {
    let who = player.map_or("Chance".into(), |player| tree.players()[player].clone());
    Label::Tuple([who, label.clone()].into())
}

/// By player, by set, by unseen value.
pub fn beliefs_value(
    tree: &Tree,
    belief: &dyn Fn(usize) -> SourceResult<Vec<Value>>,
) -> SourceResult<Value> {
    tree.require_names()?;
    let mut by_player = Vec::new();
    for (player, name) in tree.players().iter().enumerate() {
        let mut by_set = Vec::new();
        for infoset in tree.infosets_of(player) {
            let odds = unseen(tree, infoset).into_iter().zip(belief(infoset)?);
            by_set.push((tree.infoset_name(infoset), Value::map(odds)));
        }
        by_player.push((name, Value::map(by_set)));
    }
    Ok(Value::map(by_player))
}

/// The beliefs that a map gives, by set, and whether all its numbers were rational.
pub fn read(cx: &Context, tree: &Tree, given: &Value) -> SourceResult<(Vec<Option<Belief>>, bool)> {
    let mut beliefs = vec![None; tree.infoset_count()];
    let mut is_rational = true;
    if !matches!(given, Value::Map(_)) {
        return Err(given
            .unexpected("beliefs")
            .help("they map players to sets to distributions: `{Bob: {SET: {VALUE: 1/2, …}}}`"));
    }
    for (player, own) in Profile::strategies(cx, tree.players(), given)? {
        let who = &tree.players()[player];
        let infosets = Vec::from_iter(tree.infosets_of(player));
        let names = Vec::from_iter(infosets.iter().map(|&infoset| tree.infoset_name(infoset)));

        // As in a profile, a player with one set need not name it.
        let entries = match &own {
            Value::Map(map) if infosets.is_empty() && map.is_empty() => Vec::new(),
            _ if infosets.is_empty() => bail!("{who} never moves, and so has no beliefs"),
            Value::Map(map) if infosets.len() > 1 || names_set(map, &names[0]) => {
                map.iter().map(|(k, v)| (k.clone(), v.clone())).collect()
            }
            _ if infosets.len() == 1 => vec![(Value::from(&names[0]), own.clone())],
            _ => {
                return Err(
                    own.unexpected(&format!("a map from {who}'s information sets to beliefs"))
                );
            }
        };
        for (name, belief) in entries {
            let infoset =
                infosets[name.position_in(&names, &format!("an information set of {who}"))?];
            let (belief, is_exact) = read_belief(cx, tree, infoset, &belief)?;
            beliefs[infoset] = Some(belief);
            is_rational &= is_exact;
        }
    }
    Ok((beliefs, is_rational))
}

/// Whether a map goes from the name of a player's only set to a belief, and is not that belief itself.
fn names_set(map: &Map, name: &Label) -> bool {
    map.values().all(|belief| !belief.is_number()) || map.contains_key(&Value::from(name))
}

/// The belief at one set, and whether all its numbers were rational.
fn read_belief(
    cx: &Context,
    tree: &Tree,
    infoset: usize,
    written: &Value,
) -> SourceResult<(Belief, bool)> {
    let who = &tree.players()[tree.mover(infoset)];
    let place = format!("{who} at {}", tree.infoset_name(infoset));
    let weighted = distribution::read(cx, written)
        .map_err(|error| error.note(format!("this is the belief of {place}")))?;
    let shares = distribution::rounded(weighted.values())?;

    let labels = unseen(tree, infoset);
    let expected = format!("one of the things that {place} may believe");
    let mut odds = vec![Rational::ZERO; labels.len()];
    let mut is_rational = true;
    for ((value, given), share) in weighted.iter().zip(shares) {
        odds[value.position_in(&labels, &expected)?] += share;
        is_rational &= matches!(given, Value::Number(_));
    }
    Ok((odds.into(), is_rational))
}
