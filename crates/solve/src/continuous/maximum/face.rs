//! The part of a program on which some equations hold, and how it is divided into parts with one equation more.

use super::{Program, Sense};
use selten_math::algebraic::real_roots;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Point, System, first_split};
use selten_math::{Control, Rational, Real, Result};

/// How often the bound of one face is worked out, each time with more tangents.
const ROUNDS: usize = 10;

/// A face on which the objective does not depend on some variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Plateau {
    number: usize,
    /// That variable may have no top.
    pub is_endless: bool,
}

/// All its polynomials are in the free variables.
#[derive(Clone)]
pub(super) struct Face {
    pub program: usize,
    /// By variable of the program.
    pub values: Vec<Multivariate>,
    pub free: Vec<usize>,
    pub objective: Multivariate,
    pub zero: Vec<Multivariate>,
    pub nonnegative: Vec<Multivariate>,
    /// Where one of these is zero, another face is in charge.
    pub positive: Vec<Multivariate>,
    /// On the objective, if one is known.
    pub bound: Option<Rational>,
    pub rounds_left: usize,
    /// Values of variables, at which the tangents to their powers help the bound.
    pub tangents: Vec<(usize, Rational)>,
    /// The first that it is a part of.
    pub plateau: Option<Plateau>,
}

/// Where the peaks of a face are.
pub(super) struct Division {
    pub parts: Vec<Face>,
    pub points: Vec<Point>,
    /// There are none elsewhere.
    pub is_whole: bool,
    /// A system of equations was solved.
    pub took_algebra: bool,
}

impl From<Vec<Face>> for Division {
    fn from(parts: Vec<Face>) -> Division {
        Division {
            parts,
            points: Vec::new(),
            is_whole: true,
            took_algebra: false,
        }
    }
}

/// The coefficient of a variable's highest power, if it is a number and the variable occurs.
fn constant_lead(polynomial: &Multivariate, variable: usize) -> Option<Rational> {
    let coefficients = polynomial.coefficients_in(variable);
    coefficients[1..].last()?.as_constant()
}

/// The slope in a variable, if it is a number.
fn constant_slope(polynomial: &Multivariate, variable: usize) -> Option<Rational> {
    polynomial.derivative(variable).as_constant()
}

impl Face {
    pub fn new(number: usize, program: &Program) -> Face {
        let variables = program.variables;
        let mut face = Face {
            program: number,
            values: (0..variables).map(Multivariate::variable).collect(),
            free: (0..variables).collect(),
            objective: program.objective.clone(),
            zero: Vec::new(),
            nonnegative: Vec::new(),
            positive: Vec::new(),
            bound: None,
            rounds_left: ROUNDS,
            tangents: Vec::new(),
            plateau: None,
        };
        for (side, sense) in &program.conditions {
            match sense {
                Sense::Zero => face.zero.push(side.clone()),
                _ => face.nonnegative.push(side.clone()),
            }
        }
        face
    }

    pub fn inequalities(&self) -> impl Iterator<Item = &Multivariate> {
        self.nonnegative.iter().chain(&self.positive)
    }

    pub fn with_zero(&self, equation: Multivariate) -> Face {
        let mut part = self.clone();
        part.zero.push(equation);
        part.rounds_left = ROUNDS;
        part
    }

    /// With its linear equations solved, and without conditions that are numbers. Nothing if one of those fails.
    pub fn simplified(mut self) -> Option<Face> {
        while let Some((variable, solution)) = self.linear_solution() {
            let sides = [
                &mut self.values,
                &mut self.zero,
                &mut self.nonnegative,
                &mut self.positive,
            ];
            for side in sides.into_iter().flatten().chain([&mut self.objective]) {
                if side.degree_in(variable) > 0 {
                    *side = side.substitute(variable, &solution);
                }
            }
            self.free.retain(|&other| other != variable);
        }

        let is_met = drop_numbers(&mut self.zero, Rational::is_zero)
            && drop_numbers(&mut self.nonnegative, |number| !number.is_negative())
            && drop_numbers(&mut self.positive, Rational::is_positive);
        if let Some(value) = self.objective.as_constant() {
            // A bound that is lower shows that the face is empty.
            if self.bound.as_ref().is_some_and(|bound| *bound < value) {
                return None;
            }
            self.bound = Some(value);
        }
        is_met.then_some(self)
    }

