//! `dynamics best_response`.

use std::sync::Arc;

use super::pure::{PurePlay, first_actions};
use crate::diagnostic::{SourceResult, counted};
use crate::picture::Figure;
use crate::query::common::phrase::header;
use crate::query::learning::answer::Answer;
use crate::query::learning::replay::PureReplay;
use crate::query::learning::{options, run, working};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::{Label, Table};
use selten_solve::learning::{Ending, Length, best_response_dynamics};

const RULE: &str = "The players take turns. One who can gain, given the others' actions, moves to the first best action.";

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let table = game.table(&call.cx)?;
    let start = first_actions(call, &*table)?;
    let start = start.into_iter().map(Option::unwrap_or_default).collect();
    let length = options::length(call)?;

    let replay = replay(table.clone(), start, length);
    let play = PurePlay::new(call, table, 0, replay)?;
    let fields = run::fields(&play.table, &play.run, "best_response");
    let name = game.name().to_string();
    Ok(BestResponses { name, play, length }.into_record(fields))
}

fn replay(table: Arc<Table>, start: Vec<usize>, length: Length) -> PureReplay {
    PureReplay::new(move |observer, control| {
        best_response_dynamics(&table, &start, length, observer, control)
    })
}

/// The player whose action differs.
fn mover(before: &[usize], after: &[usize]) -> Option<usize> {
    (0..before.len()).find(|&player| before[player] != after[player])
}

struct BestResponses {
    name: String,
    play: PurePlay,
    length: Length,
}

impl BestResponses {
    fn heading(&self, style: &Style) -> String {
        let run = &self.play.run;
        let moves = counted(run.rounds as usize, "move");
        let outcome = match run.ending {
            Ending::Converged if self.length.until.is_none() => {
                format!("reach a Nash equilibrium after {moves}")
            }
            Ending::Converged => format!("come to rest after {moves}"),
            Ending::Cycle { first, period } => {
                let last = first + period;
                format!("go round a cycle of {period} moves, from move {first} to move {last}")
            }
            _ => format!("are still moving after {moves}"),
        };
        let note = run::ending_note(run.ending, !style.is_rounded);
        format!("Best responses in {} {outcome} {note}", self.name)
    }
}

impl Answer for BestResponses {
    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let table = &self.play.table;
        let players = table.players();
        let mut header = header(["move", "by"]);
        header.extend(players.iter().map(Label::to_string));
        header.push(format!("{}s", style.unit()));

        // The start is move 0, which nobody made.
        let profiles = self.play.shown(style, &cx.unstoppable().control)?;
        let mut rows = Vec::new();
        for (number, actions) in profiles.iter().enumerate() {
            let mover = mover(&profiles[number.saturating_sub(1)], actions);
            let mover = mover.map(|player| players[player].to_string());
            let cell = table.cell(actions);
            let payoffs = (0..players.len()).map(|player| &table.payoffs(player)[cell]);
            let mut row = vec![number.to_string(), mover.unwrap_or_default()];
            row.extend(run::action_names(table, actions).map(Label::to_string));
            row.push(style.payoffs(payoffs));
            rows.push(row);
        }

        let mut page = Page::new(self.heading(style));
        page.table(header, rows);
        page.rest(profiles.len(), self.play.length as usize, "moves");
        Ok(page)
    }

    fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let table = &self.play.table;
        let profiles = self.play.shown(style, &cx.control)?;
        let mut rows = Vec::new();
        for (pair, number) in profiles.windows(2).zip(1u64..) {
            let mover = mover(&pair[0], &pair[1]).unwrap_or_default();
            let from = pair[0][mover];
            let to = pair[1][mover];

            // What each of the mover's actions earns against the others' actions.
            let actions = table.actions(mover);
            let stride = table.stride(mover);
            let first = table.cell(&pair[0]) - from * stride;
            let payoffs = table.payoffs(mover)[first..].iter().step_by(stride);
            rows.push(vec![
                number.to_string(),
                table.players()[mover].to_string(),
                working::by_action(actions, payoffs.map(|payoff| style.payoff(payoff))),
                format!("{} to {}", actions[from], actions[to]),
            ]);
        }

        let payoffs = format!("{} of each action", style.unit());
        let mut page = working::sentences(&[RULE]);
        page.table(header(["move", "by", &payoffs, "from"]), rows);
        Ok(page)
    }

    fn figure(&self, cx: &Context) -> SourceResult<Figure> {
        self.play.figure(cx)
    }

    fn history(&self, cx: &Context) -> SourceResult<Value> {
        self.play.history(cx)
    }
}
