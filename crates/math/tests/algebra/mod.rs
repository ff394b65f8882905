//! Polynomials, formulas, algebraic numbers and systems.

mod approximate;
mod closed;
mod elementary;
mod existential;
mod formulas;
mod numbers;
mod planted;
mod polynomials;
mod roots;
mod schoolbook;
mod systems;
