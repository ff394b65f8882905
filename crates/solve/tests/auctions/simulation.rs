//! The auction itself, played many times with the solver's bids.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::auction::Format::{AllPay, FirstPrice, SecondPrice};

use super::*;

const SALES: usize = 8_000;

/// Each bidder's distribution, with a way to draw from it that the solver does not share.
type Draw = (Distribution, fn(f64) -> f64);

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
        takings.push(match terms.format {
            FirstPrice => winners.iter().map(|bid| bid.0).sum(),
            SecondPrice => {
                winners.len() as f64 * bids.get(terms.units).map_or(reserve, |bid| bid.0)
            }
            AllPay => bids.iter().map(|bid| bid.0).sum(),
        });
        realised += winners.iter().map(|bid| bid.1).sum::<f64>();
        values.sort_by(|a, b| b.total_cmp(a));
        possible += values[..terms.units].iter().sum::<f64>();
    }
    let mean = takings.iter().sum::<f64>() / SALES as f64;
    let standard_error = takings
        .iter()
        .map(|x| (x - mean).powi(2))
        .sum::<f64>()
        .sqrt()
        / SALES as f64;
    let computed = found.revenue(&Control::default()).unwrap();
    assert_near(computed.revenue.to_f64(), mean, 4.0 * standard_error);
    if auction.value.is_none() {
        assert_near(computed.efficiency.to_f64(), realised / possible, 0.015);
    }
}

fn distributions(draws: &[Draw]) -> Vec<Distribution> {
    draws.iter().map(|draw| draw.0.clone()).collect()
}

#[test]
fn equal_bidders_pay_what_was_computed() {
    let squares: Draw = (power("2"), f64::sqrt);
    let waits: Draw = (exponential("1"), |p| -p.ln());
    for format in Format::ALL {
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
