//! The discounts at which automata are an equilibrium.
//!
//! Values are rational functions of the discount, so each deviation gains on a union of intervals with algebraic ends.
//! For subgame perfection the deviations are those of one round. For Nash they are best responses, and the range of
//! discounts is covered by the spans on which one policy stays best (Smallwood, "Optimum policy regions", 1966).

use crate::parametric::{Sweep, Transition, assemble};
use indexmap::IndexSet;
use itertools::Itertools;
use selten_game::Table;
use selten_game::repeated::{Automaton, Horizon, ProductAutomaton, Reach};
use selten_game::states::{Numbers, ProductGame, Stages};
use selten_math::algebraic::{rational_between, sign_at};
use selten_math::markov::exact::{Row, discounted_values};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::Tolerance;
use selten_verify::parametric::Span;
use selten_verify::repeated::improved_policy;
use selten_verify::repeated::subgame_deviation;
use selten_verify::states::assess;
use std::cmp::Ordering;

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

/// What one player faces against the others' automata.
pub struct DecisionProblem {
    /// By state: the round that the player's own automaton plays.
    following: Vec<Row>,
    /// By state, by action.
    options: Vec<Vec<Row>>,
    /// The probabilities of the first states.
    start: Vec<Rational>,
}

impl DecisionProblem {
    /// By player, in a repeated game.
    pub fn of_automata(
        machine: &ProductAutomaton,
        control: &Control,
    ) -> Result<Vec<DecisionProblem>> {
        require_few_states(machine.state_count())?;
        let mut problems = Vec::new();
        for player in 0..machine.stage.players().len() {
            problems.push(DecisionProblem {
                following: machine.rows(player, control)?,
                options: machine.options(player, control)?,
                start: vec![Rational::ONE],
            });
        }
        Ok(problems)
    }

    /// By player, in a game with states.
    pub fn of_product(game: &ProductGame, control: &Control) -> Result<Vec<DecisionProblem>> {
        let stages = &game.stages;
        require_few_states(stages.count())?;
        let mut problems = Vec::new();
        for player in 0..stages.players() {
            let mut problem = DecisionProblem {
                following: Vec::new(),
                options: Vec::new(),
                start: game.start.clone(),
            };
            for stage in 0..stages.count() {
                control.check()?;
                let others = stages.played(stage, &game.profile, Some(player));
                let steps = (0..stages.moves(stage, player).len())
                    .map(|action| action * stages.stride(stage, player));
                problem.options.push(
                    steps
                        .map(|step| mixed_row(stages, player, &others, step))
                        .collect(),
                );
                problem.following.push(mixed_row(
                    stages,
                    player,
                    &stages.played(stage, &game.profile, None),
                    0,
                ));
            }
            problems.push(problem);
        }
        Ok(problems)
    }

    /// The states that the player can lead to alone, in order.
    fn within_reach(&self) -> Vec<usize> {
        let mut states = IndexSet::<usize>::from_iter(0..self.start.len());
        for place in 0.. {
            let Some(&state) = states.get_index(place) else {
                break;
            };
            states.extend(
                self.options[state]
                    .iter()
                    .flat_map(|row| &row.next)
                    .map(|(next, _)| *next),
            );
        }
        states.into_iter().sorted().collect()
    }

    /// The same problem without the states that only the others' deviations lead to.
    fn restricted(&self) -> DecisionProblem {
        let states = self.within_reach();
        let renumbered = |row: &Row| Row {
            payoff: row.payoff.clone(),
            next: row
                .next
                .iter()
                .map(|(next, odds)| (states.partition_point(|state| state < next), odds.clone()))
                .collect(),
        };
        DecisionProblem {
            following: states
                .iter()
                .map(|&state| renumbered(&self.following[state]))
                .collect(),
            options: states
                .iter()
                .map(|&state| self.options[state].iter().map(renumbered).collect())
                .collect(),
            start: self.start.clone(),
        }
    }

    fn at_start(&self, values: Vec<Quotient>) -> Quotient {
        let start = Row {
            payoff: Rational::ZERO,
            next: self.start.iter().cloned().enumerate().collect(),
        };
        start.mean(&values)
    }
}

