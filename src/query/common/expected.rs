//! The answer of `expected`, for every kind of game.

use std::sync::Arc;

use selten_game::Label;
use selten_math::Real;

use super::phrase::{Details, Phrase, player_names, unless_exact};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};

type StrategyText = dyn Fn(usize, &Style) -> String + Send + Sync;

/// What a profile pays each player.
pub struct Expectation {
    pub players: Arc<[Label]>,
    pub is_exact: bool,
    /// How the payoffs are meant, for the heading: `ex ante`.
    pub terms: Option<Phrase>,
    /// A player's strategy, where it fits in a column.
    pub strategy_text: Option<Box<StrategyText>>,
    /// Players who fare alike, and share a row. If it is empty, each has their own.
    pub groups: Vec<Vec<usize>>,
    pub details: Details,
    /// How far the payoffs may be off, where they are integrals.
    pub error: Option<Real>,
    game: String,
    payoffs: Vec<Value>,
    method: &'static str,
}

impl Expectation {
    pub fn new(
        call: &Call,
        payoffs: impl IntoIterator<Item = impl Into<Value>>,
        method: &'static str,
    ) -> SourceResult<Expectation> {
        Ok(Expectation {
            players: call.players()?,
            is_exact: true,
            terms: None,
            strategy_text: None,
            groups: Vec::new(),
            details: Details::default(),
            error: None,
            game: call.game()?.name().to_string(),
            payoffs: payoffs.into_iter().map(Into::into).collect(),
            method,
        })
    }

    pub fn into_record(self) -> Record {
        let mut record =
            Record::new().with("payoffs", Value::by_player(&self.players, &self.payoffs));
        if let Some(error) = &self.error {
            record = record.with("error", error);
        }
        record
            .with("exact", self.is_exact)
            .with("method", self.method)
            .printed(move |cx, style| self.page(cx, style))
    }

    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let mut heading = format!("Expected {}s in {}", style.unit(), self.game);
        if let Some(terms) = &self.terms {
            heading += &format!(", {}", terms.text(style));
        }
        let mut page = Page::new(heading + unless_exact(self.is_exact));

        let header = match self.strategy_text {
            Some(_) => vec![String::new(), "plays".into(), style.unit().into()],
            None => Vec::new(),
        };
        let count = match self.groups.len() {
            0 => self.players.len(),
            groups => groups,
        };
        let rows = (0..count.min(style.rows())).map(|row| match self.groups.get(row) {
            Some(members) => self.row(members, style),
            None => self.row(&[row], style),
        });
        page.table(header, rows)
            .rest(style.rows(), count, "rows")
            .gap();

        self.details.write(cx, style, &mut page)?;
        Ok(page)
    }

    fn row(&self, members: &[usize], style: &Style) -> Vec<String> {
        let mut row = vec![player_names(&self.players, members)];
        if let Some(strategy_text) = &self.strategy_text {
            row.push(strategy_text(members[0], style));
        }
        row.push(style.payoff(&self.payoffs[members[0]]));
        row
    }
}
