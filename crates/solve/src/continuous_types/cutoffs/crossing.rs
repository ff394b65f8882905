//! Single crossing (Milgrom and Shannon, "Monotone comparative statics", 1994; Athey, "Single crossing properties and the
//! existence of pure strategy equilibria in games of incomplete information", 2001).
//!
//! If a type is independent of all else, and one action gains on another as it rises whatever anybody does, then the
//! types that take the first lie above those that take the second. If every payoff is affine in the type, two actions
//! cross at most once as well, though the others' strategies say in which direction.

use indexmap::IndexSet;
use itertools::Itertools;

use super::model::{Model, Role, Span, Type, is_independent, nodes_of, subtree};
use selten_game::continuous::{Node, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::is_ever_positive;
use selten_math::{Rational, Result};

/// The most pairs of plays that are compared at one node.
const MAX_PAIRS: usize = 4_000;

/// What is proved of the actions at one decision.
#[derive(Clone, Debug, Default)]
pub struct Crossing {
    /// Pairs of actions, of which the second never loses on the first as the type rises.
    pub rises: Vec<(usize, usize)>,
    /// Some best response takes each action on one interval of types.
    pub is_single: bool,
    /// Every best response does, where messages that get the same reply count as one.
    pub is_strict: bool,
    /// The payoffs are smooth in an independent type, and yet two actions may cross twice.
    pub is_curved: bool,
}

/// How the payoffs of one decision's mover change with the type.
struct Slopes<'a> {
    model: &'a Model<'a>,
    decision: usize,
    own: &'a Type,
    /// Whether nothing but formulas in the payoffs, and the mover's later choices, was seen to depend on the type.
    is_smooth: bool,
    /// Whether the mover chooses again.
    moves_again: bool,
}

impl Crossing {
    pub fn at(model: &Model, decision: usize) -> Result<Crossing> {
        let mut crossing = Crossing::default();
        let Some(own) = model.type_at(decision) else {
            return Ok(crossing);
        };
        if !is_independent(model.game, &own.draws) || is_revealing(model, decision, own) {
            return Ok(crossing);
        }
        let mut slopes = Slopes {
            model,
            decision,
            own,
            is_smooth: true,
            moves_again: false,
        };

        // All pairs of cheap messages are alike, so one stands for them.
        let is_talk = model.talks[decision].is_some();
        let actions = if is_talk { 2 } else { model.actions(decision) };
        crossing.is_single = true;
        crossing.is_strict = true;
        for [a, b] in (0..actions).array_combinations() {
            let mut gaps = IndexSet::new();
            for node in nodes_of(model.game, decision) {
                model.control.check()?;
                let children = model.game.nodes[node].children();
                slopes.add_gaps(children[a], children[b], &mut gaps);
            }
            if !slopes.is_smooth {
                return Ok(Crossing::default());
            }

            let falls = Vec::from_iter(gaps.iter().map(|gap| -gap));
            let gaps = Vec::from_iter(gaps);
            let pair = match (
                never_positive(model, &falls)?,
                never_positive(model, &gaps)?,
            ) {
                (true, false) => Some((a, b)),
                (false, true) => Some((b, a)),
                _ => None,
            };
            if let Some(pair) = pair {
                crossing.rises.push(pair);
                crossing.is_strict &= gaps.iter().all(|gap| is_seldom_zero(model, gap));
            } else if !slopes.moves_again && gaps.iter().all(|gap| is_level(gap, own)) {
                crossing.is_strict &= is_talk && tells_replies_apart(model, decision, &gaps);
            } else {
                crossing.is_single = false;
                crossing.is_strict = false;
                crossing.is_curved |= !is_talk && !slopes.moves_again;
            }
        }
        Ok(crossing)
    }
}

/// Whether the type says something of what happened before the decision: others saw it, or the rules tested it.
fn is_revealing(model: &Model, decision: usize, own: &Type) -> bool {
    let game = model.game;
    let is_before = game.nodes_before(decision);
    let earlier = game.nodes.iter().zip(is_before).filter(|own| own.1);
    earlier.into_iter().any(|(node, _)| match node {
        Node::Chance(children) => children
            .iter()
            .any(|(odds, _)| own.occurs_in(&odds.variables())),
        Node::Test(test, _) => own.occurs_in(&test.variables()),
        Node::Move(other, _) => {
            let other = &game.decisions[*other];
            other.player != game.decisions[decision].player
                && other.ever_seen().any(|seen| own.draws.contains(&seen))
        }
        _ => false,
    })
}

