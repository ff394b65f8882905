//! The subgame-perfect payoffs of two players at one discount, with public randomisation, when each round plays a cell or
//! an equilibrium of the stage game (Abreu and Sannikov, "An algorithm for two-player repeated games with perfect
//! monitoring", 2014). Other mixed play may sustain more.
//!
//! A corner of the set either repeats one cell or one equilibrium for ever, or plays a cell once and goes on at a payoff
//! that leaves some player just unwilling to deviate. Applying that to a set that holds all such payoffs gives a smaller
//! one that still does. If the sets stop shrinking in exact arithmetic, the answer is exact; otherwise floats find the limit.

use itertools::Itertools;

use crate::bimatrix;
use crate::table::{Dominance, eliminate, harshest_cell, pure_equilibria};
use selten_game::Table;
use selten_math::algebraic::rational_between;
use selten_math::plane::{Coordinate, Point, clip, contains, edges, hull, square_distance};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::table::MixedProfile;

/// Exact steps go on up to this number, and while no number is longer than the game's own by more than these bits.
const EXACT_STEPS: usize = 40;
const EXACT_BITS: usize = 192;

/// On payoffs scaled to [0, 1]: the slack that keeps rounding from breaking a tie, and the precision of the corners.
const SLACK: f64 = 1e-14;
const PRECISION: f64 = 1e-11;

/// The most steps in floats towards the subgame-perfect payoffs.
const MAX_STEPS: u64 = 50_000_000;

/// All equilibria of the stage game are found if it has no more pairs of supports than a game of 20 × 20 actions.
const MAX_SUPPORTS: f64 = 1.4e11;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerfectPayoffs {
    /// Per round, anticlockwise.
    pub corners: Vec<Point<Rational>>,
    /// If they are those of a limit, found in floats: how far each player's payoffs may be off.
    pub error: Option<Point<Rational>>,
    /// False if the stage game is too large to find all its mixed equilibria.
    pub has_all_equilibria: bool,
}

impl PerfectPayoffs {
    /// Whether the payoffs are in the set, or within its error of it.
    pub fn contains(&self, payoffs: &Point<Rational>) -> bool {
        let Some(error) = &self.error else {
            return contains(&self.corners, payoffs, &Rational::ZERO);
        };
        let frame = Frame {
            origin: payoffs.clone(),
            units: error.clone(),
        };
        let corners: Vec<_> = self
            .corners
            .iter()
            .map(|corner| frame.scaled(corner))
            .collect();
        contains(&corners, &frame.scaled(payoffs), &Rational::from(2))
    }
}

/// An origin and a unit for each player's payoffs.
struct Frame {
    origin: Point<Rational>,
    units: Point<Rational>,
}

impl Frame {
    /// The one in which these points span [0, 1].
    fn around(points: &[Point<Rational>]) -> Frame {
        let mut origin = [Rational::ZERO, Rational::ZERO];
        let mut units = [Rational::ONE, Rational::ONE];
        for player in 0..2 {
            let payoffs = points.iter().map(|point| &point[player]);
            if let Some((least, most)) = payoffs.minmax().into_option() {
                origin[player] = least.clone();
                if least < most {
                    units[player] = most - least;
                }
            }
        }
        Frame { origin, units }
    }

    fn scaled(&self, point: &Point<Rational>) -> Point<Rational> {
        [0, 1].map(|player| (&point[player] - &self.origin[player]) / &self.units[player])
    }

    fn float(&self, point: &Point<Rational>) -> Point<f64> {
        self.scaled(point).map(|own| own.to_f64())
    }

    fn unscaled(&self, point: &Point<Rational>) -> Point<Rational> {
        [0, 1].map(|player| &point[player] * &self.units[player] + &self.origin[player])
    }
}

