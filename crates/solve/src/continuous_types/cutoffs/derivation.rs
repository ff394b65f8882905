//! The equations that one equilibrium solves, for a reader.

use super::layout::Layout;
use super::model::{Model, Role};
use super::numerical::Spot;
use super::values::{Appraiser, Belief};
use super::{Search, Solution, symmetry};
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::Play;
use selten_math::elementary::Point;
use selten_math::piecewise::{Piecewise, no_polynomial};
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational, Real, Result};

/// The formulas are in the game's variables, and from its spare one on, in the unknowns.
pub enum Step {
    /// The type at a cutoff expects the same from two actions.
    Cutoff {
        unknown: usize,
        actions: [usize; 2],
        payoffs: [Formula; 2],
    },
    /// What each action is expected to pay a mover without a type, with whether it is taken.
    Odds(Vec<(Formula, bool)>),
    /// The slope of the expected payoff in a continuous action.
    Margin { unknown: usize, slope: Formula },
    /// The mean of a hidden draw, by Bayes' rule.
    Belief { draw: usize, mean: Formula },
}

pub struct Derivation {
    /// The unknowns that are not at an end, each with its decision and its place there.
    pub unknowns: Vec<(usize, usize, usize)>,
    /// With their decisions.
    pub steps: Vec<(usize, Step)>,
}

impl Derivation {
    pub fn new(
        game: &Continuous,
        search: Search,
        solution: &Solution,
        control: &Control,
    ) -> Result<Derivation> {
        let model = Model::new(game, search.concept, control)?;
        let mirrors = symmetry::mirrors(&model, search.is_symmetric)?;
        let layout = Layout::new(&model, solution.patterns.clone(), &mirrors);
        let mut deriver = Deriver::new(&layout, &solution.values);
        for decision in layout.movers() {
            deriver.add(decision)?;
        }
        Ok(deriver.derivation)
    }
}

