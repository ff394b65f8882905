//! What an equilibrium on one face must satisfy.
//!
//! The type at a cutoff is indifferent, and the types at the ends of a run prefer its action to every other. Actions
//! with positive odds are equally good and best. A continuous action meets its first-order condition, or is at a kink.

use super::face::Confinement;
use super::layout::Layout;
use super::model::{Role, Type};
use super::values::{Appraiser, Belief};
use selten_game::continuous::variable;
use selten_math::piecewise::{Cell, ZERO, no_polynomial};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Rational, Result};

/// One of several systems must hold. There is one for each piece of the payoffs, and each factor of an equation.
pub struct Condition {
    pub ways: Vec<System>,
    pub is_equation: bool,
}

/// Writes down the conditions of one face.
pub struct Conditions<'a, 'b> {
    pub appraiser: &'b mut Appraiser<'a>,
    pub face: &'b Confinement,
    pub all: Vec<Condition>,
}

/// A value for the mover's type or continuous action.
type At<'p> = Option<(usize, &'p Multivariate)>;

fn put(polynomial: &Multivariate, at: At) -> Multivariate {
    match at {
        Some((along, place)) => polynomial.substitute(along, place),
        None => polynomial.clone(),
    }
}

/// A polynomial with the sign of a formula.
fn signed(formula: &Formula) -> Result<Multivariate> {
    match formula.is_rational() {
        true => Ok(formula.numerator() * formula.denominator()),
        false => Err(no_polynomial()),
    }
}

