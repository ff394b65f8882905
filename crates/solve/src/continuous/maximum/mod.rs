//! The greatest value of several polynomials, each under polynomial conditions of its own.
//!
//! Along any one variable, a point is beaten by one at which the slope is zero or a condition binds. Either case is an
//! equation, which takes a variable away (Loos and Weispfenning, "Applying linear quantifier elimination", 1993). The
//! faces that arise are taken in the order of their upper bounds, until none can reach the best point so far.

mod curved;
mod face;
mod relaxation;

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use itertools::Itertools;

use self::face::{Face, Plateau};
use selten_math::lp::{self, Relation};
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Point, System};
use selten_math::{Control, Rational, Real, Result};

/// The most steps of one search, each of which bounds a face or divides it.
const MAX_STEPS: usize = 30_000;
/// How many more may go to one program.
const LAST_STEPS: usize = 2_000;

/// How many a system of equations counts as.
const STEPS_PER_SYSTEM: usize = 50;

/// What a condition says of its polynomial.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sense {
    Zero,
    Nonnegative,
    Positive,
    /// It may be zero, but somebody is then indifferent.
    Preferred,
}

/// Its conditions must bound each variable from below.
pub struct Program {
    /// They are numbered from 0.
    pub variables: usize,
    pub objective: Multivariate,
    pub conditions: Vec<(Multivariate, Sense)>,
}

/// A point that meets the conditions of a program, if those that are strict are taken as weak.
pub struct Peak {
    pub program: usize,
    pub point: Point,
    pub coordinates: Vec<Real>,
    pub value: Real,
    /// It meets the strict ones too.
    pub is_attained: bool,
    plateau: Option<Plateau>,
}

#[derive(Default)]
pub struct Maximum {
    /// The highest value that some peak secures.
    pub level: Option<Real>,
    /// Those that reach the level, from the highest down.
    pub peaks: Vec<Peak>,
    /// A face that was not solved may pass the level.
    pub may_be_higher: bool,
    /// One may reach it.
    pub may_have_others: bool,
    /// Infinitely many points may reach it.
    pub has_continuum: bool,
    /// How many the search took.
    pub steps: usize,
}

/// Whether one of the best points will do.
#[derive(Clone, Copy, PartialEq)]
pub enum Ties {
    All,
    One,
}

/// Whether the value of a peak counts towards the level.
pub type Secures<'a> = &'a mut dyn FnMut(&Peak) -> Result<bool>;

/// Of the faces that wait, the greatest is next: without a bound, or with a high one, or with few variables.
type Priority = (bool, Option<Rational>, Reverse<usize>, usize);

struct BranchAndBound<'a> {
    programs: &'a [Program],
    ties: Ties,
    secures: Secures<'a>,
    control: &'a Control,
    waiting: BTreeMap<Priority, Face>,
    faces_made: usize,
    /// The bounds of the faces that were given up.
    unsolved: Vec<Option<Rational>>,
    found: Maximum,
}

pub fn maximum<'a>(
    programs: &'a [Program],
    ties: Ties,
    secures: Secures<'a>,
    control: &'a Control,
) -> Result<Maximum> {
    let mut search = BranchAndBound {
        programs,
        ties,
        secures,
        control,
        waiting: BTreeMap::new(),
        faces_made: 0,
        unsolved: Vec::new(),
        found: Maximum::default(),
    };
    for (number, program) in programs.iter().enumerate() {
        // Strict conditions that contradict each other might not, once they are taken as weak.
        let system = system_of(&program.conditions);
        if system.positive.is_empty() || system.may_hold(control)? {
            search.add(Face::new(number, program));
        }
    }
    search.run()?;
    search.finish()
}