/// Takes the payoffs that can follow a round to those that can start with it.
struct Operator<T> {
    /// For each cell: its payoffs, and by how much going on must beat each player's worst payoff.
    cells: Vec<(Point<T>, Point<T>)>,
    /// The payoffs of the stage game's equilibria.
    equilibria: Vec<Point<T>>,
    /// The weights of this round and of the rest.
    weights: [T; 2],
    slack: T,
}

/// A set that holds all the subgame-perfect payoffs.
#[derive(Clone, PartialEq)]
struct Bound<T> {
    region: Vec<Point<T>>,
    /// No equilibrium pays a player less.
    threats: Point<T>,
}

impl<T: Coordinate> Operator<T> {
    fn apply(&self, Bound { region, threats }: &Bound<T>, control: &Control) -> Result<Bound<T>> {
        let mut points = self.equilibria.clone();
        for (number, (payoffs, margins)) in self.cells.iter().enumerate() {
            if number % 64 == 63 {
                control.check()?;
            }
            // The least that each player must go on to get. A cell that pays so much can be repeated for ever.
            let floors =
                [0, 1].map(|p| threats[p].clone() + margins[p].clone() - self.slack.clone());
            if payoffs[0] >= floors[0]
                && payoffs[1] >= floors[1]
                && contains(region, payoffs, &self.slack)
            {
                points.push(payoffs.clone());
                continue;
            }
            // Otherwise the extreme ways to go on leave some player at their floor.
            let binding = floors
                .clone()
                .map(|floor| floor + self.slack.clone() + self.slack.clone());
            for later in clip(&clip(region, 0, &floors[0]), 1, &floors[1]) {
                if later[0] <= binding[0] || later[1] <= binding[1] {
                    points.push(self.average(payoffs, &later));
                }
            }
        }
        Ok(Bound {
            threats: [0, 1].map(|player| self.raised_threat(&points, player, &threats[player])),
            region: hull(points),
        })
    }

    fn average(&self, now: &Point<T>, later: &Point<T>) -> Point<T> {
        let [first, rest] = &self.weights;
        [0, 1].map(|p| first.clone() * now[p].clone() + rest.clone() * later[p].clone())
    }

    /// The least that any of the points pays the player, if that is clearly more than the threat so far.
    fn raised_threat(&self, points: &[Point<T>], player: usize, threat: &T) -> T {
        let payoffs = points.iter().map(|point| &point[player]);
        match payoffs.reduce(|a, b| if b < a { b } else { a }) {
            Some(least) if *least > threat.clone() + self.slack.clone() => least.clone(),
            _ => threat.clone(),
        }
    }
}

impl Operator<Rational> {
    /// In a frame, for a positive discount. `paid` is by cell.
    fn new(
        stage: &Table,
        paid: &[Point<Rational>],
        equilibria: &[Point<Rational>],
        discount: &Rational,
        frame: &Frame,
    ) -> Operator<Rational> {
        let odds = (Rational::ONE - discount) / discount;
        let best = [0, 1].map(|player| best_replies(stage, player));
        let mut cells = Vec::with_capacity(paid.len());
        for (cell, payoffs) in paid.iter().enumerate() {
            let margins = [0, 1].map(|player| {
                let temptation = best[player][stage.action_at(cell, 1 - player)] - &payoffs[player];
                temptation / &frame.units[player] * &odds
            });
            cells.push((frame.scaled(payoffs), margins));
        }
        Operator {
            cells,
            equilibria: equilibria.iter().map(|own| frame.scaled(own)).collect(),
            weights: [Rational::ONE - discount, discount.clone()],
            slack: Rational::ZERO,
        }
    }

    /// In a frame within its own.
    fn in_floats(&self, frame: &Frame) -> Operator<f64> {
        let mut cells = Vec::with_capacity(self.cells.len());
        for (payoffs, margins) in &self.cells {
            let margins = [0, 1].map(|player| (&margins[player] / &frame.units[player]).to_f64());
            cells.push((frame.float(payoffs), margins));
        }
        Operator {
            cells,
            equilibria: self.equilibria.iter().map(|own| frame.float(own)).collect(),
            weights: self.weights.each_ref().map(Rational::to_f64),
            slack: SLACK,
        }
    }
}

