//! Information sets that the strategies do not lead to. There, an action must be best for some belief.
//!
//! The beliefs that are tried are those that are sure of the sender's type, and the prior. An action is refuted if
//! another gains on it whatever the sender's type is.

use super::gains::where_positive;
use super::{Deviation, Interim, Moment, Payoffs};
use selten_game::continuous::variable;
use selten_game::continuous_types::Profile;
use selten_math::piecewise::{NONPOSITIVE, POSITIVE, Piece, Piecewise, Regions, no_polynomial};
use selten_math::polynomial::Formula;
use selten_math::systems::{Existential, System, Witness};
use selten_math::{Rational, Real, Result};

/// The most cases of the search for one history.
const MAX_CASES: usize = 2_000;

/// One belief, or one for each value of the draws that are taken to be known.
struct Belief<'a> {
    interim: Interim<'a>,
    reached: Vec<Piece>,
    current: Piecewise,
    payoffs: Vec<Payoffs>,
}

impl<'a> Belief<'a> {
    fn all(moment: &Moment<'a>, profile: &Profile, by_node: bool) -> Result<Vec<Belief<'a>>> {
        let mut beliefs = Vec::new();
        for interim in moment.interims(profile, by_node)? {
            let reached = interim.reached()?;
            beliefs.push(Belief {
                current: interim.current(profile)?,
                payoffs: interim.payoffs(profile, &reached)?,
                reached,
                interim,
            });
        }
        Ok(beliefs)
    }

    /// The histories after which the strategy is best, for some value of the `known` draws or at an end of them.
    fn supported(&self, known: &[usize], slack: &Rational) -> Result<Vec<System>> {
        let mut regions = self.interim.regions.clone();
        regions.generic.retain(|own| !known.contains(own));
        let mut supported = Vec::new();
        for optimum in self.interim.optima(&self.payoffs)? {
            let functions = [&self.current, &self.interim.weight];
            for cell in self.interim.regions.cells(&optimum.region, &functions)? {
                let allowed = &cell.values[0] + &cell.values[1] * Formula::from(slack.clone());
                let closure = closed_in(cell.region, known);
                supported.extend(regions.parts(
                    &closure,
                    &(&optimum.value - allowed),
                    &NONPOSITIVE,
                )?);
            }
        }
        for &draw in known {
            for region in std::mem::take(&mut supported) {
                supported.extend(
                    regions
                        .sections(&region, draw)?
                        .into_iter()
                        .map(|own| own.base),
                );
            }
        }
        Ok(supported)
    }

    /// The least that was met of an action's gain after one history, if it gains under every belief here.
    fn sure_gain(&self, history: &System, action: &Real) -> Result<Option<Vec<Real>>> {
        let Some(action) = action.as_rational() else {
            return Ok(None);
        };
        let regions = Regions::new(self.interim.moment.control);
        let chosen = variable(self.interim.moment.decision);
        let value = |own: usize| (own == chosen).then(|| Formula::from(action.clone()));
        let mut gains = Vec::new();
        for own in &self.payoffs {
            if own.action.as_constant().is_some_and(|own| own != *action) {
                continue;
            }
            let mut cells = Vec::new();
            for piece in &own.pieces {
                for part in regions.where_composed(history, &piece.region, &value)? {
                    let paid = piece.value.compose(&value)?;
                    let found = regions.cells(&part, &[&self.current, &self.interim.weight])?;
                    cells.extend(found.into_iter().map(|cell| (cell, paid.clone())));
                }
            }
            for (cell, paid) in cells.into_iter().filter(|own| !own.0.values[1].is_zero()) {
                let gain = (paid - &cell.values[0]).checked_div(&cell.values[1])?;
                if !regions
                    .uncovered(
                        &cell.region,
                        &regions.parts(&cell.region, &gain, &POSITIVE)?,
                    )?
                    .is_empty()
                {
                    return Ok(None);
                }
                let witness = where_positive(&cell.region, &gain, regions.control)?;
                gains.extend(
                    witness
                        .map(|own| own.value(&gain, regions.control))
                        .transpose()?,
                );
            }
        }
        Ok(Some(gains))
    }

    /// Those that are best here after one history, for a few values of what is taken to be known.
    fn best_actions(&self, history: &System) -> Result<Vec<Real>> {
        let control = self.interim.moment.control;
        let mut actions = Vec::new();
        for optimum in self.interim.optima(&self.payoffs)? {
            let mut closure = optimum.region.and(history);
            closure.nonnegative.append(&mut closure.positive);
            for direction in [1, -1] {
                let objective = &optimum.choice * Formula::from(Rational::from(direction as i64));
                if !objective.is_rational() {
                    continue;
                }
                let top = Existential::new(MAX_CASES, control).supremum(&closure, &objective)?;
                if let Some(selten_math::systems::Supremum::Attained(_, witness)) = top {
                    actions.push(witness.value(&optimum.choice, control)?);
                }
            }
        }
        Ok(actions)
    }
}

/// With the conditions on some variables made weak.
fn closed_in(mut region: System, variables: &[usize]) -> System {
    let holds = |side: &mut selten_math::polynomial::Multivariate| {
        variables.iter().any(|&own| side.degree_in(own) > 0)
    };
    let weak = Vec::from_iter(region.positive.extract_if(.., holds));
    region.nonnegative.extend(weak);
    region
}

/// A gain under every belief, at a set that is not among those `on_path`. It is a limit if that cannot be decided.
pub(super) fn off_the_path(
    moment: &Moment,
    profile: &Profile,
    on_path: &[System],
    slack: &Rational,
) -> Result<Option<Deviation>> {
    let information = moment.game.information(moment.decision);
    if information.signals.is_empty() {
        return Ok(None);
    }
    let unmoved = moment.clone().freeing(&information.signals);
    let sure = unmoved.clone().freeing(&information.signalled_draws);
    let known = Vec::from_iter(information.signalled_draws.iter().map(|&own| variable(own)));

    // Every history, less those on the path, and less those that each belief supports.
    let mut doubted = Vec::new();
    for interim in unmoved.interims(profile, false)? {
        for piece in interim.reached()? {
            doubted.extend(interim.regions.uncovered(&piece.region, on_path)?);
        }
    }
    let mut sure_beliefs = Vec::new();
    for (moment, known, by_node) in [(&unmoved, &[][..], false), (&sure, &known[..], true)] {
        if doubted.is_empty() {
            return Ok(None);
        }
        sure_beliefs = Belief::all(moment, profile, by_node)?;
        for belief in &sure_beliefs {
            let supported = belief.supported(known, slack)?;
            for region in std::mem::take(&mut doubted) {
                doubted.extend(belief.interim.regions.uncovered(&region, &supported)?);
            }
        }
    }

    let mut is_undecided = false;
    for region in doubted {
        let Some(history) = Existential::new(MAX_CASES, moment.control).solution(&region)? else {
            continue;
        };
        match dominating(&sure_beliefs, &region, &history)? {
            Some(found) => return Ok(Some(found)),
            None => is_undecided = true,
        }
    }
    match is_undecided {
        true => Err(no_polynomial()),
        false => Ok(None),
    }
}

/// An action that gains after one history under every belief.
fn dominating(beliefs: &[Belief], region: &System, history: &Witness) -> Result<Option<Deviation>> {
    let mut pinned = System::default();
    for own in region.occurring() {
        let Some(value) = history.get(own).as_rational().cloned() else {
            return Ok(None);
        };
        let distance = Formula::variable(own) - Formula::from(value);
        pinned.zero.push(distance.numerator().clone());
    }
    let regions = Regions::new(match beliefs.first() {
        Some(first) => first.interim.moment.control,
        None => return Ok(None),
    });
    let mut possible = Vec::new();
    let mut actions = Vec::new();
    for belief in beliefs {
        let mut meetings = Vec::new();
        for piece in &belief.reached {
            meetings.extend(regions.meet(&piece.region, &pinned)?);
        }
        if !meetings.is_empty() {
            possible.push(belief);
            actions.extend(belief.best_actions(&pinned)?);
        }
    }

    for action in actions {
        let gains = possible.iter().map(|own| own.sure_gain(&pinned, &action));
        let gains = gains.collect::<Result<Option<Vec<_>>>>()?;
        let gains = gains.filter(|all| all.iter().all(|own| !own.is_empty()));
        let least = gains.and_then(|all| all.into_iter().flatten().min_by(Real::compare));
        if let Some(gain) = least {
            let zero = Formula::from(Rational::ZERO);
            return Ok(Some(Deviation {
                action,
                gain,
                is_off_path: true,
                ..possible[0].interim.deviation_at(history, &zero, &zero)?
            }));
        }
    }
    Ok(None)
}
