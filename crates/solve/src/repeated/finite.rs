//! Subgame-perfect equilibria of a finite repetition, from the last round back (Benoît and Krishna, 1985).
//!
//! What can follow a round does not depend on how play got there, so the equilibria with so many rounds left are
//! worked out once. A cell can be played before one of them if no player gains more by deviating than is lost by
//! going on in that player's worst one. A mixed equilibrium of the stage game can be played before any.

use indexmap::{IndexMap, IndexSet};

use crate::set::EquilibriumSet;
use selten_game::repeated::{Automaton, Horizon, MAX_TRANSITIONS, Repeated};
use selten_game::{Label, Table};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::repeated::{Start, check_starts};
use selten_verify::table::{action_payoffs, expected};

/// The most transitions that the kept equilibria of all rounds may have together. Beyond it, a sample of each round's is kept.
const BUDGET: usize = 500_000;

/// Which equilibria are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    One,
    EachPayoff,
    EachPath,
}

/// An equilibrium with some rounds left, by its first round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Round {
    /// Its place in [`Schedule::profiles`].
    pub profile: usize,
    /// The equilibrium that follows, unless this is the last round.
    pub next: Option<usize>,
    /// By player: the one that follows if that player alone deviates. There are none if no deviation tempts.
    pub threats: Vec<usize>,
    /// From this round on.
    pub payoffs: Vec<Rational>,
}

/// Equilibria of a finite repetition.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub wanted: Wanted,
    /// The stage profiles: each cell, and then the mixed equilibria.
    pub profiles: Vec<Vec<Vec<Rational>>>,
    pub rounds: Vec<Round>,
    /// The equilibria of the whole game.
    pub starts: Vec<usize>,
    /// Whether some were dropped because they were too many.
    pub sampled: bool,
}

impl Schedule {
    /// `mixed` are the stage game's equilibria that are not pure, if they are wanted.
    pub fn new(
        game: &Repeated,
        mixed: Vec<Vec<Vec<Rational>>>,
        wanted: Wanted,
        control: &Control,
    ) -> Result<Schedule> {
        let (Horizon::Finite { rounds, discount }, stage) = (&game.horizon, &*game.stage) else {
            return Err(Error::Invalid(
                "the game has no last round to work back from".into(),
            ));
        };

        let room = BUDGET / rounds / stage.cells();
        if rounds * stage.cells() > MAX_TRANSITIONS {
            return Err(Error::Limit(format!(
                "the rounds have more than {MAX_TRANSITIONS} cells in all, which is the limit"
            )));
        }
        let profiles: Vec<_> = (0..stage.cells())
            .map(|cell| stage.pure_profile(cell))
            .chain(mixed)
            .collect();
        let mut incentives = Vec::new();
        for profile in &profiles {
            incentives.push(Incentives::new(stage, profile, control)?);
        }

        // The starts are always the equilibria of the rounds that have been worked out so far.
        let mut schedule = Schedule {
            profiles,
            wanted,
            rounds: Vec::new(),
            starts: Vec::new(),
            sampled: false,
        };
        for left in 1..=*rounds {
            control.report("rounds", left as u64, Some(*rounds as u64))?;
            let mut found = schedule.earlier_rounds(&incentives, discount, control)?;
            found.sort_by(|a, b| a.payoffs.cmp(&b.payoffs));
            if wanted == Wanted::One {
                found.drain(..found.len().saturating_sub(1));
            } else if found.len() > room.max(1) {
                found = sample(found, room);
                schedule.sampled = true;
            }
            let first = schedule.rounds.len();
            schedule.starts = (first..first + found.len()).collect();
            schedule.rounds.extend(found);
            if schedule.starts.is_empty() {
                break;
            }
        }
        Ok(schedule)
    }

    /// The equilibria with one round more than the starts have. `incentives` are by stage profile.
    fn earlier_rounds(
        &self,
        incentives: &[Incentives],
        discount: &Rational,
        control: &Control,
    ) -> Result<Vec<Round>> {
        // Each player is threatened with the equilibrium that is worst for them.
        let players = incentives[0].payoffs.len();
        let mut threats = Vec::new();
        for player in 0..players {
            let starts = self.starts.iter().copied();
            threats.extend(starts.min_by_key(|&round| &self.rounds[round].payoffs[player]));
        }

        // Nothing follows the last round.
        let mut continuations = Vec::from_iter(self.starts.iter().copied().map(Some));
        if continuations.is_empty() {
            continuations.push(None);
        }

        let mut found = IndexMap::new();
        for next in continuations {
            control.check()?;
            // What going on is worth to each player, and what they would lose of that by deviating.
            let mut rewards = Vec::new();
            let mut stakes = Vec::new();
            for player in 0..players {
                let reward = self.payoff(next, player) * discount;
                stakes.push(&reward - self.payoff(threats.get(player).copied(), player) * discount);
                rewards.push(reward);
            }

            for (profile, own) in incentives.iter().enumerate() {
                if own
                    .temptations
                    .iter()
                    .zip(&stakes)
                    .any(|(gain, loss)| gain > loss)
                {
                    continue;
                }
                let parts = own.payoffs.iter().zip(&rewards);
                let payoffs = Vec::from_iter(parts.map(|(now, later)| now + later));
                let path = (self.wanted == Wanted::EachPath).then_some(found.len());
                let is_tempting = !own.temptations.iter().all(Rational::is_zero);
                found.entry((payoffs.clone(), path)).or_insert(Round {
                    profile,
                    next,
                    threats: if is_tempting {
                        threats.clone()
                    } else {
                        Vec::new()
                    },
                    payoffs,
                });
            }
        }
        Ok(found.into_values().collect())
    }

