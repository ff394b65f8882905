//! What a deviation gains: counts.
