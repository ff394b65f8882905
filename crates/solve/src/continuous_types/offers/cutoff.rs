//! The cutoff of a choice between two actions, as a formula in the history: the type that is indifferent, given what the
//! later movers infer, or else an end of the support.

use std::cmp::Ordering::Equal;

use super::problem::Problem;
use super::{Branch, Solver, Split, Step, crossing, unknowns};
use crate::set::Reason;
use selten_game::continuous_types::Assignment;
use selten_math::piecewise::{NONNEGATIVE, NONPOSITIVE, Regions, ZERO, no_polynomial};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Error, Rational, Result};

/// The equation of one split.
struct Indifference<'a> {
    split: &'a Split,
    cutoff: usize,
    /// The odds that are found along with it.
    mixes: &'a [usize],
    regions: Regions<'a>,
}

impl Solver<'_> {
    /// The ways to go on from a branch, each with the cutoff put into every strategy.
    pub(super) fn solve_cutoff(&mut self, branch: &Branch, split: &Split) -> Result<Vec<Branch>> {
        let game = self.game;
        let known = game.information(split.decision);
        let cutoff = unknowns(game, split.decision)[0];
        let mut branches = Vec::new();
        for branch in self.with_earlier_splits(branch, split.decision, &known)? {
            let problem = Problem::new(
                game,
                &branch,
                split.decision,
                &[],
                &known.signals,
                self.control,
            )?;
            let problem = problem.at_type(split.draw, cutoff)?;
            let equation = Indifference {
                split,
                cutoff,
                mixes: &branch.mixes,
                regions: problem.walk.regions.clone(),
            };

            // What the cutoff type gets by each action, and where that makes it a cutoff.
            let histories = problem.histories()?;
            let payoffs = equation.payoffs(&problem, &histories)?;
            let mut solutions = Vec::new();
            for (region, paid) in &payoffs {
                solutions.extend(self.solutions(&equation, region, paid)?);
            }
            let step = |solutions: Vec<Assignment>| Step::Cutoff {
                decision: split.decision,
                high: split.high,
                payoffs: payoffs.clone(),
                solutions,
                domain: problem.walk.start.clone(),
            };
            for selection in self.selections(&equation, &histories, solutions)? {
                let mut next = branch.clone();
                next.splits.retain(|own| own.decision != split.decision);
                next.mixes.clear();
                next.value = None;
                self.put_in(&selection, &mut next)?;
                next.steps.push(step(selection));
                branches.push(next);
            }
        }
        Ok(branches)
    }

    fn put_in(&self, values: &[Assignment], branch: &mut Branch) -> Result<()> {
        let regions = Regions::new(self.control);
        for (decision, old) in branch.profile.strategies.clone().iter().enumerate() {
            let new = old.composed(values, &regions)?;
            if new != *old {
                self.settle(branch, decision, &new)?;
            }
        }
        Ok(())
    }

    /// Those of the signals that the sender has seen.
    fn with_earlier_splits(
        &mut self,
        branch: &Branch,
        decision: usize,
        known: &selten_game::continuous_types::Information,
    ) -> Result<Vec<Branch>> {
        match known.signals.is_empty() && !self.has_hidden_moves(decision, known) {
            true => Ok(vec![branch.clone()]),
            false => self.with_splits(branch.clone(), decision, known),
        }
    }

    /// On one region of the history and the unknowns, where the two actions pay so much.
    fn solutions(
        &mut self,
        equation: &Indifference,
        region: &System,
        [low_pay, high_pay]: &[Formula; 2],
    ) -> Result<Vec<Assignment>> {
        let Indifference { split, regions, .. } = equation;
        let lead = high_pay - low_pay;
        let mut solutions = Vec::new();
        for part in regions.parts(region, &lead, &ZERO)? {
            solutions.extend(self.solved_for_unknowns(equation, part, &lead)?);
        }

        // At the bottom all take the high action, and nobody the low one; at the top it is the other way round.
        let law = self.game.decisions[split.draw]
            .law()
            .ok_or_else(no_polynomial)?;
        let ends = law.ends().into_iter().zip([
            (NONNEGATIVE, 1 - split.high, low_pay),
            (NONPOSITIVE, split.high, high_pay),
        ]);
        for (end, (signs, unsent, pay)) in ends {
            let Some(end) = end else { continue };
            for there in
                regions.parts(region, &(Formula::variable(equation.cutoff) - &end), &ZERO)?
            {
                for part in regions.parts(&there, &lead, &signs)? {
                    solutions.extend(self.solved_for_unknowns(equation, part, &lead)?);
                }

                // A harsher belief after the unsent action would let all pool after more histories.
                let pay = pay.substitute(equation.cutoff, &end)?;
                let choice = (split.decision, unsent);
                if !crossing::secures(
                    self.game,
                    choice,
                    (split.draw, &end),
                    (&there, &pay),
                    self.control,
                )? {
                    self.completeness.note(Reason::LimitBeliefs);
                }
            }
        }
        Ok(solutions)
    }

    /// Solves the conditions of a region for the odds, and then for the cutoff. Of a range, the ends are taken.
    fn solved_for_unknowns(
        &mut self,
        equation: &Indifference,
        region: System,
        lead: &Formula,
    ) -> Result<Vec<Assignment>> {
        let mut solutions = vec![Assignment {
            region,
            values: Vec::new(),
        }];
        for &unknown in equation.mixes.iter().chain([&equation.cutoff]) {
            let is_mix = unknown != equation.cutoff;
            let matters = !is_mix || lead.depends_on(unknown);
            for Assignment { mut region, values } in std::mem::take(&mut solutions) {
                if is_mix {
                    let odds = Multivariate::variable(unknown);
                    region
                        .nonnegative
                        .extend([Multivariate::one() - &odds, odds]);
                }
                for (region, value) in self.members(equation, &region, unknown, matters)? {
                    let values = with_value(&values, unknown, value)?;
                    solutions.push(Assignment { region, values });
                }
            }
        }
        Ok(solutions)
    }

    /// Values of one unknown in a region, each on a region of the other variables.
    fn members(
        &mut self,
        equation: &Indifference,
        region: &System,
        unknown: usize,
        matters: bool,
    ) -> Result<Vec<(System, Formula)>> {
        let regions = &equation.regions;
        let mut members = Vec::new();
        for section in regions.sections(region, unknown)? {
            let ends = section.low.as_ref().zip(section.high.as_ref());
            let Some((low, high)) = ends else {
                members.extend(
                    section
                        .low
                        .or(section.high)
                        .map(|end| (section.base, end.value)),
                );
                self.completeness.note(Reason::TiedReplies);
                continue;
            };
            if matters
                && regions.only_sign(&section.base, &(&high.value - &low.value))? != Some(Equal)
            {
                self.completeness.note(Reason::TiedReplies);
            }
            let value = match [low, high].into_iter().find(|end| end.is_included) {
                Some(end) => end.value.clone(),
                None => (&low.value + &high.value) * Formula::from(Rational::new(1, 2)),
            };
            members.push((section.base, value));
        }
        Ok(members)
    }

    /// One solution after each history: the first that there is, and if some history has two cutoffs, also the last.
    fn selections(
        &mut self,
        equation: &Indifference,
        histories: &[System],
        mut solutions: Vec<Assignment>,
    ) -> Result<Vec<Vec<Assignment>>> {
        let regions = &equation.regions;
        for history in histories {
            for section in regions.sections(history, equation.cutoff)? {
                if !regions
                    .uncovered(&section.base, solutions.iter().map(|own| &own.region))?
                    .is_empty()
                {
                    self.failure = Some(Error::Failed(format!(
                        "no equilibrium was found: after some history, {}'s types have no cutoff unless somebody mixes among numbers",
                        self.name(equation.split.decision)
                    )));
                    self.completeness.note(Reason::CutoffsSought);
                    return Ok(Vec::new());
                }
            }
        }

        let mut selections = vec![equation.first_of(&solutions)?];
        if equation.has_several(&solutions)? {
            self.completeness.note(Reason::TiedReplies);
            solutions.reverse();
            selections.push(equation.first_of(&solutions)?);
        }
        Ok(selections)
    }
}

