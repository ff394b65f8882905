//! Whether a strategy in a tree uses a weakly dominated plan.
//!
//! A plan is undominated exactly if it is a best response to a completely mixed strategy (Pearce, 1984), which one
//! linear program over the sequence form decides. With more than two who move, the strategic form decides.

use super::movers;
use super::saddle::{add_flows, regrets};
use super::two_player::TwoPlayerForm;
use crate::table::undominated_actions;
use rustc_hash::FxHashMap;
use selten_game::tree::{Plan, Tree};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};

/// Remembers the plans that it has judged.
pub struct Admissibility<'a> {
    tree: &'a Tree,
    /// Nothing with more than two who move, when every plan is judged at the start.
    game: Option<TwoPlayerForm<'a>>,
    /// By player and plan: it is undominated.
    known: FxHashMap<(usize, Plan), bool>,
}

impl<'a> Admissibility<'a> {
    pub fn new(tree: &'a Tree, control: &Control) -> Result<Admissibility<'a>> {
        let mut known = FxHashMap::default();
        if movers(tree).len() <= 2 {
            let game = Some(TwoPlayerForm::new(tree, control)?);
            return Ok(Admissibility { tree, game, known });
        }
        let (table, plans) = tree.strategic_form(true, control)?;
        for (player, kept) in undominated_actions(&table, control)?
            .into_iter()
            .enumerate()
        {
            for (action, plan) in plans[player].iter().enumerate() {
                known.insert((player, plan.clone()), kept.contains(&action));
            }
        }
        Ok(Admissibility {
            tree,
            game: None,
            known,
        })
    }

    /// A player and a weakly dominated plan that the profile gives a chance, if there is one.
    pub fn dominated_plan(
        &mut self,
        profile: &[Rational],
        control: &Control,
    ) -> Result<Option<(usize, Plan)>> {
        let tree = self.tree;
        for player in movers(tree) {
            let plans = tree.plans_among(player, true, &|own| !profile[own].is_zero(), control)?;
            for plan in plans {
                let key = (player, plan);
                if let Some(game) = self
                    .game
                    .as_ref()
                    .filter(|_| !self.known.contains_key(&key))
                {
                    let verdict = Self::is_undominated(game, player, &key.1, control)?;
                    self.known.insert(key.clone(), verdict);
                }
                if !self.known[&key] {
                    return Ok(Some(key));
                }
            }
        }
        Ok(None)
    }

    fn is_undominated(
        game: &TwoPlayerForm,
        player: usize,
        plan: &Plan,
        control: &Control,
    ) -> Result<bool> {
        let side = usize::from(game.players[1] == Some(player));

        // The other's plan is free in scale, so "positive" can be "at least 1".
        let mut program = Program::new();
        let weights = program.variables(game.sides[1 - side].count);
        add_flows(&mut program, &game.sides[1 - side], weights.start);
        for weight in weights.clone() {
            program.constrain([(weight, Rational::ONE)], Relation::AtLeast, Rational::ONE);
        }

        // The plan is a best response to it if none of its sequences has a regret.
        let (_, regrets) = regrets(
            &mut program,
            &game.sides[side],
            &game.rows[side],
            weights.start,
        );
        let mut relations = vec![Relation::AtMost; regrets.len()];
        for (infoset, action) in game.tree.infosets_of(player).zip(plan) {
            if let Some(action) = action {
                relations[game.form.sequences(infoset).start + action] = Relation::Equal;
            }
        }
        for (regret, relation) in regrets.into_iter().zip(relations) {
            program.constrain(regret, relation, Rational::ZERO);
        }
        Ok(program.feasible_point(control)?.is_some())
    }
}
