//! What a deviation gains in a tree.
//!
//! With perfect recall a best response is found set by set from the end, each node weighted by the chance that the
//! others lead there. A player who forgets is tried with every plan.

use rustc_hash::FxHashMap;

use super::Tolerance;
use super::tolerance::has_gain;
use selten_game::Label;
use selten_game::tree::{Exit, Node, Plan, Position, Positions, Tree, Types};
use selten_math::{Control, Error, Rational, Result};

/// What a profile is asked to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concept {
    Nash,
    /// Nash in every subgame.
    SubgamePerfect,
    /// Nash for each type, with gains given that type.
    BayesNash,
    /// Nash given everyone's types.
    ExPost,
}

/// The most that one player can gain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deviation {
    pub player: usize,
    pub gain: Rational,
    /// The set whose change gains most, and the better action there. Later sets may have to change too.
    pub infoset: usize,
    pub action: usize,
    /// The root of the subgame in which the gain is counted.
    pub subgame: usize,
    /// The types given which the gain is counted.
    pub given: Types,
}

has_gain!(Deviation);

/// One best pure strategy against the others' behaviour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// It names no action where the others never lead.
    pub plan: Plan,
    pub payoff: Rational,
    /// What the profile itself pays.
    pub actual: Rational,
    /// By action, if the player has one set.
    pub action_payoffs: Option<Vec<Rational>>,
}

/// A player's payoff when responding best, and when following the profile.
#[derive(Clone, Debug, Default)]
struct Worth {
    best: Rational,
    actual: Rational,
}

/// One player's decision problem. Slot 0 stands for the start, and each set that can be reached has one for each move.
#[derive(Default)]
struct Problem {
    /// A set, its first slot, and the slot that leads to it.
    infosets: Vec<(usize, usize, usize)>,
    first_slots: FxHashMap<usize, usize>,
    slots: Vec<Worth>,
    pending: Vec<(usize, Rational, usize)>,
}

struct Judge<'a> {
    tree: &'a Tree,
    profile: &'a [Rational],
    control: &'a Control,
}

