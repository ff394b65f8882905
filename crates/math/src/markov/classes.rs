//! The communicating classes of a chain, which are the strongly connected components of its graph.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// The sets of states that lead to each other, each sorted, and each after all those that it leads to.
pub fn communicating_classes<I: Iterator<Item = u32>>(
    count: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in 0..count {
        graph.add_node(());
    }
    for from in 0..count {
        let mut next: Vec<u32> = successors(from).collect();
        next.sort_unstable();
        next.dedup();
        graph.extend_with_edges(next.into_iter().map(|to| (from as u32, to)));
    }

    let mut classes = Vec::new();
    for nodes in kosaraju_scc(&graph) {
        let mut members: Vec<usize> = nodes.into_iter().map(|node| node.index()).collect();
        members.sort_unstable();
        classes.push(members);
    }
    classes
}
