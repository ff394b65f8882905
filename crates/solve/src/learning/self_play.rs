//! Learners, best responders and fixed strategies play a table against each other.
//!
//! Without external regret the joint play is a coarse correlated equilibrium, without swap regret it is a correlated
//! one, and in a zero-sum game the averages are optimal (Cesa-Bianchi and Lugosi, 2006, chapter 7).

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::engine::{self, Process, Round};
use super::learner::{Learner, Method, Tuning, luck};
use super::payoffs::Payoffs;
use super::run::{Ending, Gap, Guarantee, Length, Observer, Run};
use selten_game::Table;
use selten_math::{Control, Error, Result, vector};

/// How far the seed moves a starting probability, as a share of it.
const NUDGE: f64 = 0.1;
/// The most rounds of a run that has `until` and no length.
const LIMIT: u64 = 10_000_000;

/// How a player plays: `M` is a method of learning, and `S` a strategy.
#[derive(Clone, Debug, PartialEq)]
pub enum Role<M = Method, S = Vec<f64>> {
    Learner(M),
    /// Sees the others' mixes for the round, and takes the first best action.
    BestResponder,
    Fixed(S),
}

/// Where the players start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    /// By player. Those without one start uniform, or near it.
    pub mixes: Vec<Option<Vec<f64>>>,
    pub is_uniform: bool,
    pub seed: u64,
}

impl Start {
    /// Each player's mix, and the generator for what is drawn later.
    pub(super) fn draw(&self, sizes: &[usize]) -> Result<(Vec<Vec<f64>>, Xoshiro256PlusPlus)> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let nudge = if self.is_uniform { 0.0 } else { NUDGE };
        let mixes = sizes.iter().enumerate().map(|(player, &size)| {
            let mut mix: Vec<_> = (0..size)
                .map(|_| 1.0 + nudge * random.random::<f64>())
                .collect();
            let total = vector::sum(&mix);
            mix.iter_mut().for_each(|weight| *weight /= total);
            self.mixes
                .get(player)
                .and_then(Option::as_deref)
                .map_or(Ok(mix), |given| checked_mix(given, size))
        });
        Ok((mixes.collect::<Result<_>>()?, random))
    }
}

pub(super) fn checked_mix(mix: &[f64], size: usize) -> Result<Vec<f64>> {
    if mix.len() == size && mix.iter().all(|&p| p >= 0.0) && (vector::sum(mix) - 1.0).abs() < 1e-9 {
        return Ok(mix.to_vec());
    }
    Err(Error::Invalid(format!(
        "a mix here is {size} probabilities that add up to 1"
    )))
}

