//! `show` and `info` of a game with states.

use std::sync::Arc;

use itertools::Itertools;
use selten_game::Label;
use selten_game::states::Infoset;
use selten_math::Rational;

use super::figure;
use super::view::View;
use crate::diagnostic::{SourceResult, counted};
use crate::query::common::info::{Info, Size};
use crate::query::common::phrase::{Details, header};
use crate::query::common::show::{self, Description};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};

/// A stage at which two players move is a grid if it has at most this many columns.
const GRID_COLUMNS: usize = 5;

pub fn info(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let stages = view.stationary();
    let states = view.names().len();
    let infosets = view.sets().len();
    let controller = stages.controller();
    let is_separable = stages.is_separable();

    let mut details = Details::default();
    details.line(format!(
        "It has {} and {}.",
        counted(states, "state"),
        counted(infosets, "information set")
    ));
    if controller.is_some() {
        details
            .line("It has a single controller: one player's actions alone decide the next state.");
    }
    if is_separable {
        details.line("It is separable: payoffs are the state's part plus the actions', and only actions decide the next state.");
    }

    let mut cells = (0..stages.count()).flat_map(|stage| stages.cells(stage));
    let info = Info {
        kind: "a game with states".into(),
        size: Size::Infinite,
        is_zero_sum: cells.all(|cell| stages.payoffs(cell).iter().sum::<Rational>().is_zero()),
        is_symmetric: None,
        has_perfect_recall: true,
        has_perfect_information: view.has_perfect_information(),
        details,
    };
    Ok(info
        .into_record(call)?
        .with("states", states)
        .with("infosets", infosets)
        .with("single_controller", controller.is_some())
        .with("separable", is_separable))
}

pub fn show(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let drawn = view.clone();
    Ok(show::record(call, view.clone())?
        .drawn(move |_, style| figure::states(&drawn, None, style))
        .lazy("states", move |_| Ok(Value::list(view.names()))))
}

impl Description for Arc<View> {
    fn summary(&self, _: &Context, style: &Style) -> SourceResult<String> {
        let states = counted(self.names().len(), "state");
        let names = self.start().iter().map(|(state, _)| &self.names()[*state]);
        let start = style.mix(
            &names.collect_vec(),
            self.start().iter().map(|(_, odds)| odds),
        );
        Ok(format!(
            "{states}, with {}; play starts in {start}",
            self.terms(style)
        ))
    }

    fn print(&self, _: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        let stages = self.stationary();
        let mut room = style.rows();
        let mut shown_cells = 0;

        // A stage gets a grid of its own if it can. The stages between two grids share a list.
        let mut list = Vec::new();
        for stage in 0..stages.count() {
            if room == 0 {
                break;
            }
            let cells = stages.cells(stage);
            match &self.sets()[self.sets_at(stage)] {
                [rows, columns] if is_grid(rows, columns) && rows.actions.len() <= room => {
                    print_list(page, std::mem::take(&mut list), style);
                    print_grid(page, self, stage, [rows, columns], style);
                    room -= rows.actions.len();
                    shown_cells += cells.len();
                }
                _ => {
                    let count = cells.len().min(room);
                    list.extend(
                        cells
                            .take(count)
                            .map(|cell| list_row(self, stage, cell, style)),
                    );
                    room -= count;
                    shown_cells += count;
                }
            }
        }
        print_list(page, list, style);

        page.rest(
            shown_cells,
            stages.cells(stages.count() - 1).end,
            "ways to play",
        );
        if stages.count() > self.names().len() {
            page.gap().line(
                "  A move in turn is named by its state and what has been seen there; going on to one is not discounted.",
            );
        }
        Ok(())
    }
}

fn is_grid(rows: &Infoset, columns: &Infoset) -> bool {
    rows.player < columns.player
        && rows.name == columns.name
        && columns.actions.len() <= GRID_COLUMNS
}

fn print_grid(
    page: &mut Page,
    view: &View,
    stage: usize,
    [rows, columns]: [&Infoset; 2],
    style: &Style,
) {
    let stages = view.stationary();
    let corner = format!(
        "{}: {} \\ {}",
        view.stage_name(stage),
        view.players[rows.player],
        view.players[columns.player]
    );
    let mut header = vec![corner];
    header.extend(columns.actions.iter().map(Label::to_string));

    let mut cells = stages.cells(stage);
    let mut grid = Vec::new();
    for action in rows.actions.iter() {
        let mut row = vec![action.to_string()];
        for cell in cells.by_ref().take(columns.actions.len()) {
            let payoffs = style.payoffs(stages.payoffs(cell));
            row.push(format!("{payoffs} → {}", next_text(view, cell, style)));
        }
        grid.push(row);
    }
    page.gap().table(header, grid);
}

fn print_list(page: &mut Page, rows: Vec<Vec<String>>, style: &Style) {
    if !rows.is_empty() {
        let payoffs = format!("{}s", style.unit());
        page.gap()
            .table(header(["state", "play", &payoffs, "next"]), rows);
    }
}

/// Only a stage's first row names it.
fn list_row(view: &View, stage: usize, cell: usize, style: &Style) -> Vec<String> {
    let stages = view.stationary();
    let name = view.stage_name(stage);
    let mut moves = Vec::new();
    for (set, action) in view.choices(stage, cell) {
        let mut text = match view.players.len() {
            1 => action.to_string(),
            _ => format!("{} {action}", view.players[set.player]),
        };
        if set.name != *name {
            text += &format!(" at {}", set.name);
        }
        moves.push(text);
    }

    let is_first = cell == stages.cells(stage).start;
    vec![
        if is_first {
            name.to_string()
        } else {
            String::new()
        },
        moves.join(", "),
        style.payoffs(stages.payoffs(cell)),
        next_text(view, cell, style),
    ]
}

/// Where a cell leads. With the probability that is left over, the game ends.
fn next_text(view: &View, cell: usize, style: &Style) -> String {
    let mut names = Vec::new();
    let mut probabilities = Vec::new();
    for (stage, probability) in view.stationary().successors(cell) {
        names.push(view.stage_name(*stage as usize).to_string());
        probabilities.push(probability.clone());
    }
    names.push("end".into());
    probabilities.push(Rational::ONE - probabilities.iter().sum::<Rational>());
    style.mix(&names, probabilities)
}
