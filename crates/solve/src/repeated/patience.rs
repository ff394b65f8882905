//! The discounts at which automata are an equilibrium.
//!
//! Values are rational functions of the discount, so each deviation gains on a union of intervals with algebraic ends.
//! For subgame perfection the deviations are those of one round. For Nash they are best responses, and the range of
//! discounts is covered by the spans on which one policy stays best (Smallwood, "Optimum policy regions", 1966).

use std::cmp::Ordering;

use indexmap::IndexSet;

use crate::parametric::{Span, Sweep, assemble};
use selten_game::Table;
use selten_game::repeated::{Automaton, Horizon, ProductAutomaton, Reach};
use selten_math::algebraic::{rational_between, sign_at};
use selten_math::markov::exact::{Row, discounted_values};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::Tolerance;
use selten_verify::repeated::{best_policy, subgame_deviation};

/// The most states that the automata may have together, since the formulas' degrees grow with them.
const MAX_STATES: usize = 2_000;

/// The discounts, from 0 and below 1, at which the profile is each kind of equilibrium.
#[derive(Clone, Debug)]
pub struct Patience {
    pub nash: Vec<Span>,
    pub perfect: Vec<Span>,
}

fn formulas(rows: &[&Row], control: &Control) -> Result<Vec<Quotient>> {
    discounted_values(rows, &Polynomial::variable().into(), control)
}

/// The distinct gains of taking another action once, where `values` are those of going on.
fn single_gains(
    options: &[Vec<Row>],
    values: &[Quotient],
    control: &Control,
) -> Result<IndexSet<Quotient>> {
    let discount = Polynomial::variable().into();
    let rows = options
        .iter()
        .zip(values)
        .flat_map(|(rows, value)| rows.iter().map(move |row| (row, value)));
    rows.map(|(row, value)| {
        control
            .check()
            .map(|()| &row.worth(values, &discount) - value)
    })
    .collect()
}

/// What a player gets in a joint state by following the automaton, and by first taking an action once.
#[derive(Clone, Debug)]
pub struct Temptation {
    pub state: usize,
    pub player: usize,
    pub action: usize,
    pub following: Quotient,
    pub deviating: Quotient,
}

impl Temptation {
    pub fn gain(&self) -> Quotient {
        &self.deviating - &self.following
    }
}

/// By state, by player, by action.
pub fn temptations(machine: &ProductAutomaton, control: &Control) -> Result<Vec<Temptation>> {
    let discount = Polynomial::variable().into();
    let mut all = Vec::new();
    for player in 0..machine.stage.players().len() {
        let values = formulas(
            &machine.rows(player, control)?.iter().collect::<Vec<_>>(),
            control,
        )?;
        for (state, rows) in machine.options(player, control)?.iter().enumerate() {
            control.check()?;
            all.extend(rows.iter().enumerate().map(|(action, row)| Temptation {
                state,
                player,
                action,
                following: values[state].clone(),
                deviating: row.worth(&values, &discount),
            }));
        }
    }
    all.sort_by_key(|temptation| temptation.state);
    Ok(all)
}

fn is_positive(gain: &Quotient, discount: &Real) -> bool {
    let sign = sign_at(gain.numerator(), discount);
    sign != Ordering::Equal && sign == sign_at(gain.denominator(), discount)
}

/// Where no gain is positive. At a discount, `probe` gives the gains, and the functions up to whose roots they hold.
fn ranges(
    probe: impl Fn(&Rational) -> Result<(Vec<Quotient>, Vec<Quotient>)>,
    control: &Control,
) -> Result<Vec<Span>> {
    let spans = Sweep::new(Rational::ZERO, Rational::ONE, control)?.cover(|sweep, discount| {
        let (gains, guards) = probe(discount)?;
        let mut limits = Vec::new();
        for function in gains.iter().chain(&guards) {
            limits.extend_from_slice(sweep.roots(function.numerator())?);
        }
        let holds = !gains
            .iter()
            .any(|gain| is_positive(gain, &discount.clone().into()));
        Ok(((holds, gains), limits))
    })?;
    // Gains are continuous, so those of either side hold at the value between them.
    let at = |discount: &Real, sides: [Option<&(bool, Vec<Quotient>)>; 2]| {
        let holds = sides[1]
            .is_some_and(|(_, gains)| !gains.iter().any(|gain| is_positive(gain, discount)));
        Ok((
            holds,
            sides.map(|side| side.is_some_and(|side| side.0 == holds)),
        ))
    };
    let regimes = assemble(spans, at, |side| Ok(side.0), |a, b| a == b)?;
    Ok(regimes
        .into_iter()
        .filter(|regime| regime.answer)
        .map(|regime| regime.span)
        .collect())
}

pub fn patience(stage: &Table, automata: &[Automaton], control: &Control) -> Result<Patience> {
    let machine = ProductAutomaton::new(stage, automata, None, Reach::All, control)?;
    if machine.state_count() > MAX_STATES {
        return Err(Error::Limit(format!(
            "together the strategies have more than {MAX_STATES} states, which is the limit"
        )));
    }
    let temptations = temptations(&machine, control)?;
    let mut problems = Vec::new();
    let gains = temptations
        .iter()
        .map(|found| control.check().map(|()| found.gain()))
        .collect::<Result<IndexSet<Quotient>>>()?;
    for first in temptations
        .into_iter()
        .filter(|found| found.state == 0 && found.action == 0)
    {
        let alone = ProductAutomaton::new(
            stage,
            automata,
            None,
            Reach::Deviations(first.player),
            control,
        )?;
        problems.push((
            alone.options(first.player, control)?,
            alone,
            first.following,
        ));
    }
    let perfect = ranges(
        |_| Ok((gains.iter().cloned().collect(), Vec::new())),
        control,
    )?;
    for span in &perfect {
        let Some(inside) =
            rational_between(&span.low, &span.high).or(span.low.as_rational().cloned())
        else {
            continue;
        };
        if subgame_deviation(
            &machine,
            &Horizon::Discounted(inside),
            &Tolerance::EXACT,
            control,
        )?
        .is_some()
        {
            return Err(Error::Failed(
                "a range of discounts did not pass the check".into(),
            ));
        }
    }
    let best_responses = |discount: &Rational| {
        let mut gains = Vec::new();
        let mut guards = Vec::new();
        for (player, (options, machine, value)) in problems.iter().enumerate() {
            let policy = best_policy(
                machine,
                player,
                &Horizon::Discounted(discount.clone()),
                control,
            )?;
            let rows: Vec<&Row> = options
                .iter()
                .zip(policy.actions)
                .map(|(rows, action)| &rows[action])
                .collect();
            let best = formulas(&rows, control)?;
            gains.push(&best[0] - value);
            guards.extend(single_gains(options, &best, control)?);
        }
        Ok((gains, guards))
    };
    Ok(Patience {
        nash: ranges(best_responses, control)?,
        perfect,
    })
}
