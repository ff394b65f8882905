//! Strategies in formulas as the user's values: a number, a map from the names of sets, or a function of the name.

use std::sync::Arc;

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::continuous::profiles::{action_value, at_once, made_with, parts_seen, set_name};
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::sign;
use crate::runtime::rules::continuous::View;
use crate::runtime::value::Value;
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{Case, Profile};
use selten_math::Rational;
use selten_math::elementary::Point;
use selten_math::polynomial::Formula;
use selten_math::systems::System;

/// The values of what a decision has seen, which may be formulas, and of a profile's constants.
pub struct Arguments<'a> {
    pub cx: &'a Context,
    pub profile: &'a Profile,
    pub seen: Vec<(usize, &'a Value)>,
}

impl Arguments<'_> {
    fn get(&self, own: usize) -> Value {
        match self.seen.iter().find(|seen| seen.0 == own) {
            Some((_, value)) => (*value).clone(),
            None => self.profile.constant_or_zero(own).into(),
        }
    }

    pub fn value(&self, formula: &Formula) -> SourceResult<Value> {
        let values = Vec::from_iter(formula.variables().into_iter().map(|k| (k, self.get(k))));
        let symbolic = values.iter().find(|own| matches!(own.1, Value::Formula(_)));
        if let Some((_, symbolic)) = symbolic {
            let mut formulas = Vec::new();
            for (own, value) in &values {
                formulas.push((*own, value.formula_beside(symbolic)?));
            }
            let value = |k: usize| Some(formulas.iter().find(|own| own.0 == k)?.1.clone());
            return Ok(Value::derived(
                formula.compose(&value)?,
                [symbolic, symbolic],
            ));
        }
        let point = Point {
            values: &|own| self.get(own).real().unwrap_or(Rational::ZERO.into()),
            control: &self.cx.control,
        };
        match point.value(formula)? {
            Some(value) => Ok(value.into()),
            None => bail!("this is undefined here"),
        }
    }

    /// With `is_closed`, its border counts too.
    pub fn lie_in(&self, region: &System, is_closed: bool) -> SourceResult<bool> {
        for (side, signs) in region.conditions() {
            let found = match self.value(&side.clone().into())? {
                Value::Approximate(number) => number.without_noise().total_cmp(&0.0),
                value => sign(&value)?,
            };
            if !(signs.contains(&found) || (is_closed && found.is_eq())) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A strategy need not say what happens on a border, where the first case that touches it will do.
    fn cases(&self, decision: usize) -> SourceResult<Vec<&Case>> {
        let all = &self.profile.strategies[decision].cases;
        let mut cases = Vec::new();
        for case in all {
            cases.extend(self.lie_in(&case.region, false)?.then_some(case));
        }
        for case in all {
            if cases.is_empty() && self.lie_in(&case.region, true)? {
                cases.extend(all.iter().filter(|own| own.region == case.region));
            }
        }

        // Cases may also share a border, and one that is sure is no part of a mix.
        let is_sure = |case: &&Case| case.odds == Formula::from(Rational::ONE);
        Ok(cases
            .iter()
            .copied()
            .find(is_sure)
            .map_or(cases, |sure| vec![sure]))
    }

    /// An action or a mix. Where nothing is said, it is the first action or the lowest.
    fn action(&self, game: &Continuous, decision: usize) -> SourceResult<Value> {
        let own = &game.decisions[decision];
        let action = |formula: &Formula| match (own.actions(), self.value(formula)?) {
            (Some(_), number) => Ok(action_value(own, &number.real()?)),
            (None, number) => SourceResult::Ok(number),
        };
        let first = Formula::from(Rational::ZERO);
        let cases = self.cases(decision)?;
        if let Some(numerical) = &self.profile.strategies[decision].numerical
            && cases.is_empty()
        {
            let seen = self.seen.iter().map(|own| Ok(own.1.real()?.to_f64()));
            let mut mix = Vec::new();
            for (action, odds) in numerical.moves(&seen.collect::<SourceResult<Vec<_>>>()?)? {
                mix.push((action_value(own, &action.into()), odds));
            }
            return Ok(match mix.len() {
                1 => mix.remove(0).0,
                _ => Value::map(mix),
            });
        }
        match &cases[..] {
            [] => action(own.interval().map_or(&first, |ends| ends.0)),
            [only] => action(&only.action),
            cases => {
                let mut mix = Vec::new();
                for case in cases {
                    mix.push((action(&case.action)?, self.value(&case.odds)?));
                }
                Ok(Value::map(mix))
            }
        }
    }
}

/// The first of a player's decisions that has a set of this name, with what was seen there.
pub fn locate<'a>(
    cx: &'a Context,
    game: &Continuous,
    profile: &'a Profile,
    player: usize,
    name: &'a Value,
) -> SourceResult<(usize, Arguments<'a>)> {
    for decision in game.decisions_of(player) {
        let own = &game.decisions[decision];
        let Some(parts) = parts_seen(own, name) else {
            continue;
        };
        let arguments = Arguments {
            cx,
            profile,
            seen: own.numbers_seen().map(variable).zip(parts).collect(),
        };
        if arguments.lie_in(&game.seen_domain(decision)?, false)? {
            return Ok((decision, arguments));
        }
    }
    bail!(
        "{} is not an information set of {}",
        name.brief(),
        game.players[player]
    )
}

fn action_at(
    cx: &Context,
    game: &Continuous,
    profile: &Profile,
    player: usize,
    name: &Value,
) -> SourceResult<Value> {
    let (decision, arguments) = locate(cx, game, profile, player, name)?;
    let moves = made_with(game, decision).into_iter();
    let actions = moves.map(|own| arguments.action(game, own));
    actions.collect::<SourceResult<_>>().map(at_once)
}

/// Nothing for a player who never moves. `text` is how a function prints.
pub fn strategy(
    cx: &Context,
    view: &Arc<View>,
    profile: &Profile,
    player: usize,
    text: String,
) -> SourceResult<Option<Value>> {
    let game = &view.game;
    let decisions = Vec::from_iter(game.decisions_of(player));
    let sees_number = |own: &usize| game.decisions[*own].numbers_seen().next().is_some();
    if decisions.iter().any(sees_number) {
        let view = view.clone();
        let profile = profile.clone();
        return Ok(Some(Value::function(text, 1, move |cx, given| {
            action_at(cx, &view.game, &profile, player, &given[0])
        })));
    }

    let mut sets = Vec::new();
    for &decision in decisions
        .iter()
        .filter(|&&own| made_with(game, own)[0] == own)
    {
        let name = set_name(&game.decisions[decision], &[]);
        let action = action_at(cx, game, profile, player, &name)?;
        sets.push((name, action));
    }
    Ok(match sets.len() {
        0 | 1 => sets.pop().map(|only| only.1),
        _ => Some(Value::map(sets)),
    })
}
