//! Learners, best responders and fixed strategies play a table against each other.
//!
//! Without external regret the joint play is a coarse correlated equilibrium, without swap regret it is a correlated
//! one, and in a zero-sum game the averages are optimal (Cesa-Bianchi and Lugosi, 2006, chapter 7).

use super::engine::{self, Process, Round, StoppingRule};
use super::learner::{Learner, Method, Tuning, azuma_hoeffding};
use super::mix::{Random, check_mix, make_pure, sample};
use super::payoffs::Payoffs;
use super::run::{Ending, Gap, Guarantee, Observer, Run};
use super::settings::{Length, Role, Start};
use selten_game::Table;
use selten_math::{Control, Error, Result, vector};

/// The most rounds of a run that has `until` and no length.
const LIMIT: u64 = 10_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SelfPlay {
    pub roles: Vec<Role<Method>>,
    /// With no number of rounds and no rate, the learners use the doubling trick.
    pub length: Length,
    pub tuning: Tuning,
    pub start: Start,
    /// Players draw an action from their mix, and learn from the actions that the others drew.
    pub is_sampled: bool,
}

impl SelfPlay {
    /// Whether the player draws an action in each round.
    pub fn draws(&self, player: usize) -> bool {
        self.is_sampled || self.roles[player] == Role::Learner(Method::Exp3)
    }

    /// The gap that the theory says these players close.
    fn gap(&self, is_zero_sum: bool) -> Gap {
        let swap = Role::Learner(Method::Swap);
        if self.roles.iter().all(|role| *role == swap) {
            Gap::Correlated
        } else if is_zero_sum {
            Gap::Nash
        } else {
            Gap::Coarse
        }
    }
}

#[derive(Clone, Debug)]
pub struct SelfPlayRun {
    pub run: Run,
    /// The gap that the theory says these players close, and that `until` looks at.
    pub gap: Gap,
    /// By player: the last rate of a learner who has one.
    pub rates: Vec<Option<f64>>,
}

pub fn self_play(
    table: &Table,
    settings: &SelfPlay,
    observer: Observer,
    control: &Control,
) -> Result<SelfPlayRun> {
    let mut players = Players::new(table, settings)?;
    let payoffs = Payoffs::new(table, control)?;
    let gap = settings.gap(payoffs.is_zero_sum);
    let rule = StoppingRule {
        length: settings.length,
        limit: LIMIT,
        gap,
    };
    let run = engine::run(payoffs, &mut players, rule, observer, control)?;
    let rates = players.players.iter().map(Player::rate).collect();
    Ok(SelfPlayRun { run, gap, rates })
}

enum Player {
    Learner(Box<Learner>),
    /// With its last response, which a best responder who moves earlier in the round expects again.
    BestResponder(Vec<f64>),
    Fixed(Vec<f64>),
}

impl Player {
    fn learner(&self) -> Option<&Learner> {
        match self {
            Player::Learner(learner) => Some(learner),
            Player::BestResponder(_) | Player::Fixed(_) => None,
        }
    }

    fn rate(&self) -> Option<f64> {
        self.learner()?.rate()
    }

    fn is_best_responder(&self) -> bool {
        matches!(self, Player::BestResponder(_))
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
    /// By player: whether they draw an action.
    draws: Vec<bool>,
    random: Random,
}

impl Players {
    fn new(table: &Table, settings: &SelfPlay) -> Result<Players> {
        if settings.roles.len() != table.players().len() {
            return Err(Error::Invalid("each player needs a way to play".into()));
        }
        let methods: Vec<_> = settings.roles.iter().filter_map(Role::method).collect();
        settings.tuning.check(&methods)?;

        // With neither a horizon nor a rate, only the doubling trick can tune a learner.
        let mut tuning = settings.tuning;
        tuning.doubling |= settings.length.rounds.is_none() && tuning.rate.is_none();
        let horizon = settings.length.last_round(LIMIT)?;

        let (starts, random) = settings.start.draw(&table.sizes())?;
        let mut players = Vec::new();
        for (role, start) in settings.roles.iter().zip(starts) {
            players.push(match role {
                Role::Learner(method) => {
                    let learner = Learner::new(*method, tuning, start, horizon)?;
                    Player::Learner(Box::new(learner))
                }
                Role::BestResponder => Player::BestResponder(start),
                Role::Fixed(mix) => {
                    check_mix(mix, start.len())?;
                    Player::Fixed(mix.clone())
                }
            });
        }
        let draws = (0..players.len())
            .map(|player| settings.draws(player))
            .collect();
        Ok(Players {
            players,
            draws,
            random,
        })
    }

