//! Tables as polynomial games. Dominated actions go first, and every answer is checked against the whole table.

use super::game::Support;
use super::one::{Search, first_of_all, inexact, lost, rounded, search, support_of};
use super::supports::refuse_if_long;
use super::{
    Doubt, Equilibria, Equilibrium, EquilibriumSet, PolynomialGame, Swaps, Tensors, all_up_to,
    ranges,
};
use crate::bimatrix;
use crate::table::{Dominance, eliminate, pure_equilibria};
use selten_game::Table;
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::systems::Point;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::table::{best_deviation, certify, expected};

/// The most terms in the equations of one support of a large game. Past it, the equilibrium is only approximate.
const MAX_TERMS: usize = 400_000;
/// The most that a deviation may gain from the rounded form of an irrational equilibrium, relative to the payoffs.
const ROUNDING: f64 = 1e-9;

/// A table without its strictly dominated actions.
struct Reduced<'a> {
    whole: &'a Table,
    table: Table,
    /// For each action of the whole, its place in a flat profile of the rest.
    places: Vec<Option<usize>>,
}

/// Every Nash equilibrium of a table of any number of players.
pub fn all_equilibria(table: &Table, swaps: Swaps, control: &Control) -> Result<Equilibria> {
    let reduced = Reduced::new(table, control)?;
    let rest = &reduced.table;
    let twins = twins(rest, control)?;
    let mut found = match choosers(rest) {
        Some(pair) if swaps == Swaps::Distinct || twins[pair[1]] != Some(pair[0]) => {
            of_two(rest, pair, control)?
        }
        _ => {
            refuse_if_long(&rest.sizes(), &twins, control)?;
            let everything: Vec<Vec<usize>> = rest
                .sizes()
                .into_iter()
                .map(|size| (0..size).collect())
                .collect();
            let mut game = polynomials(rest, &everything, control)?;
            game.twins = twins;
            all_up_to(&game, swaps, control)?
        }
    };
    let checking = if found.doubt == Some(Doubt::Stopped) {
        &Control::default()
    } else {
        control
    };
    found.listed = found
        .listed
        .into_iter()
        .map(|own| reduced.restore(own, checking))
        .collect::<Result<_>>()?;
    let kept: Vec<usize> = (0..reduced.places.len())
        .filter(|&place| reduced.places[place].is_some())
        .collect();
    for conditions in found.sets.iter_mut().filter_map(|set| set.curved.as_mut()) {
        *conditions = conditions.map(reduced.places.len(), &|own| {
            own.renamed(&|place| kept[place])
        });
        conditions.zero.extend(
            (0..reduced.places.len())
                .filter(|place| !kept.contains(place))
                .map(Multivariate::variable),
        );
    }
    Ok(found)
}

/// A pure equilibrium if there is one, and otherwise the end of the logit branch.
pub fn one_equilibrium(table: &Table, control: &Control) -> Result<Equilibrium> {
    if let Some(&cell) = pure_equilibria(table, control)?.first() {
        return exactly(table, table.pure_profile(cell), control);
    }
    let reduced = Reduced::new(table, control)?;
    let rest = &reduced.table;
    if let Some(pair) = choosers(rest) {
        let found = bimatrix::one_equilibrium(&between(rest, pair)?, control)?;
        return reduced.restore(
            exactly(rest, spread(rest, pair, &found.profile), control)?,
            control,
        );
    }
    let restrict = |support: &Support| {
        let cells: usize = support.iter().map(Vec::len).product();
        let terms = support
            .iter()
            .zip(rest.sizes())
            .map(|(own, size)| cells / own.len() * size)
            .sum::<usize>();
        (terms <= MAX_TERMS)
            .then(|| polynomials(rest, support, control))
            .transpose()
    };
    let found = match search(&Tensors::scaled_apart(rest, control)?, &restrict, control)? {
        Search::Proved(found) => found,
        Search::Unproved(guess) => match first_of_all(&rest.sizes(), &|| {
            all_equilibria(rest, Swaps::Same, control)
        })? {
            Some(first) => first,
            None => approximately(rest, &guess.ok_or_else(lost)?, control)?,
        },
    };
    reduced.restore(
        Equilibrium {
            component: 0,
            ..found
        },
        control,
    )
}

