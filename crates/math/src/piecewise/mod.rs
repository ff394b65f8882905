//! Functions that have one formula on each of several regions: their sums, their integrals and their maxima.
//!
//! All of it is exact, and the variables that are not integrated or maximised over stay variables. What has no closed
//! form fails with a limit, which [`unless_too_hard`](crate::systems::unless_too_hard) tells from other errors.

mod cells;
mod conditions;
mod enclosure;
mod integral;
mod line;
mod maximum;
mod regions;
mod roots;
mod sections;
mod union;

pub use cells::Cell;
pub use conditions::{NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs, ZERO};
pub use conditions::{narrowed, no_polynomial, where_sign};
pub use integral::Unsolved;
pub use line::Segment;
pub use maximum::Optimum;
pub use regions::Regions;
pub use sections::{End, Section};

use rustc_hash::FxHashMap;

use crate::elementary::Point;
use crate::polynomial::Formula;
use crate::systems::System;
use crate::{Error, Rational, Real, Result};

/// The most pieces of one function, and the most cells into which several cut a region.
pub const MAX_PIECES: usize = 20_000;

/// A formula on a region, and zero elsewhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub region: System,
    pub value: Formula,
}

/// The sum of some pieces, which may overlap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piecewise {
    pub pieces: Vec<Piece>,
}

fn too_many_pieces() -> Error {
    Error::Limit(format!(
        "the expected payoffs have more than {MAX_PIECES} pieces, which is the limit"
    ))
}

impl Piecewise {
    pub fn on(region: System, value: Formula) -> Piecewise {
        let mut function = Piecewise::default();
        function.push(region, value);
        function
    }

    pub fn push(&mut self, region: System, value: Formula) {
        if !value.is_zero() {
            self.pieces.push(Piece { region, value });
        }
    }

    pub fn add(&mut self, other: Piecewise) {
        self.pieces.extend(other.pieces);
    }

    pub fn times(mut self, factor: &Formula) -> Piecewise {
        for piece in &mut self.pieces {
            piece.value *= factor;
        }
        self
    }

    /// Inside each piece.
    pub fn derivative(&self, variable: usize) -> Piecewise {
        let mut slope = Piecewise::default();
        for piece in &self.pieces {
            slope.push(piece.region.clone(), piece.value.derivative(variable));
        }
        slope
    }

    /// With one piece for each region.
    pub fn gathered(self) -> Piecewise {
        let mut places = FxHashMap::<System, usize>::default();
        let mut pieces: Vec<Piece> = Vec::new();
        for mut piece in self.pieces {
            piece.region.normalize();
            match places.get(&piece.region) {
                Some(&place) => pieces[place].value += &piece.value,
                None => {
                    places.insert(piece.region.clone(), pieces.len());
                    pieces.push(piece);
                }
            }
        }
        pieces.retain(|piece| !piece.value.is_zero());
        Piecewise { pieces }
    }

    /// Those that occur, in order.
    pub fn variables(&self) -> Vec<usize> {
        let mut variables = Vec::new();
        for piece in &self.pieces {
            variables.extend(piece.region.occurring());
            variables.extend(piece.value.variables());
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// The formula that it has at a point.
    pub fn formula_at(&self, point: &Point) -> Result<Formula> {
        let mut sum = Formula::from(Rational::ZERO);
        for piece in &self.pieces {
            if piece.region.contains(point)? {
                sum += &piece.value;
            }
        }
        Ok(sum)
    }

    /// Nothing where it is undefined.
    pub fn at(&self, point: &Point) -> Result<Option<Real>> {
        point.value(&self.formula_at(point)?)
    }
}

impl From<Formula> for Piecewise {
    fn from(value: Formula) -> Piecewise {
        Piecewise::on(System::default(), value)
    }
}