    /// A variable in terms of the others, from an equation in which it has a number as its slope.
    fn linear_solution(&self) -> Option<(usize, Multivariate)> {
        for equation in &self.zero {
            for variable in equation.variables().into_iter().rev() {
                if let Some(slope) = constant_slope(equation, variable) {
                    let rest = Multivariate::variable(variable) - equation.scaled(&slope.recip());
                    return Some((variable, rest));
                }
            }
        }
        None
    }

    /// `number` is that of no other face. `level` is what the peaks must reach to matter.
    pub fn divide(
        &self,
        number: usize,
        level: Option<&Real>,
        control: &Control,
    ) -> Result<Division> {
        if let Some(parts) = self.by_factors(control)? {
            return Ok(parts.into());
        }

        // A variable can move by itself if it is in no equation. One that matters to the objective goes first.
        let mut loose = self.free.clone();
        loose.retain(|&own| self.zero.iter().all(|side| side.degree_in(own) == 0));
        let (idle, active): (Vec<_>, Vec<_>) =
            loose.into_iter().partition(|&own| self.is_idle(own));
        if let Some(variable) = active.into_iter().min_by_key(|&own| self.effort(own)) {
            return self.along(variable, control);
        }
        match idle.into_iter().min_by_key(|&own| self.effort(own)) {
            Some(variable) => Ok(self.across_plateau(variable, number).into()),
            None => self.by_algebra(level, control),
        }
    }

    /// A part for each factor of an equation, if one has several.
    fn by_factors(&self, control: &Control) -> Result<Option<Vec<Face>>> {
        let mut found = first_split(&self.zero).map(|(place, both)| (place, Vec::from(both)));
        for (place, equation) in self.zero.iter().enumerate() {
            if found.is_some() {
                break;
            }
            let simple = equation.square_free();
            if simple.degree() < equation.degree() {
                found = Some((place, vec![simple]));
            } else {
                found = rational_factors(equation, control)?.map(|factors| (place, factors));
            }
        }
        let Some((place, factors)) = found else {
            return Ok(None);
        };
        let mut rest = self.clone();
        rest.zero.remove(place);
        let parts = factors.into_iter().map(|factor| rest.with_zero(factor));
        Ok(Some(parts.collect()))
    }

    /// Whether the slope of the objective in a variable is plainly zero on the face.
    fn is_idle(&self, variable: usize) -> bool {
        let slope = self.objective.derivative(variable);
        slope.is_zero()
            || self
                .zero
                .iter()
                .any(|side| slope.checked_div(side).is_some())
    }

    /// The places of the weak inequalities that may stop a variable on its way to a higher objective.
    fn blocking(&self, variable: usize) -> Vec<usize> {
        let pull = constant_slope(&self.objective, variable).filter(|slope| !slope.is_zero());
        let mut places = Vec::new();
        for (place, side) in self.nonnegative.iter().enumerate() {
            let is_left_behind = match (&pull, constant_slope(side, variable)) {
                (_, Some(slope)) if slope.is_zero() => true,
                (Some(pull), Some(slope)) => pull.sign() == slope.sign(),
                _ => false,
            };
            places.extend((!is_left_behind).then_some(place));
        }
        places
    }

    /// It is least for a variable that gives easy equations, and few.
    fn effort(&self, variable: usize) -> (usize, usize, usize) {
        let blocking = self.blocking(variable);
        let sides = blocking.iter().map(|&place| &self.nonnegative[place]);
        let curved = sides.filter(|side| constant_slope(side, variable).is_none());
        let degree = self.objective.derivative(variable).degree();
        (curved.count(), degree, blocking.len())
    }

