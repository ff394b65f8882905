//! Pure strategies in a continuous game, from the user's values and back.

use itertools::Itertools;

use crate::bail;
use crate::diagnostic::{SourceResult, Status};
use crate::query::common::profile::Profile;
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::Value;
use selten_game::continuous::{Continuous, Decision, Seen, variable};
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Real, Result};

/// `High, x`, or `nothing`.
pub fn seen_text(game: &Continuous, decision: &Decision) -> String {
    if decision.seen.is_empty() {
        return "nothing".into();
    }
    let mut parts = decision.seen.iter().map(|seen| match seen {
        Seen::Label(label) => label.to_string(),
        Seen::Number(earlier) => game.decisions[*earlier].name.clone(),
    });
    parts.join(", ")
}

/// The name of an information set, with these values for the continuous moves seen.
pub fn set_name(decision: &Decision, numbers: &[Real]) -> Value {
    name_with(decision, numbers.iter().map(Value::from))
}

fn name_with(decision: &Decision, mut numbers: impl Iterator<Item = Value>) -> Value {
    let mut parts = Vec::from_iter(decision.seen.iter().filter_map(|seen| match seen {
        Seen::Label(label) => Some(Value::from(label)),
        Seen::Number(_) => numbers.next(),
    }));
    match parts.len() {
        0 => Value::text("Start"),
        1 => parts.remove(0),
        _ => Value::tuple(parts),
    }
}

/// The continuous values in a set's name, if it is one of this decision's.
pub fn numbers_in(decision: &Decision, name: &Value) -> Option<Vec<Real>> {
    let parts = match (decision.seen.len(), name) {
        (0, _) => return (*name == Value::text("Start")).then(Vec::new),
        (1, _) => std::slice::from_ref(name),
        (count, Value::Tuple(parts)) if parts.len() == count => &parts[..],
        _ => return None,
    };
    let mut numbers = Vec::new();
    for (seen, part) in decision.seen.iter().zip(parts) {
        match seen {
            Seen::Label(label) => (Value::from(label) == *part).then_some(())?,
            Seen::Number(_) => numbers.push(part.real().ok()?),
        }
    }
    Some(numbers)
}

/// The number itself, or the finite action that it counts.
pub fn action_value(decision: &Decision, choice: &Real) -> Value {
    decision.actions().map_or_else(
        || choice.into(),
        |actions| (&actions[choice.to_f64() as usize]).into(),
    )
}

/// One value for a lone decision, and otherwise a map from the names of sets. None has seen a continuous move.
pub fn by_set(
    game: &Continuous,
    player: usize,
    choice: &dyn Fn(usize) -> Option<Value>,
) -> Option<Value> {
    match game.decisions_of(player).exactly_one() {
        Ok(decision) => choice(decision),
        Err(all) => Some(Value::map(all.filter_map(|own| {
            Some((set_name(&game.decisions[own], &[]), choice(own)?))
        }))),
    }
}

/// The strategies that a user gave.
pub struct Given<'a> {
    cx: &'a Context,
    game: &'a Continuous,
    strategies: Vec<Option<Value>>,
}

impl<'a> Given<'a> {
    pub fn read(
        cx: &'a Context,
        game: &'a Continuous,
        profile: Option<&Value>,
    ) -> SourceResult<Given<'a>> {
        let mut strategies = vec![None; game.players.len()];
        if let Some(profile) = profile {
            for (player, strategy) in Profile::strategies(cx, &game.players, profile)? {
                strategies[player] = Some(strategy);
            }
        }
        Ok(Given {
            cx,
            game,
            strategies,
        })
    }

    /// What the user's strategy says at a set: an action, or a mix.
    fn written_at(&self, own: &Decision, name: &Value) -> SourceResult<Value> {
        let is_only = self.game.decisions_of(own.player).count() == 1;
        let written = match &self.strategies[own.player] {
            Some(function @ Value::Function(_)) => {
                Some(self.cx.call(function, std::slice::from_ref(name))?)
            }
            Some(Value::Map(sets)) if !is_only => sets.get(name).cloned(),
            // For a lone decision a map is a mix, unless it says which number follows what was seen.
            Some(Value::Map(sets))
                if sets.contains_key(name) && own.actions().is_none() && !own.seen.is_empty() =>
            {
                sets.get(name).cloned()
            }
            other => other.clone(),
        };
        match written {
            Some(written) => Ok(written),
            None => {
                let who = &self.game.players[own.player];
                let at = if is_only {
                    String::new()
                } else {
                    format!(" at {name}")
                };
                bail!("the profile does not say what {who} does{at}")
            }
        }
    }

    fn action(&self, decision: usize, numbers: &[Real]) -> SourceResult<Real> {
        let own = &self.game.decisions[decision];
        let who = &self.game.players[own.player];
        let mut action = self.written_at(own, &set_name(own, numbers))?;

        // A mix will do if it takes one action for sure.
        if let Value::Map(_) = action {
            let mix = distribution::read(self.cx, &action)?;
            let used = mix
                .iter()
                .filter(|(_, odds)| **odds != Rational::ZERO.into());
            let Ok((only, _)) = used.exactly_one() else {
                bail!("{who} mixes, and with continuous actions only pure strategies are taken");
            };
            action = only.clone();
        }

        match own.actions() {
            Some(actions) => {
                let place = action.position_in(actions, &format!("an action of {who}"))?;
                Ok(Rational::from(place).into())
            }
            None => action
                .real()
                .map_err(|error| error.note(format!("this is in the strategy of {who}"))),
        }
    }

    pub fn is_same(&self, other: &Given) -> bool {
        self.strategies == other.strategies
    }

    /// What is chosen in an interval, as a formula in the moves seen, if it is one.
    pub fn formula(&self, decision: usize) -> Option<Formula> {
        let own = &self.game.decisions[decision];
        own.interval()?;
        let name = name_with(
            own,
            own.numbers_seen()
                .map(|seen| Formula::variable(variable(seen)).into()),
        );
        match self.strategies[own.player].as_ref()? {
            function @ Value::Function(_) => self.cx.call(function, &[name]).ok()?.formula().ok(),
            constant => constant.formula().ok(),
        }
    }

    /// As the checker asks for it.
    pub fn strategy(&self, decision: usize, numbers: &[Real]) -> Result<Real> {
        self.action(decision, numbers)
            .map_err(|error| match error.status {
                Status::Stopped => Error::Stopped,
                _ => Error::Invalid(error.message.clone()),
            })
    }
}
