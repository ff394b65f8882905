//! A set of values of the unknowns, given by the signs of some polynomials.

use std::cmp::Ordering;

use super::bounds::Bounds;
use super::class::Class;
use selten_math::linear::rank;
use selten_math::lp::{Program, Relation};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::systems::{Point, System};
use selten_math::{Control, Rational, Result};

/// A region is solved by algebra only up to these products of degrees: of its equations, and of all its conditions.
const MAX_ROOTS: usize = 32;
const MAX_DEGREES: usize = 128;
/// The most unknowns among which algebra looks for a sample. A region that no equation pins is far harder.
const MAX_SAMPLED_UNKNOWNS: usize = 3;

#[derive(Clone)]
pub(super) struct Region {
    /// Bounds, guards, and the equations for the values that are linear.
    pub conditions: System,
    /// The equations for the values that are not. A sample need not meet them.
    pub curved: Vec<Multivariate>,
}

/// By unknown, the ends of its range.
pub(super) type Ranges = Vec<(Rational, Rational)>;

pub(super) enum Sample {
    Empty,
    Inside(Vec<Rational>),
    /// It may have members, but no rational one was found.
    Undecided,
}

impl Region {
    pub fn everything(unknowns: usize) -> Region {
        Region {
            conditions: System {
                variables: unknowns,
                ..System::default()
            },
            curved: Vec::new(),
        }
    }

    /// The values within the bounds, and their ranges if all have two ends.
    pub fn feasible(class: &Class) -> (Region, Option<Ranges>) {
        let bounds = Bounds::new(class.game);
        let mut region = Region::everything(class.unknowns());
        let sides = &mut region.conditions.nonnegative;
        let mut ranges = Vec::new();
        for member in 0..class.members.len() {
            let mut sum = Multivariate::ZERO;
            for (player, unknown) in class.unknowns_of(member).enumerate() {
                let value = Multivariate::variable(unknown);
                let low = bounds.lows[player].clone();
                let high = bounds.highs[player].clone();
                ranges.push(low.clone().zip(high.clone()));
                sides.extend(low.map(|low| &value - Multivariate::constant(low)));
                sides.extend(high.map(|high| Multivariate::constant(high) - &value));
                sum += &value;
            }
            let total = bounds.total.clone();
            sides.extend(total.map(|total| Multivariate::constant(total) - sum));
        }
        (region, ranges.into_iter().collect())
    }

    pub fn with(&self, guard: &Multivariate, sign: Ordering) -> Region {
        let mut part = self.clone();
        part.conditions.require(guard, sign);
        part
    }

    pub fn with_equations(&self, equations: Vec<Multivariate>) -> Region {
        let mut part = self.clone();
        for equation in equations {
            match equation.degree() {
                0 | 1 => part.conditions.zero.push(equation),
                _ => part.curved.push(equation),
            }
        }
        part
    }

    /// Whether a guard is evidently of this sign throughout.
    pub fn implies(&self, guard: &Multivariate, sign: Ordering, control: &Control) -> Result<bool> {
        let mut contrary = self.conditions.clone();
        match sign {
            Ordering::Equal => return Ok(contrary.zero.contains(guard)),
            Ordering::Less if contrary.positive.contains(&-guard) => return Ok(true),
            Ordering::Greater if contrary.positive.contains(guard) => return Ok(true),
            Ordering::Less => contrary.nonnegative.push(guard.clone()),
            Ordering::Greater => contrary.nonnegative.push(-guard),
        }
        Ok(!contrary.may_hold(control)?)
    }

    pub fn sample(&self, ranges: Option<&Ranges>, control: &Control) -> Result<Sample> {
        let Some(point) = self.linear_sample(control)? else {
            return Ok(Sample::Empty);
        };
        if self.conditions.holds_at(&point) {
            return Ok(Sample::Inside(point));
        }
        if !self.conditions.may_hold(control)? {
            return Ok(Sample::Empty);
        }

        // Where a guard is curved, algebra looks for a member. It is enough that none meets the other equations.
        let ranges = ranges.filter(|own| own.len() <= MAX_SAMPLED_UNKNOWNS);
        let Some((points, is_all)) = solve(&self.conditions, ranges, control)? else {
            return Ok(Sample::Undecided);
        };
        let mut nearby = points.iter().map(Point::nearby);
        if let Some(point) = nearby.find(|point| self.conditions.holds_at(point)) {
            return Ok(Sample::Inside(point));
        }
        let is_empty = (points.is_empty() && is_all)
            || matches!(self.solve(ranges, control)?, Some((points, true)) if points.is_empty());
        Ok(if is_empty {
            Sample::Empty
        } else {
            Sample::Undecided
        })
    }

