//! The equilibria in affine strategies, by undetermined coefficients.
//!
//! Without tests in the rules, an affine action is an end of its interval or meets its first-order condition at almost
//! every type, so trying all of those finds every one. With tests, each player's condition is taken from one piece of
//! the payoff, as in Chatterjee and Samuelson, "Bargaining under incomplete information" (1983).

use itertools::Itertools;

use super::coefficients::{Alternative, Ansatz, switches};
use super::equations::solutions;
use super::states::has_exogenous_draws;
use super::{Derivation, Solution, Unknown, Working};
use crate::set::{Completeness, Reason};
use selten_game::continuous::{Continuous, Decision, variable};
use selten_game::continuous_types::sealed_bid::MAX_BIDDERS;
use selten_game::continuous_types::{Case, Profile, Strategy};
use selten_math::elementary::Point;
use selten_math::piecewise::{NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Piecewise, Segment};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Control, Error, Rational, Real, Result};

/// The most systems of equations that are solved.
const MAX_SYSTEMS: usize = 750;
/// The most draws that are seen in a game whose rules test the actions. One more may be hidden.
const MAX_TESTED_TYPES: usize = 2;
/// With more moves and only one equilibrium, the ends that bind are left to the fixed point, which finds them sooner.
const MAX_ENUMERATED_MOVES: usize = 3;

/// Adds what it finds, and says whether no affine equilibrium is missing.
pub fn search(
    game: &Continuous,
    solution: &mut Solution,
    control: &Control,
) -> Result<Completeness> {
    let mut search = Search {
        solution,
        completeness: Completeness::Complete,
        systems_left: MAX_SYSTEMS,
    };
    let switches = switches(game);
    if switches.iter().any(|own| own.len() > 1) {
        search.completeness.note(Reason::CutoffsSought);
    }
    if game.has_tests() || !has_exogenous_draws(game) {
        search.completeness.note(Reason::OnePieceSought);
    }
    let seen = game
        .decisions
        .iter()
        .flat_map(Decision::numbers_seen)
        .unique();
    let is_large = seen.count() > MAX_TESTED_TYPES || game.draws().count() > MAX_TESTED_TYPES + 1;
    if game.has_tests() && is_large {
        return Ok(Reason::Refused(too_many_types()).into());
    }
    for switches in switches.into_iter().multi_cartesian_product() {
        match Ansatz::new(game, &switches, control).and_then(|ansatz| search.within(&ansatz)) {
            Ok(true) => {}
            Ok(false) => break,
            Err(Error::Limit(_) | Error::Invalid(_)) => return Ok(Reason::UnsolvedEquations.into()),
            Err(error) => return Err(error),
        }
    }
    Ok(search.completeness)
}

fn too_many_types() -> Error {
    Error::Limit(format!(
        "where the rules compare actions, the limit is {MAX_TESTED_TYPES} types, or {MAX_BIDDERS} equal bidders with a strictly monotone rule"
    ))
}

struct Search<'a> {
    solution: &'a mut Solution,
    completeness: Completeness,
    systems_left: usize,
}

/// A decision, its incentives, and the way in which it is taken to be a best response.
type Chosen<'a> = (usize, &'a [Piecewise], &'a Alternative);

