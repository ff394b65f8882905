//! From rules to the view: repeated.
