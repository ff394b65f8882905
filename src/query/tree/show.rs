//! `show`: a tree as an indented outline, and what its players cannot tell apart.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use selten_game::tree::{Lottery, Node, Position, Positions, Tree};
use selten_math::Rational;

use super::equilibria::shared_positions;
use super::profiles::{name_text, play_text, set_table};
use crate::diagnostic::{SourceResult, listed};
use crate::picture::{Diagram, require_legible};
use crate::query::common::phrase::big_count;
use crate::query::common::show::{self, Description};
use crate::query::presenting::{Marks, tree_figure};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style};

/// A tree is printed whole up to this many lines, and otherwise as deep as fits them.
const LINES: usize = 64;
const LINES_IN_FULL: usize = 100_000;

/// Deeper levels are not indented further.
const MAX_INDENT: usize = 40;

/// How many of the plays that lead to an information set are named.
const SHOWN_PLAYS: usize = 3;

pub fn show(call: &Call) -> SourceResult<Record> {
    let game = call.game()?.clone();
    let (positions, nodes) = shared_positions(call)?.unzip();
    let description = TreeDescription {
        game: game.clone(),
        positions,
    };
    Ok(show::record(call, description)?.drawn(move |cx, style| {
        require_legible(nodes.unwrap_or(0), Diagram::MAX_NODES, "nodes")?;
        tree_figure(&*game.tree(cx)?, style, &Marks::default())
    }))
}

struct TreeDescription {
    game: Game,
    /// If the game has them, its tree is not built.
    positions: Option<Arc<Positions>>,
}

impl Description for TreeDescription {
    fn summary(&self, cx: &Context, style: &Style) -> SourceResult<String> {
        let (nodes, has_perfect_information) = match &self.positions {
            Some(positions) => (positions.tree_size(&cx.control)?.nodes, true),
            None => {
                let tree = self.game.tree(cx)?;
                (tree.node_count().into(), tree.has_perfect_information())
            }
        };
        let size = big_count(&nodes, "node", style);
        let names = self.game.players(cx)?.iter().join(", ");
        let seen = if has_perfect_information {
            "; everyone sees every move"
        } else {
            ""
        };
        Ok(format!(
            "a tree of {size}, with {}s to {names}{seen}",
            style.unit()
        ))
    }

    fn print(&self, cx: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        if let Some(positions) = &self.positions {
            print_outline(page, &**positions, style);
            return Ok(());
        }
        let tree = self.game.tree(cx)?;
        print_outline(page, &TreeOutline::new(&tree), style);
        if !tree.has_perfect_information() {
            print_infosets(page, &tree, style)?;
        }
        Ok(())
    }
}

/// What can be printed as a tree: its root, each place's text, and its branches.
trait Outline {
    type Place;
    fn root(&self) -> Self::Place;
    fn text(&self, place: &Self::Place, style: &Style) -> String;
    fn children(&self, place: &Self::Place) -> Vec<Self::Place>;
    fn branch(&self, place: &Self::Place, index: usize, style: &Style) -> String;
}

fn outcome_text(lottery: &Lottery, index: usize, style: &Style) -> String {
    let probability = style.number(&lottery.probabilities[index]);
    format!("{} ({probability})", lottery.outcomes[index])
}

struct TreeOutline<'a> {
    tree: &'a Tree,
    /// By node: the players who later cannot tell two of its branches apart.
    hidden: FxHashMap<usize, Vec<usize>>,
}

impl<'a> TreeOutline<'a> {
    fn new(tree: &'a Tree) -> TreeOutline<'a> {
        let mut hidden: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for infoset in 0..tree.infoset_count() {
            let mover = tree.mover(infoset);
            for (earlier, later) in tree.members(infoset).tuple_windows() {
                // Nodes are in preorder, so the paths part at the last ancestor that is not after the earlier node.
                let mut ancestors = tree.ancestors(later).map(|(node, _)| node);
                let fork = ancestors.find(|&node| node <= earlier).unwrap_or(0);
                let players = hidden.entry(fork).or_default();
                if let Err(place) = players.binary_search(&mover) {
                    players.insert(place, mover);
                }
            }
        }
        TreeOutline { tree, hidden }
    }

    fn names(&self, players: &[usize]) -> String {
        let names = players.iter().map(|&player| &self.tree.players()[player]);
        listed(&names.collect_vec(), "and")
    }
}

impl Outline for TreeOutline<'_> {
    type Place = usize;

    fn root(&self) -> usize {
        0
    }

