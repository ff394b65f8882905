//! The declarations of a congestion game, gathered into its resources and each user's choices.
//!
//! Nothing here solves a game.

mod network;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Declaration, Event, Interpreter};
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::Value;
use crate::source::Span;
pub use network::Network;
use selten_game::congestion::{Congestion, Demand, Latency, Traffic};
use selten_game::counts::{Anonymous, Class, Population};
use selten_game::{Label, Table};
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational};

/// The most costs that are stored: one for each resource and each load that it can have.
pub const MAX_COSTS: usize = 20_000_000;

pub struct View {
    pub users: Users,
    pub network: Network,
    /// By resource, its cost as a formula in `load`, if it is one.
    pub formulas: Vec<Option<String>>,
}

pub enum Users {
    Players(Arc<Congestion>),
    Traffic(Arc<Traffic>),
}

/// Named sets of resources.
type Choices = Vec<(Label, Vec<usize>)>;

struct Resource {
    /// A function of the load.
    cost: Value,
    span: Span,
}

type Resources = IndexMap<Label, Resource, FxBuildHasher>;

/// What was written for a player or for a flow.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Usage {
    Uses(Value),
    Travels(Value, Value),
}

#[derive(Default)]
struct Declared {
    resources: Resources,
    network: Network,
    usages: Vec<Option<(Usage, Span)>>,
    flows: Vec<(Value, Value, Value, Span)>,
}

/// The game's kind must be that of a congestion game.
pub fn view(cx: &Context, game: &Game) -> SourceResult<Arc<View>> {
    game.view(cx, || {
        let interpreter = Interpreter::new(cx, game)?;
        let declared = Declared::gather(&interpreter)?;
        let users = match (declared.flows.first(), declared.usages.is_empty()) {
            (None, false) => Users::Players(declared.players(&interpreter)?.into()),
            (Some(_), true) => Users::Traffic(declared.traffic(&interpreter)?.into()),
            (Some(flow), false) => {
                let help = "leave out `players` for a continuum of traffic, or write `Driver[i] travels from S to T`";
                return Err(Diagnostic::new("a game with a `flow` has no players").at(flow.3).help(help));
            }
            (None, true) => {
                let error = Diagnostic::new("nobody uses these resources").at(interpreter.span());
                return Err(error.help("add players, or `flow 1 from S to T`"));
            }
        };
        let formulas =
            declared.resources.values().map(|own| own.formula(cx).map(|cost| cost.text(&["load"]))).collect();
        Ok(View { users, network: declared.network, formulas })
    })
}

impl Resource {
    fn formula(&self, cx: &Context) -> Option<Formula> {
        cx.call(&self.cost, &[Formula::variable(0).into()])
            .and_then(|cost| cost.formula())
            .ok()
    }
}

impl Declared {
    fn gather(interpreter: &Interpreter) -> SourceResult<Declared> {
        let mut declared = Declared {
            usages: vec![None; interpreter.players().len()],
            ..Declared::default()
        };
        let mut play = interpreter.start();
        let mut edges = Vec::new();
        let alone = |span: Span| {
            Diagnostic::new("this step does not go with `uses`, `travels` or `flow`, which are the game's only moves and pay by themselves")
                .at(span)
                .help("write the game with `simultaneously` and `payoff` instead, with `count` for the loads")
        };
        loop {
            let (declaration, span) = match interpreter.advance(&mut play)? {
                Event::Declare(declaration, span) => (*declaration, span),
                Event::End if play.payments.has_paid() => {
                    return Err(alone(
                        play.payments.closed_at().unwrap_or(interpreter.span()),
                    ));
                }
                Event::End => break,
                Event::Moves(moves) => return Err(alone(moves[0].span)),
                Event::Reveal { span, .. } | Event::Transition { span, .. } => {
                    return Err(alone(span));
                }
                Event::Position(_) => continue,
            };
            let usages: Vec<(usize, Usage)> = match declaration {
                Declaration::Resources(resources) => {
                    resources.into_iter().try_for_each(|(name, cost)| {
                        add(
                            &mut declared.resources,
                            name.to_label()?,
                            Resource { cost, span },
                        )
                    })?;
                    continue;
                }
                Declaration::Network(more) => {
                    edges.extend(more);
                    continue;
                }
                Declaration::Flow { amount, from, to } => {
                    declared.flows.push((amount, from, to, span));
                    continue;
                }
                Declaration::Uses(all) => all
                    .into_iter()
                    .map(|(player, own)| (player, Usage::Uses(own)))
                    .collect(),
                Declaration::Travels(all) => all
                    .into_iter()
                    .map(|(player, from, to)| (player, Usage::Travels(from, to)))
                    .collect(),
                _ => return Err(alone(span)),
            };
            for (player, usage) in usages {
                if let Some((_, first)) = declared.usages[player].replace((usage, span)) {
                    let error = Diagnostic::new(format!(
                        "{} has already been given choices",
                        interpreter.players()[player]
                    ));
                    return Err(error.at(span).label(first, "here"));
                }
            }
        }
        declared.network = Network::new(edges, &mut declared.resources)?;
        Ok(declared)
    }

