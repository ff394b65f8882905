//! All perfect Bayesian equilibria of a signalling game, which are also its weak and its sequential ones.
//!
//! The sender's extreme strategies are found first, each with the replies on the path that make it optimal. Whether
//! a signal can stay unsent then depends only on what the types get, so each unsent signal is settled by itself.

mod condition;
mod corners;
mod families;
mod receiver;
mod search;
mod shape;

use condition::{Condition, Piece};
use corners::Corners;
pub use corners::MAX_CORNERS;
pub use families::{Deterrent, Family, Objection, Removal};
use receiver::{Belief, Receiver, Unsent};
pub use search::MAX_FACES;
use search::{Plan, Search, Use};
pub use shape::{Kind, Sending, Sends, Signal, Signalling, Type};

use super::region::{Mix, Point, centre, certain, support};
use super::subsets::is_subset;
use super::{Assessment, Listing, Request};
use crate::set::Reason;
use selten_game::tree::Tree;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Tolerance;
pub use selten_verify::beliefs::Criterion;
use selten_verify::beliefs::Refinement;

/// The equilibria in words, where a [`Listing`] has them in numbers.
#[derive(Clone, Debug)]
pub struct Account {
    pub game: Signalling,
    pub families: Vec<Family>,
    pub removals: Vec<Removal>,
}

struct Solver<'a> {
    game: &'a Signalling,
    receivers: &'a [Receiver<'a>],
    search: &'a Search<'a>,
    unsent: &'a [Unsent],
    request: Request,
    control: &'a Control,
}

fn receivers<'a>(game: &'a Signalling, control: &Control) -> Result<Vec<Receiver<'a>>> {
    (0..game.signals.len())
        .map(|signal| Receiver::new(game, signal, control))
        .collect()
}

fn demands(receivers: &[Receiver], request: Request, control: &Control) -> Result<Vec<Unsent>> {
    receivers
        .iter()
        .map(|receiver| receiver.unsent(request.criterion, request.pure, control))
        .collect()
}

pub(super) fn solve(
    tree: &Tree,
    game: &Signalling,
    request: Request,
    control: &Control,
) -> Result<(Listing, Account)> {
    let receivers = &receivers(game, control)?;
    let search = &Search::new(game, receivers, request.pure);
    let unrefined = Request {
        criterion: None,
        ..request
    };
    let plain = Solver {
        game,
        receivers,
        search,
        unsent: &demands(receivers, unrefined, control)?,
        request: unrefined,
        control,
    };
    let solver = Solver {
        unsent: &demands(receivers, request, control)?,
        request,
        ..plain
    };

    let mut plans = Vec::new();
    let searched = search.run(&|plan| plain.survives(plan), &mut plans, control);
    let mut account = Account {
        game: game.clone(),
        families: Vec::new(),
        removals: Vec::new(),
    };
    let finished = searched.and_then(|()| {
        if request.criterion.is_some() {
            account.removals = solver.removals(&plain, &plans)?;
        }
        solver.finish(tree, &plans, &mut account.families)
    });
    let listing = match finished {
        Err(Error::Stopped) => {
            let control = &control.with_grace();
            Solver { control, ..solver }.salvage(tree, &plans, &mut account.families)
        }
        other => other?,
    };
    account.families.sort_by_key(|family| family.kind);
    Ok((listing, account))
}

/// Fills in a belief that passes D1 and supports the reply, after each unsent signal that has one and none given.
pub fn choose_d1_beliefs(
    tree: &Tree,
    game: &Signalling,
    profile: &[Rational],
    given: &mut [Option<Mix>],
    control: &Control,
) -> Result<()> {
    let (sends, replies) = game.split(tree, profile);
    let mut payoffs = Vec::new();
    for own in &game.types {
        let mut paid = tree.expected_payoffs(profile, own.node);
        payoffs.push(paid.swap_remove(game.sender));
    }
    for (number, signal) in game.signals.iter().enumerate() {
        let Some(infoset) = signal.infoset else {
            continue;
        };
        if given[infoset].is_some() || !sends[number].iter().all(Rational::is_zero) {
            continue;
        }
        let receiver = Receiver::new(game, number, control)?;
        let unsent = receiver.unsent(Some(Criterion::D1), false, control)?;
        let used = support(&replies[number]);
        let mut backing = receiver.credible_beliefs(&unsent, &payoffs);
        backing.retain(|belief| is_subset(&used, &belief.best));
        if !backing.is_empty() {
            let by_type = centre(backing.iter().map(|belief| &*belief.odds));
            let by_node = signal.senders().map(|(own, _)| by_type[own].clone());
            given[infoset] = Some(by_node.collect());
        }
    }
    Ok(())
}