impl Slopes<'_> {
    /// Adds how much faster the payoff rises with the type from one node on than from another, for each way to go on.
    /// What happens after both is taken to happen alike.
    fn add_gaps(&mut self, first: usize, second: usize, gaps: &mut IndexSet<Formula>) {
        let nodes = &self.model.game.nodes;
        let is_alike = match (&nodes[first], &nodes[second]) {
            (Node::Move(a, _), Node::Move(b, _)) => a == b,
            (Node::Test(a, _), Node::Test(b, _)) => a == b,
            (Node::Chance(a), Node::Chance(b)) => {
                self.mean(first).is_none() && a.iter().map(|a| &a.0).eq(b.iter().map(|b| &b.0))
            }
            _ => false,
        };
        if is_alike {
            self.pass(first);
            for (a, b) in nodes[first]
                .children()
                .into_iter()
                .zip(nodes[second].children())
            {
                self.add_gaps(a, b, gaps);
            }
            return;
        }

        let [mut lower, mut upper] = [IndexSet::new(), IndexSet::new()];
        self.add_slopes(first, &mut lower);
        self.add_slopes(second, &mut upper);
        self.is_smooth &= lower.len() * upper.len() <= MAX_PAIRS;
        if self.is_smooth {
            gaps.extend(lower.iter().cartesian_product(&upper).map(|(a, b)| b - a));
        }
    }

    fn add_slopes(&mut self, node: usize, slopes: &mut IndexSet<Formula>) {
        if let Some(payoff) = self.mean(node) {
            let is_type = |own: usize| self.own.occurs_in(&[own]);
            let name = |own: usize| if is_type(own) { self.own.variable } else { own };
            slopes.insert(payoff.renamed(&name).derivative(self.own.variable));
            return;
        }
        self.pass(node);
        let game = self.model.game;

        // A reply that is known is a formula in the type.
        if let Node::Move(later, children) = &game.nodes[node]
            && let Role::Known(reply) = &self.model.roles[*later]
            && let ([only], &[child]) = (&reply.cases[..], &children[..])
            && let Some(payoff) = self.mean(child)
            && let Ok(payoff) = payoff.substitute(variable(*later), &only.action)
        {
            slopes.insert(payoff.derivative(self.own.variable));
            return;
        }
        if let Node::Move(later, _) = &game.nodes[node]
            && let Role::Known(reply) = &self.model.roles[*later]
        {
            self.is_smooth &= reply.cases.is_empty();
        }
        for child in game.nodes[node].children() {
            self.add_slopes(child, slopes);
        }
    }

    /// The mover's expected payoff from a node on, if only finite chance is left.
    fn mean(&self, node: usize) -> Option<Formula> {
        let game = self.model.game;
        match &game.nodes[node] {
            Node::Leaf(payoffs) => Some(payoffs[game.decisions[self.decision].player].clone()),
            Node::Chance(children) => {
                let mut sum = Formula::from(Rational::ZERO);
                for (odds, child) in children {
                    sum += &(odds * self.mean(*child)?);
                }
                Some(sum)
            }
            _ => None,
        }
    }

    /// Notes whether the way on from a node depends on the type.
    fn pass(&mut self, node: usize) {
        let game = self.model.game;
        let depends = match &game.nodes[node] {
            Node::Test(test, _) => self.own.occurs_in(&test.variables()),
            Node::Chance(children) => {
                let mut odds = children.iter().map(|child| child.0.variables());
                odds.any(|variables| self.own.occurs_in(&variables))
            }
            Node::Move(later, _) if self.model.type_at(*later).is_some() => {
                let mover = &game.decisions[*later];
                let sees = mover.ever_seen().any(|seen| self.own.draws.contains(&seen));
                let is_own = mover.player == game.decisions[self.decision].player;
                self.moves_again |= sees && is_own;
                sees && !is_own
            }
            _ => false,
        };
        self.is_smooth &= !depends;
    }
}

/// Whether it is proved of each formula, for all values of the draws and the moves.
pub fn never_positive(model: &Model, formulas: &[Formula]) -> Result<bool> {
    let span = |own: usize| Span::of(model.game, own - 1);
    let ranges = |own: usize| (span(own).low.unwrap_or_default(), span(own).high);
    for formula in formulas {
        let mut variables = formula.variables().into_iter();
        if !formula.is_rational() || variables.any(|own| span(own).low.is_none()) {
            return Ok(false);
        }
        let product = formula.numerator() * formula.denominator();
        if is_ever_positive(&product, &ranges, model.control)? != Some(false) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether it is zero with probability zero, whatever the players choose.
fn is_seldom_zero(model: &Model, gap: &Formula) -> bool {
    let is_move = |own: &usize| model.game.decisions[own - 1].law().is_none();
    if !gap.variables().iter().any(is_move) {
        return !gap.is_zero();
    }
    let values = gap.enclosure(&|own| Span::of(model.game, own - 1).bulk);
    values.sign().is_some_and(|sign| sign.is_ne())
}

fn is_level(gap: &Formula, own: &Type) -> bool {
    !gap.depends_on(own.variable)
}

/// Whether two cheap messages pay all types alike only if they get the same reply. So it is if there is one reply, and
/// the gap is a multiple of the difference of two numbers or of two odds.
fn tells_replies_apart(model: &Model, decision: usize, gaps: &[Formula]) -> bool {
    let Some(reply) = only_reply(model, decision) else {
        return false;
    };
    match (&model.roles[reply], gaps) {
        (Role::Number(_), [gap]) => gap.as_multivariate().is_some_and(|own: &Multivariate| {
            own.degree() == 1 && own.terms().len() == 2 && own.degree_in(variable(reply)) == 1
        }),
        (Role::Odds, [_, _, _]) => {
            model.actions(reply) == 2 && gaps.iter().all(|gap| gap.as_constant().is_some())
        }
        _ => false,
    }
}

/// The one move that follows a decision's first action, if the decision has one node.
pub fn only_reply(model: &Model, decision: usize) -> Option<usize> {
    let node = nodes_of(model.game, decision).exactly_one().ok()?;
    let later = subtree(model.game, model.game.nodes[node].children()[0]);
    match later.split_first()? {
        (Node::Move(reply, _), rest) if rest.iter().all(|own| matches!(own, Node::Leaf(_))) => {
            Some(*reply)
        }
        _ => None,
    }
}
