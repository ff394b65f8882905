//! Dense and exact linear algebra.
