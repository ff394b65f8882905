//! The index of a component of Nash equilibria of two players: the degree with which it solves the conditions.
//!
//! A regular equilibrium has the sign of two determinants (Shapley, "A note on the Lemke–Howson algorithm", 1974). Any
//! other component has the sum of the indices of the equilibria that it breaks into when the payoffs are perturbed. The
//! index does not depend on how strategies are written (Govindan and Wilson, *Games and Economic Behavior* 21, 1997), so
//! all is done in sequence form.

mod face;
mod perturbation;

use itertools::Itertools;

use self::face::regular_index;
use self::perturbation::perturbed_equilibria;
use super::all_equilibria;
use super::two_player::{TwoPlayerForm, earnings};
use crate::bimatrix;
use crate::set::ProfileSet;
use selten_game::Table;
use selten_game::tree::{Behaviour, Tree};
use selten_math::linear::dot;
use selten_math::{Control, Error, Rational, Result};

/// A realization plan for each side.
type Plans = [Vec<Rational>; 2];

/// By side: whether each sequence is among some.
type Sequences = [Vec<bool>; 2];

/// For each of these equilibria of a tree of two players, the index of its component.
pub fn in_tree(tree: &Tree, equilibria: &[Behaviour], control: &Control) -> Result<Vec<i64>> {
    let game = TwoPlayerForm::new(tree, control)?;
    if game.is_constant_sum() {
        return Ok(of_convex_set(equilibria.len()));
    }
    let given = Vec::from_iter(equilibria.iter().map(|profile| game.plans(profile)));
    indices(
        &given,
        |plans| regular_index(&game, plans, &game.all_sequences(), control),
        || {
            let all = all_equilibria(tree, control)?.into_set();
            Ok(all.map(|profile| game.plans(&profile)))
        },
        |corner, plans| game.is_equilibrium([&corner[0], &plans[1]]),
        |corners| component_index(tree, corners, control),
    )
}

/// The same for a table, with profiles by player and action. Only best responses are put in sequence form.
pub fn in_table(
    table: &Table,
    equilibria: &[Vec<Vec<Rational>>],
    control: &Control,
) -> Result<Vec<i64>> {
    if table.constant_sum().is_some() {
        return Ok(of_convex_set(equilibria.len()));
    }
    indices(
        equilibria,
        |profile| {
            let (tree, plans) = among_best_responses(table, &[profile], control)?;
            let game = TwoPlayerForm::new(&tree, control)?;
            regular_index(&game, &plans[0], &game.all_sequences(), control)
        },
        || {
            let all = bimatrix::all_equilibria(table, control)?;
            Ok(all.map(|corner| corner.into_inner().profile))
        },
        |corner, profile| is_equilibrium(table, [&corner[0], &profile[1]]),
        |corners| {
            let (tree, plans) = among_best_responses(table, corners, control)?;
            component_index(&tree, &Vec::from_iter(&plans), control)
        },
    )
}

/// The indices of all components add up to 1, and a convex set of equilibria is just one.
fn of_convex_set(equilibria: usize) -> Vec<i64> {
    vec![1; equilibria]
}

/// `is_linked` says whether a corner's first strategy is an equilibrium with a profile's second, which joins the two.
fn indices<Profile>(
    given: &[Profile],
    regular: impl Fn(&Profile) -> Result<Option<i64>>,
    all: impl FnOnce() -> Result<ProfileSet<Profile>>,
    is_linked: impl Fn(&Profile, &Profile) -> bool,
    of_component: impl Fn(&[&Profile]) -> Result<i64>,
) -> Result<Vec<i64>> {
    // A regular equilibrium needs no knowledge of the others.
    let known: Vec<Option<i64>> = given.iter().map(regular).try_collect()?;
    if !known.contains(&None) {
        return Ok(known.into_iter().flatten().collect());
    }
    let all = all()?;
    if !all.is_complete() {
        return Err(Error::Stopped);
    }
    if all.components.count() == 1 {
        return Ok(vec![1; given.len()]);
    }

    let mut by_component = vec![None; all.components.count()];
    let mut found = Vec::new();
    for (profile, known) in given.iter().zip(known) {
        if let Some(index) = known {
            found.push(index);
            continue;
        }
        let linked = all.corners.iter().position(|own| is_linked(own, profile));
        let component = all.components.of(linked.ok_or_else(not_an_equilibrium)?);
        if by_component[component].is_none() {
            let places = all.components.by_corner().iter();
            let places = places.positions(|&own| own == component);
            let corners = Vec::from_iter(places.map(|place| &all.corners[place]));
            by_component[component] = Some(of_component(&corners)?);
        }
        found.extend(by_component[component]);
    }
    Ok(found)
}

