//! Games as immutable data, and profiles of strategies in them.
//!
//! Nothing here knows of solvers, the language, the terminal or files. Players and actions are counted from 0.

pub mod auction;
pub mod congestion;
pub mod contest;
pub mod continuous;
pub mod continuous_states;
pub mod continuous_types;
pub mod counts;
mod label;
pub mod letters;
pub mod moran;
pub mod preferences;
pub mod repeated;
pub mod signalling;
pub mod states;
mod symbol;
mod table;
pub mod tree;

pub use label::Label;
pub use symbol::Symbol;
pub use table::{MAX_CELLS, Table};
