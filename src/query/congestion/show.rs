//! A congestion game as a table of resources and choices, and its network as a picture.

use std::sync::Arc;

use itertools::Itertools;

use crate::bail;
use crate::diagnostic::{SourceResult, counted};
use crate::picture::{self, Figure, Graph, require_legible};
use crate::query::multiplayer::arena::StrategicGame;
use crate::runtime::call::Call;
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
    const VALUES: usize = 5;
    match (&view.formulas[resource], &view.users) {
        (Some(formula), _) => formula.clone(),
        (_, Users::Players(game)) => {
            let costs = &game.costs()[resource];
            let shown = if style.in_full {
                costs.len()
            } else {
                costs.len().min(VALUES)
            };
            format!(
                "{}{}",
                style.numbers(&costs[..shown]),
                if shown < costs.len() { ", …" } else { "" }
            )
        }
        (_, Users::Traffic(traffic)) => {
            let most = traffic
                .demands
                .iter()
                .map(|demand| demand.amount.to_f64())
                .sum::<f64>();
            let at = |load: f64| {
                traffic.latencies[resource]
                    .at(load)
                    .ok()
                    .map(|cost| format!("{} at {load}", style.number(cost)))
            };
            [0.0, most].into_iter().filter_map(at).join(" to ")
        }
    }
}

pub fn show(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let name = call.game()?.name().to_string();
    let drawn = view.clone();
    let record = Record::new().drawn(move |_, style| network(&drawn, None, style));
    Ok(record.printed(move |_, style| {
        let names = resources(&view);
        let uses = |used: &[usize]| used.iter().map(|&resource| &names[resource]).join(", ");
        let (users, choices): (String, Vec<_>) = match &view.users {
            Users::Players(game) => {
                let arena = StrategicGame::Congestion(game.clone());
                let population = game.population();
                let each = population.classes().iter().flat_map(|class| {
                    let who = arena.names(&class.members);
                    class
                        .actions
                        .iter()
                        .enumerate()
                        .map(move |(place, action)| {
                            (
                                if place == 0 {
                                    who.clone()
                                } else {
                                    String::new()
                                },
                                action,
                            )
                        })
                });
                let choices = each
                    .zip(game.choices())
                    .map(|((who, action), used)| (who, action, &used[..]))
                    .collect();
                (counted(population.players().len(), "player"), choices)
            }
            Users::Traffic(traffic) => {
                let each = traffic.demands.iter().flat_map(|demand| {
                    let who = move |place| {
                        if place == 0 {
                            format!("{} from {}", style.number(&demand.amount), demand.name)
                        } else {
                            String::new()
                        }
                    };
                    demand
                        .paths
                        .iter()
                        .enumerate()
                        .map(move |(place, path)| (who(place), &path.0, &path.1[..]))
                });
                ("a continuum of traffic".into(), each.collect())
            }
        };
        let mut page = Page::new(format!(
            "{name}: {users} on {}",
            counted(names.len(), "resource")
        ));
        let rows = names
            .iter()
            .enumerate()
            .map(|(resource, name)| vec![name.to_string(), cost_text(&view, resource, style)]);
        page.table(
            vec!["resource".into(), "cost to each user".into()],
            rows.take(style.rows()),
        );
        page.rest(names.len().min(style.rows()), names.len(), "resources")
            .gap();
        let rows = choices
            .iter()
            .map(|(who, choice, used)| vec![who.clone(), choice.to_string(), uses(used)]);
        page.table(
            ["who", "choice", "uses"].map(String::from).into(),
            rows.take(style.rows()),
        );
        page.rest(choices.len().min(style.rows()), choices.len(), "choices");
        Ok(page)
    }))
}

/// Lets `draw` show the network with the loads of each listed equilibrium.
pub fn with_loads(record: Record, view: Arc<View>) -> Record {
    const MOST_NETWORKS: usize = 6;
    let source = record.clone();
    record.drawn(move |cx, style| {
        let entries = source.get(cx, "equilibria")?;
        require_legible(
            entries.items()?.len(),
            MOST_NETWORKS,
            "networks, one for each equilibrium",
        )?;
        let figure = |entry: &Value| {
            let Value::Record(entry) = entry else {
                bail!("an equilibrium has no loads")
            };
            network(
                &view,
                Some(
                    &entry
                        .get(cx, "loads")?
                        .entries()?
                        .values()
                        .cloned()
                        .collect::<Vec<_>>(),
                ),
                style,
            )
        };
        entries
            .items()?
            .iter()
            .map(figure)
            .collect::<SourceResult<_>>()
            .map(Figure::Several)
    })
}

/// Each edge has its cost, and its load if those are given. Edges that carry some are heavy.
fn network(view: &View, loads: Option<&[Value]>, style: &Style) -> SourceResult<Figure> {
    let network = &view.network;
    if network.edges.is_empty() {
        bail!("this game has no network to draw; `show` lists its resources and choices");
    }
    let arc = |(resource, &(from, to)): (usize, &(usize, usize))| {
        let cost = cost_text(view, resource, style);
        let load = loads.map(|loads| &loads[resource]);
        let text = load.map_or(cost.clone(), |load| {
            format!("{cost} [{}]", style.number(load))
        });
        picture::Arc {
            from,
            to,
            text,
            is_heavy: load.is_some_and(|load| load.float().is_ok_and(|load| load > 0.0)),
        }
    };
    let nodes = network.places.iter().map(Label::to_string).collect();
    Ok(Figure::Graph(Graph {
        nodes,
        arcs: (network.first..).zip(&network.edges).map(arc).collect(),
        start: None,
    }))
}
