//! Types whose distributions depend on nothing, and a fixed rule for integrating over their cdfs.

use std::f64::consts::FRAC_PI_2;

use crate::auction::Distribution;
use crate::continuous::Continuous;
use selten_math::Result;

/// The types past this chance at either end of the support are treated as the last before it.
const TAIL: f64 = 1e-13;

/// The points and weights of the tanh-sinh rule (Takahasi and Mori, 1974), which singular ends do not trouble.
pub fn tanh_sinh(from: f64, to: f64, count: usize) -> Vec<(f64, f64)> {
    let reach = (count as f64).ln().min(3.0);
    let mut nodes = Vec::new();
    for node in 0..count {
        let along = reach * (2.0 * node as f64 / (count - 1) as f64 - 1.0);
        let inner = FRAC_PI_2 * along.sinh();
        let share = 1.0 / (1.0 + (-2.0 * inner).exp());
        nodes.push((
            from + (to - from) * share,
            along.cosh() / inner.cosh().powi(2),
        ));
    }
    let total: f64 = nodes.iter().map(|node| node.1).sum();
    for node in &mut nodes {
        node.1 *= (to - from) / total;
    }
    nodes
}

impl Distribution {
    /// The type below which lies this chance, kept out of the tails.
    pub fn type_at(&self, chance: f64) -> Result<f64> {
        self.quantile(chance.clamp(TAIL, 1.0 - TAIL).ln())
    }
}

impl Continuous {
    /// Whether no distribution depends on anything.
    pub fn has_fixed_laws(&self) -> bool {
        let mut laws = self.decisions.iter().filter_map(|own| own.law());
        laws.all(|law| law.as_fixed().is_some())
    }

    /// The first draw that a decision sees, if its distribution is fixed.
    pub fn private_draw(&self, decision: usize) -> Option<(usize, &Distribution)> {
        let draw = self.decisions[decision].numbers_seen().next()?;
        Some((draw, self.decisions[draw].law()?.as_fixed()?))
    }
}
