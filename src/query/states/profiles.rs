//! A profile that the user gives: reading it, and `expected`, `best_response` and `verify`.

use std::sync::Arc;

use super::view::{self, View};
use super::working;
use crate::bail;
use crate::diagnostic::{At, SourceResult, counted};
use crate::query::common::profile::{Choices, Profile};

use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::states::{Infoset, Numbers};
use selten_math::{Rational, Real};
use selten_solve::states::{self, Solution};
use selten_verify::states::assess;

pub struct Given {
    /// Where nothing was said, it takes the first action.
    profile: Vec<Rational>,
    is_exact: bool,
    /// The player, the set and the round of each such place.
    missing: Vec<(usize, usize, usize)>,
}

impl Given {
    pub fn read(call: &Call, view: &View) -> SourceResult<Given> {
        let nothing = Value::map::<Value, Value>([]);
        let given = Given::of(&call.cx, view, call.option("profile").unwrap_or(&nothing))
            .at(call.span_of("profile"))?;
        if !given.is_exact {
            call.note_rounding();
        }
        Ok(given)
    }

    /// A lone player's strategy needs no name around it.
    pub fn of(cx: &Context, view: &View, written: &Value) -> SourceResult<Given> {
        let is_bare = match written {
            Value::Map(map) => {
                view.players.len() == 1
                    && !map.is_empty()
                    && !map.contains_key(&Value::from(&view.players[0]))
            }
            other => view.players.len() == 1 && matches!(other, Value::Function(_)),
        };
        let mut strategies = if is_bare {
            vec![(0, written.clone())]
        } else {
            Profile::strategies(cx, &view.players, written)?
        };
        for (player, strategy) in strategies
            .iter_mut()
            .filter(|(_, strategy)| matches!(strategy, Value::Function(_)))
        {
            let at = |set: &Infoset| {
                cx.call(strategy, &[(&set.name).into()])
                    .map(|choice| (set.name.clone(), choice))
            };
            *strategy = Value::map(
                view.sets_of(*player)
                    .map(at)
                    .collect::<SourceResult<Vec<_>>>()?,
            );
        }
        let in_round = |round: usize| {
            let own = strategies.iter().map(|(player, strategy)| {
                Ok((
                    &view.players[*player],
                    Given::in_round(view, strategy, round)?,
                ))
            });
            Profile::read(
                cx,
                view,
                &Value::map(own.collect::<SourceResult<Vec<_>>>()?),
            )
        };
        let rounds = (0..view.rounds())
            .map(in_round)
            .collect::<SourceResult<Vec<_>>>()?;
        let mut missing = Vec::new();
        let mut counts = vec![0; view.players.len()];
        let profile = view.profile(|set, round| {
            counts[set.player] += usize::from(round == 0);
            let own = counts[set.player] - 1;
            cx.tick().map(|()| {
                rounds[round].rational(set.player, own).unwrap_or_else(|| {
                    missing.extend((set.actions.len() > 1).then_some((set.player, own, round)));
                    (0..set.actions.len())
                        .map(|action| u32::from(action == 0).into())
                        .collect()
                })
            })
        })?;
        Ok(Given {
            profile,
            is_exact: rounds.iter().all(Profile::is_rational),
            missing,
        })
    }

    /// With a horizon, a list in place of an action has one for each round.
    fn in_round(view: &View, strategy: &Value, round: usize) -> SourceResult<Value> {
        let (Some(horizon), Value::Map(map)) = (view.horizon(), strategy) else {
            return Ok(strategy.clone());
        };
        let pick = |(set, choice): (&Value, &Value)| match choice {
            Value::List(rounds) if rounds.len() == horizon => {
                Ok((set.clone(), rounds[round].clone()))
            }
            Value::List(rounds) => {
                bail!(
                    "the strategy at {set} lists {}, and the horizon is {horizon}",
                    counted(rounds.len(), "round")
                )
            }
            _ => Ok((set.clone(), choice.clone())),
        };
        Ok(Value::map(
            map.iter().map(pick).collect::<SourceResult<Vec<_>>>()?,
        ))
    }

    /// The profile, if it says what is done wherever `matters`, which is given a player and a stage.
    pub fn complete(
        &self,
        view: &View,
        matters: impl Fn((usize, usize)) -> bool,
    ) -> SourceResult<Numbers> {
        let place = |&(player, set, round): &(usize, usize, usize)| {
            (player, view.in_round(view.set(player, set).stage, round))
        };
        if let Some(&(player, set, _)) = self.missing.iter().find(|missing| matters(place(missing)))
        {
            bail!(
                "the profile does not say what {} does at {}",
                view.players[player],
                view.set_name(player, set)
            );
        }
        let profile = Numbers::Exact(self.profile.clone());
        Ok(if self.is_exact {
            profile
        } else {
            Numbers::Approximate(profile.to_floats())
        })
    }

