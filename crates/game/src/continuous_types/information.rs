//! What the mover at a decision knows of the moves before it, as the tree alone shows.

use crate::continuous::{Continuous, Decision, Law, Node, Range, variable};
use selten_math::polynomial::Formula;
use selten_math::systems::System;
use selten_math::{Error, Rational, Result};

/// The decisions that come before one on some play. Each list is in order.
#[derive(Clone, Debug, Default)]
pub struct Information {
    /// The mover's own.
    pub own: Vec<usize>,
    /// Those of `own` that are made at once with it.
    pub joint: Vec<usize>,
    /// The players' moves that it sees, and whose movers knew nothing that it does not. They tell it nothing else.
    pub public: Vec<usize>,
    /// The others that it sees.
    pub signals: Vec<usize>,
    /// The draws that it sees.
    pub seen_draws: Vec<usize>,
    /// The draws that it does not see, but that the mover of a signal did.
    pub signalled_draws: Vec<usize>,
}

impl Decision {
    /// How far a choice lies above the low end of its interval or support and below the top, after the moves seen.
    pub fn margins(
        &self,
        choice: &Formula,
        seen: &dyn Fn(usize) -> Option<Formula>,
    ) -> Result<Vec<Formula>> {
        let [low, high] = match &self.range {
            Range::Interval(low, high) => [Some(low.clone()), high.clone()],
            Range::Draw { law, .. } => law.ends(),
            Range::Actions(_) => [None, None],
        };
        let mut margins = Vec::new();
        if let Some(low) = low {
            margins.push(choice - low.compose(seen)?);
        }
        if let Some(high) = high {
            margins.push(high.compose(seen)? - choice);
        }
        Ok(margins)
    }

    /// The numbers of its finite actions, or else the variable of the decision at this place.
    pub fn values(&self, place: usize) -> Vec<Formula> {
        match self.actions() {
            Some(actions) => (0..actions.len())
                .map(|own| Rational::from(own).into())
                .collect(),
            None => vec![Formula::variable(variable(place))],
        }
    }

    /// The continuous decisions that it sees on any play.
    pub fn ever_seen(&self) -> impl Iterator<Item = usize> + '_ {
        self.numbers_seen()
            .chain(self.also_seen.iter().flatten().copied())
    }
}

impl Continuous {
    /// Whether no distribution has a parameter that was rounded.
    pub fn has_exact_laws(&self) -> bool {
        let mut laws = self.decisions.iter().filter_map(Decision::law);
        laws.all(Law::is_exact)
    }

    /// Whether a continuous decision is in some payoff, test, probability or interval. If not, it is cheap talk.
    pub fn matters(&self, decision: usize) -> bool {
        let own = variable(decision);
        let mut formulas = Vec::new();
        for other in &self.decisions {
            formulas.extend(other.law().map_or(Vec::new(), Law::parameters));
            if let Some((low, high)) = other.interval() {
                formulas.extend(high.into_iter().chain([low]));
            }
        }
        for node in &self.nodes {
            match node {
                Node::Leaf(payoffs) => formulas.extend(payoffs),
                Node::Chance(children) => formulas.extend(children.iter().map(|child| &child.0)),
                Node::Test(test, _) if test.degree_in(own) > 0 => return true,
                _ => {}
            }
        }
        formulas.into_iter().any(|formula| formula.depends_on(own))
    }

    /// Whether somebody sees a player's continuous move that matters; or in a game in turns, makes one knowing their own type.
    pub fn has_offers(&self) -> bool {
        let is_offer = |own: usize| self.decisions[own].interval().is_some() && self.matters(own);
        let knows_type = |own: &Decision| {
            let mut seen = own.ever_seen().map(|earlier| &self.decisions[earlier]);
            seen.any(|seen| {
                seen.player == own.player && matches!(seen.range, Range::Draw { is_type: true, .. })
            })
        };
        let mut decisions = self.decisions.iter().enumerate();
        self.decisions
            .iter()
            .flat_map(Decision::ever_seen)
            .any(is_offer)
            || (decisions.any(|(place, own)| knows_type(own) && is_offer(place))
                && !self.is_at_once())
    }

    /// Whether no player sees a move, or is called on by one.
    pub fn is_at_once(&self) -> bool {
        let mut moves =
            (0..self.decisions.len()).filter(|&own| self.decisions[own].law().is_none());
        moves.all(|own| {
            let known = self.information(own);
            known.public.is_empty() && known.signals.is_empty() && known.own == known.joint
        })
    }

