//! Any kind of equilibrium of any small tree, for every value of a parameter.
//!
//! The values at which the pattern may change are derived. Between two of them the ordinary solver is asked once, and
//! each corner that it lists is matched with its formula. At an irrational one the formulas themselves are the answer.

use super::curves::{Curves, agree_at, sign};
use super::{Sweep, Transition, assemble, dominance};
use crate::beliefs::{Concept, Goal, Request};
use crate::set::{Completeness, Links, ProfileSet, Reason, number_distinct};
use itertools::Itertools;
use selten_game::tree::{Node, ParametricTree};
use selten_math::algebraic::rational_between;
use selten_math::polynomial::Quotient;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::parametric::{Candidate, CheckedRegime, Regime, Span, check_plans};
use std::cmp::Ordering;

/// A change that only a search finds is placed to this many binary digits, and must then be a simple fraction.
const SEARCHED_BITS: i64 = 36;

/// What the words of a query add to the conditions of its concept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    Nothing,
    /// Something that changes only where those conditions do, such as strictness.
    Steady,
    /// Comparisons of pure and mixed strategies in the strategic form.
    Dominance,
    /// Anything else. The changes that it makes are searched for.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Sought {
    pub goal: Goal,
    pub pure: bool,
    pub symmetric: bool,
    pub filter: Filter,
}

/// An equilibrium at one value.
#[derive(Clone, Debug)]
pub struct Solved {
    /// By move.
    pub profile: Vec<Real>,
    pub payoffs: Vec<Real>,
}

/// A corner that follows no rational function, as it is at one value of its regime.
#[derive(Clone, Debug)]
pub struct Unmatched {
    pub value: Rational,
    pub solved: Solved,
    pub component: usize,
}

pub struct Traced {
    /// An end of the range at which there is no game is in none of them.
    pub regimes: Vec<CheckedRegime<Vec<Quotient>>>,
    /// By regime.
    pub unmatched: Vec<Vec<Unmatched>>,
    pub completeness: Completeness,
}

/// The corners on one span, or at one value.
#[derive(Clone, Default)]
struct Section {
    formulas: Vec<Candidate<Vec<Quotient>>>,
    unmatched: Vec<Unmatched>,
}

/// The ordinary solver, which is given a value of the parameter.
pub type Probe<'a> = &'a mut dyn FnMut(&Rational) -> Result<ProfileSet<Solved>>;

struct Tracer<'a> {
    game: &'a ParametricTree,
    sought: Sought,
    curves: Curves,
    probe: Probe<'a>,
    completeness: Completeness,
}

impl Solved {
    pub fn follows(&self, formulas: &[Quotient], value: &Rational) -> bool {
        let mut pairs = self.profile.iter().zip(formulas);
        pairs.all(|(odds, formula)| {
            odds.as_rational()
                .is_some_and(|odds| formula.at(value).as_ref() == Some(odds))
        })
    }

    fn support(&self) -> Vec<bool> {
        self.profile
            .iter()
            .map(|odds| !odds.as_rational().is_some_and(Rational::is_zero))
            .collect()
    }
}

impl Section {
    fn components(&self) -> impl Iterator<Item = usize> {
        let formulas = self.formulas.iter().map(|own| own.component);
        formulas.chain(self.unmatched.iter().map(|own| own.component))
    }

    /// Whether the corners of the two can be paired off, with their components. Those without formulas go by support.
    fn matches(&self, other: &Section, is_twin: impl Fn(&[Quotient], &[Quotient]) -> bool) -> bool {
        let supports = other
            .formulas
            .iter()
            .map(|own| own.profile.iter().map(|odds| !odds.is_zero()).collect_vec());
        let supports =
            Vec::from_iter(supports.chain(other.unmatched.iter().map(|own| own.solved.support())));
        let mut places = Vec::new();
        for own in &self.formulas {
            places.extend(
                other
                    .formulas
                    .iter()
                    .position(|other| is_twin(&own.profile, &other.profile)),
            );
        }
        for own in &self.unmatched {
            let free = (0..supports.len())
                .find(|place| !places.contains(place) && supports[*place] == own.solved.support());
            places.extend(free);
        }
        let components = Vec::from_iter(other.components());
        places.len() == supports.len()
            && places.iter().all_unique()
            && number_distinct(places.iter().map(|&place| components[place])).1
                == number_distinct(self.components()).1
    }

    fn is_same(&self, other: &Section) -> bool {
        self.unmatched.len() == other.unmatched.len()
            && self.matches(other, |own, other| own == other)
    }

    /// Whether the corners at a value are just the limits of these, with the same supports.
    fn tends_to(&self, here: &Section, value: &Real) -> bool {
        let keeps_support = |own: &[Quotient]| {
            own.iter()
                .all(|odds| odds.is_zero() || sign(odds, value) == Some(Ordering::Greater))
        };
        self.matches(here, |own, other| {
            keeps_support(own) && agree_at(own, other, value)
        })
    }
}

