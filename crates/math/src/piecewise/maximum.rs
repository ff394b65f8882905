//! The maximum over one variable, as a function of the others.
//!
//! On each section of each piece, the candidates are the ends and the zeros of the slope. Their upper envelope is built
//! one candidate at a time.

use std::cmp::Ordering::{Equal, Greater};

use super::conditions::{NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, no_polynomial};
use super::{End, MAX_PIECES, Piece, Regions, Section, too_many_pieces};
use crate::polynomial::{Formula, Multivariate};
use crate::systems::System;
use crate::{Error, Rational, Result};

/// The best choice on one region of the other variables.
#[derive(Clone, Debug)]
pub struct Optimum {
    pub region: System,
    pub choice: Formula,
    pub value: Formula,
    /// If not, the value is only approached as the choice is.
    pub is_attained: bool,
    /// Another choice is as good.
    pub is_tied: bool,
}

impl Regions<'_> {
    /// Of a function whose pieces do not overlap, over the values that they cover. The regions found do not overlap
    /// either. It is an error if the function has no bound.
    pub fn maximum(&self, pieces: &[Piece], variable: usize) -> Result<Vec<Optimum>> {
        let mut candidates = Vec::new();
        for piece in pieces {
            for section in self.sections(&piece.region, variable)? {
                self.add_candidates(&piece.value, variable, &section, &mut candidates)?;
            }
        }
        self.envelope(candidates)
    }

    /// The highest of some candidates wherever there is one. A tie goes to one that is attained, and then to the first.
    pub fn envelope(&self, mut candidates: Vec<Optimum>) -> Result<Vec<Optimum>> {
        candidates.sort_by_key(|own| !own.is_attained);
        let mut best: Vec<Optimum> = Vec::new();
        for candidate in candidates {
            let unclaimed =
                self.uncovered(&candidate.region, best.iter().map(|own| &own.region))?;
            for holder in std::mem::take(&mut best) {
                self.contest(holder, &candidate, &mut best)?;
            }
            best.extend(unclaimed.into_iter().map(|part| candidate.on(part)));
            if best.len() > MAX_PIECES {
                return Err(too_many_pieces());
            }
        }
        for optimum in &mut best {
            optimum.region = self.reduced(&optimum.region)?;
        }
        Ok(best)
    }

    /// Shares out the holder's region between the two.
    fn contest(&self, holder: Optimum, candidate: &Optimum, best: &mut Vec<Optimum>) -> Result<()> {
        let Some(both) = self.meet(&holder.region, &candidate.region)? else {
            best.push(holder);
            return Ok(());
        };
        let distance = &candidate.choice - &holder.choice;
        let mut shares = Vec::new();
        let mut is_changed = false;
        for (sign, part) in self.cases(&both, &(&candidate.value - &holder.value))? {
            let is_new_tie = sign == Equal
                && candidate.is_attained
                && !holder.is_tied
                && (candidate.is_tied || self.only_sign(&part, &distance)? != Some(Equal));
            is_changed |= sign == Greater || is_new_tie;
            let mut share = if sign == Greater { candidate } else { &holder }.on(part);
            share.is_tied |= is_new_tie;
            shares.push(share);
        }
        if !is_changed {
            best.push(holder);
            return Ok(());
        }
        best.extend(shares);
        let rest = self.without(&holder.region, &candidate.region)?;
        best.extend(rest.into_iter().map(|part| holder.on(part)));
        Ok(())
    }

    /// The local maxima of a formula on a section.
    fn add_candidates(
        &self,
        formula: &Formula,
        variable: usize,
        section: &Section,
        candidates: &mut Vec<Optimum>,
    ) -> Result<()> {
        let slope = formula.derivative(variable);
        let mut add = |parts: Vec<System>, end: &End, is_tied: bool| -> Result<()> {
            for region in parts {
                candidates.push(Optimum {
                    region,
                    choice: end.value.clone(),
                    value: at(formula, variable, &end.value)?,
                    is_attained: end.is_included,
                    is_tied,
                });
            }
            Ok(())
        };
        if slope.is_zero() {
            return add(
                vec![section.base.clone()],
                &any_member(section),
                !section.is_point(),
            );
        }
        self.require_bound(formula, variable, section)?;

        // An end counts unless the formula rises from it.
        for (end, signs) in [(&section.low, NONPOSITIVE), (&section.high, NONNEGATIVE)] {
            let Some(end) = end else { continue };
            let parts = match slope.substitute(variable, &end.value) {
                Ok(there) if there.is_rational() => self.parts(&section.base, &there, &signs)?,
                _ => vec![section.base.clone()],
            };
            add(parts, end, false)?;
        }

        // So does a zero of the slope that lies inside.
        let [top, _] = slope.parts();
        let inside = self.parts_between(section, &Formula::variable(variable))?;
        for level in self.parts_of_all(inside, &top, &ZERO)? {
            for zeros in self.sections(&self.reduced(&level)?, variable)? {
                add(
                    vec![zeros.base.clone()],
                    &any_member(&zeros),
                    !zeros.is_point(),
                )?;
            }
        }
        Ok(())
    }

    /// Where a value lies strictly between the ends of a section.
    fn parts_between(&self, section: &Section, value: &Formula) -> Result<Vec<System>> {
        let mut parts = vec![section.base.clone()];
        if let Some(low) = &section.low {
            parts = self.parts_of_all(parts, &(value - &low.value), &POSITIVE)?;
        }
        if let Some(high) = &section.high {
            parts = self.parts_of_all(parts, &(&high.value - value), &POSITIVE)?;
        }
        Ok(parts)
    }

    /// Towards a missing end, the formula must fall.
    fn require_bound(&self, formula: &Formula, variable: usize, section: &Section) -> Result<()> {
        for (end, direction) in [(&section.low, -1), (&section.high, 1)] {
            if end.is_some() {
                continue;
            }
            if !formula.is_rational() || formula.denominator().degree_in(variable) > 0 {
                return Err(no_polynomial());
            }
            let along = Multivariate::variable(variable).scaled(&Rational::from(direction as i64));
            let turned = formula.numerator().substitute(variable, &along);
            let mut level = vec![section.base.clone()];
            for coefficient in turned.coefficients_in(variable).iter().skip(1).rev() {
                let coefficient = Formula::new(coefficient, formula.denominator());
                if !self
                    .parts_of_all(level.clone(), &coefficient, &POSITIVE)?
                    .is_empty()
                {
                    return Err(Error::Invalid("the payoff has no bound".into()));
                }
                level = self.parts_of_all(level, &coefficient, &ZERO)?;
            }
        }
        Ok(())
    }
}

