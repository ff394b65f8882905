//! The Nash equilibria of a tree in which at most two players move.
//!
//! The vertices of the player who has fewer are listed, and for each the face of the other's plans that complete an
//! equilibrium. In a constant-sum game one solution gives both faces at once.

use rayon::prelude::*;

use super::answer::too_many;
use super::corners::Responses;
use super::two_player::{TwoPlayerForm, by_side};
use super::{Found, capacity, lemke, saddle};
use crate::bimatrix::{self, CornerIndex, maximal_cliques};
use crate::set::{Completeness, Components, number_distinct};
use selten_game::Table;
use selten_game::tree::{SequenceForm, Tree};
use selten_math::{Control, Error, Rational, Result};

/// A realization plan.
type Plan = Vec<Rational>;

/// The plans of two sides with one set each, from their mixed strategies.
fn plans(mixes: &[Vec<Rational>]) -> [Plan; 2] {
    [0, 1].map(|side| [&[Rational::ONE], &mixes[side][..]].concat())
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
    let game = TwoPlayerForm::new(tree, control)?;
    let [first, second] = if game.is_constant_sum() {
        saddle::solve(&game, control)?
    } else if let Some(table) = game.table() {
        plans(&bimatrix::one_equilibrium(&table, control)?.profile)
    } else {
        lemke::solve(&game, control)?
    };
    Ok(Found::isolated(vec![game.behaviour([&first, &second])]))
}

/// Every corner of the set of equilibria in realization plans, and its maximal convex sets.
pub fn all_equilibria(tree: &Tree, control: &Control) -> Result<Found> {
    let game = TwoPlayerForm::new(tree, control)?;
    if let Some(table) = game.table() {
        return of_table(&game, &table, control);
    }
    let responses = Responses::undominated(&game, control)?;
    if !game.is_constant_sum() {
        return enumerate(&responses, control);
    }

    // Optimal plans are interchangeable, so the equilibria are one product of two faces.
    let [first, second] = saddle::solve(&game, control)?;
    let firsts = responses.partners(0, &second, control)?;
    let seconds = responses.partners(1, &first, control)?;
    if firsts.len() * seconds.len() > capacity(tree) {
        return Err(too_many(capacity(tree)));
    }
    let mut profiles = Vec::new();
    for first in &firsts {
        profiles.extend(seconds.iter().map(|second| game.behaviour([first, second])));
    }
    Ok(Found {
        sets: vec![(0..profiles.len()).collect()],
        ..Found::isolated(profiles)
    })
}

/// The equilibria of a game in which each side has one set.
pub(super) fn of_table(game: &TwoPlayerForm, table: &Table, control: &Control) -> Result<Found> {
    let found = bimatrix::all_equilibria(table, control)?;
    let mut profiles = Vec::new();
    for corner in &found.corners {
        let [first, second] = plans(&corner.profile);
        profiles.push(game.behaviour([&first, &second]));
    }
    let mut sets = Vec::from_iter(found.pieces.iter().map(|piece| piece.corners.clone()));
    sets.extend(found.lone_corners().map(|corner| vec![corner]));
    sets.sort_by_key(|set| found.components.of(set[0]));
    Ok(Found {
        profiles,
        sets,
        completeness: found.completeness,
    })
}

/// The profiles that are equilibria whichever types are drawn, even if all are made known.
pub fn ex_post_equilibria(tree: &Tree, control: &Control) -> Result<Found> {
    let game = TwoPlayerForm::new(tree, control)?;
    let mut cases = Vec::new();
    for types in tree.type_profiles() {
        let form = SequenceForm::given(tree, &types, control)?;
        cases.push([0, 1].map(|side| game.rows_of(&form, side, side)));
    }
    let responses = Responses {
        game: &game,
        cases: &cases,
        alive: [0, 1].map(|side| vec![true; game.sides[side].count]),
    };
    enumerate(&responses, control)
}

/// The side that has fewer pure plans, and its vertices.
fn fewer_vertices(responses: &Responses, control: &Control) -> Result<(usize, Vec<Plan>)> {
    let sizes = [0, 1].map(|side| responses.game.sides[side].size(&responses.alive[side]));
    let side = usize::from(sizes[1] < sizes[0]);
    Ok((side, responses.vertices(side, control)?))
}

