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
            let joined = |(action, payoff)| {
                tally[action] += 1;
                let rank = everyone.rank(&tally);
                tally[action] -= 1;
                (rank, payoff)
            };
            visit(
                &mut game
                    .against(rank)
                    .iter()
                    .enumerate()
                    .map(joined)
                    .collect::<Vec<_>>(),
            );
        }
        Ok(())
    })
}

fn classify(
    profiles: usize,
    control: &Control,
    lines: &dyn Fn(Visit) -> Result<()>,
) -> Result<Potential> {
    let mut lower = vec![0; profiles];
    let mut potential = vec![Rational::ZERO; profiles];
    lines(&mut |line| {
        line[1..].iter().for_each(|&(own, payoff)| {
            (lower[own], potential[own]) = (line[0].0, payoff - line[0].1)
        })
    })?;
    (1..profiles).for_each(|own| potential[own] = &potential[own] + &potential[lower[own]]);
    let mut exact = true;
    lines(&mut |line| {
        exact = exact
            && line
                .iter()
                .all(|&(own, payoff)| &potential[own] - payoff == &potential[line[0].0] - line[0].1)
    })?;
    if exact {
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
        levels.iter().for_each(|level| {
            level
                .iter()
                .for_each(|own| _ = ties.union(own.0, level[0].0))
        });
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
    let heights = match heights(nodes, profiles, &edges, control)? {
        Ok(heights) => heights,
        Err(cycle) => return shortened(cycle, profiles, lines).map(Potential::None),
    };
    let tied = ties.into_labeling();
    steps
        .iter_mut()
        .for_each(|step| *step = step.map(|end| tied[end as usize] as u32));
    Ok(match self::heights(profiles, profiles, &steps, control)? {
        Ok(heights) => Potential::Ordinal(tied.iter().map(|&own| heights[own]).collect()),
        Err(_) => Potential::Generalized(heights[..profiles].to_vec()),
    })
}

/// The most profiles on a path before each node, or else the profiles of a short cycle.
fn heights(
    nodes: usize,
    profiles: usize,
    edges: &[[u32; 2]],
    control: &Control,
) -> Result<std::result::Result<Vec<usize>, Vec<usize>>> {
    let mut starts = vec![0; nodes + 1];
    let mut waiting = vec![0u32; nodes];
    for &[tail, head] in edges {
        starts[tail as usize] += 1;
        waiting[head as usize] += 1;
    }
    (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
    let mut heads = vec![0; edges.len()];
    for &[tail, head] in edges {
        starts[tail as usize] -= 1;
        heads[starts[tail as usize]] = head;
    }
    let after = |node: usize| {
        heads[starts[node]..starts[node + 1]]
            .iter()
            .map(|&head| head as usize)
    };
    let mut ready: Vec<usize> = (0..nodes).filter(|&node| waiting[node] == 0).collect();
    let mut heights: _ = vec![0; nodes];
    while let Some(node) = ready.pop() {
        if node % 1024 == 0 {
            control.check()?;
        }
        for next in after(node) {
            heights[next] = heights[next].max(heights[node] + usize::from(node < profiles));
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then_some(next));
        }
    }
    let Some(mut start) = (0..nodes).find(|&node| waiting[node] > 0) else {
        return Ok(Ok(heights));
    };
    // Every node that is left has one before it that is left, so going back ends on a cycle.
    let mut before = vec![usize::MAX; nodes];
    let mut seen = vec![false; nodes];
    edges
        .iter()
        .filter(|edge| waiting[edge[0] as usize] > 0)
        .for_each(|&[tail, head]| before[head as usize] = tail as usize);
    while !std::mem::replace(&mut seen[start], true) {
        start = before[start];
    }
    control.check()?;
    before.fill(usize::MAX);
    let mut frontier = VecDeque::from([start]);
    while let Some(node) = frontier.pop_front().filter(|_| before[start] == usize::MAX) {
        for next in after(node) {
            if before[next] == usize::MAX {
                before[next] = node;
                frontier.push_back(next);
            }
        }
    }
    let back = std::iter::successors(Some(before[start]), |&node| {
        (node != start).then(|| before[node])
    });
    let mut cycle: Vec<usize> = back.filter(|&node| node < profiles).collect();
    cycle.reverse();
    Ok(Err(cycle))
}

/// The cycle without the profiles that one mover only passes through, from its lowest profile.
fn shortened(
    mut cycle: Vec<usize>,
    profiles: usize,
    lines: &dyn Fn(Visit) -> Result<()>,
) -> Result<Vec<usize>> {
    let mut places = vec![None; profiles];
    cycle
        .iter()
        .enumerate()
        .for_each(|(place, &own)| places[own] = Some(place));
    let mut passed = vec![false; profiles];
    lines(&mut |line| {
        let payoff = |place: usize| {
            line.iter()
                .find(|own| own.0 == cycle[place % cycle.len()])
                .map(|own| own.1)
        };
        for (own, place) in line.iter().filter_map(|own| Some((own, places[own.0]?))) {
            let ends = payoff(place + cycle.len() - 1).zip(payoff(place + 1));
            passed[own.0] |= ends.is_some_and(|(from, to)| from < own.1 && own.1 < to);
        }
    })?;
    cycle.retain(|&own| !passed[own]);
    let lowest = (0..cycle.len())
        .min_by_key(|&place| cycle[place])
        .unwrap_or(0);
    cycle.rotate_left(lowest);
    Ok(cycle)
}
