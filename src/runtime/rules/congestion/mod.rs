//! The declarations of a congestion game, gathered into its resources and each user's choices.
//!
//! Nothing here solves a game.

mod network;

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::event::{Flow, Usage};
use super::{Declaration, Event, Interpreter, Play};
use crate::bail;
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

#[derive(Default)]
struct Declared {
    resources: Resources,
    network: Network,
    usages: Vec<Option<(Usage, Span)>>,
    flows: Vec<Flow>,
}

/// The game's kind must be that of a congestion game.
pub fn view(cx: &Context, game: &Game) -> SourceResult<Arc<View>> {
    game.view(cx, || unfold(&Interpreter::new(cx, game)?))
}

fn unfold(interpreter: &Interpreter) -> SourceResult<View> {
    let declared = Declared::gather(interpreter)?;
    let has_players = !interpreter.players().is_empty();
    let users = match (declared.flows.first(), has_players) {
        (None, true) => Users::Players(declared.players(interpreter)?.into()),
        (Some(_), false) => Users::Traffic(declared.traffic(interpreter)?.into()),
        (Some(flow), true) => {
            let error = Diagnostic::new("a game with a `flow` has no players").at(flow.span);
            let help = "leave out `players` for a continuum of traffic, or write `Driver[i] travels from S to T`";
            return Err(error.help(help));
        }
        (None, false) => {
            let error = Diagnostic::new("nobody uses these resources").at(interpreter.span());
            return Err(error.help("add players, or `flow 1 from S to T`"));
        }
    };
    let mut formulas = Vec::new();
    for resource in declared.resources.values() {
        formulas.push(
            resource
                .formula(interpreter.cx)
                .map(|cost| cost.text(&["load"])),
        );
    }
    Ok(View {
        users,
        network: declared.network,
        formulas,
    })
}

impl Resource {
    /// The costs at the loads from 1 to `capacity`.
    fn tabulate(
        &self,
        interpreter: &Interpreter,
        name: &Label,
        capacity: usize,
    ) -> SourceResult<Vec<Rational>> {
        let mut costs = Vec::with_capacity(capacity);
        for load in 1..=capacity {
            interpreter.cx.tick()?;
            let cost = interpreter.cx.call(&self.cost, &[load.into()]);
            match cost.and_then(|cost| interpreter.game.to_rational(&cost)) {
                Ok(cost) => costs.push(cost),
                Err(error) => return Err(at_load(error.at(self.span), name, &load.to_string())),
            }
        }
        Ok(costs)
    }

    /// The cost as a formula in the load, if it is one.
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
        while let Some((declaration, span)) = next_declaration(interpreter, &mut play)? {
            match declaration {
                Declaration::Resources(resources) => {
                    for (name, cost) in resources {
                        add(
                            &mut declared.resources,
                            name.to_label()?,
                            Resource { cost, span },
                        )?;
                    }
                }
                Declaration::Network(more) => edges.extend(more),
                Declaration::Flow(flow) => declared.flows.push(flow),
                Declaration::Usages(usages) => {
                    declared.add_usages(interpreter.players(), usages, span)?
                }
                _ => return Err(stray_step(span)),
            }
        }

