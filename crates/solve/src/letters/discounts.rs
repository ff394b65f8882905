//! The ends of the spans of discounts in letters: each is a root of what some deviation gains.

use itertools::Itertools;

use selten_math::local::{Conditions, branch_through};
use selten_math::polynomial::Formula;
use selten_math::{Control, Real};
use selten_verify::letters::{Gains, Verdict, check_discounts};

/// The most ways to pick a formula for each end that are tried.
const MAX_CHOICES: usize = 64;

/// The formulas through the ends of some spans, which are in order.
pub fn discounts(
    gains: &Gains,
    known: &[Real],
    conditions: &Conditions,
    control: &Control,
) -> Verdict<Vec<[Formula; 2]>> {
    let mut by_end = Vec::new();
    for end in known {
        if let Some(end) = end.as_rational().filter(|own| own.is_integer()) {
            by_end.push(vec![Formula::from(end.clone())]);
            continue;
        }
        let mut roots = Vec::new();
        for gain in gains.formulas() {
            let equation = [vec![gain.clone()]];
            let unknown = [(Gains::DISCOUNT, end.clone())];
            let root = branch_through(&equation, &unknown, conditions.point(), control)?;
            roots.extend(root.into_iter().flatten());
        }
        by_end.push(roots.into_iter().unique().collect());
    }

    for ends in by_end
        .into_iter()
        .multi_cartesian_product()
        .take(MAX_CHOICES)
    {
        let spans = ends.into_iter().tuples().map(|(low, high)| [low, high]);
        if let Some(checked) = check_discounts(gains, spans.collect(), conditions.clone(), control)?
        {
            return Ok(Some(checked));
        }
    }
    Ok(None)
}
