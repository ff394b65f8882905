//! `info` and `show`: a tree's size, and its picture in text.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::equilibria::shared_positions;
use super::profiles::{name_text, play_text, set_table};
use crate::diagnostic::{SourceResult, counted, listed};
use crate::picture::{Diagram, require_legible};
use crate::query::presenting::{Marks, tree_figure};
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_game::tree::{Lottery, Node, Position, Positions, Tree, TreeSize};
use selten_math::Rational;

/// A game of perfect information with more nodes is described from its shared positions.
const BUILT_NODES: usize = 100_000;

/// A tree is drawn whole up to this many lines, and otherwise as deep as fits them.
const LINES: usize = 64;

/// Deeper levels are not indented further.
const MAX_INDENT: usize = 40;

/// The fields of `info`. `facts` are `zero_sum`, `symmetric`, `perfect_recall` and `perfect_information`.
pub fn info_record(players: &Arc<[Label]>, size: Option<TreeSize>, facts: [bool; 4]) -> Record {
    let mut record = Record::new().with("players", Value::list(players.iter()));
    if let Some(TreeSize {
        nodes,
        infosets,
        subgames,
    }) = size
    {
        record = record
            .with("nodes", nodes)
            .with("infosets", infosets)
            .with("subgames", subgames);
    }
    let names = [
        "zero_sum",
        "symmetric",
        "perfect_recall",
        "perfect_information",
    ];
    names
        .into_iter()
        .zip(facts)
        .fold(record, |record, (name, fact)| record.with(name, fact))
}

pub fn info(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let players = call.players()?;
    let control = call.control();
    if let Some((positions, nodes)) = shared_positions(call)? {
        // Players who move in turn can change places only if chance decides who starts.
        let may_mirror = nodes <= BUILT_NODES
            && matches!(positions.position(positions.root()), Position::Chance(_));
        let symmetric =
            players.len() == 1 || (may_mirror && game.tree(&call.cx)?.is_symmetric(control)?);
        let zero_sum = positions.constant_sum(control)? == Some(Rational::ZERO);
        return Ok(info_record(
            &players,
            Some(positions.tree_size(control)?),
            [zero_sum, symmetric, true, true],
        ));
    }
    let tree = game.tree(&call.cx)?;
    let [nodes, infosets, subgames] = [
        tree.node_count(),
        tree.infoset_count(),
        tree.subgame_roots().len(),
    ]
    .map(Into::into);
    let zero_sum = tree.constant_sum() == Some(Rational::ZERO);
    let facts = [
        zero_sum,
        tree.is_symmetric(control)?,
        tree.has_perfect_recall(),
        tree.has_perfect_information(),
    ];
    Ok(info_record(
        &players,
        Some(TreeSize {
            nodes,
            infosets,
            subgames,
        }),
        facts,
    ))
}

/// What can be drawn: its root, each place's text, and its branches.
trait Drawing {
    type Place: Clone;
    fn root(&self) -> Self::Place;
    fn text(&self, place: &Self::Place, style: &Style) -> String;
    fn children(&self, place: &Self::Place) -> Vec<Self::Place>;
    fn branch(&self, place: &Self::Place, index: usize, style: &Style) -> String;
}

fn outcome_text(lottery: &Lottery, index: usize, style: &Style) -> String {
    format!(
        "{} ({})",
        lottery.outcomes[index],
        style.number(&lottery.probabilities[index])
    )
}

struct TreeDrawing<'a> {
    tree: &'a Tree,
    /// By node: the players who later cannot tell two of its branches apart.
    hidden: FxHashMap<usize, Vec<usize>>,
}

