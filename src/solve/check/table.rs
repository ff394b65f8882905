//! What a deviation gains: table.
