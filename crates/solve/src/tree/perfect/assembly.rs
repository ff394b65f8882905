//! Profiles of subgames that share the profiles of the subgames inside them, so that none is copied on the way up.

use std::collections::BTreeMap;

use selten_game::tree::{Behaviour, Origin, PieceGame, Tree};
use selten_math::Rational;

/// A profile of one subgame, and what it pays there. A leaf has no part.
#[derive(Clone, Debug)]
pub(super) struct Point {
    pub part: Option<usize>,
    pub payoffs: Vec<Rational>,
}

/// A move that has a chance: its number, its probability, and its weight in the realization plan of its piece.
pub(super) type Move = (usize, Rational, Rational);

/// Moves of its own, and earlier parts with their shares.
struct Part {
    moves: Vec<Move>,
    below: Vec<usize>,
    blend: Option<Rational>,
}

#[derive(Default)]
pub(super) struct Assembly {
    parts: Vec<Part>,
}

/// A profile of a piece, as moves of the whole tree.
pub(super) fn moves_of(tree: &Tree, excerpt: &PieceGame, profile: &[Rational]) -> Vec<Move> {
    let mut weights = profile.to_vec();
    let mut moves = Vec::new();
    for (own, (origin, parent)) in excerpt
        .origins
        .iter()
        .zip(excerpt.tree.parent_moves())
        .enumerate()
    {
        let Origin::Infoset(infoset) = origin else {
            continue;
        };
        for (local, number) in excerpt
            .tree
            .moves(own)
            .zip(tree.moves(*infoset))
            .filter(|(k, _)| !profile[*k].is_zero())
        {
            weights[local] =
                parent.map_or(&Rational::ONE, |parent| &weights[parent]) * &profile[local];
            moves.push((number, profile[local].clone(), weights[local].clone()));
        }
    }
    moves
}

impl Assembly {
    /// The profile that makes these moves in a piece, and plays on as `below`.
    pub fn join<'a>(
        &mut self,
        moves: Vec<Move>,
        below: impl IntoIterator<Item = &'a Point>,
    ) -> Option<usize> {
        self.parts.push(Part {
            moves,
            below: below.into_iter().filter_map(|point| point.part).collect(),
            blend: None,
        });
        Some(self.parts.len() - 1)
    }

    /// The point that lies this share of the way from one profile of a subgame to another, in realization plans. Its
    /// payoffs are right for the players whose payoffs are affine between the two.
    pub fn blend(&mut self, from: &Point, to: &Point, share: &Rational) -> Point {
        if from.part == to.part {
            return from.clone();
        }
        let below = [from.part, to.part].into_iter().flatten().collect();
        self.parts.push(Part {
            moves: Vec::new(),
            below,
            blend: Some(share.clone()),
        });
        let payoffs = from
            .payoffs
            .iter()
            .zip(&to.payoffs)
            .map(|(from, to)| from + (to - from) * share);
        Point {
            part: Some(self.parts.len() - 1),
            payoffs: payoffs.collect(),
        }
    }

    /// The behaviour in the point's subgame, with zeros elsewhere.
    pub fn behaviour(&self, tree: &Tree, point: &Point) -> Behaviour {
        let mut profile = vec![Rational::ZERO; tree.move_count()];
        let mut weights = BTreeMap::<usize, Rational>::new();
        let mut pending: BTreeMap<usize, Rational> = point
            .part
            .map(|part| (part, Rational::ONE))
            .into_iter()
            .collect();
        while let Some((part, share)) = pending.pop_last() {
            let Part {
                moves,
                below,
                blend,
            } = &self.parts[part];
            for (number, probability, weight) in moves {
                profile[*number] += probability * &share;
                if !share.is_one() {
                    *weights.entry(*number).or_default() += weight * &share;
                }
            }
            for (place, &earlier) in below.iter().enumerate() {
                *pending.entry(earlier).or_default() += match blend {
                    Some(blend) if place == 0 => &share * (Rational::ONE - blend),
                    Some(blend) => &share * blend,
                    None => share.clone(),
                };
            }
        }
        let mut blended: Vec<usize> = weights
            .keys()
            .map(|&number| tree.locate_move(number).0)
            .collect();
        blended.dedup();
        for moves in blended.into_iter().map(|infoset| tree.moves(infoset)) {
            let total: Rational = weights.range(moves.clone()).map(|(_, weight)| weight).sum();
            for number in moves.filter(|_| !total.is_zero()) {
                profile[number] = weights
                    .get(&number)
                    .map_or(Rational::ZERO, |weight| weight / &total);
            }
        }
        profile
    }
}
