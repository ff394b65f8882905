//! `dynamics best_response` in a congestion game, however many play.

use std::sync::{Arc, OnceLock};

use crate::bail;
use crate::diagnostic::{SourceResult, counted};
use crate::query::common::profile::profile_value;
use crate::query::learning::{dynamics::first_actions, options, rounds, run};
use crate::query::multiplayer::arena::StrategicGame;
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

struct Played {
    arena: StrategicGame,
    game: Arc<Congestion>,
    players: Arc<[Label]>,
    run: Run,
    summaries: OnceLock<Vec<Summary>>,
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let arena = StrategicGame::of(call)?;
    let name = call.game()?.name().to_string();
    let length = options::length(call)?;
    let StrategicGame::Congestion(game) = arena.clone() else {
        bail!("{name} is not a congestion game with players")
    };
    let start = first_actions(call, arena.choices())?
        .into_iter()
        .map(Option::unwrap_or_default)
        .collect();
    let run = Run::new(&game, start, length, call.control())?;
    let header = || {
        ["mover", "choice", "total cost", "potential"]
            .map(String::from)
            .into()
    };
    rounds::with_file(call, (0, header), |rows| {
        let Some(rows) = rows else { return Ok(()) };
        run.replay(&game, run.moves.len(), &mut |now, mover| {
            let who = mover.map_or([String::new(), String::new()], |own| {
                [
                    &arena.players()[own],
                    &arena.actions(own)[now.actions()[own]],
                ]
                .map(rounds::cell)
            });
            rows(
                who.into_iter()
                    .chain(
                        [game.total_cost(now.loads()), game.potential(now.loads())]
                            .map(|own| rounds::cell(&own.into())),
                    )
                    .collect(),
            )
        })
    })?;
    let played = Arc::new(Played {
        arena,
        game,
        players: call.players()?,
        run,
        summaries: OnceLock::new(),
    });
    let mut record = run::ending_fields(
        Record::new(),
        played.run.moves.len() as u64,
        played.run.ending,
    );
    let fields: [(&'static str, Compute); 11] = [
        ("final", |own, _| {
            Ok(own.profile(&|player| own.arena.pure(player, own.run.last[player])))
        }),
        ("average", |own, cx| {
            own.summaries(cx)
                .map(|all| own.profile(&|player| all[player].mix.clone()))
        }),
        ("payoffs", |own, cx| own.by_player(cx, |own| &own.payoff)),
        ("external", |own, cx| own.by_player(cx, |own| &own.external)),
        ("internal", |own, cx| own.by_player(cx, |own| &own.internal)),
        ("swap", |own, cx| own.by_player(cx, |own| &own.swap)),
        ("cce_gap", |own, cx| own.largest(cx, |own| &own.external)),
        ("ce_gap", |own, cx| own.largest(cx, |own| &own.swap)),
        ("nash_gap", Played::nash_gap),
        ("history", |own, cx| own.history(cx).map(Value::list)),
        ("joint", Played::joint),
    ];
    for (field, compute) in fields {
        let played = played.clone();
        record = record.lazy(field, move |cx| compute(&played, cx));
    }
    let record = record
        .on_request("history")
        .on_request("joint")
        .with("exact", true)
        .with("method", "best_response");
    let record = if played.arena.is_few() {
        record
    } else {
        record.on_request("nash_gap")
    };
    let record = record.explained(|_, _| {
        let mut page = Page::new("Why best responses come to rest");
        page.line("Each move lowers Rosenthal's potential by what the mover saves, so no profile comes twice.");
        Ok(page)
    });
    Ok(record.printed(move |_, style| played.page(&name, length.until.is_none(), style)))
}

impl Played {
    fn summaries(&self, cx: &Context) -> SourceResult<&[Summary]> {
        match self.summaries.get() {
            Some(known) => Ok(known),
            None => Ok(self
                .run
                .summaries(&self.game, &cx.control)
                .map(|all| &self.summaries.get_or_init(|| all)[..])?),
        }
    }

    fn profile(&self, mix: &dyn Fn(usize) -> Vec<Rational>) -> Value {
        profile_value(self.arena.choices(), &|player, _| {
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
        let mixes: Vec<_> = self
            .summaries(cx)?
            .iter()
            .map(|own| own.mix.clone())
            .collect();
        let standings = self.arena.standings(&mixes, true, &cx.control)?.0;
        Ok(standings
            .iter()
            .map(|own| own.deviation().1)
            .max()
            .unwrap_or_default()
            .into())
    }

    fn history(&self, cx: &Context) -> SourceResult<Vec<Value>> {
        Sequence::require_room((self.run.moves.len() + 1).saturating_mul(self.players.len() + 1))?;
        let mut tuples = Vec::new();
        self.run.replay(&self.game, usize::MAX, &mut |now, _| {
            cx.control
                .check()
                .map(|()| tuples.push(self.arena.tuple(now.actions())))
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
        let arena = &self.arena;
        let game = &self.game;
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
        let shown = if style.in_full {
            run.moves.len()
        } else {
            run.moves.len().min(MOVES_SHOWN)
        };
        let mut rows = Vec::<Vec<String>>::new();
        let totals = |now: &Dynamics| {
            [game.total_cost(now.loads()), game.potential(now.loads())].map(|own| style.number(own))
        };
        run.replay(game, shown, &mut |now, mover| {
            let who = mover.map_or([String::new(), String::new()], |own| {
                [
                    &arena.players()[own],
                    &arena.actions(own)[now.actions()[own]],
                ]
                .map(Label::to_string)
            });
            rows.push(
                [rows.len().to_string()]
                    .into_iter()
                    .chain(who)
                    .chain(totals(now))
                    .collect(),
            );
            Ok(())
        })?;
        page.table(
            ["move", "by", "to", "total cost", "potential"]
                .map(String::from)
                .into(),
            rows,
        )
        .rest(shown, run.moves.len(), "moves");
        let row = |(when, actions): (&str, &Vec<usize>)| {
            [when.into(), arena.pure_text(actions, style)]
                .into_iter()
                .chain(totals(&Dynamics::new(game, actions.clone())))
                .collect()
        };
        page.gap().table(
            ["", "play", "total cost", "potential"]
                .map(String::from)
                .into(),
            [("start", &run.start), ("end", &run.last)].map(row),
        );
        Ok(page)
    }
}
