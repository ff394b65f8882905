//! Best-response dynamics. Each move lowers Rosenthal's potential, so they end, and end at a pure equilibrium.

use std::ops::Range;

use selten_game::congestion::Congestion;
use selten_game::counts::Anonymous;
use selten_math::{Control, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::counts::{PureProfile, check_tally};

/// The players take turns in order, and each moves to their first cheapest choice if that is a strict gain.
pub struct Dynamics<'a> {
    game: &'a Congestion,
    costs: &'a [Vec<Rational>],
    actions: Vec<usize>,
    loads: Vec<usize>,
    turn: usize,
}

impl<'a> Dynamics<'a> {
    /// From one action for each player.
    pub fn new(game: &'a Congestion, actions: Vec<usize>) -> Dynamics<'a> {
        let loads = game.loads(&game.population().tally(&actions));
        Dynamics {
            game,
            costs: game.costs(),
            actions,
            loads,
            turn: 0,
        }
    }

    pub fn actions(&self) -> &[usize] {
        &self.actions
    }

    pub fn loads(&self) -> &[usize] {
        &self.loads
    }

    fn resources(&self, player: usize, action: usize) -> &'a [usize] {
        &self.game.choices()[self.game.population().place(player, action)]
    }

    /// What each of the player's choices would cost, if the others stay.
    pub fn prices(&self, player: usize) -> Vec<Rational> {
        let population = self.game.population();
        let held = self
            .actions
            .get(player)
            .map(|&action| population.place(player, action));
        self.prices_among(
            population.places()[population.class_of(player)].clone(),
            held,
        )
    }

    /// What the choices at these places would cost someone who is now at `held`.
    pub(super) fn prices_among(&self, places: Range<usize>, held: Option<usize>) -> Vec<Rational> {
        let held = held.map_or(&[][..], |place| &self.game.choices()[place]);
        let price =
            |&own: &usize| &self.costs[own][self.loads[own] - usize::from(held.contains(&own))];
        self.game.choices()[places]
            .iter()
            .map(|choice| choice.iter().map(price).sum())
            .collect()
    }

    /// The next player who gains more than `least` by moving, and where to.
    pub fn next_move(&self, least: &Rational, control: &Control) -> Result<Option<(usize, usize)>> {
        let players = self.actions.len();
        let mut content = vec![false; self.game.choices().len()];
        for player in (self.turn..self.turn + players).map(|player| player % players) {
            // Those of one class who choose alike also think alike.
            if !std::mem::replace(
                &mut content[self.game.population().place(player, self.actions[player])],
                true,
            ) {
                control.check()?;
                let prices = self.prices(player);
                if &prices[self.actions[player]] - &prices[cheapest(&prices)] > *least {
                    return Ok(Some((player, cheapest(&prices))));
                }
            }
        }
        Ok(None)
    }

    pub fn make(&mut self, player: usize, action: usize) {
        self.resources(player, self.actions[player])
            .iter()
            .for_each(|&resource| self.loads[resource] -= 1);
        self.resources(player, action)
            .iter()
            .for_each(|&resource| self.loads[resource] += 1);
        (self.actions[player], self.turn) = (action, player + 1);
    }
}

fn cheapest(prices: &[Rational]) -> usize {
    (0..prices.len())
        .min_by_key(|&action| &prices[action])
        .unwrap_or(0)
}

/// An equilibrium under these costs. The players arrive one by one, and then move until none gains.
pub(super) fn settle(
    game: &Congestion,
    costs: &[Vec<Rational>],
    control: &Control,
) -> Result<Vec<usize>> {
    let mut dynamics = Dynamics {
        game,
        costs,
        actions: Vec::new(),
        loads: vec![0; costs.len()],
        turn: 0,
    };
    for player in 0..game.population().players().len() {
        control.check()?;
        let action = cheapest(&dynamics.prices(player));
        dynamics
            .resources(player, action)
            .iter()
            .for_each(|&resource| dynamics.loads[resource] += 1);
        dynamics.actions.push(action);
    }
    while let Some((player, action)) = dynamics.next_move(&Rational::ZERO, control)? {
        dynamics.make(player, action);
    }
    Ok(game.population().tally(&dynamics.actions))
}

/// One pure equilibrium.
pub fn one_tally(game: &Congestion, control: &Control) -> Result<Checked<PureProfile>> {
    let tally = settle(game, game.costs(), control)?;
    check_tally(game, &tally, control)
}
