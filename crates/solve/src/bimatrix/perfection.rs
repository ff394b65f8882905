//! Trembling-hand perfection (Selten, 1975).
//!
//! With two players, an equilibrium is perfect exactly if neither strategy is weakly dominated by a mixture (van Damme,
//! 1983). That depends only on supports, so the perfect equilibria are faces of the convex sets.

use itertools::iproduct;
use rustc_hash::{FxHashMap, FxHashSet};

use super::equilibria::StrategyPairs;
use super::{Clique, CornerIndex};
use crate::set::{EquilibriumSet, Shape, maximal};
use crate::table::dominated_mix;
use selten_game::Table;
use selten_math::polytope::Bits;
use selten_math::{Control, Rational, Result};
use selten_verify::equilibrium::table::MixedProfile;

fn support(mix: &[Rational]) -> Bits {
    (0..mix.len())
        .filter(|&action| !mix[action].is_zero())
        .collect()
}

/// Remembers which of one player's supports are undominated.
struct Judge<'a> {
    table: &'a Table,
    player: usize,
    verdicts: FxHashMap<Bits, bool>,
    control: &'a Control,
}

impl Judge<'_> {
    fn admits(&mut self, actions: &Bits) -> Result<bool> {
        if actions.is_empty() {
            return Ok(true);
        }
        if let Some(&verdict) = self.verdicts.get(actions) {
            return Ok(verdict);
        }
        let share = |action| Rational::new(u8::from(actions.contains(action)), actions.len());
        let uniform: Vec<Rational> = (0..self.table.actions(self.player).len())
            .map(share)
            .collect();
        let verdict = dominated_mix(self.table, self.player, &uniform, self.control)?.is_none();
        self.verdicts.insert(actions.clone(), verdict);
        Ok(verdict)
    }

    /// Groups of the `members`, all of whose mixtures are undominated. Each largest such group is among them.
    fn groups(&mut self, members: &[usize], strategies: &[&[Rational]]) -> Result<Vec<Vec<usize>>> {
        let mut open = vec![members.to_vec()];
        let mut seen = FxHashSet::default();
        let mut groups = Vec::new();
        while let Some(group) = open.pop() {
            self.control.check()?;
            let mut used = group.iter().fold(Bits::default(), |used, &member| {
                used.union(&support(strategies[member]))
            });
            if group.is_empty() || !seen.insert(used.clone()) {
                continue;
            }
            if self.admits(&used)? {
                groups.push(group);
                continue;
            }
            // Some action of a least dominated support must go.
            for action in used.clone().iter() {
                used.remove(action);
                if self.admits(&used)? {
                    used.insert(action);
                    open.push(
                        group
                            .iter()
                            .copied()
                            .filter(|&member| strategies[member][action].is_zero())
                            .collect(),
                    );
                }
            }
        }
        Ok(groups)
    }
}

/// The perfect ones among the equilibria.
pub fn perfect_among(
    table: &Table,
    all: &EquilibriumSet<MixedProfile>,
    control: &Control,
) -> Result<EquilibriumSet<MixedProfile>> {
    let mut judges = [0, 1].map(|player| Judge {
        table,
        player,
        verdicts: FxHashMap::default(),
        control,
    });
    let StrategyPairs { strategies, pairs } = StrategyPairs::of(&all.corners);

    // The corners at which neither strategy is dominated.
    let mut corners = Vec::new();
    let mut kept_pairs = Vec::new();
    for (corner, &pair) in all.corners.iter().zip(&pairs) {
        control.check()?;
        if judges[0].admits(&support(&corner.profile[0]))?
            && judges[1].admits(&support(&corner.profile[1]))?
        {
            corners.push(corner.clone());
            kept_pairs.push(pair);
        }
    }

    // The faces of each piece on which no mixture is dominated, each with the strategies that it is sorted by.
    let index = CornerIndex::new(&kept_pairs);
    let mut faces = Vec::new();
    for piece in &all.pieces {
        let (mut left, mut right): (Vec<usize>, Vec<usize>) =
            piece.corners.iter().map(|&corner| pairs[corner]).unzip();
        for side in [&mut left, &mut right] {
            side.sort_unstable();
            side.dedup();
        }
        let lefts = judges[0].groups(&left, &strategies[0])?;
        let rights = judges[1].groups(&right, &strategies[1])?;
        for (left, right) in iproduct!(lefts, rights) {
            let clique = Clique { left, right };
            if let Shape::Product(_) = piece.shape {
                faces.push((index.piece(&clique), clique));
            } else if clique.left == clique.right {
                faces.push((index.diagonal(&clique.left), clique));
            }
        }
    }
    faces.sort_by(|a, b| a.1.cmp(&b.1));

    let pieces = maximal(
        faces.into_iter().map(|(piece, _)| piece).collect(),
        corners.len(),
    );
    let perfect = EquilibriumSet::spanned(corners, pieces).group_pieces();
    Ok(perfect.with_completeness(all.completeness.clone()))
}
