//! A list of equilibria in letters: its fields and its page.

use std::sync::Arc;

use itertools::Itertools;

use super::Letters;
use super::validity::{Validity, clause, finished, with_valid};
use crate::bail;
use crate::diagnostic::{SourceResult, counted};
use crate::query::common::sure_play::{with_play, with_shared_play};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Block, Page, Record, Style, Value};
use selten_game::Label;
use selten_math::polynomial::Formula;

const HOW: &str = "The same actions are played, and whatever binds there is solved as an equation: a tie between actions, a first-order condition, or the end of an interval.";

pub type Lazy<T> = Arc<dyn Fn(&Context) -> SourceResult<T> + Send + Sync>;

/// One equilibrium that has been checked.
pub struct Entry {
    /// Who plays what. The payoffs go with these in order.
    pub rows: Vec<[String; 2]>,
    pub strategies: Value,
    /// By player.
    pub payoffs: Vec<Formula>,
    /// All the players have the same formulas.
    pub is_symmetric: bool,
    pub outcome: Option<Lazy<Value>>,
    /// Rows on the replies to continuous moves.
    pub replies: Option<Lazy<Vec<Vec<String>>>>,
    pub validity: Validity,
}

/// The equilibria of an answer in numbers.
pub fn in_numbers(cx: &Context, answer: &Record) -> SourceResult<Vec<Arc<Record>>> {
    let listed = answer.get(cx, "equilibria")?;
    let records = listed.items()?.iter().filter_map(|own| match own {
        Value::Record(entry) => Some(entry.clone()),
        _ => None,
    });
    Ok(records.collect())
}

struct List {
    letters: Letters,
    players: Arc<[Label]>,
    /// `symmetric Nash`.
    concept: String,
    answer: Record,
    entries: Vec<Entry>,
    /// How many of those in numbers have no formula.
    missing: usize,
}

/// `found` has an item for each equilibrium of the `answer` in numbers.
pub fn record(
    call: &Call,
    letters: Letters,
    answer: Record,
    found: Vec<Option<Entry>>,
) -> SourceResult<Record> {
    let name = call.game()?.name();
    let count = found.len();
    let entries = Vec::from_iter(found.into_iter().flatten());
    if count == 0 {
        bail!(
            "no equilibrium of {name} is found where {}, so there is none to give in letters",
            letters.point_text()
        );
    }
    if entries.is_empty() {
        let which = if count == 1 {
            "the equilibrium"
        } else {
            "any equilibrium"
        };
        return Err(letters
            .no_formula(&format!("{which} of {name}"))
            .at(call.span_of("letters")));
    }
    if call.has("symmetric") && !entries.iter().all(|own| own.is_symmetric) {
        bail!(call.span_of("symmetric") => "`symmetric` needs players who can change places, whatever {} may be", letters.listed());
    }

    let concept = match call.query.name {
        "spe" => "subgame-perfect",
        "bne" => "Bayes–Nash",
        _ => "Nash",
    };
    let words = call
        .words()
        .filter(|word| ["pure", "symmetric"].contains(word));
    let list = Arc::new(List {
        letters,
        players: call.players()?,
        concept: words.chain([concept]).join(" "),
        missing: count - entries.len(),
        answer,
        entries,
    });
    list.record(&call.cx)
}

impl List {
    fn record(self: &Arc<Self>, cx: &Context) -> SourceResult<Record> {
        let is_complete = self.missing == 0 && self.answer.get(cx, "complete")? == true.into();
        let entries = (0..self.entries.len()).map(|place| self.entry(place));
        let mut record = Record::new()
            .with("equilibria", Value::list(entries))
            .with("count", self.entries.len())
            .with("finite", self.answer.get(cx, "finite")?)
            .with("complete", is_complete);
        for (name, is_cost) in self.units() {
            let distinct = self.entries.iter().map(|own| &own.payoffs).unique();
            record = record.with(
                name,
                Value::list(distinct.map(|own| self.payoffs(own, is_cost))),
            );
        }
        let parts = self
            .entries
            .iter()
            .map(|own| own.validity.clone())
            .collect();
        let record = finished(
            with_shared_play(record),
            &self.letters,
            self.answer.clone(),
            HOW,
            parts,
        );
        let list = self.clone();
        Ok(record.printed(move |cx, style| list.page(cx, style)))
    }

    /// The fields that hold payoffs, and whether as costs.
    fn units(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let costs = self.letters.game.in_costs().then_some(("costs", true));
        [("payoffs", false)].into_iter().chain(costs)
    }

    fn payoffs(&self, payoffs: &[Formula], is_cost: bool) -> Value {
        let signed = payoffs
            .iter()
            .map(|own| if is_cost { -own } else { own.clone() });
        Value::by_player(&self.players, signed.map(|own| self.letters.value(&own)))
    }

    fn entry(self: &Arc<Self>, place: usize) -> Record {
        let entry = &self.entries[place];
        let mut record = Record::new().with("strategies", &entry.strategies);
        for (name, is_cost) in self.units() {
            record = record.with(name, self.payoffs(&entry.payoffs, is_cost));
        }
        if let Some(outcome) = entry.outcome.clone() {
            record = record
                .lazy("outcome", move |cx| outcome(cx))
                .on_request("outcome");
        }
        let list = self.clone();
        let record = with_valid(
            with_play(record),
            &self.letters,
            vec![entry.validity.clone()],
        );
        record.printed(move |cx, style| {
            let mut page = Page::default();
            list.print_entry(cx, place, style, &mut page)?;
            Ok(page)
        })
    }

    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let count = self.entries.len();
        let noun = if count == 1 {
            "equilibrium"
        } else {
            "equilibria"
        };
        let mut page = Page::new(format!(
            "{count} {} {noun} of {}, in {} (exact)",
            self.concept,
            self.letters.game.name(),
            self.letters.listed()
        ));
        for place in 0..count.min(style.rows()) {
            self.print_entry(cx, place, style, page.gap())?;
        }
        page.rest(style.rows(), count, "").gap();

        // Whether the list is all of them is known only of the game as it stands.
        let blocks = self
            .answer
            .page(cx, style)
            .transpose()?
            .unwrap_or_default()
            .blocks;
        if let Some(Block::Heading(heading)) = blocks.first() {
            page.line(format!("For {}: {heading}.", self.letters.point_text()));
        }
        if self.missing > 0 {
            let rows = counted(self.missing, "row");
            page.line(format!("No formula was found for {rows} of that list."));
        }
        page.line("Other values may have other equilibria as well.");
        Ok(page)
    }

    fn print_entry(
        &self,
        cx: &Context,
        place: usize,
        style: &Style,
        page: &mut Page,
    ) -> SourceResult<()> {
        let entry = &self.entries[place];
        let valid = clause(cx, &self.letters, std::slice::from_ref(&entry.validity))?;
        let rows = entry.rows.iter().zip(&entry.payoffs).take(style.rows());
        let rows = rows.map(|([who, plays], payoff)| {
            vec![
                who.clone(),
                plays.clone(),
                self.letters.payoff_text(payoff, style),
            ]
        });
        page.line(format!("Equilibrium {}, {valid}:", place + 1))
            .table(
                ["player", "plays", style.unit()].map(String::from).into(),
                rows,
            )
            .rest(style.rows(), entry.rows.len(), "players");
        let replies = entry.replies.as_ref().map(|own| own(cx)).transpose()?;
        if let Some(rows) = replies.filter(|own| !own.is_empty()) {
            page.gap()
                .line("The replies, near the path:")
                .table(Vec::new(), rows);
        }
        Ok(())
    }
}
