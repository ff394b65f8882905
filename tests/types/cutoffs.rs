//! Types that split into intervals: against best responses in closed form, against textbook formulas, and against grids.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{output, refused};

/// Each player gets `alone` or `both` twelfths by going in, less their type.
fn entry(types: &str, [alone, both]: [[i64; 2]; 2], scale: &str) -> String {
    format!(
        "let alone = {alone:?}
         let both = {both:?}
         game Entry {{
           players P[1..2]
           types P[i] ~ {types}
           simultaneously {{ P[i] chooses a[i] in {{Out, In}} }}
           payoff P[i] = if a[i] == Out then 0 else {scale} * ((if Out in a then alone[i] else both[i]) / 12 - type(P[i]))
         }}\n"
    )
}

#[test]
fn the_cutoffs_of_random_games_are_the_fixed_points_of_their_best_responses() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for round in 0..40 {
        // Multiples of 6 make ties and continua.
        let step = [1, 6][round % 2];
        let gains = [[(); 2]; 2]
            .map(|own| own.map(|()| step * random.random_range(-12 / step..=24 / step)));
        let [alone, both] = gains;
        let reply = |player: usize, other: f64| {
            let gain = alone[player] as f64 + (both[player] - alone[player]) as f64 * other;
            (gain / 12.0).clamp(0.0, 1.0)
        };

        let mut script = entry("uniform(0, 1)", gains, ["1", "10^40"][round % 3 / 2]);
        script += "let found = bne
            let reply(i, other) = max(0, min(1, (alone[i] + (both[i] - alone[i]) * other) / 12))
            let cutoffs = [e.cutoffs for e in found.equilibria]
            assert found.complete and all([c == (reply(1, c[2]), reply(2, c[1])) for c in cutoffs])\n";
        let gap = |step: i32| {
            let first = f64::from(step) / 240.0;
            reply(0, reply(1, first)) - first
        };
        let zeros = Vec::from_iter((0..=240).filter(|&step| gap(step).abs() < 1e-12));
        let is_finite = zeros.windows(2).all(|pair| pair[1] > pair[0] + 1);
        script += &format!("assert found.finite == {is_finite}\n");
        let crossings = (0..240).filter(|&step| gap(step) * gap(step + 1) < -1e-20);
        for step in crossings.chain(zeros).filter(|_| is_finite) {
            script += &format!("assert any([abs(c[1] - {step}/240) <= 1/240 for c in cutoffs])\n");
        }
        output(&script);
    }
}

#[test]
fn a_grid_of_types_comes_near_the_cutoffs() {
    let gains = [[9, 10], [6, 7]];
    let exact = entry("uniform(0, 1)", gains, "1") + "let exact = (bne).payoffs\n";
    for (size, error) in [(3, "1/20"), (6, "1/30")] {
        let types = format!("uniform([(k - 1/2) / {size} for k in 1..{size}])");
        let grid = entry(&types, gains, "1").replace("Entry", "Grid");
        let (_, grid) = grid.split_at(grid.find("game").unwrap());
        output(&format!(
            "{exact}{grid}assert all([abs(u[1] - exact[1][1]) < {error} for u in (bne of Grid).payoffs])"
        ));
    }
}

fn talk(bias: &str, words: &str, prior: &str) -> String {
    format!(
        "let b = {bias}
         game Talk {{
           players Sender, Receiver
           types Sender ~ {prior}
           Sender chooses word in {words}
           Receiver chooses act in interval(0, 1)
           payoff -(act - type(Sender) - b)^2, -(act - type(Sender))^2
         }}
         let found = pbe
         let partitions = [e.cutoffs[Sender] for e in found.equilibria]\n"
    )
}

#[test]
fn partitions_are_as_crawford_and_sobel_say() {
    // There is one with n intervals if 2n(n − 1)|b| < 1.
    let cases = [
        ("1/4", "1..3", 1),
        ("1/5", "interval(0, 1)", 2),
        ("1/12", "interval(-1, inf)", 2),
        ("-1/13", "1..40", 3),
        ("1/50", "interval(0, 1)", 5),
        ("1/50", "{Low, High}", 2),
    ];
    for (bias, words, most) in cases {
        output(&format!(
            "{}assert found.complete and found.exact and found.count == {most}
             assert partitions == [[k/n + 2*b*k*(k - n) for k in 1..(n - 1)] for n in 1..{most}]
             assert all([e in found for e in found.equilibria])",
            talk(bias, words, "uniform(0, 1)")
        ));
    }
}

#[test]
fn a_cutoff_lies_midway_between_the_means_under_any_prior() {
    let asserts = "let c = partitions[2][1]
        assert found.complete and near(c + b, (2*c/3 + 2/3 * (1 - c^3)/(1 - c^2)) / 2, 1e-12)";
    output(&(talk("1/10", "1..2", "power(2)") + asserts));
}

#[test]
fn without_a_bias_no_list_of_partitions_is_complete() {
    output(
        &(talk("0", "interval(0, 1)", "uniform(0, 1)")
            + "assert found.count > 3 and not found.complete"),
    );
}

fn volunteers(players: usize, costs: &str, rest: &str) -> String {
    format!(
        "game Volunteers {{
           players P[1..{players}]
           types P[i] ~ {costs}
           simultaneously {{ P[i] chooses a[i] in {{Help, Watch}} }}
           payoff P[i] = (if Help in a then 1 else 0) - (if a[i] == Help then type(P[i]) else 0)
         }}\n{rest}"
    )
}

