//! Random first-price auctions, judged by theorems, closed forms and simulation.
//!
//! `SELTEN_AUCTIONS=1000 cargo test --release --test auctions random` is a longer run.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::auction::Format::FirstPrice;

use super::*;

type Rule = Arc<dyn Fn(f64) -> f64 + Send + Sync>;

/// Runs a test on each seed, and names all that fail.
fn for_each_seed(quick: u64, test: fn(&mut Xoshiro256PlusPlus)) {
    let count = std::env::var("SELTEN_AUCTIONS").map_or(quick, |count| count.parse().unwrap());
    let fails = |seed: &u64| {
        std::panic::catch_unwind(|| test(&mut Xoshiro256PlusPlus::seed_from_u64(*seed))).is_err()
    };
    let failed: Vec<u64> = (0..count).filter(fails).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

fn pick<T: Copy>(random: &mut Xoshiro256PlusPlus, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}

fn exactly(x: f64) -> Real {
    Rational::from_f64(x).unwrap().into()
}

/// The last point of an interval at which a test holds, if it holds on the left and fails on the right.
fn last_where(holds: &dyn Fn(f64) -> bool, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..44 {
        let middle = low.midpoint(high);
        if holds(middle) {
            low = middle
        } else {
            high = middle
        }
    }
    low
}

#[derive(Clone)]
struct Bidder {
    name: String,
    low: f64,
    high: f64,
    /// As a user would write it, with whatever cancels.
    cdf: Rule,
    is_uniform: bool,
}

/// A cdf from 0 to 1, up to a factor and a constant.
fn random_shape(random: &mut Xoshiro256PlusPlus) -> (String, Rule) {
    match random.random_range(0..8) {
        0 | 1 => ("uniform".into(), Arc::new(|t| t)),
        2 => {
            let k = pick(random, &[0.25, 0.5, 1.5, 2.0, 3.0, 5.0, 8.0]);
            (format!("power({k})"), Arc::new(move |t: f64| t.powf(k)))
        }
        3 => {
            let weights = [(); 3].map(|()| f64::from(random.random_range(0..4)));
            let cubic = move |t: f64| {
                weights[0] * t
                    + weights[1] * t * t * (3.0 - 2.0 * t)
                    + (weights[2] + 0.5) * t.powi(3)
            };
            (format!("cubic{weights:?}"), Arc::new(cubic))
        }
        4 => {
            let k = pick(random, &[2, 3, 5]);
            (
                format!("1 - (1 - t)^{k}"),
                Arc::new(move |t: f64| 1.0 - (1.0 - t).powi(k)),
            )
        }
        5 => {
            let rate = pick(random, &[-4.0, -1.0, 0.5, 1.0, 2.0, 5.0, 10.0]);
            (
                format!("exponential({rate})"),
                Arc::new(move |t: f64| 1.0 - (-rate * t).exp()),
            )
        }
        6 => {
            let scale = pick(random, &[0.2, 0.4, 0.7, 1.0]);
            let shape = pick(random, &[0.5, 1.0, 1.5, 2.0, 2.2, 3.0, 5.0]);
            (
                format!("weibull({scale}, {shape})"),
                Arc::new(move |t: f64| 1.0 - (-(t / scale).powf(shape)).exp()),
            )
        }
        _ => {
            let middle = pick(random, &[0.2, 0.4, 0.5, 0.8]);
            let spread = pick(random, &[0.03, 0.1, 0.2, 0.5]);
            (
                format!("logistic({middle}, {spread})"),
                Arc::new(move |t: f64| 1.0 / (1.0 + ((middle - t) / spread).exp())),
            )
        }
    }
}

impl Bidder {
    fn new((name, shape): &(String, Rule), low: f64, high: f64) -> Bidder {
        let shape = shape.clone();
        let start = shape(0.0);
        let rise = shape(1.0) - start;
        let cdf = move |value: f64| {
            (shape(((value - low) / (high - low)).clamp(0.0, 1.0)) - start) / rise
        };
        let is_uniform = name == "uniform";
        Bidder {
            name: format!("{name} from {low:e} to {high:e}"),
            low,
            high,
            cdf: Arc::new(cdf),
            is_uniform,
        }
    }

    fn distribution(&self) -> Distribution {
        if self.is_uniform {
            return Distribution::uniform(&exactly(self.low), &exactly(self.high)).unwrap();
        }
        let cdf = self.cdf.clone();
        Distribution::from_cdf(
            rule(move |v| cdf(v)),
            &exactly(self.low),
            &exactly(self.high),
            &Control::default(),
        )
        .unwrap()
    }
}

struct Sale {
    bidders: Vec<Bidder>,
    reserve: f64,
    utility: Option<(String, Rule)>,
    unit: f64,
}

impl Sale {
    fn random(random: &mut Xoshiro256PlusPlus) -> Sale {
        let unit = pick(random, &[1.0, 1.0, 1.0, 10.0, 1e-9, 1e6, 1e-30, 1e30]);
        let offset = pick(random, &[0.0, 0.0, 0.0, 1.0, 100.0]);
        let bottoms = pick(random, &[0.0, 0.0, 0.05, 0.8]);
        let tops = pick(random, &[0.0, 0.05, 0.5, 1.0, 9.0]);
        let is_one_shape = random.random_bool(0.3);
        let count = random.random_range(2..=10);
        let mut shape = random_shape(random);
        let mut bidders: Vec<Bidder> = Vec::new();
        while bidders.len() < count {
            let low = offset + bottoms * f64::from(random.random_range(0..=8)) / 8.0;
            let high = offset + 1.0 + tops * f64::from(random.random_range(0..=16)) / 16.0;
            let equals = pick(random, &[1, 1, 1, 2, 3]).min(count - bidders.len());
            bidders.extend(vec![Bidder::new(&shape, unit * low, unit * high); equals]);
            if !is_one_shape {
                shape = random_shape(random);
            }
        }
        let reserve = unit
            * pick(
                random,
                &[0.0, 0.0, 0.0, offset + 0.1, offset + 0.5, offset + 0.9],
            );
        let utility: Option<(String, Rule)> = match random.random_range(0..8) {
            0 => Some(("sqrt".into(), Arc::new(f64::sqrt))),
            1 => Some((
                "1 - exp(-2x)".into(),
                Arc::new(move |x: f64| 1.0 - (-2.0 * x / unit).exp()),
            )),
            2 => Some((
                "ln(1 + x)".into(),
                Arc::new(move |x: f64| (1.0 + x / unit).ln()),
            )),
            _ => None,
        };
        Sale {
            bidders,
            reserve,
            utility,
            unit,
        }
    }

    fn auction(&self) -> Auction {
        let names = Vec::from_iter(self.bidders.iter().map(|bidder| &bidder.name));
        println!(
            "{names:?}, reserve {:e}, {:?}",
            self.reserve,
            self.utility.as_ref().map(|utility| &utility.0)
        );
        let distributions = Vec::from_iter(self.bidders.iter().map(Bidder::distribution));
        let auction = among(&distributions, FirstPrice, "0", 1)
            .with_reserve(Rational::from_f64(self.reserve).unwrap());
        match self.utility.clone() {
            Some((_, utility)) => auction
                .with_utility(rule(move |gain| utility(gain)))
                .unwrap(),
            None => auction,
        }
    }

    fn satisfaction(&self, gain: f64) -> f64 {
        self.utility
            .as_ref()
            .map_or(gain, |utility| utility.1(gain.max(0.0)))
    }
}

fn bid_of(found: &Equilibrium, bidder: usize, value: f64) -> f64 {
    found.bids.by_kind[found.auction().kind_of(bidder)]
        .at_f64(value)
        .unwrap()
}

/// No sampled type gains by the bid of another, with the chances to win worked from the cdfs as they were written.
fn assert_best_responses(sale: &Sale, found: &Equilibrium) {
    let mut types = Vec::new();
    for (k, bidder) in sale.bidders.iter().enumerate() {
        for share in [0.03, 0.3, 0.6, 0.97] {
            let value = last_where(
                &|value| (bidder.cdf)(value) < share,
                bidder.low,
                bidder.high,
            );
            let bid = bid_of(found, k, value);
            assert!(bid <= value, "bidder {k} bids {bid} at {value}");
            if bid >= sale.reserve {
                types.push((k, value, bid));
            }
        }
    }
    for &(_, _, other) in types.iter().step_by(3) {
        let chances = |bid: f64| {
            let behind = |(k, bidder): (usize, &Bidder)| {
                (bidder.cdf)(last_where(
                    &|value| bid_of(found, k, value) <= bid,
                    bidder.low,
                    bidder.high,
                ))
            };
            Vec::from_iter(sale.bidders.iter().enumerate().map(behind))
        };
        let payoff = |k: usize, value: f64, bid: f64, behind: &[f64]| {
            let chance: f64 = behind
                .iter()
                .enumerate()
                .filter(|rival| rival.0 != k)
                .map(|rival| rival.1)
                .product();
            chance * sale.satisfaction(value - bid)
        };
        let at_other = chances(other);
        for &(k, value, bid) in types
            .iter()
            .filter(|own| (own.2 - other).abs() < 0.05 * sale.unit)
            .take(3)
        {
            let gain = payoff(k, value, other, &at_other) - payoff(k, value, bid, &chances(bid));
            assert!(
                gain < 1e-6 * sale.satisfaction(sale.unit),
                "bidder {k} gains {gain} at {value}"
            );
        }
    }
}

fn assert_simulated_revenue(sale: &Sale, found: &Equilibrium, random: &mut Xoshiro256PlusPlus) {
    const SALES: usize = 1_000;
    let mut prices = Vec::new();
    for _ in 0..SALES {
        let mut highest = f64::NEG_INFINITY;
        for (k, bidder) in sale.bidders.iter().enumerate() {
            let share: f64 = random.random();
            let value = last_where(
                &|value| (bidder.cdf)(value) < share,
                bidder.low,
                bidder.high,
            );
            highest = highest.max(bid_of(found, k, value));
        }
        prices.push(if highest >= sale.reserve {
            highest
        } else {
            0.0
        });
    }
    let mean = prices.iter().sum::<f64>() / SALES as f64;
    let deviation = prices
        .iter()
        .map(|price| (price - mean).powi(2))
        .sum::<f64>()
        .sqrt()
        / SALES as f64;
    // A sale that is made, or missed, once in a few hundred may not show in the sample at all.
    let unseen = 10.0 * sale.reserve / SALES as f64 + 1e-3 * sale.unit;
    let revenue = found.revenue(&Control::default()).unwrap().revenue.to_f64();
    assert_near(revenue, mean, 5.0 * deviation + unseen);
}

#[test]
fn random_bidders_reply_best_and_pay_what_was_computed() {
    for_each_seed(6, |random| {
        let sale = Sale::random(random);
        let found = solve(&sale.auction());
        assert_best_responses(&sale, &found);
        assert_simulated_revenue(&sale, &found, random);
    });
}

/// With the cdfs (v/top)^k, the utility x^r and K the sum of the rivals' k, bids are v·K/(K + r), if the tops are such
/// that the highest bids agree.
#[test]
fn random_power_bidders_with_matched_tops_bid_in_proportion() {
    for_each_seed(6, |random| {
        let unit = pick(random, &[1.0, 1e-20, 1e20]);
        let risk = pick(random, &[1.0, 1.0, 0.5, 0.25]);
        let count = random.random_range(2..=10);
        let powers =
            Vec::from_iter((0..count).map(|_| pick(random, &[0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 7.0])));
        let total: f64 = powers.iter().sum();
        let share = |k: f64| (total - k) / (total - k + risk);
        let bidder = |&k: &f64| {
            Bidder::new(
                &(format!("power({k})"), Arc::new(move |t: f64| t.powf(k))),
                0.0,
                unit / share(k),
            )
        };
        let utility: (String, Rule) = (format!("x^{risk}"), Arc::new(move |x: f64| x.powf(risk)));
        let bidders = powers.iter().map(bidder).collect();
        let sale = Sale {
            bidders,
            reserve: 0.0,
            utility: (risk < 1.0).then_some(utility),
            unit,
        };
        let found = solve(&sale.auction());
        for (k, bidder) in sale.bidders.iter().enumerate() {
            let error = found.bids.by_kind[found.auction().kind_of(k)].error;
            assert!(error < 1e-7 * found.auction().scale());
            for value in [1e-6, 0.01, 0.4, 0.999, 1.0].map(|position| position * bidder.high) {
                assert_near(
                    bid_of(&found, k, value),
                    value * share(powers[k]),
                    error.max(1e-10 * unit),
                );
            }
        }
    });
}

/// Bidders who differ by a hair go to the solver for unequal ones, and must bid as the formula for equal ones says.
#[test]
fn random_bidders_who_are_all_but_equal_bid_as_equal_ones_do() {
    for_each_seed(6, |random| {
        let mut sale = Sale::random(random);
        let shape = random_shape(random);
        let Bidder { low, high, .. } = sale.bidders[0];
        sale.bidders.fill(Bidder::new(&shape, low, high));
        let equal = solve(&sale.auction());
        for (k, bidder) in sale.bidders.iter_mut().enumerate() {
            *bidder = Bidder::new(&shape, low, high + (high - low) * 1e-10 * (k % 3) as f64);
        }
        let unequal = solve(&sale.auction());
        assert!(unequal.bids.by_kind.len() > 1);
        for k in 0..sale.bidders.len() {
            for value in [0.001, 0.05, 0.3, 0.7, 0.99].map(|position| low + position * (high - low))
            {
                assert_near(
                    bid_of(&unequal, k, value),
                    bid_of(&equal, k, value),
                    2e-7 * (high - low),
                );
            }
        }
    });
}

fn awkward_distribution(random: &mut Xoshiro256PlusPlus) -> (String, Distribution) {
    let shapes = ["1/10", "1/2", "1", "2", "5", "30", "200"];
    let a = pick(random, &shapes);
    let b = pick(random, &shapes[2..]);
    let rate = pick(random, &shapes[..5]);
    let knee = pick(random, &[0.125, 0.25, 0.5]);
    match random.random_range(0..8) {
        0 => (format!("power({a})"), power(a)),
        1 => (format!("beta({a}, {b})"), beta(a, b)),
        2 => (format!("exponential({rate})"), exponential(rate)),
        3 => (
            format!("a gap from {knee}"),
            cdf(rule(move |v| {
                (v.min(knee) + (v - 0.75).max(0.0)) / (knee + 0.25)
            })),
        ),
        4 => (
            format!("a kink at {knee}"),
            cdf(rule(move |v| 0.8 * (v / knee).min(1.0) + 0.2 * v)),
        ),
        5 => (
            format!("a start at {knee}"),
            cdf(rule(move |v| ((v - knee).max(0.0) / (1.0 - knee)).powi(2))),
        ),
        _ => {
            let low = pick(random, &["0", "0", "1e-6", "1/4", "9/10"]);
            let high = pick(random, &["1", "1", "1.000001", "0.901", "2", "1000"]);
            (format!("uniform({low}, {high})"), uniform(low, high))
        }
    }
}

/// Solving includes the search for a better bid, and fails if that finds one.
#[test]
fn random_crowds_with_gaps_kinks_and_thin_tails_are_solved() {
    for_each_seed(6, |random| {
        let mut distributions = Vec::new();
        for _ in 0..random.random_range(2..=5) {
            let (name, distribution) = awkward_distribution(random);
            let count = pick(random, &[1, 1, 1, 1, 2, 5, 100]);
            print!("{count} of {name}; ");
            distributions.extend(vec![distribution; count]);
        }
        let reserve = pick(random, &["0", "0", "0", "1/4", "3/5", "0.99"]);
        println!("reserve {reserve}");
        let found = solve(&among(&distributions, FirstPrice, reserve, 1));
        let efficiency = found
            .revenue(&Control::default())
            .unwrap()
            .efficiency
            .unwrap()
            .to_f64();
        assert!((0.0..=1.0).contains(&efficiency));
    });
}
