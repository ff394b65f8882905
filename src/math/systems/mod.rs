//! The real roots of polynomial systems, isolated rigorously.
