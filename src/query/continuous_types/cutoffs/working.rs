//! The working that `explain` shows: why best responses are cutoffs, and the equations of each equilibrium.

use itertools::Itertools;

use super::super::listing::Found;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::continuous::{Continuous, Decision};
use selten_math::polynomial::Formula;
use selten_math::systems::unless_too_hard;
use selten_solve::continuous_types::cutoffs::{Derivation, Search, Solution, Solved, Step};

/// The most equilibria whose equations are written out, and the most players whose payoffs are discussed.
const MOST_EQUILIBRIA: usize = 4;
const MOST_DECISIONS: usize = 6;
/// In characters.
const LONG_EQUATION: usize = 60;

pub fn page(
    cx: &Context,
    found: &Found,
    solved: &Solved,
    search: Search,
    style: &Style,
) -> SourceResult<Page> {
    let game = solved.worded.as_ref().unwrap_or(&found.view.game);
    let mut page = Page::default();
    let decisions = game.decisions.iter().zip(&solved.crossings);
    for (own, crossing) in decisions.filter(|own| own.1.is_single).take(MOST_DECISIONS) {
        let actions = own.actions().unwrap_or_default();
        let who = &game.players[own.player];
        let gains = crossing.rises.iter().filter(|(a, b)| a.abs_diff(*b) == 1);
        page.line(match crossing.rises.len() == actions.len() * (actions.len() - 1) / 2 {
            true => format!(
                "{}hatever the others do, {} as {who}'s type rises, so a best response is in cutoffs.",
                after(own).map_or("W".into(), |seen| format!("After {seen}, w")),
                gains.map(|&(a, b)| format!("{} gains on {}", actions[b], actions[a])).join(" and ")
            ),
            false => format!(
                "The difference between two of {who}'s actions changes sign at most once, so each is taken on an interval of types."
            ),
        });
    }
    page.line("The type at a cutoff must be indifferent between the actions on its two sides.");

    let listed = solved.solutions.iter().take(found.answer.set.corners.len());
    for (entry, solution) in listed.enumerate().take(MOST_EQUILIBRIA) {
        let derivation = Derivation::new(game, search, solution, &cx.control);
        let Some(derivation) = unless_too_hard(derivation)? else {
            continue;
        };
        let writer = Writer::new(game, &derivation, solution);
        page.gap().line(format!("In equilibrium {}:", entry + 1));
        page.table(Vec::new(), writer.rows(style));
    }
    if solved.is_squeezed {
        page.gap().line(
            "An action gains as the state rises and as others take it, so the least and the greatest equilibrium are in cutoffs. They are the same, so there is no other.",
        );
    }
    Ok(page)
}

/// The labels that a decision has seen.
fn after(own: &Decision) -> Option<String> {
    Some(own.labels_seen().join(", ")).filter(|seen| !seen.is_empty())
}

struct Writer<'a> {
    game: &'a Continuous,
    derivation: &'a Derivation,
    solution: &'a Solution,
    /// By variable.
    names: Vec<String>,
}

impl<'a> Writer<'a> {
    /// Cutoffs are called `c`, odds `p`, and numbers by their names. Several of one name are numbered.
    fn new(game: &'a Continuous, derivation: &'a Derivation, solution: &'a Solution) -> Writer<'a> {
        let letter = |decision: usize| {
            let own = &game.decisions[decision];
            match (own.actions(), own.numbers_seen().next()) {
                (None, _) => own.name.as_str(),
                (_, Some(_)) => "c",
                _ => "p",
            }
        };
        let letters = Vec::from_iter(derivation.unknowns.iter().map(|own| letter(own.1)));
        let first = game.spare_variable();
        let mut names = vec![String::new(); first + solution.values.len()];
        for (place, (unknown, ..)) in derivation.unknowns.iter().enumerate() {
            let count = |letters: &[&str], letter: &str| {
                letters.iter().filter(|own| **own == letter).count()
            };
            let letter = letters[place];
            names[first + unknown] = match count(&letters, letter) {
                1 => letter.into(),
                _ => format!("{letter}{}", count(&letters[..=place], letter)),
            };
        }
        Writer {
            game,
            derivation,
            solution,
            names,
        }
    }

    fn text(&self, formula: &Formula) -> String {
        formula.text(&Vec::from_iter(self.names.iter().map(String::as_str)))
    }

    /// Long sides are given as their difference, in factors.
    fn equation(&self, [left, right]: &[Formula; 2]) -> String {
        let plain = format!("{} = {}", self.text(left), self.text(right));
        if plain.len() <= LONG_EQUATION {
            return plain;
        }
        let names = Vec::from_iter(self.names.iter().map(String::as_str));
        format!(
            "{} = 0",
            (left - right).factored_text(&names, &|_| false, &[])
        )
    }

    fn name(&self, unknown: usize) -> &str {
        &self.names[self.game.spare_variable() + unknown]
    }

    fn rows(&self, style: &Style) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        for (decision, step) in &self.derivation.steps {
            let own = &self.game.decisions[*decision];
            let who = &self.game.players[own.player];
            let who = after(own).map_or(format!("{who}:"), |seen| format!("{who}, after {seen}:"));
            rows.push(vec![who, self.step(*decision, step)]);
        }
        let mut values = self.derivation.unknowns.iter().map(|&(unknown, ..)| {
            format!(
                "{} = {}",
                self.name(unknown),
                style.number(&self.solution.values[unknown])
            )
        });
        rows.push(match self.derivation.unknowns.is_empty() {
            true => vec![
                "So:".into(),
                "there is no cutoff, since no type gains by another action".into(),
            ],
            false => vec!["So:".into(), values.join(", ")],
        });
        rows
    }

    fn step(&self, decision: usize, step: &Step) -> String {
        let labels = self.game.decisions[decision].actions().unwrap_or_default();
        match step {
            Step::Cutoff {
                unknown,
                actions,
                payoffs,
            } => format!(
                "the type {} gets the same from {} and {}: {}",
                self.name(*unknown),
                labels[actions[0]],
                labels[actions[1]],
                self.equation(payoffs)
            ),
            Step::Belief { draw, mean } => format!(
                "by Bayes' rule, {} has the mean {}",
                self.game.decisions[*draw].name,
                self.text(mean)
            ),
            Step::Margin { unknown, slope } => format!(
                "the slope of the payoff in {} is {}",
                self.name(*unknown),
                self.text(slope)
            ),
            Step::Odds(payoffs) => {
                let mut parts = payoffs
                    .iter()
                    .enumerate()
                    .map(|(action, (payoff, is_taken))| {
                        let mut unknowns = self.derivation.unknowns.iter();
                        let odds = unknowns.find(|own| (own.1, own.2) == (decision, action));
                        let how = match (odds, is_taken) {
                            (Some(own), _) => {
                                format!(", taken with probability {},", self.name(own.0))
                            }
                            (None, true) => ", which is taken,".into(),
                            (None, false) => String::new(),
                        };
                        format!("{}{how} pays {}", labels[action], self.text(payoff))
                    });
                parts.join("; ")
            }
        }
    }
}
