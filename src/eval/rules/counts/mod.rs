//! From rules to the view: counts.
