//! A game's steps as a flat list with jumps, so that a play in progress is one position and its variables.

use super::{Comprehension, Expr, Pattern, Slot};
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::Cells;
use selten_game::Symbol;

pub struct Rules {
    /// [`Op::Players`] comes first, perhaps after some `let`s, and [`Op::Return`] last.
    pub steps: Vec<Step>,
    pub stages: Vec<Stage>,
    /// The variable in each slot that a `let` or a move fills: the fields of a play.
    pub variables: Vec<(Symbol, Slot)>,
    /// Holds the map from players to the types drawn so far.
    pub types: Slot,
    pub traits: Traits,
}

/// What the text of the rules shows, whichever way a play goes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub has_payoffs: bool,
    pub has_costs: bool,
    pub has_states: bool,
    pub has_congestion: bool,
    /// It is an auction without `bids=`.
    pub has_auction: bool,
    /// Some move is simultaneous, hidden or in a named set, or something is revealed.
    pub hides: bool,
    /// The players are one family, and no step can tell its members apart.
    pub is_interchangeable: bool,
    /// `sum` reads the family's moves. It does tell the members apart if those hold lists, which it joins in order.
    pub sums_moves: bool,
    /// Some step reads the types of a family's members other than the one whom it is about.
    pub reads_others_types: bool,
}

pub struct Stage {
    pub entry: usize,
    pub parameters: Vec<Slot>,
    /// The variables from outside that it reads, itself or through the stages that it plays.
    pub captured: Vec<Slot>,
    /// By parameter: if it is a list, nothing can tell in which order its items are.
    pub is_unordered: Vec<bool>,
}

pub struct Step {
    pub op: Op,
    pub span: Span,
}

pub enum Op {
    /// Each name, and for a family its slot and its indexes.
    Players(Vec<(Symbol, Option<(Slot, Expr)>)>),
    ZeroSum,
    Let(Pattern, Expr),
    Jump(usize),
    JumpUnless(Expr, usize),
    /// Binds the next item of the list in slot `items`, counted in the slot after it; or goes to `exit`.
    Next {
        pattern: Pattern,
        items: Slot,
        exit: usize,
    },
    /// One move, or those of a `simultaneously` block.
    Moves(Vec<Move>),
    /// Two players move at once. The next step pays them.
    TableMoves {
        movers: Option<[Expr; 2]>,
        rows: Value,
        columns: Value,
    },
    PayTable {
        is_cost: bool,
        table: Table,
    },
    Pay {
        is_cost: bool,
        payee: Option<Who>,
        amount: Expr,
    },
    Play {
        stage: usize,
        arguments: Vec<Expr>,
    },
    /// The end of a stage, of a state, or of the rules.
    Return,
    End,
    Continue,
    Reveal {
        value: Expr,
        audience: Audience,
    },
    /// With no owners, the first two players.
    Types {
        owners: Vec<Who>,
        distribution: Expr,
    },
    Transition(Expr),
    Transitions(Table),
    Declare(Box<Declaration>),
}

pub enum Declaration {
    Discount(Expr),
    Horizon(Expr),
    Start(Expr),
    /// `members` lists the values of the `indexes`, a tuple for each state.
    States {
        name: Symbol,
        indexes: Vec<Slot>,
        members: Comprehension,
        entry: usize,
    },
    /// Each with its cost as a function of the load.
    Resources(Vec<(Value, Expr)>),
    Network(Vec<Edge>),
    Uses {
        user: Who,
        choices: Expr,
    },
    Travels {
        traveller: Who,
        from: Expr,
        to: Expr,
    },
    Flow {
        amount: Expr,
        from: Expr,
        to: Expr,
    },
    Auction {
        format: Expr,
        options: Vec<(Symbol, Expr)>,
    },
}

pub struct Edge {
    pub name: Option<Value>,
    pub from: Value,
    pub to: Value,
    pub cost: Expr,
}

pub enum Who {
    One(Expr),
    /// Every member of the family in slot `family`, with their index in slot `index`.
    Every {
        family: Slot,
        index: Slot,
    },
}

pub enum Audience {
    Everyone,
    Only(Vec<Who>),
}

pub struct Move {
    /// Chance, if there is none.
    pub mover: Option<Who>,
    /// A list of actions, a distribution, or something continuous.
    pub options: Expr,
    pub target: Target,
    pub audience: Audience,
    pub infoset: Option<Expr>,
    pub span: Span,
}

pub enum Target {
    Variable {
        slot: Slot,
        indexes: Vec<Expr>,
    },
    /// Each branch's label, and where its steps start.
    Branches(Vec<(Value, usize)>),
}

pub struct Table {
    pub rows: Vec<Value>,
    pub columns: Vec<Value>,
    pub cells: Vec<Cells<Expr>>,
}
