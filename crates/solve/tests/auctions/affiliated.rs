//! Signals around a common draw, against the auction played many times.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::auction::Format::{AllPay, Attrition, FirstPrice, SecondPrice};
use selten_game::auction::affiliated::{Prior, State};
use selten_game::continuous::Law;

use super::simulation::{assert_mean, takings_from};
use super::*;

const SALES: usize = 20_000;

/// The draw is uniform from 0 to 1. A signal is uniform from `ends[0]` times it, to 1/2 more than `ends[1]` times it.
fn around(bidders: usize, ends: [&str; 2], value: Formula, terms: Terms) -> Auction {
    let [low, high] = ends.map(|slope| Formula::variable(bidders) * Formula::from(rational(slope)));
    let high = high + Formula::from(rational("1/2"));
    let prior = Prior {
        distribution: Some(uniform("0", "1")),
        states: vec![State {
            chance: Rational::ONE,
            signals: Law::Uniform { low, high },
            value,
        }],
        is_exact: true,
    };
    Auction::around(Label::numbered(bidders), prior, terms, &Control::default()).unwrap()
}

/// The seller takes what was computed, and the first bidder gains nothing by bidding as a somewhat different signal would.
fn simulate(auction: &Auction, ends: [f64; 2], value: &Formula) {
    let found = solve(auction);
    let terms = &auction.terms;
    let reserve = terms.reserve.to_f64();
    let (low, high) = found.bid(0).distribution.range();
    let bid = |signal: f64| found.bid(0).at_f64(signal.clamp(low, high - 1e-6)).unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut takings = Vec::new();
    let mut gains = [Vec::new(), Vec::new()];
    for _ in 0..SALES {
        let draw: f64 = random.random();
        let mut point = vec![draw; auction.bidders() + 1];
        for signal in &mut point[..auction.bidders()] {
            *signal = random.random_range(ends[0] * draw..ends[1] * draw + 0.5);
        }
        let mut bids = Vec::from_iter(point[..auction.bidders()].iter().map(|&own| bid(own)));
        let payoff = |own: f64| {
            let offers = [own].into_iter().chain(bids[1..].iter().copied());
            let offers = Vec::from_iter(offers.map(|own| Rational::from_f64(own).unwrap()));
            let award = terms.awards(&offers).swap_remove(0);
            let chance = award.chance.to_f64();
            chance * (value.at_f64(&point) - award.paid_on_winning.to_f64())
                - (1.0 - chance) * award.paid_on_losing.to_f64()
        };
        for (gain, shift) in gains.iter_mut().zip([-0.15, 0.15]) {
            gain.push(payoff(bid(point[0] + shift)) - payoff(bids[0]));
        }
        bids.retain(|&own| own >= reserve);
        bids.sort_by(|a, b| b.total_cmp(a));
        takings.push(takings_from(terms, &bids));
    }
    assert_mean(
        found.revenue(&Control::default()).unwrap().revenue.to_f64(),
        &takings,
    );
    for gain in gains {
        assert!(gain.iter().sum::<f64>() < 0.0, "{terms:?}");
    }
}

#[test]
fn bids_around_a_draw_pay_what_was_computed() {
    let terms = |format, reserve, units| Terms {
        format,
        reserve: rational(reserve),
        units,
    };
    let draw = Formula::variable(3);
    let blend = &draw
        + Formula::variable(0) * Formula::variable(0)
        + Formula::variable(1)
        + Formula::variable(2);
    for format in [FirstPrice, SecondPrice] {
        for (value, reserve, units) in [
            (&draw, "1/4", 1),
            (&blend, "2", 2),
            (&Formula::variable(0), "0", 1),
        ] {
            let auction = around(3, ["1", "1"], value.clone(), terms(format, reserve, units));
            simulate(&auction, [1.0, 1.0], value);
        }
    }

    // Where losers pay, an increasing equilibrium needs a value that rises fast with the bidder's own signal.
    let steep = Formula::variable(0).pow(3).unwrap();
    for format in [AllPay, Attrition] {
        let auction = around(2, ["1/10", "0"], steep.clone(), terms(format, "0", 1));
        simulate(&auction, [0.1, 0.0], &steep);
    }
}