fn not_an_equilibrium() -> Error {
    Error::Invalid("only a Nash equilibrium has an index".into())
}

/// `corners` are all those of one component.
fn component_index(tree: &Tree, corners: &[&Plans], control: &Control) -> Result<i64> {
    // What is nowhere a best response in the component plays no part near it.
    let game = TwoPlayerForm::new(tree, control)?;
    let every = game.all_sequences();
    let mut alive = every.clone().map(|own| vec![false; own.len()]);
    for plans in corners {
        control.check()?;
        for side in 0..2 {
            let best = game.best_sequences(side, &plans[1 - side], &every[side]);
            for (alive, best) in alive[side].iter_mut().zip(best) {
                *alive |= best;
            }
        }
    }

    // Each equilibrium of the perturbed game tends to a corner, of this component or of another.
    let perturbed = perturbed_equilibria(&game, &alive, control)?;
    let near = perturbed.iter().filter(|own| corners.contains(&&own.limit));
    Ok(near.map(|own| own.index).sum())
}

impl TwoPlayerForm<'_> {
    fn plans(&self, profile: &[Rational]) -> Plans {
        [0, 1].map(|player| self.form.plan(self.tree, player, profile))
    }

    fn all_sequences(&self) -> Sequences {
        [0, 1].map(|side| vec![true; self.sides[side].count])
    }

    fn best_sequences(&self, side: usize, against: &[Rational], alive: &[bool]) -> Vec<bool> {
        self.sides[side].best_sequences(earnings(&self.rows[side], against), alive)
    }

    fn is_equilibrium(&self, plans: [&[Rational]; 2]) -> bool {
        (0..2).all(|side| {
            let mut earned = earnings(&self.rows[side], plans[1 - side]);
            let actual = dot(&earned, plans[side]);
            self.sides[side].maximise(&mut earned, |_| true);
            earned[0] == actual
        })
    }
}

/// The player's best actions against the other's mix.
fn best_responses(table: &Table, player: usize, against: &[Rational]) -> Vec<usize> {
    let played = Vec::from_iter(against.iter().positions(|odds| !odds.is_zero()));
    let values = (0..table.actions(player).len()).map(|action| {
        let payoffs = &table.payoffs(player)[action * table.stride(player)..];
        let terms = played
            .iter()
            .map(|&other| &payoffs[other * table.stride(1 - player)] * &against[other]);
        terms.sum::<Rational>()
    });
    let best = values.enumerate().max_set_by(|a, b| a.1.cmp(&b.1));
    best.into_iter().map(|(action, _)| action).collect()
}

fn is_equilibrium(table: &Table, mixes: [&[Rational]; 2]) -> bool {
    (0..2).all(|player| {
        let best = best_responses(table, player, mixes[1 - player]);
        let mut played = mixes[player].iter().positions(|odds| !odds.is_zero());
        played.all(|action| best.contains(&action))
    })
}

/// The tree of the actions that are best against some of these equilibria, and the equilibria as plans in it.
fn among_best_responses(
    table: &Table,
    equilibria: &[&Vec<Vec<Rational>>],
    control: &Control,
) -> Result<(Tree, Vec<Plans>)> {
    let mut kept = vec![Vec::new(); 2];
    for (player, own) in kept.iter_mut().enumerate() {
        for against in equilibria.iter().map(|mixes| &mixes[1 - player]).unique() {
            control.check()?;
            own.extend(best_responses(table, player, against));
        }
        own.sort_unstable();
        own.dedup();
    }

    let mut plans = Vec::new();
    for mixes in equilibria {
        plans.push([0, 1].map(|player| {
            let mix = kept[player].iter().map(|&own| mixes[player][own].clone());
            [Rational::ONE].into_iter().chain(mix).collect()
        }));
    }
    Ok((Tree::from_table(&table.restricted(&kept)?, control)?, plans))
}
