//! The discounts at which automata are an equilibrium.
//!
//! Values are rational functions of the discount, so each deviation gains on a union of intervals with algebraic ends.
//! For subgame perfection the deviations are those of one round. For Nash they are best responses, and the range of
//! discounts is covered by the spans on which one policy stays best (Smallwood, "Optimum policy regions", 1966).

use std::cmp::Ordering;

use indexmap::IndexSet;

use crate::parametric::{Sweep, Transition, assemble};
use selten_game::Table;
use selten_game::repeated::{Automaton, Horizon, ProductAutomaton, Reach};
use selten_math::algebraic::{rational_between, sign_at};
use selten_math::markov::exact::{Row, discounted_values};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::Tolerance;
use selten_verify::parametric::Span;
use selten_verify::repeated::{best_policy, subgame_deviation};

/// The most states that the automata may have together, since the formulas' degrees grow with them.
const MAX_STATES: usize = 2_000;

/// The discount factors, from 0 and below 1, at which the profile is each kind of equilibrium.
#[derive(Clone, Debug)]
pub struct DiscountRanges {
    pub nash: Vec<Span>,
    pub perfect: Vec<Span>,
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

pub fn discount_ranges(
    stage: &Table,
    automata: &[Automaton],
    control: &Control,
) -> Result<DiscountRanges> {
    let machine = ProductAutomaton::new(stage, automata, None, Reach::All, control)?;
    if machine.state_count() > MAX_STATES {
        return Err(Error::Limit(format!(
            "together the strategies have more than {MAX_STATES} states, which is the limit"
        )));
    }

    // Subgame perfection asks the same of every discount: that no one-shot deviation gains.
    let one_shot = temptations(&machine, control)?;
    let mut gains = IndexSet::new();
    for deviation in &one_shot {
        control.check()?;
        gains.insert(deviation.gain());
    }
    let perfect = spans_without_gain(
        |_| {
            Ok(Gains {
                gains: gains.iter().cloned().collect(),
                guards: Vec::new(),
            })
        },
        control,
    )?;
    check_perfect(&machine, &perfect, control)?;

    // For Nash, the deviation that matters is the best response, which changes with the discount.
    let mut problems = Vec::new();
    for first in one_shot
        .into_iter()
        .filter(|own| own.state == 0 && own.action == 0)
    {
        let reach = Reach::Deviations(first.player);
        let machine = ProductAutomaton::new(stage, automata, None, reach, control)?;
        problems.push(DecisionProblem {
            options: machine.options(first.player, control)?,
            machine,
            following: first.following,
        });
    }
    let nash = spans_without_gain(
        |discount| best_response_gains(&problems, discount, control),
        control,
    )?;
    Ok(DiscountRanges { nash, perfect })
}

/// By state, by player, by action.
pub fn temptations(machine: &ProductAutomaton, control: &Control) -> Result<Vec<Temptation>> {
    let discount = discount_variable();
    let mut all = Vec::new();
    for player in 0..machine.stage.players().len() {
        let rows = machine.rows(player, control)?;
        let values = discounted_values(&Vec::from_iter(&rows), &discount, control)?;
        for (state, rows) in machine.options(player, control)?.iter().enumerate() {
            control.check()?;
            for (action, row) in rows.iter().enumerate() {
                all.push(Temptation {
                    state,
                    player,
                    action,
                    following: values[state].clone(),
                    deviating: row.worth(&values, &discount),
                });
            }
        }
    }
    all.sort_by_key(|deviation| deviation.state);
    Ok(all)
}

fn discount_variable() -> Quotient {
    Polynomial::variable().into()
}

/// Asks the checker about one rational discount in each span that has one.
fn check_perfect(machine: &ProductAutomaton, spans: &[Span], control: &Control) -> Result<()> {
    for span in spans {
        let inside = rational_between(&span.low, &span.high);
        let Some(discount) = inside.or(span.low.as_rational().cloned()) else {
            continue;
        };
        let horizon = Horizon::Discounted(discount);
        if subgame_deviation(machine, &horizon, &Tolerance::EXACT, control)?.is_some() {
            return Err(Error::Failed(
                "a range of discounts did not pass the check".into(),
            ));
        }
    }
    Ok(())
}

/// What one player faces against the others' automata.
struct DecisionProblem<'a> {
    machine: ProductAutomaton<'a>,
    /// By state, by action.
    options: Vec<Vec<Row>>,
    /// What the player's own automaton gets.
    following: Quotient,
}

/// What the deviations that matter around one discount gain.
struct Gains {
    gains: Vec<Quotient>,
    /// No other deviation matters before one of these has a root.
    guards: Vec<Quotient>,
}

impl Gains {
    fn any_at(&self, discount: &Real) -> bool {
        self.gains.iter().any(|gain| {
            let sign = sign_at(gain.numerator(), discount);
            sign != Ordering::Equal && sign == sign_at(gain.denominator(), discount)
        })
    }
}

/// Of each player's policy that is best at this discount. `problems` are by player.
fn best_response_gains(
    problems: &[DecisionProblem],
    discount: &Rational,
    control: &Control,
) -> Result<Gains> {
    let horizon = Horizon::Discounted(discount.clone());
    let variable = discount_variable();
    let mut gains = Vec::new();
    let mut guards = IndexSet::new();
    for (player, problem) in problems.iter().enumerate() {
        let policy = best_policy(&problem.machine, player, &horizon, control)?;
        let states = problem.options.iter().zip(policy.actions);
        let rows = Vec::from_iter(states.map(|(rows, action)| &rows[action]));
        let values = discounted_values(&rows, &variable, control)?;
        gains.push(&values[0] - &problem.following);

        // The policy stays best until another action is as good in some state.
        for (rows, value) in problem.options.iter().zip(&values) {
            for row in rows {
                control.check()?;
                guards.insert(row.worth(&values, &variable) - value);
            }
        }
    }
    let guards = guards.into_iter().collect();
    Ok(Gains { gains, guards })
}

/// Where no gain is positive. `probe` gives the gains around a discount.
fn spans_without_gain(
    probe: impl Fn(&Rational) -> Result<Gains>,
    control: &Control,
) -> Result<Vec<Span>> {
    let spans = Sweep::new(Rational::ZERO, Rational::ONE, control)?.cover(|sweep, discount| {
        let found = probe(discount)?;
        let mut limits = Vec::new();
        for function in found.gains.iter().chain(&found.guards) {
            limits.extend_from_slice(sweep.roots(function.numerator())?);
        }
        let holds = !found.any_at(&discount.clone().into());
        Ok(((holds, found), limits))
    })?;

    // Gains are continuous, so those of the span above hold at its lower end. There is no span above 1.
    let regimes = assemble(
        spans,
        |discount, sides| {
            let holds = sides[1].is_some_and(|(_, gains)| !gains.any_at(discount));
            Ok(Transition {
                is_covered: sides.map(|side| side.is_some_and(|(beside, _)| *beside == holds)),
                answer: holds,
            })
        },
        |(holds, _)| Ok(*holds),
        |a, b| a == b,
    )?;
    let holding = regimes.into_iter().filter(|regime| regime.answer);
    Ok(holding.map(|regime| regime.span).collect())
}
