//! The corners of the set of outcomes, each with just one way to deter the signals that are not sent.

use super::Solver;
use super::condition::ReplySet;
use super::corners::Corners;
use super::families::{Clique, reply_to};
use super::sender::Strategy;
use crate::beliefs::region::{Mix, Point, support};
use crate::set::Links;
use selten_math::{Error, Rational, Result};

/// Whether a corner of one of some overlapping sets lies in another without being a corner there.
fn is_inner(point: &Point, sets: &[ReplySet]) -> bool {
    sets.iter()
        .any(|set| set.admits(&point[0]) && set.region.corners().all(|corner| corner != point))
}

impl Solver<'_> {
    pub(super) fn outcome_corners(
        &self,
        strategies: &[Strategy],
        cliques: &[Clique],
    ) -> Result<Corners> {
        let mut corners = Corners::default();
        let mut placed = Vec::new();
        for (number, strategy) in strategies.iter().enumerate() {
            placed.push(self.add_outcomes(number, strategy, &mut corners)?);
        }

        // Replies that suit a whole clique join the sets of its members that hold them.
        for clique in cliques {
            for point in clique
                .replies
                .iter()
                .filter_map(|set| set.region.corners().next())
            {
                let mut joined = Vec::new();
                for &member in &clique.members {
                    let holder = placed[member].iter().find(|(set, _)| set.admits(&point[0]));
                    joined.extend(holder.map(|&(_, corner)| corner));
                }
                corners.link(&joined);
            }
        }
        Ok(corners)
    }

    /// Adds the corners of a strategy's outcomes. Returns its sets of replies, each with a corner of its component.
    pub(super) fn add_outcomes(
        &self,
        number: usize,
        strategy: &Strategy,
        corners: &mut Corners,
    ) -> Result<Vec<(ReplySet, usize)>> {
        // Sets that overlap are in one component.
        let sets = self.survivors(&strategy.sent, strategy.replies.clone())?;
        let mut links = Links::new(sets.len());
        for later in 0..sets.len() {
            for earlier in 0..later {
                if sets[later].meets(sets[earlier].region.clone(), self.control)? {
                    links.join(later, earlier);
                }
            }
        }

        // Each component has the corners of its sets that are not inside another.
        let groups = links.components();
        let mut firsts = vec![None; groups.count()];
        for (group, first) in firsts.iter_mut().enumerate() {
            let members = (0..sets.len()).filter(|&set| groups.of(set) == group);
            let mut points = Vec::new();
            for point in members.flat_map(|set| sets[set].region.corners()) {
                if !is_inner(point, &sets) {
                    points.push(self.completed(strategy, point)?);
                }
            }
            *first = corners.add(number, points);
        }

        let placed = sets.into_iter().enumerate();
        let placed = placed.filter_map(|(place, set)| Some((set, firsts[groups.of(place)]?)));
        Ok(placed.collect())
    }

    /// A point on the path, with a deterring reply to each other signal.
    fn completed(&self, strategy: &Strategy, point: &Point) -> Result<Point> {
        let payoffs = &point[0];
        let mut completed = vec![payoffs.clone()];
        for signal in 0..self.game.signals.len() {
            completed.push(match reply_to(&strategy.sent, point, signal) {
                Some(reply) => reply.clone(),
                None => self.plainest_deterrent(signal, payoffs)?,
            });
        }
        Ok(completed)
    }

    fn plainest_deterrent(&self, signal: usize, payoffs: &[Rational]) -> Result<Mix> {
        let mut candidates = Vec::new();
        for threat in &self.off_path[signal].threats {
            if threat.deters.holds(payoffs) {
                candidates.extend(self.deterring(signal, &threat.replies, payoffs)?);
            }
        }

        // Prefer a reply that a credible belief supports, and then one that mixes few and early actions.
        let credible = self.credible_beliefs(signal, payoffs);
        let plainest = candidates.into_iter().min_by_key(|reply| {
            let used = support(reply);
            let is_credible = credible.iter().any(|belief| belief.supports(&used));
            (!is_credible, used.len(), used)
        });
        plainest.ok_or_else(|| Error::Failed("no reply deters a signal that is not sent".into()))
    }
}
