//! Where Lemke's path starts, and in which order it takes up the sets. No one way is short in every game, so two take
//! turns.
//!
//! - Set by set, from the last up, as in backward induction. Later play has then settled before an earlier move changes
//!   the beliefs on which it rests. In a game of reputation that takes a few pivots for each move, while a path that
//!   takes up all sets at once undoes its own work again and again.
//! - All at once, from the best responses to a prior, which is the tracing procedure (von Stengel, van den Elzen and
//!   Talman, "Computing normal form perfect equilibria for extensive two-person games", 2002).

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Lcp;
use super::lemke::{Prior, REGRET, WEIGHT};
use selten_math::pivot::Start;
use selten_math::{Control, Rational, Result};

/// The most rounds of regret matching that make a prior.
const MAX_ROUNDS: usize = 500;
/// A regret against the prior is raised by about this share of what is at stake, so that none is zero.
const NOISE: f64 = 1e-4;

/// The first attempt needs no prior: it starts from each set's first action.
pub(super) fn start(lcp: &Lcp, attempt: u32, control: &Control) -> Result<Start> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(attempt.into());
    let moves = lcp.earnings.len();
    let mut rates = vec![None; moves];
    if attempt == 0 {
        for own in lcp.sets.iter().flat_map(|set| set.moves.clone().skip(1)) {
            rates[own] = Some(random.random_range(0.5..1.5));
        }
    } else {
        let prior = Prior::learned(lcp, moves.min(MAX_ROUNDS), &mut random, control)?;
        for (rate, regret) in rates.iter_mut().zip(prior.regrets()) {
            let noise = NOISE * random.random_range(0.5..1.5);
            *rate = regret.map(|regret| regret.amount + noise * regret.stake);
        }
    }

    // One move of each set is made at the start, and the artificial variable adds to the others' regrets.
    let mut basic = vec![WEIGHT; moves];
    let mut stages = Vec::new();
    for infoset in last_first(lcp) {
        let mut stage = Vec::new();
        for own in lcp.sets[infoset].moves.clone() {
            if let Some(rate) = rates[own] {
                basic[own] = REGRET;
                stage.push((own, Rational::from_f64(rate).unwrap_or(Rational::ONE)));
            }
        }
        if !stage.is_empty() {
            stages.push(stage);
        }
    }
    if attempt % 2 == 1 {
        stages = vec![stages.concat()];
    }

    let rows = 0..moves + lcp.sets.len();
    let shift = rows.map(|row| (row, random.random_range(1_i64 << 29..1 << 30).into()));
    Ok(Start {
        basic,
        stages,
        shift: shift.collect(),
    })
}

/// The sets in the order in which a depth-first search leaves them: each soon after those that follow it.
fn last_first(lcp: &Lcp) -> Vec<usize> {
    let mut order = Vec::with_capacity(lcp.sets.len());
    let mut is_seen = vec![false; lcp.sets.len()];
    let mut pending = Vec::from_iter((0..lcp.sets.len()).rev().map(|infoset| (infoset, false)));
    while let Some((infoset, is_left)) = pending.pop() {
        if is_left {
            order.push(infoset);
        } else if !is_seen[infoset] {
            is_seen[infoset] = true;
            pending.push((infoset, true));
            let later = lcp.sets[infoset].next.iter().rev();
            pending.extend(later.map(|&next| (next, false)));
        }
    }
    order
}
