//! The search for beliefs and the checker each have their own Bayes' rule and their own best responses. They must agree.

use rand::RngExt;
use selten_game::tree::Tree;
use selten_math::linear::normalised;
use selten_math::{Control, Rational};
use selten_solve::beliefs::{Concept, Implications, Verdict, support};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Belief, ProfileAnalysis, fault, unavoidable_fault};

use crate::beliefs::games::{Random, build, make_draws_certain, q, random_shape, seeded};

/// Most often all its weight is in one place.
fn random_mix(random: &mut Random, size: usize) -> Belief {
    let mut weights = vec![q(0, 1); size];
    weights[random.random_range(0..size)] += q(2, 1);
    if random.random_bool(0.3) {
        weights[random.random_range(0..size)] += q(1, 1);
    }
    normalised(&weights).unwrap()
}

/// Beliefs that Bayes' rule forces, and random ones elsewhere.
fn random_beliefs(random: &mut Random, analysis: &ProfileAnalysis) -> Vec<Belief> {
    let mut beliefs = Vec::new();
    for (infoset, arrival) in analysis.arrivals.iter().enumerate() {
        let forced = arrival.as_ref().and_then(|arrival| arrival.forced());
        let size = analysis.tree.members(infoset).len();
        beliefs.push(forced.unwrap_or_else(|| random_mix(random, size)));
    }
    beliefs
}

/// Returns whether the profile is an equilibrium.
fn assert_agreement(
    random: &mut Random,
    tree: &Tree,
    profile: &[Rational],
    concept: Concept,
) -> bool {
    let control = &Control::default();
    let exact = &Tolerance::EXACT;

    // They find the same sets on the path, and the same sets forced or linked.
    let analysis = ProfileAnalysis::new(tree, profile, concept, control).unwrap();
    let implied = Implications::new(tree, profile, concept, control).unwrap();
    for (arrival, inference) in analysis.arrivals.iter().zip(&implied.inferences) {
        assert_eq!(
            arrival
                .as_ref()
                .map(|own| (own.on_path, own.forced().is_some(), own.can_inherit())),
            inference
                .as_ref()
                .map(|own| (own.on_path, own.groups.len() == 1, own.link.is_some())),
        );
    }

    // The checker passes the beliefs that are found, and no others where none are.
    if let Verdict::Holds(found) = support(tree, profile, concept, control).unwrap() {
        assert_eq!(
            fault(tree, profile, &found, concept, exact, control),
            Ok(None)
        );
        return true;
    }
    let unknown = vec![None; tree.infoset_count()];
    let unavoidable = unavoidable_fault(tree, profile, &unknown, concept, exact, control);
    if unavoidable.unwrap().is_none() {
        for _ in 0..20 {
            let beliefs = random_beliefs(random, &analysis);
            assert_ne!(
                fault(tree, profile, &beliefs, concept, exact, control),
                Ok(None)
            );
        }
    }
    false
}

#[test]
fn the_search_finds_beliefs_just_where_the_checker_passes_some() {
    let mut equilibria = 0;
    for seed in 0..300 {
        let random = &mut seeded(seed);
        let players = 2 + seed as usize % 2;
        // With equal payoffs every profile is rational, so Bayes' rule alone decides.
        let range = 1 + seed as i64 % 3;
        let mut shape = random_shape(random, players, 4 + usize::from(range == 1), range);
        if seed % 5 == 0 {
            make_draws_certain(&mut shape);
        }
        let tree = &build(players, &shape);
        for _ in 0..6 {
            let mixes = (0..tree.infoset_count()).map(|_| random_mix(random, 2));
            let profile = mixes.collect::<Vec<_>>().concat();
            for concept in [Concept::Weak, Concept::Perfect, Concept::Sequential] {
                equilibria += usize::from(assert_agreement(random, tree, &profile, concept));
            }
        }
    }
    assert!((1_000..5_000).contains(&equilibria), "{equilibria}");
}
