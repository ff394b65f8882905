//! Continuous actions that are chosen at once. Each mover's interval is cut where a test of the rules changes its sign, and
//! no action may gain on any stretch or at any cut.

use std::cmp::Ordering;

use indexmap::{IndexMap, IndexSet};

use super::{Verdict, passed};
use selten_game::letters::{PayoffPiece, Round};
use selten_math::local::{Conditions, Relation, Stretch};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Control, Error, Result};

/// By test of the rules: the same with the actions that are known put in.
type Tests<'a> = IndexMap<&'a Multivariate, Formula>;

/// A part of an interval, with what it pays unless it is out of the game.
type Part = (Stretch, Option<Formula>);

/// The actions are by mover.
pub fn check_round(
    game: &Round,
    actions: Vec<Formula>,
    mut conditions: Conditions,
    control: &Control,
) -> Verdict<Vec<Formula>> {
    match payoffs_if_best(game, &actions, &mut conditions, control) {
        Ok(Some(payoffs)) => passed(actions, payoffs, conditions),
        // A formula that divides by zero whatever the letters are is no solution.
        Ok(None) | Err(Error::Invalid(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// By mover: what a profile pays them, and the most that other actions pay or come near to. Nothing unless that is proved.
pub fn best_deviations(
    game: &Round,
    actions: &[Formula],
    conditions: &mut Conditions,
    control: &Control,
) -> Result<Option<Vec<[Formula; 2]>>> {
    let Some(payoffs) = payoffs_at(game, actions, conditions)? else {
        return Ok(None);
    };
    let mut all = Vec::new();
    for (place, mover) in game.movers.iter().enumerate() {
        let deviator = Deviator::new(game, actions, place, control)?;
        let Some((action, most)) = deviator.best(conditions)? else {
            return Ok(None);
        };
        if !deviator.never_passes(&most, &action, conditions)? {
            return Ok(None);
        }
        all.push([payoffs[mover.player].clone(), most]);
    }
    Ok(Some(all))
}

fn payoffs_if_best(
    game: &Round,
    actions: &[Formula],
    conditions: &mut Conditions,
    control: &Control,
) -> Result<Option<Vec<Formula>>> {
    let Some(payoffs) = payoffs_at(game, actions, conditions)? else {
        return Ok(None);
    };
    for (place, (mover, action)) in game.movers.iter().zip(actions).enumerate() {
        let deviator = Deviator::new(game, actions, place, control)?;
        if !deviator.never_passes(&payoffs[mover.player], action, conditions)? {
            return Ok(None);
        }
    }
    let tidy = payoffs
        .iter()
        .map(|own| conditions.without_needless_roots(own));
    tidy.collect::<Result<_>>().map(Some)
}

/// By player, if the profile is in the game.
fn payoffs_at(
    game: &Round,
    actions: &[Formula],
    conditions: &mut Conditions,
) -> Result<Option<Vec<Formula>>> {
    let mut chosen = game.movers.iter().zip(actions);
    if !chosen.all(|(mover, action)| require_within(action, &mover.range, conditions)) {
        return Ok(None);
    }
    let Some(Some(piece)) = piece_at(game, &tests(game, actions, None)?, conditions) else {
        return Ok(None);
    };
    let payoffs = piece.payoffs.iter();
    payoffs
        .map(|own| game.substitute(own, actions, None))
        .collect::<Result<_>>()
        .map(Some)
}

/// The ends will do.
fn require_within(action: &Formula, stretch: &Stretch, conditions: &mut Conditions) -> bool {
    let rooms = stretch.high.iter().map(|high| high - action);
    let mut rooms = rooms.chain([action - &stretch.low]);
    rooms.all(|room| conditions.require(&room, Relation::Nonnegative))
}

fn tests<'a>(game: &'a Round, actions: &[Formula], deviator: Option<usize>) -> Result<Tests<'a>> {
    let mut tests = Tests::new();
    for (test, _) in game.pieces.iter().flat_map(|piece| &piece.signs) {
        if !tests.contains_key(test) {
            tests.insert(
                test,
                game.substitute(&test.clone().into(), actions, deviator)?,
            );
        }
    }
    Ok(tests)
}

fn fixed<'a>(tests: &Tests<'a>, variable: usize, action: &Formula) -> Result<Tests<'a>> {
    let each = tests.iter();
    each.map(|(test, own)| Ok((*test, own.substitute(variable, action)?)))
        .collect()
}

