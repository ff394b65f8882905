//! What a deviation gains in a Bayesian game that is stored by counts.
//!
//! Given the state, the others fall into their categories independently, so their tally is a sum of multinomial ones.

use rustc_hash::FxHashMap;

use crate::counts::{ActionValues, Group, tally_weights};
use crate::{Rounded, Tolerance};
use selten_game::counts::{BayesianCounts, Draw, State};
use selten_math::{Control, Rational, Result};

/// What is known of a player.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// By place.
    pub strategy: Vec<Rational>,
    /// Their type, if it is taken as given.
    pub given: Option<usize>,
}

/// The distinct members of a profile with how many there are of each, and each player's place among them.
pub fn alike(members: impl IntoIterator<Item = Member>) -> (Vec<(Member, usize)>, Vec<usize>) {
    let mut groups: Vec<(Member, usize)> = Vec::new();
    let mut known = FxHashMap::default();
    let mut group_of = Vec::new();
    for member in members {
        let group = *known.entry(member.clone()).or_insert(groups.len());
        if group == groups.len() {
            groups.push((member, 0));
        }
        groups[group].1 += 1;
        group_of.push(group);
    }
    (groups, group_of)
}

/// How one player fares at each information set.
#[derive(Clone, Debug)]
pub struct SetValues {
    /// The probability of the set, together with all the types that are given.
    pub reach: Vec<Rational>,
    /// Each is multiplied by that probability.
    pub weighted: Vec<ActionValues>,
}

/// A best response at some information sets.
#[derive(Clone, Debug)]
pub struct Improvement {
    /// Where it gains most, and with which action.
    pub set: usize,
    pub action: usize,
    /// At all of the sets, given that the player is at one of them.
    pub gain: Rational,
}

impl SetValues {
    /// For a member of one of the groups. Floats may be used unless it is to be `exact`.
    pub fn new(
        game: &BayesianCounts,
        groups: &[(Member, usize)],
        group: usize,
        exact: bool,
        control: &Control,
    ) -> Result<SetValues> {
        let own = &groups[group].0;
        let mut others = groups.to_vec();
        others[group].1 -= 1;
        others.retain(|(_, size)| *size > 0);

        let mut reach = vec![Rational::ZERO; game.sets().len()];
        let mut values = vec![Rational::ZERO; game.place_count()];
        for state in game.states() {
            let Some((chance, mixes)) = categories_of(game, state, &others) else {
                continue;
            };
            let weights = tally_weights(&state.others, &mixes, exact, control)?;
            let total: Rational = weights.iter().map(|(_, weight)| weight).sum();
            for draw in own.draws(game, state) {
                control.check()?;
                let joint = &chance * &draw.probability;
                for (place, payoffs) in game.places()[draw.set].clone().zip(&draw.payoffs) {
                    let terms = weights.iter().map(|(rank, own)| &payoffs[*rank] * own);
                    values[place] += terms.sum::<Rational>() * &joint / &total;
                }
                reach[draw.set] += joint;
            }
        }

        let weighted = game.places().iter().map(|places| {
            ActionValues::new(
                values[places.clone()].to_vec(),
                &own.strategy[places.clone()],
            )
        });
        Ok(SetValues {
            reach,
            weighted: weighted.collect(),
        })
    }

    /// The mean of something that is weighted by set. Nothing if the sets have no chance.
    fn mean(
        &self,
        sets: impl Iterator<Item = usize> + Clone,
        of: impl Fn(&ActionValues) -> Rational,
    ) -> Option<Rational> {
        let chance: Rational = sets.clone().map(|set| &self.reach[set]).sum();
        let total: Rational = sets.map(|set| of(&self.weighted[set])).sum();
        total.checked_div(&chance)
    }

    /// Given that the player is at one of these sets.
    pub fn payoff(&self, sets: impl Iterator<Item = usize> + Clone) -> Option<Rational> {
        self.mean(sets, |own| own.payoff.clone())
    }

    pub fn improvement(&self, sets: impl Iterator<Item = usize> + Clone) -> Option<Improvement> {
        let gain = self.mean(sets.clone(), |own| own.deviation().1)?;
        let set = sets.min_by_key(|&set| -self.weighted[set].deviation().1)?;
        Some(Improvement {
            set,
            action: self.weighted[set].deviation().0,
            gain,
        })
    }

    /// For each type that has a chance; or, in a game without types, for the player as a whole.
    pub fn improvements_by_type(&self, game: &BayesianCounts) -> Vec<(Option<usize>, Improvement)> {
        let mut cases = Vec::from_iter((0..game.types().len()).map(Some));
        if game.sets().iter().any(|set| set.own_type.is_none()) {
            cases.push(None);
        }
        let found = cases
            .into_iter()
            .filter_map(|own| Some((own, self.improvement(game.sets_of(own))?)));
        found.collect()
    }
}

impl Member {
    /// Those of the state's draws that agree with what is given.
    fn draws<'a>(
        &self,
        game: &'a BayesianCounts,
        state: &'a State,
    ) -> impl Iterator<Item = &'a Draw> + use<'a> {
        let given = self.given;
        let draws = state.draws.iter();
        draws.filter(move |draw| given.is_none() || game.sets()[draw.set].own_type == given)
    }
}

/// The probability of the state and of the groups' given types, and then each group's mix of categories. Nothing if that
/// probability is 0.
fn categories_of(
    game: &BayesianCounts,
    state: &State,
    groups: &[(Member, usize)],
) -> Option<(Rational, Vec<Group>)> {
    let mut chance = Some(state.probability.clone()).filter(Rational::is_positive)?;
    let mut mixes = Vec::new();
    for (member, size) in groups {
        let mut mix = vec![Rational::ZERO; state.others.actions()];
        let mut possible = Rational::ZERO;
        for draw in member.draws(game, state) {
            let played = &member.strategy[game.places()[draw.set].clone()];
            for (&category, odds) in draw.categories.iter().zip(played) {
                mix[category] += &draw.probability * odds;
            }
            possible += &draw.probability;
        }
        let mix = mix.iter().map(|odds| odds.checked_div(&possible));
        mixes.push(Group {
            class: 0,
            size: *size,
            mix: mix.collect::<Option<_>>()?,
        });
        chance *= possible.pow(*size as i64);
    }
    Some((chance, mixes))
}

impl Tolerance {
    /// Payoffs are summed in floats unless the profile is rational.
    pub fn of_bayesian_counts(rounded: Rounded, game: &BayesianCounts) -> Tolerance {
        if rounded == Rounded::Nothing {
            return Tolerance::EXACT;
        }
        let range = game.payoff_range();
        Tolerance::new(Rounded::Payoffs, game.players().len(), |_| &range)
    }
}
