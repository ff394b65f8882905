//! Where the subgames of a game with continuous moves start.
//!
//! One starts at a node if every decision under it lies wholly under it, and has seen every continuous move above it.

use std::collections::BTreeSet;

use super::{Decision, Law, Node, PARAMETER, Stage, variable};
use selten_math::polynomial::Formula;

/// By node, the last of the nodes under it.
pub(super) fn last_descendants(nodes: &[Node]) -> Vec<usize> {
    let mut ends = Vec::from_iter(0..nodes.len());
    for (place, node) in nodes.iter().enumerate().rev() {
        for child in node.children() {
            ends[place] = ends[place].max(ends[child]);
        }
    }
    ends
}

/// Of some decisions: their first and their last node, and how much of the history all of them have seen.
#[derive(Clone, Copy, PartialEq)]
struct Extent {
    first: usize,
    last: usize,
    seen: usize,
}

impl Extent {
    const EMPTY: Extent = Extent {
        first: usize::MAX,
        last: 0,
        seen: usize::MAX,
    };

    fn union(self, other: Extent) -> Extent {
        Extent {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
            seen: self.seen.min(other.seen),
        }
    }
}

/// By node, the stage of the subgame that starts there.
pub(super) fn stages(decisions: &[Decision], nodes: &[Node], ends: &[usize]) -> Vec<Option<Stage>> {
    // Going down: the continuous decisions above each node, and the nodes of each decision.
    let mut histories = vec![Vec::new(); nodes.len()];
    let mut of_decision = vec![Extent::EMPTY; decisions.len()];
    for (place, node) in nodes.iter().enumerate() {
        let mut history = histories[place].clone();
        if let Node::Move(decision, _) = *node {
            let extent = &mut of_decision[decision];
            extent.first = extent.first.min(place);
            extent.last = place;
            if decisions[decision].actions().is_none() {
                history.push(decision);
            }
        }
        for child in node.children() {
            histories[child].clone_from(&history);
        }
    }

    // Going up: the extent of the decisions under each node, and so whether a subgame starts there.
    let mut under = vec![Extent::EMPTY; nodes.len()];
    let mut stages = vec![None; nodes.len()];
    let mut depends_on = vec![BTreeSet::new(); nodes.len()];
    for (place, node) in nodes.iter().enumerate().rev() {
        let history = &histories[place];
        let mut extent = Extent::EMPTY;
        if let Node::Move(decision, _) = *node {
            extent = of_decision[decision];
            extent.seen = length_seen(&decisions[decision], history);
        }
        let mut variables = variables_in(node, decisions);
        for child in node.children() {
            extent = extent.union(under[child]);
            variables.append(&mut depends_on[child]);
        }
        variables.retain(|&own| own == PARAMETER || history.iter().any(|&k| variable(k) == own));
        depends_on[place] = variables;
        under[place] = extent;

        let is_closed =
            extent != Extent::EMPTY && extent.first >= place && extent.last <= ends[place];
        if place == 0 || (is_closed && extent.seen >= history.len()) {
            stages[place] = Some(Stage {
                depends_on: depends_on[place].iter().copied().collect(),
                ..stage_from(place, history, nodes, &stages)
            });
        }
    }
    stages
}

/// Those in the formulas of the node itself.
fn variables_in(node: &Node, decisions: &[Decision]) -> BTreeSet<usize> {
    let formulas: Vec<&Formula> = match node {
        Node::Test(test, _) => return test.variables().into_iter().collect(),
        Node::Undefined => Vec::new(),
        Node::Leaf(payoffs) => payoffs.iter().collect(),
        Node::Chance(children) => children.iter().map(|(odds, _)| odds).collect(),
        Node::Move(decision, _) => match decisions[*decision].interval() {
            Some((low, high)) => high.into_iter().chain([low]).collect(),
            None => decisions[*decision]
                .law()
                .map_or(Vec::new(), Law::parameters),
        },
    };
    formulas.into_iter().flat_map(Formula::variables).collect()
}

/// How far from its start the decision has seen this history.
fn length_seen(decision: &Decision, history: &[usize]) -> usize {
    history
        .iter()
        .take_while(|&&earlier| decision.numbers_seen().any(|seen| seen == earlier))
        .count()
}

/// Gathers the decisions from `root` down to the subgames inside, which have their stages already.
fn stage_from(root: usize, history: &[usize], nodes: &[Node], stages: &[Option<Stage>]) -> Stage {
    let mut stage = Stage {
        history: history.to_vec(),
        is_last: true,
        ..Stage::default()
    };
    let mut pending = vec![root];
    while let Some(place) = pending.pop() {
        if stages[place].is_some() {
            stage.is_last = false;
            continue;
        }
        if let Node::Move(decision, _) = nodes[place] {
            stage.decisions.push(decision);
        }
        pending.extend(nodes[place].children());
    }
    stage.decisions.sort_unstable();
    stage.decisions.dedup();
    stage
}
