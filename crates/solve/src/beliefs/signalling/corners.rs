//! The corners of the set of equilibria, or of their outcomes, and how they hang together.

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

use super::Solver;
use super::condition::{Condition, Piece};
use super::families::{Clique, reply_to};
use super::search::Plan;
use crate::beliefs::region::{Mix, Point, support};
use crate::beliefs::subsets::is_subset;
use selten_math::linear::dot;
use selten_math::{Error, Result};

/// The most corners that are listed. Beyond it, one is listed for each outcome.
pub const MAX_CORNERS: usize = 100_000;

/// Each corner is a plan's number and the types' payoffs, followed by a reply to every signal.
#[derive(Default)]
pub(super) struct Corners {
    pub listed: IndexSet<(usize, Point)>,
    /// Pairs of corners in one component.
    pub links: Vec<(usize, usize)>,
}

impl Corners {
    /// Adds corners that lie in one convex set, and returns the first.
    fn add(&mut self, plan: usize, points: impl IntoIterator<Item = Point>) -> Option<usize> {
        let numbers: Vec<usize> = points
            .into_iter()
            .map(|point| self.listed.insert_full((plan, point)).0)
            .collect();
        self.links
            .extend(numbers.windows(2).map(|pair| (pair[0], pair[1])));
        numbers.first().copied()
    }

    /// For each corner, a number that those of its component share.
    pub fn components(&self) -> Vec<usize> {
        let mut joined = UnionFind::new(self.listed.len());
        for &(a, b) in &self.links {
            joined.union(a, b);
        }
        joined.into_labeling()
    }
}

/// A convex set of whole equilibria with one plan.
struct Cell {
    plan: usize,
    piece: Piece,
    /// By unsent signal.
    threats: Vec<usize>,
}

