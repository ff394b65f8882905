//! The shortest cycle of comparisons with a strict one in it, by a breadth-first search back from each strict one.

use super::conflict::Weights;
use selten_game::preferences::Preferences;
use selten_math::markov::communicating_classes;
use selten_math::{Control, Rational, Result};
use std::collections::VecDeque;

/// A comparison, read from the lottery that is no worse to the other.
#[derive(Clone, Copy)]
struct Step {
    comparison: usize,
    from: usize,
    to: usize,
}

/// In the order of the cycle. An indifference that is read from right to left has the weight −1.
pub(super) fn shortest(preferences: &Preferences, control: &Control) -> Result<Option<Weights>> {
    let mut steps = vec![Vec::new(); preferences.lotteries.len()];
    for (number, own) in preferences.comparisons.iter().enumerate() {
        steps[own.left].push(Step {
            comparison: number,
            from: own.left,
            to: own.right,
        });
        if !own.is_strict {
            steps[own.right].push(Step {
                comparison: number,
                from: own.right,
                to: own.left,
            });
        }
    }

    // A cycle stays within one class of lotteries that lead to each other.
    let mut class_of = vec![0; steps.len()];
    let classes = communicating_classes(steps.len(), |lottery| {
        steps[lottery].iter().map(|step| step.to as u32)
    });
    for (class, members) in classes.iter().enumerate() {
        for &lottery in members {
            class_of[lottery] = class;
        }
    }

    let mut best: Option<Vec<Step>> = None;
    for (number, own) in preferences.comparisons.iter().enumerate() {
        if !own.is_strict || class_of[own.left] != class_of[own.right] {
            continue;
        }
        control.check()?;
        let first = Step {
            comparison: number,
            from: own.left,
            to: own.right,
        };
        let longest = best.as_ref().map_or(usize::MAX, |cycle| cycle.len() - 1);
        best = cycle_through(&steps, first, longest).or(best);
    }

    Ok(best.map(|cycle| {
        cycle
            .iter()
            .map(|step| (step.comparison, direction(preferences, step)))
            .collect()
    }))
}

fn direction(preferences: &Preferences, step: &Step) -> Rational {
    if preferences.comparisons[step.comparison].left == step.from {
        Rational::ONE
    } else {
        -Rational::ONE
    }
}

/// The shortest cycle that starts with this step, if it has at most `longest`.
fn cycle_through(steps: &[Vec<Step>], first: Step, longest: usize) -> Option<Vec<Step>> {
    let mut arrivals: Vec<Option<Step>> = vec![None; steps.len()];
    let mut pending = VecDeque::from([(first, 1)]);
    while let Some((step, length)) = pending.pop_front() {
        if length > longest || arrivals[step.to].is_some() {
            continue;
        }
        arrivals[step.to] = Some(step);
        if step.to == first.from {
            let backwards = std::iter::successors(Some(step), |later| arrivals[later.from]);
            let mut cycle = Vec::from_iter(backwards.take(length));
            cycle.reverse();
            return Some(cycle);
        }
        pending.extend(steps[step.to].iter().map(|&next| (next, length + 1)));
    }
    None
}
