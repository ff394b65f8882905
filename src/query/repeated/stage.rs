//! `value`, `show` and `info`: the questions about a repeated game that its stage game answers.

use selten_game::Table;
use selten_game::repeated::{Horizon, Repeated};
use selten_game::tree::TreeSize;
use selten_math::{Integer, Rational};

use super::game::{rules, units};
use crate::diagnostic::SourceResult;
use crate::query::common::info::{Info, Size, simultaneous_subgames};
use crate::query::common::phrase::Phrase;
use crate::query::common::show::{self, Description};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::repeated::horizon;
use crate::runtime::value::{Page, Record, Style};

/// The answer to the same question about the stage game.
struct StageAnswer {
    record: Record,
    horizon: Horizon,
}

impl StageAnswer {
    fn of(call: &Call) -> SourceResult<StageAnswer> {
        let game = call.game()?;
        let stage = game.base().unwrap_or(game);
        Ok(StageAnswer {
            record: call.again(&call.cx, stage.clone(), &[]).answer()?,
            horizon: horizon(game).cloned().unwrap_or(Horizon::Average),
        })
    }

    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        Ok(self.record.page(cx, style).transpose()?.unwrap_or_default())
    }
}

/// In a constant-sum game the past is no use to either player, so each repeats a strategy that is optimal in one round.
pub fn value(call: &Call) -> SourceResult<Record> {
    let stage = StageAnswer::of(call)?;
    let name = call.game()?.name().to_string();
    let value = stage.record.get(&call.cx, "value")?.rounded()? * total_weight(&stage.horizon);
    let record = Record::new()
        .with("value", &value)
        .with("strategies", stage.record.get(&call.cx, "strategies")?)
        .with("exact", true)
        .with("method", "the stage game's value");
    Ok(record.printed(move |cx, style| {
        let units = units(&stage.horizon, style);
        let mut page = Page::new(format!("{name} has the value {}", style.payoff(&value)));
        page.line(format!(
            "Values are {units}. Each round is played as the stage game is:"
        ));
        page.gap().append(stage.page(cx, style)?);
        Ok(page)
    }))
}

/// What a payoff of 1 in every round is worth.
fn total_weight(horizon: &Horizon) -> Rational {
    match horizon {
        Horizon::Average => Rational::ONE,
        Horizon::Discounted(discount) => (Rational::ONE - discount).recip(),
        Horizon::Finite { rounds, discount } if discount.is_one() => (*rounds).into(),
        Horizon::Finite { rounds, discount } => {
            (Rational::ONE - discount.pow(*rounds as i64)) / (Rational::ONE - discount)
        }
    }
}

pub fn show(call: &Call) -> SourceResult<Record> {
    let stage = StageAnswer::of(call)?;
    let figure = stage.record.figure();
    let record = show::record(call, stage)?;
    Ok(match figure {
        Some(figure) => record.drawn(move |cx, style| figure(cx, style)),
        None => record,
    })
}

impl Description for StageAnswer {
    fn summary(&self, _: &Context, style: &Style) -> SourceResult<String> {
        let units = units(&self.horizon, style);
        Ok(format!(
            "all see each round's actions, and {}s are {units}",
            style.unit()
        ))
    }

    fn print(&self, cx: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        page.append(self.page(cx, style)?);
        Ok(())
    }
}

pub fn info(call: &Call) -> SourceResult<Record> {
    let Repeated { stage, horizon } = rules(call)?;
    let is_zero_sum = stage.constant_sum() == Some(Rational::ZERO);
    let mut info = Info::simultaneous(
        "a repeated game",
        stage.sizes(),
        is_zero_sum,
        stage.is_symmetric(),
    );
    info.size = match horizon.rounds() {
        Some(rounds) => Size::Tree(tree_size(&stage, rounds)),
        None => Size::Infinite,
    };
    info.details.line(Phrase::new(move |style| {
        format!("Its {}s are {}.", style.unit(), units(&horizon, style))
    }));
    info.into_record(call)
}

/// The tree has a copy of the stage game's after each history that is not yet a whole play.
fn tree_size(stage: &Table, rounds: usize) -> TreeSize {
    let plays = Integer::from(stage.cells()).pow(rounds);
    let histories = match stage.cells() {
        1 => rounds.into(),
        cells => (&plays - Integer::ONE) / (cells - 1),
    };

    // In each copy, a player has a node for each choice of those before them.
    let sizes = stage.sizes();
    let decisions: usize = (0..sizes.len())
        .map(|player| sizes[..player].iter().product::<usize>())
        .sum();
    TreeSize {
        nodes: &histories * decisions + plays,
        infosets: &histories * sizes.len(),
        subgames: histories * simultaneous_subgames(&sizes),
    }
}
