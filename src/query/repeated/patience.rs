//! `patience`: the discounts at which a profile is an equilibrium.

use super::game::{given_automata, rules};
use super::working::{drawn, thresholds};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_solve::repeated::{self, DiscountRanges};
use selten_verify::parametric::Span;

pub fn patience(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    let automata = given_automata(call, &rules.stage, None)?;
    let found = repeated::discount_ranges(&rules.stage, &automata, call.control())?;
    let record = drawn(
        record(call, found, "the roots of each deviation's gain")?,
        &rules,
        &automata,
    );
    Ok(record.explained(move |cx, style| thresholds(cx, &rules.stage, &automata, style)))
}

pub fn record(call: &Call, found: DiscountRanges, method: &'static str) -> SourceResult<Record> {
    let least = |spans: &[Span]| {
        spans
            .first()
            .map_or(Value::text("Never"), |first| (&first.low).into())
    };
    let ranges = |spans: &[Span]| {
        Value::list(
            spans
                .iter()
                .map(|span| Value::tuple([&span.low, &span.high])),
        )
    };
    let is_exact = found
        .nash
        .iter()
        .chain(&found.perfect)
        .all(|span| span.low.is_exact() && span.high.is_exact());
    let name = call.game()?.name().to_string();
    let record = Record::new()
        .with("nash", least(&found.nash))
        .with("spe", least(&found.perfect));
    let record = record
        .with("nash_ranges", ranges(&found.nash))
        .with("spe_ranges", ranges(&found.perfect));
    Ok(record.with("exact", is_exact).with("method", method).printed(move |_, style: &Style| {
        let text = |spans: &[Span]| match spans {
            [] => "never".into(),
            _ => spans.iter().map(|span| span.text("δ", |end| style.number(end))).collect::<Vec<_>>().join(", or "),
        };
        let accuracy = if is_exact && !style.is_rounded { "exact" } else { "approximate" };
        let mut page = Page::new(format!(
            "The discounts δ at which this profile is an equilibrium of {name}, played for ever ({accuracy})"
        ));
        page.table(
            Vec::new(),
            [vec!["Nash".into(), text(&found.nash)], vec!["subgame perfect".into(), text(&found.perfect)]],
        );
        Ok(page)
    }))
}
