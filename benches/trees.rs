//! How often the answers about random exam-sized trees are incomplete, and how long they take. Each complete one is
//! compared with `verify` on a grid of profiles.
//!
//! `cargo bench --bench trees -- [GAMES] [FIRST SEED] [QUERY]…`. A single game is printed, with its answers.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "it is a shell, as the command is"
)]

#[path = "../tests/sets/survey.rs"]
mod survey;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten::math::Control;
use std::ops::Range;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use survey::{QUESTIONS, Question, random_tree};

/// An answer that takes longer counts as incomplete.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Tally {
    times: Vec<(Duration, u64)>,
    incomplete: usize,
    wrong: usize,
}

impl Tally {
    fn print(&mut self, title: &str) {
        self.times.sort();
        let share = 100.0 * self.incomplete as f64 / self.times.len() as f64;
        let (median, _) = self.times[self.times.len() / 2];
        let (longest, seed) = self.times[self.times.len() - 1];
        println!(
            "{title}: {share:.1}% incomplete, {} wrong; median {median:.1?}, longest {longest:.1?} (seed {seed})",
            self.wrong
        );
    }
}

fn of_trees(question: Question, players: usize, seeds: Range<u64>) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        let tree = random_tree(seed, players);
        let start = Instant::now();
        let answer = question.solve(&tree, &Control::default().with_timeout(PATIENCE));
        tally.times.push((start.elapsed(), seed));
        match answer {
            Ok(set) if set.is_complete() => {
                let steps = if tree.move_count() > 10 { 2 } else { 3 };
                if let Some(profile) = question.disagreement(&tree, &set, steps) {
                    println!("  seed {seed}: WRONG at {profile:?}");
                    tally.wrong += 1;
                }
            }
            answer => {
                println!("  seed {seed}: {:?}", answer.map(|set| set.completeness));
                tally.incomplete += 1;
            }
        }
    }
    tally
}

fn of_repetitions(seeds: Range<u64>) -> Tally {
    let mut tally = Tally::default();
    let mut session = selten::Session::new();
    session.set_timeout(Some(PATIENCE));
    for seed in seeds {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let most = random.random_range(1..=6);
        let [row, col] =
            [(); 2].map(|()| [(); 2].map(|()| [(); 2].map(|()| random.random_range(0..=most))));
        let query = format!("(spe of repeated(bimatrix({row:?}, {col:?}), rounds = 2)).complete");
        let start = Instant::now();
        let is_complete = session
            .eval(&query)
            .is_ok_and(|answer| answer.as_truth() == Some(true));
        tally.times.push((start.elapsed(), seed));
        if !is_complete {
            println!("  seed {seed}: not {query}");
            tally.incomplete += 1;
        }
    }
    tally
}

fn print_game(seed: u64, players: usize, query: &str) -> Result<(), selten::Error> {
    let mut session = selten::Session::new();
    session.set_timeout(Some(PATIENCE));
    session.define("Drawn", random_tree(seed, players))?;
    for line in ["show", query] {
        let answer = session.eval(line)?;
        println!("{}", session.text(&answer)?);
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments = Vec::from_iter(
        std::env::args()
            .skip(1)
            .filter(|word| !word.starts_with("--")),
    );
    let number = |place: usize| arguments.get(place).and_then(|word| word.parse().ok());
    let first = number(1).unwrap_or(0);
    let seeds = first..first + number(0).unwrap_or(300u64).max(1);
    let is_wanted =
        |name: &str| arguments.len() < 3 || arguments[2..].iter().any(|wanted| wanted == name);

    let mut wrong = 0;
    for (players, (name, question)) in itertools::iproduct!(2..=3, QUESTIONS) {
        if is_wanted(name) && question.suits(players) {
            if seeds.end == first + 1
                && let Err(error) = print_game(first, players, name)
            {
                println!("{error}");
            }
            let mut tally = of_trees(question, players, seeds.clone());
            tally.print(&format!("{players} players, {name}"));
            wrong += tally.wrong;
        }
    }
    if is_wanted("repeated") {
        of_repetitions(seeds).print("2×2 played twice, spe");
    }
    ExitCode::from(u8::from(wrong > 0))
}
