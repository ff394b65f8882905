//! What the receiver can rationally do after one signal, and what a criterion leaves of that off the path.
//!
//! Beliefs fall into convex cells by their best replies. The cells' corners are enough to decide everything else.
//! The criteria are those of Cho and Kreps, "Signaling games and stable equilibria", 1987.

use super::condition::{Condition, Side};
use super::{Criterion, Signal, Signalling};
use crate::beliefs::region::{Mix, envelope, support};
use crate::beliefs::subsets::{is_subset, maximal};
use selten_math::{Control, Rational, Result};

/// A corner of a cell of beliefs.
#[derive(Clone, Debug)]
pub(super) struct Belief {
    pub odds: Mix,
    pub types: Vec<usize>,
    pub best: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Receiver<'a> {
    pub signal: &'a Signal,
    pub believable: Vec<usize>,
    pub beliefs: Vec<Belief>,
    /// The largest sets of replies that are all best against one belief.
    pub mixable: Vec<Vec<usize>>,
}

/// Replies that the receiver may mix off the path, if the types' payoffs permit it.
#[derive(Clone, Debug)]
pub(super) struct Threat {
    pub replies: Vec<usize>,
    pub permitted: Condition,
    /// It is permitted, and some mixture of the replies tempts no type.
    pub deters: Condition,
}

/// The demands on an equilibrium in which a signal is not sent.
#[derive(Clone, Debug)]
pub(super) struct Unsent {
    pub threats: Vec<Threat>,
    /// By type: the receiver may believe in it.
    pub credible: Vec<Condition>,
    /// The intuitive criterion's test, which leaves the threats alone.
    pub test: Condition,
    /// The test is passed, and a permitted threat deters every type.
    pub stays_unsent: Condition,
}

impl<'a> Receiver<'a> {
    pub fn new(game: &'a Signalling, number: usize, control: &Control) -> Result<Receiver<'a>> {
        let signal = &game.signals[number];
        let believable = game.believable(number);
        let believed = signal
            .senders()
            .filter(|(sender, _)| believable.contains(sender));
        let row = |reply: usize| {
            believed
                .clone()
                .map(|(_, sending)| sending.receiver_payoffs[reply].clone())
                .collect()
        };
        let rows: Vec<Vec<Rational>> = (0..signal.replies).map(row).collect();
        let widen = |(mix, best): (Mix, Vec<usize>)| {
            let mut odds = vec![Rational::ZERO; game.types.len()];
            believable
                .iter()
                .zip(mix.iter())
                .for_each(|(&sender, share)| odds[sender] = share.clone());
            Belief {
                types: support(&odds),
                odds: odds.into(),
                best,
            }
        };
        let beliefs: Vec<Belief> = envelope(&rows, control)?.into_iter().map(widen).collect();
        let mixable = maximal(beliefs.iter().map(|belief| belief.best.clone()), |a, b| {
            is_subset(b, a)
        });
        Ok(Receiver {
            signal,
            believable,
            beliefs,
            mixable,
        })
    }

    /// A type's payoffs by reply.
    pub fn payoffs(&self, sender: usize) -> &'a [Rational] {
        self.signal.sendings[sender]
            .as_ref()
            .map_or(&[], |sending| &sending.sender_payoffs)
    }

    /// The least and the most that a type can get from a rational reply.
    pub fn range(&self, sender: usize) -> (&'a Rational, &'a Rational) {
        let payoffs = self.payoffs(sender);
        let first = &payoffs[self.mixable[0][0]];
        let paid = self.mixable.iter().flatten().map(|&reply| &payoffs[reply]);
        paid.fold((first, first), |(least, most), payoff| {
            (least.min(payoff), most.max(payoff))
        })
    }

    /// The corners of the beliefs in credible types.
    pub fn credible_beliefs(&self, unsent: &Unsent, payoffs: &[Rational]) -> Vec<&Belief> {
        let credible: Vec<bool> = unsent
            .credible
            .iter()
            .map(|credible| credible.holds(payoffs))
            .collect();
        self.beliefs
            .iter()
            .filter(|belief| belief.types.iter().all(|&sender| credible[sender]))
            .collect()
    }

    pub fn unsent(
        &self,
        criterion: Option<Criterion>,
        pure: bool,
        control: &Control,
    ) -> Result<Unsent> {
        let criterion = criterion.filter(|_| self.signal.infoset.is_some());
        let mut credible = vec![Condition::ALWAYS; self.signal.sendings.len()];
        for &sender in &self.believable {
            credible[sender] = match criterion {
                None => Condition::ALWAYS,
                Some(Criterion::Intuitive) => {
                    Condition::compare(sender, Side::Tempted, self.range(sender).1)
                }
                Some(Criterion::D1) => self.unrivalled(sender, control)?,
            };
        }
        let all_credible =
            |types: &[usize]| Condition::All(types.iter().map(|&t| credible[t].clone()).collect());
        let restricts = criterion == Some(Criterion::D1);
        let options = self.beliefs.iter().flat_map(|belief| {
            let types = if restricts { &belief.types[..] } else { &[] };
            belief
                .best
                .chunks(if pure { 1 } else { belief.best.len() })
                .map(move |replies| (types, replies))
        });
        let mut threats = Vec::new();
        let senders = self
            .signal
            .senders()
            .map(|(sender, _)| (sender, Side::Deterred, self.payoffs(sender)));
        let senders: Vec<_> = senders.collect();
        for (types, replies) in maximal(options, |a, b| is_subset(a.0, b.0) && is_subset(b.1, a.1))
        {
            let deters = Condition::All(vec![
                Condition::attainable(&senders, replies, control)?,
                all_credible(types),
            ]);
            threats.push(Threat {
                replies: replies.to_vec(),
                permitted: all_credible(types),
                deters,
            });
        }
        // A type fails the intuitive test if every best reply to every belief in credible types tempts it.
        let content = |&sender: &usize| {
            let deterred = |payoff| Condition::compare(sender, Side::Deterred, payoff);
            let ways = self.beliefs.iter().filter_map(|belief| {
                let least = belief
                    .best
                    .iter()
                    .map(|&reply| &self.payoffs(sender)[reply])
                    .min()?;
                Some(Condition::All(vec![
                    deterred(least),
                    all_credible(&belief.types),
                ]))
            });
            Condition::Any(ways.chain([deterred(self.range(sender).1)]).collect())
        };
        let tested = if criterion == Some(Criterion::Intuitive) {
            &self.believable[..]
        } else {
            &[]
        };
        let test = Condition::All(tested.iter().map(content).collect());
        let deterred = Condition::Any(threats.iter().map(|threat| threat.deters.clone()).collect());
        let stays_unsent = Condition::All(vec![deterred, test.clone()]);
        Ok(Unsent {
            threats,
            credible,
            test,
            stays_unsent,
        })
    }

    /// No rival type gains by some mixed best reply, and by every one at which this type does not lose.
    fn unrivalled(&self, sender: usize, control: &Control) -> Result<Condition> {
        let against = |&rival: &usize| {
            let pair = [
                (sender, Side::Tempted, self.payoffs(sender)),
                (rival, Side::Deterred, self.payoffs(rival)),
            ];
            let ways = self
                .mixable
                .iter()
                .map(|replies| Condition::attainable(&pair, replies, control));
            let never_gains = Condition::compare(rival, Side::Deterred, self.range(rival).1);
            ways.chain([Ok(never_gains)])
                .collect::<Result<_>>()
                .map(Condition::Any)
        };
        self.believable
            .iter()
            .filter(|&&rival| rival != sender)
            .map(against)
            .collect::<Result<_>>()
            .map(Condition::All)
    }
}
