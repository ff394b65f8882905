//! Backward induction on shared positions, with every way of breaking ties (Zermelo, 1913; Kuhn, 1953).
//!
//! An action can be played in equilibrium with any continuation that pays the mover at least what each other action
//! does when its own ties go against the mover. Continuations with the same payoffs form one class, so the work does
//! not grow with the number of paths, and a path is worked out from its number only when it is wanted.

use indexmap::IndexMap;

use super::answer::MAX_LISTED;
use selten_game::tree::{Behaviour, MAX_NODES, Position, Positions, Step, Tree};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::tree::{PerfectPath, check_position_strategies};
use selten_verify::tree::PositionStrategy;

/// The most branches that all the ways of playing on may have together.
const MAX_BRANCHES: usize = 2 * MAX_NODES;

/// The subgame-perfect ways to play on from one position that pay the same.
struct Class {
    payoffs: Vec<Rational>,
    /// Each stance, with its number of paths. Counts stop at the largest `u64`.
    ways: Vec<(usize, u64)>,
    paths: u64,
}

/// One of the paths of play from a position on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Play {
    class: usize,
    rank: u64,
}

impl From<&PerfectPath> for Play {
    fn from(path: &PerfectPath) -> Play {
        Play {
            class: path.class,
            rank: path.rank,
        }
    }
}

/// The pure subgame-perfect equilibria of a game of perfect information, one for each path of play. All are checked.
#[derive(Default)]
pub struct Induction {
    stances: Vec<PositionStrategy>,
    class_of: Vec<usize>,
    classes: Vec<Class>,
    roots: Vec<Checked<PerfectPath>>,
    branches: usize,
    ties_matter: bool,
}

fn too_many_ties() -> Error {
    Error::Limit("ties can be broken in more ways than the limit allows".into())
}

impl Induction {
    /// Without `every_tie`, a tie goes to the first action.
    pub fn new(positions: &Positions, every_tie: bool, control: &Control) -> Result<Induction> {
        let mut all = Induction::default();
        let roots =
            positions.fold(control, |position, below: &[&Vec<usize>]| {
                let mut found = IndexMap::new();
                let paid = positions.payment(position);
                match positions.position(position) {
                    Position::End => all.add(&mut found, (position, 0), &[], paid, &[])?,
                    Position::Decision { player, .. } => {
                        let own = |class: &usize| &all.classes[*class].payoffs[player];
                        let mut next: Vec<usize> = below
                            .iter()
                            .filter_map(|classes| classes.iter().copied().min_by_key(own))
                            .collect();
                        let floor = next.iter().map(own).max();
                        let options = below.iter().enumerate().flat_map(|(action, classes)| {
                            classes.iter().map(move |&c| (action, c))
                        });
                        let good = options.filter(|(_, class)| Some(own(class)) >= floor);
                        for (action, class) in good
                            .take(if every_tie { usize::MAX } else { 1 })
                            .collect::<Vec<_>>()
                        {
                            let threat = std::mem::replace(&mut next[action], class);
                            all.add(
                                &mut found,
                                (position, action),
                                &next,
                                paid,
                                &[(class, &Rational::ONE)],
                            )?;
                            next[action] = threat;
                        }
                    }
                    Position::Chance(lottery) => {
                        let odds = &lottery.probabilities;
                        let sizes = || {
                            below.iter().zip(odds).map(|(classes, odds)| {
                                if odds.is_zero() { 1 } else { classes.len() }
                            })
                        };
                        let count = sizes()
                            .try_fold(1, usize::checked_mul)
                            .filter(|&count| count <= MAX_LISTED);
                        for number in 0..count.ok_or_else(too_many_ties)? {
                            control.check()?;
                            let next: Vec<usize> =
                                digits(number as u64, sizes().map(|size| size as u64))
                                    .zip(below)
                                    .map(|(k, classes)| classes[k as usize])
                                    .collect();
                            let taken: Vec<_> = next
                                .iter()
                                .copied()
                                .zip(odds)
                                .filter(|(_, odds)| !odds.is_zero())
                                .collect();
                            all.add(&mut found, (position, 0), &next, paid, &taken)?;
                        }
                    }
                }
                all.ties_matter |= found.len() > 1;
                Ok(found.into_values().collect())
            })?;
        all.roots =
            check_position_strategies(positions, &all.stances, &all.class_of, &roots, control)?;
        Ok(all)
    }

    /// Records the way that goes on in the classes `next`, of which those in `taken` are on the path.
    fn add(
        &mut self,
        found: &mut IndexMap<Vec<Rational>, usize>,
        (position, action): (usize, usize),
        next: &[usize],
        paid: &[Rational],
        taken: &[(usize, &Rational)],
    ) -> Result<()> {
        self.branches += next.len();
        if self.branches > MAX_BRANCHES {
            return Err(too_many_ties());
        }
        let mut payoffs = paid.to_vec();
        let mut paths = 1_u64;
        for &(class, odds) in taken {
            payoffs
                .iter_mut()
                .zip(&self.classes[class].payoffs)
                .for_each(|(total, later)| *total += later * odds);
            paths = paths.saturating_mul(self.classes[class].paths);
        }
        let next = next
            .iter()
            .map(|&class| self.classes[class].ways[0].0)
            .collect();
        let number = *found.entry(payoffs).or_insert_with_key(|payoffs| {
            self.classes.push(Class {
                payoffs: payoffs.clone(),
                ways: Vec::new(),
                paths: 0,
            });
            self.classes.len() - 1
        });
        let class = &mut self.classes[number];
        class.ways.push((self.stances.len(), paths));
        class.paths = class.paths.saturating_add(paths);
        self.stances.push(PositionStrategy {
            position,
            action,
            next,
        });
        self.class_of.push(number);
        Ok(())
    }