impl Judge<'_> {
    /// Solves the player's problem from `root` on, as far as the nodes for which `exit` knows the worth.
    fn solve(
        &self,
        problem: &mut Problem,
        (player, root): (usize, usize),
        given: &[Option<Label>],
        exit: impl Fn(usize) -> Option<Worth>,
    ) -> Result<()> {
        let Problem {
            infosets,
            first_slots,
            slots,
            pending,
        } = problem;
        for (infoset, ..) in infosets.drain(..) {
            first_slots.remove(&infoset);
        }
        slots.clear();
        slots.push(Worth::default());
        pending.push((root, Rational::ONE, 0));
        let mut visited = 0_u32;
        while let Some((node, reach, slot)) = pending.pop() {
            visited += 1;
            if visited.is_multiple_of(1024) {
                self.control.check()?;
            }
            match (self.tree.node(node), exit(node)) {
                (Node::Leaf(payoffs), _) => {
                    let paid = reach * &payoffs[player];
                    let Worth { best, actual } = &mut slots[slot];
                    // The two are mostly equal, and a sum of long fractions is costly.
                    let is_level = best == actual;
                    *actual += &paid;
                    *best = if is_level {
                        actual.clone()
                    } else {
                        &*best + paid
                    };
                }
                (_, Some(worth)) => {
                    slots[slot].best += &reach * worth.best;
                    slots[slot].actual += reach * worth.actual;
                }
                (
                    Node::Decision {
                        player: mover,
                        infoset,
                    },
                    _,
                ) if mover == player => {
                    let first = *first_slots.entry(infoset).or_insert_with(|| {
                        infosets.push((infoset, slots.len(), slot));
                        slots.resize(
                            slots.len() + self.tree.moves(infoset).len(),
                            Worth::default(),
                        );
                        slots.len() - self.tree.moves(infoset).len()
                    });
                    pending.extend(
                        self.tree
                            .children(node)
                            .zip(first..)
                            .map(|(child, slot)| (child, reach.clone(), slot)),
                    );
                }
                _ => {
                    let possible = self.tree.branches_taken(self.profile, node, given);
                    pending.extend(possible.map(|(child, odds)| (child, &reach * odds, slot)));
                }
            }
        }
        for &(infoset, first, parent) in infosets.iter().rev() {
            let mix = &self.profile[self.tree.moves(infoset)];
            let own = &slots[first..first + mix.len()];
            let actual: Rational = own
                .iter()
                .zip(mix)
                .map(|(worth, odds)| &worth.actual * odds)
                .sum();
            let best = own[best_of(own)].best.clone();
            slots[parent].best += best;
            slots[parent].actual += actual;
        }
        Ok(())
    }

    /// The gain is a sum over the sets, of the player's own chance to get there times the loss there.
    fn deviation(&self, problem: &Problem, (player, subgame): (usize, usize)) -> Option<Deviation> {
        let gain = Some(&problem.slots[0].best - &problem.slots[0].actual)
            .filter(Rational::is_positive)?;
        let mut reach = vec![Rational::ONE; problem.slots.len()];
        let losses = problem.infosets.iter().map(|&(infoset, first, parent)| {
            let mix = &self.profile[self.tree.moves(infoset)];
            let own = &problem.slots[first..first + mix.len()];
            (0..mix.len()).for_each(|action| reach[first + action] = &reach[parent] * &mix[action]);
            let action = best_of(own);
            let mean = own
                .iter()
                .zip(mix)
                .map(|(w, odds)| &w.best * odds)
                .sum::<Rational>();
            (
                (&own[action].best - mean) * &reach[parent],
                std::cmp::Reverse(infoset),
                action,
            )
        });
        let (_, std::cmp::Reverse(infoset), action) = losses.max()?;
        Some(Deviation {
            player,
            gain,
            infoset,
            action,
            subgame,
            given: Vec::new(),
        })
    }

    fn deviation_given(&self, player: usize, given: Types) -> Result<Option<Deviation>> {
        let mut problem = Problem::default();
        self.solve(&mut problem, (player, 0), &given, |_| None)?;
        let Some(found) = self.deviation(&problem, (player, 0)) else {
            return Ok(None);
        };
        let chance: Rational = self
            .tree
            .plays_given(self.profile, &given)
            .into_iter()
            .map(|(_, odds)| odds)
            .sum();
        // Types that only a deviation gets drawn have no chance to divide by.
        let gain = found.gain.checked_div(&chance).unwrap_or(found.gain);
        Ok(Some(Deviation {
            gain,
            given,
            ..found
        }))
    }

    fn in_subgames(&self, tolerance: &Tolerance) -> Result<Option<Deviation>> {
        let mut problem = Problem::default();
        let mut worst = None;
        self.tree
            .fold_subgames(self.control, |piece, exits: Vec<Exit<Vec<Worth>>>| {
                let worth = |player: usize| {
                    let exit = |node: usize| match &exits[piece.exits.binary_search(&node).ok()?] {
                        Exit::Subgame(worths) => Some(worths[player].clone()),
                        Exit::Leaf(_) => None,
                    };
                    self.solve(&mut problem, (player, piece.root), &[], exit)?;
                    keep_worse(
                        tolerance,
                        &mut worst,
                        self.deviation(&problem, (player, piece.root)),
                    );
                    Ok(problem.slots[0].clone())
                };
                (0..self.tree.players().len()).map(worth).collect()
            })?;
        Ok(worst)
    }

    fn by_plans(&self, player: usize) -> Result<Response> {
        let tree = self.tree;
        if let Some(infoset) = tree.absent_minded_infoset(player) {
            let who = &tree.players()[player];
            let name = tree.infoset_name(infoset);
            return Err(Error::Invalid(format!(
                "this needs perfect recall: {who} can pass the information set {name} twice in one play, so the best \
                 strategy may be a mix that no comparison of actions finds"
            )));
        }
        let mut trial = self.profile.to_vec();
        let mut payoffs = Vec::new();
        let mut plans = tree.plans(player, true, self.control)?;
        for plan in &plans {
            self.control.check()?;
            tree.follow(player, plan, &mut trial);
            payoffs.push(Worth {
                best: tree.expected_payoffs(&trial, 0).swap_remove(player),
                ..Worth::default()
            });
        }
        let best = best_of(&payoffs);
        let actual = tree.expected_payoffs(self.profile, 0).swap_remove(player);
        Ok(Response {
            plan: plans.swap_remove(best),
            payoff: payoffs.swap_remove(best).best,
            actual,
            action_payoffs: None,
        })
    }

    fn deviation_by_plans(&self, player: usize) -> Result<Option<Deviation>> {
        let Response {
            plan,
            payoff,
            actual,
            ..
        } = self.by_plans(player)?;
        let mut chosen = self
            .tree
            .infosets_of(player)
            .zip(plan)
            .filter_map(|(set, action)| Some((set, action?)));
        let changed = chosen
            .find(|&(set, action)| !self.profile[self.tree.moves(set).start + action].is_one());
        let found = changed.filter(|_| payoff > actual);
        let gain = payoff - actual;
        Ok(found.map(|(infoset, action)| Deviation {
            player,
            gain,
            infoset,
            action,
            subgame: 0,
            given: Vec::new(),
        }))
    }
}

