//! The subgame-perfect payoffs of two players at one discount, with public randomisation, when each round plays a cell or
//! an equilibrium of the stage game (Abreu and Sannikov, "An algorithm for two-player repeated games with perfect
//! monitoring", 2014). Other mixed play may sustain more.
//!
//! A corner of the set either repeats one cell or one equilibrium for ever, or plays a cell once and goes on at a payoff
//! that leaves some player just unwilling to deviate. Applying that to a set that holds all such payoffs gives a smaller
//! one that still does. If the sets stop shrinking in exact arithmetic, the answer is exact; otherwise floats find the limit.

use crate::bimatrix;
use crate::table::{Dominance, eliminate, pure_equilibria, pure_minmax};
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
        let along = |player: usize| points.iter().map(move |point| &point[player]);
        let origin = [0, 1].map(|player| along(player).min().cloned().unwrap_or_default());
        let width = |player: usize| along(player).max().map(|top| top - &origin[player]);
        let units = [0, 1].map(|player| {
            width(player)
                .filter(Rational::is_positive)
                .unwrap_or(Rational::ONE)
        });
        Frame { origin, units }
    }

    fn scaled(&self, point: &Point<Rational>) -> Point<Rational> {
        [0, 1].map(|player| (&point[player] - &self.origin[player]) / &self.units[player])
    }

    fn unscaled(&self, point: &Point<Rational>) -> Point<Rational> {
        [0, 1].map(|player| &point[player] * &self.units[player] + &self.origin[player])
    }
}

struct Operator<T> {
    /// For each cell: its payoffs, and by how much going on must beat each player's worst payoff.
    cells: Vec<(Point<T>, Point<T>)>,
    /// The payoffs of the stage game's equilibria.
    equilibria: Vec<Point<T>>,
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
        let mut points = self.equilibria.clone();
        for (number, (payoffs, margins)) in self.cells.iter().enumerate() {
            if number % 64 == 63 {
                control.check()?;
            }
            let floors =
                [0, 1].map(|p| threats[p].clone() + margins[p].clone() - self.slack.clone());
            if payoffs[0] >= floors[0]
                && payoffs[1] >= floors[1]
                && contains(region, payoffs, &self.slack)
            {
                points.push(payoffs.clone());
                continue;
            }
            let binds = |later: &Point<T>| {
                (0..2).any(|p| {
                    later[p] <= floors[p].clone() + self.slack.clone() + self.slack.clone()
                })
            };
            let [now, rest] = &self.weights;
            let average = |later: Point<T>| {
                [0, 1].map(|p| now.clone() * payoffs[p].clone() + rest.clone() * later[p].clone())
            };
            points.extend(
                clip(&clip(region, 0, &floors[0]), 1, &floors[1])
                    .into_iter()
                    .filter(binds)
                    .map(average),
            );
        }
        let raised = |p: usize| {
            let least = points
                .iter()
                .map(|point| &point[p])
                .reduce(|a, b| if b < a { b } else { a });
            least
                .filter(|&least| *least > threats[p].clone() + self.slack.clone())
                .unwrap_or(&threats[p])
                .clone()
        };
        Ok(Bound {
            threats: [0, 1].map(raised),
            region: hull(points),
        })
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
    let Some(odds) = (Rational::ONE - discount).checked_div(discount) else {
        return Ok(PerfectPayoffs {
            corners: equilibria,
            error: None,
            has_all_equilibria,
        });
    };

    // Each player's payoffs are scaled to [0, 1] exactly, so that shifting or stretching them changes nothing.
    let paid: Vec<Point<Rational>> = (0..stage.cells())
        .map(|cell| payoffs_at(stage, cell))
        .collect();
    let frame = Frame::around(&paid);
    let best = [0, 1].map(|player| best_replies(stage, player));
    let mut cells = Vec::with_capacity(paid.len());
    for (cell, payoffs) in paid.iter().enumerate() {
        let temptation =
            |p: usize| (best[p][stage.action_at(cell, 1 - p)] - &payoffs[p]) / &frame.units[p];
        cells.push((
            frame.scaled(payoffs),
            [0, 1].map(|player| temptation(player) * &odds),
        ));
    }
    let feasible = hull(cells.iter().map(|(payoffs, _)| payoffs.clone()).collect());

    // In every round, a player can get the pure minmax value, or else what some equilibrium of the stage game pays.
    let least = |player: usize| {
        equilibria
            .iter()
            .map(|own| own[player].clone())
            .fold(pure_minmax(stage, player).1, Ord::min)
    };
    let threats = frame.scaled(&[0, 1].map(least));
    let mut bound = Bound {
        region: hull(clip(&clip(&feasible, 0, &threats[0]), 1, &threats[1])),
        threats,
    };
    let exact = Operator {
        cells,
        equilibria: equilibria
            .iter()
            .map(|payoffs| frame.scaled(payoffs))
            .collect(),
        weights: [Rational::ONE - discount, discount.clone()],
        slack: Rational::ZERO,
    };
    let bits = |points: &[Point<Rational>]| {
        points
            .iter()
            .flatten()
            .map(Rational::bits)
            .max()
            .unwrap_or(0)
    };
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

    // Floats measure what is left against its own size, which may be far less than that of the payoffs.
    let left = Frame::around(&bound.region);
    let precision = PRECISION.max(10.0 * SLACK / exact.weights[0].to_f64());
    let precision = Rational::from_f64(precision).unwrap_or(Rational::ONE);
    let error = [0, 1].map(|player| &precision * &left.units[player] * &frame.units[player]);
    let mut corners = Vec::new();
    for corner in limit(&exact, &bound, &left, control)? {
        let corner = frame.unscaled(
            &left.unscaled(&corner.map(|own| Rational::from_f64(own).unwrap_or_default())),
        );
        corners.push([0, 1].map(|player| without_noise(&corner[player], &error[player])));
    }
    Ok(PerfectPayoffs {
        corners: hull(corners),
        error: Some(error),
        has_all_equilibria,
    })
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

/// The corners at which the operator comes to rest, in the frame.
fn limit(
    exact: &Operator<Rational>,
    start: &Bound<Rational>,
    frame: &Frame,
    control: &Control,
) -> Result<Vec<Point<f64>>> {
    let float = |point: &Point<Rational>| frame.scaled(point).map(|own| own.to_f64());
    let float_margins =
        |margins: &Point<Rational>| [0, 1].map(|p| (&margins[p] / &frame.units[p]).to_f64());
    let operator = Operator {
        cells: exact
            .cells
            .iter()
            .map(|(payoffs, margins)| (float(payoffs), float_margins(margins)))
            .collect(),
        equilibria: exact.equilibria.iter().map(float).collect(),
        weights: exact.weights.each_ref().map(Rational::to_f64),
        slack: SLACK,
    };
    let mut bound = Bound {
        region: start.region.iter().map(float).collect(),
        threats: float(&start.threats),
    };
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
        let after = |place: usize| &corners[(place + 2) % corners.len()];
        let flat = edges(&corners)
            .enumerate()
            .position(|(place, (from, corner))| {
                square_distance(corner, (from, after(place))) < PRECISION * PRECISION
            });
        let Some(place) = flat else { break };
        corners.remove((place + 1) % corners.len());
    }
    corners
}
