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
    let nodes = edges
        .iter()
        .map(|edge| edge.0.max(edge.1))
        .fold(from.max(to), usize::max)
        + 1;
    let mut leaving = vec![Vec::new(); nodes];
    let mut sources = vec![Vec::new(); nodes];
    for (edge, &(tail, head)) in edges.iter().enumerate() {
        leaving[tail].push(edge);
        sources[head].push(tail);
    }
    // The edges from the end of a path after which it can be completed, the last first.
    let onward = |node: usize, visited: &[bool]| -> Vec<usize> {
        let fresh = leaving[node]
            .iter()
            .rev()
            .copied()
            .filter(|&edge| !visited[edges[edge].1]);
        if leaving[node].len() == 1 {
            return fresh.collect();
        }
        let mut reaches = vec![false; nodes];
        let mut pending = vec![to];
        while let Some(next) = pending.pop() {
            if !visited[next] && !std::mem::replace(&mut reaches[next], true) {
                pending.extend(&sources[next]);
            }
        }
        fresh.filter(|&edge| reaches[edges[edge].1]).collect()
    };
    let mut visited: Vec<bool> = (0..nodes).map(|node| node == from).collect();
    let mut paths = Vec::new();
    let mut path = Vec::<usize>::new();
    let mut untried = vec![onward(from, &visited)];
    while let Some(choices) = untried.last_mut() {
        control.check()?;
        let Some(edge) = choices.pop() else {
            untried.pop();
            path.pop()
                .into_iter()
                .for_each(|edge| visited[edges[edge].1] = false);
            continue;
        };
        if edges[edge].1 != to {
            visited[edges[edge].1] = true;
            path.push(edge);
            untried.push(onward(edges[edge].1, &visited));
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
