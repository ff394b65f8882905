//! `patience` in letters.

use std::sync::Arc;

use itertools::Itertools;

use super::triggers::triggers;
use super::validity::{Validity, clause, finished};
use super::{Letters, has_any_size, in_numbers};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::parametric::symbolic::payoffs_by_cell;
use crate::query::repeated::game::given_automata;
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::value::{Page, Record, Value};
use selten_game::letters::whole;
use selten_game::repeated::{ProductAutomaton, Reach};
use selten_math::local::Conditions;
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Real};
use selten_solve::letters::discounts;

use selten_verify::letters::{Gains, check_discounts};

const HOW: &str = "Each end of a range is the discount at which the same deviation gains nothing.";

/// The ends of the ranges of discounts, or why they have no formulas.
type Ranges = Result<Vec<[Formula; 2]>, Diagnostic>;

pub fn run(call: &Call) -> SourceResult<Record> {
    let letters = Letters::read(call)?;
    let answer = in_numbers(call)?.bare_answer()?;
    let of_rules = |error| letters.explain_refusal(error);
    let (conditions, [for_nash, for_perfection]) = gains(call, &letters).map_err(of_rules)?;

    // One kind of equilibrium may have formulas where the other has none.
    let mut parts = Vec::new();
    let mut in_letters = |field, gains| -> SourceResult<Ranges> {
        let gains = match gains {
            Err(limit @ Error::Limit(_)) => return Ok(Err(limit.into())),
            gains => gains?,
        };
        let spans = answer.get(&call.cx, field)?;
        let ends = spans
            .as_items()
            .iter()
            .flat_map(Value::as_items)
            .map(Value::real);
        let ends = ends.collect::<SourceResult<Vec<_>>>()?;
        let Some((ends, validity)) = ranges(gains, &ends, &conditions, call.control())? else {
            return Ok(Err(letters.no_formula("these discounts")));
        };
        parts.push(validity);
        Ok(Ok(ends))
    };
    let nash = in_letters("nash_ranges", for_nash)?;
    let perfect = in_letters("spe_ranges", for_perfection)?;
    if let (Err(_), Err(error)) = (&nash, &perfect) {
        return Err(error.clone().at(call.span_of("letters")));
    }

    let record = with_ranges(Record::new(), ["nash", "nash_ranges"], &letters, &nash);
    let record = with_ranges(record, ["spe", "spe_ranges"], &letters, &perfect);
    let record = finished(record, &letters, answer, HOW, parts.clone());
    let name = call.game()?.name().to_string();
    Ok(record.printed(move |cx, _| {
        let mut page = Page::new(format!(
            "The discounts δ at which this profile is an equilibrium of {name}, played for ever (exact)"
        ));
        let rows = [("Nash", &nash), ("subgame perfect", &perfect)];
        page.table(Vec::new(), rows.map(|(kind, own)| vec![kind.into(), text(&letters, own)]));
        page.gap().line(format!("These are {}.", clause(cx, &letters, &parts)?));
        Ok(page)
    }))
}

/// The conditions of the rules, and what the deviations gain that count for Nash equilibrium and for subgame perfection.
fn gains(call: &Call, letters: &Letters) -> SourceResult<(Conditions, [Result<Gains, Error>; 2])> {
    let cx = &call.cx;
    if letters.game.kind(cx)? == Kind::Continuous || has_any_size(call, letters)? {
        let (conditions, players) = triggers(call, letters)?;
        return Ok((
            conditions,
            [false, true].map(|own| Ok(Gains::of_triggers(&players, own))),
        ));
    }
    let stage = letters.game.table(cx)?;
    let automata = given_automata(call, &stage, None)?;
    let payoffs = payoffs_by_cell(cx, &letters.game, &letters.rules.game, Value::formula)?;
    let machine = ProductAutomaton::new(&stage, &automata, None, Reach::All, &cx.control)?;
    let gains = [false, true].map(|own| Gains::new(&machine, &payoffs, own, &cx.control));
    Ok((letters.conditions(), gains))
}

fn ranges(
    gains: Gains,
    known: &[Real],
    of_rules: &Conditions,
    control: &Control,
) -> SourceResult<Option<(Vec<[Formula; 2]>, Validity)>> {
    let Some(found) = discounts(&gains, known, of_rules, control)? else {
        return Ok(None);
    };
    let spans = found.answer.clone();
    let validity = Validity::at_least(&found.conditions, of_rules, move |there, control| {
        Ok(check_discounts(&gains, spans.clone(), there, control)?.is_some())
    });
    Ok(Some((found.answer.clone(), validity)))
}

/// Adds the least discount, and all the ranges.
fn with_ranges(
    record: Record,
    [least, all]: [&'static str; 2],
    letters: &Letters,
    ranges: &Ranges,
) -> Record {
    let spans = match ranges {
        Ok(spans) => spans,
        Err(error) => {
            let error = Arc::new(error.clone());
            return [least, all].into_iter().fold(record, |record, name| {
                let error = error.clone();
                record
                    .lazy(name, move |_| Err((*error).clone()))
                    .on_request(name)
            });
        }
    };
    let ends = spans
        .iter()
        .map(|span| Value::tuple(span.iter().map(|end| letters.value(end))));
    let first = spans.first().map(|span| letters.value(&span[0]));
    record
        .with(least, first.unwrap_or(Value::text("Never")))
        .with(all, Value::list(ends))
}

fn text(letters: &Letters, ranges: &Ranges) -> String {
    let spans = match ranges {
        Ok(spans) if spans.is_empty() => return "never".into(),
        Ok(spans) => spans,
        Err(error) => return error.message.clone(),
    };
    let mut texts = spans.iter().map(|[low, high]| {
        let below = if *high == whole(1) { '<' } else { '≤' };
        match low == high {
            true => format!("δ = {}", letters.text(low)),
            false => format!("{} ≤ δ {below} {}", letters.text(low), letters.text(high)),
        }
    });
    texts.join(", or ")
}
