//! The working that `explain` shows for an auction.

use super::kind_name;
use super::pages::{Answer, Quantity, excludes};
use crate::runtime::value::{Page, Style};
use selten_game::auction::{Auction, Format};
use selten_solve::auction::{Method, Reserve, Schedule};

/// ` = FORMULA`, if there is a short one.
fn equals(schedule: &Schedule) -> String {
    schedule
        .short_formula()
        .map(|formula| format!(" = {formula}"))
        .unwrap_or_default()
}

fn unequal(page: &mut Page, answer: &Answer, style: &Style) {
    let auction = answer.equilibrium.auction();
    page.line("Let v_i(b) be the value at which bidder i bids b, and F_i that bidder's cdf.");
    page.line("The bid b wins with the chance G_i(b), the product of F_j(v_j(b)) over the others, so it is best where")
        .gap();
    page.line(if auction.utility.is_some() {
        "  G_i'(b) / G_i(b) = u'(v_i(b) - b) / (u(v_i(b) - b) - u(0))"
    } else {
        "  G_i'(b) / G_i(b) = 1 / (v_i(b) - b)"
    });
    page.gap().line("These equations are solved together, from the least bid that wins to the highest values:").gap();
    let row = |(kind, bid): (usize, &Schedule)| {
        let (low, high) = bid.distribution().range();
        let at = |value: f64| {
            bid.cutoff
                .as_ref()
                .and_then(|_| bid.at_f64(value).ok())
                .map_or("none".into(), |bid| style.number(bid))
        };
        let least = bid.cutoff.as_ref().map_or(low, |cutoff| cutoff.to_f64());
        vec![
            kind_name(auction, kind),
            bid.distribution().to_string(),
            at(least),
            at(high),
        ]
    };
    page.table(
        ["bidder", "values", "lowest bid", "highest bid"]
            .map(String::from)
            .into(),
        answer.schedules(Quantity::Bid).enumerate().map(row),
    );
}

pub fn schedules(answer: &Answer, quantities: &[Quantity], style: &Style) -> Page {
    let found = &answer.equilibrium;
    let auction = answer.equilibrium.auction();
    let conduct = &found.conduct[0];
    let format = auction.terms.format;
    let mut page = Page::default();
    let worth = if auction.value.is_some() { "w(v)" } else { "v" };
    if found.method == Method::BoundaryValue {
        unequal(&mut page, answer, style);
    } else if format == Format::SecondPrice && auction.value.is_none() {
        page.line("A bid does not set the price: it only says at which prices the bidder wins.");
        page.line("Winning pays just when the price is below the value, so b(v) = v is best whatever the others do.");
    } else {
        let place = if auction.terms.units == 1 {
            "the highest".into()
        } else {
            format!("among the {} highest", auction.terms.units)
        };
        page.line(format!("If all bid by one rising function b, the value v wins when it is {place}, with the chance"));
        page.gap()
            .line(format!("  G(v){}", equals(&conduct.win)))
            .gap();
        if auction.value.is_some() {
            page.line("Let w(v) be the good's expected worth to a bidder with the signal v who ties for it.");
        }
        page.line("No bidder may gain by bidding as a slightly different value would, so")
            .gap();
        page.line(match (format, auction.utility.is_some()) {
            (Format::SecondPrice, _) => "  b(v) = w(v)".to_string(),
            (Format::FirstPrice, false) => format!("  (G(v) b(v))' = {worth} G'(v)"),
            (Format::AllPay, false) => format!("  b'(v) = {worth} G'(v)"),
            (Format::FirstPrice, true) => "  G(v) u'(v - b) b' = G'(v) (u(v - b) - u(0))".into(),
            (Format::AllPay, true) => {
                "  (G(v) u'(v - b) + (1 - G(v)) u'(-b)) b' = G'(v) (u(v - b) - u(-b))".into()
            }
        });
        page.gap();
        if let Some(cutoff) = conduct
            .bid
            .cutoff
            .as_ref()
            .filter(|_| excludes(&conduct.bid))
        {
            page.line(format!(
                "The least value that gains by taking part is {}, and the solution starts there.",
                style.number(cutoff)
            ));
        } else if format != Format::SecondPrice {
            page.line("The solution starts at the lowest value, which pays no more than the reserve asks.");
        }
    }
    if quantities[0] == Quantity::Payment {
        let how = match format {
            Format::FirstPrice => "the bid times the chance to win",
            Format::SecondPrice => {
                "the mean, over the sales that it wins, of the highest losing bid or the reserve"
            }
            Format::AllPay => "the bid itself",
        };
        let formula = if answer.is_shared(Quantity::Payment) {
            equals(&conduct.payment)
        } else {
            String::new()
        };
        page.gap()
            .line(format!("A value's expected payment is {how}:"))
            .gap()
            .line(format!("  payment(v){formula}"));
    }
    page
}

pub fn revenue(answer: &Answer, style: &Style) -> Page {
    let mut page = schedules(answer, &[Quantity::Payment], style);
    let bidders = answer.equilibrium.auction().bidders();
    page.gap()
        .line(format!("The revenue is the mean of payment(v) over the values, added up over the {bidders} bidders."));
    page
}

pub fn reserve(auction: &Auction, best: &Reserve, style: &Style) -> Page {
    let mut page = Page::default();
    if !best.is_by_virtual_values {
        page.line(
            "Revenue equivalence does not hold here, so the auction is solved afresh at each reserve that is tried.",
        );
        page.line(format!(
            "The revenue is compared at a dozen reserves or more, and its peaks are narrowed down. The highest is at {}.",
            style.number(&best.reserve)
        ));
        return page;
    }
    let virtual_value = if auction.value.is_some() {
        "w - (1 - F(x))/f(x) · ∂w/∂x, where w is the good's worth on winning"
    } else {
        "x - (1 - F(x))/f(x)"
    };
    page.line(
        "A reserve sets the least value x that takes part. Raising x loses the sales to bidders just at x, and raises",
    );
    page.line(
        "the price to those above it. The revenue rises as long as the virtual value is negative:",
    )
    .gap();
    page.line(format!("  {virtual_value}")).gap();
    if auction.kinds.len() > 1 {
        page.line("With unequal bidders, each one's counts by the chance that they win at x.");
    }
    let reserve = style.number(&best.reserve);
    let revenue = style.number(&best.revenue);
    page.line(format!("Of the places where it turns positive, the best earns {revenue}; the reserve {reserve} leaves that x indifferent."));
    page
}
