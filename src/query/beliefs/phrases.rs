//! Convex sets of mixes and of beliefs, in words.

use itertools::Itertools;

use crate::diagnostic::listed;
use crate::query::common::mixtures::any_mixture;
use crate::runtime::value::Style;
use selten_game::Label;
use selten_math::Rational;
use selten_solve::beliefs::Mix;

/// Mixes over named things, given by the corners of their set.
pub struct Hull<'a> {
    labels: &'a [Label],
    corners: Vec<Mix>,
    /// The things that some corner gives a chance.
    used: Vec<usize>,
    style: &'a Style,
}

impl<'a> Hull<'a> {
    pub fn new(
        labels: &'a [Label],
        corners: impl IntoIterator<Item = Mix>,
        style: &'a Style,
    ) -> Hull<'a> {
        let corners: Vec<Mix> = corners.into_iter().sorted().rev().dedup().collect();
        let used = (0..labels.len())
            .filter(|&thing| corners.iter().any(|corner| !corner[thing].is_zero()))
            .collect();
        Hull {
            labels,
            corners,
            used,
            style,
        }
    }

    pub fn len(&self) -> usize {
        self.corners.len()
    }

    pub fn names(&self, conjunction: &str) -> String {
        listed(
            &Vec::from_iter(self.used.iter().map(|&thing| &self.labels[thing])),
            conjunction,
        )
    }

    /// Whether it is every distribution over the things that it uses.
    pub fn is_simplex(&self) -> bool {
        self.used
            .iter()
            .all(|&thing| self.corners.iter().any(|corner| corner[thing].is_one()))
    }

    /// Whether it can be told without its corners.
    pub fn is_plain(&self) -> bool {
        self.used.len() <= 2 || self.is_simplex()
    }

    /// `at most 1/2`, for the first of two things.
    fn range(&self) -> String {
        let ends = self
            .corners
            .iter()
            .map(|corner| &corner[self.used[0]])
            .minmax()
            .into_option();
        let (low, high) = ends.unwrap_or((&Rational::ZERO, &Rational::ONE));
        match (self.style.number(low), self.style.number(high)) {
            (only, _) if low == high => only,
            (_, most) if low.is_zero() => format!("at most {most}"),
            (least, _) if high.is_one() => format!("at least {least}"),
            (least, most) => format!("from {least} to {most}"),
        }
    }

    /// What gets the rest of the probability, unless that goes without saying.
    fn otherwise(&self, second: usize) -> String {
        if self.labels.len() > 2 {
            format!(" and otherwise {}", self.labels[second])
        } else {
            String::new()
        }
    }

    fn mix(&self, corner: &Mix) -> String {
        self.style.mix(self.labels, corner.iter())
    }

    fn mixtures(&self) -> String {
        if let [only] = &self.corners[..] {
            return self.mix(only);
        }
        let corners = self.corners.iter();
        any_mixture(
            corners.map(|corner| format!("({})", self.mix(corner))),
            self.style,
        )
    }

    /// After "plays" or "sends".
    pub fn choice(&self) -> String {
        match self.used[..] {
            _ if self.len() == 1 => self.mixtures(),
            _ if self.is_simplex() => format!("any mix of {}", self.names("and")),
            [first, second] => {
                let rest = self.otherwise(second);
                format!(
                    "{} with probability {}{rest}",
                    self.labels[first],
                    self.range()
                )
            }
            _ => self.mixtures(),
        }
    }

    /// After "believes".
    pub fn belief(&self) -> String {
        match self.used[..] {
            [only] => format!("{} for sure", self.labels[only]),
            _ if self.is_simplex() && self.used.len() == self.labels.len() => "anything".into(),
            _ if self.is_simplex() => format!("{}, with any odds", self.names("or")),
            [first, second] => {
                let rest = self.otherwise(second);
                let range = self.range();
                let noun = if range.starts_with("from") {
                    "a probability "
                } else {
                    ""
                };
                format!("{} with {noun}{range}{rest}", self.labels[first])
            }
            _ => self.mixtures(),
        }
    }
}
