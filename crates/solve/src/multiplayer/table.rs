//! Tables as polynomial games. Dominated actions go first, and every answer is checked against the whole table.

use super::game::Support;
use super::one::{BranchEnd, first_of_all, follow_to_end, inexact, lost, rounded, support_of};
use super::supports::refuse_if_long;
use super::{PolynomialGame, Swaps, Tensors, all_up_to, ranges};
use crate::bimatrix;
use crate::set::{EquilibriumSet, ProfileSet, Shape};
use crate::table::{Dominance, eliminate, pure_equilibria};
use selten_game::Table;
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::systems::System;
use selten_math::{Control, Rational, Real, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::table::check_real;
use selten_verify::table::expected;

/// The most terms in the equations of one support of a large game. Past it, the equilibrium is only approximate.
const MAX_TERMS: usize = 400_000;

/// A table without its strictly dominated actions.
struct Reduced<'a> {
    whole: &'a Table,
    table: Table,
    /// For each action of the whole, its place in a flat profile of the rest.
    places: Vec<Option<usize>>,
}

/// Every Nash equilibrium of a table of any number of players.
pub fn all_equilibria(
    table: &Table,
    swaps: Swaps,
    control: &Control,
) -> Result<EquilibriumSet<RealProfile>> {
    let reduced = Reduced::new(table, control)?;
    let mut found = candidates(&reduced.table, swaps, control)?;
    for piece in &mut found.pieces {
        if let Shape::Conditions(conditions) = &mut piece.shape {
            *conditions = reduced.restore_conditions(conditions);
        }
    }

    // What a stopped search has found is still checked to the end.
    let checking = if found.completeness.is_stopped() {
        &Control::default()
    } else {
        control
    };
    found.try_map(|corner| reduced.restore(corner, checking))
}

/// The equilibria of a table as it stands, unchecked.
fn candidates(table: &Table, swaps: Swaps, control: &Control) -> Result<ProfileSet<RealProfile>> {
    let twins = twins(table, control)?;

    // Two who choose play a bimatrix game, whose solver cannot merge swaps of like players.
    if let Some(pair) = choosers(table)
        && (swaps == Swaps::Distinct || twins[pair[1]] != Some(pair[0]))
    {
        let mut found = bimatrix::all_equilibria(&between(table, pair)?, control)?;
        for piece in &mut found.pieces {
            piece.shape = Shape::Convex;
        }
        return Ok(found.map(|corner| spread(table, pair, &corner.profile)));
    }
    refuse_if_long(&table.sizes(), &twins, control)?;
    let mut game = polynomials(table, &table.all_actions(), control)?;
    game.twins = twins;
    all_up_to(&game, swaps, control)
}

/// A pure equilibrium if there is one, and otherwise the end of the logit branch.
pub fn one_equilibrium(table: &Table, control: &Control) -> Result<Checked<RealProfile>> {
    if let Some(&cell) = pure_equilibria(table, control)?.first() {
        return check_real(
            table,
            RealProfile::rational(table.pure_profile(cell).concat()),
            control,
        );
    }

    // With only two who choose, pivoting is exact and quicker.
    let reduced = Reduced::new(table, control)?;
    let rest = &reduced.table;
    if let Some(pair) = choosers(rest) {
        let found = bimatrix::one_equilibrium(&between(rest, pair)?, control)?;
        return reduced.restore(spread(rest, pair, &found.profile), control);
    }

    // Otherwise the logit branch suggests a support, whose equations prove the equilibrium.
    let tensors = Tensors::scaled_apart(rest, control)?;
    let end = follow_to_end(
        &tensors,
        &|support| polynomials_if_small(rest, support, control),
        control,
    )?;
    let found = match end {
        BranchEnd::Proved(found) => found,
        BranchEnd::Unproved(guess) => {
            match first_of_all(&rest.sizes(), &|| candidates(rest, Swaps::Same, control))? {
                Some(first) => first,
                None => approximately(rest, &guess.ok_or_else(lost)?, control)?,
            }
        }
    };
    reduced.restore(found, control)
}

