//! Where equal positions are shared, a node is a step from one position to the next.
//!
//! Take the k-th step of many random plays. Were there at most N steps, m of them would all differ with a chance below
//! exp(−m(m − 1)/2N), as with birthdays. A game whose random plays crowd together escapes this test.

use std::hash::BuildHasher;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{move_at_random, refuse_if};
use crate::diagnostic::SourceResult;
use crate::runtime::rules::{Event, Interpreter};
use selten_game::tree::MAX_NODES;

const DEEPEST: usize = 64;
/// So many different steps are convincing at any of the depths: e⁻³² is 10⁻¹² shared among them.
const CONVINCING: usize = (2 * 32 * MAX_NODES).isqrt() + 2;
const MOST_STEPS: usize = 4_000_000;
/// Later plays go only this far past the last depth at which a step has come twice.
const AHEAD: usize = 5;
const PLAYS_AT_ONCE: u64 = 256;

/// The interpreter reports its positions.
pub fn refuse_vast_positions(interpreter: &Interpreter) -> SourceResult<()> {
    refuse_if(is_vast(interpreter))
}

fn is_vast(interpreter: &Interpreter) -> SourceResult<bool> {
    // By depth, the steps so far, for as long as none has come twice.
    let mut seen = vec![Some(FxHashSet::default()); DEEPEST];
    let mut taken = 0;
    let mut first = 0;
    loop {
        let shallowest = seen.iter().position(Option::is_some).unwrap_or(0);
        let depth = if first == 0 {
            DEEPEST
        } else {
            DEEPEST.min(shallowest + AHEAD)
        };
        let plays = (first..first + PLAYS_AT_ONCE)
            .into_par_iter()
            .map(|seed| steps(interpreter, seed, depth));
        for play in plays.collect::<SourceResult<Vec<_>>>()? {
            taken += play.len() + 1;
            for (known, step) in seen.iter_mut().zip(play) {
                known.take_if(|known| !known.insert(step));
            }
        }
        let most = seen.iter().flatten().map(FxHashSet::len).max().unwrap_or(0);
        if most >= CONVINCING || most * MOST_STEPS < CONVINCING * taken {
            return Ok(most >= CONVINCING);
        }
        first += PLAYS_AT_ONCE;
    }
}

/// A hash of each of the first steps of one random play.
fn steps(interpreter: &Interpreter, seed: u64, depth: usize) -> SourceResult<Vec<u64>> {
    let mut play = interpreter.start();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut steps = Vec::new();
    let mut last = 0;
    for _ in 0..8 * DEEPEST {
        interpreter.cx.tick()?;
        match interpreter.advance(&mut play)? {
            Event::Moves(moves) => move_at_random(interpreter, &mut play, &moves, &mut random)?,
            Event::Position(position) => {
                play.take_payoffs();
                let now = FxBuildHasher.hash_one(position);
                steps.push(FxBuildHasher.hash_one((std::mem::replace(&mut last, now), now)));
            }
            _ => break,
        }
        if steps.len() == depth {
            break;
        }
    }
    Ok(steps)
}
