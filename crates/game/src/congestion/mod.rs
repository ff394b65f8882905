//! Congestion games: each choice is a set of resources, and each resource costs more or less with its load.
//!
//! The users are players, or a continuum of traffic. Nothing here solves a game.

mod network;

use std::sync::Arc;

pub use network::{MAX_PATHS, simple_paths};

use super::Label;
use super::counts::{Anonymous, Population, ranges};
use selten_math::polynomial::Polynomial;
use selten_math::{Error, Rational, Result};

/// A game of finitely many players (Rosenthal, *International Journal of Game Theory* 2, 1973).
#[derive(Clone, Debug)]
pub struct Congestion {
    population: Population,
    resources: Vec<Label>,
    /// By resource, by load from 1 up to the number of players who can use it.
    costs: Vec<Vec<Rational>>,
    /// The resources of the choice at each place of a tally, each once.
    choices: Vec<Vec<usize>>,
}

impl Congestion {
    /// By resource, how many players have a choice that uses it.
    pub fn capacities(
        population: &Population,
        choices: &[Vec<usize>],
        resources: usize,
    ) -> Vec<usize> {
        let mut capacities = vec![0; resources];
        for (class, places) in population.classes().iter().zip(population.places()) {
            let mut reached = choices[places.clone()].concat();
            reached.sort_unstable();
            reached.dedup();
            for resource in reached {
                capacities[resource] += class.members.len();
            }
        }
        capacities
    }

    pub fn new(
        population: Population,
        resources: Vec<Label>,
        costs: Vec<Vec<Rational>>,
        choices: Vec<Vec<usize>>,
    ) -> Result<Congestion> {
        let is_set = |choice: &Vec<usize>| {
            (0..choice.len())
                .all(|k| choice[k] < resources.len() && !choice[..k].contains(&choice[k]))
        };
        if choices.len() != population.tally(&[]).len() || !choices.iter().all(is_set) {
            return Err(Error::Invalid(
                "each choice needs a set of the game's resources".into(),
            ));
        }
        let capacities = Congestion::capacities(&population, &choices, resources.len());
        if !costs.iter().map(Vec::len).eq(capacities) {
            return Err(Error::Invalid(
                "each resource needs a cost for each load that it can have".into(),
            ));
        }
        Ok(Congestion {
            population,
            resources,
            costs,
            choices,
        })
    }

    pub fn resources(&self) -> &[Label] {
        &self.resources
    }

    /// By resource, what each user pays at the loads 1, 2, ….
    pub fn costs(&self) -> &[Vec<Rational>] {
        &self.costs
    }

    /// The resources of the choice at each place of a tally.
    pub fn choices(&self) -> &[Vec<usize>] {
        &self.choices
    }

    /// By resource.
    pub fn loads(&self, tally: &[usize]) -> Vec<usize> {
        let mut loads = vec![0; self.resources.len()];
        for (choice, &count) in self.choices.iter().zip(tally).filter(|own| *own.1 > 0) {
            for &resource in choice {
                loads[resource] += count;
            }
        }
        loads
    }

    /// The sum of all players' costs.
    pub fn total_cost(&self, loads: &[usize]) -> Rational {
        let used = self.costs.iter().zip(loads).filter(|own| *own.1 > 0);
        used.map(|(costs, &load)| &costs[load - 1] * Rational::from(load))
            .sum()
    }

    /// Rosenthal's potential: a player's move changes it by as much as it changes that player's cost.
    pub fn potential(&self, loads: &[usize]) -> Rational {
        self.costs
            .iter()
            .zip(loads)
            .flat_map(|(costs, &load)| &costs[..load])
            .sum()
    }
}

impl Anonymous for Congestion {
    fn population(&self) -> &Population {
        &self.population
    }

    fn payoff(&self, tally: &[usize], place: usize) -> Rational {
        let loads = self.loads(tally);
        -self.choices[place]
            .iter()
            .map(|&resource| &self.costs[resource][loads[resource] - 1])
            .sum::<Rational>()
    }

    fn welfare(&self, tally: &[usize]) -> Rational {
        -self.total_cost(&self.loads(tally))
    }
}

/// What each unit of traffic pays for a resource, by its load.
#[derive(Clone)]
pub enum Latency {
    Polynomial(Polynomial),
    Function(Arc<dyn Fn(f64) -> Result<f64> + Send + Sync>),
}

impl Latency {
    pub fn at(&self, load: f64) -> Result<f64> {
        match self {
            Latency::Polynomial(polynomial) => Ok(polynomial.at_f64(load)),
            Latency::Function(function) => function(load),
        }
    }
}

/// A positive amount of traffic between two places.
#[derive(Clone, Debug)]
pub struct Demand {
    pub name: Label,
    pub amount: Rational,
    /// At least one, each with its name and its resources.
    pub paths: Vec<(Label, Vec<usize>)>,
}

/// A continuum of traffic, in which no one user changes a load (Wardrop, 1952). Paths are numbered demand by demand.
#[derive(Clone)]
pub struct Traffic {
    pub resources: Vec<Label>,
    pub latencies: Vec<Latency>,
    pub demands: Vec<Demand>,
}

impl Traffic {
    /// Each path's demand and resources.
    pub fn paths(&self) -> impl Iterator<Item = (&Demand, &[usize])> {
        self.demands
            .iter()
            .flat_map(|demand| demand.paths.iter().map(move |path| (demand, &path.1[..])))
    }

    /// The numbers of each demand's paths.
    pub fn places(&self) -> Vec<std::ops::Range<usize>> {
        ranges(
            &self
                .demands
                .iter()
                .map(|demand| demand.paths.len())
                .collect::<Vec<_>>(),
        )
    }

    /// By resource, the most traffic that it can have.
    pub fn capacities(&self) -> Vec<Rational> {
        let mut capacities = vec![Rational::ZERO; self.resources.len()];
        for demand in &self.demands {
            let mut is_reached = vec![false; self.resources.len()];
            for &resource in demand.paths.iter().flat_map(|(_, path)| path) {
                if !is_reached[resource] {
                    is_reached[resource] = true;
                    capacities[resource] += &demand.amount;
                }
            }
        }
        capacities
    }
}
