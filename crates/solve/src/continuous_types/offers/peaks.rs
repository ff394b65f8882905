//! All the best actions of a mover whose payoffs depend on nothing else. They may be any algebraic numbers.

use selten_game::continuous_types::Profile;
use selten_math::algebraic::Stretch;
use selten_math::elementary::Point;
use selten_math::piecewise::{Piece, Segment, no_polynomial};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Real, Result};

#[derive(Default)]
pub struct Peaks {
    /// In order. There are none if the best payoff is only approached.
    pub actions: Vec<Real>,
    /// A whole interval is best, of which only the ends are listed, or one member if it is open.
    pub has_range: bool,
    /// Some peak was found in floats.
    pub is_rounded: bool,
}

struct Candidate {
    action: Real,
    value: Real,
    is_attained: bool,
    /// It stands for an interval on which the payoff is constant.
    is_flat: bool,
}

/// `payoffs` has each finite action, or the variable `chosen`, with its pieces.
pub fn best(
    payoffs: &[(Formula, Vec<Piece>)],
    chosen: usize,
    profile: &Profile,
    control: &Control,
) -> Result<Peaks> {
    let mut search = Search {
        chosen,
        profile,
        control,
        candidates: Vec::new(),
        peaks: Peaks::default(),
    };
    for (action, pieces) in payoffs {
        match action.as_constant() {
            Some(action) => search.add_action(action.into(), pieces)?,
            None => search.add_interval(pieces)?,
        }
    }

    let Search {
        mut candidates,
        mut peaks,
        ..
    } = search;
    let Some(top) = candidates
        .iter()
        .map(|own| own.value.clone())
        .max_by(Real::compare)
    else {
        return Ok(peaks);
    };
    candidates.retain(|own| own.is_attained && own.value.compare(&top).is_eq());
    peaks.has_range = candidates.iter().any(|own| own.is_flat);
    if candidates.iter().any(|own| !own.is_flat) {
        candidates.retain(|own| !own.is_flat);
    }
    peaks.actions = candidates.into_iter().map(|own| own.action).collect();
    peaks.actions.sort_by(Real::compare);
    peaks.actions.dedup_by(|a, b| a.compare(b).is_eq());
    Ok(peaks)
}

struct Search<'a> {
    chosen: usize,
    profile: &'a Profile,
    control: &'a Control,
    candidates: Vec<Candidate>,
    peaks: Peaks,
}

impl Search<'_> {
    fn at<T>(&self, action: &Real, work: impl FnOnce(&Point) -> Result<T>) -> Result<T> {
        work(&Point {
            values: &|own| match own == self.chosen {
                true => action.clone(),
                false => self.profile.constant_or_zero(own),
            },
            control: self.control,
        })
    }

    fn add(
        &mut self,
        formula: &Formula,
        action: Real,
        is_attained: bool,
        is_flat: bool,
    ) -> Result<()> {
        let value = self.at(&action, |point| point.value(formula))?;
        self.candidates.push(Candidate {
            value: value.ok_or_else(no_polynomial)?,
            action,
            is_attained,
            is_flat,
        });
        Ok(())
    }

    fn piece_at<'p>(&self, action: &Real, pieces: &'p [Piece]) -> Result<Option<&'p Formula>> {
        for piece in pieces {
            if self.at(action, |point| piece.region.contains(point))? {
                return Ok(Some(&piece.value));
            }
        }
        Ok(None)
    }

    fn add_action(&mut self, action: Real, pieces: &[Piece]) -> Result<()> {
        match self.piece_at(&action, pieces)? {
            Some(formula) => self.add(formula, action, true, false),
            None => Ok(()),
        }
    }

    /// The borders of the pieces, the limits there, and the zeros of the slope between them.
    fn add_interval(&mut self, pieces: &[Piece]) -> Result<()> {
        let regions = pieces.iter().map(|piece| &piece.region);
        let segments = self.at(&0.0.into(), |others| {
            Segment::along(self.chosen, regions, others)
        })?;
        for segment in segments {
            let Some(formula) = self.piece_at(&segment.sample, pieces)? else {
                continue;
            };
            if segment.is_point || !formula.depends_on(self.chosen) {
                self.add(formula, segment.sample, true, !segment.is_point)?;
                continue;
            }
            let stretch = Stretch {
                low: segment.low.ok_or_else(no_polynomial)?,
                high: segment.high,
            };
            for end in stretch.high.iter().chain([&stretch.low]) {
                self.add(formula, end.clone(), false, false)?;
            }
            let turns = self.turns(formula, &stretch)?;
            if stretch.high.is_none() {
                self.require_fall(formula, turns.last().unwrap_or(&stretch.low))?;
            }
            for turn in turns {
                self.add(formula, turn, true, false)?;
            }
        }
        Ok(())
    }

    /// In order, some numbers among which are the zeros of the slope.
    fn turns(&mut self, formula: &Formula, stretch: &Stretch) -> Result<Vec<Real>> {
        let slope = formula.derivative(self.chosen);
        let mut sides = Vec::new();
        let regions = selten_math::piecewise::Regions::new(self.control);
        if let Some(cases) =
            selten_math::systems::unless_too_hard(regions.cases(&Default::default(), &slope))?
        {
            sides.extend(cases.into_iter().map(|case| case.1));
            let segments = self.at(&stretch.low, |others| {
                Segment::along(self.chosen, &sides, others)
            })?;
            let points = segments
                .into_iter()
                .filter(|own| own.is_point && stretch.contains(&own.sample));
            return Ok(points.map(|own| own.sample).collect());
        }
        let ends = (&stretch.low, stretch.high.as_ref());
        let zeros = self.at(&stretch.low, |others| {
            others.zeros(&slope, self.chosen, ends)
        })?;
        self.peaks.is_rounded |= !zeros.is_proved || !zeros.points.iter().all(Real::is_exact);
        Ok(zeros.points)
    }

    /// Past the last turn, on an interval without a top.
    fn require_fall(&self, formula: &Formula, last: &Real) -> Result<()> {
        let beyond = Stretch {
            low: last.clone(),
            high: None,
        }
        .inner_point()
        .unwrap_or_default();
        let slope = formula.derivative(self.chosen);
        match self.at(&beyond.into(), |point| point.sign(&slope))? {
            Some(std::cmp::Ordering::Greater) => Err(Error::Failed(
                "no equilibrium was found: a payoff keeps rising with an action that has no top"
                    .into(),
            )),
            _ => Ok(()),
        }
    }
}