    fn choices(&self, cx: &Context, usage: &Usage) -> SourceResult<Choices> {
        let written = match usage {
            Usage::Travels(from, to) => return self.network.paths(cx, from, to, &self.resources),
            Usage::Uses(written) => written,
        };
        let named: Vec<(&Value, &Value)> = match written {
            Value::Map(map) => map.iter().collect(),
            Value::List(items) => items.iter().map(|own| (own, own)).collect(),
            _ => {
                return Err(written
                    .unexpected("a map from choices to their resources")
                    .help("write `{ Fast: [A, B], Slow: [C] }`"));
            }
        };
        let resource = |name: &Value| match self.resources.get_index_of(&name.to_label()?) {
            Some(resource) => Ok(resource),
            None => name.position_in(
                &self.resources.keys().cloned().collect::<Vec<_>>(),
                "a resource",
            ),
        };
        let mut choices: IndexMap<Label, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (name, used) in named {
            let used: Vec<usize> = used
                .items()
                .map_or(std::slice::from_ref(used), |items| &items[..])
                .iter()
                .map(resource)
                .collect::<SourceResult<_>>()?;
            if let Some(twice) = (0..used.len()).find(|&place| used[..place].contains(&used[place]))
            {
                return Err(Diagnostic::new(format!(
                    "{} uses {} twice",
                    name.brief(),
                    self.resources.keys()[used[twice]]
                )));
            }
            if choices.insert(name.to_label()?, used).is_some() {
                return Err(Diagnostic::new(format!(
                    "the choice {} comes twice",
                    name.brief()
                )));
            }
        }
        if choices.is_empty() {
            Err(Diagnostic::new("a player needs at least one choice"))
        } else {
            Ok(choices.into_iter().collect())
        }
    }

    /// Players with the same choices are one class.
    fn players(&self, interpreter: &Interpreter) -> SourceResult<Congestion> {
        let cx = interpreter.cx;
        let players = interpreter.players();
        let mut classes: IndexMap<Choices, Vec<usize>, FxBuildHasher> = IndexMap::default();
        let mut known: IndexMap<&Usage, usize, FxBuildHasher> = IndexMap::default();
        for (player, usage) in self.usages.iter().enumerate() {
            cx.tick()?;
            let Some((usage, span)) = usage else {
                let error = Diagnostic::new(format!("{} has no choices", players[player]))
                    .at(interpreter.span());
                return Err(
                    error.help("in a congestion game, each player `uses` resources or `travels`")
                );
            };
            if !known.contains_key(usage) {
                let entry = classes.entry(self.choices(cx, usage).at(*span)?);
                known.insert(usage, entry.index());
                entry.or_default();
            }
            classes[known[usage]].push(player);
        }
        let choices: Vec<Vec<usize>> = classes
            .keys()
            .flatten()
            .map(|choice| choice.1.clone())
            .collect();
        let class = |(own, members): (Choices, Vec<usize>)| Class {
            members,
            actions: own.into_iter().map(|own| own.0).collect(),
        };
        let population =
            Population::new(players.to_vec(), classes.into_iter().map(class).collect())?;
        let capacities = Congestion::capacities(&population, &choices, self.resources.len());
        if capacities.iter().sum::<usize>() > MAX_COSTS {
            let message = format!(
                "this game has more than {MAX_COSTS} costs, one for each resource and load, which is the limit"
            );
            return Err(Diagnostic::limit(message)
                .at(interpreter.span())
                .help("`flow` makes the traffic a continuum"));
        }
        let costs = |((name, resource), capacity): ((&Label, &Resource), usize)| {
            let cost = |load: usize| {
                cx.tick()?;
                let cost = cx
                    .call(&resource.cost, &[load.into()])
                    .and_then(|cost| interpreter.game.to_rational(&cost));
                cost.at(resource.span)
                    .map_err(|error| at_load(error, name, &load.to_string()))
            };
            (1..=capacity)
                .map(cost)
                .collect::<SourceResult<Vec<Rational>>>()
        };
        let costs = self
            .resources
            .iter()
            .zip(capacities)
            .map(costs)
            .collect::<SourceResult<_>>()?;
        Ok(Congestion::new(
            population,
            self.resources.keys().cloned().collect(),
            costs,
            choices,
        )?)
    }

