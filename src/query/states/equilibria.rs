//! `mpe` and `value`.

use super::profiles::Given;
use super::view::{self, View};
use super::{figure, working};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listing, Sections};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use itertools::Itertools;
use selten_game::states::Numbers;
use selten_math::Real;
use selten_solve::set::{EquilibriumSet, Reason};
use selten_solve::states::symmetric_equilibrium;
use selten_solve::states::{Method, Solution, markov_equilibrium, pure_equilibria};
use selten_verify::equilibrium::states::MarkovProfile;
use std::sync::Arc;

/// How near a probability must be to one that is only known approximately.
const NEAR: f64 = 1e-9;
/// The sets that one line of a list describes for each player, unless everything is asked for.
const SETS_SHOWN: usize = 4;

struct Found {
    view: Arc<View>,
    set: EquilibriumSet<MarkovProfile>,
    /// How the only one was found, unless all the pure ones were searched for.
    solution: Option<Arc<Solution>>,
}

impl Found {
    /// The player's moves where the listed equilibria differ, since that is what tells them apart.
    fn strategy_text(&self, profile: &Numbers, player: usize, style: &Style) -> String {
        let view = &self.view;
        let shown = &self.set.corners[..self.set.corners.len().min(style.rows())];
        let mut texts = Vec::new();
        for set in view.sets_of(player) {
            let text = view.plan_text(set, profile, style);
            let mut others = shown
                .iter()
                .map(|other| view.plan_text(set, &other.profile, style));
            if shown.len() > 1 && others.all(|other| other == text) {
                continue;
            }
            if texts.len() == SETS_SHOWN && !style.in_full {
                texts.push("…".into());
                break;
            }
            texts.push(format!("{}: {text}", set.name));
        }
        texts.join("; ")
    }

    fn is_same(&self, listed: &Numbers, given: &Numbers) -> bool {
        let view = &self.view;
        for set in view.sets() {
            for round in 0..view.rounds() {
                let mut pairs = view
                    .mix(set, round, listed)
                    .into_iter()
                    .zip(view.mix(set, round, given));
                if !pairs.all(is_same_probability) {
                    return false;
                }
            }
        }
        true
    }

    /// The working and the picture are those of the first equilibrium.
    fn with_work(self: Arc<Self>, record: Record) -> Record {
        let drawn = self.clone();
        let record = record.drawn(move |_, style| {
            let first = drawn.set.corners.first();
            figure::states(&drawn.view, first.map(|first| &first.profile), style)
        });
        record.explained(move |cx, style| {
            let Some(first) = self.set.corners.first() else {
                return Ok(Page::new(
                    "Under each pure profile that was searched, some player gains by changing one move",
                ));
            };
            let method = self.solution.as_ref().map(|solution| solution.method);
            let iterates = self.view.players.len() == 1
                || matches!(method, Some(Method::Shapley | Method::Pollatschek));
            working::page(cx, style, &self.view, (&first.profile, &first.values), iterates)
        })
    }
}

fn is_same_probability((own, other): (Real, Real)) -> bool {
    if own.is_exact() && other.is_exact() {
        own.compare(&other).is_eq()
    } else {
        (own.to_f64() - other.to_f64()).abs() <= NEAR
    }
}

impl Listing for Found {
    type Profile = MarkovProfile;

    fn set(&self) -> &EquilibriumSet<MarkovProfile> {
        &self.set
    }

    fn payoffs(&self, found: &MarkovProfile) -> Vec<Value> {
        let payoffs = self.view.expected_payoffs(&found.values);
        payoffs.into_iter().map(Value::from).collect()
    }

    fn is_exact(&self, found: &MarkovProfile) -> bool {
        found.is_exact()
    }

    fn strategies(&self, _: &Context, found: &MarkovProfile) -> SourceResult<Value> {
        Ok(self.view.strategies(&found.profile))
    }