    /// The values that a decision may have seen, as far as their ends are polynomials in them.
    pub fn seen_domain(&self, decision: usize) -> Result<System> {
        let own = &self.decisions[decision];
        let seen = Vec::from_iter(own.numbers_seen().map(variable));
        let mut region = System::default();
        for (place, earlier) in own.numbers_seen().enumerate() {
            let value = Formula::variable(variable(earlier));
            let mut margins = self.decisions[earlier].margins(&value, &|_| None)?;
            for other in &own.also_seen {
                let others = self.decisions[other[place]].margins(&value, &|_| None)?;
                margins.retain(|margin| others.contains(margin));
            }
            let sides = margins.iter().filter_map(Formula::as_multivariate);
            let known = sides.filter(|side| side.variables().iter().all(|own| seen.contains(own)));
            region.nonnegative.extend(known.cloned());
        }
        for (test, sign) in &own.conditions {
            region.require(test, *sign);
        }
        Ok(region)
    }

    /// Against the strategy at a decision: `Ann's strategy …`.
    pub(super) fn complaint(&self, decision: usize, fault: &str) -> String {
        let who = &self.players[self.decisions[decision].player];
        format!("{who}'s strategy {fault}")
    }

    pub(super) fn out_of_interval(&self, decision: usize) -> Error {
        let fault = format!(
            "takes {} out of its interval",
            self.decisions[decision].name
        );
        Error::Invalid(self.complaint(decision, &fault))
    }

    pub(super) fn no_formula(&self, decision: usize) -> Error {
        Error::Limit(self.complaint(decision, "is not made of formulas and tests"))
    }

    /// By node, whether a decision lies at it or under it.
    pub fn nodes_before(&self, decision: usize) -> Vec<bool> {
        let mut is_before = vec![false; self.nodes.len()];
        for (place, node) in self.nodes.iter().enumerate().rev() {
            is_before[place] = matches!(node, Node::Move(own, _) if *own == decision)
                || node.children().into_iter().any(|child| is_before[child]);
        }
        is_before
    }

    /// For each node of a decision, the decisions on the way to it, each with the branch that is taken.
    pub fn paths_to(&self, decision: usize) -> Vec<Vec<(usize, usize)>> {
        let is_before = self.nodes_before(decision);
        let mut paths = Vec::new();
        let mut pending = vec![(0, Vec::new())];
        while let Some((node, path)) = pending.pop() {
            let mover = match self.nodes[node] {
                Node::Move(own, _) => Some(own),
                _ => None,
            };
            if mover == Some(decision) {
                paths.push(path);
                continue;
            }
            for (branch, child) in self.nodes[node].children().into_iter().enumerate() {
                if is_before[child] {
                    let step = mover.map(|own| (own, branch));
                    pending.push((child, path.iter().copied().chain(step).collect()));
                }
            }
        }
        paths
    }

    pub fn information(&self, decision: usize) -> Information {
        let mover = &self.decisions[decision];
        let paths = self.paths_to(decision);
        let mut earlier = Vec::from_iter(paths.iter().flatten().copied());
        earlier.sort_unstable();
        earlier.dedup();

        let mut known = Information::default();
        let sees = |other: usize| mover.ever_seen().any(|seen| seen == other);
        for branches in earlier.chunk_by(|a, b| a.0 == b.0) {
            let other = branches[0].0;
            let before = &self.decisions[other];
            if before.law().is_some() {
                known.seen_draws.extend(sees(other).then_some(other));
                continue;
            }

            // A finite move is seen if one action of it leads here, even though no label says so.
            let is_seen = match before.actions() {
                Some(_) => branches.len() == 1,
                None => sees(other),
            };
            let is_on_every_path = paths.iter().all(|own| own.contains(&branches[0]));
            if before.player == mover.player {
                known.own.push(other);
                known
                    .joint
                    .extend(before.is_joint_with(mover).then_some(other));
            } else if is_seen && is_on_every_path && before.ever_seen().all(sees) {
                known.public.push(other);
            } else if is_seen {
                known.signals.push(other);
                let hidden = before.ever_seen().filter(|&own| !sees(own));
                let hidden = hidden.filter(|&own| self.decisions[own].law().is_some());
                known.signalled_draws.extend(hidden);
            }
        }
        known.signalled_draws.sort_unstable();
        known.signalled_draws.dedup();
        known
    }
}
