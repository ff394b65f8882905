//! Two-player tables and signalling games whose payoffs and priors are rational functions of one parameter.
//!
//! In both, each player moves once, so payoffs are bilinear in the probabilities of the players' moves.

use std::ops::Range;

use super::envelope::ranges;
use crate::beliefs::signalling::Signalling;
use selten_game::tree::{Node, Tree};
use selten_math::Rational;
use selten_math::polynomial::Quotient;

/// One side's moves are numbered together, set after set.
#[derive(Clone, Debug)]
pub struct Parametric {
    /// By side: the moves at each set. A table has one set a side; a signalling game one for each type, and one for
    /// each signal.
    pub sets: [Vec<Range<usize>>; 2],
    /// By side, by the first side's move, by the second's: the payoff, given the first side's set.
    pub(super) payoffs: [Vec<Vec<Quotient>>; 2],
    /// By side: what the plays in which neither moves add to the expected payoff.
    pub(super) unmoved: [Quotient; 2],
    /// The probability of every outcome of chance.
    pub(super) odds: Vec<Quotient>,
    /// The probability of each of the first side's sets.
    pub priors: Vec<Quotient>,
    /// In a signalling game, for each signal: the types that can send it, each with its move.
    pub signals: Vec<Vec<(usize, usize)>>,
}

impl Parametric {
    /// Each matrix is by row, by column.
    pub fn bimatrix(row: Vec<Vec<Quotient>>, col: Vec<Vec<Quotient>>) -> Parametric {
        let sets = [
            ranges([row.len()]),
            ranges([row.first().map_or(0, Vec::len)]),
        ];
        let unmoved = [(); 2].map(|()| Rational::ZERO.into());
        Parametric {
            sets,
            payoffs: [row, col],
            unmoved,
            odds: Vec::new(),
            priors: vec![Rational::ONE.into()],
            signals: Vec::new(),
        }
    }

    /// `tree` gives the shape. `number(node, index)` is a player's payoff at a leaf, or an outcome's probability.
    pub fn signalling(
        tree: &Tree,
        game: &Signalling,
        number: impl Fn(usize, usize) -> Quotient,
    ) -> Parametric {
        let reach = |node: usize, top: usize| {
            let way = tree.ancestors(node).take_while(|&(above, _)| above >= top);
            way.fold(Quotient::from(Rational::ONE), |odds, (above, outcome)| {
                &odds * &number(above, outcome)
            })
        };
        let expected = |top: usize, player: usize| {
            let leaves = tree
                .subtree(top)
                .filter(|&node| matches!(tree.node(node), Node::Leaf(_)));
            leaves.fold(Quotient::from(Rational::ZERO), |sum, leaf| {
                &sum + &(&reach(leaf, top) * &number(leaf, player))
            })
        };
        let choices = game.types.iter().map(|sender| {
            sender
                .infoset
                .map_or(1, |infoset| tree.actions(infoset).len())
        });
        let sets = [
            ranges(choices),
            ranges(game.signals.iter().map(|signal| signal.replies)),
        ];
        let [rows, columns] = sets
            .each_ref()
            .map(|sets| sets.last().map_or(0, |last| last.end));
        let mut payoffs =
            [(); 2].map(|()| vec![vec![Quotient::from(Rational::ZERO); columns]; rows]);
        let mut signals = vec![Vec::new(); game.signals.len()];
        for ((signal, replies), senders) in game.signals.iter().zip(&sets[1]).zip(&mut signals) {
            for (sender, sending) in signal.senders() {
                let row = sets[0][sender].start + sending.action;
                senders.push((sender, row));
                let ends = if signal.infoset.is_some() {
                    tree.children(sending.node).collect()
                } else {
                    vec![sending.node]
                };
                for (column, end) in replies.clone().zip(ends) {
                    payoffs[0][row][column] = expected(end, game.sender);
                    payoffs[1][row][column] = expected(end, game.receiver);
                }
            }
        }
        let is_idle = |&leaf: &usize| {
            tree.ancestors(leaf)
                .all(|(above, _)| tree.infoset_at(above).is_none())
        };
        let unmoved = [game.sender, game.receiver].map(|player| {
            let idle = tree.leaves().map(|(leaf, _)| leaf).filter(is_idle);
            idle.fold(Quotient::from(Rational::ZERO), |sum, leaf| {
                &sum + &(&reach(leaf, 0) * &number(leaf, player))
            })
        });
        let draws =
            (0..tree.node_count()).filter(|&node| matches!(tree.node(node), Node::Chance(_)));
        let odds = draws
            .flat_map(|node| (0..tree.branches(node).len()).map(move |outcome| (node, outcome)));
        let odds = odds.map(|(node, outcome)| number(node, outcome)).collect();
        Parametric {
            sets,
            payoffs,
            unmoved,
            odds,
            priors: game
                .types
                .iter()
                .map(|sender| reach(sender.node, 0))
                .collect(),
            signals,
        }
    }

    /// Whether the sides of a table can change places.
    pub fn is_symmetric(&self) -> bool {
        let mirrors = |(row, line): (usize, &Vec<Quotient>)| {
            line.iter()
                .zip(&self.payoffs[1])
                .all(|(own, other)| *own == other[row])
        };
        self.sets[0] == self.sets[1] && self.payoffs[0].iter().enumerate().all(mirrors)
    }

    pub(super) fn moves(&self, side: usize) -> usize {
        self.sets[side].last().map_or(0, |last| last.end)
    }

    /// Each of the first side's moves, with the probability of its set.
    pub(super) fn weighted_moves(&self) -> impl Iterator<Item = (usize, &Quotient)> {
        self.sets[0]
            .iter()
            .zip(&self.priors)
            .flat_map(|(moves, prior)| moves.clone().map(move |row| (row, prior)))
    }
}
