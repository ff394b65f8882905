//! Counterfactual regret minimisation: regret matching at every information set of a tree with perfect recall.
//!
//! A player's regret is at most the sum of the positive regrets at the sets (Zinkevich, Johanson, Bowling and
//! Piccione, 2007), so in a two-player zero-sum game the average strategies approach an equilibrium. CFR+ (Tammelin,
//! 2014) forgets negative regret; discounted CFR (Brown and Sandholm, 2019) lets all regret fade. The players update
//! in turn, each against the others' latest strategies.

use super::run::{Checkpoint, Ending, Guarantee, Length, Observer, Turn};
use super::self_play::{Role, checked_mix};
use super::treeplex::{Quad, Treeplex};
use selten_game::tree::Tree;
use selten_math::vector::{self, rounded_mix};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::tree::best_response;

/// The most rounds of a run that has `until` and no length.
const LIMIT: u64 = 1_000_000;
/// Operations between two looks at the control.
const WORK_BETWEEN_CHECKS: usize = 1 << 20;
/// On a tree of up to this size, the gains found in floats are held against those of the exact checker, and may differ
/// from them by this share of the range of the payoffs.
const MAX_NODES_CHECKED: usize = 2000;
const AGREEMENT: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cfr {
    Plain,
    Plus,
    /// With the exponents (3/2, 0, 2).
    Discounted,
}

impl Cfr {
    /// Of round `t` in the average.
    fn weight(self, t: f64) -> f64 {
        match self {
            Cfr::Plain => 1.0,
            Cfr::Plus => t,
            Cfr::Discounted => t * t,
        }
    }

    /// The shares of positive and of negative regret that outlive round `t`.
    fn kept(self, t: f64) -> [f64; 2] {
        match self {
            Cfr::Plain => [1.0, 1.0],
            Cfr::Plus => [1.0, 0.0],
            Cfr::Discounted => [1.0 - 1.0 / (t * t.sqrt() + 1.0), 0.5],
        }
    }

    /// On the weighted sum of `t` rounds' regrets at a set, for each √actions, if no round's is beyond ±1.
    ///
    /// Stored positive regret is at most √(actions · t). Summing by parts leaves that times the last weight, plus, for
    /// the discounted method, at most 7/4 from the negative regret that is forgiven in rounds 1 and 2.
    fn bound(self, t: f64) -> f64 {
        self.weight(t) * t.sqrt() + if self == Cfr::Discounted { 1.75 } else { 0.0 }
    }
}

/// Strategies are a probability for each move of the tree; a player's are read, and the others' are ignored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreePlay {
    pub roles: Vec<Role<Cfr>>,
    /// By player. Those without one start uniform.
    pub starts: Vec<Option<Vec<f64>>>,
    pub length: Length,
}

/// How one player fared on a tree, in the game's units.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeStanding {
    /// Under the average profile.
    pub payoff: f64,
    /// What a best response to the average profile gains.
    pub gain: f64,
    /// Against the best single plan, per round, with the rounds weighted as in the average.
    pub external: f64,
    pub bound: f64,
    pub guarantee: Guarantee,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TreeRun {
    pub rounds: u64,
    pub ending: Ending,
    pub standings: Vec<TreeStanding>,
    /// By move.
    pub average: Vec<f64>,
    pub last: Vec<f64>,
    pub trace: Vec<Checkpoint>,
}

impl TreeRun {
    /// The most that one player gains by deviating from the average profile.
    pub fn nash_gap(&self) -> f64 {
        self.standings
            .iter()
            .map(|standing| standing.gain)
            .fold(0.0, f64::max)
    }
}

struct Player {
    sets: Treeplex,
    role: Role<Cfr, ()>,
    /// Whose weights the average has.
    method: Cfr,
    behaviour: Vec<Quad>,
    /// The behaviour in the last round that was kept.
    played: Vec<Quad>,
    regrets: Vec<Quad>,
    values: Vec<Quad>,
    /// Weighted sums over the rounds.
    all_plans: Vec<Quad>,
    all_values: Vec<Quad>,
    all_payoffs: f64,
    all_weights: f64,
    payoff: f64,
    has_bound: bool,
}

