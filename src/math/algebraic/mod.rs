//! Real algebraic numbers.
