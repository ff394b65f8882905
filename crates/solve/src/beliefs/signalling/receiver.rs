//! What the receiver can rationally do after one signal, and what a criterion leaves of that off the path.
//!
//! Beliefs fall into convex cells by their best replies. The cells' corners are enough to decide everything else.
//! The criteria are those of Cho and Kreps, "Signaling games and stable equilibria", 1987.

use super::condition::{Condition, Incentive, Side};
use super::{Criterion, Signal, Signalling};
use crate::beliefs::region::{Mix, envelope, support};
use crate::beliefs::subsets::{is_subset, maximal};
use selten_math::{Control, Rational, Result};

/// A corner of a cell of beliefs.
#[derive(Clone, Debug)]
pub(super) struct BeliefCorner {
    /// By type.
    pub odds: Mix,
    /// Those with a positive probability.
    pub types: Vec<usize>,
    pub best: Vec<usize>,
}

impl BeliefCorner {
    /// Whether all these replies are best against it.
    pub fn supports(&self, replies: &[usize]) -> bool {
        is_subset(replies, &self.best)
    }

    /// The largest sets of replies that may be mixed against it.
    pub fn mixable(&self, pure: bool) -> impl Iterator<Item = &[usize]> {
        self.best.chunks(if pure { 1 } else { self.best.len() })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Receiver<'a> {
    pub signal: &'a Signal,
    believable: Vec<usize>,
    pub beliefs: Vec<BeliefCorner>,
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
pub(super) struct OffPath {
    pub threats: Vec<Threat>,
    /// By type: the receiver may believe in it.
    credible: Vec<Condition>,
    /// The intuitive criterion's test, which leaves the threats alone.
    pub test: Condition,
    /// The test is passed, and a permitted threat deters every type.
    pub stays_unsent: Condition,
}

impl OffPath {
    /// By type: the receiver may believe in it, given what the types get in equilibrium.
    pub fn credible_types(&self, payoffs: &[Rational]) -> Vec<bool> {
        self.credible.iter().map(|own| own.holds(payoffs)).collect()
    }
}

/// The conditions of some types, together.
fn all_of(by_type: &[Condition], types: &[usize]) -> Condition {
    Condition::All(types.iter().map(|&own| by_type[own].clone()).collect())
}

impl<'a> Receiver<'a> {
    pub fn new(game: &'a Signalling, number: usize, control: &Control) -> Result<Receiver<'a>> {
        let signal = &game.signals[number];
        let believable = game.believable(number);

        // Each reply's payoff is linear in the belief, and the cells lie under the upper envelope of them all.
        let mut rows = vec![Vec::new(); signal.replies];
        for sending in believable.iter().flat_map(|&own| &signal.sendings[own]) {
            for (row, payoff) in rows.iter_mut().zip(&sending.receiver_payoffs) {
                row.push(payoff.clone());
            }
        }
        let mut beliefs = Vec::new();
        for (mix, best) in envelope(&rows, control)? {
            let mut odds = vec![Rational::ZERO; game.types.len()];
            for (&sender, share) in believable.iter().zip(mix.iter()) {
                odds[sender] = share.clone();
            }
            beliefs.push(BeliefCorner {
                types: support(&odds),
                odds: odds.into(),
                best,
            });
        }

        let ties = beliefs.iter().map(|belief| belief.best.clone());
        Ok(Receiver {
            signal,
            believable,
            mixable: maximal(ties, |outer, inner| is_subset(inner, outer)),
            beliefs,
        })
    }

    /// A type's payoffs by reply.
    pub fn payoffs(&self, sender: usize) -> &'a [Rational] {
        match &self.signal.sendings[sender] {
            Some(sending) => &sending.sender_payoffs,
            None => &[],
        }
    }

    /// What a type gets from each reply that is best against some belief.
    fn rational_payoffs(&self, sender: usize) -> impl Iterator<Item = &'a Rational> {
        let payoffs = self.payoffs(sender);
        self.mixable
            .iter()
            .flatten()
            .map(move |&reply| &payoffs[reply])
    }

    /// The least that a type can get from a rational reply.
    pub fn least(&self, sender: usize) -> &'a Rational {
        self.rational_payoffs(sender)
            .min()
            .expect("some reply is best")
    }