    /// A point that meets the linear conditions, as far inside the strict ones as can be.
    fn linear_sample(&self, control: &Control) -> Result<Option<Vec<Rational>>> {
        let System {
            variables,
            zero,
            nonnegative,
            positive,
        } = &self.conditions;
        let mut program = Program::new();
        program.free_variables(*variables);
        let margin = program.variable();
        program.constrain([(margin, Rational::ONE)], Relation::AtMost, Rational::ONE);
        for (sides, relation, share) in [
            (zero, Relation::Equal, Rational::ZERO),
            (nonnegative, Relation::AtLeast, Rational::ZERO),
            (positive, Relation::AtLeast, -Rational::ONE),
        ] {
            for side in sides.iter().filter(|side| side.degree() <= 1) {
                let terms = self.slopes(side).into_iter().enumerate();
                let terms = terms.chain([(margin, share.clone())]);
                program.constrain(terms, relation, -side.coefficient(&Monomial::default()));
            }
        }
        let best = program.maximize([(margin, Rational::ONE)], control)?;
        let best = best.optimum().filter(|best| best.value.is_positive());
        Ok(best.map(|best| best.primal[..*variables].to_vec()))
    }

    fn slopes(&self, side: &Multivariate) -> Vec<Rational> {
        let unknowns = 0..self.conditions.variables;
        unknowns
            .map(|unknown| side.coefficient(&Monomial::power(unknown, 1)))
            .collect()
    }

    /// Whether its linear equations alone leave at most one point.
    pub fn is_pinned(&self, control: &Control) -> Result<bool> {
        let linear = self.conditions.zero.iter().filter(|own| own.degree() == 1);
        let matrix = Vec::from_iter(linear.map(|own| self.slopes(own)));
        let unknowns = self.conditions.variables;
        Ok(matrix.len() >= unknowns && rank(&matrix, control)? == unknowns)
    }

    /// Members that meet all its equations, and whether there are no others. Nothing if that is past the limits.
    pub fn solve(
        &self,
        ranges: Option<&Ranges>,
        control: &Control,
    ) -> Result<Option<(Vec<Point>, bool)>> {
        let mut system = self.conditions.clone();
        system.zero.extend_from_slice(&self.curved);
        solve(&system, ranges, control)
    }
}

fn solve(
    system: &System,
    ranges: Option<&Ranges>,
    control: &Control,
) -> Result<Option<(Vec<Point>, bool)>> {
    let times_degree =
        |product: usize, side: &Multivariate| product.saturating_mul(side.degree().max(1));
    let roots = system.zero.iter().fold(1, times_degree);
    let is_small =
        roots <= MAX_ROOTS && system.inequalities().fold(roots, times_degree) <= MAX_DEGREES;
    let Some(ranges) = ranges.filter(|_| is_small) else {
        return Ok(None);
    };

    // The ranges become the unit cube.
    let mut values = Vec::new();
    let mut cube = Vec::new();
    for (unknown, (low, high)) in ranges.iter().enumerate() {
        let share = Multivariate::variable(unknown);
        let width = if low < high {
            high - low
        } else {
            Rational::ONE
        };
        values.push(Multivariate::constant(low.clone()) + share.scaled(&width));
        cube.push(Multivariate::one() - &share);
        cube.push(share);
    }
    let mut on_cube = system.map(ranges.len(), &|side| side.compose(&values));
    on_cube.nonnegative.extend(cube);

    let solutions = on_cube.solve(control)?;
    let points = solutions.samples().map(|point| point.image(&values));
    let is_all = !solutions.undecided && solutions.continua.is_empty();
    Ok(Some((points.collect(), is_all)))
}
