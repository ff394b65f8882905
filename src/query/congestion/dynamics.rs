//! `dynamics best_response` in a congestion game, however many play.

use std::sync::{Arc, OnceLock};

use crate::diagnostic::{SourceResult, counted};
use crate::query::common::phrase::header;
use crate::query::common::profile::profile_value;
use crate::query::learning::{dynamics::first_actions, options, rounds, run};
use crate::query::multiplayer::strategic::StrategicGame;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Sequence, Style, Value};
use selten_game::Label;
use selten_game::congestion::Congestion;
use selten_math::Rational;
use selten_solve::congestion::{Dynamics, Run, Summary};
use selten_solve::learning::Ending;

/// The moves that are printed one by one, unless everything is asked for.
const MOVES_SHOWN: usize = 12;

type Compute = fn(&Played, &Context) -> SourceResult<Value>;

/// The fields that are computed when they are read.
const FIELDS: [(&str, Compute); 11] = [
    ("final", Played::last),
    ("average", Played::average),
    ("payoffs", |played, cx| {
        played.by_player(cx, |summary| &summary.payoff)
    }),
    ("external", |played, cx| {
        played.by_player(cx, |summary| &summary.external)
    }),
    ("internal", |played, cx| {
        played.by_player(cx, |summary| &summary.internal)
    }),
    ("swap", |played, cx| {
        played.by_player(cx, |summary| &summary.swap)
    }),
    ("cce_gap", |played, cx| {
        played.largest(cx, |summary| &summary.external)
    }),
    ("ce_gap", |played, cx| {
        played.largest(cx, |summary| &summary.swap)
    }),
    ("nash_gap", Played::nash_gap),
    ("history", |played, cx| played.history(cx).map(Value::list)),
    ("joint", Played::joint),
];

/// A run of best responses, and its game.
struct Played {
    form: StrategicGame,
    game: Arc<Congestion>,
    players: Arc<[Label]>,
    run: Run,
    summaries: OnceLock<Vec<Summary>>,
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let form = StrategicGame::of(call)?;
    let StrategicGame::Congestion(game) = form.clone() else {
        unreachable!("this case is for congestion games with players")
    };
    let name = call.game()?.name().to_string();
    let length = options::length(call)?;
    let start = first_actions(call, form.choices())?
        .into_iter()
        .map(Option::unwrap_or_default);
    let played = Arc::new(Played {
        run: Run::new(&game, start.collect(), length, call.control())?,
        players: call.players()?,
        summaries: OnceLock::new(),
        form,
        game,
    });
    played.write_file(call)?;

    let mut record = run::ending_fields(
        Record::new(),
        played.run.moves.len() as u64,
        played.run.ending,
    );
    for (field, compute) in FIELDS {
        let played = played.clone();
        record = record.lazy(field, move |cx| compute(&played, cx));
    }
    if !played.form.is_few() {
        record = record.on_request("nash_gap");
    }
    Ok(record
        .on_request("history")
        .on_request("joint")
        .with("exact", true)
        .with("method", "best_response")
        .explained(|_, _| Ok(working()))
        .printed(move |_, style| played.page(&name, length.until.is_none(), style)))
}

fn working() -> Page {
    let mut page = Page::new("Why best responses come to rest");
    page.line("Each move lowers Rosenthal's potential by what the mover saves, so no profile comes twice.");
    page
}

impl Played {
    /// Writes a row for each move, if there is a `file=`.
    fn write_file(&self, call: &Call) -> SourceResult<()> {
        let titles = || header(["mover", "choice", "total cost", "potential"]);
        rounds::with_file(call, (0, titles), |write_row| {
            let Some(write_row) = write_row else {
                return Ok(());
            };
            self.run.replay(&self.game, usize::MAX, &mut |now, mover| {
                let mut row = self.move_cells(now, mover, rounds::cell);
                row.extend(self.totals(now).map(|total| rounds::cell(&total.into())));
                write_row(row)
            })
        })
    }

    /// Who has just moved, and to what. Both are blank at the start.
    fn move_cells(
        &self,
        now: &Dynamics,
        mover: Option<usize>,
        text: fn(&Label) -> String,
    ) -> Vec<String> {
        let Some(mover) = mover else {
            return vec![String::new(); 2];
        };
        let choice = &self.form.actions(mover)[now.actions()[mover]];
        vec![text(&self.players[mover]), text(choice)]
    }

