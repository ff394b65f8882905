//! A symmetric equilibrium of an auction. No bidder gains by bidding as another value would if the chance to win rises, the
//! payment rises by the value times that, and the lowest value that takes part gains nothing (Myerson, 1981).

use super::{Verdict, passed};
use selten_game::auction::Format;
use selten_game::letters::{LetteredAuction, Powers, Sale, Threshold, whole};
use selten_math::local::{Conditions, Relation};

/// With `is_best`, the claim is that the threshold earns most, whatever the auction's own reserve is.
pub fn check_sale(
    auction: &LetteredAuction,
    sale: Sale,
    is_best: bool,
    mut conditions: Conditions,
) -> Verdict<Sale> {
    let is_proved = is_well_formed(auction, &mut conditions)
        && match auction.is_neutral() {
            true => is_equilibrium(auction, &sale),
            false => !is_best && is_equilibrium_with_risk(auction, &sale),
        }
        && match is_best {
            true => is_best_threshold(auction, sale.threshold.as_ref(), &mut conditions),
            false => is_threshold(auction, sale.threshold.as_ref(), &mut conditions),
        };
    if !is_proved {
        return Ok(None);
    }
    passed(sale, Vec::new(), conditions)
}

fn is_well_formed(auction: &LetteredAuction, conditions: &mut Conditions) -> bool {
    let fewest = if auction.format == Format::ThirdPrice {
        3
    } else {
        1
    };
    conditions.require(&auction.bidders, Relation::Whole)
        && conditions.require(&(&auction.bidders - whole(fewest)), Relation::Nonnegative)
        && conditions.require(&auction.width(), Relation::Positive)
        && conditions.require(&auction.shape, Relation::Positive)
        && conditions.require(&auction.elasticity, Relation::Positive)
}

fn is_equilibrium(auction: &LetteredAuction, sale: &Sale) -> bool {
    let agree = |first: &Powers, second: &Powers| match sale.threshold {
        Some(_) => first.equals(second),
        None => first
            .without_threshold()
            .equals(&second.without_threshold()),
    };
    let value = auction.value();
    let Sale {
        bid, win, payment, ..
    } = sale;

    // At the second price, a winner pays the reserve or the highest of the other bids.
    let mean_price = |bid: &Powers, cdf: &Powers| {
        let at_reserve = value.times(cdf).at_threshold();
        at_reserve.plus(&bid.times(&cdf.derivative()).integral())
    };
    let by_the_rules = match (auction.format, bid) {
        (Format::FirstPrice, Some(bid)) => bid.times(win),
        (Format::SecondPrice | Format::Optimal, Some(bid)) => mean_price(bid, win),
        (Format::AllPay, Some(bid)) => bid.clone(),

        // The third price is the highest bid of the others, given the highest rival.
        (Format::ThirdPrice, Some(bid)) => {
            let others = &auction.shape * (&auction.bidders - whole(2));
            let total = mean_price(bid, &Powers::term(whole(1), others.clone()));
            mean_price(&total.times(&Powers::term(whole(1), -others)), win)
        }

        // Any payment that rises is that of the bid which rises by as much over the chance to lose.
        (Format::Attrition, None) => payment.clone(),
        _ => return false,
    };

    // The revenue is the mean of the winner's virtual value.
    let above = Powers::constant(whole(1)).minus(&auction.cdf());
    let over_density = Powers::term(auction.width() / &auction.shape, whole(1) - &auction.shape);
    let virtual_value = value.minus(&above.times(&over_density));
    let surplus = auction.total(&value.times(win));

    win.equals(&auction.highest_rival())
        && agree(payment, &by_the_rules)
        && payment.derivative().equals(&value.times(&win.derivative()))
        && agree(&payment.at_threshold(), &value.times(win).at_threshold())
        && agree(&sale.revenue, &auction.total(&virtual_value.times(win)))
        && agree(
            &sale.efficiency.times(&surplus.without_threshold()),
            &surplus,
        )
}

/// At the first price, a bidder maximises the gain times a power of the chance to win, as a neutral one would against other
/// values. So the first-order condition suffices.
fn is_equilibrium_with_risk(auction: &LetteredAuction, sale: &Sale) -> bool {
    let Sale {
        bid, win, payment, ..
    } = sale;
    let Some(bid) = bid else {
        return false;
    };
    let gain = auction.value().minus(bid);
    let by_raising = bid
        .derivative()
        .times(&Powers::constant(auction.elasticity.clone()));
    auction.format == Format::FirstPrice
        && sale.threshold.is_none()
        && win.equals(&auction.highest_rival())
        && gain.times(&win.derivative()).equals(&by_raising.times(win))
        && gain.at_threshold().without_threshold().terms().is_empty()
        && payment.equals(&bid.times(win))
        && sale
            .revenue
            .equals(&auction.total(payment).without_threshold())
        && sale.efficiency.equals(&Powers::constant(whole(1)))
}

/// Whether it is where the auction's reserve puts it.
fn is_threshold(
    auction: &LetteredAuction,
    threshold: Option<&Threshold>,
    conditions: &mut Conditions,
) -> bool {
    let LetteredAuction {
        low, high, reserve, ..
    } = auction;
    if auction.format.losers_pay() && !conditions.require(reserve, Relation::Zero) {
        return false;
    }
    let Some(Threshold { base, exponent }) = threshold else {
        // A lone bidder would pay only the reserve.
        return conditions.require(&(low - reserve), Relation::Nonnegative)
            && (low == reserve
                || conditions.require(&(&auction.bidders - whole(2)), Relation::Nonnegative));
    };
    !auction.format.losers_pay()
        && *exponent == whole(1)
        && low + base * auction.width() == *reserve
        && conditions.require(&(reserve - low), Relation::Nonnegative)
        && conditions.require(&(high - reserve), Relation::Nonnegative)
}

/// Whether the virtual value is negative below it, and positive above.
fn is_best_threshold(
    auction: &LetteredAuction,
    threshold: Option<&Threshold>,
    conditions: &mut Conditions,
) -> bool {
    let LetteredAuction {
        low, high, shape, ..
    } = auction;
    let is_uniform = *shape == whole(1);

    // With uniform values it is 2v - high, and with the cdf v^k it has the sign of (k + 1) v^k - 1.
    let at_bottom = low + low - high;
    let is_root = match threshold {
        None => is_uniform && conditions.require(&at_bottom, Relation::Nonnegative),
        Some(Threshold { base, exponent }) if is_uniform => {
            *exponent == whole(1)
                && (low + base * auction.width()) * whole(2) == *high
                && conditions.require(&-at_bottom, Relation::Nonnegative)
                && conditions.require(high, Relation::Nonnegative)
        }
        Some(Threshold { base, exponent }) => {
            low.is_zero() && *base == shape + whole(1) && exponent * shape == whole(-1)
        }
    };
    is_root && !auction.format.losers_pay()
}
