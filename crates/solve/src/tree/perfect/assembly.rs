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

impl Point {
    pub fn leaf(payoffs: &[Rational]) -> Point {
        Point {
            part: None,
            payoffs: payoffs.into(),
        }
    }
}

/// A move that has a chance.
#[derive(Clone)]
pub(super) struct Move {
    /// In the whole tree.
    pub number: usize,
    pub probability: Rational,
    /// In the realization plan of its piece.
    pub weight: Rational,
}

impl Move {
    /// The only move of its piece, made for certain.
    pub fn certain(number: usize) -> Move {
        Move {
            number,
            probability: Rational::ONE,
            weight: Rational::ONE,
        }
    }
}

/// Moves of its own, and earlier parts.
struct Part {
    moves: Vec<Move>,
    below: Vec<usize>,
    /// If the earlier parts are two profiles of one subgame: the share of the second.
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
    for (own, parent) in excerpt.tree.parent_moves().into_iter().enumerate() {
        let Origin::Infoset(infoset) = excerpt.origins[own] else {
            continue;
        };
        for (local, number) in excerpt.tree.moves(own).zip(tree.moves(infoset)) {
            if profile[local].is_zero() {
                continue;
            }
            if let Some(parent) = parent {
                weights[local] = &weights[parent] * &profile[local];
            }
            moves.push(Move {
                number,
                probability: profile[local].clone(),
                weight: weights[local].clone(),
            });
        }
    }
    moves
}

impl Assembly {
    fn add(&mut self, part: Part) -> Option<usize> {
        self.parts.push(part);
        Some(self.parts.len() - 1)
    }

    /// The profile that makes these moves in a piece, and plays on as `below`.
    pub fn join<'a>(
        &mut self,
        moves: Vec<Move>,
        below: impl IntoIterator<Item = &'a Point>,
    ) -> Option<usize> {
        self.add(Part {
            moves,
            below: below.into_iter().filter_map(|point| point.part).collect(),
            blend: None,
        })
    }

    /// The point that lies this share of the way from one profile of a subgame to another, in realization plans. Its
    /// payoffs are right for the players whose payoffs are affine between the two.
    pub fn blend(&mut self, from: &Point, to: &Point, share: &Rational) -> Point {
        if from.part == to.part {
            return from.clone();
        }
        let part = self.add(Part {
            moves: Vec::new(),
            below: [from.part, to.part].into_iter().flatten().collect(),
            blend: Some(share.clone()),
        });
        let ends = from.payoffs.iter().zip(&to.payoffs);
        let payoffs = ends.map(|(from, to)| from + (to - from) * share).collect();
        Point { part, payoffs }
    }

    /// The behaviour in the point's subgame, with zeros elsewhere.
    pub fn behaviour(&self, tree: &Tree, point: &Point) -> Behaviour {
        let mut profile = vec![Rational::ZERO; tree.move_count()];
        let mut blended_weights = BTreeMap::<usize, Rational>::new();

        // A part refers only to earlier ones, so going from the latest finds each with its whole share.
        let mut shares = BTreeMap::from_iter(point.part.map(|part| (part, Rational::ONE)));
        while let Some((part, share)) = shares.pop_last() {
            let part = &self.parts[part];
            for made in &part.moves {
                profile[made.number] += &made.probability * &share;
                if !share.is_one() {
                    *blended_weights.entry(made.number).or_default() += &made.weight * &share;
                }
            }
            for (place, &earlier) in part.below.iter().enumerate() {
                *shares.entry(earlier).or_default() += match &part.blend {
                    Some(blend) if place == 0 => &share * (Rational::ONE - blend),
                    Some(blend) => &share * blend,
                    None => share.clone(),
                };
            }
        }

        // Blends are linear in realization plans, so there the weights give the behaviour, if they lead to the set.
        let mut sets = Vec::from_iter(blended_weights.keys().map(|&own| tree.locate_move(own).0));
        sets.dedup();
        for infoset in sets {
            let weights = blended_weights.range(tree.moves(infoset));
            let total: Rational = weights.clone().map(|(_, weight)| weight).sum();
            if !total.is_zero() {
                profile[tree.moves(infoset)].fill(Rational::ZERO);
                for (&number, weight) in weights {
                    profile[number] = weight / &total;
                }
            }
        }
        profile
    }
}
