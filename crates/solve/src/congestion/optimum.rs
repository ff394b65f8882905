//! The least total cost, by branch and bound on exact linear programs.
//!
//! Each resource's total cost is bounded by its lower convex hull, whose sides are added as they are needed (Kelley, 1960).
//! A node is split on a count that is not whole, or on a load at which the hull is too low. The search starts from an
//! equilibrium under marginal costs, which for convex totals is often already the optimum.

use super::dynamics::settle;
use selten_game::congestion::Congestion;
use selten_game::counts::Anonymous;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};

/// How many entries of linear programs are dealt with before a search is refused.
const MAX_WORK: usize = 30_000_000;

/// The variables are the counts, then the loads, then the resources' totals.
#[derive(Clone)]
struct Node {
    program: Program,
    rows: usize,
    /// By resource, the least and the greatest load.
    loads: Vec<[usize; 2]>,
}

struct Search<'a> {
    game: &'a Congestion,
    /// By resource, by load from 0.
    totals: Vec<Vec<Rational>>,
    /// Every total cost is a multiple of this.
    grain: Rational,
    best: (Rational, Vec<usize>),
    work: usize,
}

/// A tally with the least total cost.
pub fn best_tally(game: &Congestion, control: &Control) -> Result<Vec<usize>> {
    let total = |costs: &Vec<Rational>| -> Vec<Rational> {
        [Rational::ZERO]
            .into_iter()
            .chain(
                costs
                    .iter()
                    .zip(1usize..)
                    .map(|(cost, load)| cost * Rational::from(load)),
            )
            .collect()
    };
    let totals: Vec<_> = game.costs().iter().map(total).collect();
    let marginal: Vec<_> = totals
        .iter()
        .map(|own| own.windows(2).map(|pair| &pair[1] - &pair[0]).collect())
        .collect();
    let start = settle(game, &marginal, control)?;
    let grain = Rational::new(1, Rational::common_denominator(totals.iter().flatten()));
    let mut search = Search {
        game,
        totals,
        grain,
        best: (-game.welfare(&start), start),
        work: 0,
    };
    let mut pending = vec![search.root()];
    while let Some(node) = pending.pop() {
        if search.work > MAX_WORK && control.limits_work() {
            return Err(Error::Limit(
                "finding the least total cost would take long; with `--unlimited` the search goes on".into(),
            ));
        }
        pending.extend(search.explore(node, control)?);
    }
    Ok(search.best.1)
}

impl Node {
    fn constrain(
        &mut self,
        terms: impl IntoIterator<Item = (usize, Rational)>,
        relation: Relation,
        side: Rational,
    ) {
        self.program.constrain(terms, relation, side);
        self.rows += 1;
    }

    /// The nodes in which a variable is more than `most`, and is not.
    fn split(self, variable: usize, most: usize) -> [Node; 2] {
        let mut above = self.clone();
        let mut below = self;
        above.constrain(
            [(variable, Rational::ONE)],
            Relation::AtLeast,
            (most + 1).into(),
        );
        below.constrain([(variable, Rational::ONE)], Relation::AtMost, most.into());
        [below, above]
    }
}

