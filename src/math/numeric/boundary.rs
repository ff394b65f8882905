//! Two-point boundary-value problems g(y)' = f(y), where g acts on each component alone and may level off. One
//! condition at the left end settles the first component, and the others are known at the right.
//!
//! Each component is collocated at the Chebyshev points but for the one that it comes from, which is stable in its own
//! direction however stiff it is. Newton's equations are solved by one sweep each way (Ascher, Mattheij and Russell,
//! Numerical Solution of Boundary Value Problems for Ordinary Differential Equations, 4.5).

use smallvec::{SmallVec, smallvec};

use super::Curve;
use super::chebyshev::Basis;
use crate::math::linear::Lu;
use crate::math::{Control, Error, Result};

/// The equations at one state.
pub struct Linearised {
    /// g, with its slope.
    pub levels: Vec<(f64, f64)>,
    /// f, and its Jacobian row by row.
    pub rates: Vec<f64>,
    pub jacobian: Vec<f64>,
}

pub trait BoundaryProblem {
    /// What is worked out at one state.
    type Local;

    /// The size of the first component; the others are of about size 1.
    fn unit(&self) -> f64;
    fn examine(&self, state: &[f64]) -> Result<Self::Local>;
    fn linearise(&self, local: &Self::Local) -> Linearised;
    /// What must be zero at the left end, and its gradient.
    fn condition(&self, local: &Self::Local) -> Result<(f64, Vec<f64>)>;
    /// The state plus a change, to first order. A path that bends with the problem lets Newton's method go farther.
    fn moved(&self, state: &[f64], local: &Self::Local, change: &[f64]) -> Result<Vec<f64>>;
    /// Whether Newton's method may go this far in one step.
    fn is_near(&self, from: &Self::Local, to: &Self::Local) -> bool;
    /// Whether so little happens here that differences of the first order will do. They never overshoot.
    fn is_quiet(&self, local: &Self::Local) -> bool;
    /// How much such a change of the state matters.
    fn size(&self, local: &Self::Local, change: &[f64]) -> f64;
}

/// A trial solution: the state at each point of each piece of a mesh.
pub struct Collocation<'a, P: BoundaryProblem> {
    problem: &'a P,
    mesh: Vec<f64>,
    basis: Basis,
    /// Neighbouring pieces share the state at their common end.
    states: Vec<Vec<f64>>,
    locals: Vec<P::Local>,
    /// By piece, whether its slopes are differences between neighbouring points. They are where the
    /// problem is quiet, and where g levels off, since the polynomial's equations may then have no solution.
    first_order: Vec<bool>,
}

/// Changes as `fixed + share · d`, where d is the change of the first component at the left of their piece.
struct Affine {
    fixed: Vec<f64>,
    share: Vec<f64>,
}

/// By how much the slope of g may vary over a piece of full order.
const MAX_LEVELLING: f64 = 12.0;
const MAX_HALVINGS: usize = 40;
const MAX_NEWTON_STEPS: usize = 150;

fn diverged() -> Error {
    Error::Failed("Newton's method did not converge on the boundary-value problem".into())
}

/// Where a solution of this degree has its states.
pub fn collocation_points(mesh: &[f64], degree: usize) -> Vec<f64> {
    let basis = Basis::new(degree);
    std::iter::once(mesh[0])
        .chain(mesh.windows(2).flat_map(|ends| basis.points(ends[0], ends[1]).split_off(1)))
        .collect()
}

impl<'a, P: BoundaryProblem> Collocation<'a, P> {
    /// From a guess at each of the [`collocation_points`]. The last holds the values at the right end.
    pub fn new(problem: &'a P, mesh: Vec<f64>, degree: usize, states: Vec<Vec<f64>>) -> Result<Self> {
        let locals = states.iter().map(|state| problem.examine(state)).collect::<Result<Vec<_>>>()?;
        let quiet = locals.iter().step_by(degree).skip(1).take_while(|local| problem.is_quiet(local)).count();
        let first_order = (1..mesh.len()).map(|end| end <= quiet).collect();
        Ok(Collocation { problem, mesh, basis: Basis::new(degree), states, locals, first_order })
    }

