//! Tables and trees as figures, for any answer that marks them.

use crate::diagnostic::SourceResult;
use crate::picture::{self, Branch, Diagram, Figure, Fork, Grid};
use crate::runtime::value::{Style, Value};
use selten_game::Table;
use selten_game::tree::{Node, Tree};
use selten_math::Rational;

/// One grid for each choice of the players after the first two. `marked` are cells to shade.
pub fn table_figure(table: &Table, style: &Style, marked: &[usize]) -> SourceResult<Figure> {
    picture::require_legible(table.cells(), Grid::MAX_CELLS, "cells")?;
    let mut grids = Vec::new();
    for page in 0..page_count(table) {
        grids.push(Figure::Grid(grid(table, page, style, marked)));
    }
    Ok(Figure::Several(grids))
}

fn page_count(table: &Table) -> usize {
    table.stride(1.min(table.players().len() - 1))
}

fn grid(table: &Table, page: usize, style: &Style, marked: &[usize]) -> Grid {
    let players = table.players();
    let mut cells = Vec::new();
    let mut shaded = Vec::new();
    for cell in (page..table.cells()).step_by(page_count(table)) {
        if marked.contains(&cell) {
            shaded.push(cells.len());
        }
        let payoffs = (0..players.len()).map(|player| &table.payoffs(player)[cell]);
        cells.push(style.payoffs(payoffs));
    }

    let mut caption = Vec::new();
    for (other, name) in players.iter().enumerate().skip(2) {
        let action = &table.actions(other)[table.action_at(page, other)];
        caption.push(format!("{name} plays {action}"));
    }
    if style.in_costs {
        caption.push("costs".into());
    }

    let column_player = players.get(1).map(ToString::to_string);
    Grid {
        players: [players[0].to_string(), column_player.unwrap_or_default()],
        rows: action_names(table, 0),
        columns: action_names(table, 1),
        marked: shaded,
        cells,
        caption: caption.join("; "),
    }
}

/// A game of one player has a single column, without a name.
fn action_names(table: &Table, player: usize) -> Vec<String> {
    if player >= table.players().len() {
        return vec![String::new()];
    }
    let actions = table.actions(player);
    actions.iter().map(ToString::to_string).collect()
}

/// What an answer adds to the picture of a tree.
#[derive(Default)]
pub struct Marks<'a> {
    /// A probability for each of the tree's moves.
    pub behaviour: Option<&'a [Value]>,
    /// By set: whether the behaviour there is part of the answer. If this is left out, all of it is.
    pub counted: Option<&'a [bool]>,
    /// By node: its mover's belief that play is there.
    pub belief: Option<&'a dyn Fn(usize) -> Option<Value>>,
}

pub fn tree_figure(tree: &Tree, style: &Style, marks: &Marks) -> SourceResult<Figure> {
    picture::require_legible(tree.node_count(), Diagram::MAX_NODES, "nodes")?;

    // A parent comes before its children, so one pass finds the path of play.
    let mut is_reached = vec![marks.behaviour.is_some(); tree.node_count()];
    let mut nodes = Vec::new();
    for node in 0..tree.node_count() {
        let branches = branches(tree, node, is_reached[node], style, marks);
        for branch in &branches {
            is_reached[branch.child] = branch.is_on_path;
        }
        nodes.push(fork(tree, node, branches, style, marks));
    }
    Ok(Figure::Tree(Diagram { nodes }))
}

fn fork(tree: &Tree, node: usize, branches: Vec<Branch>, style: &Style, marks: &Marks) -> Fork {
    let text = match tree.node(node) {
        Node::Leaf(payoffs) => style.payoffs(payoffs),
        Node::Chance(_) => "Chance".into(),
        Node::Decision { player, .. } => tree.players()[player].to_string(),
    };

    // Only a set of several nodes is outlined, and has beliefs.
    let infoset = tree
        .infoset_at(node)
        .filter(|&set| tree.members(set).len() > 1);
    let belief = match infoset.and(marks.belief).and_then(|belief| belief(node)) {
        Some(belief) => format!("[{}]", style.number(belief)),
        None => String::new(),
    };
    Fork {
        text,
        is_chance: matches!(tree.node(node), Node::Chance(_)),
        infoset,
        belief,
        fan: None,
        branches,
    }
}

fn branches(
    tree: &Tree,
    node: usize,
    is_reached: bool,
    style: &Style,
    marks: &Marks,
) -> Vec<Branch> {
    let probabilities = probabilities(tree, node, marks);
    let is_chance = matches!(tree.node(node), Node::Chance(_));
    let mut branches = Vec::new();
    for (action, child) in tree.children(node).enumerate() {
        let mut text = tree.branches(node)[action].to_string();
        let mut is_taken = false;
        if let Some(probabilities) = &probabilities {
            let odds = &probabilities[action];
            let is_never = rounds_to(odds, Rational::ZERO);
            is_taken = marks.behaviour.is_some() && !is_never;

            // The line itself shows a player's pure choice.
            if is_chance || !(is_never || rounds_to(odds, Rational::ONE)) {
                text += &format!(" ({})", style.number(odds));
            }
        }
        branches.push(Branch {
            child,
            text,
            is_taken,
            is_on_path: is_reached && is_taken,
        });
    }
    branches
}

/// Those of a node's branches, if chance or the answer gives them.
fn probabilities(tree: &Tree, node: usize, marks: &Marks) -> Option<Vec<Value>> {
    match tree.node(node) {
        Node::Leaf(_) => None,
        Node::Chance(lottery) => Some(lottery.probabilities.iter().map(Value::from).collect()),
        Node::Decision { infoset, .. } => {
            let behaviour = marks.behaviour?;
            let is_counted = marks.counted.is_none_or(|counted| counted[infoset]);
            is_counted.then(|| behaviour[tree.moves(infoset)].to_vec())
        }
    }
}

fn rounds_to(odds: &Value, number: Rational) -> bool {
    let order = odds.compare_as_rounded(&number.into());
    order.is_ok_and(|order| order.is_eq())
}
