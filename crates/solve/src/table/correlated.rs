//! Correlated and coarse correlated equilibria: the best one by a linear program, and the corners of them all
//! (Aumann, 1974; Moulin and Vial, 1978).
//!
//! The unknowns are the probabilities of the cells. Each constraint says that one deviation gains nothing.

use super::{Dominance, eliminate};
use selten_game::Table;
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::table::certify_correlated;

/// The most terms that the constraints may have in all.
pub const MAX_INCENTIVE_TERMS: usize = 20_000_000;
/// The most cells whose polytope is searched for corners.
pub const MAX_CORNER_CELLS: usize = 1_000;

/// A distribution over cells that has passed the checker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correlated {
    /// The cells of positive probability, in order.
    pub distribution: Vec<(usize, Rational)>,
    pub payoffs: Vec<Rational>,
}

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
    fn for_each(
        &self,
        control: &Control,
        mut take: impl FnMut(Vec<(usize, Rational)>),
    ) -> Result<()> {
        for (player, own) in self.kept.iter().enumerate() {
            let payoffs = self.table.payoffs(player);
            let stride = self.table.stride(player);
            let advice = |place: usize| self.table.action_at(self.cells[place], player);
            let mut groups = vec![Vec::new(); self.table.actions(player).len()];
            (0..self.cells.len())
                .for_each(|place| groups[if self.coarse { 0 } else { advice(place) }].push(place));
            for (places, action) in groups
                .iter()
                .flat_map(|places| own.iter().map(move |action| (places, action)))
            {
                control.check()?;
                let gain = |&place: &usize| {
                    let cell = self.cells[place];
                    (
                        place,
                        &payoffs[cell + action * stride - advice(place) * stride] - &payoffs[cell],
                    )
                };
                let gains: Vec<_> = places.iter().map(gain).collect();
                if gains.iter().any(|(_, gain)| gain.is_positive()) {
                    take(gains);
                }
            }
        }
        Ok(())
    }

    fn certified(&self, probabilities: Vec<Rational>, control: &Control) -> Result<Correlated> {
        let distribution: Vec<_> = self
            .cells
            .iter()
            .copied()
            .zip(probabilities)
            .filter(|(_, p)| !p.is_zero())
            .collect();
        Ok(Correlated {
            payoffs: certify_correlated(self.table, &distribution, self.coarse, control)?,
            distribution,
        })
    }
}

/// The equilibrium that maximises the sum of the payoffs, each times its player's weight.
pub fn best_correlated(
    table: &Table,
    coarse: bool,
    weights: &[Rational],
    control: &Control,
) -> Result<Correlated> {
    let incentives = Incentives::new(table, coarse, control)?;
    let mut program = Program::new();
    let places = program.variables(incentives.cells.len());
    program.constrain(
        places.map(|place| (place, Rational::ONE)),
        Relation::Equal,
        Rational::ONE,
    );
    incentives.for_each(control, |gains| {
        program.constrain(gains, Relation::AtMost, Rational::ZERO);
    })?;
    let worth = incentives
        .cells
        .iter()
        .map(|&cell| dot(weights, &table.payoffs_at(cell)));
    incentives.certified(
        program
            .maximize(worth.enumerate(), control)?
            .certain()?
            .primal,
        control,
    )
}

/// The corners of the set of equilibria: those with fewer cells first.
pub fn correlated_corners(
    table: &Table,
    coarse: bool,
    control: &Control,
) -> Result<Vec<Correlated>> {
    let incentives = Incentives::new(table, coarse, control)?;
    let size = incentives.cells.len();
    if size > MAX_CORNER_CELLS {
        return Err(Error::Limit(format!(
            "corners are listed for at most {MAX_CORNER_CELLS} cells, and this game has {size}"
        )));
    }
    let mut polytope = Polyhedron::new(size);
    polytope.equal(&vec![Rational::ONE; size], &Rational::ONE);
    for place in 0..size {
        polytope.non_negative(place);
    }
    incentives.for_each(control, |gains| {
        let mut row = vec![Rational::ZERO; size];
        gains
            .into_iter()
            .for_each(|(place, gain)| row[place] = gain);
        polytope.at_most(&row, &Rational::ZERO);
    })?;
    let vertices = polytope.vertices(control)?.into_iter().rev();
    let mut corners = vertices
        .map(|vertex| incentives.certified(vertex.point, control))
        .collect::<Result<Vec<_>>>()?;
    corners.sort_by_key(|corner| corner.distribution.len());
    Ok(corners)
}
