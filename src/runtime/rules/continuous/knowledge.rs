//! What is known at one place in a game with continuous moves: what each player has seen, and what the tests have shown.

use std::cmp::Ordering;

use super::Made;
use crate::runtime::rules::Audience;
use selten_game::Label;
use selten_game::continuous::Seen;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Control, Result};

pub const SIGNS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

#[derive(Clone, Default)]
pub struct Knowledge {
    pub by_player: Vec<Observations>,
    pub moves: Vec<Made>,
    /// The draws of chance that somebody has not wholly seen: the player, and the place among the moves.
    pub secrets: Vec<(usize, usize)>,
    /// Whether a player has moved, and not only chance.
    pub has_moved: bool,
    /// Of all the polynomials that were tested.
    pub signs: Vec<(Multivariate, Ordering)>,
    /// Those of them that could have been otherwise.
    pub branchings: Vec<(Multivariate, Ordering)>,
    /// Those and the ends of the intervals.
    pub conditions: System,
}

#[derive(Clone, Default)]
pub struct Observations {
    pub seen: Vec<Seen>,
    /// The players' decisions whose results are among what was seen.
    pub observed: Vec<usize>,
}

impl Observations {
    /// The continuous decisions among what was seen, in order.
    pub fn numbers(&self) -> impl Iterator<Item = usize> + '_ {
        self.seen.iter().filter_map(Seen::number)
    }

    pub fn has_seen(&self, variable: usize) -> bool {
        variable
            .checked_sub(1)
            .is_some_and(|decision| self.seen.contains(&Seen::Number(decision)))
    }
}

impl Knowledge {
    pub fn new(players: usize) -> Knowledge {
        Knowledge {
            by_player: vec![Observations::default(); players],
            ..Knowledge::default()
        }
    }

    pub fn reveal(&mut self, label: &Label, audience: &Audience) {
        for (player, own) in self.by_player.iter_mut().enumerate() {
            if audience.includes(player) {
                own.seen.push(Seen::Label(label.clone()));
            }
        }
    }

    /// Shows the value of a continuous decision again.
    pub fn reveal_number(&mut self, decision: usize, audience: &Audience) {
        for (player, own) in self.by_player.iter_mut().enumerate() {
            if audience.includes(player) && !own.seen.contains(&Seen::Number(decision)) {
                own.seen.push(Seen::Number(decision));
            }
        }
    }

    /// Notes that a move lies in its interval.
    pub fn confine(&mut self, chosen: &Formula, (low, high): (&Formula, Option<&Formula>)) {
        for room in high
            .map(|high| high - chosen)
            .into_iter()
            .chain([chosen - low])
        {
            self.conditions
                .nonnegative
                .extend(room.as_multivariate().cloned());
        }
    }

    /// What is known after a test, for each sign that it may have.
    pub fn after(
        &self,
        test: &Multivariate,
        control: &Control,
    ) -> Result<Vec<(Ordering, Knowledge)>> {
        let mut ways = Vec::new();
        for sign in SIGNS {
            let mut then = self.clone();
            then.conditions.require(test, sign);
            then.signs.push((test.clone(), sign));
            if then.conditions.may_hold(control)? {
                ways.push((sign, then));
            }
        }
        if ways.len() > 1 {
            for (sign, then) in &mut ways {
                then.branchings.push((test.clone(), *sign));
            }
        }
        Ok(ways)
    }
}
