//! `show` for a large family of interchangeable players: what each action pays against each tally of the others.

use std::sync::Arc;

use selten_game::Label;
use selten_game::counts::{Anonymous, Counts};

use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot, require_legible};
use crate::query::common::phrase::player_names;
use crate::query::common::show::{self, Description};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::counts;
use crate::runtime::value::{Page, Record, Style};

/// How many actions are printed before the rest is summarised.
const SCREEN_COLUMNS: usize = 12;

pub fn show(call: &Call) -> SourceResult<Record> {
    let game = counts::view(&call.cx, call.game()?)?;
    Ok(show::record(call, game.clone())?.drawn(move |_, style| figure(&game, style)))
}

impl Description for Arc<Counts> {
    fn summary(&self, _: &Context, style: &Style) -> SourceResult<String> {
        let players = self.population().players();
        let names = player_names(players, &Vec::from_iter(0..players.len()));
        Ok(format!(
            "the {} of each of {names}, who move at once",
            style.unit()
        ))
    }

    fn print(&self, _: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        let actions = self.actions();
        let columns = if style.in_full {
            actions.len()
        } else {
            actions.len().min(SCREEN_COLUMNS)
        };
        let mut header = vec!["the others".into()];
        header.extend(actions[..columns].iter().map(ToString::to_string));

        let mut rows = Vec::new();
        for (rank, tally) in self.others().iter().enumerate().take(style.rows()) {
            let mut row = vec![tally_text(actions, &tally)];
            row.extend(
                self.against(rank)[..columns]
                    .iter()
                    .map(|payoff| style.payoff(payoff)),
            );
            rows.push(row);
        }
        page.table(header, rows)
            .rest(style.rows(), self.others().count(), "rows")
            .rest(columns, actions.len(), "actions");
        Ok(())
    }
}

/// `3 × Stay, 2 × Go`.
pub fn tally_text(actions: &[Label], tally: &[usize]) -> String {
    let mut taken = Vec::new();
    for (&count, action) in tally.iter().zip(actions) {
        if count > 0 {
            taken.push(format!("{count} × {action}"));
        }
    }
    taken.join(", ")
}

/// With two actions, a tally's rank is how many of the others take the second.
fn figure(game: &Counts, style: &Style) -> SourceResult<Figure> {
    let actions = game.actions();
    require_legible(actions.len(), 2, "actions for each of many players")?;
    let sign = if style.in_costs { -1.0 } else { 1.0 };
    let mut curves = Vec::new();
    for (action, name) in actions.iter().enumerate() {
        let ranks = 0..game.others().count();
        let points = ranks.map(|rank| (rank as f64, sign * game.against(rank)[action].to_f64()));
        curves.push(Curve {
            name: name.to_string(),
            points: points.collect(),
        });
    }
    let axes = [
        format!("others who choose {}", actions[actions.len() - 1]),
        style.unit().into(),
    ];
    Ok(Figure::Plot(Plot {
        axes,
        curves,
        ..Plot::default()
    }))
}
