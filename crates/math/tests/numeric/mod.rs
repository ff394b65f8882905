//! Calculus in floats, against closed forms.

mod curves;
mod equations;
mod scalar;