    fn describe(&self, found: &MarkovProfile, style: &Style) -> Vec<String> {
        (0..self.view.players.len())
            .map(|player| self.strategy_text(&found.profile, player, style))
            .collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let given = Given::of(cx, &self.view, profile)?.complete(&self.view, |_| true)?;
        Ok(self
            .set
            .corners
            .iter()
            .any(|found| self.is_same(&found.profile, &given)))
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let printed = self.clone();
        record
            .lazy("values", move |_| {
                Ok(self.view.values(&self.set.corners[entry].values))
            })
            .printed(move |_, style| {
                let mut page = Page::default();
                let found = &printed.set.corners[entry];
                printed
                    .view
                    .print(&mut page, style, &found.profile, &found.values);
                Ok(page)
            })
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        let Some(first) = self.set.corners.first() else {
            return Ok(());
        };
        if self.set.corners.len() > 1 {
            page.line("  Where they differ, and what they are worth at the start:")
                .gap();
            usual.corners(page);
            page.gap().line("  The first in full:").gap();
        }
        self.view
            .print(page, usual.style, &first.profile, &first.values);
        if let Some(solution) = &self.solution {
            view::print_accuracy(page, usual.style, solution);
        }
        Ok(())
    }
}

/// One equilibrium, by the method that was asked for or that suits the game.
fn solve(call: &Call) -> SourceResult<(Arc<Found>, Arc<Solution>)> {
    let view = View::of(call)?;
    let solution = Arc::new(match view.symmetry(call)? {
        Some(classes) => symmetric_equilibrium(view.stages(), &classes, call.control())?,
        None => markov_equilibrium(view.stages(), view::asked_method(call), call.control())?,
    });
    let set = EquilibriumSet::isolated(vec![solution.checked.clone()]);
    let found = Found {
        view,
        set: set.with_completeness(Reason::OneSought),
        solution: Some(solution.clone()),
    };
    Ok((Arc::new(found), solution))
}

pub fn noun(call: &Call) -> String {
    let words = ["symmetric", "pure"]
        .into_iter()
        .filter(|word| call.has(word));
    words.chain(["Markov perfect equilibrium"]).join(" ")
}

pub fn one(call: &Call) -> SourceResult<Record> {
    let (found, solution) = solve(call)?;
    let method = view::method_names(solution.method).0;
    let record = listing::record(call, noun(call), method, found.clone())?;
    Ok(found.with_work(view::with_accuracy(call, record, &solution)))
}

pub fn pure(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let mut set = pure_equilibria(view.stages(), call.control())?;
    if call.has("symmetric") {
        let control = call.control().with_grace();
        let is_kept = set
            .corners
            .iter()
            .map(|found| view.stages().is_symmetric_profile(&found.profile, &control));
        set.retain(&is_kept.collect::<Result<Vec<_>, _>>()?);
    }
    let found = Arc::new(Found {
        set,
        view,
        solution: None,
    });
    let method = view::method_names(Method::PureSearch).0;
    let record = listing::record(call, noun(call), method, found.clone())?;
    Ok(found.with_work(record))
}

pub fn value(call: &Call) -> SourceResult<Record> {
    let (found, solution) = solve(call)?;
    let view = found.view.clone();
    let value = view.expected_payoffs(&solution.values).swap_remove(0);

    let played = found.clone();
    let valued = found.clone();
    let record = Record::new()
        .with("value", &value)
        .lazy("strategies", move |cx| {
            played.strategies(cx, &played.set.corners[0])
        })
        .lazy("values", move |_| {
            Ok(valued.view.values(&valued.set.corners[0].values))
        });
    let record = found.with_work(view::with_accuracy(call, record, &solution));

    Ok(record.printed(move |_, style| {
        let mut page = Page::new(format!(
            "The value of {} is {}, as {}'s {}, with {} ({})",
            view.name,
            style.payoff(&value),
            view.players[0],
            style.unit(),
            view.terms(style),
            view::exactness(solution.is_exact(), style)
        ));
        view.print(&mut page, style, &solution.profile, &solution.values);
        view::print_accuracy(&mut page, style, &solution);
        Ok(page)
    }))
}
