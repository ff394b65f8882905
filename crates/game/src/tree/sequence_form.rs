//! The sequence form: a description of a game with perfect recall that is no larger than its tree.
//!
//! A *sequence* is a player's own moves so far. A *realization plan* gives each sequence the product of its moves'
//! probabilities, and payoffs are linear in each player's plan. Von Stengel, "Efficient computation of behavior
//! strategies", 1996.

use std::ops::Range;

use super::intern::{Index, NONE, hash};
use super::structure::LastMoves;
use super::{Behaviour, Node, Tree};
use crate::Label;
use selten_math::{Control, Error, Rational, Result};

/// Each player's sequences are numbered from 0, the empty one; a sequence comes after those that it extends.
#[derive(Clone, Debug)]
pub struct SequenceForm {
    /// By player: the tree's numbers of their sets, earlier sets first.
    infosets: Vec<Vec<usize>>,
    counts: Vec<usize>,
    /// By set: the sequence that leads to it, and those that extend it there.
    links: Vec<(u32, Range<u32>)>,
    /// By entry, by player.
    sequences: Vec<u32>,
    payoffs: Vec<Rational>,
}

impl Tree {
    /// An error that names the set at which a player forgets, unless all have perfect recall.
    pub fn require_perfect_recall(&self) -> Result<()> {
        if !self.has_perfect_recall()
            && let Some(infoset) = self.forgetful_infoset(None)
        {
            return Err(self.forgetting(infoset));
        }
        Ok(())
    }

    /// The error for a question that is not defined because the mover forgets at this set.
    pub fn forgetting(&self, infoset: usize) -> Error {
        let player = &self.players()[self.mover(infoset)];
        let name = self.infoset_name(infoset);
        Error::Invalid(format!(
            "this needs perfect recall, but at the information set {name}, {player} has forgotten an earlier move or \
             what was known then"
        ))
    }
}

impl SequenceForm {
    pub fn new(tree: &Tree, control: &Control) -> Result<SequenceForm> {
        SequenceForm::given(tree, &[], control)
    }

    /// The same sequences, with the entries of only those plays that agree with the types.
    pub fn given(tree: &Tree, types: &[Option<Label>], control: &Control) -> Result<SequenceForm> {
        tree.require_perfect_recall()?;
        let players = tree.players().len();
        let infosets = vec![Vec::new(); players];
        let counts = vec![1; players];
        let mut form = SequenceForm {
            infosets,
            counts,
            links: Vec::new(),
            sequences: Vec::new(),
            payoffs: Vec::new(),
        };
        let mut sequence_of_move: Vec<u32> = Vec::with_capacity(tree.move_count());
        let mut walk = LastMoves::new(tree);
        let mut entries = Index::default();
        let mut key = Vec::new();
        // The ends of the subtrees below the chance moves on the way here, with the product of their probabilities.
        let mut chances = vec![(tree.node_count(), Rational::ONE)];
        for node in 0..tree.node_count() {
            if node % 4096 == 0 {
                control.check()?;
            }
            walk.enter(tree, node);
            // Bring chance's probability of this node up to date.
            while chances.pop_if(|(end, _)| *end <= node).is_some() {}
            if let Some((parent, outcome)) = tree.parent(node)
                && let Node::Chance(lottery) = tree.node(parent)
            {
                let chance = if lottery.admits(outcome, types) {
                    &chances[chances.len() - 1].1 * &lottery.probabilities[outcome]
                } else {
                    Rational::ZERO
                };
                chances.push((tree.subtree(node).end, chance));
            }
            let chance = &chances[chances.len() - 1].1;

            // A set's first node makes its sequences, and a leaf adds to the entry of the sequences that lead to it.
            match tree.node(node) {
                Node::Decision { player, infoset } if infoset == form.links.len() => {
                    let first = form.counts[player] as u32;
                    form.counts[player] += tree.moves(infoset).len();
                    let sequences = first..form.counts[player] as u32;
                    let parent = sequence_after(walk.last[player], &sequence_of_move);
                    form.links.push((parent, sequences.clone()));
                    form.infosets[player].push(infoset);
                    sequence_of_move.extend(sequences);
                }
                Node::Leaf(payoffs) if !chance.is_zero() => {
                    key.clear();
                    key.extend(
                        walk.last
                            .iter()
                            .map(|&last| sequence_after(last, &sequence_of_move)),
                    );
                    form.add(&mut entries, &key, chance, payoffs);
                }
                _ => {}
            }
        }
        Ok(form)
    }

    fn add(&mut self, entries: &mut Index, key: &[u32], chance: &Rational, payoffs: &[Rational]) {
        let span = |entry: usize| entry * key.len()..(entry + 1) * key.len();
        let entry = entries
            .find(hash(key), |entry| self.sequences[span(entry)] == *key)
            .unwrap_or_else(|| {
                self.sequences.extend_from_slice(key);
                self.payoffs.resize(self.sequences.len(), Rational::ZERO);
                entries.push(|entry| hash(&self.sequences[span(entry)]))
            });
        let totals = &mut self.payoffs[span(entry as usize)];
        for (total, payoff) in totals.iter_mut().zip(payoffs) {
            *total += chance * payoff;
        }
    }

    /// The empty sequence too.
    pub fn sequence_count(&self, player: usize) -> usize {
        self.counts[player]
    }

    /// The tree's numbers of the player's sets, earlier sets first.
    pub fn infosets(&self, player: usize) -> &[usize] {
        &self.infosets[player]
    }

    /// The mover's sequence that leads to this set.
    #[inline]
    pub fn parent(&self, infoset: usize) -> usize {
        self.links[infoset].0 as usize
    }

    /// The mover's sequences that end at this set, one for each action.
    #[inline]
    pub fn sequences(&self, infoset: usize) -> Range<usize> {
        let sequences = &self.links[infoset].1;
        sequences.start as usize..sequences.end as usize
    }

    /// Each tuple of sequences that ends a possible play, once, with the payoffs times chance's probability. Both are by player.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&[u32], &[Rational])> + Clone + '_ {
        self.sequences
            .chunks(self.counts.len())
            .zip(self.payoffs.chunks(self.counts.len()))
    }

    /// The realization plan of one player's behaviour.
    pub fn plan(&self, tree: &Tree, player: usize, profile: &[Rational]) -> Vec<Rational> {
        let mut plan = vec![Rational::ONE; self.counts[player]];
        for &infoset in self.infosets(player) {
            for (sequence, odds) in self.sequences(infoset).zip(&profile[tree.moves(infoset)]) {
                plan[sequence] = &plan[self.parent(infoset)] * odds;
            }
        }
        plan
    }

    /// The behaviour of one plan for each player. Where a player's own moves never lead, the first action is taken.
    pub fn behaviour(&self, tree: &Tree, plans: &[impl AsRef<[Rational]>]) -> Behaviour {
        let mut profile = tree.pure_behaviour(|_| 0);
        for infoset in 0..tree.infoset_count() {
            let plan = plans[tree.mover(infoset)].as_ref();
            let reach = &plan[self.parent(infoset)];
            if !reach.is_zero() {
                for (number, sequence) in tree.moves(infoset).zip(self.sequences(infoset)) {
                    profile[number] = &plan[sequence] / reach;
                }
            }
        }
        profile
    }
}

/// A player's sequence, from their last move if they have made one.
#[inline]
fn sequence_after(last: u32, sequence_of_move: &[u32]) -> u32 {
    if last == NONE {
        0
    } else {
        sequence_of_move[last as usize]
    }
}
