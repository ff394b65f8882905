//! `show` and `info` of a game with continuous actions or types.

use std::sync::Arc;

use selten_game::continuous::{Continuous, Decision, Node, Range};

use super::formulas::piece_text;
use super::profiles::seen_text;
use super::{figures, names};
use crate::diagnostic::{SourceResult, listed};
use crate::query::common::info::{Info, Size};
use crate::query::common::phrase::{Details, header};
use crate::query::common::show::{self, Description};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::{View, view};
use crate::runtime::value::{Page, Record, Style};

pub fn show(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let record = show::record(call, view.clone())?;
    Ok(record.drawn(move |_, style| figures::tree(&view.game, None, style)))
}

fn kind(game: &Continuous) -> String {
    let what = if game.has_continuous_types() {
        "types"
    } else {
        "actions"
    };
    format!("a game with continuous {what}")
}

impl Description for Arc<View> {
    fn summary(&self, _: &Context, _: &Style) -> SourceResult<String> {
        Ok(kind(&self.game))
    }

    fn print(&self, _: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        let game = &self.game;
        let names = names(game, "");
        let rows = game.decisions.iter().take(style.rows()).map(|decision| {
            vec![
                match decision.range {
                    Range::Draw { is_type: false, .. } => "Chance".into(),
                    _ => game.players[decision.player].to_string(),
                },
                range_text(decision, &names),
                seen_text(game, decision),
            ]
        });
        page.table(header(["player", "chooses", "having seen"]), rows)
            .rest(style.rows(), game.decisions.len(), "moves")
            .gap();

        if !has_formulas(game) {
            return Ok(());
        }
        let pieces = game.pieces(0, &|_| 0).unwrap_or_default();
        let shown = pieces.len().min(style.rows() / 5);
        for piece in &pieces[..shown] {
            if !piece.signs.is_empty() {
                page.gap()
                    .line(format!("Where {}:", piece_text(piece, &names, style)));
            }
            for (player, payoff) in game
                .players
                .iter()
                .zip(game.payoffs(&piece.leaves))
                .take(style.rows() / 5)
            {
                if style.in_costs {
                    page.line(format!("{player} pays {}", (-payoff).text(&names)));
                } else {
                    page.line(format!("{player} gets {}", payoff.text(&names)));
                }
            }
        }
        page.rest(shown, pieces.len(), "cases");
        Ok(())
    }
}

pub fn range_text(decision: &Decision, names: &[&str]) -> String {
    match &decision.range {
        Range::Interval(low, high) => format!(
            "{} from {} to {}",
            decision.name,
            low.text(names),
            high.as_ref().map_or("inf".into(), |high| high.text(names))
        ),
        Range::Actions(actions) => listed(actions, "or"),
        Range::Draw { law, is_type: true } => format!("has a type from {}", law.text(names)),
        Range::Draw { law, .. } => format!("{} from {}", decision.name, law.text(names)),
    }
}

/// Whether each player's payoff is a formula in the moves, in each case that the rules test for.
fn has_formulas(game: &Continuous) -> bool {
    let mut decisions = game.decisions.iter();
    decisions.all(|decision| decision.interval().is_some())
        && !game
            .nodes
            .iter()
            .any(|node| matches!(node, Node::Chance(branches) if branches.len() > 1))
}

pub fn info(call: &Call) -> SourceResult<Record> {
    let game = &view(&call.cx, call.game()?)?.game;

    // With perfect information, every move starts a subgame.
    let mut nodes = game.nodes.iter().zip(&game.stages);
    let has_perfect_information =
        nodes.all(|(node, stage)| !matches!(node, Node::Move(..)) || stage.is_some());
    let info = Info {
        kind: kind(game),
        size: Size::Infinite,
        is_zero_sum: game.nodes.iter().all(pays_nothing_in_all),
        is_symmetric: None,
        has_perfect_recall: true,
        has_perfect_information,
        details: Details::default(),
    };
    info.into_record(call)
}

pub fn pays_nothing_in_all(node: &Node) -> bool {
    let Node::Leaf(payoffs) = node else {
        return true;
    };
    let sum = payoffs.iter().cloned().reduce(|sum, payoff| sum + payoff);
    sum.is_some_and(|sum| sum.is_zero())
}
