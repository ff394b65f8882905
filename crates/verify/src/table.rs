//! What a deviation gains in a table, from a mixed profile or from a distribution over cells.
//!
//! A profile gives each player a probability for each action. Sums run over supports only, and in integers.

use super::Tolerance;
use super::tolerance::has_gain;
use selten_game::Table;
use selten_math::linear::{Scaled, dot, sum_of_products};
use selten_math::{Control, Error, Integer, Rational, Result};

/// A player's best action, and what it gains over their strategy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deviation {
    pub player: usize,
    pub action: usize,
    pub gain: Rational,
}

/// A player's best rule from advice to actions, and what it gains before the advice is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disobedience {
    pub player: usize,
    /// The advice that is not followed, each with the action taken in its place.
    pub rule: Vec<(usize, usize)>,
    pub gain: Rational,
}

has_gain!(Deviation, Disobedience);

/// A distribution over the others' actions: `weights` on the `cells` in which the player takes their first action.
struct Belief {
    player: usize,
    cells: Vec<usize>,
    weights: Scaled,
}

impl Belief {
    fn from_profile(table: &Table, player: usize, mixes: &[Scaled]) -> Belief {
        let mut cells = vec![0];
        let mut weights = Scaled {
            numerators: vec![Integer::ONE],
            denominator: Integer::ONE,
        };
        for (other, mix) in mixes.iter().enumerate() {
            if other == player {
                continue;
            }
            // Each cell so far branches into this player's support.
            let stride = table.stride(other);
            let support = mix.numerators.iter().enumerate();
            let support = support.filter(|(_, own)| !own.is_zero());
            let earlier_cells = std::mem::take(&mut cells);
            let earlier_weights = std::mem::take(&mut weights.numerators);
            for (cell, weight) in earlier_cells.into_iter().zip(earlier_weights) {
                for (action, own) in support.clone() {
                    cells.push(cell + action * stride);
                    weights.numerators.push(&weight * own);
                }
            }
            weights.denominator *= &mix.denominator;
        }
        Belief {
            player,
            cells,
            weights,
        }
    }

    /// What `earner` gets when the player takes `action`, times the weights' denominator.
    fn scaled_payoff(&self, table: &Table, earner: usize, action: usize) -> Rational {
        let payoffs = &table.payoffs(earner)[action * table.stride(self.player)..];
        let paid = Scaled::new(self.cells.iter().map(|&cell| &payoffs[cell]));
        Rational::new(
            sum_of_products(paid.numerators.iter().zip(&self.weights.numerators)),
            paid.denominator,
        )
    }

    fn scaled_payoffs(
        &self,
        table: &Table,
        earner: usize,
        control: &Control,
    ) -> Result<Vec<Rational>> {
        let actions = table.actions(self.player).len();
        let mut payoffs = Vec::with_capacity(actions);
        for action in 0..actions {
            control.check()?;
            payoffs.push(self.scaled_payoff(table, earner, action));
        }
        Ok(payoffs)
    }

    fn unscaled(&self, payoff: &Rational) -> Rational {
        Rational::new(
            payoff.numerator(),
            payoff.denominator() * &self.weights.denominator,
        )
    }

    /// The player's payoff from `mix`, and their first best action with its gain.
    fn review(
        &self,
        table: &Table,
        mix: &Scaled,
        control: &Control,
    ) -> Result<(Rational, Deviation)> {
        let payoffs = self.scaled_payoffs(table, self.player, control)?;
        let action = first_best(&payoffs);
        // Summing the losses, and not the payoffs, leaves nothing to sum at an equilibrium.
        let mut lost = Rational::ZERO;
        for (weight, payoff) in mix.numerators.iter().zip(&payoffs) {
            if !weight.is_zero() && *payoff != payoffs[action] {
                lost += (&payoffs[action] - payoff) * Rational::from(weight.clone());
            }
        }
        let gain = self.unscaled(&(lost / Rational::from(mix.denominator.clone())));
        Ok((
            self.unscaled(&payoffs[action]) - &gain,
            Deviation {
                player: self.player,
                action,
                gain,
            },
        ))
    }
}

