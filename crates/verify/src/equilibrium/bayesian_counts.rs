//! Bayes–Nash equilibria among interchangeable players.

use std::sync::Arc;

use super::real::AGREEMENT;
use super::refuted;
use crate::bayesian_counts::{Member, SetValues};
use crate::continuous::nearby;
use crate::{Checked, Rounded, Tolerance};
use selten_game::counts::{BayesianCounts, Population};
use selten_math::{Control, Rational, Real, Result};

/// A strategy of an equilibrium. The checker works out what it pays if the profile is rational, and otherwise compares
/// that with its own.
#[derive(Clone, Debug)]
pub struct Strategy {
    /// By place.
    pub probabilities: Vec<Real>,
    /// Ex ante, and then given each type that has a chance.
    pub payoffs: Vec<Real>,
}

impl Strategy {
    /// A candidate whose payoffs are left to the checker.
    pub fn rational(probabilities: impl IntoIterator<Item = Rational>) -> Strategy {
        Strategy {
            probabilities: probabilities.into_iter().map(Real::from).collect(),
            payoffs: Vec::new(),
        }
    }

    pub fn is_rational(&self) -> bool {
        let mut probabilities = self.probabilities.iter();
        probabilities.all(|odds| odds.as_rational().is_some())
    }

    /// The probabilities, rounded and scaled to add up to 1 where they are not rational.
    pub fn nearby(&self, game: &BayesianCounts) -> Vec<Rational> {
        let mut strategy = Vec::from_iter(self.probabilities.iter().map(nearby));
        for places in game.places() {
            let total: Rational = strategy[places.clone()].iter().sum();
            for odds in &mut strategy[places.clone()] {
                *odds = odds.checked_div(&total).unwrap_or_default();
            }
        }
        strategy
    }
}

#[derive(Clone, Debug)]
pub struct FamilyProfile {
    /// Somebody plays each.
    pub strategies: Arc<[Strategy]>,
    /// By player.
    pub strategy_of: Vec<usize>,
}

impl FamilyProfile {
    /// The earlier players take the earlier strategies, each of which comes with how many play it.
    pub fn new(groups: impl IntoIterator<Item = (Strategy, usize)>) -> FamilyProfile {
        let mut strategies = Vec::new();
        let mut strategy_of = Vec::new();
        for (strategy, size) in groups {
            strategy_of.resize(strategy_of.len() + size, strategies.len());
            strategies.push(strategy);
        }
        FamilyProfile {
            strategies: strategies.into(),
            strategy_of,
        }
    }

    /// By strategy: how many play it.
    pub fn tally(&self) -> Vec<usize> {
        let mut tally = vec![0; self.strategies.len()];
        for &strategy in &self.strategy_of {
            tally[strategy] += 1;
        }
        tally
    }

    pub fn is_rational(&self) -> bool {
        self.strategies.iter().all(Strategy::is_rational)
    }

    /// Those who play each strategy.
    pub fn groups(&self, game: &BayesianCounts) -> Vec<(Member, usize)> {
        let members = self.strategies.iter().map(|own| Member {
            strategy: own.nearby(game),
            given: None,
        });
        members.zip(self.tally()).collect()
    }
}

impl Checked<FamilyProfile> {
    /// Every way to hand the same strategies round. They are equilibria by symmetry.
    pub fn arrangements(&self) -> Vec<Checked<FamilyProfile>> {
        let mut profile = FamilyProfile::clone(self);
        profile.strategy_of.sort_unstable();
        let mut all = vec![Checked::new(profile.clone())];
        while Population::next_permutation(&mut profile.strategy_of) {
            all.push(Checked::new(profile.clone()));
        }
        all
    }
}

/// A rational profile must hold exactly, and any other within rounding.
pub fn check_family(
    game: &BayesianCounts,
    mut candidate: FamilyProfile,
    control: &Control,
) -> Result<Checked<FamilyProfile>> {
    let is_exact = candidate.is_rational();
    let mut strategies = candidate.strategies.to_vec();
    if candidate.strategy_of.len() != game.players().len()
        || candidate.tally().contains(&0)
        || !strategies.iter().all(|own| is_strategy(game, own))
    {
        return Err(refuted());
    }

    let groups = candidate.groups(game);
    let allowed =
        Tolerance::of_bayesian_counts(Rounded::Payoffs.unless(is_exact), game).rounding(0);
    let types = game.possible_types().into_iter().map(|(own, _)| Some(own));
    let cases = Vec::from_iter([None].into_iter().chain(types));
    for (group, strategy) in strategies.iter_mut().enumerate() {
        let values = SetValues::new(game, &groups, group, is_exact, control)?;
        let improvements = values.improvements_by_type(game);
        if improvements.iter().any(|(_, own)| own.gain > allowed) {
            return Err(refuted());
        }
        let payoffs = cases.iter().map(|&own| values.payoff(game.sets_of(own)));
        let payoffs: Vec<Rational> = payoffs.collect::<Option<_>>().ok_or_else(refuted)?;
        if is_exact {
            strategy.payoffs = payoffs.into_iter().map(Real::from).collect();
        } else if !agree(game, &strategy.payoffs, &payoffs) {
            return Err(refuted());
        }
    }
    candidate.strategies = strategies.into();
    Ok(Checked::new(candidate))
}

/// Whether it has a distribution at each set: exactly, if it is rational.
fn is_strategy(game: &BayesianCounts, strategy: &Strategy) -> bool {
    if strategy.probabilities.len() != game.place_count() {
        return false;
    }
    let slack = if strategy.is_rational() {
        0.0
    } else {
        AGREEMENT
    };
    game.places().iter().all(|places| {
        let mix = Vec::from_iter(strategy.probabilities[places.clone()].iter().map(nearby));
        let excess = mix.iter().sum::<Rational>() - Rational::ONE;
        !mix.iter().any(Rational::is_negative) && Some(excess.abs()) <= Rational::from_f64(slack)
    })
}

fn agree(game: &BayesianCounts, claimed: &[Real], found: &[Rational]) -> bool {
    let [least, greatest] = game.payoff_range();
    let slack = AGREEMENT * least.abs().max(greatest.abs()).to_f64();
    let mut pairs = claimed.iter().zip(found);
    claimed.len() == found.len() && pairs.all(|(a, b)| (a.to_f64() - b.to_f64()).abs() <= slack)
}
