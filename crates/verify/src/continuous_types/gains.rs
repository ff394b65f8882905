//! Whether some type gains by some action at one decision, and which gains most.

use std::cell::Cell;

use super::{Interim, Moment, Payoffs};
use selten_game::continuous::variable;
use selten_math::elementary::{Peak, Point};
use selten_math::piecewise::{POSITIVE, Piece, Piecewise, Section, no_polynomial, where_sign};
use selten_math::polynomial::{Formula, Lifting};
use selten_math::systems::{Existential, Supremum, System, Witness, unless_too_hard};
use selten_math::{Control, Rational, Real, Result};

/// The most cases of one proof, and of one search for the greatest gain.
const MAX_CASES: usize = 20_000;
const MAX_SUPREMUM_CASES: usize = 300;

#[derive(Clone, Debug)]
pub struct Deviation {
    pub decision: usize,
    /// The values of the continuous decisions that it has seen.
    pub after: Vec<Real>,
    /// A finite action is its number.
    pub action: Real,
    /// Given what was seen.
    pub gain: Real,
    /// The gain is only approached near these values.
    pub is_limit: bool,
    /// Nothing leads here, and the action gains whatever the mover believes.
    pub is_off_path: bool,
}

/// Which gains do not count.
pub(super) struct Slack {
    pub exact: Rational,
    /// Where something must be rounded to decide. It is the greater.
    pub rounded: Rational,
    /// Whether that has happened.
    pub has_rounded: Cell<bool>,
}

/// A member of a region at which a formula is positive. It is a limit if that cannot be decided.
pub(super) fn where_positive(
    region: &System,
    formula: &Formula,
    control: &Control,
) -> Result<Option<Witness>> {
    let solver = Existential::new(MAX_CASES, control);
    let parts = match lifted(region, formula) {
        Some((region, formula)) => where_sign(&region, &formula, &POSITIVE, control)?,
        None => where_sign(region, formula, &POSITIVE, control)?,
    };
    for part in parts {
        if let Some(witness) = solver.solution(&part)? {
            return Ok(Some(witness));
        }
    }
    Ok(None)
}

/// With a variable of its own for each root. Nothing if it has none, or has logarithms.
fn lifted(region: &System, formula: &Formula) -> Option<(System, Formula)> {
    if formula.is_rational() {
        return None;
    }
    let variables = region.occurring().into_iter().chain(formula.variables());
    let mut lifting = Lifting::new(variables.max().map_or(0, |last| last + 1));
    let [top, bottom] = formula.parts();
    let formula = Formula::new(&lifting.lift(&top)?, &lifting.lift(&bottom)?);
    let mut region = region.clone();
    for (root, equation) in lifting.definitions() {
        region.nonnegative.push(root);
        region.zero.push(equation);
    }
    Some((region, formula))
}

/// What the mover gains on one region, given what was seen.
struct Gain<'p> {
    region: System,
    action: &'p Formula,
    amount: Formula,
}

