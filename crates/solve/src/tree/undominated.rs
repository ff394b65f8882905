//! Whether a strategy in a two-player tree uses a weakly dominated plan.
//!
//! A plan is undominated exactly if it is a best response to a completely mixed strategy (Pearce, 1984), which one
//! linear program over the sequence form decides.

use rustc_hash::FxHashMap;

use super::duel::Duel;
use super::saddle::{add_flows, regrets};
use selten_game::tree::{Plan, Tree};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};

/// Remembers the plans that it has judged.
pub struct Admissibility<'a> {
    duel: Duel<'a>,
    known: FxHashMap<(usize, Plan), bool>,
}

impl<'a> Admissibility<'a> {
    pub fn new(tree: &'a Tree, control: &Control) -> Result<Admissibility<'a>> {
        Ok(Admissibility {
            duel: Duel::new(tree, control)?,
            known: FxHashMap::default(),
        })
    }

    /// A player and a weakly dominated plan that the profile gives a chance, if there is one.
    pub fn dominated_plan(
        &mut self,
        profile: &[Rational],
        control: &Control,
    ) -> Result<Option<(usize, Plan)>> {
        for (side, player) in self.duel.players.into_iter().flatten().enumerate() {
            for plan in self.duel.tree.plans_among(
                player,
                true,
                &|number| !profile[number].is_zero(),
                control,
            )? {
                let key = (player, plan);
                if !self.known.contains_key(&key) {
                    self.known
                        .insert(key.clone(), self.is_undominated(side, &key, control)?);
                }
                if !self.known[&key] {
                    return Ok(Some(key));
                }
            }
        }
        Ok(None)
    }

    fn is_undominated(
        &self,
        side: usize,
        (player, plan): &(usize, Plan),
        control: &Control,
    ) -> Result<bool> {
        let duel = &self.duel;
        let mut program = Program::new();
        let weights = program.variables(duel.sides[1 - side].count);
        add_flows(&mut program, &duel.sides[1 - side], weights.start);
        for weight in weights.clone() {
            program.constrain([(weight, Rational::ONE)], Relation::AtLeast, Rational::ONE);
        }
        let (_, regrets) = regrets(
            &mut program,
            &duel.sides[side],
            &duel.rows[side],
            weights.start,
        );
        let mut relations = vec![Relation::AtMost; regrets.len()];
        for (infoset, action) in duel.tree.infosets_of(*player).zip(plan) {
            action.inspect(|action| {
                relations[duel.form.sequences(infoset).start + action] = Relation::Equal
            });
        }
        for (regret, relation) in regrets.into_iter().zip(relations) {
            program.constrain(regret, relation, Rational::ZERO);
        }
        Ok(program.feasible_point(control)?.is_some())
    }
}
