//! The repeated game that a call is about, its profile as automata, and its rounds in words.

use selten_game::repeated::{Automaton, Horizon, Repeated};
use selten_game::{Label, Table};

use crate::bail;
use crate::diagnostic::{SourceResult, counted};
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::repeated::{Repetition, Seat};
use crate::runtime::value::{Style, Value};

/// The most runs of equal rounds that are printed.
const SHOWN_RUNS: usize = 8;

/// A table alone stands for its repetition with average payoffs.
pub fn rules(call: &Call) -> SourceResult<Repeated> {
    let game = call.game()?;
    Ok(match game.derived::<Repetition>() {
        Some(repetition) => repetition.rules.clone(),
        None => Repeated {
            stage: game.table(&call.cx)?,
            horizon: Horizon::Average,
        },
    })
}

/// Whether some strategy says what to do after each history, as in a tree, and is no automaton.
pub fn is_by_history(cx: &Context, rules: &Repeated, profile: &Value) -> SourceResult<bool> {
    if rules.horizon.rounds().is_none() {
        return Ok(false);
    }
    let start = Label::sequence(&[]);
    for (player, strategy) in Profile::strategies(cx, rules.stage.players(), profile)? {
        let is_by_history = match strategy {
            // A map from actions is a mix, and an action could have the name of the first history.
            Value::Map(map) => {
                map.contains_key(&Value::from(&start))
                    && !rules.stage.actions(player).contains(&start)
            }
            other => matches!(other, Value::Function(_)),
        };
        if is_by_history {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An automaton for each player, and whether some probability was rounded. `absent` needs none.
pub fn automata(
    cx: &Context,
    stage: &Table,
    profile: &Value,
    absent: Option<usize>,
) -> SourceResult<(Vec<Automaton>, bool)> {
    let given = Profile::strategies(cx, stage.players(), profile)?;
    let mut automata = Vec::new();
    let mut has_rounded = false;
    for (player, name) in stage.players().iter().enumerate() {
        let seat = Seat::new(cx, stage, player);
        automata.push(match given.iter().find(|(own, _)| *own == player) {
            _ if absent == Some(player) => seat.automaton(&(&stage.actions(player)[0]).into())?,
            Some((_, strategy)) => seat.automaton(strategy)?,
            None => bail!("the profile does not say what {name} does"),
        });
        has_rounded |= seat.has_rounded();
    }
    Ok((automata, has_rounded))
}

/// Those of `profile=`.
pub fn given_automata(
    call: &Call,
    stage: &Table,
    absent: Option<usize>,
) -> SourceResult<Vec<Automaton>> {
    let (automata, has_rounded) = call.require("profile", |profile| {
        automata(&call.cx, stage, profile, absent)
    })?;
    if has_rounded {
        call.note_rounding();
    }
    Ok(automata)
}

/// `(Cooperate, Defect), (Defect, Defect) × 199`.
pub fn rounds_text<T: PartialEq>(
    rounds: &[T],
    text: impl Fn(&T) -> String,
    style: &Style,
) -> String {
    let mut texts = Vec::new();
    for run in rounds.chunk_by(|a, b| a == b) {
        if texts.len() == SHOWN_RUNS && !style.in_full {
            texts.push(format!("… ({} rounds in all)", rounds.len()));
            break;
        }
        texts.push(match run.len() {
            1 => text(&run[0]),
            length => format!("{} × {length}", text(&run[0])),
        });
    }
    texts.join(", ")
}

/// How the rounds add up.
pub fn units(horizon: &Horizon, style: &Style) -> String {
    match horizon {
        Horizon::Average => "long-run averages per round".into(),
        Horizon::Finite { rounds, discount } if discount.is_one() => {
            format!("sums over {}", counted(*rounds, "round"))
        }
        Horizon::Finite { rounds, discount } => {
            format!(
                "sums over {}, discounted by {}",
                counted(*rounds, "round"),
                style.number(discount)
            )
        }
        Horizon::Discounted(discount) => format!(
            "sums over all rounds, discounted by {}",
            style.number(discount)
        ),
    }
}
