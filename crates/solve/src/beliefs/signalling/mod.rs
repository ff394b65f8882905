//! All perfect Bayesian equilibria of a signalling game, which are also its weak and its sequential ones.
//!
//! The sender's extreme strategies are found first, each with the replies on the path that make it optimal. Whether
//! a signal can stay unsent then depends only on what the types get, so each unsent signal is decided by itself.
//! Pure equilibria need no polytopes, and have a quicker search of their own.

mod condition;
mod corners;
mod faces;
mod families;
mod objection;
mod outcomes;
mod pools;
mod pure;
mod receiver;
mod sender;
mod shape;
mod span;

use condition::{Condition, ReplySet};
use corners::Corners;
pub use corners::MAX_CORNERS;
pub use faces::MAX_FACES;
pub use families::{Deterrent, Family};
pub use objection::{Objection, Removal, choose_d1_beliefs, objection};
use receiver::{BeliefCorner, OffPath, Receiver};
use sender::{Sender, SentSignal, Strategy};
pub use shape::{Kind, Sending, Sends, Signal, Signalling, Type};

use rustc_hash::FxHashMap;

use super::region::{Mix, centre, certain, support};
use super::{Assessment, Candidates, Request};
use crate::set::Reason;
use selten_game::tree::Tree;
use selten_math::{Control, Error, Rational, Result};
pub use selten_verify::beliefs::Criterion;

/// The middle of more beliefs than this has very long fractions, so the shortest of them stands in for it.
const MAX_AVERAGED: usize = 12;

/// The equilibria by families, as a textbook lists them, and the families that a criterion removes.
#[derive(Clone, Debug)]
pub struct Classification {
    pub game: Signalling,
    pub families: Vec<Family>,
    pub removals: Vec<Removal>,
}

struct Solver<'a> {
    game: &'a Signalling,
    sender: &'a Sender<'a>,
    /// By signal.
    receivers: &'a [Receiver<'a>],
    /// By signal, under the request's criterion.
    off_path: &'a [OffPath],
    request: Request,
    control: &'a Control,
}

fn off_path(receivers: &[Receiver], request: Request, control: &Control) -> Result<Vec<OffPath>> {
    receivers
        .iter()
        .map(|receiver| receiver.off_path(request.criterion, request.pure, control))
        .collect()
}

pub(super) fn solve(
    tree: &Tree,
    game: &Signalling,
    request: Request,
    control: &Control,
) -> Result<(Candidates, Classification)> {
    let receivers: Vec<Receiver> = (0..game.signals.len())
        .map(|signal| Receiver::new(game, signal, control))
        .collect::<Result<_>>()?;
    let sender = Sender::new(game, &receivers);
    let unrefined = Request {
        criterion: None,
        ..request
    };
    let plain = Solver {
        game,
        sender: &sender,
        receivers: &receivers,
        off_path: &off_path(&receivers, unrefined, control)?,
        request: unrefined,
        control,
    };
    let solver = Solver {
        off_path: &off_path(&receivers, request, control)?,
        request,
        ..plain
    };

    let mut classification = Classification {
        game: game.clone(),
        families: Vec::new(),
        removals: Vec::new(),
    };
    let listing = if request.pure {
        solver.pure_equilibria(&plain, tree, &mut classification)?
    } else {
        solver.equilibria(&plain, tree, &mut classification)?
    };
    classification.families.sort_by_key(|family| family.kind);
    Ok((listing, classification))
}

