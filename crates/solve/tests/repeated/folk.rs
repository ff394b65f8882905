//! Independent punishments, and what `folk` certifies and denies.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use selten_game::Table;
use selten_math::{Control, Rational, Real};
use selten_solve::multiplayer::minmax::{Proof, independent_minmax};
use selten_solve::repeated::{Folk, Verdict};

use crate::repeated::solvers::stage;

/// The most that the victim gets against these mixtures.
fn best_reply(stage: &Table, victim: usize, mixtures: &[Vec<f64>]) -> f64 {
    let mut paid = vec![0.0; stage.actions(victim).len()];
    for cell in 0..stage.cells() {
        let others = (0..mixtures.len()).filter(|&other| other != victim);
        let chance: f64 = others
            .map(|other| mixtures[other][stage.action_at(cell, other)])
            .product();
        paid[stage.action_at(cell, victim)] += chance * stage.payoffs(victim)[cell].to_f64();
    }
    paid.into_iter().fold(f64::MIN, f64::max)
}

#[test]
fn no_mixtures_on_a_grid_are_harsher_than_the_minmax_value() {
    const STEPS: usize = 60;
    let mut needed_algebra = 0;
    for seed in 0..90 {
        let victim = seed as usize % 3;
        let mut sizes = [2; 3];
        sizes[victim] = 2 + seed as usize / 3 % 3;
        let stage = stage(
            &mut Random::seed_from_u64(seed),
            &sizes,
            [2, 4, 50][seed as usize / 9 % 3],
        );
        let found = independent_minmax(&stage, &Control::default())
            .unwrap()
            .swap_remove(victim);
        assert!(found.is_exact(), "seed {seed}");
        needed_algebra += usize::from(found.proof == Proof::CriticalPoints);

        let value = found.value.to_f64();
        let mixtures: Vec<Vec<f64>> = found
            .mixtures
            .iter()
            .map(|mix| mix.iter().map(Real::to_f64).collect())
            .collect();
        assert!(
            (best_reply(&stage, victim, &mixtures) - value).abs() < 1e-12,
            "seed {seed}"
        );
        let mix = |step: usize| vec![step as f64 / STEPS as f64, 1.0 - step as f64 / STEPS as f64];
        for point in 0..(STEPS + 1).pow(2) {
            let mut mixtures = vec![mix(point / (STEPS + 1)), mix(point % (STEPS + 1))];
            mixtures.insert(victim, Vec::new());
            assert!(
                best_reply(&stage, victim, &mixtures) >= value - 1e-12,
                "seed {seed}"
            );
        }
    }
    assert!(needed_algebra > 3, "{needed_algebra}");
}

#[test]
fn bounds_certify_only_what_they_prove() {
    let stage = stage(&mut Random::seed_from_u64(1), &[2; 3], 5);
    let mut folk = Folk::new(&stage, &Control::default()).unwrap();
    folk.minmax[1].value = Rational::from(3).into();
    folk.minmax[1].proof = Proof::Bounded(2.into());
    let verdicts = [1, 2, 3].map(|paid| folk.verdict(&[9, paid, 9].map(Rational::from)));
    assert_eq!(
        verdicts,
        [
            Verdict::Underpaid(1),
            Verdict::Undecided(1),
            Verdict::Enforceable
        ]
    );
}
