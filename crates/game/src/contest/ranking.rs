//! What the tests of one piece of the payoffs tell of the players' actions: their order, and the parts that they lie in.

use std::cmp::Ordering;

use itertools::iproduct;

/// The parts are numbered from 0, so that the even ones are points.
#[derive(Clone)]
pub(super) struct Ranking {
    /// By two players: `Less` if the first's action is lower, and `Equal` if it is known to be no higher.
    order: Vec<Vec<Option<Ordering>>>,
    /// By player and part: whether the action may lie there.
    pub may_lie: Vec<Vec<bool>>,
}

impl Ranking {
    pub fn new(players: usize, parts: usize) -> Ranking {
        Ranking {
            order: vec![vec![None; players]; players],
            may_lie: vec![vec![true; parts]; players],
        }
    }

    /// Notes how the first's action compares with the second's.
    pub fn require(&mut self, first: usize, second: usize, order: Ordering) {
        if order.is_le() {
            self.note(first, second, order);
        }
        if order.is_ge() {
            self.note(second, first, order.reverse());
        }
    }

    fn note(&mut self, first: usize, second: usize, order: Ordering) {
        let known = &mut self.order[first][second];
        *known = Some(known.map_or(order, |known| known.min(order)));
    }

    /// Adds all that follows, by Warshall's method. It is false if the order contradicts itself.
    pub fn close(&mut self) -> bool {
        let players = self.order.len();
        for middle in 0..players {
            for (first, last) in iproduct!(0..players, 0..players) {
                if let Some((a, b)) = self.order[first][middle].zip(self.order[middle][last]) {
                    self.note(first, last, a.min(b));
                }
            }
        }
        (0..players).all(|own| self.order[own][own] != Some(Ordering::Less))
    }

    fn is_tied(&self, first: usize, second: usize) -> bool {
        self.order[first][second].is_some() && self.order[second][first].is_some()
    }

    pub fn has_ties(&self) -> bool {
        let players = self.order.len();
        (0..players).any(|first| (0..first).any(|second| self.is_tied(first, second)))
    }

    /// By player, how their action is known to compare with that of one player who is in this part.
    ///
    /// Nothing if that cannot be. Unless `at_points`, the rivals are in the open stretches.
    pub fn seen_from(
        &self,
        player: usize,
        part: usize,
        at_points: bool,
    ) -> Option<Vec<Option<Ordering>>> {
        let mut parts = Vec::new();
        for (other, may_lie) in self.may_lie.iter().enumerate() {
            let is_allowed = |&own: &usize| match other == player {
                true => own == part,
                false => at_points || own % 2 == 1,
            };
            let possible = (0..may_lie.len()).filter(|&own| may_lie[own]);
            parts.push(Vec::from_iter(possible.filter(is_allowed)));
        }
        while self.narrow(&mut parts)? {}

        let mut orders = Vec::new();
        for (other, own) in parts.iter().enumerate() {
            orders.push(
                if self.is_tied(other, player) || (part.is_multiple_of(2) && *own == [part]) {
                    Some(Ordering::Equal)
                } else if self.order[other][player] == Some(Ordering::Less) || *own.last()? < part {
                    Some(Ordering::Less)
                } else if self.order[player][other] == Some(Ordering::Less) || own[0] > part {
                    Some(Ordering::Greater)
                } else {
                    None
                },
            );
        }
        orders[player] = None;
        Some(orders)
    }

    /// Strikes out the parts that the order rules out, and says whether there were any. Nothing if a player has none left.
    fn narrow(&self, parts: &mut [Vec<usize>]) -> Option<bool> {
        let mut has_struck = false;
        for first in 0..parts.len() {
            for second in 0..parts.len() {
                let Some(order) = self.order[first][second].filter(|_| first != second) else {
                    continue;
                };

                // Two actions that differ cannot share a point.
                let fits = |low: usize, high: usize| {
                    low < high || (low == high && (order.is_eq() || low % 2 == 1))
                };
                let before = parts[first].len() + parts[second].len();
                let highest = *parts[second].last()?;
                parts[first].retain(|&own| fits(own, highest));
                let lowest = *parts[first].first()?;
                parts[second].retain(|&own| fits(lowest, own));
                has_struck |= parts[first].len() + parts[second].len() < before;
            }
        }
        parts
            .iter()
            .all(|own| !own.is_empty())
            .then_some(has_struck)
    }
}
