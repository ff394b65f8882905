//! The ways in which one signal can be sent: the faces of the receiver's cells of beliefs.

use indexmap::IndexSet;

use super::sender::{Sender, SentSignal};
use super::span::Span;
use crate::beliefs::region::{Mix, certain};
use crate::beliefs::subsets::{intersection, is_subset, subsets, union};
use selten_math::{Control, Error, Rational, Result};

/// The most ways to use one signal that the search lists.
pub const MAX_FACES: usize = 500_000;

pub(super) struct Face {
    pub sent: SentSignal,
    /// A basis of the weights on the types that lie in it.
    pub basis: Vec<Mix>,
}

/// The types that are believed in inside a face, and the replies that are best there.
type FaceLabel = (Vec<usize>, Vec<usize>);

fn within_limit(faces: usize) -> Result<()> {
    if faces <= MAX_FACES {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "the types can use one signal in more than {MAX_FACES} ways, which is the limit; try `one`"
    )))
}

impl Sender<'_> {
    pub(super) fn faces(&self, signal: usize, control: &Control) -> Result<Vec<Face>> {
        // Only types that can get here what they are sure of elsewhere ever send it.
        let receiver = &self.receivers[signal];
        let (drawn, undrawn): (Vec<usize>, Vec<usize>) = receiver
            .signal
            .senders()
            .map(|(sender, _)| sender)
            .filter(|&sender| receiver.most(sender) >= &self.floors[sender])
            .partition(|&sender| self.game.is_drawn(sender));

        // A type with prior 0 sways no belief, so any of them can join any face.
        let mut faces = Vec::new();
        for (believed, replies) in self.labels(signal, &drawn, control)? {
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

    fn labels(
        &self,
        signal: usize,
        drawn: &[usize],
        control: &Control,
    ) -> Result<IndexSet<FaceLabel>> {
        let mut labels = if self.pure {
            self.pools(signal, drawn, control)?
        } else {
            self.cell_faces(signal, drawn, control)?
        };

        // If only types with prior 0 send it, the belief is free.
        for replies in &self.receivers[signal].mixable {
            labels.insert((Vec::new(), replies.clone()));
        }
        if !self.pure {
            return Ok(labels);
        }

        let mut pure = IndexSet::new();
        for (types, replies) in labels {
            pure.extend(
                replies
                    .into_iter()
                    .map(|reply| (types.clone(), vec![reply])),
            );
        }
        Ok(pure)
    }

    /// Each set of types that may send a signal together, with its best replies.
    fn pools(
        &self,
        signal: usize,
        senders: &[usize],
        control: &Control,
    ) -> Result<IndexSet<FaceLabel>> {
        within_limit(2usize.saturating_pow(senders.len() as u32))?;
        let mut labels = IndexSet::new();
        for types in subsets(senders).skip(1) {
            control.check()?;
            let mut weights = vec![Rational::ZERO; self.mass.len()];
            for &sender in &types {
                weights[sender] = self.mass[sender].clone();
            }
            labels.insert((types, self.game.signals[signal].best_replies(&weights)));
        }
        Ok(labels)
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
        if self.pure {
            return believed
                .iter()
                .map(|&own| certain(self.mass.len(), own))
                .collect();
        }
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
    fn is_worthwhile(&self, signal: usize, types: &[usize], replies: &[usize]) -> bool {
        types.iter().all(|&sender| {
            let payoffs = self.receivers[signal].payoffs(sender);
            replies
                .iter()
                .any(|&reply| payoffs[reply] >= self.floors[sender])
        })
    }
}
