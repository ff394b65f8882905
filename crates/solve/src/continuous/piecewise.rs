//! All pure equilibria of continuous moves that nobody replies to, whatever the shape of the payoffs.
//!
//! In each piece of the payoffs, the first-order conditions leave a few families of profiles. A mover whose action enters
//! one of the piece's equations has no such condition, since any step leaves the piece. Each member of a family is then
//! held against every mover's best deviation in the whole game.

use std::cmp::Ordering;

use super::borders::Part;
use super::cells::{Cell, Moves, passing};
use super::families::{Family, families};

use super::scope::{is_too_hard, too_curved};
use super::solver::{Outcome, Solver, action, substitute, substitute_all};
use crate::set::Reason;
use selten_game::continuous::{Piece, variable};
use selten_math::polynomial::Formula;
use selten_math::{Error, Result};

/// The most comparisons that the exact search of one stage may take.
const MAX_COMPARISONS: usize = 500_000;

/// The values of the moves, and the payoffs.
pub(super) type Point = (Vec<Formula>, Vec<Formula>);

impl Solver<'_> {
    pub(super) fn piecewise(&mut self, moves: Moves) -> Result<Vec<Outcome>> {
        let most = if self.scope.control.limits_work() {
            MAX_COMPARISONS
        } else {
            usize::MAX
        };
        match self.within(most, |solver| solver.in_each_piece(moves)) {
            Err(error) if is_too_hard(&error) && self.scope.free.is_empty() => {
                let points = self.numerically(moves)?;
                self.connect(moves, points, Vec::new())
            }
            Err(Error::Limit(_)) if !self.game.is_rational() => Err(too_curved()),
            found => found,
        }
    }

    fn in_each_piece(&mut self, moves: Moves) -> Result<Vec<Outcome>> {
        let mut is_defined = false;
        let mut points = Vec::new();
        let mut cells = Vec::new();
        for piece in self
            .game
            .pieces(moves.root, &|own| action(moves.history, own))?
        {
            let Some(families) = self.families_in(moves, &piece)? else {
                continue;
            };
            is_defined = true;
            for family in families {
                self.add_equilibria(moves, &family, &mut points, &mut cells)?;
            }
        }
        if !is_defined {
            return Ok(vec![Outcome::default()]);
        }
        self.keep_jointly_best(moves, &mut points)?;
        self.connect(moves, points, cells)
    }

    /// Those in one family. Algebra finds isolated members, and a sweep finds formulas: of continua, or in earlier moves.
    fn add_equilibria(
        &mut self,
        moves: Moves,
        family: &Family,
        points: &mut Vec<Point>,
        cells: &mut Vec<Cell>,
    ) -> Result<()> {
        let mut samples = Vec::new();
        if !family.zero.is_empty() {
            match self.isolated_equilibria(moves, family) {
                Ok((isolated, false)) => {
                    points.extend(isolated);
                    return Ok(());
                }
                Ok((some, true)) => samples = some,
                Err(error) if error == too_curved() && family.zero.len() == 1 => {}
                Err(error) => return Err(error),
            }
        }
        match self.equilibria_among(moves, family) {
            Err(error) if error == too_curved() && self.scope.free.is_empty() => {
                self.has_continuum |= !samples.is_empty();
                self.doubt.get_or_insert(match samples.is_empty() {
                    true => Reason::UnsolvedEquations,
                    false => Reason::Curved,
                });
                points.extend(samples);
            }
            found => cells.extend(found?),
        }
        Ok(())
    }

    /// Nothing if the earlier moves rule the piece out.
    fn families_in(&mut self, moves: Moves, piece: &Piece) -> Result<Option<Vec<Family>>> {
        let open = moves.at(&moves.variables());
        let mut signs = Vec::new();
        for (test, sign) in &piece.signs {
            let test = substitute(&test.clone().into(), &open)?;
            let mut decisions = moves.decisions.iter();
            if decisions.any(|&own| test.depends_on(variable(own))) {
                signs.push((test, *sign));
            } else if self.scope.sign(&test)? != *sign {
                return Ok(None);
            }
        }

        let payoffs = substitute_all(&self.game.payoffs(&piece.leaves), &open)?;
        let unknowns = self.unknowns(moves, &payoffs)?;
        self.families_of(moves, Part { unknowns, signs }).map(Some)
    }

    pub(super) fn families_of(&mut self, moves: Moves, piece: Part) -> Result<Vec<Family>> {
        let mut found = Vec::new();
        for Part { unknowns, signs } in self.parts_of_piece(moves, piece) {
            found.extend(families(&mut self.scope, &unknowns, &signs)?);
        }
        Ok(found)
    }

    /// By sweeping the family's free actions.
    pub(super) fn equilibria_among(&mut self, moves: Moves, family: &Family) -> Result<Vec<Cell>> {
        let count = self.game.decisions.len();
        let spare = |k: usize| {
            if family.free.contains(&k) {
                k + count
            } else {
                k
            }
        };
        let values = Vec::from_iter(family.values.iter().map(|own| own.renamed(&spare)));
        let mut free = moves.decisions.to_vec();
        free.retain(|&own| family.free.contains(&variable(own)));

        self.cells(moves, &values, &free, &|solver, values| {
            let history = moves.at(values);
            for side in &family.zero {
                let side = substitute(&side.clone().into(), &history)?;
                if solver.scope.sign(&side)?.is_ne() {
                    return Ok(passing(false));
                }
            }
            let bounds = family
                .nonnegative
                .iter()
                .map(|side| (side, Ordering::Equal));
            for (side, least) in
                bounds.chain(family.positive.iter().map(|side| (side, Ordering::Greater)))
            {
                if solver.scope.sign(&substitute(side, &history)?)? < least {
                    return Ok(passing(false));
                }
            }
            Ok(passing(solver.is_equilibrium(moves, values)?))
        })
    }

    /// The profiles that meet the first-order conditions of payoffs that have one piece.
    pub(super) fn stationary_points(
        &mut self,
        moves: Moves,
        payoffs: &[Formula],
    ) -> Result<Vec<Vec<Formula>>> {
        let unknowns = self.unknowns(moves, payoffs)?;
        let mut points = Vec::new();
        for family in families(&mut self.scope, &unknowns, &[])? {
            if family.free.is_empty() {
                points.push(family.values);
            } else {
                points.extend(self.members(moves, &family)?);
            }
        }
        Ok(points)
    }
}
