//! Whether a profile is an equilibrium, one decision at a time.

use super::beliefs::off_the_path;
use super::gains::Slack;
use super::response::{best_strategy, last_first};
use super::search;
use super::{Deviation, Moment};
use crate::stakes::stakes;
use selten_game::continuous::Continuous;
use selten_game::continuous_types::{Profile, Quadrature};
use selten_math::piecewise::no_polynomial;
use selten_math::systems::unless_too_hard;
use selten_math::{Control, Rational, Result};

/// Where something was rounded, a gain below this share of the stakes is none.
const ROUNDING: (i64, i64) = (1, 1_000_000_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concept {
    /// Nobody gains by any change of strategy.
    Nash,
    /// Nobody gains after any history. Beliefs follow Bayes' rule from every history on, and a move whose mover knew
    /// nothing more leaves them as they were.
    PerfectBayesian,
}

#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub deviation: Option<Deviation>,
    /// The decisions at which a gain could not be ruled out, so that types and actions were tried in floats.
    pub unproved: Vec<usize>,
    /// Those of them that have sets off the path, which such a search does not reach.
    pub undecided: Vec<usize>,
    /// Irrational numbers were replaced by rationals near them, or bounded by floats.
    pub is_rounded: bool,
}

/// Looks for a gain above `epsilon`, player by player.
pub fn examine(
    game: &Continuous,
    profile: &Profile,
    concept: Concept,
    epsilon: &Rational,
    control: &Control,
) -> Result<Finding> {
    let is_rounded = is_rounded(game, profile);
    if is_proved_by_mimicry(game, profile, control)? {
        return Ok(Finding {
            is_rounded,
            ..Finding::default()
        });
    }
    let rounded = epsilon + rounding(game);
    let examiner = Examiner {
        game,
        profile: &profile.rounded()?,
        concept,
        slack: Slack {
            exact: if is_rounded { &rounded } else { epsilon }.clone(),
            rounded,
            has_rounded: is_rounded.into(),
        },
        control,
    };
    let mut finding = Finding::default();
    for player in 0..game.players.len() {
        examiner.try_player(player, &mut finding)?;
    }
    if finding.deviation.is_none() {
        examiner.search(&mut finding)?;
    }
    finding.is_rounded = examiner.slack.has_rounded.get();
    Ok(finding)
}

/// Whether it is a monotone rule of a sealed-bid game, from which it is proved that no deviation gains.
pub(crate) fn is_proved_by_mimicry(
    game: &Continuous,
    profile: &Profile,
    control: &Control,
) -> Result<bool> {
    let slack = if is_rounded(game, profile) {
        rounding(game)
    } else {
        Rational::ZERO
    };
    super::mimicry::is_proved(game, &profile.rounded()?, &slack, control)
}

fn is_rounded(game: &Continuous, profile: &Profile) -> bool {
    let mut constants = profile.constants.iter();
    !game.has_exact_laws() || constants.any(|own| own.as_rational().is_none())
}

/// The gain that rounding may explain.
fn rounding(game: &Continuous) -> Rational {
    stakes(game) * Rational::new(ROUNDING.0, ROUNDING.1)
}

struct Examiner<'a> {
    game: &'a Continuous,
    profile: &'a Profile,
    concept: Concept,
    slack: Slack,
    control: &'a Control,
}

