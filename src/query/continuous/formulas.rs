//! Sets of continuous actions in words: regions of equilibria, replies, and the pieces of the payoffs.

use std::cmp::Ordering;

use itertools::Itertools;

use super::profiles::{action_value, seen_text};
use crate::diagnostic::SourceResult;
use crate::query::common::conditions::relation_text;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::continuous::{Continuous, Piece, Signs};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_solve::continuous::WholeReplies;
use selten_solve::set::{Region, Span};
use selten_verify::Checked;
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// By variable. Decisions that share a name are told apart by what they have seen, or where that is a number by their turn.
pub fn distinct_names(game: &Continuous) -> Vec<String> {
    let counts = game.decisions.iter().counts_by(|own| &own.name);
    let mut names = vec![String::new()];
    for (decision, own) in game.decisions.iter().enumerate() {
        let namesakes = game.decisions.iter().enumerate();
        let mut namesakes = namesakes.filter(|(_, other)| other.name == own.name);
        names.push(if counts[&own.name] == 1 {
            own.name.clone()
        } else if namesakes
            .clone()
            .all(|(_, other)| other.numbers_seen().next().is_none())
        {
            format!("{}({})", own.name, seen_text(game, own))
        } else {
            let turn = namesakes.position(|(other, _)| other == decision);
            format!("{}({})", own.name, turn.unwrap_or(0) + 1)
        });
    }
    names
}

/// `p < q and q = 3`, or nothing if the payoffs have one piece.
pub fn piece_text(piece: &Piece, names: &[&str], style: &Style) -> String {
    let signs = piece.signs.iter();
    signs
        .map(|(test, sign)| test_text(test, &(*sign..=*sign), names, style))
        .join(" and ")
}

/// `x + y ≤ 1`.
pub fn test_text(test: &Multivariate, signs: &Signs, names: &[&str], style: &Style) -> String {
    let relations = match (signs.start(), signs.end()) {
        (Ordering::Less, Ordering::Less) => ["<", ">"],
        (Ordering::Less, _) => ["≤", "≥"],
        (Ordering::Equal, Ordering::Equal) => ["=", "="],
        (Ordering::Equal, _) => ["≥", "≤"],
        (Ordering::Greater, _) => [">", "<"],
    };
    relation_text(test, relations, names, style)
}

/// `x > 2 and x + y ≤ 12`.
pub fn system_text(system: &System, names: &[&str], style: &Style) -> String {
    let kinds = [
        (&system.zero, Ordering::Equal..=Ordering::Equal),
        (&system.nonnegative, Ordering::Equal..=Ordering::Greater),
        (&system.positive, Ordering::Greater..=Ordering::Greater),
    ];
    let sides = kinds.iter();
    sides
        .flat_map(|(sides, signs)| sides.iter().map(move |side| (side, signs)))
        .sorted_by_key(|(side, _)| (side.variables(), side.leading().is_negative()))
        .map(|(side, signs)| test_text(side, signs, names, style))
        .join(" and ")
}

/// `0 ≤ x ≤ 12`.
pub fn interval_text(
    name: &str,
    (low, high): (&Formula, Option<&Formula>),
    names: &[&str],
) -> String {
    match high {
        Some(high) => format!("{} ≤ {name} ≤ {}", low.text(names), high.text(names)),
        None => format!("{name} ≥ {}", low.text(names)),
    }
}

/// Words for the formulas of one region.
struct RegionText<'a> {
    game: &'a Continuous,
    /// By variable, with the region's constants after those of the game.
    names: Vec<String>,
}

