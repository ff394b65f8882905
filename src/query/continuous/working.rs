//! The working that `explain` shows for a continuous game: each mover's problem, from the last to the first.

use itertools::Itertools;

use super::formulas::{distinct_names, interval_text, system_text};
use super::profiles::action_value;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::continuous::{Continuous, Decision, Seen, variable};
use selten_math::polynomial::Formula;
use selten_math::systems::unless_too_hard;
use selten_math::{Error, Rational, Real};
use selten_solve::continuous::{WholeReplies, reply};
use selten_verify::Checked;
use selten_verify::continuous::{Case, Profile, within_intervals};
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// The most problems that are written out, and the most cases of one.
const MOST_PROBLEMS: usize = 8;
const MOST_CASES: usize = 8;
/// The most of the moves that a mover has seen that are named.
const MOST_SEEN: usize = 6;

pub fn page(
    cx: &Context,
    game: &Continuous,
    listed: &[Checked<ContinuousProfile>],
    style: &Style,
) -> SourceResult<Page> {
    let unplayed = ContinuousProfile {
        choices: vec![None; game.decisions.len()],
        payoffs: Vec::new(),
    };
    let mut page = Page::default();
    if !game.is_simultaneous() {
        page.line(
            "Working back from the end, each mover puts the later replies into their own payoff.",
        )
        .gap();
    }
    let played = listed.first().map_or(&unplayed, |first| &**first);
    add_problems(cx, game, played, style, &mut page)?;
    page.line(match game.has_tests() || !game.is_simultaneous() {
        true => "A payoff is highest where its slope is zero, at an end of the interval, or on the border of a case.",
        false => "A payoff is highest where its slope is zero, or at an end of the interval.",
    });
    page.line("The equilibria are the profiles at which this holds for all together, and no other action pays anybody more.");
    Ok(page)
}

/// Each mover's payoff and first-order condition, case by case, with the replies of the equilibrium that is `played`.
pub fn add_problems(
    cx: &Context,
    game: &Continuous,
    played: &ContinuousProfile,
    style: &Style,
    page: &mut Page,
) -> SourceResult<()> {
    let strategy = |decision: usize, seen: &[Real]| {
        match reply(game, played, decision, seen, &cx.control) {
            // Without an equilibrium, the finite moves beside the continuous ones take their first actions.
            Err(Error::Failed(_)) if game.is_simultaneous() => Ok(Rational::ZERO.into()),
            answer => answer,
        }
    };
    let rules = WholeReplies::new(game, &played.choices, &cx.control).rules()?;
    let profile = Profile::new(game, &strategy, &cx.control).with_rules(&rules);

    let mut problems = Vec::new();
    for (root, stage) in Vec::from_iter(game.subgames()).into_iter().rev() {
        problems.extend(stage.decisions.iter().map(|&decision| (root, decision)));
    }
    if game.is_simultaneous() {
        problems.sort_by_key(|own| own.1);
    }
    let shown = most(MOST_PROBLEMS, problems.len(), style);
    let names = distinct_names(game);
    let writer = Writer {
        game,
        names: names.iter().map(String::as_str).collect(),
        style,
    };
    for &(root, decision) in &problems[..shown] {
        let cases = unless_too_hard(profile.problem(root, decision))?;
        writer.problem(decision, cases.as_deref(), page);
    }
    page.rest(shown, problems.len(), "problems").gap();
    Ok(())
}

fn most(limit: usize, total: usize, style: &Style) -> usize {
    if style.in_full {
        total
    } else {
        total.min(limit)
    }
}

struct Writer<'a> {
    game: &'a Continuous,
    /// By variable.
    names: Vec<&'a str>,
    style: &'a Style,
}