        // The edges become resources last, so that their numbers are consecutive.
        declared.network = Network::new(edges, &mut declared.resources)?;
        Ok(declared)
    }

    fn add_usages(
        &mut self,
        players: &[Label],
        usages: Vec<(usize, Usage)>,
        span: Span,
    ) -> SourceResult<()> {
        for (player, usage) in usages {
            if let Some((_, first)) = self.usages[player].replace((usage, span)) {
                let message = format!("{} has already been given choices", players[player]);
                return Err(Diagnostic::new(message).at(span).label(first, "here"));
            }
        }
        Ok(())
    }

    /// The resources of the choice that is called `name`.
    fn resources_of(&self, name: &Value, written: &Value) -> SourceResult<Vec<usize>> {
        let mut used = Vec::new();
        for resource in written.as_items() {
            used.push(self.resource(resource)?);
        }
        if let Some(&twice) = used.iter().duplicates().next() {
            bail!(
                "{} uses {} twice",
                name.brief(),
                self.resources.keys()[twice]
            );
        }
        Ok(used)
    }

    fn resource(&self, name: &Value) -> SourceResult<usize> {
        match self.resources.get_index_of(&name.to_label()?) {
            Some(resource) => Ok(resource),
            None => name.position_in(&self.resource_names(), "a resource"),
        }
    }

    fn resource_names(&self) -> Vec<Label> {
        self.resources.keys().cloned().collect()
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
        let mut choices: IndexMap<Label, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (name, used) in named {
            let used = self.resources_of(name, used)?;
            if choices.insert(name.to_label()?, used).is_some() {
                bail!("the choice {} comes twice", name.brief());
            }
        }
        if choices.is_empty() {
            bail!("a player needs at least one choice");
        }
        Ok(choices.into_iter().collect())
    }

    /// Players with the same choices are one class.
    fn classes(
        &self,
        interpreter: &Interpreter,
    ) -> SourceResult<IndexMap<Choices, Vec<usize>, FxBuildHasher>> {
        let mut classes: IndexMap<Choices, Vec<usize>, FxBuildHasher> = IndexMap::default();
        let mut known: FxHashMap<&Usage, usize> = FxHashMap::default();
        for (player, usage) in self.usages.iter().enumerate() {
            interpreter.cx.tick()?;
            let Some((usage, span)) = usage else {
                let message = format!("{} has no choices", interpreter.players()[player]);
                let help = "in a congestion game, each player `uses` resources or `travels`";
                return Err(Diagnostic::new(message).at(interpreter.span()).help(help));
            };

            // Paths are searched once for all who travel between the same places.
            if !known.contains_key(usage) {
                let entry = classes.entry(self.choices(interpreter.cx, usage).at(*span)?);
                known.insert(usage, entry.index());
                entry.or_default();
            }
            classes[known[usage]].push(player);
        }
        Ok(classes)
    }

    fn players(&self, interpreter: &Interpreter) -> SourceResult<Congestion> {
        let mut classes = Vec::new();
        let mut choices = Vec::new();
        for (own, members) in self.classes(interpreter)? {
            let (actions, used): (Vec<Label>, Vec<Vec<usize>>) = own.into_iter().unzip();
            classes.push(Class { members, actions });
            choices.extend(used);
        }
        let population = Population::new(interpreter.players().to_vec(), classes)?;

        // Each cost is tabulated up to the largest load that its resource can have.
        let capacities = Congestion::capacities(&population, &choices, self.resources.len());
        if capacities.iter().sum::<usize>() > MAX_COSTS {
            let message = format!(
                "this game has more than {MAX_COSTS} costs, one for each resource and load, which is the limit"
            );
            return Err(Diagnostic::limit(message)
                .at(interpreter.span())
                .help("`flow` makes the traffic a continuum"));
        }
        let mut costs = Vec::new();
        for ((name, resource), capacity) in self.resources.iter().zip(capacities) {
            costs.push(resource.tabulate(interpreter, name, capacity)?);
        }
        Ok(Congestion::new(
            population,
            self.resource_names(),
            costs,
            choices,
        )?)
    }

    /// Flows between the same two places add up.
    fn traffic(&self, interpreter: &Interpreter) -> SourceResult<Traffic> {
        let cx = interpreter.cx;
        let mut demands: Vec<Demand> = Vec::new();
        for Flow {
            amount,
            from,
            to,
            span,
        } in &self.flows
        {
            let amount = interpreter.game.to_rational(amount).at(*span)?;
            let name = Label::text(&format!("{} to {}", from.to_label()?, to.to_label()?));
            if !amount.is_positive() {
                bail!(*span => "a flow must be positive, and this is {amount}");
            }
            if let Some(known) = demands.iter_mut().find(|known| known.name == name) {
                known.amount += amount;
            } else {
                let paths = self
                    .network
                    .paths(cx, from, to, &self.resources)
                    .at(*span)?;
                demands.push(Demand {
                    name,
                    amount,
                    paths,
                });
            }
        }

        let mut traffic = Traffic {
            resources: self.resource_names(),
            latencies: Vec::new(),
            demands,
        };
        for ((name, resource), capacity) in self.resources.iter().zip(traffic.capacities()) {
            traffic
                .latencies
                .push(latency(cx, name, resource, &capacity)?);
        }
        Ok(traffic)
    }
}

/// `None` at the end of the rules, which may hold nothing but declarations.
fn next_declaration(
    interpreter: &Interpreter,
    play: &mut Play,
) -> SourceResult<Option<(Declaration, Span)>> {
    let span = match interpreter.advance(play)? {
        Event::Declare(declaration, span) => return Ok(Some((*declaration, span))),
        Event::End if !play.payments.has_paid() => return Ok(None),
        Event::End | Event::Position(_) => play.payments.closed_at().unwrap_or(interpreter.span()),
        Event::Moves(moves) => moves[0].span,
        Event::Reveal { span, .. } | Event::Transition { span, .. } => span,
    };
    Err(stray_step(span))
}

fn stray_step(span: Span) -> Diagnostic {
    let message = "this step does not go with `uses`, `travels` or `flow`, which are the game's only moves and pay by themselves";
    let help =
        "write the game with `simultaneously` and `payoff` instead, with `count` for the loads";
    Diagnostic::new(message).at(span).help(help)
}

fn add(resources: &mut Resources, name: Label, resource: Resource) -> SourceResult<()> {
    if resources.contains_key(&name) {
        bail!(resource.span => "there is already a resource named {name}");
    }
    resources.insert(name, resource);
    Ok(())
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

    // A few loads show most slips now, where the error can point at the cost.
    let cx = cx.unstoppable();
    for share in [0.0, 0.5, 1.0] {
        let load = share * capacity.to_f64();
        if let Err(error) = cost_at(&cx, &resource.cost, load) {
            return Err(at_load(error, name, &load.to_string()).at(resource.span));
        }
    }

    let cost = resource.cost.clone();
    Ok(Latency::Function(Arc::new(move |load| {
        cost_at(&cx, &cost, load).map_err(|error| {
            Error::Invalid(format!(
                "a cost is not defined at a load of {load}: {}",
                error.message
            ))
        })
    })))
}

/// The load goes in as a rational, since the cost may compare it for equality.
fn cost_at(cx: &Context, cost: &Value, load: f64) -> SourceResult<f64> {
    let load = Rational::from_f64(load).unwrap_or_default();
    cx.call(cost, &[load.into()])?.float()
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
