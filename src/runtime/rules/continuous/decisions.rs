//! The information sets of a game with continuous moves: what is offered at each, and which places look the same.

use std::cmp::Ordering;

use itertools::Itertools;

use super::knowledge::{Knowledge, Observations};
use super::laws::law_of;
use super::{Interval, Unfolder};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::rules::event::Target;
use crate::runtime::rules::{Move, Options};
use crate::runtime::value::Infinity;
use selten_game::Label;

use selten_game::continuous::{Decision, PARAMETER, Range, variable};
use selten_math::polynomial::{Formula, Multivariate};

/// What tells information sets apart, besides tests. Those that differ only in continuous values are one.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct SetKey {
    player: usize,

    /// With the continuous values left blank.
    seen: Vec<Option<Label>>,
    /// Its place among the moves that its player makes at once.
    rank: usize,
}

/// Whether some test has one sign in the first list and another in the second.
fn contradict(first: &[(Multivariate, Ordering)], second: &[(Multivariate, Ordering)]) -> bool {
    first.iter().any(|(test, sign)| {
        second
            .iter()
            .any(|other| other.0 == *test && other.1 != *sign)
    })
}

fn are_ends_seen(range: &Range, own: &Observations) -> bool {
    let Range::Interval(low, high) = range else {
        return true;
    };
    let mut variables = high.iter().chain([low]).flat_map(Formula::variables);
    variables.all(|k| k == PARAMETER || own.has_seen(k))
}

/// The range and the conditions of a decision that has seen the moves `actual`, in the variables of one met before.
fn in_terms_of(
    known: &Decision,
    actual: &[usize],
    range: &Range,
    conditions: &[(Multivariate, Ordering)],
) -> (Range, Vec<(Multivariate, Ordering)>) {
    let formal = |own: usize| {
        let mut places = actual.iter().zip(known.numbers_seen());
        let found = places.find(|(seen, _)| variable(**seen) == own);
        found.map_or(own, |(_, first)| variable(first))
    };
    let range = match range {
        Range::Interval(low, high) => Range::Interval(
            low.renamed(&formal),
            high.as_ref().map(|high| high.renamed(&formal)),
        ),
        other => other.clone(),
    };

    // Another term may now lead a test, and tests are kept monic.
    let mut renamed = Vec::new();
    for (test, sign) in conditions {
        let test = test.renamed(&formal);
        let is_reversed = test.leading().is_negative();
        renamed.push((
            test.monic(),
            if is_reversed { sign.reverse() } else { *sign },
        ));
    }
    (range, renamed)
}