/// The game's tree must be the one at a value inside the range at which no probability of chance happens to be 0.
pub fn trace(
    game: &ParametricTree,
    range: [Rational; 2],
    sought: Sought,
    probe: Probe,
    control: &Control,
) -> Result<Traced> {
    let [from, to] = range.clone();
    let mut sweep = Sweep::new(from, to, control)?;
    for number in game.numbers.iter().flatten() {
        sweep.require_nonzero_except(number.denominator(), &range)?;
    }
    let request = Request {
        pure: sought.pure,
        symmetric: sought.symmetric,
        ..Request::default()
    };
    let curves = Curves::new(game, sought.goal, request, &mut sweep, control)?;
    let mut tracer = Tracer {
        game,
        sought,
        curves,
        probe,
        completeness: Completeness::Complete,
    };

    let mut spans = Vec::new();
    for [low, high] in tracer.critical_values(&mut sweep, control)?.array_windows() {
        control.report("spans of the parameter", spans.len() as u64, None)?;
        tracer.add_spans(low, high, &mut spans)?;
    }
    let mut left_out = Vec::new();
    let at = |value: &Real, sides: [Option<&Section>; 2]| match tracer.transition(value, sides) {
        Err(Error::Invalid(_)) if sides.iter().any(Option::is_none) => {
            left_out.push(value.clone());
            Ok(Transition {
                is_covered: [false; 2],
                answer: Section::default(),
            })
        }
        transition => transition,
    };
    let mut regimes = assemble(spans, at, |section| Ok(section.clone()), Section::is_same)?;
    regimes.retain(|regime| !left_out.iter().any(|end| regime.span.contains(end)));

    let unmatched = regimes
        .iter()
        .map(|regime| regime.answer.unmatched.clone())
        .collect();
    let formulas = regimes.into_iter().map(|Regime { span, answer }| Regime {
        span,
        answer: answer.formulas,
    });
    let by_subgames = !matches!(sought.goal, Goal::Nash | Goal::Beliefs(Concept::Weak));
    let regimes = check_plans(game, formulas.collect(), by_subgames, control)?;
    Ok(Traced {
        regimes,
        unmatched,
        completeness: tracer.completeness,
    })
}

