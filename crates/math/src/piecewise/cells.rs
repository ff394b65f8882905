//! A region cut into cells, on each of which several functions have one formula each.

use super::{MAX_PIECES, Piece, Piecewise, Regions, too_many_pieces};
use crate::polynomial::Formula;
use crate::systems::System;
use crate::{Rational, Result};

#[derive(Clone, Debug)]
pub struct Cell {
    pub region: System,
    /// By function.
    pub values: Vec<Formula>,
}

impl Regions<'_> {
    /// They cover what counts of the region, and do not overlap.
    pub fn cells(&self, within: &System, functions: &[&Piecewise]) -> Result<Vec<Cell>> {
        let mut cells = vec![Cell {
            region: within.clone(),
            values: vec![Rational::ZERO.into(); functions.len()],
        }];
        for (place, function) in functions.iter().enumerate() {
            for piece in &function.pieces {
                cells = self.overlaid(cells, place, piece)?;
            }
        }
        Ok(cells)
    }

    /// A function on some regions, in pieces that do not overlap, less those on which another function is not zero.
    pub fn pieces_without(
        &self,
        regions: &[System],
        function: &Piecewise,
        excluded: &Piecewise,
    ) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        for region in regions {
            let mut cells = self.cells(region, &[function, excluded])?;
            cells.retain(|cell| cell.values[1].is_zero());
            pieces.extend(cells.into_iter().map(|mut cell| Piece {
                region: cell.region,
                value: cell.values.swap_remove(0),
            }));
        }
        Ok(pieces)
    }

    /// With a piece added to the function at this place.
    fn overlaid(&self, cells: Vec<Cell>, place: usize, piece: &Piece) -> Result<Vec<Cell>> {
        let mut finer = Vec::new();
        for mut cell in cells {
            let (inside, outside) = self.divided(&cell.region, &piece.region)?;
            finer.extend(outside.into_iter().map(|region| Cell {
                region,
                values: cell.values.clone(),
            }));
            if let Some(region) = inside {
                cell.values[place] += &piece.value;
                finer.push(Cell { region, ..cell });
            }
        }
        match finer.len() > MAX_PIECES {
            true => Err(too_many_pieces()),
            false => Ok(finer),
        }
    }

    /// The part of a region that lies in another, and the parts that do not.
    pub fn divided(&self, region: &System, by: &System) -> Result<(Option<System>, Vec<System>)> {
        let Some(inside) = self.meet(region, by)? else {
            return Ok((None, vec![region.clone()]));
        };
        let mut outside = self.without(region, by)?;
        if outside.is_empty() {
            return Ok((Some(region.clone()), outside));
        }
        for part in &mut outside {
            *part = self.reduced(part)?;
        }
        Ok((Some(self.reduced(&inside)?), outside))
    }

    /// What some regions leave of another.
    pub fn uncovered<'r>(
        &self,
        region: &System,
        covers: impl IntoIterator<Item = &'r System>,
    ) -> Result<Vec<System>> {
        let mut rest = vec![region.clone()];
        for cover in covers {
            for part in std::mem::take(&mut rest) {
                rest.extend(self.divided(&part, cover)?.1);
            }
        }
        Ok(rest)
    }
}
