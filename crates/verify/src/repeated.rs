//! What a deviation from automata gains in a repeated game.
//!
//! Against the others' automata a player faces a Markov decision problem, which policy iteration solves exactly
//! (Howard, 1960). With a discount or a last round, a profile is subgame perfect if no deviation in a single round
//! gains (Blackwell, 1965). With average payoffs one round counts for nothing, so every deviation is tried.

use super::tolerance::has_gain;
use super::{Rounded, Tolerance};
use selten_game::repeated::{Automaton, Horizon, ProductAutomaton, Reach, Repeated};
use selten_math::markov::exact::{Row, discounted_values, long_run};
use selten_math::{Control, Rational, Result};
use std::collections::VecDeque;

/// The most that one player can gain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deviation {
    pub player: usize,
    pub gain: Rational,
    /// The cells that are played before the deviation starts.
    pub history: Vec<usize>,
    /// The state of each automaton then.
    pub states: Vec<usize>,
    pub action: usize,
}

/// By state: a best action, and the payoff from there on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    pub actions: Vec<usize>,
    pub values: Vec<Rational>,
}

/// Changes to the first best action, unless the present one is as good, and returns its worth.
fn improve<T: Ord>(action: &mut usize, options: &[Row], worth: impl Fn(&Row) -> T) -> T {
    let mut best = worth(&options[*action]);
    for (other, row) in options.iter().enumerate() {
        let worth = worth(row);
        if worth > best {
            *action = other;
            best = worth;
        }
    }
    best
}

/// The player's best response in every state. It keeps to the player's own automaton where nothing is better.
pub fn best_policy(
    machine: &ProductAutomaton,
    player: usize,
    horizon: &Horizon,
    control: &Control,
) -> Result<Policy> {
    let options = machine.options(player, control)?;
    let mut actions = Vec::new();
    for state in 0..machine.state_count() {
        let mix = machine.mix(state, player);
        actions.push(mix.iter().position(Rational::is_positive).unwrap_or(0));
    }

    improved_policy(&options, actions, horizon, control)
}

/// The best policy among `options`, which are by state and by action. It keeps to `actions` where nothing is better.
pub fn improved_policy(
    options: &[Vec<Row>],
    mut actions: Vec<usize>,
    horizon: &Horizon,
    control: &Control,
) -> Result<Policy> {
    // The policy is valued, and improved in every state, until it stays as it is.
    let states = 0..options.len();
    loop {
        let before = actions.clone();
        let rows: Vec<&Row> = options
            .iter()
            .zip(&before)
            .map(|(rows, &action)| &rows[action])
            .collect();
        let values = if let Some(discount) = horizon.discount() {
            // Later states come first, so that one pass is enough for a finite horizon.
            let mut values = discounted_values(&rows, discount, control)?;
            for state in states.clone().rev() {
                control.check()?;
                values[state] = improve(&mut actions[state], &options[state], |row| {
                    row.worth(&values, discount)
                });
            }
            values
        } else {
            // The long-run average decides, and the bias breaks its ties.
            let found = long_run(&rows, control)?;
            for state in states.clone() {
                control.check()?;
                improve(&mut actions[state], &options[state], |row| {
                    let average = row.mean(&found.gains);
                    (average, row.worth(&found.biases, &Rational::ONE))
                });
            }
            found.gains
        };
        if actions == before {
            return Ok(Policy { actions, values });
        }
    }
}

/// Follows the strategies from `start` to the first state in which the policy leaves them.
fn departure(
    machine: &ProductAutomaton,
    player: usize,
    policy: &Policy,
    start: usize,
    gain: Rational,
) -> Option<Deviation> {
    // By state: the state and the cell from which a breadth-first search got there.
    let mut came_from: Vec<Option<(usize, usize)>> = vec![None; machine.state_count()];
    let mut pending = VecDeque::from([start]);
    while let Some(state) = pending.pop_front() {
        let action = policy.actions[state];
        if !machine.mix(state, player)[action].is_one() {
            let steps = std::iter::successors(came_from[state], |&(earlier, _)| came_from[earlier]);
            let backwards = Vec::from_iter(steps.map(|(_, cell)| cell));
            let mut history = machine.history(start);
            history.extend(backwards.into_iter().rev());
            return Some(Deviation {
                history,
                ..deviation_at(machine, state, (player, action), gain)
            });
        }
        for (cell, _) in machine.cells(state, None) {
            if let Some(next) = machine.next(state, cell)
                && next != start
                && came_from[next].is_none()
            {
                came_from[next] = Some((state, cell));
                pending.push_back(next);
            }
        }
    }
    None
}

