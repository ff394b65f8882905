//! What each action is expected to pay, as a function of the mover's type and of a layout's unknowns.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::curves::Curves;
use super::layout::{Layout, number};
use super::model::Role;
use selten_game::continuous::variable;
use selten_game::continuous_types::{
    Choice, Draw, Play, Profile, Walk, by_moments, common_draws, expectation,
};
use selten_math::piecewise::{Cell, Piecewise, Regions, no_polynomial};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Result};
use selten_verify::continuous_types::Concept;

/// A function with more pieces is not cut into cells.
const MAX_PIECES: usize = 120;

/// What the mover at a decision infers from the moves that are seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Belief {
    Bayes,
    /// Nothing.
    Prior,
    /// That their mover has one type, which is an unknown.
    Sure,
}

/// At one decision. Each function is multiplied by the probability or density of getting there.
pub struct Values {
    pub plays: Vec<Play>,
    /// The mover's type or continuous action.
    pub along: Option<usize>,
    given: Vec<Draw>,
    integrated: Vec<usize>,
    /// By action. A continuous move has one.
    pub by_action: Vec<Piecewise>,
}

impl Values {
    /// Of the first action over the second.
    pub fn lead(&self, first: usize, second: usize) -> Piecewise {
        let mut lead = self.by_action[second]
            .clone()
            .times(&(-Rational::ONE).into());
        lead.add(self.by_action[first].clone());
        lead.gathered()
    }
}

/// The values in one layout, which are worked out when they are first needed.
pub struct Appraiser<'a> {
    pub layout: &'a Layout<'a>,
    profile: Profile,
    values: FxHashMap<(usize, Belief), Rc<Values>>,
    cells: FxHashMap<(usize, Belief, [usize; 2]), Rc<[Cell]>>,
    /// Whether some play has no payoffs.
    pub has_undefined: bool,
    pub curves: Curves,
}

