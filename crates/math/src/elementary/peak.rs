//! Whether a formula rises above a level on a region, by interval branch and bound with Taylor forms.

use itertools::Itertools;

use crate::polynomial::Formula;
use crate::systems::{Interval, System};
use crate::{Control, Result};

/// The most boxes that are halved; and how many more, to get near the top, once a point above the level is known.
const MAX_HALVINGS: usize = 1_500;
const HALVINGS_TO_TOP: usize = 100;
/// The number of coefficients in a Taylor form, with the remainder's.
const TERMS: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Peak {
    /// It is proved never to be above the level.
    Below,
    /// By variable, the highest point that was met. The formula is proved to be above the level there.
    Above(Vec<f64>),
    Undecided,
}

struct Search<'a> {
    formula: &'a Formula,
    conditions: Vec<Formula>,
    variables: Vec<usize>,
    /// Only boxes in which the formula may be above this are kept.
    level: f64,
    best: Option<Vec<f64>>,
    /// Each with an upper bound.
    boxes: Vec<(f64, Vec<Interval>)>,
}

impl Formula {
    /// On the part of a region that lies in a box, whose sides are by variable. The region has no equation.
    pub fn peak(
        &self,
        region: &System,
        sides: &[Interval],
        level: f64,
        control: &Control,
    ) -> Result<Peak> {
        if !region.zero.is_empty() {
            return Ok(Peak::Undecided);
        }
        let variables = self.variables().into_iter().chain(region.occurring());
        let mut search = Search {
            formula: self,
            conditions: region.inequalities().cloned().map(Formula::from).collect(),
            variables: variables.unique().collect(),
            level,
            best: None,
            boxes: Vec::new(),
        };
        search.add(sides.to_vec());

        let mut left = MAX_HALVINGS;
        while left > 0 && search.halve_highest(sides) {
            control.check()?;
            left -= 1;
            if search.best.is_some() {
                left = left.min(HALVINGS_TO_TOP);
            }
        }
        Ok(match search.best {
            Some(point) => Peak::Above(point),
            None if search.boxes.is_empty() => Peak::Below,
            None => Peak::Undecided,
        })
    }
}

impl Search<'_> {
    /// Along the side that has been halved least. False if there is nothing to halve.
    fn halve_highest(&mut self, whole: &[Interval]) -> bool {
        let share = |own: usize, sides: &[Interval]| match whole[own].width() {
            width if width.is_finite() => sides[own].width() / width,
            _ => sides[own].width().min(f64::MAX) / (1.0 + sides[own].halves()[0].high.abs()),
        };
        let tops = self.boxes.iter().map(|own| own.0);
        let Some(highest) = tops.position_max_by(f64::total_cmp) else {
            return false;
        };
        let sides = &self.boxes[highest].1;
        let variables = self.variables.iter().copied();
        let Some(widest) = variables.max_by(|&a, &b| share(a, sides).total_cmp(&share(b, sides)))
        else {
            return false;
        };
        let (_, mut sides) = self.boxes.swap_remove(highest);
        for half in sides[widest].halves() {
            sides[widest] = half;
            self.add(sides.clone());
        }
        true
    }

    fn add(&mut self, sides: Vec<Interval>) {
        let mut conditions = self.conditions.iter();
        if conditions.any(|own| own.enclosure(&|k| sides[k]).high < 0.0) {
            return;
        }
        let centre = Vec::from_iter(sides.iter().map(|side| side.halves()[0].high));
        let at_centre = |formula: &Formula| formula.enclosure(&|k| Interval::point(centre[k]));
        let value = at_centre(self.formula);
        if value.low > self.level && self.conditions.iter().all(|own| at_centre(own).low > 0.0) {
            self.level = value.low;
            self.best = Some(centre.clone());
            self.boxes.retain(|own| own.0 > value.low);
        }

        let mut top = self.formula.enclosure(&|k| sides[k]).high;
        if top > self.level {
            top = top.min((value + self.rise(&sides, &centre)).high);
        }
        if top > self.level {
            self.boxes.push((top, sides));
        }
    }

    /// How far the formula may be from its value at the centre. One variable after another leaves the centre.
    fn rise(&self, sides: &[Interval], centre: &[f64]) -> Interval {
        let mut region = Vec::from_iter(centre.iter().map(|&own| Interval::point(own)));
        let mut rise = Interval::ZERO;
        for &variable in &self.variables {
            let step = sides[variable] - region[variable];
            let near = self.formula.taylor::<TERMS>(&|k| region[k], variable);
            region[variable] = sides[variable];
            let remainder = self.formula.taylor::<TERMS>(&|k| region[k], variable)[TERMS - 1];
            let terms = near[1..TERMS - 1].iter().rev();
            rise = rise + terms.fold(remainder * step, |sum, &term| (sum + term) * step);
        }
        rise
    }
}
