//! `regret` of one learner against `losses`, `gains` or `advice`.

use std::sync::Arc;

use indexmap::IndexSet;

use super::chart::Chart;
use super::options::{self, LEARNERS, Methods};
use super::rounds::{self, Columns, Replay};
use super::{figures, run, working};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::runtime::call::Call;
use crate::runtime::eval::distribution;
use crate::runtime::value::{Object, Page, Record, Value};
use selten_game::Label;
use selten_math::{Rational, Real};
use selten_solve::learning::{
    Advice, Checkpoint, Data, Ending, Method, Role, Score, Start, Turn, Vote, Voting,
};

const VOTINGS: Methods<Voting> = &[
    (
        Voting::WeightedMajority,
        "weighted_majority",
        "Weighted majority",
    ),
    (Voting::Halving, "halving", "Halving"),
    (
        Voting::IteratedHalving,
        "iterated_halving",
        "Iterated halving",
    ),
];
/// The rounds of a vote that are printed, unless everything is asked for.
const VOTES_SHOWN: usize = 20;

#[derive(Clone)]
struct Numbers {
    data: Arc<Data>,
    is_loss: bool,
    is_rounded: bool,
}

impl Object for Numbers {
    fn kind(&self) -> &'static str {
        "a record of rounds"
    }

    fn text(&self) -> String {
        let rounds = counted(self.data.rounds(), "round");
        let actions = counted(self.data.actions(), "action");
        format!(
            "{}({rounds}, {actions})",
            if self.is_loss { "losses" } else { "gains" }
        )
    }
}

struct Forecasts {
    advice: Advice,
    /// What the forecasts' numbers stand for.
    names: Vec<Label>,
    size: (usize, usize),
}

impl Object for Forecasts {
    fn kind(&self) -> &'static str {
        "a record of advice"
    }

    fn text(&self) -> String {
        format!(
            "advice({}, {})",
            counted(self.size.0, "round"),
            counted(self.size.1, "expert")
        )
    }
}

fn read_rows<T>(
    rows: &Value,
    mut entry: impl FnMut(&Value) -> SourceResult<T>,
) -> SourceResult<Vec<Vec<T>>> {
    let row = |(row, round): (&Value, usize)| {
        let entries = row
            .items()
            .and_then(|row| row.iter().map(&mut entry).collect());
        entries.map_err(|error| error.note(format!("this is in row {round}")))
    };
    rows.items()?.iter().zip(1..).map(row).collect()
}

pub fn numbers(rows: &Value, is_loss: bool) -> SourceResult<Value> {
    let mut is_rounded = false;
    let gains = read_rows(rows, |entry| {
        is_rounded |= entry.rational().is_err();
        entry
            .rounded()
            .map(|number| if is_loss { -number } else { number })
    })?;
    Ok(Value::object(Numbers {
        data: Arc::new(Data::new(gains)?),
        is_loss,
        is_rounded,
    }))
}

pub fn advice(rows: &Value, outcomes: &Value) -> SourceResult<Value> {
    let mut names = IndexSet::new();
    let mut number = |forecast: &Value| Ok(names.insert_full(forecast.to_label()?).0);
    let forecasts = read_rows(rows, &mut number)?;
    // A file of one column loads as rows of one item.
    let outcome = |outcome: &Value| match outcome {
        Value::List(row) if row.len() == 1 => number(&row[0]),
        _ => number(outcome),
    };
    let outcomes = outcomes
        .items()?
        .iter()
        .map(outcome)
        .collect::<SourceResult<_>>()?;
    let size = (forecasts.len(), forecasts.first().map_or(0, Vec::len));
    Ok(Value::object(Forecasts {
        advice: Advice::new(forecasts, outcomes)?,
        names: names.into_iter().collect(),
        size,
    }))
}

/// To a learner, advice is a loss of 1 for each mistake.
fn subject(call: &Call) -> SourceResult<Numbers> {
    match (
        call.subject.downcast::<Numbers>(),
        call.subject.downcast::<Forecasts>(),
    ) {
        (Some(numbers), _) => {
            if numbers.is_rounded {
                call.note_rounding();
            }
            Ok(numbers.clone())
        }
        (_, Some(forecasts)) => Ok(Numbers {
            data: Arc::new(forecasts.advice.to_data()?),
            is_loss: true,
            is_rounded: false,
        }),
        _ => Err(call
            .subject
            .unexpected("a game, or `losses(…)`, `gains(…)` or `advice(…)`")),
    }
}

/// An action, or a distribution over the actions, which are numbered from 1.
fn read_mix(call: &Call, mix: &Value, actions: usize) -> SourceResult<Vec<(usize, Rational)>> {
    let mix = distribution::read(&call.cx, mix)?;
    if mix.values().any(|odds| odds.rational().is_err()) {
        call.note_rounding();
    }
    let number = |action: &Value| match action.count() {
        Ok(number) if (1..=actions).contains(&number) => Ok(number - 1),
        _ => Err(Diagnostic::new(format!(
            "{} is not an action: they are numbered from 1 to {actions}",
            action.brief()
        ))),
    };
    mix.keys()
        .map(number)
        .zip(distribution::rounded(mix.values())?)
        .map(|(action, odds)| Ok((action?, odds)))
        .collect()
}

