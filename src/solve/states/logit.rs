//! One Markov perfect equilibrium of any stochastic game, as the end of a path of logit equilibria.
//!
//! Each player takes each action with odds that grow as e^(λ · its worth), where worth counts the values that this play
//! itself brings about. At λ = 0 there is one such profile, and the path from it reaches an equilibrium as λ grows
//! (Eibelshäuser and Poensgen, 2019). The odds at λ = 0 are slightly uneven, so that the path does not fork. It nears
//! its end as a series in 1/λ, so three points on it give the end by extrapolation.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::policy_iteration::steps;
use super::solution::WORST_GAIN;
use crate::game::states::Stages;
use crate::math::systems::{Homotopy, Path};
use crate::math::vector::chain::Values;
use crate::math::vector::{self, softmax};
use crate::math::{Control, Error, Result};
use crate::solve::check::states::residuals;

/// The most unknowns, which are about the actions of all players in all the states that lead to each other.
pub const MAX_UNKNOWNS: usize = 2000;
/// The most steps along one path of logit equilibria of a game with states.
const MAX_STEPS: u64 = 20_000;
/// Each attempt starts from other odds.
const ATTEMPTS: u64 = 4;
/// The path is left once no move gains more than this share of the largest payoff, or once λ has doubled this often.
const GOOD_GAIN: f64 = 1e-13;
const DOUBLINGS: i32 = 40;
/// A probability below this is on its way to 0.
const VANISHING: f64 = 1e-15;

/// The unknowns are the log odds of each action against its player's first, then the values, and then λ. Each stage's
/// odds depend only on each other and on values, so in this order elimination keeps most of the zeros.
struct Logit<'a> {
    game: &'a Stages,
    control: &'a Control,
    first_odds: Vec<f64>,
    /// By player: the payoff that counts as 1, and the value that does.
    units: Vec<(f64, f64)>,
}

impl Logit<'_> {
    /// The unknown for a player's second action at a stage.
    fn odds(&self, stage: usize, player: usize) -> usize {
        self.game.moves(stage, player).start - (stage * self.game.players() + player)
    }

    fn value(&self, stage: usize, player: usize) -> usize {
        self.first_odds.len() + stage * self.game.players() + player
    }

    fn profile(&self, point: &[f64]) -> Vec<f64> {
        let (mut profile, mut scores) = (vec![0.0; self.game.move_count()], Vec::new());
        for (stage, player) in places(self.game) {
            let mix = &mut profile[self.game.moves(stage, player)];
            scores.clear();
            scores.extend([0.0].iter().chain(&point[self.odds(stage, player)..][..mix.len() - 1]));
            softmax(&mut scores, mix);
        }
        profile
    }

    /// One player's equations at one stage.
    fn add(
        &self,
        (stage, player): (usize, usize),
        point: &[f64],
        profile: &[f64],
        residual: &mut [f64],
        jacobian: &mut [f64],
    ) {
        let (game, width, lambda) = (self.game, point.len(), point[point.len() - 1]);
        let (rows, (payoff_unit, value_unit)) = (game.floats(player), self.units[player]);
        let (mix, first, own) =
            (&profile[game.moves(stage, player)], self.odds(stage, player), self.value(stage, player));
        let (mut worths, steps) = (vec![0.0; mix.len()], value_unit / payoff_unit);
        for (base, share) in game.played(stage, profile, Some(player)) {
            for (action, cell) in game.alternatives(stage, base, player).enumerate() {
                // Records that this action's worth grows at this rate with an unknown.
                let mut slope = |unknown: usize, rate: f64| {
                    jacobian[own * width + unknown] -= mix[action] * rate / steps;
                    match action {
                        0 => (first..first + mix.len() - 1)
                            .for_each(|row| jacobian[row * width + unknown] += lambda * rate),
                        _ => jacobian[(first + action - 1) * width + unknown] -= lambda * rate,
                    }
                };
                let mut worth = rows.reward(cell) / payoff_unit;
                for (next, weight) in rows.terms(cell) {
                    worth += weight * steps * point[self.value(next as usize, player)];
                    slope(self.value(next as usize, player), share * weight * steps);
                }
                for other in (0..game.players()).filter(|&other| other != player) {
                    let taken = game.action_at(stage, cell, other);
                    for (theirs, odds) in profile[game.moves(stage, other)].iter().enumerate().skip(1) {
                        slope(
                            self.odds(stage, other) + theirs - 1,
                            share * worth * (f64::from(theirs == taken) - odds),
                        );
                    }
                }
                worths[action] += share * worth;
            }
        }
        let mean = vector::dot(mix, &worths);
        residual[own] = point[own] - mean / steps;
        jacobian[own * width + own] += 1.0;
        for (action, row) in (1..mix.len()).zip(first..) {
            residual[row] = point[row] - self.first_odds[row] - lambda * (worths[action] - worths[0]);
            jacobian[row * width + row] += 1.0;
            jacobian[row * width + width - 1] = worths[0] - worths[action];
            jacobian[own * width + row] -= mix[action] * (worths[action] - mean) / steps;
        }
    }

    /// The most that one move gains, as a share of its player's largest payoff.
    fn gain(&self, profile: &[f64], control: &Control) -> Result<f64> {
        let gain = |(player, values): (usize, &Values)| {
            let gain = residuals(self.game, profile, player, values).gain - self.game.floats(player).rounding(values);
            gain / self.units[player].0
        };
        Ok(self.game.float_values(profile, control)?.iter().enumerate().map(gain).fold(0.0, f64::max))
    }

    /// The best profile on the path or at its end, with its gain.
    fn follow(&self, control: &Control) -> Result<(f64, Vec<f64>)> {
        let mut start = self.first_odds.clone();
        let mut best = (f64::INFINITY, self.profile(&start));
        let values = self.game.float_values(&best.1, control)?;
        start.extend(
            places(self.game).map(|(stage, player)| values[player].at(stage) / self.units[player].1).chain([0.0]),
        );
        let Ok(mut path) = Path::new(self, start) else { return Ok(best) };
        let (mut doublings, mut points) = (0, Vec::new());
        for step in 0..MAX_STEPS {
            control.report("steps", step, None)?;
            match path.advance_to(2f64.powi(doublings + 2)) {
                Ok(true) => points.push(self.profile(path.point())),
                Ok(false) => continue,
                Err(_) => break,
            }
            doublings += 1;
            if let [.., far, middle, near] = &points[..] {
                let end = self.extrapolate([far, middle, near]);
                let gain = self.gain(&end, control)?;
                if gain < best.0 {
                    best = (gain, end);
                }
            }
            if best.0 <= GOOD_GAIN || doublings == DOUBLINGS {
                break;
            }
        }
        Ok(best)
    }

    /// The profile at 1/λ = 0, from those at λ, 2λ and 4λ.
    fn extrapolate(&self, [far, middle, near]: [&Vec<f64>; 3]) -> Vec<f64> {
        let limit =
            |at: usize| if near[at] < VANISHING { 0.0 } else { (8.0 * near[at] - 6.0 * middle[at] + far[at]).max(0.0) };
        let mut end: Vec<_> = (0..near.len()).map(limit).collect();
        for (stage, player) in places(self.game) {
            let mix = &mut end[self.game.moves(stage, player)];
            let total = vector::sum(mix);
            match total.is_normal() {
                true => mix.iter_mut().for_each(|odds| *odds /= total),
                false => mix.copy_from_slice(&near[self.game.moves(stage, player)]),
            }
        }
        end
    }
}

