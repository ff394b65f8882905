//! The auction itself, played many times with the solver's bids.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::auction::Format::{
    AllPay, Attrition, FirstPrice, Optimal, SecondPrice, ThirdPrice,
};

use super::*;

const SALES: usize = 8_000;

/// Each bidder's distribution, with a way to draw from it that the solver does not share.
type Draw = (Distribution, fn(f64) -> f64);

/// From the accepted bids, highest first.
pub fn takings_from(terms: &Terms, bids: &[f64]) -> f64 {
    let (winners, losers) = bids.split_at(terms.units.min(bids.len()));
    let at_price =
        |place: usize| winners.len() as f64 * losers.get(place).unwrap_or(&terms.reserve.to_f64());
    match terms.format {
        FirstPrice => winners.iter().sum(),
        SecondPrice => at_price(0),
        ThirdPrice => at_price(1),
        AllPay => bids.iter().sum(),
        Attrition => at_price(0) + losers.iter().sum::<f64>(),
        Optimal => panic!("its prices depend on the distributions"),
    }
}

/// To within four standard errors.
#[track_caller]
pub fn assert_mean(wanted: f64, sample: &[f64]) {
    let size = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / size;
    let squares: f64 = sample.iter().map(|x| (x - mean).powi(2)).sum();
    assert_near(wanted, mean, 4.0 * squares.sqrt() / size);
}

fn simulate(draws: &[Draw], auction: &Auction) {
    let found = solve(auction);
    let terms = &auction.terms;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let reserve = terms.reserve.to_f64();
    let mut takings = Vec::new();
    let mut realised = 0.0;
    let mut possible = 0.0;
    for _ in 0..SALES {
        let mut values: Vec<f64> = draws.iter().map(|draw| draw.1(random.random())).collect();
        let bid = |k: usize| {
            (
                found.bids.by_kind[auction.kind_of(k)]
                    .at_f64(values[k])
                    .unwrap(),
                values[k],
            )
        };
        let mut bids: Vec<_> = (0..draws.len())
            .map(bid)
            .filter(|bid| bid.0 >= reserve)
            .collect();
        bids.sort_by(|a, b| b.0.total_cmp(&a.0));
        let winners = &bids[..terms.units.min(bids.len())];
        takings.push(takings_from(
            terms,
            &Vec::from_iter(bids.iter().map(|bid| bid.0)),
        ));
        realised += winners.iter().map(|bid| bid.1).sum::<f64>();
        values.sort_by(|a, b| b.total_cmp(a));
        possible += values[..terms.units].iter().sum::<f64>();
    }
    let computed = found.revenue(&Control::default()).unwrap();
    assert_mean(computed.revenue.to_f64(), &takings);
    if auction.value.is_none() {
        assert_near(
            computed.efficiency.as_ref().unwrap().to_f64(),
            realised / possible,
            0.015,
        );
    }
}

fn distributions(draws: &[Draw]) -> Vec<Distribution> {
    draws.iter().map(|draw| draw.0.clone()).collect()
}

#[test]
fn equal_bidders_pay_what_was_computed() {
    let squares: Draw = (power("2"), f64::sqrt);
    let waits: Draw = (exponential("1"), |p| -p.ln());
    for format in CLASSIC {
        for (draws, units) in [(vec![squares.clone(); 3], 1), (vec![waits.clone(); 4], 2)] {
            let auction = among(&distributions(&draws), format, "2/5", units);
            simulate(&draws, &auction);
            simulate(
                &draws,
                &auction
                    .clone()
                    .with_value(sum_of_signals(draws.len()))
                    .with_reserve(2.into()),
            );
        }
        let draws = vec![squares.clone(); 3];
        let cautious = among(&distributions(&draws), format, "1/10", 1)
            .with_utility(rule(|x| -(-2.0 * x).exp()));
        simulate(&draws, &cautious.unwrap());
    }
}

#[test]
fn unequal_bidders_pay_what_was_computed() {
    let draws: [Draw; 3] = [
        (uniform("0", "1"), |p| p),
        (uniform("1/2", "2"), |p| 0.5 + 1.5 * p),
        (power("2"), f64::sqrt),
    ];
    for reserve in ["0", "3/5"] {
        for pair in draws.windows(2) {
            simulate(pair, &among(&distributions(pair), AllPay, reserve, 1));
        }
        simulate(
            &draws,
            &among(&distributions(&draws), FirstPrice, reserve, 1),
        );
        simulate(
            &draws,
            &among(&distributions(&draws), SecondPrice, reserve, 2),
        );
    }
}

#[test]
fn the_third_price_and_attrition_pay_what_was_computed() {
    let squares: Draw = (power("2"), f64::sqrt);
    let waits: Draw = (exponential("1"), |p| -p.ln());
    for format in [ThirdPrice, Attrition] {
        for (draws, units) in [(vec![squares.clone(); 3], 1), (vec![waits.clone(); 5], 2)] {
            let auction = among(&distributions(&draws), format, "2/5", units);
            simulate(&draws, &auction);
            let wallet = auction
                .with_reserve(0.into())
                .with_value(sum_of_signals(draws.len()));
            simulate(&draws, &wallet);
        }
    }
}
