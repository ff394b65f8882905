//! `dynamics replicator`.

use super::print_summary;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::picture::Figure;
use crate::query::common::profile::Profile;
use crate::query::learning::answer::Answer;
use crate::query::learning::replay::Replay;
use crate::query::learning::tables::{self, MixedPlay};
use crate::query::learning::{options, pages, run};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use itertools::Itertools;
use selten_game::Table;
use selten_solve::learning::{self, Ending, Run};
use selten_solve::learning::{Populations, Start};
use std::sync::Arc;

const RULE: &str = "Each action's share grows at the rate by which it earns more than the mix.";

pub fn replicator(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let table = game.table(&call.cx)?;
    let replay = replay(call, table.clone())?;
    let run = tables::play(call, &table, &replay, |_| false).at(call.span_of("rate"))?;
    let run = Arc::new(run);

    let fields = run::fields(&table, &run, "replicator");
    let answer = Replicator {
        name: game.name().to_string(),
        populations: populations_note(call, &table),
        play: MixedPlay { table, run, replay },
    };
    Ok(answer.into_record(fields))
}

fn replay(call: &Call, table: Arc<Table>) -> SourceResult<Replay<Run>> {
    let (populations, start) = if call.has("symmetric") {
        (
            Populations::One,
            common_start(call, &table).at(call.span_of("start"))?,
        )
    } else {
        (Populations::Separate, options::start(call, &*table)?)
    };
    let length = options::length(call)?;
    let rate = options::tuning(call)?.rate;
    Ok(Replay::new(move |observer, control| {
        learning::replicator(&table, populations, &start, rate, length, observer, control)
    }))
}

/// The start of one population, as the first player's: a lone mix, or a profile in which all who are named play alike.
fn common_start(call: &Call, table: &Table) -> SourceResult<Start> {
    let mut call = call.clone();
    if let Some(given) = call.option("start")
        && Profile::strategies(&call.cx, table.players(), given).is_err()
        && !options::starts_uniform(&call)
    {
        call.set("start", Value::map([(&table.players()[0], given)]));
    }

    let mut start = options::start(&call, table)?;
    let matching = table.symmetry().expect("the case needs a symmetric game");
    let mut given = Vec::new();
    for (mix, actions) in start.mixes.iter().zip(matching) {
        given.extend(
            mix.as_ref()
                .map(|mix| Vec::from_iter(actions.iter().map(|&action| mix[action]))),
        );
    }
    if !given.iter().all_equal() {
        bail!("one population starts from one mix, and these players' differ");
    }
    start.mixes[0] = given.pop();
    Ok(start)
}

/// Says how many populations there are.
fn populations_note(call: &Call, table: &Table) -> &'static str {
    if call.has("symmetric") || table.players().len() == 1 {
        "All players are drawn from one population."
    } else if table.is_symmetric() {
        "Each player has a population of their own. With `symmetric`, all are drawn from one."
    } else {
        "Each player has a population of their own."
    }
}

struct Replicator {
    name: String,
    populations: &'static str,
    play: MixedPlay<Run>,
}

impl Answer for Replicator {
    fn page(&self, _: &Context, style: &Style) -> SourceResult<Page> {
        let MixedPlay { table, run, .. } = &self.play;
        let outcome = match run.ending {
            Ending::Converged => "are at rest after".into(),
            Ending::Cycle { period, .. } => {
                format!("go round a closed orbit every {period} rounds or so, after")
            }
            _ => "after".into(),
        };
        let name = &self.name;
        let rounds = pages::rounds_text(run.rounds);
        let note = run::ending_note(run.ending, false);
        let mut page = Page::new(format!(
            "The replicator dynamics of {name} {outcome} {rounds} {note}"
        ));
        page.line(format!("  {}", self.populations));
        print_summary(&mut page, style, table, run, true);
        Ok(page)
    }

    fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        self.play.working(cx, style, &[RULE])
    }

    fn figure(&self, cx: &Context) -> SourceResult<Figure> {
        self.play.figure(cx)
    }

    fn history(&self, cx: &Context) -> SourceResult<Value> {
        self.play.history(cx)
    }
}
