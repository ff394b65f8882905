//! What the pages about an auction share: how they state their accuracy, and how much of a support they show.

use crate::runtime::value::Page;
use selten_game::auction::Distribution;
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

/// A page's last lines: why it is not exact, and what the checker found.
pub fn print_check(page: &mut Page, inexact_because: Option<&str>, bids: &Checked<Bids>) {
    page.gap();
    if let Some(why) = inexact_because {
        page.line(format!("There is no exact answer, because {why}."));
    }
    let found = match bids.largest_gain {
        0.0 => "no better bid".into(),
        gain => format!("no gain above {}", bound(gain)),
    };
    page.line(format!(
        "Checked: a search of values and bids found {found}."
    ));
}

/// The highest value that is shown.
pub fn shown_high(distribution: &Distribution) -> Rational {
    if let Some(high) = distribution.high() {
        return high.clone();
    }
    let mean = format!("{:.0e}", distribution.scale()).parse::<Rational>();
    mean.unwrap_or_default() * Rational::from(MEANS_SHOWN)
}
