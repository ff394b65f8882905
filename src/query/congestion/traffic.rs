//! The queries on a continuum of traffic. Each demand stands where a player would, and its strategy is its paths' shares.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::show;
use crate::bail;
use crate::diagnostic::{At, SourceResult, counted};
use crate::query::common::expected::Expectation;
use crate::query::common::info::{Info, Size};
use crate::query::common::list::{self, Listing, Sections};
use crate::query::common::phrase::{Details, header};
use crate::query::common::profile::{Profile, profile_value};
use crate::query::common::reasons::reason_text;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::query::multiplayer::anarchy::{self, Total, Totals};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::{add, divide};
use crate::runtime::rules::congestion::{Users, view};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_game::congestion::{Demand, Latency, Traffic};
use selten_game::counts::{Class, Population};
use selten_math::Rational;
use selten_solve::congestion::wardrop::{self, Flows};
use selten_solve::set::EquilibriumSet;
use selten_verify::counts::{path_costs, savings};
use selten_verify::equilibrium::traffic::Flow;
use selten_verify::{Rounded, Tolerance};

#[derive(Clone)]
struct Roads {
    traffic: Arc<Traffic>,
    /// A player for each demand.
    trips: Arc<Population>,
    /// Some number in the game was rounded.
    is_rounded: bool,
}

impl Roads {
    fn of(call: &Call) -> SourceResult<Roads> {
        let Users::Traffic(traffic) = &view(&call.cx, call.game()?)?.users else {
            bail!("{} has no flow", call.subject.brief())
        };
        let class = |(number, own): (usize, &Demand)| Class {
            members: vec![number],
            actions: own.paths.iter().map(|path| path.0.clone()).collect(),
        };
        let names = traffic
            .demands
            .iter()
            .map(|demand| demand.name.clone())
            .collect();
        Ok(Roads {
            is_rounded: call.game()?.is_rounded(),
            traffic: traffic.clone(),
            trips: Population::new(
                names,
                traffic.demands.iter().enumerate().map(class).collect(),
            )?
            .into(),
        })
    }

    fn paths(&self) -> impl Iterator<Item = &Label> {
        self.trips.classes().iter().flat_map(|class| &class.actions)
    }

    /// The flow on each path, and whether all was exact. With one demand, its shares alone will do.
    fn read(&self, cx: &Context, value: &Value) -> SourceResult<(Vec<Rational>, bool)> {
        let names = self.trips.players();
        let is_whole = matches!(value, Value::Record(_))
            || value
                .entries()
                .is_ok_and(|map| map.contains_key(&Value::from(&names[0])));
        let whole = if names.len() == 1 && !is_whole {
            Value::map([(&names[0], value)])
        } else {
            value.clone()
        };
        let profile = Profile::read(cx, &*self.trips, &whole)?;
        let mut flows = Vec::new();
        for (number, demand) in self.traffic.demands.iter().enumerate() {
            flows.extend(
                profile
                    .require(&*self.trips, number, 0)?
                    .iter()
                    .map(|share| share * &demand.amount),
            );
        }
        Ok((
            flows,
            profile.is_rational()
                && self
                    .traffic
                    .latencies
                    .iter()
                    .all(|own| matches!(own, Latency::Polynomial(_))),
        ))
    }

    fn profile(&self, call: &Call) -> SourceResult<(Vec<Rational>, bool)> {
        let (flows, exact) = call.require("profile", |value| self.read(&call.cx, value))?;
        if !exact {
            call.note_rounding();
        }
        Ok((flows, exact))
    }

    /// Each demand stands where a player would.
    fn tolerance(&self, flows: &[Rational], is_exact: bool) -> SourceResult<Tolerance> {
        let rounded = Rounded::Payoffs.unless(is_exact && !self.is_rounded);
        Ok(Tolerance::of_flows(rounded, &self.traffic, flows)?)
    }

