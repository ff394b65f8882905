//! Recognising a signalling game in a tree: chance draws a type, a sender who knows it sends a signal, and a
//! receiver who sees only the signal replies.
//!
//! Types may have different signals, a signal may end the game, and a type may have no choice at all.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::beliefs::postpone::after_chance;
use crate::beliefs::region::{Mix, best, certain};
use crate::tree::movers;
use selten_game::Label;
use selten_game::tree::{Behaviour, Node, Tree};
use selten_math::Rational;
use selten_math::linear::{dot, normalised};

#[derive(Clone, Debug)]
pub struct Signalling {
    pub sender: usize,
    pub receiver: usize,
    pub types: Vec<Type>,
    pub signals: Vec<Signal>,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub label: Label,
    pub node: usize,
    /// Absent if the type has no choice.
    pub infoset: Option<usize>,
    pub prior: Rational,
}

#[derive(Clone, Debug)]
pub struct Signal {
    pub label: Label,
    /// Absent if the signal ends the game; it then counts as having one reply.
    pub infoset: Option<usize>,
    pub replies: usize,
    /// By type, for those that can send it.
    pub sendings: Vec<Option<Sending>>,
}

/// One type's use of one signal.
#[derive(Clone, Debug)]
pub struct Sending {
    pub action: usize,
    pub node: usize,
    /// By reply.
    pub sender_payoffs: Vec<Rational>,
    pub receiver_payoffs: Vec<Rational>,
}

/// What makes the moves of two types one signal.
#[derive(PartialEq, Eq, Hash)]
enum SignalKey {
    /// They lead to the same set of the receiver.
    Heard(usize),
    /// They end the game, and have the same name.
    Final(Label),
}

/// How much the signals give away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// No two types share a signal.
    Separating,
    /// All types play alike.
    Pooling,
    SemiSeparating,
}

impl Kind {
    /// From each signal's probabilities, by type.
    pub fn of<T: PartialEq>(sends: impl Iterator<Item = Vec<T>>, never: &T) -> Kind {
        let mut is_pooling = true;
        let mut is_separating = true;
        for sent in sends {
            is_pooling &= sent.iter().all_equal();
            is_separating &= sent.iter().filter(|&odds| odds != never).count() < 2;
        }
        if is_pooling {
            Kind::Pooling
        } else if is_separating {
            Kind::Separating
        } else {
            Kind::SemiSeparating
        }
    }
}

/// A sender's strategy: by signal, each type's probability of sending it.
pub type Sends = Vec<Mix>;

impl Signal {
    /// The types that can send it.
    pub fn senders(&self) -> impl Iterator<Item = (usize, &Sending)> + Clone {
        self.sendings
            .iter()
            .enumerate()
            .filter_map(|(sender, sending)| Some((sender, sending.as_ref()?)))
    }

    /// What a type expects from it, if the type can send it.
    pub fn worth(&self, sender: usize, reply: &[Rational]) -> Option<Rational> {
        let sending = self.sendings[sender].as_ref()?;
        Some(dot(reply, &sending.sender_payoffs))
    }

    /// What each reply earns against these weights on the types.
    pub fn reply_values(&self, weights: &[Rational]) -> Vec<Rational> {
        let mut values = vec![Rational::ZERO; self.replies];
        for (sender, sending) in self.senders() {
            for (value, payoff) in values.iter_mut().zip(&sending.receiver_payoffs) {
                *value += &weights[sender] * payoff;
            }
        }
        values
    }

    pub fn best_replies(&self, weights: &[Rational]) -> Vec<usize> {
        best(&self.reply_values(weights))
    }

    /// A belief by type, as one over the nodes of the receiver's set.
    pub(super) fn by_node(&self, belief: &[Rational]) -> Mix {
        self.senders()
            .map(|(sender, _)| belief[sender].clone())
            .collect()
    }
}

impl Signalling {
    pub fn recognise(tree: &Tree) -> Option<Signalling> {
        let [first, second] = movers(tree)[..] else {
            return None;
        };
        let mut starts = after_chance(tree, vec![(0, Rational::ONE)]);
        starts.retain(|&(node, _)| !matches!(tree.node(node), Node::Leaf(_)));
        [(first, second), (second, first)]
            .into_iter()
            .filter_map(|(sender, receiver)| Signalling::read(tree, sender, receiver, &starts))
            .find(Signalling::has_something_to_signal)
    }

    /// Some type has a choice, and some signal leaves the receiver in doubt.
    fn has_something_to_signal(&self) -> bool {
        let mut heard = self
            .signals
            .iter()
            .filter(|signal| signal.infoset.is_some());
        self.types.iter().any(|own| own.infoset.is_some())
            && heard.any(|signal| signal.senders().count() > 1)
    }