fn polynomials_if_small(
    table: &Table,
    support: &Support,
    control: &Control,
) -> Result<Option<PolynomialGame>> {
    let cells: usize = support.iter().map(Vec::len).product();
    let mut terms = 0;
    for (own, size) in support.iter().zip(table.sizes()) {
        terms += cells / own.len() * size;
    }
    if terms > MAX_TERMS {
        return Ok(None);
    }
    polynomials(table, support, control).map(Some)
}

/// The sum of the players' payoffs in an equilibrium, as exactly as its probabilities are known.
pub fn welfare(table: &Table, found: &RealProfile, control: &Control) -> Result<Real> {
    if let Some(sum) = found
        .payoffs
        .iter()
        .map(Real::as_rational)
        .sum::<Option<Rational>>()
    {
        return Ok(sum.into());
    }
    if !found.is_exact() {
        return Ok(found.payoffs.iter().map(Real::to_f64).sum::<f64>().into());
    }

    // Irrational payoffs are added as polynomials, and only their sum is evaluated at the point.
    let floats: Vec<f64> = found.probabilities.iter().map(Real::to_f64).collect();
    let support = support_of(&floats, &table.sizes());
    let game = polynomials(table, &support, control)?;
    let sum = support
        .iter()
        .enumerate()
        .map(|(player, own)| game.values(player)[own[0]].clone())
        .sum();
    Ok(found
        .point
        .image(&[sum])
        .coordinates(control)?
        .swap_remove(0))
}

/// A flat profile, by player.
pub fn by_player<T: Clone>(sizes: &[usize], flat: &[T]) -> Vec<Vec<T>> {
    ranges(sizes)
        .into_iter()
        .map(|range| flat[range].to_vec())
        .collect()
}

fn approximately(table: &Table, guess: &[f64], control: &Control) -> Result<RealProfile> {
    let point = rounded(guess);
    let payoffs = expected(table, &by_player(&table.sizes(), &point.nearby()), control)?;
    let payoffs = payoffs.iter().map(|own| own.to_f64().into()).collect();
    Ok(RealProfile {
        probabilities: inexact(guess),
        payoffs,
        point,
    })
}

