//! The Nash equilibria of a tree in which at most two players move.
//!
//! The vertices of the player who has fewer are listed, and for each the face of the other's plans that complete an
//! equilibrium. In a constant-sum game one solution gives both faces at once.

use rayon::prelude::*;

use super::answer::too_many;
use super::corners::Responses;
use super::two_player::TwoPlayerForm;
use super::{Found, capacity, lemke, saddle};
use crate::bimatrix::{self, CornerIndex, maximal_cliques};
use crate::set::{Completeness, Components, number_distinct};
use selten_game::tree::{SequenceForm, Tree};
use selten_math::{Control, Error, Rational, Result};

type Plan = Vec<Rational>;

fn plans(mixes: &[Vec<Rational>]) -> [Plan; 2] {
    [0, 1].map(|side| [&[Rational::ONE], &mixes[side][..]].concat())
}

fn one(duel: &TwoPlayerForm, control: &Control) -> Result<[Plan; 2]> {
    match duel.table() {
        _ if duel.is_constant_sum() => saddle::solve(duel, control),
        Some(table) => Ok(plans(&bimatrix::one_equilibrium(&table, control)?.profile)),
        None => lemke::solve(duel, control),
    }
}

/// Each maximal convex set by its places among the `pairs`, with those of one component together.
fn convex_sets(pairs: &[(usize, usize)], control: &Control) -> Result<Vec<Vec<usize>>> {
    let index = CornerIndex::new(pairs);
    let cliques = maximal_cliques(pairs, control)?;
    let mut sets = Vec::from_iter(cliques.iter().map(|clique| index.corners(clique)));
    let components = Components::joining(pairs.len(), sets.iter().map(Vec::as_slice));
    sets.sort_by_key(|set| components.of(set[0]));
    Ok(sets)
}

/// By the linear program if the sum is constant, and otherwise by Lemke's algorithm.
pub fn one_equilibrium(tree: &Tree, control: &Control) -> Result<Found> {
    let duel = TwoPlayerForm::new(tree, control)?;
    let [first, second] = one(&duel, control)?;
    Ok(Found::isolated(vec![duel.behaviour([&first, &second])]))
}

/// Every corner of the set of equilibria in realization plans, and its maximal convex sets.
pub fn all_equilibria(tree: &Tree, control: &Control) -> Result<Found> {
    let duel = TwoPlayerForm::new(tree, control)?;
    if let Some(table) = duel.table() {
        let found = bimatrix::all_equilibria(&table, control)?;
        let profiles = found
            .corners
            .iter()
            .map(|corner| duel.behaviour(plans(&corner.profile).each_ref().map(|plan| &plan[..])));
        let mut sets = Vec::from_iter(found.pieces.iter().map(|piece| piece.corners.clone()));
        sets.extend(found.lone_corners().map(|corner| vec![corner]));
        sets.sort_by_key(|set| found.components.of(set[0]));
        return Ok(Found {
            profiles: profiles.collect(),
            sets,
            completeness: found.completeness,
        });
    }
    let responses = Responses {
        game: &duel,
        cases: std::slice::from_ref(&duel.rows),
        alive: duel.undominated(control)?,
    };
    if !duel.is_constant_sum() {
        return enumerate(&responses, control);
    }
    let [first, second] = one(&duel, control)?;
    let firsts = responses.partners(0, &second, control)?;
    let seconds = responses.partners(1, &first, control)?;
    if firsts.len() * seconds.len() > capacity(tree) {
        return Err(too_many(capacity(tree)));
    }
    let profiles = firsts
        .iter()
        .flat_map(|first| seconds.iter().map(|second| duel.behaviour([first, second])));
    Ok(Found {
        sets: vec![(0..firsts.len() * seconds.len()).collect()],
        ..Found::isolated(profiles.collect())
    })
}

/// The profiles that are equilibria whichever types are drawn, even if all are made known.
pub fn ex_post_equilibria(tree: &Tree, control: &Control) -> Result<Found> {
    let duel = TwoPlayerForm::new(tree, control)?;
    let case = |types: &Vec<_>| {
        SequenceForm::given(tree, types, control)
            .map(|form| [0, 1].map(|side| duel.rows_of(&form, side, side)))
    };
    let cases = tree
        .type_profiles()
        .iter()
        .map(case)
        .collect::<Result<Vec<_>>>()?;
    let alive = [0, 1].map(|side| vec![true; duel.sides[side].count]);
    enumerate(
        &Responses {
            game: &duel,
            cases: &cases,
            alive,
        },
        control,
    )
}

