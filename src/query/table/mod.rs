//! The queries on games in strategic form, other than those for the mixed equilibria of three players or more.
//!
//! Each file holds the records of a few queries, calls their solvers, and words their answers. None searches.

mod commitment;
pub(super) mod correlation;
mod description;
mod dominance;
mod equilibria;
mod figures;
mod lists;
pub(super) mod objective;
mod outcomes;
mod pareto;
pub(super) mod punishment;
mod security;
pub(super) mod selection;
mod value;
mod verify;
mod working;

use crate::diagnostic::{At, SourceResult};
use crate::query::common::needs::{CONSTANT_SUM, SYMMETRIC_TABLE, TWO_PLAYERS};
use crate::query::common::phrase::abridged;
use crate::query::tree::LISTING;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Apart, Asks, Needs, When, WordsNeed};
use crate::runtime::catalogue::{Area, Case, Condition};
use crate::runtime::eval::Kind;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::{Label, Table};
use selten_math::Rational;
use std::sync::Arc;

const TABLE: &[Kind] = &[Kind::Table];

pub(super) const ONE_OBJECTIVE: Condition = Apart(
    &["maximize"],
    &["minimize"],
    "one function is made as large, or as small, as it can be",
);

pub static AREA: Area = Area {
    queries: &[
        dominance::DOMINATED,
        dominance::ELIMINATE,
        dominance::RATIONALIZABLE,
        security::MAXMIN,
        security::MINMAX,
        correlation::CORRELATED,
        commitment::COMMIT,
        pareto::PARETO,
    ],
    cases: &[
        description::SHOW,
        Case::new("info", TABLE, description::info),
        Case::new("expected", TABLE, outcomes::expected).honouring(&["profile"]),
        Case::new("best_response", TABLE, outcomes::best_response)
            .honouring(&["player", "profile"]),
        verify::VERIFY,
        Case::new("equilibria", TABLE, equilibria::equilibria)
            .honouring(LISTING)
            .words(equilibria::WORDS)
            .provided(&[
                WordsNeed(&["ess"], &TWO_PLAYERS),
                When(|call| {
                    Ok(call.players()?.len() == 2
                        || (equilibria::is_pure(call) && !call.has("perfect")))
                }),
                WordsNeed(&["ess", "symmetric"], &SYMMETRIC_TABLE),
            ]),
        selection::SELECT,
        Case::new("value", TABLE, value::value).provided(&[Needs(&CONSTANT_SUM)]),
        Case::new("dominated", TABLE, dominance::dominated).honouring(&["weak", "pure"]),
        Case::new("eliminate", TABLE, dominance::eliminate).honouring(&["weak", "pure"]),
        Case::new("rationalizable", TABLE, dominance::rationalizable),
        Case::new("maxmin", TABLE, security::maxmin).honouring(&["pure"]),
        Case::new("minmax", TABLE, security::minmax).honouring(&["pure", "independent"]),
        Case::new("correlated", TABLE, correlation::best)
            .honouring(&["coarse", "maximize", "minimize"])
            .provided(&[ONE_OBJECTIVE]),
        Case::new("correlated", TABLE, correlation::corners)
            .honouring(&["coarse", "corners"])
            .provided(&[Asks(&["corners"])]),
        Case::new("commit", TABLE, commitment::commit)
            .honouring(&["player"])
            .provided(&[Needs(&TWO_PLAYERS)]),
        Case::new("pareto", TABLE, pareto::pareto),
    ],
    ..Area::EMPTY
};

/// The game that a call is about, and the ways in which its parts become values and text.
#[derive(Clone)]
struct Subject {
    name: Arc<str>,
    table: Arc<Table>,
    players: Arc<[Label]>,
}

impl Subject {
    fn of(call: &Call) -> SourceResult<Subject> {
        let game = call.game()?;
        let table = game.table(&call.cx)?;
        Ok(Subject {
            name: game.name().into(),
            players: table.players().into(),
            table,
        })
    }

    /// By player, the action that corresponds to each of the first player's.
    fn symmetry(&self) -> Vec<Vec<usize>> {
        self.table
            .symmetry()
            .expect("the case needs a symmetric game")
    }

    fn by_player<T: Into<Value>>(&self, items: impl IntoIterator<Item = T>) -> Value {
        Value::by_player(&self.players, items)
    }

    /// A map from the players.
    fn for_each_player(&self, value: impl Fn(usize) -> Value) -> Value {
        Value::map(
            self.players
                .iter()
                .enumerate()
                .map(|(player, name)| (name, value(player))),
        )
    }

    fn profile_value(&self, profile: &[Vec<Rational>]) -> Value {
        self.for_each_player(|player| {
            Value::map(self.table.actions(player).iter().zip(&profile[player]))
        })
    }

    fn actions_at(&self, cell: usize) -> impl Iterator<Item = &Label> {
        (0..self.players.len())
            .map(move |player| &self.table.actions(player)[self.table.action_at(cell, player)])
    }

    fn cell_value(&self, cell: usize) -> Value {
        self.by_player(self.actions_at(cell))
    }

    fn cell_text(&self, cell: usize) -> String {
        Label::Tuple(self.actions_at(cell).cloned().collect()).to_string()
    }

    fn mix_text(&self, style: &Style, player: usize, mix: &[Rational]) -> String {
        style.mix(self.table.actions(player), mix)
    }

    /// The same, from the actions that are used.
    fn mixture_text(&self, style: &Style, player: usize, mixture: &[(usize, Rational)]) -> String {
        let actions: Vec<&Label> = mixture
            .iter()
            .map(|&(action, _)| &self.table.actions(player)[action])
            .collect();
        style.mix(&actions, mixture.iter().map(|(_, weight)| weight))
    }

    /// Adds a table with a row for each player.
    fn tabulate(
        &self,
        page: &mut Page,
        style: &Style,
        header: &[&str],
        row: impl Fn(usize) -> Vec<String>,
    ) {
        let mut titles = Vec::from_iter(header.iter().map(ToString::to_string));
        if !titles.is_empty() {
            titles.insert(0, String::new());
        }
        let mut rows = Vec::new();
        for (player, name) in self.players.iter().enumerate().take(style.rows()) {
            rows.push([vec![name.to_string()], row(player)].concat());
        }
        page.table(titles, rows)
            .rest(style.rows(), self.players.len(), "players");
    }

    /// The user's profile, in which `absent` need not have a strategy.
    fn read_profile(&self, call: &Call, absent: Option<usize>) -> SourceResult<Vec<Vec<Rational>>> {
        let profile = call.profile(&*self.table)?;
        let mut mixes = vec![Vec::new(); self.players.len()];
        for (player, mix) in mixes.iter_mut().enumerate() {
            if Some(player) != absent {
                *mix = profile
                    .require(&*self.table, player, 0)
                    .at(call.span_of("profile"))?;
            }
        }
        Ok(mixes)
    }
}

/// Adds the fields that every exact answer has.
fn solved(record: Record, method: &'static str) -> Record {
    record.with("exact", true).with("method", method)
}

fn accuracy(style: &Style) -> &'static str {
    if style.is_rounded {
        "approximate"
    } else {
        "exact"
    }
}

/// The cell of a profile in which nobody mixes.
fn pure_cell(table: &Table, profile: &[Vec<Rational>]) -> Option<usize> {
    let actions: Option<Vec<usize>> = profile
        .iter()
        .map(|mix| mix.iter().position(Rational::is_one))
        .collect();
    Some(table.cell(&actions?))
}