    /// On another mesh with the same ends. Where `between` strays, a nearby state stands in.
    pub fn resampled(&self, mesh: Vec<f64>, degree: usize, between: &dyn Fn(f64) -> Vec<f64>) -> Result<Self> {
        let points = collocation_points(&self.mesh, self.basis.degree());
        let state = |x: f64| {
            let next = points.partition_point(|&point| point < x).min(points.len() - 1);
            if points[next] == x || next == 0 {
                return Ok(self.states[next].clone());
            }
            let (nearest, state) = (next - usize::from(x - points[next - 1] < points[next] - x), between(x));
            let is_near = self.problem.is_near(&self.locals[nearest], &self.problem.examine(&state)?);
            Ok(if is_near { state } else { self.states[nearest].clone() })
        };
        let states = collocation_points(&mesh, degree).into_iter().map(state).collect::<Result<_>>()?;
        Collocation::new(self.problem, mesh, degree, states)
    }

    pub fn mesh(&self) -> &[f64] {
        &self.mesh
    }

    pub fn is_first_order(&self, piece: usize) -> bool {
        self.first_order[piece]
    }

    /// At the ends of the pieces.
    pub fn at_mesh(&self) -> impl Iterator<Item = &P::Local> {
        self.locals.iter().step_by(self.basis.degree())
    }

    pub fn curve(&self, quantity: &dyn Fn(&P::Local) -> f64) -> Curve {
        let (degree, values): (_, Vec<_>) = (self.basis.degree(), self.locals.iter().map(quantity).collect());
        Curve {
            breaks: self.mesh.clone(),
            knots: values.iter().step_by(degree).copied().collect(),
            pieces: values.windows(degree + 1).step_by(degree).map(|piece| self.basis.coefficients(piece)).collect(),
            error: 0.0,
        }
    }

    /// Takes Newton steps until none is larger than `tolerance`. Each point's step is shortened on its own, because
    /// the scale of a solution may differ by many orders of magnitude along the mesh.
    pub fn solved(mut self, tolerance: f64, control: &Control) -> Result<Self> {
        for _ in 0..MAX_NEWTON_STEPS {
            let (changes, problem, mut largest) = (self.newton_step(control)?, self.problem, 0f64);
            for ((state, local), mut change) in self.states.iter_mut().zip(&mut self.locals).zip(changes) {
                control.check()?;
                if change.iter().any(|entry| !entry.is_finite()) {
                    return Err(diverged());
                }
                largest = largest.max(problem.size(local, &change));
                for _ in 0..MAX_HALVINGS {
                    let moved = problem.moved(state, local, &change)?;
                    let there = problem.examine(&moved)?;
                    if problem.is_near(local, &there) {
                        (*state, *local) = (moved, there);
                        break;
                    }
                    change.iter_mut().for_each(|entry| *entry /= 2.0);
                }
            }
            if largest <= tolerance {
                return Ok(self);
            }
        }
        Err(diverged())
    }