    pub fn everywhere(&self, call: &Call, view: &View) -> SourceResult<Numbers> {
        self.complete(view, |_| true).at(call.span_of("profile"))
    }

    /// Only where play can come from the start, and not for the player who is `free`.
    pub fn on_path(&self, call: &Call, view: &View, free: Option<usize>) -> SourceResult<Numbers> {
        let is_reached = if self.missing.is_empty() {
            Vec::new()
        } else {
            view.reached(&self.profile, free)
        };
        self.complete(view, |(player, stage)| {
            Some(player) != free && is_reached[stage]
        })
        .at(call.span_of("profile"))
    }
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let given = Given::read(call, &view)?;
    let profile = given.on_path(call, &view, None)?;
    let is_whole = given.missing.is_empty();
    let values = Arc::new(assess(view.stages(), &profile, call.control())?.values);
    let payoffs = view.expected_payoffs(&values);
    let mut record = Record::new().with("payoffs", Value::by_player(&view.players, &payoffs));
    if is_whole {
        let [(view, values), (shown, worths)] = [(); 2].map(|()| (view.clone(), values.clone()));
        let profile = profile.clone();
        record = record.lazy("values", move |_| Ok(view.values(&values)));
        record = record.explained(move |cx, style| {
            working::page(cx, style, &shown, (&profile, &worths), false)
        });
    }
    Ok(record
        .with("exact", values.is_exact())
        .with("method", "policy_evaluation")
        .printed(move |_, style| {
            let accuracy = view::exactness(values.is_exact(), style);
            let worth = style.payoffs(&payoffs);
            let mut page = Page::new(format!(
                "Expected {}s in {}, with {}: {worth} ({accuracy})",
                style.unit(),
                view.name,
                view.terms(style)
            ));
            if is_whole {
                view.print(&mut page, style, &profile, &values);
            }
            Ok(page)
        }))
}

/// One player's best policy against the others.
pub struct Reply {
    player: usize,
    /// A profile of the whole game, in which only this player's part means anything.
    profile: Numbers,
    /// From the start.
    pub payoff: Real,
    solution: Solution,
}

impl Reply {
    pub fn new(call: &Call, view: &View, given: &Given, player: usize) -> SourceResult<Reply> {
        let stages = view.stages();
        let solution = states::best_response(
            stages,
            player,
            &given.on_path(call, view, Some(player))?,
            call.control(),
        )?;
        let mut profile = given.profile.clone();
        let moves = (0..stages.count()).flat_map(|stage| stages.moves(stage, player));
        moves
            .enumerate()
            .for_each(|(own, at)| profile[at] = solution.profile.rational_at(own));
        let starts = view
            .start()
            .iter()
            .map(|(state, odds)| odds * solution.values.rational_at(view.root(*state)));
        Ok(Reply {
            player,
            profile: Numbers::Exact(profile),
            payoff: solution.values.derived(starts.sum()),
            solution,
        })
    }

    pub fn strategy(&self, view: &View) -> Value {
        let choices = |set: &Infoset| {
            view.by_round(|round| View::choice(set, view.mix(set, round, &self.profile)))
        };
        Value::map(
            view.sets_of(self.player)
                .map(|set| (&set.name, choices(set))),
        )
    }

    fn print(&self, page: &mut Page, style: &Style, view: &View) {
        let row = |set: &Infoset| {
            vec![
                set.name.to_string(),
                view.plan_text(set, &self.profile, style),
                view::worth(style, self.solution.values.at(set.stage)),
            ]
        };
        let header = vec![
            "state".into(),
            "action".into(),
            view.value_heading(style)
                .replacen("values", "value", 1)
                .replacen("costs", "cost", 1),
        ];
        page.table(
            header,
            view.sets_of(self.player).take(style.rows()).map(row),
        )
        .rest(style.rows(), view.set_count(self.player), "");
    }
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let reply = Arc::new(Reply::new(
        call,
        &view,
        &Given::read(call, &view)?,
        call.player()?,
    )?);
    let strategy = (reply.clone(), view.clone());
    let record = Record::new()
        .lazy("strategy", move |_| Ok(strategy.0.strategy(&strategy.1)))
        .with("payoff", &reply.payoff);
    Ok(record
        .with("exact", reply.payoff.is_exact())
        .with("method", "policy_iteration")
        .printed(move |_, style| {
            let who = &view.players[reply.player];
            let worth = style.payoff(&reply.payoff);
            let accuracy = view::exactness(reply.payoff.is_exact(), style);
            let mut page = Page::new(format!(
                "A best response of {who} in {}, with a {} of {worth} ({accuracy})",
                view.name,
                style.unit()
            ));
            reply.print(&mut page, style, &view);
            Ok(page)
        }))
}
