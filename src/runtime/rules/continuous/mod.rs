//! From rules to a [`Continuous`] game, by playing them with a variable for each continuous move. Nothing is solved here.

mod averaged;
mod decisions;
mod knowledge;
pub mod laws;
pub mod lettered;
mod transitions;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::decisions::SetKey;
use self::knowledge::{Knowledge, Observations, SIGNS};
pub(super) use self::transitions::unfold_state;
use super::{Event, Interpreter, Move, Options, Play};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Map, Object, Obstacle, Signs, Value, not_plain};
use crate::source::Span;
use selten_game::continuous::{
    Continuous, Decision, Node, PARAMETER, Seen, defer_chance, variable,
};
use selten_math::polynomial::{Formula, Multivariate};

/// The most nodes of a game with continuous moves.
const MAX_NODES: usize = 50_000;
/// The most information sets, those that differ only in continuous values counting as one.
const MAX_DECISIONS: usize = 2_000;
/// The most moves in one of its plays.
const MAX_MOVES_IN_A_PLAY: usize = 400;

/// The most tests of them.
const MAX_TESTS_IN_A_PLAY: usize = 400;

pub const USE_A_GRID: &str =
    "a grid such as `0..10 step 1/10` makes the game finite, and then any payoffs will do";

/// The value of `interval(low, high)`.
pub struct Interval(pub Value, pub Value);

impl Object for Interval {
    fn kind(&self) -> &'static str {
        "an interval"
    }

    fn text(&self) -> String {
        format!("interval({}, {})", self.0, self.1)
    }

    fn is_continuous(&self) -> bool {
        true
    }
}

pub struct View {
    pub game: Continuous,
    /// Where the payoffs are written.
    pub paid_at: Span,
    /// By leaf, the moves that lead to it.
    pub plays: FxHashMap<usize, Vec<Made>>,
    /// By leaf, the draws among those that are hidden: from which player, and at which place.
    pub secrets: FxHashMap<usize, Vec<(usize, usize)>>,
    /// In a state: by leaf, the states that may follow, and where that is written.
    pub transitions: FxHashMap<usize, (Arc<Map>, Span)>,
    /// At some profiles a payoff may be undefined.
    pub may_be_undefined: bool,
    /// Its payoffs are means over continuous draws that nobody sees, and which its plays leave out.
    pub is_averaged: bool,
}

pub fn view(cx: &Context, game: &Game) -> SourceResult<Arc<View>> {
    game.view(cx, || unfold(&Interpreter::new(cx, game)?, Arc::default()))
}

fn unfold(interpreter: &Interpreter, signs: Arc<Signs>) -> SourceResult<View> {
    let knowledge = Knowledge::new(interpreter.players().len());
    unfold_from(interpreter, signs, interpreter.start(), knowledge)
}

fn unfold_from(
    interpreter: &Interpreter,
    signs: Arc<Signs>,
    play: Play,
    knowledge: Knowledge,
) -> SourceResult<View> {
    let players = interpreter.players();
    let mut unfolder = Unfolder {
        interpreter,
        decisions: Vec::new(),
        sets: FxHashMap::default(),
        nodes: Vec::new(),
        paid_at: None,
        plays: FxHashMap::default(),
        secrets: FxHashMap::default(),
        transitions: FxHashMap::default(),
        signs,
        may_be_undefined: false,
    };
    let knowledge = unfolder.choose_letters(knowledge);
    match unfolder.go_on(play, knowledge) {
        Ok(_) => {}
        Err(error) if error.status == Status::Symbolic => {
            let note = "continuous actions and types may go through + - * / ^, `sqrt`, `ln`, `exp`, tests, `min`, `max` and `abs`";
            return Err(error.note(note).help(USE_A_GRID));
        }
        Err(error) => return Err(error),
    }
    let is_averaged = unfolder.average()?;
    let (nodes, origins) = defer_chance(&unfolder.nodes);
    Ok(View {
        game: Continuous::new(players.to_vec(), unfolder.decisions, nodes),
        paid_at: unfolder.paid_at.unwrap_or(interpreter.span()),
        plays: renumbered(unfolder.plays, &origins),
        secrets: renumbered(unfolder.secrets, &origins),
        transitions: renumbered(unfolder.transitions, &origins),
        may_be_undefined: unfolder.may_be_undefined,
        is_averaged,
    })
}

