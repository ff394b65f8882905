//! The working that `explain` shows for an auction.

use super::answer::{Answer, Quantity};
use super::kind_name;
use crate::runtime::value::{Page, Style};
use selten_game::auction::{Auction, Format, Schedule};
use selten_solve::auction::{Method, Reserve};

/// How the bids are found, and for `Payment` the payments too.
pub fn schedules(answer: &Answer, quantity: Quantity, style: &Style) -> Page {
    let auction = answer.auction();
    let mut page = Page::default();
    if answer.equilibrium.method() == Method::BoundaryValue {
        print_unequal(&mut page, answer, style);
    } else if auction.terms.format == Format::SecondPrice && auction.value.is_none() {
        page.line("A bid does not set the price: it only says at which prices the bidder wins.");
        page.line("Winning pays just when the price is below the value, so b(v) = v is best whatever the others do.");
    } else {
        print_symmetric(&mut page, answer, style);
    }
    if quantity == Quantity::Payment {
        print_payment(&mut page, answer);
    }
    page
}

/// A formula on a line of its own.
fn display(page: &mut Page, formula: &str) {
    page.gap().line(format!("  {formula}")).gap();
}

/// ` = FORMULA`, if there is a short one.
fn equals(schedule: &Schedule) -> String {
    match schedule.short_formula() {
        Some(formula) => format!(" = {formula}"),
        None => String::new(),
    }
}

fn print_unequal(page: &mut Page, answer: &Answer, style: &Style) {
    let auction = answer.auction();
    let condition = match auction.utility {
        Some(_) => "G_i'(b) / G_i(b) = u'(v_i(b) - b) / (u(v_i(b) - b) - u(0))",
        None => "G_i'(b) / G_i(b) = 1 / (v_i(b) - b)",
    };
    page.line("Let v_i(b) be the value at which bidder i bids b, and F_i that bidder's cdf.");
    page.line("The bid b wins with the chance G_i(b), the product of F_j(v_j(b)) over the others, so it is best where");
    display(page, condition);
    page.line(
        "These equations are solved together, from the least bid that wins to the highest values:",
    );

    let mut rows = Vec::new();
    for (kind, bid) in answer.schedules(Quantity::Bid).enumerate() {
        let (_, high) = bid.distribution.range();
        let mut row = vec![kind_name(auction, kind), bid.distribution.to_string()];
        match &bid.cutoff {
            Some(cutoff) => {
                row.extend([cutoff.to_f64(), high].map(|value| bid_text(bid, value, style)))
            }
            None => row.extend(["none", "none"].map(String::from)),
        }
        rows.push(row);
    }
    let header = ["bidder", "values", "lowest bid", "highest bid"].map(String::from);
    page.gap().table(header.into(), rows);
}

fn bid_text(bid: &Schedule, value: f64, style: &Style) -> String {
    bid.at_f64(value)
        .map_or("none".into(), |bid| style.number(bid))
}

fn print_symmetric(page: &mut Page, answer: &Answer, style: &Style) {
    // The chance to win.
    let auction = answer.auction();
    let place = match auction.terms.units {
        1 => "the highest".into(),
        units => format!("among the {units} highest"),
    };
    page.line(format!(
        "If all bid by one rising function b, the value v wins when it is {place}, with the chance"
    ));
    display(page, &format!("G(v){}", equals(answer.equilibrium.win(0))));

    // The differential equation.
    if auction.value.is_some() {
        page.line(
            "Let w(v) be the good's expected worth to a bidder with the signal v who ties for it.",
        );
    }
    page.line("No bidder may gain by bidding as a slightly different value would, so");
    display(page, &first_order_condition(auction));

    // Where its solution starts.
    let bid = answer.equilibrium.bid(0);
    if let Some(cutoff) = &bid.cutoff
        && bid.excludes_values()
    {
        let cutoff = style.number(cutoff);
        page.line(format!(
            "The least value that gains by taking part is {cutoff}, and the solution starts there."
        ));
    } else if auction.terms.format != Format::SecondPrice {
        page.line(
            "The solution starts at the lowest value, which pays no more than the reserve asks.",
        );
    }
}

fn first_order_condition(auction: &Auction) -> String {
    let worth = if auction.value.is_some() { "w(v)" } else { "v" };
    match (auction.terms.format, &auction.utility) {
        (Format::SecondPrice, _) => "b(v) = w(v)".into(),
        (Format::FirstPrice, None) => format!("(G(v) b(v))' = {worth} G'(v)"),
        (Format::AllPay, None) => format!("b'(v) = {worth} G'(v)"),
        (Format::FirstPrice, Some(_)) => "G(v) u'(v - b) b' = G'(v) (u(v - b) - u(0))".into(),
        (Format::AllPay, Some(_)) => {
            "(G(v) u'(v - b) + (1 - G(v)) u'(-b)) b' = G'(v) (u(v - b) - u(-b))".into()
        }
    }
}

fn print_payment(page: &mut Page, answer: &Answer) {
    let how = match answer.auction().terms.format {
        Format::FirstPrice => "the bid times the chance to win",
        Format::SecondPrice => {
            "the mean, over the sales that it wins, of the highest losing bid or the reserve"
        }
        Format::AllPay => "the bid itself",
    };
    let mut formula = "payment(v)".to_string();
    if answer.is_shared(Quantity::Payment) {
        formula += &equals(answer.equilibrium.payment(0));
    }
    page.gap();
    page.line(format!("A value's expected payment is {how}:"));
    page.gap().line(format!("  {formula}"));
}

pub fn revenue(answer: &Answer, style: &Style) -> Page {
    let mut page = schedules(answer, Quantity::Payment, style);
    let bidders = answer.auction().bidders();
    page.gap();
    page.line(format!("The revenue is the mean of payment(v) over the values, added up over the {bidders} bidders."));
    page
}

pub fn reserve(auction: &Auction, best: &Reserve, style: &Style) -> Page {
    let reserve = style.number(&best.reserve);
    let mut page = Page::default();
    if !best.is_by_virtual_values {
        page.line(
            "Revenue equivalence does not hold here, so the auction is solved afresh at each reserve that is tried.",
        );
        page.line(format!(
            "The revenue is compared at a dozen reserves or more, and its peaks are narrowed down. The highest is at {reserve}."
        ));
        return page;
    }

    let virtual_value = match auction.value {
        Some(_) => "w - (1 - F(x))/f(x) · ∂w/∂x, where w is the good's worth on winning",
        None => "x - (1 - F(x))/f(x)",
    };
    page.line(
        "A reserve sets the least value x that takes part. Raising x loses the sales to bidders just at x, and raises",
    );
    page.line(
        "the price to those above it. The revenue rises as long as the virtual value is negative:",
    );
    display(&mut page, virtual_value);
    if auction.kinds.len() > 1 {
        page.line("With unequal bidders, each one's counts by the chance that they win at x.");
    }
    let revenue = style.number(&best.revenue);
    page.line(format!(
        "Of the places where it turns positive, the best earns {revenue}; the reserve {reserve} leaves that x indifferent."
    ));
    page
}
