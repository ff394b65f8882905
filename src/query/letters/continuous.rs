//! The formulas of equilibria with continuous actions: which solver finds them, and how they are checked.

use std::sync::Arc;

use itertools::Itertools;

use super::Letters;
use super::intervals::ContinuousGame;
use super::listed::Entry;
use super::validity::Validity;
use crate::diagnostic::{SourceResult, Status};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::{View, view};
use crate::runtime::value::Record;
use selten_game::continuous::Continuous;
use selten_game::letters::Round;
use selten_math::local::Conditions;
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational};
use selten_solve::continuous::{
    LetteredOutcome, Sought, equilibria, equilibria_as, outcomes_in_letters,
};
use selten_solve::letters::actions;
use selten_verify::Checked;
use selten_verify::equilibrium::continuous::ContinuousProfile;
use selten_verify::letters::{Sample, Solution, check_round, check_samples};

/// How many points near the game's own are tried, when that lies on a border.
const NEARBY_POINTS: usize = 6;

pub fn entries(
    call: &Call,
    letters: &Letters,
    answer: &Record,
) -> SourceResult<Vec<Option<Entry>>> {
    let cx = &call.cx;
    let game = Arc::new(ContinuousGame::new(cx, letters)?);
    let sought = if call.has("symmetric") {
        Sought::Symmetric
    } else {
        Sought::Corners
    };
    let plain = view(cx, &letters.game)?;
    let mut known = equilibria_as(&plain.game, sought, &cx.control)?.set.corners;
    known.retain(|own| !call.has("symmetric") || is_symmetric(&plain.game, own));
    known.truncate(answer.get(cx, "count")?.count()?);

    let mut by_induction = None;
    let mut entries = Vec::new();
    for profile in &known {
        let own = Sample {
            point: &letters.point,
            game: &plain.game,
            equilibria: std::slice::from_ref(profile),
        };
        let mut found = game.by_equations(profile, call.control())?;
        if found.is_none() {
            if by_induction.is_none() {
                by_induction = Some(game.by_induction(call.control())?);
            }
            let mut outcomes = by_induction.iter().flatten();
            if let Some(outcome) = outcomes.find(|outcome| own.has(&game.view.game, outcome)) {
                found = game.checked(cx, outcome.clone(), own)?;
            }
        }
        entries.push(found.map(|(outcome, validity)| game.entry(outcome, validity)));
    }
    Ok(entries)
}

/// A game in numbers, and its pure equilibria.
fn solved(
    cx: &Context,
    game: &crate::runtime::eval::Game,
) -> SourceResult<(Arc<View>, Vec<Checked<ContinuousProfile>>)> {
    let plain = view(cx, game)?;
    let listed = equilibria(&plain.game, &cx.control)?.set.corners;
    Ok((plain, listed))
}

fn is_symmetric(game: &Continuous, profile: &ContinuousProfile) -> bool {
    let choices = |player| {
        Vec::from_iter(
            game.decisions_of(player)
                .flat_map(|own| &profile.choices[own]),
        )
    };
    let mut neighbours = (0..game.players.len()).map(choices).tuple_windows();
    neighbours
        .all(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.compare(b).is_eq()))
}

/// The conditions are sufficient, and elsewhere the same checker decides.
pub fn round_validity(
    round: Arc<Round>,
    found: &Checked<Solution<Vec<Formula>>>,
    of_rules: &Conditions,
) -> Validity {
    let claim = (**found).clone();
    Validity::at_least(&found.conditions, of_rules, move |there, control| {
        let verdict = check_round(&round, claim.answer.clone(), there, control)?;
        Ok(verdict.is_some_and(|own| agree(&own.conditions, &own.payoffs, &claim.payoffs)))
    })
}

/// Whether two lists of formulas have the same values at a point.
fn agree(there: &Conditions, first: &[Formula], second: &[Formula]) -> bool {
    let mut pairs = first.iter().zip(second);
    pairs.all(|(a, b)| there.sign(&(a - b)).is_some_and(|sign| sign.is_eq()))
}

