//! Proved bounds on the integrals that have no closed form. Each section of a piece is mapped onto a box.

use super::integral::difficulty;
use super::{Piece, Regions, Section, Unsolved};
use crate::Result;
use crate::polynomial::Formula;
use crate::systems::{Interval, unless_too_hard};

const HALF_LINE: Interval = Interval {
    low: 0.0,
    high: f64::INFINITY,
};

impl Regions<'_> {
    /// For a piece that has no variables but those that it is integrated over. Nothing if no bounds are found.
    pub fn enclosure(&self, unsolved: &Unsolved) -> Result<Option<Interval>> {
        let Unsolved { piece, variables } = unsolved;
        let mut occurring = piece
            .value
            .variables()
            .into_iter()
            .chain(piece.region.occurring());
        if !occurring.all(|own| variables.contains(&own)) {
            return Ok(None);
        }
        let mut regions = self.clone();
        regions.integrated.extend(variables);
        Ok(unless_too_hard(regions.over_boxes(piece, variables, &[]))?.flatten())
    }

    /// The variables that are `mapped` already run over these sides.
    fn over_boxes(
        &self,
        piece: &Piece,
        left: &[usize],
        mapped: &[(usize, Interval)],
    ) -> Result<Option<Interval>> {
        let variables = left.iter().copied().rev();
        let Some(variable) = variables.min_by_key(|&own| difficulty(piece, own)) else {
            let place = |own: usize| mapped.iter().position(|side| side.0 == own).unwrap_or(own);
            let sides = mapped.iter().map(|side| side.1).collect();
            return piece.value.renamed(&place).area(sides, self.control);
        };

        let left = Vec::from_iter(left.iter().copied().filter(|&own| own != variable));
        let mut sum = Interval::ZERO;
        for section in self.sections(&piece.region, variable)? {
            for (place, stretch, side) in maps(&section, variable) {
                let inner = Piece {
                    region: section.base.clone(),
                    value: piece
                        .value
                        .substitute(variable, &place)?
                        .checked_mul(&stretch)?,
                };
                match self.over_boxes(&inner, &left, &[mapped, &[(variable, side)]].concat())? {
                    Some(area) => sum = sum + area,
                    None => return Ok(None),
                }
            }
        }
        Ok(Some(sum))
    }
}

/// Onto the parts of a section: where a point of a side goes, by how much lengths are stretched, and the side.
fn maps(section: &Section, variable: usize) -> Vec<(Formula, Formula, Interval)> {
    let own = Formula::variable(variable);
    let shifted = |place: Formula| (place, crate::Rational::ONE.into(), HALF_LINE);
    match (&section.low, &section.high) {
        (Some(low), Some(high)) => {
            let length = &high.value - &low.value;
            vec![(&low.value + &length * own, length, Interval::UNIT)]
        }
        (Some(low), None) => vec![shifted(&low.value + own)],
        (None, Some(high)) => vec![shifted(&high.value - own)],
        (None, None) => vec![shifted(-&own), shifted(own)],
    }
}
