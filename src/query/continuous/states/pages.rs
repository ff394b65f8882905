//! An equilibrium of a game with states and continuous moves in print, and the working behind it.

use itertools::Itertools;

use super::super::formulas::reply_row;
use super::super::working;
use super::position_text;
use super::strategies::Equilibrium;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::Label;
use selten_game::continuous_states::ContinuousStates;
use selten_solve::continuous::WholeReplies;
use selten_verify::equilibrium::continuous::ContinuousProfile;

pub const METHOD: &str = "fixed point of the values";

/// The states that one line of a list describes for each player, and that the working goes through.
const STATES_SHOWN: usize = 4;

/// `discount 9/10 and 4/5, horizon 3`.
pub fn terms(game: &ContinuousStates, style: &Style) -> String {
    let count = match game.discounts.iter().all_equal() {
        true => 1,
        false => game.discounts.len(),
    };
    let discounts = game.discounts.iter().take(count);
    let discounts = discounts.map(|own| style.number(own)).join(" and ");
    match game.horizon {
        Some(rounds) => format!("discount {discounts}, horizon {rounds}"),
        None => format!("discount {discounts}"),
    }
}

/// What a player does along a position's path: `x = 4`, or `High: x = 3; Low: x = 5`.
fn moves_text(found: &Equilibrium, position: usize, player: usize, style: &Style) -> String {
    let moves = &found.game().state(position).moves;
    let mut parts = Vec::new();
    for decision in moves.decisions_of(player) {
        let Some(choice) = &found.paths.0[position].choices[decision] else {
            continue;
        };
        let own = &moves.decisions[decision];
        let action = found.action(position, own, &style.shortened(choice.clone()));
        let text = match own.actions() {
            Some(_) => action.to_string(),
            None => format!("{} = {}", own.name, style.number(action)),
        };
        let mut labels = own.labels_seen().skip(1);
        parts.push(match labels.join(", ") {
            labels if labels.is_empty() => text,
            labels => format!("{labels}: {text}"),
        });
    }
    parts.join("; ")
}

/// A player's moves in the first few states, on one line.
pub fn strategy_text(found: &Equilibrium, player: usize, style: &Style) -> String {
    let mut parts = Vec::new();
    for position in 0..found.game().positions() {
        let text = moves_text(found, position, player, style);
        if text.is_empty() {
            continue;
        }
        if parts.len() == STATES_SHOWN && !style.in_full {
            parts.push("…".into());
            break;
        }
        parts.push(format!("{}: {text}", position_text(found.game(), position)));
    }
    parts.join("; ")
}

/// A row for each position, and then the replies to continuous moves.
pub fn print(
    cx: &Context,
    found: &Equilibrium,
    style: &Style,
    page: &mut Page,
) -> SourceResult<()> {
    let game = found.game();
    let noun = if style.in_costs { "cost" } else { "value" };
    let plural = if game.players.len() > 1 { "s" } else { "" };
    let mut header = vec!["state".into()];
    header.extend(game.players.iter().map(Label::to_string));
    header.push(format!("{noun}{plural}"));

    let mut rows = Vec::new();
    for (position, path) in found.paths.0.iter().enumerate().take(style.rows()) {
        let mut row = vec![position_text(game, position)];
        for player in 0..game.players.len() {
            row.push(moves_text(found, position, player, style));
        }
        let values = path.payoffs.iter().cloned();
        row.push(style.payoffs(values.map(|value| style.shortened(value))));
        rows.push(row);
    }
    page.table(header, rows)
        .rest(style.rows(), game.positions(), "");

    print_replies(cx, found, style, page)?;
    if found.view.may_be_undefined {
        page.gap()
            .line("Profiles at which a payoff is undefined are left out of the game.");
    }
    Ok(())
}

/// Those of the first round.
fn print_replies(
    cx: &Context,
    found: &Equilibrium,
    style: &Style,
    page: &mut Page,
) -> SourceResult<()> {
    let game = found.game();
    let mut replies = Vec::new();
    for (number, state) in game.states.iter().enumerate() {
        let decisions = state.moves.decisions.iter();
        let replying = decisions.positions(|own| own.numbers_seen().next().is_some());
        replies.extend(replying.map(|decision| (number, decision)));
    }
    let mut values = found.paths.0.iter().flat_map(|path| &path.payoffs);
    let is_rational = values.all(|value| value.as_rational().is_some());

    let mut rows = Vec::new();
    let mut lacks_formulas = !is_rational && !replies.is_empty();
    let mut done = 0;
    while is_rational && done < replies.len() && rows.len() < style.rows() {
        let (state, decision) = replies[done];
        let stage = found.paths.stage(game, state);
        let choices = &found.paths.0[state].choices;
        let regions = WholeReplies::new(&stage, choices, &cx.control).at(decision)?;
        lacks_formulas |= regions.is_none();
        for region in regions.into_iter().flatten() {
            rows.push(reply_row(&stage, decision, &region, style));
        }
        done += 1;
    }
    if !rows.is_empty() {
        let when = game.horizon.map_or("", |_| " in round 1");
        page.gap()
            .line(format!("The replies{when}:"))
            .gap()
            .table(Vec::new(), rows)
            .rest(done, replies.len(), "replies");
    }
    if lacks_formulas {
        page.gap()
            .line("Some replies have no short formula. `strategies` gives them as functions.");
    }
    Ok(())
}

/// What `explain` shows: each state as a game of its own, at the values of the equilibrium.
pub fn working(cx: &Context, found: Option<&Equilibrium>, style: &Style) -> SourceResult<Page> {
    let mut page = Page::new(
        "Each state is a game of its own, whose payoffs add the discounted values of the states that follow",
    );
    page.line(
        "The values are right if each state's game has an equilibrium that pays just those values.",
    );
    let Some(found) = found else {
        page.line("No values were found at which that holds with pure moves.");
        return Ok(page);
    };

    let game = found.game();
    let shown = if style.in_full {
        usize::MAX
    } else {
        STATES_SHOWN
    };
    for (position, path) in found.paths.0.iter().enumerate().take(shown) {
        page.gap()
            .line(format!("In {}:", position_text(game, position)));
        page.table(Vec::new(), continuations(found, position, path, style));
        let stage = found.paths.stage(game, position);
        let mut values = found.paths.0.iter().flat_map(|path| &path.payoffs);
        if values.all(|value| value.as_rational().is_some()) {
            working::add_problems(cx, &stage, path, style, page.gap())?;
        }
    }
    page.rest(shown, game.positions(), "states");
    Ok(page)
}

/// A row for what each next state is worth now, and one for what the equilibrium of the position pays.
fn continuations(
    found: &Equilibrium,
    position: usize,
    path: &ContinuousProfile,
    style: &Style,
) -> Vec<Vec<String>> {
    let game = found.game();
    let mut rows = Vec::new();
    for next in game.successors(position).into_iter().take(style.rows()) {
        let values = game.discounts.iter().zip(&found.paths.0[next].payoffs);
        let mut products = values.map(|(discount, value)| {
            let value = style.payoff(style.shortened(value.clone()));
            format!("{} × ({value})", style.number(discount))
        });
        let going_on = format!("going on to {} adds", position_text(game, next));
        rows.push(vec![going_on, products.join(", ")]);
    }
    let values = path.payoffs.iter().map(|own| style.shortened(own.clone()));
    rows.push(vec![
        "the equilibrium then pays".into(),
        style.payoffs(values),
    ]);
    rows
}
