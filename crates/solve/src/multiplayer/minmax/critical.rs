//! The minmax value of a small game, by algebra.
//!
//! Let each punisher be paid what the victim loses. The harshest punishment is then part of a Nash equilibrium (von
//! Stengel and Koller, "Team-maxmin equilibria", 1997), and the victim gets at least the minmax value in every other. So
//! each support is searched for equilibria that hold the victim below the best punishment so far. Asking for no others
//! keeps away from the many continua in which the punishers achieve nothing.

use itertools::Itertools;

use super::payoffs::Payoffs;
use crate::multiplayer::joint::Program;
use crate::multiplayer::sieve::Sieve;
use crate::multiplayer::supports::expected_seconds;
use crate::multiplayer::{PolynomialGame, polynomials};
use crate::table::solve_matrix_game;
use selten_game::{Label, Table};
use selten_math::algebraic::rational_between;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Point, System};
use selten_math::{Control, Rational, Real, Result};

/// The search is tried if that for all equilibria is expected to take no longer than this.
const MAX_SECONDS: f64 = 2.0;
/// The search gives up after the sieve has had so many supports, or has left so many to algebra.
const MAX_SIFTED: usize = 2000;
const MAX_SOLVED: usize = 100;
/// The most regions of one support that the sieve examines.
const MAX_REGIONS: usize = 2000;
/// A level with more bits than this would slow the algebra, so a simpler one just above is taken.
const MAX_LEVEL_BITS: usize = 40;
/// A value that is known only in floats is bounded to within this share of the largest payoff.
const ROUNDING: f64 = 1e-11;

/// The equilibrium that leaves the victim least.
pub(super) enum Least {
    /// The punishment that was known.
    Known,
    /// The point's coordinates are the probabilities along each axis.
    Exact {
        point: Point,
        value: Real,
    },
    Approximate {
        point: Point,
        lower_bound: Rational,
    },
    /// The game is too large or too degenerate.
    Undecided,
}

/// Support enumeration in the game of the victim against the team of punishers.
struct TeamEnumeration<'a> {
    payoffs: &'a Payoffs,
    game: PolynomialGame,
    sieve: Sieve,
    program: Program,
    /// Only equilibria that hold the victim below this are sought.
    level: Rational,
    /// Those that were found, with what the victim gets. It is the same throughout a connected set of equilibria.
    found: Vec<(Point, Real)>,
    sifted: usize,
    solved: usize,
    control: &'a Control,
}

/// `known` is what the best punishment so far leaves the victim.
pub(super) fn least_critical(
    payoffs: &Payoffs,
    known: &Rational,
    control: &Control,
) -> Result<Least> {
    if expected_seconds(&payoffs.sizes, &vec![None; payoffs.sizes.len()]) > MAX_SECONDS {
        return Ok(Least::Undecided);
    }
    let table = team_game(payoffs)?;
    let game = polynomials(&table, &table.all_actions(), control)?;
    let Some(sieve) = Sieve::new(&game, control)? else {
        return Ok(Least::Undecided);
    };
    let level = if known.bits() <= MAX_LEVEL_BITS {
        known.clone()
    } else {
        just_above(&known.clone().into())
    };
    let program = Program::default();
    let mut search = TeamEnumeration {
        payoffs,
        game,
        sieve,
        program,
        level,
        found: Vec::new(),
        sifted: 0,
        solved: 0,
        control,
    };

    // The victim's support grows against each promising one of the punishers.
    let subsets = payoffs.sizes[1..]
        .iter()
        .map(|&size| (0..size).powerset().skip(1));
    for punishers in subsets.multi_cartesian_product() {
        let mut support = [vec![Vec::new()], punishers].concat();
        if search.is_promising(&support)? && !search.grow(&mut support)? {
            return Ok(Least::Undecided);
        }
    }
    search.conclude(known)
}