/// The first of the best.
fn best_of(worths: &[Worth]) -> usize {
    (1..worths.len()).fold(0, |best, other| {
        if worths[other].best > worths[best].best {
            other
        } else {
            best
        }
    })
}

fn keep_worse(tolerance: &Tolerance, worst: &mut Option<Deviation>, found: Option<Deviation>) {
    if found.is_some() {
        *worst = tolerance.worst(worst.take().into_iter().chain(found));
    }
}

/// The player's own part of the profile matters only to [`Response::actual`].
pub fn best_response(
    tree: &Tree,
    profile: &[Rational],
    player: usize,
    control: &Control,
) -> Result<Response> {
    let judge = Judge {
        tree,
        profile,
        control,
    };
    if !tree.has_perfect_recall() && tree.forgetful_infoset(Some(player)).is_some() {
        return judge.by_plans(player);
    }
    let mut problem = Problem::default();
    judge.solve(&mut problem, (player, 0), &[], |_| None)?;
    let worths = |set: usize| {
        problem
            .first_slots
            .get(&set)
            .map(|&first| &problem.slots[first..][..tree.moves(set).len()])
    };
    let Worth {
        best: payoff,
        actual,
    } = problem.slots[0].clone();
    let lone = tree
        .infosets_of(player)
        .next()
        .filter(|_| tree.infosets_of(player).len() == 1);
    let action_payoffs = lone.map(|set| match worths(set) {
        Some(own) => own
            .iter()
            .map(|worth| &payoff - &own[best_of(own)].best + &worth.best)
            .collect(),
        None => vec![payoff.clone(); tree.moves(set).len()],
    });
    Ok(Response {
        plan: tree
            .infosets_of(player)
            .map(|set| worths(set).map(best_of))
            .collect(),
        payoff,
        actual,
        action_payoffs,
    })
}

/// The deviation that gains most, unless the profile is what the concept asks.
pub fn deviation(
    tree: &Tree,
    profile: &[Rational],
    concept: Concept,
    control: &Control,
) -> Result<Option<Deviation>> {
    deviation_beyond(tree, profile, concept, &Tolerance::EXACT, control)
}