    /// The parts on which each of some weak inequalities is the first to bind, and what is left.
    pub fn by_binding(&self, places: &[usize]) -> (Vec<Face>, Face) {
        let mut parts = Vec::new();
        let mut rest = self.clone();
        for (taken, &place) in places.iter().enumerate() {
            let side = rest.nonnegative.remove(place - taken);
            parts.push(rest.with_zero(side.clone()));
            rest.positive.push(side);
        }
        (parts, rest)
    }

    /// Where moving one variable leads.
    fn along(&self, variable: usize, control: &Control) -> Result<Division> {
        let (mut parts, inside) = self.by_binding(&self.blocking(variable));
        let slope = self.objective.derivative(variable);
        if !constant_slope(&slope, variable).is_some_and(|bend| bend.is_positive()) {
            parts.push(inside.with_zero(slope));
        }
        Ok(Division {
            is_whole: self.bound.is_some() || !self.may_rise_without_end(variable, control)?,
            ..parts.into()
        })
    }

    /// The ends of the lines along which a variable moves to no effect.
    fn across_plateau(&self, variable: usize, number: usize) -> Vec<Face> {
        // The ends that belong to other faces count too, since they show whether the variable can move at all.
        let mut plateau = self.clone();
        plateau.nonnegative.append(&mut plateau.positive);
        let has_top = self
            .inequalities()
            .any(|side| constant_lead(side, variable).is_some_and(|lead| lead.is_negative()));
        plateau.plateau = match self.plateau {
            Some(known) if has_top => Some(known),
            _ => Some(Plateau {
                number,
                is_endless: !has_top,
            }),
        };
        let sides = plateau.nonnegative.iter();
        let ends = sides
            .enumerate()
            .filter(|(_, side)| side.degree_in(variable) > 0);
        plateau.by_binding(&Vec::from_iter(ends.map(|own| own.0))).0
    }

    /// False only if the objective is bounded on each line along which a variable grows.
    fn may_rise_without_end(&self, variable: usize, control: &Control) -> Result<bool> {
        let mut far = System {
            zero: self.zero.clone(),
            ..System::default()
        };
        for side in self.inequalities() {
            far.nonnegative.extend(side.coefficients_in(variable).pop());
        }
        for lead in self
            .objective
            .coefficients_in(variable)
            .into_iter()
            .skip(1)
            .rev()
        {
            let mut rising = far.clone();
            rising.positive.push(lead.clone());
            if rising.may_hold(control)? {
                return Ok(true);
            }
            far.zero.push(lead);
        }
        Ok(false)
    }
}

/// Drops the sides that are numbers, and repeats. False if a number fails the test.
fn drop_numbers(sides: &mut Vec<Multivariate>, passes: impl Fn(&Rational) -> bool) -> bool {
    for side in std::mem::take(sides) {
        match side.as_constant() {
            Some(number) if !passes(&number) => return false,
            None if !sides.contains(&side) => sides.push(side),
            _ => {}
        }
    }
    true
}

/// Of an equation in one variable without repeated roots: a factor for each rational root, and one for the other real
/// roots. Nothing if that is the equation itself.
fn rational_factors(
    equation: &Multivariate,
    control: &Control,
) -> Result<Option<Vec<Multivariate>>> {
    let [variable] = equation.variables()[..] else {
        return Ok(None);
    };
    let roots = real_roots(
        &equation.as_polynomial(variable).unwrap_or_default(),
        control,
    )?;
    let mut factors = Vec::new();
    let mut rest = equation.clone();
    for root in roots.iter().filter_map(Real::as_rational) {
        let factor = Multivariate::variable(variable) - Multivariate::constant(root.clone());
        rest = rest.checked_div(&factor).unwrap_or(rest);
        factors.push(factor);
    }
    if factors.len() < roots.len() {
        if factors.is_empty() {
            return Ok(None);
        }
        factors.push(rest);
    }
    Ok(Some(factors))
}
