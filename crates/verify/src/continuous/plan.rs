//! The best actions at several decisions of one player, which are changed together.

use super::conditions::{POSITIVE, no_polynomial, where_sign};
use super::histories::Histories;
use super::pieces::{Payoff, Piece, Walker};
use super::{MAX_CASES, Profile};
use selten_game::continuous::{Continuous, Node};
use selten_math::systems::{Existential, Supremum, Witness};
use selten_math::{Control, Error, Real, Result};

/// What is done at the decisions that are reached. A finite action is its number.
pub type Moves = Vec<(usize, Real)>;

/// Its payoff is given that the player is called on.
#[derive(Clone, Debug)]
pub enum Plan {
    Best(Real, Moves),
    /// The payoff is only approached.
    Approached(Real),
    Unbounded,
}

impl Plan {
    fn beats(&self, other: &Plan) -> bool {
        match (self, other) {
            (_, Plan::Unbounded) => false,
            (Plan::Unbounded, _) => true,
            (Plan::Best(a, _), Plan::Approached(b)) => a.compare(b).is_ge(),
            (Plan::Best(a, _) | Plan::Approached(a), Plan::Best(b, _) | Plan::Approached(b)) => {
                a.compare(b).is_gt()
            }
        }
    }
}

/// Some decisions, in the groups that must be changed together: those of one player that a play can pass both of.
/// Each is in order, and the decisions all lie under `root`.
pub fn joint_decisions(game: &Continuous, root: usize, decisions: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = Vec::from_iter(decisions.iter().map(|&own| vec![own]));
    let group_of = |groups: &[Vec<usize>], decision: usize| {
        groups.iter().position(|own| own.contains(&decision))
    };

    // Each node waits with the decisions above it that are among those given.
    let mut pending = vec![(root, Vec::<usize>::new())];
    while let Some((node, mut above)) = pending.pop() {
        if let Node::Move(decision, _) = game.nodes[node]
            && let Some(group) = group_of(&groups, decision)
        {
            let player = game.decisions[decision].player;
            let earlier = above
                .iter()
                .find(|&&own| game.decisions[own].player == player);
            match earlier.and_then(|&own| group_of(&groups, own)) {
                Some(first) if first != group => {
                    let joining = std::mem::take(&mut groups[group]);
                    groups[first].extend(joining);
                }
                Some(_) => {}
                None => above.push(decision),
            }
        }
        let children = game.nodes[node].children().into_iter();
        pending.extend(children.map(|child| (child, above.clone())));
    }
    groups.retain(|group| !group.is_empty());
    for group in &mut groups {
        group.sort_unstable();
    }
    groups
}

impl Piece {
    /// What is chosen at these decisions, at a point of the piece.
    pub(super) fn moves(
        &self,
        decisions: &[usize],
        point: &Witness,
        control: &Control,
    ) -> Result<Moves> {
        let mut moves = Vec::new();
        for &decision in decisions {
            if let Some(choice) = &self.choices[decision] {
                moves.push((decision, point.value(choice, control)?));
            }
        }
        Ok(moves)
    }
}

impl Profile<'_> {
    /// For a group of [`joint_decisions`]. Nothing if it is not reached, or every payoff is undefined. It fails with a
    /// limit if the best cannot be proved.
    pub fn best_plan(&self, decisions: &[usize]) -> Result<Option<Plan>> {
        let search = Existential::new(MAX_CASES, self.control);
        let history = Histories::only(&self.history).ok_or_else(no_polynomial)?;
        let walker = Walker::new(self, decisions, &search);
        let mut best: Option<Plan> = None;
        for piece in walker.pieces(&history.conditions, &history.moves, decisions)? {
            for plan in self.best_on(&piece, decisions, &search)? {
                if best.as_ref().is_none_or(|best| plan.beats(best)) {
                    best = Some(plan);
                }
            }
        }
        Ok(best)
    }

    /// One for each part of the piece in which the payoff's denominator keeps its sign.
    fn best_on(&self, piece: &Piece, own: &[usize], search: &Existential) -> Result<Vec<Plan>> {
        let payoff = match &piece.payoff {
            Payoff::Known(payoff) if payoff.is_rational() => payoff,
            Payoff::Known(_) => return Err(no_polynomial()),
            Payoff::Undefined | Payoff::Unreached => return Ok(Vec::new()),
            Payoff::Unknown(_) => {
                let Some(point) = search.solution(&piece.conditions)? else {
                    return Ok(Vec::new());
                };
                self.replay(&self.history, piece.moves(own, &point, self.control)?)?;
                return Err(Error::Limit("a strategy has no formula".into()));
            }
        };

        let mut plans = Vec::new();
        for divisor in [payoff.denominator().clone(), -payoff.denominator()] {
            for part in where_sign(&piece.conditions, &divisor.into(), &POSITIVE, self.control)? {
                plans.push(match search.supremum(&part, payoff)? {
                    None => continue,
                    Some(Supremum::Unbounded) => Plan::Unbounded,
                    Some(Supremum::Approached(value)) => Plan::Approached(value),
                    Some(Supremum::Attained(value, point)) => {
                        Plan::Best(value, piece.moves(own, &point, self.control)?)
                    }
                });
            }
        }
        Ok(plans)
    }

    /// Plays on after these moves, so that a strategy that fails there says why.
    pub(super) fn replay(&self, history: &[Option<Real>], moves: Moves) -> Result<()> {
        let mut history = history.to_vec();
        for (decision, action) in moves {
            history[decision] = Some(action);
        }
        self.after(self.root, history).actions().map(drop)
    }
}