/// What a criterion holds against a perfect Bayesian equilibrium, if anything. The checker decides.
///
/// D1 is a test of beliefs, so [`choose_d1_beliefs`] comes first where they are free.
pub fn objection(
    tree: &Tree,
    game: &Signalling,
    assessment: &Assessment,
    criterion: Criterion,
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Option<Objection>> {
    let refinement = Refinement::new(tree, criterion, control)?;
    let violation =
        refinement.violation(&assessment.profile, &assessment.beliefs, tolerance, control)?;
    Ok(violation.map(|violation| Objection::of(game, &violation)))
}

impl Solver<'_> {
    fn unsent_signals<'b>(&self, uses: &'b [Use]) -> impl Iterator<Item = usize> + 'b {
        (0..self.game.signals.len()).filter(|&signal| uses.iter().all(|used| used.signal != signal))
    }

    /// The parts of the replies on the path at which every other signal can stay unsent.
    fn survivors(&self, uses: &[Use], replies: Piece) -> Result<Vec<Piece>> {
        let conditions = self
            .unsent_signals(uses)
            .map(|signal| &self.unsent[signal].stays_unsent);
        Condition::restrict_by_all(conditions, replies, self.control)
    }

    fn survives(&self, plan: &Plan) -> Result<bool> {
        Ok(!self.survivors(&plan.uses, plan.replies.clone())?.is_empty())
    }

    /// The corners of the beliefs that the receiver may hold after an unsent signal.
    fn allowed_beliefs(&self, signal: usize, payoffs: &[Rational]) -> Vec<&Belief> {
        let receiver = &self.receivers[signal];
        match self.request.criterion {
            Some(Criterion::D1) => receiver.credible_beliefs(&self.unsent[signal], payoffs),
            _ => receiver.beliefs.iter().collect(),
        }
    }

    fn removals(&self, plain: &Solver, plans: &[Plan]) -> Result<Vec<Removal>> {
        let mut removals = Vec::new();
        for clique in plain.cliques(plans)? {
            for piece in &clique.pieces {
                removals.extend(self.removal(
                    plain.family(plans, &clique, piece)?,
                    &clique.uses,
                    piece,
                )?);
            }
        }
        removals.sort_by_key(|removal| removal.family.kind);
        Ok(removals)
    }

    fn finish(&self, tree: &Tree, found: &[Plan], families: &mut Vec<Family>) -> Result<Listing> {
        let mut plans = Vec::new();
        for plan in found {
            plans.extend(self.survives(plan)?.then(|| plan.clone()));
        }
        let cliques = self.cliques(&plans)?;
        for clique in &cliques {
            for piece in &clique.pieces {
                families.push(self.family(&plans, clique, piece)?);
            }
        }
        let all = if self.request.outcomes {
            None
        } else {
            self.all_corners(&plans)?
        };
        let too_many = !self.request.outcomes && all.is_none();
        let corners = all.map_or_else(|| self.outcome_corners(&plans, &cliques), Ok)?;
        let mut listing = self.listing(tree, &plans, &corners)?;
        let mut ways = families
            .iter()
            .flat_map(|family| &family.unsent)
            .flat_map(|(_, ways)| ways);
        listing.hides_continuum = too_many && ways.any(|way| way.replies.len() > 1);
        listing.doubt = too_many.then_some(Reason::TooManyReplies(MAX_CORNERS));
        Ok(listing)
    }

    /// As many of the plans' outcomes as there is time for.
    fn salvage(&self, tree: &Tree, plans: &[Plan], families: &mut Vec<Family>) -> Listing {
        families.clear();
        let mut listing = Listing {
            stopped: true,
            ..Listing::default()
        };
        let _ = plans.iter().enumerate().try_for_each(|(number, plan)| {
            self.control.check()?;
            let clique = self.alone(number, plan)?;
            let mut corners = Corners::default();
            self.add_outcomes(number, plan, &mut corners)?;
            listing.append(self.listing(tree, plans, &corners)?);
            clique
                .pieces
                .iter()
                .try_for_each(|piece| self.family(plans, &clique, piece).map(|f| families.push(f)))
        });
        listing
    }

    fn listing(&self, tree: &Tree, plans: &[Plan], corners: &Corners) -> Result<Listing> {
        let mut beliefs = rustc_hash::FxHashMap::default();
        let sure = certain(1, 0);
        let mut assess = |(plan, point): &(usize, Point)| {
            self.control.check()?;
            let sends = &plans[*plan].sends;
            let mut all = vec![sure.clone(); tree.infoset_count()];
            for (number, signal) in self.game.signals.iter().enumerate() {
                let Some(infoset) = signal.infoset else {
                    continue;
                };
                let key = (
                    number,
                    sends[number].clone(),
                    point[0].clone(),
                    point[number + 1].clone(),
                );
                let belief = beliefs.entry(key).or_insert_with(|| {
                    let by_type =
                        self.belief(number, &sends[number], &point[0], &point[number + 1]);
                    signal
                        .senders()
                        .map(|(sender, _)| by_type[sender].clone())
                        .collect::<Mix>()
                });
                all[infoset] = belief.clone();
            }
            Ok(Assessment::new(
                self.game.join(tree, sends, &point[1..]),
                all,
            ))
        };
        let equilibria = corners
            .listed
            .iter()
            .map(&mut assess)
            .collect::<Result<_>>()?;
        Ok(Listing::new(equilibria, corners.components()))
    }

    /// Bayes' rule where it applies. Elsewhere the middle of the beliefs that back the reply, credible ones first.
    fn belief(
        &self,
        signal: usize,
        sent: &[Rational],
        payoffs: &[Rational],
        reply: &[Rational],
    ) -> Mix {
        self.game.posterior(sent).unwrap_or_else(|| {
            let receiver = &self.receivers[signal];
            let used = support(reply);
            let mut backing = receiver.credible_beliefs(&self.unsent[signal], payoffs);
            if !backing.iter().any(|belief| is_subset(&used, &belief.best)) {
                backing = receiver.beliefs.iter().collect();
            }
            centre(
                backing
                    .into_iter()
                    .filter(|belief| is_subset(&used, &belief.best))
                    .map(|belief| &*belief.odds),
            )
        })
    }
}