fn deviation_at(
    machine: &ProductAutomaton,
    state: usize,
    (player, action): (usize, usize),
    gain: Rational,
) -> Deviation {
    let states = (0..machine.stage.players().len())
        .map(|own| machine.own_state(state, own))
        .collect();
    Deviation {
        player,
        gain,
        history: machine.history(state),
        states,
        action,
    }
}

/// The best of all deviations from one of the first `starts` states on.
fn any_deviation(
    machine: &ProductAutomaton,
    player: usize,
    horizon: &Horizon,
    starts: usize,
    control: &Control,
) -> Result<Option<Deviation>> {
    let policy = best_policy(machine, player, horizon, control)?;
    let values = machine.values(player, horizon, control)?;
    let gains = (0..starts)
        .rev()
        .map(|state| (state, &policy.values[state] - &values[state]));
    let best = gains
        .max_by(|a, b| a.1.cmp(&b.1))
        .filter(|(_, gain)| gain.is_positive());
    Ok(best.and_then(|(state, gain)| departure(machine, player, &policy, state, gain)))
}

/// The first of the deviations for a single round that gain most, given the player's `values` by state.
pub(crate) fn one_shot(
    machine: &ProductAutomaton,
    player: usize,
    values: &[Rational],
    discount: &Rational,
    control: &Control,
) -> Result<Option<Deviation>> {
    let mut most = Rational::ZERO;
    let mut best = None;
    for (state, value) in values.iter().enumerate() {
        control.check()?;
        for action in 0..machine.stage.actions(player).len() {
            let row = machine.row(state, player, Some(action));
            let gain = row.worth(values, discount) - value;
            if gain > most {
                most = gain;
                best = Some((state, action));
            }
        }
    }
    Ok(best.map(|(state, action)| deviation_at(machine, state, (player, action), most)))
}

has_gain!(Deviation);

fn worst(
    players: usize,
    tolerance: &Tolerance,
    found: impl Fn(usize) -> Result<Option<Deviation>>,
) -> Result<Option<Deviation>> {
    let all = (0..players).map(found).collect::<Result<Vec<_>>>()?;
    Ok(tolerance.worst(all.into_iter().flatten()))
}

impl Tolerance {
    pub fn of_repeated(rounded: Rounded, game: &Repeated) -> Tolerance {
        let rounds = match &game.horizon {
            Horizon::Average => Rational::ONE,
            Horizon::Finite { rounds, .. } => Rational::from(*rounds),
            Horizon::Discounted(discount) => (Rational::ONE - discount).recip(),
        };
        Tolerance::of_table(rounded, &game.stage).summed_over(&rounds)
    }
}

/// The best deviation of any length, with its gain as seen from the start.
pub fn nash_deviation(
    game: &Repeated,
    automata: &[Automaton],
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Option<Deviation>> {
    worst(automata.len(), tolerance, |player| {
        let machine = ProductAutomaton::new(
            &game.stage,
            automata,
            game.horizon.rounds(),
            Reach::Deviations(player),
            control,
        )?;
        any_deviation(&machine, player, &game.horizon, 1, control)
    })
}

/// The best deviation after any history that the machine follows, with its gain as seen from there.
pub fn subgame_deviation(
    machine: &ProductAutomaton,
    horizon: &Horizon,
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Option<Deviation>> {
    worst(
        machine.stage.players().len(),
        tolerance,
        |player| match horizon.discount() {
            Some(discount) => {
                let values = machine.values(player, horizon, control)?;
                one_shot(machine, player, &values, discount, control)
            }
            None => any_deviation(machine, player, horizon, machine.state_count(), control),
        },
    )
}
