//! The symmetric equilibrium of an auction in letters. A bidder's surplus is the integral of the chance to win, and the rest
//! follows from that (Riley and Samuelson, "Optimal auctions", 1981).

use selten_game::auction::Format;
use selten_game::letters::{LetteredAuction, Powers, Sale, Threshold, whole};
use selten_math::local::Conditions;
use selten_math::polynomial::Formula;
use selten_verify::letters::{Verdict, check_sale};

/// With `is_best`, at the reserve that earns most, and not at the auction's own.
pub fn sale(auction: &LetteredAuction, is_best: bool, conditions: &Conditions) -> Verdict<Sale> {
    let is_best = is_best || auction.format == Format::Optimal;
    let threshold = match is_best {
        true if auction.shape != whole(1) => Some(Threshold {
            base: &auction.shape + whole(1),
            exponent: whole(-1).checked_div(&auction.shape)?,
        }),
        true => threshold_at(auction, &(&auction.high / whole(2)), conditions)?,
        false if auction.format.losers_pay() => None,
        false => threshold_at(auction, &auction.reserve, conditions)?,
    };
    let settled = |powers: Powers| match threshold {
        Some(_) => powers,
        None => powers.without_threshold(),
    };

    let win = auction.highest_rival();
    let worth = auction.value().times(&win);
    let surplus = win.integral().times(&Powers::constant(auction.width()));
    let payment = match auction.is_neutral() {
        true => settled(worth.minus(&surplus)),
        false => bid_with_risk(auction)?.times(&win),
    };
    let bid = match auction.format {
        Format::FirstPrice => {
            let exponent = &auction.shape * (whole(1) - &auction.bidders);
            Some(payment.times(&Powers::term(whole(1), exponent)))
        }
        Format::SecondPrice | Format::Optimal => Some(auction.value()),
        Format::ThirdPrice => {
            let others = &auction.shape * (&auction.bidders - whole(2));
            let premium = Powers::term(auction.width().checked_div(&others)?, whole(1));
            Some(auction.value().plus(&premium))
        }
        Format::AllPay => Some(payment.clone()),
        Format::Attrition => None,
    };

    // The most that could be realised is what is, when every value takes part.
    let realised = auction.total(&worth);
    let possible = realised.without_threshold();
    let Some((possible, _)) = possible.terms().first() else {
        return Ok(None);
    };
    let found = Sale {
        revenue: settled(auction.total(&payment)),
        efficiency: settled(realised.times(&Powers::constant(whole(1) / possible))),
        threshold,
        bid,
        win,
        payment,
    };
    check_sale(auction, found, is_best, conditions.clone())
}

/// At the first price, and without a reserve.
fn bid_with_risk(auction: &LetteredAuction) -> selten_math::Result<Powers> {
    let rivalry = &auction.shape * (&auction.bidders - whole(1));
    let share = rivalry.checked_div(&(&rivalry + &auction.elasticity))?;
    Ok(
        Powers::constant(auction.low.clone())
            .plus(&Powers::term(share * auction.width(), whole(1))),
    )
}

/// Nothing if every value is above the reserve.
fn threshold_at(
    auction: &LetteredAuction,
    reserve: &Formula,
    conditions: &Conditions,
) -> selten_math::Result<Option<Threshold>> {
    let position = (reserve - &auction.low).checked_div(&auction.width())?;
    let Some(sign) = conditions.sign(&position) else {
        return Ok(None);
    };

    // A reserve that is a letter and stands at the lowest value is more likely to be raised than lowered.
    let binds = sign.is_gt() || (sign.is_eq() && reserve.as_constant().is_none());
    Ok((binds && !position.is_zero()).then(|| Threshold {
        base: position,
        exponent: whole(1),
    }))
}
