//! The syntax tree: what was written, with its place. No name is resolved yet.

use std::sync::Arc;

use crate::source::Span;
use selten_game::{Label, Symbol};
use selten_math::Rational;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Symbol,
    pub span: Span,
}

impl Name {
    pub fn new(text: &str, span: Span) -> Name {
        Name {
            text: Symbol::new(text),
            span,
        }
    }
}

#[derive(Debug)]
pub enum Statement {
    Game(Definition<Block>),
    Strategy(Definition<Vec<Line>>),
    Let(Binding),
    Assert(Expr),
    Import(Name),
    For {
        pattern: Pattern,
        items: Expr,
        body: Vec<Statement>,
    },
    Print(Expr),
}

/// A game or a strategy, whose parameters all have defaults.
#[derive(Debug)]
pub struct Definition<Body> {
    pub span: Span,
    pub name: Name,
    pub parameters: Vec<(Name, Expr)>,
    pub body: Body,
}

/// One line of an automaton.
#[derive(Debug)]
pub struct Line {
    pub state: Name,
    pub indexes: Vec<Clause>,
    pub action: Expr,
    pub next: Expr,
}

#[derive(Debug)]
pub struct Binding {
    pub pattern: Pattern,
    /// Present in `let f(x) = …`.
    pub parameters: Option<Vec<Name>>,
    pub value: Expr,
}

#[derive(Debug)]
pub enum Pattern {
    Name(Name),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// Its text, if it is a bare name.
    pub fn as_name(&self) -> Option<&Symbol> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum ExprKind {
    Number(Rational),
    /// A list of plain numbers.
    Numbers(Vec<Rational>),
    Truth(bool),
    Text(Symbol),
    Name(Symbol),
    Parentheses(Box<Expr>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// A list written with `{ }`, where bare names may be labels.
    Set(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Comprehension {
        key: Option<Box<Expr>>,
        item: Box<Expr>,
        clauses: Vec<Clause>,
    },
    Range {
        first: Box<Expr>,
        last: Box<Expr>,
        step: Option<Box<Expr>>,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Arithmetic(Operator, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    If(Box<[Expr; 3]>),
    Lambda(Vec<Name>, Box<Expr>),
    Call(Box<Expr>, Vec<Argument>),
    Index(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, Name),
    Query(Box<Query>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

#[derive(Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Query {
    pub name: Name,
    pub words: Vec<Name>,
    pub subject: Option<Expr>,
    pub options: Vec<(Name, Expr)>,
}

pub type Block = Vec<Step>;

#[derive(Debug)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StepKind {
    /// Each name, with its indexes if it is a family.
    Players(Vec<(Name, Option<Expr>)>),
    ZeroSum,
    Move(Box<Move>),
    Simultaneously(Block),
    Pay {
        is_cost: bool,
        payee: Option<Expr>,
        amounts: Vec<Expr>,
    },
    PayTable {
        is_cost: bool,
        movers: Vec<Expr>,
        table: Table,
    },
    Let(Binding),
    If {
        test: Expr,
        yes: Block,
        no: Block,
    },
    For {
        pattern: Pattern,
        items: Expr,
        body: Block,
    },
    Stage {
        name: Name,
        parameters: Vec<Name>,
        body: Block,
    },
    Play {
        name: Name,
        arguments: Vec<Argument>,
    },
    End,
    Continue,
    Reveal {
        value: Expr,
        audience: Vec<Expr>,
    },
    Types {
        owners: Vec<Expr>,
        distribution: Expr,
    },
    Prior {
        owners: Vec<Expr>,
        table: Table,
    },
    Discount(Vec<Expr>),
    Horizon(Expr),
    Start(Expr),
    State {
        name: Name,
        indexes: Vec<Clause>,
        body: Block,
    },
    Transition(Expr),
    Transitions(Table),
    Resources(Vec<(Head, Expr)>),
    Network(Vec<Edge>),
    Uses {
        user: Expr,
        choices: Expr,
    },
    Travels {
        traveller: Expr,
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
        options: Vec<(Name, Expr)>,
    },
}

#[derive(Debug)]
pub struct Move {
    /// Chance, if there is none.
    pub mover: Option<Expr>,
    pub menu: Menu,
    pub audience: Option<Vec<Expr>>,
    pub infoset: Option<Expr>,
    /// The step without its branches.
    pub span: Span,
}

#[derive(Debug)]
pub enum Menu {
    Kept {
        variable: Name,
        indexes: Vec<Expr>,
        options: Expr,
    },
    Branches(Vec<Branch>),
}

#[derive(Debug)]
pub struct Branch {
    pub head: Head,
    pub probability: Option<Expr>,
    pub body: Block,
}

/// A label as it is written before a branch, a row, a column or a resource.
#[derive(Clone, Debug)]
pub struct Head {
    pub label: Label,
    pub span: Span,
}

#[derive(Debug)]
pub struct Edge {
    pub name: Option<Head>,
    pub from: Head,
    pub to: Head,
    pub cost: Expr,
}

/// Every row has one cell for each column.
#[derive(Debug)]
pub struct Table {
    pub columns: Vec<Head>,
    pub rows: Vec<(Head, Cells<Expr>)>,
}

#[derive(Debug)]
pub enum Cells<E> {
    Numbers(Arc<NumericCells>),
    Expressions(Vec<E>),
}

/// A row of plain numbers, equally many in each cell.
#[derive(Debug)]
pub struct NumericCells {
    pub numbers: Vec<Rational>,
    /// Where each cell's text starts and ends.
    pub places: Vec<(u32, u32)>,
}

impl NumericCells {
    pub fn cell(&self, column: usize) -> &[Rational] {
        let width = self.numbers.len() / self.places.len();
        &self.numbers[column * width..][..width]
    }
}
