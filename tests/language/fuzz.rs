//! Seeded mutations of real files. Whatever comes of them, it is no panic and no hang.
//!
//! `SELTEN_FUZZ=100000` makes a longer run.

use std::time::Duration;

use crate::common::{formatted, session_with_file};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten::Session;

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "|", ",", ";", "\n", "\"", "#", "-", "0", "1", "-1", "1/2", "10^30", "1e308", "sqrt(2)", "[]", "{}", "é", "\u{a0}", "..", "=", "->",
    "=>", ":", "i", "end", "continue", "true", "pure", "one", "zero_sum", "seen by nobody", "9223372036854775807",
];

fn mutations(seeds: &[String], share: usize, mut try_out: impl FnMut(&str)) {
    let rounds = std::env::var("SELTEN_FUZZ").map_or(600, |rounds| rounds.parse().unwrap());
    for round in 0..rounds * share {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(round as u64);
        let seed = seeds.choose(&mut random).unwrap();
        let mut pieces: Vec<&str> = seed
            .split_inclusive(|character: char| !character.is_alphanumeric())
            .flat_map(|piece| {
                <[&str; 2]>::from(piece.split_at(piece.floor_char_boundary(piece.len() - 1)))
            })
            .collect();
        for _ in 0..random.random_range(1..3) {
            let numbers: Vec<usize> = (0..pieces.len())
                .filter(|&at| pieces[at].starts_with(|first: char| first.is_ascii_digit()))
                .collect();
            let at = random.random_range(0..pieces.len());
            let other = random.random_range(0..pieces.len());
            match random.random_range(0..8) {
                0 => pieces[at] = "",
                1 => pieces[at] = pieces[other],
                2 => pieces.truncate(at + 1),
                3 => pieces.insert(at, SCRAPS.choose(&mut random).unwrap()),
                _ => {
                    pieces[*numbers.choose(&mut random).unwrap_or(&at)] =
                        SCRAPS[13..21].choose(&mut random).unwrap()
                }
            }
        }
        let text = pieces.concat();
        let survived = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| try_out(&text)));
        assert!(survived.is_ok(), "round {round} failed on:\n{text}");
    }
}

#[test]
fn scripts() {
    let scripts: Vec<String> = crate::common::examples()
        .into_iter()
        .map(|(_, text)| text)
        .filter(|text| !text.contains("file="))
        .collect();
    let uncommented = |text: &String| {
        text.lines()
            .filter(|line| !line.starts_with('#'))
            .map(|line| line.replacen("assert ", "", 1) + "\n")
            .collect()
    };
    mutations(
        &scripts.iter().map(uncommented).collect::<Vec<_>>(),
        1,
        |text| {
            let mut session = Session::new();
            session.set_timeout(Some(Duration::from_millis(20)));
            match session.run(text) {
                Ok(values) => {
                    for value in &values {
                        _ = session.text(value);
                        _ = session.json(value);
                    }
                }
                Err(error) => assert!(
                    error.to_string().contains("<text>:"),
                    "no place in: {error}"
                ),
            }
            if let Some(once) = formatted(text) {
                assert_eq!(formatted(&once), Some(once));
            }
        },
    );
}

#[test]
fn other_programs_files() {
    let files = [
        "NFG 1 R \"t\" { \"A\" \"B\" } { 2 2 }\n\n1 2 3/4 4 -5 6.5 7 8",
        "NFG 1 R \"t\" { \"A\" \"B\" } { { \"x\" \"y\" } { \"z\" } } \"\"\n{ { \"\" 1, 2 } { \"o\" 3, 4 } }\n2 0",
        "EFG 2 R \"t\" { \"A\" \"B\" }\nc \"\" 1 \"\" { \"h\" 1/2 \"t\" 1/2 } 0\np \"\" 1 1 \"\" { \"l\" \"r\" } 1 \"\" { 1, 1 }\nt \"\" 2 \"\" { 0, 2 }\nt \"\" 0\np \"\" 1 1 0\nt \"\" 2\nt \"\" 1\n",
        "Title\n;L;R\nT;1,5;2\nB;\"3\";4\n",
        ",L,R,Mean\nT,\"1,2\",\"3,4\",\"2,3\"\nTotal,\"1,2\",\"3,4\",\n\nNote: x\n",
    ];
    mutations(&files.map(String::from), 10, |text| {
        let mut errors = Vec::new();
        for name in ["a.nfg", "a.efg", "a.csv"] {
            errors.extend(session_with_file(name, text).open(name).err());
        }
        for script in [
            r#"load("a.csv")"#,
            r#"records("a.csv")"#,
            r#"table("a.csv", zero_sum = true)"#,
        ] {
            errors.extend(session_with_file("a.csv", text).run(script).err());
        }
        for error in errors {
            let place = error.problems().remove(0).place.unwrap();
            assert!(text.get(place.range).is_some());
        }
    });
}
