//! The result of every query that lists equilibria: its fields, its heading and its table.

use std::sync::Arc;

use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Shape};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;

/// The fields of one listed equilibrium. Which of the later ones it has depends on the query and the game.
pub const ENTRY: &[Field] = &[
    Field::new(
        "strategies",
        Shape::Profile,
        "the profile, with a probability for every action",
    ),
    Field::new("payoffs", Shape::Numbers, "by player"),
    Field::new(
        "costs",
        Shape::Numbers,
        "by player, in a game written in costs",
    ),
    Field::new(
        "component",
        Shape::Count,
        "the connected piece of the set that it lies in, from 1",
    ),
    Field::new(
        "outcome",
        Shape::Distribution,
        "the distribution over plays, whose fields are the game's variables",
    ),
    Field::new(
        "beliefs",
        Shape::Profile,
        "by player and set, from `pbe` and `sequential`",
    ),
    Field::new(
        "kind",
        Shape::Label,
        "Separating, Pooling or SemiSeparating, in a signalling game",
    ),
    Field::new(
        "interim",
        Shape::Profile,
        "payoffs by player and type, from `bne`",
    ),
    Field::new("cutoffs", Shape::Numbers, "by player, from `bne cutoff`"),
    Field::new("loads", Shape::Any, "by resource, in a congestion game"),
    Field::new(
        "counts",
        Shape::Any,
        "how many take each action, among interchangeable players",
    ),
    Field::new(
        "values",
        Shape::Map(&Shape::Numbers),
        "by state and player, in a stochastic game",
    ),
];

pub const FIELDS: &[Field] = &[
    Field::new(
        "equilibria",
        Shape::List(&Shape::Record(ENTRY)),
        "every isolated equilibrium and every corner of a set of them",
    ),
    Field::new("count", Shape::Count, "how many those are"),
    Field::new(
        "finite",
        Shape::Truth,
        "true if the list is the whole set, and false if there is a continuum",
    ),
    Field::new(
        "components",
        Shape::Count,
        "how many connected pieces the whole set has",
    ),
    Field::new(
        "payoffs",
        Shape::List(&Shape::Numbers),
        "the distinct payoff tuples of the listed ones, sorted",
    ),
    Field::new(
        "costs",
        Shape::List(&Shape::Numbers),
        "the same as costs, in a game written in costs",
    ),
    Field::new("complete", Shape::Truth, "true only if nothing is missing"),
    Field::EXACT,
    Field::METHOD,
];

/// A solver's equilibria, in the order in which they are listed. Each is made into a value only when it is read.
pub trait Listed: Send + Sync + 'static {
    fn count(&self) -> usize;

    /// By player.
    fn payoffs(&self, entry: usize) -> Vec<Value>;

    /// From 0.
    fn component(&self, entry: usize) -> usize;

    fn strategies(&self, cx: &Context, entry: usize) -> SourceResult<Value>;

    /// One text for each player, or for each of [`Listed::columns`].
    fn describe(&self, entry: usize, style: &Style) -> Vec<String>;

    /// `PROFILE in RESULT`, which is true for every member of the set and not only for its corners.
    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool>;

    /// Adds an entry's other fields, such as `outcome`.
    fn extend(self: Arc<Self>, _entry: usize, record: Record) -> Record {
        record
    }

    fn columns(&self, players: &[Label]) -> Vec<String> {
        players.iter().map(Label::to_string).collect()
    }

    /// What stands under the heading. `table` adds the usual list, for a page that wants it.
    fn body(
        &self,
        _cx: &Context,
        _style: &Style,
        page: &mut Page,
        table: &dyn Fn(&mut Page),
    ) -> SourceResult<()> {
        table(page);
        Ok(())
    }
}

/// What holds for the whole set.
#[derive(Clone, Debug)]
pub struct Summary {
    /// `"Nash equilibrium"`. The plural is made from it.
    pub noun: String,
    pub finite: bool,
    pub components: usize,
    /// Why something may be missing, as a clause; `None` only if it is proved that nothing is.
    pub missing: Option<String>,
    pub exact: bool,
    pub method: &'static str,
}

