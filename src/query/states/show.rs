//! `show` and `info`.

use super::figure;
use super::view::View;
use crate::diagnostic::{SourceResult, counted};
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_game::states::Infoset;
use selten_math::Rational;

/// A stage at which two players move is a grid if it has at most this many columns.
const GRID_COLUMNS: usize = 5;

pub fn info(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let stages = view.stationary();
    let cancels = |cell: usize| stages.payoffs(cell).iter().sum::<Rational>().is_zero();
    Ok(Record::new()
        .with("players", Value::list(view.players.iter()))
        .with("states", view.names().len())
        .with("infosets", view.sets().len())
        .with(
            "zero_sum",
            (0..stages.count())
                .flat_map(|stage| stages.cells(stage))
                .all(cancels),
        )
        .with("perfect_recall", true)
        .with("perfect_information", view.has_perfect_information())
        .with("single_controller", stages.controller().is_some())
        .with("separable", stages.is_separable()))
}

pub fn show(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let record = Record::new().with("players", Value::list(view.players.iter()));
    let [states, drawn] = [(); 2].map(|()| view.clone());
    let record = record.drawn(move |_, style| figure::states(&drawn, None, style));
    Ok(record
        .lazy("states", move |_| Ok(Value::list(states.names())))
        .printed(move |_, style| Ok(page(&view, style))))
}

/// Where a cell leads.
fn next_text(view: &View, cell: usize, style: &Style) -> String {
    let successors = view.stationary().successors(cell);
    let name = |&(stage, _): &(u32, Rational)| view.stage_name(stage as usize).to_string();
    let names = successors.iter().map(name).chain(["end".into()]);
    let odds = || successors.iter().map(|next| next.1.clone());
    style.mix(
        &names.collect::<Vec<_>>(),
        odds().chain([Rational::ONE - odds().sum::<Rational>()]),
    )
}

fn page(view: &View, style: &Style) -> Page {
    let stages = view.stationary();
    let states = counted(view.names().len(), "state");
    let start: Vec<_> = view
        .start()
        .iter()
        .map(|(state, _)| &view.names()[*state])
        .collect();
    let start = style.mix(&start, view.start().iter().map(|(_, odds)| odds));
    let mut page = Page::new(format!(
        "{} has {states}, with {}, and starts in {start}",
        view.name,
        view.terms(style)
    ));
    let header = ["state", "play", &format!("{}s", style.unit()), "next"]
        .map(String::from)
        .to_vec();
    let mut rows = Vec::new();
    let mut room = style.rows();
    let mut shown = 0;
    let flush = |page: &mut Page, rows: &mut Vec<Vec<String>>| {
        if !rows.is_empty() {
            page.gap().table(header.clone(), rows.drain(..));
        }
    };
    for stage in 0..stages.count() {
        let name = view.stage_name(stage);
        let cells = stages.cells(stage);
        match &view.sets()[view.sets_at(stage)] {
            _ if room == 0 => break,
            [a, b]
                if a.player < b.player
                    && b.name == a.name
                    && b.actions.len() <= GRID_COLUMNS
                    && a.actions.len() <= room =>
            {
                flush(&mut page, &mut rows);
                let entry = |cell: usize| {
                    format!(
                        "{} → {}",
                        style.payoffs(stages.payoffs(cell)),
                        next_text(view, cell, style)
                    )
                };
                let row = |(action, first): (&Label, usize)| {
                    [action.to_string()]
                        .into_iter()
                        .chain((first..first + b.actions.len()).map(entry))
                        .collect()
                };
                let corner = format!(
                    "{name}: {} \\ {}",
                    view.players[a.player], view.players[b.player]
                );
                let columns = [corner]
                    .into_iter()
                    .chain(b.actions.iter().map(Label::to_string));
                page.gap().table(
                    columns.collect(),
                    a.actions
                        .iter()
                        .zip(cells.clone().step_by(b.actions.len()))
                        .map(row),
                );
                room = room - a.actions.len();
                shown = shown + cells.len();
            }
            _ => {
                let chosen = |(set, action): (&Infoset, &Label)| {
                    let who = if view.players.len() > 1 {
                        format!("{} ", view.players[set.player])
                    } else {
                        String::new()
                    };
                    if set.name == *name {
                        format!("{who}{action}")
                    } else {
                        format!("{who}{action} at {}", set.name)
                    }
                };
                for cell in cells.clone().take(room) {
                    let play = view
                        .choices(stage, cell)
                        .map(chosen)
                        .collect::<Vec<_>>()
                        .join(", ");
                    let name = if cell == cells.start {
                        name.to_string()
                    } else {
                        String::new()
                    };
                    rows.push(vec![
                        name,
                        play,
                        style.payoffs(stages.payoffs(cell)),
                        next_text(view, cell, style),
                    ]);
                    room = room - 1;
                    shown = shown + 1;
                }
            }
        }
    }
    flush(&mut page, &mut rows);
    page.rest(shown, stages.cells(stages.count() - 1).end, "ways to play");
    if stages.count() > view.names().len() {
        page.gap().line(
            "  A move in turn is named by its state and what has been seen there; going on to one is not discounted.",
        );
    }
    page
}
