//! The working that `explain` shows for the best reserve and for an optimal auction.

use super::answer::Answer;
use super::kind_name;
use super::pages::display;
use crate::runtime::value::{Page, Style};
use selten_game::auction::{Auction, ClosedForm, Distribution};
use selten_math::Rational;
use selten_math::polynomial::{Formula, Function};
use selten_solve::auction::Reserve;

const VIRTUAL_VALUE: &str = "ψ(v) = v - (1 - F(v))/f(v)";

/// The cdf and the virtual value in `v`, if they have short formulas.
fn formulas(distribution: &Distribution) -> Option<[String; 2]> {
    let value = Formula::variable(0);
    let one = Formula::from(Rational::ONE);
    let mut cdfs = Vec::new();
    if let Some(segments) = distribution.segments() {
        for segment in segments {
            cdfs.push((
                segment.low.into(),
                Formula::from_quotient(&segment.cdf.into(), 0),
            ));
        }
    } else {
        let cdf = match distribution.rate() {
            Some(rate) => {
                &one - (-&value * Formula::from(rate.clone()))
                    .apply(Function::Exp)
                    .ok()?
            }
            None => value.power(&distribution.exponent()?).ok()?,
        };
        cdfs.push((Rational::ZERO.into(), cdf));
    }

    let mut virtual_values = cdfs.clone();
    for (_, formula) in &mut virtual_values {
        *formula = &value
            - (&one - &*formula)
                .checked_div(&formula.derivative(0))
                .ok()?;
    }
    let forms = [cdfs, virtual_values].map(|pieces| ClosedForm::of_pieces(pieces, &[]));
    forms
        .iter()
        .all(ClosedForm::is_short)
        .then(|| forms.map(|form| form.text()))
}

/// With a line for each kind of bidder whose virtual value has a formula.
fn print_virtual_values(page: &mut Page, auction: &Auction) {
    display(page, VIRTUAL_VALUE);
    let mut rows = Vec::new();
    for (index, kind) in auction.kinds.iter().enumerate() {
        if let Some([cdf, virtual_value]) = formulas(&kind.distribution) {
            rows.push(vec![kind_name(auction, index), cdf, virtual_value]);
        }
    }
    if !rows.is_empty() {
        page.table(["bidder", "F(v)", "ψ(v)"].map(String::from).into(), rows)
            .gap();
    }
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

    page.line("A reserve sets the least value v that takes part. Raising v loses the sales to the f(v) bidders just at v, and");
    page.line("raises the price to the 1 - F(v) above it. So the revenue rises as long as the virtual value is negative:");
    match auction.value {
        Some(_) => display(
            &mut page,
            "w - (1 - F(v))/f(v) · ∂w/∂v, where w is the good's worth on winning",
        ),
        None => print_virtual_values(&mut page, auction),
    }
    if auction.kinds.len() > 1 {
        page.line("With unequal bidders, each one's counts by the chance that they win at v.");
    }
    let revenue = style.number(&best.revenue);
    page.line(format!(
        "Of the places where it turns positive, the best earns {revenue}; the reserve {reserve} leaves that v indifferent."
    ));
    page
}

pub fn optimal(answer: &Answer, style: &Style) -> Page {
    let auction = answer.auction();
    let mut page = Page::default();
    page.line("In any auction, a value v that wins with the chance Q(v) keeps the integral of Q up to v. Integrated by parts,");
    page.line("that makes the revenue the mean of the winners' virtual values:");
    print_virtual_values(&mut page, auction);
    page.line("So the seller does best to sell to the highest virtual values, and never to a negative one.");

    let priorities = answer
        .equilibrium
        .mechanism()
        .map_or(&[][..], |own| &own.by_kind);
    if priorities.iter().any(|own| !own.pools.is_empty()) {
        page.line("A higher value must not win less often, so where ψ falls it is ironed: a stretch of values all get its mean.");
    }
    page.gap();
    for (kind, priority) in priorities.iter().enumerate() {
        let name = kind_name(auction, kind);
        for pool in &priority.pools {
            let [low, high] = [&pool.low, &pool.high].map(|end| style.number(end));
            let level = style.number(pool.level);
            page.line(format!(
                "  {name}: from {low} to {high}, ψ is ironed to {level}."
            ));
        }
        let reserve = style.number(&priority.reserve);
        page.line(format!(
            "  {name}: the least value at which ψ is not negative is {reserve}."
        ));
    }
    page.gap();
    page.line("A winner pays the least value that would still have won, so that the truth is the best report.");
    page
}
