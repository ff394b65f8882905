//! The pure equilibria of a signalling game: each outcome, with any choice of a deterring reply to each unsent signal.
//!
//! There is no geometry here. Outcomes are many, but they have few ways of using or deterring one signal between them,
//! so each way is worked out once and shared.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::pools::Pools;
use super::sender::SentSignal;
use super::{
    Classification, Deterrent, Family, MAX_CORNERS, Objection, Removal, Sends, Solver,
    supporting_belief,
};
use crate::beliefs::region::{Mix, certain};
use crate::beliefs::{Assessment, Candidates};
use crate::set::Reason;
use crate::tree::capacity;
use selten_game::tree::Tree;
use selten_math::{Error, Rational, Result};

/// How many times more outcomes are listed when work is not limited.
const UNLIMITED_FACTOR: usize = 20;

/// What the receiver does after a signal, and believes of the nodes of the set there.
struct Response {
    reply: Mix,
    belief: Mix,
}

/// A pool, as a part of an assessment.
struct Path {
    sends: Mix,
    response: Response,
}

/// The ways to deter one signal.
struct Deterrence {
    deterrents: Arc<[Deterrent]>,
    responses: Vec<Response>,
    /// The first response that a credible belief supports, or else the first.
    plainest: usize,
}

/// What decides a [`Deterrence`].
#[derive(PartialEq, Eq, Hash)]
struct Temptation {
    signal: usize,
    /// By type.
    credible: Vec<bool>,
    /// The replies that tempt no type.
    harmless: Vec<usize>,
}

/// How one signal is answered in an outcome.
#[derive(Clone)]
enum Answer {
    Sent(Arc<Path>),
    Unsent(Arc<Deterrence>),
}

impl Answer {
    /// With `briefly`, one stands for all.
    fn responses(&self, briefly: bool) -> &[Response] {
        match self {
            Answer::Sent(path) => std::slice::from_ref(&path.response),
            Answer::Unsent(ways) if briefly => &ways.responses[ways.plainest..=ways.plainest],
            Answer::Unsent(ways) => &ways.responses,
        }
    }
}

/// Makes families of outcomes, under one solver's criterion.
struct Describer<'a> {
    solver: &'a Solver<'a>,
    pools: &'a Pools,
    /// By pool.
    paths: FxHashMap<usize, Arc<Path>>,
    deterrences: FxHashMap<Temptation, Arc<Deterrence>>,
    /// Nobody sends it.
    never: Mix,
}

