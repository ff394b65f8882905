//! The discounts at which automata are an equilibrium: no deviation gains within the spans, and some gains everywhere else.

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Verdict, passed};
use selten_game::letters::{Trigger, whole};
use selten_game::repeated::ProductAutomaton;
use selten_math::local::{Conditions, Relation, Stretch};
use selten_math::markov::exact::{Row, discounted_values};
use selten_math::polynomial::{Formula, Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Result};

/// The most states that the automata may have together.
const MAX_STATES: usize = 40;
/// The most ways to deviate that one player may have.
const MAX_POLICIES: usize = 2_000;

/// What each deviation gains, as a formula in the letters and the discount.
pub struct Gains(IndexSet<Formula>);

/// One player against the others' automata.
struct Deviator<'a> {
    machine: &'a ProductAutomaton<'a>,
    /// By cell, by player.
    payoffs: &'a [Vec<Formula>],
    player: usize,
    control: &'a Control,
}

impl Deviator<'_> {
    /// What one round pays, if they take an action or else follow their automaton.
    fn paid(&self, state: usize, action: Option<usize>) -> Formula {
        let cells = self
            .machine
            .cells(state, action.map(|own| (self.player, own)));
        let terms = cells.into_iter();
        terms.fold(whole(0), |sum, (cell, odds)| {
            sum + &self.payoffs[cell][self.player] * Formula::from(odds)
        })
    }

    fn row(&self, state: usize, action: Option<usize>) -> Row {
        self.machine.row(state, self.player, action)
    }

    /// By state: the discounted sum, when they act by this policy.
    fn values(&self, policy: &[Option<usize>]) -> Result<Vec<Formula>> {
        let discount = Quotient::from(Polynomial::variable());
        let mut rows = Vec::from_iter((0..policy.len()).map(|own| self.row(own, policy[own])));
        let mut values = vec![whole(0); policy.len()];
        for (visited, action) in policy.iter().enumerate() {
            for (state, row) in rows.iter_mut().enumerate() {
                row.payoff = usize::from(state == visited).into();
            }
            let paid = self.paid(visited, *action);
            let visits = discounted_values(&Vec::from_iter(&rows), &discount, self.control)?;
            for (value, visits) in values.iter_mut().zip(visits) {
                let visits = Formula::from_quotient(&visits, Gains::DISCOUNT);
                *value = value.checked_add(&paid.checked_mul(&visits)?)?;
            }
        }
        Ok(values)
    }

    fn actions(&self) -> std::ops::Range<usize> {
        0..self.machine.stage.actions(self.player).len()
    }

    /// Every way to choose an action in each state that those choices lead to.
    fn policies(&self) -> Result<Vec<Vec<Option<usize>>>> {
        let mut policies = Vec::new();
        let mut pending = vec![(vec![None; self.machine.state_count()], vec![0])];
        while let Some((policy, mut reached)) = pending.pop() {
            self.control.check()?;
            reached.retain(|&own| policy[own].is_none());
            let Some(&state) = reached.first() else {
                policies.push(policy);
                if policies.len() > MAX_POLICIES {
                    return Err(Error::Limit(format!(
                        "a player has more than {MAX_POLICIES} ways to deviate, which is the limit with letters"
                    )));
                }
                continue;
            };
            for action in self.actions() {
                let mut longer = policy.clone();
                longer[state] = Some(action);
                let next = self
                    .row(state, Some(action))
                    .next
                    .into_iter()
                    .map(|own| own.0);
                pending.push((longer, reached.iter().copied().chain(next).collect()));
            }
        }
        Ok(policies)
    }
}

impl Gains {
    /// The variable of the discount.
    pub const DISCOUNT: usize = 0;

    /// With `in_every_subgame`, those of one round in each state; otherwise those of whole strategies, from the start.
    pub fn new(
        machine: &ProductAutomaton,
        payoffs: &[Vec<Formula>],
        in_every_subgame: bool,
        control: &Control,
    ) -> Result<Gains> {
        let states = machine.state_count();
        if states > MAX_STATES {
            return Err(Error::Limit(format!(
                "together the strategies have more than {MAX_STATES} states, which is the limit with letters"
            )));
        }
        let mut gains = IndexSet::new();
        for player in 0..machine.stage.players().len() {
            let deviator = Deviator {
                machine,
                payoffs,
                player,
                control,
            };
            let following = deviator.values(&vec![None; states])?;
            if !in_every_subgame {
                for policy in deviator.policies()? {
                    gains.insert(&deviator.values(&policy)?[0] - &following[0]);
                }
                continue;
            }
            for (state, action) in (0..states).cartesian_product(deviator.actions()) {
                control.check()?;
                let mut gain = deviator.paid(state, Some(action)) - &following[state];
                for (next, odds) in deviator.row(state, Some(action)).next {
                    let weight = Formula::variable(Gains::DISCOUNT) * Formula::from(odds);
                    gain = gain.checked_add(&weight.checked_mul(&following[next])?)?;
                }
                gains.insert(gain);
            }
        }
        gains.retain(|gain| !gain.is_zero());
        Ok(Gains(gains))
    }

