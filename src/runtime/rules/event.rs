//! What the interpreter stops at, for its driver to deal with.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::Play;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status};
use crate::runtime::ir::Slot;
use crate::runtime::value::{Map, Sequence, Value};
use crate::source::Span;
use selten_game::{Label, Symbol};

pub enum Event {
    /// One move, or several that are made at once and seen afterwards, in the players' order.
    /// [`super::Interpreter::choose`] goes on.
    Moves(Moves),
    Reveal {
        value: Value,
        audience: Audience,
        span: Span,
    },
    /// A final `play`, if the driver asked for these: all that follows depends on this alone.
    Position(Position),
    Declare(Box<Declaration>, Span),
    /// The play leaves its state. `next` is a checked distribution over states and the label `end`.
    Transition {
        next: Arc<Map>,
        span: Span,
    },
    End,
}

pub type Moves = Vec<Move>;

#[derive(Clone)]
pub struct Move {
    /// `None` is chance.
    pub player: Option<usize>,
    pub options: Options,
    /// The mover is among them. Those whose types are drawn see only their own.
    pub audience: Audience,
    pub infoset: Option<Value>,
    /// The players whose types this draws. With several, each outcome is a tuple of their types.
    pub types_of: SmallVec<[usize; 2]>,
    pub span: Span,
    pub(super) target: Target,
}

#[derive(Clone)]
pub enum Options {
    /// Distinct, and at least one.
    Actions(Arc<Sequence>),
    /// Checked. Its probabilities may be approximate, or formulas in a varied parameter.
    Lottery(Arc<Map>),
    /// An interval, or a continuous distribution.
    Continuous(Value),
}

#[derive(Clone)]
pub(super) enum Target {
    Variable(Slot, SmallVec<[Value; 1]>),
    /// The branches of the move at this step.
    Branches(usize),
    /// The row (0) or the column (1) of a table.
    Axis(usize),
    Types,
    Bid,
    /// The finite moves that one player makes at once, each with its own audience. An action has a part for each.
    Joint(Arc<[Move]>),
}

#[derive(Clone, Debug)]
pub enum Audience {
    Everyone,
    Only(SmallVec<[usize; 2]>),
}

impl Audience {
    pub fn includes(&self, player: usize) -> bool {
        match self {
            Audience::Everyone => true,
            Audience::Only(players) => players.contains(&player),
        }
    }
}

impl Move {
    /// How many actions or outcomes there are. A continuous move fails with [`Status::Continuous`].
    #[inline]
    pub fn count(&self) -> SourceResult<usize> {
        match &self.options {
            Options::Actions(actions) => Ok(actions.len()),
            Options::Lottery(lottery) => Ok(lottery.len()),
            Options::Continuous(range) => {
                let error = Diagnostic::new(format!(
                    "{range} is continuous, and this needs finitely many possibilities"
                ));
                Err(error
                    .with_status(Status::Continuous)
                    .at(self.span)
                    .help("use a grid, such as `0..1 step 1/10`"))
            }
        }
    }

    /// One of the [`Move::count`] actions or outcomes.
    #[inline]
    pub fn option(&self, index: usize) -> &Value {
        match &self.options {
            Options::Actions(actions) => &actions[index],
            Options::Lottery(lottery) => {
                lottery
                    .get_index(index)
                    .expect("the index is below the count")
                    .0
            }
            Options::Continuous(range) => range,
        }
    }

    pub fn labels(&self) -> SourceResult<Vec<Label>> {
        (0..self.count()?)
            .map(|index| self.option(index).to_label())
            .collect::<SourceResult<_>>()
            .at(self.span)
    }

    /// What a player sees of this move, if `chosen` is its action or outcome.
    pub fn seen_by<'a>(&self, player: usize, chosen: &'a Value) -> Option<Cow<'a, Value>> {
        if let (Target::Joint(parts), Value::Tuple(actions)) = (&self.target, chosen) {
            let mut seen = Vec::new();
            for (part, action) in parts.iter().zip(actions.iter()) {
                seen.extend(part.audience.includes(player).then_some(action));
            }
            return match seen[..] {
                [] => None,
                [only] => Some(Cow::Borrowed(only)),
                _ => Some(Cow::Owned(Value::tuple(seen))),
            };
        }
        let seen = match (
            self.types_of.iter().position(|&owner| owner == player),
            chosen,
        ) {
            (Some(place), Value::Tuple(types)) if self.types_of.len() > 1 => types.get(place),
            _ => self.audience.includes(player).then_some(chosen),
        };
        seen.map(Cow::Borrowed)
    }
}

/// A stage with its arguments and the outer variables that it reads, and whether a payment has closed the play.
#[derive(Clone, Eq)]
pub struct Position {
    pub(super) stage: usize,
    pub(super) values: Vec<Value>,
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        self.stage == other.stage && Value::are_identical(&self.values, &other.values)
    }
}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.stage, &self.values).hash(state);
    }
}

pub enum Declaration {
    /// A number, or a tuple with one for each player.
    Discount(Value),
    Horizon(Value),
    /// A checked distribution over states.
    Start(Arc<Map>),
    States(StateFamily),
    /// Each with its cost, a function of the load.
    Resources(Vec<(Value, Value)>),
    Network(Vec<Edge>),
    /// Each with its player.
    Usages(Vec<(usize, Usage)>),
    Flow(Flow),
    Auction(Auction),
}

/// How a player of a congestion game comes by their choices.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Usage {
    /// What was written after `uses`.
    Uses(Value),
    /// Where from, and where to.
    Travels(Value, Value),
}

/// A continuum of traffic.
pub struct Flow {
    pub amount: Value,
    pub from: Value,
    pub to: Value,
    pub span: Span,
}

/// One `state` block. [`super::Interpreter::enter`] starts a play in one of its states.
pub struct StateFamily {
    pub name: Symbol,
    /// A tuple of indexes for each state; a lone state has the empty one.
    pub members: Arc<Sequence>,
    pub(super) indexes: Vec<Slot>,
    pub(super) opening: Play,
}

impl StateFamily {
    /// `Good`, or `Stock(3)`.
    pub fn state(&self, member: usize) -> Value {
        match &self.members[member] {
            Value::Tuple(indexes) if !indexes.is_empty() => {
                Value::instance(self.name.clone(), indexes.to_vec())
            }
            _ => Value::Text(self.name.clone()),
        }
    }
}

pub struct Edge {
    pub name: Option<Value>,
    pub from: Value,
    pub to: Value,
    /// A function of the load.
    pub cost: Value,
    pub span: Span,
}

pub struct Auction {
    pub format: (Value, Span),
    pub options: Vec<(Symbol, Value, Span)>,
}

impl Auction {
    pub fn option(&self, name: &str) -> Option<(&Value, Span)> {
        self.options
            .iter()
            .find(|(given, ..)| given == name)
            .map(|(_, value, span)| (value, *span))
    }
}
