//! What the mover at one decision expects from each action, given what was seen.

use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{Choice, Draw, Play, Profile, Walk, common_draws, expectation};
use selten_math::piecewise::{NONNEGATIVE, POSITIVE, Piece, Piecewise, Regions, no_polynomial};
use selten_math::polynomial::Formula;
use selten_math::systems::System;
use selten_math::{Control, Rational, Result};

/// A decision, and the ways in which play may come to it.
#[derive(Clone)]
pub struct Moment<'a> {
    pub game: &'a Continuous,
    pub decision: usize,
    /// Earlier moves that take every value and not those of the profile, each with its variable. A draw among them is
    /// taken to be known.
    pub freed: Vec<(usize, usize)>,
    /// What is known of the variables that are not the game's.
    pub start: System,
    pub control: &'a Control,
}

/// The information sets of a decision that one formula for each thing seen describes.
pub struct Interim<'a> {
    pub moment: Moment<'a>,
    /// Each variable that a strategy here is written in, with its value.
    pub arguments: Vec<(usize, Formula)>,
    /// The variables in which the values and the payoffs are written.
    pub kept: Vec<usize>,
    /// The node at which the decision is met, if the nodes are told apart.
    pub node: Option<usize>,
    pub regions: Regions<'a>,
    /// The probability or density of getting here. Every payoff is multiplied by it.
    pub weight: Piecewise,
    /// The draws whose densities are left out, being a common factor.
    given: Vec<Draw>,
}

/// What one action pays on a region, or each value of a continuous action.
#[derive(Clone, Debug)]
pub struct Payoffs {
    /// The number of a finite action, or else the decision's variable.
    pub action: Formula,
    /// They do not overlap, and leave out what is undefined or outside the interval.
    pub pieces: Vec<Piece>,
}

/// Some plays that look alike at the decision.
struct Class {
    arguments: Vec<(usize, Formula)>,
    node: Option<usize>,
    plays: Vec<Play>,
}

impl<'a> Moment<'a> {
    /// As the profile leads to it.
    pub fn new(game: &'a Continuous, decision: usize, control: &'a Control) -> Moment<'a> {
        Moment {
            game,
            decision,
            freed: Vec::new(),
            start: System::default(),
            control,
        }
    }

    /// After any choice at these earlier decisions.
    pub fn freeing(mut self, decisions: &[usize]) -> Moment<'a> {
        for &earlier in decisions {
            self.freed.push((earlier, self.formal(earlier)));
        }
        self
    }

    pub fn player(&self) -> usize {
        self.game.decisions[self.decision].player
    }

    /// The variable by which the mover knows an earlier decision.
    fn formal(&self, earlier: usize) -> usize {
        let own = &self.game.decisions[self.decision];
        let mut places = own
            .also_seen
            .iter()
            .flat_map(|list| list.iter().zip(own.numbers_seen()));
        let found = places.find(|(actual, _)| **actual == earlier);
        variable(found.map_or(earlier, |(_, formal)| formal))
    }

    /// What a strategy here may depend on: the numbers seen, and the moves made at once before it.
    fn arguments(&self) -> Vec<usize> {
        let own = &self.game.decisions[self.decision];
        let joint = self.game.information(self.decision).joint;
        own.numbers_seen().chain(joint).map(variable).collect()
    }

    fn walk(&self) -> Walk<'a> {
        let mut walk = Walk::new(self.game, self.control);
        let seen = self.game.information(self.decision).seen_draws;
        let freed = |own: &usize| self.freed.iter().any(|freed| freed.0 == *own);
        let hidden = self
            .game
            .draws()
            .filter(|own| !seen.contains(own) && !freed(own));
        walk.regions.integrated = hidden.map(variable).collect();
        walk.regions.generic = seen.iter().map(|&own| self.formal(own)).collect();
        walk.start = self.start.clone();
        walk.through = Some(self.decision);
        walk
    }

    /// Its information sets. With `by_node`, the mover is also told the finite moves and draws that are hidden.
    pub fn interims(&self, profile: &Profile, by_node: bool) -> Result<Vec<Interim<'a>>> {
        let mut interims = Vec::new();
        for class in self.classes(profile, Some(&|| Choice::Stop), by_node)? {
            let mut kept = self.arguments();
            kept.extend(self.freed.iter().map(|own| own.1));

            // A move that gives a draw away has a density, as the draw has.
            let mut regions = self.walk().regions;
            for play in &class.plays {
                let random = play.random.iter().filter(|own| kept.contains(own));
                regions.generic.extend(random);
            }
            let mut given = common_draws(&class.plays, &kept)?;
            given.retain(|draw| !may_have_gaps(draw));
            let ones = class.plays.iter().map(|play| (play, Rational::ONE.into()));
            let weight = expectation(ones, &kept, &given, &regions)?;
            interims.push(Interim {
                moment: self.clone(),
                arguments: class.arguments,
                kept,
                node: class.node,
                regions,
                weight,
                given,
            });
        }
        Ok(interims)
    }

    /// The plays through it. The mover follows the profile there, unless `own` says otherwise.
    fn classes(
        &self,
        profile: &Profile,
        own: Option<&dyn Fn() -> Choice<'static>>,
        by_node: bool,
    ) -> Result<Vec<Class>> {
        let walk = self.walk();
        let seen = self.game.information(self.decision).seen_draws;
        let choice = |decision: usize| {
            let freed = self.freed.iter().find(|freed| freed.0 == decision);
            match (own.filter(|_| decision == self.decision), freed) {
                (Some(own), _) => own(),
                (_, Some(&(_, name))) => Choice::Free(name),
                _ if seen.contains(&decision) => Choice::Free(self.formal(decision)),
                _ => walk.following(profile, decision),
            }
        };

        let arguments = self.arguments();
        let mut classes: Vec<Class> = Vec::new();
        for play in walk.plays(&choice)? {
            for play in self.in_terms_of_seen(play, &arguments, &walk.regions)? {
                let value = |own: usize| play.value_at(self.game, self.decision, own);
                let values = arguments.iter().filter_map(|&own| Some((own, value(own)?)));
                let values = Vec::from_iter(values);
                let node = play.made(self.decision).map_or(play.end, |made| made.node);
                let node = by_node.then_some(node);
                let mut known = classes.iter_mut();
                match known.find(|own| own.arguments == values && own.node == node) {
                    Some(class) => class.plays.push(play),
                    None => classes.push(Class {
                        arguments: values,
                        node,
                        plays: vec![play],
                    }),
                }
            }
        }
        Ok(classes)
    }

    /// Where a move that is seen gives a hidden draw away, the move takes the draw's place as a variable.
    fn in_terms_of_seen(
        &self,
        play: Play,
        arguments: &[usize],
        regions: &Regions,
    ) -> Result<Vec<Play>> {
        let is_hidden = |own: &usize| regions.integrated.contains(own) && !arguments.contains(own);
        for &argument in arguments {
            let Some(value) = play.value_at(self.game, self.decision, argument) else {
                continue;
            };
            let Some(hidden) = value.variables().into_iter().rfind(is_hidden) else {
                continue;
            };
            let (slope, rest) = value.as_linear(hidden).ok_or_else(no_polynomial)?;
            let size = slope.as_constant().ok_or_else(no_polynomial)?.abs();
            let inverse = (Formula::variable(argument) - rest) / slope;
            let mut plays = Vec::new();
            for mut changed in play.substituted(hidden, &inverse, regions)? {
                changed.odds *= &Formula::from(size.recip());
                changed.random.retain(|&own| own != hidden);
                changed.random.push(argument);
                plays.extend(self.in_terms_of_seen(changed, arguments, regions)?);
            }
            return Ok(plays);
        }
        Ok(vec![play])
    }
}