/// Whether at each cutoff of an exact solution, the lead of one action over the other has a slope in the type.
pub(super) fn crosses_strictly(layout: &Layout, values: &[Real]) -> Result<bool> {
    let mut deriver = Deriver::new(layout, values);
    for decision in layout
        .movers()
        .filter(|&own| layout.model.type_at(own).is_some())
    {
        let appraised = deriver.appraiser.values(decision, Belief::Bayes)?;
        let pattern = &layout.patterns[decision];
        for pair in layout.used_places(decision, values).windows(2) {
            let Some((along, cutoff)) =
                deriver.at(appraised.along, layout.unknowns(decision).start + pair[0])
            else {
                continue;
            };
            let lead = appraised.lead(pattern[pair[0]], pattern[pair[1]]);
            let point = Point {
                values: &|own| {
                    values[own.checked_sub(layout.variable(0)).unwrap_or(cutoff)].clone()
                },
                control: layout.model.control,
            };
            let slope = deriver.spot.formula(&lead).derivative(along);
            if point.sign(&slope)?.is_none_or(|sign| sign.is_eq()) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

struct Deriver<'a> {
    appraiser: Appraiser<'a>,
    values: &'a [Real],
    /// By unknown: itself if it is shown, and otherwise what it equals.
    shown: Vec<Formula>,
    spot: Spot,
    derivation: Derivation,
}

impl<'a> Deriver<'a> {
    fn new(layout: &'a Layout<'a>, values: &'a [Real]) -> Deriver<'a> {
        let mut shown = Vec::from_iter(values.iter().map(|own| {
            let near = Rational::from_f64(own.to_f64()).unwrap_or_default();
            Formula::from(own.as_rational().cloned().unwrap_or(near))
        }));
        let mut unknowns = Vec::new();
        let mut floats = vec![0.0; layout.variable(0)];
        floats.extend(values.iter().map(Real::to_f64));
        let mut inside = floats.clone();
        for decision in layout.movers() {
            let own = layout.unknowns(decision);
            let used = layout.used_places(decision, values);
            let role = &layout.model.roles[decision];
            let free = &used[..used.len() - usize::from(!matches!(role, Role::Number(_)))];
            for (place, unknown) in own.clone().enumerate() {
                // The pieces are those of a point a little way towards an even spread.
                let even =
                    layout.spans[unknown].at_share((place as f64 + 0.9) / (own.len() as f64 + 1.0));
                let near = &mut inside[layout.variable(unknown)];
                *near += (even - *near) * 1e-9 * (2.0 + decision as f64).sqrt();

                let is_last = used.last() == Some(&place);
                if free.contains(&place) {
                    shown[unknown] = layout.unknown(unknown).into();
                    unknowns.push((unknown, decision, place));
                } else if matches!(role, Role::Odds) && is_last {
                    let others = free
                        .iter()
                        .map(|place| Formula::from(layout.unknown(own.start + place)));
                    shown[unknown] = others.fold(Rational::ONE.into(), |rest, odds| rest - odds);
                } else if matches!(role, Role::Cutoffs(_))
                    && used[0] < place
                    && used.last() > Some(&place)
                {
                    shown[unknown] = shown[unknown - 1].clone();
                }
            }
        }
        Deriver {
            appraiser: Appraiser::new(layout),
            values,
            shown,
            spot: Spot {
                values: floats,
                inside,
            },
            derivation: Derivation {
                unknowns,
                steps: Vec::new(),
            },
        }
    }

    /// A function over its weight, in the unknowns that are shown. Nothing if the weight is zero.
    fn ratio(
        &self,
        function: &Piecewise,
        weight: &Piecewise,
        at: Option<(usize, usize)>,
    ) -> Result<Option<Formula>> {
        let layout = self.appraiser.layout;
        let first = layout.variable(0);
        let value = |own: usize| match at {
            Some((along, unknown)) if own == along => Some(self.shown[unknown].clone()),
            _ => self.shown.get(own.checked_sub(first)?).cloned(),
        };
        let weight = self.spot.formula(weight).compose(&value)?;
        let point = Point {
            values: &|own| self.values[own - first].clone(),
            control: layout.model.control,
        };
        if point.value(&weight)?.is_none_or(|own| own.to_f64() <= 0.0) {
            return Ok(None);
        }
        self.spot
            .formula(function)
            .compose(&value)?
            .checked_div(&weight)
            .map(Some)
    }

    /// Moves the spot to an unknown.
    fn at(&mut self, along: Option<usize>, unknown: usize) -> Option<(usize, usize)> {
        let layout = self.appraiser.layout;
        self.spot.copy(
            layout.variable(unknown),
            along?,
            layout.spans[unknown].scale(),
        );
        Some((along?, unknown))
    }

    fn add(&mut self, decision: usize) -> Result<()> {
        let layout = self.appraiser.layout;
        let values = self.appraiser.values(decision, Belief::Bayes)?;
        let weight = self.appraiser.weight(&values, decision)?;
        if !self.appraiser.curves.is_empty() {
            return Err(no_polynomial());
        }
        let first = layout.unknowns(decision).start;
        let used = layout.used_places(decision, self.values);
        let role = &layout.model.roles[decision];
        let mut steps = Vec::new();

        if !matches!(role, Role::Cutoffs(_)) {
            let at = self.at(values.along, first);
            for &draw in &layout.model.information[decision].signalled_draws {
                let drawn = |play: &Play| play.value(variable(draw));
                let total = self.appraiser.mean_before(&values, decision, &drawn)?;
                steps.extend(
                    self.ratio(&total, &weight, at)?
                        .map(|mean| Step::Belief { draw, mean }),
                );
            }
        }
        match role {
            Role::Known(_) => {}
            Role::Cutoffs(_) => {
                for pair in used.windows(2) {
                    let unknown = first + pair[0];
                    let at = self.at(values.along, unknown);
                    let actions = [pair[0], pair[1]].map(|place| layout.patterns[decision][place]);
                    let [below, above] =
                        actions.map(|own| self.ratio(&values.by_action[own], &weight, at));
                    steps.extend(below?.zip(above?).map(|(below, above)| Step::Cutoff {
                        unknown,
                        actions,
                        payoffs: [below, above],
                    }));
                }
            }
            Role::Number(_) => {
                let at = self.at(values.along, first);
                let slope = values.by_action[0].derivative(variable(decision));
                let slope = self.ratio(&slope, &weight, at)?;
                steps.extend(slope.map(|slope| Step::Margin {
                    unknown: first,
                    slope,
                }));
            }
            Role::Odds => {
                let mut payoffs = Vec::new();
                for (action, value) in values.by_action.iter().enumerate() {
                    payoffs.extend(
                        self.ratio(value, &weight, None)?
                            .map(|own| (own, used.contains(&action))),
                    );
                }
                steps.extend((!payoffs.is_empty()).then_some(Step::Odds(payoffs)));
            }
        }
        self.derivation
            .steps
            .extend(steps.into_iter().map(|step| (decision, step)));
        Ok(())
    }
}
