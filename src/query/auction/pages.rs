//! How the answers about an auction print, and how they are drawn.

use super::answers::inequivalence;
use super::{kind_name, terms_text};
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot};
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::subtract;
use crate::runtime::value::{Page, Style};
use selten_game::auction::{Auction, Distribution, Format};
use selten_math::{Rational, Real};
use selten_solve::auction::{Equilibrium, Reserve, Revenue, Schedule, revenue_at};

/// A longer formula gives way to a table.
const LONGEST_FORMULA: usize = 100;
/// The most kinds of bidder that have a column each.
const MOST_COLUMNS: usize = 6;
/// How many of its means a table or a picture shows of a support without end.
const MEANS_SHOWN: i64 = 5;

pub struct Answer {
    pub game: String,
    pub equilibrium: Equilibrium,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Bid,
    Payment,
    Win,
}

impl Quantity {
    pub fn symbol(self) -> &'static str {
        ["b(v)", "payment(v)", "win(v)"][self as usize]
    }

    fn noun(self) -> &'static str {
        ["bid", "payment", "chance to win"][self as usize]
    }

    /// How the function prints as a value.
    pub fn function_text(self, schedule: &Schedule) -> String {
        let formula = schedule
            .short_formula()
            .filter(|formula| formula.len() <= LONGEST_FORMULA);
        match formula.zip(schedule.cutoff.as_ref()) {
            Some((formula, _)) if !excludes(schedule) => format!("v => {formula}"),
            Some((formula, cutoff)) => {
                format!("v => {formula} for v ≥ {}", Style::default().number(cutoff))
            }
            None => format!("v => the equilibrium {}", self.noun()),
        }
    }
}

impl Answer {
    /// By kind of bidder.
    pub fn schedules(&self, quantity: Quantity) -> impl Iterator<Item = &Schedule> {
        self.equilibrium
            .conduct
            .iter()
            .map(move |conduct| [&conduct.bid, &conduct.payment, &conduct.win][quantity as usize])
    }

    pub fn is_shared(&self, quantity: Quantity) -> bool {
        let auction = self.equilibrium.auction();
        auction.kinds.len() == 1
            || (quantity == Quantity::Bid && auction.terms.format == Format::SecondPrice)
    }

    pub fn is_exact(&self, quantities: &[Quantity]) -> bool {
        quantities
            .iter()
            .all(|&quantity| self.schedules(quantity).all(Schedule::is_exact))
    }

    pub fn error(&self, quantities: &[Quantity]) -> f64 {
        quantities
            .iter()
            .flat_map(|&quantity| self.schedules(quantity))
            .map(|schedule| schedule.error)
            .fold(0.0, f64::max)
    }
}

/// Whether some values stay out.
pub fn excludes(schedule: &Schedule) -> bool {
    schedule.cutoff.as_ref().is_none_or(|cutoff| {
        cutoff
            .compare(&schedule.distribution().low().clone().into())
            .is_gt()
    })
}

/// A bound of one digit.
pub fn bound(error: f64) -> String {
    let power = 10f64.powf(error.log10().floor());
    if error > 0.0 {
        format!("{:.0e}", (error / power - 1e-9).ceil() * power)
    } else {
        "0".into()
    }
}

fn accuracy(is_exact: bool, error: f64) -> String {
    if is_exact {
        "exact".into()
    } else {
        format!("approximate, to within {}", bound(error.max(f64::EPSILON)))
    }
}

fn closing(page: &mut Page, inexact_because: Option<&String>, gain: f64) {
    page.gap();
    if let Some(why) = inexact_because {
        page.line(format!("There is no exact answer, because {why}."));
    }
    page.line(match gain {
        0.0 => "Checked: a search of values and bids found no better bid.".into(),
        _ => format!(
            "Checked: a search of values and bids found no gain above {}.",
            bound(gain)
        ),
    });
}

fn shown_high(distribution: &Distribution) -> Rational {
    let means = || {
        format!("{:.0e}", distribution.scale())
            .parse::<Rational>()
            .unwrap_or_default()
            * Rational::from(MEANS_SHOWN)
    };
    distribution.high().cloned().unwrap_or_else(means)
}

