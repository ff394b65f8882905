//! Gambit's files: `.nfg` for tables and `.efg` for trees.
//!
//! Nothing here opens a file or solves a game.

mod efg;
mod labels;
mod nfg;
mod scanner;
mod write;

pub use efg::read_efg;
pub use nfg::read_nfg;
pub use write::{write_efg, write_nfg};
