//! What somebody has said of lotteries: that one is better than another, or that two are the same.

use crate::Label;
use selten_math::Rational;

/// The outcomes that have a chance, in order, with their probabilities.
pub type Lottery = Vec<(usize, Rational)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// Places among the lotteries.
    pub left: usize,
    pub right: usize,
    /// The left one is better. Otherwise the two are the same.
    pub is_strict: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Preferences {
    pub outcomes: Vec<Label>,
    /// No two are equal.
    pub lotteries: Vec<Lottery>,
    pub comparisons: Vec<Comparison>,
}