    /// The best responders answer the others' mixes, in turn.
    fn best_respond(&mut self, payoffs: &mut Payoffs, round: &mut Round) {
        for (index, player) in self.players.iter_mut().enumerate() {
            let Player::BestResponder(response) = player else {
                continue;
            };
            let gains = &mut round.gains[index];
            payoffs.gains_of(index, &round.mixes, gains);
            let best = vector::max(gains);
            let action = gains.iter().position(|&gain| gain == best);
            make_pure(response, action.expect("some action is best"));
            round.mixes[index].copy_from_slice(response);
        }
    }

    fn draw(&mut self, round: &mut Round) {
        for (player, mix) in round.mixes.iter().enumerate() {
            if self.draws[player] {
                let action = sample(mix, &mut self.random);
                round.drawn[player] = Some(action);
                make_pure(&mut round.played[player], action);
            } else {
                round.played[player].copy_from_slice(mix);
            }
        }
    }

    /// A best responder has no regret, unless a later one changes what it answered, or actions are drawn.
    fn best_responder_bound(&self, player: usize, rounds: u64) -> Option<(f64, Guarantee)> {
        if self.players[player + 1..]
            .iter()
            .any(Player::is_best_responder)
        {
            return None;
        }
        if !self.draws.contains(&true) {
            return Some((0.0, Guarantee::Always));
        }
        let actions = self.players[player].mix().len() as f64;
        let bound = 2.0 * azuma_hoeffding(actions.ln(), rounds);
        Some((bound, Guarantee::AlmostAlways))
    }
}

impl Process for Players {
    fn play(&mut self, payoffs: &mut Payoffs, round: &mut Round) -> Option<Ending> {
        // The players choose their mixes, and some draw from them.
        for (mix, player) in round.mixes.iter_mut().zip(&self.players) {
            mix.copy_from_slice(player.mix());
        }
        self.best_respond(payoffs, round);
        let played = if self.draws.contains(&true) {
            self.draw(round);
            &round.played
        } else {
            &round.mixes
        };

        // Find what each action would have earned. If everybody drew, it is read off the table.
        if let Some(cell) = round.cell(payoffs.table) {
            for (player, gains) in round.gains.iter_mut().enumerate() {
                payoffs.gains_in(player, cell, gains);
            }
        } else {
            payoffs.gains(played, &mut round.gains);
        }

        for (index, player) in self.players.iter_mut().enumerate() {
            if let Player::Learner(learner) = player {
                learner.learn(&round.gains[index], round.drawn[index]);
            }
        }
        None
    }

    fn work(&self) -> usize {
        let learners = self.players.iter().filter_map(Player::learner);
        learners.map(Learner::work).sum()
    }

    fn bound(&self, player: usize, rounds: u64) -> Option<(f64, Guarantee)> {
        let draws = self.draws[player];
        match &self.players[player] {
            Player::Learner(learner) => Some((learner.bound(draws), learner.guarantee(draws))),
            Player::BestResponder(_) => self.best_responder_bound(player, rounds),
            Player::Fixed(_) => None,
        }
    }

    fn bounds_swap_regret(&self, player: usize) -> bool {
        let learner = self.players[player].learner();
        learner.is_some_and(|learner| learner.method == Method::Swap)
    }
}
