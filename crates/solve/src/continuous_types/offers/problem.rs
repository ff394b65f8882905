//! One mover's payoffs after any history, with the later strategies put in.

use super::{Branch, Split, unknowns};
use selten_game::continuous::{Continuous, Decision, Node, variable};
use selten_game::continuous_types::{Choice, Play, Walk, expectation};
use selten_math::piecewise::{NONNEGATIVE, POSITIVE, Piece, Piecewise};
use selten_math::polynomial::Formula;
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Control, Rational, Result};

pub struct Problem<'a> {
    pub walk: Walk<'a>,
    branch: &'a Branch,
    decision: usize,
    /// The earlier decisions that are taken to be known, each with the variable for its value.
    known: Vec<(usize, usize)>,
    /// The earlier decisions of other players that follow their strategies. The rest take every value.
    followed: Vec<usize>,
}

/// With the condition that a variable lies in the support of a draw, or at one of its ends.
fn within(mut region: System, draw: &Decision, value: usize) -> Result<System> {
    let margins = draw.margins(&Formula::variable(value), &|_| None)?;
    region
        .nonnegative
        .extend(margins.iter().filter_map(Formula::as_multivariate).cloned());
    Ok(region)
}

pub fn with_cutoff(region: System, game: &Continuous, split: &Split) -> Result<System> {
    within(
        region,
        &game.decisions[split.draw],
        unknowns(game, split.decision)[0],
    )
}

impl<'a> Problem<'a> {
    /// The mover knows what the rules show, and also the draws that are `told`.
    pub fn new(
        game: &'a Continuous,
        branch: &'a Branch,
        decision: usize,
        told: &[usize],
        followed: &[usize],
        control: &'a Control,
    ) -> Result<Problem<'a>> {
        let own = &game.decisions[decision];
        let mut known = Vec::from_iter(told.iter().map(|&draw| (draw, variable(draw))));
        let formal = Vec::from_iter(own.numbers_seen());
        for list in own.also_seen.iter().chain([&formal]) {
            known.extend(
                list.iter()
                    .zip(&formal)
                    .map(|(&seen, &name)| (seen, variable(name))),
            );
        }