pub fn cfr(
    tree: &Tree,
    settings: &TreePlay,
    mut observer: Observer,
    control: &Control,
) -> Result<TreeRun> {
    if settings.roles.len() != tree.players().len() {
        return Err(Error::Invalid("each player needs a way to play".into()));
    }
    let (length, last_round) = (settings.length, settings.length.last_round(LIMIT)?);
    let players = Treeplex::all(tree, control)?.into_iter().enumerate();
    let mut players: Vec<_> = players
        .map(|(own, sets)| Player::new(tree, settings, own, sets))
        .collect::<Result<_>>()?;
    let mut plans: Vec<_> = players
        .iter()
        .map(|player| player.plan(&player.behaviour))
        .collect();
    // Best responders go first, so that the learners learn against their replies.
    let mut order: Vec<_> = (0..players.len()).collect();
    order.sort_by_key(|&player| players[player].role != Role::BestResponder);
    let work: usize = players.iter().map(|player| player.sets.work()).sum();
    let between_checks = (WORK_BETWEEN_CHECKS / work).max(1) as u64;
    let (mut rounds, mut checkpoint, mut trace) = (0, 1, Vec::new());
    let ending = loop {
        let is_stopped = rounds % between_checks == 0
            && control.report("rounds", rounds, length.rounds).is_err();
        rounds += 1;
        let is_checkpoint = is_stopped || rounds == checkpoint;
        for &own in &order {
            players[own].play(
                own,
                &mut plans,
                rounds as f64,
                is_checkpoint || observer.is_some(),
            );
        }
        if let Some(observer) = &mut observer {
            let mix = |player: &Player| {
                player
                    .by_move(&player.played)
                    .map(|(_, odds)| odds)
                    .collect()
            };
            let mixes: Vec<Vec<_>> = players.iter().map(mix).collect();
            observer(
                &players
                    .iter_mut()
                    .zip(&mixes)
                    .map(|(own, mix)| own.turn(mix, rounds))
                    .collect::<Vec<_>>(),
            )?;
        }
        if !is_checkpoint {
            continue;
        }
        let regrets = players.iter_mut().map(Player::regret).collect();
        trace.push(Checkpoint {
            round: rounds,
            regrets,
            bounds: players.iter().map(|own| own.bound(rounds)).collect(),
        });
        checkpoint = Checkpoint::after(rounds).min(last_round);
        if length.until.is_some_and(|until| {
            standings(&mut players, rounds)
                .iter()
                .all(|own| own.gain <= until)
        }) {
            break Ending::Converged;
        } else if rounds == last_round {
            break length.ending();
        } else if is_stopped {
            break Ending::Stopped;
        }
    };
    let [mut average, mut last] = [(); 2].map(|()| vec![0.0; tree.move_count()]);
    for player in &players {
        player
            .by_move(&player.average())
            .for_each(|(number, odds)| average[number] = odds);
        player
            .by_move(&player.played)
            .for_each(|(number, odds)| last[number] = odds);
    }
    let standings = standings(&mut players, rounds);
    if tree.node_count() <= MAX_NODES_CHECKED && ending != Ending::Stopped {
        let profile = rounded(tree, &average);
        for (own, (standing, player)) in standings.iter().zip(&players).enumerate() {
            let response = best_response(tree, &profile, own, control)?;
            let gain = (response.payoff - response.actual).to_f64();
            if (gain - standing.gain).abs() > player.sets.scale.difference(AGREEMENT) {
                return Err(Error::Failed(
                    "the gap of the average profile did not pass the check".into(),
                ));
            }
        }
    }
    Ok(TreeRun {
        rounds,
        ending,
        standings,
        average,
        last,
        trace,
    })
}

/// Short rationals that add up to exactly 1 at each set.
fn rounded(tree: &Tree, profile: &[f64]) -> Vec<Rational> {
    (0..tree.infoset_count())
        .flat_map(|set| rounded_mix(&profile[tree.moves(set)]))
        .collect()
}

fn standings(players: &mut [Player], rounds: u64) -> Vec<TreeStanding> {
    let plans: Vec<_> = players
        .iter()
        .map(|player| player.plan(&player.average()))
        .collect();
    let standing = |(own, player): (usize, &mut Player)| {
        let external = player.regret();
        let sets = &player.sets;
        sets.values(own, &plans, &mut player.values);
        let payoff = vector::dot(player.values.as_flattened(), plans[own].as_flattened());
        let gain = sets
            .scale
            .difference(sets.best_payoff(&mut player.values) - payoff);
        let (bound, guarantee) = match player.bound(rounds) {
            Some(bound) => (bound, Guarantee::Always),
            None => (sets.scale.difference(1.0), Guarantee::Nothing),
        };
        TreeStanding {
            payoff: sets.scale.payoff(payoff + sets.offset),
            gain,
            external,
            bound,
            guarantee,
        }
    };
    players.iter_mut().enumerate().map(standing).collect()
}

