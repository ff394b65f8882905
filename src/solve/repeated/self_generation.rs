//! The subgame-perfect payoffs of two players at one discount, with pure actions and public randomisation (Abreu and
//! Sannikov, "An algorithm for two-player repeated games with perfect monitoring", 2014).
//!
//! A corner of the set either repeats one cell for ever, or plays a cell once and goes on at a payoff that leaves some
//! player just unwilling to deviate. Applying that to a set that holds all equilibrium payoffs gives a smaller one that
//! still does. If the sets stop shrinking in exact arithmetic, the answer is exact; otherwise floats find the limit.

use crate::game::Table;
use crate::math::plane::{Coordinate, Point, clip, contains, edges, hull, square_distance};
use crate::math::{Control, Error, Rational, Result};
use crate::solve::table::pure_minmax;

/// Exact steps go on up to this number, and while no number is longer than the game's own by more than these bits.
const EXACT_STEPS: usize = 40;
const EXACT_BITS: usize = 192;

/// On payoffs scaled to [0, 1]: the slack that keeps rounding from breaking a tie, and the precision of the corners.
const SLACK: f64 = 1e-14;
const PRECISION: f64 = 1e-11;

/// The most steps in floats towards the subgame-perfect payoffs.
const MAX_STEPS: u64 = 50_000_000;

/// Per round, anticlockwise. There are none if no equilibrium has pure actions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerfectPayoffs {
    pub corners: Vec<Point<Rational>>,
    /// False if the corners are those of a limit, found in floats.
    pub exact: bool,
}

struct Operator<T> {
    /// For each cell: its payoffs, and by how much going on must beat each player's worst payoff.
    cells: Vec<(Point<T>, Point<T>)>,
    /// The weights of this round and of the rest.
    weights: [T; 2],
    slack: T,
}

#[derive(Clone, PartialEq)]
struct Bound<T> {
    region: Vec<Point<T>>,
    /// No equilibrium pays a player less.
    threats: Point<T>,
}

impl<T: Coordinate> Operator<T> {
    fn apply(&self, Bound { region, threats }: &Bound<T>, control: &Control) -> Result<Bound<T>> {
        let mut points = Vec::new();
        for (number, (payoffs, margins)) in self.cells.iter().enumerate() {
            if number % 64 == 63 {
                control.check()?;
            }
            let floors = [0, 1].map(|p| threats[p].clone() + margins[p].clone() - self.slack.clone());
            if payoffs[0] >= floors[0] && payoffs[1] >= floors[1] && contains(region, payoffs, &self.slack) {
                points.push(payoffs.clone());
                continue;
            }
            let binds = |later: &Point<T>| {
                (0..2).any(|p| later[p] <= floors[p].clone() + self.slack.clone() + self.slack.clone())
            };
            let [now, rest] = &self.weights;
            let average =
                |later: Point<T>| [0, 1].map(|p| now.clone() * payoffs[p].clone() + rest.clone() * later[p].clone());
            points.extend(clip(&clip(region, 0, &floors[0]), 1, &floors[1]).into_iter().filter(binds).map(average));
        }
        let raised = |p: usize| {
            let least = points.iter().map(|point| &point[p]).reduce(|a, b| if b < a { b } else { a });
            least.filter(|&least| *least > threats[p].clone() + self.slack.clone()).unwrap_or(&threats[p]).clone()
        };
        Ok(Bound { threats: [0, 1].map(raised), region: hull(points) })
    }
}