pub fn learn(call: &Call) -> SourceResult<Record> {
    let mut numbers = subject(call)?;
    if let Some(rounds) = options::length(call)?.rounds {
        if rounds > numbers.data.rounds() as u64 {
            bail!(call.span_of("T") => "T is {rounds}, and the data has only {}", counted(numbers.data.rounds(), "round"));
        }
        numbers.data = Arc::new(Data::new(
            numbers
                .data
                .rows()
                .take(rounds as usize)
                .map(<[_]>::to_vec)
                .collect(),
        )?);
    }
    let data = numbers.data.clone();
    let actions = numbers.data.actions();
    let method = options::method(call, LEARNERS, "losses or gains")?;
    let tuning = options::tuning(call)?;
    let mix = |given: &Value| {
        let mut mix = vec![0.0; actions];
        read_mix(call, given, actions)?
            .into_iter()
            .for_each(|(action, odds)| mix[action] = odds.to_f64());
        Ok(mix)
    };
    let mixes = if options::starts_uniform(call) {
        Vec::new()
    } else {
        vec![call.read("start", mix)?]
    };
    let start = Start {
        mixes,
        is_uniform: true,
        seed: options::seed(call)?,
    };
    let is_sampled = call.has("sampled");
    let replay: Replay<_> = Arc::new(move |observer, control| {
        data.learn((method, tuning), &start, is_sampled, observer, control)
    });
    let columns = || {
        vec![Columns {
            player: String::new(),
            actions: Label::numbered(actions),
            draws: is_sampled || method == Method::Exp3,
        }]
    };
    let score = rounds::play(
        call,
        &replay,
        columns,
        if numbers.is_loss { "loss" } else { "gain" },
    )?;
    let role = Role::Learner(method);
    let trace = score.trace.clone();
    let again = replay.clone();
    let rounds = numbers.data.rounds() as u64;
    let record = Chart::new(&trace)
        .with_field(record(
            call,
            &numbers,
            score,
            options::names(LEARNERS, &role),
        ))
        .drawn(move |_, _| {
            figures::together(
                figures::regret(&["the learner".into()], &trace)
                    .into_iter()
                    .collect(),
            )
        })
        .explained(move |cx, style| {
            working::first_rounds(
                cx,
                style,
                &[working::rule(&role)],
                (&again, rounds),
                &[(String::new(), Label::numbered(actions))],
            )
        });
    Ok(rounds::with_history(
        record,
        replay,
        (rounds, actions),
        |turns: &[Turn]| {
            Ok(match turns[0].action {
                Some(action) => (action + 1).into(),
                None => Value::map((1usize..).zip(turns[0].mix)),
            })
        },
    ))
}

pub fn score(call: &Call) -> SourceResult<Record> {
    let numbers = subject(call)?;
    let score = call.require("played", |played| {
        let mixes = played
            .items()?
            .iter()
            .map(|mix| read_mix(call, mix, numbers.data.actions()));
        Ok(numbers
            .data
            .score(&mixes.collect::<SourceResult<Vec<_>>>()?, call.control())?)
    })?;
    let history = call.require("played", |played| Ok(played.clone()))?;
    let record = record(call, &numbers, score, ("played", "the given play"))
        .with("history", history)
        .on_request("history");
    Ok(record.explained(|_, _| Ok(working::sentences(&working::REGRETS))))
}

