//! The pure strategies of the sender that pure replies make optimal: the ways to split the types into pools.
//!
//! A pool is some types that send one signal, with a reply that is best against them. Two pools go together if no member
//! of either would rather join the other, so an outcome is an exact cover of the types by pools that go together. The
//! search always covers the type with the fewest pools left (Knuth, "Dancing links", 2000). It only compares payoffs of
//! one type, so it works on their ranks.

use super::faces::within_limit;
use super::sender::{Sender, SentSignal};
use crate::beliefs::subsets::{subsets, union};
use selten_math::{Control, Rational, Result};

/// By type: the place of a payoff among all that the type can get, from 1. It is 0 if the type cannot send the signal.
type Ranks = Vec<u32>;

/// All the pools of a game.
pub(super) struct Pools {
    /// In the order of the signals. Each has one reply.
    pub listed: Vec<SentSignal>,
    /// By signal, by reply.
    ranks: Vec<Vec<Ranks>>,
    /// By signal: the replies that are best against some belief.
    rational: Vec<Vec<usize>>,
    types: usize,
}

impl Pools {
    pub fn new(sender: &Sender, control: &Control) -> Result<Pools> {
        let mut pools = Pools {
            listed: Vec::new(),
            ranks: ranks(sender),
            rational: Vec::new(),
            types: sender.mass.len(),
        };
        for (signal, receiver) in sender.receivers.iter().enumerate() {
            pools.rational.push(union(&receiver.mixable.concat(), &[]));
            pools.add_signal(sender, signal, control)?;
        }
        Ok(pools)
    }

    fn add_signal(&mut self, sender: &Sender, signal: usize, control: &Control) -> Result<()> {
        let willing = sender.willing(signal);
        within_limit(2usize.saturating_pow(willing.len() as u32))?;
        for types in subsets(&willing).skip(1) {
            control.check()?;
            let mut weights = vec![Rational::ZERO; self.types];
            for &own in &types {
                weights[own] = sender.game.types[own].prior.clone();
            }

            // If only types with prior 0 send it, the belief is free.
            let replies = if weights.iter().all(Rational::is_zero) {
                self.rational[signal].clone()
            } else {
                sender.game.signals[signal].best_replies(&weights)
            };
            for reply in replies {
                if sender.is_worthwhile(signal, &types, &[reply]) {
                    self.listed.push(SentSignal {
                        signal,
                        types: types.clone(),
                        replies: vec![reply],
                    });
                }
            }
        }
        Ok(())
    }

    /// Adds to `found` each outcome whose unsent signals can be deterred, as the sorted numbers of its pools, even if
    /// it is then stopped. False if there are more than `most`.
    pub fn outcomes(
        &self,
        most: usize,
        found: &mut Vec<Vec<usize>>,
        control: &Control,
    ) -> Result<bool> {
        let mut candidates = Vec::from_iter(0..self.listed.len());
        candidates.sort_by_key(|&pool| self.offer(pool));
        let mut cover = Cover {
            pools: self,
            chosen: Vec::new(),
            gets: vec![0; self.types],
            most,
            found,
            control,
        };
        cover.extend(&candidates)
    }

    /// A pool's signal and reply.
    fn offer(&self, pool: usize) -> (usize, usize) {
        let own = &self.listed[pool];
        (own.signal, own.replies[0])
    }

    fn ranks_in(&self, pool: usize) -> &Ranks {
        let (signal, reply) = self.offer(pool);
        &self.ranks[signal][reply]
    }
}

/// By signal, by reply.
fn ranks(sender: &Sender) -> Vec<Vec<Ranks>> {
    let types = sender.mass.len();
    let signals = sender.game.signals.iter();
    let mut ranks = Vec::from_iter(signals.map(|signal| vec![vec![0; types]; signal.replies]));
    for own in 0..types {
        let receivers = sender.receivers.iter();
        let mut levels = Vec::from_iter(receivers.flat_map(|receiver| receiver.payoffs(own)));
        levels.sort_unstable();
        for (by_reply, receiver) in ranks.iter_mut().zip(sender.receivers) {
            for (by_type, payoff) in by_reply.iter_mut().zip(receiver.payoffs(own)) {
                by_type[own] = 1 + levels.partition_point(|&level| level < payoff) as u32;
            }
        }
    }
    ranks
}

/// A depth-first search for exact covers.
struct Cover<'a> {
    pools: &'a Pools,
    chosen: Vec<usize>,
    /// What the types get in the chosen pools, or 0 for those in none.
    gets: Ranks,
    most: usize,
    found: &'a mut Vec<Vec<usize>>,
    control: &'a Control,
}

impl Cover<'_> {
    /// `candidates` go with all the chosen pools, and are sorted by their offers. False once there are too many covers.
    fn extend(&mut self, candidates: &[usize]) -> Result<bool> {
        let listed = &self.pools.listed;
        let mut options = vec![0_usize; self.gets.len()];
        for &own in candidates.iter().flat_map(|&pool| &listed[pool].types) {
            options[own] += 1;
        }
        let uncovered = (0..options.len()).filter(|&own| self.gets[own] == 0);
        let Some(next) = uncovered.min_by_key(|&own| options[own]) else {
            return Ok(self.record());
        };

        for &pool in candidates {
            let members = &listed[pool].types;
            if !members.contains(&next) {
                continue;
            }
            self.control
                .report("outcomes", self.found.len() as u64, None)?;
            self.chosen.push(pool);
            for &own in members {
                self.gets[own] = self.pools.ranks_in(pool)[own];
            }
            if !self.extend(&self.going_with(pool, candidates))? {
                return Ok(false);
            }
            for &own in members {
                self.gets[own] = 0;
            }
            self.chosen.pop();
        }
        Ok(true)
    }

    /// Those of the candidates that go with the pool that has just been chosen.
    fn going_with(&self, pool: usize, candidates: &[usize]) -> Vec<usize> {
        let pools = self.pools;
        let chosen = &pools.listed[pool];
        let paid = pools.ranks_in(pool);
        let mut kept = Vec::new();
        let mut rest = candidates;
        while let Some(&first) = rest.first() {
            let alike;
            let length = rest.partition_point(|&other| pools.offer(other) == pools.offer(first));
            (alike, rest) = rest.split_at(length);

            // The pool's members must not be tempted by this offer, nor those who take it by the pool's.
            let offered = pools.ranks_in(first);
            if pools.listed[first].signal == chosen.signal
                || chosen.types.iter().any(|&own| offered[own] > paid[own])
            {
                continue;
            }
            for &other in alike {
                let mut members = pools.listed[other].types.iter();
                if members.all(|&own| self.gets[own] == 0 && offered[own] >= paid[own]) {
                    kept.push(other);
                }
            }
        }
        kept
    }

    /// Keeps a whole cover if each signal has a rational reply that tempts no type. False if there is no room.
    fn record(&mut self) -> bool {
        for (by_reply, replies) in self.pools.ranks.iter().zip(&self.pools.rational) {
            if replies.iter().all(|&reply| self.tempts(&by_reply[reply])) {
                return true;
            }
        }
        if self.found.len() == self.most {
            return false;
        }
        self.found.push(union(&self.chosen, &[]));
        true
    }

    fn tempts(&self, offered: &Ranks) -> bool {
        offered.iter().zip(&self.gets).any(|(new, old)| new > old)
    }
}
