//! What a deviation gains in a tree.
//!
//! With perfect recall a best response is found set by set from the end, each node weighted by the chance that the
//! others lead there. A player who forgets is tried with every plan.

use std::cmp::Reverse;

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
    /// In the order in which they were met.
    infosets: Vec<ReachedSet>,
    first_slots: FxHashMap<usize, usize>,
    slots: Vec<Worth>,
    /// Kept only for its memory.
    pending: Vec<Visit>,
}

#[derive(Clone, Copy)]
struct ReachedSet {
    infoset: usize,
    first_slot: usize,
    /// The slot of the player's own move that leads to it.
    parent_slot: usize,
}

struct Visit {
    node: usize,
    /// The chance that the others lead there.
    reach: Rational,
    /// Of the player's last own move.
    slot: usize,
}

impl Worth {
    fn add_payoff(&mut self, paid: Rational) {
        // The two are mostly equal, and a sum of long fractions is costly.
        let is_level = self.best == self.actual;
        self.actual += &paid;
        self.best = if is_level {
            self.actual.clone()
        } else {
            &self.best + paid
        };
    }
}

impl Problem {
    fn clear(&mut self) {
        // Clearing the map would cost as much as the largest problem so far.
        for set in self.infosets.drain(..) {
            self.first_slots.remove(&set.infoset);
        }
        self.slots.clear();
        self.slots.push(Worth::default());
    }

    /// A set gets its slots when it is first met.
    fn first_slot(&mut self, infoset: usize, actions: usize, parent_slot: usize) -> usize {
        *self.first_slots.entry(infoset).or_insert_with(|| {
            let first_slot = self.slots.len();
            self.infosets.push(ReachedSet {
                infoset,
                first_slot,
                parent_slot,
            });
            self.slots.resize(first_slot + actions, Worth::default());
            first_slot
        })
    }

    /// Of a set's actions, if the others can lead there.
    fn worths(&self, tree: &Tree, infoset: usize) -> Option<&[Worth]> {
        let first = *self.first_slots.get(&infoset)?;
        Some(&self.slots[first..][..tree.moves(infoset).len()])
    }
}

/// A profile, against which best responses are found.
struct Responder<'a> {
    tree: &'a Tree,
    profile: &'a [Rational],
    control: &'a Control,
}

