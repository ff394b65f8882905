//! `dynamics replicator`.

use std::sync::Arc;

use super::print_summary;
use crate::diagnostic::{At, SourceResult};
use crate::picture::Figure;
use crate::query::learning::answer::Answer;
use crate::query::learning::replay::Replay;
use crate::query::learning::tables::{self, MixedPlay};
use crate::query::learning::{options, pages, run};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Table;
use selten_solve::learning::{self, Ending, Run};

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
        play: MixedPlay { table, run, replay },
    };
    Ok(answer.into_record(fields))
}

fn replay(call: &Call, table: Arc<Table>) -> SourceResult<Replay<Run>> {
    let start = options::start(call, &*table)?;
    let length = options::length(call)?;
    let rate = options::tuning(call)?.rate;
    Ok(Replay::new(move |observer, control| {
        learning::replicator(&table, &start, rate, length, observer, control)
    }))
}

struct Replicator {
    name: String,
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
