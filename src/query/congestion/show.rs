//! A congestion game as a table of resources and choices, and its network as a picture.

use std::mem::take;
use std::sync::Arc;

use itertools::Itertools;

use crate::bail;
use crate::diagnostic::{SourceResult, counted};
use crate::picture::{self, Figure, Graph, require_legible};
use crate::query::common::phrase::{header, player_names};
use crate::query::common::show::{self, Description};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::congestion::{Users, View, view};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_game::counts::Anonymous;

fn resources(view: &View) -> &[Label] {
    match &view.users {
        Users::Players(game) => game.resources(),
        Users::Traffic(traffic) => &traffic.resources,
    }
}

/// The formula, or else the first values.
fn cost_text(view: &View, resource: usize, style: &Style) -> String {
    const SHOWN_VALUES: usize = 5;
    if let Some(formula) = &view.formulas[resource] {
        return formula.clone();
    }
    match &view.users {
        Users::Players(game) => {
            let costs = &game.costs()[resource];
            if style.in_full || costs.len() <= SHOWN_VALUES {
                style.numbers(costs)
            } else {
                format!("{}, …", style.numbers(&costs[..SHOWN_VALUES]))
            }
        }
        Users::Traffic(traffic) => {
            let all_traffic: f64 = traffic
                .demands
                .iter()
                .map(|demand| demand.amount.to_f64())
                .sum();
            let mut ends = Vec::new();
            for load in [0.0, all_traffic] {
                if let Ok(cost) = traffic.latencies[resource].at(load) {
                    ends.push(format!("{} at {load}", style.number(cost)));
                }
            }
            ends.join(" to ")
        }
    }
}

pub fn show(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    Ok(show::record(call, view.clone())?.drawn(move |_, style| network(&view, None, style)))
}

impl Description for Arc<View> {
    fn summary(&self, _: &Context, _: &Style) -> SourceResult<String> {
        let users = match &self.users {
            Users::Players(game) => counted(game.population().players().len(), "player"),
            Users::Traffic(_) => "a continuum of traffic".into(),
        };
        Ok(format!(
            "{users} on {}",
            counted(resources(self).len(), "resource")
        ))
    }

    fn print(&self, _: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        let names = resources(self);
        let mut rows = Vec::new();
        for (resource, name) in names.iter().enumerate().take(style.rows()) {
            rows.push(vec![name.to_string(), cost_text(self, resource, style)]);
        }
        page.table(header(["resource", "cost to each user"]), rows)
            .rest(style.rows(), names.len(), "resources")
            .gap();

        let choices = choices(self, style);
        let mut rows = Vec::new();
        for choice in choices.iter().take(style.rows()) {
            let uses = choice
                .resources
                .iter()
                .map(|&resource| &names[resource])
                .join(", ");
            rows.push(vec![choice.who.clone(), choice.name.to_string(), uses]);
        }
        page.table(header(["who", "choice", "uses"]), rows).rest(
            style.rows(),
            choices.len(),
            "choices",
        );
        Ok(())
    }
}

struct Choice<'a> {
    /// Those who have it. They are named only at the first of their choices.
    who: String,
    name: &'a Label,
    resources: &'a [usize],
}

fn choices<'a>(view: &'a View, style: &Style) -> Vec<Choice<'a>> {
    let mut choices = Vec::new();
    match &view.users {
        Users::Players(game) => {
            let population = game.population();
            for class in population.classes() {
                let mut who = player_names(population.players(), &class.members);
                for name in &class.actions {
                    let resources = &game.choices()[choices.len()];
                    choices.push(Choice {
                        who: take(&mut who),
                        name,
                        resources,
                    });
                }
            }
        }
        Users::Traffic(traffic) => {
            for demand in &traffic.demands {
                let mut who = format!("{} from {}", style.number(&demand.amount), demand.name);
                for (name, resources) in &demand.paths {
                    choices.push(Choice {
                        who: take(&mut who),
                        name,
                        resources,
                    });
                }
            }
        }
    }
    choices
}

/// Lets `draw` show the network with the loads of each listed equilibrium.
pub fn with_loads(record: Record, view: Arc<View>) -> Record {
    const MOST_NETWORKS: usize = 6;
    let source = record.clone();
    record.drawn(move |cx, style| {
        let equilibria = source.get(cx, "equilibria")?;
        let equilibria = equilibria.items()?;
        require_legible(
            equilibria.len(),
            MOST_NETWORKS,
            "networks, one for each equilibrium",
        )?;

        let mut figures = Vec::new();
        for equilibrium in equilibria.iter() {
            let Value::Record(equilibrium) = equilibrium else {
                bail!("an equilibrium has no loads")
            };
            let loads = equilibrium.get(cx, "loads")?;
            let loads = loads.entries()?.values().cloned().collect_vec();
            figures.push(network(&view, Some(&loads), style)?);
        }
        Ok(Figure::Several(figures))
    })
}

/// Each edge has its cost, and its load if those are given. Edges that carry some are heavy.
fn network(view: &View, loads: Option<&[Value]>, style: &Style) -> SourceResult<Figure> {
    let network = &view.network;
    if network.edges.is_empty() {
        bail!("this game has no network to draw; `show` lists its resources and choices");
    }
    let mut arcs = Vec::new();
    for (resource, &(from, to)) in (network.first..).zip(&network.edges) {
        let mut text = cost_text(view, resource, style);
        let mut is_heavy = false;
        if let Some(loads) = loads {
            text += &format!(" [{}]", style.number(&loads[resource]));
            is_heavy = loads[resource].float().is_ok_and(|load| load > 0.0);
        }
        arcs.push(picture::Arc {
            from,
            to,
            text,
            is_heavy,
        });
    }
    Ok(Figure::Graph(Graph {
        nodes: network.places.iter().map(Label::to_string).collect(),
        arcs,
        start: None,
    }))
}
