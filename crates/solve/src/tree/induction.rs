//! Backward induction on shared positions, with every way of breaking ties (Zermelo, 1913; Kuhn, 1953).
//!
//! An action can be played in equilibrium with any continuation that pays the mover at least what each other action
//! does when its own ties go against the mover. Continuations with the same payoffs form one class, so the work does
//! not grow with the number of paths, and a path is worked out from its number only when it is wanted.

use indexmap::IndexMap;

use super::MAX_LISTED;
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
    /// Each strategy, with its number of paths. Counts stop at the largest `u64`.
    members: Vec<(usize, u64)>,
    paths: u64,
}

/// One of the paths of play from a position on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Play {
    class: usize,
    /// Its number among the paths of the class.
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
    strategies: Vec<PositionStrategy>,
    /// By strategy.
    class_of: Vec<usize>,
    classes: Vec<Class>,
    /// The classes of the first position.
    roots: Vec<Checked<PerfectPath>>,
    branches: usize,
    ties_matter: bool,
}

/// The position that is being solved.
struct Current<'a> {
    position: usize,
    /// What is paid on arriving there.
    payment: &'a [Rational],
    /// Its classes so far, by their payoffs.
    classes: IndexMap<Vec<Rational>, usize>,
}

/// A branch that is still to be followed, on the way to all the plays of an equilibrium.
struct Pending {
    play: Play,
    reach: Rational,
    /// The number of steps before it.
    depth: usize,
    step: Option<Step>,
}

fn too_many_ties() -> Error {
    Error::Limit("ties can be broken in more ways than the limit allows".into())
}

impl Induction {
    /// Without `every_tie`, a tie goes to the first action.
    pub fn new(positions: &Positions, every_tie: bool, control: &Control) -> Result<Induction> {
        // Each position's classes come from those of its children.
        let mut all = Induction::default();
        let roots = positions.fold(control, |position, below: &[&Vec<usize>]| {
            let mut current = Current {
                position,
                payment: positions.payment(position),
                classes: IndexMap::new(),
            };
            match positions.position(position) {
                Position::End => all.add(&mut current, 0, &[], &[])?,
                Position::Decision { player, .. } => {
                    all.add_decision(&mut current, player, below, every_tie)?;
                }
                Position::Chance(lottery) => {
                    all.add_draw(&mut current, &lottery.probabilities, below, control)?;
                }
            }
            all.ties_matter |= current.classes.len() > 1;
            Ok(current.classes.into_values().collect())
        })?;

        all.roots =
            check_position_strategies(positions, &all.strategies, &all.class_of, &roots, control)?;
        Ok(all)
    }

    fn payoff(&self, class: usize, player: usize) -> &Rational {
        &self.classes[class].payoffs[player]
    }

