//! What the pages about an auction share: how they state their accuracy, and how much of a support they show.

use super::answer::Answer;
use crate::runtime::value::Page;
use selten_game::auction::Auction;
use selten_math::Rational;
use selten_verify::Checked;
use selten_verify::auction::Bids;

/// How many of its means a table or a picture shows of a support without end.
const MEANS_SHOWN: i64 = 5;

/// Rounded up to one digit.
pub fn bound(error: f64) -> String {
    let power = 10f64.powf(error.log10().floor());
    if error > 0.0 {
        format!("{:.0e}", (error / power - 1e-9).ceil() * power)
    } else {
        "0".into()
    }
}

pub fn accuracy(is_exact: bool, error: f64) -> String {
    if is_exact {
        "exact".into()
    } else {
        format!("approximate, to within {}", bound(error.max(f64::EPSILON)))
    }
}

/// A page's last lines: why it is not exact, where the equilibrium was sought, and what the checker found.
pub fn print_check(page: &mut Page, inexact_because: Option<&str>, bids: &Checked<Bids>) {
    page.gap();
    if let Some(why) = inexact_because {
        page.line(format!("There is no exact answer, because {why}."));
    }
    page.line("Sought among bids that rise with the value, and are the same for equal bidders.");
    page.line(match bids.largest_gain {
        None => "Proved: no value gains by any other bid.".into(),
        Some(0.0) => "Checked: a search of values and bids found no better bid.".into(),
        Some(gain) => {
            let gain = bound(gain);
            format!("Checked: a search of values and bids found no gain above {gain}.")
        }
    });
}

/// The same for an equilibrium, of which a part that `is_exact` or not was shown.
pub fn print_answer_check(page: &mut Page, answer: &Answer, is_exact: bool) {
    let found = &answer.equilibrium;
    let inexact_because = (!is_exact).then_some(found.inexact_because.as_str());
    print_check(page, inexact_because, &found.bids);
}

/// A formula on a line of its own.
pub fn display(page: &mut Page, formula: &str) {
    page.gap().line(format!("  {formula}")).gap();
}

/// `value`, or `signal` if the good is not simply worth that.
pub fn type_noun(auction: &Auction) -> &'static str {
    if auction.has_private_values() {
        "value"
    } else {
        "signal"
    }
}

/// The lowest and the highest value of a kind that are shown.
pub fn shown_range(auction: &Auction, kind: usize) -> [Rational; 2] {
    let distribution = &auction.kinds[kind].distribution;
    if let Some(draw) = &auction.draw {
        return draw.likely.clone();
    }
    let round = |size: f64| {
        format!("{size:.0e}")
            .parse::<Rational>()
            .unwrap_or_default()
    };
    if let Some((mean, variance)) = distribution.as_normal() {
        let reach = round(variance.to_f64().sqrt()) * Rational::new(5, 2);
        return [mean - &reach, mean + reach];
    }
    let high = distribution.high().cloned();
    let high = high.unwrap_or_else(|| round(distribution.scale()) * Rational::from(MEANS_SHOWN));
    [distribution.low().clone(), high]
}
