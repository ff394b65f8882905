//! Polynomials and their quotients.
