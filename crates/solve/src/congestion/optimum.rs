//! The least total cost, by branch and bound on exact linear programs.
//!
//! Each resource's total cost is bounded by its lower convex hull, whose sides are added as they are needed (Kelley, 1960).
//! A node is split on a count that is not whole, or on a load at which the hull is too low. The search starts from an
//! equilibrium under marginal costs, which for convex totals is often already the optimum.

use super::dynamics::equilibrium_under;
use super::ranges::Span;
use selten_game::congestion::Congestion;
use selten_game::counts::Anonymous;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};

/// How many entries of linear programs are dealt with before a search is refused.
const MAX_WORK: usize = 30_000_000;

/// A tally with the least total cost.
pub fn best_tally(game: &Congestion, control: &Control) -> Result<Vec<usize>> {
    let mut search = BranchAndBound::new(game, control)?;
    let mut pending = vec![search.root()];
    while let Some(node) = pending.pop() {
        if search.work > MAX_WORK && control.limits_work() {
            return Err(Error::Limit(
                "finding the least total cost would take long; with `--unlimited` the search goes on".into(),
            ));
        }
        pending.extend(search.explore(node, control)?);
    }
    Ok(search.best)
}

/// The variables are the counts, then the loads, then the resources' totals.
#[derive(Clone)]
struct Node {
    program: Program,
    rows: usize,
    /// By resource.
    loads: Vec<Span>,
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

    /// The nodes in which a variable is at most `most`, and is more.
    fn split(self, variable: usize, most: usize) -> [Node; 2] {
        let mut above = self.clone();
        let mut below = self;
        let terms = [(variable, Rational::ONE)];
        above.constrain(terms.clone(), Relation::AtLeast, (most + 1).into());
        below.constrain(terms, Relation::AtMost, most.into());
        [below, above]
    }
}

/// A side of a hull, which no total lies below.
#[derive(PartialEq)]
struct Line {
    slope: Rational,
    intercept: Rational,
}

/// The lower convex hull of a resource's totals over a range of loads.
struct Hull<'a> {
    totals: &'a [Rational],
    /// The loads at its corners.
    corners: Vec<usize>,
}

impl<'a> Hull<'a> {
    fn new(totals: &'a [Rational], loads: Span) -> Hull<'a> {
        let mut corners: Vec<usize> = Vec::new();
        for load in loads.low..=loads.high {
            // Drop the corners that are not below the chord to the new one.
            while let [.., first, second] = corners[..]
                && (&totals[second] - &totals[first]) * Rational::from(load - first)
                    >= (&totals[load] - &totals[first]) * Rational::from(second - first)
            {
                corners.pop();
            }
            corners.push(load);
        }
        Hull { totals, corners }
    }

    fn side_at(&self, load: &Rational) -> Line {
        let next = self
            .corners
            .partition_point(|&corner| Rational::from(corner) <= *load);
        let next = next.min(self.corners.len() - 1);
        let left = self.corners[next.saturating_sub(1)];
        let right = self.corners[next];
        let rise = &self.totals[right] - &self.totals[left];
        let slope = rise / Rational::from((right - left).max(1));
        let intercept = &self.totals[left] - &slope * Rational::from(left);
        Line { slope, intercept }
    }
}

struct BranchAndBound<'a> {
    game: &'a Congestion,
    /// By resource, by load from 0: what all its users pay together.
    totals: Vec<Vec<Rational>>,
    /// Every total cost is a multiple of this.
    grain: Rational,
    /// The best tally so far, and its total cost.
    best: Vec<usize>,
    least_cost: Rational,
    work: usize,
}

