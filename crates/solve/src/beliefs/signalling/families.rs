//! The equilibria as a textbook lists them: convex families on the path, each with what may happen off it.
//!
//! Sender strategies that share optimal replies can be mixed. Joining them as long as some replies survive gives
//! the largest products of a set of sender strategies and a set of replies.

use std::sync::Arc;

use indexmap::IndexSet;

use super::condition::ReplySet;
use super::sender::{SentSignal, Strategy};
use super::{Kind, Sends, Solver};
use crate::beliefs::region::{Mix, Point, Region, centre, support};
use crate::beliefs::subsets::{intersection, is_subset, maximal, union};
use selten_math::linear::dot;
use selten_math::{Rational, Result};

/// Any mixture of `sends` is an equilibrium with any mixture of `replies`.
#[derive(Clone, Debug)]
pub struct Family {
    /// That of the members inside it.
    pub kind: Kind,
    pub sends: Vec<Sends>,
    /// The signals that are sent.
    pub sent: Vec<usize>,
    /// At each corner: the types' payoffs, then the reply to each sent signal.
    pub replies: Vec<Point>,
    /// Each other signal, with the ways to deter it at the first corner of `replies`.
    pub unsent: Vec<(usize, Arc<[Deterrent]>)>,
}

/// Any mixture of `replies` is best against any mixture of `beliefs`, and tempts no type.
#[derive(Clone, Debug)]
pub struct Deterrent {
    pub beliefs: Vec<Mix>,
    pub replies: Vec<Mix>,
}

/// Extreme strategies that can be mixed, and the replies that suit them all.
pub(super) struct Clique {
    pub members: Vec<usize>,
    /// What is sent inside their hull.
    pub sent: Vec<SentSignal>,
    pub replies: Vec<ReplySet>,
}

impl Family {
    /// Whether a continuum of replies deters some signal.
    pub(super) fn varies_off_path(&self) -> bool {
        let mut deterrents = self.unsent.iter().flat_map(|(_, ways)| ways.iter());
        deterrents.any(|deterrent| deterrent.replies.len() > 1)
    }
}

impl Deterrent {
    fn contains(&self, other: &Deterrent) -> bool {
        other.beliefs.iter().all(|own| self.beliefs.contains(own))
            && other.replies.iter().all(|own| self.replies.contains(own))
    }
}

/// What is sent inside a mixture of two strategies, if some reply to each signal is best against both.
fn join(first: &[SentSignal], second: &[SentSignal]) -> Option<Vec<SentSignal>> {
    let mut joined = first.to_vec();
    for sent in second {
        match joined.binary_search_by_key(&sent.signal, |own| own.signal) {
            Ok(place) => {
                let both = &mut joined[place];
                both.replies = intersection(&both.replies, &sent.replies);
                if both.replies.is_empty() {
                    return None;
                }
                both.types = union(&both.types, &sent.types);
            }
            Err(place) => joined.insert(place, sent.clone()),
        }
    }
    Some(joined)
}

/// The least and the most that each type gets.
struct PayoffBox(Vec<(Rational, Rational)>);

impl PayoffBox {
    fn of(sets: &[ReplySet]) -> PayoffBox {
        let mut ranges = Vec::new();
        for point in sets.iter().flat_map(|set| set.region.corners()) {
            if ranges.is_empty() {
                ranges.extend(point[0].iter().map(|paid| (paid.clone(), paid.clone())));
            }
            for ((least, most), paid) in ranges.iter_mut().zip(point[0].iter()) {
                if paid < least {
                    *least = paid.clone();
                } else if paid > most {
                    *most = paid.clone();
                }
            }
        }
        PayoffBox(ranges)
    }

    fn overlaps(&self, other: &PayoffBox) -> bool {
        let mut pairs = self.0.iter().zip(&other.0);
        pairs.all(|(own, other)| own.0 <= other.1 && other.0 <= own.1)
    }
}

/// The reply to a signal at a point, if the signal is sent.
pub(super) fn reply_to<'a>(
    sent: &[SentSignal],
    point: &'a Point,
    signal: usize,
) -> Option<&'a Mix> {
    let place = sent.binary_search_by_key(&signal, |own| own.signal).ok()?;
    Some(&point[place + 1])
}

