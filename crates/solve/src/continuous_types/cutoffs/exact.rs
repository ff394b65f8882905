//! All the equilibria of one layout, face by face.
//!
//! The conditions on the path are solved first. If they have solutions, replies off the path are sought that support
//! them: under the prior, and then under a belief in one type.

use itertools::Itertools;

use super::conditions::Conditions;
use super::cube::Cube;
use super::face::{Confinement, Face, Faces};
use super::model::{nodes_of, subtree};
use super::outcomes::Outcomes;
use super::values::{Appraiser, Belief};
use crate::set::Reason;
use selten_game::continuous::{Node, variable};
use selten_math::Result;
use selten_math::systems::{Continuum, Point, Solutions, System};
use selten_verify::continuous_types::Concept;

pub struct Exact<'a, 'b> {
    appraiser: &'b mut Appraiser<'a>,
    faces: Faces<'a>,
    cube: Cube<'a>,
    outcomes: &'b mut Outcomes,
    /// The equilibria that were found, each with its place among the outcomes.
    points: Vec<(Point, usize)>,
    /// The conditions of each continuum, with the places of its corners.
    continua: Vec<(Continuum, Vec<usize>)>,
}

impl<'a, 'b> Exact<'a, 'b> {
    /// It is a limit if algebra does not settle the layout.
    pub fn search(
        appraiser: &'b mut Appraiser<'a>,
        is_pure: bool,
        outcomes: &'b mut Outcomes,
    ) -> Result<()> {
        let layout = appraiser.layout;
        let model = layout.model;
        let mut types = layout.movers().filter_map(|own| model.type_at(own));
        if types.any(|own| !own.span.is_bounded()) {
            return Err(selten_math::piecewise::no_polynomial());
        }
        let mut exact = Exact {
            faces: Faces::new(layout, is_pure),
            cube: Cube::new(layout)?,
            appraiser,
            outcomes,
            points: Vec::new(),
            continua: Vec::new(),
        };

        // Layouts share faces. One with decisions off the path is tried again, since the replies there differ.
        for face in exact.faces.on_the_path()? {
            model.control.check()?;
            let actions = layout.movers().map(|own| {
                let places = face[own].as_ref()?.iter();
                Some(places.map(|&place| layout.patterns[own][place]).collect())
            });
            let actions: Option<Vec<Vec<usize>>> = actions.collect();
            if actions
                .as_ref()
                .is_none_or(|own| !exact.outcomes.settled.contains(own))
            {
                exact.search_face(&face)?;
                exact.outcomes.settled.extend(actions);
            }
        }
        exact.join_continua()
    }

    fn search_face(&mut self, face: &Face) -> Result<()> {
        let layout = self.appraiser.layout;
        let on_path = self.solutions(face, Belief::Bayes)?;
        let unreached = Vec::from_iter(layout.movers().filter(|&own| face[own].is_none()));
        if unreached.is_empty() {
            return self.admit(on_path, false).map(drop);
        }
        if on_path.samples().next().is_none() && !on_path.undecided {
            return Ok(());
        }

        // Finitely many plays need only one set of replies each.
        let is_finite = on_path.continua.is_empty() && !on_path.undecided;
        let mut plays = Vec::new();
        for point in &on_path.points {
            plays.push(point.nearby());
        }
        let plays = plays.into_iter().unique().count();
        let has_suspects = unreached.iter().any(|&own| layout.suspects[own].is_some());
        let beliefs = match layout.model.concept == Concept::PerfectBayesian && has_suspects {
            true => &[Belief::Prior, Belief::Sure][..],
            false => &[Belief::Prior],
        };
        let mut supported = Vec::new();
        let mut is_doubtful = false;
        for (&belief, whole) in beliefs
            .iter()
            .cartesian_product(&self.faces.off_the_path(face)?)
        {
            let solutions = self.solutions(whole, belief)?;
            let has_continuum = !solutions.continua.is_empty() || solutions.undecided;
            let admitted = self.admit(solutions, is_finite)?;
            is_doubtful |= has_continuum && is_finite;
            supported.extend(admitted);
            if is_finite && supported.iter().unique().count() >= plays {
                return Ok(());
            }
        }
        let mut open = unreached.into_iter();
        if let Some(decision) = open.find(|&own| is_doubtful || !self.has_every_reply(own)) {
            let game = layout.model.game;
            let who = game.players[game.decisions[decision].player].clone();
            self.outcomes.completeness.note(Reason::RepliesUntried(who));
        }
        Ok(())
    }

    /// Of the decisions that a face decides. Where Bayes' rule says nothing, the movers have this belief.
    fn solutions(&mut self, face: &Face, belief: Belief) -> Result<Solutions> {
        let layout = self.appraiser.layout;
        let mut beliefs = Vec::new();
        for decision in layout.movers().filter(|&own| face[own].is_some()) {
            if self
                .faces
                .is_reached(face, decision, &self.appraiser.freed(decision))
            {
                beliefs.push((decision, Belief::Bayes));
            } else if layout.model.concept == Concept::PerfectBayesian {
                beliefs.push((decision, belief));
            }
        }
        let sure = beliefs.iter().filter(|own| own.1 == Belief::Sure);
        let confinement = Confinement::new(layout, face, &Vec::from_iter(sure.map(|own| own.0)));

        let mut conditions = Conditions {
            appraiser: self.appraiser,
            face: &confinement,
            all: Vec::new(),
        };
        for (decision, belief) in beliefs {
            conditions.add(
                decision,
                belief,
                face[decision].as_deref().unwrap_or_default(),
            )?;
            if conditions.have_failed() {
                return Ok(Solutions::default());
            }
        }
        let conditions = conditions.all;
        self.cube.solve(&confinement, conditions)
    }

