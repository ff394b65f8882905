//! From rules to the view: states.
