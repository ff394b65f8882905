//! Pure strategies in a continuous game, from the user's values and back.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::query::common::profile::Profile;
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::Value;
use selten_game::continuous::{Continuous, Decision, Seen, variable};
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Real, Result};
use selten_verify::continuous::nearby;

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

/// The same for moves that may be formulas.
pub fn name_with(decision: &Decision, mut numbers: impl Iterator<Item = Value>) -> Value {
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
pub fn parts_seen<'a>(decision: &Decision, name: &'a Value) -> Option<Vec<&'a Value>> {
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
            Seen::Number(_) => numbers.push(part.is_number().then_some(part)?),
        }
    }
    Some(numbers)
}

/// Whether the tests in the rules lead to a decision, after these continuous moves that it has seen.
pub fn is_reached_after(decision: &Decision, numbers: &[Real]) -> bool {
    decision.is_met_after(&|wanted| {
        let mut earlier = decision.numbers_seen().zip(numbers);
        let (_, value) = earlier.find(|(earlier, _)| variable(*earlier) == wanted)?;
        Some(nearby(value))
    })
}

/// The moves that a player makes at the same information set as this one, which is among them.
pub fn made_with(game: &Continuous, decision: usize) -> Vec<usize> {
    let own = &game.decisions[decision];
    let is_joint = |&other: &usize| {
        let other = &game.decisions[other];
        other.seen == own.seen && other.conditions == own.conditions
    };
    game.decisions_of(own.player).filter(is_joint).collect()
}

/// What is done at one set: an action, or a tuple if there are several moves.
pub fn at_once(mut actions: Vec<Value>) -> Value {
    match actions.len() {
        1 => actions.remove(0),
        _ => Value::tuple(actions),
    }
}

/// The number itself, or the finite action that it counts.
pub fn action_value(decision: &Decision, choice: &Real) -> Value {
    decision.actions().map_or_else(
        || choice.into(),
        |actions| (&actions[choice.to_f64() as usize]).into(),
    )
}

/// One value for a lone information set, and otherwise a map from the names of sets. None has seen a continuous move.
pub fn by_set(
    game: &Continuous,
    player: usize,
    choice: &dyn Fn(usize) -> Option<Value>,
) -> Option<Value> {
    by_set_after(game, player, choice, &[])
}

/// The same, where `moves` gives by decision the continuous moves that are seen.
pub fn by_set_after(
    game: &Continuous,
    player: usize,
    choice: &dyn Fn(usize) -> Option<Value>,
    moves: &[Option<Real>],
) -> Option<Value> {
    let count = game.decisions_of(player).count();
    let mut sets = Vec::new();
    for decision in game.decisions_of(player) {
        let joint = made_with(game, decision);
        let actions = joint.iter().map(|&own| choice(own));
        let action = actions.collect::<Option<_>>().map(at_once);
        if joint.len() == count {
            return action;
        }
        let own = &game.decisions[decision];
        let seen = own
            .numbers_seen()
            .map(|earlier| moves.get(earlier)?.clone());
        if let (Some(seen), Some(action)) = (seen.collect::<Option<Vec<_>>>(), action)
            && joint[0] == decision
        {
            sets.push((set_name(own, &seen), action));
        }
    }
    Some(Value::map(sets))
}

/// A failure of a user's strategy, as it is passed through the checker.
pub fn as_solver_error(error: &Diagnostic) -> Error {
    match error.status {
        Status::Stopped => Error::Stopped,
        _ => Error::Invalid(error.message.clone()),
    }
}

