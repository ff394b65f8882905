//! `auction bid` and `auction payment`: functions of the value, as formulas or as a table.

use std::ops::Range;
use std::sync::Arc;

use super::answer::{Answer, Quantity, with_accuracy};
use super::{figures, kind_name, optimal, pages, terms_text, working};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::auction::{Auction, Schedule};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};

/// A longer formula gives way to a table.
const LONGEST_FORMULA: usize = 100;
/// The most kinds of bidder that have a column each.
const MOST_COLUMNS: usize = 6;
const TABLE_STEPS: i64 = 10;

pub fn bid(call: &Call) -> SourceResult<Record> {
    let answer = Arc::new(Answer::new(call)?);
    let bids = by_player(&answer, Quantity::Bid);
    let record = with_shared(Record::new(), "bid", &answer, Quantity::Bid)
        .with("bids", bids.clone())
        .with("strategies", bids)
        .on_request("strategies");
    Ok(finish(record, answer, &[Quantity::Bid]))
}

pub fn payment(call: &Call) -> SourceResult<Record> {
    let answer = Arc::new(Answer::new(call)?);
    if answer.equilibrium.has_ties()? {
        bail!(
            "a range of signals makes one bid here, and the chance to win is not worked out for bids that tie"
        );
    }
    let record = with_shared(Record::new(), "payment", &answer, Quantity::Payment)
        .with("payments", by_player(&answer, Quantity::Payment));
    let record = with_shared(record, "win", &answer, Quantity::Win)
        .with("wins", by_player(&answer, Quantity::Win));
    Ok(finish(record, answer, &[Quantity::Payment, Quantity::Win]))
}

/// Adds the quantity as one function, if it is the same for everyone.
fn with_shared(
    record: Record,
    name: &'static str,
    answer: &Arc<Answer>,
    quantity: Quantity,
) -> Record {
    if !answer.is_shared(quantity) {
        return record;
    }
    let kinds = 0..answer.auction().kinds.len();
    record.with(name, function(answer.clone(), quantity, kinds))
}

fn by_player(answer: &Arc<Answer>, quantity: Quantity) -> Value {
    let auction = answer.auction();
    let mut by_kind = Vec::new();
    for kind in 0..auction.kinds.len() {
        by_kind.push(function(answer.clone(), quantity, kind..kind + 1));
    }
    let players = auction.players.iter().enumerate();
    Value::map(players.map(|(bidder, name)| (name, &by_kind[auction.kind_of(bidder)])))
}

/// A function that these kinds share. The first of them who can have the value answers.
fn function(answer: Arc<Answer>, quantity: Quantity, kinds: Range<usize>) -> Value {
    let text = function_text(quantity, answer.schedule(quantity, kinds.start));
    Value::function(text, 1, move |cx, given| {
        if kinds.len() == 1
            && let Some(found) = by_formula(answer.schedule(quantity, kinds.start), &given[0])?
        {
            return Ok(found);
        }
        let value = given[0].real()?;
        let mut schedules = kinds.clone().map(|kind| answer.schedule(quantity, kind));
        let last = answer.schedule(quantity, kinds.end - 1);
        let schedule = schedules.find(|own| own.distribution.contains(&value));
        Ok(schedule.unwrap_or(last).at(&value, &cx.control)?.into())
    })
}

