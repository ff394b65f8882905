//! `policy`: the best policy of a decision process, or what a given one is worth.

use std::sync::Arc;

use super::profiles::Given;
use super::view::{self, View};
use super::{figure, working};
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::states::{Infoset, Numbers};
use selten_solve::states::{Solution, optimal_policy};
use selten_verify::states::assess;

/// What each action is worth is printed where there are at most this many.
const ACTIONS_SHOWN: usize = 4;

fn process(call: &Call) -> SourceResult<Arc<View>> {
    let view = View::of(call)?;
    if view.players.len() == 1 {
        return Ok(view);
    }
    let error = Diagnostic::new(format!(
        "`policy` is for one player, and {} has {}",
        view.name,
        counted(view.players.len(), "player")
    ));
    Err(error.help("`mpe` finds an equilibrium, and `best_response` one player's best policy against the others"))
}

enum Source {
    Optimal(Solution),
    Given {
        profile: Numbers,
        values: Numbers,
        is_optimal: bool,
    },
}

struct Policy {
    view: Arc<View>,
    source: Source,
}

pub fn optimal(call: &Call) -> SourceResult<Record> {
    let view = process(call)?;
    let solution = optimal_policy(view.stages(), view::asked_method(call), call.control())?;
    let policy = Arc::new(Policy {
        view,
        source: Source::Optimal(solution),
    });
    let Source::Optimal(solution) = &policy.source else {
        unreachable!("it was just made so")
    };
    Ok(view::with_accuracy(call, policy.record(), solution))
}

pub fn given(call: &Call) -> SourceResult<Record> {
    let view = process(call)?;
    let profile = Given::read(call, &view)?.everywhere(call, &view)?;
    let found = assess(view.stages(), &profile, call.control())?;
    let is_exact = found.values.is_exact();
    let is_optimal = found.deviations.is_empty();
    let policy = Arc::new(Policy {
        view,
        source: Source::Given {
            profile,
            values: found.values,
            is_optimal,
        },
    });
    Ok(policy
        .record()
        .with("exact", is_exact)
        .with("method", "policy_evaluation"))
}

impl Policy {
    fn numbers(&self) -> (&Numbers, &Numbers) {
        match &self.source {
            Source::Optimal(solution) => (&solution.profile, &solution.values),
            Source::Given {
                profile, values, ..
            } => (profile, values),
        }
    }

    fn by_set(&self, cx: &Context, value: impl Fn(&Infoset) -> Value) -> SourceResult<Value> {
        let entries = self
            .view
            .sets()
            .iter()
            .map(|set| cx.tick().map(|()| (&set.name, value(set))));
        Ok(Value::map(entries.collect::<SourceResult<Vec<_>>>()?))
    }

    fn choice(&self, set: &Infoset, round: usize) -> Value {
        View::choice(set, self.view.mix(set, round, self.numbers().0))
    }

    /// The fields of one round.
    fn round(self: &Arc<Policy>, round: usize) -> Record {
        let [choices, values, actions] = [(); 3].map(|()| self.clone());
        Record::new()
            .lazy("policy", move |cx| {
                choices.by_set(cx, |set| choices.choice(set, round))
            })
            .lazy("values", move |_| {
                let view = &values.view;
                let values = values.numbers().1;
                let value = |state: usize| values.at(view.in_round(view.root(state), round));
                Ok(Value::map(
                    view.names()
                        .iter()
                        .enumerate()
                        .map(|(state, name)| (name, value(state))),
                ))
            })
            .lazy("q", move |cx| {
                actions.by_set(cx, |set| {
                    Value::map(set.actions.iter().zip(actions.view.action_values(
                        set,
                        round,
                        actions.numbers().1,
                    )))
                })
            })
    }

    fn record(self: &Arc<Policy>) -> Record {
        let [choices, rounds, whole, printed, explained, drawn] = [(); 6].map(|()| self.clone());
        let mut record = self.round(0);
        if let Some(horizon) = self.view.horizon() {
            record = record
                .lazy("policy", move |cx| {
                    choices.by_set(cx, |set| {
                        choices.view.by_round(|round| choices.choice(set, round))
                    })
                })
                .lazy("by_round", move |_| {
                    Ok(Value::list((0..horizon).map(|round| rounds.round(round))))
                })
                .on_request("by_round");
        }
        record
            .lazy("strategies", move |_| {
                Ok(whole.view.strategies(whole.numbers().0))
            })
            .on_request("strategies")
            .with(
                "payoffs",
                Value::by_player(
                    &self.view.players,
                    self.view.expected_payoffs(self.numbers().1),
                ),
            )
            .explained(move |cx, style| {
                let is_optimal = matches!(explained.source, Source::Optimal(_));
                working::page(cx, style, &explained.view, explained.numbers(), is_optimal)
            })
            .drawn(move |_, style| figure::states(&drawn.view, Some(drawn.numbers().0), style))
            .printed(move |_, style| Ok(printed.page(style)))
    }

    fn page(&self, style: &Style) -> Page {
        let view = &self.view;
        let (profile, values) = self.numbers();
        let which = if matches!(self.source, Source::Optimal(_)) {
            "The optimal"
        } else {
            "The given"
        };
        let accuracy = view::exactness(values.is_exact(), style);
        let mut page = Page::new(format!(
            "{which} policy of {}, with {} ({accuracy})",
            view.name,
            view.terms(style)
        ));
        let stages = 0..view.stationary().count().min(style.rows());
        let sets_at = |stage: usize| &view.sets()[view.sets_at(stage)];
        let is_brief = |set: &Infoset| style.in_full || set.actions.len() <= ACTIONS_SHOWN;
        if stages.clone().any(|stage| {
            sets_at(stage)
                .iter()
                .any(|set| !is_brief(set) || set.name != *view.stage_name(stage))
        }) {
            view.print(&mut page, style, profile, values);
        } else {
            let row = |stage: usize| {
                let worths = |set: &Infoset| {
                    let each = set.actions.iter().zip(view.action_values(set, 0, values));
                    each.map(|(action, worth)| format!("{action}: {}", view::worth(style, worth)))
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                let set = sets_at(stage).first();
                let plan = set
                    .map(|set| view.plan_text(set, profile, style))
                    .unwrap_or_default();
                vec![
                    view.stage_name(stage).to_string(),
                    plan,
                    view::worth(style, values.at(stage)),
                    set.map(worths).unwrap_or_default(),
                ]
            };
            let header = vec![
                "state".into(),
                "action".into(),
                view.value_heading(style),
                "with each action taken once".into(),
            ];
            page.table(header, stages.map(row))
                .rest(style.rows(), view.stationary().count(), "");
        }
        match &self.source {
            Source::Optimal(solution) => view::print_accuracy(&mut page, style, solution),
            Source::Given { is_optimal, .. } => {
                _ = page.gap().line(if *is_optimal {
                    "  It is optimal."
                } else {
                    "  It is not optimal."
                })
            }
        }
        page
    }
}