    /// Whether some mover, in some subgame, has a choice of best actions.
    pub fn has_ties(&self) -> bool {
        self.ties_matter || self.stances.len() > self.classes.len()
    }

    /// Whether the way some tie is broken changes someone's payoff in some subgame.
    pub fn ties_matter(&self) -> bool {
        self.ties_matter
    }

    /// The number of paths of play, unless it is too large for a `u64`.
    pub fn path_count(&self) -> Option<u64> {
        let counts = self.roots.iter().map(|root| self.classes[root.class].paths);
        let count = counts.fold(0, u64::saturating_add);
        (count < u64::MAX).then_some(count)
    }

    /// One equilibrium for each path of play.
    pub fn each_path(&self) -> Vec<Checked<PerfectPath>> {
        let mut paths = Vec::new();
        for root in &self.roots {
            paths.extend((0..self.classes[root.class].paths).map(|rank| root.with_rank(rank)));
        }
        paths
    }

    /// One equilibrium for each payoff vector.
    pub fn each_payoff(&self) -> Vec<Checked<PerfectPath>> {
        self.roots.clone()
    }

    /// The stance, and how play goes on after each branch, with the branch's probability.
    fn unfold(
        &self,
        positions: &Positions,
        Play { class, mut rank }: Play,
    ) -> (&PositionStrategy, Vec<(Play, Rational)>) {
        let mut ways = &self.classes[class].ways[..];
        while rank >= ways[0].1 {
            rank = rank - ways[0].1;
            ways = &ways[1..];
        }
        let stance = &self.stances[ways[0].0];
        let odds = |branch: usize| match positions.position(stance.position) {
            Position::Chance(lottery) => lottery.probabilities[branch].clone(),
            _ => u32::from(branch == stance.action).into(),
        };
        let next = stance
            .next
            .iter()
            .enumerate()
            .map(|(branch, &next)| (self.class_of[next], odds(branch)));
        let sizes = next.clone().map(|(class, odds)| {
            if odds.is_zero() {
                1
            } else {
                self.classes[class].paths
            }
        });
        (
            stance,
            next.zip(digits(rank, sizes))
                .map(|((class, odds), rank)| (Play { class, rank }, odds))
                .collect(),
        )
    }

    /// The plays that happen, with their probabilities.
    pub fn outcome(
        &self,
        positions: &Positions,
        path: &PerfectPath,
        control: &Control,
    ) -> Result<Vec<(Vec<Step>, Rational)>> {
        let mut plays = Vec::new();
        let mut steps = Vec::new();
        let mut size = 0;
        let mut pending = vec![(Play::from(path), Rational::ONE, 0, None)];
        while let Some((play, reach, depth, step)) = pending.pop() {
            control.check()?;
            steps.truncate(depth);
            steps.extend(step);
            let (stance, next) = self.unfold(positions, play);
            let (player, actions) = match positions.position(stance.position) {
                Position::Chance(lottery) => (None, &lottery.outcomes[..]),
                Position::Decision { player, actions } => (Some(player), actions),
                Position::End if size > MAX_NODES => {
                    return Err(Error::Limit(format!(
                        "the plays have more than {MAX_NODES} moves, which is the limit"
                    )));
                }
                Position::End => {
                    size += steps.len();
                    plays.push((steps.clone(), reach));
                    continue;
                }
            };
            for (index, (play, odds)) in next
                .into_iter()
                .enumerate()
                .rev()
                .filter(|(_, (_, odds))| !odds.is_zero())
            {
                pending.push((
                    play,
                    &reach * odds,
                    steps.len(),
                    Some(Step {
                        player,
                        index,
                        action: actions[index].clone(),
                    }),
                ));
            }
        }
        Ok(plays)
    }

    /// The whole profile, in the tree of these positions.
    pub fn behaviour(
        &self,
        positions: &Positions,
        tree: &Tree,
        path: &PerfectPath,
        control: &Control,
    ) -> Result<Behaviour> {
        let mut profile = vec![Rational::ZERO; tree.move_count()];
        let mut pending = vec![Play::from(path)];
        for node in 0.. {
            let Some(play) = pending.pop() else { break };
            if node % 4096 == 0 {
                control.check()?;
            }
            let (stance, next) = self.unfold(positions, play);
            tree.infoset_at(node).inspect(|&infoset| {
                profile[tree.moves(infoset).start + stance.action] = Rational::ONE
            });
            pending.extend(next.into_iter().rev().map(|(play, _)| play));
        }
        Ok(profile)
    }
}

/// The digits of a number in a mixed base, the fastest first.
pub(super) fn digits(number: u64, bases: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
    bases.scan(number, |rest, base| {
        Some(std::mem::replace(rest, *rest / base) % base)
    })
}
