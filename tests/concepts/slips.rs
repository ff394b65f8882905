//! Data and games for which a concept has no answer.

use crate::common::refused;

const DILEMMA: &str = "let G = bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]])\n";

#[test]
fn counts_that_cannot_be_fitted_are_refused() {
    for (counts, word) in [
        ("{Row: {2: 9}, Col: {2: 9}}", "λ"),
        ("{Row: {1: 0}, Col: {1: 0}}", "count"),
        ("{Row: {1: -1, 2: 5}, Col: {1: 1}}", "negative"),
        ("{Row: {7: 1}}", "7"),
    ] {
        refused(&format!("{DILEMMA}qre data={counts}"), 2, &[word]);
    }
}

#[test]
fn a_population_needs_a_symmetric_game_and_a_positive_fitness() {
    refused(&format!("{DILEMMA}evolve population=5"), 2, &["fitness"]);
    refused(&format!("{DILEMMA}evolve population=1"), 2, &["population"]);
    let pennies = "of matrix([[1, 2], [3, 4]])";
    refused(&format!("evolve {pennies} population=5"), 1, &["symmetric"]);
    refused(
        &format!("dynamics replicator symmetric {pennies}"),
        1,
        &["symmetric"],
    );
}

#[test]
fn bayes_correlation_needs_moves_at_once() {
    let turns = "game G { players A, B; A chooses a in 1..2; B chooses b in 1..2; payoff a, b }";
    refused(
        &format!("{turns}\ncorrelated bayes"),
        2,
        &["correlated extensive"],
    );
}

#[test]
fn endless_play_that_pays_has_no_total() {
    for paid in ["1", "0"] {
        let steps = format!(
            "A chooses {{ Stop -> {{ payoff -1; end }}; Stay -> {{ payoff {paid}; transition S }} }}"
        );
        let game = format!("game G {{ players A; state S {{ {steps} }} }}");
        refused(&format!("{game}\npolicy"), 2, &["policy average"]);
    }
}
