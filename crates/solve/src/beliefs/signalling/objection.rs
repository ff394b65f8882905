//! What a criterion holds against a family of equilibria, or against one.

use super::condition::ReplySet;
use super::receiver::Receiver;
use super::sender::{SentSignal, Strategy};
use super::{Criterion, Family, Signalling, Solver, supporting_belief};
use crate::beliefs::Assessment;
use crate::beliefs::region::{Mix, centre};
use crate::beliefs::subsets::union;
use selten_game::tree::Tree;
use selten_math::{Control, Rational, Result};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Refinement, Violation};

/// Why a criterion removes a family, or a part of it.
#[derive(Clone, Debug)]
pub struct Objection {
    pub signal: usize,
    /// The types that the receiver may still believe in.
    pub credible: Vec<usize>,
    /// The types that gain by every best reply to such a belief.
    pub always_tempted: Vec<usize>,
    /// The types that gain by some.
    pub sometimes_tempted: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Removal {
    pub family: Family,
    pub wholly: bool,
    pub objection: Objection,
}

impl Objection {
    /// What the checker found, by the game's numbers for signals and types.
    pub fn of(game: &Signalling, violation: &Violation) -> Objection {
        let mut signals = game.signals.iter();
        let signal = signals.position(|signal| signal.infoset == Some(violation.infoset));
        let signal = signal.expect("each set of the receiver is a signal");
        let senders = Vec::from_iter(game.signals[signal].senders().map(|(own, _)| own));
        let types = |places: &[usize]| places.iter().map(|&place| senders[place]).collect();
        Objection {
            signal,
            credible: types(&violation.credible),
            always_tempted: types(&violation.always_tempted),
            sometimes_tempted: types(&violation.sometimes_tempted),
        }
    }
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
        let off_path = receiver.off_path(Some(Criterion::D1), false, control)?;
        let credible = receiver.credible_beliefs(&off_path, &payoffs);
        let belief = supporting_belief(credible, &replies[number]);
        given[infoset] = belief.map(|belief| signal.by_node(&belief));
    }
    Ok(())
}

impl Solver<'_> {
    /// The families that `plain` finds without this solver's criterion, and that the criterion removes or cuts.
    pub(super) fn removals(&self, plain: &Solver, strategies: &[Strategy]) -> Result<Vec<Removal>> {
        let mut removals = Vec::new();
        for clique in plain.cliques(strategies)? {
            for replies in &clique.replies {
                let family = plain.family(strategies, &clique, replies)?;
                removals.extend(self.removal(family, &clique.sent, replies)?);
            }
        }
        removals.sort_by_key(|removal| removal.family.kind);
        Ok(removals)
    }

    fn removal(
        &self,
        family: Family,
        sent: &[SentSignal],
        replies: &ReplySet,
    ) -> Result<Option<Removal>> {
        // The objection to a typical member is the one to tell, so the middle comes before the corners.
        let corners = family.replies.iter().map(|point| &point[0]);
        let middle = centre(corners.clone());
        let mut members = std::iter::once(&middle).chain(corners);
        let Some(objection) = members.find_map(|payoffs| self.objection(sent, payoffs)) else {
            return Ok(None);
        };
        Ok(Some(Removal {
            wholly: self.survivors(sent, replies.clone())?.is_empty(),
            family,
            objection,
        }))
    }

    /// Why types with these payoffs would send a further signal after all, if they would.
    pub(super) fn objection(&self, sent: &[SentSignal], payoffs: &[Rational]) -> Option<Objection> {
        let signal = self
            .unsent_signals(sent)
            .find(|&signal| !self.off_path[signal].stays_unsent.holds(payoffs))?;

        // What the receiver may still believe there, and do.
        let mut credible = Vec::new();
        let mut replies = Vec::new();
        for belief in self.credible_beliefs(signal, payoffs) {
            credible = union(&credible, &belief.types);
            replies = union(&replies, &belief.best);
        }

        // Who gains by that.
        let mut always_tempted = Vec::new();
        let mut sometimes_tempted = Vec::new();
        for (sender, sending) in self.game.signals[signal].senders() {
            let paid = replies.iter().map(|&reply| &sending.sender_payoffs[reply]);
            let tempting = paid.filter(|&paid| *paid > payoffs[sender]).count();
            if tempting > 0 {
                sometimes_tempted.push(sender);
                if tempting == replies.len() {
                    always_tempted.push(sender);
                }
            }
        }
        Some(Objection {
            signal,
            credible,
            always_tempted,
            sometimes_tempted,
        })
    }
}