impl Search<'_> {
    fn load(&self, resource: usize) -> usize {
        self.game.choices().len() + resource
    }

    fn total(&self, resource: usize) -> usize {
        self.load(resource) + self.totals.len()
    }

    fn root(&self) -> Node {
        let population = self.game.population();
        let choices = self.game.choices();
        let mut node = Node {
            program: Program::new(),
            rows: 0,
            loads: self.totals.iter().map(|own| [0, own.len() - 1]).collect(),
        };
        node.program.variables(choices.len() + self.totals.len());
        node.program.free_variables(self.totals.len());
        for (class, places) in population.classes().iter().zip(population.places()) {
            node.constrain(
                places.clone().map(|place| (place, Rational::ONE)),
                Relation::Equal,
                class.members.len().into(),
            );
        }
        for (resource, start) in self.game.loads(&self.best.1).into_iter().enumerate() {
            let users = (0..choices.len())
                .filter(|&place| choices[place].contains(&resource))
                .map(|place| (place, Rational::ONE));
            node.constrain(
                users.chain([(self.load(resource), -Rational::ONE)]),
                Relation::Equal,
                Rational::ZERO,
            );
            let hull = self.hull(resource, node.loads[resource]);
            let mut sides = [start.saturating_sub(1), start]
                .map(|load| self.side(resource, &hull, &load.into()))
                .to_vec();
            sides.dedup();
            sides
                .into_iter()
                .for_each(|side| self.cut(&mut node, resource, side));
        }
        node
    }

    /// The loads at the corners of the lower convex hull.
    fn hull(&self, resource: usize, [low, high]: [usize; 2]) -> Vec<usize> {
        let totals = &self.totals[resource];
        let mut corners: Vec<usize> = Vec::new();
        for load in low..=high {
            while let [.., first, second] = corners[..]
                && (&totals[second] - &totals[first]) * Rational::from(load - first)
                    >= (&totals[load] - &totals[first]) * Rational::from(second - first)
            {
                corners.pop();
            }
            corners.push(load);
        }
        corners
    }

    /// The slope and the intercept of the hull at a load.
    fn side(&self, resource: usize, hull: &[usize], load: &Rational) -> (Rational, Rational) {
        let right = hull
            .partition_point(|&corner| Rational::from(corner) <= *load)
            .min(hull.len() - 1);
        let left = hull[right.saturating_sub(1)];
        let right = hull[right];
        let totals = &self.totals[resource];
        let slope = (&totals[right] - &totals[left]) / Rational::from((right - left).max(1));
        (slope.clone(), &totals[left] - slope * Rational::from(left))
    }

    fn cut(&self, node: &mut Node, resource: usize, (slope, intercept): (Rational, Rational)) {
        node.constrain(
            [
                (self.total(resource), Rational::ONE),
                (self.load(resource), -slope),
            ],
            Relation::AtLeast,
            intercept,
        );
    }

    /// The node's children, unless it cannot beat the best tally so far.
    fn explore(&mut self, mut node: Node, control: &Control) -> Result<Vec<Node>> {
        let resources = 0..self.totals.len();
        let hulls: Vec<Vec<usize>> = resources
            .clone()
            .map(|resource| self.hull(resource, node.loads[resource]))
            .collect();
        let solution = loop {
            self.work += node.rows * self.total(resources.end)
                + self.totals.iter().map(Vec::len).sum::<usize>();
            let objective = resources
                .clone()
                .map(|resource| (self.total(resource), Rational::ONE));
            let optimum = node.program.minimize(objective, control)?.optimum();
            let Some(optimum) = optimum.filter(|own| &own.value + &self.grain <= self.best.0)
            else {
                return Ok(Vec::new());
            };
            let rows = node.rows;
            let solution = optimum.primal;
            for (resource, hull) in hulls.iter().enumerate() {
                let load = &solution[self.load(resource)];
                let side = self.side(resource, hull, load);
                if solution[self.total(resource)] < &side.0 * load + &side.1 {
                    self.cut(&mut node, resource, side);
                }
            }
            if node.rows == rows {
                break solution;
            }
        };
        let floor = |variable: usize| solution[variable].floor().to_i64().unwrap_or(0) as usize;
        let is_off = |resource: usize| {
            let load = self.load(resource);
            !solution[load].is_integer()
                || solution[self.total(resource)] < self.totals[resource][floor(load)]
        };
        if let Some(resource) = resources.clone().find(|&resource| is_off(resource)) {
            let most = floor(self.load(resource));
            let mut children = node.split(self.load(resource), most);
            children[0].loads[resource][1] = most;
            children[1].loads[resource][0] = most + 1;
            return Ok(children.into());
        }
        let counts = 0..self.game.choices().len();
        if let Some(place) = counts.clone().find(|&place| !solution[place].is_integer()) {
            return Ok(node.split(place, floor(place)).into());
        }
        let tally: Vec<usize> = counts.map(floor).collect();
        self.best = (-self.game.welfare(&tally), tally);
        Ok(Vec::new())
    }
}