fn record(
    call: &Call,
    numbers: &Numbers,
    score: Score,
    (word, method): (&str, &'static str),
) -> Record {
    let rounds = numbers.data.rounds() as u64;
    let is_exact = score.total.is_exact();
    let is_loss = numbers.is_loss;
    let signed = |gain: Real| if is_loss { gain.negated() } else { gain };
    let total = signed(score.total.clone());
    let best = signed(score.best.1.clone().into());
    let mix = |mix: &[Real]| Value::map((1usize..).zip(mix));
    let regrets = &score.standing.regrets;
    let record = Record::new()
        .with("external", &regrets.external)
        .with("internal", &regrets.internal)
        .with("swap", &regrets.swap)
        .with("bound", score.standing.bound)
        .with("total", &total)
        .with("best", &best)
        .with("average", mix(&score.average))
        .with("final", mix(&score.last));
    let record = run::ending_fields(record, rounds, Ending::Finished);
    let name = call.subject.to_string();
    record
        .with("exact", is_exact)
        .with("method", word)
        .printed(move |_, style| {
            let rate = score
                .rate
                .map(|rate| format!(" at rate {}", style.number(rate)));
            let actions = Label::numbered(score.last.len());
            let note = run::ending_note(Ending::Finished, is_exact && !style.is_rounded);
            let mut page = Page::new(format!(
                "Regret of {method}{} against {name} {note}",
                rate.unwrap_or_default()
            ));
            let unit = if is_loss { "loss" } else { "gain" };
            let rows = [
                [format!("total {unit}"), style.number(&total)],
                [
                    format!("{unit} of the best action, {}", score.best.0 + 1),
                    style.number(&best),
                ],
                [
                    "average play".into(),
                    run::mix_text(&actions, &score.average, style),
                ],
                [
                    "final play".into(),
                    run::mix_text(&actions, &score.last, style),
                ],
            ];
            page.table(Vec::new(), rows.map(Vec::from));
            run::print_regrets(
                &mut page,
                style,
                &[String::new()],
                std::slice::from_ref(&score.standing),
                rounds,
            );
            Chart::new(&score.trace).print(&mut page, "external regret per round");
            Ok(page)
        })
}

pub fn is_vote(call: &Call) -> SourceResult<bool> {
    let has_learner = call
        .option("method")
        .is_some_and(|word| options::named(LEARNERS, word).is_some());
    Ok(call.subject.downcast::<Forecasts>().is_some() && !has_learner && !call.has("played"))
}

pub fn vote(call: &Call) -> SourceResult<Record> {
    let forecasts = call
        .subject
        .downcast::<Forecasts>()
        .expect("this case is taken only for advice");
    let voting = options::method(call, VOTINGS, "advice")?;
    let names = Arc::new(forecasts.names.clone());
    let header = || {
        [
            "prediction",
            "outcome",
            "mistakes",
            "best expert's mistakes",
            "bound",
        ]
        .map(String::from)
        .into()
    };
    let votes = Arc::new(rounds::with_file(call, (1, header), |mut rows| {
        let votes = forecasts.advice.vote(voting, call.control())?;
        for vote in &votes.rounds {
            let Some(rows) = &mut rows else { break };
            let numbers = [
                vote.mistakes.to_string(),
                vote.best.to_string(),
                vote.bound.to_string(),
            ];
            rows(
                [vote.prediction, vote.outcome]
                    .map(|name| rounds::cell(&names[name]))
                    .into_iter()
                    .chain(numbers)
                    .collect(),
            )?;
        }
        Ok(votes)
    })?);
    let last = votes.rounds[votes.rounds.len() - 1];
    let rounds = votes.rounds.len() as u64;
    let (word, method) = options::names(VOTINGS, &Role::Learner(voting));
    let point = |(vote, round): (&Vote, u64)| Checkpoint {
        round,
        regrets: vec![vote.mistakes as f64],
        bounds: vec![Some(vote.bound)],
    };
    let chart = Chart::new(&votes.rounds.iter().zip(1..).map(point).collect::<Vec<_>>());
    let history = votes.clone();
    let predictions = names.clone();
    let name = call.subject.to_string();
    let record = Record::new()
        .with("mistakes", last.mistakes)
        .with("best", last.best)
        .with("bound", last.bound)
        .with(
            "external",
            (Rational::from(last.mistakes) - Rational::from(last.best)) / Rational::from(rounds),
        )
        .lazy("history", move |_| {
            Ok(Value::list(
                history
                    .rounds
                    .iter()
                    .map(|vote| &predictions[vote.prediction]),
            ))
        })
        .on_request("history");
    let record = chart.with_field(run::ending_fields(record, rounds, Ending::Finished));
    let tally = votes.clone();
    let record = record.explained(move |_, _| Ok(working::sentences(working::voting(voting))));
    let record = record.drawn(move |_, _| Ok(figures::mistakes(&tally.rounds)));
    Ok(record.with("exact", true).with("method", word).printed(move |_, style| {
        let mut page =
            Page::new(format!("{method} makes {} on {name} (exact)", counted(last.mistakes as usize, "mistake")));
        let shown = if style.in_full { votes.rounds.len() } else { VOTES_SHOWN };
        let row = |(vote, round): (&Vote, u64)| {
            let prediction = names[vote.prediction].to_string();
            let outcome = names[vote.outcome].to_string();
            vec![
                round.to_string(),
                prediction,
                outcome,
                vote.mistakes.to_string(),
                vote.best.to_string(),
                style.number(vote.bound),
            ]
        };
        page.table(
            ["round".into()].into_iter().chain(header()).collect(),
            votes.rounds.iter().zip(1..).take(shown).map(row),
        );
        let best = votes.mistakes.iter().position(|&mistakes| mistakes == last.best).unwrap_or_default() + 1;
        let fewest = last.best;
        let bound = style.number(last.bound);
        page.rest(shown, votes.rounds.len(), "rounds").gap();
        page.line(format!(
            "  The best expert, number {best}, makes {fewest}, so the method could make at most {bound}."
        ));
        chart.print(&mut page, "the number of mistakes");
        Ok(page)
    }))
}