impl<'a> TreeDrawing<'a> {
    fn new(tree: &'a Tree) -> TreeDrawing<'a> {
        let mut hidden: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for infoset in 0..tree.infoset_count() {
            for (earlier, later) in tree.members(infoset).zip(tree.members(infoset).skip(1)) {
                let fork = tree
                    .ancestors(later)
                    .map(|(node, _)| node)
                    .find(|&node| node <= earlier)
                    .unwrap_or(0);
                let players = hidden.entry(fork).or_default();
                if let Err(place) = players.binary_search(&tree.mover(infoset)) {
                    players.insert(place, tree.mover(infoset));
                }
            }
        }
        TreeDrawing { tree, hidden }
    }
}

impl Drawing for TreeDrawing<'_> {
    type Place = usize;

    fn root(&self) -> usize {
        0
    }

    fn text(&self, &node: &usize, style: &Style) -> String {
        let names = |players: &[usize]| {
            listed(
                &players
                    .iter()
                    .map(|&player| &self.tree.players()[player])
                    .collect::<Vec<_>>(),
                "and",
            )
        };
        let mover = match self.tree.node(node) {
            Node::Leaf(payoffs) => style.payoffs(payoffs),
            Node::Chance(lottery) if lottery.types_of.is_empty() => "chance".into(),
            Node::Chance(lottery) => format!("chance, the type of {}", names(&lottery.types_of)),
            Node::Decision { player, infoset } if self.tree.members(infoset).len() == 1 => {
                names(&[player])
            }
            Node::Decision { player, infoset } => {
                format!(
                    "{} at {}",
                    names(&[player]),
                    name_text(self.tree, infoset, style)
                )
            }
        };
        self.hidden.get(&node).map_or(mover.clone(), |players| {
            format!("{mover}, hidden from {}", names(players))
        })
    }

    fn children(&self, &node: &usize) -> Vec<usize> {
        self.tree.children(node).collect()
    }

    fn branch(&self, &node: &usize, index: usize, style: &Style) -> String {
        match self.tree.node(node) {
            Node::Chance(lottery) => outcome_text(lottery, index, style),
            _ => self.tree.branches(node)[index].to_string(),
        }
    }
}

/// A position, and what has been paid up to it.
impl Drawing for Positions {
    type Place = (usize, Vec<Rational>);

    fn root(&self) -> Self::Place {
        (self.root(), self.payment(self.root()).into())
    }

    fn text(&self, (position, paid): &Self::Place, style: &Style) -> String {
        match self.position(*position) {
            Position::End => style.payoffs(paid),
            Position::Chance(_) => "chance".into(),
            Position::Decision { player, .. } => self.players()[player].to_string(),
        }
    }

    fn children(&self, (position, paid): &Self::Place) -> Vec<Self::Place> {
        self.children(*position)
            .map(|child| {
                (
                    child,
                    paid.iter()
                        .zip(self.payment(child))
                        .map(|(a, b)| a + b)
                        .collect(),
                )
            })
            .collect()
    }

    fn branch(&self, (position, _): &Self::Place, index: usize, style: &Style) -> String {
        match self.position(*position) {
            Position::Chance(lottery) => outcome_text(lottery, index, style),
            Position::Decision { actions, .. } => actions[index].to_string(),
            Position::End => String::new(),
        }
    }
}

/// Draws as many levels as fit, and says if there are more.
fn draw(page: &mut Page, drawing: &impl Drawing, lines: usize, style: &Style) -> bool {
    let mut level = vec![drawing.root()];
    let mut depth = 0;
    let mut count = 1;
    while !level.is_empty() && count <= lines {
        level = level
            .iter()
            .flat_map(|place| drawing.children(place))
            .collect();
        count += level.len();
        depth += usize::from(count <= lines || depth == 0);
    }
    // A place, the text of the branch to it, and for each level above whether a later branch is still to come.
    let mut pending = vec![(drawing.root(), String::new(), 0, false)];
    let mut rails = Vec::<bool>::new();
    for _ in 0..lines {
        let Some((place, branch, level, has_next)) = pending.pop() else {
            break;
        };
        rails.truncate(level);
        let indent: String = rails
            .iter()
            .skip(1)
            .take(MAX_INDENT)
            .map(|&rail| if rail { "│  " } else { "   " })
            .collect();
        let joint = if level == 0 {
            ""
        } else if has_next {
            "├─ "
        } else {
            "└─ "
        };
        let children = drawing.children(&place);
        let more = if level == depth && !children.is_empty() {
            " …"
        } else {
            ""
        };
        page.line(format!(
            "  {indent}{joint}{branch}{}{more}",
            drawing.text(&place, style)
        ));
        rails.push(has_next);
        let last = children.len();
        for (index, child) in children
            .into_iter()
            .enumerate()
            .take(if level < depth { lines } else { 0 })
            .rev()
        {
            pending.push((
                child,
                format!("{}: ", drawing.branch(&place, index, style)),
                level + 1,
                index + 1 < last,
            ));
        }
    }
    count > lines
}

