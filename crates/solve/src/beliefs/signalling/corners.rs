//! The corners of the set of equilibria, and how they hang together.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Solver;
use super::condition::{Condition, ReplySet};
use super::sender::Strategy;
use crate::beliefs::region::{Point, support};
use crate::beliefs::subsets::is_subset;
use crate::set::{Components, Links};
use selten_math::Result;
use selten_math::linear::dot;

/// The most corners that are listed. Beyond it, one is listed for each outcome.
pub const MAX_CORNERS: usize = 100_000;

/// Each corner is the number of the sender's strategy, and the types' payoffs followed by a reply to every signal.
#[derive(Default)]
pub(super) struct Corners {
    pub listed: IndexSet<(usize, Point)>,
    /// Pairs of corners in one component.
    pub links: Vec<(usize, usize)>,
}

impl Corners {
    /// Adds corners that lie in one convex set, and returns the first.
    pub fn add(
        &mut self,
        strategy: usize,
        points: impl IntoIterator<Item = Point>,
    ) -> Option<usize> {
        let numbers: Vec<usize> = points
            .into_iter()
            .map(|point| self.listed.insert_full((strategy, point)).0)
            .collect();
        self.link(&numbers);
        numbers.first().copied()
    }

    /// Puts some corners in one component.
    pub fn link(&mut self, corners: &[usize]) {
        self.links
            .extend(corners.windows(2).map(|pair| (pair[0], pair[1])));
    }

    /// For each corner, a number that those of its component share.
    pub fn components(&self) -> Components {
        let mut joined = Links::new(self.listed.len());
        for &(a, b) in &self.links {
            joined.join(a, b);
        }
        joined.components()
    }
}

/// A convex set of whole equilibria with one strategy of the sender.
struct Cell {
    strategy: usize,
    /// The replies to the sent signals come first, and those to the others after them.
    replies: ReplySet,
    /// By unsent signal.
    threats: Vec<usize>,
}

impl Cell {
    fn corner_count(&self) -> usize {
        self.replies.region.corners().len()
    }
}

impl Solver<'_> {
    /// A cell's point, with the replies in the order of the signals.
    fn arranged(&self, strategy: &Strategy, point: &Point) -> Point {
        let sent = strategy.sent.iter().map(|own| own.signal);
        let order = sent.chain(self.unsent_signals(&strategy.sent));
        let mut arranged = point.clone();
        for (signal, reply) in order.zip(&point[1..]) {
            arranged[signal + 1] = reply.clone();
        }
        arranged
    }

    /// Every corner, unless there are too many.
    pub(super) fn all_corners(&self, strategies: &[Strategy]) -> Result<Option<Corners>> {
        let mut cells = Vec::new();
        let mut room = MAX_CORNERS;
        for (number, strategy) in strategies.iter().enumerate() {
            let total = Some(strategies.len() as u64);
            self.control
                .report("sender strategies", number as u64, total)?;
            let Some(more) = self.cells(number, strategy, room)? else {
                return Ok(None);
            };
            room = room.saturating_sub(more.iter().map(Cell::corner_count).sum());
            cells.extend(more);
        }

        // Each cell is convex, so its first corner stands for its component.
        let mut corners = Corners::default();
        let mut firsts = Vec::new();
        for cell in &cells {
            self.control.check()?;
            let strategy = &strategies[cell.strategy];
            let points = cell.replies.region.corners();
            firsts.extend(corners.add(
                cell.strategy,
                points.map(|own| self.arranged(strategy, own)),
            ));
        }

        // Two strategies that suit the same replies can be mixed.
        let mut by_replies = FxHashMap::default();
        for (number, (_, replies)) in corners.listed.iter().enumerate() {
            if let Some(earlier) = by_replies.insert(replies, number) {
                corners.links.push((earlier, number));
            }
        }

        // Cells that a criterion has cut can overlap without sharing a corner.
        for (cell, &first) in cells.iter().zip(&firsts) {
            if cell.replies.bounds.is_empty() {
                continue;
            }
            let components = corners.components();
            for (other, &other_first) in cells.iter().zip(&firsts) {
                let is_apart = components.of(other_first) != components.of(first);
                if is_apart && self.overlap(strategies, other, cell)? {
                    corners.links.push((first, other_first));
                }
            }
        }
        Ok(Some(corners))
    }

    /// The cells of one strategy, unless they have more than `room` corners.
    fn cells(&self, number: usize, strategy: &Strategy, room: usize) -> Result<Option<Vec<Cell>>> {
        // Start from the replies on the path that pass the criterion's test of the outcome.
        let unsent = self.unsent_signals(&strategy.sent);
        let tests = Condition::All(unsent.map(|own| self.off_path[own].test.clone()).collect());
        let mut cells = Vec::new();
        for replies in tests.restrict(strategy.replies.clone(), self.control)? {
            cells.push(Cell {
                strategy: number,
                replies,
                threats: Vec::new(),
            });
        }

        // Each unsent signal multiplies the cells by the ways to deter it.
        for signal in self.unsent_signals(&strategy.sent) {
            let mut longer = Vec::new();
            let mut corners = 0;
            for cell in &cells {
                self.control.check()?;
                let more = self.with_threats(cell, signal)?;
                corners += more.iter().map(Cell::corner_count).sum::<usize>();
                if corners > room {
                    return Ok(None);
                }
                longer.extend(more);
            }
            cells = longer;
        }
        Ok(Some(cells))
    }

    /// The cells that add to one a reply that deters an unsent signal.
    fn with_threats(&self, cell: &Cell, unsent: usize) -> Result<Vec<Cell>> {
        let signal = &self.game.signals[unsent];
        let fixed = cell.replies.fixed_payoffs();
        let mut cells = Vec::new();
        for (chosen, threat) in self.off_path[unsent].threats.iter().enumerate() {
            if fixed.is_some_and(|payoffs| !threat.deters.holds(payoffs)) {
                continue;
            }
            for mut replies in threat
                .permitted
                .restrict(cell.replies.clone(), self.control)?
            {
                // Keep the mixtures of the threat's replies that pay no type more than it has.
                replies.region = replies.region.times(signal.replies, &threat.replies);
                for (sender, sending) in signal.senders() {
                    let paid = &sending.sender_payoffs;
                    replies.region.cut(
                        |point| &point[0][sender] - dot(&point[point.len() - 1], paid),
                        self.control,
                    )?;
                }
                if !replies.region.is_empty() {
                    cells.push(Cell {
                        strategy: cell.strategy,
                        replies,
                        threats: [&cell.threats[..], &[chosen]].concat(),
                    });
                }
            }
        }
        Ok(cells)
    }

    /// Whether two cells have replies in common.
    fn overlap(&self, strategies: &[Strategy], first: &Cell, second: &Cell) -> Result<bool> {
        self.control.check()?;
        let strategy = &strategies[second.strategy];
        let mut shared = first.replies.region.clone();
        shared.keep_face(|point| {
            let point = self.arranged(&strategies[first.strategy], point);
            for (signal, &threat) in self.unsent_signals(&strategy.sent).zip(&second.threats) {
                let allowed = &self.off_path[signal].threats[threat].replies;
                if !is_subset(&support(&point[signal + 1]), allowed) {
                    return false;
                }
            }
            self.suits(strategy, &point[0], |signal| Some(&point[signal + 1]))
        });
        second.replies.meets(shared, self.control)
    }
}
