//! `mpe` and `value`.

use std::sync::Arc;

use super::profiles::Given;
use super::view::{self, View};
use super::{figure, working};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::listing::{self, Listed, Summary};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_solve::states::{
    MAX_PURE_EQUILIBRIA, Method, Solution, markov_equilibrium, pure_equilibria,
};

/// How near a probability must be to one that is only known approximately.
const NEAR: f64 = 1e-9;
/// The sets that one line of a list describes for each player, unless everything is asked for.
const SETS_SHOWN: usize = 4;

struct Found {
    view: Arc<View>,
    equilibria: Vec<Solution>,
}

impl Listed for Found {
    fn count(&self) -> usize {
        self.equilibria.len()
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        self.view
            .expected_payoffs(&self.equilibria[entry].values)
            .into_iter()
            .map(Value::from)
            .collect()
    }

    fn component(&self, entry: usize) -> usize {
        entry
    }

    fn strategies(&self, _: &Context, entry: usize) -> SourceResult<Value> {
        Ok(self.view.strategies(&self.equilibria[entry].profile))
    }

    /// Where the listed equilibria differ, since that is what tells them apart.
    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        let view = &self.view;
        let listed = &self.equilibria[..self.count().min(style.rows())];
        let own = |player: usize| {
            let texts = view.sets_of(player).filter_map(|set| {
                let plan = |found: &Solution| view.plan_text(set, &found.profile, style);
                let text = plan(&self.equilibria[entry]);
                (listed.len() == 1 || listed.iter().any(|other| plan(other) != text))
                    .then(|| format!("{}: {text}", set.name))
            });
            let mut texts: Vec<_> = texts
                .take(if style.in_full {
                    usize::MAX
                } else {
                    SETS_SHOWN + 1
                })
                .collect();
            if !style.in_full && texts.len() > SETS_SHOWN {
                texts[SETS_SHOWN] = "…".into();
            }
            texts.join("; ")
        };
        (0..view.players.len()).map(own).collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let view = &self.view;
        let given = Given::of(cx, &self.view, profile)?.complete(&self.view, |_| true)?;
        let is_same = |found: &Solution| {
            view.sets()
                .iter()
                .flat_map(|set| (0..view.rounds()).map(move |round| (set, round)))
                .all(|(set, round)| {
                    view.mix(set, round, &found.profile)
                        .iter()
                        .zip(view.mix(set, round, &given))
                        .all(|(own, other)| {
                            if own.is_exact() && other.is_exact() {
                                own.compare(&other).is_eq()
                            } else {
                                (own.to_f64() - other.to_f64()).abs() <= NEAR
                            }
                        })
                })
        };
        Ok(self.equilibria.iter().any(is_same))
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let printed = self.clone();
        record
            .lazy("values", move |_| {
                Ok(self.view.values(&self.equilibria[entry].values))
            })
            .printed(move |_, style| {
                let mut page = Page::default();
                let found = &printed.equilibria[entry];
                printed
                    .view
                    .print(&mut page, style, &found.profile, &found.values);
                Ok(page)
            })
    }

    fn body(
        &self,
        _: &Context,
        style: &Style,
        page: &mut Page,
        table: &dyn Fn(&mut Page),
    ) -> SourceResult<()> {
        let Some(first) = self.equilibria.first() else {
            return Ok(());
        };
        if self.count() > 1 {
            page.line("  Where they differ, and what they are worth at the start:")
                .gap();
            table(page);
            page.gap().line("  The first in full:").gap();
        }
        self.view.print(page, style, &first.profile, &first.values);
        if first.method != Method::PureSearch {
            view::print_accuracy(page, style, first);
        }
        Ok(())
    }
}

fn summary(found: &Found, noun: &str, missing: Option<String>, method: Method) -> Summary {
    let exact = found.equilibria.iter().all(Solution::is_exact);
    let method = view::method_names(method).0;
    Summary {
        noun: noun.into(),
        finite: true,
        components: found.count(),
        missing,
        exact,
        method,
    }
}

/// The working and the picture are those of the first equilibrium.
fn with_work(record: Record, found: &Arc<Found>) -> Record {
    let [explained, drawn] = [(); 2].map(|()| found.clone());
    let record = record.explained(move |cx, style| match explained.equilibria.first() {
        Some(first) => {
            let iterates = explained.view.players.len() == 1
                || matches!(first.method, Method::Shapley | Method::Pollatschek);
            working::page(
                cx,
                style,
                &explained.view,
                (&first.profile, &first.values),
                iterates,
            )
        }
        None => Ok(Page::new(
            "Under each pure profile that was searched, some player gains by changing one move",
        )),
    });
    record.drawn(move |_, style| {
        figure::states(
            &drawn.view,
            drawn.equilibria.first().map(|first| &first.profile),
            style,
        )
    })
}

pub fn one(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let equilibria = vec![markov_equilibrium(
        view.stages(),
        view::asked_method(call),
        call.control(),
    )?];
    let found = Arc::new(Found { view, equilibria });
    let summary = summary(
        &found,
        "Markov perfect equilibrium",
        Some("only one was sought".into()),
        found.equilibria[0].method,
    );
    Ok(with_work(
        view::with_accuracy(
            call,
            listing::record(call, summary, found.clone())?,
            &found.equilibria[0],
        ),
        &found,
    ))
}

pub fn pure(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let all = pure_equilibria(view.stages(), call.control())?;
    let missing = (!all.complete).then(|| match all.equilibria.len() {
        _ if call.control().is_stopped() => "the search was stopped".into(),
        MAX_PURE_EQUILIBRIA => format!("at most {MAX_PURE_EQUILIBRIA} are listed"),
        _ => "the search reached its limit of memory".into(),
    });
    let found = Arc::new(Found {
        view,
        equilibria: all.equilibria,
    });
    let summary = summary(
        &found,
        "pure Markov perfect equilibrium",
        missing,
        Method::PureSearch,
    );
    Ok(with_work(
        listing::record(call, summary, found.clone())?,
        &found,
    ))
}

pub fn value(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    if view.stages().constant_sums().is_none() {
        let error = Diagnostic::new(format!(
            "{} has no value: that takes two players, one discount and a constant sum",
            view.name
        ));
        return Err(error.help(if view.players.len() == 1 {
            "`policy` solves it"
        } else {
            "`mpe` finds an equilibrium"
        }));
    }
    let equilibria = vec![markov_equilibrium(
        view.stages(),
        view::asked_method(call),
        call.control(),
    )?];
    let value = view.expected_payoffs(&equilibria[0].values).swap_remove(0);
    let found = Arc::new(Found { view, equilibria });
    let [strategies, values] = [(); 2].map(|()| found.clone());
    let record = Record::new()
        .with("value", &value)
        .lazy("strategies", move |cx| strategies.strategies(cx, 0))
        .lazy("values", move |_| {
            Ok(values.view.values(&values.equilibria[0].values))
        });
    Ok(with_work(
        view::with_accuracy(call, record, &found.equilibria[0]),
        &found,
    )
    .printed(move |_, style| {
        let view = &found.view;
        let solution = &found.equilibria[0];
        let worth = style.payoff(&value);
        let accuracy = view::exactness(solution.is_exact(), style);
        let whose = format!("{}'s {}", view.players[0], style.unit());
        let mut page = Page::new(format!(
            "The value of {} is {worth}, as {whose}, with {} ({accuracy})",
            view.name,
            view.terms(style)
        ));
        view.print(&mut page, style, &solution.profile, &solution.values);
        view::print_accuracy(&mut page, style, solution);
        Ok(page)
    }))
}
