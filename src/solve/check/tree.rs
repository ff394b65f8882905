//! What a deviation gains: tree.