fn tell_sets(page: &mut Page, tree: &Tree, style: &Style) -> SourceResult<()> {
    const PLAYS: usize = 3;
    let cannot_tell = |infoset: usize, _| {
        let members = tree.members(infoset);
        let shown = if style.in_full { usize::MAX } else { PLAYS };
        let play = |node: usize| {
            if node == 0 {
                "the start".into()
            } else {
                format!("({})", play_text(&tree.play(node), style))
            }
        };
        let rest = (members.len() > shown).then(|| format!("{} more", members.len() - shown));
        let plays: Vec<String> = members.clone().take(shown).map(play).chain(rest).collect();
        if members.len() > 1 {
            listed(&plays, "and")
        } else {
            String::new()
        }
    };
    page.gap()
        .line("A player's information set is named by what the player has seen.")
        .gap();
    set_table(
        page,
        tree,
        &Vec::from_iter(0..tree.players().len()),
        vec!["cannot tell apart".into()],
        style,
        &cannot_tell,
    )
}

pub fn show(call: &Call) -> SourceResult<Record> {
    let game = call.game()?.clone();
    let players = call.players()?;
    let positions = shared_positions(call)?;
    let pictured = game.clone();
    let nodes = positions.as_ref().map_or(0, |(_, nodes)| *nodes);
    let record = Record::new().drawn(move |cx, style| {
        require_legible(nodes, Diagram::MAX_NODES, "nodes")?;
        tree_figure(&*pictured.tree(cx)?, style, &Marks::default())
    });
    Ok(record.printed(move |cx, style| {
        let lines = if style.in_full { BUILT_NODES } else { LINES };
        let mut drawn = Page::default();
        let mut sets = Page::default();
        let (nodes, is_cut) = match &positions {
            Some((positions, _)) => (
                positions.tree_size(&cx.control)?.nodes,
                draw(&mut drawn, &**positions, lines, style),
            ),
            None => {
                let tree = game.tree(cx)?;
                if !tree.has_perfect_information() {
                    tell_sets(&mut sets, &tree, style)?;
                }
                (
                    tree.node_count().into(),
                    draw(&mut drawn, &TreeDrawing::new(&tree), lines, style),
                )
            }
        };
        let size = usize::try_from(&nodes).map_or_else(
            |_| format!("{} nodes", style.number(nodes.clone())),
            |count| counted(count, "node"),
        );
        let seen = if sets.blocks.is_empty() {
            "; everyone sees every move"
        } else {
            ""
        };
        let names = players
            .iter()
            .map(Label::to_string)
            .collect::<Vec<_>>()
            .join(", ");
        let mut page = Page::new(format!(
            "{}: a tree of {size}, with {}s to {names}{seen}",
            game.name(),
            style.unit()
        ));
        page.append(drawn);
        if is_cut && style.in_full {
            page.line("  … and more below: `save` writes the whole tree to a file");
        } else if is_cut {
            page.line("  … and more below: `--all` (`:all` in the REPL) prints it");
        }
        page.append(sets);
        Ok(page)
    }))
}