    fn text(&self, &node: &usize, style: &Style) -> String {
        let tree = self.tree;
        let text = match tree.node(node) {
            Node::Leaf(payoffs) => style.payoffs(payoffs),
            Node::Chance(lottery) if lottery.types_of.is_empty() => "chance".into(),
            Node::Chance(lottery) => {
                format!("chance, the type of {}", self.names(&lottery.types_of))
            }
            Node::Decision { player, infoset } if tree.members(infoset).len() == 1 => {
                self.names(&[player])
            }
            Node::Decision { player, infoset } => {
                format!(
                    "{} at {}",
                    self.names(&[player]),
                    name_text(tree, infoset, style)
                )
            }
        };
        match self.hidden.get(&node) {
            Some(players) => format!("{text}, hidden from {}", self.names(players)),
            None => text,
        }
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

impl Outline for Positions {
    /// A position, and what has been paid up to it.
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
        let mut children = Vec::new();
        for child in self.children(*position) {
            let total = paid
                .iter()
                .zip(self.payment(child))
                .map(|(before, now)| before + now);
            children.push((child, total.collect()));
        }
        children
    }

    fn branch(&self, (position, _): &Self::Place, index: usize, style: &Style) -> String {
        match self.position(*position) {
            Position::Chance(lottery) => outcome_text(lottery, index, style),
            Position::Decision { actions, .. } => actions[index].to_string(),
            Position::End => String::new(),
        }
    }
}

/// How many levels below the root fit in so many lines, but at least one; and whether that leaves some out.
fn depth_that_fits(outline: &impl Outline, lines: usize) -> (usize, bool) {
    let mut level = vec![outline.root()];
    let mut depth = 0;
    let mut count = 1;
    while !level.is_empty() && count <= lines {
        level = level
            .iter()
            .flat_map(|place| outline.children(place))
            .collect();
        count += level.len();
        if count <= lines || depth == 0 {
            depth += 1;
        }
    }
    (depth, count > lines)
}

/// A line of the outline that is still to be printed.
struct Pending<Place> {
    place: Place,
    /// What leads to it: `├─ Fight: `.
    branch: String,
    level: usize,
    has_later_sibling: bool,
}

fn print_outline(page: &mut Page, outline: &impl Outline, style: &Style) {
    let lines = if style.in_full { LINES_IN_FULL } else { LINES };
    let (depth, is_cut) = depth_that_fits(outline, lines);

    let mut pending = vec![Pending {
        place: outline.root(),
        branch: String::new(),
        level: 0,
        has_later_sibling: false,
    }];
    // For each level above the current line, the rail that runs down to a later branch, or blanks.
    let mut rails = Vec::new();
    for _ in 0..lines {
        let Some(line) = pending.pop() else { break };
        let children = outline.children(&line.place);

        rails.truncate(line.level);
        let indent: String = rails.iter().skip(1).take(MAX_INDENT).copied().collect();
        let more = if line.level == depth && !children.is_empty() {
            " …"
        } else {
            ""
        };
        page.line(format!(
            "  {indent}{}{}{more}",
            line.branch,
            outline.text(&line.place, style)
        ));
        rails.push(if line.has_later_sibling {
            "│  "
        } else {
            "   "
        });
        if line.level == depth {
            continue;
        }

        // The last child goes on the stack first, so that the first is printed next.
        let count = children.len();
        for (index, place) in children.into_iter().enumerate().take(lines).rev() {
            let has_later_sibling = index + 1 < count;
            let joint = if has_later_sibling {
                "├─"
            } else {
                "└─"
            };
            pending.push(Pending {
                place,
                branch: format!("{joint} {}: ", outline.branch(&line.place, index, style)),
                level: line.level + 1,
                has_later_sibling,
            });
        }
    }

    if is_cut && style.in_full {
        page.line("  … and more below: `save` writes the whole tree to a file");
    } else if is_cut {
        page.line("  … and more below: `--all` (`:all` in the REPL) prints it");
    }
}

fn print_infosets(page: &mut Page, tree: &Tree, style: &Style) -> SourceResult<()> {
    page.gap()
        .line("A player's information set is named by what the player has seen.")
        .gap();
    let players = Vec::from_iter(0..tree.players().len());
    let columns = vec!["cannot tell apart".into()];
    set_table(page, tree, &players, columns, style, &|infoset, _| {
        plays_to(tree, infoset, style)
    })
}

/// The plays that lead to an information set; nothing if there is only one.
fn plays_to(tree: &Tree, infoset: usize, style: &Style) -> String {
    let count = tree.members(infoset).len();
    if count == 1 {
        return String::new();
    }
    let shown = if style.in_full { count } else { SHOWN_PLAYS };
    let mut plays = Vec::new();
    for node in tree.members(infoset).take(shown) {
        plays.push(match node {
            0 => "the start".into(),
            _ => format!("({})", play_text(&tree.play(node), style)),
        });
    }
    if count > shown {
        plays.push(format!("{} more", count - shown));
    }
    listed(&plays, "and")
}
