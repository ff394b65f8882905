//! Beliefs as users write and read them: distributions over the values that a player has not seen.

use itertools::Itertools;

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::Value;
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
                let others = lottery
                    .types_of
                    .iter()
                    .rev()
                    .filter(|&&player| player != viewer);
                draws.extend(
                    others.filter_map(|&player| {
                        Some((None, lottery.type_of(player, branch)?.clone()))
                    }),
                );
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
    let mut forget = |label: &Label| {
        seen.iter()
            .rposition(|known| known == label)
            .map(|place| seen.remove(place))
            .is_some()
    };
    if let [way] = &mut ways[..] {
        // With one node, only what chance drew out of sight is left to name.
        way.reverse();
        way.retain(|(player, label)| !forget(label) && player.is_none());
        way.reverse();
    } else {
        let aligned = ways.iter().map(Vec::len).all_equal();
        for (place, draw) in ways[0].clone().into_iter().enumerate().rev() {
            let find = |way: &Vec<Draw>| {
                if aligned {
                    (way[place] == draw).then_some(place)
                } else {
                    way.iter().rposition(|own| *own == draw)
                }
            };
            if let Some(places) = ways.iter().map(find).collect::<Option<Vec<usize>>>() {
                ways.iter_mut()
                    .zip(places)
                    .for_each(|(way, place)| drop(way.remove(place)));
                forget(&draw.1);
            }
        }
    }
    let names = |name: &dyn Fn(&Draw) -> Option<Label>| {
        let names = Vec::from_iter(
            ways.iter()
                .map(|way| Label::sequence(&Vec::from_iter(way.iter().filter_map(name)))),
        );
        names.iter().all_unique().then_some(names)
    };
    // A move may be seen on one way and only revealed on another. Where values clash, their players tell them apart.
    let signed = |(player, label): &Draw| {
        Label::Tuple(
            [
                player.map_or("Chance".into(), |p| tree.players()[p].clone()),
                label.clone(),
            ]
            .into(),
        )
    };
    names(&|(player, label)| (player.is_none() || !seen.contains(label)).then(|| label.clone()))
        .or_else(|| names(&|(_, label)| Some(label.clone())))
        .or_else(|| names(&|draw| Some(signed(draw))))
        .unwrap_or_else(|| Label::numbered(ways.len()))
}

/// By player, by set, by unseen value.
pub fn beliefs_value(
    tree: &Tree,
    belief: &dyn Fn(usize) -> SourceResult<Vec<Value>>,
) -> SourceResult<Value> {
    tree.require_names()?;
    let at = |infoset| {
        Ok((
            tree.infoset_name(infoset),
            Value::map(unseen(tree, infoset).into_iter().zip(belief(infoset)?)),
        ))
    };
    let of = |(player, name)| {
        Ok((
            name,
            Value::map(
                tree.infosets_of(player)
                    .map(at)
                    .collect::<SourceResult<Vec<_>>>()?,
            ),
        ))
    };
    Ok(Value::map(
        tree.players()
            .iter()
            .enumerate()
            .map(of)
            .collect::<SourceResult<Vec<_>>>()?,
    ))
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
        let names_sets = |map: &crate::runtime::value::Map| {
            map.values().all(|belief| !belief.is_number())
                || map.contains_key(&Value::from(&names[0]))
        };
        let entries = match &own {
            _ if infosets.is_empty() => bail!("{who} never moves, and so has no beliefs"),
            Value::Map(map) if infosets.len() > 1 || names_sets(map) => {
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
            let place = format!("{who} at {}", tree.infoset_name(infoset));
            let weighted = distribution::read(cx, &belief)
                .map_err(|error| error.note(format!("this is the belief of {place}")))?;
            let labels = unseen(tree, infoset);
            let mut odds = vec![Rational::ZERO; labels.len()];
            for ((value, given), share) in weighted
                .iter()
                .zip(distribution::rounded(weighted.values())?)
            {
                odds[value.position_in(
                    &labels,
                    &format!("one of the things that {place} may believe"),
                )?] += share;
                is_rational &= matches!(given, Value::Number(_));
            }
            beliefs[infoset] = Some(odds.into());
        }
    }
    Ok((beliefs, is_rational))
}