impl Solver<'_> {
    /// `plain` is this solver without its criterion.
    fn equilibria(
        &self,
        plain: &Solver,
        tree: &Tree,
        classification: &mut Classification,
    ) -> Result<Candidates> {
        // The search ignores the criterion, so that the answer can tell what the criterion removes.
        let mut strategies = Vec::new();
        let wanted = |found: &Strategy| plain.survives(found);
        let searched = self
            .sender
            .extreme_strategies(&wanted, &mut strategies, self.control);
        let finished = searched.and_then(|()| {
            if self.request.criterion.is_some() {
                classification.removals = self.removals(plain, &strategies)?;
            }
            self.finish(tree, &strategies, &mut classification.families)
        });

        // A search that is stopped still shows what it had.
        let Err(Error::Stopped) = finished else {
            return finished;
        };
        let control = &self.control.with_grace();
        let hurried = Solver { control, ..*self };
        Ok(hurried.salvage(tree, &strategies, &mut classification.families))
    }

    fn unsent_signals<'b>(&self, sent: &'b [SentSignal]) -> impl Iterator<Item = usize> + 'b {
        (0..self.game.signals.len()).filter(|&signal| sent.iter().all(|own| own.signal != signal))
    }

    /// The parts of the replies on the path at which every other signal can stay unsent.
    fn survivors(&self, sent: &[SentSignal], replies: ReplySet) -> Result<Vec<ReplySet>> {
        let conditions = self
            .unsent_signals(sent)
            .map(|signal| &self.off_path[signal].stays_unsent);
        Condition::restrict_by_all(conditions, replies, self.control)
    }

    fn survives(&self, strategy: &Strategy) -> Result<bool> {
        let survivors = self.survivors(&strategy.sent, strategy.replies.clone())?;
        Ok(!survivors.is_empty())
    }

    /// The corners of the beliefs in types that are credible after an unsent signal, given what the types get.
    fn credible_beliefs(&self, signal: usize, payoffs: &[Rational]) -> Vec<&BeliefCorner> {
        self.receivers[signal].credible_beliefs(&self.off_path[signal], payoffs)
    }

    /// The corners of the beliefs that may be held after an unsent signal. Only D1 restricts the beliefs themselves.
    fn allowed_beliefs(&self, signal: usize, payoffs: &[Rational]) -> Vec<&BeliefCorner> {
        match self.request.criterion {
            Some(Criterion::D1) => self.credible_beliefs(signal, payoffs),
            _ => self.receivers[signal].beliefs.iter().collect(),
        }
    }

    fn finish(
        &self,
        tree: &Tree,
        found: &[Strategy],
        families: &mut Vec<Family>,
    ) -> Result<Candidates> {
        // Join the strategies that the criterion leaves into families.
        let mut strategies = Vec::new();
        for strategy in found {
            if self.survives(strategy)? {
                strategies.push(strategy.clone());
            }
        }
        let cliques = self.cliques(&strategies)?;
        for clique in &cliques {
            for replies in &clique.replies {
                families.push(self.family(&strategies, clique, replies)?);
            }
        }

        // List every corner if that is wanted and possible, and otherwise one for each outcome.
        if !self.request.outcomes
            && let Some(corners) = self.all_corners(&strategies)?
        {
            return self.listing(tree, &strategies, &corners);
        }
        let corners = self.outcome_corners(&strategies, &cliques)?;
        let mut listing = self.listing(tree, &strategies, &corners)?;
        if !self.request.outcomes {
            listing.hides_continuum = families.iter().any(Family::varies_off_path);
            listing.completeness = Some(Reason::TooManyReplies(MAX_CORNERS)).into();
        }
        Ok(listing)
    }

    /// As many of the strategies' outcomes as there is time for.
    fn salvage(
        &self,
        tree: &Tree,
        strategies: &[Strategy],
        families: &mut Vec<Family>,
    ) -> Candidates {
        families.clear();
        let mut listing = Candidates::none(Reason::Stopped);
        for number in 0..strategies.len() {
            if self
                .salvage_one(tree, strategies, number, &mut listing, families)
                .is_err()
            {
                break;
            }
        }
        listing
    }

    fn salvage_one(
        &self,
        tree: &Tree,
        strategies: &[Strategy],
        number: usize,
        listing: &mut Candidates,
        families: &mut Vec<Family>,
    ) -> Result<()> {
        self.control.check()?;
        let clique = self.alone(number, &strategies[number])?;
        let mut corners = Corners::default();
        self.add_outcomes(number, &strategies[number], &mut corners)?;
        listing.append(self.listing(tree, strategies, &corners)?);
        for replies in &clique.replies {
            families.push(self.family(strategies, &clique, replies)?);
        }
        Ok(())
    }

    /// The corners as assessments of the tree.
    fn listing(
        &self,
        tree: &Tree,
        strategies: &[Strategy],
        corners: &Corners,
    ) -> Result<Candidates> {
        // Corners differ at few signals, so each belief is worked out once and shared.
        let mut known: FxHashMap<_, Mix> = FxHashMap::default();
        let sure = certain(1, 0);
        let mut equilibria = Vec::new();
        for (strategy, point) in &corners.listed {
            self.control.check()?;
            let sends = &strategies[*strategy].sends;
            let payoffs = &point[0];
            let replies = &point[1..];
            let mut beliefs = vec![sure.clone(); tree.infoset_count()];
            for (number, signal) in self.game.signals.iter().enumerate() {
                let Some(infoset) = signal.infoset else {
                    continue;
                };
                let sent = &sends[number];
                let reply = &replies[number];
                let belief = known
                    .entry((number, sent, payoffs, reply))
                    .or_insert_with(|| signal.by_node(&self.belief(number, sent, payoffs, reply)));
                beliefs[infoset] = belief.clone();
            }
            equilibria.push(Assessment::new(
                self.game.join(tree, sends, replies),
                beliefs,
            ));
        }
        Ok(Candidates::connected(equilibria, corners.components()))
    }

    /// Bayes' rule where it applies. Elsewhere a belief that supports the reply, and a credible one if there is any.
    fn belief(
        &self,
        signal: usize,
        sent: &[Rational],
        payoffs: &[Rational],
        reply: &[Rational],
    ) -> Mix {
        if let Some(posterior) = self.game.posterior(sent) {
            return posterior;
        }
        supporting_belief(self.credible_beliefs(signal, payoffs), reply)
            .or_else(|| supporting_belief(&self.receivers[signal].beliefs, reply))
            .expect("a reply in equilibrium is best against some belief")
    }
}

/// One belief among these against which a mixed reply is best, if there are any: their middle, if they are few.
fn supporting_belief<'a>(
    beliefs: impl IntoIterator<Item = &'a BeliefCorner>,
    reply: &[Rational],
) -> Option<Mix> {
    let used = support(reply);
    let supporting = beliefs.into_iter().filter(|belief| belief.supports(&used));
    let odds: Vec<&Mix> = supporting.map(|belief| &belief.odds).collect();
    if (1..=MAX_AVERAGED).contains(&odds.len()) {
        return Some(centre(odds));
    }
    let length = |belief: &&Mix| belief.iter().map(Rational::bits).sum::<usize>();
    odds.into_iter().min_by_key(length).cloned()
}
