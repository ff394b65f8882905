//! Whether beliefs are consistent in the sense of Kreps and Wilson ("Sequential equilibria", 1982, lemmas A1 and A2).
//!
//! They are just when each branch of probability 0 can be given a tremble `c · ε^k`, with `c` and `k` positive, such
//! that each set's belief rests on its nodes of least order in ε, in the ratios of their coefficients. The orders
//! are a linear program, and the coefficients a system of equations between products.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::arrival::Surprise;
use super::{Belief, ProfileAnalysis};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};

/// A node, against a node of its set that is believed in: an equation for a product of powers of the trembles.
#[derive(Clone)]
struct Comparison {
    infoset: usize,
    /// By tremble: how much oftener it is on the way to the node. No power is 0.
    powers: BTreeMap<usize, i64>,
    /// What the coefficients must multiply to; 0 if the node is not believed in.
    ratio: Rational,
}

/// The first set whose belief no trembles give together with those before it.
pub(super) fn first_inconsistent(
    analysis: &ProfileAnalysis,
    beliefs: &[Belief],
    control: &Control,
) -> Result<Option<usize>> {
    // Compare each node of a set off the path with the first that is believed in.
    let mut trembles = IndexSet::new();
    let mut comparisons = Vec::new();
    for arrival in analysis.arrivals.iter().flatten() {
        if arrival.on_path {
            continue;
        }
        let infoset = arrival.infoset;
        let belief = &beliefs[infoset];
        let paths = arrival.surprises.iter().enumerate();
        let paths = paths.filter_map(|(place, path)| Some((place, path.as_ref()?)));
        let believed = paths
            .clone()
            .find(|&(place, _)| belief[place].is_positive());
        let Some((base, base_path)) = believed else {
            return Ok(Some(infoset));
        };
        for (place, path) in paths.filter(|&(place, _)| place != base) {
            let odds = &belief[place] / &belief[base];
            let comparison = Comparison {
                infoset,
                powers: quotient(path, base_path, &mut trembles),
                ratio: odds * &arrival.weights[base] / &arrival.weights[place],
            };
            if !comparison.always_holds() {
                comparisons.push(comparison);
            }
        }
    }

    // Find how many of the comparisons the coefficients can meet, and then by bisection how many the orders can.
    let mut met = first_contradiction(&comparisons, control)?;
    if !has_orders(&comparisons[..met], trembles.len(), control)? {
        let mut low = 0;
        met -= 1;
        while low < met {
            let middle = (low + met).div_ceil(2);
            if has_orders(&comparisons[..middle], trembles.len(), control)? {
                low = middle;
            } else {
                met = middle - 1;
            }
        }
    }
    Ok(comparisons.get(met).map(|comparison| comparison.infoset))
}

/// The powers of the trembles in the probability of one path over that of another. New trembles get numbers.
fn quotient(
    above: &[Surprise],
    below: &[Surprise],
    trembles: &mut IndexSet<Surprise>,
) -> BTreeMap<usize, i64> {
    let mut powers = BTreeMap::new();
    for (path, power) in [(above, 1), (below, -1)] {
        for &surprise in path {
            *powers.entry(trembles.insert_full(surprise).0).or_default() += power;
        }
    }
    powers.retain(|_, power| *power != 0);
    powers
}

impl Comparison {
    /// A node with further surprises and no fewer is of a higher order whatever the trembles.
    fn always_holds(&self) -> bool {
        self.ratio.is_zero()
            && !self.powers.is_empty()
            && self.powers.values().all(|&power| power > 0)
    }

    /// Divides both sides by those of another equation, raised to a power.
    fn divide(&mut self, other: &Comparison, times: i64) {
        for (&tremble, power) in &other.powers {
            *self.powers.entry(tremble).or_default() -= times * power;
        }
        self.powers.retain(|_, power| *power != 0);
        self.ratio /= other.ratio.pow(times);
    }
}

/// Whether some orders make just the nodes that are believed in the likeliest.
fn has_orders(comparisons: &[Comparison], trembles: usize, control: &Control) -> Result<bool> {
    if comparisons.is_empty() {
        return Ok(true);
    }
    // Each variable is an order less 1.
    let mut program = Program::new();
    program.variables(trembles);
    for Comparison { powers, ratio, .. } in comparisons {
        let (relation, gap) = if ratio.is_zero() {
            (Relation::AtLeast, 1)
        } else {
            (Relation::Equal, 0)
        };
        let terms = powers
            .iter()
            .map(|(&tremble, &power)| (tremble, Rational::from(power)));
        let constant = gap - powers.values().sum::<i64>();
        program.constrain(terms, relation, Rational::from(constant));
    }
    Ok(program.feasible_point(control)?.is_some())
}

/// How many of the comparisons the coefficients can meet, by elimination with powers in the place of multiples.
fn first_contradiction(comparisons: &[Comparison], control: &Control) -> Result<usize> {
    let mut pivots: BTreeMap<usize, Comparison> = BTreeMap::new();
    for (number, comparison) in comparisons.iter().enumerate() {
        if comparison.ratio.is_zero() {
            continue;
        }
        control.check()?;

        // Reduce the equation by the earlier ones. Euclid's steps keep the powers small.
        let mut row = comparison.clone();
        while let Some((&tremble, &power)) = row.powers.first_key_value()
            && let Some(pivot) = pivots.get_mut(&tremble)
        {
            row.divide(pivot, power / pivot.powers[&tremble]);
            if row.powers.contains_key(&tremble) {
                std::mem::swap(pivot, &mut row);
            }
        }

        // What is left fixes one more tremble, or must say that 1 is 1.
        if let Some(&tremble) = row.powers.keys().next() {
            pivots.insert(tremble, row);
        } else if !row.ratio.is_one() {
            return Ok(number);
        }
    }
    Ok(comparisons.len())
}
