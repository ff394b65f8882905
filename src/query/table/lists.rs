//! Equilibria of a table as a result: pure ones of any number of players, and the sets of two.

use std::sync::Arc;

use super::{Subject, outcomes};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listed, Summary};
use crate::query::common::mixtures::hull_text;
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::Rational;
use selten_solve::bimatrix::{ConvexSet, Equilibria};

pub(super) enum Entries {
    /// Cells, in order.
    Pure(Vec<usize>),
    Mixed(Box<Equilibria>),
}

pub(super) struct List {
    pub game: Game,
    pub subject: Subject,
    pub entries: Entries,
    /// Sentences under the table.
    pub notes: Vec<String>,
}

impl List {
    /// The result, with its working and its picture.
    pub fn record(self, call: &Call, summary: Summary) -> SourceResult<Record> {
        let list = Arc::new(self);
        let is_milp = summary.method == "milp";
        let explained = list.clone();
        let drawn = list.clone();
        let record = list.subject.explained(
            listing::record(call, summary, list.clone())?,
            move |working| {
                if is_milp {
                    working.milp();
                } else {
                    working.best_responses()?;
                }
                working.indifference(explained.count(), |entry| explained.profile(entry))
            },
        );
        Ok(list.subject.drawn(record, move |subject, style| {
            let profiles = (0..drawn.count()).map(|entry| drawn.profile(entry));
            let cells: Vec<usize> = profiles
                .clone()
                .filter_map(|profile| super::pure_cell(&subject.table, &profile))
                .collect();
            subject.responses(style, &cells, profiles)
        }))
    }

    fn profile(&self, entry: usize) -> Vec<Vec<Rational>> {
        match &self.entries {
            Entries::Pure(cells) => self.subject.table.pure_profile(cells[entry]),
            Entries::Mixed(all) => all.corners[entry].profile.clone(),
        }
    }

    fn set_text(&self, all: &Equilibria, set: &ConvexSet, style: &Style) -> String {
        let Subject { table, players, .. } = &self.subject;
        let sides = all.sides(set);
        let text = |player: usize| hull_text(style, table.actions(player), &sides[player]);
        match all.matching {
            Some(_) => format!("both play the same: {}", text(0)),
            None => format!(
                "{} plays {}; {} plays {}",
                players[0],
                text(0),
                players[1],
                text(1)
            ),
        }
    }
}

impl Listed for List {
    fn count(&self) -> usize {
        match &self.entries {
            Entries::Pure(cells) => cells.len(),
            Entries::Mixed(all) => all.corners.len(),
        }
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        match &self.entries {
            Entries::Pure(cells) => self
                .subject
                .table
                .payoffs_at(cells[entry])
                .into_iter()
                .map(Value::from)
                .collect(),
            Entries::Mixed(all) => all.corners[entry].payoffs.iter().map(Value::from).collect(),
        }
    }

    fn component(&self, entry: usize) -> usize {
        match &self.entries {
            Entries::Pure(_) => entry,
            Entries::Mixed(all) => all.structure.component_of[entry],
        }
    }

    fn strategies(&self, _: &Context, entry: usize) -> SourceResult<Value> {
        Ok(self.subject.profile_value(&self.profile(entry)))
    }

    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        self.profile(entry)
            .iter()
            .enumerate()
            .map(|(player, mix)| self.subject.mix_text(style, player, mix))
            .collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let table = &*self.subject.table;
        let given = Profile::read(cx, table, profile)?;
        if given.has_irrational() {
            crate::bail!(
                "`in` needs a profile of exact probabilities; `verify` with `epsilon=` takes approximate ones"
            );
        }
        let mixes = (0..table.players().len())
            .map(|player| given.require(table, player, 0))
            .collect::<SourceResult<Vec<_>>>()?;
        Ok(match &self.entries {
            Entries::Pure(cells) => super::pure_cell(table, &mixes)
                .is_some_and(|cell| cells.binary_search(&cell).is_ok()),
            Entries::Mixed(all) => all.contains(&mixes, &cx.control)?,
        })
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let outcome = move |cx: &Context| {
            outcomes::outcome(cx, &self.game, &self.subject, &self.profile(entry))
        };
        record.lazy("outcome", outcome).on_request("outcome")
    }

    fn body(
        &self,
        _: &Context,
        style: &Style,
        page: &mut Page,
        table: &dyn Fn(&mut Page),
    ) -> SourceResult<()> {
        table(page);
        if let Entries::Mixed(all) = &self.entries
            && !all.structure.is_finite()
        {
            let sets: Vec<_> = all
                .structure
                .sets
                .iter()
                .filter(|set| set.left.len() + set.right.len() > 2)
                .collect();
            let shown = sets.len().min(style.rows());
            let row = |set: &&ConvexSet| {
                let piece = (all.structure.components > 1)
                    .then(|| format!("component {}", set.component + 1));
                piece
                    .into_iter()
                    .chain([self.set_text(all, set, style)])
                    .collect()
            };
            page.gap().line(format!(
                "Between the corners, every profile in {} is one too:",
                if sets.len() == 1 {
                    "this set"
                } else {
                    "these sets"
                }
            ));
            page.table(Vec::new(), sets[..shown].iter().map(row))
                .rest(shown, sets.len(), "sets");
        }
        page.gap();
        self.notes.iter().for_each(|note| _ = page.line(note));
        Ok(())
    }
}
