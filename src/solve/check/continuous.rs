//! What a deviation gains: continuous.