impl Writer<'_> {
    /// There are no `cases` if they could not be worked out.
    fn problem(&self, decision: usize, cases: Option<&[Case]>, page: &mut Page) {
        let own = &self.game.decisions[decision];
        let mut opening = self.game.players[own.player].to_string();
        if !own.seen.is_empty() {
            opening += &format!(", having seen {},", self.seen_text(own));
        }
        opening += &match own.interval() {
            Some(ends) => {
                let name = self.names[variable(decision)];
                format!(" chooses {}", interval_text(name, ends, &self.names))
            }
            None => " compares the actions".into(),
        };
        let Some(cases) = cases else {
            page.line(opening + ". What follows has no short formula.")
                .gap();
            return;
        };

        let has_cases = cases
            .iter()
            .any(|case| case.conditions.sides().next().is_some());
        let mut titles = match own.interval() {
            Some(_) => header(["where", self.style.unit(), "first-order condition", ""]),
            None => header(["where", "action", self.style.unit()]),
        };
        let mut rows = Vec::from_iter(cases.iter().map(|case| self.row(decision, case)).unique());
        if !has_cases {
            for row in rows.iter_mut().chain([&mut titles]) {
                row.remove(0);
            }
        }
        let total = rows.len();
        let shown = most(MOST_CASES, total, self.style);
        page.line(opening + ":")
            .gap()
            .table(titles, rows.into_iter().take(shown))
            .rest(shown, total, "cases")
            .gap();
    }

    /// Of a long history, only the end.
    fn seen_text(&self, decision: &Decision) -> String {
        let skipped = decision.seen.len().saturating_sub(MOST_SEEN);
        let parts = decision.seen[skipped..].iter().map(|seen| match seen {
            Seen::Label(label) => label.to_string(),
            Seen::Number(earlier) => self.names[variable(*earlier)].into(),
        });
        let opening = (skipped > 0).then(|| "…".to_string());
        opening.into_iter().chain(parts).join(", ")
    }

    fn row(&self, decision: usize, case: &Case) -> Vec<String> {
        let own = &self.game.decisions[decision];
        let conditions = system_text(&case.conditions, &self.names, self.style);
        let payoff = match self.style.in_costs {
            true => -&case.payoff,
            false => case.payoff.clone(),
        };
        if own.actions().is_some() {
            let taken = case.choices[decision]
                .as_ref()
                .and_then(Formula::as_constant);
            let action = action_value(own, &taken.unwrap_or_default().into());
            return vec![conditions, action.to_string(), payoff.text(&self.names)];
        }

        let marginal = payoff.derivative(variable(decision));
        let mut equations = case.conditions.zero.iter();
        let is_border = equations.any(|own| own.degree_in(variable(decision)) > 0);
        let [condition, solution] = match marginal.as_constant() {
            _ if is_border => [String::new(), String::new()],
            Some(slope) => [
                format!("the slope is always {}", self.style.number(slope)),
                String::new(),
            ],
            None => [
                format!("{} = 0", marginal.text(&self.names)),
                self.solution(decision, case).unwrap_or_default(),
            ],
        };
        vec![conditions, payoff.text(&self.names), condition, solution]
    }

    /// `so x = 6 - y/2`, if the slope's numerator is linear in the move.
    fn solution(&self, decision: usize, case: &Case) -> Option<String> {
        let own = variable(decision);
        let marginal = case.payoff.derivative(own);
        let [top, _] = marginal.parts();
        let rate = top.derivative(own);
        if rate.is_zero() || rate.depends_on(own) {
            return None;
        }
        let root = Formula::variable(own) - top.checked_div(&rate).ok()?;
        let curvature = marginal.derivative(own).substitute(own, &root).ok()?;
        let remark = if curvature.as_constant().is_some_and(|own| own.is_positive()) {
            ", which is the worst"
        } else if self.is_outside(decision, case, &root) {
            ", which is out of range"
        } else {
            ""
        };
        let name = self.names[own];
        Some(format!("so {name} = {}{remark}", root.text(&self.names)))
    }

    /// Whether a choice evidently breaks a condition of its case, or leaves its interval.
    fn is_outside(&self, decision: usize, case: &Case, choice: &Formula) -> bool {
        let ends = within_intervals(self.game, [decision].into_iter());
        let sides = case.conditions.and(&ends);
        sides.inequalities().any(|side| {
            let there = Formula::from(side.clone()).substitute(variable(decision), choice);
            let there = there.ok().and_then(|own| own.as_constant());
            there.is_some_and(|own| own.is_negative())
        })
    }
}
