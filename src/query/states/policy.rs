//! `policy`: the best policy of a decision process, or what a given one is worth.

use super::profiles::Given;
use super::view::{self, View};
use super::{figure, working};
use crate::diagnostic::At;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::states::{Infoset, Numbers};
use selten_solve::states::{Endless, undiscounted_policy};
use selten_solve::states::{Solution, optimal_policy};
use selten_verify::states::assess;
use std::sync::Arc;

/// What each action is worth is printed where there are at most this many.
const ACTIONS_SHOWN: usize = 4;

enum Source {
    Optimal(Solution),
    Given {
        profile: Numbers,
        values: Numbers,
        /// Nothing if the process has no best policy.
        is_optimal: Option<bool>,
    },
}

struct Policy {
    view: Arc<View>,
    source: Source,
}

fn solve(call: &Call, view: &View) -> SourceResult<Result<Solution, Endless>> {
    let stages = view.stages();
    let method = view::asked_method(call);
    if stages.undiscounted_cycle().is_some() {
        return Ok(undiscounted_policy(stages, method, call.control())?);
    }
    Ok(Ok(optimal_policy(stages, method, call.control())?))
}

fn refusal(view: &View, endless: Endless) -> Diagnostic {
    let fact = match endless {
        Endless::Trapped(stage) => format!(
            "from the state {} no play can `end`",
            view.names()[view.state_of(stage)]
        ),
        Endless::Tempted(stage, cell) => {
            format!("{}, and loses nothing by it", view.cycle_text(stage, cell))
        }
    };
    Diagnostic::new(format!(
        "with a discount of 1 the best play must be sure to end, but {fact}"
    ))
    .note(view::NO_DISCOUNT)
    .help("`policy average` finds the best payoff per round")
}

pub fn optimal(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let solution = solve(call, &view)?.map_err(|endless| refusal(&view, endless))?;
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
    let view = View::of(call)?;
    let profile = Given::read(call, &view)?.everywhere(call, &view)?;
    view.require_an_end(&profile).at(call.span_of("profile"))?;
    let found = assess(view.stages(), &profile, call.control())?;
    let is_exact = found.values.is_exact();
    // That no one change gains proves a policy best only if endless play cannot be better.
    let is_unimproved = found.deviations.is_empty();
    let is_settled = !is_unimproved
        || view.stages().undiscounted_cycle().is_none()
        || solve(call, &view)?.is_ok();
    let is_optimal = is_settled.then_some(is_unimproved);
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
        let mut entries = Vec::new();
        for set in self.view.sets() {
            cx.tick()?;
            entries.push((&set.name, value(set)));
        }
        Ok(Value::map(entries))
    }

    fn choice(&self, set: &Infoset, round: usize) -> Value {
        View::choice(set, self.view.mix(set, round, self.numbers().0))
    }

    /// With a horizon, a list by round.
    fn plan(&self, set: &Infoset) -> Value {
        self.view.by_round(|round| self.choice(set, round))
    }

    /// By state.
    fn values(&self, round: usize) -> Value {
        let view = &self.view;
        let (_, values) = self.numbers();
        let mut states = Vec::new();
        for (state, name) in view.names().iter().enumerate() {
            states.push((name, values.at(view.in_round(view.root(state), round))));
        }
        Value::map(states)
    }

    /// By action, the value of taking it once.
    fn action_values(&self, set: &Infoset, round: usize) -> Value {
        let (_, values) = self.numbers();
        Value::map(
            set.actions
                .iter()
                .zip(self.view.action_values(set, round, values)),
        )
    }

    /// The fields of one round.
    fn round(self: &Arc<Policy>, round: usize) -> Record {
        let [choices, values, actions] = [(); 3].map(|()| self.clone());
        Record::new()
            .lazy("policy", move |cx| {
                choices.by_set(cx, |set| choices.choice(set, round))
            })
            .lazy("values", move |_| Ok(values.values(round)))
            .lazy("q", move |cx| {
                actions.by_set(cx, |set| actions.action_values(set, round))
            })
    }

    fn record(self: &Arc<Policy>) -> Record {
        let [plans, rounds, whole, printed, explained, drawn] = [(); 6].map(|()| self.clone());

        // With a horizon, `policy` covers all rounds, while `values` and `q` stay those of the first.
        let mut record = self.round(0);
        if let Some(horizon) = self.view.horizon() {
            record = record
                .lazy("policy", move |cx| plans.by_set(cx, |set| plans.plan(set)))
                .lazy("by_round", move |_| {
                    Ok(Value::list((0..horizon).map(|round| rounds.round(round))))
                })
                .on_request("by_round");
        }

        let payoffs = self.view.expected_payoffs(self.numbers().1);
        record
            .lazy("strategies", move |_| {
                Ok(whole.view.strategies(whole.numbers().0))
            })
            .on_request("strategies")
            .with("payoffs", Value::by_player(&self.view.players, payoffs))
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
        if self.has_room_for_actions(style) {
            self.print_with_actions(&mut page, style);
        } else {
            view.print(&mut page, style, profile, values);
        }

        match &self.source {
            Source::Optimal(solution) => view::print_accuracy(&mut page, style, solution),
            Source::Given {
                is_optimal: None, ..
            } => {}
            Source::Given {
                is_optimal: Some(is_optimal),
                ..
            } => {
                let verdict = if *is_optimal {
                    "optimal"
                } else {
                    "not optimal"
                };
                page.gap().line(format!("  It is {verdict}."));
            }
        }
        page
    }

    /// Whether each printed stage is a single choice among few actions.
    fn has_room_for_actions(&self, style: &Style) -> bool {
        let view = &self.view;
        for stage in 0..view.stationary().count().min(style.rows()) {
            for set in &view.sets()[view.sets_at(stage)] {
                let is_brief = style.in_full || set.actions.len() <= ACTIONS_SHOWN;
                if !is_brief || set.name != *view.stage_name(stage) {
                    return false;
                }
            }
        }
        true
    }

    fn print_with_actions(&self, page: &mut Page, style: &Style) {
        let view = &self.view;
        let (profile, values) = self.numbers();
        let count = view.stationary().count();
        let mut rows = Vec::new();
        for stage in 0..count.min(style.rows()) {
            // A stage may offer no choice.
            let mut plan = String::new();
            let mut worths = Vec::new();
            if let Some(set) = view.sets()[view.sets_at(stage)].first() {
                plan = view.plan_text(set, profile, style);
                for (action, worth) in set.actions.iter().zip(view.action_values(set, 0, values)) {
                    worths.push(format!("{action}: {}", view::worth(style, worth)));
                }
            }
            let value = view::worth(style, values.at(stage));
            rows.push(vec![
                view.stage_name(stage).to_string(),
                plan,
                value,
                worths.join(", "),
            ]);
        }
        let heading = view.value_heading(style);
        page.table(
            header(["state", "action", &heading, "with each action taken once"]),
            rows,
        )
        .rest(style.rows(), count, "");
    }
}
