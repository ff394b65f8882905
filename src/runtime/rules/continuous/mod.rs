//! From rules to a [`Continuous`] game, by playing them with a variable for each continuous move. Nothing is solved here.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::event::Target;
use super::{Audience, Event, Interpreter, Move, Options, Play};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Object, Value};
use crate::source::Span;
use selten_game::Label;
use selten_game::auction::Distribution;
use selten_game::continuous::{Continuous, Decision, Node, PARAMETER, Range, Seen, variable};
use selten_math::polynomial::Formula;

/// The most nodes of a game with continuous moves.
const MAX_NODES: usize = 50_000;
/// The most information sets, those that differ only in continuous values counting as one.
const MAX_DECISIONS: usize = 2_000;
/// The most moves in one of its plays.
const MAX_MOVES_IN_A_PLAY: usize = 400;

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
}

pub fn view(cx: &Context, game: &Game) -> SourceResult<Arc<View>> {
    game.view(cx, || unfold(&Interpreter::new(cx, game)?))
}

fn unfold(interpreter: &Interpreter) -> SourceResult<View> {
    let players = interpreter.players();
    let mut unfolder = Unfolder {
        interpreter,
        decisions: Vec::new(),
        sets: FxHashMap::default(),
        nodes: Vec::new(),
        paid_at: None,
    };
    let knowledge = Knowledge {
        by_player: vec![Observations::default(); players.len()],
        length: 0,
        has_moved: false,
    };
    match unfolder.go_on(interpreter.start(), knowledge) {
        Ok(_) => {}
        Err(error) if error.status == Status::Symbolic => {
            let note = "continuous actions and types may reach only payoffs and the ends of intervals, through + - * and whole powers";
            return Err(error.note(note).help(USE_A_GRID));
        }
        Err(error) => return Err(error),
    }
    Ok(View {
        game: Continuous::new(players.to_vec(), unfolder.decisions, unfolder.nodes),
        paid_at: unfolder.paid_at.unwrap_or(interpreter.span()),
    })
}

#[derive(Clone)]
struct Knowledge {
    by_player: Vec<Observations>,
    /// The moves so far.
    length: usize,
    /// Whether a player has moved, and not only chance.
    has_moved: bool,
}

impl Knowledge {
    fn reveal(&mut self, label: &Label, audience: &Audience) {
        for (player, own) in self.by_player.iter_mut().enumerate() {
            if audience.includes(player) {
                own.seen.push(Seen::Label(label.clone()));
            }
        }
    }
}

#[derive(Clone, Default)]
struct Observations {
    seen: Vec<Seen>,
    /// The players' decisions whose results are among what was seen.
    observed: Vec<usize>,
}

/// What tells information sets apart. Those that differ only in continuous values are one.
#[derive(PartialEq, Eq, Hash)]
struct SetKey {
    player: usize,
    is_type: bool,
    /// With the continuous values left blank.
    seen: Vec<Option<Label>>,
}

/// The value of a move, and its decision unless it is a finite move of chance.
type Made = (Value, Option<usize>);

fn depends_on_moves(variables: &[usize]) -> bool {
    variables.iter().any(|&variable| variable != PARAMETER)
}

