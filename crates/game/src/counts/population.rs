//! Players in classes, whose members have the same actions and can change places.

use std::ops::Range;

use super::multinomial;
use crate::Label;
use selten_math::{Error, Integer, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    /// In order.
    pub members: Vec<usize>,
    pub actions: Vec<Label>,
}

/// A tally has a *place* for each action of each class, class by class.
#[derive(Clone, Debug)]
pub struct Population {
    players: Vec<Label>,
    classes: Vec<Class>,
    class_of: Vec<usize>,
    places: Vec<Range<usize>>,
}

impl Population {
    pub fn new(players: Vec<Label>, classes: Vec<Class>) -> Result<Population> {
        let mut members: Vec<(usize, usize)> = classes
            .iter()
            .enumerate()
            .flat_map(|(class, own)| own.members.iter().map(move |&member| (member, class)))
            .collect();
        members.sort_unstable();
        let is_empty = |class: &Class| class.members.is_empty() || class.actions.is_empty();
        if players.is_empty()
            || classes.iter().any(is_empty)
            || !members.iter().map(|own| own.0).eq(0..players.len())
        {
            return Err(Error::Invalid(
                "a game needs a player, and each player needs one class and an action".into(),
            ));
        }
        let places = ranges(
            &classes
                .iter()
                .map(|class| class.actions.len())
                .collect::<Vec<_>>(),
        );
        Ok(Population {
            players,
            classes,
            class_of: members.into_iter().map(|own| own.1).collect(),
            places,
        })
    }

    pub fn players(&self) -> &[Label] {
        &self.players
    }

    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    pub fn class_of(&self, player: usize) -> usize {
        self.class_of[player]
    }

    pub fn actions(&self, player: usize) -> &[Label] {
        &self.classes[self.class_of[player]].actions
    }

    /// By class.
    pub fn places(&self) -> &[Range<usize>] {
        &self.places
    }

    pub fn place(&self, player: usize, action: usize) -> usize {
        self.places[self.class_of[player]].start + action
    }

    /// The tally of one action for each player.
    pub fn tally(&self, actions: &[usize]) -> Vec<usize> {
        let mut tally = vec![0; self.places.last().map_or(0, |last| last.end)];
        for (player, &action) in actions.iter().enumerate() {
            tally[self.place(player, action)] += 1;
        }
        tally
    }

    /// An action for each player. In each class, the earlier members take the earlier actions.
    pub fn assign(&self, tally: &[usize]) -> Vec<usize> {
        let mut actions = vec![0; self.players.len()];
        for (class, places) in self.classes.iter().zip(&self.places) {
            let taken = tally[places.clone()]
                .iter()
                .enumerate()
                .flat_map(|(action, &count)| std::iter::repeat_n(action, count));
            for (&member, action) in class.members.iter().zip(taken) {
                actions[member] = action;
            }
        }
        actions
    }

    /// The next profile in dictionary order that has the same tally, if there is one and the players are one class.
    pub fn next_permutation(actions: &mut [usize]) -> bool {
        let Some(rise) = (1..actions.len()).rfind(|&player| actions[player - 1] < actions[player])
        else {
            return false;
        };
        actions[rise..].reverse();
        let successor = rise + actions[rise..].partition_point(|&own| own <= actions[rise - 1]);
        actions.swap(rise - 1, successor);
        true
    }

    /// How many profiles have this tally.
    pub fn arrangements(&self, tally: &[usize]) -> Integer {
        let by_class = self.places.iter().map(|places| &tally[places.clone()]);
        by_class.map(multinomial).product()
    }
}

/// The places of each block's actions, when blocks of these sizes stand one after another.
pub fn ranges(sizes: &[usize]) -> Vec<Range<usize>> {
    let mut ranges = Vec::with_capacity(sizes.len());
    let mut start = 0;
    for size in sizes {
        ranges.push(start..start + size);
        start += size;
    }
    ranges
}
