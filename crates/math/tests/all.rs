//! The kernels, against their definitions.

mod algebra;
mod draw;
mod linear;
mod markov;
mod numeric;
mod plane;