impl Summary {
    /// `Battle has 3 Nash equilibria (all of them, exact)`.
    pub fn heading(&self, game: &str, count: usize, style: &Style) -> String {
        let plural = if self.noun.contains("outcome") {
            self.noun.replace("outcome", "outcomes")
        } else {
            self.noun.replace("equilibrium", "equilibria")
        };
        let listed = if count == 1 {
            format!("1 {}", self.noun)
        } else {
            format!("{count} {plural}")
        };
        let accuracy = if self.exact && !style.is_rounded {
            "exact"
        } else {
            "approximate"
        };
        let pieces = if self.components == 1 {
            "1 component".into()
        } else {
            format!("{} components", self.components)
        };
        match (&self.missing, count) {
            (Some(reason), 0) => format!(
                "No {} of {game} was found (there may be some: {reason})",
                self.noun
            ),
            (Some(reason), _) => {
                format!("{listed} of {game} ({accuracy}; there may be more: {reason})")
            }
            (None, _) if style.is_rounded => {
                format!("{listed} of {game}, as rounded (approximate; there may be more)")
            }
            (None, 0) => format!("{game} has no {}", self.noun),
            (None, _) if !self.finite => {
                format!(
                    "{game} has infinitely many {plural}: {pieces} with {count} corners (all of them, {accuracy})"
                )
            }
            (None, 1) => format!("{game} has {listed} (the only one, {accuracy})"),
            (None, _) => format!("{game} has {listed} (all of them, {accuracy})"),
        }
    }
}

pub fn record(call: &Call, summary: Summary, listed: Arc<dyn Listed>) -> SourceResult<Record> {
    let list = Arc::new(List {
        game: call.game()?.name().into(),
        players: call.players()?,
        listed: listed.clone(),
        summary,
    });
    let entries = list.clone();
    let payoffs = list.clone();
    let printed = list.clone();
    let summary = &list.summary;
    Ok(Record::new()
        .lazy("equilibria", move |cx| {
            (0..entries.listed.count())
                .map(|entry| cx.tick().map(|()| entries.entry(entry)))
                .collect::<SourceResult<Vec<_>>>()
                .map(Value::list)
        })
        .with("count", listed.count())
        .with("finite", summary.finite)
        .with("components", summary.components)
        .lazy("payoffs", move |_| payoffs.distinct_payoffs())
        .with("complete", summary.missing.is_none())
        .with("exact", summary.exact)
        .with("method", summary.method)
        .with_members(move |cx, profile| listed.contains(cx, profile))
        .printed(move |cx, style| printed.page(cx, style)))
}

struct List {
    game: String,
    players: Arc<[Label]>,
    listed: Arc<dyn Listed>,
    summary: Summary,
}

impl List {
    fn payoffs(&self, entry: usize) -> Value {
        Value::by_player(&self.players, self.listed.payoffs(entry))
    }

    fn distinct_payoffs(&self) -> SourceResult<Value> {
        let all: Vec<Value> = (0..self.listed.count())
            .map(|entry| self.payoffs(entry))
            .collect();
        let mut sorted: Vec<&Value> = Value::order(&all, Value::compare_as_rounded)?
            .into_iter()
            .map(|position| &all[position])
            .collect();
        sorted.dedup();
        Ok(Value::list(sorted))
    }

    fn entry(self: &Arc<Self>, entry: usize) -> Record {
        let listed = self.listed.clone();
        let list = self.clone();
        let record = Record::new()
            .lazy("strategies", move |cx| listed.strategies(cx, entry))
            .with("payoffs", self.payoffs(entry))
            .with("component", self.listed.component(entry) + 1)
            .printed(move |_, style| {
                let mut page = Page::default();
                list.table(&mut page, style, entry..entry + 1);
                Ok(page)
            });
        self.listed.clone().extend(entry, record)
    }

    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let count = self.listed.count();
        let shown = self.listed.count().min(style.rows());
        let mut page = Page::new(self.summary.heading(&self.game, count, style));
        self.listed.body(cx, style, &mut page, &|page| {
            if count > 0 {
                self.table(page, style, 0..shown);
                page.rest(shown, count, "");
            }
        })?;
        Ok(page)
    }

    fn table(&self, page: &mut Page, style: &Style, entries: std::ops::Range<usize>) {
        const MOST_PAYOFFS: usize = 8;
        let has_pieces = !self.summary.finite && self.summary.components > 1;
        let tail = [format!("{}s", style.unit())]
            .into_iter()
            .chain(has_pieces.then(|| "component".into()));
        let header = [String::new()]
            .into_iter()
            .chain(self.listed.columns(&self.players))
            .chain(tail)
            .collect();
        let row = |entry: usize| {
            let payoffs = self.listed.payoffs(entry);
            let is_cut = payoffs.len() > MOST_PAYOFFS && !style.in_full;
            let payoffs = if is_cut {
                format!("{}, …", style.payoffs(&payoffs[..MOST_PAYOFFS / 2]))
            } else {
                style.payoffs(payoffs)
            };
            let tail = [payoffs]
                .into_iter()
                .chain(has_pieces.then(|| (self.listed.component(entry) + 1).to_string()));
            [(entry + 1).to_string()]
                .into_iter()
                .chain(self.listed.describe(entry, style))
                .chain(tail)
                .collect()
        };
        page.table(header, entries.map(row));
    }
}
