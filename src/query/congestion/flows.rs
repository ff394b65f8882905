//! `info`, `expected` and `verify` for a continuum of traffic.

use selten_math::Rational;
use selten_verify::counts::{path_costs, savings};

use super::trips::Trips;
use crate::diagnostic::{At, SourceResult, counted};
use crate::query::common::expected::Expectation;
use crate::query::common::info::{Info, Size};
use crate::query::common::phrase::{Details, header};
use crate::query::common::verdict::{Deviation, Verdict};
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Value};

pub fn info(call: &Call) -> SourceResult<Record> {
    let traffic = Trips::of(call)?.traffic;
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

pub fn expected(call: &Call) -> SourceResult<Record> {
    let trips = Trips::of(call)?;
    let (flows, _) = trips.given_flows(call)?;
    let costs = path_costs(&trips.traffic, &flows)?;
    let mut payoffs = Vec::new();
    for (paths, demand) in trips.demands.places().iter().zip(&trips.traffic.demands) {
        let mut total = Rational::ZERO;
        for path in paths.clone() {
            total += &flows[path] * Value::from(&costs[path]).rounded()?;
        }
        payoffs.push(-total / &demand.amount);
    }

    let mut expectation = Expectation::new(call, payoffs, "loads")?;
    expectation.players = trips.demands.players().into();
    expectation.terms = Some("for the average trip".into());
    expectation
        .details
        .add(move |_, style, page| trips.print_paths(page, &flows, style));
    Ok(expectation.into_record())
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let trips = Trips::of(call)?;
    let (flows, is_exact) = trips.given_flows(call)?;
    let tolerance = trips.tolerance(&flows, is_exact)?.allowing(call.epsilon()?);

    let mut verdict = Verdict::new(call, "Wardrop equilibrium", "loads", &tolerance)?;
    verdict.players = trips.demands.players().into();
    let savings = savings(&trips.traffic, &flows).at(call.span_of("profile"))?;
    let greatest = savings
        .into_iter()
        .enumerate()
        .rev()
        .max_by(|a, b| a.1.1.cmp(&b.1.1));
    if let Some((demand, (path, saving))) = greatest {
        let path = &trips.demands.actions(demand)[path];
        let how = format!("taking {path}");
        verdict.weigh(Deviation::new(demand, path, saving, how).at("On the average trip"));
    }
    verdict
        .details
        .add(move |_, style, page| trips.print_paths(page.gap(), &flows, style));
    Ok(verdict.into_record())
}
