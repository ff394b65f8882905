//! Equilibria of a table as a result: pure ones of any number of players, and the sets of two.

use std::sync::Arc;

use super::{Subject, outcomes, pure_cell};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listing, Sections};
use crate::query::common::mixtures::hull_text;
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Table;
use selten_math::{Control, Rational, Result};
use selten_solve::set::{EquilibriumSet, Piece, Shape};
use selten_verify::equilibrium::table::{Cell, MixedProfile};

/// A profile of a table, in either of the forms in which it is kept.
pub(super) trait TableProfile: Sized + Send + Sync + 'static {
    /// By player, by action.
    fn mixes(&self, table: &Table) -> Vec<Vec<Rational>>;

    fn payoffs(&self, table: &Table) -> Vec<Value>;

    fn is_member(
        set: &EquilibriumSet<Self>,
        table: &Table,
        mixes: &[Vec<Rational>],
        control: &Control,
    ) -> Result<bool>;

    fn describe_piece(_: &List<Self>, _: &Piece, _: &Style) -> Option<String> {
        None
    }
}

impl TableProfile for Cell {
    fn mixes(&self, table: &Table) -> Vec<Vec<Rational>> {
        table.pure_profile(self.0)
    }

    fn payoffs(&self, table: &Table) -> Vec<Value> {
        table
            .payoffs_at(self.0)
            .into_iter()
            .map(Value::from)
            .collect()
    }

    /// Cells are listed in order.
    fn is_member(
        set: &EquilibriumSet<Cell>,
        table: &Table,
        mixes: &[Vec<Rational>],
        _: &Control,
    ) -> Result<bool> {
        let Some(cell) = pure_cell(table, mixes) else {
            return Ok(false);
        };
        Ok(set
            .corners
            .binary_search_by_key(&cell, |corner| corner.0)
            .is_ok())
    }
}

impl TableProfile for MixedProfile {
    fn mixes(&self, _: &Table) -> Vec<Vec<Rational>> {
        self.profile.clone()
    }

    fn payoffs(&self, _: &Table) -> Vec<Value> {
        self.payoffs.iter().map(Value::from).collect()
    }

    fn is_member(
        set: &EquilibriumSet<MixedProfile>,
        _: &Table,
        mixes: &[Vec<Rational>],
        control: &Control,
    ) -> Result<bool> {
        set.contains(mixes, control)
    }

    fn describe_piece(list: &List<Self>, piece: &Piece, style: &Style) -> Option<String> {
        let Subject { table, players, .. } = &list.subject;
        let first = hull_text(style, table.actions(0), &list.set.strategies_in(piece, 0));
        let Shape::Product(_) = piece.shape else {
            return Some(format!("both play the same: {first}"));
        };
        let second = hull_text(style, table.actions(1), &list.set.strategies_in(piece, 1));
        Some(format!(
            "{} plays {first}; {} plays {second}",
            players[0], players[1]
        ))
    }
}

pub(super) struct List<P> {
    pub game: Game,
    pub subject: Subject,
    pub set: EquilibriumSet<P>,
    /// Sentences under the table.
    pub notes: Vec<String>,
}

impl<P: TableProfile> List<P> {
    /// The result, with its working and its picture.
    pub fn record(self, call: &Call, method: &'static str) -> SourceResult<Record> {
        let list = Arc::new(self);
        let record = listing::record(call, super::equilibria::noun(call), method, list.clone())?;

        let explained = list.clone();
        let record = list.subject.explained(record, move |working| {
            if method == "milp" {
                working.milp();
            } else {
                working.best_responses()?;
            }
            working.indifference(explained.set.corners.len(), |entry| explained.mixes(entry))
        });

        let drawn = list.clone();
        Ok(list.subject.drawn(record, move |subject, style| {
            let profiles = (0..drawn.set.corners.len()).map(|entry| drawn.mixes(entry));
            let cells: Vec<usize> = profiles
                .clone()
                .filter_map(|profile| pure_cell(&subject.table, &profile))
                .collect();
            subject.responses(style, &cells, profiles)
        }))
    }

    fn mixes(&self, entry: usize) -> Vec<Vec<Rational>> {
        self.set.corners[entry].mixes(&self.subject.table)
    }
}

impl<P: TableProfile> Listing for List<P> {
    type Profile = P;

    fn set(&self) -> &EquilibriumSet<P> {
        &self.set
    }

    fn payoffs(&self, profile: &P) -> Vec<Value> {
        profile.payoffs(&self.subject.table)
    }

    fn strategies(&self, _: &Context, profile: &P) -> SourceResult<Value> {
        Ok(self
            .subject
            .profile_value(&profile.mixes(&self.subject.table)))
    }

    fn describe(&self, profile: &P, style: &Style) -> Vec<String> {
        let mixes = profile.mixes(&self.subject.table);
        (0..mixes.len())
            .map(|player| self.subject.mix_text(style, player, &mixes[player]))
            .collect()
    }

    fn describe_piece(&self, piece: &Piece, style: &Style) -> Option<String> {
        P::describe_piece(self, piece, style)
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let table = &*self.subject.table;
        let given = Profile::read(cx, table, profile)?;
        if given.has_irrational() {
            bail!(
                "`in` needs a profile of exact probabilities; `verify` with `epsilon=` takes approximate ones"
            );
        }
        let mixes = (0..table.players().len())
            .map(|player| given.require(table, player, 0))
            .collect::<SourceResult<Vec<_>>>()?;
        Ok(P::is_member(&self.set, table, &mixes, &cx.control)?)
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        record
            .lazy("outcome", move |cx| {
                outcomes::outcome(cx, &self.game, &self.subject, &self.mixes(entry))
            })
            .on_request("outcome")
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        usual.corners(page);
        usual.pieces(page);
        page.gap();
        for note in &self.notes {
            page.line(note);
        }
        Ok(())
    }
}
