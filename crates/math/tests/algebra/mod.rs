//! Polynomials, formulas and algebraic numbers.

mod formulas;
mod roots;