pub(super) fn sample(mix: &[f64], random: &mut Xoshiro256PlusPlus) -> usize {
    let mut left: f64 = random.random();
    let drawn = mix.iter().position(|probability| {
        left -= probability;
        left < 0.0
    });
    drawn
        .or_else(|| mix.iter().rposition(|&probability| probability > 0.0))
        .expect("a mix has some weight")
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SelfPlay {
    pub roles: Vec<Role>,
    /// With no number of rounds and no rate, the learners use the doubling trick.
    pub length: Length,
    pub tuning: Tuning,
    pub start: Start,
    /// Players draw an action from their mix, and learn from the actions that the others drew.
    pub is_sampled: bool,
}

impl SelfPlay {
    /// The gap that the theory says these players close, and that `until` looks at.
    pub fn gap(&self, is_zero_sum: bool) -> Gap {
        if self
            .roles
            .iter()
            .all(|role| *role == Role::Learner(Method::Swap))
        {
            Gap::Correlated
        } else if is_zero_sum {
            Gap::Nash
        } else {
            Gap::Coarse
        }
    }
}

/// The run, the gap that its `until` looks at, and each learner's last rate.
pub fn self_play(
    table: &Table,
    settings: &SelfPlay,
    observer: Observer,
    control: &Control,
) -> Result<(Run, Gap, Vec<Option<f64>>)> {
    if settings.roles.len() != table.players().len() {
        return Err(Error::Invalid("each player needs a way to play".into()));
    }
    let method = |role: &Role| {
        if let Role::Learner(method) = role {
            Some(*method)
        } else {
            None
        }
    };
    let mut tuning = settings.tuning;
    tuning.check(&settings.roles.iter().filter_map(method).collect::<Vec<_>>())?;
    tuning.doubling |= settings.length.rounds.is_none() && tuning.rate.is_none();
    let horizon = settings.length.last_round(LIMIT)?;
    let (starts, random) = settings.start.draw(&table.sizes())?;
    let players = settings.roles.iter().zip(starts).map(|(role, start)| {
        Ok(match role {
            Role::Learner(method) => {
                Player::Learner(Box::new(Learner::new(*method, tuning, start, horizon)?))
            }
            Role::BestResponder => Player::BestResponder(start),
            Role::Fixed(mix) => Player::Fixed(checked_mix(mix, start.len())?),
        })
    });
    let players: Vec<_> = players.collect::<Result<_>>()?;
    let draws = |role: &Role| settings.is_sampled || *role == Role::Learner(Method::Exp3);
    let mut process = Players {
        players,
        draws: settings.roles.iter().map(draws).collect(),
        random,
    };
    let payoffs = Payoffs::new(table, control)?;
    let gap = settings.gap(payoffs.is_opposed);
    let run = engine::run(
        payoffs,
        &mut process,
        (settings.length, LIMIT, gap),
        observer,
        control,
    )?;
    Ok((
        run,
        gap,
        process
            .players
            .iter()
            .map(|player| player.learner()?.rate())
            .collect(),
    ))
}

enum Player {
    Learner(Box<Learner>),
    /// With its last reply, which a best responder who moves earlier in the round expects again.
    BestResponder(Vec<f64>),
    Fixed(Vec<f64>),
}

impl Player {
    fn learner(&self) -> Option<&Learner> {
        if let Player::Learner(learner) = self {
            Some(learner)
        } else {
            None
        }
    }

    fn mix(&self) -> &[f64] {
        match self {
            Player::Learner(learner) => &learner.mix,
            Player::BestResponder(mix) | Player::Fixed(mix) => mix,
        }
    }
}

struct Players {
    players: Vec<Player>,
    draws: Vec<bool>,
    random: Xoshiro256PlusPlus,
}

fn make_certain(mix: &mut [f64], action: usize) {
    mix.fill(0.0);
    mix[action] = 1.0;
}

impl Process for Players {
    fn play(&mut self, payoffs: &mut Payoffs, round: &mut Round) -> Option<Ending> {
        round
            .mixes
            .iter_mut()
            .zip(&self.players)
            .for_each(|(mix, player)| mix.copy_from_slice(player.mix()));
        for (index, player) in self.players.iter_mut().enumerate() {
            if let Player::BestResponder(reply) = player {
                let gains = &mut round.gains[index];
                payoffs.gains_of(index, &round.mixes, gains);
                let best = vector::max(gains);
                make_certain(
                    reply,
                    gains
                        .iter()
                        .position(|&gain| gain == best)
                        .expect("some action is best"),
                );
                round.mixes[index].copy_from_slice(reply);
            }
        }
        let mut played = &round.mixes;
        if self.draws.contains(&true) {
            for (player, mix) in round.mixes.iter().enumerate() {
                round.drawn[player] = self.draws[player].then(|| sample(mix, &mut self.random));
                match round.drawn[player] {
                    Some(action) => make_certain(&mut round.played[player], action),
                    None => round.played[player].copy_from_slice(mix),
                }
            }
            played = &round.played;
        }
        match round.cell(payoffs) {
            Some(cell) => round
                .gains
                .iter_mut()
                .enumerate()
                .for_each(|(own, gains)| payoffs.gains_in(own, cell, gains)),
            None => payoffs.gains(played, &mut round.gains),
        }
        for (index, player) in self.players.iter_mut().enumerate() {
            if let Player::Learner(learner) = player {
                learner.learn(&round.gains[index], round.drawn[index]);
            }
        }
        None
    }

    fn work(&self) -> usize {
        self.players
            .iter()
            .filter_map(Player::learner)
            .map(Learner::work)
            .sum()
    }

    fn bound(&self, player: usize, rounds: u64) -> Option<(f64, Guarantee)> {
        let is_last = || {
            !self.players[player + 1..]
                .iter()
                .any(|later| matches!(later, Player::BestResponder(_)))
        };
        match &self.players[player] {
            Player::Learner(learner) => Some((
                learner.bound(self.draws[player]),
                learner.guarantee(self.draws[player]),
            )),
            Player::BestResponder(reply) if is_last() => Some(if self.draws.contains(&true) {
                (
                    2.0 * luck((reply.len() as f64).ln(), rounds),
                    Guarantee::AlmostAlways,
                )
            } else {
                (0.0, Guarantee::Always)
            }),
            _ => None,
        }
    }

    fn bounds_swap_regret(&self, player: usize) -> bool {
        self.players[player]
            .learner()
            .is_some_and(|learner| learner.method == Method::Swap)
    }
}