    /// `starts` are the nodes at which chance has drawn a type, with their priors.
    fn read(
        tree: &Tree,
        sender: usize,
        receiver: usize,
        starts: &[(usize, Rational)],
    ) -> Option<Signalling> {
        let mut types = Vec::new();
        let mut signals: IndexMap<SignalKey, Signal> = IndexMap::new();
        for (number, (start, prior)) in starts.iter().cloned().enumerate() {
            // The sender must know the type. One without a choice sends its signal by being drawn.
            let infoset = tree
                .infoset_at(start)
                .filter(|&set| tree.mover(set) == sender);
            let choices: Vec<usize> = match infoset {
                Some(infoset) if tree.members(infoset).len() > 1 => return None,
                Some(_) => tree.children(start).collect(),
                None => vec![start],
            };

            for (action, node) in choices.into_iter().enumerate() {
                let sending = Sending::read(tree, sender, receiver, action, node)?;
                let heard = tree.infoset_at(node);
                let label = match (infoset, heard) {
                    (None, Some(heard)) => tree.infoset_name(heard),
                    _ => tree.branches(start)[action].clone(),
                };
                let key = match heard {
                    Some(heard) => SignalKey::Heard(heard),
                    None => SignalKey::Final(label.clone()),
                };
                let signal = signals.entry(key).or_insert_with(|| Signal {
                    label,
                    infoset: heard,
                    replies: sending.sender_payoffs.len(),
                    sendings: vec![None; starts.len()],
                });

                // The receiver must be able to tell any two moves of one type apart.
                if signal.sendings[number].replace(sending).is_some() {
                    return None;
                }
            }

            let drawn = tree.play(start).into_iter().map(|step| step.action);
            types.push(Type {
                label: Label::sequence(&drawn.collect::<Vec<_>>()),
                node: start,
                infoset,
                prior,
            });
        }
        Some(Signalling {
            sender,
            receiver,
            types,
            signals: signals.into_values().collect(),
        })
    }

    /// The types that the receiver can believe in after a signal. Chance never makes a mistake, so a type with
    /// prior 0 is among them only if no other can send it.
    pub fn believable(&self, signal: usize) -> Vec<usize> {
        let mut senders = Vec::from_iter(self.signals[signal].senders().map(|(sender, _)| sender));
        if senders.iter().any(|&sender| self.is_drawn(sender)) {
            senders.retain(|&sender| self.is_drawn(sender));
        }
        senders
    }

    /// Whether a type has a positive prior.
    pub(super) fn is_drawn(&self, sender: usize) -> bool {
        !self.types[sender].prior.is_zero()
    }

    /// The belief that Bayes' rule gives after a signal that the types send with these probabilities.
    pub fn posterior(&self, sent: &[Rational]) -> Option<Mix> {
        let joint = self
            .types
            .iter()
            .zip(sent)
            .map(|(own, odds)| &own.prior * odds);
        normalised(&joint.collect::<Vec<_>>())
    }

    /// Types with prior 0 do not count.
    pub fn kind(&self, sends: &[Mix]) -> Kind {
        let drawn = (0..self.types.len()).filter(|&sender| self.is_drawn(sender));
        let by_signal = sends
            .iter()
            .map(|sent| drawn.clone().map(|own| &sent[own]).collect());
        Kind::of(by_signal, &&Rational::ZERO)
    }

    /// The sender's strategy and the reply to each signal, in a profile of the tree.
    pub fn split(&self, tree: &Tree, profile: &[Rational]) -> (Sends, Vec<Mix>) {
        let mut sends = Vec::new();
        let mut replies = Vec::new();
        for signal in &self.signals {
            let mut sent = vec![Rational::ZERO; self.types.len()];
            for (sender, sending) in signal.senders() {
                sent[sender] = match self.types[sender].infoset {
                    Some(infoset) => profile[tree.moves(infoset).start + sending.action].clone(),
                    None => Rational::ONE,
                };
            }
            sends.push(sent.into());
            replies.push(match signal.infoset {
                Some(infoset) => profile[tree.moves(infoset)].into(),
                None => certain(1, 0),
            });
        }
        (sends, replies)
    }

    /// The reverse of [`Signalling::split`].
    pub fn join(&self, tree: &Tree, sends: &[Mix], replies: &[Mix]) -> Behaviour {
        let mut profile = vec![Rational::ZERO; tree.move_count()];
        for ((signal, sent), reply) in self.signals.iter().zip(sends).zip(replies) {
            for (sender, sending) in signal.senders() {
                if let Some(infoset) = self.types[sender].infoset {
                    profile[tree.moves(infoset).start + sending.action] = sent[sender].clone();
                }
            }
            if let Some(infoset) = signal.infoset {
                profile[tree.moves(infoset)].clone_from_slice(reply);
            }
        }
        profile
    }
}

impl Sending {
    /// What follows the node that a signal leads to. Nothing unless that is at most one move, by the receiver.
    fn read(
        tree: &Tree,
        sender: usize,
        receiver: usize,
        action: usize,
        node: usize,
    ) -> Option<Sending> {
        let ends: Vec<usize> = match tree.infoset_at(node) {
            Some(heard) if tree.mover(heard) != receiver => return None,
            Some(_) => tree.children(node).collect(),
            None => vec![node],
        };
        let mut later = tree.subtree(node).skip(1);
        if later.any(|below| tree.infoset_at(below).is_some()) {
            return None;
        }

        let mut sender_payoffs = Vec::new();
        let mut receiver_payoffs = Vec::new();
        for end in ends {
            let paid = tree.expected_payoffs(&[], end);
            sender_payoffs.push(paid[sender].clone());
            receiver_payoffs.push(paid[receiver].clone());
        }
        Some(Sending {
            action,
            node,
            sender_payoffs,
            receiver_payoffs,
        })
    }
}
