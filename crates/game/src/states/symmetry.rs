//! Which players at which stages face the same problem, found by colour refinement (Weisfeiler and Leman, 1968).
//!
//! An *agent* is one player at one stage. Two are alike if each action pays them the same, and leads to alike agents of
//! theirs with the same probabilities, against each choice of alike opponents. Actions correspond by position. If alike
//! agents play alike, they have the same best responses. So an equilibrium in which they do always exists.

use super::{Numbers, Stages};
use indexmap::IndexSet;
use itertools::Itertools;
use selten_math::{Control, Rational, Result};
use std::collections::BTreeMap;
use std::hash::Hash;

/// Probabilities in floats are compared to this many parts.
const RESOLUTION: f64 = 1e8;

/// A cell, as one agent sees it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Prospect<'a> {
    action: usize,
    /// Each other player's class and action, in order.
    others: Vec<(usize, usize)>,
    payoff: &'a Rational,
    /// By the class of the player's next agent.
    next: BTreeMap<usize, Rational>,
}

impl Stages {
    /// By stage and player, the class of alike agents; nothing unless the players can change places.
    pub fn symmetry(&self, control: &Control) -> Result<Option<Vec<usize>>> {
        self.refined(|_, _| (), control)
    }

    /// Whether the players can change places, and their strategies with them.
    pub fn is_symmetric_profile(&self, profile: &Numbers, control: &Control) -> Result<bool> {
        let rounded = |at: usize| match profile {
            Numbers::Exact(profile) => profile[at].clone(),
            Numbers::Approximate(profile) => {
                Rational::from((profile[at] * RESOLUTION).round() as i64)
            }
        };
        let classes = self.refined(
            |stage, player| self.moves(stage, player).map(rounded).collect_vec(),
            control,
        )?;
        Ok(classes.is_some())
    }

    /// Agents with different `marks` are never alike.
    fn refined<Mark: Hash + Eq>(
        &self,
        mark: impl Fn(usize, usize) -> Mark,
        control: &Control,
    ) -> Result<Option<Vec<usize>>> {
        let firsts = self.agents().map(|(stage, player)| {
            (
                self.begins_state(stage),
                self.discount(player),
                mark(stage, player),
            )
        });
        let mut classes = numbered(firsts);

        // Classes are split until they stay as they are, or until some player has more of one than another has.
        while self.is_balanced(&classes) {
            let mut views = Vec::with_capacity(classes.len());
            for ((stage, player), class) in self.agents().zip(&classes) {
                control.check()?;
                let cells = self
                    .cells(stage)
                    .map(|cell| self.prospect(stage, cell, player, &classes));
                views.push((*class, cells.sorted().collect_vec()));
            }
            let finer = numbered(views.into_iter());
            if finer == classes {
                return Ok(Some(classes));
            }
            classes = finer;
        }
        Ok(None)
    }

    fn is_balanced(&self, classes: &[usize]) -> bool {
        let by_player = (0..self.players()).map(|player| {
            classes[player..]
                .iter()
                .step_by(self.players())
                .sorted()
                .collect_vec()
        });
        by_player.into_iter().all_equal()
    }

    fn prospect(
        &self,
        stage: usize,
        cell: usize,
        player: usize,
        classes: &[usize],
    ) -> Prospect<'_> {
        let players = self.players();
        let others = (0..players).filter(|&other| other != player);
        let others = others.map(|other| {
            (
                classes[stage * players + other],
                self.action_at(stage, cell, other),
            )
        });
        let mut next = BTreeMap::<usize, Rational>::new();
        for (successor, odds) in self.successors(cell) {
            *next
                .entry(classes[*successor as usize * players + player])
                .or_default() += odds;
        }
        Prospect {
            action: self.action_at(stage, cell, player),
            others: others.sorted().collect(),
            payoff: &self.payoffs(cell)[player],
            next,
        }
    }
}

/// Equal items get one number, in the order of their first appearance.
fn numbered<T: Hash + Eq>(items: impl Iterator<Item = T>) -> Vec<usize> {
    let mut distinct = IndexSet::new();
    items.map(|item| distinct.insert_full(item).0).collect()
}