/// The strategies that a user gave.
pub struct Given<'a> {
    cx: &'a Context,
    game: &'a Continuous,
    strategies: Vec<Option<Value>>,
    /// By decision and the moves seen. A strategy may have to solve a subgame to answer.
    answers: RefCell<FxHashMap<(usize, Vec<Rational>), Real>>,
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
            answers: RefCell::default(),
        })
    }

    /// What the user's strategy says at a set: an action, or a mix.
    fn written_at(&self, own: &Decision, moves: usize, name: &Value) -> SourceResult<Value> {
        let is_only = self.game.decisions_of(own.player).count() == moves;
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

    /// The odds of a finite action at a set whose name may hold variables.
    pub fn odds(&self, decision: usize, name: &Value, action: usize) -> SourceResult<Value> {
        let own = &self.game.decisions[decision];
        let moves = made_with(self.game, decision).len();
        let written = self.written_at(own, moves, name)?;
        let (Value::Map(_), Some(actions), 1) = (&written, own.actions(), moves) else {
            let is_taken = self.action(decision, name)? == Rational::from(action).into();
            return Ok(Rational::from(usize::from(is_taken)).into());
        };
        let what = format!("an action of {}", self.game.players[own.player]);
        for (mixed, odds) in distribution::read(self.cx, &written)?.iter() {
            if mixed.position_in(actions, &what)? == action {
                return Ok(odds.clone());
            }
        }
        Ok(Rational::ZERO.into())
    }

    /// What may be done at a set, each with its probability. [`Given::part`] takes the moves from it.
    pub fn mix(&self, decision: usize, name: &Value) -> SourceResult<Vec<(Value, Value)>> {
        let moves = made_with(self.game, decision).len();
        let written = self.written_at(&self.game.decisions[decision], moves, name)?;
        let Value::Map(_) = written else {
            return Ok(vec![(written, Rational::ONE.into())]);
        };
        let mix = distribution::read(self.cx, &written)?;
        let used = mix
            .iter()
            .filter(|(_, odds)| **odds != Rational::ZERO.into());
        Ok(used
            .map(|(action, odds)| (action.clone(), odds.clone()))
            .collect())
    }

    /// A finite action is its number. A mix will do if it takes one action for sure.
    pub fn action(&self, decision: usize, name: &Value) -> SourceResult<Value> {
        let Ok((only, _)) = self.mix(decision, name)?.into_iter().exactly_one() else {
            let who = &self.game.players[self.game.decisions[decision].player];
            bail!("{who} mixes, and with continuous actions only pure strategies are taken");
        };
        self.part(decision, only)
    }

    /// One decision's share of what is done at its set. A finite action is its number.
    pub fn part(&self, decision: usize, mut action: Value) -> SourceResult<Value> {
        let own = &self.game.decisions[decision];
        let who = &self.game.players[own.player];
        let moves = made_with(self.game, decision);

        // Moves that are made at once are the parts of a tuple.
        if moves.len() > 1 {
            let parts = action.as_items();
            if parts.len() != moves.len() {
                let names = moves.iter().map(|&own| &self.game.decisions[own].name);
                bail!(
                    "{who} makes {} moves at once, so this must be a tuple ({}), but it is {}",
                    moves.len(),
                    names.format(", "),
                    action.brief()
                );
            }
            action = parts[moves.partition_point(|&own| own < decision)].clone();
        }

        let Some(actions) = own.actions() else {
            return Ok(action);
        };
        let place = action.position_in(actions, &format!("an action of {who}"))?;
        Ok(Rational::from(place).into())
    }

    fn number(&self, decision: usize, numbers: &[Real]) -> SourceResult<Real> {
        let own = &self.game.decisions[decision];
        let who = &self.game.players[own.player];
        let action = self.action(decision, &set_name(own, numbers))?;
        action
            .real()
            .map_err(|error| error.note(format!("this is in the strategy of {who}")))
    }

    pub fn is_same(&self, other: &Given) -> bool {
        self.strategies == other.strategies
    }

    /// What is chosen at a set whose name holds variables.
    pub fn formula(&self, decision: usize, name: &Value) -> SourceResult<Formula> {
        self.action(decision, name)?.formula()
    }

    /// As the checker asks for it.
    pub fn strategy(&self, decision: usize, numbers: &[Real]) -> Result<Real> {
        let rationals = numbers.iter().map(|own| own.as_rational().cloned());
        let key = rationals
            .collect::<Option<_>>()
            .map(|seen| (decision, seen));
        if let Some(known) = key
            .as_ref()
            .and_then(|key| self.answers.borrow().get(key).cloned())
        {
            return Ok(known);
        }
        let answer = self.number(decision, numbers);
        let answer = answer.map_err(|error| as_solver_error(&error))?;
        self.answers
            .borrow_mut()
            .extend(key.map(|key| (key, answer.clone())));
        Ok(answer)
    }
}