impl Responder<'_> {
    /// Solves the player's problem from `root` on, as far as the nodes for which `exit` knows the worth.
    fn solve(
        &self,
        problem: &mut Problem,
        (player, root): (usize, usize),
        given: &[Option<Label>],
        exit: impl Fn(usize) -> Option<Worth>,
    ) -> Result<()> {
        // Going down, each payoff is credited to the player's last own move before it.
        problem.clear();
        problem.pending.push(Visit {
            node: root,
            reach: Rational::ONE,
            slot: 0,
        });
        let mut visited = 0_u32;
        while let Some(Visit { node, reach, slot }) = problem.pending.pop() {
            visited += 1;
            if visited.is_multiple_of(1024) {
                self.control.check()?;
            }
            match (self.tree.node(node), exit(node)) {
                (Node::Leaf(payoffs), _) => {
                    problem.slots[slot].add_payoff(reach * &payoffs[player])
                }
                (_, Some(worth)) => {
                    problem.slots[slot].best += &reach * worth.best;
                    problem.slots[slot].actual += reach * worth.actual;
                }
                (
                    Node::Decision {
                        player: mover,
                        infoset,
                    },
                    _,
                ) if mover == player => {
                    let first = problem.first_slot(infoset, self.tree.moves(infoset).len(), slot);
                    for (node, slot) in self.tree.children(node).zip(first..) {
                        let reach = reach.clone();
                        problem.pending.push(Visit { node, reach, slot });
                    }
                }
                _ => {
                    for (node, odds) in self.tree.branches_taken(self.profile, node, given) {
                        let reach = &reach * odds;
                        problem.pending.push(Visit { node, reach, slot });
                    }
                }
            }
        }

        // Going back up, each set hands its worth to the move that leads to it.
        for set in problem.infosets.iter().rev() {
            let mix = &self.profile[self.tree.moves(set.infoset)];
            let own = &problem.slots[set.first_slot..][..mix.len()];
            let terms = own
                .iter()
                .zip(mix)
                .map(|(worth, odds)| &worth.actual * odds);
            let actual: Rational = terms.sum();
            let best = own[best_of(own)].best.clone();
            problem.slots[set.parent_slot].best += best;
            problem.slots[set.parent_slot].actual += actual;
        }
        Ok(())
    }

    /// The gain is a sum over the sets, of the player's own chance to get there times the loss there.
    fn deviation(&self, problem: &Problem, (player, subgame): (usize, usize)) -> Option<Deviation> {
        let gain = &problem.slots[0].best - &problem.slots[0].actual;
        if !gain.is_positive() {
            return None;
        }

        // The set that is named is the first of those with the largest term.
        let mut reach = vec![Rational::ONE; problem.slots.len()];
        let mut largest = None;
        for set in &problem.infosets {
            let mix = &self.profile[self.tree.moves(set.infoset)];
            let own = &problem.slots[set.first_slot..][..mix.len()];
            let mut mean = Rational::ZERO;
            for (action, odds) in mix.iter().enumerate() {
                reach[set.first_slot + action] = &reach[set.parent_slot] * odds;
                mean += &own[action].best * odds;
            }
            let action = best_of(own);
            let loss = (&own[action].best - mean) * &reach[set.parent_slot];
            largest = largest.max(Some((loss, Reverse(set.infoset), action)));
        }
        let (_, Reverse(infoset), action) = largest?;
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
                // The subgames inside this one have been solved, and are not entered again.
                let mut worths = Vec::with_capacity(self.tree.players().len());
                for player in 0..self.tree.players().len() {
                    self.solve(&mut problem, (player, piece.root), &[], |node| match &exits
                        [piece.exits.binary_search(&node).ok()?]
                    {
                        Exit::Subgame(worths) => Some(worths[player].clone()),
                        Exit::Leaf(_) => None,
                    })?;
                    let found = self.deviation(&problem, (player, piece.root));
                    keep_worse(tolerance, &mut worst, found);
                    worths.push(problem.slots[0].clone());
                }
                Ok(worths)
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
    let mut best = 0;
    for other in 1..worths.len() {
        if worths[other].best > worths[best].best {
            best = other;
        }
    }
    best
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
    let responder = Responder {
        tree,
        profile,
        control,
    };
    if !tree.has_perfect_recall() && tree.forgetful_infoset(Some(player)).is_some() {
        return responder.by_plans(player);
    }
    let mut problem = Problem::default();
    responder.solve(&mut problem, (player, 0), &[], |_| None)?;

    let Worth {
        best: payoff,
        actual,
    } = problem.slots[0].clone();
    // An action pays less than the best response by what it pays less than the best action.
    let lone = tree
        .infosets_of(player)
        .next()
        .filter(|_| tree.infosets_of(player).len() == 1);
    let action_payoffs = lone.map(|set| match problem.worths(tree, set) {
        Some(own) => own
            .iter()
            .map(|worth| &payoff - &own[best_of(own)].best + &worth.best)
            .collect(),
        None => vec![payoff.clone(); tree.moves(set).len()],
    });
    Ok(Response {
        plan: tree
            .infosets_of(player)
            .map(|set| problem.worths(tree, set).map(best_of))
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
    let responder = Responder {
        tree,
        profile,
        control,
    };
    let players = 0..tree.players().len();
    let mut worst = None;
    if concept == Concept::Nash && !tree.has_perfect_recall() {
        for player in players {
            let found = match tree.forgetful_infoset(Some(player)) {
                Some(_) => responder.deviation_by_plans(player)?,
                None => responder.deviation_given(player, Vec::new())?,
            };
            keep_worse(tolerance, &mut worst, found);
        }
        return Ok(worst);
    }
    tree.require_perfect_recall()?;
    if concept == Concept::SubgamePerfect {
        return responder.in_subgames(tolerance);
    }
    let everyones = match concept {
        Concept::ExPost => tree.type_profiles(),
        _ => Vec::new(),
    };
    for player in players {
        // Gains are counted given each of these cases, or given nothing if there is none.
        let mut cases = match concept {
            Concept::BayesNash => own_types(tree, player),
            _ => everyones.clone(),
        };
        if cases.is_empty() {
            cases.push(Vec::new());
        }
        for given in cases {
            keep_worse(
                tolerance,
                &mut worst,
                responder.deviation_given(player, given)?,
            );
        }
    }
    Ok(worst)
}

/// Each type of one player, with nothing said of the others'.
fn own_types(tree: &Tree, player: usize) -> Vec<Types> {
    let mut cases = Vec::new();
    for own in tree.types_of(player) {
        let mut given = vec![None; tree.players().len()];
        given[player] = Some(own);
        cases.push(given);
    }
    cases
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
    /// The strategy that follows each branch.
    pub next: Vec<usize>,
}

/// What each strategy pays, if no mover gains by a single deviation, which makes them all subgame perfect.
pub(crate) fn perfect_payoffs(
    positions: &Positions,
    strategies: &[PositionStrategy],
    control: &Control,
) -> Result<Option<Vec<Vec<Rational>>>> {
    let mut payoffs: Vec<Vec<Rational>> = Vec::with_capacity(strategies.len());
    for PositionStrategy {
        position,
        action,
        next,
    } in strategies
    {
        control.check()?;
        if !positions
            .children(*position)
            .eq(next.iter().map(|&strategy| strategies[strategy].position))
        {
            return Ok(None);
        }
        let mut paid = positions.payment(*position).to_vec();
        match positions.position(*position) {
            Position::End => {}
            Position::Chance(lottery) => {
                for (&later, odds) in next.iter().zip(&lottery.probabilities) {
                    add_scaled(&mut paid, &payoffs[later], odds);
                }
            }
            Position::Decision { player, .. } => {
                let taken = &payoffs[next[*action]];
                if next
                    .iter()
                    .any(|&other| payoffs[other][player] > taken[player])
                {
                    return Ok(None);
                }
                add_scaled(&mut paid, taken, &Rational::ONE);
            }
        }
        payoffs.push(paid);
    }
    Ok(Some(payoffs))
}

fn add_scaled(sums: &mut [Rational], terms: &[Rational], factor: &Rational) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term * factor;
    }
}
