//! Systems of polynomial equations and inequalities, solved with proof.
//!
//! Interval arithmetic settles what is regular, and exact algebra what is not. What neither settles within its limits is
//! reported as undecided. Nothing here knows of games.

mod algebra;
mod case;
mod characteristic;
mod closed;
mod curved;
mod decompose;
mod differences;
mod existential;
mod factor;
mod field;

mod groebner;
mod hull;
mod interval;
mod irrational;
mod isolate;
mod near;

mod place;
mod point;
mod relaxation;
mod shape;
mod signs;
mod sweep;

pub use closed::{Cell, Components, Decider, Family, Sifted, unless_too_hard};
pub use existential::{Existential, Supremum, Witness};
pub use factor::{first_split, split};
pub use interval::Interval;
pub use point::Point;
pub use shape::MAX_EXACT_DEGREE;
pub use signs::{Ranges, is_ever_positive, upper_bound};

use crate::polynomial::Multivariate;

/// Conditions on some variables, numbered from 0. Its linear conditions must confine each of them to [0, 1].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct System {
    pub variables: usize,
    pub zero: Vec<Multivariate>,
    pub nonnegative: Vec<Multivariate>,
    pub positive: Vec<Multivariate>,
}

/// The points and continua may overlap, and a point may come twice.
#[derive(Clone, Debug, Default)]
pub struct Solutions {
    pub points: Vec<Point>,
    pub continua: Vec<Continuum>,
    /// Whether some part could not be settled, so that solutions may be missing.
    pub undecided: bool,
}

/// Infinitely many solutions.
#[derive(Clone, Debug)]
pub struct Continuum {
    /// What its members satisfy.
    pub conditions: System,
    /// If it is convex, its closure is the hull of these. Otherwise they are its corners and one other member.
    pub points: Vec<Point>,
    pub convex: bool,
}

impl System {
    pub fn inequalities(&self) -> impl Iterator<Item = &Multivariate> {
        self.nonnegative.iter().chain(&self.positive)
    }

    pub fn sides(&self) -> impl Iterator<Item = &Multivariate> {
        self.zero.iter().chain(self.inequalities())
    }

    pub fn is_linear(&self) -> bool {
        self.sides().all(|side| side.degree() <= 1)
    }

    pub fn holds_at(&self, point: &[crate::Rational]) -> bool {
        self.zero.iter().all(|side| side.at(point).is_zero())
            && self
                .nonnegative
                .iter()
                .all(|side| !side.at(point).is_negative())
            && self
                .positive
                .iter()
                .all(|side| side.at(point).is_positive())
    }

    /// Adds the condition that a polynomial has this sign.
    pub fn require(&mut self, polynomial: &Multivariate, sign: std::cmp::Ordering) {
        match sign {
            std::cmp::Ordering::Less => self.positive.push(-polynomial),
            std::cmp::Ordering::Equal => self.zero.push(polynomial.clone()),
            std::cmp::Ordering::Greater => self.positive.push(polynomial.clone()),
        }
    }

    /// The conditions of both.
    pub fn and(&self, other: &System) -> System {
        System {
            variables: self.variables.max(other.variables),
            zero: [&self.zero[..], &other.zero].concat(),
            nonnegative: [&self.nonnegative[..], &other.nonnegative].concat(),
            positive: [&self.positive[..], &other.positive].concat(),
        }
    }

    /// The same kinds of condition, on other polynomials.
    pub fn map(&self, variables: usize, change: &dyn Fn(&Multivariate) -> Multivariate) -> System {
        System {
            variables,
            zero: self.zero.iter().map(change).collect(),
            nonnegative: self.nonnegative.iter().map(change).collect(),
            positive: self.positive.iter().map(change).collect(),
        }
    }
}

impl From<Continuum> for Solutions {
    fn from(continuum: Continuum) -> Solutions {
        Solutions {
            continua: vec![continuum],
            ..Solutions::default()
        }
    }
}

impl Solutions {
    fn absorb(&mut self, other: Solutions) {
        self.points.extend(other.points);
        self.continua.extend(other.continua);
        self.undecided |= other.undecided;
    }

    /// Adds a point that may or may not be a solution. If that is not known, neither is the whole.
    fn consider(&mut self, is_solution: Option<bool>, point: impl FnOnce() -> Point) {
        match is_solution {
            Some(true) => self.points.push(point()),
            Some(false) => {}
            None => self.undecided = true,
        }
    }

    /// The points, then those of each continuum.
    pub fn samples(&self) -> impl Iterator<Item = &Point> {
        self.points
            .iter()
            .chain(self.continua.iter().flat_map(|continuum| &continuum.points))
    }
}