struct Unfolder<'a> {
    interpreter: &'a Interpreter<'a>,
    decisions: Vec<Decision>,
    sets: FxHashMap<SetKey, usize>,
    nodes: Vec<Node>,
    paid_at: Option<Span>,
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
            match self.interpreter.advance(&mut play)? {
                Event::Moves(moves) => {
                    knowledge.length += moves.len();
                    if knowledge.length > MAX_MOVES_IN_A_PLAY {
                        let message = format!(
                            "a play with continuous moves may have at most {MAX_MOVES_IN_A_PLAY} moves"
                        );
                        return Err(Diagnostic::limit(message).at(moves[0].span));
                    }
                    return self.branch(&play, &knowledge, &moves, &mut Vec::new());
                }
                Event::Reveal { span, .. } if knowledge.has_moved => {
                    return Err(Diagnostic::new(
                        "with continuous actions, `reveal` can come only before the players' moves",
                    )
                    .at(span)
                    .help(USE_A_GRID));
                }
                Event::Reveal {
                    value,
                    audience,
                    span,
                } => {
                    knowledge.reveal(&value.to_label().at(span)?, &audience);
                }
                Event::End => return self.leaf(&play),
                Event::Declare(_, span) | Event::Transition { span, .. } => {
                    bail!(span => "this step does not go with continuous actions")
                }
                Event::Position(_) => {}
            }
        }
    }

    fn leaf(&mut self, play: &Play) -> SourceResult<usize> {
        let span = play.payments.closed_at().unwrap_or(self.interpreter.span());
        let mut payoffs = Vec::new();
        for payoff in play.payoffs() {
            payoffs.push(self.number(payoff).at(span)?);
        }
        if payoffs
            .iter()
            .any(|payoff| depends_on_moves(&payoff.denominator().variables()))
        {
            let message =
                "this payoff divides by a continuous action or type, so it is not a polynomial";
            return Err(Diagnostic::new(message).at(span).help(USE_A_GRID));
        }

        // A later error about the payoffs is most likely about one that is curved.
        if payoffs.iter().any(|payoff| payoff.degree() > 1) || self.paid_at.is_none() {
            self.paid_at = Some(span);
        }
        self.nodes.push(Node::Leaf(payoffs));
        Ok(self.nodes.len() - 1)
    }

    /// The node of the first of `moves` that has not been made. `made` has the others' values and decisions.
    fn branch(
        &mut self,
        play: &Play,
        knowledge: &Knowledge,
        moves: &[Move],
        made: &mut Vec<Made>,
    ) -> SourceResult<usize> {
        let Some(one) = moves.get(made.len()) else {
            return self.make(play.clone(), knowledge.clone(), moves, made);
        };
        if self.nodes.len() > MAX_NODES || self.decisions.len() > MAX_DECISIONS {
            let message = format!(
                "a game with continuous moves may have at most {MAX_NODES} nodes and {MAX_DECISIONS} information sets"
            );
            return Err(Diagnostic::limit(message).at(one.span));
        }

        // A node is numbered before its children, so its place is held meanwhile.
        let place = self.nodes.len();
        self.nodes.push(Node::Leaf(Vec::new()));
        let mut child = |unfolder: &mut Self, choice: Made| {
            made.push(choice);
            let child = crate::stack::with_room(|| unfolder.branch(play, knowledge, moves, made));
            made.pop();
            child
        };

        if let Options::Lottery(lottery) = &one.options {
            let mut outcomes = Vec::new();
            for (outcome, probability) in lottery.iter() {
                let probability = self.probability(probability).at(one.span)?;
                if !probability.is_zero() {
                    outcomes.push((probability, child(self, (outcome.clone(), None))?));
                }
            }
            self.nodes[place] = Node::Chance(outcomes);
            return Ok(place);
        }

        // A continuous move has one child, in which its value is a variable.
        let decision = self.decision(one, knowledge).at(one.span)?;
        let values: Vec<Value> = match self.decisions[decision].actions() {
            Some(actions) => actions.iter().map(Value::from).collect(),
            None => vec![Formula::variable(variable(decision)).into()],
        };
        let mut children = Vec::new();
        for value in values {
            children.push(child(self, (value, Some(decision)))?);
        }
        self.nodes[place] = Node::Move(decision, children);
        Ok(place)
    }

    fn probability(&self, written: &Value) -> SourceResult<Formula> {
        let probability = self.number(written)?;
        if depends_on_moves(&probability.variables()) {
            let error =
                Diagnostic::new("these probabilities depend on a continuous action or type");
            return Err(error.help("write the expected payoff in its place, as in `p * prize`"));
        }
        Ok(probability)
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
        for (one, (value, decision)) in moves.iter().zip(made) {
            knowledge.has_moved |= one.player.is_some();
            for (player, Observations { seen, observed }) in
                knowledge.by_player.iter_mut().enumerate()
            {
                let Some(shown) = one.seen_by(player, value) else {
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

    fn range(&self, one: &Move) -> SourceResult<Range> {
        let Options::Continuous(value) = &one.options else {
            return one.labels().map(Range::Actions);
        };
        match (
            value.downcast::<Interval>(),
            value.downcast::<Distribution>(),
            one.player,
        ) {
            (Some(Interval(low, high)), _, Some(_)) => {
                Ok(Range::Interval(self.number(low)?, self.number(high)?))
            }
            (_, Some(distribution), None) if !one.types_of.is_empty() => {
                Ok(Range::Type(distribution.clone()))
            }
            (_, Some(_), None) => Err(Diagnostic::new(
                "only a player's type can be drawn from a continuous distribution",
            )
            .help(USE_A_GRID)),
            (_, _, Some(_)) => {
                bail!(
                    "a player chooses in an interval such as `interval(0, 1)`, and {value} is a distribution"
                )
            }
            _ => bail!(
                "chance draws from a distribution such as `uniform(0, 1)`, and {value} has no probabilities"
            ),
        }
    }

    fn name(&self, one: &Move, player: usize) -> String {
        let (slot, indexes) = match &one.target {
            Target::Variable(slot, indexes) => (slot, indexes),
            Target::Types => return format!("type({})", self.interpreter.players()[player]),
            _ => return "the move".into(),
        };
        let name = self
            .interpreter
            .rules
            .variables
            .iter()
            .find(|known| known.1 == *slot)
            .map_or("x", |known| known.0.as_str());
        indexes
            .iter()
            .fold(name.to_string(), |name, index| format!("{name}[{index}]"))
    }

    fn decision(&mut self, one: &Move, knowledge: &Knowledge) -> SourceResult<usize> {
        if one.infoset.is_some() {
            bail!(
                "`at infoset` does not go with continuous moves; say who sees what with `seen by`"
            );
        }
        let range = self.range(one)?;
        let player = one.player.or(one.types_of.first().copied()).unwrap_or(0);
        let Observations { seen, observed } = &knowledge.by_player[player];

        let who = &self.interpreter.players()[player];
        if let Range::Interval(low, high) = &range {
            let mut variables = low.variables().into_iter().chain(high.variables());
            if variables.any(|k| k != PARAMETER && !seen.contains(&Seen::Number(k - 1))) {
                bail!("the ends of this interval depend on a move that {who} has not seen");
            }
        }

        // Two places that look the same are one decision, and must agree.
        let labels = seen.iter().map(|seen| match seen {
            Seen::Label(label) => Some(label.clone()),
            Seen::Number(_) => None,
        });
        let key = SetKey {
            player,
            is_type: one.player.is_none(),
            seen: labels.collect(),
        };
        let fresh = self.decisions.len();
        let decision = *self.sets.entry(key).or_insert(fresh);
        if decision == fresh {
            self.decisions.push(Decision {
                player,
                name: self.name(one, player),
                range,
                seen: seen.clone(),
                observed: observed.clone(),
            });
        } else if self.decisions[decision].seen != *seen {
            let error = Diagnostic::new(format!(
                "{who} sees a continuous move without knowing all that its mover knew, which takes beliefs"
            ));
            return Err(error.help("with a grid of actions such as `0..4`, `pbe` solves it"));
        } else if self.decisions[decision].range != range {
            bail!("two places look the same to {who}, but offer different actions");
        } else {
            let known = &mut self.decisions[decision].observed;
            known.extend(Vec::from_iter(
                observed.iter().filter(|heard| !known.contains(heard)),
            ));
        }
        Ok(decision)
    }
}
