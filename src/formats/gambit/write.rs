//! Writing `.nfg` and `.efg` files.

use rustc_hash::FxHashMap;

use super::labels::{Namer, distinct_texts, quote};
use super::nfg::first_player_fastest;
use selten_game::tree::{Node, Tree};
use selten_game::{Label, Table};
use selten_math::{Control, Rational, Result};

/// A set whose name has more values is known by its number, since names would make a deep game's file quadratic.
const LONGEST_NAME: usize = 32;

fn quoted(labels: &[Label]) -> Vec<String> {
    distinct_texts(&labels.iter().map(Label::to_string).collect::<Vec<_>>())
        .iter()
        .map(|text| quote(text))
        .collect()
}

fn braced(parts: &[String]) -> String {
    format!("{{ {} }}", parts.join(" "))
}

fn texts<'a>(numbers: impl IntoIterator<Item = &'a Rational>) -> Vec<String> {
    numbers.into_iter().map(Rational::to_string).collect()
}

pub fn write_nfg(title: &str, table: &Table, control: &Control) -> Result<String> {
    let players = 0..table.players().len();
    let actions: Vec<String> = players
        .clone()
        .map(|player| braced(&quoted(table.actions(player))))
        .collect();
    let mut file = format!(
        "NFG 1 R {} {}\n",
        quote(title),
        braced(&quoted(table.players()))
    );
    file += &format!("{}\n\"\"\n\n", braced(&actions));
    for (done, cell) in first_player_fastest(&table.sizes()).enumerate() {
        if done % 4096 == 0 {
            control.check()?;
        }
        file += &texts(players.clone().map(|player| &table.payoffs(player)[cell])).join(" ");
        file.push('\n');
    }
    Ok(file)
}

pub fn write_efg(title: &str, tree: &Tree, control: &Control) -> Result<String> {
    let mut file = format!(
        "EFG 2 R {} {}\n\"\"\n\n",
        quote(title),
        braced(&quoted(tree.players()))
    );
    let mut infosets = vec![String::new(); tree.infoset_count()];
    for player in 0..tree.players().len() {
        let mut namer = Namer::default();
        for (infoset, number) in tree.infosets_of(player).zip(1..) {
            control.check()?;
            let short = tree
                .latest_observations(infoset)
                .nth(LONGEST_NAME)
                .is_none();
            let name = if short {
                tree.infoset_name(infoset).to_string()
            } else {
                String::new()
            };
            let name = quote(&namer.text(&name, number));
            let actions = braced(&quoted(tree.actions(infoset)));
            infosets[infoset] = format!("p \"\" {} {number} {name} {actions} 0\n", player + 1);
        }
    }
    let mut outcomes = FxHashMap::default();
    let mut chance_moves = 0;
    for node in 0..tree.node_count() {
        if node % 4096 == 0 {
            control.check()?;
        }
        match tree.node(node) {
            Node::Decision { infoset, .. } => file += &infosets[infoset],
            Node::Chance(lottery) => {
                chance_moves += 1;
                let branches = quoted(&lottery.outcomes)
                    .into_iter()
                    .zip(&lottery.probabilities);
                let branches: Vec<String> = branches
                    .map(|(outcome, odds)| format!("{outcome} {odds}"))
                    .collect();
                file += &format!("c \"\" {chance_moves} \"\" {} 0\n", braced(&branches));
            }
            Node::Leaf(payoffs) => {
                let next = outcomes.len() + 1;
                let number = *outcomes.entry(payoffs).or_insert(next);
                file += &format!(
                    "t \"\" {number} \"{number}\" {{ {} }}\n",
                    texts(payoffs).join(", ")
                );
            }
        }
    }
    Ok(file)
}
