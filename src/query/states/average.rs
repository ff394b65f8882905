//! `policy average`: the best payoff per round in the long run, or that of a given policy.

use super::figure;
use super::profiles::Given;
use super::view::{self, View};
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::abridged;
use crate::query::common::phrase::header;
use crate::runtime::call::Call;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use selten_game::states::{Infoset, Numbers};
use selten_math::Rational;
use selten_math::markov::exact::LongRun;
use selten_solve::states::average_policy;
use std::sync::Arc;

struct Average {
    view: Arc<View>,
    policy: Numbers,
    values: LongRun,
    /// Of a given policy: whether no other gains more from any state.
    is_optimal: Option<bool>,
}

pub fn average(call: &Call) -> SourceResult<Record> {
    let average = Arc::new(Average::find(call)?);
    let view = &average.view;
    let mut choices = Vec::new();
    for set in view.sets() {
        choices.push((
            &set.name,
            View::choice(set, view.mix(set, 0, &average.policy)),
        ));
    }
    let gains = Numbers::Exact(average.values.gains.clone());

    let whole = average.clone();
    let explained = average.clone();
    let drawn = average.clone();
    Ok(Record::new()
        .with("gain", average.by_state(&average.values.gains))
        .with("policy", Value::map(choices))
        .with("bias", average.by_state(&average.values.biases))
        .lazy("strategies", move |_| {
            Ok(whole.view.strategies(&whole.policy))
        })
        .on_request("strategies")
        .with(
            "payoffs",
            Value::by_player(&view.players, view.expected_payoffs(&gains)),
        )
        .with("exact", true)
        .with(
            "method",
            if average.is_optimal.is_some() {
                "policy_evaluation"
            } else {
                "policy_iteration"
            },
        )
        .explained(move |_, style| Ok(explained.working(style)))
        .drawn(move |_, style| figure::states(&drawn.view, Some(&drawn.policy), style))
        .printed(move |_, style| Ok(average.page(style))))
}

impl Average {
    fn find(call: &Call) -> SourceResult<Average> {
        let view = View::of(call)?;
        let best = average_policy(view.stages(), call.control())?.into_inner();
        if !call.has("profile") {
            return Ok(Average {
                view,
                policy: Numbers::Exact(best.policy),
                values: best.values,
                is_optimal: None,
            });
        }

        let given = Given::read(call, &view)?;
        given.everywhere(call, &view)?;
        let policy = given.probabilities().to_vec();
        let values = view.stages().long_run(&policy, call.control())?;
        let is_optimal = (0..view.names().len())
            .map(|state| view.root(state))
            .all(|root| values.gains[root] == best.values.gains[root]);
        Ok(Average {
            view,
            policy: Numbers::Exact(policy),
            values,
            is_optimal: Some(is_optimal),
        })
    }

    fn by_state(&self, by_stage: &[Rational]) -> Value {
        let states = self.view.names().iter().enumerate();
        Value::map(states.map(|(state, name)| (name, &by_stage[self.view.root(state)])))
    }

    fn page(&self, style: &Style) -> Page {
        let view = &self.view;
        let which = if self.is_optimal.is_some() {
            "The given policy"
        } else {
            "The policy with the best long-run average"
        };
        let mut page = Page::new(format!(
            "{which} in {} ({})",
            view.name,
            view::exactness(true, style)
        ));

        let count = view.stages().count();
        let mut rows = Vec::new();
        for stage in 0..count.min(style.rows()) {
            let gain = view::worth(style, self.values.gains[stage].clone().into());
            rows.push(vec![
                view.stage_name(stage).to_string(),
                view.stage_text(stage, 0, &self.policy, style),
                gain,
            ]);
        }
        let per_round = format!("{} per round", style.unit());
        page.table(header(["state", "action", &per_round]), rows)
            .rest(style.rows(), count, "")
            .gap();

        if !view.stages().discount(0).is_one() {
            page.line("  The game's discount plays no part in an average.");
        }
        if let Some(is_optimal) = self.is_optimal {
            page.line(if is_optimal {
                "  It is optimal."
            } else {
                "  It is not optimal."
            });
        }
        page
    }

    fn working(&self, style: &Style) -> Page {
        let view = &self.view;
        let mut page = Page::default();
        page.line(format!(
            "The gain g is the {} per round, and the bias h is what a state is worth beyond that:",
            style.unit()
        ));
        page.line(format!(
            "g(state) + h(state) = the {} now + the expected h of the next state.",
            style.unit()
        ));
        page.line("A policy is best if no action leads to a better g, or to the same g and a better right side.");

        let mut rows = Vec::new();
        for set in view.sets().iter().take(style.rows()) {
            let gain = style.payoff(&self.values.gains[set.stage]);
            let bias = style.payoff(&self.values.biases[set.stage]);
            rows.push(vec![
                set.name.to_string(),
                gain,
                bias,
                self.prospects(set, style),
            ]);
        }
        page.gap()
            .table(
                header(["at", "g", "h", "each action: next g; right side"]),
                rows,
            )
            .rest(style.rows(), view.sets().len(), "states");
        page
    }

    /// For each action, the best of the cells that take it.
    fn prospects(&self, set: &Infoset, style: &Style) -> String {
        let stages = self.view.stages();
        let mut best = vec![None; set.actions.len()];
        for (plan, cell) in stages.cells(set.stage).enumerate() {
            let prospect = Some(stages.prospect_on_average(cell, &self.values));
            let own = &mut best[set.action_in(plan)];
            *own = prospect.max(own.take());
        }
        let prospects = set.actions.iter().zip(best.into_iter().flatten());
        let texts = Vec::from_iter(prospects.map(|(action, (gain, bias))| {
            format!("{action}: {}; {}", style.payoff(gain), style.payoff(bias))
        }));
        abridged(style, texts.into_iter())
    }
}
