//! Games: repeated.