fn first_best(payoffs: &[Rational]) -> usize {
    let mut best = 0;
    for action in 1..payoffs.len() {
        if payoffs[action] > payoffs[best] {
            best = action;
        }
    }
    best
}

/// The cell in which the others act as in this one.
fn with_first_action(table: &Table, player: usize, cell: usize) -> usize {
    cell - table.action_at(cell, player) * table.stride(player)
}

fn scaled(profile: &[Vec<Rational>]) -> Vec<Scaled> {
    profile.iter().map(Scaled::new).collect()
}

/// What each of the player's actions pays against the others' strategies. The player's own strategy may be empty.
pub fn action_payoffs(
    table: &Table,
    player: usize,
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<Vec<Rational>> {
    let belief = Belief::from_profile(table, player, &scaled(profile));
    Ok(belief
        .scaled_payoffs(table, player, control)?
        .iter()
        .map(|payoff| belief.unscaled(payoff))
        .collect())
}

/// All of the player's best actions against the others' strategies, and what they pay.
pub fn best_responses(
    table: &Table,
    player: usize,
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<(Vec<usize>, Rational)> {
    let belief = Belief::from_profile(table, player, &scaled(profile));
    let payoffs = belief.scaled_payoffs(table, player, control)?;
    let best = &payoffs[first_best(&payoffs)];
    Ok((
        (0..payoffs.len())
            .filter(|&action| payoffs[action] == *best)
            .collect(),
        belief.unscaled(best),
    ))
}

/// What `earner` gets if the player answers the others' strategies with each of these actions.
pub(crate) fn payoffs_to(
    table: &Table,
    earner: usize,
    player: usize,
    actions: &[usize],
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<Vec<Rational>> {
    let belief = Belief::from_profile(table, player, &scaled(profile));
    let mut payoffs = Vec::with_capacity(actions.len());
    for &action in actions {
        control.check()?;
        payoffs.push(belief.unscaled(&belief.scaled_payoff(table, earner, action)));
    }
    Ok(payoffs)
}

/// By player: their payoff, and their best action.
pub(crate) fn review(
    table: &Table,
    mixes: &[Scaled],
    control: &Control,
) -> Result<Vec<(Rational, Deviation)>> {
    let mut reviews = Vec::with_capacity(mixes.len());
    for (player, mix) in mixes.iter().enumerate() {
        let belief = Belief::from_profile(table, player, mixes);
        reviews.push(belief.review(table, mix, control)?);
    }
    Ok(reviews)
}

/// Each player's expected payoff.
pub fn expected(
    table: &Table,
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<Vec<Rational>> {
    Ok(review(table, &scaled(profile), control)?
        .into_iter()
        .map(|(payoff, _)| payoff)
        .collect())
}

/// The deviation that gains most, the first of them if several do. `None` at a Nash equilibrium.
pub fn best_deviation(
    table: &Table,
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<Option<Deviation>> {
    Ok(Tolerance::EXACT.worst(deviations(table, profile, control)?))
}

/// Each player's best action.
pub fn deviations(
    table: &Table,
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<Vec<Deviation>> {
    Ok(review(table, &scaled(profile), control)?
        .into_iter()
        .map(|(_, deviation)| deviation)
        .collect())
}

fn is_distribution(mix: &Scaled) -> bool {
    let weights = &mix.numerators;
    weights.iter().all(|weight| *weight >= Integer::ZERO)
        && weights.iter().sum::<Integer>() == mix.denominator
}

/// Whether the weights are non-negative and add up to 1.
pub(crate) fn are_probabilities<'a>(weights: impl Iterator<Item = &'a Rational> + Clone) -> bool {
    is_distribution(&Scaled::new(weights))
}

fn refuted(what: &str) -> Error {
    Error::Failed(format!(
        "the solver's answer did not pass the check: it is not {what}"
    ))
}

/// The payoffs of a solver's answer, or an error if it is not a Nash equilibrium.
pub(crate) fn certify(
    table: &Table,
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<Vec<Rational>> {
    let mixes = scaled(profile);
    if !profile.iter().map(Vec::len).eq(table.sizes()) || !mixes.iter().all(is_distribution) {
        return Err(refuted("a profile of strategies"));
    }
    let (payoffs, deviations): (_, Vec<_>) = review(table, &mixes, control)?.into_iter().unzip();
    if deviations.iter().all(|deviation| deviation.gain.is_zero()) {
        Ok(payoffs)
    } else {
        Err(refuted("an equilibrium"))
    }
}

/// Each player's expected payoff from probabilities on cells.
pub fn expected_from(table: &Table, distribution: &[(usize, Rational)]) -> Vec<Rational> {
    let weights = Scaled::new(distribution.iter().map(|(_, probability)| probability));
    let belief = Belief {
        player: 0,
        cells: distribution.iter().map(|&(cell, _)| cell).collect(),
        weights,
    };
    (0..table.players().len())
        .map(|earner| belief.unscaled(&belief.scaled_payoff(table, earner, 0)))
        .collect()
}

/// By advice that the player may get: what each action pays then, times the probability of that advice.
fn payoffs_by_advice(
    table: &Table,
    player: usize,
    cells: &[usize],
    weights: &Scaled,
    control: &Control,
) -> Result<Vec<(usize, Vec<Rational>)>> {
    // Each piece of advice leaves the player with a belief about the others.
    let mut beliefs = Vec::new();
    beliefs.resize_with(table.actions(player).len(), || Belief {
        player,
        cells: Vec::new(),
        weights: Scaled {
            numerators: Vec::new(),
            denominator: Integer::ONE,
        },
    });
    for (&cell, weight) in cells.iter().zip(&weights.numerators) {
        let advice = table.action_at(cell, player);
        beliefs[advice]
            .cells
            .push(cell - advice * table.stride(player));
        beliefs[advice].weights.numerators.push(weight.clone());
    }

    let mut payoffs = Vec::new();
    for (advice, belief) in beliefs.iter().enumerate() {
        if !belief.cells.is_empty() {
            payoffs.push((advice, belief.scaled_payoffs(table, player, control)?));
        }
    }
    Ok(payoffs)
}

/// The action that pays most if it is taken whatever the advice.
fn best_fixed_action(by_advice: &[(usize, Vec<Rational>)], actions: usize) -> usize {
    let mut totals = Vec::with_capacity(actions);
    for action in 0..actions {
        totals.push(by_advice.iter().map(|(_, payoffs)| &payoffs[action]).sum());
    }
    first_best(&totals)
}

/// Each player's best rule against probabilities on cells.
///
/// If `coarse`, a rule must take one action whatever the advice.
pub fn disobediences(
    table: &Table,
    distribution: &[(usize, Rational)],
    coarse: bool,
    control: &Control,
) -> Result<Vec<Disobedience>> {
    let cells: Vec<usize> = distribution.iter().map(|&(cell, _)| cell).collect();
    let weights = Scaled::new(distribution.iter().map(|(_, probability)| probability));
    let mut rules = Vec::new();
    for (player, size) in table.sizes().into_iter().enumerate() {
        let by_advice = payoffs_by_advice(table, player, &cells, &weights, control)?;
        let fixed = coarse.then(|| best_fixed_action(&by_advice, size));
        let mut rule = Vec::new();
        let mut gain = Rational::ZERO;
        for (advice, payoffs) in &by_advice {
            let action = fixed.unwrap_or_else(|| first_best(payoffs));
            if coarse || payoffs[action] > payoffs[*advice] {
                gain += &payoffs[action] - &payoffs[*advice];
                rule.push((*advice, action));
            }
        }
        rules.push(Disobedience {
            player,
            rule,
            gain: gain / Rational::from(weights.denominator.clone()),
        });
    }
    Ok(rules)
}

/// The least that the player's `mix` can pay, whatever the others do.
pub fn guarantee(
    table: &Table,
    player: usize,
    mix: &[Rational],
    control: &Control,
) -> Result<Rational> {
    let payoffs = table.payoffs(player);
    let stride = table.stride(player);
    let weights = Scaled::new(mix);
    let unit = Rational::from(weights.denominator);
    // Only the support is summed over, with whole weights.
    let mut support = Vec::new();
    let mut whole = Vec::new();
    for (action, weight) in weights.numerators.into_iter().enumerate() {
        if !weight.is_zero() {
            support.push(action);
            whole.push(Rational::from(weight));
        }
    }

    let mut least: Option<Rational> = None;
    for cell in table.against(player) {
        control.check()?;
        let paid: Vec<Rational> = support
            .iter()
            .map(|action| payoffs[cell + action * stride].clone())
            .collect();
        least = least.into_iter().chain([dot(&paid, &whole)]).min();
    }
    Ok(least.unwrap_or_default() / unit)
}

/// The most that the player can get when the others draw their actions from these probabilities on cells.
pub fn best_against(
    table: &Table,
    player: usize,
    distribution: &[(usize, Rational)],
    control: &Control,
) -> Result<Rational> {
    let cells = distribution
        .iter()
        .map(|&(cell, _)| with_first_action(table, player, cell));
    let belief = Belief {
        player,
        cells: cells.collect(),
        weights: Scaled::new(distribution.iter().map(|(_, probability)| probability)),
    };
    let payoffs = belief.scaled_payoffs(table, player, control)?;
    Ok(belief.unscaled(&payoffs[first_best(&payoffs)]))
}

/// Whether a solver's `mixture` dominates the action strictly in these `cases`, which are cells of the player's first
/// action. It is an error if it does not dominate, or does so only weakly where that is not allowed.
pub fn certify_dominance(
    table: &Table,
    player: usize,
    action: usize,
    mixture: &[(usize, Rational)],
    cases: &[usize],
    weak: bool,
) -> Result<bool> {
    let payoffs = table.payoffs(player);
    let stride = table.stride(player);
    let weights = Scaled::new(mixture.iter().map(|(_, weight)| weight));
    // By case: how the mixture compares with the action.
    let mut edges = Vec::with_capacity(cases.len());
    for &cell in cases {
        if let [(rival, _)] = mixture {
            edges.push(payoffs[cell + rival * stride].cmp(&payoffs[cell + action * stride]));
            continue;
        }
        let actions = mixture.iter().map(|&(rival, _)| rival).chain([action]);
        let paid = Scaled::new(actions.map(|action| &payoffs[cell + action * stride])).numerators;
        let mixed = sum_of_products(paid.iter().zip(&weights.numerators));
        edges.push(mixed.cmp(&(&paid[mixture.len()] * &weights.denominator)));
    }
    let strictly = edges.iter().all(|edge| edge.is_gt());
    let weakly = edges.iter().all(|edge| edge.is_ge()) && edges.iter().any(|edge| edge.is_gt());
    if is_distribution(&weights) && (strictly || weak && weakly) {
        Ok(strictly)
    } else {
        Err(refuted("a dominating strategy"))
    }
}

/// The deviation that gains most against any actions of the others, with a cell that has those actions. `None` if every
/// strategy is dominant.
pub fn greatest_regret(
    table: &Table,
    profile: &[Vec<Rational>],
    tolerance: &Tolerance,
) -> Option<(usize, Deviation)> {
    let mut greatest: Option<(usize, Deviation)> = None;
    for (player, mix) in profile.iter().enumerate() {
        let rounding = tolerance.rounding(player);
        for cell in table.against(player) {
            let line = table.payoffs(player)[cell..]
                .iter()
                .step_by(table.stride(player));
            let payoffs = Vec::from_iter(line.take(mix.len()).cloned());
            let action = first_best(&payoffs);
            let gain = &payoffs[action] - dot(mix, &payoffs);
            if gain > rounding && greatest.as_ref().is_none_or(|(_, own)| gain > own.gain) {
                greatest = Some((
                    cell,
                    Deviation {
                        player,
                        action,
                        gain,
                    },
                ));
            }
        }
    }
    greatest
}