impl<'a> Appraiser<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Appraiser<'a> {
        Appraiser {
            profile: layout.profile(),
            layout,
            values: FxHashMap::default(),
            cells: FxHashMap::default(),
            has_undefined: false,
            curves: Curves::default(),
        }
    }

    /// The earlier moves after which a decision must be best whether or not they are made.
    pub fn freed(&self, decision: usize) -> Vec<usize> {
        let model = self.layout.model;
        let known = &model.information[decision];
        let mut freed = known.own.clone();
        freed.retain(|own| !known.joint.contains(own));
        if model.concept == Concept::PerfectBayesian {
            freed.extend(&known.public);
        }
        freed
    }

    /// Only the open cells of the unknowns are kept. The values on their borders are limits.
    fn regions(&self, along: Option<usize>, integrated: &[usize]) -> Regions<'a> {
        let layout = self.layout;
        let mut regions = Regions::new(layout.model.control);
        regions.generic = (0..layout.spans.len())
            .map(|k| layout.variable(k))
            .collect();
        regions.generic.extend(along);
        regions.integrated = integrated.to_vec();
        regions
    }

    pub fn values(&mut self, decision: usize, belief: Belief) -> Result<Rc<Values>> {
        if let Some(known) = self.values.get(&(decision, belief)) {
            return Ok(known.clone());
        }
        let mut values = self.plays(decision, belief)?;
        self.has_undefined |= values.plays.iter().any(|play| play.payoffs.is_none());
        let model = self.layout.model;
        let mover = &model.game.decisions[decision];
        for action in 0..model.actions(decision) {
            let paid = |play: &Play| {
                let is_taken = play.value(variable(decision)) == Some(number(action));
                (is_taken || mover.actions().is_none()).then(|| play.payoff(mover.player))
            };
            let is_needed = self.layout.patterns[decision].contains(&action);
            let value = self.mean(&values, &|play| paid(play).filter(|_| is_needed))?;
            values.by_action.push(value);
        }
        let values = Rc::new(values);
        self.values.insert((decision, belief), values.clone());
        Ok(values)
    }

    /// Of what some plays are given, over all that the mover does not know.
    pub fn mean(
        &mut self,
        values: &Values,
        of: &dyn Fn(&Play) -> Option<Formula>,
    ) -> Result<Piecewise> {
        let valued = values
            .plays
            .iter()
            .filter_map(|play| Some((play, of(play)?)));
        let regions = self.regions(values.along, &values.integrated);
        let kept = values.along.as_slice();
        let limit = match expectation(valued.clone(), kept, &values.given, &regions) {
            Err(limit @ Error::Limit(_)) => limit,
            mean => return mean,
        };
        let mut sum = Piecewise::default();
        for (play, value) in valued {
            let mut moment = |draw: &Draw, power| self.curves.moment(self.layout, draw, &power);
            let piece = by_moments(play, &value, kept, &values.given, &mut moment)?;
            sum.pieces.push(piece.ok_or_else(|| limit.clone())?);
        }
        Ok(sum.gathered())
    }

    /// The same over the plays with the mover's first action, for what does not depend on the action.
    pub fn mean_before(
        &mut self,
        values: &Values,
        decision: usize,
        of: &dyn Fn(&Play) -> Option<Formula>,
    ) -> Result<Piecewise> {
        let is_finite = self.layout.model.game.decisions[decision]
            .actions()
            .is_some();
        self.mean(values, &|play| {
            of(play).filter(|_| !is_finite || play.value(variable(decision)) == Some(number(0)))
        })
    }

    /// The probability or density of getting to a decision.
    pub fn weight(&mut self, values: &Values, decision: usize) -> Result<Piecewise> {
        self.mean_before(values, decision, &|_| Some(Rational::ONE.into()))
    }

    /// Those through a decision, with each of its actions.
    fn plays(&self, decision: usize, belief: Belief) -> Result<Values> {
        let layout = self.layout;
        let model = layout.model;
        let own = model.type_at(decision);
        let seen = own.map_or(&[][..], |own| &own.draws);
        let along = match &model.roles[decision] {
            Role::Number(_) => Some(variable(decision)),
            _ => own.map(|own| own.variable),
        };
        let hidden = model.game.draws().filter(|draw| !seen.contains(draw));
        let integrated = Vec::from_iter(hidden.map(variable));

        let mut walk = Walk::new(model.game, model.control);
        walk.regions = self.regions(along, &integrated);
        walk.start = layout.interior();
        walk.through = Some(decision);
        let mut freed = self.freed(decision);
        freed.push(decision);
        if belief != Belief::Bayes {
            freed.extend(&model.information[decision].signals);
        }
        let suspect = layout.suspects[decision].filter(|_| belief == Belief::Sure);
        let suspect = suspect.zip(model.signalled(decision));
        let plays = walk.plays(&|other| match (own, suspect) {
            (Some(own), _) if seen.contains(&other) => Choice::Free(own.variable),
            (_, Some((unknown, draw))) if draw == other => {
                Choice::Fixed(layout.unknown(unknown).into())
            }
            _ if freed.contains(&other) => Choice::Free(variable(other)),
            _ => walk.following(&self.profile, other),
        })?;

        Ok(Values {
            given: common_draws(&plays, along.as_slice())?,
            plays,
            along,
            integrated,
            by_action: Vec::new(),
        })
    }

    /// Of the lead of one action over another, or of a continuous move's value.
    pub fn cells(
        &mut self,
        decision: usize,
        belief: Belief,
        pair: [usize; 2],
    ) -> Result<Rc<[Cell]>> {
        if let Some(known) = self.cells.get(&(decision, belief, pair)) {
            return Ok(known.clone());
        }
        let values = self.values(decision, belief)?;
        let (function, span) = match &self.layout.model.roles[decision] {
            Role::Number(span) => (values.by_action[0].clone(), Some(span)),
            Role::Cutoffs(own) => (values.lead(pair[0], pair[1]), Some(&own.span)),
            _ => (values.lead(pair[0], pair[1]), None),
        };
        if function.pieces.len() > MAX_PIECES || !self.curves.is_empty() {
            return Err(no_polynomial());
        }

        let mut within = self.layout.interior();
        if let Some((along, span)) = values.along.zip(span) {
            within = within.and(&Layout::rising(span, vec![Multivariate::variable(along)]));
        }
        let regions = self.regions(values.along, &[]);
        let cells: Rc<[Cell]> = regions.cells(&within, &[&function])?.into();
        self.cells.insert((decision, belief, pair), cells.clone());
        Ok(cells)
    }
}