/// Whether its density is made of pieces, between which it may be zero.
fn may_have_gaps(draw: &Draw) -> bool {
    let density = draw.law.as_fixed().and_then(|own| own.exact_density());
    density.is_some_and(|own| {
        own.pieces
            .iter()
            .any(|piece| piece.region.sides().next().is_some())
    })
}

impl Interim<'_> {
    /// Of a variable that a strategy here is written in.
    pub fn argument(&self, own: usize) -> Option<Formula> {
        let found = self.arguments.iter().find(|argument| argument.0 == own);
        found.map(|argument| argument.1.clone())
    }

    /// Where the weight is positive, with the weight. They do not overlap.
    pub fn reached(&self) -> Result<Vec<Piece>> {
        let mut reached = Vec::new();
        for mut cell in self.regions.cells(&self.moment.start, &[&self.weight])? {
            let value = cell.values.remove(0);
            let parts = self.regions.parts(&cell.region, &value, &POSITIVE);
            let parts = selten_math::systems::unless_too_hard(parts)?;
            for region in parts.unwrap_or(vec![cell.region]) {
                let value = value.clone();
                reached.push(Piece { region, value });
            }
        }
        Ok(reached)
    }

    fn plays(
        &self,
        profile: &Profile,
        own: Option<&dyn Fn() -> Choice<'static>>,
    ) -> Result<Vec<Play>> {
        let classes = self.moment.classes(profile, own, self.node.is_some())?;
        let mut classes = classes.into_iter();
        let found = classes.find(|own| own.arguments == self.arguments && own.node == self.node);
        Ok(found.map_or(Vec::new(), |class| class.plays))
    }

    fn mean<'p>(&self, valued: impl Iterator<Item = (&'p Play, Formula)>) -> Result<Piecewise> {
        expectation(valued, &self.kept, &self.given, &self.regions)
    }

    /// What the mover gets by following the profile.
    pub fn current(&self, profile: &Profile) -> Result<Piecewise> {
        let plays = self.plays(profile, None)?;
        self.mean(
            plays
                .iter()
                .map(|play| (play, play.payoff(self.moment.player()))),
        )
    }

    /// What each action gets on some regions that are reached, when everything else follows the profile.
    pub fn payoffs(&self, profile: &Profile, reached: &[Piece]) -> Result<Vec<Payoffs>> {
        let decision = self.moment.decision;
        let own = &self.moment.game.decisions[decision];
        let chosen = variable(decision);
        let plays = self.plays(profile, Some(&|| Choice::Free(chosen)))?;

        let mut allowed = Vec::from_iter(reached.iter().map(|piece| piece.region.clone()));
        for margin in own.margins(&Formula::variable(chosen), &|k| self.argument(k))? {
            allowed = self.regions.parts_of_all(allowed, &margin, &NONNEGATIVE)?;
        }

        let mut all = Vec::new();
        for action in own.values(decision) {
            let taken = plays
                .iter()
                .filter(|play| play.value(chosen).as_ref() == Some(&action));
            let paid = self.mean(
                taken
                    .clone()
                    .map(|own| (own, own.payoff(self.moment.player()))),
            )?;
            let undefined = taken.filter(|play| play.payoffs.is_none());
            let lost = self.mean(undefined.map(|play| (play, Rational::ONE.into())))?;
            let pieces = self.regions.pieces_without(&allowed, &paid, &lost)?;
            all.push(Payoffs { action, pieces });
        }
        Ok(all)
    }
}
