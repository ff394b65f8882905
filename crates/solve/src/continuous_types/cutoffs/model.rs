//! What is unknown at each decision of a game, and between which ends.

use itertools::Itertools;

use super::crossing::Crossing;
use super::talk::Talk;
use selten_game::continuous::{Continuous, Decision, Law, Node, variable};
use selten_game::continuous_types::{Information, Strategy};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::Interval;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::continuous_types::Concept;

/// An interval that holds every value of a number.
#[derive(Clone, Debug)]
pub struct Span {
    pub low: Option<Rational>,
    pub high: Option<Rational>,
    /// In floats. A draw without an end is cut off where little is left.
    pub bulk: Interval,
}

/// The one draw that a finite decision sees.
#[derive(Clone, Debug)]
pub struct Type {
    pub variable: usize,
    /// The decisions that draw it, on different plays.
    pub draws: Vec<usize>,
    pub span: Span,
    /// The types at which a payoff or a belief may jump.
    pub jumps: Vec<Rational>,
}

#[derive(Clone, Debug)]
pub enum Role {
    /// Nothing is unknown: it is a draw, or a last move by somebody who knows everything.
    Known(Strategy),
    /// A finite move that sees a draw. Its unknowns are cutoffs.
    Cutoffs(Type),
    /// Any other finite move. Its unknowns are the odds of its actions.
    Odds,
    /// A continuous move that sees no draw.
    Number(Span),
}

/// A game, and what its rules show before any strategy is tried. The lists are by decision.
#[derive(Clone)]
pub struct Model<'a> {
    pub game: &'a Continuous,
    pub concept: Concept,
    pub roles: Vec<Role>,
    pub information: Vec<Information>,
    pub crossings: Vec<Crossing>,
    pub talks: Vec<Option<Talk>>,
    /// Whether every best response meets the conditions that the search writes down.
    pub is_regular: bool,
    pub control: &'a Control,
}

impl Span {
    pub fn between(low: Rational, high: Option<Rational>) -> Span {
        Span {
            bulk: Interval {
                low: low.to_f64(),
                high: high.as_ref().map_or(f64::INFINITY, Rational::to_f64),
            },
            low: Some(low),
            high,
        }
    }

    pub fn hull(self, other: &Span) -> Span {
        Span {
            low: self.low.zip(other.low.clone()).map(|(a, b)| a.min(b)),
            high: self.high.zip(other.high.clone()).map(|(a, b)| a.max(b)),
            bulk: Interval {
                low: self.bulk.low.min(other.bulk.low),
                high: self.bulk.high.max(other.bulk.high),
            },
        }
    }

    /// Of a draw or a move.
    pub fn of(game: &Continuous, decision: usize) -> Span {
        let own = &game.decisions[decision];
        let [low, high] = match (own.law(), own.interval()) {
            (Some(law), _) => law.ends(),
            (_, Some((low, high))) => [Some(low.clone()), high.cloned()],
            _ => [None, None],
        };
        let low = low.and_then(|end| extreme(game, &end, false));
        let high = high.and_then(|end| extreme(game, &end, true));

        let mut bulk = game.reach()[variable(decision)];
        bulk.low = low.as_ref().map_or(bulk.low, Rational::to_f64);
        bulk.high = high.as_ref().map_or(bulk.high, Rational::to_f64);
        Span { low, high, bulk }
    }

    pub fn is_bounded(&self) -> bool {
        self.low.is_some() && self.high.is_some()
    }
}

/// A bound on a formula in the draws and moves. It is the best one if the formula is affine.
fn extreme(game: &Continuous, formula: &Formula, is_top: bool) -> Option<Rational> {
    let span = |own: usize| Span::of(game, own - 1);
    let Some(affine) = formula.as_multivariate().filter(|own| own.degree() <= 1) else {
        let is_bounded = formula
            .variables()
            .into_iter()
            .all(|k| span(k).is_bounded());
        let values = formula.enclosure(&|k| span(k).bulk);
        return Rational::from_f64(if is_top { values.high } else { values.low })
            .filter(|_| is_bounded);
    };
    let end = |own: usize| match affine.derivative(own).leading().is_positive() == is_top {
        true => span(own).high,
        false => span(own).low,
    };
    affine.fix(&end).as_constant()
}

/// Of a polynomial of the first degree in just this variable.
fn only_root(side: &Multivariate, variable: usize) -> Option<Rational> {
    let line = side
        .as_polynomial(variable)
        .filter(|own| own.degree() == 1)?;
    Some(-line.coefficient(0) / line.leading())
}

