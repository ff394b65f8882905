//! Moving chance below the moves of players who do not see it. No strategy and no payoff changes, but subgames appear, as
//! when a buyer's type is drawn before the seller names a price.

use super::Node;

/// A node of the old list, with the nodes that now follow it.
struct Subtree {
    origin: usize,
    children: Vec<Subtree>,
}

/// The nodes in their new depth-first order, and the old place of each.
pub fn defer_chance(nodes: &[Node]) -> (Vec<Node>, Vec<usize>) {
    // Children come after their parents, so going backwards finds them ready.
    let mut subtrees = Vec::from_iter(nodes.iter().map(|_| None));
    for (origin, node) in nodes.iter().enumerate().rev() {
        let children = node
            .children()
            .into_iter()
            .filter_map(|child| subtrees[child].take());
        subtrees[origin] = Some(sink(nodes, origin, children.collect()));
    }

    // Each waits with its parent's new place, and its own among the parent's children.
    let mut ordered: Vec<Node> = Vec::new();
    let mut origins = Vec::new();
    let mut pending = Vec::from_iter(subtrees.swap_remove(0).map(|root| (root, None)));
    while let Some((Subtree { origin, children }, parent)) = pending.pop() {
        let place = ordered.len();
        if let Some((parent, branch)) = parent {
            link(&mut ordered, parent, branch, place);
        }
        ordered.push(nodes[origin].clone());
        origins.push(origin);
        let children = children.into_iter().enumerate().rev();
        pending.extend(children.map(|(branch, child)| (child, Some((place, branch)))));
    }
    (ordered, origins)
}

pub(super) fn link(nodes: &mut [Node], parent: usize, branch: usize, child: usize) {
    match &mut nodes[parent] {
        Node::Chance(children) => children[branch].1 = child,
        Node::Move(_, children) => children[branch] = child,
        Node::Test(_, children) => children[branch] = child,
        Node::Leaf(_) | Node::Undefined => {}
    }
}

/// If the node is chance's and all its children are one decision, that decision goes first.
fn sink(nodes: &[Node], origin: usize, children: Vec<Subtree>) -> Subtree {
    let decision = |child: &Subtree| match nodes[child.origin] {
        Node::Move(decision, _) => Some(decision),
        _ => None,
    };
    let first = children.first().and_then(decision);
    let is_unseen = first.is_some() && children.iter().all(|child| decision(child) == first);
    if !(is_unseen && matches!(nodes[origin], Node::Chance(_))) {
        return Subtree { origin, children };
    }
    let mover = children[0].origin;
    let mut by_action = Vec::from_iter(children[0].children.iter().map(|_| Vec::new()));
    for child in children {
        for (outcomes, below) in by_action.iter_mut().zip(child.children) {
            outcomes.push(below);
        }
    }
    let children = by_action
        .into_iter()
        .map(|outcomes| sink(nodes, origin, outcomes));
    Subtree {
        origin: mover,
        children: children.collect(),
    }
}
