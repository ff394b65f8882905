//! `explain pbe` of a signalling game: the replies to sure beliefs, the incentive constraints, and what a criterion removes.

use itertools::Itertools;

use super::answer::Answer;
use super::words::{Names, Words};
use crate::diagnostic::SourceResult;
use crate::query::beliefs::criterion_name;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::continuous::variable;
use selten_math::Real;
use selten_math::polynomial::Formula;
use selten_solve::continuous::signalling::{
    Course, Family, Objection, Request, Solution, inquire, solve,
};
use selten_verify::beliefs::Criterion;

pub fn page(cx: &Context, answer: &Answer, style: &Style) -> SourceResult<Page> {
    let words = Words::new(&answer.game, style);
    let mut page = Page::default();
    sure_beliefs(&words, &answer.solution, &mut page);

    // A criterion is applied to the families as they are without it.
    let request = Request {
        criterion: None,
        pure: true,
        one: false,
    };
    let unrefined = answer
        .request
        .criterion
        .map(|_| solve(&answer.game, request, &cx.control))
        .transpose()?;
    let solution = unrefined.as_ref().unwrap_or(&answer.solution);
    page.line("On the path, Bayes' rule gives the beliefs. No type may prefer another signal that is sent, nor what it can make sure of.");
    for (family, members) in solution.families.iter().take(style.rows()) {
        let names = words.letters(family);
        let rows = constraints(&words, solution, family, &names);
        let title = words.title(family, &names);
        match rows.is_empty() {
            true => page
                .gap()
                .line(format!("{title}: there is no other signal on the path.")),
            false => page
                .gap()
                .line(format!("{title}:"))
                .gap()
                .table(Vec::new(), rows),
        };
        page.gap();

        let Some(criterion) = answer.request.criterion else {
            continue;
        };
        for member in members.iter().rev().map(|&own| &solution.set.corners[own]) {
            let found = inquire(&answer.game, &member.strategies, &cx.control, |own| {
                own.objection(criterion, None)
            })?;
            let Some(found) = found else { continue };
            let place = match words.values_at(family, &names, &member.outcome) {
                values if values.is_empty() => String::new(),
                values => format!(" where {values}"),
            };
            page.line(format!(
                "It fails {}{place}, at {}:",
                criterion_name(criterion),
                words.signal_in_numbers(found.message, &found.signal)
            ));
            page.gap()
                .table(
                    Vec::new(),
                    temptations(&words, solution, (family, &names), &found, criterion),
                )
                .gap();
            break;
        }
    }
    page.rest(style.rows(), solution.families.len(), "families");
    Ok(page)
}

fn sure_beliefs(words: &Words, solution: &Solution, page: &mut Page) {
    let style = words.style;
    let verb = if style.in_costs { "pays" } else { "gets" };
    let mut header = Vec::from_iter(["signal", "belief", "reply"].map(String::from));
    header.extend(words.types.iter().map(|own| format!("{own} {verb}")));
    let rows = solution.sure.iter().take(style.rows()).map(|course| {
        let names = words.moves(course);
        let sent = &course.value;
        let mut row = vec![
            words.place(course),
            words.belief_in_formulas(&sent.belief, &names),
            words.replies(sent, &names),
        ];
        let routes = &words.game.messages[sent.message].routes;
        row.extend(
            sent.worth
                .iter()
                .zip(routes)
                .map(|(own, route)| route.as_ref().map_or(String::new(), |_| names.payoff(own))),
        );
        row
    });
    page.line("What follows a signal, if it is taken to come from one type:")
        .gap();
    page.table(header, rows)
        .rest(style.rows(), solution.sure.len(), "cases")
        .gap();

    let securities = words.types.iter().zip(&solution.securities);
    let securities = securities
        .filter_map(|(name, level)| Some(format!("{name} of {}", style.payoff(level.as_ref()?))));
    let securities = securities.collect_vec();
    if !securities.is_empty() {
        page.line(format!(
            "Whatever is believed, each type can make sure of something: {}.",
            securities.join(", ")
        ));
    }
}