/// Adds the value of one more unknown, and puts it into the others.
fn with_value(
    values: &[(usize, Formula)],
    unknown: usize,
    value: Formula,
) -> Result<Vec<(usize, Formula)>> {
    let mut all = Vec::new();
    for (own, formula) in values {
        all.push((*own, formula.substitute(unknown, &value)?));
    }
    all.push((unknown, value));
    Ok(all)
}

impl Indifference<'_> {
    /// Of the low action and the high one, on regions that do not overlap.
    fn payoffs(
        &self,
        problem: &Problem,
        histories: &[System],
    ) -> Result<Vec<(System, [Formula; 2])>> {
        let by_action = problem.payoffs(histories)?;
        let mut payoffs = Vec::new();
        for low in &by_action[1 - self.split.high].1 {
            for high in &by_action[self.split.high].1 {
                let both = self.regions.meet(&low.region, &high.region)?;
                payoffs.extend(both.map(|both| (both, [low.value.clone(), high.value.clone()])));
            }
        }
        Ok(payoffs)
    }

    fn first_of(&self, solutions: &[Assignment]) -> Result<Vec<Assignment>> {
        let mut chosen: Vec<Assignment> = Vec::new();
        for Assignment { region, values } in solutions {
            for part in self
                .regions
                .uncovered(region, chosen.iter().map(|own| &own.region))?
            {
                chosen.push(Assignment {
                    region: self.regions.reduced(&part)?,
                    values: values.clone(),
                });
            }
        }
        Ok(chosen)
    }

    /// Whether some history has two different cutoffs.
    fn has_several(&self, solutions: &[Assignment]) -> Result<bool> {
        let cutoff = |own: &Assignment| own.values.last().map(|last| last.1.clone());
        for (place, first) in solutions.iter().enumerate() {
            for second in &solutions[..place] {
                if let Some(both) = self.regions.meet(&first.region, &second.region)?
                    && let Some((a, b)) = cutoff(first).zip(cutoff(second))
                    && self
                        .regions
                        .only_sign(&both, &(a - b))?
                        .is_none_or(|sign| sign.is_ne())
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