fn places(game: &Stages) -> impl Iterator<Item = (usize, usize)> + '_ {
    (0..game.count()).flat_map(|stage| (0..game.players()).map(move |player| (stage, player)))
}

impl Homotopy for Logit<'_> {
    fn dimension(&self) -> usize {
        self.game.move_count()
    }

    fn evaluate(&self, point: &[f64], residual: &mut [f64], jacobian: &mut [f64]) {
        // A step may try many points, and a Jacobian of zeros ends each try at once.
        if self.control.is_stopped() {
            return;
        }
        let profile = self.profile(point);
        places(self.game).for_each(|place| self.add(place, point, &profile, residual, jacobian));
    }
}

pub(super) fn solve(game: &Stages, control: &Control) -> Result<Vec<f64>> {
    if game.move_count() > MAX_UNKNOWNS {
        return Err(Error::Limit(format!(
            "this game needs the homotopy, which takes at most {MAX_UNKNOWNS} actions in states that lead to each \
             other; it has {}",
            game.move_count()
        )));
    }
    let unit = |player: usize| {
        let payoff = game.floats(player).largest_reward();
        let payoff = if payoff > 0.0 { payoff } else { 1.0 };
        Ok((payoff, payoff * steps(game, player, control)?))
    };
    let mut logit =
        Logit { game, control, first_odds: Vec::new(), units: (0..game.players()).map(unit).collect::<Result<_>>()? };
    let mut best = (f64::INFINITY, Vec::new());
    for attempt in 0..ATTEMPTS {
        let (mut random, spread) = (Xoshiro256PlusPlus::seed_from_u64(attempt), 0.1 + attempt as f64);
        let odds = game.move_count() - game.count() * game.players();
        logit.first_odds = (0..odds).map(|_| random.random_range(-spread..spread)).collect();
        best = std::cmp::min_by(best, logit.follow(control)?, |a, b| a.0.total_cmp(&b.0));
        control.check()?;
        if best.0 <= GOOD_GAIN.sqrt() * WORST_GAIN.sqrt() {
            break;
        }
    }
    if best.0 <= WORST_GAIN {
        return Ok(best.1);
    }
    Err(Error::Failed(format!("the homotopy lost its path {ATTEMPTS} times before it reached an equilibrium")))
}
