//! The kernels, against their definitions.

mod algebra;
mod linear;
