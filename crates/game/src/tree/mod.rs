//! Games in extensive form, as flat arrays, and the views of them that solvers need.
//!
//! Nothing here solves a game, and nothing recurses, so a game may be as deep as it is large.

mod behaviour;
mod builder;
mod intern;
mod names;
mod nodes;
mod parametric;
mod pieces;
mod plans;
mod positions;
mod sequence_form;
mod simultaneous;
mod structure;
mod symmetry;
mod types;

pub use behaviour::Behaviour;
pub use builder::{ActionMismatch, BuildError, MAX_NODES, TreeBuilder};
pub use nodes::{Lottery, Node, Step, Tree};
pub use parametric::ParametricTree;
pub use pieces::{Exit, Origin, Piece, PieceGame};
pub use plans::{MAX_PLANS, Plan};
pub use positions::{Position, Positions, PositionsBuilder, TreeSize};
pub use sequence_form::SequenceForm;
pub use simultaneous::{InTurn, World};
pub use types::Types;
