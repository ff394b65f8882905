//! What runs a checked script: values, the IR, the evaluator, and the types in which the catalogue is written.
//!
//! The parts of this layer may know each other. None knows a particular query or built-in: the session hands those over
//! as a [`Catalogue`](catalogue::Catalogue).

pub mod call;
pub mod catalogue;
pub mod eval;
pub mod ir;
pub mod rules;
pub mod value;
