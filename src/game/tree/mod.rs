//! Games: tree.