    /// `below` has the classes after each action.
    fn add_decision(
        &mut self,
        current: &mut Current,
        player: usize,
        below: &[&Vec<usize>],
        every_tie: bool,
    ) -> Result<()> {
        // An action that is not taken is followed by its worst class for the mover.
        let mut next = Vec::with_capacity(below.len());
        for classes in below {
            next.extend(
                classes
                    .iter()
                    .min_by_key(|&&class| self.payoff(class, player)),
            );
        }
        let floor = next
            .iter()
            .map(|&class| self.payoff(class, player))
            .max()
            .cloned();

        // Any class that pays at least the best of those threats can be on the path.
        for (action, classes) in below.iter().enumerate() {
            for &class in classes.iter() {
                if Some(self.payoff(class, player)) < floor.as_ref() {
                    continue;
                }
                let threat = std::mem::replace(&mut next[action], class);
                self.add(current, action, &next, &[(class, &Rational::ONE)])?;
                next[action] = threat;
                if !every_tie {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// `below` has the classes after each outcome.
    fn add_draw(
        &mut self,
        current: &mut Current,
        odds: &[Rational],
        below: &[&Vec<usize>],
        control: &Control,
    ) -> Result<()> {
        // The classes combine freely, but one is enough after an outcome that is never drawn.
        let sizes = below.iter().zip(odds);
        let sizes = sizes.map(|(classes, odds)| {
            if odds.is_zero() {
                1
            } else {
                classes.len() as u64
            }
        });
        let count = sizes.clone().fold(1, u64::saturating_mul);
        if count > MAX_LISTED as u64 {
            return Err(too_many_ties());
        }
        for number in 0..count {
            control.check()?;
            let picks = digits(number, sizes.clone()).zip(below);
            let next: Vec<usize> = picks
                .map(|(pick, classes)| classes[pick as usize])
                .collect();
            let drawn = next.iter().copied().zip(odds);
            let taken = Vec::from_iter(drawn.filter(|(_, odds)| !odds.is_zero()));
            self.add(current, 0, &next, &taken)?;
        }
        Ok(())
    }

    /// Records the strategy that goes on in the classes `next`, of which those in `taken` are on the path.
    fn add(
        &mut self,
        current: &mut Current,
        action: usize,
        next: &[usize],
        taken: &[(usize, &Rational)],
    ) -> Result<()> {
        self.branches += next.len();
        if self.branches > MAX_BRANCHES {
            return Err(too_many_ties());
        }
        let mut payoffs = current.payment.to_vec();
        let mut paths = 1_u64;
        for &(class, odds) in taken {
            for (total, later) in payoffs.iter_mut().zip(&self.classes[class].payoffs) {
                *total += later * odds;
            }
            paths = paths.saturating_mul(self.classes[class].paths);
        }

        // It joins the class with its payoffs, or starts one.
        let number = *current
            .classes
            .entry(payoffs)
            .or_insert_with_key(|payoffs| {
                self.classes.push(Class {
                    payoffs: payoffs.clone(),
                    members: Vec::new(),
                    paths: 0,
                });
                self.classes.len() - 1
            });
        let class = &mut self.classes[number];
        class.members.push((self.strategies.len(), paths));
        class.paths = class.paths.saturating_add(paths);

        // The first member of each later class stands for them all.
        let next = next.iter().map(|&class| self.classes[class].members[0].0);
        self.strategies.push(PositionStrategy {
            position: current.position,
            action,
            next: next.collect(),
        });
        self.class_of.push(number);
        Ok(())
    }

    /// Whether some mover, in some subgame, has a choice of best actions.
    pub fn has_ties(&self) -> bool {
        self.ties_matter || self.strategies.len() > self.classes.len()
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

    /// The strategy, and how play goes on after each branch, with the branch's probability.
    fn unfold(
        &self,
        positions: &Positions,
        Play { class, mut rank }: Play,
    ) -> (&PositionStrategy, Vec<(Play, Rational)>) {
        // The paths of a class are numbered member by member.
        let mut members = &self.classes[class].members[..];
        while rank >= members[0].1 {
            rank -= members[0].1;
            members = &members[1..];
        }
        let strategy = &self.strategies[members[0].0];

        // What is left of the number has one digit for each branch that is taken.
        let position = positions.position(strategy.position);
        let mut next = Vec::with_capacity(strategy.next.len());
        for (branch, &later) in strategy.next.iter().enumerate() {
            let class = self.class_of[later];
            let odds = match position {
                Position::Chance(lottery) => lottery.probabilities[branch].clone(),
                _ => u32::from(branch == strategy.action).into(),
            };
            let paths = if odds.is_zero() {
                1
            } else {
                self.classes[class].paths
            };
            let play = Play {
                class,
                rank: rank % paths,
            };
            next.push((play, odds));
            rank /= paths;
        }
        (strategy, next)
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
        let mut pending = vec![Pending {
            play: Play::from(path),
            reach: Rational::ONE,
            depth: 0,
            step: None,
        }];
        while let Some(branch) = pending.pop() {
            control.check()?;
            steps.truncate(branch.depth);
            steps.extend(branch.step);
            let (strategy, next) = self.unfold(positions, branch.play);
            let (player, actions) = match positions.position(strategy.position) {
                Position::Chance(lottery) => (None, &lottery.outcomes[..]),
                Position::Decision { player, actions } => (Some(player), actions),
                Position::End if size > MAX_NODES => {
                    return Err(Error::Limit(format!(
                        "the plays have more than {MAX_NODES} moves, which is the limit"
                    )));
                }
                Position::End => {
                    size += steps.len();
                    plays.push((steps.clone(), branch.reach));
                    continue;
                }
            };

            // The last branch goes on the stack first, so that the plays come in the order of the tree.
            for (index, (play, odds)) in next.into_iter().enumerate().rev() {
                if odds.is_zero() {
                    continue;
                }
                let step = Step {
                    player,
                    index,
                    action: actions[index].clone(),
                };
                pending.push(Pending {
                    play,
                    reach: &branch.reach * odds,
                    depth: steps.len(),
                    step: Some(step),
                });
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
        // Unfolding depth first meets the nodes in the order of their numbers.
        let mut profile = vec![Rational::ZERO; tree.move_count()];
        let mut pending = vec![Play::from(path)];
        let mut node = 0;
        while let Some(play) = pending.pop() {
            if node % 4096 == 0 {
                control.check()?;
            }
            let (strategy, next) = self.unfold(positions, play);
            if let Some(infoset) = tree.infoset_at(node) {
                profile[tree.moves(infoset).start + strategy.action] = Rational::ONE;
            }
            pending.extend(next.into_iter().rev().map(|(play, _)| play));
            node += 1;
        }
        Ok(profile)
    }
}

/// The digits of a number in a mixed base, the fastest first.
pub(super) fn digits(number: u64, bases: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
    bases.scan(number, |rest, base| {
        let digit = *rest % base;
        *rest /= base;
        Some(digit)
    })
}