impl Solver<'_> {
    /// `plain` is this solver without its criterion.
    pub(super) fn pure_equilibria(
        &self,
        plain: &Solver,
        tree: &Tree,
        classification: &mut Classification,
    ) -> Result<Candidates> {
        // The search ignores the criterion, so that the answer can tell what the criterion removes.
        let pools = match Pools::new(self.sender, self.control) {
            Err(Error::Stopped) => return Ok(Candidates::none(Reason::Stopped)),
            pools => pools?,
        };
        let (most, excess) = if self.control.limits_work() {
            (capacity(tree), Reason::WorkLimit)
        } else {
            let most = UNLIMITED_FACTOR * capacity(tree);
            (most, Reason::ListFull(most))
        };
        let mut outcomes = Vec::new();
        let mut gap = match pools.outcomes(most, &mut outcomes, self.control) {
            Err(Error::Stopped) => Some(Reason::Stopped),
            ended => (!ended?).then_some(excess),
        };
        outcomes.sort_unstable();

        // A search that is stopped still shows what there is time for.
        let control = &self.control.with_grace();
        let mut kept = Describer::new(self, &pools);
        let mut removed = Describer::new(plain, &pools);
        let mut answers = Vec::new();
        for outcome in &outcomes {
            if control.is_stopped() {
                gap = Some(Reason::Stopped);
                break;
            }
            let payoffs = kept.payoffs(outcome);
            if let Some(objection) = kept.objection(outcome, &payoffs) {
                classification.removals.push(Removal {
                    family: removed.family(outcome, payoffs).0,
                    wholly: true,
                    objection,
                });
            } else {
                let (family, by_signal) = kept.family(outcome, payoffs);
                classification.families.push(family);
                answers.push(by_signal);
            }
        }
        classification.removals.sort_by_key(|own| own.family.kind);

        // That outcomes are missing matters more than that replies off the path are.
        let mut listing = self.pure_listing(tree, &classification.families, &answers);
        let lesser = std::mem::replace(&mut listing.completeness, gap.into());
        listing.completeness.include(lesser);
        Ok(listing)
    }

    /// Every equilibrium if that is wanted and possible, and otherwise one for each outcome.
    fn pure_listing(
        &self,
        tree: &Tree,
        families: &[Family],
        answers: &[Vec<Answer>],
    ) -> Candidates {
        let mut count = 0_usize;
        for by_signal in answers {
            let ways = by_signal.iter().map(|own| own.responses(false).len());
            count = count.saturating_add(ways.fold(1, usize::saturating_mul));
        }
        let briefly = self.request.outcomes || count > MAX_CORNERS;
        let mut gap =
            (briefly && !self.request.outcomes).then_some(Reason::TooManyReplies(MAX_CORNERS));

        let control = self.control.with_grace();
        let mut equilibria = Vec::new();
        'families: for (family, by_signal) in families.iter().zip(answers) {
            let choices = by_signal.iter().map(|own| own.responses(briefly));
            for responses in choices.multi_cartesian_product() {
                if !equilibria.is_empty() && control.is_stopped() {
                    gap = Some(Reason::Stopped);
                    break 'families;
                }
                equilibria.push(self.assessment(tree, &family.sends[0], &responses));
            }
        }
        let mut listing = Candidates::isolated(equilibria);
        listing.completeness = gap.into();
        listing
    }

    /// Both lists are by signal.
    fn assessment(&self, tree: &Tree, sends: &[Mix], responses: &[&Response]) -> Assessment {
        let mut replies = Vec::with_capacity(responses.len());
        let mut beliefs = vec![certain(1, 0); tree.infoset_count()];
        for (signal, response) in self.game.signals.iter().zip(responses) {
            replies.push(response.reply.clone());
            if let Some(infoset) = signal.infoset {
                beliefs[infoset] = response.belief.clone();
            }
        }
        Assessment::new(self.game.join(tree, sends, &replies), beliefs)
    }
}

