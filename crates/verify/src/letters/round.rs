//! Continuous actions that are chosen at once. Each mover's interval is cut where a test of the rules changes its sign, and
//! no action may gain on any stretch or at any cut.

use std::cmp::Ordering;

use indexmap::IndexMap;

use super::{Verdict, passed};
use selten_game::letters::{PayoffPiece, Round};
use selten_math::local::{Conditions, Relation, Stretch};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Control, Error, Result};

/// By test of the rules: the same with the actions that are known put in.
type Tests<'a> = IndexMap<&'a Multivariate, Formula>;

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

fn payoffs_if_best(
    game: &Round,
    actions: &[Formula],
    conditions: &mut Conditions,
    control: &Control,
) -> Result<Option<Vec<Formula>>> {
    let Some(Some(piece)) = piece_at(game, &tests(game, actions, None)?, conditions) else {
        return Ok(None);
    };
    let mut payoffs = Vec::new();
    for payoff in &piece.payoffs {
        payoffs.push(game.substitute(payoff, actions, None)?);
    }

    for (place, (mover, action)) in game.movers.iter().zip(actions).enumerate() {
        let Stretch { low, high, .. } = &mover.range;
        let mut rooms = high.iter().map(|high| high - action).chain([action - low]);
        let deviator = Deviator {
            game,
            actions,
            place,
            payoff: &payoffs[mover.player],
            tests: tests(game, actions, Some(place))?,
            control,
        };
        if !rooms.all(|room| conditions.require(&room, Relation::Nonnegative))
            || !deviator.never_gains(conditions)?
        {
            return Ok(None);
        }
    }
    Ok(Some(payoffs))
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
        signs.insert(*test, conditions.value(formula)?.sign());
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
    /// What they get without deviating.
    payoff: &'a Formula,
    tests: Tests<'a>,
    control: &'a Control,
}

impl Deviator<'_> {
    fn range(&self) -> &Stretch {
        &self.game.movers[self.place].range
    }

    /// What a deviation loses in a piece, as a function of the action.
    fn loss(&self, piece: &PayoffPiece) -> Result<Formula> {
        let paid = &piece.payoffs[self.game.movers[self.place].player];
        let paid = self.game.substitute(paid, self.actions, Some(self.place))?;
        self.payoff.checked_sub(&paid)
    }

    fn never_gains(&self, conditions: &mut Conditions) -> Result<bool> {
        let range = self.range();
        let cuts = conditions.linear_roots(self.tests.values().map(Formula::numerator), range);
        let ends = Vec::from_iter([&range.low].into_iter().chain(&cuts).chain(&range.high));
        for (place, &end) in ends.iter().enumerate() {
            let stretch = Stretch {
                variable: range.variable,
                low: end.clone(),
                high: ends.get(place + 1).copied().cloned(),
            };
            let is_top = stretch.high.is_none() && range.high.is_some();
            if !self.never_gains_at(end, conditions)?
                || !(is_top || self.never_gains_along(&stretch, conditions)?)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn never_gains_at(&self, action: &Formula, conditions: &mut Conditions) -> Result<bool> {
        let variable = self.range().variable;
        Ok(
            match piece_at(
                self.game,
                &fixed(&self.tests, variable, action)?,
                conditions,
            ) {
                Some(Some(piece)) => {
                    let loss = self.loss(piece)?.substitute(variable, action)?;
                    conditions.require(&loss, Relation::Nonnegative)
                }
                Some(None) => true,
                None => false,
            },
        )
    }

    fn never_gains_along(&self, stretch: &Stretch, conditions: &mut Conditions) -> Result<bool> {
        if let Some(high) = &stretch.high {
            let width = high - &stretch.low;
            if conditions.require(&width, Relation::Zero) {
                return Ok(true);
            }
            conditions.require(&width, Relation::Nonnegative);
        }

        // The piece is found in the middle, and its tests must keep their signs from end to end.
        let middle = fixed(&self.tests, stretch.variable, &stretch.inside(1))?;
        let Some((piece, signs)) = locate(self.game, &middle, conditions) else {
            return Ok(false);
        };
        for (test, sign) in signs {
            let test = &self.tests[test];
            let (sides, relation) = match sign {
                Ordering::Less => (vec![-test], Relation::Positive),
                Ordering::Equal => (vec![-test, test.clone()], Relation::Nonnegative),
                Ordering::Greater => (vec![test.clone()], Relation::Positive),
            };
            for side in sides {
                if !conditions.require_along(&side, relation, stretch, self.control)? {
                    return Ok(false);
                }
            }
        }
        let Some(piece) = piece else {
            return Ok(true);
        };
        conditions.require_along(
            &self.loss(piece)?,
            Relation::Nonnegative,
            stretch,
            self.control,
        )
    }
}
