//! One equilibrium, by complementary pivoting (Lemke and Howson, 1964).
//!
//! A path starts at the two origins by letting one label go, and ends at an equilibrium when that label is zero again.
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

/// Follows the path of a label for at most `cap` pivots, and says whether it ended.
/// `pivot` brings a variable into one side's basis, and gives the variable that leaves.
fn follow(
    polytopes: &[Polytope; 2],
    missing: usize,
    cap: u64,
    mut pivot: impl FnMut(usize, usize) -> Result<Option<usize>>,
) -> Result<Option<bool>> {
    let mut side = usize::from(missing >= polytopes[0].own);
    let mut label = missing;
    for _ in 0..cap {
        let Some(leaving) = pivot(side, polytopes[side].variable(label))? else {
            return Ok(None);
        };
        (side, label) = (1 - side, polytopes[side].label(leaving));
        if label == missing {
            return Ok(Some(true));
        }
    }
    Ok(Some(false))
}

fn in_floats(
    table: &Table,
    polytopes: &[Polytope; 2],
    control: &Control,
) -> Result<Option<Checked<MixedProfile>>> {
    let labels = polytopes[0].labels();
    let floats = polytopes.each_ref().map(Polytope::floats);
    let origin = |side: usize| Vertex::origin(&polytopes[side], &floats[side], control);
    let origins = || Ok::<_, Error>([origin(0)?, origin(1)?]);
    let mut starts = origins()?;
    let mut cap = FIRST_CAP;
    let mut tries = labels;
    let mut failures = 0;
    let mut pivots = 0;
    let mut missing = 0;
    loop {
        for _ in 0..tries {
            // A short path leaves the tableaus as they were, and a long one needs its own.
            let mut copies = (cap > 2 * BatchedTableau::BATCH as u64)
                .then(origins)
                .transpose()?;
            let walks_far = copies.is_some();
            let vertices = copies.as_mut().unwrap_or(&mut starts);
            let ended = follow(polytopes, missing, cap, |side, entering| {
                pivots += 1;
                if walks_far && vertices[side].tableau.is_due() {
                    vertices[side].tableau.apply(control)?;
                    control.report("pivots", pivots, None)?;
                }
                Ok(vertices[side].enter(entering))
            })?;
            control.report("pivots", pivots, None)?;
            if ended == Some(true)
                && let Some(equilibrium) = confirm(table, polytopes, vertices, control)?
            {
                return Ok(Some(equilibrium));
            }
            failures += usize::from(ended != Some(false));
            if failures == MAX_FAILURES {
                return Ok(None);
            }
            starts.iter_mut().for_each(Vertex::rewind);
            missing = (missing + 1) % labels;
        }
        // Each round costs about twice the last.
        cap = cap.saturating_mul(4);
        tries = tries.div_ceil(2);
        if cap.ilog2() as usize > labels + 8 {
            return Ok(None);
        }
    }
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

    fn rewind(&mut self) {
        self.tableau.rewind();
        self.nonbasic
            .iter_mut()
            .chain(&mut self.basic)
            .zip(0..)
            .for_each(|(variable, first)| *variable = first);
        let nudge = |row: usize| {
            ((row * row + row + 1) as f64 * std::f64::consts::SQRT_2 + 1.0 / (row + 2) as f64)
                * 0.37
        };
        self.rhs
            .iter_mut()
            .zip(0..)
            .for_each(|(rhs, row)| *rhs = 1.0 + NUDGE * (nudge(row) - nudge(row) as u64 as f64));
    }

    fn enter(&mut self, variable: usize) -> Option<usize> {
        let column = self.nonbasic.iter().position(|&own| own == variable)?;
        let rates = self.tableau.column(column);
        let mut best = (None, 1.0, 0.0);
        for (row, (&rhs, &rate)) in self.rhs.iter().zip(&rates).enumerate() {
            if rhs * best.2 < best.1 * rate && rate > NUDGE {
                best = (Some(row), rhs, rate);
            }
        }
        let row = best.0?;
        let step = best.1 / best.2;
        self.rhs
            .iter_mut()
            .zip(&rates)
            .for_each(|(rhs, rate)| *rhs = (*rhs - step * rate).max(0.0));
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
        let support: Vec<usize> = self
            .basic
            .iter()
            .copied()
            .filter(|&variable| variable < polytope.own)
            .collect();
        let replies = self
            .nonbasic
            .iter()
            .filter_map(|variable| variable.checked_sub(polytope.own));
        let earned = |reply| {
            support
                .iter()
                .map(|&action| polytope.payoff(action, reply).clone())
                .chain([-Rational::ONE])
                .collect()
        };
        let total = support
            .iter()
            .map(|_| Rational::ONE)
            .chain([Rational::ZERO])
            .collect();
        let matrix: Vec<Vec<Rational>> = replies.map(earned).chain([total]).collect();
        let rhs: Vec<Rational> = (0..matrix.len())
            .map(|row| u32::from(row + 1 == matrix.len()).into())
            .collect();
        Ok(solve_unique(&matrix, &rhs, control)?.map(|solution| {
            let mut mix = vec![Rational::ZERO; polytope.own];
            support
                .iter()
                .zip(solution)
                .for_each(|(&action, probability)| mix[action] = probability);
            mix
        }))
    }
}

fn confirm(
    table: &Table,
    polytopes: &[Polytope; 2],
    ends: &[Vertex; 2],
    control: &Control,
) -> Result<Option<Checked<MixedProfile>>> {
    let strategies = ends
        .iter()
        .zip(polytopes)
        .map(|(end, polytope)| end.exact_strategy(polytope, control));
    let Some(profile) = strategies.collect::<Result<Option<Vec<_>>>>()? else {
        return Ok(None);
    };
    match check_mixed(table, profile, control) {
        Err(Error::Failed(_)) => Ok(None),
        result => result.map(Some),
    }
}

fn exactly(polytopes: &[Polytope; 2], control: &Control) -> Result<Vec<Vec<Rational>>> {
    let lines: [Vec<Line>; 2] = polytopes.each_ref().map(|side| {
        (0..side.own)
            .map(|action| side.exact_line(action))
            .collect()
    });
    let mut tableaus = [0, 1].map(|side| {
        let row = |reply: usize| {
            lines[side]
                .iter()
                .map(|line| line.entries[reply].clone())
                .chain([Integer::ONE])
                .collect()
        };
        Tableau::new(
            (0..polytopes[side].other).map(row).collect(),
            polytopes[side].own,
        )
    });
    let ended = follow(polytopes, 0, u64::MAX, |side, entering| {
        let tableau = &mut tableaus[side];
        let slacks = polytopes[side].own..polytopes[side].labels();
        let Some(column) = tableau.column_of(entering) else {
            return Ok(None);
        };
        let tied = tableau.blocking_rows(column, |_| true);
        let Some(row) = tableau.lexicographic_row(tied, column, slacks) else {
            return Ok(None);
        };
        tableau.pivot(row, column, control)?;
        Ok(Some(tableau.nonbasic()[column]))
    })?;
    if ended != Some(true) {
        return Err(Error::Failed(
            "the path of complementary pivots broke off".into(),
        ));
    }
    let mix = |(lines, tableau): (&Vec<Line>, &Tableau<Integer>)| {
        let weights = lines.iter().enumerate().map(|(action, line)| {
            (
                action,
                Rational::from(tableau.numerator(action)) * &line.scale,
            )
        });
        strategy(lines.len(), weights)
    };
    Ok(lines.iter().zip(&tableaus).map(mix).collect())
}