    /// The most that a type can get from a rational reply.
    pub fn most(&self, sender: usize) -> &'a Rational {
        self.rational_payoffs(sender)
            .max()
            .expect("some reply is best")
    }

    fn incentive(&self, sender: usize, side: Side) -> Incentive<'a> {
        Incentive {
            sender,
            side,
            payoffs: self.payoffs(sender),
        }
    }

    /// The corners of the beliefs in types that are credible, given what the types get in equilibrium.
    pub fn credible_beliefs(&self, off_path: &OffPath, payoffs: &[Rational]) -> Vec<&BeliefCorner> {
        let credible = off_path.credible_types(payoffs);
        self.beliefs
            .iter()
            .filter(|belief| belief.types.iter().all(|&sender| credible[sender]))
            .collect()
    }

    pub fn off_path(
        &self,
        criterion: Option<Criterion>,
        pure: bool,
        control: &Control,
    ) -> Result<OffPath> {
        // A signal that ends the game leaves nothing to believe.
        let criterion = criterion.filter(|_| self.signal.infoset.is_some());
        let mut credible = vec![Condition::ALWAYS; self.signal.sendings.len()];
        for &sender in &self.believable {
            credible[sender] = match criterion {
                None => Condition::ALWAYS,
                Some(Criterion::Intuitive) => {
                    Condition::compare(sender, Side::Tempted, self.most(sender))
                }
                Some(Criterion::D1) => self.unrivalled(sender, control)?,
            };
        }

        // D1 restricts the threats, and the intuitive criterion only tests the outcome.
        let restriction = (criterion == Some(Criterion::D1)).then_some(&credible[..]);
        let threats = self.threats(restriction, pure, control)?;
        let test = if criterion == Some(Criterion::Intuitive) {
            self.intuitive_test(&credible)
        } else {
            Condition::ALWAYS
        };

        let deterred = Condition::Any(threats.iter().map(|threat| threat.deters.clone()).collect());
        Ok(OffPath {
            stays_unsent: Condition::All(vec![deterred, test.clone()]),
            threats,
            credible,
            test,
        })
    }

    /// With `credible`, which is by type, a threat is permitted only where the types that it rests on are credible.
    fn threats(
        &self,
        credible: Option<&[Condition]>,
        pure: bool,
        control: &Control,
    ) -> Result<Vec<Threat>> {
        // A threat is needless if another rests on no more types, and has no fewer replies.
        let mut options = Vec::new();
        for belief in &self.beliefs {
            let types: &[usize] = if credible.is_some() {
                &belief.types
            } else {
                &[]
            };
            options.extend(belief.mixable(pure).map(|replies| (types, replies)));
        }
        let options = maximal(options, |a, b| is_subset(a.0, b.0) && is_subset(b.1, a.1));

        let senders = self.signal.senders();
        let incentives =
            Vec::from_iter(senders.map(|(own, _)| self.incentive(own, Side::Deterred)));
        let mut threats = Vec::new();
        for (types, replies) in options {
            let permitted = all_of(credible.unwrap_or_default(), types);
            let tempts_none = Condition::attainable(&incentives, replies, control)?;
            threats.push(Threat {
                replies: replies.to_vec(),
                deters: Condition::All(vec![tempts_none, permitted.clone()]),
                permitted,
            });
        }
        Ok(threats)
    }

    /// No type is tempted by every best reply to every belief in credible types.
    fn intuitive_test(&self, credible: &[Condition]) -> Condition {
        let mut by_type = Vec::new();
        for &sender in &self.believable {
            let payoffs = self.payoffs(sender);
            let mut ways = Vec::new();
            for belief in &self.beliefs {
                if let Some(worst) = belief.best.iter().map(|&reply| &payoffs[reply]).min() {
                    let deterred = Condition::compare(sender, Side::Deterred, worst);
                    ways.push(Condition::All(vec![
                        deterred,
                        all_of(credible, &belief.types),
                    ]));
                }
            }

            // A type that cannot gain passes even if no type is credible.
            ways.push(Condition::compare(
                sender,
                Side::Deterred,
                self.most(sender),
            ));
            by_type.push(Condition::Any(ways));
        }
        Condition::All(by_type)
    }

    /// No rival type gains by some mixed best reply, and by every one at which this type does not lose.
    fn unrivalled(&self, sender: usize, control: &Control) -> Result<Condition> {
        let mut by_rival = Vec::new();
        for &rival in self.believable.iter().filter(|&&rival| rival != sender) {
            let incentives = [
                self.incentive(sender, Side::Tempted),
                self.incentive(rival, Side::Deterred),
            ];
            let mut ways = Vec::new();
            for replies in &self.mixable {
                ways.push(Condition::attainable(&incentives, replies, control)?);
            }

            // A rival that cannot gain outdoes nobody.
            ways.push(Condition::compare(rival, Side::Deterred, self.most(rival)));
            by_rival.push(Condition::Any(ways));
        }
        Ok(Condition::All(by_rival))
    }
}