impl Player {
    fn new(tree: &Tree, settings: &TreePlay, own: usize, sets: Treeplex) -> Result<Player> {
        let start = settings.starts.get(own).and_then(Option::as_ref);
        let (role, start, has_bound) = match &settings.roles[own] {
            Role::Learner(method) => (Role::Learner(*method), start, true),
            Role::BestResponder => (
                Role::BestResponder,
                start,
                !settings.roles[own + 1..].contains(&Role::BestResponder),
            ),
            Role::Fixed(strategy) => (Role::Fixed(()), Some(strategy), false),
        };
        let mut behaviour = sets.uniform();
        if let Some(start) = start {
            for moves in tree.infosets_of(own).map(|set| tree.moves(set)) {
                checked_mix(start.get(moves.clone()).unwrap_or_default(), moves.len())?;
            }
            sets.moves
                .iter()
                .for_each(|&(number, slot)| behaviour.as_flattened_mut()[slot] = start[number]);
        }
        let mut candidates = [&settings.roles[own]].into_iter().chain(&settings.roles);
        let method = candidates.find_map(|role| {
            if let Role::Learner(method) = role {
                Some(*method)
            } else {
                None
            }
        });
        Ok(Player {
            role,
            method: method.unwrap_or(Cfr::Plain),
            played: behaviour.clone(),
            behaviour,
            regrets: sets.zeros(),
            values: sets.zeros(),
            all_plans: sets.zeros(),
            all_values: sets.zeros(),
            all_payoffs: 0.0,
            all_weights: 0.0,
            payoff: 0.0,
            has_bound,
            sets,
        })
    }

    fn play(&mut self, own: usize, plans: &mut [Vec<Quad>], t: f64, is_kept: bool) {
        let (sets, weight) = (&self.sets, self.method.weight(t));
        sets.values(own, plans, &mut self.values);
        let plan = &mut plans[own];
        vector::vectorized(
            #[inline(always)]
            || {
                vector::add_scaled(
                    self.all_values.as_flattened_mut(),
                    weight,
                    self.values.as_flattened(),
                );
                if self.role == Role::BestResponder {
                    self.payoff = sets.best_payoff(&mut self.values);
                    sets.choose_best(&self.values, &mut self.behaviour);
                    sets.realize(&self.behaviour, plan);
                }
                vector::add_scaled(
                    self.all_plans.as_flattened_mut(),
                    weight,
                    plan.as_flattened(),
                );
                if is_kept {
                    self.played.copy_from_slice(&self.behaviour);
                }
                match self.role {
                    Role::Learner(method) => {
                        let (regrets, behaviour) = (&mut self.regrets, &mut self.behaviour);
                        self.payoff = sets.match_regrets(
                            &mut self.values,
                            regrets,
                            behaviour,
                            method.kept(t),
                        );
                        sets.realize(behaviour, plan);
                    }
                    Role::Fixed(()) => {
                        self.payoff = vector::dot(self.values.as_flattened(), plan.as_flattened())
                    }
                    Role::BestResponder => {}
                }
            },
        );
        self.all_payoffs += weight * self.payoff;
        self.all_weights += weight;
    }

    fn plan(&self, behaviour: &[Quad]) -> Vec<Quad> {
        let mut plan = self.sets.zeros();
        self.sets.realize(behaviour, &mut plan);
        plan
    }

    fn average(&self) -> Vec<Quad> {
        let mut average = self.played.clone();
        self.sets.behave_as(&self.all_plans, &mut average);
        average
    }

    fn by_move<'a>(&'a self, behaviour: &'a [Quad]) -> impl Iterator<Item = (usize, f64)> + 'a {
        self.sets
            .moves
            .iter()
            .map(|&(number, slot)| (number, behaviour.as_flattened()[slot].min(1.0)))
    }

    fn regret(&mut self) -> f64 {
        self.values.copy_from_slice(&self.all_values);
        self.sets.scale.difference(
            (self.sets.best_payoff(&mut self.values) - self.all_payoffs) / self.all_weights,
        )
    }

    fn bound(&self, rounds: u64) -> Option<f64> {
        let total = if self.role == Role::BestResponder {
            0.0
        } else {
            self.method.bound(rounds as f64)
        };
        self.has_bound.then(|| {
            self.sets
                .scale
                .difference(self.sets.breadth * total / self.all_weights)
        })
    }

    fn turn<'a>(&mut self, mix: &'a [f64], rounds: u64) -> Turn<'a> {
        let payoff = self.sets.scale.payoff(self.payoff + self.sets.offset);
        Turn {
            mix,
            action: None,
            gains: &[],
            payoff,
            regret: self.regret(),
            bound: self.bound(rounds),
        }
    }
}
