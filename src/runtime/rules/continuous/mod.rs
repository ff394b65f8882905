//! From rules to a [`Continuous`] game, by playing them with a variable for each continuous move. Nothing is solved here.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::event::Target;
use super::{Event, Interpreter, Move, Options, Play};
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
    game.view(cx, || {
        let interpreter = Interpreter::new(cx, game)?;
        let mut unfolder = Unfolder { interpreter: &interpreter, decisions: Vec::new(), sets: FxHashMap::default(), nodes: Vec::new(), paid_at: None };
        let knowledge = Knowledge { by_player: vec![Default::default(); interpreter.players().len()], length: 0, has_moved: false };
        unfolder.go_on(interpreter.start(), knowledge).map_err(|error| match error.status {
            Status::Symbolic => error.note("continuous actions and types may reach only payoffs and the ends of intervals, through + - * and whole powers").help(USE_A_GRID),
            _ => error,
        })?;
        let game = Continuous::new(interpreter.players().to_vec(), unfolder.decisions, unfolder.nodes);
        Ok(View { game, paid_at: unfolder.paid_at.unwrap_or(interpreter.span()) })
    })
}

#[derive(Clone)]
struct Knowledge {
    /// What each has seen, and the decisions whose results that holds.
    by_player: Vec<(Vec<Seen>, Vec<usize>)>,
    length: usize,
    has_moved: bool,
}

struct Unfolder<'a> {
    interpreter: &'a Interpreter<'a>,
    decisions: Vec<Decision>,
    /// By player, whether it is a type, and what was seen with the continuous values left blank.
    sets: FxHashMap<(usize, bool, Vec<Option<Label>>), usize>,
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
                    let label = value.to_label().at(span)?;
                    let viewers = knowledge.by_player.iter_mut().enumerate();
                    viewers
                        .filter(|viewer| audience.includes(viewer.0))
                        .for_each(|(_, own)| own.0.push(Seen::Label(label.clone())));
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
        let payoffs = play
            .payoffs()
            .iter()
            .map(|payoff| self.number(payoff))
            .collect::<SourceResult<Vec<_>>>()
            .at(span)?;
        if payoffs.iter().any(|payoff| {
            payoff
                .denominator()
                .variables()
                .iter()
                .any(|&k| k != PARAMETER)
        }) {
            return Err(Diagnostic::new(
                "this payoff divides by a continuous action or type, so it is not a polynomial",
            )
            .at(span)
            .help(USE_A_GRID));
        }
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
        made: &mut Vec<(Value, Option<usize>)>,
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
        let place = self.nodes.len();
        let mut children = Vec::new();
        self.nodes.push(Node::Leaf(Vec::new()));
        let mut child = |unfolder: &mut Self, value: Value, decision: Option<usize>| {
            made.push((value, decision));
            let child = stacker::maybe_grow(1 << 17, 1 << 21, || {
                unfolder.branch(play, knowledge, moves, made)
            });
            made.pop();
            child
        };
        if let Options::Lottery(lottery) = &one.options {
            let mut outcomes = Vec::new();
            for (outcome, odds) in lottery.iter() {
                let odds = self.number(odds).at(one.span)?;
                if odds.variables().iter().any(|&k| k != PARAMETER) {
                    let error = Diagnostic::new(
                        "these probabilities depend on a continuous action or type",
                    )
                    .at(one.span);
                    return Err(
                        error.help("write the expected payoff in its place, as in `p * prize`")
                    );
                } else if !odds.is_zero() {
                    outcomes.push((odds, child(self, outcome.clone(), None)?));
                }
            }
            self.nodes[place] = Node::Chance(outcomes);
            return Ok(place);
        }
        let decision = self.decision(one, knowledge).at(one.span)?;
        match self.decisions[decision].actions() {
            Some(actions) => Vec::from_iter(actions.iter().map(Value::from)),
            None => vec![Formula::variable(variable(decision)).into()],
        }
        .into_iter()
        .try_for_each(|value| child(self, value, Some(decision)).map(|node| children.push(node)))?;
        self.nodes[place] = Node::Move(decision, children);
        Ok(place)
    }

    fn make(
        &mut self,
        mut play: Play,
        mut knowledge: Knowledge,
        moves: &[Move],
        made: &[(Value, Option<usize>)],
    ) -> SourceResult<usize> {
        self.interpreter.choose_values(
            &mut play,
            moves,
            &Vec::from_iter(made.iter().map(|own| own.0.clone())),
        )?;
        for (one, (value, decision)) in moves.iter().zip(made) {
            knowledge.has_moved |= one.player.is_some();
            for (player, (seen, observed)) in knowledge.by_player.iter_mut().enumerate() {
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
        let (seen, observed) = &knowledge.by_player[player];
        let who = &self.interpreter.players()[player];
        if let Range::Interval(low, high) = &range {
            let is_known = |k: &usize| *k == PARAMETER || seen.contains(&Seen::Number(k - 1));
            if ![low, high]
                .iter()
                .all(|end| end.variables().iter().all(is_known))
            {
                bail!("the ends of this interval depend on a move that {who} has not seen");
            }
        }
        let blanks = seen.iter().map(|seen| {
            if let Seen::Label(label) = seen {
                Some(label.clone())
            } else {
                None
            }
        });
        let fresh = self.decisions.len();
        let decision = *self
            .sets
            .entry((player, one.player.is_none(), blanks.collect()))
            .or_insert(fresh);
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