/// `≥` between payoffs, and so `≤` between costs.
fn relation(style: &Style, [payoffs, costs]: [&'static str; 2]) -> &'static str {
    if style.in_costs { costs } else { payoffs }
}

/// A row for each type and each alternative to its first signal.
fn constraints(
    words: &Words,
    solution: &Solution,
    family: &Family,
    names: &Names,
) -> Vec<Vec<String>> {
    let outcome = &family.value;
    let at_least = relation(words.style, ["≥", "≤"]);
    let mut rows = Vec::new();
    for (sender, name) in words.types.iter().enumerate() {
        let level = names.payoff(&outcome.interim[sender]);
        let first = outcome
            .sent
            .iter()
            .position(|own| !own.odds[sender].is_zero());
        for (place, sent) in outcome.sent.iter().enumerate() {
            if first == Some(place) || words.game.messages[sent.message].routes[sender].is_none() {
                continue;
            }
            let signal = words.signal(sent.message, sent.signal.iter().map(|own| names.text(own)));
            let (reason, sign) = match sent.odds[sender].is_zero() {
                true => (format!("does not send {signal}"), at_least),
                false => (format!("also sends {signal}"), "="),
            };
            rows.push(vec![
                format!("{name} {reason}"),
                format!("{level} {sign} {}", names.payoff(&sent.worth[sender])),
            ]);
        }
        if let Some(security) = &solution.securities[sender] {
            rows.push(vec![
                format!("{name} stays on the path"),
                format!("{level} {at_least} {}", words.style.payoff(security)),
            ]);
        }
    }
    rows
}

/// A course's formula at a signal, roughly. Nothing if the course does not cover the signal.
fn value_at(course: &Course, found: &Objection, formula: &Formula) -> Option<f64> {
    const ROUNDING: f64 = 1e-9;
    let sent = &course.value;
    let signal = Vec::from_iter(found.signal.iter().map(Real::to_f64));
    let mut point = vec![0.0];
    for span in &course.spans {
        let own = Formula::variable(variable(span.decision));
        point.push(*signal.get(sent.signal.iter().position(|value| *value == own)?)?);
    }
    point.extend(course.constants.iter().map(Real::to_f64));
    let is_inside = course.spans.iter().all(|span| {
        let value = point[variable(span.decision)];
        span.low.at_f64(&point) <= value + ROUNDING
            && span
                .high
                .as_ref()
                .is_none_or(|high| value <= high.at_f64(&point) + ROUNDING)
    });
    let is_there = sent
        .signal
        .iter()
        .zip(&signal)
        .all(|(own, value)| (own.at_f64(&point) - value).abs() <= ROUNDING);
    (sent.message == found.message && is_inside && is_there).then(|| formula.at_f64(&point))
}

/// A row for each type: its best payoff by the signal if it is ruled out, and otherwise its worst under the beliefs that are left.
fn temptations(
    words: &Words,
    solution: &Solution,
    (family, letters): (&Family, &Names),
    found: &Objection,
    criterion: Criterion,
) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for sender in words.game.messages[found.message].senders() {
        let is_credible = found.credible.contains(&sender);
        let courses = solution.sure.iter().filter(|own| {
            !is_credible
                || found
                    .credible
                    .iter()
                    .any(|&believed| !own.value.belief[believed].is_zero())
        });
        let valued =
            courses.filter_map(|own| Some((own, value_at(own, found, &own.value.worth[sender])?)));
        let Some((worst, best)) = valued.minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option() else {
            continue;
        };
        let (course, reason, signs) = match (is_credible, criterion) {
            (true, _) => (worst.0, "is left, and deviates if", [">", "<"]),
            (false, Criterion::Intuitive) => {
                (best.0, "is ruled out, since even at best", ["<", ">"])
            }
            (false, Criterion::D1) => {
                let reason = "is ruled out: another gains more readily";
                rows.push(vec![
                    format!("{} {reason}", words.types[sender]),
                    String::new(),
                ]);
                continue;
            }
        };
        let worth = words.moves(course).payoff(&course.value.worth[sender]);
        let level = letters.payoff(&family.value.interim[sender]);
        rows.push(vec![
            format!("{} {reason}", words.types[sender]),
            format!("{worth} {} {level}", relation(words.style, signs)),
        ]);
    }
    rows
}