pub fn schedules(
    cx: &Context,
    answer: &Answer,
    quantities: &[Quantity],
    style: &Style,
) -> SourceResult<Page> {
    let found = &answer.equilibrium;
    let is_exact = answer.is_exact(quantities);
    let auction = found.auction();
    let first = answer
        .schedules(quantities[0])
        .next()
        .expect("there is a kind of bidder");
    let what = if quantities[0] == Quantity::Bid {
        "the equilibrium bids"
    } else {
        "what a bidder with value v expects"
    };
    let accuracy = accuracy(is_exact, answer.error(quantities));
    let mut page = Page::new(format!(
        "{}: {what} ({}; {accuracy})",
        answer.game,
        terms_text(auction, true)
    ));
    let formula = |&quantity: &Quantity| {
        let schedule = answer
            .schedules(quantity)
            .next()
            .filter(|_| answer.is_shared(quantity))?;
        let formula = if style.in_full {
            schedule.formula()?
        } else {
            schedule
                .short_formula()
                .filter(|f| f.len() <= LONGEST_FORMULA)?
        };
        let range = schedule
            .cutoff
            .as_ref()
            .filter(|_| excludes(schedule))
            .map(|cutoff| format!(" for v ≥ {}", style.number(cutoff)));
        let (formula, notes) = formula.split_at(formula.find(", where").unwrap_or(formula.len()));
        Some(format!(
            "  {} = {formula}{}{notes}",
            quantity.symbol(),
            range.unwrap_or_default()
        ))
    };
    if answer
        .schedules(quantities[0])
        .all(|schedule| schedule.cutoff.is_none())
    {
        page.line("  Nobody bids, because no value makes the reserve worth paying.");
    } else {
        match quantities.iter().map(formula).collect::<Option<Vec<_>>>() {
            Some(lines) => lines.into_iter().for_each(|line| _ = page.line(line)),
            None => table(cx, &mut page, answer, quantities, style)?,
        }
        if let Some(cutoff) = first
            .cutoff
            .as_ref()
            .filter(|_| auction.kinds.len() == 1 && excludes(first))
        {
            page.gap().line(format!(
                "Below {} a bidder stays out.",
                style.number(cutoff)
            ));
        }
    }
    closing(
        &mut page,
        found.inexact_because.as_ref().filter(|_| !is_exact),
        found.largest_gain,
    );
    Ok(page)
}

fn table(
    cx: &Context,
    page: &mut Page,
    answer: &Answer,
    quantities: &[Quantity],
    style: &Style,
) -> SourceResult<()> {
    const STEPS: i64 = 10;
    let auction = answer.equilibrium.auction();
    let kinds = &auction.kinds[..if style.in_full {
        auction.kinds.len()
    } else {
        auction.kinds.len().min(MOST_COLUMNS)
    }];
    let mut values: Vec<Rational> = kinds
        .iter()
        .flat_map(|k| [k.distribution.low().clone(), shown_high(&k.distribution)])
        .collect();
    values.sort();
    let low = values[0].clone();
    let width = &values[values.len() - 1] - &values[0];
    values.extend((1..STEPS).map(|step| &low + &width * Rational::new(step, STEPS)));
    values.sort();
    values.dedup();
    let mut header = vec![
        if auction.value.is_some() {
            "signal"
        } else {
            "value"
        }
        .to_string(),
    ];
    let mut columns = Vec::new();
    for &quantity in quantities {
        for (kind, schedule) in answer.schedules(quantity).take(kinds.len()).enumerate() {
            let noun = quantity.noun();
            header.push(if auction.kinds.len() == 1 {
                noun.into()
            } else {
                format!("{noun} of {}", kind_name(auction, kind))
            });
            columns.push((quantity, schedule));
        }
    }
    let cell = |value: &Rational, &(quantity, schedule): &(Quantity, &Schedule)| {
        let distribution = schedule.distribution();
        let point = Real::from(value.clone());
        cx.control.check()?;
        Ok(match &schedule.cutoff {
            _ if value < distribution.low()
                || distribution.high().is_some_and(|high| value > high) =>
            {
                String::new()
            }
            Some(cutoff) if point.compare(cutoff).is_ge() => {
                style.number(schedule.at_f64(value.to_f64())?)
            }
            _ => if quantity == Quantity::Bid {
                "stays out"
            } else {
                "0"
            }
            .into(),
        })
    };
    let row = |value: &Rational| {
        let shown = if value.bits() > 32 {
            style.number(value.to_f64())
        } else {
            style.number(value)
        };
        std::iter::once(Ok(shown))
            .chain(columns.iter().map(|column| cell(value, column)))
            .collect()
    };
    page.table(
        header,
        values.iter().map(row).collect::<SourceResult<Vec<_>>>()?,
    )
    .rest(kinds.len(), auction.kinds.len(), "kinds of bidder");
    if answer.is_exact(quantities) {
        page.gap()
            .line("The formula is too long to show here; the field `formula` holds it.");
    }
    Ok(())
}