impl Examiner<'_> {
    /// From the last decision back. Each is tried with the best choices at those that may be changed along with it.
    fn try_player(&self, player: usize, finding: &mut Finding) -> Result<()> {
        let mut improved = self.profile.clone();
        let mut has_gained = false;
        for decision in last_first(self.game, player) {
            let Some(found) = unless_too_hard(self.deviation(decision, &improved))? else {
                finding.unproved.push(decision);
                continue;
            };
            if let Some(found) = found {
                let known = finding.deviation.as_ref();
                if known.is_none_or(|known| found.gain.compare(&known.gain).is_gt()) {
                    finding.deviation = Some(found);
                }
                has_gained = true;
            }
            if !has_gained && unless_too_hard(self.improve(decision, &mut improved))?.is_none() {
                // It is the earlier decisions that can now be tried only one at a time.
                finding.unproved.extend(self.game.information(decision).own);
            }
        }
        Ok(())
    }

    /// At the decisions that are unproved, until a gain is found.
    fn search(&self, finding: &mut Finding) -> Result<()> {
        let quadrature = Quadrature {
            game: self.game,
            profile: self.profile,
            control: self.control,
        };
        finding.unproved.sort_unstable();
        finding.unproved.dedup();
        for &decision in &finding.unproved {
            self.slack.has_rounded.set(true);
            let freed = self.freed_before(decision);
            let slack = self.slack.rounded.to_f64();
            finding.deviation = search::deviation(&quadrature, decision, &freed, slack)?;
            if finding.deviation.is_some() {
                break;
            }
            let signals = self.game.information(decision).signals;
            let is_continuous = |own: &usize| self.game.decisions[*own].interval().is_some();
            if self.concept == Concept::PerfectBayesian
                && !signals.is_empty()
                && (signals.iter().any(is_continuous)
                    || quadrature.situations(decision, &freed, 1)?.is_empty())
            {
                finding.undecided.push(decision);
            }
        }
        Ok(())
    }

    /// The earlier moves after any of which a decision must be best.
    fn freed_before(&self, decision: usize) -> Vec<usize> {
        if self.concept == Concept::Nash {
            return Vec::new();
        }
        let information = self.game.information(decision);
        let mut before = information.own;
        before.retain(|own| !information.joint.contains(own));
        [before, information.public].concat()
    }

    fn deviation(&self, decision: usize, improved: &Profile) -> Result<Option<Deviation>> {
        let moment =
            Moment::new(self.game, decision, self.control).freeing(&self.freed_before(decision));
        let mut on_path = Vec::new();
        let mut best: Option<Deviation> = None;
        for interim in moment.interims(self.profile, false)? {
            let reached = interim.reached()?;
            let payoffs = interim.payoffs(improved, &reached)?;
            let found =
                interim.deviation(&payoffs, &interim.current(self.profile)?, &self.slack)?;
            best = best
                .into_iter()
                .chain(found)
                .max_by(|a, b| a.gain.compare(&b.gain));
            for piece in reached
                .iter()
                .filter(|_| self.concept == Concept::PerfectBayesian)
            {
                on_path.extend(interim.as_seen(&piece.region)?);
            }
        }
        match (best, self.concept) {
            (None, Concept::PerfectBayesian) => {
                off_the_path(&moment, self.profile, &on_path, &self.slack.exact)
            }
            (best, _) => Ok(best),
        }
    }

    /// Puts in a best strategy at a decision, if an earlier one may be changed together with it.
    fn improve(&self, decision: usize, improved: &mut Profile) -> Result<()> {
        let information = self.game.information(decision);
        let mut moment = Moment::new(self.game, decision, self.control).freeing(&information.own);
        let together = match self.concept {
            Concept::Nash => &information.own,
            Concept::PerfectBayesian => {
                moment = moment.freeing(&information.public);
                &information.joint
            }
        };
        if together.is_empty() {
            return Ok(());
        }

        // A strategy that is best already is kept, since its gains may only be approached by another.
        let none = Slack {
            exact: Rational::ZERO,
            rounded: Rational::ZERO,
            has_rounded: false.into(),
        };
        let mut is_best = true;
        for interim in moment.interims(improved, false)? {
            let payoffs = interim.payoffs(improved, &interim.reached()?)?;
            let found = interim.deviation(&payoffs, &interim.current(improved)?, &none)?;
            is_best &= found.is_none();
        }
        if !is_best {
            improved.strategies[decision] =
                best_strategy(&moment, improved)?.ok_or_else(no_polynomial)?;
        }
        Ok(())
    }
}
