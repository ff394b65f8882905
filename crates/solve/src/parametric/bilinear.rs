//! Two-player tables and signalling games whose payoffs and priors are rational functions of one parameter.
//!
//! In both, each player moves once, so payoffs are bilinear in the probabilities of the players' moves.

use std::ops::Range;

use crate::beliefs::signalling::Signalling;
use selten_game::counts::ranges;
use selten_game::tree::{Node, ParametricTree};
use selten_math::Rational;
use selten_math::polynomial::Quotient;

/// The first side is the row player or the sender. One side's moves are numbered together, set after set.
pub struct BilinearGame<'a> {
    pub(super) source: &'a ParametricTree,
    /// By side: the moves at each set. A table has one set a side; a signalling game one for each type, and one for
    /// each signal.
    pub(super) sets: [Vec<Range<usize>>; 2],
    /// By side, by set: the tree's information set, if anybody chooses there.
    pub(super) infosets: [Vec<Option<usize>>; 2],
    /// By side, by the first side's move, by the second's: the payoff, given the first side's set.
    pub(super) payoffs: [Vec<Vec<Quotient>>; 2],
    /// The probability of each of the first side's sets.
    pub(super) priors: Vec<Quotient>,
    /// In a signalling game, for each signal: who can send it, in the order of the tree.
    pub(super) signals: Vec<Vec<Sender>>,
}

#[derive(Clone, Copy)]
pub(super) struct Sender {
    pub own_type: usize,
    /// The first side's move that sends the signal.
    pub row: usize,
}

impl<'a> BilinearGame<'a> {
    /// For the tree of a table of two players.
    pub fn table(source: &'a ParametricTree) -> BilinearGame<'a> {
        let tree = &*source.tree;
        let mut payoffs = [Vec::new(), Vec::new()];
        for (side, matrix) in payoffs.iter_mut().enumerate() {
            for row in tree.children(0) {
                let cells = tree.children(row);
                matrix.push(Vec::from_iter(
                    cells.map(|leaf| source.numbers[leaf][side].clone()),
                ));
            }
        }
        BilinearGame {
            source,
            sets: [0, 1].map(|side| ranges(&[tree.actions(side).len()])),
            infosets: [vec![Some(0)], vec![Some(1)]],
            payoffs,
            priors: vec![Rational::ONE.into()],
            signals: Vec::new(),
        }
    }

    pub fn signalling(source: &'a ParametricTree, shape: &Signalling) -> BilinearGame<'a> {
        let tree = &*source.tree;
        let mut choices = Vec::new();
        let mut priors = Vec::new();
        for sender in &shape.types {
            choices.push(sender.infoset.map_or(1, |set| tree.actions(set).len()));
            priors.push(source.chance_between(0, sender.node));
        }
        let replies = Vec::from_iter(shape.signals.iter().map(|signal| signal.replies));
        let sets = [ranges(&choices), ranges(&replies)];

        // A cell stays 0 unless its reply is to the signal that its row sends.
        let blank_row = vec![Quotient::from(Rational::ZERO); replies.iter().sum()];
        let blank = vec![blank_row; choices.iter().sum()];
        let mut payoffs = [blank.clone(), blank];
        let mut signals = Vec::new();
        for (signal, columns) in shape.signals.iter().zip(&sets[1]) {
            let mut senders = Vec::new();
            for (own_type, sending) in signal.senders() {
                let row = sets[0][own_type].start + sending.action;
                senders.push(Sender { own_type, row });
                let ends = match signal.infoset {
                    Some(_) => tree.children(sending.node).collect(),
                    None => vec![sending.node],
                };
                for (column, end) in columns.clone().zip(ends) {
                    payoffs[0][row][column] = expected(source, end, shape.sender);
                    payoffs[1][row][column] = expected(source, end, shape.receiver);
                }
            }
            signals.push(senders);
        }

        BilinearGame {
            source,
            sets,
            infosets: [
                shape.types.iter().map(|sender| sender.infoset).collect(),
                shape.signals.iter().map(|signal| signal.infoset).collect(),
            ],
            payoffs,
            priors,
            signals,
        }
    }

    /// Whether the sides of a table can change places.
    pub fn is_symmetric(&self) -> bool {
        if self.sets[0] != self.sets[1] {
            return false;
        }
        let [first, second] = &self.payoffs;
        first.iter().enumerate().all(|(row, line)| {
            let mirrored = second.iter().map(|other| &other[row]);
            line.iter().eq(mirrored)
        })
    }

    pub(super) fn moves(&self, side: usize) -> usize {
        self.sets[side].last().map_or(0, |last| last.end)
    }

    /// The probability of every outcome of chance.
    pub(super) fn chances(&self) -> Vec<&'a Quotient> {
        let mut chances = Vec::new();
        for (node, numbers) in self.source.numbers.iter().enumerate() {
            if let Node::Chance(_) = self.source.tree.node(node) {
                chances.extend(numbers);
            }
        }
        chances
    }

    /// By the second side's move, by the first's: the second side's payoff, weighted by the prior.
    pub(super) fn weighted_replies(&self) -> Vec<Vec<Quotient>> {
        let mut columns = vec![Vec::new(); self.moves(1)];
        for (rows, prior) in self.sets[0].iter().zip(&self.priors) {
            for line in &self.payoffs[1][rows.clone()] {
                for (column, payoff) in columns.iter_mut().zip(line) {
                    column.push(prior * payoff);
                }
            }
        }
        columns
    }
}

/// From a node after which only chance moves.
fn expected(game: &ParametricTree, top: usize, player: usize) -> Quotient {
    let mut sum = Quotient::from(Rational::ZERO);
    for node in game.tree.subtree(top) {
        if let Node::Leaf(_) = game.tree.node(node) {
            sum += &(game.chance_between(top, node) * &game.numbers[node][player]);
        }
    }
    sum
}
