//! Iterated integrals. Each piece is cut into sections, and an antiderivative is taken between their ends.

use std::cmp::Ordering;

use super::{End, MAX_PIECES, Piece, Piecewise, Regions, too_many_pieces};
use crate::polynomial::Formula;
use crate::systems::{System, unless_too_hard};
use crate::{Error, Result};

fn no_closed_form() -> Error {
    Error::Limit("an integral has no closed form".into())
}

/// A piece that is still to be integrated over some variables.
pub struct Unsolved {
    pub piece: Piece,
    pub variables: Vec<usize>,
}

impl Regions<'_> {
    /// Over all values of some variables. Each piece takes them in the order that suits it.
    pub fn integral(&self, function: Piecewise, variables: &[usize]) -> Result<Piecewise> {
        let (integral, unsolved) = self.partial_integral(function, variables)?;
        match unsolved.is_empty() {
            true => Ok(integral),
            false => Err(no_closed_form()),
        }
    }

    /// The same, as far as it has a closed form; and the other pieces.
    pub fn partial_integral(
        &self,
        function: Piecewise,
        variables: &[usize],
    ) -> Result<(Piecewise, Vec<Unsolved>)> {
        let mut regions = self.clone();
        regions.integrated.extend(variables);

        // Pieces that have the same variables left are gathered, which spares much work.
        let mut unsolved = Vec::new();
        let mut groups = vec![(variables.to_vec(), function)];
        for _ in variables {
            let mut pieces = Vec::new();
            for (left, group) in std::mem::take(&mut groups) {
                let gathered = group.gathered().pieces.into_iter();
                pieces.extend(gathered.map(|piece| (piece, left.clone())));
            }
            for (piece, mut variables) in pieces {
                let Some((variable, inner)) = regions.integrate_any(&piece, &variables)? else {
                    unsolved.push(Unsolved { piece, variables });
                    continue;
                };
                variables.retain(|&own| own != variable);
                add_to(&mut groups, variables, inner)?;
            }
        }
        let whole = groups.pop().map(|own| own.1).unwrap_or_default();
        Ok((whole.gathered(), unsolved))
    }

    /// Over the first variable, from the simplest on, for which that has a closed form.
    fn integrate_any(
        &self,
        piece: &Piece,
        variables: &[usize],
    ) -> Result<Option<(usize, Piecewise)>> {
        let mut order = Vec::from_iter(variables.iter().copied().rev());
        order.sort_by_cached_key(|&variable| difficulty(piece, variable));
        for variable in order {
            if let Some(integral) = unless_too_hard(self.integrate(piece, variable))? {
                return Ok(Some((variable, integral)));
            }
        }
        Ok(None)
    }

    fn integrate(&self, piece: &Piece, variable: usize) -> Result<Piecewise> {
        let sections = self.sections(&piece.region, variable)?;
        let mut integral = Piecewise::default();
        if sections.is_empty() {
            return Ok(integral);
        }
        let sign = |formula: &Formula| self.only_sign(&piece.region, formula);
        let antiderivative = piece.value.antiderivative(variable, &sign)?;
        let antiderivative = antiderivative.ok_or_else(no_closed_form)?;
        let at = |end: &Option<End>, side: Ordering| {
            let end = end.as_ref().map(|end| &end.value);
            let value = antiderivative.towards(variable, end, side, &sign)?;
            value.ok_or_else(no_closed_form)
        };
        for section in sections {
            let top = at(&section.high, Ordering::Less)?;
            let value = top.checked_sub(&at(&section.low, Ordering::Greater)?)?;
            integral.push(self.reduced(&section.base)?, value);
        }
        Ok(integral)
    }

    /// The sign of a formula, if it has just one on a region.
    pub fn only_sign(&self, region: &System, formula: &Formula) -> Result<Option<Ordering>> {
        let cases = self.cases(region, formula)?;
        let first = cases.first().map(|own| own.0);
        Ok(first.filter(|&first| cases.iter().all(|own| own.0 == first)))
    }
}

fn add_to(
    groups: &mut Vec<(Vec<usize>, Piecewise)>,
    left: Vec<usize>,
    function: Piecewise,
) -> Result<()> {
    let Some((_, group)) = groups.iter_mut().find(|own| own.0 == left) else {
        groups.push((left, function));
        return Ok(());
    };
    group.add(function);
    match group.pieces.len() > MAX_PIECES {
        true => Err(too_many_pieces()),
        false => Ok(()),
    }
}

/// The highest degree of its conditions, whether it stands below the line, and how many conditions hold it.
pub(super) fn difficulty(piece: &Piece, variable: usize) -> (usize, bool, usize) {
    let degrees = piece.region.sides().map(|side| side.degree_in(variable));
    let degrees = Vec::from_iter(degrees.filter(|&degree| degree > 0));
    let highest = degrees.iter().copied().max().unwrap_or(0);
    let divides = piece.value.denominator().degree_in(variable) > 0;
    (highest, divides, degrees.len())
}