/// The round in which the cells are played that lie `step` after these.
fn mixed_row(stages: &Stages, player: usize, cells: &[(usize, Rational)], step: usize) -> Row {
    let mut row = Row::default();
    for (cell, share) in cells {
        row.payoff += share * &stages.payoffs(cell + step)[player];
        row.next.extend(
            stages
                .successors(cell + step)
                .iter()
                .map(|(next, odds)| (*next as usize, odds * share)),
        );
    }
    row
}

fn require_few_states(count: usize) -> Result<()> {
    if count > MAX_STATES {
        return Err(Error::Limit(format!(
            "together the strategies have more than {MAX_STATES} states, which is the limit"
        )));
    }
    Ok(())
}

/// In a repeated game.
pub fn discount_ranges(
    stage: &Table,
    automata: &[Automaton],
    control: &Control,
) -> Result<DiscountRanges> {
    let machine = ProductAutomaton::new(stage, automata, None, Reach::All, control)?;
    let is_perfect = |discount: Rational| {
        Ok(subgame_deviation(
            &machine,
            &Horizon::Discounted(discount),
            &Tolerance::EXACT,
            control,
        )?
        .is_none())
    };
    ranges(
        &DecisionProblem::of_automata(&machine, control)?,
        is_perfect,
        control,
    )
}

/// In a game with states, whose own discount is set aside. The product must hold every history.
pub fn discount_ranges_with_states(
    game: &ProductGame,
    control: &Control,
) -> Result<DiscountRanges> {
    let profile = Numbers::Exact(game.profile.clone());
    let is_perfect = |discount: Rational| {
        Ok(
            assess(&game.stages.discounted(&discount)?, &profile, control)?
                .deviations
                .is_empty(),
        )
    };
    ranges(
        &DecisionProblem::of_product(game, control)?,
        is_perfect,
        control,
    )
}

/// `is_perfect` is the checker, which is asked about one rational discount in each span that has one.
fn ranges(
    problems: &[DecisionProblem],
    is_perfect: impl Fn(Rational) -> Result<bool>,
    control: &Control,
) -> Result<DiscountRanges> {
    // Subgame perfection asks the same of every discount: that no one-shot deviation gains.
    let one_shot = temptations(problems, control)?;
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
    for span in &perfect {
        let inside = rational_between(&span.low, &span.high).or(span.low.as_rational().cloned());
        if inside.map(&is_perfect).transpose()? == Some(false) {
            return Err(Error::Failed(
                "a range of discounts did not pass the check".into(),
            ));
        }
    }

    // For Nash, the deviation that matters is the best response, which changes with the discount.
    let mut alone = Vec::new();
    for (player, problem) in problems.iter().enumerate() {
        let own = one_shot
            .iter()
            .filter(|own| own.player == player && own.action == 0);
        let values = own
            .take(problem.start.len())
            .map(|own| own.following.clone());
        alone.push((problem.restricted(), problem.at_start(values.collect())));
    }
    let nash = spans_without_gain(
        |discount| best_response_gains(&alone, discount, control),
        control,
    )?;
    Ok(DiscountRanges { nash, perfect })
}

/// By state, by player, by action.
pub fn temptations(problems: &[DecisionProblem], control: &Control) -> Result<Vec<Temptation>> {
    let discount = discount_variable();
    let mut all = Vec::new();
    for (player, problem) in problems.iter().enumerate() {
        let values = discounted_values(&Vec::from_iter(&problem.following), &discount, control)?;
        for (state, rows) in problem.options.iter().enumerate() {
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

/// Of each player's policy that is best at this discount. Each problem comes with what following the automaton pays.
fn best_response_gains(
    problems: &[(DecisionProblem, Quotient)],
    discount: &Rational,
    control: &Control,
) -> Result<Gains> {
    let horizon = Horizon::Discounted(discount.clone());
    let variable = discount_variable();
    let mut gains = Vec::new();
    let mut guards = IndexSet::new();
    for (problem, following) in problems {
        let policy = improved_policy(
            &problem.options,
            vec![0; problem.options.len()],
            &horizon,
            control,
        )?;
        let states = problem.options.iter().zip(policy.actions);
        let rows = Vec::from_iter(states.map(|(rows, action)| &rows[action]));
        let values = discounted_values(&rows, &variable, control)?;
        gains.push(&problem.at_start(values[..problem.start.len()].to_vec()) - following);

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
