//! The size of a tree in which nothing is shared.
//!
//! A few plays are followed side by side, and those that end are replaced from the others. That gives an unbiased
//! estimate of the number of nodes (Knuth, 1975; Rubinstein, 2013). We bet on each estimate being above the limit. On a
//! tree within it the bets are at best fair, so the stake grows by a factor of k with a chance of at most 1/k (Ville, 1939).

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{move_at_random, refuse_if};
use crate::diagnostic::SourceResult;
use crate::runtime::rules::{Event, Interpreter, Moves, Play};
use selten_game::tree::MAX_NODES;

/// The stake at which the tree is refused, and that at which sampling gives up.
const CONVINCING: f64 = 1e12;
const HOPELESS: f64 = 1e-3;
const SHARE_BET: f64 = 0.9;
const PLAYS: usize = 16;
const DEEPEST: usize = 500;
const MOST_MOVES: usize = 200_000;

pub fn refuse_vast_tree(interpreter: &Interpreter) -> SourceResult<()> {
    refuse_if(is_vast(interpreter))
}

fn is_vast(interpreter: &Interpreter) -> SourceResult<bool> {
    let mut sampler = Sampler {
        interpreter,
        random: Xoshiro256PlusPlus::seed_from_u64(0),
        moves: 0,
    };
    let mut stake = 1.0;
    while sampler.moves < MOST_MOVES && (HOPELESS..CONVINCING).contains(&stake) {
        stake *= 1.0 - SHARE_BET + SHARE_BET * sampler.nodes()? / MAX_NODES as f64;
    }
    Ok(stake >= CONVINCING)
}

struct Sampler<'a> {
    interpreter: &'a Interpreter<'a>,
    random: Xoshiro256PlusPlus,
    moves: usize,
}

/// A play that has come to some moves, with the number of ways to make them, and of the nodes that they add.
struct Fork {
    play: Play,
    moves: Moves,
    ways: f64,
    nodes: f64,
}

impl Sampler<'_> {
    /// One estimate. Cutting it short only makes it smaller.
    fn nodes(&mut self) -> SourceResult<f64> {
        let mut forks = Vec::from_iter(self.next_fork(self.interpreter.start())?);
        let mut weight = 1.0;
        let mut nodes = 1.0;
        for _ in 0..DEEPEST {
            nodes += weight * forks.iter().map(|fork| fork.nodes).sum::<f64>();
            if forks.is_empty() || nodes > CONVINCING.sqrt() * MAX_NODES as f64 {
                break;
            }
            let ways: f64 = forks.iter().map(|fork| fork.ways).sum();
            let next = (0..PLAYS).map(|_| self.random_successor(&forks, ways));
            forks = next
                .filter_map(Result::transpose)
                .collect::<SourceResult<_>>()?;
            weight *= ways / PLAYS as f64;
        }
        Ok(nodes)
    }

    fn random_successor(&mut self, forks: &[Fork], ways: f64) -> SourceResult<Option<Fork>> {
        let mut left = self.random.random::<f64>() * ways;
        let is_drawn = |fork: &&Fork| {
            left -= fork.ways;
            left < 0.0
        };
        let fork = forks.iter().find(is_drawn).unwrap_or(&forks[0]);
        let mut play = fork.play.clone();
        self.moves += fork.moves.len();
        move_at_random(self.interpreter, &mut play, &fork.moves, &mut self.random)?;
        self.next_fork(play)
    }

    fn next_fork(&self, mut play: Play) -> SourceResult<Option<Fork>> {
        for _ in 0..DEEPEST {
            self.interpreter.cx.tick()?;
            match self.interpreter.advance(&mut play)? {
                Event::Reveal { .. } | Event::Position(_) => {}
                Event::Moves(moves) => {
                    let mut ways = 1.0;
                    let mut nodes = 0.0;
                    for one in &moves {
                        ways *= one.count()? as f64;
                        nodes += ways;
                    }
                    return Ok(Some(Fork {
                        play,
                        moves,
                        ways,
                        nodes,
                    }));
                }
                _ => break,
            }
        }
        Ok(None)
    }
}
