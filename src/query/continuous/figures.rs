//! What `draw` shows of a continuous game: its tree, with a fan for each continuous move, and its best responses.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::curves;
use super::formulas::{distinct_names, interval_text, test_text};
use crate::diagnostic::SourceResult;
use crate::picture::{Branch, Diagram, Fan, Figure, Fork, require_legible};
use crate::runtime::eval::Context;
use crate::runtime::value::Style;
use selten_game::continuous::{Continuous, Node, Range, variable};
use selten_math::Real;
use selten_math::polynomial::Formula;
use selten_solve::continuous::reply;
use selten_verify::Checked;
use selten_verify::continuous::Profile;
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// The path of one equilibrium.
pub struct Path<'a> {
    choices: &'a [Option<Real>],
    nodes: FxHashSet<usize>,
}

/// Two continuous moves have their best responses. Any game in which they are not made at once has its tree.
pub fn equilibria(
    cx: &Context,
    game: &Continuous,
    listed: &[Checked<ContinuousProfile>],
    style: &Style,
) -> SourceResult<Figure> {
    let plot = curves::plot(cx, game, listed)?.map(Figure::Plot);
    let mut figures = Vec::new();
    if plot.is_none() || !game.is_simultaneous() {
        let path = listed.first().map(|first| path(cx, game, first));
        figures.push(tree(game, path.transpose()?.as_ref(), style)?);
    }
    figures.extend(plot);
    Ok(Figure::Several(figures))
}

fn path<'a>(
    cx: &Context,
    game: &Continuous,
    played: &'a ContinuousProfile,
) -> SourceResult<Path<'a>> {
    let strategy =
        |decision: usize, seen: &[Real]| reply(game, played, decision, seen, &cx.control);
    let leaves = Profile::new(game, &strategy, &cx.control).leaves()?;
    let mut nodes = FxHashSet::from_iter(leaves.into_iter().map(|(leaf, _)| leaf));
    for (place, node) in game.nodes.iter().enumerate().rev() {
        if node.children().iter().any(|child| nodes.contains(child)) {
            nodes.insert(place);
        }
    }
    Ok(Path {
        choices: &played.choices,
        nodes,
    })
}

pub fn tree(game: &Continuous, path: Option<&Path>, style: &Style) -> SourceResult<Figure> {
    let names = distinct_names(game);
    let painter = Painter {
        game,
        names: names.iter().map(String::as_str).collect(),
        path,
        style,
    };

    // Each node waits with its parent's place and its own among the parent's branches.
    let mut forks: Vec<Fork> = Vec::new();
    let mut pending = vec![(0, None)];
    while let Some((node, parent)) = pending.pop() {
        let mut branches = painter.branches(node);
        if let (Node::Test(..), [(_, only)]) = (&game.nodes[node], &branches[..]) {
            pending.push((*only, parent));
            continue;
        }
        let place = forks.len();
        require_legible(
            place + 1 + pending.len(),
            Diagram::MAX_NODES,
            "or more nodes",
        )?;
        if let Some((parent, branch)) = parent {
            let fork: &mut Fork = &mut forks[parent];
            let branch: &mut Branch = &mut fork.branches[branch];
            branch.child = place;
        }
        let children = branches.iter().enumerate().rev();
        pending.extend(children.map(|(branch, own)| (own.1, Some((place, branch)))));
        forks.push(painter.fork(node, std::mem::take(&mut branches)));
    }
    Ok(Figure::Tree(Diagram { nodes: forks }))
}

struct Painter<'a> {
    game: &'a Continuous,
    /// By variable.
    names: Vec<&'a str>,
    path: Option<&'a Path<'a>>,
    style: &'a Style,
}

impl Painter<'_> {
    fn is_on_path(&self, node: usize) -> bool {
        self.path.is_some_and(|path| path.nodes.contains(&node))
    }

    /// Each with its label and its node. What is out of the game is left out.
    fn branches(&self, node: usize) -> Vec<(String, usize)> {
        match &self.game.nodes[node] {
            Node::Leaf(_) | Node::Undefined => Vec::new(),
            Node::Chance(children) => children
                .iter()
                .map(|(odds, child)| (odds.text(&self.names), *child))
                .collect(),
            Node::Test(test, children) => {
                let mut branches = self.game.branches(children);
                branches.retain(|own| !matches!(self.game.nodes[own.1], Node::Undefined));
                let mut labelled = Vec::new();
                for (signs, child) in branches {
                    // Of the children that are alike, the one on the path stands for all.
                    let mut alike = children
                        .iter()
                        .zip(-1..=1)
                        .filter(|own| signs.contains(&own.1.cmp(&0)));
                    let taken = alike.find(|own| self.is_on_path(*own.0));
                    let text = test_text(test, &signs, &self.names, self.style);
                    labelled.push((text, taken.map_or(child, |own| *own.0)));
                }
                labelled
            }
            Node::Move(decision, children) => {
                let labels = self.labels(node, *decision);
                labels.into_iter().zip(children.iter().copied()).collect()
            }
        }
    }

    fn labels(&self, node: usize, decision: usize) -> Vec<String> {
        let name = self.names[variable(decision)];
        let path = self.path.filter(|_| self.is_on_path(node));
        let taken = path.and_then(|path| path.choices[decision].as_ref());
        match (&self.game.decisions[decision].range, taken) {
            (Range::Actions(actions), _) => actions.iter().map(ToString::to_string).collect(),
            (Range::Draw { law, .. }, _) => vec![format!("{name} from {}", law.text(&self.names))],
            (Range::Interval(..), Some(taken)) => {
                vec![format!("{name} = {}", self.style.number(taken))]
            }
            (Range::Interval(low, high), None) => {
                vec![interval_text(name, (low, high.as_ref()), &self.names)]
            }
        }
    }

    fn fork(&self, node: usize, branches: Vec<(String, usize)>) -> Fork {
        let mut fork = Fork {
            text: "Chance".into(),
            is_chance: true,
            infoset: None,
            belief: String::new(),
            fan: None,
            branches: Vec::new(),
        };
        match &self.game.nodes[node] {
            Node::Leaf(payoffs) => {
                fork.text = payoffs.iter().map(|own| self.payoff(own)).join(", ")
            }
            Node::Undefined => fork.text = "undefined".into(),
            Node::Test(..) => fork.text = "if".into(),
            Node::Chance(_) => {}
            Node::Move(decision, children) => {
                let own = &self.game.decisions[*decision];
                fork.fan = own
                    .actions()
                    .is_none()
                    .then(|| self.fan(*decision, children[0]));
                if own.law().is_none() {
                    fork.text = self.game.players[own.player].to_string();
                    fork.is_chance = false;
                    fork.infoset = Some(*decision);
                }
            }
        }
        for (text, child) in branches {
            fork.branches.push(Branch {
                child,
                text,
                is_taken: self.is_on_path(child),
                is_on_path: self.is_on_path(child),
            });
        }
        fork
    }

    fn payoff(&self, payoff: &Formula) -> String {
        match self.style.in_costs {
            true => (-payoff).text(&self.names),
            false => payoff.text(&self.names),
        }
    }

    /// Whether another player, who moves next, does not see the move.
    fn fan(&self, decision: usize, next: usize) -> Fan {
        let Node::Move(next, _) = self.game.nodes[next] else {
            return Fan::Seen;
        };
        let next = &self.game.decisions[next];
        let is_own = next.player == self.game.decisions[decision].player;
        match is_own || next.numbers_seen().contains(&decision) {
            true => Fan::Seen,
            false => Fan::Unseen,
        }
    }
}