    /// The same for grim triggers, by player. Any deviation starts the punishment, which nothing ends.
    pub fn of_triggers(players: &[Trigger], in_every_subgame: bool) -> Gains {
        let discount = Formula::variable(Gains::DISCOUNT);
        let future = &discount / (whole(1) - &discount);
        let mut gains = IndexSet::new();
        for Trigger {
            kept: [agreed, punished],
            deviations: [tempting, evading],
        } in players
        {
            let mut afterwards = vec![punished];
            match in_every_subgame {
                true => gains.extend(evading.iter().map(|own| own - punished)),
                false => afterwards.extend(evading),
            }
            for (now, later) in tempting.iter().cartesian_product(afterwards) {
                gains.insert(now - agreed + &future * (later - agreed));
            }
        }
        gains.retain(|gain| !gain.is_zero());
        Gains(gains)
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.0.iter()
    }

    /// Between two ends, and so at them.
    fn none_within(
        &self,
        [low, high]: &[Formula; 2],
        conditions: &mut Conditions,
        control: &Control,
    ) -> Result<bool> {
        let is_point = conditions.require(&(high - low), Relation::Zero);
        for gain in self.formulas() {
            let is_proved = match is_point {
                true => conditions.require(&-at(gain, low)?, Relation::Nonnegative),
                false => {
                    let stretch = between(low, high);
                    conditions.require_along(&-gain, Relation::Nonnegative, &stretch, control)?
                }
            };
            if !is_proved {
                return Ok(false);
            }
        }
        Ok(conditions.require(&(high - low), Relation::Nonnegative))
    }

    fn some_at(&self, discount: &Formula, conditions: &mut Conditions) -> Result<bool> {
        for gain in self.formulas() {
            if conditions.require(&at(gain, discount)?, Relation::Positive) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Strictly between two ends. Each step goes as far as one deviation gains.
    fn some_between(
        &self,
        gap: &Stretch,
        conditions: &mut Conditions,
        control: &Control,
    ) -> Result<bool> {
        let cuts = conditions.cuts(self.formulas(), None, gap);
        for (place, end) in gap.high.iter().chain(cuts.iter().rev()).enumerate() {
            let [first, rest] = gap.cut_at(end);
            for gain in self.formulas() {
                if conditions.require_along(gain, Relation::Positive, &first, control)? {
                    return Ok(conditions.require(&(end - &gap.low), Relation::Nonnegative)
                        && (place == 0
                            || (self.some_at(end, conditions)?
                                && self.some_between(&rest, conditions, control)?)));
                }
            }
        }
        Ok(false)
    }
}

fn at(gain: &Formula, discount: &Formula) -> Result<Formula> {
    gain.substitute(Gains::DISCOUNT, discount)
}

fn between(low: &Formula, high: &Formula) -> Stretch {
    Stretch {
        variable: Gains::DISCOUNT,
        low: low.clone(),
        high: Some(high.clone()),
    }
}

/// The spans are in order, and have their ends but for 1.
pub fn check_discounts(
    gains: &Gains,
    spans: Vec<[Formula; 2]>,
    mut conditions: Conditions,
    control: &Control,
) -> Verdict<Vec<[Formula; 2]>> {
    for span in &spans {
        let is_below_one = conditions.require(&(whole(1) - &span[0]), Relation::Positive);
        if !is_below_one || !gains.none_within(span, &mut conditions, control)? {
            return Ok(None);
        }
    }

    // The gaps lie before, between and after the spans.
    let ends = spans.iter().flatten().cloned();
    let ends = [Rational::ZERO.into()]
        .into_iter()
        .chain(ends)
        .chain([whole(1)]);
    for (place, (low, high)) in ends.tuples().enumerate() {
        if conditions.require(&(&high - &low), Relation::Zero) {
            continue;
        }
        if (place == 0 && !gains.some_at(&low, &mut conditions)?)
            || !gains.some_between(&between(&low, &high), &mut conditions, control)?
        {
            return Ok(None);
        }
    }
    passed(spans, Vec::new(), conditions)
}
