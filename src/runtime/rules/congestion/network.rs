//! The edges of all `network` blocks as resources, and the names of paths.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Choices, Resource, Resources, add};
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::rules::Edge;
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::congestion::simple_paths;

#[derive(Clone, Default)]
pub struct Network {
    pub places: IndexSet<Label, FxBuildHasher>,
    pub edges: Vec<(usize, usize)>,
    /// By edge, its number among those with the same ends, if there are several.
    parallel: Vec<Option<usize>>,
    /// The resource of the first edge. The others follow.
    pub first: usize,
}

impl Network {
    /// An edge without a name is called `"S-A"`, or `"S-A (2)"` among parallel ones.
    pub(super) fn new(edges: Vec<Edge>, resources: &mut Resources) -> SourceResult<Network> {
        let mut network = Network {
            first: resources.len(),
            ..Network::default()
        };
        for edge in &edges {
            let from = edge.from.to_label().at(edge.span)?;
            let to = edge.to.to_label().at(edge.span)?;
            network.edges.push((
                network.places.insert_full(from).0,
                network.places.insert_full(to).0,
            ));
        }
        let all = network.edges.iter().copied().counts();
        let mut seen = FxHashMap::default();
        for (edge, ends) in edges.into_iter().zip(&network.edges) {
            let number = *seen
                .entry(ends)
                .and_modify(|number| *number += 1)
                .or_insert(1);
            network.parallel.push((all[ends] > 1).then_some(number));
            let plain = format!("{}-{}", network.places[ends.0], network.places[ends.1]);
            let name = match (&edge.name, all[ends]) {
                (Some(name), _) => name.to_label()?,
                (_, 1) => Label::text(&plain),
                _ => Label::text(&format!("{plain} ({number})")),
            };
            add(
                resources,
                name,
                Resource {
                    cost: edge.cost,
                    span: edge.span,
                },
            )?;
        }
        Ok(network)
    }

    pub(super) fn paths(
        &self,
        cx: &Context,
        from: &Value,
        to: &Value,
        resources: &Resources,
    ) -> SourceResult<Choices> {
        if self.edges.is_empty() {
            return Err(Diagnostic::new("there is no network to travel on")
                .help("add one, as in `network { S -> T: load }`"));
        }
        let places: Vec<Label> = self.places.iter().cloned().collect();
        let start = from.position_in(&places, "a place in the network")?;
        let goal = to.position_in(&places, "a place in the network")?;
        if start == goal {
            return Err(Diagnostic::new(format!(
                "this trip starts and ends at {}",
                places[start]
            )));
        }
        let paths = simple_paths(&self.edges, start, goal, &cx.control)?;
        if paths.is_empty() {
            let error = Diagnostic::new(format!(
                "the network has no path from {} to {}",
                places[start], places[goal]
            ));
            return Err(error.help("an edge leads one way only: `A -> B` gives no way from B to A"));
        }
        let mut choices = Vec::with_capacity(paths.len());
        for path in paths {
            let used = path.iter().map(|edge| self.first + edge).collect();
            choices.push((self.name(&path, resources), used));
        }
        Ok(choices)
    }

    /// `"S-A-T"`. Parallel edges are told apart by their names or numbers, and a path that is one of them has its name.
    fn name(&self, path: &[usize], resources: &Resources) -> Label {
        if let [edge] = *path
            && self.parallel[edge].is_some()
        {
            return resources.keys()[self.first + edge].clone();
        }
        let mut stops = vec![&self.places[self.edges[path[0]].0]];
        let mut parallels = Vec::new();
        for &edge in path {
            stops.push(&self.places[self.edges[edge].1]);
            if let Some(number) = self.parallel[edge] {
                let name = resources.keys()[self.first + edge].to_string();
                let is_numbered = name.ends_with(&format!(" ({number})"));
                parallels.push(if is_numbered {
                    number.to_string()
                } else {
                    name
                });
            }
        }
        let route = stops.iter().join("-");
        if parallels.is_empty() {
            Label::text(&route)
        } else {
            Label::text(&format!("{route} ({})", parallels.join(", ")))
        }
    }
}