    /// Flows between the same two places add up.
    fn traffic(&self, interpreter: &Interpreter) -> SourceResult<Traffic> {
        let mut demands: Vec<Demand> = Vec::new();
        for (amount, from, to, span) in &self.flows {
            let amount = interpreter.game.to_rational(amount).at(*span)?;
            let name = Label::text(&format!("{} to {}", from.to_label()?, to.to_label()?));
            if !amount.is_positive() {
                return Err(Diagnostic::new(format!(
                    "a flow must be positive, and this is {amount}"
                ))
                .at(*span));
            }
            match demands.iter_mut().find(|known| known.name == name) {
                Some(known) => known.amount += amount,
                None => demands.push(Demand {
                    name,
                    amount,
                    paths: self
                        .network
                        .paths(interpreter.cx, from, to, &self.resources)
                        .at(*span)?,
                }),
            }
        }
        let mut traffic = Traffic {
            resources: self.resources.keys().cloned().collect(),
            latencies: Vec::new(),
            demands,
        };
        let latency =
            |((name, resource), capacity)| latency(interpreter.cx, name, resource, &capacity);
        traffic.latencies = self
            .resources
            .iter()
            .zip(traffic.capacities())
            .map(latency)
            .collect::<SourceResult<_>>()?;
        Ok(traffic)
    }
}

fn add(resources: &mut Resources, name: Label, resource: Resource) -> SourceResult<()> {
    let span = resource.span;
    let error = Diagnostic::new(format!("there is already a resource named {name}"));
    resources
        .insert(name, resource)
        .map_or(Ok(()), |_| Err(error.at(span)))
}

fn at_load(error: Diagnostic, name: &Label, load: &str) -> Diagnostic {
    if error.is_stop() {
        error
    } else {
        error.note(format!("this is the cost of {name} at a load of {load}"))
    }
}

/// A polynomial if the cost is one, and otherwise the function itself.
fn latency(
    cx: &Context,
    name: &Label,
    resource: &Resource,
    capacity: &Rational,
) -> SourceResult<Latency> {
    if let Some(polynomial) = resource.formula(cx).and_then(|cost| cost.as_polynomial(0)) {
        return Ok(Latency::Polynomial(polynomial));
    }
    cx.control.check()?;
    // The load goes in as a rational, since the cost may compare it for equality.
    let cx = cx.unstoppable();
    let cost = resource.cost.clone();
    let name = name.clone();
    let at = move |load: f64| {
        let cost = cx
            .call(
                &cost,
                &[Rational::from_f64(load).unwrap_or_default().into()],
            )
            .and_then(|cost| cost.float());
        cost.map_err(|error| at_load(error, &name, &load.to_string()))
    };
    [0.0, 0.5, 1.0]
        .into_iter()
        .try_for_each(|share| at(share * capacity.to_f64()).map(drop))
        .at(resource.span)?;
    Ok(Latency::Function(Arc::new(move |load| {
        at(load).map_err(|error| {
            Error::Invalid(format!(
                "a cost is not defined at a load of {load}: {}",
                error.message
            ))
        })
    })))
}

/// The game's strategic form.
pub fn table(cx: &Context, game: &Game) -> SourceResult<Table> {
    match &view(cx, game)?.users {
        Users::Players(congestion) => Ok(congestion.table(&cx.control)?),
        Users::Traffic(_) => Err(Diagnostic::new(format!(
            "{} is a continuum of traffic, and this needs players",
            game.name()
        ))
        .help("`equilibria`, `anarchy`, `potential` and `verify` take a flow")),
    }
}