impl Type {
    fn new(game: &Continuous, own: &Decision, first: usize) -> Type {
        let mut draws = vec![first];
        draws.extend(own.also_seen.iter().map(|list| list[0]));
        let spans = Vec::from_iter(draws.iter().map(|&draw| Span::of(game, draw)));
        let mut span = spans.iter().fold(spans[0].clone(), Span::hull);

        // The rules may call on only some of the types.
        for (test, sign) in &own.conditions {
            let Some(root) = only_root(test, variable(first)) else {
                continue;
            };
            if *sign == test.leading().sign() && span.bulk.low < root.to_f64() {
                span.bulk.low = root.to_f64();
                span.low = Some(root);
            } else if *sign == test.leading().sign().reverse() && span.bulk.high > root.to_f64() {
                span.bulk.high = root.to_f64();
                span.high = Some(root);
            }
        }

        // A payoff may jump at a test of the type, and a belief where one of several densities does.
        let mut jumps = Vec::new();
        for (&draw, own) in draws.iter().zip(spans) {
            for node in &game.nodes {
                if let Node::Test(test, _) = node {
                    jumps.extend(only_root(test, variable(draw)));
                }
            }
            let fixed = game.decisions[draw].law().and_then(Law::as_fixed);
            if let Some(fixed) = fixed.filter(|_| draws.len() > 1) {
                jumps.extend(own.low.into_iter().chain(own.high));
                for piece in fixed.exact_density().unwrap_or_default().pieces {
                    jumps.extend(piece.region.sides().filter_map(|side| only_root(side, 0)));
                }
            }
        }
        jumps.retain(|jump| span.bulk.low < jump.to_f64() && jump.to_f64() < span.bulk.high);
        jumps.sort();
        jumps.dedup();
        Type {
            variable: variable(first),
            draws,
            span,
            jumps,
        }
    }

    pub fn occurs_in(&self, variables: &[usize]) -> bool {
        let mut draws = self.draws.iter();
        draws.any(|&draw| variables.contains(&variable(draw)))
    }
}

/// Whether these draws have one fixed distribution, and no other draw depends on them.
pub fn is_independent(game: &Continuous, draws: &[usize]) -> bool {
    let law = |draw: usize| game.decisions[draw].law();
    let mut parameters = game.draws().filter_map(law).flat_map(Law::parameters);
    let is_first = |draw: usize| law(draw) == law(draws[0]);
    let first = law(draws[0]).map_or(Vec::new(), Law::parameters);
    draws.iter().all(|&draw| is_first(draw))
        && first.iter().all(|own| own.variables().is_empty())
        && parameters.all(|own| draws.iter().all(|&draw| !own.depends_on(variable(draw))))
}

fn role(game: &Continuous, decision: usize, control: &Control) -> Result<Role> {
    let own = &game.decisions[decision];
    if own.law().is_some() {
        return Ok(Role::Known(Strategy::default()));
    }
    let who = &game.players[own.player];
    match (&Vec::from_iter(own.numbers_seen())[..], own.actions()) {
        ([], Some(_)) => Ok(Role::Odds),
        ([], None) => match own.constant_interval() {
            Some((low, high)) => Ok(Role::Number(Span::between(low, high))),
            None => Err(Error::Limit(format!(
                "cutoffs are found only if the ends of {who}'s interval are numbers"
            ))),
        },
        (&[draw], Some(_)) if game.decisions[draw].law().is_some() => {
            Ok(Role::Cutoffs(Type::new(game, own, draw)))
        }
        _ => match super::informed::reply(game, decision, control)? {
            Some(reply) => Ok(Role::Known(reply)),
            None => Err(Error::Limit(format!(
                "cutoffs are found only in one number at a time, but {who} sees more than that"
            ))),
        },
    }
}

