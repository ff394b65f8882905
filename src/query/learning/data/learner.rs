//! `regret` of one learner against data, or of the plays that `played=` gives.

use super::{Forecasts, Numbers};
use crate::bail;
use crate::diagnostic::{SourceResult, counted};
use crate::picture::Figure;
use crate::query::learning::answer::Answer;
use crate::query::learning::chart::Chart;
use crate::query::learning::methods::{LEARNERS, Name};
use crate::query::learning::modification;
use crate::query::learning::replay::Replay;
use crate::query::learning::rounds::{self, Columns, Unit};
use crate::query::learning::working::{self, Player};
use crate::query::learning::{figures, options, pages, run};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_math::{Rational, Real};
use selten_solve::learning::{Data, Ending, Learning, Method, Role, Score, Start};
use std::sync::Arc;

const GIVEN_PLAY: Name = Name::new("played", "the given play");

pub fn learn(call: &Call) -> SourceResult<Record> {
    let mut numbers = subject(call)?;
    if let Some(rounds) = options::length(call)?.rounds {
        let available = numbers.data.rounds();
        if rounds > available as u64 {
            bail!(call.span_of("T") => "T is {rounds}, and the data has only {}", counted(available, "round"));
        }
        numbers.data = Arc::new(numbers.data.first(rounds as usize));
    }
    let actions = numbers.data.actions();
    let settings = Learning {
        method: LEARNERS.read(call, "losses or gains")?,
        tuning: options::tuning(call)?,
        start: start(call, actions)?,
        is_sampled: call.has("sampled"),
    };

    let replay = replay(numbers.data.clone(), settings.clone());
    let score = rounds::play(call, &replay, numbers.unit, || {
        vec![Columns {
            prefix: String::new(),
            actions: Label::numbered(actions),
            draws: settings.draws(),
        }]
    })?;

    let method = settings.method;
    let scored = Scored::new(call, numbers, LEARNERS.name(method), score);
    let fields = Chart::new(&scored.score.trace).add_field(scored.fields());
    let rounds = scored.rounds();
    let against_rules = call.read("rules", |given| {
        let rules = vec![scored.read_rules(call, given)?];
        modification::of_run(
            &replay,
            rounds,
            rules,
            &[scored.numbers.data.range().to_f64()],
            call.control(),
        )
    })?;
    let record = DataRegret {
        scored,
        method,
        replay,
    }
    .into_record(fields);
    Ok(match against_rules {
        Some(regrets) => modification::add(record, None, regrets, rounds),
        None => record,
    })
}

pub fn score(call: &Call) -> SourceResult<Record> {
    let numbers = subject(call)?;
    let played = call.require("played", Ok)?;
    let mut mixes = Vec::new();
    let score = call.require("played", |played| {
        for mix in played.items()?.iter() {
            mixes.push(read_mix(call, mix, numbers.data.actions())?);
        }
        Ok(numbers.data.score(&mixes, call.control())?)
    })?;
    let scored = Scored::new(call, numbers, GIVEN_PLAY, score);
    let rounds = scored.rounds();
    let against_rules = call.read("rules", |given| scored.against_rules(call, given, &mixes))?;

    let record = scored
        .fields()
        .with("history", played.clone())
        .on_request("history")
        .explained(|_, _| Ok(working::sentences(&working::REGRETS)))
        .printed(move |_, style| Ok(scored.page(style)));
    Ok(match against_rules {
        Some(regrets) => modification::add(record, None, vec![regrets], rounds),
        None => record,
    })
}

fn subject(call: &Call) -> SourceResult<Numbers> {
    if let Some(numbers) = call.subject.downcast::<Numbers>() {
        if numbers.is_rounded {
            call.note_rounding();
        }
        return Ok(numbers.clone());
    }

    // To a learner, advice is a loss of 1 for each mistake.
    let Some(forecasts) = call.subject.downcast::<Forecasts>() else {
        let expected = "a game, or `losses(…)`, `gains(…)` or `advice(…)`";
        return Err(call.subject.unexpected(expected));
    };
    Ok(Numbers {
        data: Arc::new(forecasts.advice.to_data()?),
        unit: Unit::Loss,
        is_rounded: false,
    })
}

/// Uniform unless it is given: a lone learner has no symmetry to break.
fn start(call: &Call, actions: usize) -> SourceResult<Start> {
    let mut mixes = Vec::new();
    if !options::starts_uniform(call)
        && let Some(given) = call.read("start", |given| read_mix(call, given, actions))?
    {
        let mut mix = vec![0.0; actions];
        for (action, probability) in given {
            mix[action] = probability.to_f64();
        }
        mixes.push(Some(mix));
    }
    Ok(Start {
        mixes,
        is_uniform: true,
        seed: options::seed(call)?,
    })
}

/// An action, or a distribution over the actions, which are numbered from 1.
fn read_mix(call: &Call, given: &Value, actions: usize) -> SourceResult<Vec<(usize, Rational)>> {
    let given = distribution::read(&call.cx, given)?;
    if given
        .values()
        .any(|probability| probability.rational().is_err())
    {
        call.note_rounding();
    }
    let mut mix = Vec::new();
    for (action, probability) in given.keys().zip(distribution::rounded(given.values())?) {
        let number = action.count().unwrap_or(0);
        if !(1..=actions).contains(&number) {
            bail!(
                "{} is not an action: they are numbered from 1 to {actions}",
                action.brief()
            );
        }
        mix.push((number - 1, probability));
    }
    Ok(mix)
}