impl Tracer<'_> {
    /// In order, with the ends of the range.
    fn critical_values(&mut self, sweep: &mut Sweep, control: &Control) -> Result<Vec<Real>> {
        let game = self.game;
        let draws =
            (0..game.numbers.len()).filter(|&node| matches!(game.tree.node(node), Node::Chance(_)));
        let mut formulas = Vec::from_iter(draws.flat_map(|node| game.numbers[node].clone()));
        if self.sought.filter >= Filter::Dominance {
            match dominance::minors(game, control)? {
                Some(minors) => formulas.extend(minors),
                None => self.sought.filter = Filter::Other,
            }
        }
        if self.sought.filter == Filter::Other {
            self.completeness.note(Reason::SampledParameter);
        }

        let mut values = std::mem::take(&mut self.curves.critical);
        values.extend([&sweep.from, &sweep.to].map(|end| Real::from(end.clone())));
        for formula in formulas {
            values.extend_from_slice(sweep.roots(formula.numerator())?);
        }
        values.sort_by(Real::compare);
        values.dedup_by(|a, b| a.compare(b).is_eq());
        Ok(values)
    }

    /// What the ordinary solver lists. With `is_alone`, a corner need have no formula for the values nearby.
    fn section(&mut self, value: &Rational, is_alone: bool) -> Result<Section> {
        let found = (self.probe)(value)?;
        if found.completeness.is_stopped() {
            return Err(Error::Stopped);
        }
        self.completeness.include(found.completeness);
        let mut section = Section::default();
        for (solved, &component) in found.corners.into_iter().zip(found.components.by_corner()) {
            let constants = solved
                .profile
                .iter()
                .map(|odds| Some(odds.as_rational()?.clone().into()));
            let curves = self
                .curves
                .all
                .iter()
                .filter(|curve| solved.follows(&curve.profile, value));
            let mut curves = curves.filter(|curve| curve.holds_at(&value.clone().into()));
            match if is_alone {
                constants.collect()
            } else {
                curves.next().map(|curve| curve.profile.clone())
            } {
                Some(profile) => section.formulas.push(Candidate { profile, component }),
                None => section.unmatched.push(Unmatched {
                    value: value.clone(),
                    solved,
                    component,
                }),
            }
        }
        Ok(section)
    }

    /// Adds the span between two critical values, or its parts if a filter changes the answer inside it.
    fn add_spans(
        &mut self,
        low: &Real,
        high: &Real,
        spans: &mut Vec<Regime<Section>>,
    ) -> Result<()> {
        let middle = rational_between(low, high).expect("the values differ");
        let answer = self.section(&middle, false)?;
        for end in [low, high]
            .into_iter()
            .filter(|_| self.sought.filter == Filter::Other)
            .collect_vec()
        {
            let near = near_end(end, &middle);
            if !self.section(&near, false)?.is_same(&answer) {
                let change = self.change_between(middle, near, &answer)?.into();
                self.add_spans(low, &change, spans)?;
                return self.add_spans(&change, high, spans);
            }
        }
        spans.push(Regime {
            span: Span::open(low.clone(), high.clone()),
            answer,
        });
        Ok(())
    }

    /// By bisection, from a value with this answer to one with another.
    fn change_between(
        &mut self,
        mut same: Rational,
        mut other: Rational,
        answer: &Section,
    ) -> Result<Rational> {
        let precision = Rational::from(2).pow(-SEARCHED_BITS);
        while (&same - &other).abs() > precision {
            let middle = (&same + &other) / Rational::from(2);
            if self.section(&middle, false)?.is_same(answer) {
                same = middle;
            } else {
                other = middle;
            }
        }
        let ends = [&same - &precision, &same + &precision].map(Real::from);
        let simplest = rational_between(&ends[0], &ends[1])
            .filter(|own| own.denominator() < (1i64 << (SEARCHED_BITS / 3)).into());
        simplest.ok_or_else(|| {
            Error::Limit(format!(
                "the equilibria change near {}, at a value that could not be found exactly",
                same.to_f64()
            ))
        })
    }

    fn transition(
        &mut self,
        value: &Real,
        sides: [Option<&Section>; 2],
    ) -> Result<Transition<Section>> {
        let answer = match value.as_rational() {
            Some(value) => self.section(value, true)?,
            None => self.at_irrational(value, &Vec::from_iter(sides.into_iter().flatten())),
        };
        let is_covered = sides.map(|side| side.is_some_and(|near| near.tends_to(&answer, value)));
        Ok(Transition { is_covered, answer })
    }

    /// The limits of the corners on either side, and the corners that there are only at this value.
    fn at_irrational(&mut self, value: &Real, sides: &[&Section]) -> Section {
        let listed = sides
            .iter()
            .flat_map(|side| &side.formulas)
            .map(|own| &own.profile);
        let valid = Vec::from_iter(self.curves.all.iter().filter(|curve| curve.holds_at(value)));
        let new = valid
            .iter()
            .filter(|curve| curve.is_confined_to(value) && self.is_reduced(&curve.profile));
        let mut profiles: Vec<&Vec<Quotient>> = Vec::new();
        for profile in listed.chain(
            new.map(|curve| &curve.profile)
                .filter(|_| self.sought.filter == Filter::Nothing),
        ) {
            if !profiles.iter().any(|known| agree_at(known, profile, value)) {
                profiles.push(profile);
            }
        }

        // Corners are connected through the faces that they share.
        let mut faces = Vec::new();
        for curve in &valid {
            let place = profiles
                .iter()
                .position(|own| agree_at(own, &curve.profile, value));
            faces.push((
                place,
                Vec::from_iter(curve.faces_at(value).map(|face| profiles.len() + face)),
            ));
        }
        let mut links = Links::new(
            faces
                .iter()
                .flat_map(|own| &own.1)
                .max()
                .map_or(profiles.len(), |last| last + 1),
        );
        for (place, own) in faces {
            links.join_all(&Vec::from_iter(place.into_iter().chain(own)));
        }
        let components = links.components();
        let formulas = profiles
            .into_iter()
            .enumerate()
            .map(|(place, profile)| Candidate {
                profile: profile.clone(),
                component: components.of(place),
            });
        let mut section = Section {
            formulas: formulas.collect(),
            unmatched: Vec::new(),
        };

        // Nothing can be told of a filter, or of a corner without a formula, unless the value changes nothing.
        if sides.iter().any(|side| !side.unmatched.is_empty())
            || self.sought.filter > Filter::Nothing
        {
            if sides[0].is_same(sides[sides.len() - 1])
                && section.formulas.len() == sides[0].formulas.len()
            {
                section = sides[0].clone();
            }
            self.completeness.note(Reason::IrrationalParameter);
        }
        section
    }

    /// Whether a Nash equilibrium takes the first action wherever a player's own moves never lead, as listed ones do.
    fn is_reduced(&self, profile: &[Quotient]) -> bool {
        let tree = &*self.game.tree;
        let mut is_made = Vec::new();
        for (infoset, parent) in tree.parent_moves().into_iter().enumerate() {
            let is_reached = parent.is_none_or(|own| is_made[own]);
            if self.sought.goal == Goal::Nash
                && !is_reached
                && !profile[tree.moves(infoset).start].is_one()
            {
                return false;
            }
            is_made.extend(
                tree.moves(infoset)
                    .map(|own| is_reached && !profile[own].is_zero()),
            );
        }
        true
    }
}

/// A value between an end and the middle of a span, close to the end.
fn near_end(end: &Real, middle: &Rational) -> Rational {
    let mut near = middle.clone();
    for _ in 0..12 {
        let half = Rational::from_f64((end.to_f64() + near.to_f64()) / 2.0).unwrap_or_default();
        let ends = [end.clone(), half.into()]
            .into_iter()
            .sorted_by(Real::compare)
            .collect_vec();
        let is_inside = |own: &Rational| {
            end.compare(&own.clone().into()) == end.compare(&middle.clone().into())
        };
        near = rational_between(&ends[0], &ends[1])
            .filter(is_inside)
            .unwrap_or(near);
    }
    near
}
