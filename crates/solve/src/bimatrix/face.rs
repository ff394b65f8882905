//! A face of a best-response polytope: the points at which some labels are zero.
//!
//! A face is kept in floats until they are in doubt, and exactly from then on. Whatever it reports is proved.

use std::sync::OnceLock;

use super::exact_face::{ExactFace, Vertex};
use super::float_face::{Feasibility, FloatFace};
use super::polytope::{Line, Polytope};
use selten_math::polytope::Bits;
use selten_math::{Control, Result};

/// A face that waits gives up a tableau with more entries than this.
const SHELVED_ENTRIES: usize = 2_000;

/// The inequalities of a polytope, which all its faces share: in floats, and in integers once those are needed.
pub(super) struct Constraints<'a> {
    pub polytope: Polytope<'a>,
    pub floats: Vec<f64>,
    lines: Vec<OnceLock<Line>>,
}

impl<'a> Constraints<'a> {
    pub fn new(polytope: Polytope<'a>) -> Constraints<'a> {
        Constraints {
            floats: polytope.floats(),
            lines: (0..polytope.own).map(|_| OnceLock::new()).collect(),
            polytope,
        }
    }

    pub fn line(&self, action: usize) -> &Line {
        self.lines[action].get_or_init(|| self.polytope.exact_line(action))
    }
}

#[derive(Clone)]
pub(super) struct Face<'a> {
    constraints: &'a Constraints<'a>,
    /// Labels that are zero on the whole face.
    pub zero: Bits,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Float(FloatFace),
    Exact(ExactFace),
    /// Only the labels are kept.
    Shelved,
}

impl<'a> Face<'a> {
    pub fn whole(constraints: &'a Constraints<'a>) -> Face<'a> {
        Face {
            constraints,
            zero: Bits::default(),
            form: Form::Float(FloatFace::whole(constraints)),
        }
    }

    /// Gives up a large tableau, of which a deep search would otherwise hold one for each branch that waits.
    pub fn shelve(&mut self) {
        let polytope = &self.constraints.polytope;
        if polytope.own.saturating_sub(self.zero.len()) * polytope.other > SHELVED_ENTRIES {
            self.form = Form::Shelved;
        }
    }

    /// Makes the tableau of a shelved face again. False if it proves to be empty.
    pub fn restore(&mut self, control: &Control) -> Result<bool> {
        if !matches!(self.form, Form::Shelved) {
            return Ok(true);
        }
        self.form = Form::Float(FloatFace::whole(self.constraints));
        self.fix(&self.zero.clone(), control)
    }

    /// Keeps the part where these labels are zero too. False if nothing is left.
    pub fn fix(&mut self, labels: &Bits, control: &Control) -> Result<bool> {
        self.zero = self.zero.union(labels);
        match &mut self.form {
            Form::Shelved => self.restore(control),
            Form::Exact(face) => face.fix(self.constraints, labels, &mut self.zero, control),
            Form::Float(face) => match face.fix(self.constraints, labels, &self.zero, control)? {
                Feasibility::Inhabited => Ok(true),
                Feasibility::Empty => Ok(false),
                Feasibility::Doubtful => self.make_exact(control),
            },
        }
    }

    fn make_exact(&mut self, control: &Control) -> Result<bool> {
        let Some(face) = ExactFace::new(self.constraints, &mut self.zero, control)? else {
            return Ok(false);
        };
        self.form = Form::Exact(face);
        Ok(true)
    }

    /// Some labels, not among `covered`, that are positive on the whole face. Each is reported once.
    pub fn take_positive(&mut self, covered: &Bits) -> Bits {
        match &mut self.form {
            Form::Float(face) => face.take_positive(self.constraints, &self.zero, covered),
            Form::Exact(face) => face.take_positive(self.constraints, covered),
            Form::Shelved => Bits::default(),
        }
    }

    /// Writes, by label, roughly the values at one point of the face. They only guide the search.
    pub fn sample(&self, values: &mut [f64]) {
        match &self.form {
            Form::Float(face) => face.sample(self.constraints, values),
            Form::Exact(face) => face.sample(self.constraints, values),
            Form::Shelved => {}
        }
    }

    /// The vertices other than the origin, each with all its zero labels.
    pub fn vertices(mut self, control: &Control) -> Result<Vec<Vertex>> {
        if !matches!(self.form, Form::Exact(_)) {
            self.make_exact(control)?;
        }
        let Form::Exact(face) = &self.form else {
            return Ok(Vec::new());
        };
        let mut vertices = face.vertices(self.constraints, control)?;
        for vertex in &mut vertices {
            vertex.zero = vertex.zero.union(&self.zero);
        }
        Ok(vertices)
    }
}
