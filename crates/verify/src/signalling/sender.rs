//! What each type gets against the others' strategies, and the most that it could.

use super::Checker;
use crate::continuous::{Approach, Certainty, Doubt, Effort, Moves, Plan, Profile, nearby};
use selten_game::continuous::{Continuous, Node, variable};
use selten_game::signalling::Draft;
use selten_math::{Error, Rational, Real, Result};

/// The best that one type can do, or a receiver after one signal.
#[derive(Clone, Debug)]
pub struct BestSignal {
    pub message: usize,
    /// The signal's continuous moves, and any later ones that change with them. There are none if no best was found.
    pub moves: Moves,
    /// If the payoff is only a limit: how signals approach that one.
    pub approach: Option<Approach>,
    pub is_attained: bool,
    /// The payoff has no bound, and the signal is only one that pays more than the first.
    pub is_unbounded: bool,
    pub payoff: Real,
    /// No message was bounded only up to rounding.
    pub is_exact: bool,
    pub doubt: Option<Doubt>,
}

impl Checker<'_> {
    /// Does some work on the game that a type faces when it sends a message with these values, or else the lowest.
    fn facing<T>(
        &self,
        (sender, message): (usize, usize),
        values: &[Real],
        work: impl FnOnce(&Profile, &[usize]) -> Result<T>,
    ) -> Result<T> {
        let own = &self.game.messages[message];
        let mut rules = self.strategies.rules.clone();
        let mut draft = Draft::new(self.game);
        for &mixer in &own.mixers {
            if !self.strategies.mixes[mixer].is_empty() {
                draft.mix(mixer);
                rules.extend_from_slice(&self.strategies.mixes[mixer]);
            }
        }
        draft.choose(&own.signals);
        draft.reply_to(message, sender);
        let game = draft.finish();

        let strategy = |decision: usize, seen: &[Real]| {
            let Some(place) = own.signals.iter().position(|&own| own == decision) else {
                return (self.strategy)(decision, seen);
            };
            if let Some(value) = values.get(place) {
                return Ok(value.clone());
            }
            let earlier = game.decisions[decision].numbers_seen().zip(seen);
            let earlier = Vec::from_iter(earlier.map(|own| (variable(own.0), nearby(own.1))));
            let value = |k: usize| Some(earlier.iter().find(|own| own.0 == k)?.1.clone());
            let ends = game.decisions[decision].interval();
            let lowest = ends.and_then(|(low, _)| low.fix(&value)?.as_constant());
            Ok(lowest.unwrap_or_default().into())
        };
        let moves = moves_of(&game, self.game.sender);
        work(
            &Profile::new(&game, &strategy, self.control).with_rules(&rules),
            &moves,
        )
    }

    /// By player, when one type sends a signal; and whether something was rounded.
    pub fn payoffs_after(
        &self,
        sender: usize,
        message: usize,
        values: &[Real],
    ) -> Result<(Vec<Rational>, bool)> {
        let (mut payoffs, is_rounded) =
            self.facing((sender, message), values, |own, _| own.payoffs())?;
        payoffs.truncate(self.game.tree.players.len());
        Ok((payoffs, is_rounded))
    }

    /// By type and player; and whether something was rounded.
    pub fn interim_payoffs(&self) -> Result<(Vec<Vec<Rational>>, bool)> {
        let mut is_rounded = self.strategies.is_rounded();
        let mut all =
            vec![vec![Rational::ZERO; self.game.tree.players.len()]; self.game.types.len()];
        for signal in &self.strategies.sent {
            for (sender, odds) in signal.odds.iter().map(nearby).enumerate() {
                if odds.is_zero() {
                    continue;
                }
                let (payoffs, rounded) =
                    self.payoffs_after(sender, signal.message, &signal.values)?;
                is_rounded |= rounded;
                for (total, payoff) in all[sender].iter_mut().zip(payoffs) {
                    *total += &odds * payoff;
                }
            }
        }
        Ok((all, is_rounded))
    }

    /// By player, from the payoffs by type.
    pub fn expected(&self, interim: &[Vec<Rational>]) -> Vec<Rational> {
        let mut totals = vec![Rational::ZERO; self.game.tree.players.len()];
        for (own, payoffs) in self.game.types.iter().zip(interim) {
            for (total, payoff) in totals.iter_mut().zip(payoffs) {
                *total += &own.prior * payoff;
            }
        }
        totals
    }

    /// Over all signals. Along the path the type's later moves change too; in subgames they are examined apart.
    pub fn best_signal(&self, sender: usize, effort: Effort) -> Result<BestSignal> {
        let mut found = Vec::new();
        for (message, own) in self.game.messages.iter().enumerate() {
            if own.routes[sender].is_none() {
                continue;
            }
            let best = self.facing((sender, message), &[], |profile, moves| match effort {
                Effort::Subgames => best_moves(profile, message, &own.signals, self.game.sender),
                _ => best_moves(profile, message, moves, self.game.sender),
            });
            found.extend(best?);
        }

        let is_exact = found.iter().all(|own| own.is_exact);
        let doubt = found.iter().find_map(|own| own.doubt);
        let best = found.into_iter().rev().max_by(|a, b| {
            let by_bound = a.is_unbounded.cmp(&b.is_unbounded);
            let by_payoff = by_bound.then_with(|| a.payoff.compare(&b.payoff));
            by_payoff.then(a.is_attained.cmp(&b.is_attained))
        });
        let best = best
            .ok_or_else(|| Error::Invalid("a type's payoff is undefined at every signal".into()))?;
        Ok(BestSignal {
            is_exact,
            doubt,
            ..best
        })
    }
}

