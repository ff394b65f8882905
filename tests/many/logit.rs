use selten::math::Control;
use selten::solve::multiplayer::logit::Logit;
use selten::solve::multiplayer::{Tensors, ranges};

use crate::games::{action_values, near, random, regret, table, volunteers};

#[test]
fn each_point_is_a_logit_response_to_itself_and_the_limit_is_nash() {
    let control = Control::default();
    let shapes: [(&[usize], i64); 6] =
        [(&[4], 9), (&[5, 4], 100), (&[3, 3, 3], 100), (&[3, 3], 3), (&[2, 1, 3, 2], 3), (&[2, 2], 1)];
    for (sizes, below, seed) in
        shapes.into_iter().flat_map(|(sizes, below)| (0..10).map(move |seed| (sizes, below, seed)))
    {
        let game = random(sizes, below, seed);
        let (tensors, scale) = Tensors::scaled_together(&game, &control).unwrap();
        let logit = Logit::new(&tensors);
        let mut branch = logit.branch().unwrap();
        while !branch.step_towards(7.0, &control).unwrap() {}
        let profile = branch.probabilities();
        let weights: Vec<f64> =
            action_values(&game, &profile).iter().map(|own| (7.0 * own / scale.to_f64()).exp()).collect();
        for block in ranges(sizes) {
            let total: f64 = weights[block.clone()].iter().sum();
            assert!(block.into_iter().all(|place| (profile[place] - weights[place] / total).abs() < 1e-11));
        }
        assert!(regret(&game, &branch.limit(&mut |_| (), &control).unwrap()) < 1e-6, "{sizes:?} {seed}");
    }
}

fn limit(game: &selten::game::Table) -> Vec<f64> {
    let tensors = Tensors::scaled_together(game, &Control::default()).unwrap().0;
    Logit::new(&tensors).branch().unwrap().limit(&mut |_| (), &Control::default()).unwrap()
}

/// Turocy (2005) proves this of 2×2 games.
#[test]
fn the_limit_is_risk_dominant() {
    let stag_hunt = table(&[2, 2], |player, at| [[4, 0], [3, 3]][at[player]][at[1 - player]].into());
    assert_eq!(limit(&stag_hunt), [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn a_symmetric_branch_stays_symmetric_through_its_bifurcations() {
    let watch = 0.5f64.sqrt();
    assert!(near(&limit(&volunteers(3)), &[1.0 - watch, watch].repeat(3), 1e-9));
}
