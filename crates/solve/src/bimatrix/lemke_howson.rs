//! One equilibrium, by complementary pivoting (Lemke and Howson, 1964).
//!
//! A path vertices at the two origins by letting one label go, and ends at an equilibrium when that label is zero again.
//! Most games have a few short paths among many long ones, so each label gets a few pivots before any gets more
//! (Codenotti, De Rossi and Pagan, 2008). Paths are followed in floats, and their last supports are solved exactly. If
//! that keeps failing, one path is followed in integers.

use super::polytope::{Line, Polytope, strategy};
use super::value;
use crate::table::pure_equilibria;
use selten_game::Table;
use selten_math::linear::solve_unique;
use selten_math::pivot::{BatchedTableau, Tableau};
use selten_math::{Control, Error, Integer, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::table::{MixedProfile, check_mixed};

/// The pivots that each label gets at first.
const FIRST_CAP: u64 = 12;
/// How many paths may end wrongly before floats are given up.
const MAX_FAILURES: usize = 8;
/// The scale of the nudge that parts ties, and of the entries that are taken for zero.
const NUDGE: f64 = 1e-9;

/// One Nash equilibrium of a two-player table: the first pure one if there is any.
pub fn one_equilibrium(table: &Table, control: &Control) -> Result<Checked<MixedProfile>> {
    super::require_two_players(table)?;
    if let Some(&cell) = pure_equilibria(table, control)?.first() {
        return check_mixed(table, table.pure_profile(cell), control);
    }
    if table.constant_sum().is_some() {
        return value(table, control);
    }
    let polytopes = Polytope::both(table);
    match in_floats(table, &polytopes, control)? {
        Some(equilibrium) => Ok(equilibrium),
        None => check_mixed(table, exactly(&polytopes, control)?, control),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PathEnd {
    /// The missing label is zero again.
    Complete,
    OutOfPivots,
    /// No pivot was possible, which only rounding can bring about.
    Broken,
}

/// Follows the path of a label for at most `cap` pivots.
///
/// `pivot` brings a variable into one side's basis, and gives the variable that leaves.
fn follow(
    polytopes: &[Polytope; 2],
    missing: usize,
    cap: u64,
    mut pivot: impl FnMut(usize, usize) -> Result<Option<usize>>,
) -> Result<PathEnd> {
    let mut side = usize::from(missing >= polytopes[0].own);
    let mut label = missing;
    for _ in 0..cap {
        let Some(leaving) = pivot(side, polytopes[side].variable(label))? else {
            return Ok(PathEnd::Broken);
        };

        // A label that is now zero on both sides is let go on the other.
        label = polytopes[side].label(leaving);
        side = 1 - side;
        if label == missing {
            return Ok(PathEnd::Complete);
        }
    }
    Ok(PathEnd::OutOfPivots)
}

fn in_floats(
    table: &Table,
    polytopes: &[Polytope; 2],
    control: &Control,
) -> Result<Option<Checked<MixedProfile>>> {
    let labels = polytopes[0].labels();
    let floats = polytopes.each_ref().map(Polytope::floats);
    let mut vertices = origins(polytopes, &floats, control)?;
    let mut cap = FIRST_CAP;
    let mut tries = labels;
    let mut failures = 0;
    let mut pivots = 0;
    let mut missing = 0;
    loop {
        // A short path leaves the tableaus as they were, and a long one needs its own.
        let is_long = cap > 2 * BatchedTableau::BATCH as u64;
        for _ in 0..tries {
            if is_long {
                vertices = origins(polytopes, &floats, control)?;
            }
            let end = follow(polytopes, missing, cap, |side, entering| {
                pivots += 1;
                if is_long && vertices[side].tableau.is_due() {
                    vertices[side].tableau.apply(control)?;
                    control.report("pivots", pivots, None)?;
                }
                Ok(vertices[side].enter(entering))
            })?;
            control.report("pivots", pivots, None)?;
            if end == PathEnd::Complete
                && let Some(equilibrium) = confirm(table, polytopes, &vertices, control)?
            {
                return Ok(Some(equilibrium));
            }

            // A path that ended without an equilibrium was led astray by rounding.
            failures += usize::from(end != PathEnd::OutOfPivots);
            if failures == MAX_FAILURES {
                return Ok(None);
            }
            for vertex in &mut vertices {
                vertex.rewind();
            }
            missing = (missing + 1) % labels;
        }

        // Each round costs about twice the last. A path with far more pivots than there are bases has cycled.
        cap = cap.saturating_mul(4);
        tries = tries.div_ceil(2);
        if cap.ilog2() as usize > labels + 8 {
            return Ok(None);
        }
    }
}

fn origins(
    polytopes: &[Polytope; 2],
    floats: &[Vec<f64>; 2],
    control: &Control,
) -> Result<[Vertex; 2]> {
    Ok([
        Vertex::origin(&polytopes[0], &floats[0], control)?,
        Vertex::origin(&polytopes[1], &floats[1], control)?,
    ])
}

/// A vertex of one polytope, in floats.
struct Vertex {
    tableau: BatchedTableau,
    rhs: Vec<f64>,
    basic: Vec<usize>,
    nonbasic: Vec<usize>,
}

impl Vertex {
    fn origin(polytope: &Polytope, floats: &[f64], control: &Control) -> Result<Vertex> {
        let rows = polytope.other;
        let columns = polytope.own;
        let tableau = BatchedTableau::new(
            rows,
            columns,
            |row, line| line.copy_from_slice(&floats[row * columns..][..columns]),
            control,
        )?;
        let mut vertex = Vertex {
            tableau,
            rhs: vec![0.0; rows],
            basic: vec![0; rows],
            nonbasic: vec![0; columns],
        };
        vertex.rewind();
        Ok(vertex)
    }

    /// Goes back to the origin, if no batch of pivots has been applied.
    fn rewind(&mut self) {
        self.tableau.rewind();
        let variables = self.nonbasic.iter_mut().chain(&mut self.basic);
        for (number, variable) in variables.enumerate() {
            *variable = number;
        }

        // Nudges with no pattern keep the ratio test free of ties.
        for (row, rhs) in self.rhs.iter_mut().enumerate() {
            let irrational = (row * row + row + 1) as f64 * std::f64::consts::SQRT_2;
            let mixed = (irrational + 1.0 / (row + 2) as f64) * 0.37;
            *rhs = 1.0 + NUDGE * (mixed - mixed as u64 as f64);
        }
    }

    /// Brings a variable into the basis, and gives the one that leaves.
    fn enter(&mut self, variable: usize) -> Option<usize> {
        let column = self.nonbasic.iter().position(|&own| own == variable)?;
        let rates = self.tableau.column(column);

        // The ratio test, by cross-multiplication.
        let mut best = None;
        let mut best_rhs = 1.0;
        let mut best_rate = 0.0;
        for (row, (&rhs, &rate)) in self.rhs.iter().zip(&rates).enumerate() {
            if rhs * best_rate < best_rhs * rate && rate > NUDGE {
                best = Some(row);
                best_rhs = rhs;
                best_rate = rate;
            }
        }
        let row = best?;

        // Move along the edge.
        let step = best_rhs / best_rate;
        for (rhs, rate) in self.rhs.iter_mut().zip(&rates) {
            *rhs = (*rhs - step * rate).max(0.0);
        }
        self.rhs[row] = step;
        self.tableau
            .pivot(row, column, &self.tableau.row(row), &rates);
        std::mem::swap(&mut self.basic[row], &mut self.nonbasic[column]);
        Some(self.nonbasic[column])
    }

    /// The strategy on the basic actions that leaves the other player indifferent among the tight replies.
    fn exact_strategy(
        &self,
        polytope: &Polytope,
        control: &Control,
    ) -> Result<Option<Vec<Rational>>> {
        let mut support = self.basic.clone();
        support.retain(|&variable| variable < polytope.own);

        // The unknowns are the probabilities, and what each tight reply earns.
        let mut matrix: Vec<Vec<Rational>> = Vec::new();
        for reply in self
            .nonbasic
            .iter()
            .filter_map(|slack| slack.checked_sub(polytope.own))
        {
            let payoffs = support
                .iter()
                .map(|&action| polytope.payoff(action, reply).clone());
            matrix.push(payoffs.chain([-Rational::ONE]).collect());
        }
        let mut rhs = vec![Rational::ZERO; matrix.len()];

        // The probabilities add up to 1.
        let mut total = vec![Rational::ONE; support.len()];
        total.push(Rational::ZERO);
        matrix.push(total);
        rhs.push(Rational::ONE);

        let Some(solution) = solve_unique(&matrix, &rhs, control)? else {
            return Ok(None);
        };
        let mut mix = vec![Rational::ZERO; polytope.own];
        for (&action, probability) in support.iter().zip(solution) {
            mix[action] = probability;
        }
        Ok(Some(mix))
    }
}

/// The equilibrium at the end of a path in floats, if it is one.
fn confirm(
    table: &Table,
    polytopes: &[Polytope; 2],
    ends: &[Vertex; 2],
    control: &Control,
) -> Result<Option<Checked<MixedProfile>>> {
    let sides = ends.iter().zip(polytopes);
    let strategies = sides.map(|(end, polytope)| end.exact_strategy(polytope, control));
    let Some(profile) = strategies.collect::<Result<Option<Vec<_>>>>()? else {
        return Ok(None);
    };
    match check_mixed(table, profile, control) {
        Err(Error::Failed(_)) => Ok(None),
        result => result.map(Some),
    }
}

/// The end of the first label's path, in integers.
fn exactly(polytopes: &[Polytope; 2], control: &Control) -> Result<Vec<Vec<Rational>>> {
    let mut vertices = polytopes.each_ref().map(ExactVertex::origin);
    let ended = follow(polytopes, 0, u64::MAX, |side, entering| {
        vertices[side].enter(entering, control)
    })?;
    if ended != PathEnd::Complete {
        return Err(Error::Failed(
            "the path of complementary pivots broke off".into(),
        ));
    }
    Ok(vertices.iter().map(ExactVertex::strategy).collect())
}

/// A vertex of one polytope, in integers.
struct ExactVertex {
    tableau: Tableau<Integer>,
    /// By action.
    lines: Vec<Line>,
}

impl ExactVertex {
    fn origin(polytope: &Polytope) -> ExactVertex {
        let actions = 0..polytope.own;
        let lines: Vec<Line> = actions.map(|action| polytope.exact_line(action)).collect();
        let mut rows = Vec::with_capacity(polytope.other);
        for reply in 0..polytope.other {
            let entries = lines.iter().map(|line| line.entries[reply].clone());
            rows.push(entries.chain([Integer::ONE]).collect());
        }
        ExactVertex {
            tableau: Tableau::new(rows, polytope.own),
            lines,
        }
    }

    /// Brings a variable into the basis, and gives the one that leaves.
    fn enter(&mut self, variable: usize, control: &Control) -> Result<Option<usize>> {
        let tableau = &mut self.tableau;
        let Some(column) = tableau.column_of(variable) else {
            return Ok(None);
        };
        let tied = tableau.blocking_rows(column, |_| true);
        let slacks = tableau.columns()..tableau.columns() + tableau.rows();
        let Some(row) = tableau.lexicographic_row(tied, column, slacks) else {
            return Ok(None);
        };
        tableau.pivot(row, column, control)?;
        Ok(Some(tableau.nonbasic()[column]))
    }

    fn strategy(&self) -> Vec<Rational> {
        let weights = self.lines.iter().enumerate().map(|(action, line)| {
            let value = Rational::from(self.tableau.numerator(action));
            (action, value * &line.scale)
        });
        strategy(self.lines.len(), weights)
    }
}
