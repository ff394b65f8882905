//! The repeated game that a call is about, its profile as automata, and `show` and `info`.

use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::query::common::profile::Profile;
use crate::query::tree::shape::info_record;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::repeated::{Repetition, Seat};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::repeated::{Automaton, Horizon, Repeated};
use selten_game::tree::TreeSize;
use selten_game::{Label, Table};
use selten_math::{Integer, Rational};

/// The most runs of equal rounds that are printed.
const SHOWN_RUNS: usize = 8;

/// A table alone stands for its repetition with average payoffs.
pub fn rules(call: &Call) -> SourceResult<Repeated> {
    let game = call.game()?;
    let alone = || {
        Ok(Repeated {
            stage: game.table(&call.cx)?,
            horizon: Horizon::Average,
        })
    };
    game.derived::<Repetition>()
        .map_or_else(alone, |repetition| Ok(repetition.rules.clone()))
}

/// The same, for a question about play that never ends.
pub fn endless(call: &Call) -> SourceResult<Repeated> {
    let rules = rules(call)?;
    if rules.horizon.rounds().is_some() {
        let error = Diagnostic::new(format!(
            "`{}` is about play that never ends, but this game has a last round",
            call.query.name
        ));
        return Err(error.help("leave `rounds` out, or ask for `spe` or `verify spe`"));
    }
    Ok(rules)
}

/// Whether some strategy says what to do after each history, as in a tree, and is no automaton.
pub fn is_by_history(cx: &Context, rules: &Repeated, profile: &Value) -> SourceResult<bool> {
    let start = Value::from(Label::sequence(&[]));
    let by_history = |(player, strategy): &(usize, Value)| match strategy {
        Value::Map(map) => {
            map.contains_key(&start)
                && !rules.stage.actions(*player).contains(&Label::sequence(&[]))
        }
        other => matches!(other, Value::Function(_)),
    };
    Ok(rules.horizon.rounds().is_some()
        && Profile::strategies(cx, rules.stage.players(), profile)?
            .iter()
            .any(by_history))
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
    let runs = rounds.chunk_by(|a, b| a == b);
    let shown = if style.in_full {
        usize::MAX
    } else {
        SHOWN_RUNS
    };
    let run = |run: &[T]| {
        if run.len() == 1 {
            text(&run[0])
        } else {
            format!("{} × {}", text(&run[0]), run.len())
        }
    };
    let rest = runs
        .clone()
        .nth(shown)
        .map(|_| format!("… ({} rounds in all)", rounds.len()));
    runs.take(shown)
        .map(run)
        .chain(rest)
        .collect::<Vec<_>>()
        .join(", ")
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

/// The same question about the stage game.
fn of_stage(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    call.again(
        &call.cx,
        game.derived::<Repetition>()
            .map_or(game, |repetition| &repetition.base)
            .clone(),
        &[],
    )
    .answer()
}

/// In a constant-sum game the past is no use to either player, so each repeats a strategy that is optimal in one round.
pub fn value(call: &Call) -> SourceResult<Record> {
    let stage = of_stage(call)?;
    let horizon = rules(call)?.horizon;
    let name = call.game()?.name().to_string();
    let weight = match &horizon {
        Horizon::Average => Rational::ONE,
        Horizon::Discounted(discount) => (Rational::ONE - discount).recip(),
        Horizon::Finite { rounds, discount } => (Rational::ONE - discount.pow(*rounds as i64))
            .checked_div(&(Rational::ONE - discount))
            .unwrap_or((*rounds).into()),
    };
    let value = stage.get(&call.cx, "value")?.rounded()? * weight;
    let strategies = stage.get(&call.cx, "strategies")?;
    let record = Record::new()
        .with("value", &value)
        .with("strategies", strategies)
        .with("exact", true);
    Ok(record
        .with("method", "the stage game's value")
        .printed(move |cx, style| {
            let mut page = Page::new(format!("{name} has the value {}", style.payoff(&value)));
            page.line(format!(
                "Values are {}. Each round is played as the stage game is:",
                units(&horizon, style)
            ));
            page.gap()
                .append(stage.page(cx, style).transpose()?.unwrap_or_default());
            Ok(page)
        }))
}

pub fn show(call: &Call) -> SourceResult<Record> {
    let stage = of_stage(call)?;
    let horizon = rules(call)?.horizon;
    let name = call.game()?.name().to_string();
    let record = stage
        .figure()
        .into_iter()
        .fold(Record::new(), |record, figure| {
            record.drawn(move |cx, style| figure(cx, style))
        });
    Ok(record.printed(move |cx, style| {
        let mut page = Page::new(format!(
            "{name}: all see each round's actions, and {}s are {}",
            style.unit(),
            units(&horizon, style)
        ));
        page.append(stage.page(cx, style).transpose()?.unwrap_or_default());
        Ok(page)
    }))
}

pub fn info(call: &Call) -> SourceResult<Record> {
    let Repeated { stage, horizon } = rules(call)?;
    let sizes = stage.sizes();
    let size = horizon.rounds().map(|rounds| {
        let cells = Integer::from(stage.cells());
        let plays = Integer::from(stage.cells()).pow(rounds);
        let histories = if stage.cells() == 1 {
            rounds.into()
        } else {
            (&plays - Integer::ONE) / (cells - Integer::ONE)
        };
        let inner: usize = (0..sizes.len())
            .map(|player| sizes[..player].iter().product::<usize>())
            .sum();
        // Within a round, a subgame also starts at each mover before whom nobody has a choice.
        let starts = (0..sizes.len())
            .take_while(|&player| sizes[..player].iter().all(|&size| size == 1))
            .count();
        TreeSize {
            nodes: &histories * inner + plays,
            infosets: &histories * sizes.len(),
            subgames: histories * starts,
        }
    });
    let is_open = sizes[..sizes.len() - 1].iter().all(|&size| size == 1);
    Ok(info_record(
        &call.players()?,
        size,
        [
            stage.constant_sum() == Some(Rational::ZERO),
            stage.is_symmetric(),
            true,
            is_open,
        ],
    ))
}
