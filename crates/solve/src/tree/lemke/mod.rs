//! One equilibrium of a tree with two sides, by Lemke's algorithm on the sequence form (Koller, Megiddo and von Stengel,
//! "Efficient computation of equilibria for extensive two-person games", 1996).
//!
//! Each move has a weight and a regret, of which one is zero, and each set has a value. A move's row says that what it
//! earns falls short of its set's value by its regret. A set's row says that its moves share the weight of the move
//! before. Plans are bounded and the covering vector only changes payoffs, so the path cannot end on a ray.

mod prior;
mod sides;

use std::ops::Range;

use super::guide;
use super::two_player::TwoPlayerForm;
pub(super) use prior::Prior;
use selten_game::tree::Tree;
use selten_math::linear::combine_like_terms;
use selten_math::pivot::{Column, LowestTerm, SparseLcp};
use selten_math::{Control, Error, Rational, Result};

/// The most moves that the players may have together.
const MAX_MOVES: usize = 50_000;

/// The places of a move's two variables in their pair.
pub(super) const WEIGHT: usize = 0;
pub(super) const REGRET: usize = 1;

/// The linear complementarity problem whose solutions are the equilibria of a tree, in its numbers for sets and moves.
///
/// A move's weight is the probability that its side makes it and all its moves before.
#[derive(Clone, Debug)]
pub struct Lcp {
    pub(super) sets: Vec<Set>,
    /// By move: the plays in which it is its player's last, by the other side's last move. Each has the player's
    /// payoff times the probability that chance gives it, on a scale on which none exceeds 1.
    pub(super) earnings: Vec<Vec<(Option<usize>, Rational)>>,
}

/// An information set.
#[derive(Clone, Debug)]
pub(super) struct Set {
    pub moves: Range<usize>,
    pub side: usize,
    /// The side's last move before it.
    pub parent: Option<usize>,
    /// That move, if it is the same player's. It then earns the set's value.
    pub earner: Option<usize>,
    /// The sets of either side that can come next.
    pub next: Vec<usize>,
}

/// For a tree with perfect recall. Nothing unless at most two players move, or all but one are short-run players.
pub fn lcp(tree: &Tree, control: &Control) -> Result<Option<Lcp>> {
    sides::split(tree, control)
}

impl Lcp {
    /// The last move that a move's side makes before it, by set.
    pub fn parents(&self) -> impl Iterator<Item = Option<usize>> {
        self.sets.iter().map(|set| set.parent)
    }

    /// 0 or 1.
    pub fn side(&self, infoset: usize) -> usize {
        self.sets[infoset].side
    }

    /// By move: how far its weight exceeds its floor, in an equilibrium of the game in which none may be below that.
    ///
    /// The floors are powers of ε, by move, and each is higher than that of the move before. Without them they are 0.
    pub fn solve(
        &self,
        floors: Option<&[usize]>,
        control: &Control,
    ) -> Result<Vec<Option<LowestTerm>>> {
        let moves = self.earnings.len();
        if moves > MAX_MOVES {
            return Err(Error::Limit(format!(
                "the players have {moves} moves between them, and the limit for Lemke's algorithm is {MAX_MOVES}"
            )));
        }

        // Weights are counted from their floors, which so move to the right-hand side.
        let (mut system, constants) = self.system();
        system.rhs = vec![constants];
        if let Some(floors) = floors {
            let highest = floors.iter().copied().max().unwrap_or(0);
            system.rhs.resize(highest + 1, Column::new());
            for (pair, &order) in system.pairs.iter().zip(floors) {
                let entries = pair[WEIGHT].iter().map(|(row, entry)| (*row, -entry));
                system.rhs[order].extend(entries);
            }
            for power in &mut system.rhs {
                add_up(power);
            }
        }

        let solution = system.solve(|attempt| guide::start(self, attempt, control), control)?;
        let excesses = solution.into_iter().map(|mut pair| pair[WEIGHT].take());
        Ok(excesses.collect())
    }

    /// The columns, and the right-hand side without floors. The moves' rows come first, and then the sets'.
    fn system(&self) -> (SparseLcp, Column) {
        let moves = self.earnings.len();
        let mut system = SparseLcp {
            pairs: vec![Default::default(); moves],
            ..SparseLcp::default()
        };
        let mut constants = Column::new();

        // The weight before a side's first move is 1.
        let mut add_weight = |of: Option<usize>, row: usize, entry: Rational| match of {
            Some(own) => system.pairs[own][WEIGHT].push((row, entry)),
            None => constants.push((row, -entry)),
        };
        for (own, plays) in self.earnings.iter().enumerate() {
            for (other, payoff) in plays {
                add_weight(*other, own, payoff.clone());
            }
        }
        for (set, row) in self.sets.iter().zip(moves..) {
            add_weight(set.parent, row, -Rational::ONE);
            for own in set.moves.clone() {
                add_weight(Some(own), row, Rational::ONE);
            }
        }

        // A set's value is owed by each of its moves, and earned by the move before.
        for set in &self.sets {
            let mut value = Column::from_iter(set.earner.map(|own| (own, Rational::ONE)));
            for own in set.moves.clone() {
                value.push((own, -Rational::ONE));
                system.pairs[own][REGRET].push((own, Rational::ONE));
            }
            system.free.push(value);
        }
        (system, constants)
    }
}

/// Joins the terms that have the same key, and drops those that come to zero.
fn add_up<Key: Copy + Ord>(terms: &mut Vec<(Key, Rational)>) {
    terms.sort_by_key(|(key, _)| *key);
    combine_like_terms(terms);
}

/// The realization plans of an equilibrium, by side.
pub(super) fn solve(game: &TwoPlayerForm, control: &Control) -> Result<[Vec<Rational>; 2]> {
    let tree = game.tree;
    let Some(lcp) = lcp(tree, control)? else {
        return Err(Error::Invalid("this is for two players".into()));
    };
    let weights = lcp.solve(None, control)?;

    // A player's sequences come in the order of their last moves.
    let mut plans = [vec![Rational::ONE], vec![Rational::ONE]];
    for infoset in 0..tree.infoset_count() {
        let side = usize::from(game.players[0] != Some(tree.mover(infoset)));
        for weight in &weights[tree.moves(infoset)] {
            let constant = weight.as_ref().map(|term| term.coefficient.clone());
            plans[side].push(constant.unwrap_or_default());
        }
    }
    Ok(plans)
}
