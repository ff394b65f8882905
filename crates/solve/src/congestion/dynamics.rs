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

    /// What each of the player's choices would cost, if the others stay. The player need not have arrived yet.
    pub fn prices(&self, player: usize) -> Vec<Rational> {
        let population = self.game.population();
        let places = population.places()[population.class_of(player)].clone();
        let action = self.actions.get(player);
        self.prices_among(
            places,
            action.map(|&action| population.place(player, action)),
        )
    }

    /// What the choices at these places would cost someone who is now at `held`.
    pub(super) fn prices_among(&self, places: Range<usize>, held: Option<usize>) -> Vec<Rational> {
        let choices = self.game.choices();
        let held = held.map_or(&[][..], |place| &choices[place]);
        let mut prices = Vec::with_capacity(places.len());
        for choice in &choices[places] {
            // A resource's costs are listed by its number of other users.
            let mut price = Rational::ZERO;
            for &resource in choice {
                let others = self.loads[resource] - usize::from(held.contains(&resource));
                price += &self.costs[resource][others];
            }
            prices.push(price);
        }
        prices
    }

    /// The next player who gains more than `least` by moving, and where to.
    pub fn next_move(&self, least: &Rational, control: &Control) -> Result<Option<(usize, usize)>> {
        let players = self.actions.len();
        let mut is_tried = vec![false; self.game.choices().len()];
        for player in (self.turn..self.turn + players).map(|player| player % players) {
            // Those of one class who choose alike also think alike.
            let action = self.actions[player];
            let place = self.game.population().place(player, action);
            if is_tried[place] {
                continue;
            }
            is_tried[place] = true;

            control.check()?;
            let prices = self.prices(player);
            let best = cheapest(&prices);
            if &prices[action] - &prices[best] > *least {
                return Ok(Some((player, best)));
            }
        }
        Ok(None)
    }

    pub fn make(&mut self, player: usize, action: usize) {
        for &resource in self.resources(player, self.actions[player]) {
            self.loads[resource] -= 1;
        }
        for &resource in self.resources(player, action) {
            self.loads[resource] += 1;
        }
        self.actions[player] = action;
        self.turn = player + 1;
    }
}

/// The first, among equals.
fn cheapest(prices: &[Rational]) -> usize {
    (0..prices.len())
        .min_by_key(|&action| &prices[action])
        .unwrap_or(0)
}

/// The tally of an equilibrium, were these the costs.
pub(super) fn equilibrium_under(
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
    // The players arrive one by one, and each takes what is cheapest then.
    for player in 0..game.population().players().len() {
        control.check()?;
        let action = cheapest(&dynamics.prices(player));
        for &resource in dynamics.resources(player, action) {
            dynamics.loads[resource] += 1;
        }
        dynamics.actions.push(action);
    }

    // Then they move until none gains.
    while let Some((player, action)) = dynamics.next_move(&Rational::ZERO, control)? {
        dynamics.make(player, action);
    }
    Ok(game.population().tally(&dynamics.actions))
}

/// One pure equilibrium.
pub fn one_tally(game: &Congestion, control: &Control) -> Result<Checked<PureProfile>> {
    let tally = equilibrium_under(game, game.costs(), control)?;
    check_tally(game, &tally, control)
}
