//! `expected`, `verify` and `best_response` with continuous types: against simulation, and against known values.

use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::common::{output, refused};

const SAMPLES: usize = 40_000;
/// How many standard errors a simulated mean may be off.
const ERRORS: f64 = 4.5;

#[derive(Clone, Copy, Debug)]
enum Law {
    Uniform,
    Square,
    Exponential,
    Normal,
    /// Its density has no formula.
    Arcsine,
    /// Around a state that is uniform from 0 to 1.
    UniformSignal,
    /// Around a standard normal state.
    NormalSignal,
}

const LAWS: [Law; 7] = [
    Law::Uniform,
    Law::Square,
    Law::Exponential,
    Law::Normal,
    Law::Arcsine,
    Law::UniformSignal,
    Law::NormalSignal,
];

fn standard_normal(random: &mut Random) -> f64 {
    let radius = (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt();
    radius * (TAU * random.random::<f64>()).cos()
}

impl Law {
    fn steps(self) -> &'static str {
        match self {
            Law::Uniform => "types P[i] ~ uniform(0, 1)",
            Law::Square => "types P[i] ~ power(2)",
            Law::Exponential => "types P[i] ~ exponential(2)",
            Law::Normal => "types P[i] ~ normal(1/2, 1/2)",
            Law::Arcsine => "types P[i] ~ beta(1/2, 1/2)",
            Law::UniformSignal => {
                "chance s ~ uniform(0, 1) seen by nobody; types P[i] ~ uniform(s - 1/2, s + 1/2)"
            }
            Law::NormalSignal => {
                "chance s ~ normal(0, 1) seen by nobody; types P[i] ~ normal(s, 1)"
            }
        }
    }

    fn first(self, random: &mut Random) -> f64 {
        let chance: f64 = random.random();
        match self {
            Law::Uniform => chance,
            Law::Square => chance.sqrt(),
            Law::Exponential => -(1.0 - chance).ln() / 2.0,
            Law::Normal => 0.5 + 0.5 * standard_normal(random),
            Law::Arcsine => (chance * PI / 2.0).sin().powi(2),
            Law::UniformSignal => chance + random.random::<f64>() - 0.5,
            Law::NormalSignal => standard_normal(random) + standard_normal(random),
        }
    }

    /// One player's type, given the other's.
    fn second(self, first: f64, random: &mut Random) -> f64 {
        match self {
            Law::UniformSignal => {
                let low = (first - 0.5).max(0.0);
                let state = low + ((first + 0.5).min(1.0) - low) * random.random::<f64>();
                state + random.random::<f64>() - 0.5
            }
            Law::NormalSignal => first / 2.0 + 1.5f64.sqrt() * standard_normal(random),
            _ => self.first(random),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Rule {
    /// In quarters, and kept between 0 and 1.
    Line(i32, i32),
    /// 1 above so many quarters, and otherwise 0.
    Step(i32),
    Logistic,
    Stairs,
}

impl Rule {
    fn random(random: &mut Random) -> Rule {
        match random.random_range(0..6) {
            0 => Rule::Step(random.random_range(1..4)),
            1 => Rule::Logistic,
            2 => Rule::Stairs,
            _ => Rule::Line(random.random_range(-1..3), random.random_range(-2..5)),
        }
    }

    fn text(self) -> String {
        match self {
            Rule::Line(level, slope) => {
                format!("t => max(0, min(1, ({level} + ({slope}) * t) / 4))")
            }
            Rule::Step(cutoff) => format!("t => if t > {cutoff}/4 then 1 else 0"),
            Rule::Logistic => "t => 1 / (1 + exp(-t))".into(),
            Rule::Stairs => "t => floor(2 * max(0, min(1, t))) / 2".into(),
        }
    }

    fn at(self, own: f64) -> f64 {
        match self {
            Rule::Line(level, slope) => {
                ((f64::from(level) + f64::from(slope) * own) / 4.0).clamp(0.0, 1.0)
            }
            Rule::Step(cutoff) => f64::from(own > f64::from(cutoff) / 4.0),
            Rule::Logistic => 1.0 / (1.0 + (-own).exp()),
            Rule::Stairs => (2.0 * own.clamp(0.0, 1.0)).floor() / 2.0,
        }
    }
}

/// Two players choose from 0 to 1, or just those ends. The higher choice wins a prize, and a tie wins nothing.
#[derive(Debug)]
struct Example {
    law: Law,
    is_finite: bool,
    coefficients: [i32; 4],
    rules: [Rule; 2],
}

impl Example {
    fn random(law: Law, is_finite: bool, random: &mut Random) -> Example {
        Example {
            law,
            is_finite,
            coefficients: [0..3, 1..3, -2..3, -1..2].map(|range| random.random_range(range)),
            rules: [(); 2].map(|_| match is_finite {
                true => Rule::Step(random.random_range(1..4)),
                false => Rule::random(random),
            }),
        }
    }

    fn script(&self) -> String {
        let [prize, own, cross, common] = self.coefficients;
        let actions = if self.is_finite {
            "{0, 1}"
        } else {
            "interval(0, 1)"
        };
        format!(
            "game G {{
               players P[1..2]
               {}
               simultaneously {{ P[i] chooses a[i] in {actions} }}
               payoff P[i] = (if a[i] > a[3 - i] then {prize} * type(P[i]) else 0) - a[i]^2 +
                 a[i] * ({own} * type(P[i]) + ({cross}) * a[3 - i] + ({common}) * type(P[3 - i]))
             }}
             let both = (({}), ({}))\n",
            self.law.steps().replace("; ", "\n"),
            self.rules[0].text(),
            self.rules[1].text()
        )
    }

    fn payoff(&self, player: usize, own: f64, action: f64, theirs: f64) -> f64 {
        let [prize, slope, cross, common] = self.coefficients.map(f64::from);
        let rival = self.rules[1 - player].at(theirs);
        f64::from(action > rival) * prize * own - action * action
            + action * (slope * own + cross * rival + common * theirs)
    }

    /// The numbers in the tuple that a query's answer gives.
    fn numbers(&self, query: &str, numbers: &str) -> Vec<f64> {
        let text = output(&format!(
            "{}let found = {query}\n[round(x * 10^9) for x in {numbers}]",
            self.script()
        ));
        let parse = |number: &str| number.trim().parse::<f64>().expect(&text) / 1e9;
        text.trim()
            .trim_matches(['[', ']'])
            .split(',')
            .map(parse)
            .collect()
    }
}

/// With the most by which it may be off.
fn simulated(mut value: impl FnMut() -> f64) -> (f64, f64) {
    let values = Vec::from_iter((0..SAMPLES).map(|_| value()));
    let mean = values.iter().sum::<f64>() / SAMPLES as f64;
    let squares: f64 = values.iter().map(|own| (own - mean).powi(2)).sum();
    (mean, ERRORS * squares.sqrt() / SAMPLES as f64 + 1e-6)
}

fn examples(seed: u64) -> impl Iterator<Item = (Example, Random)> {
    let kinds = LAWS.into_iter().flat_map(|law| [(law, true), (law, false)]);
    kinds.zip(100 * seed..).map(|((law, is_finite), seed)| {
        let mut random = Random::seed_from_u64(seed);
        (Example::random(law, is_finite, &mut random), random)
    })
}

#[test]
fn expected_payoffs_agree_with_simulation() {
    for (example, mut random) in examples(1).chain(examples(2)) {
        let found = example.numbers("expected profile=both", "[found.payoffs[1], found.error]");
        let (mean, margin) = simulated(|| {
            let own = example.law.first(&mut random);
            let theirs = example.law.second(own, &mut random);
            example.payoff(0, own, example.rules[0].at(own), theirs)
        });
        assert!(
            (found[0] - mean).abs() < margin + found[1],
            "{example:?}: {found:?}, {mean}"
        );
        assert!(found[1] < 0.01, "{example:?}: {found:?}");
    }
}

#[test]
fn the_gain_that_refutes_a_profile_is_that_of_simulation() {
    for (example, mut random) in examples(3) {
        let fields =
            "[if found.player == P[1] then 0 else 1, found.infoset, found.deviation, found.gain]";
        let found = example.numbers("verify bne profile=both", fields);
        let (player, gain) = (found[0] as usize, found[3]);

        // The gain may only be approached, from some side.
        let nudges = [-1e-7, 0.0, 1e-7];
        let mut nearby = nudges
            .iter()
            .flat_map(|a| nudges.map(|b| (found[1] + a, found[2] + b)));
        let is_confirmed = nearby.any(|(own, action)| {
            let (mean, margin) = simulated(|| {
                let theirs = example.law.second(own, &mut random);
                let current = example.rules[player].at(own);
                example.payoff(player, own, action, theirs)
                    - example.payoff(player, own, current, theirs)
            });
            (gain - mean).abs() < margin + 1e-3 * gain
        });
        assert!(gain > 0.0 && is_confirmed, "{example:?}: {found:?}");
    }
}

#[test]
fn no_action_beats_a_best_response_in_simulation() {
    for (mut example, mut random) in examples(4) {
        // Against a rival with atoms, a prize may leave no best action.
        example.coefficients[0] *= i32::from(example.is_finite);
        let query = "best_response player=P[1] profile=both";
        let found = example.numbers(query, "[found.strategy(1/10), found.strategy(7/10)]");
        for (own, best) in [0.1, 0.7].into_iter().zip(found) {
            let others = match example.is_finite {
                true => [0.0, 1.0],
                false => [(best - 0.03).max(0.0), (best + 0.03).min(1.0)],
            };
            for other in others {
                let (gain, margin) = simulated(|| {
                    let theirs = example.law.second(own, &mut random);
                    example.payoff(0, own, other, theirs) - example.payoff(0, own, best, theirs)
                });
                assert!(gain < margin, "{example:?}: {other} beats {best} at {own}");
            }
        }
    }
}

/// Sheppard's formula: two standard normal variables with the correlation r are both positive with the probability
/// 1/4 + asin(r)/2π.
#[test]
fn a_proved_error_holds_the_true_value() {
    for noise in [0.01, 0.5, 1.0, 30.0] {
        let both = 0.25 + (1.0f64 / (1.0 + noise * noise)).asin() / TAU;
        output(&format!(
            "game G {{
               players P[1..2]
               chance s ~ normal(1000, 1) seen by nobody
               types P[i] ~ normal(s, {noise})
               simultaneously {{ P[i] chooses a[i] in {{0, 1}} }}
               payoff P[i] = a[1] * a[2]
             }}
             let above = t => if t > 1000 then 1 else 0
             let found = expected profile=(above, above)
             assert found.method == \"integration\" and not found.exact and found.error < 1e-8
             assert near(found.payoffs[1], {both}, found.error + 1e-15)"
        ));
    }
}

#[test]
fn a_bad_profile_is_refused() {
    let game = "game G { players A; types A ~ exponential(1); A chooses a in interval(0, 3); payoff 1 / a }\n";
    refused(
        &format!("{game}expected profile={{A: t => t + 1}}"),
        2,
        &["out of its interval"],
    );
    refused(
        &format!("{game}expected profile={{A: t => floor(t) + 1}}"),
        2,
        &["out of its interval"],
    );
    refused(
        &format!("{game}expected profile={{A: t => min(t, 3)}}"),
        2,
        &["no finite value"],
    );
    refused(
        &format!("{game}expected profile={{A: t => min(floor(t), 3)}}"),
        2,
        &["undefined"],
    );
}
