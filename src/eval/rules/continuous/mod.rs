//! From rules to the view: continuous.
