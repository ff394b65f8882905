//! A user's profile as formulas. Each strategy is run on variables, once for each answer that its tests may have.

use std::sync::Arc;

use crate::diagnostic::{SourceResult, Status};
use crate::query::continuous::profiles::{Given, as_solver_error, name_with};
use crate::query::continuous::replies::traced;
use crate::runtime::eval::Context;
use crate::runtime::value::{Signs, Value};
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{Case, Moves, Numerical, Profile, Strategy};
use selten_math::piecewise::Regions;
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};
use selten_verify::continuous::Rule;

/// The player who is `absent` is not asked. If a number was rounded, the profile has an approximate constant.
pub fn read(
    cx: &Context,
    game: &Continuous,
    written: Option<&Value>,
    absent: Option<usize>,
) -> SourceResult<Profile> {
    if let Some(written) = written
        && let Some(profile) = super::cutoffs::bare::read(cx, game, written)?
    {
        return Ok(profile);
    }
    let reader = Reader {
        cx,
        game,
        given: Given::read(cx, game, written)?,
        signs: Arc::new(Signs::rounding()),
    };
    let mut profile = Profile::blank(game);
    for player in (0..game.players.len()).filter(|&own| Some(own) != absent) {
        for decision in game.decisions_of(player) {
            let mut strategy = reader.strategy(decision)?;
            if !strategy.gaps.is_empty() {
                strategy.numerical = Some(by_calling(cx, game, written, decision));
            }
            profile.strategies[decision] = strategy;
        }
    }
    if reader.signs.has_rounded() {
        profile.constants.push(Real::from(0.0));
    }
    Ok(profile)
}

/// The user's strategy at a decision, as it answers for floats.
fn by_calling(
    cx: &Context,
    game: &Continuous,
    written: Option<&Value>,
    decision: usize,
) -> Numerical {
    let cx = cx.clone();
    let game = game.clone();
    let written = written.cloned();
    let moves = move |seen: &[f64]| -> SourceResult<Moves> {
        let given = Given::read(&cx, &game, written.as_ref())?;
        let own = &game.decisions[decision];
        let name = name_with(own, seen.iter().copied().map(Value::sample));
        let Some(actions) = own.actions() else {
            return Ok(vec![(given.action(decision, &name)?.real()?.to_f64(), 1.0)]);
        };
        let mut moves = Moves::new();
        for action in 0..actions.len() {
            let odds = given.odds(decision, &name, action)?.real()?.to_f64();
            moves.extend((odds > 0.0).then_some((action as f64, odds)));
        }
        Ok(moves)
    };
    Numerical::new("the given function", move |seen| {
        moves(seen).map_err(|error| as_solver_error(&error))
    })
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
            let rule = self.rule(decision, &|| self.given.action(decision, &name))?;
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
            let rule = self.rule(decision, &|| self.given.odds(decision, &name, action))?;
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
    fn rule(
        &self,
        decision: usize,
        number: &dyn Fn() -> SourceResult<Value>,
    ) -> SourceResult<Rule> {
        let domain = Regions::new(&self.cx.control).reduced(&self.game.seen_domain(decision)?)?;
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
