//! `pbe` and `spe` where offers are made to players with continuous types, and their working.

use itertools::Itertools;

use super::listing::{Answer, Found, noun};
use super::words::{Words, type_letter};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::continuous::formulas::system_text;
use crate::query::continuous::profiles::action_value;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{Lack, Need};
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::{USE_A_GRID, view};
use crate::runtime::value::{Page, Record, Style};
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{Assignment, Case, Profile};
use selten_math::piecewise::{Piece, Regions};
use selten_math::polynomial::Formula;
use selten_math::systems::System;
use selten_math::{Error, Rational};
use selten_solve::continuous_types::offers::{Step, solve, unknowns};
use selten_solve::set::Reason;
use selten_verify::continuous_types::Concept;

/// The most rows of one table of the working.
const MOST_ROWS: usize = 10;

pub const NO_INFERENCE: Need = Need {
    what: "nobody to reply to a player who knows more",
    lack: |call| {
        let game = &view(&call.cx, call.game()?)?.game;
        let mut moves =
            (0..game.decisions.len()).filter(|&own| game.decisions[own].law().is_none());
        let has_none = moves.all(|own| game.information(own).signals.is_empty());
        Lack::unless(has_none, call, "has such a reply, which takes beliefs")
    },
    instead: &[Asking("pbe")],
};

pub fn has_offers(call: &Call) -> SourceResult<bool> {
    let game = &view(&call.cx, call.game()?)?.game;
    Ok(game.has_continuous_types() && game.has_offers())
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let mut solution = solve(&view.game, call.control()).map_err(|error| match error {
        Error::Limit(_) => Diagnostic::from(error)
            .note("`verify pbe` can still test a profile")
            .help(USE_A_GRID),
        other => other.into(),
    })?;
    if solution.may_mix && !call.has("pure") {
        solution.set.completeness.note(Reason::PureSought);
    }
    if call.has("pure") {
        let is_pure = |profile: &Profile| profile.strategies.iter().all(|own| own.is_pure());
        let is_kept = Vec::from_iter(solution.set.corners.iter().map(|own| is_pure(&own.profile)));
        solution.set.retain(&is_kept);
    }

    let concept = match call.query.name {
        "spe" => "subgame-perfect",
        _ => "perfect Bayesian",
    };
    let is_whole = !call.has("outcomes") && !solution.has_cutoffs;
    let thing = if is_whole { "equilibrium" } else { "outcome" };
    let class = match solution.has_cutoffs {
        true => {
            "Strategies of any shape were sought, except that types which others learn from split at a cutoff."
        }
        false => "Strategies of any shape were sought, by backward induction.",
    };
    let answer = Answer {
        set: solution.set,
        concept: Concept::PerfectBayesian,
        noun: noun(call, concept, thing),
        method: "backward induction",
        remarks: vec![class.into()],
        class: None,
    };
    let found = Found::new(call, &view, answer)?;
    let steps = solution.steps;
    Ok(found.record(call)?.explained(move |cx, style| {
        let blank = Profile::blank(&found.view.game);
        let first = found.answer.set.corners.first();
        let words = found.words(first.map_or(&blank, |own| &own.profile), style);
        working(cx, &words, &steps)
    }))
}

fn working(cx: &Context, words: &Words, steps: &[Step]) -> SourceResult<Page> {
    let game = words.game;
    let mut page = Page::default();
    page.line("Working back from the end, each mover puts the later strategies into their own expected payoff.");
    let letter = type_letter(game);
    page.line(format!("{letter} is the mover's own type."));
    let splits = steps.iter().rev().filter_map(|step| match step {
        Step::Cutoff { decision, high, .. } => Some((*decision, *high)),
        Step::Choice { .. } => None,
    });
    let splits = Vec::from_iter(splits);
    for (place, &(decision, high)) in splits.iter().enumerate() {
        let [low, high] = [1 - high, high].map(|own| action_name(game, decision, own));
        page.line(format!(
            "{}, chooses {low} up to {letter} = {}, and then {high}.",
            words.mover(decision),
            cutoff_name(place, splits.len()),
        ));
    }

    for step in steps {
        let (Step::Choice {
            decision, domain, ..
        }
        | Step::Cutoff {
            decision, domain, ..
        }) = step;
        let mut names = words.names(game.decisions[*decision].player);
        names.resize(unknowns(game, game.decisions.len())[0], "odds".into());
        for (place, split) in splits.iter().enumerate() {
            names[unknowns(game, split.0)[0]] = cutoff_name(place, splits.len());
        }
        let writer = Writer {
            words,
            names: names.iter().map(String::as_str).collect(),
            regions: Regions::new(&cx.control),
            decision: *decision,
            domain,
        };
        page.gap();
        match step {
            Step::Choice { payoffs, best, .. } => writer.choice(payoffs, best, &mut page)?,
            Step::Cutoff {
                high,
                payoffs,
                solutions,
                ..
            } => writer.cutoff(*high, payoffs, solutions, &mut page)?,
        }
    }
    Ok(page)
}

