//! `vary=` on random trees, against the ordinary answer at values that it did not sample.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Each `#` becomes a payoff.
const SHAPES: [&str; 4] = [
    "players A, B
     A chooses seen by nobody {
       Out -> payoff #, #
       Low -> B chooses { Left -> payoff #, #; Right -> payoff #, # }
       High -> B chooses { Left -> payoff #, #; Right -> payoff #, # }
     }",
    "players A, B
     A chooses { Stop -> payoff #, #; Go -> B chooses { Stop -> payoff #, #; Go -> A chooses { Stop -> payoff #, #; Go -> payoff #, # } } }",
    "players A, B
     types A ~ {One: p / 3, Two: 1 - p / 3}
     simultaneously { A chooses a in 1..2; B chooses b in 1..2 }
     payoff (if type(A) == One then [[(#, #), (#, #)], [(#, #), (#, #)]] else [[(#, #), (#, #)], [(#, #), (#, #)]])[a][b]",
    "players A, B, C
     stage Last(left, right) { C chooses { L -> payoff left; R -> payoff right } }
     A chooses seen by B {
       Down -> play Last((#, #, #), (#, #, #))
       On -> B chooses seen by nobody { Down -> play Last((#, #, #), (#, #, #)); On -> payoff #, #, # }
     }",
];

const QUERIES: [&str; 7] = [
    "equilibria",
    "spe",
    "sequential",
    "pbe weak",
    "spe pure",
    "equilibria undominated",
    "equilibria perfect",
];

#[test]
fn each_regime_has_the_shape_of_the_ordinary_answer_inside_it() {
    let mut changes = 0;
    for seed in 0..56 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut rules = SHAPES[seed as usize % SHAPES.len()].to_string();
        while rules.contains('#') {
            let payoff = [
                "0", "1", "2", "3", "0", "1", "2", "3", "p", "3 - p", "p^2 / 2",
            ][random.random_range(0..11)];
            rules = rules.replacen('#', payoff, 1);
        }
        let query = QUERIES[seed as usize % QUERIES.len()];
        let script = format!(
            "game Drawn(p = 1) {{ {rules} }}
             let found = {query} vary=p from=0 to=3
             let shape(answer) = (answer.count, answer.components)
             let holds(x) = all([shape(r) == shape(found.at(x)) for r in found.regimes if r.from < x and x < r.to])
             assert all([holds(x) for x in 1/101..3 step 23/101])
             len(found.breakpoints)"
        );
        let answer = selten::Session::new().eval(&script);
        changes += answer
            .unwrap_or_else(|error| panic!("{script}\n{error}"))
            .to_f64()
            .unwrap() as usize;
    }
    assert!(changes > 40, "{changes}");
}