impl Unfolder<'_> {
    fn range(&self, one: &Move) -> SourceResult<Range> {
        let Options::Continuous(value) = &one.options else {
            return one.labels().map(Range::Actions);
        };
        match (value.downcast::<Interval>(), law_of(value), one.player) {
            (Some(Interval(low, high)), _, Some(_)) => {
                let high = high
                    .downcast::<Infinity>()
                    .is_none()
                    .then(|| self.number(high));
                Ok(Range::Interval(self.number(low)?, high.transpose()?))
            }
            (_, Some(law), None) => Ok(Range::Draw {
                law,
                is_type: !one.types_of.is_empty(),
            }),
            (_, _, Some(_)) => {
                bail!(
                    "a player chooses in an interval such as `interval(0, 1)`, and {value} is a distribution"
                )
            }
            _ => bail!(
                "chance draws from a distribution such as `uniform(0, 1)`, and {value} has no probabilities"
            ),
        }
    }

    fn name(&self, one: &Move, player: usize) -> String {
        let (slot, indexes) = match &one.target {
            Target::Variable(slot, indexes) => (slot, indexes),
            Target::Types => return format!("type({})", self.interpreter.players()[player]),
            Target::Joint(parts) => {
                let mut names = parts.iter().map(|part| self.name(part, player));
                return format!("({})", names.join(", "));
            }
            _ => return "the move".into(),
        };
        let name = self
            .interpreter
            .rules
            .variables
            .iter()
            .find(|known| known.1 == *slot)
            .map_or("x", |known| known.0.as_str());
        indexes
            .iter()
            .fold(name.to_string(), |name, index| format!("{name}[{index}]"))
    }

    /// That of the move at this place among `moves`, which are made at once.
    pub(super) fn decision(
        &mut self,
        moves: &[Move],
        place: usize,
        knowledge: &Knowledge,
    ) -> SourceResult<usize> {
        let one = &moves[place];
        if one.infoset.is_some() {
            bail!(
                "`at infoset` does not go with continuous moves; say who sees what with `seen by`"
            );
        }
        let range = self.range(one)?;
        let Some(player) = one.player else {
            return Ok(self.draw(one, range, knowledge));
        };
        let own = &knowledge.by_player[player];
        let Observations { seen, observed } = own;

        let who = &self.interpreter.players()[player];
        if !are_ends_seen(&range, own) {
            bail!("the ends of this interval depend on a move that {who} has not seen");
        }

        // Two places that look the same are one decision, and must agree.
        let labels = seen.iter().map(|seen| seen.label().cloned());
        let is_own = |other: &&Move| other.player == one.player;
        let key = SetKey {
            player,

            seen: labels.collect(),
            rank: moves[..place].iter().filter(is_own).count(),
        };
        let mut conditions = knowledge.branchings.clone();
        conditions.retain(|(test, _)| test.variables().into_iter().all(|k| own.has_seen(k)));
        let numbers = Vec::from_iter(own.numbers());
        let restated = |known: &Decision| in_terms_of(known, &numbers, &range, &conditions);
        let alike = self.sets.entry(key).or_default();
        let known = alike.iter().copied().find(|&other| {
            let other = &self.decisions[other];
            !contradict(&other.conditions, &restated(other).1)
        });
        let Some(decision) = known else {
            alike.push(self.decisions.len());
            self.decisions.push(Decision {
                player,
                name: self.name(one, player),
                range,
                seen: seen.clone(),
                observed: observed.clone(),
                conditions,
                also_seen: Vec::new(),
            });
            return Ok(self.decisions.len() - 1);
        };

        let (range, conditions) = restated(&self.decisions[decision]);
        if self.decisions[decision].conditions != conditions {
            let error = Diagnostic::new(format!(
                "before this move, the rules test what {who} has seen in a way that depends on what {who} has not, which takes beliefs"
            ));
            return Err(error.help("make that test after the move"));
        }
        if self.decisions[decision].range != range
            || self.joint_count(decision) != moves.iter().filter(is_own).count()
        {
            bail!("two places look the same to {who}, but offer different actions");
        }
        let known = &mut self.decisions[decision];
        known.observed.extend(Vec::from_iter(
            observed
                .iter()
                .filter(|heard| !known.observed.contains(heard)),
        ));
        if known.seen != *seen && !known.also_seen.contains(&numbers) {
            known.also_seen.push(numbers);
        }
        Ok(decision)
    }

    /// The same draw is one decision on all plays, so that those who see it see the same variable.
    fn draw(&mut self, one: &Move, range: Range, knowledge: &Knowledge) -> usize {
        let player = one.types_of.first().copied().unwrap_or(0);
        let name = self.name(one, player);
        let is_made = |decision: usize| knowledge.moves.iter().any(|own| own.1 == Some(decision));
        let mut known = self.decisions.iter().enumerate();
        let known = known.position(|(place, own)| {
            (&own.name, own.player, &own.range) == (&name, player, &range) && !is_made(place)
        });
        known.unwrap_or_else(|| {
            self.decisions.push(Decision {
                player,
                name,
                range,
                seen: Vec::new(),
                observed: Vec::new(),
                conditions: Vec::new(),
                also_seen: Vec::new(),
            });
            self.decisions.len() - 1
        })
    }

    /// How many moves its player made at once where a decision was first met. Those are numbered in a row.
    fn joint_count(&self, decision: usize) -> usize {
        let own = &self.decisions[decision];
        let is_joint = |other: &&Decision| own.is_joint_with(other);
        let before = self.decisions[..decision].iter().rev().take_while(is_joint);
        let after = self.decisions[decision + 1..].iter().take_while(is_joint);
        before.count() + 1 + after.count()
    }
}
