//! Myerson's auction, against ironing by brute force on a grid, and against the second price with its best reserve.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::auction::Format::{Optimal, SecondPrice};
use selten_solve::auction::best_reserve;

use super::*;

/// A density that is a random square, raised a little, and so has several humps.
fn humped(random: &mut Xoshiro256PlusPlus) -> Distribution {
    let mut root = Polynomial::one();
    for _ in 0..random.random_range(0..3) {
        root = root
            * Polynomial::new(vec![
                -Rational::new(random.random_range(1..10), 10),
                Rational::ONE,
            ]);
    }
    let floor = Rational::new(1, random.random_range(50..2_000));
    let area = (&root * &root + Polynomial::from(floor)).integral(&Rational::ZERO);
    let area = area.scaled(&area.at(&Rational::ONE).recip());
    let low = Rational::new(random.random_range(-1..5), 2);
    let shifted = area.compose(&Polynomial::new(vec![-&low, Rational::ONE]));
    let function = Function::from_formula(Formula::from_quotient(&shifted.into(), 0));
    let high = &low + Rational::ONE;
    Distribution::from_cdf(function, &low.into(), &high.into(), &Control::default()).unwrap()
}

/// The slopes of the least concave function above the revenue, at evenly spread quantiles, by the max-min formula.
fn ironed(distribution: &Distribution, steps: usize) -> Vec<f64> {
    let revenue = |k: usize| {
        let below = k as f64 / steps as f64;
        distribution.quantile(below.ln()).unwrap() * (1.0 - below)
    };
    let revenues = Vec::from_iter((0..=steps).map(revenue));
    let mean = |from: usize, to: usize| {
        (revenues[from] - revenues[to]) * steps as f64 / (to - from) as f64
    };
    let mut slopes = vec![f64::NEG_INFINITY; steps];
    for from in 0..steps {
        let mut least = f64::INFINITY;
        for step in (from..steps).rev() {
            least = least.min(mean(from, step + 1));
            slopes[step] = slopes[step].max(least);
        }
    }
    slopes
}

#[test]
fn the_revenue_is_that_of_the_best_mechanism_on_a_fine_grid() {
    const STEPS: usize = 600;
    let control = &Control::default();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut pools = 0;
    for round in 0..14 {
        let first = humped(&mut random);
        let second = if round % 2 == 0 {
            first.clone()
        } else {
            humped(&mut random)
        };
        let pair = [first, second];
        let found = solve(&among(&pair, Optimal, "0", 1));
        let revenue = found.revenue(control).unwrap().revenue.to_f64();
        pools += found.mechanism().unwrap().by_kind[0].pools.len();

        let [own, theirs] = pair.each_ref().map(|own| ironed(own, STEPS));
        let highest = own
            .iter()
            .flat_map(|a| theirs.iter().map(|b| a.max(*b).max(0.0)));
        assert_near(revenue, highest.sum::<f64>() / (STEPS * STEPS) as f64, 3e-3);
        let rival = best_reserve(&among(&pair, SecondPrice, "0", 1), control).unwrap();
        assert!(revenue >= rival.revenue.to_f64() - 1e-9);
    }
    assert!(pools >= 4, "only {pools} were ironed");
}
