//! The queries on a continuum of traffic. Each demand stands where a player would, and its strategy is its paths' shares.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::show;
use crate::bail;
use crate::diagnostic::{At, SourceResult, counted};
use crate::query::common::listing::{self, Listed, Summary};
use crate::query::common::profile::{Profile, profile_value};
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
use selten_math::{Rational, Real};
use selten_solve::congestion::wardrop::{self, Flow, Flows};
use selten_verify::counts::{path_costs, savings};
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
    let roads = Roads::of(call)?;
    let name = call.game()?.name().to_string();
    let record = Record::new()
        .with("players", Value::list::<Value>([]))
        .with("zero_sum", false);
    Ok(record
        .with("symmetric", roads.traffic.demands.len() == 1)
        .printed(move |_, style| {
            let mut page = Page::new(format!(
                "{name} is a continuum of traffic on {}",
                counted(roads.traffic.resources.len(), "resource")
            ));
            let rows = roads.traffic.demands.iter().map(|own| {
                vec![
                    own.name.to_string(),
                    style.number(&own.amount),
                    own.paths.len().to_string(),
                ]
            });
            page.table(["trip", "flow", "paths"].map(String::from).into(), rows);
            Ok(page)
        }))
}

struct Listing {
    roads: Roads,
    found: Flows,
}

impl Listed for Listing {
    fn count(&self) -> usize {
        self.found.listed.len()
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        self.found.listed[entry]
            .costs
            .iter()
            .map(|cost| cost.negated().into())
            .collect()
    }

    fn component(&self, entry: usize) -> usize {
        self.found.listed[entry].component
    }

    fn strategies(&self, _: &Context, entry: usize) -> SourceResult<Value> {
        let share = |(flow, amount): (&Real, &Rational)| {
            if amount.is_one() {
                Ok(flow.into())
            } else {
                divide(&flow.into(), &amount.into())
            }
        };
        let amounts = self.roads.traffic.paths().map(|own| &own.0.amount);
        let shares = self.found.listed[entry]
            .flows
            .iter()
            .zip(amounts)
            .map(share)
            .collect::<SourceResult<Vec<_>>>()?;
        Ok(profile_value(&*self.roads.trips, &|demand, _| {
            shares[self.roads.trips.places()[demand].clone()].to_vec()
        }))
    }

    fn columns(&self, _: &[Label]) -> Vec<String> {
        self.roads
            .trips
            .players()
            .iter()
            .map(|name| format!("from {name}"))
            .collect()
    }

    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        self.roads
            .trips
            .places()
            .iter()
            .map(|places| {
                self.roads
                    .text(&self.found.listed[entry], places.clone(), style)
            })
            .collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        self.roads.is_equilibrium(cx, profile)
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let loads = Value::map(
            self.roads
                .traffic
                .resources
                .iter()
                .zip(&self.found.listed[entry].loads),
        );
        let record = record.with(
            "payoffs",
            Value::by_player(&self.roads.trips.players().into(), self.payoffs(entry)),
        );
        record.with("loads", loads).lazy("counts", move |_| {
            let mut counts: IndexMap<&Label, Value> = IndexMap::new();
            for (path, flow) in self.roads.paths().zip(&self.found.listed[entry].flows) {
                let sum = counts
                    .get(path)
                    .map_or(Ok(flow.into()), |known| add(known, &flow.into()))?;
                counts.insert(path, sum);
            }
            Ok(Value::map(counts))
        })
    }

    fn body(
        &self,
        _: &Context,
        style: &Style,
        page: &mut Page,
        table: &dyn Fn(&mut Page),
    ) -> SourceResult<()> {
        table(page);
        if !self.found.finite && self.found.components == 1 {
            page.gap()
                .line("These are the corners of the set of equilibria.");
        }
        let resources = &self.roads.traffic.resources;
        if let Some(first) = self.found.listed.first() {
            let rows = resources
                .iter()
                .zip(&first.loads)
                .map(|(name, load)| vec![name.to_string(), style.number(load)]);
            let header = vec![
                String::new(),
                if self.count() == 1 {
                    "load"
                } else {
                    "load in 1"
                }
                .into(),
            ];
            page.gap().table(header, rows.take(style.rows())).rest(
                resources.len().min(style.rows()),
                resources.len(),
                "resources",
            );
        }
        Ok(())
    }
}

pub fn equilibria(call: &Call) -> SourceResult<Record> {
    let roads = Roads::of(call)?;
    let mut found = wardrop::equilibria(&roads.traffic, !call.has("one"), call.control())?;
    if call.has("one") && found.listed.len() > 1 {
        found = Flows {
            listed: found.listed[..1].to_vec(),
            finite: true,
            components: 1,
            missing: Some(wardrop::ONLY_ONE.into()),
            ..found
        };
    }
    let Flows {
        finite,
        components,
        method,
        ..
    } = found;
    let exact = found.listed.iter().all(Flow::is_exact);
    let summary = Summary {
        noun: "Wardrop equilibrium".into(),
        finite,
        components,
        missing: found.missing.clone(),
        exact,
        method,
    };
    let listing = Arc::new(Listing { roads, found });
    let record = listing::record(call, summary, listing.clone())?.explained(move |_, style| {
        let mut page = Page::new("Why this is an equilibrium");
        page.line("No unit of traffic changes a load by moving, so every path in use must cost the least.");
        for flow in listing.found.listed.iter().take(style.rows().min(8)) {
            let flows = flow.flows.iter().map(|own| Value::from(own).rounded()).collect::<SourceResult<Vec<_>>>()?;
            let is_rounded = style.is_rounded || flow.flows.iter().any(|own| own.as_rational().is_none());
            listing.roads.table(page.gap(), &flows, &Style { is_rounded, ..*style })?;
        }
        Ok(page)
    });
    Ok(show::with_loads(record, view(&call.cx, call.game()?)?))
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let roads = Roads::of(call)?;
    let name = call.game()?.name().to_string();
    let (flows, _) = roads.profile(call)?;
    let costs = path_costs(&roads.traffic, &flows)?
        .iter()
        .map(|own| Value::from(own).rounded())
        .collect::<SourceResult<Vec<_>>>()?;
    let average = |(places, demand): (&std::ops::Range<usize>, &Demand)| {
        -places
            .clone()
            .map(|path| &flows[path] * &costs[path])
            .sum::<Rational>()
            / &demand.amount
    };
    let payoffs: Vec<Rational> = roads
        .trips
        .places()
        .iter()
        .zip(&roads.traffic.demands)
        .map(average)
        .collect();
    let record = Record::new().with(
        "payoffs",
        Value::by_player(&roads.trips.players().into(), &payoffs),
    );
    Ok(record
        .with("exact", true)
        .with("method", "loads")
        .printed(move |_, style| {
            let mut page = Page::new(format!(
                "In {name}, the average cost of a trip is {}",
                style.payoffs(&payoffs)
            ));
            roads.table(&mut page, &flows, style).map(|()| page)
        }))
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
            .missing
            .unwrap_or("a total may change inside a continuum".into())
    });
    let sampled = roads
        .traffic
        .latencies
        .iter()
        .any(|own| matches!(own, Latency::Function(_)));
    let doubt = doubt
        .or(unproved)
        .or(sampled.then(|| "a cost that is no polynomial is only sampled".into()));
    anarchy::record(
        call,
        Totals {
            equilibria: found.listed.into_iter().map(total).collect(),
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