/// The piece in which a profile lies at the point, if any, and the signs that decide that. Nothing if a test has no value.
fn locate<'a>(
    game: &'a Round,
    tests: &Tests<'a>,
    conditions: &Conditions,
) -> Option<(
    Option<&'a PayoffPiece>,
    IndexMap<&'a Multivariate, Ordering>,
)> {
    let mut signs = IndexMap::new();
    for (test, formula) in tests {
        signs.insert(*test, conditions.sign(formula)?);
    }
    let mut pieces = game.pieces.iter();
    let piece = pieces.find(|own| own.signs.iter().all(|(test, sign)| signs[test] == *sign));
    if let Some(piece) = piece {
        signs.retain(|test, _| piece.signs.iter().any(|own| own.0 == **test));
    }
    Some((piece, signs))
}

/// The same, which then is required to stay so.
fn piece_at<'a>(
    game: &'a Round,
    tests: &Tests<'a>,
    conditions: &mut Conditions,
) -> Option<Option<&'a PayoffPiece>> {
    let (piece, signs) = locate(game, tests, conditions)?;
    for (test, sign) in signs {
        conditions.require_sign(&tests[test], sign);
    }
    Some(piece)
}

struct Deviator<'a> {
    game: &'a Round,
    actions: &'a [Formula],
    /// Among the movers.
    place: usize,
    tests: Tests<'a>,
    control: &'a Control,
}

impl<'a> Deviator<'a> {
    fn new(
        game: &'a Round,
        actions: &'a [Formula],
        place: usize,
        control: &'a Control,
    ) -> Result<Self> {
        Ok(Deviator {
            game,
            actions,
            place,
            tests: tests(game, actions, Some(place))?,
            control,
        })
    }

    fn range(&self) -> &Stretch {
        &self.game.movers[self.place].range
    }

    /// As a function of the action.
    fn paid(&self, piece: &PayoffPiece) -> Result<Formula> {
        let paid = &piece.payoffs[self.game.movers[self.place].player];
        self.game.substitute(paid, self.actions, Some(self.place))
    }

    /// The interval, cut where the tests change and at one more action. Nothing if some test was not proved to keep its
    /// sign.
    fn stretches(
        &self,
        cut: Option<&Formula>,
        conditions: &mut Conditions,
    ) -> Result<Option<Vec<Part>>> {
        let mut parts = vec![self.range().clone()];
        for cut in conditions.cuts(self.tests.values(), cut, self.range()) {
            let last = parts.pop();
            parts.extend(last.into_iter().flat_map(|own| own.cut_at(&cut)));
        }

        let mut stretches = Vec::new();
        for stretch in parts {
            if let Some(high) = &stretch.high {
                let width = high - &stretch.low;
                if conditions.require(&width, Relation::Zero) {
                    continue;
                }
                conditions.require(&width, Relation::Nonnegative);
            }

            // The piece is found in the middle, and its tests must keep their signs from end to end.
            let middle = fixed(&self.tests, stretch.variable, &stretch.inside(1))?;
            let Some((piece, signs)) = locate(self.game, &middle, conditions) else {
                return Ok(None);
            };
            for (test, sign) in signs {
                if !self.require_sign(&self.tests[test], sign, &stretch, conditions)? {
                    return Ok(None);
                }
            }
            stretches.push((stretch, piece.map(|own| self.paid(own)).transpose()?));
        }
        Ok(Some(stretches))
    }

    fn require_sign(
        &self,
        test: &Formula,
        sign: Ordering,
        stretch: &Stretch,
        conditions: &mut Conditions,
    ) -> Result<bool> {
        let mut require = |side: &Formula, relation| {
            conditions.require_along(side, relation, stretch, self.control)
        };
        match sign {
            Ordering::Less => require(&-test, Relation::Positive),
            Ordering::Equal => Ok(
                require(&-test, Relation::Nonnegative)? && require(test, Relation::Nonnegative)?
            ),
            Ordering::Greater => require(test, Relation::Positive),
        }
    }

