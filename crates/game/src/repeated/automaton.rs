//! One player's strategy in a repeated game, as a finite automaton.

use crate::{Label, Table};
use indexmap::IndexSet;
use selten_math::{Error, Rational};
use std::sync::Arc;

/// The most that an automaton's states times the stage game's cells may be.
pub const MAX_TRANSITIONS: usize = 5_000_000;

/// It starts in state 0, and is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    pub states: Arc<[Label]>,
    /// By state, by action.
    pub mixes: Arc<[Vec<Rational>]>,
    /// By state, by the cell that was played.
    pub next: Arc<[Vec<u32>]>,
}

impl Automaton {
    /// Lists the states that any play can lead to. `rule` gives a state's mix and the next state after each cell.
    pub fn explore<E: From<Error>>(
        stage: &Table,
        start: Label,
        mut rule: impl FnMut(&Label) -> Result<(Vec<Rational>, Vec<Label>), E>,
    ) -> Result<Automaton, E> {
        let mut states = IndexSet::from([start]);
        let mut mixes = Vec::new();
        let mut next = Vec::new();
        while let Some(state) = states.get_index(mixes.len()) {
            if states.len() > 1 && states.len() * stage.cells() > MAX_TRANSITIONS {
                let message = format!(
                    "this strategy has more than {MAX_TRANSITIONS} transitions, which is the limit"
                );
                return Err(Error::Limit(message).into());
            }
            let (mix, targets) = rule(state)?;
            mixes.push(mix);
            next.push(
                targets
                    .into_iter()
                    .map(|target| states.insert_full(target).0 as u32)
                    .collect(),
            );
        }
        Ok(Automaton {
            states: states.into_iter().collect(),
            mixes: mixes.into(),
            next: next.into(),
        })
    }

    pub fn always(stage: &Table, mix: Vec<Rational>) -> Automaton {
        Automaton {
            states: [Label::text("Always")].into(),
            mixes: [mix].into(),
            next: [vec![0; stage.cells()]].into(),
        }
    }
}

impl Automaton {
    /// With this chance, each action is replaced by one of the others, evenly.
    pub fn with_noise(&self, noise: &Rational) -> Automaton {
        let mut mixes = self.mixes.to_vec();
        for mix in mixes.iter_mut().filter(|mix| mix.len() > 1) {
            let slip = noise / Rational::from(mix.len() - 1);
            for odds in mix {
                *odds = (Rational::ONE - noise) * &*odds + &slip * (Rational::ONE - &*odds);
            }
        }
        Automaton {
            mixes: mixes.into(),
            ..self.clone()
        }
    }
}
