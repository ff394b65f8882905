//! The equilibria of one state as formulas in the unknown values, and where those formulas hold.
//!
//! The values are put before the state's moves, as moves that everybody has seen. The solver then takes them on trial, as it
//! takes a leader's move.

use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::super::solver::{Outcome, Solver, is_undefined};
use super::class::Class;
use crate::set::Reason;
use selten_game::continuous::{Continuous, Decision, Node, Range, Seen, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::split;
use selten_math::{Error, Rational, Real, Result};
use selten_verify::continuous::nearby;

/// The most comparisons that one state may take at one trial.
const MAX_COMPARISONS: usize = 200_000;

/// In its formulas, variable k is the class's unknown k.
pub(super) struct Piece {
    /// The outcomes are the same formulas wherever these keep their signs.
    pub guards: Vec<(Multivariate, Ordering)>,
    pub outcomes: Vec<Outcome>,
    /// Why there may be others.
    pub doubt: Option<Reason>,
    pub has_ties: bool,
    /// An irrational number in its formulas was rounded.
    pub is_rounded: bool,
}

/// One member's moves, after those that stand for the unknowns.
struct Stage {
    game: Continuous,
    /// The unknown for each of the last decisions. Their nodes come first.
    unknowns: Vec<usize>,
    /// By player, what is added to every outcome.
    continuation: Vec<Formula>,
}

/// The pieces that have been met.
pub(super) struct Pieces<'a> {
    class: &'a Class<'a>,
    /// By member, as is `known`.
    stages: Vec<Stage>,
    known: Vec<Vec<Rc<Piece>>>,
    /// How many were worked out.
    pub count: usize,
}

impl<'a> Pieces<'a> {
    pub fn new(class: &'a Class<'a>) -> Pieces<'a> {
        let members = 0..class.members.len();
        Pieces {
            class,
            stages: members.map(|member| Stage::new(class, member)).collect(),
            known: vec![Vec::new(); class.members.len()],
            count: 0,
        }
    }

    /// The piece that holds these values. Nothing unless the member's payoffs are ratios of polynomials there.
    pub fn around(&mut self, member: usize, values: &[Rational]) -> Result<Option<Rc<Piece>>> {
        let holds = |(guard, sign): &(Multivariate, Ordering)| guard.at(values).sign() == *sign;
        let mut known = self.known[member].iter();
        if let Some(piece) = known.find(|piece| piece.guards.iter().all(holds)) {
            return Ok(Some(piece.clone()));
        }
        self.count += 1;
        let piece = match self.stages[member].piece(self.class, values) {
            Err(Error::Invalid(_) | Error::Limit(_) | Error::Failed(_)) => None,
            piece => piece?.map(Rc::new),
        };
        self.known[member].extend(piece.clone());
        Ok(piece)
    }
}

impl Class<'_> {
    /// The polynomials that are zero where these payoffs are a member's values.
    pub(super) fn equations(&self, member: usize, payoffs: &[Formula]) -> Vec<Multivariate> {
        let pairs = self.unknowns_of(member).zip(payoffs);
        let gaps = pairs.map(|(unknown, payoff)| Formula::variable(unknown) - payoff);
        gaps.map(|gap| gap.numerator().clone()).collect()
    }
}

impl Stage {
    fn new(class: &Class, member: usize) -> Stage {
        let game = class.game;
        let position = class.members[member];
        let moves = &game.state(position).moves;

        // If no move changes where play goes on, the values change no move.
        let nodes = moves.nodes.iter();
        let leaves = Vec::from_iter(nodes.positions(|node| matches!(node, Node::Leaf(_))));
        let transitions = leaves.iter().map(|&leaf| game.after(position, leaf));
        if let Ok(shared) = transitions.map(Vec::from_iter).all_equal_value()
            && shared.iter().all(|(_, odds)| odds.as_constant().is_some())
        {
            return Stage {
                game: moves.clone(),
                unknowns: Vec::new(),
                continuation: game.continuation(position, leaves[0], &|next, player| {
                    class.value(next, player, &Formula::variable)
                }),
            };
        }

        let unknowns = class.unknowns_after(member);
        let on_trial = |unknown: usize| {
            let place = unknowns.partition_point(|&own| own < unknown);
            Formula::variable(variable(moves.decisions.len() + place))
        };
        let nodes = game.stage_nodes(position, &|next, player| {
            class.value(next, player, &on_trial)
        });
        Stage {
            game: after_seen_moves(moves, nodes, unknowns.len()),
            unknowns,
            continuation: vec![Rational::ZERO.into(); class.players()],
        }
    }

    /// Those that stand for the unknowns, in order.
    fn variables(&self) -> Vec<usize> {
        let count = self.game.decisions.len();
        (count - self.unknowns.len()..count).map(variable).collect()
    }

