//! One equilibrium of a two-player tree, by Lemke's algorithm on the sequence form (Koller, Megiddo and von Stengel,
//! "Efficient computation of equilibria for extensive two-person games", 1996).
//!
//! The first action of each set takes whatever the others leave, so a plan has no equations and the problem has one
//! row for each sequence. Plans are bounded and the covering vector only changes payoffs, so the path cannot end on a ray.

use super::guide;
use super::treeplex::Treeplex;
use super::two_player::TwoPlayerForm;
use selten_game::tree::Tree;
use selten_math::linear::Scaled;
use selten_math::pivot::lemke;
use selten_math::{Control, Error, Integer, Rational, Result};

/// The most sequences that the two players may have together.
const MAX_SEQUENCES: usize = 3_000;

/// A larger problem is first tried in floats.
const EXACT_ROWS: usize = 24;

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
    Lcp::new(&TwoPlayerForm::new(tree, control)?, control)
}

/// Rewrites a linear function of a plan without the first actions. Its constant is at the empty sequence.
fn eliminate(side: &Treeplex, function: &mut [Integer]) {
    for choice in side.choices.iter().rev() {
        let first = std::mem::take(&mut function[choice.sequences.start]);
        if first.is_zero() {
            continue;
        }
        for other in &mut function[choice.sequences.clone()][1..] {
            *other -= &first;
        }
        function[choice.parent] += first;
    }
}

/// The sequences that are variables of their own.
fn free(side: &Treeplex) -> impl Iterator<Item = usize> + '_ {
    side.choices
        .iter()
        .flat_map(|choice| choice.sequences.clone().skip(1))
}

/// The row, and the column, of a sequence that is not empty.
fn index(game: &TwoPlayerForm, side: usize, sequence: usize) -> usize {
    side * (game.sides[0].count - 1) + sequence - 1
}

impl Lcp {
    fn new(game: &TwoPlayerForm, control: &Control) -> Result<Lcp> {
        let size = game.sides[0].count + game.sides[1].count - 2;
        if size > MAX_SEQUENCES {
            return Err(Error::Limit(format!(
                "the players have {size} moves between them, and the limit for Lemke's algorithm is {MAX_SEQUENCES}"
            )));
        }
        let mut rows = Vec::new();
        for infoset in 0..game.tree.infoset_count() {
            let side = usize::from(game.players[0] != Some(game.tree.mover(infoset)));
            rows.extend(
                game.form
                    .sequences(infoset)
                    .map(|own| index(game, side, own)),
            );
        }

        // A free sequence's row and column are its weight's; a first action's are those of the multiplier of its sign.
        let mut lcp = Lcp {
            m: vec![vec![Integer::ZERO; size]; size],
            q: vec![Integer::ZERO; size],
            covering: vec![Integer::ZERO; size],
            rows,
        };
        for side in 0..2 {
            lcp.set_payoffs(game, side, control)?;
            lcp.set_first_actions(game, side);
        }
        Ok(lcp)
    }

    /// Fills in what each free sequence of a side loses, as a function of the other's plan.
    fn set_payoffs(&mut self, game: &TwoPlayerForm, side: usize, control: &Control) -> Result<()> {
        let own = &game.sides[side];
        let other = &game.sides[1 - side];

        // The payoff matrix in whole numbers, by the other's sequences.
        let payoffs = game.rows[side].iter().flatten().map(|(_, payoff)| payoff);
        let mut whole = Scaled::new(payoffs).numerators.into_iter();
        let mut columns = vec![vec![Integer::ZERO; own.count]; other.count];
        for (sequence, row) in game.rows[side].iter().enumerate() {
            for ((theirs, _), payoff) in row.iter().zip(&mut whole) {
                columns[*theirs][sequence] = payoff;
            }
        }

        // Eliminate the first actions from its columns, and then from its rows.
        for column in &mut columns {
            eliminate(own, column);
        }
        for sequence in free(own) {
            control.check()?;
            let mut gain: Vec<Integer> = columns
                .iter_mut()
                .map(|column| std::mem::take(&mut column[sequence]))
                .collect();
            eliminate(other, &mut gain);
            let row = index(game, side, sequence);
            for theirs in free(other) {
                self.m[row][index(game, 1 - side, theirs)] = -&gain[theirs];
            }
            self.q[row] = -&gain[0];
            self.covering[row] = Integer::ONE;
        }
        Ok(())
    }

    /// Fills in the weight of each first action of a side, and what its multiplier adds to the free sequences' rows.
    fn set_first_actions(&mut self, game: &TwoPlayerForm, side: usize) {
        let own = &game.sides[side];
        for choice in &own.choices {
            let mut weight = vec![Integer::ZERO; own.count];
            weight[choice.sequences.start] = Integer::ONE;
            eliminate(own, &mut weight);
            let first = index(game, side, choice.sequences.start);
            for sequence in free(own) {
                let place = index(game, side, sequence);
                self.m[first][place] = weight[sequence].clone();
                self.m[place][first] = -&weight[sequence];
            }
            self.q[first] = weight[0].clone();
        }
    }

    /// `z` and `w`, by exact pivots.
    fn solve_exactly(&self, control: &Control) -> Result<[Vec<Rational>; 2]> {
        let Some(solution) = lemke(&self.m, &self.q, &self.covering, control)? else {
            let reason = "Lemke's path ended without an equilibrium";
            return Err(Error::Failed(reason.into()));
        };
        Ok([solution.z, solution.w].map(|numerators| {
            let scaled = Scaled {
                numerators,
                denominator: solution.denominator.clone(),
            };
            scaled.to_rationals()
        }))
    }
}

/// The realization plans of an equilibrium, by side.
pub(super) fn solve(game: &TwoPlayerForm, control: &Control) -> Result<[Vec<Rational>; 2]> {
    // Exact pivots are the last resort of a large problem.
    let lcp = Lcp::new(game, control)?;
    let mut guided = None;
    if lcp.q.len() > EXACT_ROWS {
        let second = index(game, 1, 1);
        guided = guide::solve(&lcp, [0..second, second..lcp.q.len()], control)?;
    }
    let [z, w] = match guided {
        Some(solution) => solution,
        None => lcp.solve_exactly(control)?,
    };

    // A first action's weight is a slack, and any other's a variable.
    let mut plans = [vec![Rational::ONE], vec![Rational::ONE]];
    for (side, plan) in plans.iter_mut().enumerate() {
        for choice in &game.sides[side].choices {
            let first = index(game, side, choice.sequences.start);
            plan.push(w[first].clone());
            plan.extend_from_slice(&z[first + 1..first + choice.sequences.len()]);
        }
    }
    Ok(plans)
}