impl<'a> Describer<'a> {
    fn new(solver: &'a Solver<'a>, pools: &'a Pools) -> Describer<'a> {
        Describer {
            solver,
            pools,
            paths: FxHashMap::default(),
            deterrences: FxHashMap::default(),
            never: vec![Rational::ZERO; solver.game.types.len()].into(),
        }
    }

    /// What each type gets in an outcome, which is a list of pools.
    fn payoffs(&self, outcome: &[usize]) -> Mix {
        let mut payoffs = self.never.to_vec();
        for pool in outcome.iter().map(|&pool| &self.pools.listed[pool]) {
            let receiver = &self.solver.receivers[pool.signal];
            for &sender in &pool.types {
                payoffs[sender] = receiver.payoffs(sender)[pool.replies[0]].clone();
            }
        }
        payoffs.into()
    }

    fn objection(&self, outcome: &[usize], payoffs: &[Rational]) -> Option<Objection> {
        self.solver.request.criterion?;
        let sent = outcome.iter().map(|&pool| self.pools.listed[pool].clone());
        self.solver.objection(&Vec::from_iter(sent), payoffs)
    }

    /// Also gives the answer to each signal.
    fn family(&mut self, outcome: &[usize], payoffs: Mix) -> (Family, Vec<Answer>) {
        let game = self.solver.game;
        let mut sends: Sends = vec![self.never.clone(); game.signals.len()];
        let mut point = vec![payoffs.clone()];
        let mut sent = Vec::new();
        let mut unsent = Vec::new();
        let mut answers = Vec::new();
        let listed = &self.pools.listed;
        let mut pools = outcome.iter().peekable();
        for (signal, senders) in sends.iter_mut().enumerate() {
            if let Some(&pool) = pools.next_if(|&&pool| listed[pool].signal == signal) {
                let path = self.path(pool, &payoffs);
                *senders = path.sends.clone();
                point.push(path.response.reply.clone());
                sent.push(signal);
                answers.push(Answer::Sent(path));
            } else {
                let deterrence = self.deterrence(signal, &payoffs);
                unsent.push((signal, deterrence.deterrents.clone()));
                answers.push(Answer::Unsent(deterrence));
            }
        }
        let family = Family {
            kind: game.kind(&sends),
            sends: vec![sends],
            sent,
            replies: vec![point],
            unsent,
        };
        (family, answers)
    }

    fn path(&mut self, pool: usize, payoffs: &[Rational]) -> Arc<Path> {
        if let Some(known) = self.paths.get(&pool) {
            return known.clone();
        }
        let game = self.solver.game;
        let SentSignal {
            signal,
            types,
            replies,
        } = &self.pools.listed[pool];
        let mut sends = self.never.to_vec();
        for &sender in types {
            sends[sender] = Rational::ONE;
        }
        let reply = certain(game.signals[*signal].replies, replies[0]);
        let belief = self.solver.belief(*signal, &sends, payoffs, &reply);
        let belief = game.signals[*signal].by_node(&belief);
        let path = Arc::new(Path {
            sends: sends.into(),
            response: Response { reply, belief },
        });

        // Where Bayes' rule says nothing, the belief depends on what the types get.
        if types.iter().any(|&sender| game.is_drawn(sender)) {
            self.paths.insert(pool, path.clone());
        }
        path
    }

    fn deterrence(&mut self, signal: usize, payoffs: &[Rational]) -> Arc<Deterrence> {
        let solver = self.solver;
        let own = &solver.game.signals[signal];
        let mut harmless = Vec::from_iter(0..own.replies);
        for (sender, sending) in own.senders() {
            harmless.retain(|&reply| sending.sender_payoffs[reply] <= payoffs[sender]);
        }
        let temptation = Temptation {
            signal,
            credible: solver.off_path[signal].credible_types(payoffs),
            harmless,
        };
        let known = self.deterrences.entry(temptation);
        known
            .or_insert_with_key(|temptation| Arc::new(Deterrence::new(solver, temptation, payoffs)))
            .clone()
    }
}

impl Deterrence {
    fn new(solver: &Solver, temptation: &Temptation, payoffs: &[Rational]) -> Deterrence {
        let number = temptation.signal;
        let signal = &solver.game.signals[number];
        let credible = solver.credible_beliefs(number, payoffs);
        let allowed = solver.allowed_beliefs(number, payoffs);

        let mut deterrents = Vec::new();
        let mut responses = Vec::new();
        let mut plainest = None;
        for &action in &temptation.harmless {
            let reply = certain(signal.replies, action);
            let Some(fallback) = supporting_belief(allowed.iter().copied(), &reply) else {
                continue;
            };
            let belief = supporting_belief(credible.iter().copied(), &reply);
            if belief.is_some() {
                plainest.get_or_insert(responses.len());
            }
            responses.push(Response {
                reply: reply.clone(),
                belief: signal.by_node(&belief.unwrap_or(fallback)),
            });
            let supporting = allowed.iter().filter(|own| own.supports(&[action]));
            deterrents.push(Deterrent {
                beliefs: supporting.map(|own| own.odds.clone()).collect(),
                replies: vec![reply],
            });
        }
        Deterrence {
            deterrents: deterrents.into(),
            responses,
            plainest: plainest.unwrap_or(0),
        }
    }
}
