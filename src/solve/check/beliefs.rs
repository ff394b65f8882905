//! What a deviation gains: beliefs.
