//! `dynamics fictitious`.

use std::sync::Arc;

use super::print_summary;
use super::pure::{PurePlay, first_actions};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::picture::Figure;
use crate::query::common::phrase::header;
use crate::query::common::profile::Profile;
use crate::query::learning::answer::Answer;
use crate::query::learning::replay::PureReplay;
use crate::query::learning::{options, pages, run, working};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::{Label, Table};
use selten_solve::learning::{Beliefs, Ending, Length, fictitious_play};

const RULE: &str = "Each player weighs the others' actions by their counts, and takes the first action that does best.";
/// Two players' counts are printed if there are at most this many, unless everything is asked for.
const COUNTS_SHOWN: usize = 12;

pub fn fictitious(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let table = game.table(&call.cx)?;
    let prior = call.read("counts", |counts| read_counts(call, &table, counts))?;
    let prior = prior.unwrap_or_else(|| Beliefs::none(&table));
    let start = first_actions(call, &*table)?;
    let length = options::length(call)?;

    let replay = replay(table.clone(), prior.clone(), start, length);
    let play = PurePlay::new(call, table, 1, replay)?;
    let fields = run::fields(&play.table, &play.run, "fictitious");
    let name = game.name().to_string();
    Ok(FictitiousPlay { name, play, prior }.into_record(fields))
}

fn replay(
    table: Arc<Table>,
    prior: Beliefs,
    start: Vec<Option<usize>>,
    length: Length,
) -> PureReplay {
    PureReplay::new(move |observer, control| {
        fictitious_play(&table, prior.clone(), &start, length, observer, control)
    })
}

fn read_counts(call: &Call, table: &Table, given: &Value) -> SourceResult<Beliefs> {
    let players = table.players();
    let mut beliefs = Beliefs::none(table);
    for (player, seen) in Profile::strategies(&call.cx, players, given)? {
        let name = &players[player];
        for (other, counts) in counts_by_player(call, players, player, seen)? {
            if other == player {
                bail!("{name} counts the actions of the others, not their own");
            }
            let what = format!(
                "an action of {}, whose play {name} has seen",
                players[other]
            );
            for (action, count) in counts.entries()?.iter() {
                let number = count.rational()?;
                let action = action.position_in(table.actions(other), &what)?;
                if number.is_negative() {
                    bail!("a count cannot be negative, and this one is {count}");
                }
                beliefs.counts[player][other][action] = number.clone();
            }
        }
    }
    Ok(beliefs)
}

/// What a player has `seen` maps the others to their counts. If there is only one other, it may be just the counts.
fn counts_by_player(
    call: &Call,
    players: &[Label],
    player: usize,
    seen: Value,
) -> SourceResult<Vec<(usize, Value)>> {
    let is_nested = seen
        .entries()
        .is_ok_and(|map| !map.values().all(Value::is_number));
    if players.len() == 2 && !is_nested {
        return Ok(vec![(1 - player, seen)]);
    }
    Profile::strategies(&call.cx, players, &seen)
}

struct FictitiousPlay {
    name: String,
    play: PurePlay,
    /// The counts before the first round.
    prior: Beliefs,
}

impl FictitiousPlay {
    fn print_rounds(&self, page: &mut Page, style: &Style, profiles: &[Vec<usize>]) {
        let table = &self.play.table;
        let players = table.players();
        let are_few = table.sizes().iter().sum::<usize>() <= COUNTS_SHOWN;
        let shows_counts = players.len() == 2 && (style.in_full || are_few);

        let mut header = header(["round"]);
        if shows_counts {
            header.extend(players.iter().map(|name| format!("{name} has seen")));
        }
        header.extend(players.iter().map(|name| format!("{name} plays")));

        // Each row has the counts from before its round.
        let mut beliefs = self.prior.clone();
        let mut rows = Vec::new();
        for (actions, round) in profiles.iter().zip(1u64..) {
            let mut row = vec![round.to_string()];
            if shows_counts {
                row.push(format!("({})", style.numbers(&beliefs.counts[0][1])));
                row.push(format!("({})", style.numbers(&beliefs.counts[1][0])));
            }
            row.extend(run::action_names(table, actions).map(Label::to_string));
            rows.push(row);
            beliefs.observe(actions);
        }
        page.table(header, rows);
        page.rest(profiles.len(), self.play.length as usize, "rounds");
    }
}

impl Answer for FictitiousPlay {
    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let PurePlay { table, run, .. } = &self.play;
        let outcome = match run.ending {
            Ending::Converged => "has converged after",
            _ => "after",
        };
        let rounds = pages::rounds_text(run.rounds);
        let note = run::ending_note(run.ending, !style.is_rounded);
        let mut page = Page::new(format!(
            "Fictitious play in {} {outcome} {rounds} {note}",
            self.name
        ));

        let profiles = self.play.shown(style, &cx.unstoppable().control)?;
        self.print_rounds(&mut page, style, &profiles);
        print_summary(&mut page, style, table, run, false);
        Ok(page)
    }

    fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let table = &self.play.table;
        let players = table.players();
        let mut beliefs = self.prior.clone();
        let mut rows = Vec::new();
        for (actions, round) in self.play.shown(style, &cx.control)?.iter().zip(1u64..) {
            for (player, name) in players.iter().enumerate().take(working::ITEMS_SHOWN) {
                let own = table.actions(player);
                let scores = beliefs.scores(table, player);
                rows.push(vec![
                    round.to_string(),
                    name.to_string(),
                    working::by_action(own, scores.iter().map(|score| style.payoff(score))),
                    own[actions[player]].to_string(),
                ]);
            }
            beliefs.observe(actions);
        }

        let scores = format!("total {} against the counts", style.unit());
        let mut page = working::sentences(&[RULE]);
        page.table(header(["round", "", &scores, "plays"]), rows);
        Ok(page)
    }

    fn figure(&self, cx: &Context) -> SourceResult<Figure> {
        self.play.figure(cx)
    }

    fn history(&self, cx: &Context) -> SourceResult<Value> {
        self.play.history(cx)
    }
}