impl BranchAndBound<'_> {
    fn add(&mut self, face: Face) {
        let Some(face) = face.simplified() else {
            return;
        };
        self.faces_made += 1;
        let bound = face.bound.clone();
        let depth = Reverse(face.free.len());
        self.waiting
            .insert((bound.is_none(), bound, depth, self.faces_made), face);
    }

    fn run(&mut self) -> Result<()> {
        self.take_steps(if self.control.limits_work() {
            MAX_STEPS
        } else {
            usize::MAX
        })?;

        // Past the limit, only the program with the highest bound goes on.
        let Some(likeliest) = self.waiting.last_key_value().map(|(_, face)| face.program) else {
            return Ok(());
        };
        let bounds = self.waiting.values().map(|face| face.bound.clone());
        self.unsolved.extend(bounds);
        self.waiting.retain(|_, face| face.program == likeliest);
        self.take_steps(LAST_STEPS)
    }

    fn take_steps(&mut self, most: usize) -> Result<()> {
        let last = self.found.steps.saturating_add(most);
        while self.found.steps < last
            && let Some((_, face)) = self.waiting.pop_last()
        {
            if self.is_worth_a_step(&face) {
                self.found.steps += 1;
                self.control
                    .report("faces", self.found.steps as u64, None)?;
                self.step(face)?;
            }
        }
        Ok(())
    }

    /// How a bound compares with the level.
    fn against_level(&self, bound: &Option<Rational>) -> Ordering {
        match (bound, &self.found.level) {
            (Some(bound), Some(level)) => Real::from(bound.clone()).compare(level),
            _ => Ordering::Greater,
        }
    }

    fn is_worth_a_step(&self, face: &Face) -> bool {
        let attained = self.found.peaks.iter().filter(|peak| peak.is_attained);
        match (self.against_level(&face.bound), self.ties) {
            (Ordering::Less, _) => false,
            (Ordering::Greater, _) => true,
            (Ordering::Equal, Ties::One) => attained.count() == 0,
            // Two points are enough to show a continuum.
            (Ordering::Equal, Ties::All) => {
                let is_beside =
                    |peak: &&Peak| face.plateau.is_some() && peak.plateau == face.plateau;
                attained.filter(is_beside).count() < 2
            }
        }
    }

    fn step(&mut self, mut face: Face) -> Result<()> {
        if face.free.is_empty() {
            let coordinates = face.values.iter().map(Multivariate::leading);
            return self.record(
                face.program,
                Point::rational(coordinates.collect()),
                face.plateau,
            );
        }
        if face.rounds_left > 0 {
            if face.tighten(self.control)? {
                self.add(face);
            }
            return Ok(());
        }

        let division = face.divide(self.faces_made, self.found.level.as_ref(), self.control)?;
        self.found.steps += usize::from(division.took_algebra) * STEPS_PER_SYSTEM;
        for part in division.parts {
            self.add(part);
        }
        for point in division.points {
            self.record(face.program, point, face.plateau)?;
        }
        if !division.is_whole {
            self.unsolved.push(face.bound);
        }
        Ok(())
    }

    fn record(&mut self, number: usize, point: Point, plateau: Option<Plateau>) -> Result<()> {
        let program = &self.programs[number];
        let value = point.image(std::slice::from_ref(&program.objective));
        let value = value.coordinates(self.control)?.remove(0);
        let level = self.found.level.as_ref();
        let order = level.map_or(Ordering::Greater, |level| value.compare(level));
        if order.is_lt() {
            return Ok(());
        }
        let coordinates = point.coordinates(self.control)?;
        let is_known = self.found.peaks.iter().any(|known| {
            known.program == number
                && known.plateau == plateau
                && super::lexicographic(&known.coordinates, &coordinates).is_eq()
        });
        if is_known {
            return Ok(());
        }

        let mut is_attained = true;
        for (side, _) in program
            .conditions
            .iter()
            .filter(|own| own.1 == Sense::Positive)
        {
            is_attained &= point.sign(side, self.control)? == Some(Ordering::Greater);
        }
        let peak = Peak {
            program: number,
            point,
            coordinates,
            value,
            is_attained,
            plateau,
        };
        if order.is_gt() && (self.secures)(&peak)? {
            let peaks = &mut self.found.peaks;
            peaks.retain(|known| known.value.compare(&peak.value).is_ge());
            self.found.level = Some(peak.value.clone());
        }
        self.found.peaks.push(peak);
        Ok(())
    }

    fn finish(mut self) -> Result<Maximum> {
        let plateaus = self.found.peaks.iter().filter_map(|peak| peak.plateau);
        for plateau in Vec::from_iter(plateaus.unique()) {
            self.examine(plateau)?;
        }
        for bound in &self.unsolved {
            let order = self.against_level(bound);
            self.found.may_be_higher |= order.is_gt();
            self.found.may_have_others |= order.is_ge();
        }
        self.found.peaks.sort_by(|a, b| b.value.compare(&a.value));
        Ok(self.found)
    }

    /// Notes whether the peaks of a plateau are the corners of a continuum.
    fn examine(&mut self, plateau: Plateau) -> Result<()> {
        let corners = self.found.peaks.iter();
        let corners = Vec::from_iter(corners.filter(|peak| peak.plateau == Some(plateau)));
        if corners.is_empty() || (corners.len() == 1 && !plateau.is_endless) {
            return Ok(());
        }
        if corners.iter().any(|peak| peak.is_attained) {
            self.found.has_continuum = true;
            return Ok(());
        }

        // The inside may meet strict conditions that no corner does.
        let number = corners[0].program;
        let mut middle = vec![Rational::ZERO; corners[0].coordinates.len()];
        for corner in &corners {
            for (sum, own) in middle.iter_mut().zip(corner.point.nearby()) {
                *sum += own / Rational::from(corners.len());
            }
        }
        let conditions = system_of(&self.programs[number].conditions);
        if conditions.holds_at(&middle) {
            self.record(number, Point::rational(middle), Some(plateau))?;
        }
        self.found.has_continuum = true;
        self.found.may_have_others = true;
        Ok(())
    }
}