impl Solver<'_> {
    /// Whether a strategy and the replies that `reply` knows are best against each other on the path.
    pub(super) fn suits<'a>(
        &self,
        strategy: &Strategy,
        payoffs: &[Rational],
        reply: impl Fn(usize) -> Option<&'a Mix>,
    ) -> bool {
        for sent in &strategy.sent {
            let Some(mix) = reply(sent.signal) else {
                return false;
            };
            if !is_subset(&support(mix), &sent.replies) {
                return false;
            }
            let signal = &self.game.signals[sent.signal];
            for &sender in &sent.types {
                if signal.worth(sender, mix).as_ref() != Some(&payoffs[sender]) {
                    return false;
                }
            }
        }
        true
    }

    /// Whether a strategy suits all of some sets of replies to the signals in `sent`.
    fn suits_all(&self, strategy: &Strategy, sent: &[SentSignal], sets: &[ReplySet]) -> bool {
        let mut corners = sets.iter().flat_map(|set| set.region.corners());
        corners.all(|point| self.suits(strategy, &point[0], |signal| reply_to(sent, point, signal)))
    }

    /// One strategy alone, as a start for the joining, or in its place.
    pub(super) fn alone(&self, number: usize, strategy: &Strategy) -> Result<Clique> {
        Ok(Clique {
            members: vec![number],
            sent: strategy.sent.clone(),
            replies: self.survivors(&strategy.sent, strategy.replies.clone())?,
        })
    }

    pub(super) fn cliques(&self, strategies: &[Strategy]) -> Result<Vec<Clique>> {
        let mut alone = Vec::new();
        for (number, strategy) in strategies.iter().enumerate() {
            alone.push(self.alone(number, strategy)?);
        }

        // Strategies can share replies only if they can pay the same, which is far quicker to test.
        let boxes = Vec::from_iter(alone.iter().map(|own| PayoffBox::of(&own.replies)));
        let mut candidates: IndexSet<_> = strategies.iter().map(|own| own.sent.clone()).collect();
        let mut cliques = Vec::new();
        let mut known = IndexSet::new();
        let mut next = 0;
        while let Some(mut sent) = candidates.get_index(next).cloned() {
            self.control.report("families", next as u64, None)?;
            next += 1;
            let replies = self.survivors(&sent, self.sender.replies(&sent, self.control)?)?;
            if replies.is_empty() {
                continue;
            }

            // The clique has every strategy that suits all the candidate's replies.
            let range = PayoffBox::of(&replies);
            let (members, others): (Vec<usize>, Vec<usize>) = (0..strategies.len())
                .filter(|&number| range.overlaps(&boxes[number]))
                .partition(|&number| self.suits_all(&strategies[number], &sent, &replies));
            if !known.insert(members.clone()) {
                continue;
            }
            for &member in &members {
                sent = join(&sent, &strategies[member].sent).unwrap_or(sent);
            }

            // One strategy more may leave fewer replies, and so give another clique.
            for other in others {
                candidates.extend(join(&sent, &strategies[other].sent));
            }
            cliques.push(Clique {
                members,
                sent,
                replies,
            });
        }
        Ok(cliques)
    }

    /// The family of a clique with one of its sets of replies.
    pub(super) fn family(
        &self,
        strategies: &[Strategy],
        clique: &Clique,
        set: &ReplySet,
    ) -> Result<Family> {
        let members = clique.members.iter().map(|&number| &strategies[number]);
        let sends: Vec<Sends> = members.map(|strategy| strategy.sends.clone()).collect();

        // It is pooling or separating only if its middle and all its corners are.
        let middle: Sends = (0..self.game.signals.len())
            .map(|signal| centre(sends.iter().map(|corner| &corner[signal])))
            .collect();
        let mut kind = self.game.kind(&middle);
        if sends.iter().any(|corner| self.game.kind(corner) != kind) {
            kind = Kind::SemiSeparating;
        }

        let mut replies: Vec<Point> = set.region.corners().cloned().collect();
        replies.sort();
        let mut unsent = Vec::new();
        for signal in self.unsent_signals(&clique.sent) {
            unsent.push((signal, self.deterrents(signal, &replies[0][0])?.into()));
        }
        Ok(Family {
            kind,
            sends,
            sent: clique.sent.iter().map(|own| own.signal).collect(),
            replies,
            unsent,
        })
    }

    /// The corners of the mixtures of some replies that tempt no type.
    pub(super) fn deterring(
        &self,
        signal: usize,
        replies: &[usize],
        payoffs: &[Rational],
    ) -> Result<Vec<Mix>> {
        let signal = &self.game.signals[signal];
        let mut region = Region::origin().times(signal.replies, replies);
        for (sender, sending) in signal.senders() {
            region.cut(
                |point| &payoffs[sender] - dot(&point[0], &sending.sender_payoffs),
                self.control,
            )?;
        }
        Ok(region.first_factors())
    }

    fn deterrents(&self, signal: usize, payoffs: &[Rational]) -> Result<Vec<Deterrent>> {
        let beliefs = self.allowed_beliefs(signal, payoffs);

        // The sets of replies that tie at some belief are the intersections of those at the corners.
        let mut ties: IndexSet<_> = beliefs.iter().map(|belief| belief.best.clone()).collect();
        let mut next = 0;
        while let Some(tie) = ties.get_index(next).cloned() {
            self.control.check()?;
            let smaller = beliefs
                .iter()
                .map(|belief| intersection(&tie, &belief.best));
            ties.extend(smaller.filter(|tie| !tie.is_empty()));
            next += 1;
        }
        ties.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));

        // Each tie pairs the beliefs that support it with its mixtures that deter.
        let mut deterrents = Vec::new();
        for tie in ties {
            let replies = self.deterring(signal, &tie, payoffs)?;
            if !replies.is_empty() {
                let supporting = beliefs.iter().filter(|belief| belief.supports(&tie));
                let beliefs = supporting.map(|belief| belief.odds.clone()).collect();
                deterrents.push(Deterrent { beliefs, replies });
            }
        }
        Ok(maximal(deterrents, Deterrent::contains))
    }
}
