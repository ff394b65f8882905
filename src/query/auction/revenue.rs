//! `auction revenue`, with a comparison where revenue equivalence fails.

use std::sync::Arc;

use super::answer::{Answer, Quantity, with_accuracy};
use super::{figures, format_text, optimal, pages, terms_text, working};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::arithmetic::subtract;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::auction::{Auction, Format};
use selten_math::{Control, Error, Rational};
use selten_solve::auction::{Revenue, equilibrium};

/// A loss of surplus, or an error of sampling, below this is rounding.
const NEGLIGIBLE: f64 = 1e-12;

pub fn revenue(call: &Call) -> SourceResult<Record> {
    let answer = Answer::new(call)?;
    let found = &answer.equilibrium;
    let earned = found.revenue(call.control())?;
    let benchmark = benchmark(answer.auction(), call.control())?;

    let mut record = Record::new().with("revenue", &earned.revenue);
    let mut is_exact = earned.revenue.is_exact();
    if let Some(efficiency) = &earned.efficiency {
        record = record.with("efficiency", efficiency);
        is_exact &= efficiency.is_exact();
    }
    record = optimal::with_reserves(record, &answer);
    if let Some(other) = &benchmark {
        let difference = difference(&earned, other)?;
        is_exact &= difference.real()?.is_exact();
        record = record.with("difference", difference);
    }
    let error = (!is_exact).then_some(earned.error.max(earned.sampling_error));
    let record = with_accuracy(record, &found.bids, found.method(), error);

    let printed = Arc::new(Comparison {
        answer,
        earned,
        benchmark,
    });
    let explained = printed.clone();
    let drawn = printed.clone();
    Ok(record
        .printed(move |_, style| printed.page(style))
        .explained(move |_, style| Ok(working::revenue(&explained.answer, style)))
        .drawn(move |_, style| figures::schedules(&drawn.answer, &[Quantity::Payment], style)))
}

/// Why this format may earn more or less than the one that it is compared with.
fn inequivalence(auction: &Auction) -> Option<&'static str> {
    let terms = &auction.terms;
    if terms.format == Format::Optimal || !auction.is_contested() {
        None
    } else if auction.kinds.len() > 1 {
        Some("the bidders are unequal")
    } else if auction.draw.is_some() {
        Some("the signals are not independent")
    } else if auction.utility.is_some() {
        Some("the bidders are not neutral to risk")
    } else if terms.format.losers_pay() && terms.reserve.is_positive() {
        Some("a reserve that losers pay too keeps more of them out")
    } else {
        None
    }
}

/// The format that an auction is compared with.
fn benchmark_format(auction: &Auction) -> Format {
    match auction.terms.format {
        Format::SecondPrice => Format::FirstPrice,
        _ => Format::SecondPrice,
    }
}

/// What that format earns, if it may differ and can be solved.
fn benchmark(auction: &Auction, control: &Control) -> SourceResult<Option<Revenue>> {
    if inequivalence(auction).is_none() && auction.terms.format != Format::Optimal {
        return Ok(None);
    }
    let mut other = auction.clone();
    other.terms.format = benchmark_format(auction);
    match equilibrium(&other, control).and_then(|found| found.revenue(control)) {
        Err(Error::Stopped) => Err(Error::Stopped.into()),
        earned => Ok(earned.ok()),
    }
}

fn difference(first: &Revenue, second: &Revenue) -> SourceResult<Value> {
    subtract(&(&first.revenue).into(), &(&second.revenue).into())
}

struct Comparison {
    answer: Answer,
    earned: Revenue,
    benchmark: Option<Revenue>,
}

impl Comparison {
    fn page(&self, style: &Style) -> SourceResult<Page> {
        let Comparison { answer, earned, .. } = self;
        let is_exact = earned.revenue.is_exact();
        let amount = style.number(&earned.revenue);
        let terms = terms_text(answer.auction(), true);
        let accuracy = pages::accuracy(is_exact, earned.error);
        let mut page = Page::new(format!(
            "{}: the seller expects {amount} ({terms}; {accuracy})",
            answer.game
        ));
        self.print_formats(&mut page, style)?;
        self.print_efficiency(&mut page, style)?;
        if let Some(mechanism) = answer.equilibrium.mechanism() {
            optimal::print_rule(page.gap(), answer.auction(), &mechanism.by_kind, style);
        }
        pages::print_answer_check(&mut page, answer, is_exact);
        Ok(page)
    }

    fn print_formats(&self, page: &mut Page, style: &Style) -> SourceResult<()> {
        let auction = self.answer.auction();
        let other_format = benchmark_format(auction);
        let mut rows = vec![row(format_text(auction), &self.earned, style)];
        if let Some(other) = &self.benchmark {
            rows.push(row(other_format.to_string(), other, style));
        }
        let header = ["format", "revenue", "efficiency"].map(String::from);
        page.table(header.into(), rows).gap();

        if let Some(other) = &self.benchmark {
            let gap = (self.earned.revenue.to_f64() - other.revenue.to_f64()).abs();
            let is_exact = self.earned.revenue.is_exact() && other.revenue.is_exact();
            let is_same = match is_exact {
                true => self.earned.revenue.compare(&other.revenue).is_eq(),
                false => gap <= self.earned.error + other.error,
            };
            if is_same {
                let hedge = if is_exact {
                    ""
                } else {
                    ", as far as floats tell"
                };
                page.line(format!(
                    "This format earns what the {other_format} auction does{hedge}."
                ));
                return Ok(());
            }
        }
        if let Some(why) = inequivalence(auction) {
            page.line(format!("Revenue equivalence fails, because {why}."));
        }
        if let Some(other) = &self.benchmark {
            let (amount, more) = if self.earned.revenue.compare(&other.revenue).is_ge() {
                (difference(&self.earned, other)?, "more")
            } else {
                (difference(other, &self.earned)?, "less")
            };
            let amount = style.number(amount);
            page.line(format!(
                "This format earns {amount} {more} than the {other_format} auction."
            ));
        }
        Ok(())
    }

    fn print_efficiency(&self, page: &mut Page, style: &Style) -> SourceResult<()> {
        let earned = &self.earned;
        let Some(efficiency) = &earned.efficiency else {
            page.line("The efficiency is not known: the good may be worth less than nothing, or most to a lower signal.");
            return Ok(());
        };
        let lost = subtract(&Rational::ONE.into(), &efficiency.into())?;
        let share = lost.float()?;
        let is_estimate = self.answer.auction().value.is_some() && !efficiency.is_exact();
        if is_estimate && share < NEGLIGIBLE {
            page.line(
                "At all the signals that were tried, the bidders who value the good most get it.",
            );
        } else if share == 0.0 {
            page.line(
                "The bidders who value the good most get it, so nothing of its worth is lost.",
            );
        } else {
            let share = style.number(lost);
            page.line(format!("A share {share} of the possible surplus is lost."));
        }

        if earned.sampling_error > NEGLIGIBLE {
            let error = pages::bound(earned.sampling_error);
            page.line(format!(
                "That is estimated from a sample of signals, to within {error}."
            ));
        }
        Ok(())
    }
}

fn row(format: String, earned: &Revenue, style: &Style) -> Vec<String> {
    vec![
        format,
        style.number(&earned.revenue),
        earned
            .efficiency
            .as_ref()
            .map_or(String::new(), |own| style.number(own)),
    ]
}
