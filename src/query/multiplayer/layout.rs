//! Where each player's probabilities are in a solver's flat profile.

use itertools::Itertools;

use super::strategic::StrategicGame;
use crate::runtime::value::Value;
use selten_game::counts::Population;
use selten_verify::equilibrium::RealProfile;

#[derive(Default)]
pub struct Layout {
    /// By player, the block that has their mix and their payoff.
    pub blocks: Vec<usize>,
    /// By player, by action, its place in a flat profile. One without is never played.
    pub places: Vec<Vec<Option<usize>>>,
}

impl Layout {
    /// Each player has a block of their own, with the actions that are kept.
    pub fn by_player(game: &StrategicGame, is_kept: impl Fn(usize, usize) -> bool) -> Layout {
        let mut layout = Layout::default();
        let mut count = 0;
        for player in 0..game.players().len() {
            let mut places = vec![None; game.actions(player).len()];
            for (action, place) in places.iter_mut().enumerate() {
                if is_kept(player, action) {
                    *place = Some(count);
                    count += 1;
                }
            }
            layout.blocks.push(player);
            layout.places.push(places);
        }
        layout
    }

    /// Each class has one block.
    pub fn by_class(population: &Population) -> Layout {
        let mut layout = Layout::default();
        for player in 0..population.players().len() {
            let actions = 0..population.actions(player).len();
            let places = actions.map(|action| Some(population.place(player, action)));
            layout.blocks.push(population.class_of(player));
            layout.places.push(places.collect());
        }
        layout
    }

    /// Whether all players have the same block.
    pub fn is_shared(&self) -> bool {
        self.blocks.iter().all_equal()
    }

    /// By player, by action.
    pub fn mixes(&self, profile: &RealProfile) -> Vec<Vec<Value>> {
        let mut mixes = Vec::new();
        for places in &self.places {
            let mix = places.iter().map(|place| match place {
                Some(place) => Value::from(&profile.probabilities[*place]),
                None => Value::from(0usize),
            });
            mixes.push(mix.collect());
        }
        mixes
    }
}
