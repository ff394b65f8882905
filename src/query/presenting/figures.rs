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
    let players = table.players().len();
    let names = |player: usize| {
        if player < players {
            table
                .actions(player)
                .iter()
                .map(ToString::to_string)
                .collect()
        } else {
            vec![String::new()]
        }
    };
    let pages = table.stride(1.min(players - 1));
    let grid = |page: usize| {
        let cells = (page..table.cells()).step_by(pages);
        let others = (2..players).map(|other| {
            format!(
                "{} plays {}",
                table.players()[other],
                table.actions(other)[table.action_at(page, other)]
            )
        });
        Figure::Grid(Grid {
            players: [0, 1].map(|player| {
                table
                    .players()
                    .get(player)
                    .map(ToString::to_string)
                    .unwrap_or_default()
            }),
            rows: names(0),
            columns: names(1),
            marked: cells
                .clone()
                .enumerate()
                .filter(|(_, cell)| marked.contains(cell))
                .map(|(place, _)| place)
                .collect(),
            cells: cells
                .map(|cell| style.payoffs((0..players).map(|player| &table.payoffs(player)[cell])))
                .collect(),
            caption: others
                .chain(style.in_costs.then(|| "costs".into()))
                .collect::<Vec<_>>()
                .join("; "),
        })
    };
    Ok(Figure::Several((0..pages).map(grid).collect()))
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
    let mut is_reached = vec![marks.behaviour.is_some(); tree.node_count()];
    let mut fork = |node: usize| {
        let (text, odds): (String, Option<Vec<Value>>) = match tree.node(node) {
            Node::Leaf(payoffs) => (style.payoffs(payoffs), None),
            Node::Chance(lottery) => (
                "Chance".into(),
                Some(lottery.probabilities.iter().map(Value::from).collect()),
            ),
            Node::Decision { player, infoset } => {
                let behaviour = marks
                    .behaviour
                    .filter(|_| marks.counted.is_none_or(|counted| counted[infoset]));
                (
                    tree.players()[player].to_string(),
                    behaviour.map(|all| all[tree.moves(infoset)].into()),
                )
            }
        };
        let infoset = tree.infoset_at(node);
        let branch = |(action, child): (usize, usize)| {
            let name = &tree.branches(node)[action];
            let odds = odds.as_ref().map(|odds| &odds[action]);
            let is = |number: Rational| {
                odds.is_some_and(|odds| {
                    odds.compare_as_rounded(&number.into())
                        .is_ok_and(|order| order.is_eq())
                })
            };
            let is_taken = marks.behaviour.is_some() && odds.is_some() && !is(Rational::ZERO);
            is_reached[child] = is_reached[node] && is_taken;
            let shown =
                odds.filter(|_| infoset.is_none() || !(is(Rational::ZERO) || is(Rational::ONE)));
            let text = shown.map_or_else(
                || name.to_string(),
                |odds| format!("{name} ({})", style.number(odds)),
            );
            Branch {
                child,
                text,
                is_taken,
                is_on_path: is_reached[child],
            }
        };
        let shared = infoset.filter(|&set| tree.members(set).len() > 1);
        let belief = shared
            .and(marks.belief)
            .and_then(|belief| belief(node))
            .map(|belief| format!("[{}]", style.number(belief)));
        let is_chance = matches!(tree.node(node), Node::Chance(_));
        let branches = tree.children(node).enumerate().map(branch).collect();
        Fork {
            text,
            is_chance,
            infoset: shared,
            belief: belief.unwrap_or_default(),
            branches,
        }
    };
    Ok(Figure::Tree(Diagram {
        nodes: (0..tree.node_count()).map(&mut fork).collect(),
    }))
}
