//! The answer of `best_response`, for every kind of game.

use selten_game::Label;
use selten_math::Rational;
use selten_verify::Tolerance;

use super::phrase::{Details, abridged, unless_exact};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};

/// What the player after `player=` does best to do, and what it pays.
pub struct BestResponse {
    pub is_exact: bool,
    pub details: Details,
    who: Label,
    game: String,
    best: Best,
    payoff: Value,
    method: &'static str,
}

pub enum Best {
    /// For one move among finitely many actions.
    Actions(Comparison),
    /// For one continuous move: each best number.
    Numbers(Vec<Value>),
    /// For one continuous move that makes no difference: the ends of its interval.
    Interval(Vec<Value>),
    /// For one continuous move whose payoff is only approached. The details say how.
    Unattained,
    /// For a player who moves more than once. The details say what it is.
    Strategy,
}

/// What each of a player's actions pays.
pub struct Comparison {
    actions: Vec<Label>,
    payoffs: Vec<Rational>,
    /// In order. Those that only rounding keeps from the highest payoff are among them.
    best: Vec<usize>,
}

impl Comparison {
    pub fn new(
        player: usize,
        actions: &[Label],
        payoffs: Vec<Rational>,
        tolerance: &Tolerance,
    ) -> Comparison {
        Comparison {
            actions: actions.to_vec(),
            best: tolerance.best_actions(player, &payoffs),
            payoffs,
        }
    }

    fn best_actions(&self) -> impl ExactSizeIterator<Item = &Label> {
        self.best.iter().map(|&action| &self.actions[action])
    }

    fn is_best(&self, action: usize) -> bool {
        self.best.binary_search(&action).is_ok()
    }

    fn print(&self, page: &mut Page, style: &Style) {
        // If not all fit, the best come first.
        let mut order = Vec::from_iter(0..self.actions.len());
        if order.len() > style.rows() {
            order.sort_by_key(|&action| !self.is_best(action));
        }
        let mut rows = Vec::new();
        for &action in order.iter().take(style.rows()) {
            let mark = if self.is_best(action) { "best" } else { "" };
            let payoff = style.payoff(&self.payoffs[action]);
            rows.push(vec![self.actions[action].to_string(), payoff, mark.into()]);
        }
        page.table(vec!["action".into(), style.unit().into()], rows)
            .rest(style.rows(), order.len(), "actions");
    }
}

impl BestResponse {
    pub fn new(
        call: &Call,
        best: Best,
        payoff: impl Into<Value>,
        method: &'static str,
    ) -> SourceResult<BestResponse> {
        Ok(BestResponse {
            is_exact: true,
            details: Details::default(),
            who: call.players()?[call.player()?].clone(),
            game: call.game()?.name().to_string(),
            best,
            payoff: payoff.into(),
            method,
        })
    }

    /// The whole answer in a game where each player moves once, so that an action is a strategy.
    pub fn among(
        call: &Call,
        comparison: Comparison,
        method: &'static str,
    ) -> SourceResult<Record> {
        let strategy = Value::from(&comparison.actions[comparison.best[0]]);
        let payoff = comparison
            .best
            .iter()
            .map(|&action| &comparison.payoffs[action])
            .max();
        let payoff = payoff.cloned().unwrap_or_default();
        let response = BestResponse::new(call, Best::Actions(comparison), payoff, method)?;
        Ok(response.into_record(move || strategy.clone()))
    }

    /// `strategy` makes one best strategy, if it is read.
    pub fn into_record(self, strategy: impl Fn() -> Value + Send + Sync + 'static) -> Record {
        let record = match &self.best {
            Best::Actions(comparison) => {
                Record::new().with("actions", Value::list(comparison.best_actions()))
            }
            Best::Numbers(numbers) | Best::Interval(numbers) => {
                Record::new().with("actions", Value::list(numbers))
            }
            Best::Unattained => Record::new().with("actions", Value::list::<Value>([])),
            Best::Strategy => Record::new(),
        };
        record
            .lazy("strategy", move |_| Ok(strategy()))
            .with("payoff", &self.payoff)
            .with("exact", self.is_exact)
            .with("method", self.method)
            .printed(move |cx, style| self.page(cx, style))
    }

    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let mut page = Page::new(self.heading(style) + unless_exact(self.is_exact));
        if let Best::Actions(comparison) = &self.best {
            comparison.print(&mut page, style);
        }
        self.details.write(cx, style, &mut page)?;
        Ok(page)
    }

    /// `Ann's best response in Chicken is Dare, with the payoff 7`.
    fn heading(&self, style: &Style) -> String {
        let BestResponse { who, game, .. } = self;
        let payoff = format!("the {} {}", style.unit(), style.payoff(&self.payoff));
        let (count, best) = match &self.best {
            Best::Strategy => return format!("{who}'s best response in {game} has {payoff}"),
            Best::Unattained => {
                return format!(
                    "{who} has no best response in {game}, but can come ever nearer to {payoff}"
                );
            }
            Best::Actions(comparison) => (
                comparison.best.len(),
                abridged(style, comparison.best_actions()),
            ),
            Best::Numbers(numbers) => (numbers.len(), style.numbers(numbers)),
            Best::Interval(ends) => {
                let ends = Vec::from_iter(ends.iter().map(|end| style.number(end)));
                (1, format!("anything from {}", ends.join(" to ")))
            }
        };
        match count {
            1 => format!("{who}'s best response in {game} is {best}, with {payoff}"),
            _ => format!("{who}'s best responses in {game} are {best}, with {payoff}"),
        }
    }
}
