//! Games: congestion.
