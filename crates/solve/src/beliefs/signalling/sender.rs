//! The extreme strategies of the sender that some replies on the path make optimal.
//!
//! A sent signal puts the receiver's belief inside one face of the cells of beliefs. The sender's strategy is extreme
//! when the faces of the sent signals are linearly independent, and then there is one way at most to split the prior
//! among them. The search picks faces signal by signal, and gives up a branch once no replies make each type's
//! signals its best.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::condition::ReplySet;
use super::faces::Face;
use super::receiver::Receiver;
use super::span::Span;
use super::{Sends, Signalling};
use crate::beliefs::region::{Mix, Point, Region, support};
use selten_math::{Control, Rational, Result};

/// A signal that is sent: by which types, and which replies are then best.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SentSignal {
    pub signal: usize,
    pub types: Vec<usize>,
    pub replies: Vec<usize>,
}

/// An extreme strategy of the sender.
#[derive(Clone, Debug)]
pub(super) struct Strategy {
    pub sends: Sends,
    /// In the order of the signals.
    pub sent: Vec<SentSignal>,
    /// The types' payoffs, then the reply to each sent signal.
    pub replies: ReplySet,
}

/// The sender's side of the game.
pub(super) struct Sender<'a> {
    pub game: &'a Signalling,
    pub receivers: &'a [Receiver<'a>],
    /// The prior, but 1 for a type that chance never draws: it too must choose, though it sways no belief.
    pub mass: Vec<Rational>,
    /// What each type is sure of, however the receiver replies.
    pub floors: Vec<Rational>,
}