impl<'a> RegionText<'a> {
    fn new(
        game: &'a Continuous,
        region: &Region,
        mut names: Vec<String>,
        style: &Style,
    ) -> RegionText<'a> {
        names.extend(
            region
                .constants
                .iter()
                .map(|own| format!("({})", style.number(own))),
        );
        RegionText { game, names }
    }

    fn formula(&self, formula: &Formula) -> String {
        formula.text(&Vec::from_iter(self.names.iter().map(String::as_str)))
    }

    /// `y = 6 - x/2`, or a finite action.
    fn choice(&self, (decision, choice): &(usize, Formula)) -> String {
        let own = &self.game.decisions[*decision];
        match choice.as_constant() {
            Some(taken) if own.actions().is_some() => action_value(own, &taken.into()).to_string(),
            _ => format!("{} = {}", self.names[decision + 1], self.formula(choice)),
        }
    }

    fn span(&self, span: &Span) -> String {
        span_text(&self.names[span.decision + 1], span, &|end| {
            self.formula(end)
        })
    }
}

/// `0 ≤ x < 1`.
pub fn span_text(name: &str, span: &Span, text: &dyn Fn(&Formula) -> String) -> String {
    let low = text(&span.low);
    let [from, to] = span
        .includes
        .map(|is_included| if is_included { '≤' } else { '<' });
    match &span.high {
        Some(high) => format!("{low} {from} {name} {to} {}", text(high)),
        None => format!("{name} {} {low}", if span.includes[0] { '≥' } else { '>' }),
    }
}

/// `0 ≤ x ≤ 1, y = 1 - x`.
pub fn region_text(game: &Continuous, region: &Region, style: &Style) -> String {
    let text = RegionText::new(game, region, distinct_names(game), style);
    let spans = region.spans.iter().map(|span| text.span(span));
    spans
        .chain(region.choices.iter().map(|choice| text.choice(choice)))
        .join(", ")
}

/// Who replies to what, the reply, and the earlier moves for which it holds.
pub fn reply_row(
    game: &Continuous,
    decision: usize,
    region: &Region,
    style: &Style,
) -> Vec<String> {
    let own = &game.decisions[decision];
    let names = super::names(game, "").into_iter().map(String::from);
    let text = RegionText::new(game, region, names.collect(), style);
    let (reply, fixed): (Vec<_>, Vec<_>) = region
        .choices
        .iter()
        .partition(|choice| choice.0 == decision);

    let spans = region
        .spans
        .iter()
        .map(|span| (span.decision, text.span(span)));
    let points = fixed
        .into_iter()
        .map(|choice| (choice.0, text.choice(choice)));
    let range = spans
        .chain(points)
        .sorted()
        .map(|(_, text)| text)
        .join(", ");
    vec![
        format!(
            "{}, having seen {}:",
            game.players[own.player],
            seen_text(game, own)
        ),
        reply
            .into_iter()
            .map(|choice| text.choice(choice))
            .collect(),
        if range.is_empty() {
            "always".into()
        } else {
            format!("for {range}")
        },
    ]
}

/// The strategies of those who see a continuous move.
pub fn print_replies(
    cx: &Context,
    game: &Continuous,
    listed: &[Checked<ContinuousProfile>],
    style: &Style,
    page: &mut Page,
) -> SourceResult<()> {
    let mut solvers = Vec::from_iter(
        listed
            .iter()
            .take(style.rows())
            .map(|own| WholeReplies::new(game, &own.choices, &cx.control)),
    );
    let decisions = 0..game.decisions.len();
    let decisions = Vec::from_iter(
        decisions.filter(|&own| game.decisions[own].numbers_seen().next().is_some()),
    );
    let mut rows = Vec::new();
    let mut lacks_formulas = false;
    let mut done = 0;
    while done < decisions.len() && rows.len() < style.rows() {
        let mut own = Vec::new();
        for solver in &mut solvers {
            let Some(regions) = solver.at(decisions[done])? else {
                lacks_formulas = true;
                break;
            };
            own.extend(
                regions
                    .iter()
                    .map(|region| reply_row(game, decisions[done], region, style)),
            );
        }
        rows.extend(own.into_iter().unique());
        done += 1;
    }
    if !rows.is_empty() {
        page.gap()
            .line("The replies:")
            .gap()
            .table(Vec::new(), rows)
            .rest(done, decisions.len(), "replies");
    }
    if lacks_formulas {
        page.gap()
            .line("Some replies have no short formula. `strategies` gives them as functions.");
    }
    Ok(())
}