/// What a short closed form gives for a formula, or for a rational value if it takes a logarithm.
fn by_formula(schedule: &Schedule, value: &Value) -> SourceResult<Option<Value>> {
    let (Some(form), Some(Real::Rational(cutoff))) = (&schedule.closed_form, &schedule.cutoff)
    else {
        return Ok(None);
    };
    let is_wanted = match value {
        Value::Formula(_) => form.is_short(),
        Value::Number(number) => {
            schedule.distribution.contains(&number.clone().into())
                && !form.formula_around(number).is_algebraic()
        }
        _ => false,
    };
    if !is_wanted || !form.constants.is_empty() {
        return Ok(None);
    }
    if value.compare(&cutoff.into())?.is_lt() {
        return Ok(Some((&schedule.outside).into()));
    }
    let mut piece = 0;
    for end in &form.breaks {
        piece += usize::from(value.compare(&end.into())?.is_ge());
    }
    let position =
        Formula::from_quotient(&form.position().into(), 0).substitute(0, &value.formula()?)?;
    let found = form.formulas[piece].substitute(0, &position).ok();
    Ok(found.map(|formula| Value::derived(formula, [value, value])))
}

/// How the function prints as a value.
fn function_text(quantity: Quantity, schedule: &Schedule) -> String {
    match short_formula(schedule) {
        Some(formula) => format!("v => {formula}{}", range_text(schedule, &Style::default())),
        None => format!("v => the equilibrium {}", quantity.noun()),
    }
}

fn short_formula(schedule: &Schedule) -> Option<String> {
    let formula = schedule.short_formula()?;
    (formula.len() <= LONGEST_FORMULA).then_some(formula)
}

/// ` for v ≥ 1/2`, if some values stay out.
fn range_text(schedule: &Schedule, style: &Style) -> String {
    match &schedule.cutoff {
        Some(cutoff) if schedule.excludes_values() => format!(" for v ≥ {}", style.number(cutoff)),
        _ => String::new(),
    }
}

/// Adds the formula of the first of the `quantities`, their accuracy, and how they print.
fn finish(mut record: Record, answer: Arc<Answer>, quantities: &'static [Quantity]) -> Record {
    let found = &answer.equilibrium;
    let is_exact = answer.is_exact(quantities);
    if is_exact && answer.is_shared(quantities[0]) && found.bid(0).cutoff.is_some() {
        let answer = answer.clone();
        record = record.lazy("formula", move |_| {
            let formula = answer.schedules(quantities[0]).find_map(Schedule::formula);
            Ok(formula.unwrap_or("0".into()).into())
        });
    }

    let error = (!is_exact).then(|| answer.error(quantities));
    let record = optimal::with_reserves(record, &answer);
    let record = with_accuracy(record, &found.bids, found.method(), error);
    let explained = answer.clone();
    let drawn = answer.clone();
    record
        .printed(move |cx, style| page(cx, &answer, quantities, style))
        .explained(move |_, style| Ok(working::schedules(&explained, quantities[0], style)))
        .drawn(move |_, style| figures::schedules(&drawn, quantities, style))
}

fn page(
    cx: &Context,
    answer: &Answer,
    quantities: &[Quantity],
    style: &Style,
) -> SourceResult<Page> {
    let auction = answer.auction();
    let is_exact = answer.is_exact(quantities);
    let what = match quantities[0] {
        Quantity::Bid => "the equilibrium bids",
        _ => "what a bidder with value v expects",
    };
    let terms = terms_text(auction, true);
    let accuracy = pages::accuracy(is_exact, answer.error(quantities));
    let mut page = Page::new(format!("{}: {what} ({terms}; {accuracy})", answer.game));

    // Formulas are shown only if every quantity has one.
    let mut schedules = answer.schedules(quantities[0]);
    if schedules.all(|schedule| schedule.cutoff.is_none()) {
        page.line("  Nobody bids, because no value makes the reserve worth paying.");
    } else if let Some(lines) = formula_lines(answer, quantities, style) {
        for line in lines {
            page.line(line);
        }
    } else {
        print_table(cx, &mut page, answer, quantities, style)?;
    }

    let first = answer.schedule(quantities[0], 0);
    if auction.kinds.len() == 1
        && first.excludes_values()
        && let Some(cutoff) = &first.cutoff
    {
        page.gap();
        page.line(format!(
            "Below {} a bidder stays out.",
            style.number(cutoff)
        ));
    }

    if let Some(mechanism) = answer.equilibrium.mechanism() {
        optimal::print_rule(page.gap(), auction, &mechanism.by_kind, style);
    }
    pages::print_answer_check(&mut page, answer, is_exact);
    Ok(page)
}

