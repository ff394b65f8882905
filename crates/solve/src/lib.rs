//! The solvers: one algorithm to a file, in folders by kind of game.
//!
//! Nothing here knows of the language, the terminal or files.

pub mod auction;
pub mod beliefs;
pub mod bimatrix;
pub mod congestion;
pub mod contest;
pub mod continuous;
pub mod continuous_types;
pub mod learning;
pub mod letters;
pub mod multiplayer;
pub mod parametric;
pub mod preferences;
pub mod repeated;
pub mod set;
pub mod states;
pub mod table;
pub mod tree;
