//! Solvers: multiplayer.
