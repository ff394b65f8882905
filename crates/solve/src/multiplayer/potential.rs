//! The strongest kind of potential that a finite game has (Monderer and Shapley, *Games and Economic Behavior* 14, 1996).
//!
//! An exact one is fixed by its value at one profile, and is then checked on every deviation. An ordinal one exists unless
//! some cycle of moves has a gain and no loss (Voorneveld and Norde, 1997), and a generalized one unless some cycle has only
//! gains. Either is then the length of the longest path of gains to each profile.

use std::collections::VecDeque;

use petgraph::unionfind::UnionFind;

use selten_game::Table;
use selten_game::counts::Counts;
use selten_math::{Control, Rational, Result};

/// Profiles are the cells of a table, or the ranks of tallies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Potential {
    /// It changes by as much as the mover's payoff.
    Exact(Vec<Rational>),
    /// It changes with the same sign.
    Ordinal(Vec<usize>),
    /// It rises whenever the mover gains.
    Generalized(Vec<usize>),
    /// A cycle in which each move is a gain, with each profile once.
    None(Vec<usize>),
}

/// The profiles that one player can move among, the lowest first, each with that player's payoff.
type Line<'a> = [(usize, &'a Rational)];
type Visit<'a> = &'a mut dyn FnMut(&mut Line);
/// Visits every line of a game.
type Lines<'a> = &'a dyn Fn(Visit) -> Result<()>;

pub fn of_table(table: &Table, control: &Control) -> Result<Potential> {
    classify(table.cells(), control, &|visit| {
        let mut line = Vec::new();
        for (player, size) in table.sizes().into_iter().enumerate() {
            for (number, first) in table.against(player).enumerate() {
                if number % 64 == 0 {
                    control.check()?;
                }
                let cells = (0..size).map(|action| first + action * table.stride(player));
                line.splice(.., cells.map(|cell| (cell, &table.payoffs(player)[cell])));
                visit(&mut line);
            }
        }
        Ok(())
    })
}

/// A symmetric game has a potential of some kind only if it has one that depends on the tally alone.
pub fn of_counts(game: &Counts, control: &Control) -> Result<Potential> {
    let everyone = game.everyone();
    classify(everyone.count(), control, &|visit| {
        for (rank, mut tally) in game.others().iter().enumerate() {
            control.check()?;
            let mut line = Vec::with_capacity(tally.len());
            for (action, payoff) in game.against(rank).iter().enumerate() {
                tally[action] += 1;
                line.push((everyone.rank(&tally), payoff));
                tally[action] -= 1;
            }
            visit(&mut line);
        }
        Ok(())
    })
}

fn classify(profiles: usize, control: &Control, lines: Lines) -> Result<Potential> {
    if let Some(potential) = exact_potential(profiles, lines)? {
        return Ok(Potential::Exact(potential));
    }

    // Each gain is a path of edges between neighbouring levels of a line. Between ties there is a node of its own.
    let mut ties = UnionFind::new(profiles);
    let mut steps = Vec::new();
    let mut edges = Vec::new();
    let mut nodes = profiles;
    lines(&mut |line| {
        line.sort_by_key(|own| own.1);
        let levels: Vec<&Line> = line.chunk_by(|a, b| a.1 == b.1).collect();
        for level in &levels {
            for own in *level {
                ties.union(own.0, level[0].0);
            }
        }
        for pair in levels.windows(2) {
            steps.push([pair[0][0].0 as u32, pair[1][0].0 as u32]);
            if let [[low], [high]] = pair {
                edges.push([low.0 as u32, high.0 as u32]);
            } else {
                edges.extend(pair[0].iter().map(|low| [low.0 as u32, nodes as u32]));
                edges.extend(pair[1].iter().map(|high| [nodes as u32, high.0 as u32]));
                nodes += 1;
            }
        }
    })?;

    // A cycle of gains rules out every kind.
    let generalized = match longest_paths(nodes, profiles, &edges, control)? {
        Paths::Heights(heights) => heights,
        Paths::Cycle(cycle) => return shortened(cycle, profiles, lines).map(Potential::None),
    };

    // An ordinal potential is equal on ties, so there must be no cycle even once they are merged.
    let tied = ties.into_labeling();
    for step in &mut steps {
        *step = step.map(|end| tied[end as usize] as u32);
    }
    Ok(match longest_paths(profiles, profiles, &steps, control)? {
        Paths::Heights(heights) => {
            Potential::Ordinal(tied.iter().map(|&own| heights[own]).collect())
        }
        Paths::Cycle(_) => Potential::Generalized(generalized[..profiles].to_vec()),
    })
}

/// The exact potential that is zero at the first profile, if there is one.
fn exact_potential(profiles: usize, lines: Lines) -> Result<Option<Vec<Rational>>> {
    // Every other profile is one move from a lower one, which fixes the only candidate.
    let mut lower = vec![0; profiles];
    let mut potential = vec![Rational::ZERO; profiles];
    lines(&mut |line| {
        let (first, first_payoff) = line[0];
        for &(own, payoff) in &line[1..] {
            lower[own] = first;
            potential[own] = payoff - first_payoff;
        }
    })?;
    for own in 1..profiles {
        potential[own] = &potential[own] + &potential[lower[own]];
    }

    // Along each line it must differ from the mover's payoff by a constant.
    let mut is_exact = true;
    lines(&mut |line| {
        if is_exact {
            let (first, first_payoff) = line[0];
            let offset = &potential[first] - first_payoff;
            is_exact = line
                .iter()
                .all(|&(own, payoff)| &potential[own] - payoff == offset);
        }
    })?;
    Ok(is_exact.then_some(potential))
}

