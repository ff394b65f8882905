//! Random exam-sized trees, and the comparison of a whole set of equilibria with the checker on a grid of profiles.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten::game::Label;
use selten::game::tree::{Lottery, Tree, TreeBuilder};
use selten::math::polytope::in_hull;
use selten::math::{Control, Rational, Result};
use selten::solve::beliefs::signalling::Signalling;
use selten::solve::beliefs::{self, Concept, Equilibrium, Refinement, Request, nash};
use selten::solve::set::EquilibriumSet;
use selten::verify::tree::{Concept as Plain, deviation};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Plain(Plain),
    Beliefs(Concept),
    Refined(Refinement),
}

pub const QUESTIONS: [(&str, Question); 8] = [
    ("equilibria", Question::Plain(Plain::Nash)),
    ("spe", Question::Plain(Plain::SubgamePerfect)),
    ("pbe weak", Question::Beliefs(Concept::Weak)),
    ("pbe", Question::Beliefs(Concept::Perfect)),
    ("sequential", Question::Beliefs(Concept::Sequential)),
    ("equilibria perfect", Question::Refined(Refinement::Perfect)),
    (
        "sequential quasi_perfect",
        Question::Refined(Refinement::QuasiPerfect),
    ),
    ("equilibria proper", Question::Refined(Refinement::Proper)),
];

/// A node of a growing tree: its information set and mover, if it has one yet, and the ways that each player came by.
#[derive(Clone)]
struct Sprout {
    set: Option<(usize, usize)>,
    children: Vec<usize>,
    /// By player: the last set at which they moved, with the action.
    last_moves: Vec<Option<(usize, usize)>>,
}

/// Two to five sets of two or three actions, with perfect recall, and payoffs from 0 to at most 6. Chance opens one
/// game in four.
pub fn random_tree(seed: u64, players: usize) -> Tree {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let leaf = Sprout {
        set: None,
        children: Vec::new(),
        last_moves: vec![None; players],
    };
    let mut nodes = vec![leaf.clone()];
    if random.random_bool(0.25) {
        nodes[0].children = vec![1, 2];
        nodes.extend([leaf.clone(), leaf]);
    }

    // Each set takes some of the leaves that its mover cannot tell apart by their own moves.
    for set in 0..random.random_range(players..=5) {
        let mover = if set < players {
            set
        } else {
            random.random_range(0..players)
        };
        let mut leaves = nodes
            .iter()
            .positions(|node| node.children.is_empty())
            .collect_vec();
        leaves.shuffle(random);
        let recalled = nodes[leaves[0]].last_moves[mover];
        leaves.retain(|&leaf| nodes[leaf].last_moves[mover] == recalled);
        leaves.truncate(random.random_range(1..=4));
        for (node, action) in leaves
            .into_iter()
            .cartesian_product(0..random.random_range(2..=3))
        {
            let mut last_moves = nodes[node].last_moves.clone();
            last_moves[mover] = Some((set, action));
            let child = nodes.len();
            nodes.push(Sprout {
                set: None,
                children: Vec::new(),
                last_moves,
            });
            nodes[node].set = Some((set, mover));
            nodes[node].children.push(child);
        }
    }

    with_payoffs(&nodes, players, random)
}

fn with_payoffs(nodes: &[Sprout], players: usize, random: &mut Xoshiro256PlusPlus) -> Tree {
    let most = random.random_range(1..=6i64);
    let mut builder = TreeBuilder::new(Label::numbered(players));
    let mut pending = vec![0];
    while let Some(node) = pending.pop() {
        let Sprout { set, children, .. } = &nodes[node];
        let outcomes = Label::numbered(children.len());
        if let Some((set, mover)) = *set {
            builder
                .decision(mover, &outcomes, Some(&Label::Number(set.into())))
                .unwrap();
        } else if children.is_empty() {
            builder
                .leaf(
                    &(0..players)
                        .map(|_| random.random_range(0..=most).into())
                        .collect_vec(),
                )
                .unwrap();
        } else {
            let probabilities = vec![Rational::new(1, 3), Rational::new(2, 3)];
            builder
                .chance(&Lottery {
                    outcomes,
                    probabilities,
                    types_of: Vec::new(),
                })
                .unwrap();
        }
        pending.extend(children.iter().rev());
    }
    builder.finish()
}

/// Every profile whose probabilities are multiples of `1/steps`.
pub fn grid(tree: &Tree, steps: usize) -> Vec<Vec<Rational>> {
    let mixes = |infoset| {
        let size = tree.actions(infoset).len();
        let draws = (0..size).combinations_with_replacement(steps);
        draws.map(move |draw| {
            (0..size)
                .map(|action| {
                    Rational::new(draw.iter().filter(|&&own| own == action).count(), steps)
                })
                .collect_vec()
        })
    };
    (0..tree.infoset_count())
        .map(mixes)
        .multi_cartesian_product()
        .map(|mixes| mixes.concat())
        .collect()
}

