//! `patience`: the discounts at which a profile is an equilibrium.

use super::game::{given_automata, rules};
use super::working::{drawn, thresholds};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::repeated::{Automaton, Repeated};
use selten_solve::repeated::{self, DiscountRanges};
use selten_verify::parametric::Span;

pub fn patience(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    let automata = given_automata(call, &rules.stage, None)?;
    of_automata(call, rules, automata)
}

pub fn of_automata(call: &Call, rules: Repeated, automata: Vec<Automaton>) -> SourceResult<Record> {
    let found = repeated::discount_ranges(&rules.stage, &automata, call.control())?;
    let record = drawn(
        record(call, found, "the roots of each deviation's gain")?,
        &rules,
        &automata,
    );
    Ok(record.explained(move |cx, style| thresholds(cx, &rules.stage, &automata, style)))
}

pub fn record(call: &Call, found: DiscountRanges, method: &'static str) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let how_long = if call.game()?.kind(&call.cx)? == Kind::States {
        ""
    } else {
        ", played for ever"
    };
    let name = name + how_long;
    let mut spans = found.nash.iter().chain(&found.perfect);
    let is_exact = spans.all(|span| span.low.is_exact() && span.high.is_exact());
    Ok(Record::new()
        .with("nash", least(&found.nash))
        .with("spe", least(&found.perfect))
        .with("nash_ranges", ends(&found.nash))
        .with("spe_ranges", ends(&found.perfect))
        .with("exact", is_exact)
        .with("method", method)
        .printed(move |_, style| Ok(page(&name, &found, is_exact, style))))
}

fn least(spans: &[Span]) -> Value {
    match spans.first() {
        Some(first) => Value::from(&first.low),
        None => Value::text("Never"),
    }
}

fn ends(spans: &[Span]) -> Value {
    Value::list(
        spans
            .iter()
            .map(|span| Value::tuple([&span.low, &span.high])),
    )
}

fn page(name: &str, found: &DiscountRanges, is_exact: bool, style: &Style) -> Page {
    let accuracy = if is_exact && !style.is_rounded {
        "exact"
    } else {
        "approximate"
    };
    let mut page = Page::new(format!(
        "The discounts δ at which this profile is an equilibrium of {name} ({accuracy})"
    ));
    let rows = [
        vec!["Nash".into(), spans_text(&found.nash, style)],
        vec!["subgame perfect".into(), spans_text(&found.perfect, style)],
    ];
    page.table(Vec::new(), rows);
    page
}

fn spans_text(spans: &[Span], style: &Style) -> String {
    if spans.is_empty() {
        return "never".into();
    }
    let texts = spans
        .iter()
        .map(|span| span.text("δ", |end| style.number(end)));
    Vec::from_iter(texts).join(", or ")
}