enum Paths {
    /// The most profiles on a path before each node.
    Heights(Vec<usize>),
    /// The profiles of a short cycle.
    Cycle(Vec<usize>),
}

/// A directed graph, with the heads of each node's edges side by side.
struct Successors {
    starts: Vec<usize>,
    heads: Vec<u32>,
}

impl Successors {
    fn new(nodes: usize, edges: &[[u32; 2]]) -> Successors {
        // Count where each node's edges end.
        let mut starts = vec![0; nodes + 1];
        for &[tail, _] in edges {
            starts[tail as usize] += 1;
        }
        for node in 1..=nodes {
            starts[node] += starts[node - 1];
        }

        // Filling them in from there leaves the place where they start.
        let mut heads = vec![0; edges.len()];
        for &[tail, head] in edges {
            starts[tail as usize] -= 1;
            heads[starts[tail as usize]] = head;
        }
        Successors { starts, heads }
    }

    fn of(&self, node: usize) -> impl Iterator<Item = usize> {
        let heads = &self.heads[self.starts[node]..self.starts[node + 1]];
        heads.iter().map(|&head| head as usize)
    }

    /// A shortest cycle from this node, which lies on one, by breadth-first search.
    fn shortest_cycle(&self, start: usize) -> Vec<usize> {
        let mut before = vec![usize::MAX; self.starts.len() - 1];
        let mut frontier = VecDeque::from([start]);
        while before[start] == usize::MAX
            && let Some(node) = frontier.pop_front()
        {
            for next in self.of(node) {
                if before[next] == usize::MAX {
                    before[next] = node;
                    frontier.push_back(next);
                }
            }
        }

        // Retrace the way, and let it begin at the start.
        let mut node = before[start];
        let mut cycle = vec![node];
        while node != start {
            node = before[node];
            cycle.push(node);
        }
        cycle.reverse();
        cycle
    }
}

/// The first nodes are the profiles.
fn longest_paths(
    nodes: usize,
    profiles: usize,
    edges: &[[u32; 2]],
    control: &Control,
) -> Result<Paths> {
    let successors = Successors::new(nodes, edges);
    let mut waiting = vec![0u32; nodes];
    for &[_, head] in edges {
        waiting[head as usize] += 1;
    }

    // In topological order: a node is ready once all before it are done.
    let mut ready: Vec<usize> = (0..nodes).filter(|&node| waiting[node] == 0).collect();
    let mut heights = vec![0usize; nodes];
    while let Some(node) = ready.pop() {
        if node % 1024 == 0 {
            control.check()?;
        }
        for next in successors.of(node) {
            heights[next] = heights[next].max(heights[node] + usize::from(node < profiles));
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push(next);
            }
        }
    }
    let Some(mut start) = (0..nodes).find(|&node| waiting[node] > 0) else {
        return Ok(Paths::Heights(heights));
    };

    // Every node that is left has one before it that is left, so going back ends on a cycle.
    let mut before = vec![usize::MAX; nodes];
    for &[tail, head] in edges {
        if waiting[tail as usize] > 0 {
            before[head as usize] = tail as usize;
        }
    }
    let mut seen = vec![false; nodes];
    while !seen[start] {
        seen[start] = true;
        start = before[start];
    }
    control.check()?;
    let mut cycle = successors.shortest_cycle(start);
    cycle.retain(|&node| node < profiles);
    Ok(Paths::Cycle(cycle))
}

/// The cycle without the profiles that one mover only passes through, from its lowest profile.
fn shortened(mut cycle: Vec<usize>, profiles: usize, lines: Lines) -> Result<Vec<usize>> {
    let mut places = vec![None; profiles];
    for (place, &own) in cycle.iter().enumerate() {
        places[own] = Some(place);
    }

    // A profile is passed through if its neighbours lie on one line with it, and the mover gains at both steps.
    let mut passed = vec![false; profiles];
    lines(&mut |line| {
        for &(own, payoff) in line.iter() {
            let Some(place) = places[own] else {
                continue;
            };
            let from = payoff_on(line, cycle[(place + cycle.len() - 1) % cycle.len()]);
            let to = payoff_on(line, cycle[(place + 1) % cycle.len()]);
            if let (Some(from), Some(to)) = (from, to) {
                passed[own] |= from < payoff && payoff < to;
            }
        }
    })?;
    cycle.retain(|&own| !passed[own]);

    let lowest = (0..cycle.len()).min_by_key(|&place| cycle[place]);
    cycle.rotate_left(lowest.unwrap_or(0));
    Ok(cycle)
}

/// The mover's payoff at a profile, if it is on the line.
fn payoff_on<'a>(line: &Line<'a>, profile: usize) -> Option<&'a Rational> {
    let &(_, payoff) = line.iter().find(|own| own.0 == profile)?;
    Some(payoff)
}
