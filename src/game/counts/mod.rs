//! Games: counts.