impl<'a> Conditions<'a, '_> {
    fn layout(&self) -> &'a Layout<'a> {
        self.appraiser.layout
    }

    /// Whether one of them cannot hold.
    pub fn have_failed(&self) -> bool {
        self.all.last().is_some_and(|own| own.ways.is_empty())
    }

    /// Those of a decision that uses these places of its pattern.
    pub fn add(&mut self, decision: usize, belief: Belief, places: &[usize]) -> Result<()> {
        let model = self.layout().model;
        match &model.roles[decision] {
            Role::Known(_) => Ok(()),
            Role::Cutoffs(own) => self.add_cutoffs(decision, belief, own, places),
            Role::Number(_) => self.add_number(decision, belief),
            Role::Odds => {
                for other in (0..model.actions(decision)).filter(|&own| own != places[0]) {
                    let cells = self.appraiser.cells(decision, belief, [places[0], other])?;
                    match places.contains(&other) {
                        true => self.push(self.zeros(&cells, None, false)?, true),
                        false => self.push(self.nonnegative(&cells, None)?, false),
                    }
                }
                Ok(())
            }
        }
    }

    fn push(&mut self, mut ways: Vec<System>, is_equation: bool) {
        if self.have_failed() || ways.iter().any(|way| way.sides().next().is_none()) {
            return;
        }
        let mut known = rustc_hash::FxHashSet::default();
        ways.retain(|way| known.insert(way.clone()));
        self.all.push(Condition { ways, is_equation });
    }

    fn add_cutoffs(
        &mut self,
        decision: usize,
        belief: Belief,
        own: &Type,
        places: &[usize],
    ) -> Result<()> {
        let layout = self.layout();
        let pattern = &layout.patterns[decision];
        let is_talk = layout.model.talks[decision].is_some();
        let first = layout.unknowns(decision).start;
        let end = |end: &Option<Rational>| Multivariate::from(end.clone().unwrap_or_default());
        let mut ends = vec![end(&own.span.low)];
        ends.extend(
            places[..places.len() - 1]
                .iter()
                .map(|place| layout.unknown(first + place)),
        );
        ends.push(end(&own.span.high));

        let actions = Vec::from_iter(places.iter().map(|&place| pattern[place]));
        for (pair, cutoff) in actions.windows(2).zip(&ends[1..]) {
            let cells = self.appraiser.cells(decision, belief, [pair[0], pair[1]])?;
            let ways = self.crossings(decision, own, &cells, cutoff)?;
            self.push(ways, true);
        }

        // An end needs no inequality for the action beyond it. Of cheap messages, only neighbours are compared.
        let is_smooth = own.jumps.is_empty() && layout.model.is_regular;
        for (run, &action) in actions.iter().enumerate() {
            let mut others = Vec::from_iter(0..layout.model.actions(decision));
            others.retain(|&other| other != action);
            others.retain(|&other| {
                !is_talk || (other.abs_diff(action) == 1 && other < pattern.len())
            });
            for other in others {
                let cells = self.appraiser.cells(decision, belief, [action, other])?;
                let sides = [(run, run.wrapping_sub(1)), (run + 1, run + 1)];
                let is_open =
                    |own: &&(usize, usize)| !is_smooth || actions.get(own.1) != Some(&other);
                for &(end, _) in sides.iter().filter(is_open) {
                    let ways = self.nonnegative(&cells, Some((own.variable, &ends[end])))?;
                    self.push(ways, false);
                }
            }
        }
        Ok(())
    }

    /// The ways in which the lead of the lower action ends at a cutoff: it falls through zero, or it jumps.
    fn crossings(
        &self,
        decision: usize,
        own: &Type,
        cells: &[Cell],
        cutoff: &Multivariate,
    ) -> Result<Vec<System>> {
        let model = self.layout().model;
        let at = Some((own.variable, cutoff));
        let is_talk = model.talks[decision].is_some();
        let mut ways = Vec::new();
        for cell in cells {
            let zeros = self.zeros(std::slice::from_ref(cell), at, is_talk)?;
            if zeros.is_empty() || model.crossings[decision].is_single {
                ways.extend(zeros);
                continue;
            }
            let fall = Cell {
                region: cell.region.clone(),
                values: vec![-cell.values[0].derivative(own.variable)],
            };
            for falling in self.nonnegative(&[fall], at)? {
                ways.extend(zeros.iter().map(|zero| zero.and(&falling)));
            }
        }

        let jumps = own.jumps.iter();
        let mut walls = Vec::from_iter(jumps.map(|jump| cutoff - Multivariate::from(jump.clone())));
        for cell in cells.iter().filter(|_| !model.is_regular) {
            let sides = cell
                .region
                .sides()
                .filter(|side| side.degree_in(own.variable) > 0);
            walls.extend(sides.map(|side| put(&self.face.applied(side), at)));
        }
        for wall in walls
            .into_iter()
            .filter(|own| !own.is_zero() && self.face.decides(own))
        {
            let way = System::default().with(&wall, &ZERO);
            ways.extend(self.may_hold(&way)?.then_some(way));
        }
        Ok(ways)
    }

    fn add_number(&mut self, decision: usize, belief: Belief) -> Result<()> {
        let along = variable(decision);
        let chosen = self
            .layout()
            .unknown(self.layout().unknowns(decision).start);
        let at = Some((along, &chosen));
        let mut ways = Vec::new();
        for cell in self.appraiser.cells(decision, belief, [0, 0])?.iter() {
            let margin = Cell {
                region: cell.region.clone(),
                values: vec![cell.values[0].derivative(along)],
            };
            ways.extend(self.zeros(std::slice::from_ref(&margin), at, false)?);

            // On a wall, the payoff must not rise into the cell.
            for wall in cell.region.sides().filter(|own| own.degree_in(along) > 0) {
                let mut on_wall = margin.clone();
                on_wall.region.zero.push(wall.clone());
                on_wall.values[0] *= &Formula::from(-wall.derivative(along));
                ways.extend(self.nonnegative(&[on_wall], at)?);
            }
        }
        self.push(ways, true);
        Ok(())
    }

    /// The ways in which a function is zero. With `must_cross`, it may not be so for all types at once.
    fn zeros(&self, cells: &[Cell], at: At, must_cross: bool) -> Result<Vec<System>> {
        let mut ways = Vec::new();
        for cell in cells {
            let Some(closure) = self.closure(&cell.region, at)? else {
                continue;
            };
            signed(&cell.values[0])?;
            let mut value = self.face.applied(cell.values[0].numerator());
            if let Some((along, _)) = at.filter(|_| must_cross) {
                let factors = value.factorization().powers.into_iter().map(|own| own.0);
                let crossing = factors.filter(|own| own.degree_in(along) > 0);
                value = crossing.fold(Multivariate::one(), |product, own| product * own);
            }
            let value = put(&value, at);
            if value.is_zero() || !self.face.decides(&value) {
                ways.push(closure);
                continue;
            }
            for (factor, _) in value.factorization().powers {
                let mut way = closure.clone();
                way.zero.push(factor);
                ways.extend(self.may_hold(&way)?.then_some(way));
            }
        }
        Ok(ways)
    }

    /// The ways in which a function is not negative.
    fn nonnegative(&self, cells: &[Cell], at: At) -> Result<Vec<System>> {
        let mut ways = Vec::new();
        for cell in cells {
            let Some(mut way) = self.closure(&cell.region, at)? else {
                continue;
            };
            let mut value = put(&self.face.applied(&signed(&cell.values[0])?), at);
            for wall in way.zero.iter().filter(|own| own.degree() == 1) {
                if let [only] = wall.variables()[..] {
                    let root = -wall
                        .substitute(only, &Multivariate::ZERO)
                        .scaled(&wall.leading().recip());
                    value = value.substitute(only, &root);
                }
            }
            if !value.is_zero() && self.face.decides(&value) {
                let side = self.without_signed_factors(&value)?;
                if !side.as_constant().is_some_and(|own| own.is_positive()) {
                    way.nonnegative.push(side);
                }
            }
            ways.extend(self.may_hold(&way)?.then_some(way));
        }
        Ok(ways)
    }

    /// A polynomial with the same sign on the face.
    fn without_signed_factors(&self, polynomial: &Multivariate) -> Result<Multivariate> {
        let factorization = polynomial.factorization();
        let mut rest = Multivariate::from(factorization.scale);
        for (factor, exponent) in factorization.powers {
            let factor = if self.is_positive(&factor)? {
                Multivariate::one()
            } else if self.is_positive(&-&factor)? {
                -Multivariate::one()
            } else {
                factor
            };
            rest = rest * factor.pow(exponent);
        }
        Ok(rest)
    }

    /// True only if it is, on the whole face.
    fn is_positive(&self, polynomial: &Multivariate) -> Result<bool> {
        let mut otherwise = System::default();
        otherwise.nonnegative.push(-polynomial);
        Ok(polynomial.degree() == 1 && !self.may_hold(&otherwise)?)
    }

    /// What the closure of a cell asks of the face. Nothing if they do not meet.
    fn closure(&self, region: &System, at: At) -> Result<Option<System>> {
        let mut closure = region.map(0, &|side| put(&self.face.applied(side), at));
        closure.nonnegative.append(&mut closure.positive);
        let mut sides = closure.nonnegative.iter();
        if sides.any(|side| side.as_constant().is_some_and(|own| own.is_negative())) {
            return Ok(None);
        }

        let known = &self.face.region;
        let is_known = |side: &Multivariate| {
            let unit = |own: &Multivariate| own.scaled(&own.leading().abs().recip());
            side.degree() == 0 || known.inequalities().any(|own| unit(own) == unit(side))
        };
        closure
            .nonnegative
            .retain(|side| !is_known(side) && self.face.decides(side));
        closure
            .zero
            .retain(|side| !side.is_zero() && self.face.decides(side));
        Ok(self.may_hold(&closure)?.then_some(closure))
    }

    fn may_hold(&self, way: &System) -> Result<bool> {
        if way.sides().any(|side| side.degree() == 0) {
            return way
                .and(&self.face.region)
                .may_hold(self.layout().model.control);
        }
        let mut both = way.and(&self.face.region);
        let linked = both.take_linked(&way.occurring());
        Ok(way.sides().next().is_none() || linked.may_hold(self.layout().model.control)?)
    }
}
