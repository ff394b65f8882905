//! The field `play`, of one equilibrium and of a list of them. It is read off `outcome`.

use crate::bail;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::sign;
use crate::runtime::value::Record;
use crate::runtime::value::Value;
use itertools::Itertools;
use std::cmp::Ordering;

/// Gives `play` to an equilibrium that has an `outcome`.
pub fn with_play(entry: Record) -> Record {
    if !entry.has("outcome") {
        return entry;
    }
    let source = entry.clone();
    entry
        .lazy("play", move |cx| {
            sure_play(cx, &source)?.ok_or_else(|| {
                Diagnostic::new("this equilibrium has no one `play`, since its path is random")
                    .help("`outcome` gives each play's probability")
            })
        })
        .on_request("play")
}

/// Gives `play` to a list of equilibria.
pub fn with_shared_play(list: Record) -> Record {
    let source = list.clone();
    list.lazy("play", move |cx| shared_play(cx, &source))
        .on_request("play")
}

fn sure_play(cx: &Context, entry: &Record) -> SourceResult<Option<Value>> {
    if !entry.has("outcome") {
        return entry.get(cx, "play").map(Some);
    }
    let outcome = entry.get(cx, "outcome")?;
    let plays = outcome.entries()?.iter();
    let possible = plays.filter(|(_, odds)| !sign(odds).is_ok_and(Ordering::is_eq));
    Ok(possible.exactly_one().ok().map(|(play, _)| play.clone()))
}

fn shared_play(cx: &Context, list: &Record) -> SourceResult<Value> {
    let mut shared: Option<Value> = None;
    for (entry, number) in list.get(cx, "equilibria")?.items()?.iter().zip(1usize..) {
        cx.tick()?;
        let entry = match entry {
            Value::Record(entry) if entry.has("outcome") || entry.has("play") => entry,
            _ => bail!("the equilibria of this kind of game have no `play`"),
        };
        let Some(play) = sure_play(cx, entry)? else {
            let error = Diagnostic::new(format!(
                "there is no one `play`, since the path of equilibrium {number} is random"
            ));
            return Err(error.help(format!(
                "`.equilibria[{number}].outcome` gives each play's probability"
            )));
        };
        let first = shared.get_or_insert_with(|| play.clone());
        if *first != play {
            let error = Diagnostic::new(format!(
                "there is no one `play`: that of equilibrium 1 is {}, and that of equilibrium {number} is {}",
                first.brief(),
                play.brief()
            ));
            return Err(error.help("pick one, as in `.equilibria[1].play`"));
        }
    }
    shared.ok_or_else(|| Diagnostic::new("there is no `play`, since no equilibrium is listed"))
}