#[test]
fn a_volunteer_at_the_cutoff_pays_the_chance_that_nobody_else_helps() {
    let cases = [
        (1, "uniform(0, 2)", "c/2"),
        (5, "uniform(0, 2)", "c/2"),
        (3, "exponential(1)", "1 - exp(-c)"),
        (2, "power(1/2)", "sqrt(c)"),
        (2, "beta(3/2, 1)", "c * sqrt(c)"),
        (
            2,
            "cdf(x => (exp(x) - 1) / (exp(1) - 1), 0, 1)",
            "(exp(c) - 1) / (exp(1) - 1)",
        ),
    ];
    for (players, costs, cdf) in cases {
        let asserts = format!(
            "let c = (bne symmetric).equilibria[1].cutoffs[1]
             assert near(c, (1 - ({cdf}))^{}, 1e-9)",
            players - 1
        );
        output(&volunteers(players, costs, &asserts));
    }
}

#[test]
fn indifference_at_the_cutoff_is_not_enough() {
    // Each is indifferent at 1/2, but the wrong types help.
    let asserts =
        "let halves(low, high) = {P[i]: t => if t <= 1/2 then low else high for i in 1..2}
        assert halves(Help, Watch) in (bne) and halves(Watch, Help) not in (bne)";
    output(&volunteers(2, "uniform(0, 1)", asserts));

    // The cutoff c is exp(−c), the omega constant, and a float passes only within rounding.
    let asserts = "assert (0.5671432904097838, 0.5671432904097838) in (bne)
        assert (0.5671433, 0.5671433) not in (bne)";
    output(&volunteers(2, "exponential(1)", asserts));
}

#[test]
fn a_precise_public_signal_brings_back_several_equilibria() {
    // Morris and Shin (2003), 3.1.
    let script = "game Invest(noise = 1/10, spread = 1) {
          players P[1..2]
          chance theta ~ normal(1/2, spread) seen by nobody
          types P[i] ~ normal(theta, noise)
          simultaneously { P[i] chooses a[i] in {Go, Wait} }
          payoff P[i] = if a[i] == Wait then 0 else if Wait in a then theta - 1 else theta
        }
        let one = bne cutoff
        assert one.count == 1 and not one.complete and near(one.equilibria[1].cutoffs[1], 1/2, 1e-9)
        assert (bne symmetric of Invest(noise = 1/5, spread = 1/5)).count == 3";
    output(script);
}

#[test]
fn rivals_in_a_global_game_are_not_proved_to_use_cutoffs() {
    let script = "game Market {
          players P[1..2]
          chance theta ~ uniform(-1, 2) seen by nobody
          types P[i] ~ uniform(theta - 1/2, theta + 1/2)
          simultaneously { P[i] chooses a[i] in {Go, Wait} }
          payoff P[i] = if a[i] == Wait then 0 else if Wait in a then theta else theta - 1/4
        }
        assert (bne).count == 1 and not (bne).complete and (bne cutoff).complete";
    output(script);
}

#[test]
fn the_working_has_the_equations_and_the_beliefs() {
    let printed = output(&(talk("1/8", "1..2", "uniform(0, 1)") + "explain pbe"));
    for words in [
        "has the mean c/2",
        "the type c gets the same from 1 and 2",
        "c = 1/4",
    ] {
        assert!(printed.contains(words), "{printed}");
    }
}

#[test]
fn the_heading_names_the_words_that_narrow_the_list() {
    let printed = output(&volunteers(3, "uniform(0, 2)", "bne symmetric pure"));
    assert!(
        printed.contains("1 pure symmetric Bayes–Nash equilibrium"),
        "{printed}"
    );
}

#[test]
fn a_rounded_check_does_not_depend_on_the_unit() {
    for unit in ["10^-15", "1", "10^15"] {
        output(&format!(
            "let unit = {unit}
             game Entry {{
               players P[1..2]
               types P[i] ~ uniform(0, unit)
               chance market ~ uniform(0, unit) seen by nobody
               simultaneously {{ P[i] chooses a[i] in {{In, Out}} }}
               payoff P[i] = if a[i] == Out then 0 else (if Out in a then market^2 else 0) - type(P[i])^2
             }}
             let c = unit * (sqrt(13) - 1) / 6
             assert near((bne symmetric).equilibria[1].cutoffs[1] / c, 1, 1e-12)
             assert (verify bne profile=(c, c)).holds and not (verify bne profile=(1.01 * c, c)).holds"
        ));
    }
}

#[test]
fn what_has_no_cutoff_is_refused() {
    let two_draws = "game G {
          players A, B
          types A ~ uniform(0, 1)
          chance z ~ uniform(0, 1)
          simultaneously { A chooses a in {X, Y}; B chooses b in {X, Y} }
          payoff if a == b then (z, 1) else (type(A), 0)
        }
        bne";
    refused(two_draws, 8, &["one number at a time"]);
    let unlike = two_draws.replace("chance z ~ uniform(0, 1)", "let z = 1/2") + " symmetric";
    refused(&unlike, 8, &["the same choices"]);
    refused(
        &volunteers(2, "uniform(0, 2)", "verify bne profile=(1, 2, 3)"),
        7,
        &["a tuple of cutoffs"],
    );
}
