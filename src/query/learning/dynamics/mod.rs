//! `dynamics` on a table, and what its three kinds share.

mod best_response;
mod fictitious;
mod pure;
mod replicator;

pub use best_response::best_response;
pub use fictitious::fictitious;
pub use pure::first_actions;
pub use replicator::replicator;

use super::pages;
use crate::runtime::value::{Page, Style};
use selten_game::Table;
use selten_solve::learning::Run;

/// Each player's play and payoff, and then the measures of the run.
fn print_summary(page: &mut Page, style: &Style, table: &Table, run: &Run, shows_final: bool) {
    let mut profiles = vec![("average play", &run.average)];
    if shows_final {
        profiles.insert(0, ("final play", &run.last));
    }

    let mut header = vec![String::new()];
    header.extend(profiles.iter().map(|(heading, _)| heading.to_string()));
    header.push(format!("average {}", style.unit()));
    let mut rows = Vec::new();
    for (player, name) in table.players().iter().enumerate() {
        let mut row = vec![name.to_string()];
        for (_, profile) in &profiles {
            row.push(pages::mix_text(
                table.actions(player),
                &profile[player],
                style,
            ));
        }
        row.push(style.payoff(&run.performances[player].payoff));
        rows.push(row);
    }
    page.gap().table(header, rows);
    pages::print_measures(page, style, table, run, &[]);
}