        let mut walk = Walk::new(game, control);
        walk.through = Some(decision);
        let is_known = |own: &usize| known.iter().any(|known| variable(known.0) == *own);
        walk.regions.integrated.retain(|own| !is_known(own));
        let mut problem = Problem {
            walk,
            branch,
            decision,
            known,
            followed: followed.to_vec(),
        };
        problem.walk.start = problem.bounds()?;
        Ok(problem)
    }

    /// With another variable for a draw that is known.
    pub fn at_type(mut self, draw: usize, value: usize) -> Result<Problem<'a>> {
        for known in self.known.iter_mut().filter(|own| own.0 == draw) {
            known.1 = value;
        }
        self.walk.start = self.bounds()?;
        Ok(self)
    }

    /// A draw that is known and says nothing of the others may be fixed, even at an end of its support.
    fn is_fixed(&self, earlier: usize) -> bool {
        let game = self.walk.game;
        let law = game.decisions[earlier].law();
        let name = self.name_of(earlier);
        let namesakes = self
            .known
            .iter()
            .filter(|own| Some(own.1) == name && own.0 != earlier);
        name.is_some()
            && law.is_some_and(|law| law.parameters().is_empty())
            && namesakes.count() == 0
    }

    fn name_of(&self, earlier: usize) -> Option<usize> {
        Some(self.known.iter().find(|own| own.0 == earlier)?.1)
    }

    /// Those of the fixed draws, and of the unknowns that are still to be found.
    fn bounds(&self) -> Result<System> {
        let game = self.walk.game;
        let mut region = self.branch.profile.around_constants();
        for &(earlier, name) in self.known.iter().filter(|own| self.is_fixed(own.0)) {
            region = within(region, &game.decisions[earlier], name)?;
        }
        let before = game.paths_to(self.decision).concat();
        for split in &self.branch.splits {
            if before.iter().any(|step| step.0 == split.decision) {
                region = with_cutoff(region, game, split)?;
            }
        }
        Ok(region)
    }

    /// What the mover gets at the decision that was solved last, if that comes right after this one and nowhere else.
    fn continuation(&self) -> Option<&[Piece]> {
        let game = self.walk.game;
        let (next, value) = self.branch.value.as_ref()?;
        let is_at =
            |node: &Node, decision: usize| matches!(node, Node::Move(own, _) if *own == decision);
        let mut pairs = game.nodes.windows(2);
        let is_next = pairs.all(|pair| is_at(&pair[0], self.decision) == is_at(&pair[1], *next));
        let [own, next] = [self.decision, *next].map(|own| &game.decisions[own]);
        (is_next && own.player == next.player && own.interval().is_some()).then_some(value)
    }

    fn plays(&self, own: &dyn Fn() -> Choice<'a>) -> Result<Vec<Play>> {
        let game = self.walk.game;
        let before = game.paths_to(self.decision).concat();
        self.walk.plays(&|decision| {
            let name = self.name_of(decision);
            let is_before = before.iter().any(|step| step.0 == decision);
            match name {
                _ if decision == self.decision => own(),
                Some(name) if self.is_fixed(decision) => Choice::Fixed(Formula::variable(name)),
                Some(name) => Choice::Free(name),
                None if is_before && !self.followed.contains(&decision) => {
                    Choice::Free(variable(decision))
                }
                None => self.walk.following(&self.branch.profile, decision),
            }
        })
    }

    fn mean<'p>(&self, valued: impl Iterator<Item = (&'p Play, Formula)>) -> Result<Piecewise> {
        let kept = Vec::from_iter(self.known.iter().map(|own| own.1));
        expectation(valued, &kept, &[], &self.walk.regions)
    }

    /// The histories that have a positive probability, in regions that do not overlap.
    pub fn reached(&self) -> Result<Vec<System>> {
        let plays = self.plays(&|| Choice::Stop)?;
        let weight = self.mean(plays.iter().map(|play| (play, Rational::ONE.into())))?;
        let regions = &self.walk.regions;
        let mut reached = Vec::new();
        for cell in regions.cells(&self.walk.start, &[&weight])? {
            let parts = unless_too_hard(regions.parts(&cell.region, &cell.values[0], &POSITIVE))?;
            reached.extend(parts.unwrap_or(vec![cell.region]));
        }
        Ok(reached)
    }

    /// Every history, whatever the strategies before it, in regions that do not overlap.
    pub fn histories(&self) -> Result<Vec<System>> {
        let unmoved = Problem {
            walk: Walk {
                regions: self.walk.regions.clone(),
                start: self.walk.start.clone(),
                ..self.walk
            },
            known: self.known.clone(),
            followed: Vec::new(),
            ..*self
        };
        unmoved.reached()
    }

    /// Each finite action or the decision's variable, with what it pays on the parts of some regions where that is defined.
    pub fn payoffs(&self, regions: &[System]) -> Result<Vec<(Formula, Vec<Piece>)>> {
        let own = &self.walk.game.decisions[self.decision];
        let chosen = variable(self.decision);
        if let Some(value) = self.continuation() {
            return Ok(vec![(Formula::variable(chosen), value.to_vec())]);
        }
        let plays = self.plays(&|| Choice::Free(chosen))?;
        let cutter = &self.walk.regions;
        let mut allowed = regions.to_vec();
        for margin in own.margins(&Formula::variable(chosen), &|_| None)? {
            allowed = cutter.parts_of_all(allowed, &margin, &NONNEGATIVE)?;
        }

        let mut payoffs = Vec::new();
        for action in own.values(self.decision) {
            let taken = plays
                .iter()
                .filter(|play| play.value(chosen).as_ref() == Some(&action));
            let paid = self.mean(taken.clone().map(|play| (play, play.payoff(own.player))))?;
            let undefined = taken.filter(|play| play.payoffs.is_none());
            let lost = self.mean(undefined.map(|play| (play, Rational::ONE.into())))?;
            payoffs.push((action, cutter.pieces_without(&allowed, &paid, &lost)?));
        }
        Ok(payoffs)
    }
}