fn formula_lines(answer: &Answer, quantities: &[Quantity], style: &Style) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    for &quantity in quantities {
        let kinds = answer.auction().kinds.len();
        let is_shared = answer.is_shared(quantity);
        if !is_shared && kinds > MOST_COLUMNS && !style.in_full {
            return None;
        }
        for kind in 0..if is_shared { 1 } else { kinds } {
            let schedule = answer.schedule(quantity, kind);
            let formula = match schedule.cutoff {
                None => "0".into(),
                Some(_) if style.in_full => schedule.formula()?,
                Some(_) => short_formula(schedule)?,
            };
            let owner = match is_shared {
                true => String::new(),
                false => format!("{}: ", kind_name(answer.auction(), kind)),
            };

            // The range goes before the clause that explains the formula's letters.
            let (formula, notes) =
                formula.split_at(formula.find(", where").unwrap_or(formula.len()));
            let range = range_text(schedule, style);
            lines.push(format!(
                "  {owner}{} = {formula}{range}{notes}",
                quantity.symbol()
            ));
        }
    }
    Some(lines)
}

fn print_table(
    cx: &Context,
    page: &mut Page,
    answer: &Answer,
    quantities: &[Quantity],
    style: &Style,
) -> SourceResult<()> {
    let auction = answer.auction();
    let kinds = auction.kinds.len();
    let shown = if style.in_full {
        kinds
    } else {
        kinds.min(MOST_COLUMNS)
    };

    // A column for each quantity of each kind.
    let mut header = vec![pages::type_noun(auction).to_string()];
    let mut columns = Vec::new();
    for &quantity in quantities {
        for kind in 0..shown {
            header.push(match kinds {
                1 => quantity.noun().into(),
                _ => format!("{} of {}", quantity.noun(), kind_name(auction, kind)),
            });
            columns.push((quantity, answer.schedule(quantity, kind)));
        }
    }

    let mut rows = Vec::new();
    for value in table_values(auction, shown) {
        let label = if value.bits() > 32 {
            style.number(value.to_f64())
        } else {
            style.number(&value)
        };
        let value = Real::from(value);
        let mut row = vec![label];
        for &(quantity, schedule) in &columns {
            cx.control.check()?;
            row.push(cell(quantity, schedule, &value, style)?);
        }
        rows.push(row);
    }
    page.table(header, rows);
    page.rest(shown, kinds, "kinds of bidder");

    if answer.is_exact(quantities) && answer.is_shared(quantities[0]) {
        page.gap();
        page.line("The formula is too long to show here; the field `formula` holds it.");
    }
    Ok(())
}

/// The ends of the supports, and values evenly spread over them all; in order.
fn table_values(auction: &Auction, kinds: usize) -> Vec<Rational> {
    let mut values = Vec::from_iter((0..kinds).flat_map(|kind| pages::shown_range(auction, kind)));
    values.sort();
    let low = values[0].clone();
    let width = &values[values.len() - 1] - &low;
    for step in 1..TABLE_STEPS {
        values.push(&low + &width * Rational::new(step, TABLE_STEPS));
    }
    values.sort();
    values.dedup();
    values
}

fn cell(
    quantity: Quantity,
    schedule: &Schedule,
    value: &Real,
    style: &Style,
) -> SourceResult<String> {
    Ok(if !schedule.distribution.contains(value) {
        String::new()
    } else if schedule.includes(value) {
        match schedule.at_f64(value.to_f64())? {
            f64::INFINITY => "no bound".into(),
            amount => style.number(amount),
        }
    } else if quantity == Quantity::Bid {
        "stays out".into()
    } else {
        "0".into()
    })
}