    /// Whether the payoffs are quadratic in the moves. Other formulas in the values grow too long to be of use.
    fn is_quadratic(&self) -> bool {
        let variables = self.variables();
        let is_move = |own: usize, _| !variables.contains(&own);
        let is_quadratic = |payoff: &Formula| {
            payoff.as_multivariate().is_some_and(|polynomial| {
                let mut terms = polynomial.terms().iter();
                terms.all(|(monomial, _)| monomial.filtered(is_move).degree() <= 2)
            })
        };
        self.game.nodes.iter().all(|node| match node {
            Node::Leaf(payoffs) => payoffs.iter().all(is_quadratic),
            _ => true,
        })
    }

    fn piece(&self, class: &Class, values: &[Rational]) -> Result<Option<Piece>> {
        if !self.unknowns.is_empty() && !self.is_quadratic() {
            return Ok(None);
        }
        let variables = self.variables();
        let trials = self
            .unknowns
            .iter()
            .map(|&own| Real::from(values[own].clone()));
        let trials = Vec::from_iter(variables.iter().copied().zip(trials));
        let root = self.unknowns.len();
        let history = vec![None; self.game.decisions.len()];
        let mut solver = Solver::new(&self.game, class.control);
        let (outcomes, guards) = solver.on_trial(&trials, |solver| {
            solver.within(MAX_COMPARISONS, |solver| solver.solve(root, &history))
        })?;
        if is_undefined(&outcomes) {
            return Ok(None);
        }
        let doubt = class.doubt(&solver, &outcomes);
        Ok(self.in_unknowns(&solver, (outcomes, guards), values, doubt))
    }

    /// With the formulas in terms of the unknowns. Any other variable stands for an irrational number, which is rounded.
    fn in_unknowns(
        &self,
        solver: &Solver,
        (mut outcomes, guards): (Vec<Outcome>, IndexSet<Multivariate>),
        values: &[Rational],
        doubt: Option<Reason>,
    ) -> Option<Piece> {
        let variables = self.variables();
        let mut is_rounded = false;
        let mut rewrite = |formula: &Formula| {
            let place = |own: usize| variables.binary_search(&own).ok();
            let constant = |own: usize| match place(own) {
                Some(_) => None,
                None => solver.scope.values[own].as_ref().map(nearby),
            };
            let fixed = formula.fix(&constant)?;
            is_rounded |= fixed != *formula;
            let is_in_unknowns = fixed
                .variables()
                .into_iter()
                .all(|own| place(own).is_some());
            is_in_unknowns
                .then(|| fixed.renamed(&|own| place(own).map_or(own, |k| self.unknowns[k])))
        };
        for outcome in &mut outcomes {
            for formula in outcome
                .payoffs
                .iter_mut()
                .chain(outcome.choices.values_mut())
            {
                *formula = rewrite(formula)?;
            }
            if !outcome.payoffs.iter().all(Formula::is_rational) {
                return None;
            }
            for (payoff, worth) in outcome.payoffs.iter_mut().zip(&self.continuation) {
                *payoff += worth;
            }
        }
        let mut factors = IndexSet::new();
        for guard in guards {
            add_factors(rewrite(&guard.into())?.numerator(), &mut factors);
        }

        let signed = factors.into_iter().map(|factor| {
            let sign = factor.at(values).sign();
            (factor, sign)
        });
        Some(Piece {
            guards: signed.collect(),
            outcomes,
            doubt: doubt.or(is_rounded.then_some(Reason::ComparedInFloats)),
            has_ties: solver.has_ties,
            is_rounded,
        })
    }
}

/// The factors of a guard are more often linear than it is.
fn add_factors(guard: &Multivariate, factors: &mut IndexSet<Multivariate>) {
    if guard.degree() == 0 {
        return;
    }
    let guard = guard.square_free();
    match split(&guard) {
        Some(parts) => parts.iter().for_each(|part| add_factors(part, factors)),
        None => _ = factors.insert(guard.monic()),
    }
}

/// The moves with other nodes, after so many new continuous moves that everybody sees. Those are the last decisions.
fn after_seen_moves(moves: &Continuous, nodes: Vec<Node>, count: usize) -> Continuous {
    let added = moves.decisions.len()..moves.decisions.len() + count;
    let mut decisions = moves.decisions.clone();
    for decision in &mut decisions {
        decision.seen.splice(0..0, added.clone().map(Seen::Number));
    }
    let mut all = Vec::new();
    for (place, decision) in added.enumerate() {
        decisions.push(Decision {
            player: 0,
            name: "value".into(),
            range: Range::Interval(Rational::ZERO.into(), None),
            seen: Vec::new(),
            observed: Vec::new(),
            conditions: Vec::new(),
            also_seen: Vec::new(),
        });
        all.push(Node::Move(decision, vec![place + 1]));
    }

    for mut node in nodes {
        match &mut node {
            Node::Chance(branches) => branches.iter_mut().for_each(|own| own.1 += count),
            Node::Move(_, children) => children.iter_mut().for_each(|own| *own += count),
            Node::Test(_, children) => children.iter_mut().for_each(|own| *own += count),
            Node::Leaf(_) | Node::Undefined => {}
        }
        all.push(node);
    }
    Continuous::new(moves.players.clone(), decisions, all)
}