impl<'a> Sender<'a> {
    pub fn new(game: &'a Signalling, receivers: &'a [Receiver<'a>]) -> Sender<'a> {
        let mut mass = Vec::new();
        let mut floors = Vec::new();
        for (sender, own) in game.types.iter().enumerate() {
            mass.push(if own.prior.is_zero() {
                Rational::ONE
            } else {
                own.prior.clone()
            });
            let open = receivers
                .iter()
                .filter(|r| r.signal.sendings[sender].is_some());
            let floor = open.map(|receiver| receiver.least(sender)).max();
            floors.push(floor.cloned().unwrap_or_default());
        }
        Sender {
            game,
            receivers,
            mass,
            floors,
        }
    }

    /// Adds to `found` the strategies that are `wanted`, in a fixed order, even if it is then stopped.
    pub fn extreme_strategies(
        &self,
        wanted: &(impl Fn(&Strategy) -> Result<bool> + Sync),
        found: &mut Vec<Strategy>,
        control: &Control,
    ) -> Result<()> {
        let mut faces = Vec::new();
        for signal in 0..self.receivers.len() {
            faces.extend(self.faces(signal, control)?);
        }

        // The face of the first signal that is sent starts a branch, and the branches are independent.
        let done = AtomicU64::new(0);
        let total = Some(faces.len() as u64);
        let branches = (0..faces.len()).into_par_iter().map(|first| {
            let mut branch = Branch {
                sender: self,
                faces: &faces,
                chosen: Vec::new(),
                found: Vec::new(),
                wanted,
                control,
            };
            let mut ended = branch.choose(first, &Span::default(), &Region::origin());
            if ended.is_ok() {
                let done = done.fetch_add(1, Ordering::Relaxed);
                ended = control.report("ways to use a signal", done, total);
            }
            (branch.found, ended)
        });

        let mut result = Ok(());
        for (strategies, ended) in branches.collect::<Vec<_>>() {
            found.extend(strategies);
            result = result.and(ended);
        }
        result
    }

    /// The replies that make these signals optimal among themselves.
    pub fn replies(&self, sent: &[SentSignal], control: &Control) -> Result<ReplySet> {
        let sent: Vec<&SentSignal> = sent.iter().collect();
        let mut region = Region::origin();
        for count in 1..=sent.len() {
            region = self.with_last_reply(&region, &sent[..count], control)?;
        }
        Ok(self.with_payoffs(region, &sent))
    }

    /// Adds the reply to the last of the signals.
    fn with_last_reply(
        &self,
        region: &Region,
        sent: &[&SentSignal],
        control: &Control,
    ) -> Result<Region> {
        let signals = &self.game.signals;
        let last = sent.len() - 1;
        let mut region = region.times(signals[sent[last].signal].replies, &sent[last].replies);

        // No type may want to switch from the new signal to an earlier one, or the other way.
        for (own, other) in (0..last).flat_map(|earlier| [(last, earlier), (earlier, last)]) {
            for &sender in &sent[own].types {
                if signals[sent[other].signal].sendings[sender].is_none() {
                    continue;
                }
                let lead = |point: &Point| {
                    self.worth(sent[own], sender, &point[own])
                        - self.worth(sent[other], sender, &point[other])
                };
                region.cut(lead, control)?;
            }
            if region.is_empty() {
                break;
            }
        }
        Ok(region)
    }

    /// What a type gets from a signal that it can send.
    fn worth(&self, sent: &SentSignal, sender: usize, reply: &[Rational]) -> Rational {
        let signal = &self.game.signals[sent.signal];
        signal.worth(sender, reply).unwrap_or_default()
    }

    fn with_payoffs(&self, mut region: Region, sent: &[&SentSignal]) -> ReplySet {
        region.prepend(|point| {
            let mut payoffs = vec![Rational::ZERO; self.game.types.len()];
            for (own, reply) in sent.iter().zip(point) {
                for &sender in &own.types {
                    payoffs[sender] = self.worth(own, sender, reply);
                }
            }
            payoffs.into()
        });
        ReplySet {
            region,
            bounds: Vec::new(),
        }
    }

    /// The strategy with these coordinates in the faces' bases, if it lies strictly inside each face.
    fn sends(&self, faces: &[&Face], coordinates: &[Rational]) -> Option<Sends> {
        let never = Mix::from(vec![Rational::ZERO; self.mass.len()]);
        let mut sends = vec![never; self.game.signals.len()];
        let mut coordinates = coordinates.iter();
        for Face { sent, basis } in faces {
            let mut odds = vec![Rational::ZERO; self.mass.len()];
            for (vector, share) in basis.iter().zip(&mut coordinates) {
                for &sender in &sent.types {
                    odds[sender] += share * &vector[sender] / &self.mass[sender];
                }
            }

            // On the boundary, a type drops out or a further reply becomes best.
            if odds.iter().any(Rational::is_negative) || support(&odds) != sent.types {
                return None;
            }
            if let Some(belief) = self.game.posterior(&odds)
                && self.game.signals[sent.signal].best_replies(&belief) != sent.replies
            {
                return None;
            }
            sends[sent.signal] = odds.into();
        }
        Some(sends)
    }
}

/// A depth-first search through the choices of faces that start with one face.
struct Branch<'a, F> {
    sender: &'a Sender<'a>,
    /// Those of all signals, in the order of the signals.
    faces: &'a [Face],
    chosen: Vec<&'a Face>,
    found: Vec<Strategy>,
    wanted: &'a F,
    control: &'a Control,
}

impl<F: Fn(&Strategy) -> Result<bool>> Branch<'_, F> {
    /// `span` and `region` are the weights and the replies that the faces so far allow.
    fn choose(&mut self, number: usize, span: &Span, region: &Region) -> Result<()> {
        let face = &self.faces[number];
        if span.dimension() + face.basis.len() > self.sender.mass.len() {
            return Ok(());
        }
        self.control.check()?;
        self.chosen.push(face);
        let ended = self.descend(face, span.clone(), region);
        self.chosen.pop();
        ended
    }

    fn descend(&mut self, face: &Face, mut span: Span, region: &Region) -> Result<()> {
        let sender = self.sender;
        if !face.basis.iter().all(|vector| span.add(vector)) {
            return Ok(());
        }

        // Once the prior is in the span, a further signal could only be sent with probability 0.
        let mut sends = None;
        if let Some(coordinates) = span.coordinates(&sender.mass) {
            sends = sender.sends(&self.chosen, &coordinates);
            if sends.is_none() {
                return Ok(());
            }
        }

        // Some replies must keep each type to its own signals.
        let sent: Vec<&SentSignal> = self.chosen.iter().map(|face| &face.sent).collect();
        let region = sender.with_last_reply(region, &sent, self.control)?;
        if region.is_empty() {
            return Ok(());
        }

        // Until the prior is used up, a later signal must be sent too.
        let Some(sends) = sends else {
            let signal = face.sent.signal;
            let later = self
                .faces
                .partition_point(|other| other.sent.signal <= signal);
            for next in later..self.faces.len() {
                self.choose(next, &span, &region)?;
            }
            return Ok(());
        };
        let strategy = Strategy {
            sends,
            replies: sender.with_payoffs(region, &sent),
            sent: sent.into_iter().cloned().collect(),
        };
        if (self.wanted)(&strategy)? {
            self.found.push(strategy);
        }
        Ok(())
    }
}
