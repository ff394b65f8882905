//! What `explain` shows: the first iterates, the equations of the values, and what each other action would be worth.

use std::collections::BTreeMap;

use selten_game::states::{Infoset, Numbers};
use selten_math::{Control, Rational};
use selten_solve::states::first_iterates;

use super::view::{View, worth};
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};

const ITERATES: usize = 5;
/// Unless everything is asked for: the stages, and the terms or actions in a line.
const STAGES_SHOWN: usize = 12;
const TERMS_SHOWN: usize = 6;

/// `iterates` is for a game whose values are the limit of value iteration, or of Shapley's.
pub fn page(
    cx: &Context,
    style: &Style,
    view: &View,
    (profile, values): (&Numbers, &Numbers),
    iterates: bool,
) -> SourceResult<Page> {
    let count = view.stationary().count();
    let shown = if style.in_full {
        count
    } else {
        count.min(STAGES_SHOWN)
    };
    let moves = view.stages().moves(shown - 1, view.players.len() - 1).end;
    let working = Working {
        view,
        style,
        profile,
        values,
        shown,
        mixes: (0..moves).map(|at| profile.rational_at(at)).collect(),
    };

    let mut page = Page::default();
    if iterates {
        working.print_iterates(&mut page, &cx.control)?;
    }
    working.print_equations(&mut page);
    working.print_deviations(&mut page);
    page.rest(shown, count, "states");
    Ok(page)
}

struct Working<'a> {
    view: &'a View,
    style: &'a Style,
    profile: &'a Numbers,
    values: &'a Numbers,
    /// How many stages are gone through.
    shown: usize,
    /// The profile at those stages.
    mixes: Vec<Rational>,
}

impl Working<'_> {
    fn print_iterates(&self, page: &mut Page, control: &Control) -> SourceResult<()> {
        let view = self.view;
        let step = if view.players.len() == 1 {
            "its best action"
        } else {
            "its matrix game"
        };
        page.line(format!(
            "Start from values of 0, and again and again give each state the worth of {step}:"
        ));

        let steps = view
            .horizon()
            .map_or(ITERATES, |rounds| rounds.min(ITERATES));
        let iterates = first_iterates(view.stationary(), steps, control)?;
        let mut titles = header(["state"]);
        titles.extend((1..=steps).map(|step| format!("step {step}")));
        titles.push("in the end".into());

        let mut rows = Vec::new();
        for stage in 0..self.shown {
            let mut row = vec![view.stage_name(stage).to_string()];
            for values in &iterates {
                row.push(worth(self.style, values.at(stage)));
            }
            row.push(self.value_text(stage, 0));
            rows.push(row);
        }
        page.gap().table(titles, rows).gap();
        Ok(())
    }

    fn print_equations(&self, page: &mut Page) {
        page.line(format!(
            "Under the profile, each value is the {} now plus the discounted values that follow:",
            self.style.unit()
        ));
        let mut rows = Vec::new();
        for stage in 0..self.shown {
            for player in 0..self.view.players.len() {
                rows.push(vec![
                    self.unknown(stage, player),
                    format!("= {}", self.right_side(stage, player)),
                    format!("= {}", self.value_text(stage, player)),
                ]);
            }
        }
        page.gap().table(Vec::new(), rows).gap();
    }

    fn value_text(&self, stage: usize, player: usize) -> String {
        worth(
            self.style,
            self.values.at(stage * self.view.players.len() + player),
        )
    }

    /// `V(Worn)`, or `V[Ann](Worn in round 2)`.
    fn unknown(&self, stage: usize, player: usize) -> String {
        let view = self.view;
        let count = view.stationary().count();
        let name = view.stage_name(stage % count);
        let round = if stage >= count { " in round 2" } else { "" };
        if view.players.len() == 1 {
            format!("V({name}{round})")
        } else {
            format!("V[{}]({name}{round})", view.players[player])
        }
    }

    /// The right side of a Bellman equation: `10 + 63/100 V(Good) + 27/100 V(Worn)`.
    fn right_side(&self, stage: usize, player: usize) -> String {
        // Average the payoff, and the weight of each next stage, over the cells that are played.
        let stages = self.view.stages();
        let mut now = Rational::ZERO;
        let mut later = BTreeMap::<usize, Rational>::new();
        for (cell, share) in stages.played(stage, &self.mixes, None) {
            now += &share * &stages.payoffs(cell)[player];
            for (next, weight) in stages.weights(cell, player) {
                *later.entry(next).or_default() += weight * &share;
            }
        }

        let now = worth(self.style, self.profile.derived(now));
        let later = later
            .into_iter()
            .map(|(next, weight)| self.term(weight, next, player));
        abridged(std::iter::once(now).chain(later), " + ", self.style)
    }

    fn term(&self, weight: Rational, stage: usize, player: usize) -> String {
        let unknown = self.unknown(stage, player);
        if weight.is_one() {
            return unknown;
        }
        format!(
            "{} {unknown}",
            self.style.number(self.profile.derived(weight))
        )
    }

    /// The one-shot deviation principle, at each set.
    fn print_deviations(&self, page: &mut Page) {
        let view = self.view;
        page.line("A player gains nothing by deviating if each action that is played does best when taken once:");
        let mut rows = Vec::new();
        for set in view.sets().iter().take_while(|set| set.stage < self.shown) {
            rows.push(vec![
                view.players[set.player].to_string(),
                set.name.to_string(),
                self.action_worths(set),
                view.choice_text(set, 0, self.profile, self.style),
            ]);
        }
        page.gap()
            .table(header(["", "at", "worth of each action", "plays"]), rows);
    }

    fn action_worths(&self, set: &Infoset) -> String {
        let others = self
            .view
            .stages()
            .played(set.stage, &self.mixes, Some(set.player));
        let worths = set.actions.iter().enumerate().map(|(action, name)| {
            let best = self.values.derived(self.action_worth(set, action, &others));
            format!("{name}: {}", worth(self.style, best))
        });
        abridged(worths, ", ", self.style)
    }

    /// That of the best of the player's plans for the stage that take the action. `others` has the cells that the other
    /// players reach, with their probabilities.
    fn action_worth(&self, set: &Infoset, action: usize, others: &[(usize, Rational)]) -> Rational {
        let stages = self.view.stages();
        let stride = stages.stride(set.stage, set.player);
        let plans = 0..stages.moves(set.stage, set.player).len();
        let mut best = None;
        for plan in plans.filter(|&plan| set.action_in(plan) == action) {
            let mut total = Rational::ZERO;
            for (cell, share) in others {
                let cell = cell + plan * stride;
                total += share * stages.worth(cell, set.player, |at| self.values.rational_at(at));
            }
            best = best.max(Some(total));
        }
        best.unwrap_or_default()
    }
}

/// The first terms, and `…` for the rest, which are never worked out.
fn abridged(terms: impl Iterator<Item = String>, between: &str, style: &Style) -> String {
    if style.in_full {
        return Vec::from_iter(terms).join(between);
    }
    let mut terms = Vec::from_iter(terms.take(TERMS_SHOWN + 1));
    if let Some(last) = terms.get_mut(TERMS_SHOWN) {
        *last = "…".into();
    }
    terms.join(between)
}
