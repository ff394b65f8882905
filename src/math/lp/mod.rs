//! Linear programs, solved exactly.
