//! `dominated`, `eliminate` and `rationalizable` for a family whose table is too large to build.

use std::sync::Arc;

use itertools::Itertools;
use selten_game::Label;
use selten_game::counts::{Anonymous, Counts};
use selten_solve::multiplayer::elimination::eliminate;
use selten_solve::table::{Dominance, Dominated, Dominators};

use super::family::for_each_player;
use crate::diagnostic::{SourceResult, counted};
use crate::query::common::phrase::header;
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::counts;
use crate::runtime::value::{Page, Record, Style, Value};

pub fn answer(call: &Call) -> SourceResult<Record> {
    let players = call.players()?;
    let found = Arc::new(Elimination::run(call)?);

    // `dominated` lists what goes, and the others what stays.
    let actions = if found.is_one_round {
        found.removed(&players, found.steps.first().map_or(&[], Vec::as_slice))
    } else {
        for_each_player(&players, Value::list(found.kept_names()))
    };
    let mut record = Record::new().with("actions", actions);
    if call.query.name == "eliminate" {
        let steps = found.steps.iter().map(|step| found.removed(&players, step));
        let reduced = found.clone();
        record = record
            .with("steps", Value::list(steps))
            .lazy("game", move |cx| reduced.reduced_game(cx))
            .on_request("game");
    }
    Ok(record
        .with("exact", true)
        .with("method", "counts")
        .explained(|_, _| Ok(working()))
        .printed(move |_, style| Ok(found.page(style))))
}

/// The removal of dominated actions, which is the same for every member of the family.
struct Elimination {
    source: Game,
    game: Arc<Counts>,
    is_weak: bool,
    is_one_round: bool,
    kept: Vec<usize>,
    /// What each round removed.
    steps: Vec<Vec<Dominated>>,
}

impl Elimination {
    fn run(call: &Call) -> SourceResult<Elimination> {
        let source = call.game()?.clone();
        let game = counts::view(&call.cx, &source)?;
        let kind = Dominance {
            weak: call.has("weak"),
            by: if call.has("pure") {
                Dominators::Pure
            } else {
                Dominators::Mixed
            },
        };
        let is_one_round = call.query.name == "dominated";
        let rounds = if is_one_round { 1 } else { usize::MAX };
        let (kept, steps) = eliminate(&game, kind, rounds, call.control())?;
        Ok(Elimination {
            source,
            game,
            is_weak: kind.weak,
            is_one_round,
            kept,
            steps,
        })
    }

    fn kept_names(&self) -> impl Iterator<Item = &Label> {
        self.kept.iter().map(|&action| &self.game.actions()[action])
    }

    fn removed_count(&self) -> usize {
        self.game.actions().len() - self.kept.len()
    }

    /// By player and by action that a round removes, the action or the mixture that dominates it.
    fn removed(&self, players: &[Label], step: &[Dominated]) -> Value {
        let names = self.game.actions();
        let mut entries = Vec::new();
        for dominated in step {
            let dominator = match &dominated.by[..] {
                [(action, _)] => Value::from(&names[*action]),
                mixture => Value::map(
                    mixture
                        .iter()
                        .map(|(action, weight)| (&names[*action], weight)),
                ),
            };
            entries.push((&names[dominated.action], dominator));
        }
        for_each_player(players, Value::map(entries))
    }

    fn reduced_game(&self, cx: &Context) -> SourceResult<Value> {
        let reduced = self.game.restricted(&self.kept, &cx.control)?;
        let table = reduced.table(&cx.control)?;
        let name = format!("{}, reduced", self.source.name());
        Ok(Game::from_table(name, table, Some(&self.source)).into())
    }

    fn heading(&self) -> String {
        let name = self.source.name();
        let adverb = if self.is_weak { "weakly" } else { "strictly" };
        if self.is_one_round {
            let removed = counted(self.removed_count(), &format!("{adverb} dominated action"));
            return format!("In {name}, each player has {removed}");
        }
        let rounds = counted(self.steps.len(), "round");
        let left = self.kept_names().join(", ");
        let leave = if self.steps.len() == 1 {
            "leaves"
        } else {
            "leave"
        };
        format!(
            "In {name}, {rounds} of removing {adverb} dominated actions {leave} each player: {left}"
        )
    }

    fn row(&self, round: usize, dominated: &Dominated, style: &Style) -> Vec<String> {
        let names = self.game.actions();
        let dominators = Vec::from_iter(dominated.by.iter().map(|(action, _)| &names[*action]));
        let weights = dominated.by.iter().map(|(_, weight)| weight);
        vec![
            round.to_string(),
            names[dominated.action].to_string(),
            style.mix(&dominators, weights),
        ]
    }

    fn page(&self, style: &Style) -> Page {
        let mut page = Page::new(self.heading());
        let mut rows = Vec::new();
        for (step, round) in self.steps.iter().zip(1..) {
            for dominated in step.iter().take(style.rows() - rows.len()) {
                rows.push(self.row(round, dominated, style));
            }
        }
        if !rows.is_empty() {
            page.table(header(["round", "action", "dominated by"]), rows);
            page.rest(style.rows(), self.removed_count(), "actions");
        }
        if self.is_weak && !self.is_one_round {
            page.gap();
            page.line("All that is dominated goes at once in each round. Another order can leave other actions.");
        }
        page
    }
}

fn working() -> Page {
    let mut page = Page::new("How dominance is tested");
    page.line("Each action is compared with the rest against every tally of the other players, which `show` lists.");
    page
}
