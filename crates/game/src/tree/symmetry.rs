//! Whether the players of a tree can change places.
//!
//! A player's set is matched with the other's that follows the matching own moves, offers the same actions and has
//! seen the same values, in whatever order. The game is symmetric if that matching leaves the sequence form as it is.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{SequenceForm, Tree};
use selten_math::{Control, Rational, Result};

impl SequenceForm {
    /// For each sequence of the first player, the one of `other` that mirrors it, if swapping the two changes nothing.
    pub fn mirror(
        &self,
        tree: &Tree,
        other: usize,
        control: &Control,
    ) -> Result<Option<Vec<usize>>> {
        if self.sequence_count(0) != self.sequence_count(other) {
            return Ok(None);
        }
        let key = |infoset: usize, parent: usize| {
            let mut seen = tree.observations(infoset);
            seen.sort();
            (parent, tree.actions(infoset), seen)
        };
        // Match each set of the first player with one of the other's, earlier sets first.
        let mut unmatched: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
        for &infoset in self.infosets(other) {
            control.check()?;
            unmatched
                .entry(key(infoset, self.parent(infoset)))
                .or_default()
                .push_back(infoset);
        }
        let mut image = vec![0; self.sequence_count(0)];
        let mut source = vec![0; self.sequence_count(0)];
        for &infoset in self.infosets(0) {
            control.check()?;
            let twins = unmatched.get_mut(&key(infoset, image[self.parent(infoset)]));
            let Some(twin) = twins.and_then(VecDeque::pop_front) else {
                return Ok(None);
            };
            for (own, theirs) in self.sequences(infoset).zip(self.sequences(twin)) {
                image[own] = theirs;
                source[theirs] = own;
            }
        }
        // Swapping the two players' sequences in an entry must swap their payoffs, and leave the others'.
        let paid: FxHashMap<&[u32], &[Rational]> = self.entries().collect();
        let unchanged = self.entries().all(|(sequences, payoffs)| {
            let mut swapped = sequences.to_vec();
            let mut payoffs = payoffs.to_vec();
            swapped[0] = source[sequences[other] as usize] as u32;
            swapped[other] = image[sequences[0] as usize] as u32;
            payoffs.swap(0, other);
            paid.get(&*swapped).is_some_and(|paid| *paid == payoffs)
        });
        Ok(unchanged.then_some(image))
    }
}

impl Tree {
    /// Whether any two players can change places. It is false with imperfect recall.
    pub fn is_symmetric(&self, control: &Control) -> Result<bool> {
        let players = 1..self.players().len();
        let alike = players
            .clone()
            .all(|player| self.infosets_of(player).len() == self.infosets_of(0).len());
        // With perfect information, only the one who moves first has a set at which no other has moved.
        let ordered = self.infoset_at(0).is_some() && self.has_perfect_information();
        if players.is_empty() || !alike || ordered || !self.has_perfect_recall() {
            return Ok(players.is_empty());
        }
        let form = SequenceForm::new(self, control)?;
        for other in players {
            if form.mirror(self, other, control)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
