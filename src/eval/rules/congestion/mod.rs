//! From rules to the view: congestion.
