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
        let players = 0..stage.players().len();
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
        let terms = profiles
            .iter()
            .map(|profile| terms(stage, profile, control))
            .collect::<Result<Vec<_>>>()?;
        let mut all = Schedule {
            profiles,
            wanted,
            rounds: Vec::new(),
            starts: Vec::new(),
            sampled: false,
        };
        for left in 1..=*rounds {
            control.report("rounds", left as u64, Some(*rounds as u64))?;
            let worst = |player: usize| {
                all.starts
                    .iter()
                    .copied()
                    .min_by_key(|&round| &all.rounds[round].payoffs[player])
            };
            let threats: Vec<usize> = players.clone().filter_map(worst).collect();
            let mut found = IndexMap::new();
            for next in all
                .starts
                .iter()
                .copied()
                .map(Some)
                .chain((left == 1).then_some(None))
            {
                control.check()?;
                let later = |round: Option<usize>, p: usize| {
                    round.map_or(Rational::ZERO, |k| &all.rounds[k].payoffs[p] * discount)
                };
                let rewards: Vec<Rational> = players.clone().map(|p| later(next, p)).collect();
                let stakes: Vec<Rational> = players
                    .clone()
                    .map(|p| &rewards[p] - later(threats.get(p).copied(), p))
                    .collect();
                for (profile, (paid, temptations)) in terms.iter().enumerate() {
                    if temptations
                        .iter()
                        .zip(&stakes)
                        .all(|(temptation, stake)| temptation <= stake)
                    {
                        let payoffs: Vec<Rational> = paid
                            .iter()
                            .zip(&rewards)
                            .map(|(now, later)| now + later)
                            .collect();
                        let key = (
                            payoffs.clone(),
                            if wanted == Wanted::EachPath {
                                found.len()
                            } else {
                                0
                            },
                        );
                        let threats = if temptations.iter().all(Rational::is_zero) {
                            Vec::new()
                        } else {
                            threats.clone()
                        };
                        found.entry(key).or_insert(Round {
                            profile,
                            next,
                            threats,
                            payoffs,
                        });
                    }
                }
            }
            let mut found: Vec<Round> = found.into_values().collect();
            found.sort_by(|a, b| a.payoffs.cmp(&b.payoffs));
            if wanted == Wanted::One {
                found.drain(..found.len().saturating_sub(1));
            } else if found.len() > room.max(1) {
                found = sample(found, room);
                all.sampled = true;
            }
            all.starts = (all.rounds.len()..all.rounds.len() + found.len()).collect();
            all.rounds.extend(found);
        }
        Ok(all)
    }

    /// The equilibrium that follows a cell.
    fn after(&self, stage: &Table, round: usize, cell: usize) -> Option<usize> {
        let Round {
            profile,
            next,
            threats,
            ..
        } = &self.rounds[round];
        let deviates = |&player: &usize| {
            self.profiles[*profile][player][stage.action_at(cell, player)].is_zero()
        };
        let mut deviators = (0..threats.len()).filter(deviates);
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
        let mut rounds = starts.iter().copied().collect::<IndexSet<usize>>();
        let mut next = Vec::<Vec<u32>>::new();
        while let Some(&round) = rounds.get_index(next.len()) {
            let target = |cell| {
                self.after(stage, round, cell)
                    .map_or(0, |later| rounds.insert_full(later).0 as u32)
            };
            next.push((0..stage.cells()).map(target).collect());
        }
        let mixes = |player: usize| {
            rounds
                .iter()
                .map(|&round| self.profiles[self.rounds[round].profile][player].clone())
                .collect()
        };
        let automaton = |player| Automaton {
            states: Label::numbered(next.len()).into(),
            mixes: mixes(player),
            next: next[..].into(),
        };
        (0..stage.players().len()).map(automaton).collect()
    }

    /// The equilibria of the whole game, in the order of [`Schedule::starts`], once they have passed the checker.
    pub fn checked(&self, game: &Repeated, control: &Control) -> Result<EquilibriumSet<Start>> {
        let automata = self.automata(&game.stage, &self.starts);
        check_starts(game, &automata, self.starts.len(), control).map(EquilibriumSet::isolated)
    }
}

/// What a stage profile pays each player, and what each gains by deviating from it.
fn terms(
    stage: &Table,
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<(Vec<Rational>, Vec<Rational>)> {
    let paid = expected(stage, profile, control)?;
    let temptation = |player: usize| {
        Ok(action_payoffs(stage, player, profile, control)?
            .into_iter()
            .max()
            .unwrap_or_default()
            - &paid[player])
    };
    let temptations = (0..paid.len()).map(temptation).collect::<Result<_>>()?;
    Ok((paid, temptations))
}

/// About `room` of them, evenly spread, and each player's best and worst, and the best for all together.
fn sample(found: Vec<Round>, room: usize) -> Vec<Round> {
    let places = || 0..found.len();
    let mut kept: Vec<usize> = places()
        .step_by(found.len().div_ceil(room.max(1)))
        .collect();
    kept.extend(places().max_by_key(|&place| found[place].payoffs.iter().sum::<Rational>()));
    for player in 0..found[0].payoffs.len() {
        let own = |&place: &usize| &found[place].payoffs[player];
        kept.extend(
            [places().min_by_key(own), places().max_by_key(own)]
                .into_iter()
                .flatten(),
        );
    }
    kept.sort_unstable();
    found
        .into_iter()
        .enumerate()
        .filter(|(place, _)| kept.binary_search(place).is_ok())
        .map(|(_, round)| round)
        .collect()
}
