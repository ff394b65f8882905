//! The intuitive criterion and D1, from their definitions (Cho and Kreps, "Signaling games and stable equilibria",
//! 1987, sections IV.3 and IV.4).
//!
//! Both judge an equilibrium of a signalling game at each signal that no type sends. They compare what each type gets
//! in equilibrium with what it would get from the receiver's best responses to that signal.

use super::Belief;
use crate::Tolerance;
use selten_game::tree::Tree;
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Error, Rational, Result};

/// A restriction on beliefs after a signal that is not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// An equilibrium fails if some type gains by a signal whenever the receiver rules out the types that cannot.
    Intuitive,
    /// The receiver rules out a type if another gains by every reply at which the first does not lose.
    D1,
}

/// An unsent signal at which a criterion fails. A type is given by the place of its node in the receiver's set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub infoset: usize,
    /// The types that the receiver may still believe in.
    pub credible: Vec<usize>,
    /// The types that gain by every best response to such a belief.
    pub always_tempted: Vec<usize>,
    /// The types that gain by some.
    pub sometimes_tempted: Vec<usize>,
}

/// A criterion, with what it needs to know of a signalling game.
pub struct Refinement<'a> {
    tree: &'a Tree,
    criterion: Criterion,
    /// Those that several types can send. After any other, there is no belief to restrict.
    signals: Vec<Signal>,
}

/// A set of the receiver.
struct Signal {
    infoset: usize,
    /// The player who sends it.
    sender: usize,
    /// By node of the set.
    types: Vec<Type>,
    /// The types that can be believed in: those that chance draws, unless it draws none of them.
    possible: Vec<usize>,
    /// Whatever is a best response to a belief in some types is one to an extreme belief in those types.
    extreme_beliefs: Vec<ExtremeBelief>,
}

/// A type that can send a signal.
struct Type {
    /// The node at which chance has drawn it.
    start: usize,
    /// The move that sends the signal, unless the type has no choice.
    sending: Option<usize>,
    is_drawn: bool,
    /// By reply.
    sender_payoffs: Vec<Rational>,
    receiver_payoffs: Vec<Rational>,
}

/// A vertex of the graph of the receiver's best payoff, as a function of the belief.
struct ExtremeBelief {
    support: Vec<usize>,
    best_responses: Vec<usize>,
}

/// A signal, as the types see it from one equilibrium.
struct Deviation<'a> {
    signal: &'a Signal,
    /// By type, by reply: the payoff, less that in equilibrium.
    gains: Vec<Vec<Rational>>,
    /// A gain or a loss up to this is indifference.
    margin: Rational,
}

impl<'a> Refinement<'a> {
    /// An error unless every set of several nodes is that of a receiver.
    pub fn new(tree: &'a Tree, criterion: Criterion, control: &Control) -> Result<Refinement<'a>> {
        let mut signals = Vec::new();
        for infoset in 0..tree.infoset_count() {
            if tree.members(infoset).len() > 1 {
                signals.push(Signal::read(tree, infoset, control)?);
            }
        }
        Ok(Refinement {
            tree,
            criterion,
            signals,
        })
    }

    /// The first signal at which a perfect Bayesian equilibrium fails the criterion.
    ///
    /// The intuitive criterion tests the outcome alone. D1 tests the beliefs, which are by set.
    pub fn violation(
        &self,
        profile: &[Rational],
        beliefs: &[Belief],
        tolerance: &Tolerance,
        control: &Control,
    ) -> Result<Option<Violation>> {
        let mut payoffs = rustc_hash::FxHashMap::default();
        for signal in self.signals.iter().filter(|s| !s.is_sent(profile)) {
            control.check()?;
            let mut gains = Vec::new();
            for own in &signal.types {
                let paid = payoffs
                    .entry(own.start)
                    .or_insert_with(|| self.tree.expected_payoffs(profile, own.start));
                let paid = &paid[signal.sender];
                gains.push(own.sender_payoffs.iter().map(|u| u - paid).collect());
            }
            let deviation = Deviation {
                signal,
                gains,
                margin: tolerance.allowed(signal.sender),
            };
            let violation = match self.criterion {
                Criterion::Intuitive => deviation.against_intuitive_criterion(),
                Criterion::D1 => deviation.against_d1(&beliefs[signal.infoset]),
            };
            if violation.is_some() {
                return Ok(violation);
            }
        }
        Ok(None)
    }
}

fn not_signalling() -> Error {
    Error::Invalid("a criterion is for a signalling game".into())
}

impl Signal {
    fn read(tree: &Tree, infoset: usize, control: &Control) -> Result<Signal> {
        let receiver = tree.mover(infoset);
        let sender = (0..tree.players().len())
            .find(|&player| player != receiver && tree.infosets_of(player).len() > 0)
            .ok_or_else(not_signalling)?;
        let mut types = Vec::new();
        for node in tree.members(infoset) {
            types.push(Type::read(tree, node, sender, receiver).ok_or_else(not_signalling)?);
        }

        // Chance makes no mistakes.
        let any_drawn = types.iter().any(|own| own.is_drawn);
        let possible: Vec<usize> = (0..types.len())
            .filter(|&place| types[place].is_drawn || !any_drawn)
            .collect();
        Ok(Signal {
            infoset,
            sender,
            extreme_beliefs: extreme_beliefs(&types, &possible, control)?,
            types,
            possible,
        })
    }