    /// Whether the replies that were tried at a decision off the path are all that can matter.
    ///
    /// A threat matters only by its odds, if the mover's type is private. Best replies are all tried if no belief but one in the type matters, and the payoffs are affine in that type up to a term that
    /// no move changes. Every belief then acts as one that is sure of its mean.
    fn has_every_reply(&self, decision: usize) -> bool {
        let layout = self.appraiser.layout;
        let model = layout.model;
        let game = model.game;
        if model.concept == Concept::Nash {
            return model.type_at(decision).is_none() || model.is_private(decision);
        }
        if model.information[decision].signals.is_empty() {
            return true;
        }
        let Ok(node) = nodes_of(game, decision).exactly_one() else {
            return false;
        };
        let Some(draw) = model.signalled(decision) else {
            return false;
        };

        let hidden = variable(draw);
        let mut slopes = Vec::new();
        for later in subtree(game, node) {
            let is_plain = match later {
                Node::Leaf(payoffs) => {
                    slopes.push(payoffs[game.decisions[decision].player].derivative(hidden));
                    true
                }
                Node::Chance(children) => children.iter().all(|own| !own.0.depends_on(hidden)),
                Node::Test(test, _) => test.degree_in(hidden) == 0,
                Node::Move(own, _) => game.decisions[*own].ever_seen().all(|seen| seen != draw),
                Node::Undefined => true,
            };
            if !is_plain {
                return false;
            }
        }
        let is_common = |formulas: &[selten_math::polynomial::Formula]| {
            let mut variables = formulas.iter().flat_map(|own| own.variables());
            formulas.iter().all_equal() && variables.all(|own| own == hidden)
        };
        let bends = Vec::from_iter(slopes.iter().map(|own| own.derivative(hidden)));
        is_common(&slopes) || (is_common(&bends) && layout.suspects[decision].is_some())
    }

    /// The places of those that pass the checker. With `is_finite`, a continuum differs only off the path.
    fn admit(&mut self, solutions: Solutions, is_finite: bool) -> Result<Vec<usize>> {
        if solutions.undecided && !is_finite {
            self.outcomes.completeness.note(Reason::UnsolvedEquations);
        }
        let mut places = Vec::new();
        for point in &solutions.points {
            places.extend(self.admit_point(point)?);
        }
        for continuum in solutions.continua {
            let mut corners = Vec::new();
            let centre = centre(&continuum).filter(|_| continuum.convex);
            let mut is_whole = true;
            for point in &continuum.points {
                let corner = self.admit_point(point)?;
                is_whole &= corner.is_some();
                corners.extend(corner);
            }

            // The conditions are only necessary, so the middle is tried too.
            let is_alone = corners.iter().all_equal() && !corners.is_empty();
            if let Some(centre) = centre.filter(|_| !(is_alone && (is_whole || is_finite))) {
                match is_whole {
                    true => is_whole = self.passes(&centre)?,
                    false => corners.extend(self.admit_point(&centre)?),
                }
            }
            places.extend(&corners);
            if is_finite {
                continue;
            }
            if !is_whole {
                self.outcomes.completeness.note(Reason::UnsolvedEquations);
            } else if !continuum.convex {
                self.outcomes.completeness.note(Reason::Curved);
                self.outcomes.hides_continuum = true;
            }
            self.continua
                .extend(is_whole.then_some((continuum, corners)));
        }
        Ok(places)
    }

    fn admit_point(&mut self, point: &Point) -> Result<Option<usize>> {
        let Some(values) = self.cube.values(point)? else {
            return Ok(None);
        };
        let place = self.outcomes.admit(self.appraiser.layout, values)?;
        self.points
            .extend(place.map(|place| (point.clone(), place)));
        Ok(place)
    }

    fn passes(&mut self, point: &Point) -> Result<bool> {
        match self.cube.values(point)? {
            Some(values) => Ok(self
                .outcomes
                .check(self.appraiser.layout, &values)?
                .is_some()),
            None => Ok(false),
        }
    }

    /// Continua may cross, or hold a point of another face, away from their corners.
    fn join_continua(mut self) -> Result<()> {
        let control = self.appraiser.layout.model.control;
        let mut continua = std::mem::take(&mut self.continua);
        continua.retain(|own| !own.0.convex || !own.1.iter().all_equal());
        let convex = continua.iter().map(|own| &own.0).filter(|own| own.convex);
        for [first, second] in Vec::from_iter(convex).into_iter().array_combinations() {
            let mut both: System = first.conditions.and(&second.conditions);
            both.nonnegative.append(&mut both.positive);
            for point in both.solve(control)?.samples() {
                self.admit_point(point)?;
            }
        }
        for (continuum, mut corners) in continua {
            for (point, place) in &self.points {
                match point.touches(&continuum.conditions, control)? {
                    Some(touches) => corners.extend(touches.then_some(place)),
                    None => self.outcomes.completeness.note(Reason::UnsolvedEquations),
                }
            }
            self.outcomes.continua.push(corners);
        }
        Ok(())
    }
}

/// The mean of a continuum's points, if they are rational.
fn centre(continuum: &Continuum) -> Option<Point> {
    let mut points = continuum.points.iter().map(Point::as_rational);
    let mut sum = points.next()??;
    for point in points {
        for (sum, own) in sum.iter_mut().zip(point?) {
            *sum += own;
        }
    }
    let count = selten_math::Rational::from(continuum.points.len());
    Some(Point::rational(
        sum.iter().map(|own| own / &count).collect(),
    ))
}
