//! A user's profile as formulas. Each strategy is run on variables, once for each answer that its tests may have.

use std::sync::Arc;

use crate::diagnostic::{SourceResult, Status};
use crate::query::continuous::profiles::{Given, name_with};
use crate::query::continuous::replies::traced;
use crate::runtime::eval::Context;
use crate::runtime::value::{Signs, Value};
use selten_game::continuous::{Continuous, Decision, variable};
use selten_game::continuous_types::{Case, Profile, Strategy};
use selten_math::piecewise::{NONNEGATIVE, Regions};
use selten_math::polynomial::Formula;
use selten_math::systems::System;
use selten_math::{Rational, Real};
use selten_verify::continuous::Rule;

/// The player who is `absent` is not asked. If a number was rounded, the profile has an approximate constant.
pub fn read(
    cx: &Context,
    game: &Continuous,
    written: Option<&Value>,
    absent: Option<usize>,
) -> SourceResult<Profile> {
    let reader = Reader {
        cx,
        game,
        given: Given::read(cx, game, written)?,
        signs: Arc::new(Signs::rounding()),
    };
    let mut profile = Profile::blank(game);
    for player in (0..game.players.len()).filter(|&own| Some(own) != absent) {
        for decision in game.decisions_of(player) {
            profile.strategies[decision] = reader.strategy(decision)?;
        }
    }
    if reader.signs.has_rounded() {
        profile.constants.push(Real::from(0.0));
    }
    Ok(profile)
}

/// The values that a decision may have seen, as far as their ends are polynomials in them.
pub fn domain(cx: &Context, game: &Continuous, own: &Decision) -> SourceResult<System> {
    let seen = Vec::from_iter(own.numbers_seen().map(variable));
    let mut region = System::default();
    for (place, earlier) in own.numbers_seen().enumerate() {
        let mut margins = margins_of(game, earlier, variable(earlier))?;
        for other in &own.also_seen {
            let others = margins_of(game, other[place], variable(earlier))?;
            margins.retain(|margin| others.contains(margin));
        }
        for side in margins.iter().filter_map(Formula::as_multivariate) {
            if side.variables().iter().all(|own| seen.contains(own)) {
                region = region.with(side, &NONNEGATIVE);
            }
        }
    }
    for (test, sign) in &own.conditions {
        region.require(test, *sign);
    }
    Ok(Regions::new(&cx.control).reduced(&region)?)
}

/// What is not negative wherever a variable has a possible value of a continuous decision.
fn margins_of(game: &Continuous, decision: usize, value: usize) -> SourceResult<Vec<Formula>> {
    let own = &game.decisions[decision];
    let value = Formula::variable(value);
    let Some([low, high]) = own.law().map(|law| law.ends()) else {
        return Ok(own.margins(&value, &|_| None)?);
    };
    let margins = [low.map(|low| &value - low), high.map(|high| high - &value)];
    Ok(margins.into_iter().flatten().collect())
}

struct Reader<'a> {
    cx: &'a Context,
    game: &'a Continuous,
    given: Given<'a>,
    signs: Arc<Signs>,
}

impl Reader<'_> {
    fn strategy(&self, decision: usize) -> SourceResult<Strategy> {
        let own = &self.game.decisions[decision];
        let seen = own.numbers_seen().map(variable).map(Formula::variable);
        let name = name_with(own, seen.map(|own| Value::symbolic(own, Some(&self.signs))));
        let mut strategy = Strategy::default();
        let Some(actions) = own.actions() else {
            let rule = self.rule(own, &|| self.given.action(decision, &name))?;
            for (region, action) in rule.leaves() {
                match action {
                    Some(action) => strategy.cases.push(Case::sure(region, action.clone())),
                    None => strategy.gaps.push(region),
                }
            }
            return Ok(strategy);
        };

        // Finite actions may be mixed, so each is asked for its odds.
        for action in 0..actions.len() {
            let rule = self.rule(own, &|| self.given.odds(decision, &name, action))?;
            for (region, odds) in rule.leaves() {
                match odds {
                    Some(odds) if odds.is_zero() => {}
                    Some(odds) => strategy.cases.push(Case {
                        region,
                        action: Rational::from(action).into(),
                        odds: odds.clone(),
                    }),
                    None => strategy.gaps.push(region),
                }
            }
        }
        Ok(strategy)
    }

    /// Of a number that depends on what a decision has seen. An error in it is the user's, unless variables caused it.
    fn rule(&self, own: &Decision, number: &dyn Fn() -> SourceResult<Value>) -> SourceResult<Rule> {
        let domain = domain(self.cx, self.game, own)?;
        self.signs.confine(&domain);
        let fault = std::cell::OnceCell::new();
        let formula = || {
            let found = number().and_then(|number| self.signs.formula_of(&number));
            found.inspect_err(|error| {
                if !matches!(error.status, Status::Symbolic | Status::Limit) {
                    fault.get_or_init(|| error.clone());
                }
            })
        };
        let trace = |known: &[_]| traced(&self.signs, known, formula);
        let rule = Rule::unfold_on(&domain, &trace, &self.cx.control)?;
        fault.into_inner().map_or(Ok(rule), Err)
    }
}
