//! Games: states.