impl TeamEnumeration<'_> {
    /// Whether the punishers could get below the level with these actions, even if they correlated.
    fn is_promising(&self, support: &[Vec<usize>]) -> Result<bool> {
        let mut within = self.payoffs.clone();
        for (axis, actions) in support.iter().enumerate().skip(1) {
            within = within.restricted(axis, actions, self.control)?;
        }
        Ok(solve_matrix_game(&within.values, within.columns(), self.control)?.value < self.level)
    }

    /// Solves every support that adds later actions to the victim's. Says whether all were decided.
    fn grow(&mut self, support: &mut [Vec<usize>]) -> Result<bool> {
        for action in support[0].last().map_or(0, |latest| latest + 1)..self.payoffs.sizes[0] {
            self.control.check()?;
            support[0].push(action);
            if self.sieve.allows(support, 0, &mut self.program)
                && !(self.solve(support)? && self.grow(support)?)
            {
                return Ok(false);
            }
            support[0].pop();
        }
        Ok(true)
    }

    fn solve(&mut self, support: &[Vec<usize>]) -> Result<bool> {
        let regions = self
            .sieve
            .regions(support, MAX_REGIONS, &mut self.program, self.control)?;
        self.sifted += 1;
        self.solved += usize::from(!regions.is_empty());
        if self.sifted > MAX_SIFTED || self.solved > MAX_SOLVED {
            return Ok(false);
        } else if regions.is_empty() {
            return Ok(true);
        }

        // Only solutions that pay the victim less than the level are sought, and each lowers the level.
        let reply = self.game.values(0)[support[0][0]].clone();
        loop {
            let before = self.level.clone();
            let mut conditions = self.game.conditions(support);
            conditions
                .positive
                .push(Multivariate::constant(before.clone()) - &reply);
            let solutions = conditions.solve_within(regions.clone(), self.control)?;
            if solutions.undecided {
                return Ok(false);
            }
            for point in solutions.samples() {
                let value = point
                    .image(std::slice::from_ref(&reply))
                    .coordinates(self.control)?
                    .swap_remove(0);
                let level = match &value {
                    Real::Rational(value) => value.clone(),
                    Real::Algebraic(_) => just_above(&value),
                    Real::Approximate(_) => before.clone(),
                };
                self.level = level.min(self.level.clone());
                self.found.push((point.clone(), value));
            }

            // The samples of a curved continuum may miss a piece of it, so it must vanish below their level.
            if solutions.continua.iter().all(|continuum| continuum.convex) {
                return Ok(true);
            } else if self.level == before {
                return Ok(false);
            }
        }
    }

    fn conclude(self, known: &Rational) -> Result<Least> {
        let Some((point, value)) = self.found.iter().min_by(|a, b| a.1.compare(&b.1)).cloned()
        else {
            return Ok(if self.level == *known {
                Least::Known
            } else {
                Least::Undecided
            });
        };

        // What is known only in floats must be shown to be no lower than the value, or than a bound just below it.
        let largest = self
            .payoffs
            .values
            .iter()
            .map(Rational::abs)
            .max()
            .unwrap_or_default()
            .to_f64();
        let bound = match value {
            Real::Approximate(value) => Rational::from_f64(value - ROUNDING * largest),
            _ => Some(self.level),
        };
        let Some(bound) = bound else {
            return Ok(Least::Undecided);
        };
        let replies = self.game.values(0).iter();
        let shortfalls = replies.map(|reply| Multivariate::constant(bound.clone()) - reply);
        let below = System {
            variables: self.payoffs.sizes.iter().sum(),
            positive: shortfalls.collect(),
            ..System::default()
        };
        for (other, paid) in &self.found {
            let is_no_lower = match (paid.is_exact(), value.is_exact()) {
                (false, _) => other.touches(&below, self.control)? == Some(false),
                (true, true) => paid.compare(&value).is_ge(),
                (true, false) => paid.compare(&bound.clone().into()).is_ge(),
            };
            if !is_no_lower {
                return Ok(Least::Undecided);
            }
        }
        Ok(match value.is_exact() {
            true => Least::Exact { point, value },
            false => Least::Approximate {
                point,
                lower_bound: bound,
            },
        })
    }
}

/// A short rational that is a little above an exact number.
fn just_above(value: &Real) -> Rational {
    let above = match value {
        Real::Algebraic(value) => value.interval(64).1,
        other => other.as_rational().cloned().unwrap_or_default(),
    };
    let further = &above + above.abs() / Rational::from(1 << 30);
    rational_between(&above.clone().into(), &further.into()).unwrap_or(above)
}

fn team_game(payoffs: &Payoffs) -> Result<Table> {
    let losses: Vec<Rational> = payoffs.values.iter().map(|payoff| -payoff).collect();
    let mut paid = vec![losses; payoffs.sizes.len()];
    paid[0].clone_from(&payoffs.values);
    let actions = payoffs
        .sizes
        .iter()
        .map(|&size| Label::numbered(size))
        .collect();
    Table::new(Label::numbered(paid.len()), actions, paid)
}