/// The vertices of the side that has fewer pure plans, and that side.
fn fewer_vertices(responses: &Responses, control: &Control) -> Result<(usize, Vec<Plan>)> {
    let sizes = [0, 1].map(|side| responses.game.sides[side].size(&responses.alive[side]));
    let side = usize::from(sizes[1] < sizes[0]);
    Ok((side, responses.vertices(side, control)?))
}

fn enumerate(responses: &Responses, control: &Control) -> Result<Found> {
    let duel = responses.game;
    let (side, vertices) = fewer_vertices(responses, control)?;
    let mut lefts = Vec::new();
    let mut partners = Vec::new();
    let mut stopped = false;
    for (chunk, first) in vertices.chunks(64).zip((0..).step_by(64)) {
        let search = |vertex: &Plan| responses.partners(1 - side, vertex, control);
        let faces: Vec<_> = if vertices.len() > 16 {
            chunk.par_iter().map(search).collect()
        } else {
            chunk.iter().map(search).collect()
        };
        for (face, left) in faces.into_iter().zip(first..) {
            match face {
                Ok(face) => partners.extend(face),
                Err(Error::Stopped) => stopped = true,
                Err(error) => return Err(error),
            }
            lefts.resize(partners.len(), left);
        }
        if partners.len() > capacity(duel.tree) {
            return Err(too_many(capacity(duel.tree)));
        }
        if stopped {
            break;
        }
    }
    let pairs: Vec<(usize, usize)> = lefts
        .iter()
        .copied()
        .zip(number_distinct(&partners).1)
        .collect();
    let sets = if stopped {
        Vec::new()
    } else {
        convex_sets(&pairs, control)?
    };
    let profiles = lefts.iter().zip(&partners).map(|(&left, partner)| {
        duel.behaviour(if side == 0 {
            [&vertices[left], partner]
        } else {
            [partner, &vertices[left]]
        })
    });
    Ok(Found {
        profiles: profiles.collect(),
        sets,
        completeness: Completeness::unless_stopped(stopped),
    })
}

/// The equilibria in which both players of a symmetric game use the same strategy.
pub fn symmetric_equilibria(tree: &Tree, control: &Control) -> Result<Found> {
    let duel = TwoPlayerForm::new(tree, control)?;
    let image = if tree.players().len() == 2 {
        duel.form.mirror(tree, 1, control)?
    } else {
        None
    };
    let image = image
        .ok_or_else(|| Error::Invalid("this needs two players who can change places".into()))?;
    let responses = Responses {
        game: &duel,
        cases: std::slice::from_ref(&duel.rows),
        alive: duel.undominated(control)?,
    };
    let (side, vertices) = fewer_vertices(&responses, control)?;
    let mirrored = |plan: &Plan| {
        let mut twin = plan.clone();
        for (first, &second) in image.iter().enumerate() {
            let (from, to) = if side == 0 {
                (first, second)
            } else {
                (second, first)
            };
            twin[to] = plan[from].clone();
        }
        twin
    };
    let is_best = |twin: &Plan, best: &[bool]| {
        twin.iter()
            .zip(best)
            .all(|(weight, &best)| best || weight.is_zero())
    };
    let mut corners = Vec::new();
    for plan in vertices {
        control.check()?;
        let twin = mirrored(&plan);
        let best = responses.best_sequences(1 - side, &plan);
        corners.extend(is_best(&twin, &best).then_some((plan, twin, best)));
    }
    let answers = |a: usize, b: usize| is_best(&corners[a].1, &corners[b].2);
    let mut pairs = Vec::new();
    for a in 0..corners.len() {
        control.check()?;
        pairs.extend(
            (0..corners.len())
                .filter(|&b| answers(a, b) && answers(b, a))
                .map(|b| (a, b)),
        );
    }
    let convex = maximal_cliques(&pairs, control)?.into_iter();
    let sets = convex.map(|set| {
        set.left
            .into_iter()
            .filter(|corner| set.right.binary_search(corner).is_ok())
            .collect()
    });
    let profiles = corners.iter().map(|(plan, twin, _)| {
        duel.behaviour(if side == 0 {
            [plan, twin]
        } else {
            [twin, plan]
        })
    });
    Ok(Found {
        sets: sets.collect(),
        ..Found::isolated(profiles.collect())
    })
}
