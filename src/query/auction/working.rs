//! The working that `explain` shows for an auction.

use super::answer::{Answer, Quantity};
use super::pages::display;
use super::{kind_name, virtual_values};
use crate::runtime::value::{Page, Style};
use selten_game::auction::{Auction, Format, Schedule};
use selten_math::Rational;
use selten_math::polynomial::Formula;

/// How the bids are found, and for `Payment` the payments too.
pub fn schedules(answer: &Answer, quantity: Quantity, style: &Style) -> Page {
    let auction = answer.auction();
    let mut page = Page::default();
    if auction.is_dutch {
        page.line("Nobody learns anything until the clock stops, so the price at which to stop it is a first-price bid.");
    }
    if auction.terms.format == Format::Optimal {
        page = virtual_values::optimal(answer, style);
    } else if auction.terms.format == Format::SecondPrice && auction.has_private_values() {
        page.line("A bid does not set the price: it only says at which prices the bidder wins.");
        page.line("Winning pays just when the price is below the value, so b(v) = v is best whatever the others do.");
    } else if auction.draw.is_some() {
        print_affiliated(&mut page, answer, style);
    } else if auction.kinds.len() > 1 && auction.is_contested() {
        print_unequal(&mut page, answer, style);
    } else {
        print_symmetric(&mut page, answer, style);
    }
    if quantity == Quantity::Payment {
        print_payment(&mut page, answer);
    }
    page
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
        _ if auction.terms.format == Format::AllPay => "v_i(b) G_i'(b) = 1",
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
    let (payoff, condition) = first_order_condition(auction);
    page.line("A bidder with the value v who bids as the value z would expects");
    display(page, &payoff);
    page.line("That must be greatest at z = v, so its slope is zero there:");
    display(page, &condition);
    if let Some(equation) = with_chance_put_in(answer) {
        page.line("With this G, that is");
        display(page, &equation);
    }

    print_solution(page, answer, style);
}

fn print_affiliated(page: &mut Page, answer: &Answer, style: &Style) {
    page.line("Let all bid by one rising function b. A bidder with the signal v who bids as the signal z would then wins with a");
    page.line("chance G(z|v), which depends on v too, since v tells of the common draw and so of the rivals' signals.");
    page.line("Let g(z|v) be its slope in z, and w(v) the good's expected worth to a bidder with the signal v who ties for it.");
    page.line("The payoff must be greatest at z = v, so its slope is zero there:");
    let condition = match answer.auction().terms.format {
        Format::FirstPrice => "b'(v) = (w(v) - b(v)) g(v|v)/G(v|v)",
        Format::AllPay => "b'(v) = w(v) g(v|v)",
        Format::Attrition => "b'(v) = w(v) g(v|v)/(1 - G(v|v))",
        _ => "b(v) = w(v)",
    };
    display(page, condition);
    print_solution(page, answer, style);
}

/// Where it starts, and its formula.
fn print_solution(page: &mut Page, answer: &Answer, style: &Style) {
    let auction = answer.auction();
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
    if let Some(formula) = bid.short_formula() {
        page.gap().line(format!("  b(v) = {formula}"));
    }
}

/// What bidding as z would earns, and the condition for z = v to be best.
fn first_order_condition(auction: &Auction) -> (String, String) {
    let (won, worth) = match auction.value {
        Some(_) => ("(the good's worth in the sales that z wins)", "w(v)"),
        None => ("v G(z)", "v"),
    };
    let (paid, condition) = match (auction.terms.format, &auction.utility) {
        (Format::FirstPrice, Some(_)) => {
            let condition = "G(v) u'(v - b) b' = G'(v) (u(v - b) - u(0))";
            return (
                "G(z) u(v - b(z)) + (1 - G(z)) u(0)".into(),
                condition.into(),
            );
        }
        (Format::AllPay, Some(_)) => {
            let condition = "(G(v) u'(v - b) + (1 - G(v)) u'(-b)) b' = G'(v) (u(v - b) - u(-b))";
            return (
                "G(z) u(v - b(z)) + (1 - G(z)) u(-b(z))".into(),
                condition.into(),
            );
        }
        (Format::FirstPrice, None) => ("G(z) b(z)", format!("(G(v) b(v))' = {worth} G'(v)")),
        (Format::AllPay, None) => ("b(z)", format!("b'(v) = {worth} G'(v)")),
        (Format::SecondPrice | Format::Optimal, _) => ("∫ b dG up to z", format!("b(v) = {worth}")),
        (Format::Attrition, _) => (
            "∫ b dG up to z - (1 - G(z)) b(z)",
            format!("(1 - G(v)) b'(v) = {worth} G'(v)"),
        ),
        (Format::ThirdPrice, _) => (
            "∫ p dG up to z, where p(y) is the mean of the highest bid below that of y",
            format!(
                "p(v) = {worth}, or ({worth} H(v))' = b(v) H'(v) with H = F^{}",
                auction.bidders() - auction.terms.units - 1
            ),
        ),
    };
    (format!("{won} - {paid}"), condition)
}

/// The bid's differential equation for private values, if the chance to win has a short formula.
fn with_chance_put_in(answer: &Answer) -> Option<String> {
    let auction = answer.auction();
    let form = answer.equilibrium.win(0).closed_form.as_ref()?;
    if auction.value.is_some() || !auction.is_contested() || !form.is_short() {
        return None;
    }
    let chance = match form.value == form.position() {
        true => form.formulas[0].clone(),
        false => form.in_value()?.remove(0),
    };
    let [value, bid] = [0, 1].map(Formula::variable);
    let density = chance.derivative(0);
    let slope = match auction.terms.format {
        Format::FirstPrice => {
            (value - bid) * density / (chance * Formula::from(auction.elasticity()?))
        }
        Format::AllPay => value * density,
        Format::Attrition => value * density / (Formula::from(Rational::ONE) - chance),
        Format::SecondPrice | Format::ThirdPrice | Format::Optimal => return None,
    };
    Some(format!("b'(v) = {}", slope.text(&["v", "b"])))
}

fn print_payment(page: &mut Page, answer: &Answer) {
    let how = match answer.auction().terms.format {
        Format::FirstPrice => "the bid times the chance to win",
        Format::SecondPrice => {
            "the mean, over the sales that it wins, of the highest losing bid or the reserve"
        }
        Format::AllPay => "the bid itself",
        Format::ThirdPrice => {
            "the mean, over the sales that it wins, of the second losing bid or the reserve"
        }
        Format::Attrition => {
            "the bid if it loses, and otherwise the highest losing bid or the reserve"
        }
        Format::Optimal => "v Q(v), less the integral of Q from the reserve up to v",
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
