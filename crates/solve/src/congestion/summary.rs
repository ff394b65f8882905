//! The averages and regrets over the profiles of a run of best responses.
//!
//! Prices are added up once for each choice that is taken, and a player's share is read off when they move.

use rustc_hash::FxHashMap;

use super::{Dynamics, Run};
use selten_game::congestion::Congestion;
use selten_game::counts::Anonymous;
use selten_math::{Control, Rational, Result};

/// One player's averages over the start and the profile after each move.
pub struct Summary {
    pub mix: Vec<Rational>,
    pub payoff: Rational,
    pub external: Rational,
    pub internal: Rational,
    pub swap: Rational,
}

/// Sums over some rounds in which one choice was held.
#[derive(Clone)]
struct Totals {
    rounds: i64,
    /// What each choice would have cost from there.
    prices: Vec<Rational>,
}

impl Totals {
    fn new(choices: usize) -> Totals {
        Totals {
            rounds: 0,
            prices: vec![Rational::ZERO; choices],
        }
    }
}

/// The totals of a run so far.
struct Ledger<'a> {
    game: &'a Congestion,
    /// By place, over the rounds in which anybody held it.
    by_place: FxHashMap<usize, Totals>,
    /// By player, by action: the place's totals when the player left it, less those when they came.
    by_player: Vec<FxHashMap<usize, Totals>>,
}

impl Ledger<'_> {
    fn add_round(&mut self, dynamics: &Dynamics, tally: &[usize], control: &Control) -> Result<()> {
        for places in self.game.population().places() {
            control.check()?;
            for place in places.clone().filter(|&place| tally[place] > 0) {
                let prices = dynamics.prices_among(places.clone(), Some(place));
                let totals = self
                    .by_place
                    .entry(place)
                    .or_insert_with(|| Totals::new(places.len()));
                totals.rounds += 1;
                for (total, price) in totals.prices.iter_mut().zip(prices) {
                    *total += price;
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, player: usize, action: usize) {
        self.book(player, action, -1);
    }

    fn leave(&mut self, player: usize, action: usize) {
        self.book(player, action, 1);
    }

    fn book(&mut self, player: usize, action: usize, sign: i64) {
        let population = self.game.population();
        let choices = population.actions(player).len();
        let own = self.by_player[player]
            .entry(action)
            .or_insert_with(|| Totals::new(choices));
        let Some(shared) = self.by_place.get(&population.place(player, action)) else {
            return;
        };
        own.rounds += sign * shared.rounds;
        for (total, price) in own.prices.iter_mut().zip(&shared.prices) {
            *total += price * Rational::from(sign);
        }
    }

    /// Once the player has left their last action.
    fn summary(&self, player: usize, rounds: &Rational) -> Summary {
        let choices = self.game.population().actions(player).len();
        let mut mix = vec![Rational::ZERO; choices];
        let mut paid = Rational::ZERO;
        let mut internal = Rational::ZERO;
        let mut swap = Rational::ZERO;

        // By choice: what holding it throughout would have cost.
        let mut throughout = vec![Rational::ZERO; choices];
        for (&action, totals) in &self.by_player[player] {
            mix[action] = Rational::from(totals.rounds) / rounds;
            paid += &totals.prices[action];
            for (total, price) in throughout.iter_mut().zip(&totals.prices) {
                *total += price;
            }

            // What the best replacement for this action would have saved.
            let least = totals
                .prices
                .iter()
                .min()
                .expect("the action is among them");
            let regret = &totals.prices[action] - least;
            swap += &regret;
            internal = internal.max(regret);
        }

        let least = throughout.into_iter().min().unwrap_or_default();
        Summary {
            mix,
            external: (&paid - least) / rounds,
            payoff: -paid / rounds,
            internal: internal / rounds,
            swap: swap / rounds,
        }
    }
}

impl Run {
    /// By player.
    pub fn summaries(&self, game: &Congestion, control: &Control) -> Result<Vec<Summary>> {
        let population = game.population();
        let mut dynamics = Dynamics::new(game, self.start.clone());
        let mut tally = population.tally(&self.start);
        let mut ledger = Ledger {
            game,
            by_place: FxHashMap::default(),
            by_player: vec![FxHashMap::default(); self.start.len()],
        };

        // Play it again.
        ledger.add_round(&dynamics, &tally, control)?;
        for &(player, action) in &self.moves {
            let old = dynamics.actions()[player];
            ledger.leave(player, old);
            ledger.enter(player, action);
            tally[population.place(player, old)] -= 1;
            tally[population.place(player, action)] += 1;
            dynamics.make(player, action);
            ledger.add_round(&dynamics, &tally, control)?;
        }

        // At the end everybody leaves.
        let rounds = Rational::from(self.moves.len() + 1);
        let mut summaries = Vec::new();
        for (player, &action) in self.last.iter().enumerate() {
            control.check()?;
            ledger.leave(player, action);
            summaries.push(ledger.summary(player, &rounds));
        }
        Ok(summaries)
    }
}
