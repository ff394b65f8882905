//! Recognising a signalling game in a tree: chance draws a type, a sender who knows it sends a signal, and a
//! receiver who sees only the signal replies.
//!
//! Types may have different signals, a signal may end the game, and a type may have no choice at all.

use indexmap::IndexMap;

use crate::beliefs::region::{Mix, best, certain};
use selten_game::Label;
use selten_game::tree::{Behaviour, Node, Tree};
use selten_math::Rational;
use selten_math::linear::dot;
use selten_verify::beliefs::normalised;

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
        let sends: Vec<Vec<T>> = sends.collect();
        if sends
            .iter()
            .all(|sent| sent.windows(2).all(|pair| pair[0] == pair[1]))
        {
            Kind::Pooling
        } else if sends
            .iter()
            .all(|sent| sent.iter().filter(|&odds| odds != never).count() < 2)
        {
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
        self.sendings[sender]
            .as_ref()
            .map(|sending| dot(reply, &sending.sender_payoffs))
    }

    /// What each reply earns against these weights on the types.
    pub fn reply_values(&self, weights: &[Rational]) -> Vec<Rational> {
        let earns = |reply: usize| {
            self.senders()
                .map(|(t, s)| &weights[t] * &s.receiver_payoffs[reply])
                .sum()
        };
        (0..self.replies).map(earns).collect()
    }

    pub fn best_replies(&self, weights: &[Rational]) -> Vec<usize> {
        best(&self.reply_values(weights))
    }
}

impl Signalling {
    pub fn recognise(tree: &Tree) -> Option<Signalling> {
        let mut starts = Vec::new();
        let mut pending = vec![(0, Rational::ONE)];
        while let Some((node, prior)) = pending.pop() {
            match tree.node(node) {
                Node::Chance(lottery) => {
                    pending.extend(
                        tree.children(node)
                            .zip(&lottery.probabilities)
                            .map(|(next, p)| (next, &prior * p)),
                    );
                }
                Node::Decision { .. } => starts.push((node, prior)),
                Node::Leaf(_) => {}
            }
        }
        starts.sort();
        let mut movers =
            (0..tree.players().len()).filter(|&player| tree.infosets_of(player).len() > 0);
        let a = movers.next()?;
        let b = movers.next()?;
        if movers.next().is_some() {
            return None;
        }
        let read = |(sender, receiver)| Signalling::read(tree, sender, receiver, &starts);
        // Without a choice, or a signal that leaves the receiver in doubt, there is nothing to signal.
        let leaves_doubt =
            |signal: &Signal| signal.infoset.is_some() && signal.senders().count() > 1;
        let signals = |game: &Signalling| {
            game.types.iter().any(|t| t.infoset.is_some()) && game.signals.iter().any(leaves_doubt)
        };
        [(a, b), (b, a)].into_iter().filter_map(read).find(signals)
    }

    fn read(
        tree: &Tree,
        sender: usize,
        receiver: usize,
        starts: &[(usize, Rational)],
    ) -> Option<Signalling> {
        let idle = |node: usize| {
            tree.subtree(node)
                .all(|below| tree.infoset_at(below).is_none())
        };
        let mut types = Vec::new();
        let mut signals: IndexMap<Result<usize, Label>, Signal> = IndexMap::new();
        for (number, (start, prior)) in starts.iter().cloned().enumerate() {
            let infoset = tree
                .infoset_at(start)
                .filter(|&infoset| tree.mover(infoset) == sender);
            let choices: Vec<usize> = match infoset {
                Some(infoset) if tree.members(infoset).len() > 1 => return None,
                Some(_) => tree.children(start).collect(),
                None => vec![start],
            };
            for (action, node) in choices.into_iter().enumerate() {
                let heard = tree.infoset_at(node);
                let ends: Vec<usize> = if heard.is_some() {
                    tree.children(node).collect()
                } else {
                    vec![node]
                };
                if heard.is_some_and(|heard| tree.mover(heard) != receiver)
                    || !ends.iter().all(|&end| idle(end))
                {
                    return None;
                }
                let label = match (infoset, heard) {
                    (None, Some(heard)) => tree.infoset_name(heard),
                    _ => tree.branches(start)[action].clone(),
                };
                let signal = signals
                    .entry(heard.ok_or_else(|| label.clone()))
                    .or_insert_with(|| Signal {
                        label,
                        infoset: heard,
                        replies: ends.len(),
                        sendings: vec![None; starts.len()],
                    });
                let paid = ends.iter().map(|&end| tree.expected_payoffs(&[], end));
                let (sender_payoffs, receiver_payoffs) = paid
                    .map(|u| (u[sender].clone(), u[receiver].clone()))
                    .unzip();
                let sending = Sending {
                    action,
                    node,
                    sender_payoffs,
                    receiver_payoffs,
                };
                if signal.sendings[number].replace(sending).is_some() {
                    return None;
                }
            }
            let drawn: Vec<Label> = tree
                .play(start)
                .into_iter()
                .map(|step| step.action)
                .collect();
            types.push(Type {
                label: Label::sequence(&drawn),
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
        let senders = self.signals[signal].senders().map(|(sender, _)| sender);
        let real: Vec<usize> = senders
            .clone()
            .filter(|&sender| !self.types[sender].prior.is_zero())
            .collect();
        if real.is_empty() {
            senders.collect()
        } else {
            real
        }
    }

    /// The belief that Bayes' rule gives after a signal that the types send with these probabilities.
    pub fn posterior(&self, sent: &[Rational]) -> Option<Mix> {
        normalised(
            &self
                .types
                .iter()
                .zip(sent)
                .map(|(sender, odds)| &sender.prior * odds)
                .collect::<Vec<_>>(),
        )
    }

    pub fn kind(&self, sends: &[Mix]) -> Kind {
        let real = |sent: &Mix| {
            Vec::from_iter(
                sent.iter()
                    .zip(&self.types)
                    .filter(|(_, t)| !t.prior.is_zero())
                    .map(|s| s.0.clone()),
            )
        };
        Kind::of(sends.iter().map(real), &Rational::ZERO)
    }

    /// The sender's strategy and the reply to each signal, in a profile of the tree.
    pub fn split(&self, tree: &Tree, profile: &[Rational]) -> (Sends, Vec<Mix>) {
        let odds = |(sender, sending): (&Type, &Option<Sending>)| match (sender.infoset, sending) {
            (_, None) => Rational::ZERO,
            (None, Some(_)) => Rational::ONE,
            (Some(infoset), Some(sending)) => {
                profile[tree.moves(infoset).start + sending.action].clone()
            }
        };
        let sent = |signal: &Signal| {
            self.types
                .iter()
                .zip(&signal.sendings)
                .map(odds)
                .collect::<Mix>()
        };
        let reply = |signal: &Signal| {
            signal
                .infoset
                .map_or_else(|| certain(1, 0), |set| profile[tree.moves(set)].into())
        };
        self.signals
            .iter()
            .map(|signal| (sent(signal), reply(signal)))
            .unzip()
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