impl<'a> BranchAndBound<'a> {
    fn new(game: &'a Congestion, control: &Control) -> Result<BranchAndBound<'a>> {
        let mut totals = Vec::new();
        let mut marginal_costs = Vec::new();
        for costs in game.costs() {
            let mut own = vec![Rational::ZERO];
            for (cost, load) in costs.iter().zip(1usize..) {
                own.push(cost * Rational::from(load));
            }
            marginal_costs.push(own.windows(2).map(|pair| &pair[1] - &pair[0]).collect());
            totals.push(own);
        }

        let best = equilibrium_under(game, &marginal_costs, control)?;
        Ok(BranchAndBound {
            game,
            grain: Rational::new(1, Rational::common_denominator(totals.iter().flatten())),
            totals,
            least_cost: -game.welfare(&best),
            best,
            work: 0,
        })
    }

    fn load_variable(&self, resource: usize) -> usize {
        self.game.choices().len() + resource
    }

    fn total_variable(&self, resource: usize) -> usize {
        self.load_variable(resource) + self.totals.len()
    }

    fn root(&self) -> Node {
        let population = self.game.population();
        let choices = self.game.choices();
        let loads = self.totals.iter().map(|own| Span::new(0, own.len() - 1));
        let mut node = Node {
            program: Program::new(),
            rows: 0,
            loads: loads.collect(),
        };
        node.program.variables(choices.len() + self.totals.len());
        node.program.free_variables(self.totals.len());

        // Each class adds up.
        for (class, places) in population.classes().iter().zip(population.places()) {
            let counts = places.clone().map(|place| (place, Rational::ONE));
            node.constrain(counts, Relation::Equal, class.members.len().into());
        }

        for (resource, start) in self.game.loads(&self.best).into_iter().enumerate() {
            // A load is the sum of its users.
            let users = (0..choices.len()).filter(|&place| choices[place].contains(&resource));
            let counts = users.map(|place| (place, Rational::ONE));
            let load = (self.load_variable(resource), -Rational::ONE);
            node.constrain(counts.chain([load]), Relation::Equal, Rational::ZERO);

            // Its total starts with the sides of the hull that meet at the first tally.
            let hull = Hull::new(&self.totals[resource], node.loads[resource]);
            let before = hull.side_at(&start.saturating_sub(1).into());
            let after = hull.side_at(&start.into());
            if before != after {
                self.cut(&mut node, resource, before);
            }
            self.cut(&mut node, resource, after);
        }
        node
    }

    /// Keeps a resource's total on or above a line.
    fn cut(&self, node: &mut Node, resource: usize, line: Line) {
        let total = (self.total_variable(resource), Rational::ONE);
        let load = (self.load_variable(resource), -line.slope);
        node.constrain([total, load], Relation::AtLeast, line.intercept);
    }

    /// The optimum of a node under the hulls, unless that cannot beat the best tally so far.
    fn relax(&mut self, node: &mut Node, control: &Control) -> Result<Option<Vec<Rational>>> {
        let resources = self.totals.len();
        let ranges = self.totals.iter().zip(&node.loads);
        let hulls: Vec<_> = ranges
            .map(|(totals, &loads)| Hull::new(totals, loads))
            .collect();
        let entries: usize = self.totals.iter().map(Vec::len).sum();
        loop {
            self.work += node.rows * self.total_variable(resources) + entries;
            let totals =
                (0..resources).map(|resource| (self.total_variable(resource), Rational::ONE));
            let Some(optimum) = node.program.minimize(totals, control)?.optimum() else {
                return Ok(None);
            };
            if &optimum.value + &self.grain > self.least_cost {
                return Ok(None);
            }

            // Add the sides that the solution lies below, until there are none.
            let solution = optimum.primal;
            let rows = node.rows;
            for (resource, hull) in hulls.iter().enumerate() {
                let load = &solution[self.load_variable(resource)];
                let side = hull.side_at(load);
                if solution[self.total_variable(resource)] < &side.slope * load + &side.intercept {
                    self.cut(node, resource, side);
                }
            }
            if node.rows == rows {
                return Ok(Some(solution));
            }
        }
    }

    /// The node's children, unless it cannot beat the best tally so far.
    fn explore(&mut self, mut node: Node, control: &Control) -> Result<Vec<Node>> {
        let Some(solution) = self.relax(&mut node, control)? else {
            return Ok(Vec::new());
        };

        // Branch on a load that is not whole, or whose true total is above the hull.
        for (resource, totals) in self.totals.iter().enumerate() {
            let variable = self.load_variable(resource);
            let load = floor(&solution[variable]);
            if !solution[variable].is_integer()
                || solution[self.total_variable(resource)] < totals[load]
            {
                let [mut below, mut above] = node.split(variable, load);
                below.loads[resource].high = load;
                above.loads[resource].low = load + 1;
                return Ok(vec![below, above]);
            }
        }

        // Or else on a count that is not whole.
        let counts = &solution[..self.game.choices().len()];
        if let Some(place) = counts.iter().position(|count| !count.is_integer()) {
            return Ok(node.split(place, floor(&counts[place])).into());
        }

        // With neither, it is a better tally.
        self.best = counts.iter().map(floor).collect();
        self.least_cost = -self.game.welfare(&self.best);
        Ok(Vec::new())
    }
}

fn floor(count: &Rational) -> usize {
    count.floor().to_i64().unwrap_or(0) as usize
}