impl Solver<'_> {
    /// The types' payoffs and the replies in the order of the signals.
    fn arranged(&self, plan: &Plan, point: &Point) -> Point {
        let order = plan
            .uses
            .iter()
            .map(|used| used.signal)
            .chain(self.unsent_signals(&plan.uses));
        let mut arranged = point.clone();
        order
            .zip(&point[1..])
            .for_each(|(signal, reply)| arranged[signal + 1] = reply.clone());
        arranged
    }

    /// Every corner, unless there are too many.
    pub(super) fn all_corners(&self, plans: &[Plan]) -> Result<Option<Corners>> {
        let mut cells = Vec::new();
        let mut room = MAX_CORNERS;
        for (number, plan) in plans.iter().enumerate() {
            self.control
                .report("sender strategies", number as u64, Some(plans.len() as u64))?;
            let Some(more) = self.cells(number, plan, room)? else {
                return Ok(None);
            };
            room = room.saturating_sub(
                more.iter()
                    .map(|cell| cell.piece.region.corners().len())
                    .sum(),
            );
            cells.extend(more);
        }
        let mut corners = Corners::default();
        let mut firsts = Vec::new();
        for Cell { plan, piece, .. } in &cells {
            self.control.check()?;
            firsts.extend(
                corners.add(
                    *plan,
                    piece
                        .region
                        .corners()
                        .map(|point| self.arranged(&plans[*plan], point)),
                ),
            );
        }
        if self.request.pure {
            return Ok(Some(corners));
        }
        let mut by_replies = rustc_hash::FxHashMap::default();
        for (number, (_, replies)) in corners.listed.iter().enumerate() {
            corners.links.extend(
                by_replies
                    .insert(replies, number)
                    .map(|earlier| (earlier, number)),
            );
        }
        // Cells that a criterion has cut can overlap without sharing a corner.
        for (cut, cell) in cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.piece.bounds.is_empty())
        {
            let components = corners.components();
            for other in (0..cells.len())
                .filter(|&other| components[firsts[other]] != components[firsts[cut]])
            {
                if self.overlap(plans, &cells[other], cell)? {
                    corners.links.push((firsts[cut], firsts[other]));
                }
            }
        }
        Ok(Some(corners))
    }

    fn cells(&self, number: usize, plan: &Plan, room: usize) -> Result<Option<Vec<Cell>>> {
        let tests = Condition::All(
            self.unsent_signals(&plan.uses)
                .map(|m| self.unsent[m].test.clone())
                .collect(),
        );
        let passed = tests.restrict(plan.replies.clone(), self.control)?;
        let mut cells: Vec<Cell> = passed
            .into_iter()
            .map(|piece| Cell {
                plan: number,
                piece,
                threats: vec![],
            })
            .collect();
        for unsent in self.unsent_signals(&plan.uses) {
            let signal = &self.game.signals[unsent];
            let mut longer = Vec::new();
            let mut corners = 0;
            for cell in &cells {
                self.control.check()?;
                for (chosen, threat) in self.unsent[unsent].threats.iter().enumerate() {
                    let mut points = cell.piece.region.corners();
                    let first = &cell
                        .piece
                        .region
                        .corners()
                        .next()
                        .expect("a cell is not empty")[0];
                    if points.all(|point| point[0] == *first) && !threat.deters.holds(first) {
                        continue;
                    }
                    for mut piece in threat
                        .permitted
                        .restrict(cell.piece.clone(), self.control)?
                    {
                        piece.region = piece.region.times(signal.replies, &threat.replies);
                        for (sender, sending) in signal.senders() {
                            let loss = |p: &Point| {
                                &p[0][sender] - dot(&p[p.len() - 1], &sending.sender_payoffs)
                            };
                            piece.region.cut(loss, self.control)?;
                        }
                        if !piece.region.is_empty() {
                            corners += piece.region.corners().len();
                            longer.push(Cell {
                                plan: number,
                                piece,
                                threats: [&cell.threats[..], &[chosen]].concat(),
                            });
                        }
                    }
                }
                if corners > room {
                    return Ok(None);
                }
            }
            cells = longer;
        }
        Ok(Some(cells))
    }

    /// Whether two cells have replies in common.
    fn overlap(&self, plans: &[Plan], a: &Cell, b: &Cell) -> Result<bool> {
        self.control.check()?;
        let mut shared = a.piece.region.clone();
        shared.keep_face(|point| {
            let point = self.arranged(&plans[a.plan], point);
            let mut threats = self.unsent_signals(&plans[b.plan].uses).zip(&b.threats);
            threats.all(|(m, &threat)| {
                is_subset(
                    &support(&point[m + 1]),
                    &self.unsent[m].threats[threat].replies,
                )
            }) && self.suits(&plans[b.plan].uses, &point[0], |signal| {
                Some(&point[signal + 1])
            })
        });
        b.piece.meets(shared, self.control)
    }

    /// Adds the corners of a plan's outcomes, each with one way to deter the unsent signals. Returns the pieces of
    /// those outcomes, each with a corner of its component.
    pub(super) fn add_outcomes(
        &self,
        number: usize,
        plan: &Plan,
        corners: &mut Corners,
    ) -> Result<Vec<(Piece, usize)>> {
        let pieces = self.alone(number, plan)?.pieces;
        let mut groups = UnionFind::new(pieces.len());
        for (a, b) in (0..pieces.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if pieces[a].meets(pieces[b].region.clone(), self.control)? {
                groups.union(a, b);
            }
        }
        let is_inner = |point: &Point| {
            pieces.iter().any(|piece| {
                piece.admits(&point[0]) && piece.region.corners().all(|corner| corner != point)
            })
        };
        let mut firsts = vec![None; pieces.len()];
        for group in (0..pieces.len()).filter(|&piece| groups.find(piece) == piece) {
            let members = (0..pieces.len()).filter(|&piece| groups.find(piece) == group);
            let points = members
                .flat_map(|piece| pieces[piece].region.corners())
                .filter(|point| !is_inner(point));
            let points: Result<Vec<Point>> =
                points.map(|point| self.completed(plan, point)).collect();
            firsts[group] = corners.add(number, points?);
        }
        let placed = pieces
            .iter()
            .enumerate()
            .map(|(place, piece)| Some((piece.clone(), firsts[groups.find(place)]?)));
        Ok(placed.flatten().collect())
    }

    pub(super) fn outcome_corners(&self, plans: &[Plan], cliques: &[Clique]) -> Result<Corners> {
        let mut corners = Corners::default();
        let pieces = plans
            .iter()
            .enumerate()
            .map(|(number, plan)| self.add_outcomes(number, plan, &mut corners));
        let pieces: Vec<_> = pieces.collect::<Result<_>>()?;
        for clique in cliques {
            for point in clique
                .pieces
                .iter()
                .filter_map(|piece| piece.region.corners().next())
            {
                let holder = |&plan: &usize| {
                    pieces[plan]
                        .iter()
                        .find(|(piece, _)| piece.admits(&point[0]))
                };
                let held: Vec<usize> = clique
                    .members
                    .iter()
                    .filter_map(holder)
                    .map(|held| held.1)
                    .collect();
                corners
                    .links
                    .extend(held.windows(2).map(|pair| (pair[0], pair[1])));
            }
        }
        Ok(corners)
    }

    /// A point on the path, with a deterring reply to each other signal.
    fn completed(&self, plan: &Plan, point: &Point) -> Result<Point> {
        let reply = |signal: usize| -> Result<Mix> {
            if let Some(reply) = reply_to(&plan.uses, point, signal) {
                return Ok(reply.clone());
            }
            let mut candidates = Vec::new();
            for threat in self.unsent[signal]
                .threats
                .iter()
                .filter(|threat| threat.deters.holds(&point[0]))
            {
                candidates.extend(self.deterring(signal, &threat.replies, &point[0])?);
            }
            let credible = self.receivers[signal].credible_beliefs(&self.unsent[signal], &point[0]);
            let plainest = candidates.into_iter().min_by_key(|reply| {
                let used = support(reply);
                (
                    !credible.iter().any(|belief| is_subset(&used, &belief.best)),
                    used.len(),
                    used,
                )
            });
            plainest
                .ok_or_else(|| Error::Failed("no reply deters a signal that is not sent".into()))
        };
        [Ok(point[0].clone())]
            .into_iter()
            .chain((0..self.game.signals.len()).map(reply))
            .collect()
    }
}
