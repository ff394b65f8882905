//! Correlated and coarse correlated equilibria: the best one by a linear program, and the corners of them all
//! (Aumann, 1974; Moulin and Vial, 1978).
//!
//! The unknowns are the probabilities of the cells. Each constraint says that one deviation gains nothing.

use itertools::Itertools;

use super::{Dominance, eliminate};
use selten_game::Table;
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::correlated::{Correlated, check_correlated};

/// The most terms that the constraints may have in all.
pub const MAX_INCENTIVE_TERMS: usize = 20_000_000;
/// The most cells whose polytope is searched for corners.
pub const MAX_CORNER_CELLS: usize = 1_000;

/// The incentive constraints, over the cells that may be advised.
struct Incentives<'a> {
    table: &'a Table,
    coarse: bool,
    /// By player, the actions that may be advised.
    kept: Vec<Vec<usize>>,
    cells: Vec<usize>,
}

impl<'a> Incentives<'a> {
    fn new(table: &'a Table, coarse: bool, control: &Control) -> Result<Incentives<'a>> {
        // A coarse equilibrium may advise a dominated action.
        let kept = if coarse {
            table.all_actions()
        } else {
            eliminate(table, Dominance::QUICK, control)?.surviving
        };
        let cells = table.cells_among(&kept);
        if cells.len().saturating_mul(kept.iter().map(Vec::len).sum()) > MAX_INCENTIVE_TERMS {
            return Err(Error::Limit(format!(
                "the conditions for correlation in this game have more than {MAX_INCENTIVE_TERMS} terms, which is the \
                 limit; `regret method=swap` comes close to a correlated equilibrium"
            )));
        }
        Ok(Incentives {
            table,
            coarse,
            kept,
            cells,
        })
    }

    /// Gives each deviation's gain in the cells where it applies, by their places among `cells`.
    fn for_each_constraint(
        &self,
        control: &Control,
        mut take: impl FnMut(Vec<(usize, Rational)>),
    ) -> Result<()> {
        for (player, own) in self.kept.iter().enumerate() {
            let groups = self.places_by_advice(player);
            for (places, &action) in groups.iter().cartesian_product(own) {
                control.check()?;
                // A deviation that gains in no cell rules nothing out.
                let gains = self.gains(player, action, places);
                if gains.iter().any(|(_, gain)| gain.is_positive()) {
                    take(gains);
                }
            }
        }
        Ok(())
    }

    /// The places of the cells, grouped by what the player knows when deviating: the advice, or nothing if coarse.
    fn places_by_advice(&self, player: usize) -> Vec<Vec<usize>> {
        if self.coarse {
            return vec![(0..self.cells.len()).collect()];
        }
        let mut groups = vec![Vec::new(); self.table.actions(player).len()];
        for (place, &cell) in self.cells.iter().enumerate() {
            groups[self.table.action_at(cell, player)].push(place);
        }
        groups
    }

    /// What the player gains by taking `action` at each of these places.
    fn gains(&self, player: usize, action: usize, places: &[usize]) -> Vec<(usize, Rational)> {
        let payoffs = self.table.payoffs(player);
        let stride = self.table.stride(player);
        let mut gains = Vec::with_capacity(places.len());
        for &place in places {
            let cell = self.cells[place];
            let advice = self.table.action_at(cell, player);
            let reached = cell + action * stride - advice * stride;
            gains.push((place, &payoffs[reached] - &payoffs[cell]));
        }
        gains
    }

    fn checked(
        &self,
        probabilities: Vec<Rational>,
        control: &Control,
    ) -> Result<Checked<Correlated>> {
        let weighted = self.cells.iter().copied().zip(probabilities);
        let distribution = weighted.filter(|(_, chance)| !chance.is_zero()).collect();
        check_correlated(self.table, distribution, self.coarse, control)
    }
}

/// The equilibrium that maximises the sum of the payoffs, each times its player's weight.
pub fn best_correlated(
    table: &Table,
    coarse: bool,
    weights: &[Rational],
    control: &Control,
) -> Result<Checked<Correlated>> {
    let incentives = Incentives::new(table, coarse, control)?;
    let mut program = Program::new();
    let places = program.variables(incentives.cells.len());
    program.constrain(
        places.map(|place| (place, Rational::ONE)),
        Relation::Equal,
        Rational::ONE,
    );
    incentives.for_each_constraint(control, |gains| {
        program.constrain(gains, Relation::AtMost, Rational::ZERO);
    })?;

    let worth = incentives
        .cells
        .iter()
        .map(|&cell| dot(weights, &table.payoffs_at(cell)));
    let optimum = program.maximize(worth.enumerate(), control)?.certain()?;
    incentives.checked(optimum.primal, control)
}

/// The corners of the set of equilibria: those with fewer cells first.
pub fn correlated_corners(
    table: &Table,
    coarse: bool,
    control: &Control,
) -> Result<Vec<Checked<Correlated>>> {
    let incentives = Incentives::new(table, coarse, control)?;
    let size = incentives.cells.len();
    if size > MAX_CORNER_CELLS {
        return Err(Error::Limit(format!(
            "corners are listed for at most {MAX_CORNER_CELLS} cells, and this game has {size}"
        )));
    }

    // The simplex of distributions, cut by the incentive constraints.
    let mut polytope = Polyhedron::new(size);
    polytope.equal(&vec![Rational::ONE; size], &Rational::ONE);
    for place in 0..size {
        polytope.non_negative(place);
    }
    incentives.for_each_constraint(control, |gains| {
        let mut row = vec![Rational::ZERO; size];
        for (place, gain) in gains {
            row[place] = gain;
        }
        polytope.at_most(&row, &Rational::ZERO);
    })?;

    let mut corners = Vec::new();
    for vertex in polytope.vertices(control)?.into_iter().rev() {
        corners.push(incentives.checked(vertex.point, control)?);
    }
    corners.sort_by_key(|corner| corner.distribution.len());
    Ok(corners)
}