/// For a discount from 0 and below 1.
pub fn perfect_payoffs(stage: &Table, discount: &Rational, control: &Control) -> Result<PerfectPayoffs> {
    if stage.players().len() != 2 {
        return Err(Error::Invalid("the subgame-perfect payoffs are found for two players".into()));
    }
    // Each player's payoffs are scaled to [0, 1] exactly, so that shifting or stretching them changes nothing.
    let lows = [0, 1].map(|player| stage.payoffs(player).iter().min().cloned().unwrap_or_default());
    let widths = [0, 1].map(|p| {
        stage.payoffs(p).iter().max().map(|top| top - &lows[p]).filter(Rational::is_positive).unwrap_or(Rational::ONE)
    });
    let scaled = |player: usize, payoff: &Rational| (payoff - &lows[player]) / &widths[player];
    let finish = |corners: Vec<Point<Rational>>, exact: bool| {
        let unscaled = |corner: Point<Rational>| [0, 1].map(|player| &corner[player] * &widths[player] + &lows[player]);
        Ok(PerfectPayoffs { corners: corners.into_iter().map(unscaled).collect(), exact })
    };
    let best = [0, 1].map(|player| {
        let mut best = vec![&lows[player]; stage.actions(1 - player).len()];
        for (cell, payoff) in stage.payoffs(player).iter().enumerate() {
            let other = stage.action_at(cell, 1 - player);
            best[other] = best[other].max(payoff);
        }
        best
    });
    let payoffs = |cell: usize| [0, 1].map(|player| scaled(player, &stage.payoffs(player)[cell]));
    let temptations =
        |cell: usize| [0, 1].map(|p| (best[p][stage.action_at(cell, 1 - p)] - &stage.payoffs(p)[cell]) / &widths[p]);
    let Some(odds) = (Rational::ONE - discount).checked_div(discount) else {
        let equilibria = (0..stage.cells()).filter(|&cell| temptations(cell).iter().all(Rational::is_zero));
        return finish(hull(equilibria.map(payoffs).collect()), true);
    };
    let cells = (0..stage.cells()).map(|cell| (payoffs(cell), temptations(cell).map(|gain| gain * &odds))).collect();
    let exact = Operator { cells, weights: [Rational::ONE - discount, discount.clone()], slack: Rational::ZERO };
    let threats = [0, 1].map(|player| scaled(player, &pure_minmax(stage, player).1));
    let feasible = hull((0..stage.cells()).map(payoffs).collect());
    let mut bound = Bound { region: hull(clip(&clip(&feasible, 0, &threats[0]), 1, &threats[1])), threats };
    let bits = |points: &[Point<Rational>]| points.iter().flatten().map(Rational::bits).max().unwrap_or(0);
    let most = EXACT_BITS + 4 * (bits(&feasible) + discount.bits());
    for _ in 0..EXACT_STEPS {
        let next = exact.apply(&bound, control)?;
        if next == bound {
            return finish(next.region, true);
        }
        bound = next;
        if bits(&bound.region) > most {
            break;
        }
    }
    let corners = limit(&exact, &bound, control)?;
    finish(corners.into_iter().map(|corner| corner.map(|x| Rational::from_f64(x).unwrap_or_default())).collect(), false)
}

fn limit(exact: &Operator<Rational>, start: &Bound<Rational>, control: &Control) -> Result<Vec<Point<f64>>> {
    let float = |point: &Point<Rational>| point.each_ref().map(Rational::to_f64);
    let cells = exact.cells.iter().map(|(payoffs, margins)| (float(payoffs), float(margins))).collect();
    let operator = Operator { cells, weights: float(&exact.weights), slack: SLACK };
    let mut bound = Bound { region: start.region.iter().map(float).collect(), threats: float(&start.threats) };
    let settled = (PRECISION * operator.weights[0] / 100.0).max(SLACK / 4.0);
    for step in 0..MAX_STEPS {
        control.report("steps", step, None)?;
        let next = operator.apply(&bound, control)?;
        if bound.region.iter().all(|corner| contains(&next.region, corner, &settled)) {
            return Ok(without_needless_corners(next.region));
        }
        bound = next;
    }
    Err(Error::Limit(format!("the payoffs had not settled after {MAX_STEPS} steps, which is the limit")))
}

/// Drops the corners that only rounding keeps apart from the edge between their neighbours.
fn without_needless_corners(mut corners: Vec<Point<f64>>) -> Vec<Point<f64>> {
    while corners.len() > 1 {
        let after = |place: usize| &corners[(place + 2) % corners.len()];
        let flat = edges(&corners)
            .enumerate()
            .position(|(place, (from, corner))| square_distance(corner, (from, after(place))) < PRECISION * PRECISION);
        let Some(place) = flat else { break };
        corners.remove((place + 1) % corners.len());
    }
    corners
}
