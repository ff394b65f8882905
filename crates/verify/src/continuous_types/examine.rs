//! Whether a profile is an equilibrium, one decision at a time.

use super::beliefs::off_the_path;
use super::response::{best_strategy, last_first};
use super::{Deviation, Moment};
use selten_game::continuous::{Continuous, Node};
use selten_game::continuous_types::Profile;
use selten_math::piecewise::no_polynomial;
use selten_math::systems::unless_too_hard;
use selten_math::{Control, Rational, Result};

/// Where something was rounded, a gain below this share of the payoffs' largest coefficient is none.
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
    /// The decisions at which no gain was found, but none was ruled out either.
    pub undecided: Vec<usize>,
    /// Irrational numbers were replaced by rationals near them.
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
    let is_rational = profile
        .constants
        .iter()
        .all(|own| own.as_rational().is_some());
    let mut finding = Finding {
        is_rounded: !is_rational || !game.has_exact_laws(),
        ..Finding::default()
    };
    let examiner = Examiner {
        game,
        profile: &profile.rounded()?,
        concept,
        slack: match finding.is_rounded {
            true => epsilon + stakes(game) * Rational::new(ROUNDING.0, ROUNDING.1),
            false => epsilon.clone(),
        },
        control,
    };
    for player in 0..game.players.len() {
        examiner.try_player(player, &mut finding)?;
    }
    Ok(finding)
}

fn stakes(game: &Continuous) -> Rational {
    let mut largest = Rational::ZERO;
    for node in &game.nodes {
        if let Node::Leaf(payoffs) = node {
            let terms = payoffs.iter().flat_map(|own| own.numerator().terms());
            largest = terms.fold(largest, |largest, term| largest.max(term.1.abs()));
        }
    }
    largest
}

struct Examiner<'a> {
    game: &'a Continuous,
    profile: &'a Profile,
    concept: Concept,
    slack: Rational,
    control: &'a Control,
}

impl Examiner<'_> {
    /// From the last decision back. Each is tried with the best choices at those that may be changed along with it.
    fn try_player(&self, player: usize, finding: &mut Finding) -> Result<()> {
        let mut improved = self.profile.clone();
        let mut has_gained = false;
        for decision in last_first(self.game, player) {
            let Some(found) = unless_too_hard(self.deviation(decision, &improved))? else {
                finding.undecided.push(decision);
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
                finding.undecided.push(decision);
            }
        }
        Ok(())
    }

    fn deviation(&self, decision: usize, improved: &Profile) -> Result<Option<Deviation>> {
        let information = self.game.information(decision);
        let mut moment = Moment::new(self.game, decision, self.control);
        if self.concept == Concept::PerfectBayesian {
            let mut before = information.own;
            before.retain(|own| !information.joint.contains(own));
            moment = moment.freeing(&before).freeing(&information.public);
        }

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
                off_the_path(&moment, self.profile, &on_path, &self.slack)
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
        let mut is_best = true;
        for interim in moment.interims(improved, false)? {
            let payoffs = interim.payoffs(improved, &interim.reached()?)?;
            let found =
                interim.deviation(&payoffs, &interim.current(improved)?, &Rational::ZERO)?;
            is_best &= found.is_none();
        }
        if !is_best {
            improved.strategies[decision] =
                best_strategy(&moment, improved)?.ok_or_else(no_polynomial)?;
        }
        Ok(())
    }
}