    fn is_sent(&self, profile: &[Rational]) -> bool {
        self.types.iter().any(|own| {
            own.sending
                .is_none_or(|sending| !profile[sending].is_zero())
        })
    }

    /// The replies that are best against some belief in these types.
    fn best_responses(&self, types: &[usize]) -> Vec<usize> {
        let mut replies = Vec::new();
        for belief in &self.extreme_beliefs {
            if belief.support.iter().all(|own| types.contains(own)) {
                replies.extend_from_slice(&belief.best_responses);
            }
        }
        replies.sort_unstable();
        replies.dedup();
        replies
    }
}

impl Type {
    /// The type that leads to a node of the receiver. Nothing unless only the two of them move, once each at most.
    fn read(tree: &Tree, node: usize, sender: usize, receiver: usize) -> Option<Type> {
        // The sender's move, if any, is made just before, and knowing the type.
        let (parent, action) = tree.parent(node)?;
        let (start, sending) = match tree.infoset_at(parent) {
            None => (node, None),
            Some(own) if tree.mover(own) == sender && tree.members(own).len() == 1 => {
                (parent, Some(tree.moves(own).start + action))
            }
            Some(_) => return None,
        };

        // Only chance moves before that, and after the reply.
        let before = tree.ancestors(start).map(|(above, _)| above);
        let mut others = before.chain(tree.subtree(node).skip(1));
        if others.any(|other| tree.infoset_at(other).is_some()) {
            return None;
        }
        let mut draws = tree.ancestors(start);
        let is_drawn = draws.all(|(above, outcome)| !tree.odds(&[], above)[outcome].is_zero());

        let mut sender_payoffs = Vec::new();
        let mut receiver_payoffs = Vec::new();
        for end in tree.children(node) {
            let paid = tree.expected_payoffs(&[], end);
            sender_payoffs.push(paid[sender].clone());
            receiver_payoffs.push(paid[receiver].clone());
        }
        Some(Type {
            start,
            sending,
            is_drawn,
            sender_payoffs,
            receiver_payoffs,
        })
    }
}

/// The vertices of the set of beliefs in the possible types, each with a value that no reply exceeds.
fn extreme_beliefs(
    types: &[Type],
    possible: &[usize],
    control: &Control,
) -> Result<Vec<ExtremeBelief>> {
    let replies = types[0].receiver_payoffs.len();
    let mut epigraph = Polyhedron::new(possible.len() + 1);
    for reply in 0..replies {
        let mut row = Vec::new();
        for &own in possible {
            row.push(types[own].receiver_payoffs[reply].clone());
        }
        row.push(-Rational::ONE);
        epigraph.at_most(&row, &Rational::ZERO);
    }
    for place in 0..possible.len() {
        epigraph.non_negative(place);
    }
    let mut total = vec![Rational::ONE; possible.len()];
    total.push(Rational::ZERO);
    epigraph.equal(&total, &Rational::ONE);

    let mut beliefs = Vec::new();
    for vertex in epigraph.vertices(control)? {
        let held = (0..possible.len()).filter(|&place| !vertex.point[place].is_zero());
        beliefs.push(ExtremeBelief {
            support: held.map(|place| possible[place]).collect(),
            best_responses: vertex.tight.iter().filter(|&row| row < replies).collect(),
        });
    }
    Ok(beliefs)
}

impl Deviation<'_> {
    fn gains_by(&self, own: usize, reply: usize) -> bool {
        self.gains[own][reply] > self.margin
    }