/// The decisions of a player that have nodes, in order.
pub(super) fn moves_of(game: &Continuous, player: usize) -> Vec<usize> {
    let is_made = |own: &usize| {
        game.nodes
            .iter()
            .any(|node| matches!(node, Node::Move(made, _) if made == own))
    };
    game.decisions_of(player).filter(is_made).collect()
}

/// With one message, by changing these decisions. Nothing if no payoff is defined.
pub(super) fn best_moves(
    profile: &Profile,
    message: usize,
    decisions: &[usize],
    player: usize,
) -> Result<Option<BestSignal>> {
    let mut best = BestSignal {
        message,
        moves: Vec::new(),
        approach: None,
        is_attained: true,
        is_unbounded: false,
        payoff: Rational::ZERO.into(),
        is_exact: true,
        doubt: None,
    };
    let response = match decisions {
        &[only] => Some(profile.best_response(only)?),
        _ => None,
    };
    match (decisions, response) {
        ([], _) if !profile.is_defined()? => return Ok(None),
        ([], _) => {
            let (mut payoffs, is_rounded) = profile.payoffs()?;
            best.payoff = payoffs.swap_remove(player).into();
            best.is_exact = !is_rounded;
        }
        (&[only], Some(response)) if response.reach.is_one() => {
            best.doubt = response.doubt();
            best.moves.push((only, response.actions[0].clone()));
            best.approach = response.approach;
            best.is_attained = response.approach.is_none();
            best.is_unbounded = response.is_unbounded;
            best.is_exact = response.certainty == Certainty::Exact;
            best.payoff = response.payoff;
        }
        _ => match profile.best_plan(decisions)? {
            None => return best_moves(profile, message, &[], player),
            Some(Plan::Best(payoff, moves)) => {
                best.payoff = payoff;
                best.moves = moves;
            }
            Some(Plan::Approached(payoff)) => {
                best.payoff = payoff;
                best.is_attained = false;
            }
            Some(Plan::Unbounded) => {
                return Err(Error::Invalid("the sender's payoff has no bound".into()));
            }
        },
    }
    Ok(Some(best))
}