    fn newton_step(&mut self, control: &Control) -> Result<Vec<Vec<f64>>> {
        let (dimension, degree) = (self.states[0].len(), self.basis.degree());
        let mut above = Affine { fixed: vec![0.0; dimension], share: vec![0.0; dimension] };
        let mut solved = Vec::new();
        for piece in (0..self.mesh.len() - 1).rev() {
            control.check()?;
            let unknowns = self.eliminate(piece, &above).ok_or_else(diverged)?;
            above = Affine { fixed: unknowns.fixed[..dimension].to_vec(), share: unknowns.share[..dimension].to_vec() };
            solved.push(unknowns);
        }
        let (residual, gradient) = self.problem.condition(&self.locals[0])?;
        let along =
            |changes: &[f64]| gradient.iter().zip(changes).skip(1).map(|(slope, change)| slope * change).sum::<f64>();
        let mut changes = vec![vec![0.0; dimension]; self.states.len()];
        changes[0][0] = -(residual + along(&above.fixed)) / (gradient[0] + along(&above.share));
        for (piece, unknowns) in solved.iter().rev().enumerate() {
            let entering = changes[piece * degree][0];
            for (k, (fixed, share)) in unknowns.fixed.iter().zip(&unknowns.share).enumerate() {
                let (point, component) = (k / dimension, k % dimension);
                changes[piece * degree + point + usize::from(component == 0)][component] = fixed + share * entering;
            }
        }
        Ok(changes)
    }

    /// The points of a piece, with their weights in the slope at one of them.
    fn stencil(&self, piece: usize, point: usize, component: usize) -> SmallVec<[(usize, f64); 9]> {
        if !self.first_order[piece] {
            return self.basis.slopes[point].iter().copied().enumerate().collect();
        }
        let upwind = if component == 0 { point - 1 } else { point + 1 };
        let weight = 1.0 / (self.basis.nodes[point] - self.basis.nodes[upwind]);
        smallvec![(point, weight), (upwind, -weight)]
    }

    /// A piece's unknown changes, point by point: the first component's from the second point on, and the others' up
    /// to the last but one. `above` ties the others to the first at the last point.
    fn eliminate(&mut self, piece: usize, above: &Affine) -> Option<Affine> {
        let (dimension, degree) = (self.states[0].len(), self.basis.degree());
        let (size, width) = (dimension * degree, self.mesh[piece + 1] - self.mesh[piece]);
        let unknown = |point: usize, component: usize| (point - usize::from(component == 0)) * dimension + component;
        let (mut matrix, mut fixed, mut share) = (vec![0.0; size * size], vec![0.0; size], vec![0.0; size]);
        let equations: Vec<_> =
            self.locals[piece * degree..][..=degree].iter().map(|local| self.problem.linearise(local)).collect();
        self.first_order[piece] |= (1..dimension).any(|component| {
            let slopes = equations[..degree].iter().map(|equation| equation.levels[component].1);
            slopes.clone().fold(0.0, f64::max) > MAX_LEVELLING * slopes.fold(f64::INFINITY, f64::min)
        });
        for (point, Linearised { levels, rates, jacobian }) in equations.iter().enumerate() {
            for component in (0..dimension).filter(|&c| point != if c == 0 { 0 } else { degree }) {
                let (row, stencil) = (unknown(point, component), self.stencil(piece, point, component));
                let level = |at: usize| equations[at].levels[component];
                let rise: f64 = stencil.iter().map(|&(at, entry)| entry * (level(at).0 - levels[component].0)).sum();
                fixed[row] = width * rates[component] - rise;
                let along = stencil.iter().map(|&(at, entry)| (at, component, entry * level(at).1));
                let across = (0..dimension).map(|of| (point, of, -width * jacobian[component * dimension + of]));
                for (at, of, entry) in along.chain(across) {
                    if (at, of) == (0, 0) {
                        share[row] -= entry;
                    } else if at == degree && of > 0 {
                        fixed[row] -= entry * above.fixed[of];
                        matrix[row * size + unknown(degree, 0)] += entry * above.share[of];
                    } else {
                        matrix[row * size + unknown(at, of)] += entry;
                    }
                }
            }
        }
        // Pivots are chosen by size, so all the equations must be in like units.
        for row in (0..size).step_by(dimension) {
            let entries = matrix[row * size..][..size].iter_mut().chain([&mut fixed[row], &mut share[row]]);
            entries.for_each(|entry| *entry /= self.problem.unit());
        }
        let factors = Lu::new(matrix, size)?;
        Some(Affine { fixed: factors.solve(&fixed), share: factors.solve(&share) })
    }
}