impl<'a> Reduced<'a> {
    fn new(whole: &'a Table, control: &Control) -> Result<Reduced<'a>> {
        let surviving = eliminate(whole, Dominance::QUICK, control)?.surviving;
        let mut places = Vec::new();
        let mut count = 0;
        for (own, size) in surviving.iter().zip(whole.sizes()) {
            places.extend(
                (0..size).map(|action| own.binary_search(&action).ok().map(|place| count + place)),
            );
            count += own.len();
        }
        Ok(Reduced {
            whole,
            table: whole.restricted(&surviving)?,
            places,
        })
    }

    /// The same equilibrium in the whole table, where it must pass the checker.
    fn restore(&self, found: RealProfile, control: &Control) -> Result<Checked<RealProfile>> {
        let mut probabilities: Vec<Real> = Vec::new();
        let mut sources = Vec::new();
        for &place in &self.places {
            probabilities.push(match place {
                Some(place) => found.probabilities[place].clone(),
                None => Rational::ZERO.into(),
            });
            sources.push(place.map_or(Multivariate::ZERO, Multivariate::variable));
        }
        let point = found.point.image(&sources);
        let restored = RealProfile {
            probabilities,
            point,
            payoffs: found.payoffs,
        };
        check_real(self.whole, restored, control)
    }

    /// The same conditions on the probabilities of the whole table, in which the dominated actions have none.
    fn restore_conditions(&self, conditions: &System) -> System {
        let (kept, removed): (Vec<usize>, Vec<usize>) =
            (0..self.places.len()).partition(|&place| self.places[place].is_some());
        let mut restored =
            conditions.map(self.places.len(), &|own| own.renamed(&|place| kept[place]));
        restored
            .zero
            .extend(removed.into_iter().map(Multivariate::variable));
        restored
    }
}

/// The value of every action, against mixes with these supports.
pub fn polynomials(table: &Table, support: &Support, control: &Control) -> Result<PolynomialGame> {
    let sizes = table.sizes();
    let mut values = Vec::new();
    let blocks = ranges(&sizes);
    for (player, &size) in sizes.iter().enumerate() {
        // Each profile of the others has the product of their probabilities as its monomial.
        let mut others = support.to_vec();
        others[player] = vec![0];
        let cells = table.cells_among(&others);
        let mut monomials = Vec::with_capacity(cells.len());
        for &cell in &cells {
            let mut product = Monomial::default();
            for other in (0..sizes.len()).filter(|&other| other != player) {
                let place = blocks[other].start + table.action_at(cell, other);
                product = product.times(&Monomial::power(place, 1));
            }
            monomials.push(product);
        }

        // The coefficients are the payoffs.
        let mut by_action = Vec::with_capacity(size);
        for action in 0..size {
            control.check()?;
            let row = &table.payoffs(player)[action * table.stride(player)..];
            let payoffs = cells.iter().map(|&cell| row[cell].clone());
            by_action.push(Multivariate::new(
                monomials.iter().cloned().zip(payoffs).collect(),
            ));
        }
        values.push(by_action);
    }
    Ok(PolynomialGame::new(sizes, values))
}

/// For each player, the last one before with whom they can change places.
fn twins(table: &Table, control: &Control) -> Result<Vec<Option<usize>>> {
    let mut twins = Vec::new();
    for player in 0..table.players().len() {
        twins.push((0..player).rfind(|&other| can_change_places(table, other, player, control)));
    }
    control.check()?;
    Ok(twins)
}

/// Whether swapping the actions of two players swaps their payoffs, and leaves the rest. A stop makes it false.
fn can_change_places(table: &Table, a: usize, b: usize, control: &Control) -> bool {
    if table.actions(a).len() != table.actions(b).len() {
        return false;
    }
    let mut partners: Vec<usize> = (0..table.players().len()).collect();
    partners.swap(a, b);
    for cell in 0..table.cells() {
        if cell % 1024 == 0 && control.is_stopped() {
            return false;
        }
        let mut actions = table.actions_at(cell);
        actions.swap(a, b);
        let swapped = table.cell(&actions);
        for (player, &partner) in partners.iter().enumerate() {
            if table.payoffs(player)[cell] != table.payoffs(partner)[swapped] {
                return false;
            }
        }
    }
    true
}

/// Two players beside whom nobody has a choice. They are the same if only one has.
fn choosers(table: &Table) -> Option<[usize; 2]> {
    let choosers: Vec<usize> = (0..table.players().len())
        .filter(|&player| table.actions(player).len() > 1)
        .collect();
    match choosers[..] {
        [] => Some([0, 0]),
        [only] => Some([only, only]),
        [first, second] => Some([first, second]),
        _ => None,
    }
}

/// The game of these two. A lone chooser faces a player with one action.
fn between(table: &Table, pair: [usize; 2]) -> Result<Table> {
    let columns = if pair[0] == pair[1] {
        1
    } else {
        table.actions(pair[1]).len()
    };
    let [rows, cols] = pair.map(|player| {
        table
            .payoffs(player)
            .chunks(columns)
            .map(<[Rational]>::to_vec)
            .collect()
    });
    Table::bimatrix(rows, cols)
}

/// The profile in which these two play their `mixes`, and the others their only action.
fn spread(table: &Table, pair: [usize; 2], mixes: &[Vec<Rational>]) -> RealProfile {
    let mut flat = Vec::new();
    for player in 0..table.players().len() {
        match pair.iter().position(|&own| own == player) {
            Some(side) => flat.extend_from_slice(&mixes[side]),
            None => flat.push(Rational::ONE),
        }
    }
    RealProfile::rational(flat)
}