impl<'a> Model<'a> {
    pub fn new(game: &'a Continuous, concept: Concept, control: &'a Control) -> Result<Model<'a>> {
        let mut model = Model {
            game,
            concept,
            roles: Vec::new(),
            information: Vec::new(),
            crossings: Vec::new(),
            talks: Vec::new(),
            is_regular: true,
            control,
        };
        for decision in 0..game.decisions.len() {
            control.check()?;
            model.roles.push(role(game, decision, control)?);
            model.information.push(game.information(decision));
        }
        for decision in 0..game.decisions.len() {
            let is_typed = model.type_at(decision).is_some();
            let talk = is_typed.then(|| Talk::at(game, decision)).flatten();
            model.talks.push(talk);
            let crossing = Crossing::at(&model, decision)?;
            model.crossings.push(crossing);
        }
        model.is_regular = !model.has_moving_jumps();
        Ok(model)
    }

    /// The same game, if the other decisions were made without a look at any type.
    pub fn blind_but(&self, decision: usize) -> Model<'a> {
        let mut blind = self.clone();
        for other in self.moves().filter(|&own| own != decision) {
            if self.type_at(other).is_some() {
                blind.roles[other] = Role::Odds;
                blind.talks[other] = None;
            }
        }
        blind
    }

    pub fn type_at(&self, decision: usize) -> Option<&Type> {
        match &self.roles[decision] {
            Role::Cutoffs(own) => Some(own),
            _ => None,
        }
    }

    /// The decisions that have unknowns.
    pub fn moves(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.roles.len()).filter(|&own| !matches!(self.roles[own], Role::Known(_)))
    }

    /// A continuous move counts as one.
    pub fn actions(&self, decision: usize) -> usize {
        self.game.decisions[decision]
            .actions()
            .map_or(1, <[_]>::len)
    }

    /// The draw that a decision can only infer from the moves that it sees, if there is just one and it is independent.
    pub fn signalled(&self, decision: usize) -> Option<usize> {
        match self.information[decision].signalled_draws[..] {
            [draw] if is_independent(self.game, &[draw]) => Some(draw),
            _ => None,
        }
    }

    /// Whether a decision's type matters to the others only through the odds of its actions.
    pub fn is_private(&self, decision: usize) -> bool {
        let game = self.game;
        let Some(own) = self.type_at(decision) else {
            return false;
        };
        let mover = game.decisions[decision].player;
        let holds = |formula: &Formula| own.occurs_in(&formula.variables());
        let is_before = game.nodes_before(decision);
        let is_plain = |(node, is_before): (&Node, bool)| match node {
            Node::Leaf(payoffs) => {
                let mut others = payoffs.iter().enumerate().filter(|own| own.0 != mover);
                others.all(|own| !holds(own.1))
            }
            Node::Chance(children) => children.iter().all(|own| !holds(&own.0)),
            Node::Test(test, _) => !own.occurs_in(&test.variables()),
            Node::Move(other, _) if *other != decision => {
                let sees = game.decisions[*other]
                    .ever_seen()
                    .any(|seen| own.draws.contains(&seen));
                let is_own = game.decisions[*other].player == mover;
                !sees || (is_own && !is_before && !self.information[*other].own.contains(&decision))
            }
            _ => true,
        };
        is_independent(game, &own.draws) && game.nodes.iter().zip(is_before).all(is_plain)
    }

    /// Whether a payoff may jump at a place that depends on what is played.
    fn has_moving_jumps(&self) -> bool {
        let game = self.game;
        let tests = game.nodes.iter().filter_map(|node| match node {
            Node::Test(test, _) => Some(test),
            _ => None,
        });
        for test in tests.unique() {
            // A draw that the mover does not see smooths a test out.
            let tested = test.variables();
            let draws = Vec::from_iter(game.draws().filter(|&own| tested.contains(&variable(own))));
            for decision in self.moves() {
                let may_jump = match &self.roles[decision] {
                    Role::Cutoffs(own) => {
                        own.occurs_in(&tested) && only_root(test, tested[0]).is_none()
                    }
                    _ => tested.contains(&variable(decision)),
                };
                let seen = &self.information[decision].seen_draws;
                if may_jump && draws.iter().all(|draw| seen.contains(draw)) {
                    return true;
                }
            }
        }

        // So does the cutoff of another move in the same draw, unless its mover has made this one and can change it.
        let typed = Vec::from_iter(
            self.moves()
                .filter_map(|own| Some((own, self.type_at(own)?))),
        );
        typed
            .iter()
            .array_combinations()
            .any(|[(first, a), (second, b)]| {
                let is_other = game.decisions[*first].player != game.decisions[*second].player;
                let is_joint = self.information[*second].joint.contains(first);
                (is_other || is_joint) && a.draws.iter().any(|own| b.draws.contains(own))
            })
    }
}

/// Those at which a decision is met.
pub fn nodes_of(game: &Continuous, decision: usize) -> impl Iterator<Item = usize> + '_ {
    (0..game.nodes.len())
        .filter(move |&node| matches!(game.nodes[node], Node::Move(own, _) if own == decision))
}

/// A node and all that follow it.
pub fn subtree(game: &Continuous, root: usize) -> Vec<&Node> {
    let mut nodes = Vec::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        nodes.push(&game.nodes[node]);
        pending.extend(game.nodes[node].children());
    }
    nodes
}