impl Optimum {
    /// The candidates that some choices are, each with its pieces.
    pub fn among(choices: &[(Formula, Vec<Piece>)]) -> Vec<Optimum> {
        let mut candidates = Vec::new();
        for (choice, pieces) in choices {
            candidates.extend(pieces.iter().map(|piece| Optimum {
                region: piece.region.clone(),
                choice: choice.clone(),
                value: piece.value.clone(),
                is_attained: true,
                is_tied: false,
            }));
        }
        candidates
    }

    fn on(&self, region: System) -> Optimum {
        Optimum {
            region,
            ..self.clone()
        }
    }
}

fn at(formula: &Formula, variable: usize, value: &Formula) -> Result<Formula> {
    let there = formula.substitute(variable, value);
    there.map_err(|_| no_polynomial())
}

/// An end that belongs to it if there is one, and otherwise a point inside.
fn any_member(section: &Section) -> End {
    let mut ends = section.low.iter().chain(&section.high);
    if let Some(end) = ends.find(|end| end.is_included) {
        return end.clone();
    }
    let one = Formula::from(Rational::ONE);
    let value = match (&section.low, &section.high) {
        (Some(low), Some(high)) => (&low.value + &high.value) * Formula::from(Rational::new(1, 2)),
        (Some(low), None) => &low.value + one,
        (None, Some(high)) => &high.value - one,
        (None, None) => Rational::ZERO.into(),
    };
    End {
        value,
        is_included: true,
    }
}
