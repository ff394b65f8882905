//! A game with states, together with what its players' automata remember.
//!
//! The product is again a game with states, and in it the automata are Markov strategies. So all that is known of those
//! applies to strategies with memory.

use super::{Stages, StagesBuilder, States};
use crate::repeated::{MAX_JOINT_STATES, Reach};
use indexmap::IndexSet;
use selten_math::{Control, Error, Rational};
use std::hash::Hash;

/// One player's automaton. Its memories are numbered, and it starts with 0.
pub trait Memory {
    type Error: From<Error>;

    fn mix(&mut self, memory: usize, stage: usize) -> Result<Vec<Rational>, Self::Error>;

    /// What it remembers once the cell has been played.
    fn next(&mut self, memory: usize, stage: usize, cell: usize) -> Result<usize, Self::Error>;
}

/// A stage of the product.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    /// In the game itself.
    pub stage: usize,
    /// By player.
    pub memories: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct ProductGame {
    /// A cell that is out of reach ends the game.
    pub stages: Stages,
    /// What the automata play.
    pub profile: Vec<Rational>,
    /// The probabilities of the first stages, in which play starts.
    pub start: Vec<Rational>,
    /// By stage.
    pub situations: Vec<Situation>,
    /// By stage: the stage and its cell, counted from 0, through which it was first reached.
    origins: Vec<Option<(usize, usize)>>,
}

impl ProductGame {
    /// Each state of the game must be one stage.
    pub fn new<M: Memory>(
        game: &States,
        automata: &mut [M],
        reach: Reach,
        control: &Control,
    ) -> Result<ProductGame, M::Error> {
        let base = game.stages();
        let mut situations = IndexSet::new();
        let mut start = Vec::new();
        for (state, odds) in game.start() {
            situations.insert(Situation {
                stage: game.root(*state),
                memories: vec![0; automata.len()],
            });
            start.push(odds.clone());
        }

        // Breadth first: the situations are their own queue.
        let mut origins = vec![None; situations.len()];
        let mut profile = Vec::new();
        let mut builder = StagesBuilder::new(base.discounts.clone())?;
        while let Some(Situation { stage, memories }) =
            situations.get_index(builder.count()).cloned()
        {
            let number = builder.count();
            control.report("states", number as u64, None)?;
            require_few(situations.len())?;
            builder.stage(true, &base.sizes(stage))?;
            let mut mixes = Vec::new();
            for (automaton, &memory) in automata.iter_mut().zip(&memories) {
                mixes.push(automaton.mix(memory, stage)?);
            }

            for (place, cell) in base.cells(stage).enumerate() {
                let mut successors = Vec::new();
                if is_within(reach, base, stage, cell, &mixes) && !base.successors(cell).is_empty()
                {
                    let moved = automata
                        .iter_mut()
                        .zip(&memories)
                        .map(|(automaton, &memory)| automaton.next(memory, stage, cell));
                    let memories = moved.collect::<Result<Vec<_>, _>>()?;
                    successors = numbered(base.successors(cell), &memories, &mut situations);
                    origins.resize(situations.len(), Some((number, place)));
                }
                builder.cell(base.payoffs(cell), successors)?;
            }
            profile.extend(mixes.into_iter().flatten());
        }

        Ok(ProductGame {
            stages: builder.finish()?,
            profile,
            start,
            situations: situations.into_iter().collect(),
            origins,
        })
    }

    /// The rounds of a shortest history that leads to a stage: each one's stage of the game itself, and its cell from 0.
    pub fn history(&self, stage: usize) -> Vec<(usize, usize)> {
        let steps =
            std::iter::successors(self.origins[stage], |&(earlier, _)| self.origins[earlier]);
        let mut rounds =
            Vec::from_iter(steps.map(|(earlier, cell)| (self.situations[earlier].stage, cell)));
        rounds.reverse();
        rounds
    }

    /// The mean of a quantity over the stages in which play starts.
    pub fn at_start(&self, quantity: impl Fn(usize) -> Rational) -> Rational {
        self.start
            .iter()
            .enumerate()
            .map(|(stage, odds)| odds * quantity(stage))
            .sum()
    }
}

/// The situations that follow a cell. New ones get the next numbers.
fn numbered(
    successors: &[(u32, Rational)],
    memories: &[usize],
    situations: &mut IndexSet<Situation>,
) -> Vec<(u32, Rational)> {
    let mut numbered = Vec::new();
    for (next, odds) in successors {
        let (found, _) = situations.insert_full(Situation {
            stage: *next as usize,
            memories: memories.to_vec(),
        });
        numbered.push((found as u32, odds.clone()));
    }
    numbered
}

fn is_within(
    reach: Reach,
    game: &Stages,
    stage: usize,
    cell: usize,
    mixes: &[Vec<Rational>],
) -> bool {
    let mut deviators = (0..mixes.len())
        .filter(|&player| mixes[player][game.action_at(stage, cell, player)].is_zero());
    deviators.all(|player| reach == Reach::All || reach == Reach::Deviations(player))
}

fn require_few(situations: usize) -> Result<(), Error> {
    if situations > MAX_JOINT_STATES {
        return Err(Error::Limit(format!(
            "together the game and the strategies have more than {MAX_JOINT_STATES} states, which is the limit"
        )));
    }
    Ok(())
}
