//! The Markov strategies that a user gave.

use super::super::profiles::Given;
use super::super::replies::rules;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::Profile;
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::continuous_states::ContinuousStates;
use selten_math::{Rational, Real, Result};
use selten_verify::continuous::{self, Effort, Finding};
use selten_verify::continuous_states::{self as check, Step, Values};

pub struct MarkovGiven<'a> {
    game: &'a ContinuousStates,
    cx: &'a Context,
    /// By position.
    given: Vec<Given<'a>>,
}

impl<'a> MarkovGiven<'a> {
    pub fn read(
        cx: &'a Context,
        game: &'a ContinuousStates,
        profile: Option<&Value>,
    ) -> SourceResult<MarkovGiven<'a>> {
        let strategies = match profile {
            Some(profile) => Profile::strategies(cx, &game.players, profile)?,
            None => Vec::new(),
        };
        let mut given = Vec::new();
        for position in 0..game.positions() {
            let here = strategies.iter().map(|(player, strategy)| {
                let who = &game.players[*player];
                (who, at_position(game, position, who, strategy))
            });
            let moves = &game.state(position).moves;
            given.push(Given::read(cx, moves, Some(&Value::map(here)))?);
        }
        Ok(MarkovGiven { game, cx, given })
    }

    pub fn strategy(&self, position: usize, decision: usize, seen: &[Real]) -> Result<Real> {
        self.given[position].strategy(decision, seen)
    }

    /// By position.
    fn steps(&self) -> Result<Vec<Step>> {
        let strategy = |position: usize, decision: usize, seen: &[Real]| {
            self.strategy(position, decision, seen)
        };
        let positions = 0..self.game.positions();
        positions
            .map(|own| Step::new(self.game, own, &strategy, &self.cx.control))
            .collect()
    }

    /// By position, whether play may come to it while that still counts for a player.
    pub fn path(&self, player: usize) -> Result<Vec<bool>> {
        let steps = self.steps()?;
        let mut is_reached = vec![false; steps.len()];
        let mut pending = Vec::from_iter(self.game.start.iter().map(|own| own.0));
        while let Some(position) = pending.pop() {
            let is_new = !std::mem::replace(&mut is_reached[position], true);
            if is_new && self.game.discounts[player].is_positive() {
                pending.extend(steps[position].successors.iter().map(|own| own.0));
            }
        }
        Ok(is_reached)
    }

    /// What the profile is worth, and whether something on the way was rounded.
    pub fn values(&self) -> Result<(Values, bool)> {
        let steps = self.steps()?;
        let values = check::values(self.game, &steps, &self.cx.control)?;
        Ok((values, steps.iter().any(|step| step.is_rounded)))
    }

    /// By position. A gain that rounding explains is none.
    pub fn examine(
        &self,
        values: &Values,
        is_rounded: bool,
        effort: Effort,
        allowed: &Rational,
    ) -> SourceResult<Vec<Finding>> {
        let rounding = check::rounding(values, is_rounded);
        let mut findings = Vec::new();
        for (position, given) in self.given.iter().enumerate() {
            let stage = check::stage(self.game, position, values);
            let strategy = |decision: usize, seen: &[Real]| given.strategy(decision, seen);
            let rules = rules(self.cx, &stage, given, None)?;
            let profile = continuous::Profile::new(&stage, &strategy, &self.cx.control);
            let mut finding = profile
                .with_rules(&rules)
                .examine(effort, &(allowed + &rounding))?;
            finding.deviation.take_if(|found| {
                found.is_rounding || found.gain.compare(&rounding.clone().into()).is_le()
            });
            finding.is_rounded |= is_rounded;
            findings.push(finding);
        }
        Ok(findings)
    }
}

/// A strategy as a function of the names of one position's sets.
fn at_position(game: &ContinuousStates, position: usize, who: &Label, strategy: &Value) -> Value {
    let state = Value::from(&game.state(position).name);
    let round = game.horizon.map(|rounds| (game.round(position), rounds));
    let who = who.clone();
    let strategy = strategy.clone();
    Value::function("a strategy", 1, move |cx, given| {
        let name = &given[0];
        let written = match &strategy {
            Value::Function(_) => cx.call(&strategy, given)?,
            Value::Map(sets) => match sets.get(name).or(sets.get(&state)) {
                Some(written) => written.clone(),
                None => bail!("the profile does not say what {who} does at {name}"),
            },
            always => always.clone(),
        };
        let written = match (written, round) {
            (Value::List(plan), Some((round, rounds))) if plan.len() == rounds => {
                plan[round].clone()
            }
            (Value::List(plan), Some((_, rounds))) => {
                bail!(
                    "{who} has {} actions at {name}, for {rounds} rounds",
                    plan.len()
                )
            }
            (written, _) => written,
        };

        // Under a state's name, a function takes what has been seen within the state.
        match (&written, name) {
            (Value::Function(_), Value::Tuple(parts)) if *name != state => match &parts[1..] {
                [only] => cx.call(&written, std::slice::from_ref(only)),
                several => cx.call(&written, &[Value::tuple(several)]),
            },
            _ => Ok(written),
        }
    })
}
