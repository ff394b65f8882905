//! The options that runs share, and the names of the methods.

use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::value::Value;
use selten_math::Rational;
use selten_solve::learning::{Length, MAX_ROUNDS, Method, Role, Start, Tuning};

/// For `regret` with neither `T=` nor `until=`.
const DEFAULT_ROUNDS: u64 = 1000;

/// Each method with its word and its name in a sentence.
pub type Methods<M> = &'static [(M, &'static str, &'static str)];

pub const LEARNERS: Methods<Method> = &[
    (Method::Hedge, "hedge", "Hedge"),
    (Method::Optimistic, "optimistic", "optimistic Hedge"),
    (Method::RegretMatching, "regret_matching", "regret matching"),
    (Method::Swap, "swap", "Blum–Mansour"),
    (Method::Exp3, "exp3", "Exp3"),
];

pub fn named<M: Copy>(methods: Methods<M>, word: &Value) -> Option<M> {
    let word = word.symbol().ok()?;
    methods
        .iter()
        .find(|(_, known, _)| *known == word.as_str())
        .map(|(method, ..)| *method)
}

/// The method after `method=`, or the first. `subject` says what the methods are for.
pub fn method<M: Copy>(call: &Call, methods: Methods<M>, subject: &str) -> SourceResult<M> {
    let read = |word: &Value| {
        let error = || Diagnostic::new(format!("{} is not a method for {subject}", word.brief()));
        named(methods, word).ok_or_else(|| {
            error().suggest(&word.to_string(), methods.iter().map(|(_, word, _)| word))
        })
    };
    Ok(call.read("method", read)?.unwrap_or(methods[0].0))
}

/// A role's word and its name in a sentence.
pub fn names<M: PartialEq>(methods: Methods<M>, role: &Role<M>) -> (&'static str, &'static str) {
    match role {
        Role::Learner(method) => methods
            .iter()
            .find(|known| known.0 == *method)
            .map_or(("", ""), |known| (known.1, known.2)),
        Role::BestResponder => ("best_response", "best response"),
        Role::Fixed(_) => ("fixed", "fixed strategy"),
    }
}

/// The same for all the players together.
pub fn common_names<M: PartialEq>(
    methods: Methods<M>,
    roles: &[Role<M>],
) -> (&'static str, &'static str) {
    let first = names(methods, &roles[0]);
    if roles.iter().all(|role| names(methods, role) == first) {
        first
    } else {
        ("by_player", "learning")
    }
}

/// One player's strategy in floats: each set's mix, one after another.
pub fn strategy(
    call: &Call,
    choices: &dyn Choices,
    player: usize,
    written: &Value,
) -> SourceResult<Vec<f64>> {
    let profile = Profile::read(
        &call.cx,
        choices,
        &Value::map([(&choices.players()[player], written)]),
    )?;
    let mixes = (0..choices.set_count(player)).map(|set| profile.require(choices, player, set));
    Ok(mixes
        .collect::<SourceResult<Vec<_>>>()?
        .iter()
        .flatten()
        .map(Rational::to_f64)
        .collect())
}

/// Each player's role. Those whom a map leaves out learn by the first method.
pub fn roles<M: Copy>(
    call: &Call,
    choices: &dyn Choices,
    methods: Methods<M>,
    subject: &str,
) -> SourceResult<Vec<Role<M>>> {
    let players = choices.players();
    let Some(by_player @ (Value::Map(_) | Value::Tuple(_))) = call.option("method") else {
        let method = method(call, methods, subject).map_err(|error| match call.method() {
            Some("best_response") => {
                error.help("give it to one player, as in `method={Row: \"best_response\"}`")
            }
            _ => error,
        })?;
        return Ok(vec![Role::Learner(method); players.len()]);
    };
    let mut roles = vec![Role::Learner(methods[0].0); players.len()];
    for (player, given) in
        Profile::strategies(&call.cx, players, by_player).at(call.span_of("method"))?
    {
        let is_action = choices.is_plain(player)
            && given
                .position_in(choices.set_actions(player, 0), "")
                .is_ok();
        roles[player] = match (named(methods, &given), &given) {
            (Some(method), _) => Role::Learner(method),
            (None, Value::Text(word)) if word.as_str() == "best_response" => Role::BestResponder,
            (None, Value::Text(word)) if !is_action => {
                let error = Diagnostic::new(format!(
                    "{word} is neither a method for {subject} nor a strategy of {}",
                    players[player]
                ));
                let known = methods
                    .iter()
                    .map(|(_, word, _)| *word)
                    .chain(["best_response"]);
                return Err(error
                    .suggest(word.as_str(), known)
                    .at(call.span_of("method")));
            }
            _ => Role::Fixed(strategy(call, choices, player, &given).at(call.span_of("method"))?),
        };
    }
    Ok(roles)
}

fn non_negative(call: &Call, name: &str) -> SourceResult<Option<f64>> {
    call.read(name, |value| {
        match value.real()?.compare(&Rational::ZERO.into()).is_lt() {
            true => Err(Diagnostic::new(format!(
                "`{name}` cannot be negative, and this is {}",
                value.brief()
            ))),
            false => value.float(),
        }
    })
}

pub fn length(call: &Call) -> SourceResult<Length> {
    let rounds = call.read("T", |rounds| match u64::try_from(rounds.integer()?) {
        Ok(0) | Err(_) => Err(Diagnostic::new(format!(
            "a run needs at least one round, and T is {}",
            rounds.brief()
        ))),
        Ok(rounds) if rounds > MAX_ROUNDS => Err(Diagnostic::limit(format!(
            "a run may have at most {MAX_ROUNDS} rounds"
        ))),
        Ok(rounds) => Ok(rounds),
    })?;
    Ok(Length {
        rounds,
        until: non_negative(call, "until")?,
    })
}

/// The same, for a run that would not end by itself.
pub fn definite_length(call: &Call) -> SourceResult<Length> {
    let length = length(call)?;
    Ok(if length == Length::default() {
        Length::rounds(DEFAULT_ROUNDS)
    } else {
        length
    })
}

pub fn tuning(call: &Call) -> SourceResult<Tuning> {
    Ok(Tuning {
        rate: non_negative(call, "rate")?,
        gamma: non_negative(call, "gamma")?,
        doubling: call.has("doubling"),
    })
}

pub fn seed(call: &Call) -> SourceResult<u64> {
    Ok(call.read("seed", Value::integer)?.unwrap_or(0) as u64)
}

pub fn starts_uniform(call: &Call) -> bool {
    matches!(call.option("start"), Some(Value::Text(word)) if word.as_str() == "uniform")
}

pub fn start(call: &Call, choices: &dyn Choices) -> SourceResult<Start> {
    let mut start = Start {
        mixes: vec![None; choices.players().len()],
        is_uniform: starts_uniform(call),
        seed: seed(call)?,
    };
    if let Some(profile) = call.option("start").filter(|_| !start.is_uniform) {
        for (player, written) in
            Profile::strategies(&call.cx, choices.players(), profile).at(call.span_of("start"))?
        {
            start.mixes[player] =
                Some(strategy(call, choices, player, &written).at(call.span_of("start"))?);
        }
    }
    Ok(start)
}
