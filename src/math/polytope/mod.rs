//! The corners of polytopes.