/// For a discount from 0 and below 1.
pub fn perfect_payoffs(
    stage: &Table,
    discount: &Rational,
    control: &Control,
) -> Result<PerfectPayoffs> {
    if stage.players().len() != 2 {
        return Err(Error::Invalid(
            "the subgame-perfect payoffs are found for two players".into(),
        ));
    }
    let (equilibria, has_all_equilibria) = stage_equilibria(stage, control)?;
    if discount.is_zero() {
        return Ok(PerfectPayoffs {
            corners: equilibria,
            error: None,
            has_all_equilibria,
        });
    }

    // Each player's payoffs are scaled to [0, 1] exactly, so that shifting or stretching them changes nothing.
    let paid: Vec<Point<Rational>> = (0..stage.cells())
        .map(|cell| payoffs_at(stage, cell))
        .collect();
    let frame = Frame::around(&paid);
    let exact = Operator::new(stage, &paid, &equilibria, discount, &frame);
    let feasible = hull(
        exact
            .cells
            .iter()
            .map(|(payoffs, _)| payoffs.clone())
            .collect(),
    );

    // In every round, a player can get the pure minmax value, or else what some equilibrium of the stage game pays.
    let threats = frame.scaled(&[0, 1].map(|player| {
        let payoffs = equilibria.iter().map(|own| own[player].clone());
        payoffs.fold(harshest_cell(stage, player).1, Ord::min)
    }));
    let mut bound = Bound {
        region: hull(clip(&clip(&feasible, 0, &threats[0]), 1, &threats[1])),
        threats,
    };
    // Exact steps go on for as long as the numbers stay short.
    let most = EXACT_BITS + 4 * (bits(&feasible).max(bits(&exact.equilibria)) + discount.bits());
    for _ in 0..EXACT_STEPS {
        let next = exact.apply(&bound, control)?;
        if next == bound {
            let corners = next
                .region
                .iter()
                .map(|corner| frame.unscaled(corner))
                .collect();
            return Ok(PerfectPayoffs {
                corners,
                error: None,
                has_all_equilibria,
            });
        }
        bound = next;
        if bits(&bound.region) > most {
            break;
        }
    }

    let (corners, error) = approximate_limit(&exact, &bound, &frame, control)?;
    Ok(PerfectPayoffs {
        corners,
        error: Some(error),
        has_all_equilibria,
    })
}

/// The corners that floats find from a bound on, and how far each player's payoffs may be off.
fn approximate_limit(
    exact: &Operator<Rational>,
    bound: &Bound<Rational>,
    frame: &Frame,
    control: &Control,
) -> Result<(Vec<Point<Rational>>, Point<Rational>)> {
    // Floats measure what is left against its own size, which may be far less than that of the payoffs.
    let left = Frame::around(&bound.region);
    let precision = PRECISION.max(10.0 * SLACK / exact.weights[0].to_f64());
    let precision = Rational::from_f64(precision).unwrap_or(Rational::ONE);
    let error = [0, 1].map(|player| &precision * &left.units[player] * &frame.units[player]);

    let start = Bound {
        region: bound.region.iter().map(|own| left.float(own)).collect(),
        threats: left.float(&bound.threats),
    };
    let mut corners = Vec::new();
    for corner in limit(&exact.in_floats(&left), start, control)? {
        let corner = corner.map(|own| Rational::from_f64(own).unwrap_or_default());
        let corner = frame.unscaled(&left.unscaled(&corner));
        corners.push([0, 1].map(|player| without_noise(&corner[player], &error[player])));
    }
    Ok((hull(corners), error))
}

/// Of the longest number.
fn bits(points: &[Point<Rational>]) -> usize {
    let lengths = points.iter().flatten().map(Rational::bits);
    lengths.max().unwrap_or(0)
}