    /// The total cost, and the potential.
    fn totals(&self, now: &Dynamics) -> [Rational; 2] {
        [
            self.game.total_cost(now.loads()),
            self.game.potential(now.loads()),
        ]
    }

    fn last(&self, _: &Context) -> SourceResult<Value> {
        Ok(self.profile(&|player| self.form.pure(player, self.run.last[player])))
    }

    fn average(&self, cx: &Context) -> SourceResult<Value> {
        let summaries = self.summaries(cx)?;
        Ok(self.profile(&|player| summaries[player].mix.clone()))
    }
    fn summaries(&self, cx: &Context) -> SourceResult<&[Summary]> {
        if let Some(known) = self.summaries.get() {
            return Ok(known);
        }
        let summaries = self.run.summaries(&self.game, &cx.control)?;
        Ok(self.summaries.get_or_init(|| summaries))
    }

    fn profile(&self, mix: &dyn Fn(usize) -> Vec<Rational>) -> Value {
        profile_value(self.form.choices(), &|player, _| {
            mix(player).into_iter().map(Value::from).collect()
        })
    }

    fn by_player(&self, cx: &Context, field: fn(&Summary) -> &Rational) -> SourceResult<Value> {
        Ok(Value::by_player(
            &self.players,
            self.summaries(cx)?.iter().map(field),
        ))
    }

    fn largest(&self, cx: &Context, field: fn(&Summary) -> &Rational) -> SourceResult<Value> {
        Ok(self
            .summaries(cx)?
            .iter()
            .map(field)
            .fold(&Rational::ZERO, Ord::max)
            .into())
    }

    fn nash_gap(&self, cx: &Context) -> SourceResult<Value> {
        let mixes = Vec::from_iter(
            self.summaries(cx)?
                .iter()
                .map(|summary| summary.mix.clone()),
        );
        let (values, _) = self.form.action_values(&mixes, true, &cx.control)?;
        let gains = values.iter().map(|group| group.deviation().1);
        Ok(gains.max().unwrap_or_default().into())
    }

    fn history(&self, cx: &Context) -> SourceResult<Vec<Value>> {
        Sequence::require_room((self.run.moves.len() + 1).saturating_mul(self.players.len() + 1))?;
        let mut tuples = Vec::new();
        self.run.replay(&self.game, usize::MAX, &mut |now, _| {
            cx.control.check()?;
            tuples.push(self.form.tuple(now.actions()));
            Ok(())
        })?;
        Ok(tuples)
    }

    /// No profile comes twice.
    fn joint(&self, cx: &Context) -> SourceResult<Value> {
        let history = self.history(cx)?;
        let share = Rational::new(1, self.run.moves.len() + 1);
        Ok(Value::map(
            history.into_iter().map(|tuple| (tuple, share.clone())),
        ))
    }

    fn page(&self, name: &str, is_exact_rest: bool, style: &Style) -> SourceResult<Page> {
        let run = &self.run;
        let outcome = match run.ending {
            Ending::Converged if is_exact_rest => "reach a Nash equilibrium",
            Ending::Converged => "come to rest",
            _ => "are still moving",
        };
        let note = run::ending_note(run.ending, !style.is_rounded);
        let mut page = Page::new(format!(
            "Best responses in {name} {outcome} after {} {note}",
            counted(run.moves.len(), "move")
        ));
        // The first moves, one by one.
        let shown = if style.in_full {
            run.moves.len()
        } else {
            MOVES_SHOWN
        };
        let mut rows = Vec::new();
        run.replay(&self.game, shown, &mut |now, mover| {
            let mut row = vec![rows.len().to_string()];
            row.extend(self.move_cells(now, mover, Label::to_string));
            row.extend(self.totals(now).map(|total| style.number(total)));
            rows.push(row);
            Ok(())
        })?;
        page.table(
            header(["move", "by", "to", "total cost", "potential"]),
            rows,
        )
        .rest(shown, run.moves.len(), "moves");

        // Everyone's choices before and after all of them.
        let mut rows = Vec::new();
        for (when, actions) in [("start", &run.start), ("end", &run.last)] {
            let totals = self.totals(&Dynamics::new(&self.game, actions.clone()));
            let mut row = vec![when.into(), self.form.pure_text(actions, style)];
            row.extend(totals.map(|total| style.number(total)));
            rows.push(row);
        }
        page.gap()
            .table(header(["", "play", "total cost", "potential"]), rows);
        Ok(page)
    }
}