    /// Whether no action pays more than a level, which the action `peak` reaches or comes near to.
    fn never_passes(
        &self,
        level: &Formula,
        peak: &Formula,
        conditions: &mut Conditions,
    ) -> Result<bool> {
        // A loss with roots or logarithms has no factors to go by, so it is shown to grow on either side of the peak.
        let mut payoffs = self.game.pieces.iter().flat_map(|own| &own.payoffs);
        let is_rational =
            payoffs.all(Formula::is_rational) && self.actions.iter().all(Formula::is_rational);
        let Some(stretches) = self.stretches((!is_rational).then_some(peak), conditions)? else {
            return Ok(false);
        };
        let range = self.range();
        let mut ends = IndexSet::<&Formula>::from_iter(range.high.iter().chain([&range.low]));
        let mut bounded = Vec::new();
        for (stretch, paid) in &stretches {
            ends.insert(&stretch.low);
            let Some(paid) = paid else { continue };
            let loss = level.checked_sub(paid)?;
            let is_proved = match is_rational {
                true => {
                    conditions.require_along(&loss, Relation::Nonnegative, stretch, self.control)?
                }
                false => self.grows_from_an_end(&loss, stretch, conditions)?,
            };
            if !is_proved {
                return Ok(false);
            }
            for end in stretch
                .high
                .iter()
                .chain([&stretch.low])
                .filter(|_| !is_rational)
            {
                bounded.extend(paid.substitute(range.variable, end).ok());
            }
        }

        // What the stretches beside it pay at an end is within the level already.
        for end in ends {
            let tests = fixed(&self.tests, range.variable, end)?;
            let Some(piece) = piece_at(self.game, &tests, conditions) else {
                return Ok(false);
            };
            let Some(piece) = piece else { continue };
            let paid = self.paid(piece)?.substitute(range.variable, end)?;
            if !bounded.contains(&paid)
                && !conditions.require(&(level - paid), Relation::Nonnegative)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the loss is not negative at one end, and does not fall on the way from there.
    fn grows_from_an_end(
        &self,
        loss: &Formula,
        stretch: &Stretch,
        conditions: &mut Conditions,
    ) -> Result<bool> {
        let slope = loss.derivative(stretch.variable);
        let from_top = stretch.high.as_ref().map(|high| (high, -&slope));
        for (end, growth) in [(&stretch.low, slope)].into_iter().chain(from_top) {
            let Ok(least) = loss.substitute(stretch.variable, end) else {
                continue;
            };
            let proved = conditions.attempt(|own| {
                let holds = own.require(&least, Relation::Nonnegative)
                    && own.require_along(&growth, Relation::Nonnegative, stretch, self.control)?;
                Ok(holds.then_some(()))
            })?;
            if proved.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Of the ends and the stationary points of the stretches, the one that pays most at the point, and that payoff.
    fn best(&self, conditions: &mut Conditions) -> Result<Option<(Formula, Formula)>> {
        let stretches = self.stretches(None, conditions)?.unwrap_or_default();
        let mut best: Option<(Formula, Formula, &Stretch)> = None;
        for (stretch, paid) in &stretches {
            let Some(paid) = paid else { continue };
            let stationary = conditions.cuts([&paid.derivative(stretch.variable)], None, stretch);
            for action in stationary.iter().chain([&stretch.low]).chain(&stretch.high) {
                if let Ok(own) = paid.substitute(stretch.variable, action)
                    && best.as_ref().is_none_or(|known| {
                        conditions.sign(&(&own - &known.1)) == Some(Ordering::Greater)
                    })
                {
                    best = Some((action.clone(), own, stretch));
                }
            }
        }
        let Some((action, most, stretch)) = best else {
            return Ok(None);
        };
        let width = stretch.high.as_ref().map(|high| high - &stretch.low);
        let is_reached = require_within(&action, stretch, conditions)
            && width.is_none_or(|own| conditions.require(&own, Relation::Positive));
        Ok(is_reached.then_some((action, most)))
    }
}