/// The sum of the players' payoffs in an equilibrium, as exactly as its probabilities are known.
pub fn welfare(table: &Table, found: &Equilibrium, control: &Control) -> Result<Real> {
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
    let support = support_of(
        &found
            .probabilities
            .iter()
            .map(Real::to_f64)
            .collect::<Vec<_>>(),
        &table.sizes(),
    );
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

fn exactly(table: &Table, profile: Vec<Vec<Rational>>, control: &Control) -> Result<Equilibrium> {
    let reals = |values: Vec<Rational>| values.into_iter().map(Real::from).collect();
    let payoffs = reals(certify(table, &profile, control)?);
    Ok(Equilibrium {
        probabilities: reals(profile.concat()),
        payoffs,
        point: Point::rational(profile.concat()),
        component: 0,
    })
}

fn approximately(table: &Table, guess: &[f64], control: &Control) -> Result<Equilibrium> {
    let point = rounded(guess);
    let payoffs = expected(table, &by_player(&table.sizes(), &point.nearby()), control)?;
    let payoffs = payoffs.iter().map(|own| own.to_f64().into()).collect();
    Ok(Equilibrium {
        probabilities: inexact(guess),
        payoffs,
        point,
        component: 0,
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
    fn restore(&self, found: Equilibrium, control: &Control) -> Result<Equilibrium> {
        let probability = |place: &Option<usize>| {
            place.map_or(Rational::ZERO.into(), |own| {
                found.probabilities[own].clone()
            })
        };
        let sources: Vec<_> = self
            .places
            .iter()
            .map(|place| place.map_or(Multivariate::ZERO, Multivariate::variable))
            .collect();
        let probabilities: Vec<Real> = self.places.iter().map(probability).collect();
        let point: _ = found.point.image(&sources);
        let sizes = self.whole.sizes();
        if let Some(profile) = probabilities
            .iter()
            .map(|own| own.as_rational().cloned())
            .collect::<Option<Vec<_>>>()
        {
            certify(self.whole, &by_player(&sizes, &profile), control)?;
        } else if let Some(deviation) =
            best_deviation(self.whole, &by_player(&sizes, &point.nearby()), control)?
        {
            let largest = self
                .whole
                .payoffs(deviation.player)
                .iter()
                .map(Rational::abs)
                .max()
                .unwrap_or_default();
            if (deviation.gain / largest).to_f64() > ROUNDING {
                return Err(Error::Failed(
                    "a solver's answer did not pass the check".into(),
                ));
            }
        }
        Ok(Equilibrium {
            probabilities,
            point,
            ..found
        })
    }
}

/// The value of every action, against mixes with these supports.
pub fn polynomials(table: &Table, support: &Support, control: &Control) -> Result<PolynomialGame> {
    let sizes = table.sizes();
    let mut values = Vec::new();
    let blocks = ranges(&sizes);
    for (player, &size) in sizes.iter().enumerate() {
        let mut others = support.to_vec();
        others[player] = vec![0];
        let cells = table.cells_among(&others);
        let monomial = |&cell: &usize| {
            let places = (0..sizes.len())
                .filter(|&other| other != player)
                .map(|other| blocks[other].start + table.action_at(cell, other));
            places.fold(Monomial::default(), |product, place| {
                product.times(&Monomial::power(place, 1))
            })
        };
        let monomials: Vec<Monomial> = cells.iter().map(monomial).collect();
        let value = |action: usize| {
            control.check()?;
            let payoffs = cells
                .iter()
                .map(|cell| table.payoffs(player)[cell + action * table.stride(player)].clone());
            Ok(Multivariate::new(
                monomials.iter().cloned().zip(payoffs).collect(),
            ))
        };
        values.push((0..size).map(value).collect::<Result<_>>()?);
    }
    Ok(PolynomialGame::new(sizes, values))
}

/// For each player, the last one before with whom they can change places.
fn twins(table: &Table, control: &Control) -> Result<Vec<Option<usize>>> {
    let sizes = table.sizes();
    let alike = |a: usize, b: usize| {
        let partner = |player| {
            if player == a {
                b
            } else if player == b {
                a
            } else {
                player
            }
        };
        let unchanged = |cell: usize| {
            let mut actions = table.actions_at(cell);
            actions.swap(a, b);
            let swapped = table.cell(&actions);
            (0..sizes.len()).all(|player| {
                table.payoffs(player)[cell] == table.payoffs(partner(player))[swapped]
            })
        };
        sizes[a] == sizes[b]
            && (0..table.cells())
                .all(|cell| unchanged(cell) && (cell % 1024 > 0 || !control.is_stopped()))
    };
    let twins = (0..sizes.len())
        .map(|player| (0..player).rfind(|&other| alike(other, player)))
        .collect();
    control.check().map(|()| twins)
}

/// Two players beside whom nobody has a choice. They are the same if only one has.
fn choosers(table: &Table) -> Option<[usize; 2]> {
    match (0..table.players().len())
        .filter(|&player| table.actions(player).len() > 1)
        .collect::<Vec<_>>()[..]
    {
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

fn spread(table: &Table, pair: [usize; 2], mixes: &[Vec<Rational>]) -> Vec<Vec<Rational>> {
    let mix = |player| {
        pair.iter()
            .position(|&own| own == player)
            .map_or(vec![Rational::ONE], |side| mixes[side].clone())
    };
    (0..table.players().len()).map(mix).collect()
}

fn of_two(table: &Table, pair: [usize; 2], control: &Control) -> Result<Equilibria> {
    let found = bimatrix::all_equilibria(&between(table, pair)?, control)?;
    let is_stopped = found.completeness.is_stopped();
    let checking = if is_stopped {
        &Control::default()
    } else {
        control
    };
    let mut listed = Vec::new();
    for (corner, &component) in found.corners.iter().zip(found.components.by_corner()) {
        listed.push(Equilibrium {
            component,
            ..exactly(table, spread(table, pair, &corner.profile), checking)?
        });
    }
    let sets = found.pieces.iter().map(|piece| EquilibriumSet {
        members: piece.corners.clone(),
        curved: None,
        component: found.component_of(piece),
    });
    Ok(Equilibria {
        listed,
        sets: sets.collect(),
        components: found.components.count(),
        doubt: is_stopped.then_some(Doubt::Stopped),
    })
}