/// Points that lie in no special direction from this one, the nearest last.
fn nearby(point: &[Rational]) -> impl Iterator<Item = Vec<Rational>> {
    (0..NEARBY_POINTS).map(move |attempt| {
        let scale = Rational::new(
            if attempt % 3 == 2 { -1 } else { 1 },
            97 << (4 * (attempt / 3)),
        );
        let moved = point.iter().enumerate().map(|(place, value)| {
            let rank = if attempt % 3 == 1 {
                point.len() - place
            } else {
                place + 1
            };
            value + &scale * Rational::new(rank * rank + 2, 7)
        });
        moved.collect()
    })
}

type Found = Option<(LetteredOutcome, Validity)>;

impl ContinuousGame {
    fn by_equations(&self, known: &ContinuousProfile, control: &Control) -> SourceResult<Found> {
        let numbers = known.choices.iter().cloned();
        match (&self.round, numbers.collect::<Option<Vec<_>>>()) {
            (Some(round), Some(numbers)) if numbers.len() == round.movers.len() => {
                let found = actions(round, &numbers, &self.conditions, control)?;
                Ok(found.map(|own| self.of_round(round, own)))
            }
            _ => Ok(None),
        }
    }

    fn of_round(
        &self,
        round: &Arc<Round>,
        found: Checked<Solution<Vec<Formula>>>,
    ) -> (LetteredOutcome, Validity) {
        let validity = round_validity(round.clone(), &found, &self.conditions);
        let found = found.into_inner();
        let choices = vec![None; self.root()]
            .into_iter()
            .chain(found.answer.into_iter().map(Some));
        let outcome = Solution {
            answer: choices.collect(),
            payoffs: found.payoffs,
            conditions: found.conditions,
        };
        (outcome, validity)
    }

    /// If the game's own values lie on a border, the outcomes beside it come first, since they hold more widely.
    fn by_induction(&self, control: &Control) -> SourceResult<Vec<LetteredOutcome>> {
        let game = &self.view.game;
        let here = outcomes_in_letters(game, &self.conditions, control)?;
        if here
            .first()
            .is_some_and(|own| !own.conditions.has_equation())
        {
            return Ok(here);
        }
        let mut outcomes = Vec::new();
        for point in nearby(&self.letters.point) {
            if let Some(there) = self.conditions.moved_to(&point) {
                outcomes.extend(outcomes_in_letters(game, &there, control)?);
            }
        }
        outcomes.extend(here);
        Ok(outcomes)
    }

    /// `own` is the sample at the game's own values.
    fn checked(
        self: &Arc<Self>,
        cx: &Context,
        outcome: LetteredOutcome,
        own: Sample,
    ) -> SourceResult<Found> {
        let choices = outcome.answer[self.root()..].iter().cloned();
        if let Some((round, choices)) = self.round.as_ref().zip(choices.collect::<Option<Vec<_>>>())
            && let Some(found) = check_round(round, choices, self.conditions.clone(), &cx.control)?
        {
            return Ok(Some(self.of_round(round, found)));
        }

        // The formulas are also held against the game at another point that meets their conditions.
        let centre = outcome.conditions.point().to_vec();
        let other = match nearby(&centre).find(|point| outcome.conditions.moved_to(point).is_some())
        {
            Some(point) => Some((solved(cx, &self.letters.game_at(cx, &point)?)?, point)),
            None => None,
        };
        let mut samples = vec![own];
        samples.extend(other.as_ref().map(|((plain, equilibria), point)| Sample {
            point,
            game: &plain.game,
            equilibria,
        }));
        let Some(found) = check_samples(&self.view.game, outcome, &samples)? else {
            return Ok(None);
        };

        // No checker has proved these conditions, so `valid` solves the game anew.
        let outcome = found.into_inner();
        let claim = outcome.clone();
        let game = self.clone();
        let validity = Validity::decided_by(&outcome.conditions, move |cx, point| {
            game.has_at(cx, &claim, point)
        });
        Ok(Some((outcome, validity)))
    }

    fn has_at(
        &self,
        cx: &Context,
        claim: &LetteredOutcome,
        point: &[Rational],
    ) -> SourceResult<bool> {
        let (plain, equilibria) = match self
            .letters
            .game_at(cx, point)
            .and_then(|own| solved(cx, &own))
        {
            // With these values it is no game.
            Err(error) if error.status == Status::Error => return Ok(false),
            solved => solved?,
        };
        let sample = Sample {
            point,
            game: &plain.game,
            equilibria: &equilibria,
        };
        Ok(sample.has(&self.view.game, claim))
    }
}
