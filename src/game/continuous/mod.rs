//! Games: continuous.