pub fn revenue(
    answer: &Answer,
    earned: &Revenue,
    compared: Option<&(Format, Option<Revenue>)>,
    style: &Style,
) -> SourceResult<Page> {
    let found = &answer.equilibrium;
    let auction = answer.equilibrium.auction();
    let accuracy = accuracy(earned.revenue.is_exact(), earned.error);
    let amount = style.number(&earned.revenue);
    let mut page = Page::new(format!(
        "{}: the seller expects {amount} ({}; {accuracy})",
        answer.game,
        terms_text(auction, true)
    ));
    let row = |format: Format, found: &Revenue| {
        vec![
            format.to_string(),
            style.number(&found.revenue),
            style.number(&found.efficiency),
        ]
    };
    let other = compared.and_then(|(format, other)| Some((*format, other.as_ref()?)));
    let rows = [row(auction.terms.format, earned)]
        .into_iter()
        .chain(other.map(|(format, other)| row(format, other)));
    page.table(
        ["format", "revenue", "efficiency"].map(String::from).into(),
        rows,
    )
    .gap();
    if let Some(why) = inequivalence(auction) {
        page.line(format!("Revenue equivalence fails, because {why}."));
    }
    if let Some((format, other)) = other {
        let is_ahead = earned.revenue.compare(&other.revenue).is_ge();
        let (more, less) = if is_ahead {
            (earned, other)
        } else {
            (other, earned)
        };
        let difference = style.number(subtract(&(&more.revenue).into(), &(&less.revenue).into())?);
        page.line(format!(
            "This format earns {difference} {} than the {format} auction.",
            if is_ahead { "more" } else { "less" }
        ));
    }
    let lost = subtract(&Rational::ONE.into(), &(&earned.efficiency).into())?;
    page.line(match lost.float()? {
        ..1e-12 if auction.value.is_some() && !earned.efficiency.is_exact() => {
            "At all the signals that were tried, the bidders who value the good most get it.".into()
        }
        0.0 => {
            "The bidders who value the good most get it, so nothing of its worth is lost.".into()
        }
        _ => format!(
            "A share {} of the possible surplus is lost.",
            style.number(lost)
        ),
    });
    if earned.sampling_error > 1e-12 {
        page.line(format!(
            "That is estimated from a sample of signals, to within {}.",
            bound(earned.sampling_error)
        ));
    }
    closing(
        &mut page,
        found
            .inexact_because
            .as_ref()
            .filter(|_| !earned.revenue.is_exact()),
        found.largest_gain,
    );
    Ok(page)
}

pub fn reserve(game: &str, auction: &Auction, best: &Reserve, style: &Style) -> Page {
    let reserve = style.number(&best.reserve);
    let accuracy = accuracy(best.reserve.is_exact(), best.reserve_error);
    let mut page = Page::new(format!(
        "{game}: the best reserve is {reserve} ({}; {accuracy})",
        terms_text(auction, false)
    ));
    page.line(format!(
        "  With it the seller expects {}.",
        style.number(&best.revenue)
    ));
    if !best.is_by_virtual_values {
        page.line("  It is the highest peak that a search of reserves found.");
    }
    closing(&mut page, best.inexact_because.as_ref(), best.largest_gain);
    page
}

fn curve(
    name: String,
    (low, high): (f64, f64),
    steps: u32,
    at: &dyn Fn(f64) -> selten_math::Result<f64>,
) -> SourceResult<Curve> {
    let places =
        (0..=steps).map(|step| (low + (high - low) * f64::from(step) / f64::from(steps)).min(high));
    Ok(Curve {
        name,
        points: places
            .map(|x| Ok((x, at(x)?)))
            .collect::<SourceResult<_>>()?,
    })
}

const CURVE_STEPS: u32 = 100;

pub fn schedules_figure(answer: &Answer, quantities: &[Quantity]) -> SourceResult<Figure> {
    let auction = answer.equilibrium.auction();
    let plot = |&quantity: &Quantity| {
        let mut plot = Plot {
            axes: ["value".into(), quantity.noun().into()],
            ..Plot::default()
        };
        for (kind, schedule) in answer.schedules(quantity).enumerate() {
            let Some(cutoff) = &schedule.cutoff else {
                continue;
            };
            let range = (
                cutoff.to_f64(),
                shown_high(schedule.distribution())
                    .to_f64()
                    .max(cutoff.to_f64()),
            );
            plot.curves.push(curve(
                kind_name(auction, kind),
                range,
                CURVE_STEPS,
                &|value| schedule.at_f64(value),
            )?);
        }
        Ok(Figure::Plot(plot))
    };
    Ok(Figure::Several(
        quantities.iter().map(plot).collect::<SourceResult<_>>()?,
    ))
}

pub fn distributions_figure(auction: &Auction) -> SourceResult<Figure> {
    let of_kind = |kind: usize| {
        let distribution = &auction.kinds[kind].distribution;
        let range = (distribution.range().0, shown_high(distribution).to_f64());
        curve(kind_name(auction, kind), range, CURVE_STEPS, &|value| {
            distribution.cdf(value)
        })
    };
    let curves = (0..auction.kinds.len())
        .map(of_kind)
        .collect::<SourceResult<_>>()?;
    Ok(Figure::Plot(Plot {
        axes: ["value".into(), "cdf".into()],
        curves,
        ..Plot::default()
    }))
}

pub fn reserve_figure(
    cx: &Context,
    auction: &Auction,
    best: &Reserve,
    style: &Style,
) -> SourceResult<Figure> {
    let peak = (best.reserve.to_f64(), best.revenue.to_f64());
    let high = auction
        .kinds
        .iter()
        .map(|kind| shown_high(&kind.distribution).to_f64())
        .fold(1.5 * peak.0, f64::max);
    let curves = vec![curve(String::new(), (0.0, high), 40, &|reserve| {
        revenue_at(auction, reserve, &cx.control)
    })?];
    let points = vec![(style.number(&best.reserve), peak)];
    Ok(Figure::Plot(Plot {
        axes: ["reserve".into(), "revenue".into()],
        curves,
        points,
        ..Plot::default()
    }))
}