/// The same among those that gain more than rounding explains.
pub fn deviation_beyond(
    tree: &Tree,
    profile: &[Rational],
    concept: Concept,
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Option<Deviation>> {
    let judge = Judge {
        tree,
        profile,
        control,
    };
    let players = 0..tree.players().len();
    let mut worst = None;
    if concept == Concept::Nash && !tree.has_perfect_recall() {
        for player in players {
            let found = match tree.forgetful_infoset(Some(player)) {
                Some(_) => judge.deviation_by_plans(player)?,
                None => judge.deviation_given(player, Vec::new())?,
            };
            keep_worse(tolerance, &mut worst, found);
        }
        return Ok(worst);
    }
    tree.require_perfect_recall()?;
    if concept == Concept::SubgamePerfect {
        return judge.in_subgames(tolerance);
    }
    let everyones = if concept == Concept::ExPost {
        tree.type_profiles()
    } else {
        Vec::new()
    };
    for player in players.clone() {
        let own = if concept == Concept::BayesNash {
            tree.types_of(player)
        } else {
            Vec::new()
        };
        let only = |own: Label| {
            players
                .clone()
                .map(|other| (other == player).then(|| own.clone()))
                .collect()
        };
        let mut cases: Vec<Types> = own
            .into_iter()
            .map(only)
            .chain(everyones.iter().cloned())
            .collect();
        cases.extend(cases.is_empty().then(Vec::new));
        for given in cases {
            keep_worse(tolerance, &mut worst, judge.deviation_given(player, given)?);
        }
    }
    Ok(worst)
}

/// What the profile pays, or an error unless it is what the concept asks.
pub(crate) fn certify(
    tree: &Tree,
    profile: &[Rational],
    concept: Concept,
    control: &Control,
) -> Result<Vec<Rational>> {
    let payoffs = if matches!(concept, Concept::Nash | Concept::BayesNash) {
        let paid = |player| {
            best_response(tree, profile, player, control)
                .map(|best| (best.payoff == best.actual).then_some(best.actual))
        };
        (0..tree.players().len()).map(paid).collect::<Result<_>>()?
    } else {
        deviation(tree, profile, concept, control)?
            .is_none()
            .then(|| tree.expected_payoffs(profile, 0))
    };
    payoffs.ok_or_else(|| Error::Failed("a profile that was found did not pass the check".into()))
}

/// A way to play on from a position, in a list in which each comes after those that it refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PositionStrategy {
    pub position: usize,
    /// The mover's action. Chance and the end of play have 0.
    pub action: usize,
    /// The stance that follows each branch.
    pub next: Vec<usize>,
}

/// What each stance pays, if no mover gains by a single deviation, which makes them all subgame perfect.
pub(crate) fn perfect_payoffs(
    positions: &Positions,
    stances: &[PositionStrategy],
    control: &Control,
) -> Result<Option<Vec<Vec<Rational>>>> {
    let mut payoffs: Vec<Vec<Rational>> = Vec::with_capacity(stances.len());
    for PositionStrategy {
        position,
        action,
        next,
    } in stances
    {
        control.check()?;
        if !positions
            .children(*position)
            .eq(next.iter().map(|&stance| stances[stance].position))
        {
            return Ok(None);
        }
        let mut paid = positions.payment(*position).to_vec();
        let mut add = |stance: usize, odds: &Rational| {
            paid.iter_mut()
                .zip(&payoffs[stance])
                .for_each(|(a, b)| *a += b * odds)
        };
        match positions.position(*position) {
            Position::End => {}
            Position::Chance(lottery) => next
                .iter()
                .zip(&lottery.probabilities)
                .for_each(|(&k, odds)| add(k, odds)),
            Position::Decision { player, .. } => {
                if next
                    .iter()
                    .any(|&other| payoffs[other][player] > payoffs[next[*action]][player])
                {
                    return Ok(None);
                }
                add(next[*action], &Rational::ONE);
            }
        }
        payoffs.push(paid);
    }
    Ok(Some(payoffs))
}
