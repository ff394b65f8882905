//! Whether beliefs are consistent in the sense of Kreps and Wilson ("Sequential equilibria", 1982, lemmas A1 and A2).
//!
//! They are just when each branch of probability 0 can be given a tremble `c · ε^k`, with `c` and `k` positive, such
//! that each set's belief rests on its nodes of least order in ε, in the ratios of their coefficients. The orders
//! are a linear program, and the coefficients a system of equations between products.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::{Belief, ProfileAnalysis};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};

/// A node, against a node of its set that is believed in.
struct Comparison {
    infoset: usize,
    /// How much oftener each slip is on the way to it.
    powers: BTreeMap<usize, i64>,
    /// What the coefficients must multiply to; 0 if the node is not believed in.
    ratio: Rational,
}

pub(super) fn first_inconsistent(
    outlook: &ProfileAnalysis,
    beliefs: &[Belief],
    control: &Control,
) -> Result<Option<usize>> {
    let mut slips = IndexSet::new();
    let mut comparisons = Vec::new();
    for arrival in outlook
        .arrivals
        .iter()
        .flatten()
        .filter(|arrival| !arrival.on_path)
    {
        let infoset = arrival.infoset;
        let belief = &beliefs[arrival.infoset];
        let ways = arrival
            .slips
            .iter()
            .enumerate()
            .filter_map(|(place, way)| Some((place, way.as_ref()?)));
        let Some((base, base_way)) = ways.clone().find(|&(place, _)| belief[place].is_positive())
        else {
            return Ok(Some(infoset));
        };
        for (place, way) in ways.filter(|&(place, _)| place != base) {
            let mut powers = BTreeMap::new();
            for (slip, power) in way
                .iter()
                .map(|slip| (slip, 1))
                .chain(base_way.iter().map(|slip| (slip, -1)))
            {
                *powers.entry(slips.insert_full(slip).0).or_default() += power;
            }
            powers.retain(|_, power| *power != 0);
            let ratio =
                &belief[place] / &arrival.weights[place] * &arrival.weights[base] / &belief[base];
            // A node with further slips and no fewer is of a higher order whatever the trembles.
            if !(ratio.is_zero() && !powers.is_empty() && powers.values().all(|&power| power > 0)) {
                comparisons.push(Comparison {
                    infoset,
                    powers,
                    ratio,
                });
            }
        }
    }
    let mut fine = first_contradiction(&comparisons, control)?;
    if !has_orders(&comparisons[..fine], slips.len(), control)? {
        let mut low = 0;
        fine -= 1;
        while low < fine {
            let middle = (low + fine).div_ceil(2);
            if has_orders(&comparisons[..middle], slips.len(), control)? {
                low = middle
            } else {
                fine = middle - 1
            }
        }
    }
    Ok(comparisons.get(fine).map(|comparison| comparison.infoset))
}

fn has_orders(comparisons: &[Comparison], slips: usize, control: &Control) -> Result<bool> {
    if comparisons.is_empty() {
        return Ok(true);
    }
    // Each variable is an order less 1.
    let mut program = Program::new();
    program.variables(slips);
    for Comparison { powers, ratio, .. } in comparisons {
        let (relation, gap) = if ratio.is_zero() {
            (Relation::AtLeast, 1)
        } else {
            (Relation::Equal, 0)
        };
        let terms = powers
            .iter()
            .map(|(&slip, &power)| (slip, Rational::from(power)));
        program.constrain(
            terms,
            relation,
            Rational::from(gap - powers.values().sum::<i64>()),
        );
    }
    Ok(program.feasible_point(control)?.is_some())
}

/// How many of the comparisons the coefficients can meet, by elimination with powers in the place of multiples.
fn first_contradiction(comparisons: &[Comparison], control: &Control) -> Result<usize> {
    let mut pivots: BTreeMap<usize, (BTreeMap<usize, i64>, Rational)> = BTreeMap::new();
    for (number, comparison) in comparisons
        .iter()
        .enumerate()
        .filter(|(_, c)| !c.ratio.is_zero())
    {
        control.check()?;
        let mut row = (comparison.powers.clone(), comparison.ratio.clone());
        while let Some((&slip, &power)) = row.0.first_key_value() {
            let Some(pivot) = pivots.get_mut(&slip) else {
                break;
            };
            // Euclid's steps keep the powers small.
            let times = power / pivot.0[&slip];
            pivot
                .0
                .iter()
                .for_each(|(&other, power)| *row.0.entry(other).or_default() -= times * power);
            row.0.retain(|_, power| *power != 0);
            row.1 /= pivot.1.pow(times);
            if row.0.contains_key(&slip) {
                std::mem::swap(pivot, &mut row);
            }
        }
        match row.0.first_key_value() {
            Some((&slip, _)) => drop(pivots.insert(slip, row)),
            None if row.1.is_one() => {}
            None => return Ok(number),
        }
    }
    Ok(comparisons.len())
}