pub(super) fn enumerate(responses: &Responses, control: &Control) -> Result<Found> {
    let game = responses.game;
    let (side, vertices) = fewer_vertices(responses, control)?;

    // Find the partners of each vertex. Going in chunks lets a list that is too long end the search early.
    let mut vertex_of = Vec::new();
    let mut partners = Vec::new();
    let mut stopped = false;
    for (chunk, first) in vertices.chunks(64).zip((0..).step_by(64)) {
        let search = |vertex: &Plan| responses.partners(1 - side, vertex, control);
        let faces: Vec<_> = if vertices.len() > 16 {
            chunk.par_iter().map(search).collect()
        } else {
            chunk.iter().map(search).collect()
        };
        for (face, vertex) in faces.into_iter().zip(first..) {
            match face {
                Ok(face) => partners.extend(face),
                Err(Error::Stopped) => stopped = true,
                Err(error) => return Err(error),
            }
            vertex_of.resize(partners.len(), vertex);
        }
        if partners.len() > capacity(game.tree) {
            return Err(too_many(capacity(game.tree)));
        }
        if stopped {
            break;
        }
    }

    // Vertices with the same partners span a convex set of equilibria.
    let mut sets = Vec::new();
    if !stopped {
        let (_, numbers) = number_distinct(&partners);
        let pairs = Vec::from_iter(vertex_of.iter().copied().zip(numbers));
        sets = convex_sets(&pairs, control)?;
    }
    let mut profiles = Vec::new();
    for (&vertex, partner) in vertex_of.iter().zip(&partners) {
        profiles.push(game.behaviour(by_side(side, &vertices[vertex], partner)));
    }
    Ok(Found {
        profiles,
        sets,
        completeness: Completeness::unless_stopped(stopped),
    })
}

/// A plan of one side of a symmetric game, as the other side sees it.
struct Mirrored {
    plan: Plan,
    /// The same strategy, as a plan of the other side.
    twin: Plan,
    /// The other side's sequences that are best against the plan.
    best: Vec<bool>,
}

impl Mirrored {
    fn is_best_against(&self, other: &Mirrored) -> bool {
        let mut sequences = self.twin.iter().zip(&other.best);
        sequences.all(|(weight, &is_best)| is_best || weight.is_zero())
    }
}

/// The equilibria in which both players of a symmetric game use the same strategy.
pub fn symmetric_equilibria(tree: &Tree, control: &Control) -> Result<Found> {
    let game = TwoPlayerForm::new(tree, control)?;
    let image = if tree.players().len() == 2 {
        game.form.mirror(tree, 1, control)?
    } else {
        None
    };
    let image = image
        .ok_or_else(|| Error::Invalid("this needs two players who can change places".into()))?;

    // The corners are the vertices that are best responses to themselves.
    let responses = Responses::undominated(&game, control)?;
    let (side, vertices) = fewer_vertices(&responses, control)?;
    let mut corners = Vec::new();
    for plan in vertices {
        control.check()?;
        let mut twin = plan.clone();
        for (first, &second) in image.iter().enumerate() {
            let [own, other] = by_side(side, first, second);
            twin[other] = plan[own].clone();
        }
        let best = responses.best_sequences(1 - side, &plan);
        let corner = Mirrored { plan, twin, best };
        if corner.is_best_against(&corner) {
            corners.push(corner);
        }
    }

    // Corners that are best responses to each other can be mixed.
    let mut pairs = Vec::new();
    for (left, own) in corners.iter().enumerate() {
        control.check()?;
        for (right, other) in corners.iter().enumerate() {
            if own.is_best_against(other) && other.is_best_against(own) {
                pairs.push((left, right));
            }
        }
    }
    let mut sets = Vec::new();
    for clique in maximal_cliques(&pairs, control)? {
        let mut on_both_sides = clique.left;
        on_both_sides.retain(|corner| clique.right.binary_search(corner).is_ok());
        sets.push(on_both_sides);
    }

    let profiles = corners
        .iter()
        .map(|own| game.behaviour(by_side(side, &own.plan, &own.twin)));
    Ok(Found {
        sets,
        ..Found::isolated(profiles.collect())
    })
}
