//! Integration, roots and differential equations in floats.
