//! A support at each information set.

use crate::beliefs::Agents;
use crate::beliefs::symbols::{NO_SYMBOLS, Symbols};
use selten_game::tree::{Behaviour, Tree};
use selten_math::Rational;
use selten_math::polynomial::Multivariate;
use selten_math::systems::System;

#[derive(Clone)]
pub struct Face<'a> {
    pub tree: &'a Tree,
    pub symbols: &'a Symbols,
    /// By move.
    pub is_made: Vec<bool>,
}

impl<'a> Face<'a> {
    pub fn whole(tree: &'a Tree) -> Face<'a> {
        Face {
            tree,
            symbols: &NO_SYMBOLS,
            is_made: vec![true; tree.move_count()],
        }
    }

    pub fn agents(&self) -> Agents<'a> {
        Agents {
            symbols: self.symbols,
            ..Agents::new(self.tree)
        }
    }

    /// The set at which a variable is the probability of a move, if it is one.
    pub fn set_of(&self, variable: usize) -> Option<usize> {
        (variable < self.is_made.len()).then(|| self.tree.locate_move(variable).0)
    }

    pub fn support(&self, infoset: usize) -> impl Iterator<Item = usize> + Clone {
        self.tree.moves(infoset).filter(|&own| self.is_made[own])
    }

    /// The probability of a move, if it is the same throughout the face.
    pub fn fixed(&self, own: usize) -> Option<Rational> {
        let infoset = self.set_of(own)?;
        if !self.is_made[own] {
            return Some(Rational::ZERO);
        }
        (self.support(infoset).count() == 1).then_some(Rational::ONE)
    }

    /// The profile that mixes each support evenly.
    pub fn centre(&self) -> Behaviour {
        let mut profile = vec![Rational::ZERO; self.is_made.len()];
        for infoset in 0..self.tree.infoset_count() {
            for own in self.support(infoset) {
                profile[own] = Rational::new(1, self.support(infoset).count());
            }
        }
        profile
    }

    /// That the probabilities are a profile on the face or its boundary.
    pub fn conditions(&self) -> System {
        let mut system = System {
            variables: self.is_made.len() + self.symbols.count(),
            ..System::default()
        };

        // From the last variable down, which makes them quick to eliminate.
        for infoset in (0..self.tree.infoset_count()).rev() {
            let unmade = self
                .tree
                .moves(infoset)
                .rev()
                .filter(|&own| !self.is_made[own]);
            system.zero.extend(unmade.map(Multivariate::variable));
            add_distribution(&mut system, self.support(infoset));
        }
        system
    }

    /// Whether every pure profile on the face makes all the moves of one of these lists.
    pub fn always_takes_one(&self, ways: Vec<Vec<usize>>) -> bool {
        if ways.iter().any(Vec::is_empty) {
            return true;
        }
        let Some(way) = ways.first() else {
            return false;
        };
        let (infoset, _) = self.tree.locate_move(way[0]);
        let at_set = self.tree.moves(infoset);
        self.support(infoset).all(|taken| {
            let mut open = ways.clone();
            open.retain(|way| way.iter().all(|own| *own == taken || !at_set.contains(own)));
            for way in &mut open {
                way.retain(|&own| own != taken);
            }
            self.always_takes_one(open)
        })
    }
}

pub(super) fn add_distribution(
    system: &mut System,
    variables: impl Iterator<Item = usize> + Clone,
) {
    let probabilities = variables.map(Multivariate::variable);
    system
        .zero
        .push(probabilities.clone().sum::<Multivariate>() - Multivariate::one());
    system.nonnegative.extend(probabilities);
}
