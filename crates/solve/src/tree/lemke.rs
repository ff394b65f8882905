//! One equilibrium of a two-player tree, by Lemke's algorithm on the sequence form (Koller, Megiddo and von Stengel,
//! "Efficient computation of equilibria for extensive two-person games", 1996).
//!
//! The first action of each set takes whatever the others leave, so a plan has no equations and the problem has one
//! row for each sequence. Plans are bounded and the covering vector only changes payoffs, so the path cannot end on a ray.

use super::duel::{Duel, Side};
use super::guide;
use selten_game::tree::Tree;
use selten_math::linear::Scaled;
use selten_math::pivot::lemke;
use selten_math::{Control, Error, Integer, Rational, Result};

/// The most sequences that the two players may have together.
const MAX_SEQUENCES: usize = 3_000;

/// A larger problem is first tried in floats.
const EXACT_ROWS: usize = 24;

/// Rewrites a linear function of a plan without the first actions. Its constant is at the empty sequence.
fn eliminate(side: &Side, function: &mut [Integer]) {
    for choice in side.choices.iter().rev() {
        let first = std::mem::take(&mut function[choice.sequences.start]);
        if !first.is_zero() {
            function[choice.sequences.clone()][1..]
                .iter_mut()
                .for_each(|other| *other -= &first);
            function[choice.parent] += first;
        }
    }
}

/// The sequences that are variables of their own.
fn free(side: &Side) -> impl Iterator<Item = usize> + '_ {
    side.choices
        .iter()
        .flat_map(|choice| choice.sequences.clone().skip(1))
}

/// The linear complementarity problem `w = q + M z` whose solutions are the equilibria.
#[derive(Clone, Debug)]
pub struct Lcp {
    pub m: Vec<Vec<Integer>>,
    pub q: Vec<Integer>,
    pub covering: Vec<Integer>,
    /// By the tree's move: its row. The weight of a set's first action is `w` there, and any other's is `z`.
    pub rows: Vec<usize>,
}

/// For a tree in which at most two players move.
pub fn lcp(tree: &Tree, control: &Control) -> Result<Lcp> {
    problem(&Duel::new(tree, control)?, control)
}

fn row(duel: &Duel, side: usize, sequence: usize) -> usize {
    side * (duel.sides[0].count - 1) + sequence - 1
}

fn problem(duel: &Duel, control: &Control) -> Result<Lcp> {
    let size = duel.sides[0].count + duel.sides[1].count - 2;
    if size > MAX_SEQUENCES {
        return Err(Error::Limit(format!(
            "the players have {size} moves between them, and the limit for Lemke's algorithm is {MAX_SEQUENCES}"
        )));
    }
    // A free sequence's row and column are its weight's; a first action's are those of the multiplier of its sign.
    let index = |side: usize, sequence: usize| row(duel, side, sequence);
    let mut m = vec![vec![Integer::ZERO; size]; size];
    let mut q = vec![Integer::ZERO; size];
    let mut covering = q.clone();
    for (side, (own, other)) in [
        (&duel.sides[0], &duel.sides[1]),
        (&duel.sides[1], &duel.sides[0]),
    ]
    .into_iter()
    .enumerate()
    {
        let entries = || {
            duel.rows[side]
                .iter()
                .enumerate()
                .flat_map(|(s, row)| row.iter().map(move |(t, paid)| (s, *t, paid)))
        };
        let mut columns = vec![vec![Integer::ZERO; own.count]; other.count];
        let whole = Scaled::new(entries().map(|(_, _, payoff)| payoff)).numerators;
        entries()
            .zip(whole)
            .for_each(|((s, t, _), payoff)| columns[t][s] = payoff);
        columns.iter_mut().for_each(|column| eliminate(own, column));
        for s in free(own) {
            control.check()?;
            let mut gain: Vec<Integer> = columns
                .iter_mut()
                .map(|column| std::mem::take(&mut column[s]))
                .collect();
            eliminate(other, &mut gain);
            free(other).for_each(|t| m[index(side, s)][index(1 - side, t)] = -&gain[t]);
            q[index(side, s)] = -&gain[0];
            covering[index(side, s)] = Integer::ONE;
        }
        for first in own.choices.iter().map(|choice| choice.sequences.start) {
            let mut weight = vec![Integer::ZERO; own.count];
            weight[first] = Integer::ONE;
            eliminate(own, &mut weight);
            for s in free(own) {
                m[index(side, first)][index(side, s)] = weight[s].clone();
                m[index(side, s)][index(side, first)] = -&weight[s];
            }
            q[index(side, first)] = weight[0].clone();
        }
    }
    let rows = (0..duel.tree.infoset_count()).flat_map(|infoset| {
        let side = usize::from(duel.players[0] != Some(duel.tree.mover(infoset)));
        duel.form
            .sequences(infoset)
            .map(move |sequence| index(side, sequence))
    });
    Ok(Lcp {
        m,
        q,
        covering,
        rows: rows.collect(),
    })
}

fn exactly(lcp: &Lcp, control: &Control) -> Result<[Vec<Rational>; 2]> {
    let solution = lemke(&lcp.m, &lcp.q, &lcp.covering, control)?;
    let solution = solution
        .ok_or_else(|| Error::Failed("Lemke's path ended without an equilibrium".into()))?;
    Ok([solution.z, solution.w].map(|numerators| {
        Scaled {
            numerators,
            denominator: solution.denominator.clone(),
        }
        .to_rationals()
    }))
}

pub(super) fn solve(duel: &Duel, control: &Control) -> Result<[Vec<Rational>; 2]> {
    let lcp = problem(duel, control)?;
    let second = row(duel, 1, 1);
    let guided = if lcp.q.len() > EXACT_ROWS {
        guide::solve(&lcp, [0..second, second..lcp.q.len()], control)?
    } else {
        None
    };
    let [z, w] = guided.map_or_else(|| exactly(&lcp, control), Ok)?;
    Ok([0, 1].map(|side| {
        let mut plan = vec![Rational::ONE];
        for choice in &duel.sides[side].choices {
            let part = |s| if s == choice.sequences.start { &w } else { &z };
            plan.extend(
                choice
                    .sequences
                    .clone()
                    .map(|s| part(s)[row(duel, side, s)].clone()),
            );
        }
        plan
    }))
}