/// By the new places of the nodes, given the old place of each.
fn renumbered<T>(mut by_node: FxHashMap<usize, T>, origins: &[usize]) -> FxHashMap<usize, T> {
    let nodes = origins.iter().enumerate();
    nodes
        .filter_map(|(node, origin)| Some((node, by_node.remove(origin)?)))
        .collect()
}

/// The value of a move, and its decision unless it is a finite move of chance.
type Made = (Value, Option<usize>);

struct Unfolder<'a> {
    interpreter: &'a Interpreter<'a>,
    decisions: Vec<Decision>,
    sets: FxHashMap<SetKey, Vec<usize>>,
    nodes: Vec<Node>,
    paid_at: Option<Span>,
    plays: FxHashMap<usize, Vec<Made>>,
    secrets: FxHashMap<usize, Vec<(usize, usize)>>,
    transitions: FxHashMap<usize, (Arc<Map>, Span)>,
    signs: Arc<Signs>,
    may_be_undefined: bool,
}

impl Unfolder<'_> {
    fn number(&self, value: &Value) -> SourceResult<Formula> {
        if matches!(value, Value::Formula(_)) {
            value.formula()
        } else {
            Ok(self.interpreter.game.to_rational(value)?.into())
        }
    }

    fn go_on(&mut self, mut play: Play, mut knowledge: Knowledge) -> SourceResult<usize> {
        loop {
            self.interpreter.cx.control.check()?;
            let before = play.clone();
            self.signs.confine(&knowledge.conditions);
            let steps = || self.interpreter.advance(&mut play);
            let event = match self.signs.assuming(&knowledge.signs, steps) {
                (event, None) => event?,
                (_, Some(Obstacle::Undefined)) => {
                    self.may_be_undefined = true;
                    return Ok(self.add(Node::Undefined));
                }
                (_, Some(Obstacle::Question(test))) if self.is_in_actions(&test) => {
                    return self.test(test, &before, &knowledge);
                }
                (event, Some(_)) => return Err(event.err().unwrap_or_else(not_plain)),
            };
            match event {
                Event::Moves(moves) => {
                    if knowledge.moves.len() + moves.len() > MAX_MOVES_IN_A_PLAY {
                        let message = format!(
                            "a play with continuous moves may have at most {MAX_MOVES_IN_A_PLAY} moves"
                        );
                        return Err(Diagnostic::limit(message).at(moves[0].span));
                    }
                    return self.branch(&play, &knowledge, &moves, &mut Vec::new());
                }
                Event::Reveal { span, .. }
                    if knowledge.has_moved
                        && !self.has_drawn(&knowledge)
                        && !self.are_moves_public(&knowledge) =>
                {
                    return Err(Diagnostic::new(
                        "with continuous actions, `reveal` cannot come after a move that somebody has not seen",
                    )
                    .at(span)
                    .help(USE_A_GRID));
                }
                Event::Reveal {
                    value,
                    audience,
                    span,
                } => match self.drawn_as(&value, &knowledge).at(span)? {
                    Some(draw) => knowledge.reveal_number(draw, &audience),
                    None => knowledge.reveal(&value.to_label().at(span)?, &audience),
                },
                Event::End => {
                    self.plays.insert(self.nodes.len(), knowledge.moves);
                    self.secrets.insert(self.nodes.len(), knowledge.secrets);
                    return self.leaf(&play);
                }
                Event::Transition { next, span } => {
                    self.require_probabilities(&next, &knowledge).at(span)?;
                    self.transitions.insert(self.nodes.len(), (next, span));
                    return self.leaf(&play);
                }
                Event::Declare(_, span) => {
                    bail!(span => "this step does not go with continuous actions")
                }
                Event::Position(_) => {}
            }
        }
    }

    /// Whether all have seen each move of a player so far, so that only a draw of chance is left to reveal.
    fn are_moves_public(&self, knowledge: &Knowledge) -> bool {
        let mut decisions = knowledge.moves.iter().filter_map(|own| own.1);
        decisions.all(|own| {
            knowledge
                .by_player
                .iter()
                .all(|each| each.observed.contains(&own))
        })
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Whether a variable stands for a continuous move, of a player or of chance.
    fn is_action(&self, variable: usize) -> bool {
        variable != PARAMETER && self.decisions[variable - 1].actions().is_none()
    }

    fn has_drawn(&self, knowledge: &Knowledge) -> bool {
        let mut decisions = knowledge.moves.iter().filter_map(|made| made.1);
        decisions.any(|own| self.decisions[own].law().is_some())
    }

    /// The continuous draw whose value this is. Nothing if it is no formula.
    fn drawn_as(&self, value: &Value, knowledge: &Knowledge) -> SourceResult<Option<usize>> {
        let Value::Formula(symbolic) = value else {
            return Ok(None);
        };
        let mut draws = knowledge.moves.iter().filter_map(|made| made.1);
        let found = draws.find(|&own| {
            self.decisions[own].law().is_some()
                && symbolic.formula == Formula::variable(variable(own))
        });
        let error = || {
            Diagnostic::new("of continuous values, only a type or a draw of chance can be revealed")
                .help(
                    "draw the signal itself, as in `chance s ~ uniform(x - 1, x + 1) seen by Ann`",
                )
        };
        found.map(Some).ok_or_else(error)
    }

    fn is_in_actions(&self, polynomial: &Multivariate) -> bool {
        polynomial
            .variables()
            .into_iter()
            .all(|own| self.is_action(own))
    }

    fn require_room(&self, span: Span) -> SourceResult<()> {
        if self.nodes.len() > MAX_NODES || self.decisions.len() > MAX_DECISIONS {
            let message = format!(
                "a game with continuous moves may have at most {MAX_NODES} nodes and {MAX_DECISIONS} information sets"
            );
            return Err(Diagnostic::limit(message).at(span));
        }
        Ok(())
    }

    /// Runs the next steps again for each sign that a polynomial may have.
    fn test(
        &mut self,
        test: Multivariate,
        play: &Play,
        knowledge: &Knowledge,
    ) -> SourceResult<usize> {
        self.require_room(self.interpreter.span())?;
        if knowledge.signs.len() == MAX_TESTS_IN_A_PLAY {
            let message =
                format!("a play may test continuous moves at most {MAX_TESTS_IN_A_PLAY} times");
            return Err(Diagnostic::limit(message).at(self.interpreter.span()));
        }
        let mut ways = knowledge.after(&test, &self.interpreter.cx.control)?;
        let go_on = |unfolder: &mut Self, then| {
            crate::stack::with_room(|| unfolder.go_on(play.clone(), then))
        };
        if ways.len() == 1 {
            return go_on(self, ways.remove(0).1);
        }
        let place = self.add(Node::Undefined);
        let mut children = [0; 3];
        for (child, sign) in children.iter_mut().zip(SIGNS) {
            *child = match ways.iter().position(|way| way.0 == sign) {
                Some(way) => go_on(self, ways.remove(way).1)?,
                None => self.add(Node::Undefined),
            };
        }
        self.nodes[place] = Node::Test(test, children);
        Ok(place)
    }

    fn leaf(&mut self, play: &Play) -> SourceResult<usize> {
        let span = play.payments.closed_at().unwrap_or(self.interpreter.span());
        let mut payoffs = Vec::new();
        for payoff in play.payoffs() {
            payoffs.push(self.number(payoff).at(span)?);
        }

        // A later error about the payoffs is most likely about one that is curved.
        if payoffs.iter().any(|payoff| payoff.degree() > 1) || self.paid_at.is_none() {
            self.paid_at = Some(span);
        }
        Ok(self.add(Node::Leaf(payoffs)))
    }

    /// The node of the first of `moves` that has not been made. `made` has the others' values and decisions.
    fn branch(
        &mut self,
        play: &Play,
        knowledge: &Knowledge,
        moves: &[Move],
        made: &mut Vec<Made>,
    ) -> SourceResult<usize> {
        let turn = made.len();
        let Some(one) = moves.get(turn) else {
            return self.make(play.clone(), knowledge.clone(), moves, made);
        };
        self.require_room(one.span)?;

        // A node is numbered before its children, so its place is held meanwhile.
        let place = self.add(Node::Undefined);
        let mut child = |unfolder: &mut Self, choice: Made| {
            made.push(choice);
            let child = crate::stack::with_room(|| unfolder.branch(play, knowledge, moves, made));
            made.pop();
            child
        };

        if let Options::Lottery(lottery) = &one.options {
            self.require_probabilities(lottery, knowledge)
                .at(one.span)?;
            let mut outcomes = Vec::new();
            for (outcome, probability) in lottery.iter() {
                let probability = self.number(probability).at(one.span)?;
                if !probability.is_zero() {
                    outcomes.push((probability, child(self, (outcome.clone(), None))?));
                }
            }
            self.nodes[place] = Node::Chance(outcomes);
            return Ok(place);
        }

        // A continuous move has one child, in which its value is a variable.
        let decision = self.decision(moves, turn, knowledge).at(one.span)?;
        let values: Vec<Value> = match self.decisions[decision].actions() {
            Some(actions) => actions.iter().map(Value::from).collect(),
            None => {
                let unknown = Formula::variable(variable(decision));
                vec![Value::symbolic(unknown, Some(&self.signs))]
            }
        };
        let mut children = Vec::new();
        for value in values {
            children.push(child(self, (value, Some(decision)))?);
        }
        self.nodes[place] = Node::Move(decision, children);
        Ok(place)
    }

    /// Makes the moves, shows them to those who see them, and goes on.
    fn make(
        &mut self,
        mut play: Play,
        mut knowledge: Knowledge,
        moves: &[Move],
        made: &[Made],
    ) -> SourceResult<usize> {
        let values: Vec<Value> = made.iter().map(|(value, _)| value.clone()).collect();
        self.interpreter.choose_values(&mut play, moves, &values)?;
        let seen_before = Vec::from_iter(moves.iter().map(|one| match one.player {
            Some(player) => Vec::from_iter(knowledge.by_player[player].numbers()),
            None => Vec::new(),
        }));
        for ((one, (value, decision)), actual) in moves.iter().zip(made).zip(&seen_before) {
            let place = knowledge.moves.len();
            knowledge.moves.push((value.clone(), *decision));
            knowledge.has_moved |= one.player.is_some();
            if let Some(own) = decision.map(|own| &self.decisions[own])
                && let Some((low, high)) = own.interval()
            {
                let here = |end: &Formula| end.renamed(&|k| own.variable_among(actual, k));
                knowledge.confine(&value.formula()?, (&here(low), high.map(here).as_ref()));
            }
            if let Some(law) = decision.and_then(|own| self.decisions[own].law())
                && let [Some(low), high] = law.ends()
            {
                knowledge.confine(&value.formula()?, (&low, high.as_ref()));
            }
            for (player, Observations { seen, observed }) in
                knowledge.by_player.iter_mut().enumerate()
            {
                let shown = one.seen_by(player, value);
                if decision.is_none() && shown.as_deref() != Some(value) {
                    knowledge.secrets.push((player, place));
                }
                let Some(shown) = shown else {
                    continue;
                };
                seen.push(match (&one.options, decision) {
                    (Options::Continuous(_), Some(decision)) => Seen::Number(*decision),
                    _ => Seen::Label(shown.to_label().at(one.span)?),
                });
                observed.extend(decision.filter(|_| one.player.is_some()));
            }
        }
        self.go_on(play, knowledge)
    }
}
