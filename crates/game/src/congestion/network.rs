//! The simple paths of a directed graph.
//!
//! The search takes an edge only if the goal can still be reached from it, so the time is in proportion to the paths found.

use selten_math::{Control, Error, Result};

/// The most paths between two places.
pub const MAX_PATHS: usize = 20_000;

/// Each path as the numbers of its edges, in the dictionary order of those. An edge is its two ends, numbered from 0.
pub fn simple_paths(
    edges: &[(usize, usize)],
    from: usize,
    to: usize,
    control: &Control,
) -> Result<Vec<Vec<usize>>> {
    let graph = Graph::new(edges, from.max(to));
    let mut visited = vec![false; graph.leaving.len()];
    visited[from] = true;

    // Depth first, with the edges that are left to try from each node of the path.
    let mut paths = Vec::new();
    let mut path = Vec::<usize>::new();
    let mut untried = vec![graph.onward(from, to, &visited)];
    while let Some(choices) = untried.last_mut() {
        control.check()?;
        let Some(edge) = choices.pop() else {
            untried.pop();
            if let Some(last) = path.pop() {
                visited[edges[last].1] = false;
            }
            continue;
        };
        let (_, head) = edges[edge];
        if head != to {
            visited[head] = true;
            path.push(edge);
            untried.push(graph.onward(head, to, &visited));
        } else if paths.len() < MAX_PATHS {
            paths.push([&path[..], &[edge]].concat());
        } else {
            return Err(Error::Limit(format!(
                "there are more than {MAX_PATHS} paths between these places, which is the limit"
            )));
        }
    }
    Ok(paths)
}

struct Graph<'a> {
    edges: &'a [(usize, usize)],
    /// By node: the edges that leave it, and the nodes that have an edge into it.
    leaving: Vec<Vec<usize>>,
    sources: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    /// It has the nodes up to `node` too, even if no edge names them.
    fn new(edges: &'a [(usize, usize)], node: usize) -> Graph<'a> {
        let ends = edges.iter().map(|&(tail, head)| tail.max(head));
        let nodes = ends.fold(node, usize::max) + 1;
        let mut leaving = vec![Vec::new(); nodes];
        let mut sources = vec![Vec::new(); nodes];
        for (edge, &(tail, head)) in edges.iter().enumerate() {
            leaving[tail].push(edge);
            sources[head].push(tail);
        }
        Graph {
            edges,
            leaving,
            sources,
        }
    }

    /// The edges from the end of a path after which it can be completed, the last first.
    fn onward(&self, node: usize, goal: usize, visited: &[bool]) -> Vec<usize> {
        let leaving = self.leaving[node].iter().rev().copied();
        let fresh = leaving.filter(|&edge| !visited[self.edges[edge].1]);

        // The goal can be reached from here, so a lone edge needs no search.
        if self.leaving[node].len() == 1 {
            return fresh.collect();
        }

        // Search back from the goal, around the nodes of the path.
        let mut reaches_goal = vec![false; visited.len()];
        let mut pending = vec![goal];
        while let Some(next) = pending.pop() {
            if !visited[next] && !reaches_goal[next] {
                reaches_goal[next] = true;
                pending.extend(&self.sources[next]);
            }
        }
        fresh
            .filter(|&edge| reaches_goal[self.edges[edge].1])
            .collect()
    }
}
