//! What a deviation gains: repeated.
