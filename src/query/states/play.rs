//! `expected` and `best_response` in a game with states.

use super::profiles::Given;
use super::view::{self, View};
use super::working;
use crate::diagnostic::At;
use crate::diagnostic::SourceResult;
use crate::query::common::best_response::{Best, BestResponse};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::{Phrase, header};
use crate::query::common::profile::Choices;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::states::Numbers;
use selten_math::Real;
use selten_solve::states::{self, Solution};
use selten_verify::states::assess;
use std::sync::Arc;

/// A profile, and what it is worth from each stage on.
struct ValuedProfile {
    view: Arc<View>,
    profile: Numbers,
    values: Numbers,
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let given = Given::read(call, &view)?;
    let profile = given.on_path(call, &view, None)?;
    view.require_an_end(&profile).at(call.span_of("profile"))?;
    let values = assess(view.stages(), &profile, call.control())?.values;

    let mut expectation =
        Expectation::new(call, view.expected_payoffs(&values), "policy_evaluation")?;
    expectation.is_exact = values.is_exact();
    let named = view.clone();
    expectation.terms = Some(Phrase::new(move |style| {
        format!("with {}", named.terms(style))
    }));

    // The states off the path have values only if the profile says what is done there.
    if !given.is_whole() {
        return Ok(expectation.into_record());
    }
    let valued = Arc::new(ValuedProfile {
        view,
        profile,
        values,
    });
    let printed = valued.clone();
    let listed = valued.clone();
    expectation.details.add(move |_, style, page| {
        printed
            .view
            .print(page, style, &printed.profile, &printed.values);
        Ok(())
    });
    Ok(expectation
        .into_record()
        .lazy("values", move |_| Ok(listed.view.values(&listed.values)))
        .explained(move |cx, style| {
            working::page(
                cx,
                style,
                &valued.view,
                (&valued.profile, &valued.values),
                false,
            )
        }))
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let given = Given::read(call, &view)?;
    let policy = Arc::new(BestPolicy::new(call, &view, &given, call.player()?)?);

    let mut response = BestResponse::new(call, Best::Strategy, &policy.payoff, "policy_iteration")?;
    response.is_exact = policy.payoff.is_exact();
    let printed = policy.clone();
    response.details.add(move |_, style, page| {
        printed.print(page, style);
        Ok(())
    });
    Ok(response.into_record(move || policy.strategy()))
}

/// One player's best policy against the others.
pub struct BestPolicy {
    /// From the start.
    pub payoff: Real,
    view: Arc<View>,
    player: usize,
    /// A profile of the whole game, in which only this player's part means anything.
    profile: Numbers,
    solution: Solution,
}

impl BestPolicy {
    pub fn new(
        call: &Call,
        view: &Arc<View>,
        given: &Given,
        player: usize,
    ) -> SourceResult<BestPolicy> {
        let stages = view.stages();
        let others = given.on_path(call, view, Some(player))?;
        let solution = states::best_response(stages, player, &others, call.control())?;

        // The solution counts only the player's own moves; put them in their places among everyone's.
        let mut profile = given.probabilities().to_vec();
        let moves = (0..stages.count()).flat_map(|stage| stages.moves(stage, player));
        for (own_move, place) in moves.enumerate() {
            profile[place] = solution.profile.rational_at(own_move);
        }

        let starts = view.start().iter();
        let payoff =
            starts.map(|(state, odds)| odds * solution.values.rational_at(view.root(*state)));
        Ok(BestPolicy {
            payoff: solution.values.derived(payoff.sum()),
            view: view.clone(),
            player,
            profile: Numbers::Exact(profile),
            solution,
        })
    }

    pub fn strategy(&self) -> Value {
        let view = &self.view;
        Value::map(view.sets_of(self.player).map(|set| {
            let choice =
                view.by_round(|round| View::choice(set, view.mix(set, round, &self.profile)));
            (&set.name, choice)
        }))
    }

    fn print(&self, page: &mut Page, style: &Style) {
        let view = &self.view;
        let noun = if style.in_costs { "cost" } else { "value" };
        let when = if view.horizon().is_some() {
            " in round 1"
        } else {
            ""
        };
        let rows = view.sets_of(self.player).take(style.rows()).map(|set| {
            vec![
                set.name.to_string(),
                view.plan_text(set, &self.profile, style),
                view::worth(style, self.solution.values.at(set.stage)),
            ]
        });
        page.table(header(["state", "action", &format!("{noun}{when}")]), rows)
            .rest(style.rows(), view.set_count(self.player), "");
    }
}