impl Interim<'_> {
    /// The greatest gain over the `current` payoff, if some gain is above `slack`.
    pub(super) fn deviation(
        &self,
        payoffs: &[Payoffs],
        current: &Piecewise,
        slack: &Slack,
    ) -> Result<Option<Deviation>> {
        let mut gains = self.gains(payoffs, current)?;
        let Some(found) = self.greatest_among(&gains, slack)? else {
            return Ok(None);
        };

        // A type from the far tails is told only if no other gains.
        let likely = self.moment.game.likely_seen(self.moment.decision);
        if likely.sides().next().is_none() || !found.gain.is_exact() {
            return Ok(Some(found));
        }
        for gain in &mut gains {
            gain.region = gain.region.and(&likely);
        }
        let nearer = unless_too_hard(self.greatest_among(&gains, slack))?;
        Ok(nearer.flatten().or(Some(found)))
    }

    fn greatest_among(&self, gains: &[Gain], slack: &Slack) -> Result<Option<Deviation>> {
        let mut best: Option<Deviation> = None;
        let mut is_undecided = false;
        for gain in gains {
            let mut found = unless_too_hard(self.by_algebra(gain, &slack.exact))?;
            if found.is_none() {
                slack.has_rounded.set(true);
                found = unless_too_hard(self.by_bounds(gain, &slack.rounded))?;
            }
            is_undecided |= found.is_none();
            let Some(found) = found.flatten() else {
                continue;
            };
            let rank = |own: &Deviation| (own.gain.to_f64(), !own.is_limit);
            if best.as_ref().is_none_or(|best| rank(&found) > rank(best)) {
                best = Some(found);
            }
        }
        match best {
            None if is_undecided => Err(no_polynomial()),
            best => Ok(best),
        }
    }

    fn by_algebra(&self, gain: &Gain, slack: &Rational) -> Result<Option<Deviation>> {
        let control = self.moment.control;
        let excess = &gain.amount - Formula::from(slack.clone());
        let Some(witness) = unless_too_hard(where_positive(&gain.region, &excess, control))? else {
            return match self.is_never_positive(&gain.region, &excess)? {
                true => Ok(None),
                false => Err(no_polynomial()),
            };
        };
        witness.map(|own| self.greatest(gain, &own)).transpose()
    }

    /// Whether that shows at the ends of the intervals on which the formula is monotone: in the action, and then in each type.
    fn is_never_positive(&self, region: &System, formula: &Formula) -> Result<bool> {
        let variables = formula.variables();
        let chosen = variables
            .iter()
            .find(|&&own| own == variable(self.moment.decision));
        let Some(&along) = chosen.or(variables.first()) else {
            return Ok(false);
        };
        for (slope, part) in self.regions.cases(region, &formula.derivative(along))? {
            for Section { base, low, high } in self.regions.sections(&part, along)? {
                let end = if slope.is_gt() { high } else { low };
                let Some(Ok(top)) = end.map(|end| formula.substitute(along, &end.value)) else {
                    return Ok(false);
                };
                let is_ruled_out =
                    match unless_too_hard(where_positive(&base, &top, self.moment.control))? {
                        Some(witness) => witness.is_none(),
                        None => self.is_never_positive(&base, &top)?,
                    };
                if !is_ruled_out {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Types in the far tails are left out.
    fn by_bounds(&self, gain: &Gain, slack: &Rational) -> Result<Option<Deviation>> {
        let rounded = gain.amount.with_rounded_atoms()?;
        if rounded.is_rational() && !gain.amount.is_rational() {
            let gain = Gain {
                region: gain.region.clone(),
                action: gain.action,
                amount: rounded,
            };
            return self.by_algebra(&gain, slack);
        }

        let Moment {
            game,
            decision,
            control,
            ..
        } = self.moment;
        let point = match gain
            .amount
            .peak(&gain.region, &game.reach(), slack.to_f64(), control)?
        {
            Peak::Below => return Ok(None),
            Peak::Undecided => return Err(no_polynomial()),
            Peak::Above(point) => point,
        };
        let mut after = Vec::new();
        for seen in game.decisions[decision].numbers_seen() {
            let value = self.argument(variable(seen)).ok_or_else(no_polynomial)?;
            after.push(value.at_f64(&point).into());
        }
        Ok(Some(Deviation {
            decision,
            after,
            action: gain.action.at_f64(&point).into(),
            gain: gain.amount.at_f64(&point).into(),
            is_limit: false,
            is_off_path: false,
        }))
    }

    fn gains<'p>(&self, payoffs: &'p [Payoffs], current: &Piecewise) -> Result<Vec<Gain<'p>>> {
        let mut gains = Vec::new();
        for Payoffs { action, pieces } in payoffs {
            for Piece { region, value } in pieces {
                let mut cells = self.regions.cells(region, &[current, &self.weight])?;
                cells.retain(|cell| cell.values[0] != *value && !cell.values[1].is_zero());
                for cell in cells {
                    gains.push(Gain {
                        region: cell.region,
                        action,
                        amount: (value - &cell.values[0]).checked_div(&cell.values[1])?,
                    });
                }
            }
        }
        Ok(gains)
    }

    /// The highest point of a gain's closure if that can be found, and otherwise the one that is known.
    fn greatest(&self, gain: &Gain, known: &Witness) -> Result<Deviation> {
        let control = self.moment.control;
        let mut closure = gain.region.clone();
        closure.nonnegative.append(&mut closure.positive);
        let mut witness = known.clone();
        if gain.amount.as_multivariate().is_some() {
            let top =
                Existential::new(MAX_SUPREMUM_CASES, control).supremum(&closure, &gain.amount);
            if let Some(Some(Supremum::Attained(_, highest))) = unless_too_hard(top)? {
                witness = highest;
            }
        }
        let point = Point {
            values: &|own| witness.get(own),
            control,
        };
        let mut found = self.deviation_at(&witness, gain.action, &gain.amount)?;
        found.is_limit = !gain.region.contains(&point)?;
        Ok(found)
    }

    pub(super) fn deviation_at(
        &self,
        witness: &Witness,
        action: &Formula,
        gain: &Formula,
    ) -> Result<Deviation> {
        let control = self.moment.control;
        let decision = self.moment.decision;
        let mut after = Vec::new();
        for seen in self.moment.game.decisions[decision].numbers_seen() {
            let value = self.argument(variable(seen)).ok_or_else(no_polynomial)?;
            after.push(witness.value(&value, control)?);
        }
        Ok(Deviation {
            decision,
            after,
            action: witness.value(action, control)?,
            gain: witness.value(gain, control)?,
            is_limit: false,
            is_off_path: false,
        })
    }
}
