//! `equilibria`, `anarchy` and `potential` for a continuum of traffic.

use std::sync::Arc;

use indexmap::IndexMap;

use super::show;
use super::trips::Trips;
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listing, Sections};
use crate::query::common::profile::profile_value;
use crate::query::common::reasons::reason_text;
use crate::query::multiplayer::anarchy::{self, Total, Totals};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::{add, divide};
use crate::runtime::rules::congestion::view;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_solve::congestion::wardrop::{self, Flows};
use selten_solve::set::EquilibriumSet;
use selten_verify::equilibrium::traffic::Flow;

struct Found {
    trips: Trips,
    set: EquilibriumSet<Flow>,
}

impl Found {
    /// The flow on each path, with those of one name together.
    fn counts(&self, flow: &Flow) -> SourceResult<Value> {
        let mut counts: IndexMap<&Label, Value> = IndexMap::new();
        for (path, amount) in self.trips.paths().zip(&flow.flows) {
            let sum = match counts.get(path) {
                Some(known) => add(known, &amount.into())?,
                None => amount.into(),
            };
            counts.insert(path, sum);
        }
        Ok(Value::map(counts))
    }

    fn working(&self, style: &Style) -> SourceResult<Page> {
        const MOST_EXPLAINED: usize = 8;
        let mut page = Page::new("Why this is an equilibrium");
        page.line("No unit of traffic changes a load by moving, so every path in use must cost the least.");
        for flow in self
            .set
            .corners
            .iter()
            .take(style.rows().min(MOST_EXPLAINED))
        {
            let rounded = flow.flows.iter().map(|own| Value::from(own).rounded());
            let flows = rounded.collect::<SourceResult<Vec<_>>>()?;
            let is_rounded =
                style.is_rounded || flow.flows.iter().any(|own| own.as_rational().is_none());
            self.trips.print_paths(
                page.gap(),
                &flows,
                &Style {
                    is_rounded,
                    ..*style
                },
            )?;
        }
        Ok(page)
    }
}

impl Listing for Found {
    type Profile = Flow;

    fn set(&self) -> &EquilibriumSet<Flow> {
        &self.set
    }

    fn payoffs(&self, flow: &Flow) -> Vec<Value> {
        flow.costs
            .iter()
            .map(|cost| cost.negated().into())
            .collect()
    }

    fn is_exact(&self, flow: &Flow) -> bool {
        flow.is_exact()
    }

    fn strategies(&self, _: &Context, flow: &Flow) -> SourceResult<Value> {
        let mut shares = Vec::<Value>::new();
        for (own, (demand, _)) in flow.flows.iter().zip(self.trips.traffic.paths()) {
            if demand.amount.is_one() {
                shares.push(own.into());
            } else {
                shares.push(divide(&own.into(), &(&demand.amount).into())?);
            }
        }
        let demands = &*self.trips.demands;
        Ok(profile_value(demands, &|demand, _| {
            shares[demands.places()[demand].clone()].to_vec()
        }))
    }

    fn columns(&self, _: &[Label]) -> Vec<String> {
        let trips = self.trips.demands.players().iter();
        trips.map(|name| format!("from {name}")).collect()
    }

    fn describe(&self, flow: &Flow, style: &Style) -> Vec<String> {
        let trips = self.trips.demands.places().iter();
        trips
            .map(|places| self.trips.flow_text(flow, places.clone(), style))
            .collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        self.trips.is_equilibrium(cx, profile)
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let flow = &self.set.corners[entry];
        let payoffs = Value::by_player(&self.trips.demands.players().into(), self.payoffs(flow));
        let loads = Value::map(self.trips.traffic.resources.iter().zip(&flow.loads));
        record
            .with("payoffs", payoffs)
            .with("loads", loads)
            .lazy("counts", move |_| self.counts(&self.set.corners[entry]))
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        usual.corners(page);
        if !self.set.is_finite() && self.set.components.count() == 1 {
            page.gap()
                .line("These are the corners of the set of equilibria.");
        }
        let Some(first) = self.set.corners.first() else {
            return Ok(());
        };

        let style = usual.style;
        let resources = &self.trips.traffic.resources;
        let shown = resources.len().min(style.rows());
        let title = if self.set.corners.len() == 1 {
            "load"
        } else {
            "load in 1"
        };
        let loads = resources[..shown].iter().zip(&first.loads);
        let rows = loads.map(|(name, load)| vec![name.to_string(), style.number(load)]);
        page.gap()
            .table(vec![String::new(), title.into()], rows)
            .rest(shown, resources.len(), "resources");
        Ok(())
    }
}

pub fn equilibria(call: &Call) -> SourceResult<Record> {
    let trips = Trips::of(call)?;
    let Flows {
        mut set, method, ..
    } = wardrop::equilibria(&trips.traffic, !call.has("one"), call.control())?;
    if call.has("one") && set.corners.len() > 1 {
        set.keep_first();
    }
    let found = Arc::new(Found { trips, set });
    let record = listing::record(call, "Wardrop equilibrium", method, found.clone())?
        .explained(move |_, style| found.working(style));
    Ok(show::with_loads(record, view(&call.cx, call.game()?)?))
}

pub fn anarchy(call: &Call) -> SourceResult<Record> {
    let trips = Trips::of(call)?;
    let found = wardrop::equilibria(&trips.traffic, false, call.control())?;
    let (optimum, doubt) = wardrop::optimum(&trips.traffic, call.control())?;

    // The first reason, if any, why the totals are not proved.
    let doubt = if let Some(reason) = &doubt {
        Some(reason_text(reason))
    } else if !found.spans_totals {
        let reason = found.set.completeness.reason();
        Some(reason.map_or("a total may change inside a continuum".into(), reason_text))
    } else if !trips.has_polynomial_costs() {
        Some("a cost that is no polynomial is only sampled".into())
    } else {
        None
    };
    let equilibria = found.set.corners.into_iter();
    let totals = Totals {
        equilibria: equilibria
            .map(|flow| total(&trips, flow.into_inner()))
            .collect(),
        optimum: total(&trips, optimum),
        doubt,
        method: found.method,
    };
    anarchy::record(call, totals)
}

fn total(trips: &Trips, flow: Flow) -> Total {
    let trips = trips.clone();
    Total {
        welfare: flow.total.negated(),
        text: Box::new(move |style| trips.flow_text(&flow, 0..flow.flows.len(), style)),
    }
}

pub fn potential(call: &Call) -> SourceResult<Record> {
    let trips = Trips::of(call)?;
    let name = call.game()?.name().to_string();
    let function = Value::function("profile => its potential", 1, move |cx, given| {
        let (flows, exact) = trips.read(cx, &given[0])?;
        let potential = wardrop::potential(&trips.traffic, &flows, &cx.control)?;
        Ok(if exact {
            potential.into()
        } else {
            potential.to_f64().into()
        })
    });
    let record = Record::new()
        .with("kind", "Exact")
        .with("function", function)
        .on_request("function");
    Ok(record
        .with("exact", true)
        .with("method", "beckmann")
        .printed(move |_, _| {
            let mut page = Page::new(format!("{name} has an exact potential"));
            page.line(
                "It is Beckmann's: for each resource, the integral of its cost from 0 to its load.",
            );
            page.line("`.function` gives its value at a profile.");
            Ok(page)
        }))
}