    /// From a round on, if there is one.
    fn payoff(&self, round: Option<usize>, player: usize) -> &Rational {
        round.map_or(&Rational::ZERO, |round| &self.rounds[round].payoffs[player])
    }

    /// The equilibrium that follows a cell.
    fn after(&self, stage: &Table, round: usize, cell: usize) -> Option<usize> {
        let Round {
            profile,
            next,
            threats,
            ..
        } = &self.rounds[round];
        let mixes = &self.profiles[*profile];
        let mut deviators = (0..threats.len())
            .filter(|&player| mixes[player][stage.action_at(cell, player)].is_zero());
        match (deviators.next(), deviators.next()) {
            (Some(lone), None) => Some(threats[lone]),
            _ => *next,
        }
    }

    /// The rounds that are played if nobody deviates.
    pub fn path(&self, start: usize) -> impl Iterator<Item = &Round> {
        std::iter::successors(Some(&self.rounds[start]), |round| {
            round.next.map(|next| &self.rounds[next])
        })
    }

    /// The players' automata, whose first states are these equilibria.
    pub fn automata(&self, stage: &Table, starts: &[usize]) -> Vec<Automaton> {
        // The states are the rounds that can be reached, numbered as they are met.
        let mut rounds = starts.iter().copied().collect::<IndexSet<usize>>();
        let mut next = Vec::<Vec<u32>>::new();
        while let Some(&round) = rounds.get_index(next.len()) {
            let mut targets = vec![0; stage.cells()];
            for (cell, target) in targets.iter_mut().enumerate() {
                if let Some(later) = self.after(stage, round, cell) {
                    *target = rounds.insert_full(later).0 as u32;
                }
            }
            next.push(targets);
        }

        let mut automata = Vec::new();
        for player in 0..stage.players().len() {
            let profiles = rounds.iter().map(|&round| self.rounds[round].profile);
            automata.push(Automaton {
                states: Label::numbered(next.len()).into(),
                mixes: profiles
                    .map(|own| self.profiles[own][player].clone())
                    .collect(),
                next: next[..].into(),
            });
        }
        automata
    }

    /// The equilibria of the whole game, in the order of [`Schedule::starts`], once they have passed the checker.
    pub fn checked(&self, game: &Repeated, control: &Control) -> Result<EquilibriumSet<Start>> {
        let automata = self.automata(&game.stage, &self.starts);
        check_starts(game, &automata, self.starts.len(), control).map(EquilibriumSet::isolated)
    }
}

/// What a stage profile pays each player, and the most that each gains by deviating from it.
struct Incentives {
    payoffs: Vec<Rational>,
    temptations: Vec<Rational>,
}

impl Incentives {
    fn new(stage: &Table, profile: &[Vec<Rational>], control: &Control) -> Result<Incentives> {
        let payoffs = expected(stage, profile, control)?;
        let mut temptations = Vec::new();
        for (player, payoff) in payoffs.iter().enumerate() {
            let best = action_payoffs(stage, player, profile, control)?
                .into_iter()
                .max();
            temptations.push(best.unwrap_or_default() - payoff);
        }
        Ok(Incentives {
            payoffs,
            temptations,
        })
    }
}

/// About `room` of them, evenly spread, and each player's best and worst, and the best for all together.
fn sample(found: Vec<Round>, room: usize) -> Vec<Round> {
    let places = 0..found.len();
    let step = found.len().div_ceil(room.max(1));
    let mut kept = Vec::from_iter(places.clone().step_by(step));
    kept.extend(
        places
            .clone()
            .max_by_key(|&k| found[k].payoffs.iter().sum::<Rational>()),
    );
    for player in 0..found[0].payoffs.len() {
        kept.extend(places.clone().min_by_key(|&k| &found[k].payoffs[player]));
        kept.extend(places.clone().max_by_key(|&k| &found[k].payoffs[player]));
    }
    kept.sort_unstable();
    kept.dedup();
    kept.into_iter().map(|place| found[place].clone()).collect()
}
