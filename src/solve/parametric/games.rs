//! Two-player tables and signalling games whose payoffs and priors are rational functions of one parameter.
//!
//! In both, each player moves once, so payoffs are bilinear in the probabilities of the players' moves.

use std::ops::Range;

use super::envelope::ranges;
use crate::game::tree::{Node, Tree};
use crate::math::Rational;
use crate::math::polynomial::Quotient;
use crate::solve::beliefs::signalling::Signalling;

/// One side's moves are numbered together, set after set.
#[derive(Clone, Debug)]
pub struct Parametric {
    /// By side: the moves at each set. A table has one set a side; a signalling game one for each type, and one for
    /// each signal.
    pub sets: [Vec<Range<usize>>; 2],
    /// By side, by the first side's move, by the second's: the payoff, given the first side's set.
    pub(super) payoffs: [Vec<Vec<Quotient>>; 2],
    /// The probability of each of the first side's sets.
    pub priors: Vec<Quotient>,
    /// In a signalling game, for each signal: the types that can send it, each with its move.
    pub signals: Vec<Vec<(usize, usize)>>,
}

impl Parametric {
    /// Each matrix is by row, by column.
    pub fn bimatrix(row: Vec<Vec<Quotient>>, col: Vec<Vec<Quotient>>) -> Parametric {
        let sets = [ranges([row.len()]), ranges([row.first().map_or(0, Vec::len)])];
        Parametric { sets, payoffs: [row, col], priors: vec![Rational::ONE.into()], signals: Vec::new() }
    }

    /// `tree` gives the shape. `number(node, index)` is a player's payoff at a leaf, or an outcome's probability.
    pub fn signalling(tree: &Tree, game: &Signalling, number: impl Fn(usize, usize) -> Quotient) -> Parametric {
        let reach = |node: usize, top: usize| {
            let way = tree.ancestors(node).take_while(|&(above, _)| above >= top);
            way.fold(Quotient::from(Rational::ONE), |odds, (above, outcome)| &odds * &number(above, outcome))
        };
        let expected = |top: usize, player: usize| {
            let leaves = tree.subtree(top).filter(|&node| matches!(tree.node(node), Node::Leaf(_)));
            leaves.fold(Quotient::from(Rational::ZERO), |sum, leaf| &sum + &(&reach(leaf, top) * &number(leaf, player)))
        };
        let choices = game.types.iter().map(|sender| sender.infoset.map_or(1, |infoset| tree.actions(infoset).len()));
        let sets = [ranges(choices), ranges(game.signals.iter().map(|signal| signal.replies))];
        let [rows, columns] = sets.each_ref().map(|sets| sets.last().map_or(0, |last| last.end));
        let mut payoffs = [(); 2].map(|()| vec![vec![Quotient::from(Rational::ZERO); columns]; rows]);
        let mut signals = vec![Vec::new(); game.signals.len()];
        for ((signal, replies), senders) in game.signals.iter().zip(&sets[1]).zip(&mut signals) {
            for (sender, sending) in signal.senders() {
                let row = sets[0][sender].start + sending.action;
                senders.push((sender, row));
                let ends =
                    if signal.infoset.is_some() { tree.children(sending.node).collect() } else { vec![sending.node] };
                for (column, end) in replies.clone().zip(ends) {
                    payoffs[0][row][column] = expected(end, game.sender);
                    payoffs[1][row][column] = expected(end, game.receiver);
                }
            }
        }
        Parametric { sets, payoffs, priors: game.types.iter().map(|sender| reach(sender.node, 0)).collect(), signals }
    }

    pub(super) fn moves(&self, side: usize) -> usize {
        self.sets[side].last().map_or(0, |last| last.end)
    }

    /// Each of the first side's moves, with the probability of its set.
    pub(super) fn weighted_moves(&self) -> impl Iterator<Item = (usize, &Quotient)> {
        self.sets[0].iter().zip(&self.priors).flat_map(|(moves, prior)| moves.clone().map(move |row| (row, prior)))
    }
}
