//! The values of a parameter at which one pure strategy may come to be dominated, or to beat another.
//!
//! All such relations follow from the signs of the minors of the differences between a player's payoffs.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use selten_game::tree::{Node, ParametricTree};
use selten_math::polynomial::Quotient;
use selten_math::{Control, Rational, Result};

/// The most cells of the strategic form, and the most minors of one size.
const MAX_CELLS: f64 = 100.0;
const MAX_MINORS: usize = 5_000;

/// Those minors that vary, and the differences of any two of a player's payoffs. Nothing if they are too many.
pub(super) fn minors(game: &ParametricTree, control: &Control) -> Result<Option<Vec<Quotient>>> {
    let tree = &*game.tree;
    if tree.plan_counts().iter().product::<f64>() > MAX_CELLS {
        return Ok(None);
    }
    let (table, plans) = tree.strategic_form(true, control)?;
    let mut all = Vec::new();
    for (player, own) in plans.iter().enumerate() {
        let paid = |cell: usize| {
            let mut profile = tree.pure_behaviour(|_| 0);
            for (mover, action) in table.actions_at(cell).into_iter().enumerate() {
                tree.follow(mover, &plans[mover][action], &mut profile);
            }
            let reached = tree.reached(&profile, 0).map(|(node, _)| node);
            let leaves = reached.filter(|&node| matches!(tree.node(node), Node::Leaf(_)));
            leaves.fold(Quotient::default(), |sum, leaf| {
                sum + game.chance_between(0, leaf) * &game.numbers[leaf][player]
            })
        };

        // A column for each profile of the others, and one of ones, which turns payoffs into their differences.
        let against = |cell: usize| {
            Vec::from_iter((0..own.len()).map(|action| paid(cell + action * table.stride(player))))
        };
        let mut columns = Vec::from_iter(table.against(player).map(against).unique());
        all.extend(
            columns
                .iter()
                .flatten()
                .unique()
                .array_combinations()
                .map(|[own, other]| own - other),
        );
        columns.insert(0, vec![Rational::ONE.into(); own.len()]);
        match with_first_column(&columns, control)? {
            Some(minors) => all.extend(minors),
            None => return Ok(None),
        }
    }
    all.retain(|minor| minor.as_constant().is_none());
    Ok(Some(all))
}

/// The minors that take in the first column, each by Laplace's expansion along its last.
fn with_first_column(
    columns: &[Vec<Quotient>],
    control: &Control,
) -> Result<Option<Vec<Quotient>>> {
    let rows = columns[0].len();
    let mut smaller = FxHashMap::from_iter(
        (0..rows).map(|row| ((vec![row], Vec::new()), columns[0][row].clone())),
    );
    let mut all = Vec::new();
    for size in 2..=rows.min(columns.len()) {
        let mut minors = FxHashMap::default();
        for (kept, others) in (0..rows)
            .combinations(size)
            .cartesian_product((1..columns.len()).combinations(size - 1))
        {
            control.check()?;
            if minors.len() > MAX_MINORS {
                return Ok(None);
            }
            let (&last, earlier) = others
                .split_last()
                .expect("there is a column besides the first");
            let mut minor = Quotient::default();
            for (place, &row) in kept.iter().enumerate() {
                let rest = [&kept[..place], &kept[place + 1..]].concat();
                minor = &columns[last][row] * &smaller[&(rest, earlier.to_vec())] - minor;
            }
            minors.insert((kept, others), minor);
        }
        all.extend(minors.values().cloned());
        smaller = minors;
    }
    Ok(Some(all))
}