/// It does not know how many variables they have.
pub fn system_of(conditions: &[(Multivariate, Sense)]) -> System {
    let mut system = System::default();
    for (side, sense) in conditions {
        match sense {
            Sense::Zero => system.zero.push(side.clone()),
            Sense::Positive => system.positive.push(side.clone()),
            Sense::Nonnegative | Sense::Preferred => system.nonnegative.push(side.clone()),
        }
    }
    system
}

impl Program {
    /// True only if there are points as near as one likes at which the strict conditions hold and nobody is indifferent.
    ///
    /// Some direction must lead into all the conditions that bind (Mangasarian and Fromovitz, 1967).
    pub fn is_approached(&self, peak: &Peak, control: &Control) -> Result<bool> {
        let Some(whole) = Face::new(peak.program, self).simplified() else {
            return Ok(false);
        };
        let mut binding = Vec::new();
        for (side, sense) in &self.conditions {
            if peak.point.sign(side, control)? != Some(Ordering::Greater) {
                binding.push((side.compose(&whole.values), *sense));
            }
        }
        let is_weak = |sense: Sense| matches!(sense, Sense::Zero | Sense::Nonnegative);
        if binding.iter().all(|(_, sense)| is_weak(*sense)) {
            return Ok(true);
        }

        // The direction is sought at a rational point nearby.
        let near = peak.point.nearby();
        let mut program = lp::Program::new();
        let steps = program.free_variables(near.len());
        let margin = program.variable();
        program.constrain([(margin, Rational::ONE)], Relation::AtMost, Rational::ONE);
        for (side, sense) in &binding {
            let mut terms =
                Vec::from_iter(steps.clone().map(|k| (k, side.derivative(k).at(&near))));
            let relation = match (sense, side.degree() <= 1) {
                (Sense::Zero, true) => Relation::Equal,
                (Sense::Zero, false) => return Ok(false),
                (Sense::Nonnegative, true) => Relation::AtLeast,
                _ => {
                    terms.push((margin, -Rational::ONE));
                    Relation::AtLeast
                }
            };
            program.constrain(terms, relation, Rational::ZERO);
        }
        let best = program.maximize([(margin, Rational::ONE)], control)?;
        let Some(best) = best.optimum().filter(|best| best.value.is_positive()) else {
            return Ok(false);
        };

        // It is then tried at the peak itself.
        for (side, _) in binding.iter().filter(|(side, _)| side.degree() > 1) {
            let slopes = steps
                .clone()
                .map(|k| side.derivative(k).scaled(&best.primal[k]));
            if peak.point.sign(&slopes.sum(), control)? != Some(Ordering::Greater) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
