//! What a deviation gains: states.