    fn is_equilibrium(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let (flows, is_exact) = self.read(cx, profile)?;
        let tolerance = self.tolerance(&flows, is_exact)?;
        let mut savings = savings(&self.traffic, &flows)?.into_iter().enumerate();
        Ok(savings.all(|(demand, (_, saving))| saving <= tolerance.allowed(demand)))
    }

    /// `1/2 on Wide, 1/2 on Narrow`.
    fn text(&self, flow: &Flow, places: std::ops::Range<usize>, style: &Style) -> String {
        const SHOWN: usize = 6;
        let used: Vec<_> = self
            .paths()
            .zip(&flow.flows)
            .take(places.end)
            .skip(places.start)
            .filter(|own| own.1.to_f64() > 0.0)
            .collect();
        let shown = if style.in_full { used.len() } else { SHOWN };
        let rest = (used.len() > shown).then(|| format!("… ({} paths in all)", used.len()));
        used.iter()
            .take(shown)
            .map(|(path, amount)| format!("{} on {path}", style.number(*amount)))
            .chain(rest)
            .join(", ")
    }

    /// A row for each path, with its flow and its cost.
    fn table(&self, page: &mut Page, flows: &[Rational], style: &Style) -> SourceResult<()> {
        let rows = self
            .paths()
            .zip(flows)
            .zip(path_costs(&self.traffic, flows)?);
        let rows = rows.map(|((path, flow), cost)| {
            vec![path.to_string(), style.number(flow), style.number(cost)]
        });
        page.table(
            ["path", "flow", "cost"].map(String::from).into(),
            rows.take(style.rows()),
        );
        page.rest(flows.len().min(style.rows()), flows.len(), "paths");
        Ok(())
    }
}

pub fn info(call: &Call) -> SourceResult<Record> {
    let traffic = Roads::of(call)?.traffic;
    let mut info = Info {
        kind: format!(
            "a continuum of traffic on {}",
            counted(traffic.resources.len(), "resource")
        ),
        size: Size::Infinite,
        is_zero_sum: false,
        is_symmetric: Some(traffic.demands.len() == 1),
        has_perfect_recall: true,
        has_perfect_information: false,
        details: Details::default(),
    };
    info.details.add(move |_, style, page| {
        let rows = traffic.demands.iter().map(|demand| {
            vec![
                demand.name.to_string(),
                style.number(&demand.amount),
                demand.paths.len().to_string(),
            ]
        });
        page.table(header(["trip", "flow", "paths"]), rows).gap();
        Ok(())
    });
    info.into_record(call)
}

struct Found {
    roads: Roads,
    set: EquilibriumSet<Flow>,
}

