//! Trembling-hand perfection (Selten, 1975).
//!
//! With two players, an equilibrium is perfect exactly if neither strategy is weakly dominated by a mixture (van Damme,
//! 1983). That depends only on supports, so the perfect equilibria are faces of the convex sets.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Equilibria;
use crate::table::dominated_mix;
use selten_game::Table;
use selten_math::polytope::Bits;
use selten_math::{Control, Rational, Result};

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
    fn groups(
        &mut self,
        members: &[usize],
        strategies: &[Vec<Rational>],
    ) -> Result<Vec<Vec<usize>>> {
        let mut open = vec![members.to_vec()];
        let mut seen = FxHashSet::default();
        let mut groups = Vec::new();
        while let Some(group) = open.pop() {
            self.control.check()?;
            let mut used = group.iter().fold(Bits::default(), |used, &member| {
                used.union(&support(&strategies[member]))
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
pub fn perfect_among(table: &Table, all: &Equilibria, control: &Control) -> Result<Equilibria> {
    let mut judges = [0, 1].map(|player| Judge {
        table,
        player,
        verdicts: FxHashMap::default(),
        control,
    });
    let mut sets = Vec::new();
    for set in &all.structure.sets {
        let lefts = judges[0].groups(&set.left, &all.strategies[0])?;
        let rights = judges[1].groups(&set.right, &all.strategies[1])?;
        let pairs = lefts.iter().flat_map(|left| {
            rights
                .iter()
                .map(move |right| [left.clone(), right.clone()])
        });
        sets.extend(pairs.filter(|[left, right]| all.matching.is_none() || left == right));
    }
    all.narrowed(sets, control)
}
