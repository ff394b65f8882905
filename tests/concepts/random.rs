//! Each concept on seeded random games, against its definition or another solver.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Runs a script on 24 seeds. Each `?` in it becomes a number from 0 to 1, 3 or 99, and each `#` one from 1 to 3.
#[track_caller]
fn holds(script: &str) {
    for seed in 0..24 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let highest = [1, 3, 99][seed as usize % 3];
        let mut text = format!("let unit = {}\n", ["1", "1e25"][seed as usize / 3 % 2]);
        for character in script.chars() {
            match character {
                '?' => text += &random.random_range(0..=highest).to_string(),
                '#' => text += &random.random_range(1..=3).to_string(),
                other => text.push(other),
            }
        }
        if let Err(error) = selten::Session::new().run(&text) {
            panic!("{error}\n{text}");
        }
    }
}

#[test]
fn a_conflict_is_a_smallest_set_that_no_utility_fits() {
    holds(
        "let lotteries = [mix(#/4, #, #), mix(#/4, #, #), mix(#/4, #, #), #, #]
         let pairs = [(lotteries[#], lotteries[# + 2]), (lotteries[# + 2], lotteries[#]),
                      (lotteries[# + 1], lotteries[#]), (lotteries[#], lotteries[# + 1])]
         let fitted(some) = utility of preferences(better = some)
         let subsets = [[pairs[k] for k in 1..4 if floor(bits / 2^(k - 1)) % 2 == 1] for bits in 1..15]
         let failing = [len(some) for some in subsets if not fitted(some).holds]
         let found = fitted(pairs)
         assert if found.holds then len(failing) == 0 else len(found.conflict) == min(failing)
         assert found.holds or not fitted(found.conflict).holds",
    );
}

#[test]
fn the_choices_of_one_who_maximises_expected_utility_fit() {
    holds(
        "let u = [?, ?, ?, 100]
         let worth(lottery) = sum([lottery[x] * u[x] for x in keys(lottery)])
         let lotteries = [mix(#/4, #, 4), mix(#/4, #, #), mix(#/4, #, #), mix(#/4, #, #)]
         let better = [(a, b) for a in lotteries for b in lotteries if worth(a) > worth(b)]
         let same = [(a, b) for a in lotteries for b in lotteries if worth(a) == worth(b)]
         let v = (utility of preferences(better = better, same = same)).utility
         let fitted(lottery) = sum([lottery[x] * v[x] for x in keys(lottery)])
         assert all([fitted(a) > fitted(b) for (a, b) in better] + [fitted(a) == fitted(b) for (a, b) in same])",
    );
}

#[test]
fn constant_rules_give_external_regret_and_all_rules_swap_regret() {
    holds(
        "let days = losses([[?, ?, ?], [?, ?, ?], [?, ?, ?], [?, ?, ?]])
         let played = [#, #, mix(1/3, #, #), #]
         let against(family) = (regret of days played=played rules=family).against_rules
         let plain = regret of days played=played
         assert against([a => k for k in 1..3]) == plain.external
         assert against([a => [i, j, k][a] for i in 1..3 for j in 1..3 for k in 1..3]) == plain.swap",
    );
}

#[test]
fn automata_in_one_state_play_the_repeated_game() {
    holds(
        "let u = [[[?, ?], [?, ?]], [[?, ?], [?, ?]]]
         let again = repeated(bimatrix(u[1], u[2]), discount = 2/3)
         game Once {
           players Row, Col
           discount 2/3
           state Only { simultaneously { Row chooses a in 1..2; Col chooses b in 1..2 }; payoff u[1][a][b], u[2][a][b]; transition Only }
         }
         let kinds = [grim(1, 2), tit_for_tat(2), always(mix(1/4, 1, 2))]
         let P = {Row: kinds[#], Col: kinds[#]}
         let figures(G) = [(expected of G profile=P).payoffs, (verify nash of G profile=P).gain, (verify spe of G profile=P).holds,
                           [(best_response of G player=who profile=P).payoff for who in [Row, Col]]]
         assert figures(Once) == figures(again)
         let reply = best_response of Once player=Col profile=P
         assert (expected of Once profile={Row: P[Row], Col: reply.strategy}).payoffs[Col] == reply.payoff",
    );
}

const CHAIN: &str = "let paid = [[?, ?], [?, ?], [?, ?]]
     let next = [[(#, #), (#, #)], [(#, #), (#, #)], [(#, #), (#, #)]]\n";

#[test]
fn the_average_is_the_limit_of_patient_values() {
    holds(&format!(
        "{CHAIN}
         game Chain(d = 1) {{
           players A
           discount d
           state At(s in 1..3) {{ A chooses a in 1..2; payoff unit * paid[s][a]; transition mix(1/3, At(next[s][a][1]), At(next[s][a][2])) }}
         }}
         let best = policy average
         let rate = 1e-20
         let patient = (policy of Chain(d = 1 - rate)).values
         let followed = (policy of Chain(d = 1 - rate) profile=best.policy).values
         assert all([abs(best.gain[s] - rate * v[s]) < unit * 1e-12 for s in keys(patient) for v in [patient, followed]])"
    ));
}

#[test]
fn a_total_without_a_discount_is_the_limit_of_patient_values() {
    holds(&format!(
        "{CHAIN}
         game Chain(d = 1) {{
           players A
           discount d
           state At(s in 1..3) {{
             A chooses a in 1..3
             if a == 3 {{ payoff -300 * unit; transition if s == 1 then {{end: 1/2, At(3): 1/2}} else {{At(s - 1): 1}} }} else {{
               payoff -unit * (1 + paid[s][a])
               transition mix(1/3, At(next[s][a][1]), At(next[s][a][2]))
             }}
           }}
         }}
         let patient = (policy of Chain(d = 1 - 1e-30)).values
         assert all([abs((policy).values[s] - patient[s]) < unit * 1e-12 for s in keys(patient)])"
    ));
}

#[test]
fn a_symmetric_markov_equilibrium_mirrors_itself() {
    holds(
        "let u = [[[?, ?], [?, ?]], [[?, ?], [?, ?]], [[?, ?], [?, ?]]]
         game Race {
           players A, B
           discount 1/2
           state At(x in 0..1, y in 0..1) {
             simultaneously { A chooses a in 1..2; B chooses b in 1..2 }
             payoff u[2 + x - y][a][b], u[2 + y - x][b][a]
             transition At(a - 1, b - 1)
           }
         }
         let found = (mpe symmetric).equilibria[1]
         assert (verify mpe profile=found).holds
         assert all([near(found.strategies[A][At(x, y)][1], found.strategies[B][At(y, x)][1], 1e-9) for x in 0..1 for y in 0..1])",
    );
}

#[test]
fn fixation_is_the_chance_that_the_chain_of_births_ends_with_mutants() {
    holds(
        "let u = [[1 + ?, 1 + ?], [1 + ?, 1 + ?]]
         let n = 1 + #
         let found = evolve of bimatrix(u, transpose(u)) population=n selection=1/2
         let fitness(own, mutants) = 1/2 + (u[own][1] * mutants + u[own][2] * (n - mutants) - u[own][own]) / (n - 1) / 2
         game Births {
           players Nobody
           start At(1)
           state At(j in 0..n) {
             if j == 0 or j == n { payoff j / n; end } else {
               let born = j * fitness(1, j) / (j * fitness(1, j) + (n - j) * fitness(2, j))
               payoff 0
               transition mix(born, mix(j / n, At(j), At(j + 1)), mix(j / n, At(j - 1), At(j)))
             }
           }
         }
         assert found.fixation[1][2] == (policy).values[At(1)]
         assert found.stationary[1] * found.fixation[2][1] == found.stationary[2] * found.fixation[1][2]",
    );
}

#[test]
fn each_level_plays_every_best_response_to_the_one_below() {
    holds(
        "let G = bimatrix([[?, ?, ?], [?, ?, ?]], [[?, ?, ?], [?, ?, ?]])
         let steps = (level_k levels=3).levels
         let played(mixed) = [a for a in keys(mixed) if mixed[a] > 0]
         assert all([played(steps[k][who]) == (best_response player=who profile=steps[k - 1]).actions for k in 2..3 for who in [Row, Col]])",
    );
}

#[test]
fn agents_respond_to_their_beliefs_and_a_fit_finds_their_lambda() {
    holds(
        "let u = [[[?, ?], [?, ?]], [[?, ?], [?, ?]]]
         let v = [[[?, ?], [?, 100]], [[?, ?], [?, ?]]]
         game Signals {
           players S, R
           types S ~ {1: 1/3, 2: 2/3}
           S chooses m in 1..2
           R chooses a in 1..2
           payoff u[type(S)][m][a] / 50, v[type(S)][m][a] / 50
         }
         let q = (qre lambda=2).strategies
         let sends(t, m) = sum([q[R][m][a] * u[t][m][a] for a in 1..2]) / 50
         let replies(m, a) = sum([t * q[S][t][m] * v[t][m][a] for t in 1..2]) / sum([t * q[S][t][m] for t in 1..2]) / 50
         assert all([near(ln(q[S][k][1] / q[S][k][2]), 2 * (sends(k, 1) - sends(k, 2)), 1e-8) for k in 1..2])
         assert all([near(ln(q[R][k][1] / q[R][k][2]), 2 * (replies(k, 1) - replies(k, 2)), 1e-8) for k in 1..2])
         assert near((qre data=q).lambda, 2, 1e-4)
         assert (verify qre lambda=9 profile=(qre lambda=9 start={S: {1: 1, 2: 2}, R: {1: 1, 2: 2}}).strategies).holds",
    );
}

#[test]
fn no_behaviour_on_a_grid_beats_that_of_a_driver_who_forgets() {
    holds(
        "game Drive {
           players D
           D chooses at infoset X {
             Off -> payoff ? * unit
             On -> D chooses at infoset Y {
               Off -> D chooses at infoset X { Off -> payoff ? * unit; On -> payoff ? * unit }
               On -> D chooses at infoset Y { Off -> payoff ? * unit; On -> payoff ? * unit }
             }
           }
         }
         let best = (equilibria one).payoffs[1][D] / unit
         let grid = max([(expected profile={D: {X: mix(p / 8, Off, On), Y: mix(q / 8, Off, On)}}).payoffs[D] / unit for p in 0..8 for q in 0..8])
         assert best + 1e-9 >= grid and best < grid + 2",
    );
}

#[test]
fn noise_turns_a_fixed_action_into_a_mix() {
    holds(
        "let u = [[?, ?, ?], [?, ?, ?], [?, ?, ?]]
         let G = repeated(bimatrix(u, transpose(u)), rounds = 3)
         let shaky(a) = always({b: if a == b then 4/5 else 1/10 for b in 1..3})
         assert (tournament strategies=[always(1), always(3)] noise=1/5).scores == (tournament strategies=[shaky(1), shaky(3)]).scores",
    );
}