fn is_mixture(point: &[Rational], corners: impl Iterator<Item = Vec<Rational>>) -> bool {
    let corners = corners.collect_vec();
    in_hull(
        point,
        &corners.iter().map(Vec::as_slice).collect_vec(),
        &Control::default(),
    )
    .unwrap()
}

impl Question {
    pub fn suits(self, players: usize) -> bool {
        players == 2
            || !matches!(
                self,
                Question::Refined(Refinement::QuasiPerfect | Refinement::Proper)
            )
    }

    pub fn solve(self, tree: &Tree, control: &Control) -> Result<EquilibriumSet<Equilibrium>> {
        let request = Request::default();
        match self {
            Question::Plain(concept) => {
                nash::equilibria(tree, request, concept == Plain::SubgamePerfect, control)
            }
            Question::Beliefs(concept) => {
                Ok(beliefs::solve(tree, Request { concept, ..request }, control)?.0)
            }
            Question::Refined(refinement) => refinement.equilibria(tree, request, control),
        }
    }

    /// What `verify` says, unless it cannot decide.
    pub fn verdict(self, tree: &Tree, profile: &[Rational]) -> Option<bool> {
        let control = &Control::default();
        let is_plain = |concept| {
            deviation(tree, profile, concept, control)
                .unwrap()
                .is_none()
        };
        match self {
            Question::Plain(concept) => Some(is_plain(concept)),
            _ if !is_plain(Plain::Nash) => Some(false),
            Question::Beliefs(concept) => {
                match beliefs::support(tree, profile, concept, control).unwrap() {
                    beliefs::Verdict::Undecided(_) => None,
                    verdict => Some(verdict.holds()),
                }
            }
            Question::Refined(refinement) => refinement.holds(tree, profile, control).ok(),
        }
    }

    /// By move: the chance that its player makes it, from the start of the game or, if that counts, of its subgame.
    fn weights(self, tree: &Tree, profile: &[Rational]) -> Vec<Rational> {
        let is_nash = matches!(
            self,
            Question::Plain(Plain::Nash) | Question::Refined(Refinement::Proper)
        );
        let roots = if is_nash {
            vec![0]
        } else {
            tree.subgame_roots()
        };
        let root_of = |set| {
            roots
                .iter()
                .rfind(|&&root| tree.subtree(root).contains(&tree.first_member(set)))
        };
        let mut weights = profile.to_vec();
        for (set, parent) in tree.parent_moves().into_iter().enumerate() {
            let parent = parent.filter(|&own| root_of(tree.locate_move(own).0) == root_of(set));
            for (own, parent) in tree.moves(set).cartesian_product(parent) {
                weights[own] = &weights[own] * &weights[parent];
            }
        }
        weights
    }

    /// Whether the listed corners and pieces hold a profile.
    pub fn is_listed(
        self,
        tree: &Tree,
        set: &EquilibriumSet<Equilibrium>,
        profile: &[Rational],
    ) -> bool {
        let weights = self.weights(tree, profile);
        let is_reduced = matches!(
            self,
            Question::Plain(_) | Question::Refined(Refinement::Proper)
        );
        let spans = |corners: &[usize]| {
            let listed = corners
                .iter()
                .map(|&corner| self.weights(tree, &set.corners[corner].assessment.profile));
            // With beliefs, a mix counts even where its player's own moves never lead.
            let is_among_mixes = |moves: Range<usize>| {
                let mixes = corners
                    .iter()
                    .map(|&corner| set.corners[corner].assessment.profile[moves.clone()].to_vec());
                is_mixture(&profile[moves.clone()], mixes)
            };
            is_mixture(&weights, listed)
                && (is_reduced
                    || (0..tree.infoset_count()).all(|own| is_among_mixes(tree.moves(own))))
        };

        let is_same =
            |own: &[Rational]| own == profile || (is_reduced && self.weights(tree, own) == weights);
        set.corners
            .iter()
            .any(|corner| is_same(&corner.assessment.profile))
            || set.pieces.iter().any(|piece| {
                piece
                    .conditions()
                    .map_or_else(|| spans(&piece.corners), |own| own.holds_at(profile))
            })
    }

    /// A profile of the grid on which a complete answer and `verify` disagree.
    pub fn disagreement(
        self,
        tree: &Tree,
        set: &EquilibriumSet<Equilibrium>,
        steps: usize,
    ) -> Option<Vec<Rational>> {
        // A signalling game has families in the place of pieces, and tests of its own.
        if matches!(self, Question::Beliefs(_)) && Signalling::recognise(tree).is_some() {
            return None;
        }
        let mut profiles = grid(tree, steps).into_iter();
        profiles.find(|profile| {
            self.verdict(tree, profile)
                .is_some_and(|holds| holds != self.is_listed(tree, set, profile))
        })
    }
}