fn cutoff_name(place: usize, count: usize) -> String {
    match count {
        1 => "cutoff".into(),
        _ => format!("cutoff{}", place + 1),
    }
}

fn action_name(game: &Continuous, decision: usize, action: usize) -> String {
    action_value(&game.decisions[decision], &Rational::from(action).into()).to_string()
}

/// Words for one step.
struct Writer<'a> {
    words: &'a Words<'a>,
    names: Vec<&'a str>,
    regions: Regions<'a>,
    decision: usize,
    domain: &'a System,
}

impl Writer<'_> {
    fn style(&self) -> &Style {
        self.words.style
    }

    /// Nothing for a border, unless its equation is the point. What always holds is left unsaid.
    fn place(&self, region: &System) -> SourceResult<Option<String>> {
        let game = self.words.game;
        let mut known = self.domain.and(&game.seen_domain(self.decision)?);
        let chosen = Formula::variable(variable(self.decision));
        let margins = game.decisions[self.decision].margins(&chosen, &|_| None)?;
        known
            .nonnegative
            .extend(margins.iter().filter_map(Formula::as_multivariate).cloned());
        let whole = region.and(&known);
        if !region.zero.is_empty() || self.regions.is_empty(&whole.interior())? {
            return Ok(None);
        }
        let text = system_text(
            &self
                .regions
                .beyond(&self.regions.reduced(&whole)?, &known)?,
            &self.names,
            self.style(),
        );
        Ok(Some(if text.is_empty() {
            "always".into()
        } else {
            format!("if {text}")
        }))
    }

    fn action(&self, action: &Formula) -> String {
        let own = &self.words.game.decisions[self.decision];
        match (own.actions(), action.as_constant()) {
            (Some(_), Some(number)) => action_value(own, &number.into()).to_string(),
            _ => format!(
                "{} = {}",
                self.names[variable(self.decision)],
                action.text(&self.names)
            ),
        }
    }

    fn table(&self, header: &[&str], mut rows: Vec<Vec<String>>, page: &mut Page) {
        let count = rows.len();
        rows.truncate(MOST_ROWS);
        page.gap()
            .table(header.iter().map(|own| own.to_string()).collect(), rows)
            .rest(MOST_ROWS, count, "cases");
    }

    fn choice(
        &self,
        payoffs: &[(Formula, Vec<Piece>)],
        best: &[Case],
        page: &mut Page,
    ) -> SourceResult<()> {
        let game = self.words.game;
        let chosen = variable(self.decision);
        let is_finite = game.decisions[self.decision].actions().is_some();
        let weighted = match game.information(self.decision).signals.is_empty() {
            true => "",
            false => " payoffs are weighted by the chance of the types that get here.",
        };
        page.line(format!("{}:{weighted}", self.words.mover(self.decision)));

        let mut rows = Vec::new();
        for (action, pieces) in payoffs {
            for piece in pieces {
                let Some(place) = self.place(&piece.region)? else {
                    continue;
                };
                let payoff = piece.value.text(&self.names);
                rows.push(match is_finite {
                    true => vec![self.action(action), payoff, place],
                    false => vec![
                        payoff,
                        piece.value.derivative(chosen).text(&self.names),
                        place,
                    ],
                });
            }
        }
        let header = if is_finite {
            ["action", "payoff", ""]
        } else {
            ["payoff", "slope", ""]
        };
        self.table(&header, rows, page);

        let mut rows = Vec::new();
        for case in best {
            rows.extend(
                self.place(&case.region)?
                    .map(|place| vec![format!("so {}", self.action(&case.action)), place]),
            );
        }
        self.table(&[], rows, page);
        Ok(())
    }

    fn cutoff(
        &self,
        high: usize,
        payoffs: &[(System, [Formula; 2])],
        solutions: &[Assignment],
        page: &mut Page,
    ) -> SourceResult<()> {
        let game = self.words.game;
        let name = self.names[unknowns(game, self.decision)[0]];
        page.line(format!(
            "{}: at the type {name} both actions pay the same, unless that type is the lowest or the highest.",
            self.words.mover(self.decision)
        ));
        let mut rows = Vec::new();
        for (region, paid) in payoffs {
            let paid = paid.iter().map(|own| own.text(&self.names));
            rows.extend(
                self.place(region)?
                    .map(|place| paid.chain([place]).collect()),
            );
        }
        let [low, high] =
            [1 - high, high].map(|own| format!("{} pays", action_name(game, self.decision, own)));
        self.table(&[&low, &high, ""], rows, page);

        let mut rows = Vec::new();
        for Assignment { region, values } in solutions {
            let values = values
                .iter()
                .rev()
                .filter(|own| self.names[own.0] == name || own.1.as_constant().is_none());
            let text = values
                .map(|(own, value)| format!("{} = {}", self.names[*own], value.text(&self.names)))
                .join(", ");
            rows.extend(
                self.place(region)?
                    .map(|place| vec![format!("so {text}"), place]),
            );
        }
        self.table(&[], rows, page);
        Ok(())
    }
}