fn mix_value<P: Into<Value>>(mix: impl IntoIterator<Item = P>) -> Value {
    Value::map((1usize..).zip(mix))
}

fn replay(data: Arc<Data>, settings: Learning) -> Replay<Score> {
    Replay::new(move |observer, control| data.learn(&settings, observer, control))
}

/// How some play did against the data.
struct Scored {
    /// The data's.
    name: String,
    numbers: Numbers,
    method: Name,
    score: Score,
}

impl Scored {
    fn new(call: &Call, numbers: Numbers, method: Name, score: Score) -> Scored {
        Scored {
            name: call.subject.to_string(),
            numbers,
            method,
            score,
        }
    }

    fn rounds(&self) -> u64 {
        self.numbers.data.rounds() as u64
    }

    fn read_rules(&self, call: &Call, given: &Value) -> SourceResult<Vec<modification::Rule>> {
        let actions = Label::numbered(self.numbers.data.actions());
        modification::read(&call.cx, given, &actions, self.rounds())
    }

    /// Exactly, for the mixes that were scored.
    fn against_rules(
        &self,
        call: &Call,
        given: &Value,
        mixes: &[Vec<(usize, Rational)>],
    ) -> SourceResult<modification::Regrets> {
        let rules = self.read_rules(call, given)?;
        let mut by_rule = Vec::new();
        for rule in &rules {
            call.control().check()?;
            by_rule.push(
                self.numbers
                    .data
                    .regret_against(mixes, &rule.modification)
                    .into(),
            );
        }
        Ok(modification::Regrets { rules, by_rule })
    }

    fn in_unit(&self, gain: Real) -> Real {
        if self.numbers.unit.is_negated() {
            gain.negated()
        } else {
            gain
        }
    }

    fn total(&self) -> Real {
        self.in_unit(self.score.total.clone())
    }

    /// The total of the best action.
    fn best(&self) -> Real {
        self.in_unit(self.score.best.1.clone().into())
    }

    fn fields(&self) -> Record {
        let score = &self.score;
        let regrets = &score.performance.regrets;
        let record = Record::new()
            .with("external", &regrets.external)
            .with("internal", &regrets.internal)
            .with("swap", &regrets.swap)
            .with("bound", score.performance.bound)
            .with("total", self.total())
            .with("best", self.best())
            .with("average", mix_value(&score.average))
            .with("final", mix_value(&score.last));
        run::ending_fields(record, self.rounds(), Ending::Finished)
            .with("exact", score.total.is_exact())
            .with("method", self.method.word)
    }

    fn page(&self, style: &Style) -> Page {
        let score = &self.score;
        let method = match score.rate {
            Some(rate) => format!("{} at rate {}", self.method.title, style.number(rate)),
            None => self.method.title.into(),
        };
        let is_exact = score.total.is_exact() && !style.is_rounded;
        let note = run::ending_note(Ending::Finished, is_exact);
        let mut page = Page::new(format!("Regret of {method} against {} {note}", self.name));

        let unit = self.numbers.unit.name();
        let best_action = score.best.0 + 1;
        let actions = Label::numbered(score.last.len());
        let rows = [
            [format!("total {unit}"), style.number(self.total())],
            [
                format!("{unit} of the best action, {best_action}"),
                style.number(self.best()),
            ],
            [
                "average play".into(),
                pages::mix_text(&actions, &score.average, style),
            ],
            [
                "final play".into(),
                pages::mix_text(&actions, &score.last, style),
            ],
        ];
        page.table(Vec::new(), rows.map(Vec::from));

        let performances = std::slice::from_ref(&score.performance);
        pages::print_regrets(&mut page, style, &[], performances, self.rounds());
        Chart::new(&score.trace).print(&mut page, "external regret per round");
        page
    }
}

struct DataRegret {
    scored: Scored,
    method: Method,
    replay: Replay<Score>,
}

impl Answer for DataRegret {
    fn page(&self, _: &Context, style: &Style) -> SourceResult<Page> {
        Ok(self.scored.page(style))
    }

    fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let rule = working::rule(&Role::Learner(self.method));
        let learner = Player {
            name: String::new(),
            actions: &Label::numbered(self.scored.numbers.data.actions()),
        };
        working::first_rounds(
            cx,
            style,
            &[rule],
            &self.replay,
            self.scored.rounds(),
            &[learner],
        )
    }

    fn figure(&self, _: &Context) -> SourceResult<Figure> {
        let trace = &self.scored.score.trace;
        figures::together(figures::regret(&["the learner".into()], trace))
    }

    fn history(&self, cx: &Context) -> SourceResult<Value> {
        let rounds = self.scored.rounds();
        let actions = self.scored.numbers.data.actions();
        self.replay.history(rounds, actions, &cx.control, |turns| {
            match turns[0].action {
                Some(action) => (action + 1).into(),
                None => mix_value(turns[0].mix),
            }
        })
    }
}