impl Search<'_> {
    /// Says whether to go on.
    fn within(&mut self, ansatz: &Ansatz) -> Result<bool> {
        let mut all = Vec::new();
        for decision in ansatz.moves() {
            let incentives = ansatz.incentives(decision)?;
            let alternatives = ansatz.alternatives(decision, &incentives)?;
            all.push((decision, incentives, alternatives));
        }
        let ways = all.iter().map(|(decision, incentives, alternatives)| {
            alternatives
                .iter()
                .map(|own| (*decision, &incentives[..], own))
        });
        for chosen in ways.multi_cartesian_product() {
            self.solve(ansatz, &chosen)?;
            self.systems_left -= 1;

            if self.solution.is_unique
                && (!self.solution.is_empty() || all.len() > MAX_ENUMERATED_MOVES)
            {
                self.completeness.note(Reason::UnsolvedEquations);
                return Ok(false);
            }
            if self.systems_left == 0 {
                self.completeness.note(Reason::EndsUntried);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn solve(&mut self, ansatz: &Ansatz, chosen: &[Chosen]) -> Result<()> {
        let game = ansatz.game;
        let conditions = chosen.iter().map(|own| &own.2.conditions);
        let system = conditions.fold(System::default(), |all, own| all.and(own));
        let roots = solutions(&system, &ansatz.variables(), ansatz.control)?;
        if roots.is_undecided {
            self.completeness.note(Reason::UnsolvedEquations);
        }
        for values in roots.points {
            let mut is_listed = false;
            for profile in candidates(ansatz, chosen, &values)? {
                let working =
                    || Working::Coefficients(derivation(ansatz, chosen, &system, &values));
                match self
                    .solution
                    .consider(game, profile, working, ansatz.control)
                {
                    Err(Error::Limit(_)) => self.completeness.note(Reason::UnsolvedEquations),
                    found => is_listed = found?,
                }
                if is_listed {
                    break;
                }
            }
            if roots.is_continuum {
                self.solution.has_continuum |= is_listed && !game.has_tests();
                self.completeness.note(Reason::CoefficientContinuum);
            }
        }
        Ok(())
    }
}

fn derivation(ansatz: &Ansatz, chosen: &[Chosen], system: &System, values: &[Real]) -> Derivation {
    let mut derivation = Derivation {
        unknowns: ansatz.unknowns.clone(),
        equations: system
            .zero
            .iter()
            .map(|own| own.primitive().into())
            .collect(),
        values: values.to_vec(),
        ..Derivation::default()
    };
    for &(decision, _, alternative) in chosen {
        if ansatz.game.decisions[decision].interval().is_some() {
            derivation
                .forms
                .push((decision, ansatz.form(decision).clone()));
            derivation
                .marginals
                .extend(alternative.marginal.clone().map(|own| (decision, own)));
        }
    }
    derivation
}

/// The profiles that some coefficients may stand for. With tests, an action is cut off at the ends of its interval, and
/// perhaps also where its piece of the payoff ends.
fn candidates(ansatz: &Ansatz, chosen: &[Chosen], values: &[Real]) -> Result<Vec<Profile>> {
    let mut plain = ansatz.profile.clone();
    plain.constants = values.to_vec();
    if !ansatz.game.has_tests() {
        return Ok(vec![plain]);
    }
    let mut slopes = ansatz.unknowns.iter().zip(values);
    if slopes.any(|(own, value)| {
        matches!(own, Unknown::Coefficient { of: Some(_), .. }) && value.to_f64() == 0.0
    }) {
        return Ok(Vec::new());
    }

    let mut levelled = plain.clone();
    for &(decision, incentives, alternative) in chosen {
        let Some((marginal, (low, high))) = alternative
            .marginal
            .as_ref()
            .zip(ansatz.game.decisions[decision].interval())
        else {
            continue;
        };
        let Some(bounds) = extent(ansatz, &plain, decision, &incentives[0], marginal)? else {
            return Ok(Vec::new());
        };
        let mut ends = [Some(low), high].map(|end| end.and_then(Formula::as_multivariate).cloned());
        let form = ansatz.form(decision).numerator();
        plain.strategies[decision] = clamped(form, &ends);
        for (end, bound) in ends.iter_mut().zip(bounds) {
            if let Some(bound) = bound {
                *end = Some(Multivariate::variable(
                    ansatz.game.spare_variable() + levelled.constants.len(),
                ));
                levelled.constants.push(bound);
            }
        }
        levelled.strategies[decision] = clamped(form, &ends);
    }
    Ok(match levelled.constants.len() > plain.constants.len() {
        true => vec![levelled, plain],
        false => vec![plain],
    })
}

/// For a middling type, the least and the greatest action at which the slope has this formula. An end past which the
/// payoff is flat is left out. Nothing if it nowhere has that formula.
fn extent(
    ansatz: &Ansatz,
    profile: &Profile,
    decision: usize,
    slope: &Piecewise,
    marginal: &Formula,
) -> Result<Option<[Option<Real>; 2]>> {
    let chosen = variable(decision);
    let others = |own: usize| match own
        .checked_sub(1)
        .and_then(|k| ansatz.game.decisions.get(k))
    {
        Some(_) => middling(ansatz.game, own - 1).into(),
        None => profile.constant_or_zero(own),
    };
    let control = ansatz.control;
    let regions = slope.pieces.iter().map(|piece| &piece.region);
    let mut segments = Segment::along(
        chosen,
        regions,
        &Point {
            values: &others,
            control,
        },
    )?;
    segments.retain(|own| !own.is_point);
    let mut formulas = Vec::new();
    for segment in &segments {
        let values = |own: usize| {
            if own == chosen {
                segment.sample.clone()
            } else {
                others(own)
            }
        };
        formulas.push(slope.formula_at(&Point {
            values: &values,
            control,
        })?);
    }
    let Some((first, last)) = formulas
        .iter()
        .positions(|own| own == marginal)
        .minmax()
        .into_option()
    else {
        return Ok(None);
    };
    let is_steep = |place: usize| formulas.get(place).is_some_and(|own| !own.is_zero());
    Ok(Some([
        segments[first]
            .low
            .clone()
            .filter(|_| is_steep(first.wrapping_sub(1))),
        segments[last].high.clone().filter(|_| is_steep(last + 1)),
    ]))
}

/// A value of a draw that is far from its ends, if those before it have such values.
fn middling(game: &Continuous, draw: usize) -> Rational {
    let ends = game.decisions[draw]
        .law()
        .map(|law| law.ends())
        .unwrap_or_default();
    let ends = ends.map(|end| {
        end?.fix(&|own| Some(middling(game, own - 1)))?
            .as_constant()
    });
    match ends {
        [Some(low), Some(high)] => &low + (high - &low) * Rational::new(50, 101),
        [low, _] => low.unwrap_or_default() + Rational::ONE,
    }
}

fn clamped(action: &Multivariate, [low, high]: &[Option<Multivariate>; 2]) -> Strategy {
    let mut cases = Vec::new();
    let mut inside = System::default();
    for (end, past, within) in [(low, NEGATIVE, NONNEGATIVE), (high, POSITIVE, NONPOSITIVE)] {
        if let Some(end) = end {
            let excess = action - end;
            cases.push(Case::sure(
                System::default().with(&excess, &past),
                end.clone().into(),
            ));
            inside = inside.with(&excess, &within);
        }
    }
    cases.push(Case::sure(inside, action.clone().into()));
    Strategy::new(cases)
}