    fn against_intuitive_criterion(&self) -> Option<Violation> {
        // Equilibrium dominance rules out the types that lose by every best response to every belief.
        let possible = &self.signal.possible;
        let replies = self.signal.best_responses(possible);
        let least = -&self.margin;
        let mut credible = possible.clone();
        credible.retain(|&own| replies.iter().any(|&reply| self.gains[own][reply] >= least));

        // The test fails if a type gains by every best response that is then left.
        let upshot = self.upshot(credible);
        let is_failed = possible
            .iter()
            .any(|own| upshot.always_tempted.contains(own));
        is_failed.then_some(upshot)
    }

    fn against_d1(&self, belief: &[Rational]) -> Option<Violation> {
        let mut believed = (0..belief.len()).filter(|&own| !belief[own].is_zero());
        if believed.all(|own| self.survives_d1(own)) {
            return None;
        }
        let mut credible = self.signal.possible.clone();
        credible.retain(|&own| self.survives_d1(own));
        Some(self.upshot(credible))
    }

    fn survives_d1(&self, own: usize) -> bool {
        let mut rivals = self.signal.possible.iter().filter(|&&rival| rival != own);
        !rivals.any(|&rival| self.outdoes(rival, own))
    }

    /// Whether the rival gains by some mixed best response, and by each one at which this type does not lose.
    fn outdoes(&self, rival: usize, own: usize) -> bool {
        let mut can_gain = false;
        for belief in &self.signal.extreme_beliefs {
            let replies = &belief.best_responses;
            can_gain |= replies.iter().any(|&reply| self.gains_by(rival, reply));

            // Each reply is a point: how far this type is from losing, and how far the rival is from gaining.
            let mut points = Vec::new();
            for &reply in replies {
                let above_loss = &self.gains[own][reply] + &self.margin;
                let below_gain = &self.margin - &self.gains[rival][reply];
                points.push((above_loss, below_gain));
            }
            if hull_meets_first_quadrant(&points) {
                return false;
            }
        }
        can_gain
    }

    /// Who would send the signal, once the receiver believes only in the credible types.
    fn upshot(&self, credible: Vec<usize>) -> Violation {
        let replies = self.signal.best_responses(&credible);
        let mut always_tempted = Vec::new();
        let mut sometimes_tempted = Vec::new();
        for own in 0..self.gains.len() {
            if replies.iter().any(|&reply| self.gains_by(own, reply)) {
                sometimes_tempted.push(own);
                if replies.iter().all(|&reply| self.gains_by(own, reply)) {
                    always_tempted.push(own);
                }
            }
        }
        Violation {
            infoset: self.signal.infoset,
            credible,
            always_tempted,
            sometimes_tempted,
        }
    }
}

/// Whether some mixture of points of the plane has no negative coordinate. If one has, so has a mixture of two.
fn hull_meets_first_quadrant(points: &[(Rational, Rational)]) -> bool {
    for (x, y) in points.iter().filter(|(x, _)| !x.is_negative()) {
        if !y.is_negative() {
            return true;
        }
        // A segment from the fourth quadrant to the second must not pass below the origin.
        for (other_x, other_y) in points {
            if other_x.is_negative() && !other_y.is_negative() && x * other_y >= other_x * y {
                return true;
            }
        }
    }
    false
}