fn payoffs_at(stage: &Table, cell: usize) -> Point<Rational> {
    [0, 1].map(|player| stage.payoffs(player)[cell].clone())
}

/// The most that a player can get against each action of the other.
fn best_replies(stage: &Table, player: usize) -> Vec<&Rational> {
    let payoffs = stage.payoffs(player);
    let mut best: Vec<&Rational> = stage.against(player).map(|cell| &payoffs[cell]).collect();
    for (cell, payoff) in payoffs.iter().enumerate() {
        let other = stage.action_at(cell, 1 - player);
        best[other] = best[other].max(payoff);
    }
    best
}

/// The corners of the payoffs of the stage game's equilibria, and whether those are all. There is at least one.
fn stage_equilibria(stage: &Table, control: &Control) -> Result<(Vec<Point<Rational>>, bool)> {
    let pair = |found: &MixedProfile| [0, 1].map(|player| found.payoffs[player].clone());
    let is_constant_sum = stage.constant_sum().is_some();
    let rest = stage.restricted(&eliminate(stage, Dominance::QUICK, control)?.surviving)?;
    let [rows, columns] = [0, 1].map(|player| rest.actions(player).len());
    let supports: f64 = (1..=rows)
        .map(|k| (columns + k) as f64 / k as f64)
        .product();
    if !is_constant_sum && supports <= MAX_SUPPORTS {
        match bimatrix::all_equilibria(&rest, control) {
            Ok(all) if all.is_complete() => {
                return Ok((
                    hull(all.corners.iter().map(|corner| pair(corner)).collect()),
                    true,
                ));
            }
            Ok(_) | Err(Error::Limit(_)) => control.check()?,
            Err(other) => return Err(other),
        }
    }
    let mut some: Vec<_> = pure_equilibria(&rest, control)?
        .into_iter()
        .map(|cell| payoffs_at(&rest, cell))
        .collect();
    if some.is_empty() {
        some.push(pair(&*bimatrix::one_equilibrium(&rest, control)?));
    }
    Ok((hull(some), is_constant_sum))
}

/// The corners at which the operator comes to rest.
fn limit(
    operator: &Operator<f64>,
    mut bound: Bound<f64>,
    control: &Control,
) -> Result<Vec<Point<f64>>> {
    // A step covers only about the first round's share of the way that is left.
    let settled = (PRECISION * operator.weights[0] / 100.0).max(SLACK / 4.0);
    for step in 0..MAX_STEPS {
        control.report("steps", step, None)?;
        let next = operator.apply(&bound, control)?;
        if bound
            .region
            .iter()
            .all(|corner| contains(&next.region, corner, &settled))
        {
            return Ok(without_needless_corners(next.region));
        }
        bound = next;
    }
    Err(Error::Limit(format!(
        "the payoffs had not settled after {MAX_STEPS} steps, which is the limit"
    )))
}

/// The simplest number within the error, so that rounding does not show: a zero is 0, and not -8e-14.
fn without_noise(payoff: &Rational, error: &Rational) -> Rational {
    let nearest_whole = (payoff + Rational::new(1, 2)).floor();
    if (payoff - &nearest_whole).abs() < *error {
        return if payoff.abs() < *error {
            Rational::ZERO
        } else {
            nearest_whole
        };
    }
    rational_between(&(payoff - error).into(), &(payoff + error).into()).unwrap_or(nearest_whole)
}

/// Drops the corners that only rounding keeps apart from the edge between their neighbours.
fn without_needless_corners(mut corners: Vec<Point<f64>>) -> Vec<Point<f64>> {
    while corners.len() > 1 {
        let flat = edges(&corners)
            .enumerate()
            .position(|(place, (from, corner))| {
                let to = &corners[(place + 2) % corners.len()];
                square_distance(corner, (from, to)) < PRECISION * PRECISION
            });
        let Some(place) = flat else { break };
        corners.remove((place + 1) % corners.len());
    }
    corners
}