impl Found {
    /// The flow on each path, with those of one name together.
    fn counts(&self, flow: &Flow) -> SourceResult<Value> {
        let mut counts: IndexMap<&Label, Value> = IndexMap::new();
        for (path, amount) in self.roads.paths().zip(&flow.flows) {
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
            self.roads.table(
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
        for (own, (demand, _)) in flow.flows.iter().zip(self.roads.traffic.paths()) {
            if demand.amount.is_one() {
                shares.push(own.into());
            } else {
                shares.push(divide(&own.into(), &(&demand.amount).into())?);
            }
        }
        let trips = &*self.roads.trips;
        Ok(profile_value(trips, &|demand, _| {
            shares[trips.places()[demand].clone()].to_vec()
        }))
    }

    fn columns(&self, _: &[Label]) -> Vec<String> {
        let trips = self.roads.trips.players().iter();
        trips.map(|name| format!("from {name}")).collect()
    }

    fn describe(&self, flow: &Flow, style: &Style) -> Vec<String> {
        let trips = self.roads.trips.places().iter();
        trips
            .map(|places| self.roads.text(flow, places.clone(), style))
            .collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        self.roads.is_equilibrium(cx, profile)
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let flow = &self.set.corners[entry];
        let payoffs = Value::by_player(&self.roads.trips.players().into(), self.payoffs(flow));
        let loads = Value::map(self.roads.traffic.resources.iter().zip(&flow.loads));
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
        let resources = &self.roads.traffic.resources;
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
    let roads = Roads::of(call)?;
    let Flows {
        mut set, method, ..
    } = wardrop::equilibria(&roads.traffic, !call.has("one"), call.control())?;
    if call.has("one") && set.corners.len() > 1 {
        set.keep_first();
    }
    let found = Arc::new(Found { roads, set });
    let record = list::record(call, "Wardrop equilibrium", method, found.clone())?
        .explained(move |_, style| found.working(style));
    Ok(show::with_loads(record, view(&call.cx, call.game()?)?))
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let roads = Roads::of(call)?;
    let (flows, _) = roads.profile(call)?;
    let costs = path_costs(&roads.traffic, &flows)?;
    let mut payoffs = Vec::new();
    for (paths, demand) in roads.trips.places().iter().zip(&roads.traffic.demands) {
        let mut total = Rational::ZERO;
        for path in paths.clone() {
            total += &flows[path] * Value::from(&costs[path]).rounded()?;
        }
        payoffs.push(-total / &demand.amount);
    }

    let mut expectation = Expectation::new(call, payoffs, "loads")?;
    expectation.players = roads.trips.players().into();
    expectation.terms = Some("for the average trip".into());
    expectation
        .details
        .add(move |_, style, page| roads.table(page, &flows, style));
    Ok(expectation.into_record())
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let roads = Roads::of(call)?;
    let (flows, is_exact) = roads.profile(call)?;
    let tolerance = roads.tolerance(&flows, is_exact)?.allowing(call.epsilon()?);

    let mut verdict = Verdict::new(call, "Wardrop equilibrium", "loads", &tolerance)?;
    verdict.players = roads.trips.players().into();
    let savings = savings(&roads.traffic, &flows).at(call.span_of("profile"))?;
    let greatest = savings
        .into_iter()
        .enumerate()
        .rev()
        .max_by(|a, b| a.1.1.cmp(&b.1.1));
    if let Some((demand, (path, saving))) = greatest {
        let path = &roads.trips.actions(demand)[path];
        let how = format!("taking {path}");
        verdict.weigh(Deviation::new(demand, path, saving, how).at("On the average trip"));
    }
    verdict
        .details
        .add(move |_, style, page| roads.table(page.gap(), &flows, style));
    Ok(verdict.into_record())
}

pub fn anarchy(call: &Call) -> SourceResult<Record> {
    let roads = Roads::of(call)?;
    let found = wardrop::equilibria(&roads.traffic, false, call.control())?;
    let (optimum, doubt) = wardrop::optimum(&roads.traffic, call.control())?;
    let total = |flow: Flow| {
        let roads = roads.clone();
        Total {
            welfare: flow.total.negated(),
            text: Box::new(move |style| roads.text(&flow, 0..flow.flows.len(), style)),
        }
    };
    let unproved = (!found.spans_totals).then(|| {
        found
            .set
            .completeness
            .reason()
            .map(reason_text)
            .unwrap_or("a total may change inside a continuum".into())
    });
    let sampled = roads
        .traffic
        .latencies
        .iter()
        .any(|own| matches!(own, Latency::Function(_)));
    let doubt = doubt
        .as_ref()
        .map(reason_text)
        .or(unproved)
        .or(sampled.then(|| "a cost that is no polynomial is only sampled".into()));
    anarchy::record(
        call,
        Totals {
            equilibria: found
                .set
                .corners
                .into_iter()
                .map(|flow| total(flow.into_inner()))
                .collect(),
            optimum: total(optimum),
            doubt,
            method: found.method,
        },
    )
}

pub fn potential(call: &Call) -> SourceResult<Record> {
    let roads = Roads::of(call)?;
    let name = call.game()?.name().to_string();
    let function = Value::function("profile => its potential", 1, move |cx, given| {
        let (flows, exact) = roads.read(cx, &given[0])?;
        let potential = wardrop::potential(&roads.traffic, &flows, &cx.control)?;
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
