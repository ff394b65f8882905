//! `auction revenue`, with a comparison where revenue equivalence fails.

use std::sync::Arc;

use super::answer::{Answer, Quantity, with_accuracy};
use super::{figures, pages, terms_text, working};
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

    let mut record = Record::new()
        .with("revenue", &earned.revenue)
        .with("efficiency", &earned.efficiency);
    let mut is_exact = earned.revenue.is_exact() && earned.efficiency.is_exact();
    if let Some(other) = &benchmark {
        let difference = difference(&earned, other)?;
        is_exact &= difference.rational().is_ok();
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
        .drawn(move |_, _| figures::schedules(&drawn.answer, &[Quantity::Payment])))
}

/// Why this format may earn more or less than the one that it is compared with.
fn inequivalence(auction: &Auction) -> Option<&'static str> {
    let terms = &auction.terms;
    if terms.units >= auction.bidders() {
        None
    } else if auction.kinds.len() > 1 {
        Some("the bidders are unequal")
    } else if auction.utility.is_some() {
        Some("the bidders are not neutral to risk")
    } else if terms.format == Format::AllPay && terms.reserve.is_positive() {
        Some("a reserve that losers pay too keeps more of them out")
    } else {
        None
    }
}

/// The format that an auction is compared with.
fn benchmark_format(auction: &Auction) -> Format {
    match auction.terms.format {
        Format::SecondPrice => Format::FirstPrice,
        Format::FirstPrice | Format::AllPay => Format::SecondPrice,
    }
}

/// What that format earns, if it may differ and can be solved.
fn benchmark(auction: &Auction, control: &Control) -> SourceResult<Option<Revenue>> {
    if inequivalence(auction).is_none() {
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

        let found = &answer.equilibrium;
        let inexact_because = found.inexact_because.as_deref().filter(|_| !is_exact);
        pages::print_check(&mut page, inexact_because, &found.bids);
        Ok(page)
    }

    fn print_formats(&self, page: &mut Page, style: &Style) -> SourceResult<()> {
        let auction = self.answer.auction();
        let other_format = benchmark_format(auction);
        let mut rows = vec![row(auction.terms.format, &self.earned, style)];
        if let Some(other) = &self.benchmark {
            rows.push(row(other_format, other, style));
        }
        let header = ["format", "revenue", "efficiency"].map(String::from);
        page.table(header.into(), rows).gap();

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
        let lost = subtract(&Rational::ONE.into(), &(&earned.efficiency).into())?;
        let share = lost.float()?;
        let is_estimate = self.answer.auction().value.is_some() && !earned.efficiency.is_exact();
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

fn row(format: Format, earned: &Revenue, style: &Style) -> Vec<String> {
    vec![
        format.to_string(),
        style.number(&earned.revenue),
        style.number(&earned.efficiency),
    ]
}
