//! A continuum of traffic as a game: each demand stands where a player would, and its strategy is its paths' shares.

use std::ops::Range;
use std::sync::Arc;

use selten_game::Label;
use selten_game::congestion::{Latency, Traffic};
use selten_game::counts::{Class, Population};
use selten_math::Rational;
use selten_verify::counts::{path_costs, savings};
use selten_verify::equilibrium::traffic::Flow;
use selten_verify::{Rounded, Tolerance};

use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::congestion::{Users, view};
use crate::runtime::value::{Page, Style, Value};

/// The most paths that a phrase names.
const SHOWN_PATHS: usize = 6;

#[derive(Clone)]
pub struct Trips {
    pub traffic: Arc<Traffic>,
    /// A player for each demand.
    pub demands: Arc<Population>,
    /// Some number in the game was rounded.
    is_rounded: bool,
}

impl Trips {
    pub fn of(call: &Call) -> SourceResult<Trips> {
        let game = call.game()?;
        let Users::Traffic(traffic) = &view(&call.cx, game)?.users else {
            unreachable!("these cases are for congestion games without players")
        };
        let mut names = Vec::new();
        let mut classes = Vec::new();
        for (number, demand) in traffic.demands.iter().enumerate() {
            names.push(demand.name.clone());
            classes.push(Class {
                members: vec![number],
                actions: demand.paths.iter().map(|(name, _)| name.clone()).collect(),
            });
        }
        Ok(Trips {
            traffic: traffic.clone(),
            demands: Arc::new(Population::new(names, classes)?),
            is_rounded: game.is_rounded(),
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Label> {
        self.demands
            .classes()
            .iter()
            .flat_map(|class| &class.actions)
    }

    pub fn has_polynomial_costs(&self) -> bool {
        let mut latencies = self.traffic.latencies.iter();
        latencies.all(|latency| matches!(latency, Latency::Polynomial(_)))
    }

    /// The flow on each path, and whether its cost can be computed exactly.
    pub fn read(&self, cx: &Context, value: &Value) -> SourceResult<(Vec<Rational>, bool)> {
        let profile = Profile::read(cx, &*self.demands, &self.by_demand(value))?;
        let mut flows = Vec::new();
        for (number, demand) in self.traffic.demands.iter().enumerate() {
            let shares = profile.require(&*self.demands, number, 0)?;
            flows.extend(shares.iter().map(|share| share * &demand.amount));
        }
        Ok((flows, profile.is_rational() && self.has_polynomial_costs()))
    }

    /// With one demand, its shares alone will do for a profile.
    fn by_demand(&self, value: &Value) -> Value {
        let [only] = self.demands.players() else {
            return value.clone();
        };
        let names_it = value
            .entries()
            .is_ok_and(|map| map.contains_key(&Value::from(only)));
        if names_it || matches!(value, Value::Record(_)) {
            value.clone()
        } else {
            Value::map([(only, value)])
        }
    }

    /// Those of `profile=`.
    pub fn given_flows(&self, call: &Call) -> SourceResult<(Vec<Rational>, bool)> {
        let (flows, is_exact) = call.require("profile", |value| self.read(&call.cx, value))?;
        if !is_exact {
            call.note_rounding();
        }
        Ok((flows, is_exact))
    }

    pub fn tolerance(&self, flows: &[Rational], is_exact: bool) -> SourceResult<Tolerance> {
        let rounded = Rounded::Payoffs.unless(is_exact && !self.is_rounded);
        Ok(Tolerance::of_flows(rounded, &self.traffic, flows)?)
    }

    pub fn is_equilibrium(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let (flows, is_exact) = self.read(cx, profile)?;
        let tolerance = self.tolerance(&flows, is_exact)?;
        let mut savings = savings(&self.traffic, &flows)?.into_iter().enumerate();
        Ok(savings.all(|(demand, (_, saving))| saving <= tolerance.allowed(demand)))
    }

    /// The flow on some of the paths: `1/2 on Wide, 1/2 on Narrow`.
    pub fn flow_text(&self, flow: &Flow, places: Range<usize>, style: &Style) -> String {
        let paths = self.paths().skip(places.start).zip(&flow.flows[places]);
        let used = Vec::from_iter(paths.filter(|(_, amount)| amount.to_f64() > 0.0));
        let shown = if style.in_full {
            used.len()
        } else {
            SHOWN_PATHS
        };

        let mut texts = Vec::new();
        for &(path, amount) in used.iter().take(shown) {
            texts.push(format!("{} on {path}", style.number(amount)));
        }
        if used.len() > shown {
            texts.push(format!("… ({} paths in all)", used.len()));
        }
        texts.join(", ")
    }

    /// A row for each path, with its flow and its cost.
    pub fn print_paths(
        &self,
        page: &mut Page,
        flows: &[Rational],
        style: &Style,
    ) -> SourceResult<()> {
        let costs = path_costs(&self.traffic, flows)?;
        let mut rows = Vec::new();
        for (place, path) in self.paths().enumerate().take(style.rows()) {
            rows.push(vec![
                path.to_string(),
                style.number(&flows[place]),
                style.number(&costs[place]),
            ]);
        }
        page.table(header(["path", "flow", "cost"]), rows)
            .rest(style.rows(), flows.len(), "paths");
        Ok(())
    }
}
