//! Counterfactual regret minimisation: regret matching at every information set of a tree with perfect recall.
//!
//! A player's regret is at most the sum of the positive regrets at the sets (Zinkevich, Johanson, Bowling and
//! Piccione, 2007), so in a two-player zero-sum game the average strategies approach an equilibrium. CFR+ (Tammelin,
//! 2014) forgets negative regret; discounted CFR (Brown and Sandholm, 2019) lets all regret fade. The players update
//! in turn, each against the others' latest strategies.

mod layout;
mod player;
mod quad;
mod treeplex;

use super::check::check_tree_run;
use super::run::{Checkpoint, Ending, Guarantee, Observer};
use super::settings::{Length, Role};
use player::Player;
use selten_game::tree::Tree;
use selten_math::{Control, Error, Result};
use treeplex::Discounts;

/// The most rounds of a run that has `until` and no length.
const LIMIT: u64 = 1_000_000;
/// Operations between two looks at the control.
const WORK_BETWEEN_CHECKS: usize = 1 << 20;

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

    /// Of the regrets, after round `t`.
    fn discounts(self, t: f64) -> Discounts {
        let (positive, negative) = match self {
            Cfr::Plain => (1.0, 1.0),
            Cfr::Plus => (1.0, 0.0),
            Cfr::Discounted => (1.0 - 1.0 / (t * t.sqrt() + 1.0), 0.5),
        };
        Discounts { positive, negative }
    }

    /// On the weighted sum of `t` rounds' regrets at a set, for each √actions, if no round's is beyond ±1.
    ///
    /// Stored positive regret is at most √(actions · t). Summing by parts leaves that times the last weight, plus, for
    /// the discounted method, at most 7/4 from the negative regret that is forgiven in rounds 1 and 2.
    fn bound(self, t: f64) -> f64 {
        let forgiven = if self == Cfr::Discounted { 1.75 } else { 0.0 };
        self.weight(t) * t.sqrt() + forgiven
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
pub struct TreePerformance {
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
    /// By player.
    pub performances: Vec<TreePerformance>,
    /// By move.
    pub average: Vec<f64>,
    pub last: Vec<f64>,
    pub trace: Vec<Checkpoint>,
}

impl TreeRun {
    /// The most that one player gains by deviating from the average profile.
    pub fn nash_gap(&self) -> f64 {
        let gains = self.performances.iter().map(|player| player.gain);
        gains.fold(0.0, f64::max)
    }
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
    let length = settings.length;
    let last_round = length.last_round(LIMIT)?;
    let mut players = Vec::new();
    for (index, treeplex) in layout::treeplexes(tree, control)?.into_iter().enumerate() {
        players.push(Player::new(tree, settings, index, treeplex)?);
    }

    // Best responders go first, so that the learners learn against their responses.
    let mut order: Vec<_> = (0..players.len()).collect();
    order.sort_by_key(|&player| !players[player].is_best_responder());

    let work: usize = players.iter().map(Player::work).sum();
    let between_checks = (WORK_BETWEEN_CHECKS / work).max(1) as u64;
    let mut plans: Vec<_> = players.iter().map(Player::plan).collect();
    let mut trace = Vec::new();
    let mut rounds = 0;
    let mut checkpoint = 1;
    let ending = loop {
        // A run that is stopped plays one more round, since only a round that is kept can be reported.
        let is_stopped = rounds % between_checks == 0
            && control.report("rounds", rounds, length.rounds).is_err();
        rounds += 1;
        let is_checkpoint = is_stopped || rounds == checkpoint;
        let is_kept = is_checkpoint || observer.is_some();
        for &player in &order {
            players[player].play(&mut plans, rounds as f64, is_kept);
        }
        show(&mut observer, &mut players, rounds)?;
        if !is_checkpoint {
            continue;
        }

        // Measure the play so far.
        trace.push(Checkpoint {
            round: rounds,
            regrets: players.iter_mut().map(Player::external_regret).collect(),
            bounds: players.iter().map(|player| player.bound(rounds)).collect(),
        });
        checkpoint = Checkpoint::after(rounds).min(last_round);
        if let Some(until) = length.until {
            let performances = performances(&mut players, rounds);
            if performances.iter().all(|player| player.gain <= until) {
                break Ending::Converged;
            }
        }
        if rounds == last_round {
            break length.ending();
        }
        if is_stopped {
            break Ending::Stopped;
        }
    };

    let mut average = vec![0.0; tree.move_count()];
    let mut last = average.clone();
    for player in &players {
        player.write_strategies(&mut average, &mut last);
    }
    let run = TreeRun {
        rounds,
        ending,
        performances: performances(&mut players, rounds),
        average,
        last,
        trace,
    };
    check_tree_run(tree, &run, control)?;
    Ok(run)
}

/// Shows the last round to the observer, if there is one.
fn show(observer: &mut Observer, players: &mut [Player], rounds: u64) -> Result<()> {
    let Some(observer) = observer else {
        return Ok(());
    };
    let mixes: Vec<_> = players.iter().map(Player::last_mixes).collect();
    let mut turns = Vec::new();
    for (player, mix) in players.iter_mut().zip(&mixes) {
        turns.push(player.turn(mix, rounds));
    }
    observer(&turns)
}

fn performances(players: &mut [Player], rounds: u64) -> Vec<TreePerformance> {
    let plans: Vec<_> = players.iter().map(Player::average_plan).collect();
    players
        .iter_mut()
        .map(|player| player.performance(&plans, rounds))
        .collect()
}
