//! The Markov strategies that a user gave.

use super::super::profiles::Given;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::Profile;
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::continuous_states::ContinuousStates;
use selten_math::{Control, Real, Result};
use selten_verify::continuous::{Deviation, Effort};
use selten_verify::continuous_states::{self as check, Step, Values};

pub struct MarkovGiven<'a> {
    game: &'a ContinuousStates,
    control: &'a Control,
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
        Ok(MarkovGiven {
            game,
            control: &cx.control,
            given,
        })
    }

    pub fn strategy(&self, position: usize, decision: usize, seen: &[Real]) -> Result<Real> {
        self.given[position].strategy(decision, seen)
    }

    /// What the profile is worth, and whether something on the way was rounded.
    pub fn values(&self) -> Result<(Values, bool)> {
        let strategy = |position: usize, decision: usize, seen: &[Real]| {
            self.strategy(position, decision, seen)
        };
        let mut steps = Vec::new();
        for position in 0..self.game.positions() {
            steps.push(Step::new(self.game, position, &strategy, self.control)?);
        }
        let values = check::values(self.game, &steps, self.control)?;
        Ok((values, steps.iter().any(|step| step.is_rounded)))
    }

    /// The change of one move that gains most, with its position. A gain that rounding explains is none.
    pub fn deviation(
        &self,
        values: &Values,
        is_rounded: bool,
    ) -> Result<Option<(usize, Deviation)>> {
        let strategy = |position: usize, decision: usize, seen: &[Real]| {
            self.strategy(position, decision, seen)
        };
        let rounding = check::rounding(values, is_rounded).into();
        let mut best: Option<(usize, Deviation)> = None;
        for position in 0..self.game.positions() {
            let effort = Effort::Subgames;
            let found =
                check::deviation(self.game, position, &strategy, values, effort, self.control)?;
            let to_beat = best.as_ref().map_or(&rounding, |(_, best)| &best.gain);
            if let Some(found) = found
                && !found.is_rounding
                && found.gain.compare(to_beat).is_gt()
            {
                best = Some((position, found));
            }
        }
        Ok(best)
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
