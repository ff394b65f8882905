//! The ways in which one signal can be sent: the faces of the receiver's cells of beliefs.

use indexmap::IndexSet;

use super::sender::{Sender, SentSignal};
use super::span::Span;
use crate::beliefs::region::{Mix, certain};
use crate::beliefs::subsets::{intersection, is_subset, subsets, union};
use selten_math::{Control, Error, Result};

/// The most ways to use one signal that the search lists.
pub const MAX_FACES: usize = 500_000;

pub(super) struct Face {
    pub sent: SentSignal,
    /// A basis of the weights on the types that lie in it.
    pub basis: Vec<Mix>,
}

/// The types that are believed in inside a face, and the replies that are best there.
type FaceLabel = (Vec<usize>, Vec<usize>);

pub(super) fn within_limit(faces: usize) -> Result<()> {
    if faces <= MAX_FACES {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "the types can use one signal in more than {MAX_FACES} ways, which is the limit; try `one`"
    )))
}

impl Sender<'_> {
    pub(super) fn faces(&self, signal: usize, control: &Control) -> Result<Vec<Face>> {
        let (drawn, undrawn): (Vec<usize>, Vec<usize>) = self
            .willing(signal)
            .into_iter()
            .partition(|&sender| self.game.is_drawn(sender));

        // If only types with prior 0 send it, the belief is free.
        let mut labels = self.cell_faces(signal, &drawn, control)?;
        for replies in &self.receivers[signal].mixable {
            labels.insert((Vec::new(), replies.clone()));
        }

        // A type with prior 0 sways no belief, so any of them can join any face.
        let mut faces = Vec::new();
        for (believed, replies) in labels {
            control.check()?;
            let basis = self.basis(signal, &believed, &replies);
            for extra in subsets(&undrawn) {
                let types = union(&believed, &extra);
                if types.is_empty() || !self.is_worthwhile(signal, &types, &replies) {
                    continue;
                }
                let mut basis = basis.clone();
                basis.extend(extra.iter().map(|&own| certain(self.mass.len(), own)));
                let sent = SentSignal {
                    signal,
                    types,
                    replies: replies.clone(),
                };
                faces.push(Face { sent, basis });
                within_limit(faces.len())?;
            }
        }
        Ok(faces)
    }

    /// The types that can get by a signal what they are sure of elsewhere. No others ever send it.
    pub(super) fn willing(&self, signal: usize) -> Vec<usize> {
        let receiver = &self.receivers[signal];
        let senders = receiver.signal.senders().map(|(sender, _)| sender);
        senders
            .filter(|&sender| receiver.most(sender) >= &self.floors[sender])
            .collect()
    }

    /// The faces of the cells of beliefs in these types.
    fn cell_faces(
        &self,
        signal: usize,
        senders: &[usize],
        control: &Control,
    ) -> Result<IndexSet<FaceLabel>> {
        let beliefs = self.receivers[signal].beliefs.iter();
        let corners = Vec::from_iter(beliefs.filter(|belief| is_subset(&belief.types, senders)));
        let mut labels = IndexSet::new();
        for corner in &corners {
            labels.insert((corner.types.clone(), corner.best.clone()));
        }

        // Each larger face is the join of a smaller one with a corner.
        let mut next = 0;
        while let Some((types, replies)) = labels.get_index(next).cloned() {
            control.check()?;
            within_limit(labels.len())?;
            for corner in &corners {
                let types = union(&types, &corner.types);
                let replies = intersection(&replies, &corner.best);
                if self.is_worthwhile(signal, &types, &replies) {
                    labels.insert((types, replies));
                }
            }
            next += 1;
        }
        Ok(labels)
    }

    fn basis(&self, signal: usize, believed: &[usize], replies: &[usize]) -> Vec<Mix> {
        let mut span = Span::default();
        let mut basis = Vec::new();
        for corner in &self.receivers[signal].beliefs {
            let is_inside = is_subset(&corner.types, believed) && corner.supports(replies);
            if is_inside && span.add(&corner.odds) {
                basis.push(corner.odds.clone());
            }
        }
        basis
    }

    /// Whether some of the replies give each of the types what it is sure of elsewhere.
    pub(super) fn is_worthwhile(&self, signal: usize, types: &[usize], replies: &[usize]) -> bool {
        types.iter().all(|&sender| {
            let payoffs = self.receivers[signal].payoffs(sender);
            replies
                .iter()
                .any(|&reply| payoffs[reply] >= self.floors[sender])
        })
    }
}
